"""The rules for amounts, and for lists of things, colours and directions."""

from __future__ import annotations

from typing import NamedTuple

from attrs import frozen

from mteqa.dsl.forms import SPEAKER
from mteqa.grammars.english.building.parts import Parts
from mteqa.grammars.english.logical_form import (
    Amount,
    Arithmetic,
    Attribute,
    Count,
    Direction,
    Distance,
    Form,
    Mention,
    Noun,
    OneOf,
)

_SCHEMES = {
    frozenset({"left", "right"}): "sides",
    frozenset({"front", "back"}): "ends",
    frozenset({"left", "right", "back"}): "thirds",
}


class Comparative(NamedTuple):
    attribute: str | None
    """None for "bigger" alone, which takes the attribute of what it compares."""
    order: str


@frozen
class Options:
    words: tuple[str, ...]
    kind: str


@frozen
class Candidates:
    mentions: tuple[Mention, ...]


class Heading(NamedTuple):
    side: str
    said: str
    anchor: Noun | None


@frozen
class Headings:
    """The directions that a question offers, as in "to my left, right, or back"."""

    offered: tuple[Heading, ...]

    def asked_of(self, thing: Mention, is_any: bool = False) -> Form:
        sides = frozenset(each.side for each in self.offered)
        scheme = _SCHEMES.get(sides, "quadrants" if "_" in "".join(sides) else "ways")
        nouns = (each.anchor for each in self.offered if each.anchor)
        anchor = next((Mention(noun) for noun in nouns if noun.text != SPEAKER), None)
        direction = Direction(thing, scheme, anchor, is_any)
        said = tuple(each.said for each in self.offered)
        is_whole = sides in _SCHEMES or (scheme == "quadrants" and len(sides) == 4)
        if is_whole and all(each.said == each.side.replace("_", "-") for each in self.offered):
            return direction
        return OneOf(direction, said)


def number_of(parts: Parts) -> Count:
    if parts.meaning("AGGREGATE") not in (None, "total"):
        raise parts.refusal("A number of things is one number.", "AGGREGATE")
    return Count(parts.mentions[0])


def attribute_of(parts: Parts) -> Attribute:
    over, superlative = parts.meaning("AGGREGATE"), parts.meaning("SUPERLATIVE")
    if superlative not in (None, "biggest", "smallest"):
        raise parts.refusal('Say "greatest" or "smallest" of an amount.', "SUPERLATIVE")
    over = over or (superlative and ("most" if superlative == "biggest" else "least"))
    return Attribute(parts.mentions[0], parts.meaning("ATTRIBUTE"), over)


def longest_side_of(parts: Parts) -> Attribute:
    if parts.meaning("SUPERLATIVE") not in ("longest", "biggest"):
        raise parts.refusal("Of an object's sides only the longest can be named.", "SUPERLATIVE")
    return Attribute(parts.mentions[0], "longest_side")


def how_far(parts: Parts) -> Distance:
    start, end, *_ = *parts.mentions, Mention(parts.speaker)
    return Distance(start, end)


def difference(parts: Parts) -> Arithmetic:
    return Arithmetic("difference", *parts.forms)


def difference_in(parts: Parts) -> Arithmetic:
    first, second = (Attribute(mention, parts.meaning("ATTRIBUTE")) for mention in parts.mentions)
    return Arithmetic("difference", first, second)


def sum_of(parts: Parts) -> Arithmetic:
    return Arithmetic("add", *parts.forms)


def amount(parts: Parts) -> Amount:
    return Amount(parts.meaning("NUMBER"), parts.meaning("UNIT"), parts.words[0].span)


def comparative(parts: Parts) -> Comparative:
    own, order = parts.meaning("COMPARATIVE") or (None, parts.meaning("MORE"))
    named = parts.meaning("ATTRIBUTE")
    if named == "color" or (own and named and own != named):
        raise parts.refusal("That is not what this comparison compares.", "ATTRIBUTE")
    return Comparative(named or own, order)


def options(parts: Parts) -> Options:
    offered = [word for word in parts.words if word.kind in ("COLOR_WORD", "PARITY")]
    if len({word.kind for word in offered}) > 1:
        raise parts.refusal("These cannot be answers to one question.")
    return Options(tuple(word.meaning for word in offered), offered[0].kind)


def things(parts: Parts) -> Candidates:
    return Candidates(parts.mentions)


def heading(parts: Parts) -> Heading:
    word = next(word for word in parts.words if word.kind in ("SIDE", "behind"))
    side = "back" if word.kind == "behind" else word.meaning
    return Heading(side, word.text.replace("_", "-"), parts.first(Noun))


def headings(parts: Parts) -> Headings:
    offered = parts.all(Heading)
    anchors = {each.anchor.text for each in offered if each.anchor}
    if len(anchors) > 1 or len({"_" in each.side for each in offered}) > 1:
        raise parts.refusal("These directions are not of one kind.", "or")
    return Headings(offered)
