"""Where the light in a house comes from: windows, lamps, and a fitting in each ceiling."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from mteqa.worlds.house.annotations import House, Item, Opening, Point, Room, Vector
from mteqa.worlds.house.fixtures import rooms_beside

_BETWEEN_FITTINGS = 4.0
"""Metres, at most."""
_MOST_FITTINGS = 8
"""Along each side of a room."""
_PANEL = 1.0
"""A window is cut into panels no wider than this, and each is one light."""
_DAYLIGHT, _LAMP, _FITTING = 2.4, 0.3, 1.5
"""Brightness at 1 m, for a square metre of window, a lamp, and a fitting in a room of 12 m²."""
_NO_DIRECTION = (0.0, 0.0, 0.0)


class Light(NamedTuple):
    """A glowing box, in metres. Its size is what makes its shadows soft."""

    center: Vector
    across: Vector
    """From the centre to the middle of one side. `up` and `deep` are the other two."""
    up: Vector
    deep: Vector
    power: float
    room: int
    facing: Vector = _NO_DIRECTION
    """A window's light goes this way. A lamp's goes every way."""


class Lights(NamedTuple):
    """Lights as arrays, for compiled code."""

    boxes: NDArray[np.float32]
    """(L, 5, 3) center, across, up, deep and facing."""
    powers: NDArray[np.float32]
    reach: NDArray[np.bool_]
    """(rooms, L) whether a light is in a room, or in one that opens into it."""


def lights_of(house: House) -> Lights:
    lights = [light for room in house.rooms for light in _ceiling_lights(house, room)]
    lights += [_lamp(item) for item in house.objects if is_lamp(item)]
    joined = np.eye(len(house.rooms), dtype=bool)
    for opening in house.openings:
        sides = rooms_beside(opening, house)
        if len(sides) == 2:
            joined[sides] = joined[sides[::-1]] = True
        elif sides and opening.kind == "window":
            lights += _window_lights(house, opening, sides[0])
    boxes = [(each.center, each.across, each.up, each.deep, each.facing) for each in lights]
    return Lights(
        boxes=np.array(boxes, np.float32),
        powers=np.array([light.power for light in lights], np.float32),
        reach=np.ascontiguousarray(joined[:, [light.room for light in lights]]),
    )


def is_lamp(item: Item) -> bool:
    return item.category.endswith(("lamp", "chandelier", "ceiling light")) and not item.enclosed


def fittings_of(room: Room) -> list[Point]:
    """Where a room's ceiling lights are: evenly spread, and clear of its walls."""
    shape = shapely.Polygon(room.outline)
    left, near, right, far = shape.bounds

    def spread(low: float, high: float) -> list[float]:
        count = min(math.ceil((high - low) / _BETWEEN_FITTINGS), _MOST_FITTINGS)
        return [low + (high - low) * (index + 0.5) / count for index in range(count)]

    inner = shape.buffer(-0.4)
    places = [(x, z) for x in spread(left, right) for z in spread(near, far)]
    middle = (shape if inner.is_empty else inner).representative_point()
    return [place for place in places if shapely.contains_xy(inner, *place)] or [
        (middle.x, middle.y)
    ]


def _ceiling_lights(house: House, room: Room) -> Iterator[Light]:
    places = fittings_of(room)
    power = _FITTING * math.sqrt(min(room.area / len(places), 30) / 12)
    for x, z in places:
        center = x, house.height - 0.22, z
        yield Light(center, (0.16, 0, 0), (0, 0.03, 0), (0, 0, 0.16), power, room.id)


def _lamp(item: Item) -> Light:
    x, _, z = item.center
    half = min(*item.size, 0.3) / 3
    center = x, item.top - min(0.2, 0.3 * item.size[1]), z
    if item.bottom > 1.7:  # It hangs, so its bulb is at its lower end.
        center = x, item.bottom + half, z
    return Light(center, (half, 0, 0), (0, half, 0), (0, 0, half), _LAMP, item.room)


def _window_lights(house: House, window: Opening, room: int) -> Iterator[Light]:
    (x0, z0), (x1, z1), width = window.start, window.end, math.dist(window.start, window.end)
    along_x, along_z = (x1 - x0) / width, (z1 - z0) / width
    beside = house.room_at((x0 + x1) / 2 - 0.1 * along_z, (z0 + z1) / 2 + 0.1 * along_x)
    inward = (-along_z, 0.0, along_x) if beside else (along_z, 0.0, -along_x)
    count, top = min(math.ceil(width / _PANEL), 12), min(window.top, house.height)
    half_width, half_height = width / count / 2, max(top - window.bottom, 0) / 2
    for index in range(count):
        offset = (2 * index + 1) * half_width
        x, z = x0 + along_x * offset + 0.02 * inward[0], z0 + along_z * offset + 0.02 * inward[2]
        yield Light(
            center=(x, window.bottom + half_height, z),
            across=(0.95 * half_width * along_x, 0, 0.95 * half_width * along_z),
            up=(0, 0.95 * half_height, 0),
            deep=_NO_DIRECTION,
            power=_DAYLIGHT * 4 * half_width * half_height,
            room=room,
            facing=inward,
        )
