"""Walls, with the frames of their doors and windows."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

from mteqa.worlds.house.annotations import House, Opening, Point, Room, Vector, edges
from mteqa.worlds.house.catalog import Range
from mteqa.worlds.house.design import Block, Finish, WallFace
from mteqa.worlds.house.fixtures import rooms_beside
from mteqa.worlds.rendering.mesh import DOOR, FIRST_OBJECT, WALL, WINDOW
from mteqa.worlds.rendering.shell.floors import draw_level, turning_points
from mteqa.worlds.rendering.shell.patches import (
    GLASS,
    OUTDOORS,
    OVERLAP,
    RELIEF,
    Coat,
    Patches,
    lit,
)

_ON_WALL = 0.03
"""An opening this near to a wall's line is in that wall."""
_BY_A_FACE = 0.3
"""A wall this near to the side of a designer's wall has that side's paint."""
_SKIRTING, _FRAME, _DADO = 0.09, 0.07, 1.15
_TRIM, _SKY, _LAWN = (240, 238, 232), (186, 218, 246), (158, 194, 160)
_DOORS = (110, 72, 44), (60, 84, 112), (128, 48, 44), (66, 96, 76)


def draw_block(patches: Patches, house: House, block: Block, sun: Vector) -> None:
    outline = turning_points(block.outline)
    x, z = (sum(axis) / len(outline) for axis in zip(*outline, strict=True))
    room = house.room_at(x, z) or house.rooms[0]
    patches.begin_group()
    for end, start in edges(outline):  # Backwards, so that the faces show outwards.
        wall = Wall(patches, house, room, sun, [end, start, end, start])
        wall.draw_face((0.0, wall.length), (block.bottom, block.top))
    if block.top < house.height:
        draw_level(patches, outline, block.top, True, Coat(room.wall_color), 1.0, WALL)
    if block.bottom > 0:
        draw_level(patches, outline, block.bottom, False, Coat(room.wall_color), 0.76, WALL)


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


