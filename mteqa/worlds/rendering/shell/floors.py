"""Floors and ceilings."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import pairwise

from mteqa.worlds.house.annotations import House, Outline, Room, edges, signed_area
from mteqa.worlds.house.catalog import Range
from mteqa.worlds.rendering.lighting.lights import fittings_of
from mteqa.worlds.rendering.mesh import CEILING, FLOOR
from mteqa.worlds.rendering.shell.patches import GLOW, OVERLAP, RELIEF, Coat, Patches, lit

_CEILING, _LIGHT = (236, 235, 231), (255, 252, 238)
_PLANK_SHADES = 1.0, 0.93, 1.04, 0.97, 0.9, 1.02, 0.95
_FITTING = [
    (0.17 * math.cos(step * math.pi / 6), 0.17 * math.sin(step * math.pi / 6)) for step in range(12)
]


def turning_points(outline: Outline) -> Outline:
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
    near, far = z[0] - OVERLAP, z[1] + OVERLAP
    a, b, c, d = left[0] - OVERLAP, left[1] - OVERLAP, right[1] + OVERLAP, right[0] + OVERLAP
    corners = [a, y, near, b, y, far, c, y, far, d, y, near]
    if not up:
        corners = [d, y, near, c, y, far, b, y, far, a, y, near]
    # Read backwards, the corners have x and z exchanged and still show the same side.
    return corners[::-1] if turned else corners


def draw_level(
    patches: Patches, outline: Outline, y: float, up: bool, coat: Coat, shade: float, instance: int
) -> None:
    """A level polygon that faces up or down, as a group of its own."""
    patches.begin_group()
    for strip in _strips(outline):
        patches.add(_level(*strip, y, False, up), coat, shade, instance)


def draw_floor(patches: Patches, house: House, room: Room, outline: Outline) -> None:
    if house.design and house.design.floors:
        finish = house.design.floors[room.id]
        draw_level(
            patches, outline, 0.0, True, Coat(finish.color, picture=finish.picture), 1, FLOOR
        )
        return
    bare = "concrete" if room.type in ("garage", "workshop") else "carpet"
    use, variant = bare if room.flooring == "plain" else room.flooring, sum(room.floor_color)
    coat = Coat(lit(room.floor_color, room), use, variant)
    if patches.textured:
        draw_level(patches, outline, 0.0, True, coat, 1, FLOOR)
    else:
        _draw_boards(patches, room, outline, coat)


def _draw_boards(patches: Patches, room: Room, outline: Outline, coat: Coat) -> None:
    """The flat look's floor, in which each plank or tile is a patch."""
    variant = coat.variant
    # A very large room gets a coarser pattern, not more triangles.
    scale = max(1.0, math.sqrt(room.area / 60))
    width = length = math.inf
    if room.flooring == "planks":
        width, length = scale * (0.2 + 0.04 * (variant % 3)), scale * 2.4
    elif room.flooring == "tiles":
        width = length = scale * (0.45 + 0.075 * (variant % 3))
    turned = variant % 2 == 1
    patches.begin_group()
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
            patches.add(_level(z, a, b, 0.0, turned, up=True), coat, shade, FLOOR)


def draw_ceiling(patches: Patches, house: House, room: Room, outline: Outline) -> None:
    coat = Coat(lit(_CEILING, room), "ceiling")
    if house.design and house.design.ceilings:
        finish = house.design.ceilings[room.id]
        coat = Coat(finish.color, picture=finish.picture)
    draw_level(patches, outline, house.height, False, coat, 0.94, CEILING)
    for x, z in fittings_of(room) if patches.textured else ():
        disc = tuple((x + dx, z + dz) for dx, dz in _FITTING)
        draw_level(patches, disc, house.height - RELIEF, False, Coat(_LIGHT, GLOW), 1, CEILING)
