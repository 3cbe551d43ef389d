"""Questions about all the objects of a kind: whether there are any, and how many."""

from __future__ import annotations

from functools import partial
from itertools import pairwise

from attrs import evolve

from mteqa.dsl.draft import Draft
from mteqa.dsl.forms import QuestionForm, Thing
from mteqa.dsl.names import is_mass_noun
from mteqa.dsl.program import Ref
from mteqa.dsl.types import COLOR


def _exists(draft: Draft, thing: Thing) -> Ref:
    return draft.add("exists", draft.visit_all(thing))


def _count(draft: Draft, thing: Thing) -> Ref:
    if thing.kind == "room":
        raise draft.refusal(thing, "Only objects can be counted, and not rooms.")
    return draft.add("count", draft.visit_all(thing))


def _existence(draft: Draft) -> Ref:
    """A relation after the last of several is theirs too: "an egg or an apple in the fridge"."""
    *others, last = draft.things
    for before, thing in pairwise(draft.things):
        # "On the bed or the sofa", and "a red sofa or bed".
        anchor = before.relation and (thing.article == "the" or not thing.relation)
        if anchor or (before.color and not (thing.article or thing.color)):
            message = f'It is not clear what "{draft.words[-1]}" joins. Ask two whole questions.'
            raise draft.refusal(thing, message)
    shared = {"relation": last.relation, "anchor": last.anchor}
    first, *rest = [*(each if each.placed else evolve(each, **shared) for each in others), last]  # type: ignore[arg-type]
    answer = _exists(draft, first)
    for thing in rest:
        answer = draft.join(draft.words[-1], answer, partial(_exists, draft, thing))
    return answer


def _counting(draft: Draft) -> Ref:
    [thing] = draft.things
    color = next((word for word in draft.words if word in COLOR.words), None)
    if color and thing.color:
        raise draft.refusal(thing, "An object has one color.")
    return _count(draft, evolve(thing, color=color or thing.color))


def _both_sides(draft: Draft, first: Thing, second: Thing) -> tuple[Thing, Thing]:
    """The two sets that are compared, with whatever the shorter side leaves to be understood."""
    if _names_a_place(second):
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
    if first.relation and not second.placed:
        return first, evolve(second, relation=first.relation, anchor=first.anchor)
    if second.relation and not first.placed:
        return evolve(first, relation=second.relation, anchor=second.anchor), second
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
    return evolve(
        thing,
        room=model.room,
        in_house=model.in_house,
        relation=model.relation,
        anchor=model.anchor,
    )


def _compare_counts(draft: Draft) -> Ref:
    words, things = draft.words, draft.things
    if len(things) == 2:
        things = _both_sides(draft, *things)
    counts = [*(_count(draft, each) for each in things), *(int(w) for w in words if w.isdigit())]
    if "more" in words or "fewer" in words:
        return draft.add("compare", *counts, "bigger" if "more" in words else "smaller")  # type: ignore[arg-type]
    if "at" in words:
        beyond = "smaller" if "least" in words else "bigger"
        return draft.add("not", draft.add("compare", *counts, beyond))  # type: ignore[arg-type]
    return draft.add("equal", *counts)  # type: ignore[arg-type]


SET_FORMS = (
    QuestionForm(
        "existence",
        'existence: "is" "there" thing (("and" thing)+ | ("or" thing)+)?',
        _existence,
        ("Is there a red chair in the kitchen?", "Is there an egg in the fridge?"),
        ("find", "see"),
    ),
    QuestionForm(
        "counting",
        """
        counting: "how" "many" thing _counted?
        _counted: ("is" "there" | "there" "is") (place | link)*
                | "is" (COLOR_WORD | (place | link)+)
        """,
        _counting,
        ("How many chairs are in the dining room?",),
        ("count", "number"),
    ),
    QuestionForm(
        "compare_counts",
        """
        compare_counts: "is" "there" ("more" | "fewer") (thing "than" | "than" NUMBER) thing
                      | "is" "there" ("exactly" | "at" ("least" | "most"))? NUMBER thing
        """,
        _compare_counts,
        ("Are there more chairs than stools?", "Are there at least two pillows on the bed?"),
    ),
)
