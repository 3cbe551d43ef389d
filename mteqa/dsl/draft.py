"""What a question form is handed: the parts of the question, and the program so far."""

from __future__ import annotations

from mteqa.dsl.builder import ProgramBuilder
from mteqa.dsl.forms import Thing
from mteqa.dsl.language import Language
from mteqa.dsl.lexicon import canonical
from mteqa.dsl.program import Name, Ref
from mteqa.errors import ParseError


class Draft(ProgramBuilder):
    def __init__(
        self, language: Language, question: str, things: tuple[Thing, ...], words: tuple[str, ...]
    ) -> None:
        super().__init__(language, question)
        self.things = things
        """What each `thing` of the form's rules matched, in the question's order."""
        self.words = words
        """The form's own words that matched, in one spelling: "larger" is "bigger"."""
        self._rooms: dict[str, Ref] = {}

    def visit_room(self, name: Name) -> Ref:
        """Go to a room, unless the program has found it already."""
        key = canonical(name.text)
        if key not in self._rooms:
            self._rooms[key] = self.add("nav_room", name, span=name.span)
        return self._rooms[key]

    def visit_object(self, thing: Thing) -> Ref:
        """Go to an object, by way of its room if it has one."""
        if thing.kind == "room":
            raise self.refusal(thing, f'"{thing.name.text}" is a room, but this needs an object.')
        room = (self.visit_room(thing.room),) if thing.room else ()
        return self.add("nav_object", thing.name, *room, span=thing.name.span)

    def refusal(self, thing: Thing, message: str) -> ParseError:
        """An error to raise, with its caret under the thing."""
        return ParseError(message, self.source, thing.name.span)
