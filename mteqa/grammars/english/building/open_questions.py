"""The rules of questions that begin with "how", "what", "which" or "where"."""

from __future__ import annotations

from functools import partial, reduce

from attrs import evolve, frozen

from mteqa.dsl.forms import SUPERLATIVES
from mteqa.dsl.lexicon import canonical, is_known, singular
from mteqa.dsl.vocabulary import ANYTHING, NO_CATEGORY
from mteqa.errors import Span
from mteqa.grammars.english.building.parts import Parts
from mteqa.grammars.english.building.polar import held, seen
from mteqa.grammars.english.building.values import Candidates, Comparative, Headings
from mteqa.grammars.english.lexicon import NOT_GOING_THERE, PURPOSES
from mteqa.grammars.english.logical_form import (
    Arithmetic,
    Attribute,
    Count,
    Direction,
    Form,
    Fullest,
    Identity,
    Link,
    Location,
    Mention,
    Noun,
    OneOf,
    Outline,
    Winner,
)
from mteqa.grammars.english.things import is_a_place, names_a_place
from mteqa.grammars.english.tokens import NAME

UNSAID = Mention(Noun("", Span(1, 1)))
"""Stands for a thing that an earlier sentence has named, as in "... How many are there?"."""


@frozen
class Goal:
    """Where one must go in order to do something."""

    place: Mention


def _counted(things: Mention, parts: Parts) -> Count:
    """With what the question goes on to say of them: "... are red", "... are on the desk"."""
    if color := parts.meaning("COLOR_WORD"):
        if things.noun.color:
            raise parts.refusal("An object has one color.", "COLOR_WORD")
        things = evolve(things, noun=evolve(things.noun, color=color))
    contained = tuple(Link("contains", each) for each in parts.all(Noun))
    return Count(things.then(parts.links + contained))


def how_many(parts: Parts) -> Form:
    if parts.meaning("AGGREGATE") not in (None, "total"):
        raise parts.refusal("A number of things is one number.", "AGGREGATE")
    if not parts.mentions and (parts.links or parts.has("COLOR_WORD")):
        raise parts.refusal("Say what is to be counted.")
    counts: list[Form] = [_counted(each, parts) for each in parts.mentions or (UNSAID,)]
    return reduce(partial(Arithmetic, "add"), counts)


def how_many_more(parts: Parts) -> Form:
    first, second = (_counted(mention, parts) for mention in parts.mentions)
    is_more = parts.meaning("MORE") == "bigger"
    return Arithmetic("subtract", *((first, second) if is_more else (second, first)))


def how_many_held(parts: Parts) -> Form:
    things, holder = parts.mentions
    return Count(held(things, holder, parts))


def how_many_seen(parts: Parts) -> Form:
    return Count(seen(parts.placed[0], parts))


def which_shape(parts: Parts) -> Form:
    offered = {word.meaning: word.text for word in parts.words if word.kind == "SHAPE"}
    if "oblong" not in offered or len(offered) < 2:
        raise parts.refusal("A box shows only whether a thing is longer than it is wide.", "SHAPE")
    oblong = offered.pop("oblong")
    # A box cannot tell round from square, so between those two no option is matched.
    other = next(iter(offered.values())) if len(offered) == 1 else "equal-sided"
    return OneOf(Outline(parts.mentions[0], oblong, other), (oblong, *offered.values()))


def how_big(parts: Parts) -> Form:
    return Attribute(parts.mentions[0], parts.meaning("MEASURED"))


def how_much(parts: Parts) -> Form:
    [(attribute, order)] = parts.all(Comparative)
    first, second = (Attribute(mention, attribute or "size") for mention in parts.mentions)
    return Arithmetic("subtract", *((first, second) if order == "bigger" else (second, first)))


def what_attribute(parts: Parts) -> Form:
    return Attribute(parts.mentions[0], parts.meaning("ATTRIBUTE"))


def contents(parts: Parts) -> Form:
    anything = Noun("object", parts.words[0].span, quoted=True)
    if parts.mentions:
        return Identity(held(Mention(anything), parts.mentions[0], parts), lists=True)
    links = parts.links or (Link("facing", parts.speaker),)
    return Identity(Mention(anything, links), lists=True)


def identity(parts: Parts) -> Form:
    return Identity(parts.mentions[0], lists=False)


