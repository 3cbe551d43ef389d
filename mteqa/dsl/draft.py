"""What a question form is handed: the parts of the question, and the program so far."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from attrs import evolve

from mteqa.dsl.builder import ProgramBuilder
from mteqa.dsl.forms import HOLDING, STARTING_ROOM, SUPERLATIVES, Thing
from mteqa.dsl.kinds import holds_openly, is_surface
from mteqa.dsl.language import Language
from mteqa.dsl.lexicon import canonical, singular
from mteqa.dsl.names import objection_to_name, objection_to_set
from mteqa.dsl.program import Name, Ref
from mteqa.dsl.vocabulary import ANYTHING
from mteqa.errors import ParseError

_RANKING = ("nearest", "farthest")


def relations_of(thing: Thing) -> tuple[str, ...]:
    """The language's relations that a thing's English one can mean, the more usual first.

    A book "in" a bookshelf is on one of its shelves, and a table "contains" what is on it.
    """
    assert thing.relation is not None
    assert thing.anchor is not None
    holder = thing.anchor.name.text
    if thing.relation in HOLDING:
        if is_surface(holder):
            return "on", "in"
        return ("in", "on") if thing.relation == "held_by" else ("in",)
    return ("on", "in") if thing.relation == "in" and holds_openly(holder) else (thing.relation,)


class Draft(ProgramBuilder):
    def __init__(self, language: Language, question: str) -> None:
        super().__init__(language, question)
        self.things: tuple[Thing, ...] = ()
        """What each `thing` of the form's rules matched, in the question's order."""
        self.words: tuple[str, ...] = ()
        """The form's own words that matched, in one spelling: "larger" is "bigger"."""
        self._rooms: dict[str, Ref] = {}

    @contextmanager
    def guarded(self, guard: Ref | None) -> Iterator[None]:
        """A room that is found under a guard may not have been found at all."""
        rooms = dict(self._rooms)
        with super().guarded(guard):
            yield
        self._rooms = rooms

    def visit_room(self, name: Name) -> Ref:
        """Go to a room, unless the program has found it already."""
        key = canonical(name.text)
        if key not in self._rooms:
            args = () if name.text == STARTING_ROOM else (name,)
            self._rooms[key] = self.add("nav_room" if args else "here", *args, span=name.span)
        return self._rooms[key]

    def visit_object(self, thing: Thing) -> Ref:
        """Go to one object: by way of its room, or of the set that it is picked from."""
        self._require_object(thing)
        span = thing.name.span
        if thing.article == "any":
            raise self.refusal(thing, f'This needs one {thing.name.text}, and "any" is not one.')
        if thing.relation in _RANKING and thing.anchor and not thing.superlative:
            anchor = self.visit_object(self._anchor(thing))
            rest = evolve(thing, relation=None, anchor=None, room=thing.room or thing.anchor.room)
            return self.add(thing.relation, self.visit_all(rest), anchor, span=span)
        if thing.superlative:
            members = self.visit_all(evolve(thing, superlative=None))
            return self.add(
                SUPERLATIVES[thing.superlative][0],
                members,
                *SUPERLATIVES[thing.superlative][1:],
                span=span,
            )
        if thing.color or thing.relation:
            return self.add("unique", self.visit_all(thing), span=span)
        if not thing.quoted and canonical(thing.name.text) in ANYTHING:
            raise self.refusal(thing, f'"{thing.name.text}" does not say which object.')
        room = (self.visit_room(thing.room),) if thing.room else ()
        return self.add("nav_object", thing.name, *room, span=span)

    def visit_all(self, thing: Thing) -> Ref:
        """Go to every object that fits."""
        self._require_object(thing)
        self.require_plain_name(thing)
        if thing.superlative or thing.relation in _RANKING:
            word = thing.superlative or thing.relation
            raise self.refusal(thing, f'"{word}" picks out one object, and this needs them all.')
        if not thing.relation:
            return self._find(thing, *([self.visit_room(thing.room)] if thing.room else []))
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

    def visit_anchor(self, thing: Thing) -> Ref:
        """The other side of its relation: "the table" is one object, and "a table" any of them."""
        anchor = self._anchor(thing)
        return (
            self.visit_all(anchor)
            if anchor.indefinite or anchor.plural
            else self.visit_object(anchor)
        )

    def read(self, thing: Thing, attribute: str) -> Ref:
        """Go to an object or a room, and query it."""
        if thing.kind == "room" and attribute == "size":
            if thing.room or thing.relation or thing.color or thing.superlative:
                raise self.refusal(thing, "A room can be picked out only by its name.")
            target = self.visit_room(thing.name)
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
        if not thing.quoted and (problem := objection_to_name(thing.name.text)):
            raise self.refusal(thing, problem)

    @staticmethod
    def _anchor(thing: Thing) -> Thing:
        assert thing.anchor is not None
        return evolve(thing.anchor, room=thing.anchor.room or thing.room)
