"""The free places along a room's walls, for the objects that a handwritten house does not place.

An object takes the first place where it fits. Shapely decides whether it does, since a house must
not change with the last digit of a sum. The rest of this file spares Shapely the places that are
plainly taken and the obstacles that are far away, so that a full room costs no more per object
than an empty one.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterator

import numpy as np
import shapely
from numpy.typing import NDArray

from mteqa.worlds.house.annotations import House, Item, Opening, Room, plain_sum
from mteqa.worlds.sources.walls import Wall

Rectangles = NDArray[np.float64]
"""(6, ...): the x and z of each one's centre, the x and z of a unit vector along its width, and
half its width and depth."""
Placing = Callable[[Wall, float], Item]
"""Gives an object as it would stand against a wall, so many metres along it."""

LEVEL_SLACK = 1e-3
"""Metres by which one thing may reach into the height of another, and still pass over it."""
_CLEAR_WAY = 0.8
_PLACES_TRIED = 400, 8000
"""Places are 0.1 m apart, or farther if there would be more than the first of these. Only when
none of those is free are up to the second tried."""
_AT_ONCE = 512
_PLAIN = 1e-6
"""An overlap of more metres than this is no effect of rounding."""
_FEW, _NEAR = 40, 1.0
"""Shapely is shown all the obstacles of a room with few, and else those within some metres."""
_REMEMBERED = 4
"""How many of the obstacles that have blocked a place are kept, for things at several heights."""


class WallSpace:
    """What stands in one room, and where along its walls something more would fit."""

    def __init__(self, house: House, room: Room) -> None:
        self.floor = shapely.Polygon(room.outline).buffer(0.005, join_style="mitre")
        """The room up to the middle of its walls, with a little slack."""
        self._inside = self.floor.buffer(-house.wall_thickness / 2, join_style="mitre")
        self._nearly_inside = self._inside.buffer(_PLAIN, join_style="mitre")
        shapely.prepare(self._nearly_inside)
        self._rows: dict[tuple[tuple[Wall, ...], float], _Row] = {}
        # The obstacles are the clear ways before openings, and then the objects.
        self._shapes: list[shapely.Polygon] = []
        self._rectangles: Rectangles = np.zeros((6, 1))
        self._heights = np.zeros((2, 1))
        """(2, obstacles): each one's bottom and top. Spare columns have no height."""
        for opening in _openings_of(house, room):
            line = shapely.LineString([opening.start, opening.end])
            way = line.buffer(_CLEAR_WAY, cap_style="flat")
            self._add(way, _way_before(opening), opening.bottom + 0.1, math.inf)
        self._ways = len(self._shapes)

    def add(self, item: Item) -> None:
        """Makes an object an obstacle to later ones."""
        self._add(shapely.Polygon(item.footprint), _rectangle(item), item.bottom, item.top)

    def first_fit(
        self, walls: list[Wall], placing: Placing, bottom: float, top: float
    ) -> Item | None:
        """An object at the first free place along some of the walls, or None if there is none.
        It reaches from the height `bottom` to `top`."""
        level, length = self._level_with(bottom, top), plain_sum(wall.length for wall in walls)
        for most in _PLACES_TRIED:
            step = max(0.1, length / most)
            if (key := (tuple(walls), step)) not in self._rows:
                self._rows[key] = _Row(walls, step)
            if item := self._first_fit_in(self._rows[key], placing, level):
                return item
        return None

    def _first_fit_in(self, row: _Row, placing: Placing, level: NDArray[np.bool_]) -> Item | None:
        at_starts = [placing(wall, 0.0) for wall in row.walls]
        refused = row.refused_to(at_starts)
        for place, rectangle in self._worth_trying(row, at_starts, refused, level):
            item = placing(*row.places[place])
            shape = shapely.Polygon(item.footprint)
            if self._nearly_inside.contains(shape):
                depths = np.where(level, _overlaps(rectangle, self._rectangles), -np.inf)
                if depths.max() > _PLAIN:
                    row.blockers[:, place] = depths.argmax(), *row.blockers[:-1, place]
                elif shapely.contains(self._free_of(self._that_matter(level, depths)), shape):
                    return item
            refused[place] = True  # Nothing is ever taken out of the room.
        return None

    def _worth_trying(
        self, row: _Row, at_starts: list[Item], refused: NDArray[np.bool_], level: NDArray[np.bool_]
    ) -> Iterator[tuple[int, Rectangles]]:
        """Each place that no obstacle is known to block, with the floor that the object would
        cover there. The others are marked as refused, many at a time."""
        untried = np.flatnonzero(~refused)
        for start in range(0, len(untried), _AT_ONCE):
            places = untried[start : start + _AT_ONCE]
            rectangles, suspects = row.covered(at_starts, places), row.blockers[:, places]
            depths = _overlaps(rectangles[:, None], self._rectangles[:, suspects])
            refused[places] = (level[suspects] & (depths > _PLAIN)).any(axis=0)
            for index in np.flatnonzero(~refused[places]):
                yield int(places[index]), rectangles[:, index]

    def _add(self, shape: shapely.Polygon, rectangle: Rectangles, *heights: float) -> None:
        count = len(self._shapes)
        if count == self._heights.shape[1]:
            self._rectangles = np.hstack([self._rectangles, np.zeros((6, count))])
            self._heights = np.hstack([self._heights, np.zeros((2, count))])
        self._shapes.append(shape)
        self._rectangles[:, count], self._heights[:, count] = rectangle, heights

    def _level_with(self, bottom: float, top: float) -> NDArray[np.bool_]:
        """Which obstacles are in the way of something between two heights."""
        bottoms, tops = self._heights
        level: NDArray[np.bool_] = (bottoms < top - LEVEL_SLACK) & (tops > bottom + LEVEL_SLACK)
        level[: self._ways] = bottoms[: self._ways] < top
        return level

    def _that_matter(self, level: NDArray[np.bool_], depths: NDArray[np.float64]) -> list[int]:
        """The obstacles that can decide whether a place is free, given how it overlaps each."""
        chosen = level
        if level.sum() > _FEW:
            chosen = depths > -_NEAR
            # Where an edge is crossed, Shapely cuts it, and so may move it by a last digit.
            for touched in np.flatnonzero(depths > -_PLAIN):
                crossing = _overlaps(self._rectangles[:, touched], self._rectangles) > -_PLAIN
                chosen |= level & crossing
        return [int(index) for index in np.flatnonzero(chosen)]

    def _free_of(self, obstacles: list[int]) -> shapely.Geometry:
        """The floor inside the walls that some obstacles leave."""
        ways = [self._shapes[index] for index in obstacles if index < self._ways]
        objects = [self._shapes[index] for index in obstacles if index >= self._ways]
        taken = shapely.union(shapely.union_all(objects), shapely.union_all(ways))
        return self._inside.difference(taken)


