"""What attributes, distance and relations mean. The reference and the oracles share only this."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Any

from mteqa.dsl.language import Attribute, Language
from mteqa.dsl.lexicon import canonical
from mteqa.dsl.nouns import is_kind_of
from mteqa.dsl.types import AREA, CATEGORY, COLOR, LENGTH, OBJECT, POSITION, ROOM, VOLUME
from mteqa.errors import ReferentError
from mteqa.worlds.body import Pose
from mteqa.worlds.house.annotations import House, Item, Outline, Room, encloses
from mteqa.worlds.house.catalog import holds
from mteqa.worlds.house.fixtures import Fixture

TIE = 1e-7
"""Amounts that differ by less are equal, so that rounding never decides a comparison."""
NEAR = 0.2
"""Metres within which things are next to each other."""
RELATIONS = ("on", "in", "above", "below", "next_to")
TOUCHING, _OVERLAP = 0.03, 1e-4
"""Metres, and square metres."""

ON_THE_FLOOR = 0.15
"""Metres. In a scan or a map the foot of an object is often hidden, so it may start this high."""
_ON_THE_CEILING = 1.9
_ALWAYS_STANDING = ("seat", "bed", "top", "stand", "toilet")


def _color(item: Item) -> str:
    if not item.has_color:
        if item.piece is not None:
            raise ReferentError(f"The {item.category} has no one clear color.")
        raise ReferentError(f"The color of the {item.category} is not recorded.")
    return item.color


def _area(room: Room) -> float:
    if room.estimated and room.floor_area is None:
        raise ReferentError(f"The floor area of the {room.type} is not recorded.")
    return room.area


def _longest_side(item: Item) -> float:
    return max(2 * math.hypot(*axis) for axis in item.axes) if item.axes else max(item.size)


def _support(item: Item) -> str:
    """What keeps it up. A scanned chair often lacks its legs, but stands on the floor."""
    if item.parent is not None:
        return "object"
    if isinstance(item, Fixture):
        return "wall"
    if item.bottom <= ON_THE_FLOOR or holds(item.category) in _ALWAYS_STANDING:
        return "floor"
    hangs = any(is_kind_of(item.category, each) for each in ("light", "lamp", "fan"))
    return "ceiling" if hangs and item.bottom > _ON_THE_CEILING else "wall"


PAPERS_ATTRIBUTES = (
    Attribute("color", COLOR, _color),
    Attribute("size", VOLUME, lambda item: item.volume),
    Attribute("position", POSITION, lambda item: item.footprint),
    Attribute("size", AREA, _area, ROOM),
)
MORE_ATTRIBUTES = (
    Attribute("height", LENGTH, lambda item: item.size[1]),
    Attribute("width", LENGTH, lambda item: item.size[0]),
    Attribute("category", CATEGORY, lambda item: item.category),
    Attribute("category", CATEGORY, lambda room: room.type, ROOM),
    Attribute("front_to_back", LENGTH, lambda item: item.size[2], replaceable=True),
    Attribute("longest_side", LENGTH, _longest_side, replaceable=True),
    Attribute("support", CATEGORY, _support, replaceable=True),
)


def attribute(thing: Room | Item, name: str, spawn: Pose, language: Language) -> Any:
    known = language.attributes[ROOM if isinstance(thing, Room) else OBJECT, name]
    return spawn.locate(known.read(thing)) if known.type == POSITION else known.read(thing)


def alike(a: Any, b: Any) -> bool:
    """Equality, under which a couch is a sofa."""
    if isinstance(a, str) and isinstance(b, str):
        return canonical(a) == canonical(b)
    if isinstance(a, tuple | list) and isinstance(b, tuple | list):
        return len(a) == len(b) and all(map(alike, a, b))
    if isinstance(a, float) or isinstance(b, float):
        return isinstance(a, int | float) and isinstance(b, int | float) and abs(a - b) <= TIE
    return bool(a == b)


def _shape(points: Outline) -> Any:
    return _cached_shape(points if type(points) is tuple else tuple(map(tuple, points)))


@lru_cache(4096)
def _cached_shape(points: Outline) -> Any:
    import shapely  # not needed to parse or check, which start faster without it

    return shapely.polygons(points) if len(points) > 2 else shapely.linestrings(points * 2)


def gap(a: Outline, b: Outline) -> float:
    """Metres between two footprints; 0 if they overlap. One or two points are a footprint too."""
    return float(_shape(a).distance(_shape(b)))


def share_a_room(a: Item, b: Item) -> bool:
    return a.room == b.room or not set(a.rooms).isdisjoint(b.rooms)


def related(a: Item, relation: str, b: Item, house: House, near: float = NEAR) -> bool:
    """Whether `a` is on, in, above, below or next to `b`."""
    if a.id == b.id or not share_a_room(a, b):
        return False
    if relation == "on":
        return a.parent == b.id and not _sunk(a, b)
    if relation == "in":
        return b in _containers(a, house)
    if _containers(a, house)[:1] != _containers(b, house)[:1]:
        return False
    if relation != "next_to":
        upper, lower = (a, b) if relation == "above" else (b, a)
        return _over(upper, lower) or (house.rooms[a.room].estimated and _tucked(lower, upper))
    apart = max(a.bottom - b.top, b.bottom - a.top)
    if apart > near + TIE or gap(a.footprint, b.footprint) > near + TIE:
        return False
    held = a in holders_of(b, house) or b in holders_of(a, house)
    return not (held or _over(a, b) or _over(b, a))


def holders_of(item: Item, house: House) -> list[Item]:
    """What it rests on or in, what that rests on or in, and so on."""
    chain = [item]
    while (parent := chain[-1].parent) is not None:
        chain.append(house.objects[parent])
    return chain[1:]


def _containers(item: Item, house: House) -> list[Item]:
    holders = holders_of(item, house)
    return [
        outer
        for inner, outer in zip([item, *holders], holders, strict=False)
        if _sunk(inner, outer)
    ]


def is_hollow(category: str) -> bool:
    """Whether what it holds is in it, rather than on it."""
    return holds(category) == "hollow" and category not in ("plate", "dog bed")


def _sunk(item: Item, parent: Item) -> bool:
    return item.enclosed or (is_hollow(parent.category) and item.bottom < parent.top - TIE)


def _over(a: Item, b: Item) -> bool:
    if a.bottom < b.top - TOUCHING or a.center[1] <= b.center[1] + TIE:
        return False
    return bool(_shape(a.footprint).intersection(_shape(b.footprint)).area > _OVERLAP)


def _tucked(item: Item, table: Item) -> bool:
    """A scanned table's box takes in the space under it, where a bin or a chair may stand."""
    if holds(table.category) not in ("top", "stand", "sink") or item.parent is not None:
        return False
    is_lower = item.center[1] < table.top - 2 * TOUCHING and item.volume < table.volume
    return is_lower and encloses(table.footprint, item.center[0], item.center[2])


def same_answer(given: Any, truth: Any) -> bool:
    """Numbers agree within 1%, since people write them rounded. Synonyms agree."""
    if isinstance(given, int | float) and isinstance(truth, float):
        return math.isclose(given, truth, rel_tol=0.01)
    return given is not None and alike(given, truth)
