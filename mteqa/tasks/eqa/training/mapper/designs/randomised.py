"""A sketch that takes liberties: other solids, other proportions, other paints, fewer details."""

from __future__ import annotations

import colorsys
from random import Random
from typing import TypeVar

from mteqa.worlds.house.annotations import Vector
from mteqa.worlds.house.catalog import Range
from mteqa.worlds.rendering.shapes import solids
from mteqa.worlds.rendering.shapes.sketch import ALL, DARK, OWN, Paint, Sketch, middle, split
from mteqa.worlds.rendering.shapes.solids import (
    BOX,
    DRUM,
    FACE,
    PEG,
    POST,
    SLAB,
    TAPERED_POST,
    Solid,
    lathe,
)

T = TypeVar("T")

SECOND: Paint = (0, 1, 0, 0)
THIRD: Paint = (0, 2, 0, 0)
"""Materials beside an object's own, which each sketch draws at random."""

_CUT = (
    (1, -0.85),
    (1, 0.85),
    (0.85, 1),
    (-0.85, 1),
    (-1, 0.85),
    (-1, -0.85),
    (-0.85, -1),
    (0.85, -1),
)
CHAMFERED = lathe((0, 0), (1, 0), (1, 1), (0, 1), section=_CUT)
BEVELLED = lathe((0, 0), (0.94, 0), (1, 0.12), (1, 0.88), (0.94, 1), (0, 1), section=_CUT)
_BLOCKS = BOX, BOX, CHAMFERED, CHAMFERED.along_x(), CHAMFERED.along_z(), BEVELLED
_STAND_INS: dict[Solid, tuple[Solid, ...]] = {
    BOX: _BLOCKS,
    POST: (BOX, CHAMFERED),
    TAPERED_POST: (BOX, PEG),
    solids.CUSHION: _BLOCKS,
    SLAB: (BOX, DRUM, CHAMFERED),
    solids.PUFF: (BEVELLED, solids.CUSHION),
    solids.CYLINDER: (DRUM, PEG, CHAMFERED),
    DRUM: (solids.CYLINDER, SLAB),
}


