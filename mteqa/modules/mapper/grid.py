"""The occupancy grid: for each square of floor, what the frames so far have shown there.

Compiled code works in metres from the grid's corner, with rows along z.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from attrs import define
from numpy.typing import NDArray

from mteqa.modules.mapper.cells import (
    BUMPED,
    CELL,
    DIVIDE,
    FLOOR,
    LAYERS,
    LINTEL,
    LOW,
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
from mteqa.modules.mapper.sightings import Lens
from mteqa.modules.mapper.tilted_frames import marks_of, points_of
from mteqa.worlds.body import Pose
from mteqa.worlds.compiled import compiled, inlined

_MARGIN, _GROWTH = 14, 16
"""Cells of unknown that are kept round all that is known, and by which the grid grows."""
_HIT, _SURE = 3, 12


@define
class Grid:
    cells: Cells
    """(layers, rows, columns), the last two even."""
    x: float
    z: float

    @classmethod
    def blank(cls) -> Grid:
        side = 2 * _GROWTH
        return cls(np.zeros((len(LAYERS), side, side), np.uint8), -_GROWTH * CELL, -_GROWTH * CELL)

    def see(self, depth: Singles, objects: Ints, rooms: Ints, lens: Lens) -> int:
        """How many cells are new. If the grid had to grow, they all count as such."""
        if not lens.optics.is_level:
            return self._see_aslant(depth, objects, rooms, lens)
        (focal, eye), reach = lens.optics[:2], _reach(depth)
        lack = _lack(self.cells, reach, lens.x - self.x, lens.z - self.z, lens.yaw, focal)
        grew = self._grow(lack)
        here = lens.x - self.x, lens.z - self.z, lens.yaw
        marks = _marks(self.cells, depth, objects, rooms, reach, *here, focal, eye)
        new = _fuse(self.cells, marks, *here[:2])
        return self.cells[0].size if grew else new

    def _see_aslant(self, depth: Singles, objects: Ints, rooms: Ints, lens: Lens) -> int:
        points = points_of(depth, objects, rooms, lens)
        places = np.vstack([points[:, [2, 0]], (lens.z, lens.x)]) - (self.z, self.x)
        top, left = _MARGIN - np.floor(places.min(axis=0) / CELL)
        bottom, right = np.floor(places.max(axis=0) / CELL) + _MARGIN - self.cells.shape[1:]
        grew = self._grow([max(0, int(each)) for each in (top, bottom, left, right)])
        points[:, [0, 2]] -= self.x, self.z
        here = lens.x - self.x, lens.z - self.z
        new = _fuse(self.cells, marks_of(self.cells, points, *here, lens.optics.eye), *here)
        return self.cells[0].size if grew else new

    def _grow(self, lack: Sequence[int]) -> bool:
        """By at least so many cells at the top, the bottom, the left and the right."""
        if any(lack):
            top, bottom, left, right = (-(-each // _GROWTH) * _GROWTH for each in lack)
            self.cells = np.pad(self.cells, ((0, 0), (top, bottom), (left, right)))
            self.x, self.z = self.x - left * CELL, self.z - top * CELL
        return any(lack)

    def walk(self, start: Pose, end: Pose, layer: int) -> None:
        for share in (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)[2 * (layer == BUMPED) :]:
            row = int((start.z + share * (end.z - start.z) - self.z) / CELL)
            column = int((start.x + share * (end.x - start.x) - self.x) / CELL)
            if 0 <= row < self.cells.shape[1] and 0 <= column < self.cells.shape[2]:
                self.cells[layer, row, column] = min(9, self.cells[layer, row, column] + 1)


@compiled
def _reach(depth: Singles) -> Singles:
    """For every second column, how far ahead its farthest pixel is."""
    reach = np.zeros(depth.shape[1] // 2, np.float32)
    for row in range(1, depth.shape[0], 2):
        for at in range(len(reach)):
            if depth[row, 2 * at] > reach[at]:
                reach[at] = min(depth[row, 2 * at], RANGE)
    return reach


@inlined
def _ray(at: int, count: int, yaw: float, focal: float) -> tuple[float, float]:
    """For every second column, metres of x and z for each metre of depth."""
    right = (2 * at + 0.5 - count) / focal
    return right * math.cos(yaw) - math.sin(yaw), -right * math.sin(yaw) - math.cos(yaw)


@compiled
def _lack(
    cells: Cells, reach: Singles, x: float, z: float, yaw: float, focal: float
) -> tuple[int, int, int, int]:
    left, right, top, bottom = x, x, z, z
    for at in range(len(reach)):
        dx, dz = _ray(at, len(reach), yaw, focal)
        left, right = min(left, x + dx * reach[at]), max(right, x + dx * reach[at])
        top, bottom = min(top, z + dz * reach[at]), max(bottom, z + dz * reach[at])
    return (
        max(0, _MARGIN - math.floor(top / CELL)),
        max(0, int(bottom / CELL) + _MARGIN - cells.shape[1]),
        max(0, _MARGIN - math.floor(left / CELL)),
        max(0, int(right / CELL) + _MARGIN - cells.shape[2]),
    )


@compiled
def _marks(
    cells: Cells,
    depth: Singles,
    objects: Ints,
    rooms: Ints,
    reach: Singles,
    x: float,
    z: float,
    yaw: float,
    focal: float,
    eye: float,
) -> NDArray[np.uint16]:
    """For each cell, a bit for each layer that this frame speaks for."""
    height, marks = depth.shape[0], np.zeros(cells.shape[1:], np.uint16)
    x, z, last_x, last_z, last_wall = x / CELL, z / CELL, 0.0, 0.0, False
    for at in range(len(reach)):
        dx, dz = _ray(at, len(reach), yaw, focal)
        dx, dz, column, wall = dx / CELL, dz / CELL, 2 * at, 0.0
        for row in range(1, height, 2):
            ahead = depth[row, column]
            if not 0 < ahead < RANGE:
                continue
            y, bits = eye + (height / 2 - row - 0.5) / focal * ahead, 0
            if STEP_OVER < y < eye + 0.1 and ahead < RELIABLE:
                bits |= 1 << SOLID
            if eye < y < eye + 0.25:
                bits |= 1 << TALL
            if objects[row, column] < 0:
                if eye - 0.1 < y < LINTEL:
                    bits, wall = bits | 1 << WALL, ahead
                elif LINTEL < y < LINTEL + 0.4 and _is_upright(depth, row, column):
                    bits |= 1 << DIVIDE
                elif (y < 0.08 or y > LINTEL) and ahead < RELIABLE:
                    bits |= 1 << SHEET | (y < 0.08) << FLOOR
                    bits |= _divides(depth, objects, rooms, row, column) << DIVIDE
            marks[int(z + dz * ahead), int(x + dx * ahead)] |= bits
        wall_x, wall_z = x + dx * wall, z + dz * wall
        # A wall that is seen aslant is hit only here and there.
        if wall and last_wall and abs(wall_x - last_x) + abs(wall_z - last_z) < 6:
            for share in (0.2, 0.4, 0.6, 0.8):
                between = last_z + share * (wall_z - last_z), last_x + share * (wall_x - last_x)
                marks[int(between[0]), int(between[1])] |= 1 << WALL | 1 << TALL
        last_x, last_z, last_wall = wall_x, wall_z, wall > 0
        # Near the camera, rays lie much closer together than cells do.
        sight, ahead = min(depth[height // 2 - 1, column], reach[at]), (0.0, 2.4, 1.2, 2.4)[at % 4]
        lowest = 2 * eye * focal / height - 0.2
        while ahead < reach[at] - 0.03:
            bits = 1 << OPEN
            if ahead < sight + 0.06:
                bits |= (ahead > 0.3) << NEARNESS | (ahead > lowest) << LOW
                bits |= (ahead < sight - 0.25) << (NEARNESS + 1)
            marks[int(z + dz * ahead), int(x + dx * ahead)] |= bits
            ahead += 0.085
    return marks


@inlined
def _is_upright(depth: Singles, row: int, column: int) -> bool:
    """As the wall over a door is, and a ceiling is not."""
    own, above = depth[row, column], depth[max(row - 4, 0), column]
    return (
        row > 3
        and abs(above - own) < 0.015 * own
        and abs(depth[row - 2, column] - own) < 0.015 * own
    )


@inlined
def _divides(depth: Singles, objects: Ints, rooms: Ints, row: int, column: int) -> bool:
    """Whether another room begins just beside a pixel, on the same floor or ceiling."""
    own, found = rooms[row, column], False
    for r, c in ((row, column + 2), (row + (2 if 2 * row < len(rooms) else -2), column)):
        if c < rooms.shape[1] and rooms[r, c] != own and min(own, rooms[r, c]) >= 0:
            found |= objects[r, c] < 0 and abs(depth[r, c] - depth[row, column]) < 0.45
    return found


@compiled
def _fuse(cells: Cells, marks: NDArray[np.uint16], x: float, z: float) -> int:
    new = 0
    for row in range(marks.shape[0]):
        anything = np.uint16(0)
        for at in range(marks.shape[1]):
            anything |= marks[row, at]
        for at in range(marks.shape[1] if anything else 0):
            bits = marks[row, at]
            if not bits:
                continue
            new += (bits >> OPEN & 1) * (cells[OPEN, row, at] == 0)
            passed = bits >> (NEARNESS + 1) & 1
            for layer, against in ((WALL, passed), (TALL, passed), (SOLID, bits >> FLOOR & 1)):
                if bits >> layer & 1:
                    cells[layer, row, at] = min(_SURE, cells[layer, row, at] + _HIT)
                elif against and cells[layer, row, at]:
                    cells[layer, row, at] -= 1
            for layer in (OPEN, FLOOR, SHEET, DIVIDE, LOW):
                if bits >> layer & 1 and cells[layer, row, at] < 255:
                    cells[layer, row, at] += 1
            if bits & (1 << NEARNESS | 1 << TALL):
                away = math.sqrt((at + 0.5 - x / CELL) ** 2 + (row + 0.5 - z / CELL) ** 2)
                cells[NEARNESS, row, at] = max(cells[NEARNESS, row, at], 255 - int(away))
    return new
