"""What every part of the lowering shares."""

from __future__ import annotations

from functools import singledispatch
from typing import Any

from mteqa.dsl.checker import check, errors
from mteqa.dsl.draft import Draft
from mteqa.dsl.forms import RANKINGS, Thing
from mteqa.dsl.language import Language
from mteqa.dsl.program import Name, Program, Ref
from mteqa.dsl.units import UNITS
from mteqa.errors import ParseError
from mteqa.grammars.english import logical_form as lf
from mteqa.grammars.english.splitting import Parts
from mteqa.grammars.english.things import things_of

_PLURAL_NAMES = ("stairs", "blinds", "boots", "headphones")
"""Each of these is one thing."""
PER_UNIT = {unit: size for units in UNITS.values() for unit, size in units.items()}


@singledispatch
def lowered(form: object, scope: Scope) -> Any:
    """Adds a form's instructions to the draft, and gives its value. Each form registers its own."""
    raise AssertionError(f"no lowering for {form}")


class Scope:
    """One reading's draft, and the thing that each of its mentions stands for."""

    def __init__(self, question: lf.Question, parts: Parts, language: Language) -> None:
        self.draft = draft = Draft(language, parts.question)
        self.parts, self._places, self.has_added_form = parts, question.places, False
        self.things: dict[int, Thing] = {}
        stance = question.stance
        self._resolve([each for each in (stance.at, stance.facing) if each])
        draft.at = self.thing(stance.at) if stance.at else None
        draft.facing = self.thing(stance.facing) if stance.facing else None
        draft.turn, draft.from_the_body = stance.turn, parts.from_the_body
        room = next((each.room for each in (draft.at, draft.facing) if each and each.room), None)
        if room and not self._places and room.span:
            self._places = (lf.Link("in", lf.Noun(room.text, room.span, quoted=True)),)

    def _resolve(self, mentions: list[lf.Mention], closing: tuple[lf.Link, ...] = ()) -> None:
        """Settles which room each is in."""
        things = things_of(mentions, self._places, closing) if mentions else ()
        self.things |= dict(zip(map(id, mentions), things, strict=True))

    def thing(self, mention: lf.Mention) -> Thing:
        return self.things[id(mention)]

    def alone(self, mention: lf.Mention) -> Thing:
        return things_of([mention], self._places, ())[0]

    def clause(self, form: lf.Form) -> Ref:
        if not isinstance(form, lf.Joined):
            self._resolve(list(lf.mentions_in(form)), getattr(form, "places", ()))
        answer = lowered(form, self)
        assert isinstance(answer, Ref)
        return answer

    def type_of(self, value: Ref) -> Any:
        program = self.draft.build(value)
        if not self.has_added_form:
            require_sound(program, self.draft.language)
        return check(program, self.draft.language)[program.result].result

    def in_unit(self, amount: Ref, unit: str) -> Ref:
        kind = self.type_of(amount)
        if unit not in UNITS.get(kind, ()):
            raise ParseError(f"The answer is a {kind}, which is not in {unit.replace('_', ' ')}.")
        return amount if PER_UNIT[unit] == 1 else self.draft.add("in_units", amount, unit)

    def one_of(self, value: Ref, choices: tuple[str, ...]) -> Ref:
        listed = " | ".join(choice.replace("|", "/") for choice in choices)
        return self.draft.add("choice", value, Name(listed))


def require_sound(program: Program, language: Language) -> None:
    for each in program.instructions:
        if each.op in language.ops and not language.ops[each.op].built_in:
            why = f'This needs the built-in "{each.op}", and the language has another of that name.'
            raise ParseError(why, span=each.span)
    for error in errors(program, language):
        cause = error.message.partition("\n")[0]
        raise ParseError(f"Its parts do not fit together. In {cause}", span=error.span)


def is_several(thing: Thing) -> bool:
    return thing.plural and thing.name.text not in _PLURAL_NAMES and is_a_set(thing)


def is_a_set(thing: Thing) -> bool:
    """Whether nothing in its description picks out one member."""
    relations = thing.relation, *(restriction.relation for restriction in thing.restrictions)
    return not thing.superlative and set(RANKINGS).isdisjoint(relations)


def is_bare(thing: Thing) -> bool:
    return is_a_set(thing) and not any(
        restriction.needs_viewpoint for restriction in thing.restrictions
    )
