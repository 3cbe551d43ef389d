"""What the nouns of a question stand for: rooms or objects, and where each object is."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from attrs import evolve, frozen

from mteqa.dsl.forms import STARTING_ROOM, Thing
from mteqa.dsl.lexicon import ROOM_TYPES, canonical, is_known, is_room, singular
from mteqa.dsl.nouns import word_class
from mteqa.dsl.program import Name
from mteqa.errors import ParseError, Span

HOUSE_NAMES = frozenset({"house", "home", "apartment", "flat", "building", "whole house"})
_VAGUE = frozenset({"room", "area", "place", "space"})
_NOT_PLACES = """
    corner center centre side view sight scene image photo total general fact comparison use
    reality life morning afternoon evening night daylight world floor wall ceiling ground fire way
"""
_NOT_ROOMS = frozenset(_NOT_PLACES.split())
_PORTIONS = ("loaf", "head", "piece")
"""One "head of lettuce" is one lettuce. A "pair of" or a "slice of" is not one of its kind."""


@frozen
class Noun:
    text: str
    span: Span
    quoted: bool = False
    """A name in quotes is taken as it stands."""
    article: str | None = None
    color: str | None = None
    superlative: str | None = None

    @property
    def name(self) -> Name:
        return Name(self.text, self.span)


@frozen
class Link:
    """A place, such as "in the kitchen", or a relation, such as "on the table"."""

    relation: str
    noun: Noun


@frozen
class Mention:
    noun: Noun
    links: tuple[Link, ...]


def things_of(
    mentions: Sequence[Mention], opening: Sequence[Link], closing: Sequence[Link]
) -> tuple[Thing, ...]:
    """The things of one question, which may give places for the whole of itself at either end.

    A room after the last thing is the others' room too, unless one of them has another.
    """
    if len(mentions) == 1:
        return (_thing(Mention(mentions[0].noun, (*opening, *mentions[0].links, *closing))),)
    things = [_thing(mention) for mention in mentions]
    rooms = [thing.room or (thing.anchor.room if thing.anchor else None) for thing in things]
    if places := [link.noun for link in (*opening, *closing)]:
        room, in_house = _place(places)
        if room and all(own or thing.in_house for own, thing in zip(rooms, things, strict=True)):
            # No thing is left to take this room, so it may only repeat theirs.
            _same_room([*(own or Name("the house") for own in rooms), room])
    elif things and not all(map(_is_relation, mentions[-1].links)):
        room, in_house = rooms[-1], things[-1].in_house
        if len({canonical(each.text) for each in rooms if each}) > 1:
            return tuple(things)
    else:
        return tuple(things)
    return tuple(
        thing if own or thing.in_house else evolve(thing, room=room, in_house=in_house)
        for own, thing in zip(rooms, things, strict=True)
    )


def _is_relation(link: Link) -> bool:
    noun = link.noun
    if link.relation != "in" or noun.color or noun.superlative:
        return True
    return not noun.quoted and noun.text not in HOUSE_NAMES and _kind(_whole(noun.text)) == "object"


def _thing(mention: Mention) -> Thing:
    """A room that comes after a relation is that of its other object: on the table in the den."""
    links = mention.links
    related = [at for at, link in enumerate(links) if _is_relation(link)]
    if not related:
        return _placed(mention.noun, links)
    if related[1:]:
        message = "With two relations it is not clear what each belongs to. Write a program."
        raise ParseError(message, span=links[related[1]].noun.span)
    link, before, after = links[related[0]], links[: related[0]], links[related[0] + 1 :]
    _place([each.noun for each in (*before, *after)])
    other = link.noun
    if not other.quoted and (other.text in _NOT_ROOMS or not (other.article or _kind(other.text))):
        raise ParseError(f'"{other.text}" is not an object that can be found.', span=other.span)
    thing = _placed(mention.noun, before)
    return evolve(thing, relation=link.relation, anchor=_placed(other, after), placed=True)


def _placed(noun: Noun, links: Sequence[Link]) -> Thing:
    room, in_house = _place([link.noun for link in links])
    name = noun.text if noun.quoted else _whole(noun.text)
    several = singular(noun.text).split() != noun.text.lower().replace("-", " ").split()
    thing = Thing(
        Name(name, noun.span),
        "room" if is_room(name) else None,
        room,
        in_house,
        color=noun.color,
        superlative=noun.superlative,
        article=noun.article,
        plural=several and not noun.quoted,
        quoted=noun.quoted,
        placed=bool(links),
    )
    if noun.quoted:
        return thing
    if problem := _not_a_name(name):
        raise ParseError(problem, span=noun.span)
    if compound := _room_and_object(name):
        own_room, own_name = (Name(text, noun.span) for text in compound)
        # A "kitchen cabinet in the garage" is a kind of cabinet.
        if room is None or canonical(room.text) == canonical(own_room.text):
            return evolve(thing, name=own_name, kind="object", room=room or own_room)
    return evolve(thing, kind=_kind(name))


def _whole(name: str) -> str:
    portion, of, rest = name.partition(" of ")
    return rest if of and singular(portion) in _PORTIONS else name


def _place(nouns: Sequence[Noun]) -> tuple[Name | None, bool]:
    """The room that "in ..." names, and whether it names the house."""
    rooms = [noun for noun in nouns if noun.quoted or noun.text not in HOUSE_NAMES]
    names = []
    for noun in rooms:
        here = not noun.quoted and noun.text == "room" and noun.article in ("the", None)
        if not (noun.quoted or here) and (problem := _not_a_room(noun.text)):
            raise ParseError(problem, span=noun.span)
        if noun.color or noun.superlative:
            raise ParseError("A room can be picked out only by its name.", span=noun.span)
        names.append(Name(STARTING_ROOM, noun.span) if here else noun.name)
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
    is_listed = any(is_known(" ".join(words[at:])) for at in range(len(words)))
    return "object" if is_listed or word_class(name) == "thing" else None


@lru_cache(maxsize=4096)
def _not_a_name(name: str) -> str | None:
    if is_known(name):
        return None
    if name in HOUSE_NAMES or canonical(name) in _VAGUE:
        return f'"{name}" is not the name of a room or an object.'
    return None


@lru_cache(maxsize=4096)
def _not_a_room(name: str) -> str | None:
    if is_room(name):
        return None
    if canonical(name) in _VAGUE:
        return f'Say which {name}, as in "in the kitchen".'
    words = name.split()
    starts = (" ".join(words[:end]) for end in range(1, len(words)))
    if (
        _kind(name)
        or words[-1] in _NOT_ROOMS
        or any(s in HOUSE_NAMES or is_room(s) for s in starts)
    ):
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
