"""What a question about several things leaves to be understood of one, from the others."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from attrs import evolve

from mteqa.dsl.draft import Draft
from mteqa.dsl.forms import Thing
from mteqa.dsl.names import is_mass_noun


def require_same_kind(draft: Draft, things: Sequence[Thing], attribute: str) -> list[Thing]:
    """Things that are compared are all rooms or all objects, which settles any unknown name."""
    rooms = [thing for thing in things if thing.kind == "room"]
    objects = [thing for thing in things if thing.kind == "object" or thing.room]
    for room in rooms:
        if room.room:
            raise draft.refusal(room, f'"{room.name.text}" is a room, so it is not in another.')
        if objects:
            pair = f'"{room.name.text}" is a room and "{objects[0].name.text}" is an object'
            raise draft.refusal(objects[0], f"{pair}. Compare two rooms, or two objects.")
    # When the lexicon knows neither name, "in the house" marks the paper's template for rooms.
    are_rooms = rooms or (not objects and things[-1].in_house and attribute == "size")
    return [
        evolve(thing, kind="room") if are_rooms and thing.kind is None else thing
        for thing in things
    ]


def sharing_a_relation(draft: Draft, things: Sequence[Thing], word: str) -> list[Thing]:
    """A relation after the last of several is theirs too: "an egg or an apple in the fridge"."""
    *others, last = things
    for before, thing in pairwise(things):
        # "On the bed or the sofa", and "a red sofa or bed".
        is_related, has_own = (each.relation or each.restrictions for each in (before, thing))
        is_anchor = is_related and (thing.article == "the" or not has_own)
        if is_anchor or (before.color and not (thing.article or thing.color)):
            message = f'It is not clear what "{word}" joins. Ask two whole questions.'
            raise draft.refusal(thing, message)
    return [*(other if other.placed else _related_like(last, other) for other in others), last]


def _related_like(model: Thing, thing: Thing) -> Thing:
    return evolve(
        thing, relation=model.relation, anchor=model.anchor, restrictions=model.restrictions
    )


def both_sides(draft: Draft, first: Thing, second: Thing) -> tuple[Thing, Thing]:
    """The two sets that are compared, with whatever the shorter side leaves to be understood."""
    if _names_a_place(second) and first.name.span != second.name.span:
        # "More mugs on the counter than the table" compares with the mugs on the table.
        if not first.relation and not first.placed:
            message = f'Say where both lots are, as in "than on the {second.name.text}".'
            raise draft.refusal(second, message)
        relation = first.relation or "held_by"
        first = _without_room_of(second, first)
        return first, evolve(first, room=None, relation=relation, anchor=second)
    if second.article and not second.placed and first.placed:
        message = f"It is not clear whether the {second.name.text} are counted, or are a place."
        raise draft.refusal(second, message)
    if first.name.span == second.name.span or not second.relation:
        first = _without_room_of(second, first) if first.relation else first
    if first.placed and not second.placed and not (second.room or second.in_house):
        # "More mugs on the counter than bowls" compares with the bowls on the counter.
        return first, _placed_like(first, second)
    if (first.relation or first.restrictions) and not second.placed:
        return first, _related_like(first, second)
    if (second.relation or second.restrictions) and not first.placed:
        return _related_like(second, first), second
    return first, second


def _names_a_place(thing: Thing) -> bool:
    """One object cannot be a lot to count, so "than the table" is short for "than on the table"."""
    is_uncountable = thing.article is None and is_mass_noun(thing.name.text)
    return not (thing.plural or is_uncountable or thing.kind == "room")


def _without_room_of(second: Thing, first: Thing) -> Thing:
    """A room at the end of the question is the second place's alone, when both have a place."""
    rooms = second.room, second.anchor and second.anchor.room
    room, own = first.room, first.name.span
    if room and room.span and own and room.span > own:
        is_borrowed = any(other and other.span == room.span for other in rooms)
        return evolve(first, room=None) if is_borrowed else first
    return first


def _placed_like(model: Thing, thing: Thing) -> Thing:
    return evolve(_related_like(model, thing), room=model.room, in_house=model.in_house)
