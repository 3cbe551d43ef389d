"""Sets of objects and of rooms: finding them, narrowing them, and what can be said of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from mteqa.dsl.authoring import op
from mteqa.dsl.language import Language, Op
from mteqa.dsl.types import BOOL, SETS, Signature
from mteqa.errors import ReferentError
from mteqa.executor.semantics.naming import objects_named, rooms_named
from mteqa.executor.semantics.ops.absence import (
    doubt_about_holder,
    doubt_about_name,
    doubt_about_room,
)
from mteqa.executor.semantics.ops.criteria import criteria_for, passes
from mteqa.executor.semantics.ops.spatial import RELATION
from mteqa.executor.semantics.reference import Situation
from mteqa.worlds.house.annotations import Item, Room

Things = tuple[Item | Room, ...]


@op(
    "(Name, Room) -> Objects",
    "(Name) -> Objects",
    f"(Name, {RELATION}, Object) -> Objects",
    f"(Name, {RELATION}, Objects) -> Objects",
    searches=True,
)
def find_all(situation: Situation, name: str, *where: Any) -> Things:
    """Go to every object of a kind: in a room, in the house, or by a relation. "object" is any."""
    house = situation.house

    def is_there(item: Item) -> bool:
        if len(where) == 1:
            return where[0].id in item.rooms
        return not where or passes(situation, item, *where)

    found = tuple(filter(is_there, objects_named(name, house)))
    if found and house.complete:
        return found
    doubts = [doubt_about_name(name, house, filter(is_there, house.objects))]
    if len(where) == 2 and not found:
        relation, anchors = where
        holders = anchors if isinstance(anchors, tuple) else (anchors,)
        doubts += [doubt_about_holder(name, relation, holder) for holder in holders]
    if doubt := next(filter(None, doubts), None):
        raise ReferentError(doubt)
    return found


@op("(Name) -> Rooms", searches=True)
def find_rooms(situation: Situation, name: str) -> Things:
    """Go into every room of a type. "room" is any."""
    found = tuple(rooms_named(name, situation.house))
    if not found and (doubt := doubt_about_room(name, situation.house)):
        raise ReferentError(doubt)
    return found


def _overloads(narrows: bool, language: Language) -> Iterator[Signature]:
    for members in SETS:
        for test in criteria_for(members, language):
            yield Signature((members, *test), members if narrows else BOOL)


def _testing(name: str, gather: Callable[..., Any], meaning: str) -> Op:
    def reference(situation: Situation, things: Things, *test: Any) -> Any:
        return gather({thing: passes(situation, thing, *test) for thing in things})

    return Op(name, (), reference, overloads=partial(_overloads, name == "filter"), meaning=meaning)


FILTER = _testing("filter", lambda v: tuple(filter(v.get, v)), "The members that pass a test.")
ALL = _testing(
    "all", lambda v: all(v.values()), "Whether every member passes; yes for an empty set."
)
ANY = _testing("any", lambda v: any(v.values()), "Whether some member passes.")


@op("(Objects) -> Count", "(Rooms) -> Count")
def count(_: Situation, things: Things) -> int:
    """How many members there are."""
    return len(things)


@op("(Objects) -> Bool", "(Rooms) -> Bool")
def exists(_: Situation, things: Things) -> bool:
    """Whether there is any member."""
    return bool(things)


@op("(Objects) -> Categories", "(Rooms) -> Categories")
def categories(situation: Situation, things: Things) -> tuple[str, ...]:
    """What the members are: a sorted list, with each category once."""
    return tuple(sorted({situation.read(thing, "category") for thing in things}))


SET_OPS = (find_all, FILTER, count, exists, ALL, ANY, categories)
