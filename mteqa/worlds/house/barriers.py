"""The parts of a building that a body cannot pass."""

from __future__ import annotations

import math

from mteqa.worlds.house.annotations import House, Outline, Point, edges

_IN_LINE = 0.05
"""An opening belongs to an edge if both its ends are this close to the edge's line."""


def solid_walls(house: House) -> list[tuple[Point, Point]]:
    """Centre lines. A wall between two rooms comes twice."""
    ways = [(opening.start, opening.end) for opening in house.openings if opening.passable]
    sides = [side for room in house.rooms for side in edges(room.outline) if side[0] != side[1]]
    return [piece for start, end in sides for piece in _without(start, end, ways)]


def built_in(house: House, low: float, high: float) -> list[Outline]:
    """What stands in a designed home's rooms between two heights, and is no object."""
    if house.design is None:
        return []
    walls = [
        block.outline for block in house.design.blocks if block.top > low and block.bottom < high
    ]
    return walls + [prop.outline for prop in house.design.props if prop.outline]


def _without(
    start: Point, end: Point, ways: list[tuple[Point, Point]]
) -> list[tuple[Point, Point]]:
    length = math.dist(start, end)
    dx, dz = (end[0] - start[0]) / length, (end[1] - start[1]) / length
    cuts = [
        sorted((x - start[0]) * dx + (z - start[1]) * dz for x, z in way)
        for way in ways
        if abs((way[0][0] - start[0]) * dz - (way[0][1] - start[1]) * dx) < _IN_LINE
        and abs((way[1][0] - start[0]) * dz - (way[1][1] - start[1]) * dx) < _IN_LINE
    ]
    pieces, at = [], 0.0
    for low, high in sorted([*cuts, [length, length]]):
        until = min(low, length)
        if until - at > 0.01:
            first = (start[0] + dx * at, start[1] + dz * at)
            pieces.append((first, (start[0] + dx * until, start[1] + dz * until)))
        at = max(at, high)
    return pieces
