"""Sets of objects: finding them, narrowing them, and what can be said of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from mteqa.dsl.authoring import op
from mteqa.dsl.kinds import members
from mteqa.dsl.language import Language, Op
from mteqa.dsl.types import BOOL, OBJECT, OBJECTS, POSITION, Choice, Signature, Type
from mteqa.errors import ReferentError
from mteqa.executor.semantics.attributes import RELATIONS, TIE, alike, gap
from mteqa.executor.semantics.ops.absence import doubt_about_holder, doubt_about_name
from mteqa.executor.semantics.ops.comparison import ORDER
from mteqa.executor.semantics.ops.navigation import described
from mteqa.executor.semantics.ops.spatial import RELATION, relate
from mteqa.executor.semantics.reference import Situation
from mteqa.worlds.house.annotations import Item

Items = tuple[Item, ...]


@op(
    "(Name, Room) -> Objects",
    "(Name) -> Objects",
    f"(Name, {RELATION}, Object) -> Objects",
    f"(Name, {RELATION}, Objects) -> Objects",
    searches=True,
)
def find_all(situation: Situation, name: str, *where: Any) -> Items:
    """Go to every object of a kind: in a room, in the house, or by a relation. "object" is any."""
    house = situation.house
    meant = members(name, {item.category for item in house.objects})

    def is_there(item: Item) -> bool:
        if len(where) == 1:
            return bool(item.room == where[0].id)
        return not where or _passes(situation, item, *where)

    found = tuple(item for item in house.objects if item.category in meant and is_there(item))
    if found:
        return found
    doubts = [doubt_about_name(name, house, filter(is_there, house.objects))]
    if len(where) == 2:
        relation, anchors = where
        holders = anchors if isinstance(anchors, tuple) else (anchors,)
        doubts += [doubt_about_holder(name, relation, holder) for holder in holders]
    if doubt := next(filter(None, doubts), None):
        raise ReferentError(doubt)
    return ()


def _passes(situation: Situation, item: Item, *test: Any) -> bool:
    match test:
        case (relation, Item() | tuple() as other) if relation in RELATIONS:
            return bool(relate.reference(situation, item, relation, other))
        case (name, "bigger", amount):
            return bool(situation.read(item, name) - amount > TIE)
        case (name, "smaller", amount):
            return bool(amount - situation.read(item, name) > TIE)
    return alike(situation.read(item, test[0]), test[1])


def _tests(result: Type, language: Language) -> Iterator[Signature]:
    for each in language.attributes.values():
        if each.of == OBJECT and each.type != POSITION:
            order = (ORDER,) * each.type.is_number
            yield Signature((OBJECTS, Choice((each.name,)), *order, each.type), result)
    for other in OBJECT, OBJECTS:
        yield Signature((OBJECTS, Choice(RELATIONS), other), result)


def _testing(name: str, result: Type, gather: Callable[..., Any], meaning: str) -> Op:
    def reference(situation: Situation, items: Items, *test: Any) -> Any:
        return gather({item: _passes(situation, item, *test) for item in items})

    return Op(name, (), reference, overloads=partial(_tests, result), meaning=meaning)


FILTER = _testing(
    "filter", OBJECTS, lambda v: tuple(filter(v.get, v)), "The members that pass a test."
)
ALL = _testing(
    "all", BOOL, lambda v: all(v.values()), "Whether every member passes; yes for an empty set."
)
ANY = _testing("any", BOOL, lambda v: any(v.values()), "Whether some member passes.")


@op("(Objects) -> Count")
def count(_: Situation, items: Items) -> int:
    """How many members there are."""
    return len(items)


@op("(Objects) -> Bool")
def exists(_: Situation, items: Items) -> bool:
    """Whether there is any member."""
    return bool(items)


@op("(Objects) -> Categories")
def categories(_: Situation, items: Items) -> tuple[str, ...]:
    """What the members are: a sorted list, with each category once."""
    return tuple(sorted({item.category for item in items}))


@op("(Objects) -> Object")
def unique(situation: Situation, items: Items) -> Item:
    """The only member."""
    return _best(situation, "unique", dict.fromkeys(items, 0.0))


def _best(situation: Situation, name: str, scores: dict[Item, float]) -> Item:
    where = situation.house.name
    if not scores:
        fix = "To ask whether there is any, use exists."
        raise ReferentError(f"{name} needs one object, and in {where} its set is empty.\n{fix}")
    best = [item for item, score in scores.items() if score >= max(scores.values()) - TIE]
    if len(best) > 1:
        listed = ", ".join(described(item, situation.house) for item in best[:8])
        fits = "fit" if name == "unique" else "tie"
        raise ReferentError(
            f"{name} needs one object, and in {where} {len(best)} {fits}: {listed}."
        )
    return best[0]


def _ranked(language: Language) -> Iterator[Signature]:
    own = [e.name for e in language.attributes.values() if e.of == OBJECT and e.type.is_number]
    yield Signature((OBJECTS,), OBJECT)
    yield Signature((OBJECTS, Choice(tuple(own))), OBJECT)


def _extreme(name: str, sign: int) -> Op:
    def reference(situation: Situation, items: Items, by: str = "size") -> Item:
        return _best(situation, name, {item: sign * situation.read(item, by) for item in items})

    meaning = f"The {name} member, by size or by another attribute."
    return Op(name, (), reference, overloads=_ranked, meaning=meaning)


def _by_distance(name: str, sign: int) -> Op:
    def reference(situation: Situation, items: Items, anchor: Item) -> Item:
        gaps = {each: gap(each.footprint, anchor.footprint) for each in items if each != anchor}
        return _best(situation, name, {each: sign * metres for each, metres in gaps.items()})

    meaning = f"The member that is {name} from an object, other than that object."
    signatures = (Signature((OBJECTS, OBJECT), OBJECT),)
    return Op(name, signatures, reference, meaning=meaning.replace("nearest from", "nearest to"))


SET_OPS = (
    find_all,
    FILTER,
    count,
    exists,
    ALL,
    ANY,
    categories,
    unique,
    _extreme("biggest", 1),
    _extreme("smallest", -1),
    _by_distance("nearest", -1),
    _by_distance("farthest", 1),
)
