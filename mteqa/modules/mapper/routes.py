"""Where the body's own steps lead on its map, and at what cost in actions."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mteqa.modules.mapper.cells import BUMPED, CELL, FLOOR, OPEN, SOLID, WALKED, WALL, Cells
from mteqa.modules.mapper.instances import REAL, SPREADS
from mteqa.modules.mapper.merging import Ints
from mteqa.worlds.compiled import compiled, inlined, subroutine
from mteqa.worlds.navigation.floor import Floats

BLOCKED = 255
UNIT = 10
"""The cost of one action."""
_UNSEEN, _TIGHT, _TOUCHING, _IN_A_BOX, _BUMP = 1, 2, 12, 25, 8
"""Added for each cell of a step: with floor not yet seen; two cells or one from something; within
an object's box, which blocks even where nothing shows; and where a step was blocked."""
_BY_SQUARED_DISTANCE = BLOCKED, 3 * _TOUCHING, _TOUCHING, 0, _TIGHT, 1, 0, 0, 0
_AROUND = np.take(
    np.array(_BY_SQUARED_DISTANCE, np.uint8), np.add.outer((4, 1, 0, 1, 4), (4, 1, 0, 1, 4))
)
_MOST_NODES = 20_000


class Reach(NamedTuple):
    """A tree of places, in the order of their cost."""

    places: Floats
    """(nodes, 2) from the grid's corner."""
    links: Ints
    """(nodes, 3): the heading on arrival, as left turns from the start's; the cost; the parent."""


@compiled
def tolls_of(cells: Cells, table: Floats, x: float, z: float, eye: float) -> Cells:
    """What it costs for the body's centre to cross each cell."""
    rows, columns = cells.shape[1:]
    tolls = np.full((rows, columns), BLOCKED, np.uint8)
    for row in range(3, rows - 3):
        own = tolls[row]
        known = cells[OPEN, row]
        floor = cells[FLOOR, row]
        bumped = cells[BUMPED, row]
        for at in range(columns):
            own[at] = _UNSEEN * (floor[at] == 0) + _BUMP * bumped[at] if known[at] else BLOCKED
    for instance in range(len(table)):
        box = table[instance]
        if box[REAL] < 0.5 or box[1] + box[4] < 0.12 or box[1] - box[4] > eye + 0.1:
            continue
        wide = box[3] + 0.1 - box[SPREADS] - box[SPREADS + 1]
        deep = box[5] + 0.1 - box[SPREADS + 4] - box[SPREADS + 5]
        reach, left, top = math.sqrt(wide * wide + deep * deep) / CELL, box[0] - x, box[2] - z
        if min(wide, deep) < 0.05 or not -reach < top / CELL < rows + reach:
            continue
        sin, cos = math.sin(box[6]), math.cos(box[6])
        for row in range(max(0, int(top / CELL - reach)), min(rows, int(top / CELL + reach) + 1)):
            for at in range(
                max(0, int(left / CELL - reach)), min(columns, int(left / CELL + reach) + 1)
            ):
                u, v = (at + 0.5) * CELL - left, (row + 0.5) * CELL - top
                if (abs(u * cos - v * sin) < wide) & (abs(u * sin + v * cos) < deep):
                    tolls[row, at] = max(tolls[row, at], _IN_A_BOX)
    solid = np.empty(columns, np.uint8)
    for row in range(2, rows - 2):
        hit, wall = cells[SOLID, row], cells[WALL, row]
        for at in range(columns):
            solid[at] = BLOCKED * ((hit[at] >= 2) | (wall[at] >= 3))
        for r in range(5):
            for c in range(5):
                toll, own, near = _AROUND[r, c], tolls[row + r - 2, c:], solid[2:]
                for at in range(columns - 4 if toll else 0):
                    own[at] = max(own[at], near[at] & toll)
    for row in range(rows):
        own, walked, bumped = tolls[row], cells[WALKED, row], cells[BUMPED, row]
        for at in range(columns):
            own[at] = min(own[at], _TIGHT + _BUMP * bumped[at]) if walked[at] else own[at]
    return tolls


