"""Labelled frames from the training houses, on which the CNN is pretrained."""

from __future__ import annotations

import math
from collections.abc import Sequence
from random import Random
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from mteqa.files.tensors import Tensors
from mteqa.modules.paper.vision import EXCESS, GRID, LOG_AREA, SIZE, Vision, rightward
from mteqa.worlds.body import Pose
from mteqa.worlds.house.annotations import House, Item
from mteqa.worlds.house.colors import COLORS
from mteqa.worlds.navigation.floor import CELLS_A_METRE, Floor
from mteqa.worlds.rendering.mesh import FIRST_OBJECT
from mteqa.worlds.simulator import Sensors
from mteqa.worlds.simulators.builtin import BuiltinSimulator

_SENSORS = Sensors(frozenset({"rgb", "depth", "instances"}), SIZE, SIZE)
_SIDE = SIZE // GRID
_AIMED = 0.65
"""The share of frames that look at an object from about where it is best seen."""
NO_LABEL = -100


def untrained_vision(houses: Sequence[House], attention: bool) -> Vision:
    """With a class for each category and type of room in some houses."""
    sizes: dict[str, list[tuple[float, float]]] = {}
    for item in (item for house in houses for item in house.objects):
        side = math.sqrt(item.size[0] * item.size[2])
        sizes.setdefault(item.category, []).append((_log(item.volume), _log(side)))
    rooms = sorted({room.type for house in houses for room in house.rooms})
    vision = Vision(sorted(sizes), rooms, attention)
    for at, category in enumerate(vision.categories):
        vision.usual[at] = torch.tensor(sizes[category]).mean(dim=0)
    return vision


def _log(amount: float) -> float:
    return math.log(max(amount, 1e-9))


def draw_frames(
    house: House, simulator: BuiltinSimulator, vision: Vision, count: int, rng: Random
) -> Tensors:
    """The frames, and for each cell the labels of its middle pixel, as `Cells` has them."""
    poses = _poses(house, simulator, count, rng)
    seen = simulator.observe(simulator.reset([house] * count, poses), _SENSORS)
    frames, depth, ids = (
        np.stack([each[k] for each in seen]) for k in ("rgb", "depth", "instances")
    )
    middle = slice(_SIDE // 2, None, _SIDE)
    depth, ids = (each[:, middle, middle].reshape(count, -1) for each in (depth, ids))
    depth = np.maximum(depth, 0.05)
    x, z, yaw = np.array(poses).T[..., None]
    sin, cos = np.sin(np.radians(yaw)), np.cos(np.radians(yaw))
    across = depth * rightward(simulator.body.fov).numpy()

    # A little short of the surface, so that a wall belongs to the room that it faces.
    near = 1 - 0.06 / np.maximum(depth, 0.07)
    floor = simulator.floor(house)
    rooms = _rooms_at(
        floor, x + near * (across * cos - depth * sin), z - near * (across * sin + depth * cos)
    )
    types = np.array([_index(vision.rooms, room.type) for room in house.rooms] + [NO_LABEL])
    areas = np.array([math.log(room.area) - LOG_AREA for room in house.rooms] + [math.nan])

    table = np.array([_SHELL] * FIRST_OBJECT + [_labels(item, vision) for item in house.objects])
    table[:FIRST_OBJECT, 0] = range(FIRST_OBJECT)
    kind, color, excess, center_x, center_z = np.moveaxis(table[ids], -1, 0)
    right = (center_x - x) * cos - (center_z - z) * sin
    back = (center_x - x) * sin + (center_z - z) * cos
    covered = np.stack([np.bincount(each)[each] for each in ids])
    labels: dict[str, NDArray[Any]] = {
        "log_depth": np.log(depth),
        "elsewhere": np.where(rooms < 0, math.nan, rooms != _rooms_at(floor, x, z)),
        "log_area": areas[rooms],
        "excess": excess,
        "to_center": np.stack([right - across, back + depth], axis=-1),
        # Small objects count for more than their few cells would make them.
        "weight": np.where(ids < FIRST_OBJECT, 0.12, 0.25 + covered**-0.5),
    }
    classes = {"segment": kind, "color": color, "room": types[rooms]}
    return {
        "frames": torch.from_numpy(frames),
        **{name: torch.from_numpy(each.astype(np.float32)) for name, each in labels.items()},
        **{name: torch.from_numpy(each.astype(np.int64)) for name, each in classes.items()},
    }


_SHELL = (0.0, NO_LABEL, math.nan, math.nan, math.nan)


def _labels(item: Item, vision: Vision) -> tuple[float, ...]:
    at, color = _index(vision.categories, item.category), list(COLORS).index(item.color)
    if at == NO_LABEL:
        return NO_LABEL, color, math.nan, item.center[0], item.center[2]
    excess = (
        math.nan if item.estimated else (_log(item.volume) - vision.usual[at, 0].item()) / EXCESS
    )
    return FIRST_OBJECT + at, color, excess, item.center[0], item.center[2]


def _index(names: list[str], name: str) -> int:
    return names.index(name) if name in names else NO_LABEL


def _rooms_at(floor: Floor, x: NDArray[Any], z: NDArray[Any]) -> NDArray[Any]:
    rows = ((z - floor.corner[1]) * CELLS_A_METRE).astype(int).clip(0, floor.rooms.shape[0] - 1)
    columns = ((x - floor.corner[0]) * CELLS_A_METRE).astype(int).clip(0, floor.rooms.shape[1] - 1)
    return np.asarray(floor.rooms[rows, columns])


def _poses(house: House, simulator: BuiltinSimulator, count: int, rng: Random) -> list[Pose]:
    planner = simulator.planner(house)
    pool = [planner.spawn(rng) for _ in range(max(count, 400))]
    x, z, _ = np.array(pool).T
    rooms, poses = _rooms_at(simulator.floor(house), x, z), pool[:count]
    shown = [item for item in house.objects if not item.enclosed and item.volume > 0.0003]
    for at in range(int(count * _AIMED) if shown else 0):
        item = rng.choice(shown)
        (cx, height, cz), bulk = item.center, max(item.size)
        ideal = max(0.55, 1.2 * bulk, 2 * abs(height - 0.95)) * rng.lognormvariate(0.1, 0.25)
        misfit = abs(np.hypot(cx - x, cz - z) - ideal) + 100 * (rooms != item.room)
        place = pool[int(rng.choice(np.argsort(misfit)[:4].tolist()))]
        bearing = math.degrees(math.atan2(place.x - cx, place.z - cz)) + rng.gauss(0, 6)
        turn = simulator.body.turn
        poses[at] = Pose(place.x, place.z).turned(round(bearing / turn) * turn)
    return poses
