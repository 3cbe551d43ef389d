"""An executor against the reference semantics, and against laws that need no reference."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection
from functools import partial
from typing import Any

from attrs import evolve, frozen
from hypothesis import strategies as st

from mteqa.dsl.language import Language
from mteqa.dsl.program import Program, Symbol
from mteqa.errors import FAULTS, describe
from mteqa.executor.semantics.attributes import alike
from mteqa.executor.semantics.extensions import LanguageSpec, load_language
from mteqa.executor.semantics.reference import answer_of, reference_values
from mteqa.executor.values import as_answer, shown
from mteqa.testing.counterexamples import Flaw, Hunt, smaller_cases
from mteqa.testing.generating import CORE, answering_ops
from mteqa.testing.mirroring import mirrored_answer, mirrored_program
from mteqa.testing.strategies import Case, cases, even_cases
from mteqa.worlds.body import Pose
from mteqa.worlds.house.annotations import House, Item

Executor = Callable[[Program, House], Any]

_OPPOSITES = {"bigger": "smaller", "smaller": "bigger", "closer": "farther", "farther": "closer"}
_MIRRORS = {"compare": "bigger mirrors smaller", "equal_color": "equal_color is symmetric"}
_MOTIONS = {
    "moving the house changes nothing": {"shift": (-13.25, 7.5)},
    "turning the house changes nothing": {"turn": 90},
    "turning the house off the square changes nothing": {"turn": 37},
}


def check_executor(
    executor: Executor,
    ops: Collection[str] = CORE,
    *,
    examples: int = 100,
    seed: int = 0,
    language: LanguageSpec = (),
) -> list[str]:
    """Returns the checks that passed, or raises CheckFailed with a small counterexample.

    `executor(program, house)` gives the answer, or None for unknown. If it has a method
    `batch(pairs)`, that is checked too. Each law gets `examples` programs, and the
    reference seven times as many.
    """
    known = load_language(language)
    ops = [name for name in ops if not getattr(known.ops.get(name), "needs_spawn", False)]
    subject, smaller = _Subject(executor, known), partial(smaller_cases, known)
    name, hunt = "it agrees with the reference semantics", Hunt(examples, seed, [])
    Hunt(examples, seed, []).run(name, cases(ops, known), subject.agrees, smaller)
    anything = even_cases(ops, known, answering_ops(ops, known))
    placed = anything
    if {"compare", "query"} <= {*ops}:
        # A fault in a distance shows in few houses, so such programs get a hunt of their own.
        spatial = even_cases(ops, known, answering_ops(ops, known), spatial=True)
        Hunt(2 * examples, seed, []).run(name, spatial, subject.agrees, smaller)
        placed |= spatial
    evolve(hunt, examples=4 * examples).run(name, anything, subject.agrees, smaller)
    for op, name in _MIRRORS.items():
        if op in ops and "query" in ops:
            hunt.run(name, even_cases(ops, known, [op]), subject.mirrors, smaller)
    if "viewpoint" in ops:
        placed |= even_cases(ops, known, answering_ops(ops, known), sided=True)
    for name, change in _MOTIONS.items():
        hunt.run(name, placed, partial(subject.ignores, change), smaller)
    if "viewpoint" in ops:
        sided = even_cases(ops, known, answering_ops(ops, known), sided=True)
        name = "mirroring the house swaps left and right"
        hunt.run(name, sided, subject.swaps_sides, smaller)
    hunt.run(
        "recolouring a bystander changes nothing", anything, subject.ignores_bystanders, smaller
    )
    batches = st.lists(anything, min_size=2, max_size=3)
    evolve(hunt, examples=math.ceil(examples / 4)).run(
        "batching changes nothing", batches, subject.batches
    )
    return hunt.passed


class _Raised(str):
    """In place of an answer."""


@frozen
class _Subject:
    executor: Any
    language: Language

    def answer(self, case: Case) -> Any:
        try:
            return _plain(self.executor(case.program, case.sketch.house))
        except FAULTS as error:
            return _Raised(f"an error, {describe(error)}")

    def values(self, case: Case) -> list[Any]:
        return reference_values(case.program, case.sketch.house, Pose(0, 0), self.language)

    def involved(self, case: Case) -> list[Item]:
        things = (
            thing for v in self.values(case) for thing in (v if isinstance(v, tuple) else (v,))
        )
        return [thing for thing in things if isinstance(thing, Item)]

    def agrees(self, case: Case) -> Flaw | None:
        given, truth = self.answer(case), answer_of(case.program, self.values(case))
        if _same(given, truth) or (
            given is None and any(thing.enclosed for thing in self.involved(case))
        ):
            return None
        note = ", though everything that it asks about can be seen" * (given is None)
        return Flaw.on(case, f"it gave {shown(given)}{note}. The truth is {shown(truth)}.")

    def mirrors(self, case: Case) -> Flaw | None:
        *earlier, last = case.program.instructions
        if last.op == "compare":
            *anchor, a, b, way = last.args
            assert isinstance(way, Symbol)
            args = (*anchor, b, a, Symbol(_OPPOSITES[way.text]))
        elif last.op == "equal_color":
            args = last.args[::-1]
        else:
            return None
        mirrored = Program((*earlier, evolve(last, args=args)))
        change = f"the last line mirrors {str(case.program).splitlines()[-1]}"
        return self._differs(case, Case(case.sketch, mirrored), change)

    def ignores(self, change: Any, case: Case) -> Flaw | None:
        other = Case(evolve(case.sketch, **change), case.program)
        return self._differs(
            case,
            other,
            f"the house is {'moved' if 'shift' in change else 'turned'}",
        )

    def swaps_sides(self, case: Case) -> Flaw | None:
        if (program := mirrored_program(case.program)) is None:
            return None
        other = Case(evolve(case.sketch, mirrored=not case.sketch.mirrored), program)
        before, after = self.answer(case), self.answer(other)
        if _same(before if isinstance(before, _Raised) else mirrored_answer(before), after):
            return None
        change = "the house is mirrored, and so are the program's directions"
        return Flaw.on(other, f"it gave {shown(before)}, but {shown(after)} here, where {change}.")

    def ignores_bystanders(self, case: Case) -> Flaw | None:
        involved = {each.id for each in self.involved(case)}
        pieces = tuple(
            each
            if at in involved
            else evolve(each, color="green" if each.color == "pink" else "pink")
            for at, each in enumerate(case.sketch.pieces)
        )
        other = Case(evolve(case.sketch, pieces=pieces), case.program)
        return self._differs(case, other, "the objects that it does not ask about are recoloured")

    def _differs(self, case: Case, other: Case, change: str) -> Flaw | None:
        before, after = self.answer(case), self.answer(other)
        if _same(before, after):
            return None
        return Flaw.on(other, f"it gave {shown(before)}, but {shown(after)} here, where {change}.")

    def batches(self, listed: list[Case]) -> Flaw | None:
        """Without a `batch` method, that the order of the calls changes nothing."""
        singly = [self.answer(each) for each in listed]
        if not hasattr(self.executor, "batch"):
            again, way = [self.answer(each) for each in listed[::-1]][::-1], "after other programs"
        else:
            way = f"in a batch of {len(listed)}"
            try:
                pairs = [(each.program, each.sketch.house) for each in listed]
                again = [_plain(each) for each in self.executor.batch(pairs)]
            except FAULTS as error:
                again = [_Raised(f"an error, {describe(error)},")] * len(listed)
            if len(again) != len(listed):
                return Flaw.on(listed[0], f"it gave {len(again)} answers {way}.")
        for case, first, second in zip(listed, singly, again, strict=True):
            if not _same(first, second):
                return Flaw.on(case, f"it gave {shown(first)} alone, and {shown(second)} {way}.")
        return None


def _plain(answer: Any) -> Any:
    """A Trace will do for its answer, and True and False for yes and no."""
    answer = getattr(answer, "answer", answer)
    return as_answer(answer.tolist() if hasattr(answer, "tolist") else answer)


def _same(a: Any, b: Any) -> bool:
    if isinstance(a, _Raised) or isinstance(b, _Raised):
        return False
    if isinstance(a, int | float) and isinstance(b, int | float):
        return math.isclose(a, b, rel_tol=1e-6, abs_tol=1e-6)
    return alike(a, b)
