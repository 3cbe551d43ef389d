"""Whether each of some things passes a test, as `filter` and `find_all` put it."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from mteqa.dsl.types import OBJECT, ROOM, THINGS, Choice, Type
from mteqa.executor.semantics.attributes import RELATIONS, holders_of, share_a_room
from mteqa.executor.semantics.ops.criteria import is_wanted, passes
from mteqa.inference.diagrams import REFERENCE_STEPS, Diagram
from mteqa.inference.kernels import Ints
from mteqa.inference.meanings import is_scan, role_in_relations
from mteqa.inference.worlds import Members, Thing, Uncertain, Worlds, or_refused
from mteqa.worlds.house.annotations import Item, Room

_MARGIN = 0.01
"""Metres that cover rounding."""


def passing(
    worlds: Worlds,
    things: Sequence[Thing],
    test: Sequence[Uncertain],
    params: Sequence[Type | Choice],
) -> Ints:
    """For each thing, the diagram of whether it passes. `params` are the types of the test."""
    diagrams, situation = worlds.diagrams, worlds.situation
    if not things:
        return np.empty(0, np.int32)
    [word], kind = worlds.outcomes(single(test[0])), ROOM if isinstance(things[0], Room) else OBJECT
    if params[-1] in THINGS and word != "between":
        return _related_to_any(worlds, things, word, worlds.as_members(test[1]))
    operands = [single(operand) for operand in test]
    if params[-1] not in THINGS and (kind, word) in situation.language.attributes:
        return np.asarray(diagrams.apply(is_wanted, worlds.attribute(things, word), *operands[1:]))
    # What is left are tests of where a box lies, which is the same in every world.
    lies_there = or_refused(partial(passes, situation))
    return np.asarray(
        diagrams.apply(lies_there, diagrams.constants(things), *operands, steps=REFERENCE_STEPS)
    )


def single(value: Uncertain) -> Diagram:
    assert not isinstance(value, Members), "the checker admits no set here"
    return value


def _related_to_any(worlds: Worlds, things: Sequence[Thing], word: str, others: Members) -> Ints:
    """Only the few pairs that can be related are looked into."""
    diagrams, relation_of = worlds.diagrams, _relation(worlds, word)
    diagrams.spend(10 * len(things) * len(others.things))
    rows = []
    for thing in things:
        links = [relation_of(thing, other) for other in others.things]
        pairs = zip(others.flags.tolist(), links, strict=True)
        rows.append([(flag, link) for flag, link in pairs if link != diagrams.no])
    table = np.full((len(rows), max(map(len, rows)), 2), diagrams.no, np.int32)
    for index, row in enumerate(rows):
        if row:
            table[index, : len(row)] = row
    return np.asarray(worlds.any_of(worlds.both(table[..., 0], table[..., 1])))


def _relation(worlds: Worlds, word: str) -> Callable[[Thing, Thing], Diagram]:
    diagrams = worlds.diagrams
    roles = None
    if word in RELATIONS:
        role_of = partial(role_in_relations, is_scan=is_scan(worlds.house))
        roles = worlds.variables.identities_by(role_of)

    def relation_of(thing: Thing, other: Thing) -> Diagram:
        if isinstance(thing, Room) or isinstance(other, Room):
            return diagrams.yes if passes(worlds.situation, thing, word, other) else diagrams.no
        if not may_be_related(worlds, thing, word, other):
            return diagrams.no
        return worlds.explore(passes, (thing, word, other), category_roles=roles)

    return relation_of


def may_be_related(worlds: Worlds, item: Item, relation: str, other: Item) -> bool:
    """False only if they are so related in no world."""
    if item is other or not share_a_room(item, other):
        return False
    if relation in ("on", "in"):
        return any(holder is other for holder in holders_of(item, worlds.house))
    reach = {"near": worlds.situation.reach, "next_to": worlds.situation.near}.get(relation, 0.0)
    (left, back, right, front), (x0, z0, x1, z1) = _bounds(item), _bounds(other)
    apart = math.hypot(max(0.0, x0 - right, left - x1), max(0.0, z0 - front, back - z1))
    return apart <= reach + _MARGIN


def _bounds(item: Item) -> tuple[float, float, float, float]:
    xs, zs = zip(*item.footprint, strict=True)
    return min(xs), min(zs), max(xs), max(zs)
