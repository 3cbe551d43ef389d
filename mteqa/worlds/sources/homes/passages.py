"""The doors, windows and open boundaries of a home's rooms.

A room is drawn along the faces of its walls, so two rooms do not touch. Wherever one leads into
the other, the larger is given the floor between them, and the opening lies where they then meet.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from itertools import combinations, permutations
from typing import Any, NamedTuple

import numpy as np
import shapely

from mteqa.worlds.house.annotations import Opening, Outline, Point, Room
from mteqa.worlds.sources.homes.document import PlanPiece
from mteqa.worlds.sources.homes.storey import Storey
from mteqa.worlds.sources.outlines import largest_part
from mteqa.worlds.sources.walls import Wall, walls_of

_THICKEST = 0.8
"""Metres of wall between two rooms, or between a room and the middle of its door."""
_NARROWEST, _RECESS = 0.25, 0.4
_PARALLEL = math.cos(math.radians(8))
_WINDOW = re.compile(r"window|fen[eê]tre|fenster|finestra|ventana|janela|raam|okno|окно|baie", re.I)


class Hole(NamedTuple):
    """What a door or a window cuts out of a wall."""

    piece: PlanPiece
    line: Wall
    bottom: float
    top: float

    @property
    def is_passable(self) -> bool:
        return self.bottom < 0.3 and self.top > 1.5

    def along(self, wall: Wall, within: float) -> tuple[float, float] | None:
        """The stretch of a wall that it lies in, if it is in line with that and near to it."""
        (first, off_first), (last, off_last) = (
            wall.project(self.line.start),
            wall.project(self.line.end),
        )
        if abs(last - first) < 0.9 * self.line.length or abs(off_first + off_last) / 2 > within:
            return None
        low, high = max(min(first, last), 0), min(max(first, last), wall.length)
        return (low, high) if high - low > 0.02 else None


class _Border(NamedTuple):
    """Where the edges of two rooms face each other."""

    larger: int
    near: Wall
    """The edge of the larger room."""
    far: Wall
    """The stretch of the other's edge that faces it."""

    def floor(self, low: float, high: float) -> Any:
        """Between the two rooms, along a stretch of `far`. It reaches a little into each."""
        ends = [self.far.at(low), self.far.at(high)]
        (dx, dz), backs = self.far.inward, [self.near.at(self.near.project(end)[0]) for end in ends]
        fronts = [(x + 0.001 * dx, z + 0.001 * dz) for x, z in ends]
        return shapely.MultiPoint(
            [*fronts, *((x - 0.012 * dx, z - 0.012 * dz) for x, z in backs)]
        ).convex_hull


def holes_of(storey: Storey) -> list[Hole]:
    holes = []
    for piece in (piece for piece in storey.pieces if piece.is_opening):
        node, (x, z) = piece.node, piece.place
        half, angle = (
            node.metres("width") * node.number("wallWidth", 1) / 2,
            node.number("angle", 0),
        )
        dx, dz, bottom = half * math.cos(angle), half * math.sin(angle), storey.base_of(piece)
        top = min(bottom + node.metres("height"), storey.height)
        if not piece.is_visible:
            storey.leave_out(piece.name, "it is hidden")
        elif half < 0.02 or top < max(bottom, 0) + 0.05:
            storey.leave_out(piece.name, "it is above the ceiling, or has no size")
        else:
            holes.append(Hole(piece, Wall((x - dx, z - dz), (x + dx, z + dz)), max(bottom, 0), top))
    return holes


def joined(
    storey: Storey, rooms: Sequence[Room], holes: Sequence[Hole]
) -> tuple[list[Outline], list[Opening]]:
    """The rooms' outlines with the floor of each doorway added, and all openings."""
    borders, floors = list(_borders(rooms)), [[shapely.Polygon(room.outline)] for room in rooms]
    openings = [
        Opening("open", slit.start, slit.end, 0.0, storey.height)
        for room in rooms
        for slit in _slits(room)
    ]

    def add(border: _Border, stretch: tuple[float, float], opening: Opening) -> None:
        floors[border.larger].append(border.floor(*stretch))
        openings.append(opening)

    for border in borders:
        for stretch in _unwalled(border, storey.tall_walls, holes):
            add(border, stretch, Opening("open", *_ends(border.far, stretch), 0.0, storey.height))
    for hole in holes:
        heights = (
            0.0 if hole.is_passable and hole.bottom < 0.05 else round(hole.bottom, 4),
            round(hole.top, 4),
        )
        if inner := _best(
            hole,
            [(border.far, border) for border in borders],
            lambda border: border.floor(0, border.far.length),
        ):
            border, stretch = inner
            ends = _ends(border.far, stretch)
            add(
                border,
                stretch,
                Opening("door", *ends, 0.0, heights[1])
                if hole.is_passable
                else Opening("window", *ends, *heights),
            )
            continue
        is_window = not hole.is_passable or _WINDOW.search(
            hole.piece.name + hole.piece.node.text("catalogId")
        )
        kind: Any = "window" if is_window else "front door"
        if outer := _best(
            hole,
            [(wall, wall) for room in rooms for wall in walls_of(room)],
            lambda wall: shapely.LineString([wall.start, wall.end]),
        ):
            openings.append(Opening(kind, *_ends(*outer), *heights))
        elif recess := _recess(hole, [floor[0] for floor in floors]):
            floors[recess[0]].append(recess[1])
            openings.append(Opening(kind, *_ends(hole.line, (0, hole.line.length)), *heights))
        else:
            storey.leave_out(hole.piece.name, "it is not in the wall of a room")
    return [_outline(floor) for floor in floors], openings


