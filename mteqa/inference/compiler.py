"""From a program to the one diagram of its answer."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np

from mteqa.dsl.checker import check
from mteqa.dsl.constants import operands
from mteqa.dsl.language import Op
from mteqa.dsl.program import Instruction, Program, Ref
from mteqa.dsl.types import SETS, THINGS, Signature
from mteqa.errors import InputError
from mteqa.executor.semantics.reference import blamed_on, value_of
from mteqa.grammars.english.parser import read_question
from mteqa.inference.answers import answers_of
from mteqa.inference.diagrams import CALL_STEPS, REFERENCE_STEPS, REFUSED, Diagram
from mteqa.inference.kernels import Ints
from mteqa.inference.meanings import has_alternatives
from mteqa.inference.rules import naming, ranking, sets, single_objects
from mteqa.inference.worlds import Members, Uncertain, Worlds, or_refused
from mteqa.worlds.house.annotations import Item, Room


def _never_known(worlds: Worlds, *_: Any) -> Diagram:
    return worlds.diagrams.none


def _keep_if(worlds: Worlds, _: Signature, members: Members, question: Diagram) -> Any:
    return worlds.diagrams.apply(lambda has: None if has else (), worlds.any_of(members.flags))


def _answer(worlds: Worlds, _: Signature, question: Diagram) -> Diagram:
    try:
        program = read_question(worlds.outcomes(question)[0], worlds.situation.language)
    except InputError:
        return worlds.diagrams.none
    return compile_program(program, worlds)


_RULES: dict[str, Callable[..., Any]] = {
    "nav_object": naming.nav_object,
    "find_all": naming.find_all,
    "count": sets.count,
    "exists": sets.exists,
    "filter": sets.filter_,
    "any": sets.any_,
    "all": sets.all_,
    "categories": sets.categories,
    **sets.AGGREGATES,
    "unique": ranking.unique,
    "separation": ranking.separation,
    **ranking.RANKINGS,
    "query": single_objects.query,
    "relate": single_objects.relate,
    "place_of": single_objects.place_of,
    "compare": single_objects.compare,
    "look": _never_known,
    "keep_if": _keep_if,
    "answer": _answer,
}
"""Every other built-in op gives the same for the same operands in every world."""


def compile_program(program: Program, worlds: Worlds) -> Diagram:
    """The diagram of the program's answer, which is None where the reference would refuse."""
    compiler = _Compiler(worlds)
    signatures = check(program, worlds.situation.language)
    for instruction, signature in zip(program.instructions, signatures, strict=True):
        compiler.add(instruction, signature)
    answer = answers_of(program, signatures, compiler.values, worlds)
    is_answered = compiler.none_refused(besides=answer)

    def or_none(is_known: bool, value: Any) -> Any:
        return value if is_known and value is not REFUSED else None

    return int(worlds.diagrams.apply(or_none, is_answered, answer, strict=False))


