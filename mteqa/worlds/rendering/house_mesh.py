"""A house as triangles: floors, ceilings, walls with their openings, and objects.

Each room draws its own half of its walls, so rooms never have to be matched up with each other.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from mteqa.worlds.house.annotations import (
    House,
    Item,
    Opening,
    Outline,
    Point,
    Room,
    Vector,
    edges,
    plain_sum,
    signed_area,
)
from mteqa.worlds.house.catalog import Range
from mteqa.worlds.rendering.mesh import CEILING, DOOR, FIRST_OBJECT, FLOOR, WALL, WINDOW, Mesh, join
from mteqa.worlds.rendering.shapes import objects_mesh

_OVERLAP = 2e-4
"""Patches reach this far into their neighbours, or rounding would open cracks between them."""
_RELIEF = 3e-3
"""How far one patch stands out from another that it covers."""
_ON_WALL = 0.03
"""An opening this near to a wall's line is in that wall."""
_SKIRTING, _FRAME, _DADO = 0.09, 0.07, 1.15
_TRIM, _CEILING, _SKY, _LAWN = (240, 238, 232), (236, 235, 231), (186, 218, 246), (158, 194, 160)
_DOORS = (110, 72, 44), (60, 84, 112), (128, 48, 44), (66, 96, 76)
_PLANK_SHADES = 1.0, 0.93, 1.04, 0.97, 0.9, 1.02, 0.95

Shapes = Callable[[Sequence[Item], Vector, Sequence[Vector]], Mesh]
"""Draws objects, given the direction of the sun and the light on each."""


def house_mesh(house: House, shapes: Shapes = objects_mesh, fixtures: bool = False) -> Mesh:
    """With `fixtures`, each door and window has an instance id of its own, as an object has."""
    length = math.sqrt(plain_sum(each * each for each in house.sun)) or 1.0
    sun = house.sun[0] / length, house.sun[1] / length, house.sun[2] / length
    shell = _Shell(fixtures)
    for room in house.rooms:
        outline = _corners(room.outline)
        _floor(shell, room, outline)
        _ceiling(shell, room, outline, house.height)
        for at in range(len(outline)):
            corners = [outline[(at + step) % len(outline)] for step in (-1, 0, 1, 2)]
            _Wall(shell, house, room, sun, corners).draw()
    lights = {room.id: room.light for room in house.rooms}
    on_objects = [lights.get(item.room, (1.0, 1.0, 1.0)) for item in house.objects]
    return join([shell.mesh(), shapes(house.objects, sun, on_objects)])


class _Shell:
    """Flat four-cornered patches, counter-clockwise from the side that shows."""

    def __init__(self, numbers_fixtures: bool) -> None:
        self.numbers_fixtures = numbers_fixtures
        self._rows: list[float] = []
        self._group = -1

    def begin_group(self) -> None:
        self._group += 1

    def add(self, corners: Sequence[float], color: Vector, shade: float, instance: int) -> None:
        self._rows += corners
        self._rows += color
        self._rows += (shade, instance, self._group)

    def mesh(self) -> Mesh:
        rows = np.array(self._rows, np.float64).reshape(-1, 18)
        corners = rows[:, :12].reshape(-1, 4, 3).astype(np.float32)
        colors = (rows[:, 12:15] * rows[:, 15:16]).clip(0, 255).astype(np.uint8)
        return Mesh(
            corners[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3, 3),
            colors.repeat(2, axis=0),
            rows[:, 16].astype(np.int32).repeat(2),
            rows[:, 17].astype(np.int32).repeat(2),
        )


def _lit(color: Vector, room: Room) -> Vector:
    return color[0] * room.light[0], color[1] * room.light[1], color[2] * room.light[2]


def _corners(outline: Outline) -> Outline:
    """The points at which an outline turns, in the order that goes from +x towards +z."""
    points = tuple(a for a, b in edges(outline) if a != b)
    if signed_area(points) < 0:
        points = points[::-1]
    return tuple(
        (x, z)
        for at, ((x, z), (x1, z1)) in enumerate(edges(points))
        for x0, z0 in [points[at - 1]]
        if abs((x - x0) * (z1 - z) - (z - z0) * (x1 - x)) > 1e-9
    )


