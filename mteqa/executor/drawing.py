"""What a memory's content gives from `drawing()`, if reports are to show it over the floor plan."""

from __future__ import annotations

from typing import Any, NamedTuple

from mteqa.worlds.house.annotations import Outline, Point
from mteqa.worlds.house.colors import Rgb


class Mark(NamedTuple):
    outline: Outline
    """One point places the label itself; round an outline, it shows when pointed at."""
    label: str
    color: Rgb = (0, 0, 0)


class Drawing(NamedTuple):
    """In the frame of the spawn."""

    image: Any
    """(rows along z, columns along x, 4) bytes of red, green, blue and opacity."""
    corner: Point
    """Its least x and z."""
    cell: float
    """Metres to a pixel."""
    marks: tuple[Mark, ...] = ()
