"""Declaring an op from a function.

@op("(Object, Object) -> Bool")
def outweighs(situation, a, b):
    return a.volume > 2 * b.volume
"""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Sequence
from typing import Any

from mteqa.dsl.language import SEARCH, Op, type_named
from mteqa.dsl.types import NAME, THINGS, Choice, Signature, Type
from mteqa.errors import InputError

_SIGNATURE = re.compile(r"\s*\(([^()]*)\)\s*(?:->|→)\s*(\w+)\s*")


def op(
    *signatures: str, searches: bool = False, types: Sequence[Type] = ()
) -> Callable[[Callable[..., Any]], Op]:
    """The function is the op's reference semantics, and its docstring the op's meaning.

    An op that `searches` has the slots navigate and select. `types` are any new ones.
    """
    if not signatures or not all(isinstance(each, str) for each in signatures):
        raise InputError('An op needs a signature, as in @mteqa.op("(Object) -> Bool").')
    read = tuple(signature(each, types) for each in signatures)
    for each in read:
        if each.result == NAME or (searches and each.result not in THINGS):
            gives = (
                "a Room, an Object or a set of either" if searches else "a Category, never a Name"
            )
            raise InputError(f"{each}: such an op gives {gives}.")

    def declare(function: Callable[..., Any]) -> Op:
        name, meaning = function.__name__, " ".join((inspect.getdoc(function) or "").split())
        return Op(name, read, function, SEARCH if searches else (name,), meaning=meaning)

    return declare


def signature(text: str, types: Sequence[Type] = ()) -> Signature:
    """As the docs print them: "(Volume, Volume, bigger/smaller) -> Bool"."""
    if not (found := _SIGNATURE.fullmatch(text)):
        raise InputError(f'A signature is written "(Object, Color) -> Bool", not "{text}".')
    params = tuple(
        type_named(each, types) if each[0].isupper() else Choice(tuple(re.split(r"\s*/\s*", each)))
        for each in filter(None, map(str.strip, found[1].split(",")))
    )
    return Signature(params, type_named(found[2], types))
