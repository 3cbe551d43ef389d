"""From polygons that a source drew loosely to rooms' outlines: simple, and not overlapping."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import shapely

from mteqa.worlds.house.annotations import Outline
from mteqa.worlds.sources.validation import MAX_CORNERS, MIN_ROOM_AREA

_SEAM = 0.01


def outlines_of(shapes: Sequence[Any]) -> list[Outline | None]:
    """Where two overlap, the smaller keeps the floor. None if too little of one is left."""
    found: list[Outline | None] = [None] * len(shapes)
    taken = list[Any]()
    for at in sorted(range(len(shapes)), key=lambda at: shapes[at].area):
        shape = largest_part(shapely.make_valid(shapes[at]))
        shape = shapely.Polygon(shape.exterior)
        for other in taken:
            if shape.buffer(-_SEAM / 4).intersects(other):
                shape = _without_holes(largest_part(shape.difference(other)))
        tolerance = _SEAM / 4
        while len(shape.exterior.coords) > MAX_CORNERS:
            shape = largest_part(shape.buffer(-tolerance, join_style="mitre").simplify(tolerance))
            tolerance *= 2
        if shape.area > MIN_ROOM_AREA + _SEAM:
            shape = largest_part(shapely.set_precision(shape, 1e-4, mode="pointwise").buffer(0))
            found[at] = tuple(map(tuple, shapely.get_coordinates(shape.exterior)[:-1].tolist()))
            taken.append(shape)
    return found


def largest_part(shape: Any) -> Any:
    parts = (each for each in shapely.get_parts(shapely.get_parts(shape)) if each.area)
    return max(parts, key=lambda each: each.area, default=shapely.Polygon())


def _without_holes(shape: Any) -> Any:
    """An outline cannot have one, so a hairline cut opens each to the outside."""
    for _ in shape.interiors:
        if shape.interiors:
            cut = shapely.shortest_line(shape.interiors[0], shape.exterior).buffer(_SEAM / 2)
            shape = largest_part(shape.difference(cut))
    return shape