class Wall:
    """A room's half of one wall. A place on it is (along, up, out from its centre line)."""

    def __init__(
        self, patches: Patches, house: House, room: Room, sun: Vector, corners: Sequence[Point]
    ) -> None:
        """The wall runs between the middle two of four consecutive corners."""
        self.patches, self.house, self.room, self.start = patches, house, room, corners[1]
        self.x, self.z, self.length = _direction(corners[1], corners[2])
        self.half = house.wall_thickness / 2
        self.overhangs = _overhang(*corners[:3]) * self.half, _overhang(*corners[1:]) * self.half
        # A bias between the axes keeps corners visible wherever the sun is.
        self.shade = 0.86 + 0.13 * (self.x * sun[2] - self.z * sun[0]) + 0.04 * self.x * self.x
        self.trim = Coat(lit(_TRIM, room))
        self.faces = list(self._designed_faces())

    def _designed_faces(self) -> Iterator[tuple[Range, WallFace]]:
        """The sides of a designer's walls that run along this one, the nearest first."""
        found = []
        for face in self.house.design.faces if self.house.design else ():
            (left, left_out), (right, right_out) = self._place(face.start), self._place(face.end)
            apart, is_parallel = (
                abs(left_out + right_out) / 2,
                abs(left_out - right_out) < 0.1 * (right - left),
            )
            if is_parallel and apart < _BY_A_FACE and left < self.length and right > 0:
                found.append((round(apart, 2), (left, right), face))
        for _, along, face in sorted(found, key=lambda each: each[:2]):
            yield along, face

    def _place(self, point: Point) -> tuple[float, float]:
        """How far a point is along the wall, and out from it."""
        x, z = point[0] - self.start[0], point[1] - self.start[1]
        return x * self.x + z * self.z, z * self.x - x * self.z

    def _bands(self, along: Range) -> list[tuple[float, float, Coat, float]]:
        """The bottom, top, coat and shade of the skirting and of the paint above it."""
        room, height, variant = self.room, self.house.height, sum(self.room.wall_color)
        if self.house.design and self.house.design.faces:
            middle = (along[0] + along[1]) / 2
            away = [max(left - middle, middle - right, 0) for (left, right), _ in self.faces]
            face = self.faces[away.index(min(away))][1] if away else None
            finish = face.finish if face else Finish(room.wall_color)
            paint = Coat(finish.color, picture=finish.picture)
            skirting = Coat(face.skirting) if face and face.skirting else paint
            return [(0.0, _SKIRTING, skirting, 1.0), (_SKIRTING, height, paint, 1.0)]
        is_tiled = room.flooring == "tiles"
        paint = Coat(lit(room.wall_color, room), "wall", variant)
        bands = [(0.0, _SKIRTING, self.trim, 1.0), (_SKIRTING, height, paint, 1.0)]
        if variant % (2 if is_tiled else 5) == 0:
            dado = paint._replace(use="wall tiles" if is_tiled else "panelling")
            bands[1:] = [(_SKIRTING, _DADO, dado, 0.89), (_DADO, height, paint, 1.0)]
        return bands

    def draw(self) -> None:
        holes = list(self._holes())
        joints = (round(end, 2) for along, _ in self.faces for end in along)
        ends = [end for _, along, _ in holes for end in along]
        cuts = sorted({0.0, self.length, *ends, *(end for end in joints if 0 < end < self.length)})
        columns = [
            self._solid([up for _, (a, b), up in holes if a <= left and right <= b])
            for left, right in pairwise(cuts)
        ]
        cuts[0], cuts[-1] = -self.overhangs[0], self.length + self.overhangs[1]
        beside = [[], *columns, []]
        for at, along in enumerate(pairwise(cuts)):
            if columns[at]:
                self.patches.begin_group()
            for up in columns[at]:
                self._piece(along, up, beside[at], beside[at + 2])
        for opening, along, up in holes:
            if opening.kind != "open":
                self.patches.begin_group()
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

    def draw_face(self, along: Range, up: Range) -> None:
        for bottom, top, coat, shade in self._bands(along):
            band = max(bottom, up[0]), min(top, up[1])
            if band[1] > band[0]:
                self._face(along, band, self.half, coat, shade * self.shade, WALL)

    def _piece(self, along: Range, up: Range, before: list[Range], after: list[Range]) -> None:
        """A solid block: its face, and each of its edges that no neighbour covers."""
        self.draw_face(along, up)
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
        instance, out = WINDOW if opening.kind == "window" else DOOR, self.half + RELIEF
        if self.patches.numbers_fixtures:
            instance = FIRST_OBJECT + len(self.house.objects) + self.house.openings.index(opening)
        wide = max(0.0, left - _FRAME), min(self.length, right + _FRAME)
        frame = [((wide[0], left), up), ((right, wide[1]), up)]
        frame += [(wide, (top, min(self.house.height, top + _FRAME)))]
        frame += [(wide, (max(0.0, bottom - _FRAME), bottom))]
        for x, y in frame:
            if x[1] > x[0] and y[1] > y[0]:
                self._face(x, y, out, self.trim, self.shade + 0.06, instance)

        def patch(x: Range, y: Range, layer: int, coat: Coat, shade: float) -> None:
            across = left + x[0] * (right - left), left + x[1] * (right - left)
            high = bottom + y[0] * (top - bottom), bottom + y[1] * (top - bottom)
            self._face(across, high, layer * RELIEF, coat, shade, instance)

        if opening.kind == "window":
            if self.patches.textured and len(rooms_beside(opening, self.house)) == 2:
                patch((0, 1), (0, 1), 0, Coat(_SKY, GLASS), 1.0)
            else:
                patch((0, 1), (0, 0.25), 0, Coat(_LAWN, OUTDOORS), 1.0)
                patch((0, 1), (0.25, 1), 0, Coat(_SKY, OUTDOORS), 1.0)
            panes, bar = max(2, round((right - left) / 0.7)), 0.02 / (right - left)
            for at in range(1, panes):
                patch((at / panes - bar, at / panes + bar), (0, 1), 1, self.trim, self.shade)
            patch((0, 1), (0.62, 0.65), 1, self.trim, self.shade)
        elif opening.kind == "front door":
            color = lit(_DOORS[sum(self.room.wall_color) % len(_DOORS)], self.room)
            patch((0, 1), (0, 1), 0, Coat(color, "wood"), self.shade)
            darker = 0.84 if self.patches.textured else 1
            panel = Coat((darker * color[0], darker * color[1], darker * color[2]), "wood")
            for x in (0.16, 0.45), (0.55, 0.84):
                for y in (0.1, 0.42), (0.52, 0.9):
                    patch(x, y, 1, panel, self.shade * 0.84)
            patch((0.04, 0.17), (0.46, 0.48), 1, Coat((214, 190, 110)), 1.0)

    def _at(self, along: float, up: float, out: float) -> Vector:
        x, z = self.start
        return x + along * self.x - out * self.z, up, z + along * self.z + out * self.x

    def _face(
        self, along: Range, up: Range, out: float, coat: Coat, shade: float, instance: int
    ) -> None:
        x0, y0, z0 = self._at(along[0] - OVERLAP, up[0] - OVERLAP, out)
        x1, y1, z1 = self._at(along[1] + OVERLAP, up[1] + OVERLAP, out)
        self.patches.add((x0, y0, z0, x1, y0, z1, x1, y1, z1, x0, y1, z0), coat, shade, instance)

    def _edge(self, start: Point, end: Point, shade: float) -> None:
        """From the face to the centre line, between two (along, up) that go round it clockwise."""
        near, far, at = self.half + OVERLAP, -OVERLAP, self._at
        corners = *at(*start, far), *at(*start, near), *at(*end, near), *at(*end, far)
        self.patches.add(corners, self.trim, shade, WALL)
