"""Labelled frames from the training houses, on which the mapper's perceiver learns."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mteqa.modules.mapper.merging import Ints, Singles
from mteqa.modules.mapper.perception.crops import Groups
from mteqa.modules.mapper.perception.graph import Graph
from mteqa.modules.mapper.perception.perceiver import RESOLUTION, Perceiver
from mteqa.modules.oracle.percepts import rooms_shown, true_boxes
from mteqa.tasks.eqa.training.mapper.augmentation import varied
from mteqa.tasks.eqa.training.mapper.designs import draw_furniture
from mteqa.tasks.eqa.training.slots.frames import NO_LABEL
from mteqa.tasks.eqa.training.training_data import TrainingData
from mteqa.worlds.body import Body, Pose
from mteqa.worlds.compiled import compiled
from mteqa.worlds.house.annotations import House, Item
from mteqa.worlds.house.colors import COLORS
from mteqa.worlds.house.fixtures import fixtures_of
from mteqa.worlds.navigation.floor import CELLS_A_METRE, Floats, Floor
from mteqa.worlds.rendering.house_mesh import house_mesh
from mteqa.worlds.rendering.mesh import FIRST_OBJECT
from mteqa.worlds.rendering.render import Camera, Scene, render
from mteqa.worlds.rendering.shapes import objects_mesh

HOUSES, _FRAMES_A_HOUSE = 800, 96
_REDESIGNED, _HOUSES_A_RANGE = 0.9, 150
"""Times the variety, the share of houses with other designs; and how many share one lot of them."""
_AIMED = 0.6
"""The share of frames that look towards an object from near it."""
_NOISY, _MOST_NOISE = 0.2, 0.025
"""The share of frames with noise on their depth, and its greatest spread as a share of depth."""


class Sight(NamedTuple):
    house: House
    pose: Pose
    graph: Graph
    ids: Ints
    """The true instance at each pixel."""
    instances: Ints
    """The commonest of those in each patch."""
    rooms: Ints
    """The commonest room in each patch, or -1."""


def draw_sights(
    data: TrainingData, perceiver: Perceiver, variety: float, rng: Random
) -> Iterator[list[Sight]]:
    """Without end, a house at a time."""
    body, dice = Body(), np.random.default_rng(rng.getrandbits(63))
    camera = Camera(RESOLUTION, RESOLUTION, body.fov)
    grain = dice.standard_normal((2 * RESOLUTION, RESOLUTION), np.float32)
    for number in itertools.count():
        if number % _HOUSES_A_RANGE == 0:
            designs = draw_furniture(rng) if variety else None
        house = varied(data.house(rng.choice(data.house_names[:HOUSES])), variety, rng)
        floor, sights = Floor.of(house, body), []
        poses = draw_poses(house, floor, _FRAMES_A_HOUSE, dice)
        eyes = [(pose.x, body.eye_height, pose.z, pose.yaw) for pose in poses]
        shapes = designs if designs and rng.random() < _REDESIGNED * variety else objects_mesh
        frames = render(Scene.of(house_mesh(house, shapes)), eyes, camera)
        for pose, rgb, depth, ids in zip(poses, *frames, strict=True):
            rooms = rooms_shown(house, floor, pose, depth, ids, perceiver.optics)
            if rng.random() < _NOISY:
                at, spread = rng.randrange(RESOLUTION), _MOST_NOISE * rng.random() ** 2
                depth = depth * (1 + spread * grain[at : at + RESOLUTION])
            sights.append(sight_of(house, pose, perceiver.graph(rgb, depth), ids, rooms))
        yield sights


def sight_of(house: House, pose: Pose, graph: Graph, ids: Ints, rooms: Ints) -> Sight:
    """`ids` and `rooms` are the true ones at each pixel."""
    own = (commonest(graph.labels, len(graph.patches), each)[0] for each in (ids, rooms))
    return Sight(house, pose, graph, ids, *own)


def things_in(house: House) -> dict[int, Item]:
    """Its objects, doors and windows, by their instance ids."""
    return {FIRST_OBJECT + item.id: item for item in (*house.objects, *fixtures_of(house))}


@compiled
def commonest(parts: Ints, count: int, labels: Ints) -> tuple[Ints, Floats]:
    """The commonest label, from -1, in each part of a frame; and the IoU of the two."""
    table = np.zeros((count + 1, labels.max() + 2), np.int32)
    for row in range(labels.shape[0]):
        for at in range(labels.shape[1]):
            table[parts[row, at] + 1, labels[row, at] + 1] += 1
    found, overlaps, totals = np.empty(count, np.int32), np.empty(count), table.sum(axis=0)
    for part in range(count):
        own = table[part + 1]
        best = own.argmax()
        found[part], overlaps[part] = best - 1, own[best] / (own.sum() + totals[best] - own[best])
    return found, overlaps


def draw_poses(house: House, floor: Floor, count: int, dice: np.random.Generator) -> list[Pose]:
    rows, columns = np.nonzero(floor.space)
    drawn = dice.integers(len(rows), size=600)
    rooms = floor.rooms[rows[drawn], columns[drawn]]
    x = floor.corner[0] + (columns[drawn] + 0.5) / CELLS_A_METRE
    z = floor.corner[1] + (rows[drawn] + 0.5) / CELLS_A_METRE
    shown = [item for item in house.objects if not item.enclosed and item.volume > 1e-4]
    poses = []
    for at in range(count):
        yaw = 30.0 * dice.integers(12) if dice.random() < 0.7 else dice.uniform(0, 360)
        if shown and at < _AIMED * count:
            item = shown[dice.integers(len(shown))]
            (cx, height, cz), bulk = item.center, max(item.size)
            ideal = max(0.6, 1.2 * bulk, 2 * abs(height - 0.95)) * dice.lognormal(0.15, 0.3)
            misfit = abs(np.hypot(cx - x, cz - z) - ideal) + 100 * (rooms != item.room)
            at = int((misfit + 0.2 * dice.random(len(x))).argmin())
            bearing = math.degrees(math.atan2(x[at] - cx, z[at] - cz))
            yaw += 30 * round((bearing + dice.normal(0, 6) - yaw) / 30)
        poses.append(Pose(float(x[at]), float(z[at]), float(yaw) % 360))
    return poses


def label_groups(
    sight: Sight, groups: Groups, categories: Sequence[str]
) -> dict[str, NDArray[Any]]:
    """As `Naming` has them. A group that is mostly no object has the last category."""
    parts = sight.graph.painted(groups.objects)
    ids, overlaps = commonest(parts, len(groups.yaws), sight.ids)
    things = things_in(sight.house)
    real = np.array([each in things for each in ids.tolist()], bool)
    items = [things.get(each, things[FIRST_OBJECT]) for each in ids.tolist()]
    boxes, paints = true_boxes(items, sight.pose, groups.yaws), list(COLORS)
    kinds = np.array([categories.index(item.category) for item in items], np.int64)
    colors = np.array([paints.index(item.color) for item in items], np.int64)
    return {
        "category": np.where(real, kinds, len(categories)),
        "color": np.where(
            real & np.array([item.has_color for item in items], bool), colors, NO_LABEL
        ),
        "instance": np.where(real, ids, NO_LABEL),
        "whole": (overlaps * real).astype(np.float32),
        "sides": boxes.sides.astype(np.float32),
        "log_sizes": boxes.log_sizes.astype(np.float32),
        "crosswise": boxes.crosswise.astype(np.float32),
    }


def label_borders(sight: Sight) -> Singles:
    """(borders, 2) as `Grouping.links` has them; NaN where there is nothing to learn."""
    (a, b), (here, there) = sight.instances[sight.graph.pairs].T, sight.rooms[sight.graph.pairs].T
    one_object = np.where(np.maximum(a, b) < FIRST_OBJECT, np.nan, a == b)
    one_room = np.where(np.minimum(here, there) < 0, np.nan, here == there)
    return np.stack([one_object, one_room], axis=1).astype(np.float32)


def label_patches(sight: Sight, categories: Sequence[str]) -> NDArray[np.int64]:
    """The category of the object that each patch is mostly a part of, as in `label_groups`."""
    things, (ids, places) = things_in(sight.house), np.unique(sight.instances, return_inverse=True)
    kinds = [
        categories.index(things[instance].category) if instance in things else len(categories)
        for instance in ids
    ]
    return np.array(kinds, np.int64)[places]
