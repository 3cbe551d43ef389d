"""One attribute over all the members of a set."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from mteqa.dsl.language import Language, Op
from mteqa.dsl.types import OBJECT, OBJECTS, POSITION, ROOMS, Choice, Signature
from mteqa.errors import ReferentError
from mteqa.executor.semantics.reference import Situation
from mteqa.executor.values import shown


def _overloads(of_numbers: bool, language: Language) -> Iterator[Signature]:
    for each in language.attributes.values():
        if each.type.is_number == of_numbers and each.type != POSITION:
            members = OBJECTS if each.of == OBJECT else ROOMS
            yield Signature((members, Choice((each.name,))), each.type)


def _total(values: list[Any]) -> Any:
    return sum(values) if values and isinstance(values[0], int) else math.fsum(values)


def _commonest(values: list[Any]) -> Any:
    (first, most), *others = Counter(values).most_common(2)
    if others and others[0][1] == most:
        pair = " and ".join(sorted((shown(first), shown(others[0][0]))))
        raise ReferentError(f"None is the commonest: {pair} tie.")
    return first


def _shared(values: list[Any]) -> Any:
    if len(different := set(values)) > 1:
        raise ReferentError(f"The members differ: {', '.join(sorted(map(shown, different)))}.")
    return values[0]


_COMBINE: dict[str, Callable[[list[Any]], Any]] = {
    "total": _total,
    "least": min,
    "most": max,
    "commonest": _commonest,
    "shared": _shared,
}


def aggregate(op: str, values: list[Any]) -> Any:
    """What one of these ops makes of its members' values."""
    if not values and op != "total":
        raise ReferentError(f"{op} needs a member, and its set is empty.")
    return _COMBINE[op](values)


def _op(name: str, of_numbers: bool, meaning: str) -> Op:
    def reference(situation: Situation, things: tuple[Any, ...], attribute: str) -> Any:
        return aggregate(name, [situation.read(thing, attribute) for thing in things])

    return Op(name, (), reference, overloads=partial(_overloads, of_numbers), meaning=meaning)


AGGREGATE_OPS = (
    _op("total", True, "The sum of an attribute over the members."),
    _op("least", True, "The least value of an attribute among the members."),
    _op("most", True, "The greatest value of an attribute among the members."),
    _op("commonest", False, "The value that the most members have."),
    _op("shared", False, "The value that every member has."),
)
