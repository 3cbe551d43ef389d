"""Shapes are sketched as a few stretched solids each, and expanded to triangles all at once.

A shape is drawn in the unit cube, which stands for its object's box: x runs across, y up, and z
from the front (0) to the back (1). So a shape fits any box. What should keep its real thickness
is converted with `dx`, `dy` and `dz`.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from mteqa.worlds.compiled import compiled, inlined
from mteqa.worlds.house.annotations import Item, Vector
from mteqa.worlds.house.catalog import Range, levels
from mteqa.worlds.house.colors import COLORS
from mteqa.worlds.rendering.mesh import FIRST_OBJECT, Mesh
from mteqa.worlds.rendering.shapes.solids import BOX, FACE, LID, POST, Solid

T = TypeVar("T")

Paint = tuple[float, float, float, float]
"""A share of the object's named colour, and the red, green and blue that are added to it."""

OWN: Paint = (1, 0, 0, 0)
LIGHT: Paint = (0.92, 22, 22, 22)
PALE: Paint = (0.7, 74, 74, 74)
DARK: Paint = (0.89, 0, 0, 0)
SHADOW: Paint = (0.55, 0, 0, 0)
GLASS: Paint = (0.74, 22, 32, 44)
STEEL: Paint = (0, 178, 182, 188)
BLACK: Paint = (0, 28, 28, 32)
WHITE: Paint = (0, 244, 242, 234)
WOOD: Paint = (0, 150, 108, 66)
LEAF: Paint = (0, 58, 128, 62)
GLOW: Paint = (0, 255, 226, 130)


