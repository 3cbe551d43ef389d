"""The margins of a template, which keep out questions that are too close to call."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Any

from attrs import evolve, frozen

from mteqa.dsl.checker import check
from mteqa.dsl.constants import operands
from mteqa.dsl.program import Program
from mteqa.dsl.types import Type
from mteqa.errors import ReferentError, did_you_mean
from mteqa.executor.semantics.attributes import gap
from mteqa.executor.semantics.ops.spatial import footprint_of
from mteqa.executor.semantics.reference import Situation, values_in
from mteqa.files.schema import Entry, Where, structure
from mteqa.files.values import as_number

_RANKING = ("biggest", "smallest", "nearest", "farthest")


@frozen
class Margin:
    between: tuple[str | float, ...] = ()
    """Two variables, or a variable and a number."""
    winner: str | None = None
    """The variable of a superlative, which is held against every other member."""
    ratio: float = 1
    difference: float = 0
    next_to: float = 0
    """The answer must not change if "next to" reaches so many metres more, or less. The same goes
    for "near" and "between"."""
    degrees: float = 0
    """The answer must not change if a viewpoint turns so far to either side."""

    def holds(self, program: Program, values: Sequence[Any], situation: Situation) -> bool:
        signatures = check(program, situation.language)
        if self.next_to or self.degrees:
            others = (
                evolve(situation, near=situation.near + way * self.next_to, skew=way * self.degrees)
                for way in (-1, 1)
            )
            try:
                answers = [values_in(other, program.instructions, signatures) for other in others]
            except ReferentError:
                return False
            return all(answer[program.result] == values[program.result] for answer in answers)
        numbers = {each.variable: at for at, each in enumerate(program.instructions)}
        if self.winner is None:
            a, b = (
                values[numbers[operand]] if isinstance(operand, str) else operand
                for operand in self.between
            )
            return a is None or b is None or self._apart(a, b)
        at = numbers[self.winner]
        if (best := values[at]) is None:
            return True
        items, by = (
            *operands(program.instructions[at], signatures[at], values.__getitem__),
            "size",
        )[:2]

        def amount(thing: Any) -> Any:
            if isinstance(by, str):
                return situation.read(thing, by)
            return gap(thing.footprint, footprint_of(situation, by))

        return all(
            self._apart(amount(best), amount(item)) for item in items if item not in (best, by)
        )

    def _apart(self, a: float, b: float) -> bool:
        return max(a, b) > min(a, b) * self.ratio and abs(a - b) > self.difference


@frozen
class _Written(Entry):
    between: (
        Annotated[tuple[str, str], "two variables, or a variable and a number, as in [a, b]"] | None
    ) = None
    winner: str | None = None
    ratio: float = 1.0
    difference: float = 0.0
    next_to: float | None = None
    degrees: float | None = None


def read_margin(entry: object, top: Where, program: Program, kinds: Sequence[Type]) -> Margin:
    written = structure(entry, _Written, top.inside("a margin"))
    where, ratio, difference = written.where, written.ratio, written.difference
    if [written.between, written.winner, written.next_to, written.degrees].count(None) != 3:
        raise where.error('give it one of "between", "winner", "next_to" and "degrees".')
    if written.degrees is not None:
        if not 0 < written.degrees <= 45:
            raise where.wrong("degrees", "over 0, and at most 45")
        return Margin(degrees=written.degrees)
    if written.next_to is not None:
        if not 0 < written.next_to <= 0.2:
            raise where.wrong("next_to", "over 0, and at most 0.2")
        return Margin(next_to=written.next_to)
    if ratio < 1 or difference < 0 or (ratio, difference) == (1, 0):
        raise where.error('give it a "ratio" over 1, or a "difference" over 0.')
    named = [(each, kind) for each, kind in zip(program.instructions, kinds, strict=True)]
    if written.winner is not None:
        known = [each.variable for each, _ in named if each.variable and each.op in _RANKING]
        if written.winner not in known:
            raise where.wrong("winner", f"a variable that {' or '.join(_RANKING)} gives")
        return Margin((), written.winner, ratio, difference)
    known = [each.variable for each, kind in named if each.variable and kind.is_number]
    between = tuple(
        str(operand) if (number := as_number(operand)) is None else number
        for operand in written.between or ()
    )
    for name in (each for each in between if isinstance(each, str) and each not in known):
        raise where.error(
            f'"{name}" is no variable that holds a number.{did_you_mean(name, known)}'
        )
    return Margin(between, None, ratio, difference)
