"""What colour, size, position and distance mean. The reference and the oracles share only this."""

from __future__ import annotations

from typing import Any

from mteqa.worlds.body import Pose
from mteqa.worlds.house import Item, Outline, Room

TIE = 1e-7
"""Amounts that differ by less are equal, so that rounding never decides a comparison."""


def attribute(thing: Room | Item, name: str, spawn: Pose) -> Any:
    if isinstance(thing, Room):
        return thing.area
    if name == "position":
        return spawn.locate(thing.footprint)
    return thing.color if name == "color" else thing.volume


def gap(a: Outline, b: Outline) -> float:
    """Metres between two footprints; 0 if they overlap. One or two points are a footprint too."""
    import shapely  # not needed to parse or check, which start faster without it

    def shape(points: Outline) -> Any:
        return shapely.polygons(points) if len(points) > 2 else shapely.linestrings(points * 2)

    return float(shapely.distance(shape(a), shape(b)))
