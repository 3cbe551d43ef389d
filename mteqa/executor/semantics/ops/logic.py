"""and, or, not and if, in three values. The executor does these itself, so they have no slot.

What makes them short-circuit is the guards on the instructions before them: see `dsl.builder`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from attrs import evolve

from mteqa.dsl.language import Language, Op
from mteqa.dsl.types import BOOL, Signature
from mteqa.executor.context import Context
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.values import Reading, Unknown, Value


def _joined(decisive: bool, *operands: Reading | Unknown) -> Value:
    """One operand that is `decisive` settles it: no for `and`, and yes for `or`."""
    known = [operand for operand in operands if isinstance(operand, Reading)]
    settled, against = any(each.value is decisive for each in known), 1.0
    if not settled and len(known) < len(operands):
        return next(operand for operand in operands if isinstance(operand, Unknown))
    for each in known:
        against *= 1 - each.confidence if each.value is decisive else each.confidence
    return Reading(decisive, 1 - against) if settled else Reading(not decisive, against)


def _negated(operand: Reading | Unknown) -> Value:
    return (
        operand if isinstance(operand, Unknown) else Reading(not operand.value, operand.confidence)
    )


def _chosen(condition: Reading | Unknown, then: Value, otherwise: Value) -> Value:
    if isinstance(condition, Unknown):
        return condition
    value = then if condition.value else otherwise
    if isinstance(value, Unknown):
        return value
    return evolve(value, confidence=value.confidence * condition.confidence)


def _open_to(outcome: bool, operand: Reading | Unknown) -> Value:
    return Reading(isinstance(operand, Unknown) or operand.value is outcome)


def _op(
    name: str, count: int, reference: Callable[..., Any], run: Callable[..., Value], meaning: str
) -> Op:
    def procedure(context: Context) -> Coroutine[Value]:
        yield from ()
        return run(*context.args)

    signatures = (Signature((BOOL,) * count, BOOL),)
    return Op(name, signatures, reference, (), procedure, meaning=meaning, lenient=True)


def _branches(language: Language) -> Iterator[Signature]:
    return (
        Signature((BOOL, value_type, value_type), value_type) for value_type in language.value_types
    )


LOGIC_OPS = (
    _op(
        "and",
        2,
        lambda _, a, b: False if False in (a, b) else a and b,
        partial(_joined, False),
        "No if either is no, and else unknown if either is.",
    ),
    _op(
        "or",
        2,
        lambda _, a, b: True if True in (a, b) else None if None in (a, b) else False,
        partial(_joined, True),
        "Yes if either is yes, and else unknown if either is.",
    ),
    _op("not", 1, lambda _, a: None if a is None else not a, _negated, "The opposite."),
    evolve(
        _op(
            "if",
            3,
            lambda _, condition, a, b: None if condition is None else a if condition else b,
            _chosen,
            "The second operand if the first is yes, and the third if it is no.",
        ),
        overloads=_branches,
    ),
    _op(
        "maybe",
        1,
        lambda _, a: a is not False,
        partial(_open_to, True),
        "Yes if it is yes or unknown. It guards the right side of and.",
    ),
    _op(
        "maybe_not",
        1,
        lambda _, a: a is not True,
        partial(_open_to, False),
        "Yes if it is no or unknown. It guards the right side of or.",
    ),
)