class _Row:
    """The places along some walls in the order in which they are tried, and what blocked them."""

    def __init__(self, walls: list[Wall], step: float) -> None:
        self.places = list(_along(walls, step))
        self.blockers = np.zeros((_REMEMBERED, len(self.places)), np.intp)
        """Obstacles that are likely to block each place. They are checked before they count."""
        self.walls, numbers = walls, {wall: number for number, wall in enumerate(walls)}
        self._on_wall = np.array([numbers[wall] for wall, _ in self.places])
        directions = np.array([np.subtract(wall.at(1.0), wall.start) for wall in walls])
        self._shifts = directions[self._on_wall].T * [offset for _, offset in self.places]
        """(2, places): from the start of each place's wall to that place."""
        self._refused: dict[Hashable, NDArray[np.bool_]] = {}

    def refused_to(self, at_starts: list[Item]) -> NDArray[np.bool_]:
        """Which places have been refused to an object of the same size, height and direction. It
        is given as it would stand at the start of each wall. The caller adds to the result."""
        form = tuple((item.size, item.center, item.yaw) for item in at_starts)
        return self._refused.setdefault(form, np.zeros(len(self.places), np.bool_))

    def covered(self, at_starts: list[Item], places: NDArray[np.intp]) -> Rectangles:
        """The floor that such an object would cover at some of the places."""
        rectangles = np.array([_rectangle(item) for item in at_starts]).T[:, self._on_wall[places]]
        rectangles[:2] += self._shifts[:, places]
        return rectangles


def _along(walls: list[Wall], step: float) -> Iterator[tuple[Wall, float]]:
    """Places along each wall from its middle outwards, the longest wall first."""
    for wall in sorted(walls, key=lambda each: -each.length):
        count = int(wall.length / 2 / step)
        for number in sorted(range(-count, count + 1), key=abs):
            yield wall, wall.length / 2 + number * step


def _openings_of(house: House, room: Room) -> list[Opening]:
    """Those that start in the box around a room."""
    xs, zs = zip(*room.outline, strict=True)
    west, east, north, south = min(xs) - 0.1, max(xs) + 0.1, min(zs) - 0.1, max(zs) + 0.1
    return [
        opening
        for opening in house.openings
        if west < opening.start[0] < east and north < opening.start[1] < south
    ]


def _way_before(opening: Opening) -> Rectangles:
    """The floor to keep clear on both sides of a door or a window."""
    (x0, z0), (x1, z1) = opening.start, opening.end
    width = math.dist(opening.start, opening.end)
    along = (x1 - x0) / width, (z1 - z0) / width
    return np.array([(x0 + x1) / 2, (z0 + z1) / 2, *along, width / 2, _CLEAR_WAY])


def _rectangle(item: Item) -> Rectangles:
    (x, _, z), (width, _, depth), yaw = item.center, item.size, math.radians(item.yaw)
    return np.array([x, z, math.cos(yaw), -math.sin(yaw), width / 2, depth / 2])


def _overlaps(these: Rectangles, those: Rectangles) -> NDArray[np.float64]:
    """How far each pair of rectangles reach into each other. It is below 0 if they are apart."""
    result: NDArray[np.float64] = np.minimum(_reach_into(these, those), _reach_into(those, these))
    return result


def _reach_into(these: Rectangles, those: Rectangles) -> NDArray[np.float64]:
    """The lesser overlap of each pair, seen along the width and along the depth of the first."""
    x, z, along_x, along_z, half_width, half_depth = these
    other_x, other_z, other_along_x, other_along_z, other_width, other_depth = those
    cos = abs(along_x * other_along_x + along_z * other_along_z)
    sin = abs(along_x * other_along_z - along_z * other_along_x)
    dx, dz = other_x - x, other_z - z
    wide = half_width + cos * other_width + sin * other_depth - abs(dx * along_x + dz * along_z)
    deep = half_depth + sin * other_width + cos * other_depth - abs(dz * along_x - dx * along_z)
    result: NDArray[np.float64] = np.minimum(wide, deep)
    return result
