"""Telling a room's type by what it holds."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable

from mteqa.dsl.lexicon import canonical
from mteqa.worlds.house.annotations import House, Room
from mteqa.worlds.house.catalog import likeness

UNNAMED = "room"
"""The type of a room that nothing names."""
_SIGNS = {
    "bathroom": "toilet, bathtub, shower",
    "bedroom": "bed, bed, nightstand",
    "kitchen": "stove, stove, oven, fridge, dishwasher, microwave",
    "living room": "sofa, sofa, coffee table, tv stand",
    "dining room": "dining table",
    "office": "desk, office chair, filing cabinet",
    "laundry room": "washing machine, clothes dryer",
    "garage": "car, car, workbench",
    "gym": "treadmill, exercise bike, weight bench",
}
"""A name that comes twice counts twice."""


def signs_of(room: str) -> list[str]:
    return _SIGNS[canonical(room)].split(", ") if canonical(room) in _SIGNS else []


def type_scores(categories: Iterable[str]) -> Counter[str]:
    # A bare "table" is drawn like a dining table, but may be any.
    held = {likeness(category) for category in categories if category != "table"}
    return Counter({room: sum(each in held for each in signs_of(room)) for room in _SIGNS})


def type_shown(categories: Iterable[str]) -> str | None:
    [(best, score)] = type_scores(categories).most_common(1)
    return best if score else None


def is_nameless(room: Room, house: House) -> bool:
    """Whether no question can name it. "The room" does name a house's only room."""
    return room.type == UNNAMED and len(house.rooms) > 1
