"""A scene's regions as rooms that do not overlap, each with a type and its ways out."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import shapely
from scipy import ndimage

from mteqa.dsl.lexicon import canonical, is_room
from mteqa.worlds.house.annotations import Opening, Room, edges
from mteqa.worlds.house.room_types import UNNAMED, type_scores
from mteqa.worlds.navigation.floor import Floats

_CELL = 0.1
_LABELS = {
    "toilet": "bathroom",
    "tv": "home theater",
    "rec": "playroom",
    "workout": "gym",
    "closet": "walk in closet",
    "other room": UNNAMED,
}
"""Matterport3D's and HSSD's, where the lexicon would take them for something else."""


def type_of(label: str) -> str:
    """ "entryway/foyer/lobby" is an entryway, and "bedroom.001" a bedroom."""
    first = " ".join(re.sub(r"[\W\d_]+", " ", label.partition("/")[0]).lower().split())
    return _LABELS.get(first, canonical(first) if is_room(first) else first or UNNAMED)


def type_from(categories: Iterable[str], whole_floor: bool) -> str:
    [(best, score), (_, next_best)] = type_scores(categories).most_common(2)
    return best if score and not (whole_floor and next_best > 1) else UNNAMED


def shapes_from(points: Mapping[int, Floats]) -> dict[int, Any]:
    """Each cell of the plan goes to the region that most of what was seen over it belongs to."""
    if not points:
        return {}
    cells = {key: np.floor(own[:, ::2] / _CELL).astype(int) for key, own in points.items()}
    everything = np.concatenate(list(cells.values()))
    low = everything.min(axis=0) - 4
    most = np.zeros(everything.max(axis=0) + 5 - low, np.int32)
    owners = np.full(most.shape, -1)
    for key, own in cells.items():
        votes = np.zeros_like(most)
        np.add.at(votes, tuple((own - low).T), 1)
        owners[votes > most], most = key, np.maximum(most, votes)
    shapes = {}
    for key in cells:
        closed = ndimage.binary_closing(owners == key, np.ones((7, 7)))
        x, z = (np.argwhere(closed & ((owners == key) | (owners < 0))) + low).T
        squares = shapely.union_all(shapely.box(x, z, x + 1, z + 1))
        shapes[key] = shapely.transform(squares.simplify(1.1), lambda each: each * _CELL)
    return shapes


def openings_of(rooms: Sequence[Room], walkable: Any, radius: float) -> tuple[Opening, ...]:
    """Wherever the navmesh crosses a room's edge."""
    found = {}
    for start, end in (each for room in rooms for each in edges(room.outline)):
        side = shapely.LineString([start, end])
        for part in shapely.get_parts(shapely.line_merge(side.intersection(walkable))):
            if part.length > _CELL:
                wide = side.intersection(part.buffer(radius, cap_style="square"))
                a, b = sorted(map(tuple, shapely.get_coordinates(wide)[[0, -1]].round(3).tolist()))
                found[a, b] = Opening("open", a, b)
    return tuple(found.values())