class RandomisedSketch(Sketch):
    """For one object."""

    def __init__(self, rng: Random) -> None:
        super().__init__()
        self.rng, self._plain = rng, rng.random() < 0.3
        self._bends = [rng.choice((0, rng.uniform(-0.35, 0.35))) for _ in range(3)]
        self._swaps = {old: rng.choice((old, rng.choice(new))) for old, new in _STAND_INS.items()}
        self._paints: dict[Paint, Paint] = {OWN: OWN}

    def pick(self, *options: T) -> T:
        return self.rng.choice(options)

    def between(self, low: float, high: float) -> float:
        return self.rng.uniform(low, high)

    def maybe(self, chance: float = 0.5) -> bool:
        return self.rng.random() < chance

    def put(
        self, solid: Solid, x: Range, y: Range, z: Range, paint: Paint = OWN, lean: float = 0
    ) -> None:
        if not (self._plain and solid is FACE and (x[1] - x[0]) * (y[1] - y[0]) < 0.02):
            x, y, z = (
                (self._bent(at, ends[0]), self._bent(at, ends[1]))
                for at, ends in enumerate((x, y, z))
            )
            super().put(self._swaps.get(solid, solid), x, y, z, self._repainted(paint), lean)

    def rod(
        self, start: Vector, end: Vector, thick: float, paint: Paint = OWN, solid: Solid = POST
    ) -> None:
        start, end = (
            (self._bent(0, x), self._bent(1, y), self._bent(2, z)) for x, y, z in (start, end)
        )
        super().rod(start, end, thick, self._repainted(paint), solid)

    def _bent(self, axis: int, at: float) -> float:
        """Left and right stay alike."""
        return at + self._bends[axis] * at * (1 - at) * (2 - 4 * at if axis == 0 else 1)

    def _repainted(self, paint: Paint) -> Paint:
        if paint not in self._paints:
            other = self._material()
            if paint in (SECOND, THIRD):
                self._paints[paint] = self.pick(other, other, other, OWN, DARK)
            else:
                self._paints[paint] = self.pick(paint, paint, paint, other, OWN)
        return self._paints[paint]

    def _material(self) -> Paint:
        """A metal, a wood, or any paint."""
        hue, saturation, value = self.pick(
            (self.rng.random(), self.between(0, 0.2), self.between(0.12, 1)),
            (self.rng.random(), self.between(0, 0.15), self.between(0.6, 1)),
            (self.between(0.04, 0.11), self.between(0.3, 0.7), self.between(0.3, 0.95)),
            (self.rng.random(), self.between(0.25, 0.85), self.between(0.4, 1)),
        )
        red, green, blue = colorsys.hsv_to_rgb(hue, saturation, value)
        return 0, 255 * red, 255 * green, 255 * blue

    def stand(self, top: float, *kinds: str) -> None:
        """What holds a thing up to a height."""
        kind, thick = self.pick(*kinds), self.between(0.025, 0.1)
        paint, inset = self.pick(OWN, SECOND), self.pick(0, self.between(0, 0.1))
        x, z, wide, deep = self.dx(inset), self.dz(inset), self.dx(thick), self.dz(thick)
        near, far, up = (z, z + deep), (1 - z - deep, 1 - z), (0, top)
        if kind in ("legs", "rails", "sled"):
            solid = self.pick(BOX, BOX, TAPERED_POST, PEG)
            for depth in near, far:
                self.pair(solid, (x, x + wide), up, depth, paint)
        if kind in ("rails", "sled"):
            low = top * self.between(0.15, 0.45) * (kind == "rails")
            rail = low, min(top, low + self.dy(thick * 0.7))
            self.pair(BOX, (x, x + wide), rail, (z, 1 - z), paint)
            for depth in (near, far)[: self.pick(0, 2)]:
                self.box((x, 1 - x), rail, depth, paint)
        elif kind == "panels":
            self.pair(BOX, (x, x + wide), up, (z, 1 - z), paint)
        elif kind == "plinth":
            self.box((x, 1 - x), up, (z + self.dz(0.03), 1 - z), paint)
        elif kind == "pedestal":
            self.column(self.pick(BOX, DRUM), self.between(0.08, 0.3), up, paint)
            self.column(self.pick(BOX, DRUM), self.between(0.45, 0.8), (0, top * 0.07), paint)
        elif kind in ("splayed", "crossed"):
            for side in 0.1, 0.9:
                for end in 0.08, 0.92:
                    above = 1 - end if kind == "crossed" else 0.5 + (end - 0.5) * 0.65
                    self.rod((side, 0, end), (0.5 + (side - 0.5) * 0.85, top, above), thick, paint)

    def fronts(self, x: Range, y: Range, z: float, columns: int, rows: int) -> None:
        """Doors or drawers on a body that starts at `z`."""
        gap, paint = self.between(0.004, 0.04), self.pick(OWN, OWN, DARK, SECOND)
        handle, panelled = self.pick("knob", "bar", "bar", "upright", "none"), self.maybe(0.25)
        long, thin = self.between(0.04, 0.14), self.between(0.008, 0.022)
        wide, tall = {"bar": (long, thin), "upright": (thin, long)}.get(handle, (thin, thin))
        height = self.pick(0.5, self.between(0.2, 0.88))
        for column, across in enumerate(split(x, max(1, columns), self.dx(gap, 0.06))):
            for up in split(y, max(1, rows), self.dy(gap, 0.04)):
                self.box(across, up, (z * 0.55, z), paint)
                if panelled:
                    inner = split(across, 1, self.dx(0.06, 0.08)), split(up, 1, self.dy(0.05, 0.04))
                    self.face(inner[0][0], inner[1][0], z * 0.4, self.pick(DARK))
                aside = 0.5 if rows > 1 else 0.2 if column % 2 else 0.8
                u, v = across[0] + aside * (across[1] - across[0]), up[0] + height * (up[1] - up[0])
                if handle != "none":
                    half = self.dx(wide, (across[1] - across[0]) / 5), self.dy(tall, 0.1)
                    self.box((u - half[0], u + half[0]), (v - half[1], v + half[1]), (0, z), THIRD)

    def shelves(self, y: Range, count: int, *sides: str) -> None:
        kind, board = self.pick(*sides), self.between(0.02, 0.06)
        wide, thick = self.dx(board), self.dy(board)
        if kind == "posts":
            for z in (0, self.dz(board)), (1 - self.dz(board), 1):
                self.pair(BOX, (0, wide), y, z)
        else:
            self.pair(BOX, (0, wide), y, ALL)
        if kind == "backed":
            self.box((wide, 1 - wide), y, (0.94, 0.99), self.pick(OWN, DARK, SECOND))
        last = y[1] - thick - self.pick(0, 0, 0.06)
        for at in range(count + 1):
            level = y[0] + (last - y[0]) * at / count
            self.box((wide / 2, 1 - wide / 2), (level, level + thick), (0.01, 0.98))
        if kind != "posts" and self.width > 0.9 and self.maybe():
            self.box(middle(wide), (y[0], last), (0.02, 0.97))
