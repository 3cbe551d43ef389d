"""The rules of questions that begin with a verb. Most have the answer yes or no."""

from __future__ import annotations

from attrs import evolve

from mteqa.dsl.forms import SPEAKER
from mteqa.errors import ParseError
from mteqa.grammars.english.building.descriptions import relation_in
from mteqa.grammars.english.building.parts import Parts
from mteqa.grammars.english.building.values import Comparative, Headings, Options
from mteqa.grammars.english.logical_form import (
    AllAlike,
    Amount,
    Arithmetic,
    Attribute,
    Claim,
    Comparison,
    Count,
    Exists,
    Form,
    Link,
    Mention,
    Nearer,
    OneOf,
    Parity,
    Winner,
)
from mteqa.grammars.english.things import is_a_place, names_a_place

_ALSO_UNCOUNTED = ("light", "glass", "iron", "room")
"""Without an article, as in "Is there light?", none of these means the thing of that name."""


def claim(parts: Parts) -> Form:
    subject, every = parts.mentions[0], parts.has("all")
    if parts.has("facing"):
        if subject.noun.text != SPEAKER:
            raise parts.refusal("Which way a thing faces is not annotated.", "facing")
        return Exists((parts.mentions[1].then((Link("facing", subject.noun),)),))
    if offered := parts.first(Options):
        [subject] = parts.placed
        if offered.kind != "COLOR_WORD":
            raise parts.refusal("Only a number is odd or even.")
        if len(offered.words) > 1:
            return OneOf(Attribute(subject, "color"), offered.words)
        return Claim(subject, color=offered.words[0], every=every)
    # A room says where the subject is to be found. It is what is asked only if nothing else is.
    if is_a_place(parts.links[0]) and (subject.links or not all(map(is_a_place, parts.links))):
        raise parts.refusal(f"Say what is asked of the {subject.noun.text}.")
    return Claim(subject, parts.links, every=every)


def same_color(parts: Parts) -> Form:
    attribute = parts.meaning("ATTRIBUTE")
    if attribute != "color":
        raise parts.refusal("Two measures are never quite equal. Ask which is bigger.", "ATTRIBUTE")
    if parts.has("all"):
        return AllAlike(parts.mentions[0], attribute)
    first, second = (Attribute(each, attribute) for each in parts.placed)
    return Comparison(first, second, "equal")


def compare_size(parts: Parts) -> Form:
    [(attribute, order)], named = parts.all(Comparative), parts.meaning("ATTRIBUTE")
    if named == "color" or (attribute and named and attribute != named):
        raise parts.refusal("That is not what this comparison compares.", "ATTRIBUTE")
    sides: list[Form] = [Attribute(each, attribute or named or "size") for each in parts.placed]
    first, second = sides + list(parts.forms)
    return Comparison(first, second, order)


def has_bigger(parts: Parts) -> Form:
    return compare_size(Parts((*parts, Comparative(*parts.meaning("COMPARATIVE")))))


def compare_distance(parts: Parts) -> Form:
    x, y, z = spoken = parts.placed
    kinds = [word.kind for word in parts.words]
    than, order = kinds.index("than"), parts.meaning("NEARNESS")
    if not {"to", "from"} & set(kinds[than:]):
        return Nearer(x, y, z, order, spoken)  # X closer to Y than Z (is)
    if not {"to", "from"} & set(kinds[:than]):
        return Nearer(x, z, y, order, spoken)  # X closer than Y to Z
    return Nearer(y, x, z, order, spoken)  # X closer to Y than to Z


def compare_measures(parts: Parts) -> Form:
    first, second, *_ = *parts.forms, None
    if second is None:  # "... than that of the sofa"
        if not isinstance(first, Attribute | Count):
            raise parts.refusal('It is not clear what "that" stands for.', "that")
        second = evolve(first, of=parts.mentions[0])
    assert first is not None
    order = parts.meaning("MORE") or (parts.meaning("COMPARATIVE") or (None, "equal"))[1]
    return Comparison(first, second, order)


def measure_is(parts: Parts) -> Form:
    value, offered = parts.forms[0], parts.first(Options)
    if offered is None:
        return Comparison(value, parts.forms[1], "equal")
    if offered.kind == "PARITY":
        return _parity(value, offered, parts)
    if not (isinstance(value, Attribute) and value.name == "color"):
        raise parts.refusal("That has no color.")
    if len(offered.words) > 1 or value.over:
        return OneOf(value, offered.words)
    return Claim(value.of, color=offered.words[0])


def _parity(count: Form, offered: Options, parts: Parts) -> Form:
    if len(offered.words) > 1:
        return Parity(count)
    return _leaves(count, 2, int(offered.words == ("odd",)), parts)


