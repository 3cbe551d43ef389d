"""Sums, products and units."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from mteqa.dsl.authoring import op
from mteqa.dsl.language import Language, Op
from mteqa.dsl.types import COUNT, NUMBER, Signature, Type
from mteqa.dsl.units import UNITS
from mteqa.errors import ReferentError
from mteqa.executor.semantics.attributes import TIE
from mteqa.executor.semantics.ops.computed import computed


def _amounts(language: Language) -> list[Type]:
    return [value_type for value_type in language.value_types if value_type.is_number]


def _like_with_like(language: Language) -> Iterator[Signature]:
    return (Signature((each, each), each) for each in _amounts(language))


def _scalings(language: Language) -> Iterator[Signature]:
    for each in _amounts(language):
        if float in each.holds:
            yield from (Signature((each, by), each) for by in (NUMBER, COUNT))


def _products(language: Language) -> Iterator[Signature]:
    yield Signature((COUNT, COUNT), COUNT)
    yield from _scalings(language)


def _quotients(language: Language) -> Iterator[Signature]:
    yield from _scalings(language)
    yield from (
        Signature((amount, amount), NUMBER) for amount in _amounts(language) if amount != NUMBER
    )


def _divisor(value: float) -> float:
    if abs(value) <= TIE:
        raise ReferentError("Nothing can be divided by 0.")
    return value


@op("(Count, Count) -> Count")
def remainder(_: Any, a: int, b: int) -> float:
    """What is left when the first is divided by the second. By 2, it is 1 for an odd count."""
    return a % _divisor(b)


@op(*(f"({kind}, {'/'.join(units)}) -> Number" for kind, units in UNITS.items()))
def in_units(_: Any, amount: float, unit: str) -> float:
    """An amount in another unit than the metre, the square metre or the cubic metre."""
    return amount / next(units[unit] for units in UNITS.values() if unit in units)


_OPS = (
    Op("add", (), lambda _, a, b: a + b, overloads=_like_with_like, meaning="The sum."),
    Op(
        "subtract",
        (),
        lambda _, a, b: a - b,
        overloads=_like_with_like,
        meaning="The first less the second, which may be below 0.",
    ),
    Op("multiply", (), lambda _, a, b: a * b, overloads=_products, meaning="The product."),
    Op(
        "divide",
        (),
        lambda _, a, b: a / _divisor(b),
        overloads=_quotients,
        meaning="A part of an amount, or the ratio of two of one type.",
    ),
    remainder,
    in_units,
)
ARITHMETIC_OPS = tuple(map(computed, _OPS))
