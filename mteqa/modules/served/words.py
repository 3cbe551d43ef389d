"""An instruction and its operands in English, for a prompt."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mteqa.dsl.types import AREA, LENGTH, OBJECTS, ROOMS, VOLUME
from mteqa.executor.calls import Call
from mteqa.executor.values import Collection, Selection, shown

UNIT_NAMES = {LENGTH: "meters", AREA: "square meters", VOLUME: "cubic meters"}


def sought(call: Call) -> str:
    """What a search is for, as in "a mug on the table"."""
    if call.op == "room_of":
        return f"the room with {named(call.args[0])}"
    article = "a" if call.signature.result in (OBJECTS, ROOMS) else "the"
    return f"{article} {call.phrase}{_where(call.args[1:])}"


def named(thing: Selection | Collection) -> str:
    if isinstance(thing, Collection):
        return f"a {thing.phrase}"
    return f"the {thing.phrase}{_where(thing.operands[1:])}"


def _where(operands: Sequence[Any]) -> str:
    if not operands or not isinstance(operands[-1], Selection | Collection):
        return ""
    relation = operands[0].replace("_", " ") if isinstance(operands[0], str) else "in"
    return f" {relation} {named(operands[-1])}"


def amount_in_words(value: Any, kind: object) -> str:
    return f"{shown(value)} {UNIT_NAMES.get(kind, '')}".strip()  # type: ignore[call-overload]
