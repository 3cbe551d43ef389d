"""What a frame says of the grid's cells, when its camera points up or down, or leans."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from mteqa.modules.mapper.cells import (
    CELL,
    DIVIDE,
    FLOOR,
    LINTEL,
    NEARNESS,
    OPEN,
    RANGE,
    RELIABLE,
    SHEET,
    SOLID,
    STEP_OVER,
    TALL,
    WALL,
    Cells,
)
from mteqa.modules.mapper.merging import Ints, Singles
from mteqa.modules.mapper.sightings import Lens, point_at
from mteqa.worlds.compiled import compiled
from mteqa.worlds.navigation.floor import Floats

_EVERY, _RAYS_EVERY = 2, 5
"""Pixels from one that is used to the next; and of those, from one whose ray is followed."""
_WAIST, _HEAD = 0.9, 1.9
"""Metres. What is no object, between these heights, is a wall."""


@compiled
def points_of(depth: Singles, objects: Ints, rooms: Ints, lens: Lens) -> Floats:
    """A row for each pixel that is used: its x, y and z on the map, whether it is of an object,
    and whether another room begins beside it."""
    (height, width), count = depth.shape, 0
    points = np.empty((height * width // _EVERY**2, 5))
    for row in range(0, height - _EVERY, _EVERY):
        for at in range(0, width - _EVERY, _EVERY):
            if not 0 < depth[row, at] < RANGE:
                continue
            own, out = rooms[row, at], points[count]
            out[0], out[1], out[2] = point_at(lens, depth, row, at)
            out[3], out[4], count = objects[row, at] >= 0, False, count + 1
            for r, c in (row, at + _EVERY), (row + _EVERY, at):
                if rooms[r, c] != own and min(own, rooms[r, c]) >= 0 and objects[r, c] < 0:
                    out[4] = abs(depth[r, c] - depth[row, at]) < 0.45
    return points[:count]


@compiled
def marks_of(cells: Cells, points: Floats, x: float, z: float, eye: float) -> NDArray[np.uint16]:
    """For each cell, a bit for each layer that the points speak for. The camera is at x and z."""
    marks = np.zeros(cells.shape[1:], np.uint16)
    for number, (far_x, y, far_z, is_object, divides) in enumerate(points):
        away, bits = math.hypot(far_x - x, far_z - z), 0
        if STEP_OVER < y < _WAIST + 0.2 and away < RELIABLE:
            bits |= 1 << SOLID
        if _WAIST < y < _HEAD:
            bits |= 1 << TALL | (not is_object) << WALL
        elif not is_object and (y < 0.08 or y > LINTEL + 0.2) and away < RELIABLE:
            bits |= 1 << SHEET | (y < 0.08) << FLOOR | int(divides) << DIVIDE
        marks[int(far_z / CELL), int(far_x / CELL)] |= bits
        for step in range(0 if number % _RAYS_EVERY else int(away / CELL)):
            share = step * CELL / away
            is_clear = _WAIST < eye + share * (y - eye) < _HEAD and step * CELL < away - 0.25
            place = int((z + share * (far_z - z)) / CELL), int((x + share * (far_x - x)) / CELL)
            marks[place] |= 1 << OPEN | 1 << NEARNESS | is_clear << (NEARNESS + 1)
    return marks
