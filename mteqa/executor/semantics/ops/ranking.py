"""Picking one member out of a set."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from mteqa.dsl.authoring import op, signature
from mteqa.dsl.language import Language, Op
from mteqa.dsl.types import OBJECT, OBJECTS, ROOM, ROOMS, Choice, Signature
from mteqa.errors import ReferentError
from mteqa.executor.semantics.attributes import TIE, gap
from mteqa.executor.semantics.ops.navigation import described
from mteqa.executor.semantics.ops.spatial import footprint_of
from mteqa.executor.semantics.reference import Situation
from mteqa.worlds.house.annotations import Item, Room

Thing = Item | Room


@op("(Objects) -> Object", "(Rooms) -> Room")
def unique(situation: Situation, things: tuple[Thing, ...]) -> Thing:
    """The only member."""
    return _best(situation, "unique", dict.fromkeys(things, 0.0))


def _best(situation: Situation, name: str, scores: dict[Thing, float]) -> Thing:
    where = situation.house.name
    if not scores:
        fix = "To ask whether there is any, use exists."
        raise ReferentError(f"{name} needs one object, and in {where} its set is empty.\n{fix}")
    top = max(scores.values())
    best = [thing for thing, score in scores.items() if score >= top - TIE]
    if len(best) > 1:
        listed = ", ".join(described(thing, situation.house) for thing in best[:8])
        fits = "fit" if name == "unique" else "tie"
        noun = "room" if isinstance(best[0], Room) else "object"
        raise ReferentError(
            f"{name} needs one {noun}, and in {where} {len(best)} {fits}: {listed}."
        )
    return best[0]


def _ranked(language: Language) -> Iterator[Signature]:
    for members, member in (OBJECTS, OBJECT), (ROOMS, ROOM):
        yield Signature((members,), member)
        amounts = [
            attribute
            for attribute in language.attributes.values()
            if attribute.of == member and attribute.type.is_number
        ]
        # A module may list a signature by its text, so a later built-in gets one of its own.
        for is_later in False, True:
            if names := tuple(amount.name for amount in amounts if amount.replaceable == is_later):
                yield Signature((members, Choice(names)), member)


def _extreme(name: str, sign: int) -> Op:
    def reference(situation: Situation, things: tuple[Thing, ...], by: str = "size") -> Thing:
        return _best(situation, name, {thing: sign * situation.read(thing, by) for thing in things})

    meaning = f"The {name} member, by size or by another attribute."
    return Op(name, (), reference, overloads=_ranked, meaning=meaning)


def _by_distance(name: str, sign: int, meaning: str) -> Op:
    def reference(situation: Situation, items: tuple[Item, ...], anchor: Any) -> Thing:
        start = footprint_of(situation, anchor)
        others = (item for item in items if item != anchor)
        return _best(
            situation, name, {other: sign * gap(other.footprint, start) for other in others}
        )

    signatures = (
        signature("(Objects, Object) -> Object"),
        signature("(Objects, Viewpoint) -> Object"),
    )
    return Op(name, signatures, reference, meaning=meaning)


def _by_contents(name: str, sign: int, meaning: str) -> Op:
    def reference(situation: Situation, rooms: tuple[Room, ...], items: tuple[Item, ...]) -> Thing:
        held = {room: sum(room.id in item.rooms for item in items) for room in rooms}
        return _best(situation, name, {room: sign * count for room, count in held.items()})

    return Op(name, (signature("(Rooms, Objects) -> Room"),), reference, meaning=meaning)


RANKING_OPS = (
    unique,
    _extreme("biggest", 1),
    _extreme("smallest", -1),
    _by_distance("nearest", -1, "The member that is nearest to a viewpoint, or to another object."),
    _by_distance("farthest", 1, "The member that is farthest from a viewpoint, or another object."),
)
ROOM_RANKING_OPS = (
    _by_contents("fullest", 1, "The room that holds the most of some objects."),
    _by_contents("emptiest", -1, "The room that holds the fewest of some objects."),
)
