"""The oracles over sets and relations. They know only the members that were really selected."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from typing import Any

from mteqa.dsl.types import SETS, THINGS
from mteqa.errors import ReferentError
from mteqa.executor.binding.declaration import module
from mteqa.executor.calls import Call
from mteqa.executor.semantics.attributes import RELATIONS, TIE, alike, attribute, gap, related
from mteqa.executor.semantics.ops.criteria import is_basic
from mteqa.executor.values import Collection, Reading, Selection, Unknown
from mteqa.modules.oracle.errors import mistaken
from mteqa.modules.oracle.targets import Meanings, errs, unknown_for
from mteqa.worlds.house.annotations import Item

Items = tuple[Item, ...]


def seeing(function: Callable[..., Any]) -> Callable[..., Any]:
    """An oracle from a function of the call and of what its operands truly show."""

    @module(privileged=True)
    @wraps(function)
    def oracle(call: Call, noise: float) -> Any:
        if not is_basic(call.signature):
            return by_reference(call, noise)
        args = Meanings(call.truth).all_seen(call.args)
        try:
            value = args if isinstance(args, Unknown) else function(call, *args)
        except ReferentError as error:
            return unknown_for(error)
        return mistaken(value, call) if errs(call, noise) and type(value) is not Unknown else value

    return oracle


def _read(call: Call, item: Item, name: str) -> Any:
    return attribute(item, name, call.truth.spawn, call.truth.language)


def _verdicts(call: Call, items: Items, name: str, *rest: Any) -> list[bool]:
    if name in RELATIONS:
        anchors = rest[0] if isinstance(rest[0], tuple) else rest
        return [any(related(i, name, a, call.truth.house) for a in anchors) for i in items]
    if len(rest) == 1:
        return [alike(_read(call, item, name), rest[0]) for item in items]
    sign = 1 if rest[0] == "bigger" else -1
    return [sign * (_read(call, item, name) - rest[1]) > TIE for item in items]


@seeing
def filter_(call: Call, *args: Any) -> list[Selection]:
    pairs = zip(call.args[0], _verdicts(call, *args), strict=True)
    return [member for member, passes in pairs if passes]


@seeing
def quantify(call: Call, *args: Any) -> bool:
    return (all if call.op == "all" else any)(_verdicts(call, *args))


@seeing
def categories(_: Call, items: Items) -> tuple[str, ...]:
    return tuple(sorted({item.category for item in items}))


@seeing
def superlative(call: Call, items: Items, by: str | Item = "size") -> Selection | Unknown:
    ranked = [
        (gap(item.footprint, by.footprint) if isinstance(by, Item) else _read(call, item, by), at)
        for at, item in enumerate(items)
        if item != by
    ]
    if not ranked:
        return Unknown(f"no {call.phrase} was found")
    member: Selection = call.args[0][
        (max if call.op in ("biggest", "farthest") else min)(ranked)[1]
    ]
    return member


@seeing
def relate(call: Call, a: Item, relation: str, b: Item) -> bool:
    return related(a, relation, b, call.truth.house)


@seeing
def distance(_: Call, *things: Any) -> float:
    return gap(*(getattr(thing, "footprint", thing) for thing in things))


def tally(call: Call, noise: float) -> Reading:
    """count and exists. Like the comparators, they need only their operand."""
    [members] = call.args
    value = len(members) if call.op == "count" else len(members) > 0
    return Reading(mistaken(value, call) if errs(call, noise) else value, members.confidence)


def unique(call: Call, noise: float) -> Reading | Unknown:
    [members] = call.args
    if len(members) != 1:
        return Unknown(f"one {call.phrase} is needed, and {len(members)} were found")
    if errs(call, noise):
        return Unknown(f"the noisy oracle gave up on the {call.phrase}")
    return Reading(members[0], members.confidence)


@module(privileged=True)
def by_reference(call: Call, noise: float) -> Any:
    """For any op, a user's too. A thing that it gives must be one of its operands."""
    meanings = Meanings(call.truth)
    value = meanings.by_reference(call.op, call.args)
    if isinstance(value, Unknown):
        return value
    listed = [
        operand for arg in call.args for operand in (arg if isinstance(arg, Collection) else [arg])
    ]
    own = {meanings.meant(each): each for each in listed if isinstance(each, Selection)}
    if isinstance(value, list | tuple) and call.signature.result in SETS:
        value = [own.get(each, each) for each in value]
    elif call.signature.result in THINGS:
        value = own.get(value, value)
    return mistaken(value, call) if errs(call, noise) else value