def _strips(outline: Outline, pitch: float = math.inf) -> Iterator[tuple[Range, Range, Range]]:
    """Trapezoids that tile an outline, and are also cut at each multiple of `pitch` along z.

    Each is its z range, and the x of its left and of its right side at those two z.
    """
    sides = edges(outline)
    for near, far in pairwise(sorted({z for _, z in outline})):
        if far - near < 1e-9:  # It cannot be seen, and the slope of a side may be infinite there.
            continue
        z = (near + far) / 2
        crossing = sorted(
            (x0 + (z - z0) * slope, slope)
            for (x0, z0), (x1, z1) in sides
            if (z0 > z) != (z1 > z)
            for slope in [(x1 - x0) / (z1 - z0)]
        )
        for z0, z1 in pairwise([near, *_multiples(near, far, pitch), far]):
            ends = [(x + (z0 - z) * slope, x + (z1 - z) * slope) for x, slope in crossing]
            for left, right in zip(ends[::2], ends[1::2], strict=True):
                yield (z0, z1), left, right


def _multiples(low: float, high: float, pitch: float, offset: float = 0) -> list[float]:
    """Those that lie well inside a range."""
    first, last = (low - offset + 1e-3) / pitch, (high - offset - 1e-3) / pitch
    return [offset + pitch * at for at in range(math.floor(first) + 1, math.ceil(last))]


def _level(z: Range, left: Range, right: Range, y: float, turned: bool, up: bool) -> list[float]:
    """The corners of a level trapezoid. If it is `turned`, its x and z are exchanged."""
    near, far = z[0] - _OVERLAP, z[1] + _OVERLAP
    a, b, c, d = left[0] - _OVERLAP, left[1] - _OVERLAP, right[1] + _OVERLAP, right[0] + _OVERLAP
    corners = [a, y, near, b, y, far, c, y, far, d, y, near]
    if not up:
        corners = [d, y, near, c, y, far, b, y, far, a, y, near]
    # Read backwards, the corners have x and z exchanged and still show the same side.
    return corners[::-1] if turned else corners


def _floor(shell: _Shell, room: Room, outline: Outline) -> None:
    color, variant = _lit(room.floor_color, room), sum(room.floor_color)
    # A very large room gets a coarser pattern, not more triangles.
    scale = max(1.0, math.sqrt(room.area / 60))
    width = length = math.inf
    if room.flooring == "planks":
        width, length = scale * (0.2 + 0.04 * (variant % 3)), scale * 2.4
    elif room.flooring == "tiles":
        width = length = scale * (0.45 + 0.075 * (variant % 3))
    turned = variant % 2 == 1
    shell.begin_group()
    for z, left, right in _strips(tuple((z, x) for x, z in outline) if turned else outline, width):
        row = math.floor((z[0] + z[1]) / 2 / width)
        offset = length * (row * 2 % 5) / 5 if room.flooring == "planks" else 0.0
        cuts = _multiples(max(left), min(right), length, offset)
        first = math.floor((max(left) - offset + 1e-3) / length)
        for column, (a, b) in enumerate(pairwise([left, *((x, x) for x in cuts), right]), first):
            if room.flooring == "planks":
                shade = _PLANK_SHADES[(row + 3 * column) % len(_PLANK_SHADES)]
            else:
                shade = 0.9 if (row + column) % 2 else 1.0
            shell.add(_level(z, a, b, 0.0, turned, up=True), color, shade, FLOOR)


def _ceiling(shell: _Shell, room: Room, outline: Outline, height: float) -> None:
    shell.begin_group()
    for strip in _strips(outline):
        shell.add(_level(*strip, height, False, up=False), _lit(_CEILING, room), 0.94, CEILING)


