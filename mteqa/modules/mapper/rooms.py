"""Dividing the grid into rooms, on squares of two cells a side.

The space between walls and thresholds is flooded from its widest places. Two basins then become
one room if what lies between them is more open than shut.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mteqa.modules.mapper.cells import CELL, DIVIDE, OPEN, SHEET, SOLID, WALL, Cells
from mteqa.modules.mapper.merging import Ints, merge, numbered, root
from mteqa.worlds.compiled import compiled
from mteqa.worlds.navigation.floor import Floats

SQUARE = 2 * CELL
UNKNOWN, INSIDE, THRESHOLD, SHUT = range(4)
_WIDE, _DOORWAY = 50, 30
"""Clearance is in tenths of a square. It is not told apart over the first; a door has under the
second."""
_SMALLEST = 30
"""Squares."""
_AROUND = 6
"""Cells."""


class Layout(NamedTuple):
    kinds: NDArray[np.uint8]
    """(rows, columns) UNKNOWN, INSIDE, THRESHOLD or SHUT."""
    clearance: Ints
    labels: Ints
    """Each square's room, or -1."""
    measures: Floats
    """(rooms, 4): the area, the share of the edge that is known, and the middle's x and z."""


def layout_of(cells: Cells) -> Layout:
    kinds = _kinds(cells)
    clearance = _clearance(kinds)
    basins, peaks = _flood(kinds, clearance)
    joined, count = merge(len(peaks), *_contacts(kinds, clearance, basins, peaks), 9.0)
    return Layout(kinds, clearance, *_measured(kinds, basins, joined, count))


