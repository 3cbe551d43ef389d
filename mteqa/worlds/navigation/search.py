"""Compiled searches over a Floor.

They merge what falls into one 0.1 m square. Squares are numbered row by row; a square is two of
the Floor's cells each way. `strides` is (headings, 2): the move that a step makes at each heading.
"""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mteqa.worlds.body import ACTIONS, FORWARD, LEFT, RIGHT
from mteqa.worlds.compiled import borrowing, compiled
from mteqa.worlds.navigation.floor import (
    CELLS_A_METRE,
    ROOMY,
    TIGHT,
    Floats,
    Floor,
    Grid,
    passes,
    squared_gap,
)

SQUARES_A_METRE = CELLS_A_METRE // 2
Ints = NDArray[np.int32]
_TILE = 8
"""Cells along the side of a tile."""


@borrowing
def _square(space: Grid, x: float, z: float) -> int:
    """-1 off the grid."""
    row, column = int(z * CELLS_A_METRE), int(x * CELLS_A_METRE)
    if not (0 <= row < space.shape[0] and 0 <= column < space.shape[1]):
        return -1
    return int((row >> 1) * (space.shape[1] >> 1) + (column >> 1))


@borrowing
def _is_seen(seen: NDArray[np.uint8], bit: int) -> bool:
    return bool(seen[np.uint64(bit >> 3)] >> (bit & 7) & 1)


@borrowing
def _mark_seen(seen: NDArray[np.uint8], bit: int) -> None:
    seen[np.uint64(bit >> 3)] |= 1 << (bit & 7)


@compiled
def open_tiles(space: Grid, step: float) -> NDArray[np.bool_]:
    """For each tile of the floor, whether every cell that a step from it can touch is roomy.

    A search need not check such a step cell by cell. That matters on a large floor, whose tiles
    fit in the processor's cache while its cells do not.
    """
    rows, columns = space.shape[0] // _TILE + 1, space.shape[1] // _TILE + 1
    reach = int(step * CELLS_A_METRE + 1) // _TILE + 1
    result = np.zeros((rows, columns), np.bool_)
    result[reach : rows - 1 - reach, reach : columns - 1 - reach] = True
    for row in range(rows):
        for column in range(columns):
            cells = space[row * _TILE : (row + 1) * _TILE, column * _TILE : (column + 1) * _TILE]
            if cells.size and cells.min() < ROOMY:
                top, left = max(row - reach, 0), max(column - reach, 0)
                result[top : row + reach + 1, left : column + reach + 1] = False
    return result


@borrowing
def _is_open(tiles: NDArray[np.bool_], x: float, z: float) -> bool:
    """For a point on the grid."""
    row, column = int(z * CELLS_A_METRE) // _TILE, int(x * CELLS_A_METRE) // _TILE
    return bool(tiles[np.uint64(row), np.uint64(column)])