def _direction(start: Point, end: Point) -> tuple[float, float, float]:
    """A unit vector, and the distance."""
    x, z = end[0] - start[0], end[1] - start[1]
    length = math.sqrt(x * x + z * z)
    return x / length, z / length, length


def _overhang(before: Point, corner: Point, after: Point) -> float:
    """How far past a corner that juts into a room its walls' faces meet, in half thicknesses."""
    (x0, z0, _), (x1, z1, _) = _direction(before, corner), _direction(corner, after)
    sin, cos = x0 * z1 - z0 * x1, x0 * x1 + z0 * z1
    return 0.0 if sin >= 0 else -sin / max(1 + cos, 1e-3)


class _Wall:
    """A room's half of one wall. A place on it is (along, up, out from its centre line)."""

    def __init__(
        self, shell: _Shell, house: House, room: Room, sun: Vector, corners: Sequence[Point]
    ) -> None:
        """The wall runs between the middle two of four consecutive corners."""
        self.shell, self.house, self.room, self.start = shell, house, room, corners[1]
        self.x, self.z, self.length = _direction(corners[1], corners[2])
        self.half = house.wall_thickness / 2
        self.overhangs = _overhang(*corners[:3]) * self.half, _overhang(*corners[1:]) * self.half
        # A bias between the axes keeps corners visible wherever the sun is.
        self.shade = 0.86 + 0.13 * (self.x * sun[2] - self.z * sun[0]) + 0.04 * self.x * self.x
        self.paint, self.trim = _lit(room.wall_color, room), _lit(_TRIM, room)
        self.bands = [(0.0, _SKIRTING, self.trim, 1.0), (_SKIRTING, house.height, self.paint, 1.0)]
        if sum(room.wall_color) % (2 if room.flooring == "tiles" else 5) == 0:
            lower, upper = (_SKIRTING, _DADO), (_DADO, house.height)
            self.bands[1:] = [(*lower, self.paint, 0.89), (*upper, self.paint, 1.0)]

    def draw(self) -> None:
        holes = list(self._holes())
        cuts = sorted({0.0, self.length, *(end for _, along, _ in holes for end in along)})
        columns = [
            self._solid([up for _, (a, b), up in holes if a <= left and right <= b])
            for left, right in pairwise(cuts)
        ]
        cuts[0], cuts[-1] = -self.overhangs[0], self.length + self.overhangs[1]
        beside = [[], *columns, []]
        for at, along in enumerate(pairwise(cuts)):
            if columns[at]:
                self.shell.begin_group()
            for up in columns[at]:
                self._piece(along, up, beside[at], beside[at + 2])
        for opening, along, up in holes:
            if opening.kind != "open":
                self.shell.begin_group()
                self._fitting(opening, along, up)

    def _holes(self) -> Iterator[tuple[Opening, Range, Range]]:
        (x, z), height = self.start, self.house.height
        for opening in self.house.openings:
            (x0, z0), (x1, z1) = opening.start, opening.end
            if abs((z0 - z) * self.x - (x0 - x) * self.z) > _ON_WALL:
                continue
            if abs((z1 - z) * self.x - (x1 - x) * self.z) > _ON_WALL:
                continue
            ends = (x0 - x) * self.x + (z0 - z) * self.z, (x1 - x) * self.x + (z1 - z) * self.z
            left, right = round(min(ends), 4), round(max(ends), 4)
            along = (
                0.0 if left < 2e-3 else left,
                self.length if right > self.length - 2e-3 else right,
            )
            up = max(0.0, opening.bottom), min(height, opening.top)
            if opening.kind == "open":
                up = 0.0, height
            if along[1] - along[0] > 2e-3 and up[1] > up[0]:
                yield opening, along, up

    def _solid(self, gaps: list[Range]) -> list[Range]:
        """The heights that are left between gaps."""
        solid, reached = [], 0.0
        for bottom, top in [*sorted(gaps), (self.house.height, self.house.height)]:
            if bottom > reached:
                solid.append((reached, bottom))
            reached = max(reached, top)
        return solid

    def _piece(self, along: Range, up: Range, before: list[Range], after: list[Range]) -> None:
        """A solid block: its face, and each of its edges that no neighbour covers."""
        for bottom, top, color, shade in self.bands:
            band = max(bottom, up[0]), min(top, up[1])
            if band[1] > band[0]:
                self._face(along, band, self.half, color, shade * self.shade, WALL)
        if not self.half:
            return
        (left, right), (bottom, top) = along, up
        if not any(low <= bottom and top <= high for low, high in before):
            self._edge((left, bottom), (left, top), 0.84)
        if not any(low <= bottom and top <= high for low, high in after):
            self._edge((right, top), (right, bottom), 0.84)
        if top < self.house.height:
            self._edge((left, top), (right, top), 1.0)
        if bottom > 0:
            self._edge((right, bottom), (left, bottom), 0.76)

    def _fitting(self, opening: Opening, along: Range, up: Range) -> None:
        """The frame round an opening, and its glass or its leaf."""
        (left, right), (bottom, top) = along, up
        instance, out = WINDOW if opening.kind == "window" else DOOR, self.half + _RELIEF
        if self.shell.numbers_fixtures:
            instance = FIRST_OBJECT + len(self.house.objects) + self.house.openings.index(opening)
        wide = max(0.0, left - _FRAME), min(self.length, right + _FRAME)
        frame = [((wide[0], left), up), ((right, wide[1]), up)]
        frame += [(wide, (top, min(self.house.height, top + _FRAME)))]
        frame += [(wide, (max(0.0, bottom - _FRAME), bottom))]
        for x, y in frame:
            if x[1] > x[0] and y[1] > y[0]:
                self._face(x, y, out, self.trim, self.shade + 0.06, instance)

        def patch(x: Range, y: Range, layer: int, color: Vector, shade: float) -> None:
            across = left + x[0] * (right - left), left + x[1] * (right - left)
            high = bottom + y[0] * (top - bottom), bottom + y[1] * (top - bottom)
            self._face(across, high, layer * _RELIEF, color, shade, instance)

        if opening.kind == "window":
            patch((0, 1), (0, 0.25), 0, _LAWN, 1.0)
            patch((0, 1), (0.25, 1), 0, _SKY, 1.0)
            panes, bar = max(2, round((right - left) / 0.7)), 0.02 / (right - left)
            for at in range(1, panes):
                patch((at / panes - bar, at / panes + bar), (0, 1), 1, self.trim, self.shade)
            patch((0, 1), (0.62, 0.65), 1, self.trim, self.shade)
        elif opening.kind == "front door":
            color = _lit(_DOORS[sum(self.room.wall_color) % len(_DOORS)], self.room)
            patch((0, 1), (0, 1), 0, color, self.shade)
            for x in (0.16, 0.45), (0.55, 0.84):
                for y in (0.1, 0.42), (0.52, 0.9):
                    patch(x, y, 1, color, self.shade * 0.84)
            patch((0.04, 0.17), (0.46, 0.48), 1, (214, 190, 110), 1.0)

    def _at(self, along: float, up: float, out: float) -> Vector:
        x, z = self.start
        return x + along * self.x - out * self.z, up, z + along * self.z + out * self.x

    def _face(
        self, along: Range, up: Range, out: float, color: Vector, shade: float, instance: int
    ) -> None:
        x0, y0, z0 = self._at(along[0] - _OVERLAP, up[0] - _OVERLAP, out)
        x1, y1, z1 = self._at(along[1] + _OVERLAP, up[1] + _OVERLAP, out)
        self.shell.add((x0, y0, z0, x1, y0, z1, x1, y1, z1, x0, y1, z0), color, shade, instance)

    def _edge(self, start: Point, end: Point, shade: float) -> None:
        """From the face to the centre line, between two (along, up) that go round it clockwise."""
        near, far, at = self.half + _OVERLAP, -_OVERLAP, self._at
        corners = *at(*start, far), *at(*start, near), *at(*end, near), *at(*end, far)
        self.shell.add(corners, self.trim, shade, WALL)