@compiled
def _kinds(cells: Cells) -> NDArray[np.uint8]:
    kinds = np.zeros((cells.shape[1] // 2, cells.shape[2] // 2), np.uint8)
    for row in range(2, cells.shape[1] - 2):
        for at in range(2, cells.shape[2] - 2):
            kind = INSIDE * (cells[OPEN, row, at] | cells[SOLID, row, at] > 0)
            if cells[WALL, row, at] >= 3:
                kind = SHUT
            elif 4 * np.int32(cells[DIVIDE, row, at]) > cells[SHEET, row, at]:
                kind = THRESHOLD
            kinds[row // 2, at // 2] = max(kinds[row // 2, at // 2], kind)
    return kinds


@compiled
def _clearance(kinds: NDArray[np.uint8]) -> Ints:
    """From walls and thresholds, by two sweeps. The unknown does not narrow a place."""
    (rows, columns), away = kinds.shape, np.full(kinds.shape, _WIDE, np.int32)
    for way in (1, -1):
        for line in range(1, rows - 1):
            row = line if way > 0 else rows - 1 - line
            for place in range(1, columns - 1):
                at = place if way > 0 else columns - 1 - place
                straight = min(away[row - way, at], away[row, at - way]) + 10
                aslant = min(away[row - way, at - 1], away[row - way, at + 1]) + 14
                nearest = min(away[row, at], straight, aslant)
                away[row, at] = nearest if kinds[row, at] < THRESHOLD else 0
    return away


@compiled
def _flood(kinds: NDArray[np.uint8], clearance: Ints) -> tuple[Ints, Ints]:
    """Each square's basin or -1, and each basin's greatest clearance."""
    (rows, columns), flat, height = kinds.shape, kinds.ravel(), clearance.ravel()
    starts = np.zeros(_WIDE + 2, np.int32)
    for square in range(len(flat)):
        starts[_WIDE - height[square] + 1] += flat[square] == INSIDE
    for level in range(_WIDE + 1):
        starts[level + 1] += starts[level]
    order = np.empty(starts[-1], np.int32)
    for square in range(len(flat)):
        if flat[square] == INSIDE:
            order[starts[_WIDE - height[square]]] = square
            starts[_WIDE - height[square]] += 1
    basins, parents = np.full(len(flat), -1, np.int32), np.empty(len(order), np.int32)
    peaks, count = np.empty(len(order), np.int32), 0
    for square in order:
        own, highest = -1, -1
        for other in (square - 1, square + 1, square - columns, square + columns):
            if basins[other] >= 0 and height[other] > highest:
                own, highest = root(parents, basins[other]), height[other]
        if own < 0:
            own, parents[count], peaks[count] = count, count, height[square]
            count += 1
        for other in (square - 1, square + 1, square - columns, square + columns):
            if basins[other] >= 0:
                theirs = root(parents, basins[other])
                if min(peaks[own], peaks[theirs]) <= height[square] + 4:
                    parents[theirs], peaks[own] = own, max(peaks[own], peaks[theirs])
        basins[square] = own
    numbers, total = numbered(parents[:count])
    tops = np.zeros(total, np.int32)
    for square in order:
        basins[square] = numbers[basins[square]]
        tops[basins[square]] = max(tops[basins[square]], height[square])
    return basins.reshape(rows, columns), tops


@compiled
def _contacts(
    kinds: NDArray[np.uint8], clearance: Ints, basins: Ints, peaks: Ints
) -> tuple[Ints, NDArray[np.float32], NDArray[np.float32]]:
    """For two basins that touch: the mean of what speaks for and against their being one room."""
    (rows, columns), count = kinds.shape, len(peaks)
    tally = np.zeros((count, count, 3), np.float32)  # Open, shut, and the widest passage.
    for row in range(rows):
        for at in range(columns):
            own = basins[row, at]
            for down in range(2 if own >= 0 else 0):
                for away in range(1, 5):
                    r, c = row + down * away, at + (1 - down) * away
                    if r >= rows or c >= columns or kinds[r, c] == UNKNOWN or basins[r, c] == own:
                        break
                    if basins[r, c] >= 0:
                        pair = tally[min(own, basins[r, c]), max(own, basins[r, c])]
                        pair[min(away - 1, 1)] += 1
                        pair[2] = max(
                            pair[2], (away == 1) * min(clearance[row, at], clearance[r, c])
                        )
                        break
    pairs, found = np.empty((count * count, 2), np.int32), 0
    scores, weights = np.empty(count * count, np.float32), np.empty(count * count, np.float32)
    for a in range(count):
        for b in range(a):
            free, shut, widest = tally[b, a, 0], tally[b, a, 1], tally[b, a, 2]
            if free + shut:
                doorway = widest < _DOORWAY and min(peaks[a], peaks[b]) > widest + 14
                pairs[found, 0], pairs[found, 1], weights[found] = a, b, free + shut
                scores[found] = (free * (0.3 if doorway else 1) - 1.3 * shut) / (free + shut)
                found += 1
    return pairs[:found], scores[:found], weights[:found]


@compiled
def _measured(
    kinds: NDArray[np.uint8], basins: Ints, joined: Ints, count: int
) -> tuple[Ints, Floats]:
    (rows, columns), sums = kinds.shape, np.zeros((count, 5))
    for row in range(1, rows - 1):
        for at in range(1, columns - 1):
            if basins[row, at] >= 0:
                own = sums[joined[basins[row, at]]]
                own[0], own[1], own[2] = own[0] + 1, own[1] + at + 0.5, own[2] + row + 0.5
                for kind in (
                    kinds[row - 1, at],
                    kinds[row + 1, at],
                    kinds[row, at - 1],
                    kinds[row, at + 1],
                ):
                    own[3] += kind >= THRESHOLD
                    own[4] += kind == UNKNOWN
    numbers, measures, kept = np.full(count, -1, np.int32), np.empty((count, 4)), 0
    for room in range(count):
        own = sums[room]
        if own[0] >= _SMALLEST:
            # A room reaches to the middle of its walls, whose squares are not counted in it.
            measures[kept, 0] = (own[0] + 0.62 * own[3]) * SQUARE**2
            measures[kept, 1] = own[3] / (own[3] + own[4] + 1e-9)
            measures[kept, 2] = own[1] / own[0] * SQUARE
            measures[kept, 3] = own[2] / own[0] * SQUARE
            numbers[room] = kept
            kept += 1
    for row in range(rows):
        for at in range(columns):
            if basins[row, at] >= 0:
                basins[row, at] = numbers[joined[basins[row, at]]]
    return basins, measures[:kept]


@compiled
def rooms_at(
    labels: Ints, places: Floats, x0: int, z0: int, x1: int, z1: int, x: float, z: float
) -> Ints:
    """The four columns hold a point, and one that it was seen from. The room is the first on
    the way from the one to the other, since a thing on a wall is in the room that it faces."""
    found = np.full(len(places), -1, np.int32)
    for at in range(len(places)):
        own = places[at]
        dx, dz = own[x1] - own[x0], own[z1] - own[z0]
        length = np.sqrt(dx * dx + dz * dz) + 1e-9
        for step in range(int(min(length, 2.5) / 0.1) + 1):
            row = int((own[z0] - z + dz * step * 0.1 / length) / SQUARE)
            column = int((own[x0] - x + dx * step * 0.1 / length) / SQUARE)
            if 0 <= row < labels.shape[0] and 0 <= column < labels.shape[1]:
                found[at] = labels[row, column]
                if found[at] >= 0:
                    break
    return found


@compiled
def room_around(cells: Cells, labels: Ints, x: float, z: float) -> int:
    """The nearest room to a place from the grid's corner that no wall parts from it, or -1."""
    seen, side = np.zeros((2 * _AROUND + 1, 2 * _AROUND + 1), np.bool_), 2 * _AROUND + 1
    top, left, queue = int(z / CELL) - _AROUND, int(x / CELL) - _AROUND, [(_AROUND, _AROUND)]
    if min(top, left) < 0 or top + side > cells.shape[1] or left + side > cells.shape[2]:
        return -1
    done = 0
    while done < len(queue):
        row, at = queue[done]
        done += 1
        if labels[(top + row) // 2, (left + at) // 2] >= 0:
            return int(labels[(top + row) // 2, (left + at) // 2])
        for r, c in ((row - 1, at), (row + 1, at), (row, at - 1), (row, at + 1)):
            if 0 <= r < side and 0 <= c < side and not seen[r, c]:
                seen[r, c] = True
                if cells[OPEN, top + r, left + c] and cells[WALL, top + r, left + c] < 3:
                    queue.append((r, c))
    return -1