class Sketch:
    """The solids of several objects. The drawing methods add to the one that was begun last."""

    item: Item
    neighbours: Sequence[Item]
    """The objects in its room."""

    def __init__(self) -> None:
        self._solids: dict[Solid, int] = {}
        self._parts: list[float] = []
        self._objects: list[tuple[Item, Vector, float, int]] = []

    @property
    def count(self) -> int:
        """Of the objects that have been begun."""
        return len(self._objects)

    def begin(self, item: Item, neighbours: Sequence[Item]) -> None:
        self.item, self.neighbours = item, neighbours
        self.width, self.height, self.depth = (max(side, 1e-4) for side in item.size)
        self._dice = item.style
        self._objects.append((item, item.size, item.yaw, len(self._parts) // _PART))

    def turn(self) -> None:
        """Draw the whole object a quarter turn round, because its box lies that way."""
        item, (width, height, depth), yaw, first = self._objects.pop()
        self._objects.append((item, (depth, height, width), yaw + 90, first))
        self.width, self.depth = self.depth, self.width

    def lengthwise(self) -> None:
        """Let z be the longer side."""
        if self.width > self.depth:
            self.turn()

    def crosswise(self) -> None:
        """Let x be the longer side."""
        if self.depth > self.width:
            self.turn()

    def pick(self, *options: T) -> T:
        """The next choice that the object's style makes."""
        self._dice = (self._dice + 0x9E3779B9) & 0xFFFFFFFF
        mixed = (self._dice ^ self._dice >> 16) * 0x85EBCA6B & 0xFFFFFFFF
        mixed = (mixed ^ mixed >> 13) * 0xC2B2AE35 & 0xFFFFFFFF
        return options[(mixed >> 16) % len(options)]

    def dx(self, metres: float, most: float = 0.2) -> float:
        return min(metres / self.width, most)

    def dy(self, metres: float, most: float = 0.2) -> float:
        return min(metres / self.height, most)

    def dz(self, metres: float, most: float = 0.2) -> float:
        return min(metres / self.depth, most)

    def levels(self) -> list[float]:
        """The y of each seat, mattress or shelf."""
        return [level / self.height for level in levels(self.item)]

    def put(
        self, solid: Solid, x: Range, y: Range, z: Range, paint: Paint = OWN, lean: float = 0
    ) -> None:
        """Stretch a solid over three rising ranges, and move its top back by `lean`."""
        (x0, x1), (y0, y1), (z0, z1) = x, y, z
        if x1 >= x0 and y1 >= y0 and z1 >= z0:
            index = self._solids.setdefault(solid, len(self._solids))
            self._parts += (index, x0, y0, z0, x1 - x0, 0, 0, 0, y1 - y0, lean, 0, 0, z1 - z0)
            self._parts += paint

    def fill(self, solid: Solid, paint: Paint = OWN) -> None:
        self.put(solid, ALL, ALL, ALL, paint)

    def box(self, x: Range, y: Range, z: Range, paint: Paint = OWN) -> None:
        self.put(BOX, x, y, z, paint)

    def face(self, x: Range, y: Range, z: float, paint: Paint = OWN) -> None:
        """A flat patch that faces the front."""
        self.put(FACE, x, y, (z, z), paint)

    def lid(self, x: Range, y: float, z: Range, paint: Paint = OWN) -> None:
        """A flat patch that faces up."""
        self.put(LID, x, (y, y), z, paint)

    def pair(
        self, solid: Solid, x: Range, y: Range, z: Range, paint: Paint = OWN, lean: float = 0
    ) -> None:
        """One on each side."""
        self.put(solid, x, y, z, paint, lean)
        self.put(solid, (1 - x[1], 1 - x[0]), y, z, paint, lean)

    def column(self, solid: Solid, across: float, y: Range, paint: Paint = OWN) -> None:
        """A solid on the upright axis."""
        self.put(solid, middle(across), y, middle(across), paint)

    def legs(self, top: float, thick: float, margin: float = 0, solid: Solid = POST) -> None:
        """One at each corner. Their thickness and their margin to the edge are in metres."""
        x, z, wide, deep = self.dx(margin), self.dz(margin), self.dx(thick), self.dz(thick)
        self.pair(solid, (x, x + wide), (0, top), (z, z + deep), DARK)
        self.pair(solid, (x, x + wide), (0, top), (1 - z - deep, 1 - z), DARK)

    def rod(
        self, start: Vector, end: Vector, thick: float, paint: Paint = OWN, solid: Solid = POST
    ) -> None:
        """A solid whose upright axis runs from one point to another, `thick` metres across."""
        w, h, d = self.width, self.height, self.depth
        up = end[0] - start[0], end[1] - start[1], end[2] - start[2]
        x, y, z = up[0] * w, up[1] * h, up[2] * d
        flat, length = math.sqrt(x * x + z * z), math.sqrt(x * x + y * y + z * z)
        u, v = (z / flat, -x / flat) if flat else (1.0, 0.0)
        scale = thick / length
        side = u * thick / w, 0.0, v * thick / d
        back = -v * y * scale / w, (v * x - u * z) * scale / h, u * y * scale / d
        self._parts += (
            self._solids.setdefault(solid, len(self._solids)),
            start[0] - (side[0] + back[0]) / 2,
            start[1] - back[1] / 2,
            start[2] - (side[2] + back[2]) / 2,
            *side,
            *up,
            *back,
            *paint,
        )

    def mesh(self, sun: Vector, lights: Sequence[Vector]) -> Mesh:
        """Everything drawn, a group to an object. `lights` has the light on each object."""
        return self._expanded(sun, lights)[0]

    def unlit(self) -> tuple[Mesh, NDArray[np.float64]]:
        """The same triangles with the (T, 4) Paint of each, for whoever colours them otherwise."""
        return self._expanded((0, 1, 0), [(1, 1, 1)] * self.count)

    def _expanded(self, sun: Vector, lights: Sequence[Vector]) -> tuple[Mesh, NDArray[np.float64]]:
        rows: list[float] = []
        for (item, size, yaw, _), light in zip(self._objects, lights, strict=True):
            # Rounding hides the last digit of a sine, in which machines differ.
            sin, cos = (round(each(math.radians(yaw)), 7) for each in (math.sin, math.cos))
            rests = item.parent is not None or item.bottom < 0.02
            rows += (*item.center, *size, sin, cos, *COLORS[item.color], *light, rests)
        solids = [solid.triangles for solid in self._solids] or [BOX.triangles]
        triangles, colors, groups, paints = _expand(
            np.ascontiguousarray(np.concatenate(solids)),
            np.cumsum([0, *map(len, solids)], dtype=np.int64),
            np.array(self._parts, np.float64).reshape(-1, _PART),
            np.array([*(item[3] for item in self._objects), len(self._parts) // _PART], np.int64),
            np.array(rows, np.float64).reshape(-1, _OBJECT),
            np.array(sun, np.float64),
        )
        ids = np.array([FIRST_OBJECT + item[0].id for item in self._objects], np.int32)
        return Mesh(triangles, colors, ids[groups], groups), paints


Shape = Callable[[Sketch], None]

ALL: Range = (0, 1)


def middle(share: float) -> Range:
    return 0.5 - share / 2, 0.5 + share / 2


def split(whole: Range, count: int, gap: float = 0) -> list[Range]:
    """Equal parts of a range, each with `gap` left free at both of its ends."""
    step = (whole[1] - whole[0]) / count
    return [(whole[0] + step * at + gap, whole[0] + step * (at + 1) - gap) for at in range(count)]


_PART = 17
"""A part is its solid's index, its origin, its three axes and its paint."""
_OBJECT = 15
"""An object is its centre, size, sine and cosine of yaw, colour, light, and whether it rests."""


@inlined
def _shade(x: float, y: float, z: float, length: float, sun: NDArray[np.float64]) -> float:
    """For a normal. The range is narrow, so white in shade stays lighter than gray in the sun."""
    return float(0.85 + (0.13 * (x * sun[0] + y * sun[1] + z * sun[2]) + 0.02 * y) / length)


@inlined
def _level(paint: float, shade: float, light: float) -> int:
    """A sheen keeps the sides of a black object apart."""
    return int(min(255.0, max(0.0, paint * shade * light + 40 * (shade - 0.85))))


@compiled
def lit(
    triangles: NDArray[np.float64],
    paints: NDArray[np.float64],
    sun: NDArray[np.float64],
    light: NDArray[np.float64],
) -> NDArray[np.uint8]:
    """The colours of triangles from elsewhere, under the same light as a sketch's."""
    colors = np.empty((len(triangles), 3), np.uint8)
    for index, at in enumerate(triangles):
        x, y, z = _normal(at)
        shade = _shade(x, y, z, math.sqrt(x * x + y * y + z * z) + 1e-30, sun)
        for axis in range(3):
            colors[index, axis] = _level(paints[index, axis], shade, light[axis])
    return colors


@inlined
def _normal(at: NDArray[np.float64]) -> tuple[float, float, float]:
    ax, ay, az = at[1, 0] - at[0, 0], at[1, 1] - at[0, 1], at[1, 2] - at[0, 2]
    bx, by, bz = at[2, 0] - at[0, 0], at[2, 1] - at[0, 1], at[2, 2] - at[0, 2]
    return ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx


@compiled
def _expand(
    solids: NDArray[np.float64],
    solid_starts: NDArray[np.int64],
    parts: NDArray[np.float64],
    part_starts: NDArray[np.int64],
    objects: NDArray[np.float64],
    sun: NDArray[np.float64],
) -> tuple[NDArray[np.float32], NDArray[np.uint8], NDArray[np.int32], NDArray[np.float64]]:
    most = 0
    for part in parts:
        most += solid_starts[int(part[0]) + 1] - solid_starts[int(part[0])]
    triangles, colors = np.empty((most, 3, 3), np.float32), np.empty((most, 3), np.uint8)
    groups, at, count = np.empty(most, np.int32), np.empty((3, 3)), 0
    paints = np.empty((most, 4))
    for group, item in enumerate(objects):
        sin, cos, base = item[6], item[7], item[1] - item[4] / 2
        for part in parts[part_starts[group] : part_starts[group + 1]]:
            for index in range(solid_starts[int(part[0])], solid_starts[int(part[0]) + 1]):
                for corner in range(3):
                    for axis in range(3):
                        share = part[1 + axis]
                        for along in range(3):
                            share += solids[index, corner, along] * part[4 + 3 * along + axis]
                        at[corner, axis] = (min(1.0, max(0.0, share)) - 0.5) * item[3 + axis]
                    u, v = at[corner, 0], at[corner, 2]
                    at[corner, 0] = item[0] + u * cos + v * sin
                    at[corner, 1] += item[1]
                    at[corner, 2] = item[2] - u * sin + v * cos
                x, y, z = _normal(at)
                length = math.sqrt(x * x + y * y + z * z)
                underside = y < 0 and max(at[0, 1], at[1, 1], at[2, 1]) < base + 1e-6
                if length < 1e-10 or (underside and item[14]):
                    continue
                shade = _shade(x, y, z, length, sun)
                for axis in range(3):
                    paint = part[13] * item[8 + axis] + part[14 + axis]
                    colors[count, axis] = _level(paint, shade, item[11 + axis])
                    for corner in range(3):
                        triangles[count, corner, axis] = at[corner, axis]
                for value in range(4):
                    paints[count, value] = part[13 + value]
                groups[count] = group
                count += 1
    return triangles[:count], colors[:count], groups[:count], paints[:count]
