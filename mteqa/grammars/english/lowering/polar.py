"""Questions whose answer is yes or no."""

from __future__ import annotations

from functools import partial
from typing import Any

from attrs import evolve

from mteqa.dsl.draft import relations_of
from mteqa.dsl.forms import RANKINGS, STARTING_ROOM, Thing
from mteqa.dsl.lexicon import ROOM_TYPES, canonical
from mteqa.dsl.names import possible_claim
from mteqa.dsl.program import Name, Ref
from mteqa.dsl.types import BOOL
from mteqa.dsl.units import UNITS
from mteqa.errors import ParseError
from mteqa.grammars.english import logical_form as lf
from mteqa.grammars.english.ellipsis import both_sides, require_same_kind, sharing_a_relation
from mteqa.grammars.english.lowering.scope import (
    Scope,
    is_several,
    lowered,
)
from mteqa.grammars.english.lowering.values import distance_to, origin_of
from mteqa.grammars.english.things import things_of


@lowered.register
def _exists(form: lf.Exists, scope: Scope) -> Ref:
    def exists(thing: Thing) -> Ref:
        return draft.add("exists", draft.visit_all(thing))

    draft, things = scope.draft, [scope.thing(each) for each in form.things]
    first, *rest = sharing_a_relation(draft, things, form.word)
    answer = exists(first)
    for thing in rest:
        answer = draft.join(form.word, answer, partial(exists, thing))
    return answer


@lowered.register
def _comparison(form: lf.Comparison, scope: Scope) -> Ref:
    draft, first, second = scope.draft, form.first, form.second
    if isinstance(first, lf.Count) and isinstance(second, lf.Count):
        sides = both_sides(draft, scope.thing(first.of), scope.thing(second.of))
        scope.things |= {id(first.of): sides[0], id(second.of): sides[1]}
    if isinstance(first, lf.Attribute) and isinstance(second, lf.Attribute):
        if first.name == "color" and form.order == "equal":
            return draft.add("equal_color", lowered(first, scope), lowered(second, scope))
        things = require_same_kind(
            draft, [scope.thing(side.of) for side in (first, second)], first.name
        )
        scope.things |= {id(first.of): things[0], id(second.of): things[1]}
    a, b = lowered(first, scope), lowered(second, scope)
    if isinstance(second, lf.Amount):
        _require_unit(scope.type_of(a), second)
    if form.order == "equal":
        return draft.add("equal", a, b)
    if form.order in ("at_least", "at_most"):
        beyond = "smaller" if form.order == "at_least" else "bigger"
        return draft.add("not", draft.add("compare", a, b, beyond))
    return draft.add("compare", a, b, form.order)


def _require_unit(kind: Any, amount: lf.Amount) -> None:
    if amount.unit not in UNITS.get(kind, (None,)):
        units = ", ".join(UNITS.get(kind, ())).replace("_", " ") or "no unit"
        raise ParseError(f"That is a {kind}, which is given in {units}.", span=amount.span)


@lowered.register
def _nearer(form: lf.Nearer, scope: Scope) -> Ref:
    draft = scope.draft
    thing, anchor, rival = (scope.thing(each) for each in (form.thing, form.anchor, form.rival))
    if scope.parts.closest_points or "speaker" in (thing.kind, anchor.kind, rival.kind):
        origin = origin_of(scope, anchor)
        a, b = (distance_to(scope, each, origin, anchor) for each in (thing, rival))
        return draft.add("compare", a, b, "smaller" if form.order == "closer" else "bigger")
    a, middle, b = (draft.read(each, "position") for each in (thing, anchor, rival))
    return draft.add("compare", middle, a, b, form.order)


@lowered.register
def _all_alike(form: lf.AllAlike, scope: Scope) -> Ref:
    """They all are if they are all like the one that is nearest to hand."""
    draft, members = scope.draft, scope.draft.visit_all(scope.thing(form.things))
    one = draft.add("nearest", members, draft.viewpoint(needs_heading=False))
    return draft.add("all", members, form.attribute, draft.add("query", one, form.attribute))


