"""What the nouns of a question stand for: rooms or objects, and where each object is."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from typing import Literal

from attrs import evolve

from mteqa.dsl.forms import (
    HOLDING,
    HOUSE_NAMES,
    RANKINGS,
    SPEAKER,
    STARTING_ROOM,
    Restriction,
    Thing,
)
from mteqa.dsl.lexicon import ROOM_TYPES, canonical, is_known, is_room, singular
from mteqa.dsl.names import misspelling_in
from mteqa.dsl.nouns import word_class
from mteqa.dsl.program import Name
from mteqa.errors import ParseError
from mteqa.grammars.english.logical_form import Link, Mention, Noun

_VAGUE = frozenset({"room", "area", "place", "space"})
_NOT_PLACES = """
    corner center centre side view sight scene image photo total general fact comparison use
    reality life morning afternoon evening night daylight world floor wall ceiling ground fire way
"""
_NOT_ROOMS = frozenset(_NOT_PLACES.split())
_SURFACES = ("floor", "wall", "ceiling")
_LEADING = ("on", "in", "above", "below", "next_to", *HOLDING, *RANKINGS)
_PORTIONS = ("loaf", "head", "piece")
"""One "head of lettuce" is one lettuce. A "pair of" or a "slice of" is not one of its kind."""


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
        if len({canonical(room.text) for room in rooms if room}) > 1:
            return tuple(things)
    else:
        return tuple(things)
    return tuple(
        thing if own or thing.in_house else evolve(thing, room=room, in_house=in_house)
        for own, thing in zip(rooms, things, strict=True)
    )


def _is_relation(link: Link) -> bool:
    return not is_a_place(link)


def is_a_place(link: Link) -> bool:
    """Whether a link is "in" a room or the house, and not a relation to an object."""
    noun = link.noun
    if link.relation != "in" or noun.color or noun.text == SPEAKER:
        return False
    if noun.superlative or noun.ranking:
        return names_a_place(noun)
    return noun.quoted or noun.text in HOUSE_NAMES or _kind(_whole(noun.text)) != "object"


def names_a_place(noun: Noun) -> bool:
    return singular(noun.text) == "room" or noun.text in HOUSE_NAMES or is_room(noun.text)


def _thing(mention: Mention) -> Thing:
    """A link is said of the last object before it: "the mug on the table in the den" is on a
    table that is in the den."""
    links, places, said = list(mention.links), list[Link](), list[Restriction]()
    if mention.noun.ranking:
        links.append(Link(mention.noun.ranking, Noun(SPEAKER, mention.noun.span), of_the_head=True))
    _place([link.noun for link in links if is_a_place(link) and not _is_described(link, links)])
    while links:
        link = links.pop(0)
        if is_a_place(link) and not _is_described(link, [link, *links]):
            places.append(link)
        elif support := _support(link):
            room, surface = support
            places += [Link("in", evolve(link.noun, text=room))] if room else []
            said.append(Restriction("support", (Thing(Name(surface, link.noun.span), None),)))
        else:
            inner = [] if link.noun.text == SPEAKER else list(takewhile(_is_nested, links))
            del links[: len(inner)]
            said.append(_restriction(link, tuple(inner)))
    thing = _placed(mention.noun, places)
    # Its first relation to an object is the one by which it is searched for.
    main = next((each for each in said if _can_lead_a_search(each, thing)), None)
    if main is not None:
        thing = evolve(thing, relation=main.relation, anchor=main.anchors[0])
    rest = tuple(each for each in said if each is not main)
    return evolve(thing, placed=bool(mention.links), restrictions=rest)


def _is_nested(link: Link) -> bool:
    return not link.of_the_head


def _is_described(link: Link, links: Sequence[Link]) -> bool:
    """Whether a place is more than one room's name: "in the biggest bedroom", "in any bedroom",
    "in the room with the piano"."""
    noun, following = link.noun, links[links.index(link) + 1 :][:1]
    if noun.quoted or not names_a_place(noun) or noun.text in HOUSE_NAMES:
        return False
    is_several = noun.article == "any" or _is_plural(noun)
    contents = [each for each in following if each.relation == "contains" and _is_nested(each)]
    # In "a shelf in the den that holds books", it is the shelf that holds them.
    has_contents = any(noun.text == "room" or not each.is_holding for each in contents)
    return bool(noun.superlative or noun.ranking or is_several or has_contents)


def _support(link: Link) -> tuple[str, str] | None:
    """For "on the wall" or "on the kitchen floor": the room, if any, and the surface."""
    room, _, surface = singular(link.noun.text).rpartition(" ")
    is_plain = not (link.noun.quoted or link.noun.color or link.noun.superlative)
    if link.relation == "on" and is_plain and surface in _SURFACES and (not room or is_room(room)):
        return room, surface
    return None


def _restriction(link: Link, inner: tuple[Link, ...]) -> Restriction:
    """A room after "between a and b" is the room of both."""
    mentions = [Mention(link.noun, inner)]
    if link.second is not None:
        mentions = [
            Mention(link.noun, tuple(filter(is_a_place, inner))),
            Mention(link.second, inner),
        ]
    for noun in (mention.noun for mention in mentions if not mention.noun.quoted):
        is_vague = not (
            noun.article or _kind(noun.text) or _is_plural(noun) or noun.text == SPEAKER
        )
        if singular(noun.text) in _NOT_ROOMS or is_vague:
            raise ParseError(f'"{noun.text}" is not an object that can be found.', span=noun.span)
    return Restriction(link.relation, tuple(map(_thing, mentions)), link.hour, link.direct)


def _can_lead_a_search(said: Restriction, thing: Thing) -> bool:
    is_of_objects = thing.kind != "room" and said.anchors[0].kind not in ("speaker", "room")
    return is_of_objects and said.relation in _LEADING


def _is_plural(noun: Noun) -> bool:
    written = noun.text.lower().replace("-", " ").split()
    return not noun.quoted and singular(noun.text).split() != written


def _placed(noun: Noun, links: Sequence[Link]) -> Thing:
    room, in_house = _place([link.noun for link in links])
    name = noun.text if noun.quoted else _whole(noun.text)
    thing = Thing(
        Name(name, noun.span),
        "room" if is_room(name) else None,
        room,
        in_house,
        color=noun.color,
        looks=noun.looks,
        superlative=noun.superlative,
        article=noun.article,
        plural=_is_plural(noun),
        quoted=noun.quoted,
        placed=bool(links),
    )
    if noun.quoted:
        return thing
    if name == SPEAKER or singular(name) == "room" or name in HOUSE_NAMES:
        return evolve(thing, kind="speaker" if name == SPEAKER else "room")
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
    if canonical(name) in _VAGUE:
        return f'"{name}" is not the name of a room or an object.'
    return misspelling_in(name)


@lru_cache(maxsize=4096)
def _not_a_room(name: str) -> str | None:
    if is_room(name):
        return misspelling_in(name)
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
