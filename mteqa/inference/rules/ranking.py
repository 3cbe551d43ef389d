"""Picking one member out of an uncertain set."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from mteqa.dsl.types import Signature
from mteqa.executor.semantics.attributes import TIE, gap
from mteqa.executor.semantics.ops.spatial import footprint_of
from mteqa.executor.semantics.separation import separation_of
from mteqa.inference.chances import Floats
from mteqa.inference.diagrams import REFERENCE_STEPS, REFUSED, Diagram
from mteqa.inference.kernels import Ints
from mteqa.inference.rules.sets import count
from mteqa.inference.worlds import Members, Thing, Uncertain, Worlds
from mteqa.worlds.house.annotations import Item

Leader = tuple[float, int, float] | None
"""The best score so far, its member's place, and the next best score if that ties with it."""


def unique(worlds: Worlds, _: Signature, members: Members) -> Diagram:
    return worlds.the_only(members)


def _ahead(first: Leader, second: Leader) -> Leader:
    if first is None or second is None:
        return first or second
    leader, other = (first, second) if first[0] >= second[0] else (second, first)
    if other[0] < leader[0] - TIE:
        return leader
    return leader[0], leader[1], max(leader[2], other[0])


def _best(worlds: Worlds, things: Sequence[Thing], flags: Ints, scores: Ints, sign: int) -> Any:
    """Along the last axis, the member with the greatest score times `sign`."""
    diagrams = worlds.diagrams

    def winner(leader: Leader) -> Any:
        is_clear = leader is not None and leader[2] < leader[0] - TIE
        return things[leader[1]] if leader and is_clear else REFUSED

    places = diagrams.constants(range(len(things)))
    alone = diagrams.apply(lambda score, place: (sign * score, place, -math.inf), scores, places)
    return diagrams.apply(winner, diagrams.fold(_ahead, diagrams.where(flags, alone, None), None))


def _unrivalled(worlds: Worlds, members: Members, scores: Floats) -> Diagram:
    """As `_best`, but far quicker for what reads the winner. It needs scores that are certain."""
    diagrams = worlds.diagrams
    diagrams.spend(len(scores) ** 2)
    is_rival = scores[None, :] >= scores[:, None] - TIE
    needed = np.where(is_rival, diagrams.apply(operator.not_, members.flags), diagrams.yes)
    np.fill_diagonal(needed, members.flags)
    return worlds.the_only(members._replace(flags=diagrams.fold(operator.and_, needed, True)))


def _by_attribute(
    sign: int, worlds: Worlds, _: Signature, members: Members, by: Diagram | None = None
) -> Any:
    scores = worlds.attribute(members.things, "size" if by is None else worlds.outcomes(by)[0])
    if (scores < 0).all():  # Each is a terminal, and so is the same in every world.
        values = worlds.diagrams.values_of(scores)
        if all(isinstance(value, float | int) for value in values):
            return _unrivalled(worlds, members, sign * np.array(values, np.float64))
    return _best(worlds, members.things, members.flags, scores, sign)


def _by_distance(sign: int, worlds: Worlds, _: Signature, members: Members, anchor: Diagram) -> Any:
    diagrams, anchors = worlds.diagrams, worlds.as_members(anchor)
    shape = len(anchors.things), len(members.things)
    diagrams.spend(REFERENCE_STEPS * math.prod(shape))
    scores, flags = np.empty(shape, np.int32), np.tile(members.flags, (shape[0], 1))
    for row, place in enumerate(anchors.things):
        start = footprint_of(worlds.situation, place)
        for column, item in enumerate(members.things):
            scores[row, column] = diagrams.constant(
                gap(footprint_of(worlds.situation, item), start)
            )
            if item is place:
                flags[row, column] = diagrams.no
    return diagrams.pick(anchors.flags, _best(worlds, members.things, flags, scores, sign))


def _by_contents(
    sign: int, worlds: Worlds, signature: Signature, rooms: Members, items: Members
) -> Any:
    scores = np.empty(len(rooms.things), np.int32)
    for index, room in enumerate(rooms.things):
        inside = [isinstance(item, Item) and room.id in item.rooms for item in items.things]
        flags = np.where(inside, items.flags, worlds.diagrams.no).astype(np.int32)
        scores[index] = count(worlds, signature, worlds.members(items.things, flags, items.status))
    return _best(worlds, rooms.things, rooms.flags, scores, sign)


def separation(worlds: Worlds, _: Signature, first: Uncertain, second: Uncertain) -> Any:
    diagrams, ones, others = worlds.diagrams, worlds.as_members(first), worlds.as_members(second)
    is_of_sets = isinstance(first, Members)
    diagrams.spend(REFERENCE_STEPS * len(ones.things) * len(others.things))
    pairs: list[Any] = [(one, other) for one in ones.things for other in others.things]
    lengths = diagrams.constants(
        math.inf if is_of_sets and one is other else separation_of(one, other)
        for one, other in pairs
    ).reshape(len(ones.things), len(others.things))
    nearest = diagrams.fold(min, diagrams.where(others.flags, lengths, math.inf), math.inf)
    least = diagrams.fold(min, diagrams.where(ones.flags, nearest, math.inf), math.inf)
    return diagrams.apply(lambda length: REFUSED if length == math.inf else length, least)


RANKINGS = {
    "biggest": partial(_by_attribute, 1),
    "smallest": partial(_by_attribute, -1),
    "farthest": partial(_by_distance, 1),
    "nearest": partial(_by_distance, -1),
    "fullest": partial(_by_contents, 1),
    "emptiest": partial(_by_contents, -1),
}