def _leaves(count: Form, divisor: float, rest: int, parts: Parts) -> Form:
    span = next(iter(parts.words)).span if parts.words else None
    remainder = Arithmetic("remainder", count, Amount(divisor, None, span))
    return Comparison(remainder, Amount(rest, None, span), "equal")


def count_parity(parts: Parts) -> Form:
    [offered] = parts.all(Options)
    if offered.kind != "PARITY":
        raise parts.refusal("A number has no color.")
    return _parity(Count(parts.mentions[0]), offered, parts)


def multiple_of(parts: Parts) -> Form:
    return _leaves(parts.forms[0], parts.meaning("NUMBER"), 0, parts)


def compare_counts(parts: Parts) -> Form:
    first, *others = parts.mentions
    if not others:
        second = Mention(first.noun, parts.links)  # "... than in the hall"
    elif first.links and names_a_place(others[0].noun):
        second = Mention(first.noun, _held_by(others[0], parts))  # "... than the hall"
    else:
        second = others[0]
    return Comparison(Count(first), Count(second), parts.meaning("MORE"))


def count_is(parts: Parts) -> Form:
    if parts.has("or"):
        numbers = tuple(word.text for word in parts.words if word.kind == "NUMBER")
        return OneOf(Count(parts.mentions[0]), numbers)
    return _quantified(parts.mentions[0], parts)


def _quantified(things: Mention, parts: Parts) -> Form:
    extreme = parts.meaning("EXTREME")
    order = f"at_{extreme}" if extreme else parts.meaning("MORE") or "equal"
    number = Amount(parts.meaning("NUMBER"), None, things.noun.span)
    return Comparison(Count(things), number, order)


def _held_by(holder: Mention, parts: Parts) -> tuple[Link, ...]:
    """The links of what a room or an object has. A table has what is on it, and a fridge what is in
    it, which `relations_of` settles."""
    if holder.noun.text == SPEAKER:
        return ()
    relation = "contained_by" if parts.has("contain", "hold") else "held_by"
    if parts.has("it"):
        relation = relation_in(parts) or "in"
    elif names_a_place(holder.noun):
        relation = "in"
    return Link(relation, holder.noun), *holder.links


def held(things: Mention, holder: Mention, parts: Parts) -> Mention:
    """ "The chair has a cushion" may be said of a part of it, so that is refused."""
    links = _held_by(holder, parts)
    if links and links[0].relation == "held_by":
        fix = f'Ask what is "on" or "in" the {holder.noun.text}.'
        raise parts.refusal(f"What an object has may be a part of it. {fix}", "have")
    return things.then(links)


def holds(parts: Parts) -> Form:
    holder, things = parts.mentions
    things = held(things, holder, parts)
    return _quantified(things, parts) if parts.has("NUMBER") else Exists((things,))


def holds_more(parts: Parts) -> Form:
    holder, things, *others = parts.mentions
    first = things.then(_held_by(holder, parts))
    if others and names_a_place(others[0].noun):
        second = things.then(_held_by(others[0], parts))
    else:
        second = others[0] if others else Mention(things.noun, parts.links)
    return Comparison(Count(first), Count(second), parts.meaning("MORE"))


def existence(parts: Parts) -> Form:
    for noun in (mention.noun for mention in parts.mentions):
        if noun.text in _ALSO_UNCOUNTED and noun.article is None:
            raise ParseError(
                f'That is not annotated. For the object, say "a {noun.text}".', span=noun.span
            )
    return Exists(parts.mentions, "and" if parts.has("and") else "or")


def purpose(_: Parts) -> None:
    """A chair to sit on is a chair."""


def seen(things: Mention, parts: Parts) -> Mention:
    """Those that the speaker sees or reaches. In a room that is named, all can be seen."""
    if parts.has("see") and any(
        is_a_place(link) and link.noun.text != "room" for link in things.links
    ):
        return things
    return things.then((Link("in_sight" if parts.has("see") else "near", parts.speaker),))


def can_see(parts: Parts) -> Form:
    return Exists((seen(parts.mentions[0], parts),))


def was_put(parts: Parts) -> Form:
    """Only the house as it stands is known, so it asks whether the thing is there now."""
    if not parts.mentions[0].links:
        raise parts.refusal("Say where.", "PUT")
    return Exists(parts.mentions)


def bigger_of_two(parts: Parts) -> Form:
    [(attribute, order)] = parts.all(Comparative)
    return Winner(parts.mentions, attribute or "size", order, parts.words[0].span)


def nearer_of_two(parts: Parts) -> Form:
    anchor, *candidates = parts.mentions
    order = "smaller" if parts.meaning("NEARNESS") == "closer" else "bigger"
    return Winner(tuple(candidates), anchor, order, parts.words[0].span)


def which_heading(parts: Parts) -> Form:
    [offered] = parts.all(Headings)
    return offered.asked_of(parts.mentions[0])
