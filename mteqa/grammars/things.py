"""What the nouns of a question stand for: rooms or objects, and which room each object is in."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from attrs import evolve, frozen

from mteqa.dsl.forms import Thing
from mteqa.dsl.lexicon import ROOM_TYPES, canonical, is_known, is_room
from mteqa.dsl.program import Name
from mteqa.errors import ParseError, Span

_HOUSE = frozenset({"house", "home", "apartment", "flat", "building", "whole house"})
_VAGUE = frozenset({"room", "area", "place", "space"})
_NOT_PLACES = """
    corner center centre side view sight scene image photo total general fact comparison use
    reality life morning afternoon evening night daylight world floor wall ceiling
"""
_NOT_ROOMS = frozenset(_NOT_PLACES.split())
_NOUNS_IN_ED = ("bed", "shed", "seed", "sled", "feed", "weed")


@frozen
class Noun:
    text: str
    span: Span
    quoted: bool = False
    """A name in quotes is taken as it stands."""

    @property
    def name(self) -> Name:
        return Name(self.text, self.span)


@frozen
class Mention:
    noun: Noun
    places: tuple[Noun, ...]


def things_of(mentions: Sequence[Mention], places: Sequence[Noun]) -> tuple[Thing, ...]:
    """The things of one question. `places` are those that it gives for the whole of itself.

    A room after the last thing is the others' room too, unless one of them has another.
    """
    things = [_thing(mention) for mention in mentions]
    if places:
        room, in_house = _place(places)
        if room and all(thing.room or thing.in_house for thing in things):
            # No thing is left to take this room, so it may only repeat theirs.
            _same_room([*(thing.room or Name("the house") for thing in things), room])
    elif things and mentions[-1].places:
        room, in_house = things[-1].room, things[-1].in_house
        if len({canonical(thing.room.text) for thing in things if thing.room}) > 1:
            return tuple(things)
    else:
        return tuple(things)
    return tuple(
        thing if thing.room or thing.in_house else Thing(thing.name, thing.kind, room, in_house)
        for thing in things
    )


def _thing(mention: Mention) -> Thing:
    noun = mention.noun
    room, in_house = _place(mention.places)
    if noun.quoted:
        return Thing(noun.name, "room" if is_room(noun.text) else None, room, in_house)
    if problem := _not_a_name(noun.text):
        raise ParseError(problem, span=noun.span)
    thing = Thing(noun.name, _kind(noun.text), room, in_house)
    if compound := _room_and_object(noun.text):
        own_room, name = (Name(text, noun.span) for text in compound)
        # A "kitchen cabinet in the garage" is a kind of cabinet.
        if room is None or canonical(room.text) == canonical(own_room.text):
            return evolve(thing, name=name, kind="object", room=room or own_room)
    return thing


def _place(nouns: Sequence[Noun]) -> tuple[Name | None, bool]:
    """The room that "in ..." names, and whether it names the house."""
    rooms = [noun for noun in nouns if noun.quoted or noun.text not in _HOUSE]
    for noun in rooms:
        if not noun.quoted and (problem := _not_a_room(noun.text)):
            raise ParseError(problem, span=noun.span)
    names = [noun.name for noun in rooms]
    _same_room(names)
    return (names[0] if names else None), len(rooms) < len(nouns)


def _same_room(rooms: list[Name]) -> None:
    for other in rooms[1:]:
        if canonical(other.text) != canonical(rooms[0].text):
            message = f'A thing cannot be in both "{rooms[0].text}" and "{other.text}".'
            raise ParseError(message, span=other.span)


@lru_cache(maxsize=4096)
def _kind(name: str) -> Literal["room", "object"] | None:
    if is_room(name):
        return "room"
    words = name.split()
    return "object" if any(is_known(" ".join(words[at:])) for at in range(len(words))) else None


@lru_cache(maxsize=4096)
def _not_a_name(name: str) -> str | None:
    if is_known(name):
        return None
    if name in _HOUSE or canonical(name) in _VAGUE:
        return f'"{name}" is not the name of a room or an object.'
    *start, last = name.split()
    participle = last.endswith("ing") or (last.endswith("ed") and not last.endswith(_NOUNS_IN_ED))
    if participle and len(last) > 4 and not is_known(last) and _kind(" ".join(start)):
        return f'Cannot read "{last}" here. If it is part of a name, put the name in quotes.'
    return None


@lru_cache(maxsize=4096)
def _not_a_room(name: str) -> str | None:
    if is_room(name):
        return None
    if canonical(name) in _VAGUE:
        return f'Say which {name}, as in "in the kitchen".'
    words = name.split()
    starts = (" ".join(words[:end]) for end in range(1, len(words)))
    if _kind(name) or words[-1] in _NOT_ROOMS or any(s in _HOUSE or is_room(s) for s in starts):
        return f'"in" needs a room, and "{name}" is not one. If it is, put it in quotes.'
    return None


@lru_cache(maxsize=4096)
def _room_and_object(name: str) -> tuple[str, str] | None:
    """The "kitchen sink" is the sink in the kitchen; an "office chair" can be anywhere."""
    if is_known(name) or is_room(name):
        return None
    words = name.split()
    for end in range(len(words) - 1, 0, -1):
        room, rest = " ".join(words[:end]), " ".join(words[end:])
        owner = room.removesuffix("'s")
        # Other words for rooms also make kinds of thing: a lounge chair, a garden gnome.
        plainly_room = owner != room or owner == "kitchen" or owner.endswith("room")
        if is_room(owner) and (plainly_room or (owner in ROOM_TYPES and is_known(rest))):
            return owner, rest
    return None
