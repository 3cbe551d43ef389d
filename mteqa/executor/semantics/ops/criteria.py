"""The tests that `filter`, `all`, `any` and `relate` put to an object or a room."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from mteqa.dsl.language import Language
from mteqa.dsl.types import (
    COUNT,
    OBJECT,
    OBJECTS,
    POSITION,
    ROOM,
    ROOMS,
    VIEWPOINT,
    Choice,
    Signature,
    Type,
)
from mteqa.executor.semantics.attributes import RELATIONS, TIE, alike, gap, related, share_a_room
from mteqa.executor.semantics.directions import HOUR_REACH, SECTORS, in_sector, is_between
from mteqa.executor.semantics.ops.comparison import ORDER
from mteqa.executor.semantics.reference import Situation
from mteqa.worlds.house.annotations import Item, Room

Params = tuple[Type | Choice, ...]

_NEAR = Choice(("near",))
PLACEMENTS: tuple[Params, ...] = (
    (_NEAR, OBJECT),
    (_NEAR, OBJECTS),
    (_NEAR, VIEWPOINT),
    (Choice(tuple(SECTORS)), VIEWPOINT),
    (Choice(("oclock",)), COUNT, VIEWPOINT),
    (Choice(("between",)), OBJECT, OBJECT),
)
"""The tests of where an object lies, beyond the five RELATIONS."""


def criteria_for(members: Type, language: Language) -> Iterator[Params]:
    """What may follow a set, in an op that tests its members."""
    for each in language.attributes.values():
        if each.of == (ROOM if members == ROOMS else OBJECT) and each.type != POSITION:
            order = (ORDER,) if each.type.is_number else ()
            yield Choice((each.name,)), *order, each.type
    if members == ROOMS:
        yield from ((Choice(("contains",)), other) for other in (OBJECT, OBJECTS))
    else:
        yield from ((Choice(RELATIONS), other) for other in (OBJECT, OBJECTS))
        yield from PLACEMENTS
        yield Choice(("in",)), ROOMS


def is_basic(signature: Signature) -> bool:
    """Whether it is only about objects, their attributes and the five RELATIONS. Our oracles and
    `mapper` have a module of their own for each of those, and one general module for the rest."""
    return {ROOMS, VIEWPOINT}.isdisjoint(signature.params) and signature.params[
        1:
    ] not in PLACEMENTS


def passes(situation: Situation, thing: Item | Room, *test: Any) -> bool:
    if (_kind(thing), test[0]) in situation.language.attributes and not _is_placement(test):
        return is_wanted(situation.read(thing, test[0]), *test[1:])
    if isinstance(thing, Room):
        return any(thing.id in item.rooms for item in _each(test[1]))
    match test:
        case ("between", a, b):
            return is_between(thing, a, b, situation.reach)
        case ("oclock", hour, view):
            return in_sector(situation.pose_of(view), thing, -30 * hour, HOUR_REACH)
        case ("near", (float() | int(), _, _) as view):
            return gap(thing.footprint, (situation.pose_of(view)[:2],)) <= situation.reach + TIE
        case (sector, view) if sector in SECTORS:
            return in_sector(situation.pose_of(view), thing, *SECTORS[sector])
    return any(_is_related(situation, thing, test[0], other) for other in _each(test[1]))


def _kind(thing: Item | Room) -> Type:
    return ROOM if isinstance(thing, Room) else OBJECT


def _is_placement(test: tuple[Any, ...]) -> bool:
    """A user's attribute may have the name of a relation, but its value is never a thing."""
    return any(isinstance(each, Item | Room) for each in _each(test[-1]))


def _each(things: Any) -> tuple[Any, ...]:
    return things if isinstance(things, tuple) else (things,)


def is_wanted(value: Any, *wanted: Any) -> bool:
    """Whether an attribute's value is the one wanted, or is bigger or smaller than an amount."""
    match wanted:
        case ("bigger", amount):
            return bool(value - amount > TIE)
        case ("smaller", amount):
            return bool(amount - value > TIE)
    return alike(value, wanted[0])


def _is_related(situation: Situation, item: Item, relation: str, other: Item | Room) -> bool:
    if isinstance(other, Room):
        return other.id in item.rooms
    if relation != "near":
        return related(item, relation, other, situation.house, situation.near)
    is_held = other.id == item.parent or item.id in (other.id, other.parent)
    if is_held or not share_a_room(item, other):
        return False
    return gap(item.footprint, other.footprint) <= situation.reach + TIE
