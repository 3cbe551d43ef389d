"""equal_color and compare. Of two equal things, neither is bigger, smaller, closer or farther."""

from __future__ import annotations

from typing import Any

from mteqa.dsl.language import Op
from mteqa.dsl.types import AREA, BOOL, COLOR, POSITION, VOLUME, Choice, Signature
from mteqa.executor.attributes import TIE, gap
from mteqa.executor.reference import Situation

_SIZE, _DISTANCE = Choice(("bigger", "smaller")), Choice(("closer", "farther"))


def _equal_color(_: Situation, a: str, b: str) -> bool:
    return a == b


def _compare(_: Situation, *operands: Any) -> bool:
    match operands:
        case (a, b, "bigger") | (b, a, "smaller"):
            return bool(a - b > TIE)
        case (anchor, a, b, "farther") | (anchor, b, a, "closer"):
            return gap(anchor, a) - gap(anchor, b) > TIE
    raise AssertionError(f"the checker admits no compare{operands}")


EQUAL_COLOR = Op("equal_color", (Signature((COLOR, COLOR), BOOL),), _equal_color)
COMPARE = Op(
    "compare",
    (
        Signature((VOLUME, VOLUME, _SIZE), BOOL),
        Signature((AREA, AREA, _SIZE), BOOL),
        Signature((POSITION, POSITION, POSITION, _DISTANCE), BOOL),
    ),
    _compare,
)
