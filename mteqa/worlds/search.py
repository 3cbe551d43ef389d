"""Compiled searches over a Floor.

They merge what falls into one 0.1 m square. Squares are numbered row by row; a square is two of
the Floor's cells each way. `strides` is (headings, 2): the move that a step makes at each heading.
"""

from __future__ import annotations

import heapq
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mteqa.worlds.compiled import compiled, inlined
from mteqa.worlds.floor import CELLS_A_METRE, TIGHT, Floats, Grid, passes, squared_gap

SQUARES_A_METRE = CELLS_A_METRE // 2
Ints = NDArray[np.int32]


@inlined
def _square(space: Grid, x: float, z: float) -> int:
    """-1 off the grid."""
    row, column = int(z * CELLS_A_METRE), int(x * CELLS_A_METRE)
    if not (0 <= row < space.shape[0] and 0 <= column < space.shape[1]):
        return -1
    return int((row >> 1) * (space.shape[1] >> 1) + (column >> 1))


@compiled
def largest_walk(space: Grid, strides: Floats, needed: int) -> Floats:
    """(N, 2): a place in each square of the largest part of the floor that steps connect."""
    seen, places = np.zeros(space.size // 4, np.bool_), np.empty((space.size // 4, 2))
    best_start = best_end = end = 0
    for row in range(0, space.shape[0], 2):
        for column in range(0, space.shape[1], 2):
            x, z = (column + 0.5) / CELLS_A_METRE, (row + 0.5) / CELLS_A_METRE
            if space[row, column] < needed or seen[_square(space, x, z)]:
                continue
            start = at = end
            seen[_square(space, x, z)], places[end, 0], places[end, 1] = True, x, z
            end += 1
            while at < end:
                x, z = places[at, 0], places[at, 1]
                at += 1
                for heading in range(len(strides)):
                    dx, dz = strides[heading, 0], strides[heading, 1]
                    square = _square(space, x + dx, z + dz)
                    if square >= 0 and not seen[square] and passes(space, x, z, dx, dz, needed):
                        seen[square], places[end, 0], places[end, 1] = True, x + dx, z + dz
                        end += 1
            if end - start > best_end - best_start:
                best_start, best_end = start, end
    return places[best_start:best_end].copy()


class Tree(NamedTuple):
    """A breadth-first search over poses, which can stop at a goal and go on. Node 0 is the root."""

    places: Floats
    """(nodes, 2) in the house's frame, summed exactly as the simulator sums them."""
    links: Ints
    """(nodes, 3): heading, square and parent."""
    seen: NDArray[np.bool_]
    """(squares * headings,)"""
    counts: NDArray[np.int64]
    """How many nodes are expanded, and how many there are."""


def plant(space: Grid, corner: tuple[float, float], x: float, z: float, headings: int) -> Tree:
    size = space.size // 4 * headings
    tree = Tree(
        np.empty((size, 2)), np.empty((size, 3), np.int32), np.zeros(size, np.bool_), np.arange(2)
    )
    row, column = int((z - corner[1]) * CELLS_A_METRE), int((x - corner[0]) * CELLS_A_METRE)
    square = row // 2 * (space.shape[1] // 2) + column // 2
    tree.places[0], tree.links[0], tree.seen[square * headings] = (x, z), (0, square, -1), True
    return tree


@compiled
def next_goal(
    places: Floats,
    links: Ints,
    seen: NDArray[np.bool_],
    counts: NDArray[np.int64],
    space: Grid,
    corner: tuple[float, float],
    strides: Floats,
    goals: NDArray[np.uint16],
    sectors: NDArray[np.uint16],
) -> int:
    """The next node at which `goals[square] & sectors[heading]`, or -1 when there is no more."""
    headings, at, end, found = len(strides), counts[0], counts[1], -1
    while at < end and found < 0:
        x, z, heading, square = places[at, 0], places[at, 1], links[at, 0], links[at, 1]
        if goals[square] & sectors[heading]:
            found = at
        dx, dz = strides[heading, 0], strides[heading, 1]
        onto = _square(space, x + dx - corner[0], z + dz - corner[1])
        fresh = onto >= 0 and not seen[onto * headings + heading]
        if fresh and passes(space, x - corner[0], z - corner[1], dx, dz, TIGHT):
            seen[onto * headings + heading] = True
            places[end, 0], places[end, 1] = x + dx, z + dz
            links[end, 0], links[end, 1], links[end, 2] = heading, onto, at
            end += 1
        left = heading + 1 if heading + 1 < headings else 0
        right = heading - 1 if heading else headings - 1
        for turned in (left, right):
            if not seen[square * headings + turned]:
                seen[square * headings + turned] = True
                places[end, 0], places[end, 1] = x, z
                links[end, 0], links[end, 1], links[end, 2] = turned, square, at
                end += 1
        at += 1
    counts[0], counts[1] = at, end
    return found


@compiled
def gaps(places: Floats, sides: Floats) -> Floats:
    """From each place to the nearest of some segments."""
    result = np.full(len(places), np.inf)
    for index in range(len(places)):
        for side in range(len(sides)):
            gap = squared_gap(places[index, 0], places[index, 1], sides, side)
            result[index] = min(result[index], gap)
        result[index] = math.sqrt(result[index])
    return result


@compiled
def geodesic(
    free: NDArray[np.bool_], start: int, ends: Floats, center: tuple[float, float], reach: float
) -> float:
    """Metres from a square to the end that is nearest, counting the cost `ends[square]` there.

    A* over squares, in 16 directions, which is within 3% of a straight line. No end's cost is
    less than its distance from the circle `center`, `reach` (in squares).
    """
    columns, flat = free.shape[1], free.ravel()
    costs, best = np.full(free.size, np.inf), np.inf
    costs[start] = 0.0
    heap = [(0.0, 0.0, start)]
    while heap:
        bound, cost, square = heapq.heappop(heap)
        if bound >= best:
            break
        if cost > costs[square]:
            continue
        best = min(best, cost + ends[square] * SQUARES_A_METRE)
        row, column = divmod(square, columns)
        for down, right, length in _MOVES:
            onto = square + down * columns + right
            if cost + length >= costs[onto] or not flat[onto]:
                continue
            # The two squares that the move cuts across.
            between = int(down / 2) * columns + int(right / 2)
            if abs(down) == abs(right):
                between = right
            if flat[square + between] and flat[onto - between]:
                costs[onto] = cost + length
                x, z = column + right + 0.5 - center[0], row + down + 0.5 - center[1]
                left = max(math.sqrt(x * x + z * z) - reach, 0.0)
                heapq.heappush(heap, (cost + length + left, cost + length, onto))
    return best / SQUARES_A_METRE


_MOVES = tuple(
    (down, right, math.hypot(down, right))
    for down in range(-2, 3)
    for right in range(-2, 3)
    if math.gcd(down, right) == 1
)
