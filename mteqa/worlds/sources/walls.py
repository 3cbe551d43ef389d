"""Plane geometry of rooms' walls, for the readers that place doors and objects."""

from __future__ import annotations

import math
from collections.abc import Sequence

from attrs import frozen

from mteqa.worlds.house.annotations import House, Outline, Point, Room, edges, signed_area

TOUCHING = 0.01
"""Metres within which two walls are the same wall."""


@frozen
class Wall:
    start: Point
    end: Point

    @property
    def length(self) -> float:
        return math.dist(self.start, self.end)

    @property
    def inward(self) -> Point:
        """The unit normal that points into the room, for a wall from `walls_of`."""
        (x0, z0), (x1, z1) = self.start, self.end
        return (z0 - z1) / self.length, (x1 - x0) / self.length

    def at(self, offset: float) -> Point:
        (x0, z0), (x1, z1), share = self.start, self.end, offset / self.length
        return x0 + (x1 - x0) * share, z0 + (z1 - z0) * share

    def project(self, point: Point) -> tuple[float, float]:
        """How far a point is along the wall from its start, and how far inwards of its line."""
        nx, nz = self.inward
        dx, dz = point[0] - self.start[0], point[1] - self.start[1]
        return dx * nz - dz * nx, dx * nx + dz * nz

    def distance(self, point: Point) -> float:
        along, across = self.project(point)
        return math.hypot(max(0.0, -along, along - self.length), across)

    def overlap(self, other: Wall) -> tuple[float, float] | None:
        """The offsets between which another wall runs along this one."""
        (a, off_a), (b, off_b) = self.project(other.start), self.project(other.end)
        low, high = max(0.0, min(a, b)), min(self.length, max(a, b))
        return (low, high) if max(abs(off_a), abs(off_b)) < TOUCHING < high - low else None


def simplified(corners: Sequence[Point]) -> Outline:
    """Without repeated corners, and without those in the middle of a straight wall."""
    distinct = [a for a, b in edges(tuple(corners)) if a != b]
    kept = []
    for index, (x, z) in enumerate(distinct):
        (x0, z0), (x1, z1) = distinct[index - 1], distinct[(index + 1) % len(distinct)]
        turn = (x - x0) * (z1 - z) - (z - z0) * (x1 - x)
        if not abs(turn) < 1e-9 < (x - x0) * (x1 - x) + (z - z0) * (z1 - z):
            kept.append((x, z))
    return tuple(kept)


def walls_of(room: Room) -> list[Wall]:
    outline = room.outline if signed_area(room.outline) > 0 else room.outline[::-1]
    return [Wall(start, end) for start, end in edges(outline)]


def _apart(room: Room, other: Room) -> bool:
    """Whether the boxes around two rooms do not even touch."""
    axes = zip(zip(*room.outline, strict=True), zip(*other.outline, strict=True), strict=True)
    return any(max(min(a) - max(b), min(b) - max(a)) > TOUCHING for a, b in axes)


def shared_walls(room: Room, other: Room) -> list[Wall]:
    if _apart(room, other):
        return []
    theirs = walls_of(other)
    spans = ((wall, wall.overlap(each)) for wall in walls_of(room) for each in theirs)
    return [Wall(wall.at(span[0]), wall.at(span[1])) for wall, span in spans if span]


def outer_walls(room: Room, rooms: Sequence[Room]) -> list[Wall]:
    """The stretches of a room's walls that it shares with no other room."""
    near = [other for other in rooms if other is not room and not _apart(room, other)]
    theirs = [wall for other in near for wall in walls_of(other)]
    return [stretch for wall in walls_of(room) for stretch in uncovered(wall, theirs)]


def uncovered(wall: Wall, others: Sequence[Wall]) -> list[Wall]:
    """The stretches of a wall along which none of the others runs."""
    found, reached = [], 0.0
    for low, high in [*sorted(filter(None, map(wall.overlap, others))), (wall.length, 0.0)]:
        if low - reached > TOUCHING:
            found.append(Wall(wall.at(reached), wall.at(low)))
        reached = max(reached, high)
    return found


def cut_off_rooms(house: House) -> list[Room]:
    """The rooms that no doors and open boundaries join to the first."""
    ways = [Wall(opening.start, opening.end) for opening in house.openings if opening.passable]
    on_walls = [
        {index for wall in walls_of(room) for index, way in enumerate(ways) if wall.overlap(way)}
        for room in house.rooms
    ]
    passed, left = set(on_walls[0]), list(house.rooms[1:])
    while joined := [room for room in left if on_walls[room.id] & passed]:
        passed = passed.union(*(on_walls[room.id] for room in joined))
        left = [room for room in left if room not in joined]
    return left
