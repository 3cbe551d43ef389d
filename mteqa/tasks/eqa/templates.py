"""The six question types: pair or triplet, then query, with the margins that keep answers clear.

A candidate is a key of names and a truth. The same key in another house is the same question.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations

from attrs import frozen

from mteqa.tasks.eqa.inventory import Inventory, Thing

Key = tuple[str, ...]
Candidates = Iterator[tuple[Key, bool | None]]
"""None for a comparison that is too close to ask, or rests on a guessed size."""
Wordings = list[tuple[str, bool]]
"""Each way to ask a key, and whether its answer is the opposite of the key's truth."""

OBJECT_RATIO, ROOM_RATIO = 1.5, 1.4


@frozen
class Template:
    name: str
    candidates: Callable[[Inventory], Candidates]
    wordings: Callable[..., Wordings]
    """Takes the names of a key."""


def _exceeds(a: float | None, b: float | None, ratio: float) -> bool | None:
    if a is None or b is None:
        return None
    return True if a > b * ratio else False if b > a * ratio else None


def _same_color(a: Thing, b: Thing) -> bool | None:
    return a.color == b.color if a.color and b.color else None


def _bigger(a: Thing, b: Thing) -> bool | None:
    return _exceeds(a.volume, b.volume, OBJECT_RATIO)


def _in_room(query: Callable[[Thing, Thing], bool | None], inventory: Inventory) -> Candidates:
    for place in inventory.places:
        for a, b in combinations(place.things, 2):
            yield (a.category, b.category, place.type), query(a, b)


def _across_rooms(query: Callable[[Thing, Thing], bool | None], inventory: Inventory) -> Candidates:
    for first, second in combinations(inventory.places, 2):
        for a in first.things:
            for b in second.things:
                yield (a.category, first.type, b.category, second.type), query(a, b)


def _triplets(inventory: Inventory) -> Candidates:
    for place in inventory.places:
        names = [thing.category for thing in place.things]
        for anchor, thing in enumerate(place.things):
            side = dict.fromkeys(thing.near, 1) | dict.fromkeys(thing.far, -1)
            for a, b in combinations((each for each in range(len(names)) if each != anchor), 2):
                clear = side.get(a, 0) * side.get(b, 0) < 0
                key = (names[a], names[anchor], names[b], place.type)
                yield key, side[a] > 0 if clear else None


def _rooms(inventory: Inventory) -> Candidates:
    for a, b in combinations(inventory.places, 2):
        yield (a.type, b.type), _exceeds(a.area, b.area, ROOM_RATIO)


def _color_wordings(a: str, b: str, end: str = "") -> Wordings:
    return [
        (f"Does the {x} have the same color as the {y}{end}?", False) for x, y in ((a, b), (b, a))
    ]


def _compared(a: str, b: str, more: str, less: str, end: str = "") -> Wordings:
    return [
        (f"Is the {x} {word} than the {y}{end}?", (x == a) != (word == more))
        for x, y in ((a, b), (b, a))
        for word in (more, less)
    ]


def _color_in_room(a: str, b: str, room: str) -> Wordings:
    return _color_wordings(a, b, f" in the {room}")


def _color_across(a: str, first: str, b: str, second: str) -> Wordings:
    return _color_wordings(f"{a} in the {first}", f"{b} in the {second}")


def _size_in_room(a: str, b: str, room: str) -> Wordings:
    return _compared(a, b, "bigger", "smaller", f" in the {room}")


def _size_across(a: str, first: str, b: str, second: str) -> Wordings:
    return _compared(f"{a} in the {first}", f"{b} in the {second}", "bigger", "smaller")


def _distance(a: str, anchor: str, b: str, room: str) -> Wordings:
    return _compared(
        a, b, f"closer to the {anchor}", f"farther from the {anchor}", f" in the {room}"
    )


def _room_size(a: str, b: str) -> Wordings:
    return _compared(a, b, "bigger", "smaller", " in the house")


TEMPLATES = (
    Template("object_color_compare_inroom", partial(_in_room, _same_color), _color_in_room),
    Template("object_color_compare_xroom", partial(_across_rooms, _same_color), _color_across),
    Template("object_size_compare_inroom", partial(_in_room, _bigger), _size_in_room),
    Template("object_size_compare_xroom", partial(_across_rooms, _bigger), _size_across),
    Template("object_dist_compare", _triplets, _distance),
    Template("room_size_compare", _rooms, _room_size),
)
