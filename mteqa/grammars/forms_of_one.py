"""Questions about one object: EQA-v1's four types, its measures, and what is said of it."""

from __future__ import annotations

from attrs import evolve

from mteqa.dsl.draft import Draft
from mteqa.dsl.forms import QuestionForm
from mteqa.dsl.program import Name, Ref
from mteqa.dsl.types import COLOR

_MEASURES = {"tall": "height", "wide": "width", "big": "size"}


def _attribute(draft: Draft) -> Ref:
    named = (_MEASURES.get(word, word) for word in draft.words)
    return draft.read(
        draft.things[0], next(w for w in named if w in ("color", *_MEASURES.values()))
    )


def _location(draft: Draft) -> Ref:
    room = draft.add("room_of", draft.visit_object(draft.things[0]))
    return draft.add("query", room, "category")


def _neighbours(draft: Draft) -> Ref:
    if not draft.things:
        return draft.add("categories", draft.add("find_all", Name("object"), draft.add("here")))
    [thing], word = draft.things, draft.words[2]
    anything = evolve(
        thing, name=Name("object"), kind=None, quoted=True, color=None, superlative=None
    )
    if word == "in" and thing.kind == "room":
        if thing.placed or thing.color or thing.superlative:
            raise draft.refusal(thing, "A room can be picked out only by its name.")
        wanted = evolve(anything, room=thing.name)
    else:
        relation = "next_to" if word in ("next", "beside") else word
        wanted = evolve(anything, room=None, relation=relation, anchor=thing)
    return draft.add("categories", draft.visit_all(wanted))


def _identity(draft: Draft) -> Ref:
    [thing] = draft.things
    if not (thing.superlative or thing.relation or thing.color):
        raise draft.refusal(
            thing, f"Say what is asked of the {thing.name.text}, such as its color."
        )
    return draft.read(thing, "category")


def _distance(draft: Draft) -> Ref:
    return draft.add("distance", *(draft.read(thing, "position") for thing in draft.things))


def _claim(draft: Draft) -> Ref:
    """What comes last is what is asked: "is the mug red", "is the mug on the table"."""
    [thing], every = draft.things, "all" in draft.words
    draft.require_plain_name(thing)
    if color := next((word for word in draft.words if word in COLOR.words), None):
        if every or thing.indefinite or (thing.plural and not _is_one(thing.name.text)):
            op = "any" if thing.indefinite and not every else "all"
            return draft.add(op, draft.visit_all(thing), "color", color)
        return draft.add("equal_color", draft.read(thing, "color"), color)
    if (
        not thing.placed
        or thing.relation in ("nearest", "farthest")
        or (every and not thing.anchor)
    ):
        raise draft.refusal(thing, f"Say what is asked of the {thing.name.text}.")
    alone = evolve(thing, relation=None, anchor=None)
    if thing.anchor and thing.relation:
        if every:
            members = draft.visit_all(alone)
            return draft.add("all", members, thing.relation, draft.visit_anchor(thing))
        if not (thing.indefinite or thing.anchor.indefinite or thing.anchor.plural):
            subject = draft.visit_object(alone)
            return draft.add("relate", subject, thing.relation, draft.visit_anchor(thing))
    return draft.add("exists", draft.visit_all(thing))


def _is_one(name: str) -> bool:
    """Some things have a plural name."""
    return name in ("stairs", "blinds", "boots", "headphones")


ONE_THING_FORMS = (
    QuestionForm(
        "attribute",
        """
        attribute: "what" "color" "is" thing
                 | "what" "is" "the"? ("color" | "height" | "width" | "size") "of" thing
                 | "how" ("tall" | "wide" | "big") "is" thing
        """,
        _attribute,
        ("What color is the sofa in the living room?", "How tall is the fridge?"),
        ("made", "material", "heavy", "shape"),
    ),
    QuestionForm(
        "location",
        'location: ("what" "room" | "where") "is" thing "located"?',
        _location,
        ("What room is the piano located in?",),
    ),
    QuestionForm(
        "neighbours",
        """
        neighbours: "what" "is" (_relation | "in") thing
                  | "what" "is" ("in" "this" "room" | ("in" | "around")? "here" | "nearby")
        """,
        _neighbours,
        ("What is next to the bed in the bedroom?", "What is on the desk?"),
        ("behind", "front"),
    ),
    QuestionForm(
        "identity",
        'identity: "what" "is" thing',
        _identity,
        ("What is the biggest object on the desk?",),
    ),
    QuestionForm(
        "how_far",
        'how_far: "how" "far" "away"? "is" thing "from" thing',
        _distance,
        ("How far is the sofa from the television?",),
    ),
    QuestionForm(
        "claim",
        'claim: "is" ("all" "of"?)? thing (COLOR_WORD place?)?',
        _claim,
        (
            "Is the lamp on the desk?",
            "Is the sofa red?",
            "Are all the chairs in the kitchen brown?",
        ),
    ),
)
