"""The flat, four-cornered patches that a shell is made of, and what covers each."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mteqa.worlds.house.annotations import Room, Vector
from mteqa.worlds.house.design import Picture
from mteqa.worlds.rendering.mesh import Mesh

OVERLAP = 2e-4
"""Patches reach this far into their neighbours, or rounding would open cracks between them."""
RELIEF = 3e-3
"""How far one patch stands out from another that it covers."""
PAINT, GLASS, GLOW, OUTDOORS = "paint", "glass", "glow", "outdoors"
"""The uses that are never given a pattern or a photograph by chance."""


class Coat(NamedTuple):
    """What covers a patch. The flat look takes only its colour."""

    color: Vector
    use: str = PAINT
    """One of those above, or a use from `textures.patterns`, such as "planks" or "wall"."""
    variant: int = 0
    """In one house, coats with the same use and variant get the same texture."""
    picture: Picture | None = None
    """The one that a designer chose."""


def lit(color: Vector, room: Room) -> Vector:
    return color[0] * room.light[0], color[1] * room.light[1], color[2] * room.light[2]


class Patches:
    """Each is counter-clockwise from the side that shows, and becomes two triangles."""

    def __init__(self, textured: bool, numbers_fixtures: bool) -> None:
        self.textured, self.numbers_fixtures = textured, numbers_fixtures
        self.coats: list[Coat] = []
        self._rows: list[float] = []
        self._group = -1

    def begin_group(self) -> None:
        self._group += 1

    def add(self, corners: Sequence[float], coat: Coat, shade: float, instance: int) -> None:
        """`shade` stands in for light in the flat look."""
        self.coats.append(coat)
        self._rows += corners
        self._rows += coat.color
        self._rows += (1.0 if self.textured else shade, instance, self._group)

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
