"""What a description claims of rooms, objects and colours, read from its words alone."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from mteqa.dsl.lexicon import canonical, is_known, is_room, matches
from mteqa.dsl.vocabulary import ANYTHING, NO_CATEGORY, STRUCTURE
from mteqa.worlds.house.annotations import House, Item
from mteqa.worlds.house.colors import COLORS, color_name

KINDS = ROOM, OBJECT, COLOR = ("room", "object", "color")
_DENIAL = re.compile(r"\b(?:no|not|without|neither|nor)\b.*")
_NOT_THINGS = frozenset({*STRUCTURE, *NO_CATEGORY, *ANYTHING, "light", "picture", "area", "space"})
"""The last are seldom objects in a description: "natural light", "the first picture"."""
_SIZES = ("large", "small", "big", "tall", "low", "wooden", "long", "round", "colored", "coloured")
_WITHIN = re.compile(r"(?:in|of|inside) (?:the |a |an |its |their )?(?:\w+ )?$")
Name = tuple[int, int, str]
"""Where it starts and ends among a sentence's words."""


class Claim(NamedTuple):
    kind: str
    name: str
    color: str | None = None
    room: str | None = None
    """Where its sentence puts it, if that can be told."""


def _named(words: list[str]) -> Iterator[Name]:
    """The longest wins."""
    at = 0
    while at < len(words):
        spans = ((at + size, " ".join(words[at : at + size])) for size in (3, 2, 1))
        end, name = next(
            ((end, canonical(text)) for end, text in spans if is_known(text)), (at + 1, "")
        )
        if name and name not in _NOT_THINGS and words[at:end] not in (["orange"], ["pictures"]):
            yield at, min(end, len(words)), name
        at = end


def _follows(words: list[str], thing: Name, room: Name) -> bool:
    """As the room does in "a sofa in the hall"."""
    return thing[1] <= room[0] and bool(_WITHIN.match(" ".join([*words[thing[1] : room[0]], ""])))


def _room_of(words: list[str], thing: Name, names: list[Name]) -> str | None:
    """Of several: the next, in "a bed and a sofa in the hall"; or else the last, in "the hall has
    a sofa". A room in a list, as in "a hall, a kitchen and a piano", holds nothing."""
    rooms = [name for name in names if is_room(name[2])]
    if len({name for *_, name in rooms}) == 1:
        return rooms[0][2]
    things = [name for name in names if name not in rooms]
    closing = [room for room in rooms if any(_follows(words, each, room) for each in things)]
    if (
        after := next((mention for mention in rooms if mention[0] > thing[0]), None)
    ) in closing and after:
        return after[2]
    if (
        before := next((mention for mention in reversed(rooms) if mention[0] < thing[0]), None)
    ) is None:
        return None
    listed = words[before[1]] in (",", "and", "or") and "in" not in words[: before[0]][-2:]
    return None if listed or before in closing else before[2]


def _color_of(words: list[str], start: int, end: int) -> str | None:
    """As in "a red sofa", "a red wooden chair" and "the sofa (in the hall) is red"."""
    before = [word for word in words[max(0, start - 2) : start] if word not in _SIZES][-1:]
    after = words[end + 1 : end + 2] if words[end : end + 1] in (["is"], ["are"]) else []
    return next((each for each in map(color_name, before + after) if each in COLORS), None)


def claims_in(text: str) -> list[Claim]:
    """Each once, in order. What follows a "no" or a "without" in its sentence claims nothing."""
    claims, rooms = list[Claim](), list[str]()
    for sentence in re.split(r"[.!?;\n]+", text.lower()):
        words = re.findall(r"[^\W\d_]+|,", _DENIAL.sub("", sentence))
        names = list(_named(words))
        places = [name for name in names if is_room(name[2])]
        if places or words[:1] != ["it"] or len(rooms) != 1:  # Or "it" is that room.
            rooms = list(dict.fromkeys(name for *_, name in places))
        claims += [Claim(ROOM, room) for room in rooms]
        for thing in (name for name in names if name not in places):
            (start, end, name), within = thing, next(iter(rooms), None)
            within = _room_of(words, thing, names) if places else within
            end = next((place[1] for place in places if _follows(words, thing, place)), end)
            claims.append(Claim(OBJECT, name, None, within))
            if color := _color_of(words, start, end):
                claims.append(Claim(COLOR, name, color, within))
    return list(dict.fromkeys(claims))


def _witnesses(claim: Claim, house: House) -> list[Item]:
    kinds = matches(claim.name, {item.category for item in house.objects})
    types = {room.type for room in house.rooms}
    rooms = types if claim.room is None else matches(claim.room, types)
    return [
        item
        for item in house.objects
        if item.category in kinds
        and house.rooms[item.room].type in rooms
        and (claim.color is None or (item.has_color and claim.color == item.color))
    ]


def check_claims(text: str, house: House) -> dict[str, object]:
    """A claim about an object is true only in the room that its sentence names. Recall is of the
    house's types of room, its categories, and its pairs of a colour and a category."""
    claims, types = claims_in(text), {room.type for room in house.rooms}
    meant: dict[Claim, set[object]] = {
        claim: set(matches(claim.name, types))
        if claim.kind == ROOM
        # A general word, such as "table", names one category and not all that it covers.
        else set(
            sorted({(item.category, claim.color) for item in _witnesses(claim, house)}, key=str)[:1]
        )
        for claim in claims
    }
    totals: tuple[set[Any], ...] = (
        types,
        {item.category for item in house.objects},
        {(item.category, item.color) for item in house.objects if item.has_color},
    )
    found: dict[str, object] = {"claims": len(claims), "precision": _share(list(meant.values()))}
    for kind, total in zip(KINDS, totals, strict=True):
        own = [things for claim, things in meant.items() if claim.kind == kind]
        found[f"{kind}_precision"] = _share(own)
        found[f"{kind}_recall"] = len(set().union(*own)) / len(total) if total else None
    wrong = (claim for claim, things in meant.items() if not things)
    return found | {"false_claims": [_in_words(each) for each in wrong]}


def _share(supports: list[set[object]]) -> float | None:
    return sum(map(bool, supports)) / len(supports) if supports else None


def _in_words(claim: Claim) -> str:
    return " ".join(filter(None, (claim.color, claim.name, claim.room and f"in the {claim.room}")))


def objects_named(text: str) -> list[str]:
    return list(dict.fromkeys(each.name for each in claims_in(text) if each.kind == OBJECT))


def name_overlap(text: str, house: House) -> float:
    """Matched names over all names, of the description's objects and the house's categories."""
    named, left, matched = objects_named(text), {item.category for item in house.objects}, 0
    total = len(named) + len(left)
    for name in sorted(named, key=lambda each: each not in left):
        if own := matches(name, left):
            left, matched = left - {own[0]}, matched + 1
    return matched / max(1, total - matched)
