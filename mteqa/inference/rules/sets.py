"""Narrowing a set, and what can be said of all its members together."""

from __future__ import annotations

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from mteqa.dsl.types import Signature
from mteqa.executor.semantics.ops.aggregates import aggregate
from mteqa.inference.diagrams import REFUSED, Diagram
from mteqa.inference.kernels import Ints
from mteqa.inference.rules.criteria import passing
from mteqa.inference.worlds import Members, Uncertain, Worlds, or_refused


def count(worlds: Worlds, _: Signature, members: Members) -> Any:
    diagrams = worlds.diagrams
    numbers = diagrams.constants(range(len(members.things) + 1))
    amounts = np.zeros(1 + int((~numbers).max()), np.intp)
    amounts[~numbers] = np.arange(len(numbers))

    def added(leaves: Ints) -> Ints:
        return np.asarray(numbers[amounts[~leaves].sum(axis=1)])

    return diagrams.fold_terminals(added, diagrams.where(members.flags, diagrams.constant(1), 0), 0)


def exists(worlds: Worlds, _: Signature, members: Members) -> Any:
    return worlds.any_of(members.flags)


def _passed(worlds: Worlds, signature: Signature, members: Members, *test: Uncertain) -> Ints:
    return passing(worlds, members.things, test, signature.params[1:])


def filter_(worlds: Worlds, signature: Signature, members: Members, *test: Uncertain) -> Members:
    diagrams = worlds.diagrams
    flags = worlds.both(members.flags, _passed(worlds, signature, members, *test))
    status = diagrams.yes
    if diagrams.refused in diagrams.terminals_of(flags):
        status = diagrams.apply(lambda _: True, worlds.any_of(flags))
        flags = diagrams.apply(lambda flag: flag is True, flags, strict=False)
    return worlds.members(members.things, flags, status)


def any_(worlds: Worlds, signature: Signature, members: Members, *test: Uncertain) -> Any:
    return worlds.any_of(worlds.both(members.flags, _passed(worlds, signature, members, *test)))


def all_(worlds: Worlds, signature: Signature, members: Members, *test: Uncertain) -> Any:
    passed = worlds.diagrams.where(members.flags, _passed(worlds, signature, members, *test), True)
    return worlds.diagrams.fold(operator.and_, passed, True)


def if_(worlds: Worlds, condition: Diagram, then: Members, otherwise: Members) -> Members:
    diagrams = worlds.diagrams
    distinct = {id(thing): thing for thing in (*then.things, *otherwise.things)}
    things = sorted(distinct.values(), key=lambda thing: thing.id)

    def chosen(is_true: bool | None, first: Any, second: Any) -> Any:
        return None if is_true is None else first if is_true else second

    flags = diagrams.apply(
        lambda *operands: chosen(*operands) is True,
        condition,
        worlds.flags_in(then, things),
        worlds.flags_in(otherwise, things),
        strict=False,
    )
    status = diagrams.apply(chosen, condition, then.status, otherwise.status)
    return worlds.members(things, flags, status)


def _gathered(worlds: Worlds, members: Members, name: str, summarise: Callable[..., Any]) -> Any:
    """An attribute of the members as one tuple, which `summarise` keeps as short as it can."""
    diagrams = worlds.diagrams
    alone = diagrams.apply(lambda value: (value,), worlds.attribute(members.things, name))

    def joined(first: tuple[Any, ...], second: tuple[Any, ...]) -> Any:
        diagrams.spend(10 * (len(first) + len(second)))
        return summarise(first + second) if first and second else first + second

    return diagrams.fold(joined, diagrams.where(members.flags, alone, ()), ())


def categories(worlds: Worlds, _: Signature, members: Members) -> Any:
    return _gathered(worlds, members, "category", lambda names: tuple(sorted(set(names))))


def _in_order(values: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(sorted(values, key=str))


_SUMMARIES: dict[str, Callable[[tuple[Any, ...]], Any]] = {
    "total": _in_order,
    "commonest": _in_order,
    "least": lambda values: (min(values),),
    "most": lambda values: (max(values),),
    "shared": lambda values: values[:1] if len(set(values)) == 1 else REFUSED,
}
"""For each aggregate, values in place of some others that give the same result."""


def _aggregated(op: str, worlds: Worlds, _: Signature, members: Members, name: Diagram) -> Any:
    values = _gathered(worlds, members, worlds.outcomes(name)[0], _SUMMARIES[op])
    return worlds.diagrams.apply(or_refused(lambda own: aggregate(op, list(own))), values)


AGGREGATES = {op: partial(_aggregated, op) for op in _SUMMARIES}
