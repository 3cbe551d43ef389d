"""Questions about all the objects of a kind: whether there are any, and how many."""

from __future__ import annotations

from functools import partial
from itertools import pairwise

from attrs import evolve

from mteqa.dsl.draft import Draft
from mteqa.dsl.forms import QuestionForm, Thing
from mteqa.dsl.program import Ref
from mteqa.dsl.types import COLOR


def _exists(draft: Draft, thing: Thing) -> Ref:
    return draft.add("exists", draft.visit_all(thing))


def _count(draft: Draft, thing: Thing) -> Ref:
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


def _compare_counts(draft: Draft) -> Ref:
    words, things = draft.words, draft.things
    if len(things) == 2 and things[1].relation and not things[0].placed:
        things = evolve(things[0], relation=things[1].relation, anchor=things[1].anchor), things[1]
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