def _require_a_kind(noun: Noun, parts: Parts) -> None:
    """An answer is a category, so "Which chair ...?" could only get the answer "chair"."""
    name = canonical(noun.text)
    is_general = name in ANYTHING | NO_CATEGORY or name == "room"
    if not is_general and (is_known(name) or " of " in name or parts.has("kind")):
        raise parts.refusal(f'The annotations do not say which or what kind of "{name}" one is.')


def which_thing(parts: Parts) -> Form:
    [things], superlative = parts.mentions, parts.meaning("SUPERLATIVE")
    _require_a_kind(things.noun, parts)
    if superlative:
        things = evolve(things, noun=evolve(things.noun, superlative=superlative))
    return Identity(things.then(parts.links), lists=not superlative)


def which_holds(parts: Parts) -> Form:
    rooms, things = parts.mentions
    if singular(rooms.noun.text) != "room":
        raise parts.refusal("Only a room can be picked out by what it holds.")
    if extreme := parts.meaning("EXTREME"):
        return Fullest(rooms, things, "fullest" if extreme == "most" else "emptiest")
    if rooms.noun.text == "room" and things.noun.article == "the":
        return Location(things, room_only=True)
    links = Link("contains", things.noun), *things.links
    return Identity(rooms.then(links), lists=True)


def which_of(parts: Parts) -> Form:
    listed = [each.mentions for each in parts.all(Candidates)]
    is_among_things = parts.has(NAME, "room") and not parts.has("of")
    is_open = parts.has("SUPERLATIVE", "RANKING") and not parts.has("of", "one")
    if len(listed) > 1 or (not listed and is_open and (is_among_things or parts.mentions)):
        raise parts.refusal("Say once which things are compared.")  # Or another rule reads it.
    candidates, span = listed[0] if listed else (), parts.words[0].span
    if parts.mentions:
        nearness = parts.meaning("RANKING") or parts.meaning("NEARNESS")
        order = "smaller" if nearness in ("nearest", "closer") else "bigger"
        return Winner(candidates, parts.mentions[0], order, span)
    if superlative := parts.meaning("SUPERLATIVE"):
        op, attribute, *_ = *SUPERLATIVES[superlative], "size"
        return Winner(candidates, attribute, "bigger" if op == "biggest" else "smaller", span)
    own, order = parts.first(Comparative) or parts.meaning("COMPARATIVE")
    return Winner(candidates, parts.meaning("ATTRIBUTE") or own or "size", order, span)


def location(parts: Parts) -> Form:
    return Location(parts.first(Mention) or UNSAID, room_only=parts.has("room"))


def deed(parts: Parts) -> Goal:
    verb, thing = parts.words[0].meaning, parts.first(Mention)
    if thing is None or (names_a_place(thing.noun) and verb in ("exit", "leave")):
        if verb not in PURPOSES:
            raise parts.refusal(f'It is not clear where one goes to "{verb}".')
        return Goal(Mention(Noun(PURPOSES[verb], parts.words[0].span, article="a")))
    usual = PURPOSES.get(f"{verb}:{singular(thing.noun.text)}")
    if not (usual or verb in NOT_GOING_THERE or parts.has("PUT")):
        return Goal(thing)
    # "... wash my dishes in the sink" says where.
    if thing.links and thing.links[0].relation in ("in", "on") and not is_a_place(thing.links[0]):
        return Goal(Mention(thing.links[0].noun, thing.links[1:]))
    if usual is None or thing.links:
        raise parts.refusal(f'It is not clear where one goes to "{verb}" that.')
    return Goal(Mention(Noun(usual, thing.noun.span, article="a")))


def wish(parts: Parts) -> Goal:
    return parts.all(Goal)[0]


def which_way(parts: Parts) -> Form:
    goal = parts.first(Goal)
    thing = goal.place if goal else parts.first(Mention) or UNSAID
    if parts.has("side") and not goal and any(link.relation == "on" for link in thing.links):
        raise parts.refusal("That may be a side of the speaker, or of what it is on.", "side")
    is_any = thing.noun.article != "the"
    if offered := parts.first(Headings):
        return offered.asked_of(thing, is_any)
    scheme = "clock" if parts.has("clock", "o'clock") else "sides" if parts.has("side") else "ways"
    return Direction(thing, scheme, is_any=is_any)