class _Compiler:
    """One refusal anywhere refuses the whole program, and that is applied once, at the end. So the
    value of an instruction does not matter in a world where an earlier one refuses."""

    def __init__(self, worlds: Worlds) -> None:
        self._worlds, self._diagrams = worlds, worlds.diagrams
        self.values: list[Uncertain] = []

    def add(self, instruction: Instruction, signature: Signature) -> None:
        diagrams, op = self._diagrams, self._worlds.situation.language.ops[instruction.op]
        constants = operands(instruction, signature, lambda _: None)
        args: list[Uncertain] = [
            self.values[arg.index] if isinstance(arg, Ref) else diagrams.constant(constant)
            for arg, constant in zip(instruction.args, constants, strict=True)
        ]
        conditions = []
        if instruction.guard is not None:
            conditions.append(diagrams.equals(self._status(instruction.guard), diagrams.yes))
        for index, arg in enumerate(args if not op.lenient else ()):
            if diagrams.none in diagrams.terminals_of(status := _status_of(arg)):
                conditions.append(diagrams.apply(lambda v: v is not None, status, strict=False))
                if not isinstance(arg, Members):
                    args[index] = diagrams.where(conditions[-1], arg, REFUSED)
        runs = diagrams.fold(operator.and_, np.array(conditions, np.int32), True)
        value = diagrams.none if runs == diagrams.no else self._value(op, signature, args, runs)
        if signature.result in SETS and not isinstance(value, Members):
            value = self._as_members(value)
        if runs != diagrams.yes:
            status = diagrams.where(runs, _status_of(value), None)
            value = value._replace(status=status) if isinstance(value, Members) else status
        self.values.append(value)

    def none_refused(self, besides: Diagram | None = None) -> Diagram:
        diagrams = self._diagrams
        statuses = sorted({*map(_status_of, self.values)} - {besides, diagrams.yes})
        doubtful = [each for each in statuses if diagrams.refused in diagrams.terminals_of(each)]
        are_fine = diagrams.apply(
            lambda value: value is not REFUSED, np.array(doubtful, np.int32), strict=False
        )
        return int(diagrams.fold(operator.and_, np.unique(are_fine), True))

    def _status(self, ref: Ref) -> Diagram:
        return _status_of(self.values[ref.index])

    def _value(self, op: Op, signature: Signature, args: list[Uncertain], runs: Diagram) -> Any:
        try:
            return self._by_shortcut(op, signature, args)
        except InputError:
            # A user's code has failed, but perhaps only in a world that never gets this far.
            is_reached = self._worlds.both(runs, self.none_refused())
            reached = self._diagrams.where(is_reached, self._diagrams.yes, REFUSED)
            return self._by_reference(op, args, reached)

    def _by_shortcut(self, op: Op, signature: Signature, args: list[Uncertain]) -> Any:
        worlds, diagrams = self._worlds, self._diagrams
        typed = zip(args, signature.params, strict=True)
        has_odd_sets = any(param in SETS and not isinstance(arg, Members) for arg, param in typed)
        is_naming = op.name in ("nav_object", "find_all")
        has_odd_name = is_naming and has_alternatives(worlds.outcomes(_status_of(args[0]))[0])
        if not op.built_in or has_odd_sets or has_odd_name:
            return self._by_reference(op, args, diagrams.yes)
        if op.name in _RULES:
            with blamed_on(op):
                return _RULES[op.name](worlds, signature, *args)
        if op.name == "if" and signature.result in SETS:
            return sets.if_(worlds, *args)  # type: ignore[arg-type]
        meaning = or_refused(partial(value_of, op, worlds.situation))
        if not args:
            return diagrams.constant(meaning())
        steps = REFERENCE_STEPS if set(signature.params) & set(THINGS) else CALL_STEPS
        return diagrams.apply(meaning, *map(self._whole, args), steps=steps)

    def _by_reference(self, op: Op, args: list[Uncertain], reached: Diagram) -> Diagram:
        """Runs the op's meaning on each combination of its operands' values."""
        diagrams, explore = self._diagrams, self._worlds.explore
        explored: dict[Diagram, int] = {}

        def number_of(_: bool, *values: Any) -> int:
            diagram = explore(partial(value_of, op), values)
            return explored.setdefault(diagram, len(explored))

        numbers = diagrams.apply(number_of, reached, *map(self._whole, args))
        options = np.array(list(explored), np.int32)
        if (options < 0).all():
            values = diagrams.values_of(options)
            return int(diagrams.apply(values.__getitem__, numbers))
        conditions = diagrams.equals(numbers, diagrams.constants(range(len(options))))
        return int(diagrams.pick(conditions, options))

    def _whole(self, value: Uncertain) -> Diagram:
        return self._worlds.listed(value) if isinstance(value, Members) else value

    def _as_members(self, diagram: Diagram) -> Uncertain:
        """A set stays a diagram of tuples if an op has put its members in an order of its own."""
        diagrams, worlds = self._diagrams, self._worlds
        subsets = [subset for subset in worlds.outcomes(diagram) if subset is not None]
        if not all(isinstance(subset, tuple) and _is_in_order(subset) for subset in subsets):
            return diagram
        distinct = {id(thing): thing for subset in subsets for thing in subset}
        things = sorted(distinct.values(), key=lambda thing: thing.id)

        def has(subset: Any, thing: Any) -> bool:
            return isinstance(subset, tuple) and any(member is thing for member in subset)

        flags: Ints = diagrams.apply(has, diagram, diagrams.constants(things), strict=False)
        status = diagrams.apply(lambda subset: None if subset is None else True, diagram)
        return Members(tuple(things), flags, status)


def _status_of(value: Uncertain) -> Diagram:
    """A diagram that is None, and a refusal, where the value is."""
    return value.status if isinstance(value, Members) else value


def _is_in_order(things: Sequence[Any]) -> bool:
    if not all(isinstance(thing, Item | Room) for thing in things):
        return False
    return all(first.id < second.id for first, second in pairwise(things))
