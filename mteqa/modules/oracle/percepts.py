"""All that one frame truly shows, for the oracle `perceive` and for a perceiver in training."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from mteqa.executor.calls import Call
from mteqa.executor.percept import Boxes, Percept
from mteqa.modules.oracle.targets import errs
from mteqa.worlds.body import Body, Pose
from mteqa.worlds.compiled import compiled
from mteqa.worlds.house.annotations import House, Item
from mteqa.worlds.house.colors import COLORS
from mteqa.worlds.house.fixtures import fixtures_of, is_fixture_name, records_fixtures
from mteqa.worlds.navigation.floor import CELLS_A_METRE, Floats, Floor
from mteqa.worlds.optics import Optics, to_upright
from mteqa.worlds.rendering.mesh import DOOR, FIRST_OBJECT, WINDOW
from mteqa.worlds.rendering.render import Camera
from mteqa.worlds.simulator import VISIBLE_PIXELS

_SPREAD = 0.005
_floor_of = lru_cache(128)(Floor.of)
"""For a simulator that has no floors of its own."""


def true_percept(call: Call, noise: float) -> Percept:
    house, pose, simulator = call.truth.house, call.truth.pose, call.truth.simulator
    depth, ids = call.observation["depth"], call.observation["instances"]
    body = getattr(simulator, "body", Body())
    floor = simulator.floor(house) if hasattr(simulator, "floor") else _floor_of(house, body)
    focal = Camera(depth.shape[1], len(depth), body.fov).lens[2]
    rooms = rooms_shown(house, floor, pose, depth, ids, Optics(focal, float(body.eye_height)))
    things, asked = house.objects, list[str]()
    if any(map(is_fixture_name, call.args)) and records_fixtures(house):
        things, asked = (*things, *fixtures_of(house)), ["door", "window"]
        ids = _with_fixtures(house, pose, depth, ids, focal)
    pixels = np.bincount(ids.ravel(), minlength=FIRST_OBJECT)
    shown = np.flatnonzero(pixels[FIRST_OBJECT:] >= 3 * VISIBLE_PIXELS)
    items, numbers = [things[each] for each in shown], np.full(len(pixels), -1, np.int32)
    numbers[FIRST_OBJECT + shown] = np.arange(len(shown))
    # A noisy oracle errs on each object and room by itself, and anew in each frame.
    named = [call.rng.choice(house.objects) if errs(call, noise) else item for item in items]
    types = [call.rng.choice(house.rooms) if errs(call, noise) else room for room in house.rooms]
    labels = [each.category for each in named]
    names, categories = _one_hot(labels, tuple(sorted({*labels, *asked})))
    yaws = np.radians([item.yaw - pose.yaw for item in items])
    room_names, room_types = _one_hot([each.type for each in types])
    return Percept(
        numbers.take(ids),
        names,
        categories,
        _one_hot([each.color for each in named], tuple(COLORS))[1],
        np.ones(len(items), np.float32),
        rooms,
        room_names,
        room_types,
        true_boxes(items, pose, yaws),
    )


def _with_fixtures(house: House, pose: Pose, depth: Any, ids: Any, focal: float) -> Any:
    """A frame has one id for all doors and one for all windows. This gives each pixel of those to
    the nearest, numbered on from the objects."""
    rows, columns = np.nonzero((ids == DOOR) | (ids == WINDOW))
    if not (fixtures := fixtures_of(house)) or not len(rows):
        return ids
    ahead, right = depth[rows, columns], (columns + 0.5 - depth.shape[1] / 2) / focal
    sin, cos = math.sin(math.radians(pose.yaw)), math.cos(math.radians(pose.yaw))
    places = shapely.points(
        pose.x + ahead * (right * cos - sin), pose.z - ahead * (right * sin + cos)
    )
    footprints = shapely.polygons([fixture.footprint for fixture in fixtures])
    nearest = shapely.distance(places[:, None], footprints).argmin(axis=1)
    numbered = ids.copy()
    numbered[rows, columns] = FIRST_OBJECT + len(house.objects) + nearest
    return numbered


def _one_hot(
    labels: Sequence[str], names: tuple[str, ...] = ()
) -> tuple[tuple[str, ...], NDArray[np.float32]]:
    names = names or tuple(sorted(set(labels)))
    return names, np.eye(len(names), dtype=np.float32)[[names.index(label) for label in labels]]


def true_boxes(items: Sequence[Item], pose: Pose, yaws: Floats) -> Boxes:
    """Each box is turned to the nearest right angle with its frame, about its own centre."""
    rows = np.array([(*item.center, *item.size, item.yaw) for item in items]).reshape(-1, 7)
    angle = yaws + math.radians(pose.yaw)
    x, z, sin, cos = rows[:, 0] - pose.x, rows[:, 2] - pose.z, np.sin(angle), np.cos(angle)
    centers = np.stack([x * cos - z * sin, rows[:, 1], x * sin + z * cos], axis=1)
    crosswise = np.cos(2 * (np.radians(rows[:, 6]) - angle)) > 0
    sizes = np.where(crosswise[:, None], rows[:, 3:6], rows[:, 5:2:-1]).clip(1e-4)
    sides = centers[..., None] + sizes[..., None] * (-0.5, 0.5)
    spreads = np.full_like(sides, _SPREAD), np.full_like(sizes, _SPREAD)
    return Boxes(yaws, sides, spreads[0], np.log(sizes), spreads[1], crosswise.astype(np.float64))


def rooms_shown(
    house: House, floor: Floor, pose: Pose, depth: Any, ids: Any, optics: Optics
) -> NDArray[np.int32]:
    """The room of which each pixel shows a part, or -1."""
    owners = np.array([-1] * FIRST_OBJECT + [item.room for item in house.objects], np.int32)
    x, z = pose.x - floor.corner[0], pose.z - floor.corner[1]
    return _rooms(floor.rooms, owners, depth, ids, x, z, math.radians(pose.yaw), optics)


@compiled
def _rooms(
    grid: NDArray[np.int16],
    owners: NDArray[np.int32],
    depth: NDArray[np.float32],
    ids: NDArray[np.int32],
    x: float,
    z: float,
    yaw: float,
    optics: Optics,
) -> NDArray[np.int32]:
    (height, width), rooms = depth.shape, np.empty(depth.shape, np.int32)
    sin, cos = math.sin(yaw) * CELLS_A_METRE, math.cos(yaw) * CELLS_A_METRE
    for row in range(height):
        for at in range(width):
            rooms[row, at] = owners[ids[row, at]]
            if rooms[row, at] < 0:
                # A little short of the surface, so that a wall belongs to the room that it faces.
                ahead = max(depth[row, at] - 0.07, 0.0)
                right, up = at + 0.5 - width / 2, height / 2 - row - 0.5
                u, _, v = to_upright(optics, right / optics.focal, up / optics.focal, 1.0)
                column = int(x * CELLS_A_METRE + ahead * (u * cos + v * sin))
                line = int(z * CELLS_A_METRE - ahead * (u * sin - v * cos))
                if 0 <= line < grid.shape[0] and 0 <= column < grid.shape[1]:
                    rooms[row, at] = grid[line, column]
    return rooms