@compiled
def toll_ahead(
    cells: Cells,
    table: Floats,
    left: float,
    top: float,
    eye: float,
    x: float,
    z: float,
    dx: float,
    dz: float,
) -> int:
    """Of one step in the map's frame, from the cells around it alone."""
    reach = int((abs(dx) + abs(dz)) / CELL) + 5
    row, at = max(0, int((z - top) / CELL) - reach), max(0, int((x - left) / CELL) - reach)
    near = cells[:, row : row + 2 * reach + 1, at : at + 2 * reach + 1].copy()
    left, top = left + at * CELL, top + row * CELL
    return toll_of(tolls_of(near, table, left, top, eye), x - left, z - top, dx, dz)


@subroutine
def toll_of(tolls: Cells, x: float, z: float, dx: float, dz: float) -> int:
    """Of one step; -1 if it is blocked."""
    total, count = 0, int((abs(dx) + abs(dz)) / CELL + 0.5)
    for sample in range(count, 0, -1):
        row, at = int((z + dz * sample / count) / CELL), int((x + dx * sample / count) / CELL)
        if (
            not (0 <= row < tolls.shape[0] and 0 <= at < tolls.shape[1])
            or tolls[row, at] == BLOCKED
        ):
            return -1
        total += tolls[row, at]
    return total


@compiled
def reach_of(
    tolls: Cells, x: float, z: float, strides: Floats, bumps: Floats, most: int
) -> tuple[Floats, Ints]:
    """Dijkstra's search, keeping one place for each cell near things and each four cells clear of
    them. `bumps` is (count, 3): places with the heading at which a step was blocked."""
    columns, headings = tolls.shape[1], len(strides)
    best = np.full(tolls.size, most + 1, np.int32)
    places, links = np.empty((_MOST_NODES, 2)), np.empty((_MOST_NODES, 5), np.int32)
    firsts, order = np.full(most + 1, -1, np.int32), np.empty(_MOST_NODES, np.int32)
    places[0, 0], places[0, 1], count, done = x, z, 1, 0
    links[0, 0], links[0, 1], links[0, 2], links[0, 3], links[0, 4] = 0, 0, 0, -1, 0
    firsts[0] = best[0] = 0
    for cost in range(most + 1):
        node = firsts[cost]
        while node >= 0:
            own, node = node, links[node, 3]
            if best[links[own, 4]] < cost:
                continue
            order[done], x, z = own, places[own, 0], places[own, 1]
            done += 1
            barred = _barred(bumps, x, z)
            for heading in range(headings):
                turns = abs(heading - links[own, 0])
                dx, dz = (strides[heading, 0], strides[heading, 1])
                total = cost + UNIT * (1 + min(turns, headings - turns))
                row, at = int((z + dz) / CELL), int((x + dx) / CELL)
                if not (0 < row < tolls.shape[0] and 0 < at < columns) or barred >> heading & 1:
                    continue
                roomy = tolls[row, at] < _TIGHT
                key = (row & ~1) * columns + (at & ~1) if roomy else row * columns + at
                if total >= best[key] or count == _MOST_NODES:
                    continue
                toll = toll_of(tolls, x, z, dx, dz)
                if toll >= 0 and total + toll < best[key]:
                    best[key], total = total + toll, total + toll
                    places[count, 0], places[count, 1] = x + dx, z + dz
                    links[count, 0], links[count, 1], links[count, 2] = heading, total, done - 1
                    links[count, 3], links[count, 4], firsts[total] = firsts[total], key, count
                    count += 1
    return _kept(places, links, order[:done])


@inlined
def _barred(bumps: Floats, x: float, z: float) -> int:
    bits = 0
    for at in range(len(bumps)):
        if abs(bumps[at, 0] - x) + abs(bumps[at, 1] - z) < 0.08:
            bits |= 1 << int(bumps[at, 2])
    return bits


@subroutine
def _kept(places: Floats, links: Ints, order: NDArray[np.int32]) -> tuple[Floats, Ints]:
    kept, tree = np.empty((len(order), 2)), np.empty((len(order), 3), np.int32)
    for at, node in enumerate(order):
        kept[at, 0], kept[at, 1] = places[node, 0], places[node, 1]
        tree[at, 0], tree[at, 1], tree[at, 2] = links[node, 0], links[node, 1], links[node, 2]
    return kept, tree
