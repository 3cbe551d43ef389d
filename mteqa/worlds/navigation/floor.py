"""Collisions: a grid that says where a body's centre may be.

Compiled code works in metres from the grid's corner. The grid has a blocked border, so a move
always meets a blocked cell before it could leave the grid.
"""

from __future__ import annotations

import math

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from mteqa.worlds.body import Body, Pose, ahead
from mteqa.worlds.compiled import borrowing, compiled, inlined
from mteqa.worlds.house.annotations import House, Outline, Point, edges
from mteqa.worlds.house.barriers import built_in, solid_walls

CELLS_A_METRE = 20
BLOCKED, TIGHT, ROOMY = range(3)
ELBOW_ROOM = 0.1
"""How much farther than its radius a body is from everything, in a roomy cell."""
STEP_OVER = 0.1
"""Things no taller than this, such as rugs, do not block."""
ABOVE_EYE = 0.1
_BORDER = 0.4

Grid = NDArray[np.uint8]
Floats = NDArray[np.float64]


@frozen(eq=False)
class Floor:
    corner: Point
    space: Grid
    """(rows along z, columns along x), both even: BLOCKED, TIGHT or ROOMY."""
    rooms: NDArray[np.int16]
    """The same shape: a Room.id, or -1 outdoors."""

    @classmethod
    def of(cls, house: House, body: Body) -> Floor:
        corner, rooms = room_grid(house)
        taken = np.full_like(rooms, -1)
        blocking = [
            item.footprint
            for item in house.objects
            if item.top > STEP_OVER
            and item.bottom < body.eye_height + ABOVE_EYE
            and not item.enclosed
        ]
        blocking += built_in(house, STEP_OVER, body.eye_height + ABOVE_EYE)
        sides, starts = _packed(blocking, corner)
        _paint(taken, sides, starts)
        space = np.where((rooms >= 0) & (taken < 0), np.uint8(ROOMY), np.uint8(BLOCKED))
        _keep_off(space, sides, body.radius)
        walls = np.array(solid_walls(house), np.float64).reshape(-1, 2, 2) - corner
        # Never under 0.1 m, or a search on merged cells could leak through a thin wall.
        _keep_off(space, walls.reshape(-1, 4), max(0.1, body.radius + house.wall_thickness / 2))
        return cls((float(corner[0]), float(corner[1])), space, rooms)

    def holds(self, x: float, z: float) -> bool:
        """Whether a body may stand there."""
        row, column = ((z - self.corner[1]) * CELLS_A_METRE, (x - self.corner[0]) * CELLS_A_METRE)
        rows, columns = self.space.shape
        return 0 <= row < rows and 0 <= column < columns and bool(self.space[int(row), int(column)])

    def stepped(self, pose: Pose, step: float) -> Pose | None:
        """Where a step forward ends, or None if it is blocked."""
        dx, dz = ahead(pose.yaw, step)
        x, z = pose.x - self.corner[0], pose.z - self.corner[1]
        if _is_clear(self.space, x, z, dx, dz):
            return Pose(pose.x + dx, pose.z + dz, pose.yaw)
        return None


def room_grid(house: House, border: float = _BORDER) -> tuple[Floats, NDArray[np.int16]]:
    """A Floor's corner and its rooms."""
    points = np.array([point for room in house.rooms for point in room.outline], np.float64)
    corner = np.floor(points.min(axis=0) * 10) / 10 - border
    columns, rows = 2 * np.ceil((points.max(axis=0) + border - corner) * 10).astype(int)
    return corner, painted([room.outline for room in house.rooms], corner, (rows, columns))


def painted(outlines: list[Outline], corner: Floats, shape: tuple[int, ...]) -> NDArray[np.int16]:
    """The outline that encloses each cell, or -1. There may be 32,767 of them."""
    labels = np.full(shape, -1, np.int16)
    _paint(labels, *_packed(outlines, corner))
    return labels