@lowered.register
def _claim(form: lf.Claim, scope: Scope) -> Ref:
    draft, subject = scope.draft, scope.thing(form.subject)
    if subject.kind == "speaker":
        return _claim_of_speaker(scope, form, subject)
    if subject.kind == "room":
        raise draft.refusal(subject, f'"{subject.name.text}" is a room, but this needs an object.')
    draft.require_plain_name(subject)
    if not (subject.quoted or subject.indefinite) and (word := possible_claim(subject.name.text)):
        message = f'Cannot read "{word}" here. If it is part of a name, put the name in quotes.'
        raise draft.refusal(subject, message)
    if form.color is None:
        return _claim_of_place(scope, form, subject)
    if form.every or subject.indefinite or is_several(subject):
        op = "any" if subject.indefinite and not form.every else "all"
        return draft.add(op, draft.visit_all(subject), "color", form.color)
    return draft.add("equal_color", draft.read(subject, "color"), form.color)


def _claim_of_place(scope: Scope, form: lf.Claim, subject: Thing) -> Ref:
    draft, noun = scope.draft, evolve(form.subject.noun, ranking=None)
    said = scope.alone(lf.Mention(noun, form.links))
    said = evolve(said, room=said.room or subject.room)
    if said.relation in RANKINGS or (form.every and not (said.anchor or said.restrictions)):
        raise draft.refusal(subject, f"Say what is asked of the {subject.name.text}.")
    anchors = [said.anchor] if said.anchor else []
    anchors += [anchor for restriction in said.restrictions for anchor in restriction.anchors]
    is_loose = any(anchor.indefinite or anchor.plural for anchor in anchors)
    if not form.every and (subject.indefinite or is_loose or not anchors):
        return draft.add("exists", draft.visit_all(scope.alone(form.subject.then(form.links))))
    if form.every or subject.plural or (is_several(subject) and said.restrictions):
        op, target = "all", draft.visit_all(subject)
    else:
        op, target = "relate", draft.visit_object(subject)
    tests = [
        partial(_passes, scope, op, target, said, restriction) for restriction in said.restrictions
    ]
    if said.anchor:
        tests.insert(0, partial(_is_related, scope, op, target, said))
    if op == "all" and not form.every:  # "The chairs are by it" is untrue where there are none.
        tests.insert(0, partial(draft.add, "exists", target))
    answer = tests[0]()
    for test in tests[1:]:
        answer = draft.join("and", answer, test)
    return answer


def _passes(scope: Scope, op: str, target: Ref, said: Thing, restriction: Any) -> Ref:
    test = scope.draft.test(said, restriction)
    if op == "relate" and restriction.relation == "support":
        return scope.draft.add("equal", scope.draft.add("query", target, "support"), test[1])
    return scope.draft.add(op, target, *test)


def _is_related(scope: Scope, op: str, subject: Ref, said: Thing) -> Ref:
    """Whether the subject stands to the anchor in any relation that the word can mean."""
    draft = scope.draft
    anchor, (usual, *others) = draft.visit_anchor(said), relations_of(said)
    answer = draft.add(op, subject, usual, anchor)
    for relation in others:
        answer = draft.join("or", answer, partial(draft.add, op, subject, relation, anchor))
    return answer


def _claim_of_speaker(scope: Scope, form: lf.Claim, speaker: Thing) -> Ref:
    """ "Am I in the kitchen?", and "Am I near a door?"."""
    draft, (first, *rest) = scope.draft, form.links or [None]
    if first and first.relation in ("near", "next_to") and first.noun != form.subject.noun:
        things = lf.Mention(first.noun, tuple(filter(None, rest)))
        near = things.then((lf.Link("near", form.subject.noun),))
        return draft.add("exists", draft.visit_all(scope.alone(near)))
    room = things_of([lf.Mention(form.subject.noun, form.links)], (), ())[0].room
    if room is None or rest or canonical(room.text) not in ROOM_TYPES:
        raise draft.refusal(speaker, "Ask which room you are in, or what you are near or facing.")
    here = draft.add("query", draft.visit_room(Name(STARTING_ROOM)), "category")
    return draft.add("equal", here, room)


@lowered.register
def _joined(form: lf.Joined, scope: Scope) -> Ref:
    def polar(clause: lf.Form) -> Ref:
        answer = scope.clause(clause)
        if scope.type_of(answer) != BOOL:
            message = f'Only questions whose answer is yes or no can be joined by "{form.word}".'
            raise ParseError(message, span=form.span)
        return answer

    answer = polar(form.clauses[0])
    for clause in form.clauses[1:]:
        answer = scope.draft.join(form.word, answer, partial(polar, clause))
    return answer