def _ends(wall: Wall, stretch: tuple[float, float]) -> tuple[Point, Point]:
    (x0, z0), (x1, z1) = map(wall.at, stretch)
    return (round(x0, 4), round(z0, 4)), (round(x1, 4), round(z1, 4))


def _best(
    hole: Hole, walls: Sequence[tuple[Wall, Any]], shape_of: Any
) -> tuple[Any, tuple[float, float]] | None:
    """Of some walls, each with what it belongs to, the nearest that holds most of a hole."""
    middle, found = (
        shapely.Point(hole.piece.place),
        list[tuple[float, float, int, Any, tuple[float, float]]](),
    )
    # The middle of an open door is half its leaf away from its wall.
    reach = 0.3 + hole.piece.node.metres("depth") / 2
    for wall, owner in walls:
        stretch = hole.along(wall, _THICKEST + reach)
        if (
            stretch
            and stretch[1] - stretch[0] > 0.45 * hole.line.length
            and (gap := shape_of(owner).distance(middle)) < reach
        ):
            found.append((round(gap, 2), stretch[0] - stretch[1], len(found), owner, stretch))
    return min(found)[3:] if found else None


def _recess(hole: Hole, floors: Sequence[Any]) -> tuple[int, Any] | None:
    """A round wall has no straight edge for a window. So its room is given the floor up to it."""
    line = shapely.LineString([hole.line.start, hole.line.end])
    for side in _RECESS, -_RECESS:
        recess = line.buffer(side, single_sided=True)
        met = np.flatnonzero(shapely.area(shapely.intersection(floors, recess)) > 0)
        if len(met) == 1 and not floors[met[0]].intersects(line):
            return int(met[0]), recess
    return None


def _slits(room: Room) -> Iterator[Wall]:
    """A room that goes all round another meets itself along a hairline, which is no wall."""
    for first, second in combinations(walls_of(room), 2):
        if (
            first.length > _NARROWEST
            and math.dist(first.start, second.end) + math.dist(first.end, second.start) < 0.05
        ):
            yield first


def _borders(rooms: Sequence[Room]) -> Iterator[_Border]:
    shapes = [shapely.Polygon(room.outline) for room in rooms]
    floor = shapely.union_all(shapes)
    for larger, other in permutations(rooms, 2):
        if (larger.area, other.id) < (other.area, larger.id) or not shapes[larger.id].dwithin(
            shapes[other.id], _THICKEST
        ):
            continue
        for near in walls_of(larger):
            for far in walls_of(other):
                if near.inward[0] * far.inward[0] + near.inward[1] * far.inward[1] > -_PARALLEL:
                    continue
                low, high = (
                    max(far.project(near.end)[0], 0),
                    min(far.project(near.start)[0], far.length),
                )
                gap = -near.project(far.at((low + high) / 2))[1]
                if high - low < _NARROWEST or not -0.01 < gap < _THICKEST:
                    continue
                border = _Border(larger.id, near, Wall(far.at(low), far.at(high)))
                # No room lies between the two.
                if border.floor(0, high - low).intersection(floor).area < 0.03 * (high - low):
                    yield border


def _unwalled(border: _Border, walls: Any, holes: Sequence[Hole]) -> Iterator[tuple[float, float]]:
    """The stretches of a border at which there is no wall, nor a door that stands without one."""
    far, reached = border.far, 0.0
    parts = shapely.get_parts(
        border.floor(0, far.length).buffer(0.03, join_style="mitre").intersection(walls)
    )
    places = [
        [far.project((x, z))[0] for x, z in shapely.get_coordinates(part).tolist()]
        for part in parts
        if part.area
    ]
    taken = [(min(place), max(place)) for place in places]
    taken += filter(None, (hole.along(far, 0.2) for hole in holes))
    for low, high in [*sorted(taken), (far.length, far.length)]:
        if min(low, far.length) - reached >= _NARROWEST:
            yield reached, min(low, far.length)
        reached = max(reached, high)


def _outline(parts: list[Any]) -> Outline:
    whole = largest_part(shapely.set_precision(shapely.union_all(parts), 1e-4)).simplify(2e-4)
    return tuple((round(x, 4), round(z, 4)) for x, z in whole.exterior.coords[:-1])