@borrowing
def passes(space: Grid, x: float, z: float, dx: float, dz: float, needed: int) -> bool:
    """Whether every cell along a move, after its start, has the space needed."""
    count = int(math.sqrt(dx * dx + dz * dz) * CELLS_A_METRE + 0.5)
    share, (rows, columns) = 1.0 / count, space.shape
    for sample in range(1, count + 1):
        row = int((z + dz * (sample * share)) * CELLS_A_METRE)
        column = int((x + dx * (sample * share)) * CELLS_A_METRE)
        if (
            not (0 < row < rows and 0 < column < columns)
            or space[np.uint64(row), np.uint64(column)] < needed
        ):
            return False
    return True


@compiled
def _is_clear(space: Grid, x: float, z: float, dx: float, dz: float) -> bool:
    return passes(space, x, z, dx, dz, TIGHT)


def _packed(outlines: list[Outline], corner: Floats) -> tuple[Floats, NDArray[np.int64]]:
    """Every edge as (x0, z0, x1, z1), and the first edge of each outline."""
    sides = np.array([(*a, *b) for outline in outlines for a, b in edges(outline)], np.float64)
    starts = np.cumsum([0, *map(len, outlines)], dtype=np.int64)
    return sides.reshape(-1, 4) - np.tile(corner, 2), starts


@inlined
def _cells(low: float, high: float, count: int) -> tuple[int, int]:
    """The range of cells whose centres lie from `low` to `high`."""
    first, last = math.ceil(low * CELLS_A_METRE - 0.5), math.ceil(high * CELLS_A_METRE - 0.5)
    return min(max(first, 0), count), min(max(last, 0), count)


@compiled
def _paint(labels: NDArray[np.int16], sides: Floats, starts: NDArray[np.int64]) -> None:
    """Write each outline's number into the cells that it encloses."""
    rows, columns = labels.shape
    flips = np.zeros(columns + 1, np.bool_)
    for outline in range(len(starts) - 1):
        left = top = np.inf
        right = bottom = -np.inf
        for side in range(starts[outline], starts[outline + 1]):
            left, right = min(left, sides[side, 0]), max(right, sides[side, 0])
            top, bottom = min(top, sides[side, 1]), max(bottom, sides[side, 1])
        first, last = _cells(left, right, columns)
        for row in range(*_cells(top, bottom, rows)):
            z = (row + 0.5) / CELLS_A_METRE
            for side in range(starts[outline], starts[outline + 1]):
                x0, z0, x1, z1 = sides[side, 0], sides[side, 1], sides[side, 2], sides[side, 3]
                if (z0 > z) != (z1 > z):
                    column = _cells(x0 + (z - z0) * (x1 - x0) / (z1 - z0), 0.0, columns)[0]
                    flips[min(max(column, first), last)] ^= True
            inside = False
            for column in range(first, last + 1):
                inside ^= flips[column]
                flips[column] = False
                if inside and column < last:
                    labels[row, column] = outline


@inlined
def squared_gap(x: float, z: float, sides: Floats, side: int) -> float:
    """From a point to the segment `sides[side]`."""
    x, z = x - sides[side, 0], z - sides[side, 1]
    dx, dz = sides[side, 2] - sides[side, 0], sides[side, 3] - sides[side, 1]
    along = min(max((x * dx + z * dz) / (dx * dx + dz * dz + 1e-18), 0.0), 1.0)
    x, z = x - along * dx, z - along * dz
    return float(x * x + z * z)


@compiled
def _keep_off(space: Grid, sides: Floats, radius: float) -> None:
    far, (rows, columns) = radius + ELBOW_ROOM, space.shape
    for side in range(len(sides)):
        x0, z0, x1, z1 = sides[side, 0], sides[side, 1], sides[side, 2], sides[side, 3]
        for row in range(*_cells(min(z0, z1) - far, max(z0, z1) + far, rows)):
            for column in range(*_cells(min(x0, x1) - far, max(x0, x1) + far, columns)):
                if space[row, column]:
                    x, z = (column + 0.5) / CELLS_A_METRE, (row + 0.5) / CELLS_A_METRE
                    gap = squared_gap(x, z, sides, side)
                    if gap < far * far:
                        space[row, column] = BLOCKED if gap < radius * radius else TIGHT
