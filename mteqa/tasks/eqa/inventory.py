"""What can be asked about in a house: select(rooms), unique, select(objects), unique."""

from __future__ import annotations

from collections import Counter
from random import Random
from typing import NamedTuple

import numpy as np
import shapely
from attrs import frozen

from mteqa.worlds.house.annotations import House, Item
from mteqa.worlds.house.room_types import is_nameless
from mteqa.worlds.simulator import Planner

MIN_VOLUME = 0.0005
"""Cubic metres."""
MIN_PIXELS = 16
"""Of a 64 x 64 frame, from somewhere in the object's room. A glimpse is not enough to ask about."""
NEAR, FAR = 0.2, 1.0
"""Metres between footprints."""


class Thing(NamedTuple):
    category: str
    color: str | None
    """None if it has none on record."""
    volume: float | None
    """None if its source gave no size."""
    near: tuple[int, ...]
    """The things of its room that are within NEAR of it, by their place in that room's list."""
    far: tuple[int, ...]


class Place(NamedTuple):
    type: str
    area: float
    things: tuple[Thing, ...]
    """In alphabetical order."""


@frozen
class Inventory:
    places: tuple[Place, ...]
    """In alphabetical order."""
    rejected_rooms: Counter[str]
    rejected_objects: Counter[str]


def take_inventory(house: House, planner: Planner) -> Inventory:
    rooms, objects, places = Counter[str](), Counter[str](), []
    types = Counter(room.type for room in house.rooms)
    start = planner.spawn(Random(0))
    for room in sorted(house.rooms, key=lambda room: room.type):
        items = [item for item in house.objects if item.room == room.id]
        cause = "not unique in its house" if types[room.type] > 1 else None
        cause = "of no known type" if is_nameless(room, house) else cause
        if cause or planner.route(start, room) is None:
            rooms[cause or "cannot be reached"] += 1
            objects["in a rejected room"] += len(items)
            continue
        categories, kept = Counter(item.category for item in items), []
        for item in sorted(items, key=lambda item: item.category):
            if cause := _objection(item, categories, planner):
                objects[cause] += 1
            else:
                kept.append(item)
        places.append(Place(room.type, room.area, _things(kept)))
    return Inventory(tuple(places), rooms, objects)


def _objection(item: Item, categories: Counter[str], planner: Planner) -> str | None:
    if categories[item.category] > 1:
        return "not unique in its room"
    if item.volume < MIN_VOLUME:
        return "too small"
    return None if is_clear(item, planner) else "cannot be seen"


def is_clear(item: Item, planner: Planner) -> bool:
    return item.volume >= MIN_VOLUME and not item.enclosed and planner.shows(item, MIN_PIXELS)


def _things(items: list[Item]) -> tuple[Thing, ...]:
    shapes = np.array([shapely.Polygon(item.footprint) for item in items], object)
    # Rounded, so that a gap of exactly NEAR is near on every machine.
    gaps = np.round(shapely.distance(shapes[:, None], shapes[None, :]), 6)
    guessed = np.array([item.estimated for item in items], bool)
    gaps[guessed], gaps[:, guessed] = np.nan, np.nan
    np.fill_diagonal(gaps, np.nan)
    return tuple(
        Thing(
            item.category,
            item.color if item.has_color else None,
            None if item.estimated else item.volume,
            tuple(np.flatnonzero(row <= NEAR).tolist()),
            tuple(np.flatnonzero(row > FAR).tolist()),
        )
        for item, row in zip(items, gaps, strict=True)
    )
