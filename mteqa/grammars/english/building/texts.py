"""The rules of a whole text: a question, with the situation in which it is asked."""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

from attrs import evolve, frozen

from mteqa.errors import ParseError
from mteqa.grammars.english.building.open_questions import UNSAID, Goal
from mteqa.grammars.english.building.parts import Parts
from mteqa.grammars.english.logical_form import (
    Count,
    Direction,
    Form,
    Joined,
    Link,
    Location,
    Mention,
    OneOf,
    Question,
    Stance,
    mentions_in,
)
from mteqa.grammars.english.things import names_a_place

_TURNS = {"left": 90, "back": 180, "right": 270, "front": 0}


@frozen
class Situation:
    stances: tuple[Stance, ...]
    places: tuple[Link, ...]


class Topic(NamedTuple):
    things: Mention


class Unit(NamedTuple):
    name: str


def standing(parts: Parts) -> Stance | Link:
    [where] = parts.mentions
    if names_a_place(where.noun) and not where.links:
        return Link("in", where.noun)
    return Stance(at=where)


def facing(parts: Parts) -> Stance:
    return Stance(facing=parts.mentions[0])


def sighting(_: Parts) -> None:
    """ "... and there is a lamp on my left" follows from the house, and so adds nothing."""


def turning(parts: Parts) -> Stance:
    side = parts.meaning("SIDE") or "back"
    if side not in _TURNS or (parts.meaning("GO") not in ("turn", "turned", "look", "face")):
        raise parts.refusal("The speaker can turn left, right or around, but cannot move.")
    if parts.meaning("GO") == "look" and parts.has("around"):
        raise parts.refusal("Say which way.", "around")
    return Stance(turn=_TURNS[side])


def situation(parts: Parts) -> Situation:
    if not (parts.all(Stance) or parts.has("me")):
        raise parts.refusal("Say what is asked.")  # The rule `place` reads it.
    return Situation(parts.all(Stance), parts.links)


def topic(parts: Parts) -> Topic:
    return Topic(parts.mentions[0])


def unit(parts: Parts) -> Unit:
    return Unit(parts.meaning("UNIT"))


def clause(parts: Parts) -> Form:
    return parts.forms[0]


def asked(parts: Parts) -> Form:
    if len(parts.forms) == 1:
        return parts.forms[0]
    first, *others = (word for word in parts.words if word.kind in ("and", "or"))
    for other in (other for other in others if other.kind != first.kind):
        message = 'With both "and" and "or" it is not clear which comes first. Write a program.'
        raise ParseError(message, span=other.span)
    return Joined(first.kind, parts.forms, first.span)


def text(parts: Parts) -> Question:
    situations, units = parts.all(Situation), set(parts.all(Unit))
    if any(isinstance(a, Topic) and isinstance(b, Situation) for a, b in pairwise(parts)):
        raise ParseError("Say in a sentence of its own where you are.")  # It describes the topic.
    if len(units) > 1:
        raise ParseError("Give one unit.")
    return Question(
        form=_completed(parts.forms[0], parts),
        stance=_one_stance([stance for each in situations for stance in each.stances]),
        places=(*parts.links, *(place for each in situations for place in each.places)),
        unit=units.pop().name if units else None,
    )


def _completed(form: Form, parts: Parts) -> Form:
    """Takes what the question leaves unsaid from the sentence before it."""
    named = [each.things for each in parts.all(Topic)] + [each.place for each in parts.all(Goal)]
    wanted = [each for each in mentions_in(form) if each == UNSAID]
    if len(named) != len(wanted):
        why = "It is not clear what the first sentence has to do with the question."
        span = named[0].noun.span if named else None
        raise ParseError(why if named else "Say which thing is meant.", span=span)
    if not wanted:
        return form
    if isinstance(form, OneOf):
        return evolve(form, value=_completed(form.value, parts))
    if isinstance(form, Count) and parts.all(Topic):
        return Count(named[0])
    if isinstance(form, Location):
        return evolve(form, of=named[0])
    if isinstance(form, Direction) and parts.all(Goal):
        return evolve(form, of=named[0], is_any=named[0].noun.article != "the")
    raise ParseError("Say which thing is meant.")


def _one_stance(stances: list[Stance]) -> Stance:
    places = [stance.at for stance in stances if stance.at]
    sights = [stance.facing for stance in stances if stance.facing]
    for second in (*places[1:], *sights[1:]):
        raise ParseError("The speaker stands at one thing, and faces one.", span=second.noun.span)
    at, faced = next(iter(places), None), next(iter(sights), None)
    return Stance(at, faced, sum(stance.turn for stance in stances) % 360)
