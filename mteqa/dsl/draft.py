"""What a question form is handed: the parts of the question, and the program so far.

This is the one place where the description of a thing becomes instructions.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from attrs import evolve

from mteqa.dsl.builder import ProgramBuilder
from mteqa.dsl.forms import (
    DIRECTIONS,
    HOLDING,
    HOUSE_NAMES,
    RANKINGS,
    STARTING_ROOM,
    SUPERLATIVES,
    Restriction,
    Thing,
)
from mteqa.dsl.kinds import holds_openly, is_surface
from mteqa.dsl.language import Language
from mteqa.dsl.lexicon import canonical, singular
from mteqa.dsl.names import objection_to_name, objection_to_set
from mteqa.dsl.program import Name, Ref
from mteqa.dsl.vocabulary import ANYTHING
from mteqa.errors import ParseError

Test = tuple[Ref | Name | str | int, ...]
"""What follows the set in `filter`, or the object in `relate`."""

_HOURS = {"front": 12, "right": 3, "back": 6, "left": 9}
"""Where "directly" is, on the clock face."""


def relations_of(thing: Thing) -> tuple[str, ...]:
    """The language's relations that a thing's English one can mean, the more usual first.

    A book "in" a bookshelf is on one of its shelves, and a table "contains" what is on it.
    """
    assert thing.relation is not None
    assert thing.anchor is not None
    return _relations(thing.relation, thing.anchor.name.text)


def _relations(relation: str, holder: str) -> tuple[str, ...]:
    if relation in HOLDING:
        if is_surface(holder):
            return "on", "in"
        return ("in", "on") if relation == "held_by" else ("in",)
    return ("on", "in") if relation == "in" and holds_openly(holder) else (relation,)


class Draft(ProgramBuilder):
    def __init__(self, language: Language, question: str) -> None:
        super().__init__(language, question)
        self.things: tuple[Thing, ...] = ()
        """What each `thing` of the form's rules matched, in the question's order."""
        self.words: tuple[str, ...] = ()
        """The form's own words that matched, in one spelling: "larger" is "bigger"."""
        self.at: Thing | None = None
        self.facing: Thing | None = None
        self.turn = 0
        """With `at` and `facing`, the stance that the speaker has described."""
        self.from_the_body = False
        """Whether it is asked on the spot, so that "the door" is the nearest of several."""
        self._found: dict[object, Ref] = {}

    @contextmanager
    def guarded(self, guard: Ref | None) -> Iterator[None]:
        """What is found under a guard may not have been found at all."""
        found = dict(self._found)
        with super().guarded(guard):
            yield
        self._found = found

    def _once(self, key: object, find: Callable[[], Ref]) -> Ref:
        if key not in self._found:
            self._found[key] = find()
        return self._found[key]

    def visit_room(self, name: Name) -> Ref:
        """Go to a room, unless the program has found it already."""
        if name.text != STARTING_ROOM:
            return self._once(
                canonical(name.text), lambda: self.add("nav_room", name, span=name.span)
            )
        if (at := self.at) is None:
            return self._once(STARTING_ROOM, lambda: self.add("here", span=name.span))
        if room := at.room:
            return self.visit_room(room)
        return self._once(STARTING_ROOM, lambda: self.add("room_of", self._landmark(at)))

    def viewpoint(self, needs_heading: bool = True) -> Ref:
        """The speaker's, as they have described it."""
        if self.at and not self.facing and needs_heading:
            fix = 'Add "and facing the ...".'
            raise self.refusal(
                self.at, f"That says where you are, but not which way you face. {fix}"
            )
        return self._once("viewpoint", self._new_viewpoint)

    def _new_viewpoint(self) -> Ref:
        view = self._landmark(self.at) if self.at else self.add("me")
        if self.facing or self.at:
            faced = self._landmark(self.facing) if self.facing else self.add("me")
            view = self.add("viewpoint", view, faced)
        return self.add("turn", view, self.turn) if self.turn else view

    def _landmark(self, thing: Thing) -> Ref:
        """What the speaker stands at or faces. It cannot be described from there."""
        if _needs_viewpoint(thing) or thing.kind == "speaker":
            raise self.refusal(thing, "This says where you are, so it cannot depend on that.")
        from_the_body, self.from_the_body = self.from_the_body, False
        found = self._once(thing, lambda: self.visit_object(thing))
        self.from_the_body = from_the_body
        return found

    def view_towards(self, thing: Thing) -> Ref:
        """The speaker's viewpoint, turned to face a thing."""
        if self.facing and not self.turn and _is_same(thing, self.facing):
            return self.viewpoint()
        return self.add("viewpoint", self.viewpoint(needs_heading=False), self.visit_object(thing))

    def visit_place(self, thing: Thing) -> Ref:
        """An object, or the speaker's viewpoint: either is something to measure a distance from."""
        is_speaker = thing.kind == "speaker"
        return self.viewpoint(needs_heading=False) if is_speaker else self.visit_object(thing)

    def visit_object(self, thing: Thing, nearest: bool = False) -> Ref:
        """Go to one object: by way of its room, or of the set that it is picked from. Of several
        that a direction describes, or if `nearest`, that is the nearest to the speaker."""
        self._require_object(thing)
        span = thing.name.span
        if thing.article == "any" and not nearest:
            raise self.refusal(thing, f'This needs one {thing.name.text}, and "any" is not one.')
        if thing.relation in RANKINGS and thing.anchor and not thing.superlative:
            anchor = self.visit_object(self._anchor(thing))
            rest = evolve(thing, relation=None, anchor=None, room=thing.room or thing.anchor.room)
            return self.add(thing.relation, self.visit_all(rest), anchor, span=span)
        if thing.superlative:
            op, *by = SUPERLATIVES[thing.superlative]
            return self.add(op, self.visit_all(evolve(thing, superlative=None)), *by, span=span)
        if ranked := next(
            (restriction for restriction in thing.restrictions if restriction.relation in RANKINGS),
            None,
        ):
            rest = evolve(
                thing,
                restrictions=tuple(
                    restriction for restriction in thing.restrictions if restriction is not ranked
                ),
            )
            members = self.visit_all(_in_this_room(rest) if ranked.needs_viewpoint else rest)
            return self.add(
                ranked.relation, members, self.visit_place(ranked.anchors[0]), span=span
            )
        if beside := next(
            (restriction for restriction in thing.restrictions if _is_beside_a_thing(restriction)),
            None,
        ):
            members = self.visit_all(thing)
            return self.add(
                "nearest", members, self._one_anchor(thing, beside.anchors[0]), span=span
            )
        if nearest or self.from_the_body or _needs_viewpoint(thing):
            members = self.visit_all(_in_this_room(thing) if self.from_the_body else thing)
            return self.add("nearest", members, self.viewpoint(needs_heading=False), span=span)
        if thing.color or thing.looks or thing.relation or thing.restrictions:
            return self.add("unique", self.visit_all(thing), span=span)
        if not thing.quoted and canonical(thing.name.text) in ANYTHING:
            raise self.refusal(thing, f'"{thing.name.text}" does not say which object.')
        room = (self.visit_room(thing.room),) if thing.room else ()
        return self.add("nav_object", thing.name, *room, span=span)

    def visit_all(self, thing: Thing) -> Ref:
        """Go to every object that fits, or into every room."""
        if thing.kind != "room":
            self._require_object(thing)
            self.require_plain_name(thing)
        rankings = [
            restriction.relation
            for restriction in thing.restrictions
            if restriction.relation in RANKINGS
        ]
        if thing.superlative or thing.relation in RANKINGS or rankings:
            word = thing.superlative or next(iter(rankings), thing.relation)
            raise self.refusal(thing, f'"{word}" picks out one thing, and this needs them all.')
        members = self._search(_in_this_room(thing) if _needs_viewpoint(thing) else thing)
        for said in thing.restrictions:
            if not (said.relation == "in" and _is_one_room(said.anchors[0]) and not thing.relation):
                members = self.add("filter", members, *self.test(thing, said), span=thing.name.span)
        if thing.looks and thing.kind != "room":  # Last, since each member costs a model's call.
            name = "object" if canonical(thing.name.text) in ANYTHING else singular(thing.name.text)
            question = Name(f"Is this {name} {' and '.join(thing.looks)}?")
            members = self.add("keep_if", members, question, span=thing.name.span)
        return members

    def _search(self, thing: Thing) -> Ref:
        if thing.kind == "room":
            return self._find_rooms(thing)
        if not thing.relation:
            rooms = [
                restriction.anchors[0]
                for restriction in thing.restrictions
                if restriction.relation == "in"
            ]
            if rooms and _is_one_room(rooms[0]):
                return self._find(thing, self.visit_one_room(rooms[0]))
            near = (
                restriction.anchors[0].room
                for restriction in thing.restrictions
                if restriction.relation != "in"
            )
            room = thing.room or next(filter(None, near), None)
            return self._find(thing, *([self.visit_room(room)] if room else []))
        anchor, (usual, *others) = self.visit_anchor(thing), relations_of(thing)
        members = self._find(thing, usual, anchor)
        for relation in others:
            found = self.add("exists", members)
            with self.guarded(self.add("not", found)):
                otherwise = self._find(thing, relation, anchor)
            members = self.add("if", found, members, otherwise)
        return members

    def _find(self, thing: Thing, *where: Ref | str) -> Ref:
        text, span = thing.name.text, thing.name.span
        if not thing.quoted:
            text = "object" if canonical(text) in ANYTHING else singular(text)
        members = self.add("find_all", Name(text, span), *where, span=span)
        return (
            self.add("filter", members, "color", thing.color, span=span) if thing.color else members
        )

    def _find_rooms(self, thing: Thing) -> Ref:
        if (
            thing.room
            or thing.color
            or any(restriction.relation != "contains" for restriction in thing.restrictions)
        ):
            raise self.refusal(
                thing, "A room can be picked out only by its type, size and contents."
            )
        name = "room" if thing.name.text in HOUSE_NAMES else singular(thing.name.text)
        return self.add("find_rooms", Name(name, thing.name.span), span=thing.name.span)

    def visit_one_room(self, thing: Thing) -> Ref:
        """Go into the one room that a thing describes."""
        if thing.name.text in HOUSE_NAMES:
            raise self.refusal(
                thing, f'"{thing.name.text}" is not the name of a room or an object.'
            )
        if thing.superlative:
            op, *by = SUPERLATIVES[thing.superlative]
            if by:
                raise self.refusal(thing, "A room has only a size, which is the area of its floor.")
            return self.add(op, self.visit_all(evolve(thing, superlative=None)))
        if thing.room or thing.color or thing.restrictions:
            return self.add("unique", self.visit_all(thing))
        is_here = thing.name.text == "room"
        return self.visit_room(Name(STARTING_ROOM, thing.name.span) if is_here else thing.name)

    def test(self, thing: Thing, said: Restriction) -> Test:
        """The operands by which `filter` or `relate` tests what is said of a thing."""
        relation, anchor = said.relation, said.anchors[0]
        if relation == "support":
            return relation, anchor.name
        if relation == "contains" and thing.kind != "room":
            raise self.refusal(
                anchor, "What an object has may be a part of it, and is not annotated."
            )
        if relation == "between":
            return relation, *(self._one_anchor(thing, anchor) for anchor in said.anchors)
        if relation in (*DIRECTIONS, "facing", "in_sight"):
            return self._direction_test(thing, said)
        if anchor.kind == "speaker":
            if relation not in ("near", "next_to"):
                raise self.refusal(
                    anchor, "A thing can be near you, or in some direction from you."
                )
            return "near", self.viewpoint(needs_heading=False)
        if anchor.kind == "room" and relation == "in" and not _is_one_room(anchor):
            return relation, self.visit_all(anchor)
        if relation in RANKINGS:
            raise self.refusal(anchor, f'Ask which one is "{relation}".')
        usual = _relations(relation, anchor.name.text)[0]
        return usual, self.visit_anchor(evolve(thing, anchor=anchor))

    def _direction_test(self, thing: Thing, said: Restriction) -> Test:
        """Left of a thing is left of the speaker's line of sight to it. In front of it is on the
        speaker's side of it."""
        anchor, relation = said.anchors[0], said.relation
        if anchor.kind == "speaker":
            view = self.viewpoint()
        elif not (self.at or self.facing or self.from_the_body or _needs_viewpoint(anchor)):
            fix = 'Say so, as in "standing by the door and facing the bed".'
            raise self.refusal(anchor, f"That depends on where you are. {fix}")
        else:
            landmark = self._one_anchor(thing, anchor)
            heading = self.viewpoint()
            if relation != "oclock":
                heading = self.add("viewpoint", heading, landmark)
            view = self.add("viewpoint", landmark, heading)
            relation = {"front": "back", "back": "front"}.get(relation, relation)
        hour = said.hour or (_HOURS.get(relation) if said.direct else None)
        if hour is not None:
            return "oclock", hour, view
        return relation, view

    def _one_anchor(self, thing: Thing, anchor: Thing) -> Ref:
        anchor = evolve(anchor, room=anchor.room or thing.room)
        return self._once(anchor, lambda: self.visit_object(anchor))

    def visit_anchor(self, thing: Thing) -> Ref:
        """The other side of its relation: "the table" is one object, and "a table" any of them."""
        anchor = self._anchor(thing)
        self._require_object(anchor)
        is_ranked = anchor.superlative or any(
            restriction.relation in RANKINGS for restriction in anchor.restrictions
        )
        if (anchor.indefinite or anchor.plural) and not is_ranked:
            return self.visit_all(anchor)
        return self.visit_object(anchor)

    def read(self, thing: Thing, attribute: str) -> Ref:
        """Go to an object or a room, and query it."""
        if thing.kind == "room" and attribute in ("size", "category"):
            target = self.visit_one_room(thing)
        else:
            target = self.visit_object(thing)
        return self.add("query", target, attribute, span=target.span)

    def require_plain_name(self, thing: Thing) -> None:
        """Refuse a name that no house's annotations could answer for, such as "anyone"."""
        if not thing.quoted and (problem := objection_to_set(thing.name.text)):
            raise self.refusal(thing, problem)

    def refusal(self, thing: Thing, message: str) -> ParseError:
        """An error to raise, with its caret under the thing."""
        return ParseError(message, self.source, thing.name.span)

    def _require_object(self, thing: Thing) -> None:
        if thing.kind == "room":
            raise self.refusal(thing, f'"{thing.name.text}" is a room, but this needs an object.')
        if thing.kind == "speaker":
            raise self.refusal(thing, "This needs an object, and not the speaker.")
        if not thing.quoted and (problem := objection_to_name(thing.name.text)):
            raise self.refusal(thing, problem)

    @staticmethod
    def _anchor(thing: Thing) -> Thing:
        assert thing.anchor is not None
        return evolve(thing.anchor, room=thing.anchor.room or thing.room)


def _needs_viewpoint(thing: Thing) -> bool:
    return any(restriction.needs_viewpoint for restriction in thing.restrictions)


def _is_beside_a_thing(said: Restriction) -> bool:
    return said.relation in DIRECTIONS and said.anchors[0].kind != "speaker"


def _is_one_room(thing: Thing) -> bool:
    return thing.kind == "room" and not (thing.plural or thing.indefinite)


def _is_same(a: Thing, b: Thing) -> bool:
    is_bare = not (a.color or a.looks or a.placed or a.superlative)
    return is_bare and canonical(a.name.text) == canonical(b.name.text)


def _in_this_room(thing: Thing) -> Thing:
    """What is on someone's left is in the room that they are in, unless another is named."""
    if thing.room or thing.in_house or thing.relation or thing.kind == "room":
        return thing
    return evolve(thing, room=Name(STARTING_ROOM, thing.name.span))
