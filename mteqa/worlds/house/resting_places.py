"""Where on an object, or in it, other things can rest."""

from __future__ import annotations

from itertools import pairwise

from attrs import frozen

from mteqa.worlds.house.annotations import Item, edges
from mteqa.worlds.house.catalog import BOARD, Range, holds, levels, likeness


@frozen
class Surface:
    """A level rectangle of an object's mesh, in the object's own frame (its front is -z)."""

    height: float
    """Above the object's base."""
    x: Range
    z: Range
    headroom: float = float("inf")
    """The tallest thing that fits, as far as this object goes."""
    enclosed: bool = False
    """Whether it is behind a door, where nothing can be seen."""


def rectangles(item: Item) -> list[tuple[Range, Range]]:
    """The x and z ranges that together cover an object's outline, in its own frame."""
    if item.outline is None:
        width, _, depth = item.size
        return [((-width / 2, width / 2), (-depth / 2, depth / 2))]
    found = []
    for front, back in pairwise(sorted({z for _, z in item.outline})):
        z = (front + back) / 2
        crossings = sorted(
            x0 + (z - z0) * (x1 - x0) / (z1 - z0)
            for (x0, z0), (x1, z1) in edges(item.outline)
            if (z0 > z) != (z1 > z)
        )
        found += [(x, (front, back)) for x in zip(crossings[::2], crossings[1::2], strict=True)]
    return found


def surfaces(item: Item) -> tuple[Surface, ...]:
    """Where things can rest on or in an object. The most natural place comes first."""
    width, height, depth = item.size
    name, kind, inside = likeness(item.category), holds(item.category), levels(item)

    def patch(level: float, across: float, front: float, back: float) -> Surface:
        return Surface(level, (-across * width, across * width), (front * depth, back * depth))

    match kind:
        case None:
            return ()
        case "seat" if name == "dressing table":
            return (patch(inside[0], 0.46, -0.46, 0.36),)
        case "seat":
            return (patch(inside[0], 0.32, -0.42, 0.14),)
        case "bed":
            return (patch(inside[0], 0.44, -0.44, 0.22),)
        case "hollow" if name == "bathtub" and width >= depth:
            # Only its ledge: what lies in a tub cannot be seen from a metre up.
            return (Surface(height, (0.36 * width, 0.49 * width), (-0.36 * depth, 0.36 * depth)),)
        case "hollow" if name == "pan":
            return (patch(inside[0], 0.26, 0.04, 0.36),)
        case "hollow":
            across = 0.2 if name in ("bowl", "pot") else 0.26
            return (patch(inside[0], across, -across, across),)
        case "sink":
            basin = height - min(0.16, 0.8 * height)
            return patch(height, 0.46, 0.22, 0.5), patch(basin, 0.3, -0.38, 0.16)
        case "toilet":
            return (patch(height, 0.44, 0.24, 0.48),)
    if name == "stool":
        return (patch(height, 0.32, -0.32, 0.32),)
    if name == "ironing board":
        return (patch(height, 0.3, -0.45, 0.45),)

    def within(each: Range, margin: float) -> Range:
        margin = min(margin, (each[1] - each[0]) / 4)
        return each[0] + margin, each[1] - margin

    areas = rectangles(item)
    top = [Surface(height, within(x, 0.02), within(z, 0.02)) for x, z in areas]
    shelves = [
        Surface(level, within(x, 0.07), within(z, 0.03), above - level - gap, kind == "cupboard")
        for level, above in pairwise((*inside, height))
        for gap in [0.04 if kind == "stand" else BOARD]
        for x, z in areas
        if above - level > 2 * gap
    ]
    return tuple(shelves + top if kind == "shelves" else top + shelves)