@compiled
def largest_walk(space: Grid, tiles: NDArray[np.bool_], strides: Floats, needed: int) -> Floats:
    """(N, 2): a place in each square of the largest part of the floor that steps connect."""
    seen, places = np.zeros(space.size // 32 + 1, np.uint8), np.empty((space.size // 4, 2))
    best_start = best_end = end = 0
    for row in range(0, space.shape[0], 2):
        for column in range(0, space.shape[1], 2):
            x, z = (column + 0.5) / CELLS_A_METRE, (row + 0.5) / CELLS_A_METRE
            if space[row, column] < needed or _is_seen(seen, _square(space, x, z)):
                continue
            start = at = end
            _mark_seen(seen, _square(space, x, z))
            places[end, 0], places[end, 1] = x, z
            end += 1
            while at < end:
                x, z = places[at, 0], places[at, 1]
                at += 1
                for heading in range(len(strides)):
                    dx, dz = strides[heading, 0], strides[heading, 1]
                    square = _square(space, x + dx, z + dz)
                    if square < 0 or _is_seen(seen, square):
                        continue
                    if _is_open(tiles, x, z) or passes(space, x, z, dx, dz, needed):
                        _mark_seen(seen, square)
                        places[end, 0], places[end, 1] = x + dx, z + dz
                        end += 1
            if end - start > best_end - best_start:
                best_start, best_end = start, end
    walk = places[best_start:best_end]
    # A slice keeps the whole array alive, which is worth a copy only if most of it is unused.
    return walk if 2 * len(walk) > len(places) else walk.copy()


class Tree(NamedTuple):
    """A breadth-first search over poses, which can stop at a goal and go on.

    Nodes are numbered in the order in which they are found, the roots first. A floor can have
    tens of millions, so a node's pose is kept only while it waits to be expanded: node `n` waits
    in row `n % len(places)` of `places` and `links`. What lasts is how each node was reached.
    """

    places: Floats
    """(waiting, 2) in the house's frame, summed exactly as the simulator sums them. The number of
    rows is a power of two."""
    links: Ints
    """(waiting, 3): heading, square and the number of actions from a root."""
    seen: NDArray[np.uint8]
    """A bit for each square and heading."""
    counts: NDArray[np.int64]
    """How many nodes are expanded, and how many there are."""
    parents: Ints
    """(nodes,): -1 for a root."""
    actions: NDArray[np.uint8]
    """(nodes,): the index in ACTIONS of the action that led from the parent."""


_FORWARD, _LEFT, _RIGHT = (ACTIONS.index(action) for action in (FORWARD, LEFT, RIGHT))
_FINISHED, _FULL = -1, -2
"""What `next_goal` returns when no node is left, and when no more nodes have room to wait."""
_FIRST_ROWS = 2**13
MOST_ACTIONS = 254
"""Greater numbers of actions are recorded as this one."""
_NOT_RECORDED = np.empty((0, 0), np.uint8)


def plant(space: Grid, corner: tuple[float, float], x: float, z: float, headings: int) -> Tree:
    """A tree with one root, at heading 0. It has none if the place is off the grid."""
    row, column = int((z - corner[1]) * CELLS_A_METRE), int((x - corner[0]) * CELLS_A_METRE)
    if not (0 <= row < space.shape[0] and 0 <= column < space.shape[1]):
        return _unplanted(space, headings, roots=0)
    square = row // 2 * (space.shape[1] // 2) + column // 2
    tree = _unplanted(space, headings, roots=1)
    tree.places[0], tree.links[0], tree.parents[0] = (x, z), (0, square, 0), -1
    tree.seen[square * headings >> 3] = 1 << (square * headings & 7)
    return tree


def plant_many(space: Grid, places: Floats, squares: Ints, facing: Ints, headings: int) -> Tree:
    """A tree with a root at each of some places, given with its square and its heading."""
    roots = len(places)
    tree = _unplanted(space, headings, roots)
    tree.places[:roots], tree.parents[:roots] = places, -1
    tree.links[:roots, 0], tree.links[:roots, 1], tree.links[:roots, 2] = facing, squares, 0
    poses = squares.astype(np.int64) * headings + facing
    np.bitwise_or.at(tree.seen, poses >> 3, (1 << (poses & 7)).astype(np.uint8))
    return tree


def _unplanted(space: Grid, headings: int, roots: int) -> Tree:
    """The system gives the long arrays memory only as far as they are written."""
    poses, rows = space.size // 4 * headings, max(_FIRST_ROWS, 1 << roots.bit_length())
    return Tree(
        places=np.empty((rows, 2)),
        links=np.empty((rows, 3), np.int32),
        seen=np.zeros(poses // 8 + 1, np.uint8),
        counts=np.array([0, roots], np.int64),
        parents=np.empty(poses + roots + 1, np.int32),
        actions=np.empty(poses + roots + 1, np.uint8),
    )


def goals_found(
    tree: Tree,
    floor: Floor,
    tiles: NDArray[np.bool_],
    strides: Floats,
    goals: NDArray[np.uint16],
    sectors: NDArray[np.uint16],
    record: NDArray[np.uint8] = _NOT_RECORDED,
) -> Iterator[tuple[int, float, float, int]]:
    """Grows a tree, and yields the node, x, z and heading of each goal, the fewest actions first.

    `tiles` are the floor's `open_tiles`. A pose is a goal if `goals[square] & sectors[heading]`.
    If `record` is given, as (squares, headings), it gets the number of actions to each pose.
    """
    while True:
        node = next_goal(*tree, floor.space, tiles, floor.corner, strides, goals, sectors, record)
        if node == _FINISHED:
            return
        if node == _FULL:
            # With every row repeated, each waiting node is also where the longer queue seeks it.
            places, links = np.tile(tree.places, (2, 1)), np.tile(tree.links, (2, 1))
            tree = tree._replace(places=places, links=links)
        else:
            row = node % len(tree.places)
            yield node, tree.places.item(row, 0), tree.places.item(row, 1), tree.links.item(row, 0)


def actions_to(tree: Tree, node: int) -> tuple[str, ...]:
    """The actions that lead from its root to a node."""
    actions = []
    while (parent := tree.parents.item(node)) >= 0:
        actions.append(ACTIONS[tree.actions.item(node)])
        node = parent
    return tuple(reversed(actions))


@compiled
def next_goal(
    places: Floats,
    links: Ints,
    seen: NDArray[np.uint8],
    counts: NDArray[np.int64],
    parents: Ints,
    actions: NDArray[np.uint8],
    space: Grid,
    tiles: NDArray[np.bool_],
    corner: tuple[float, float],
    strides: Floats,
    goals: NDArray[np.uint16],
    sectors: NDArray[np.uint16],
    record: NDArray[np.uint8],
) -> int:
    """Expands the nodes of a Tree up to the next goal, and returns it, _FINISHED or _FULL.

    Indices are unsigned where they can be, which spares Numba's test for a negative one.
    """
    headings, at, end, found = len(strides), counts[0], counts[1], _FINISHED
    last_row = len(places) - 1
    while at < end and found == _FINISHED:
        if end + len(ACTIONS) - at > len(places):
            found = _FULL
            break
        row = np.uint64(at & last_row)
        x, z = places[row, 0], places[row, 1]
        heading, square, depth = links[row, 0], links[row, 1], links[row, 2]
        if goals[np.uint64(square)] & sectors[np.uint64(heading)]:
            found = at
        if len(record):
            record[square, heading] = min(depth, MOST_ACTIONS)
        dx, dz = strides[np.uint64(heading), 0], strides[np.uint64(heading), 1]
        onto = _square(space, x + dx - corner[0], z + dz - corner[1])
        fresh = onto >= 0 and not _is_seen(seen, onto * headings + heading)
        across, along = x - corner[0], z - corner[1]
        if fresh and (
            _is_open(tiles, across, along) or passes(space, across, along, dx, dz, TIGHT)
        ):
            _mark_seen(seen, onto * headings + heading)
            row = np.uint64(end & last_row)
            places[row, 0], places[row, 1] = x + dx, z + dz
            links[row, 0], links[row, 1], links[row, 2] = heading, onto, depth + 1
            parents[np.uint64(end)], actions[np.uint64(end)] = at, _FORWARD
            end += 1
        left = heading + 1 if heading + 1 < headings else 0
        right = heading - 1 if heading else headings - 1
        for turned, action in ((left, _LEFT), (right, _RIGHT)):
            # It is always written, and kept only if new: a branch here could not be predicted.
            row = np.uint64(end & last_row)
            places[row, 0], places[row, 1] = x, z
            links[row, 0], links[row, 1], links[row, 2] = turned, square, depth + 1
            parents[np.uint64(end)], actions[np.uint64(end)] = at, action
            end += not _is_seen(seen, square * headings + turned)
            _mark_seen(seen, square * headings + turned)
        at += 1
    counts[0], counts[1] = at, end
    return int(found)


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
        for move in range(len(_MOVES)):
            down, right, length = _MOVES[move, 0], _MOVES[move, 1], _LENGTHS[move]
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


_MOVES = np.array(
    [(down, right) for down in range(-2, 3) for right in range(-2, 3) if math.gcd(down, right) == 1]
)
_LENGTHS = np.array([math.hypot(*move) for move in _MOVES])
