"""Questions about one object: EQA-v1's four types, its measures, and what is said of it."""

from __future__ import annotations

from functools import partial

from attrs import evolve

from mteqa.dsl.draft import Draft, relations_of
from mteqa.dsl.forms import QuestionForm, Thing
from mteqa.dsl.names import possible_claim
from mteqa.dsl.program import Name, Ref
from mteqa.dsl.types import COLOR

_RELATIONS = ("on", "in", "above", "below", "next_to")
_MEASURES = {"tall": "height", "wide": "width", "big": "size"}


def _attribute(draft: Draft) -> Ref:
    named = (_MEASURES.get(word, word) for word in draft.words)
    return draft.read(
        draft.things[0], next(w for w in named if w in ("color", *_MEASURES.values()))
    )


def _location(draft: Draft) -> Ref:
    """Whoever names the room and asks where is asking for the place within that room."""
    [thing] = draft.things
    target = draft.visit_object(thing)
    if "where" in draft.words and (thing.room or (thing.anchor and thing.anchor.room)):
        return draft.add("place_of", target)
    room = draft.add("room_of", target)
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
    if thing.plural and thing.relation in _RELATIONS and not thing.superlative:
        return draft.add("categories", draft.visit_all(thing))
    return draft.read(thing, "category")


def _distance(draft: Draft) -> Ref:
    return draft.add("distance", *(draft.read(thing, "position") for thing in draft.things))


def _claim(draft: Draft) -> Ref:
    """What comes last is what is asked: "is the mug red", "is the mug on the table"."""
    [thing], every = draft.things, "all" in draft.words
    draft.require_plain_name(thing)
    if not (thing.quoted or thing.indefinite) and (word := possible_claim(thing.name.text)):
        message = f'Cannot read "{word}" here. If it is part of a name, put the name in quotes.'
        raise draft.refusal(thing, message)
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
            return _related(draft, "all", draft.visit_all(alone), thing)
        if not (thing.indefinite or thing.anchor.indefinite or thing.anchor.plural):
            return _related(draft, "relate", draft.visit_object(alone), thing)
    return draft.add("exists", draft.visit_all(thing))


def _related(draft: Draft, op: str, subject: Ref, thing: Thing) -> Ref:
    """Whether the subject stands to the thing's anchor in any relation that its word can mean."""
    anchor, (usual, *others) = draft.visit_anchor(thing), relations_of(thing)
    answer = draft.add(op, subject, usual, anchor)
    for relation in others:
        answer = draft.join("or", answer, partial(draft.add, op, subject, relation, anchor))
    return answer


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
