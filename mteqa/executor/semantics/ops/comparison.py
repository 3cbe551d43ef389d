"""Comparisons. Of two equal things, neither is bigger, smaller, closer or farther."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from mteqa.dsl.authoring import op
from mteqa.dsl.language import Language, Op
from mteqa.dsl.types import BOOL, NOT_ANSWERS, POSITION, Choice, Signature
from mteqa.executor.semantics.attributes import TIE, alike, gap
from mteqa.executor.semantics.reference import Situation

ORDER = Choice(("bigger", "smaller"))
_NEARNESS = Choice(("closer", "farther"))


@op("(Color, Color) -> Bool")
def equal_color(_: Situation, a: str, b: str) -> bool:
    """Whether two colours are the same."""
    return a == b


def _compare(_: Situation, *operands: Any) -> bool:
    match operands:
        case (a, b, "bigger") | (b, a, "smaller"):
            return bool(a - b > TIE)
        case (anchor, a, b, "farther") | (anchor, b, a, "closer"):
            return gap(anchor, a) - gap(anchor, b) > TIE
    raise AssertionError(f"the checker admits no compare{operands}")


def _ordered(language: Language) -> Iterator[Signature]:
    yield from (Signature((t, t, ORDER), BOOL) for t in language.value_types if t.is_number)
    yield Signature((POSITION, POSITION, POSITION, _NEARNESS), BOOL)


def _equatable(language: Language) -> Iterator[Signature]:
    kinds = (value_type for value_type in language.value_types if value_type not in NOT_ANSWERS)
    return (Signature((kind, kind), BOOL) for kind in kinds)


COMPARE = Op(
    "compare",
    (),
    _compare,
    overloads=_ordered,
    meaning="Whether the first is bigger than the second. For (anchor, a, b): whether a is closer "
    "to the anchor than b is.",
)
EQUAL = Op(
    "equal",
    (),
    lambda _, a, b: alike(a, b),
    overloads=_equatable,
    meaning="Whether two values are the same. Synonyms are.",
)
