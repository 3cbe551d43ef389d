"""What a phrase, or something that was selected, most likely is on the map.

A Selection that the mapper's own `select` made names its instance. Any other is matched to what
the map saw from the selected pose, so that the mapper's slots mix with everyone else's.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mteqa.executor.values import Collection, Selection
from mteqa.modules.mapper.instances import PAINTS, REAL, SUPPORT
from mteqa.modules.mapper.memory import Map
from mteqa.modules.mapper.merging import Ints, Singles
from mteqa.modules.mapper.relations import neighbours, related
from mteqa.worlds.body import Pose
from mteqa.worlds.compiled import compiled
from mteqa.worlds.house.fixtures import is_fixture_name
from mteqa.worlds.navigation.floor import Floats

_ASTRAY = 0.02
"""The chance that an object is in a room although the map has it in another."""


class Referent(NamedTuple):
    """An instance, or a room, and the probability that it is the one meant. -1 is none."""

    which: int
    trust: float


def pose_of(own: Map, selection: Selection) -> Pose:
    return own.pose_for(selection.view["odometry"])


def type_chances(own: Map, phrase: str) -> Floats:
    """For each room, and last for none, the probability that a phrase names its type."""
    known = own.survey.thoughts
    if ("type", phrase) not in known:
        known["type", phrase] = (
            own.survey.holds[:, own.room_names.columns(phrase)].sum(axis=1).clip(max=1)
        )
    chances: Floats = known["type", phrase]
    return chances


def room_weights(own: Map, room: Selection) -> Floats:
    """For each room, and last for none, the probability that it is a part of the one selected."""
    if (key := ("weights", room.origin)) not in own.survey.thoughts:
        own.survey.thoughts[key] = _room_weights(own, room)
    weights: Floats = own.survey.thoughts[key]
    return weights


def _room_weights(own: Map, room: Selection) -> Floats:
    here, weights = own.room_at(pose_of(own, room)), np.zeros(len(own.survey.types))
    if room.op == "room_of" and own.producer in room.features:
        here = home_of(own, room.operands[0])
    if room.op == "nav_room":
        # What has been seen since may show that the search ended in the wrong room.
        chances = type_chances(own, room.phrase)
        odds = (chances + 1e-4) / (1.02 - chances)
        odds[here] *= 1 + (3 if own.producer in room.features else 100 * room.fired + 10) * (
            here >= 0
        )
        odds[-1] = 1e-9
        weights = odds / odds.max()
        weights[weights < 1] *= 0.5
    else:
        weights[here] = 1
    weights[-1] = 0.3 if here >= 0 else 1
    return weights.clip(_ASTRAY)


def home_of(own: Map, selection: Selection) -> int:
    instance = identify(own, selection).which
    return int(own.homes[instance]) if instance >= 0 else -1


def which_room(own: Map, room: Selection) -> Referent:
    weights = room_weights(own, room)[:-1]
    if not len(weights):
        return Referent(-1, 0.0)
    best = int(weights.argmax())
    named = type_chances(own, room.phrase)[best] if room.op == "nav_room" else 1.0
    rivals = weights[weights > _ASTRAY].sum()
    return Referent(best, float(weights[best] / max(rivals, weights[best]) * (0.5 + 0.5 * named)))


def context_of(own: Map) -> Floats:
    """(rooms + 1, categories): by how much each room's type raises the odds of each category."""
    if "context" not in own.survey.thoughts:
        types = own.survey.types[:, : own.room_names.known]
        lifts = types @ own.priors.lifts + (1 - types.sum(axis=1, keepdims=True))
        own.survey.thoughts["context"] = lifts**own.context_power
    context: Floats = own.survey.thoughts["context"]
    return context


def category_chances(own: Map, columns: NDArray[np.int64]) -> Floats:
    """For each instance, that it is real and of one of some categories, given its room's type."""
    return _chances(own.instances.chances, own.table, own.homes, context_of(own), columns)


@compiled
def _chances(
    chances: Singles, table: Floats, homes: Ints, context: Floats, columns: NDArray[np.int64]
) -> Floats:
    found, known = np.zeros(len(table)), context.shape[1]
    for instance in range(len(table)):
        own, lifts, meant, total = chances[instance], context[homes[instance]], 0.0, 0.0
        for at in columns:
            meant += own[PAINTS + at] * (lifts[at] if at < known else 1.0)
        for at in range(len(own) - PAINTS if meant > 1e-3 else 0):
            total += own[PAINTS + at] * (lifts[at] if at < known else 1.0)
        found[instance] = table[instance, REAL] * (meant / total if total else meant)
    return found


def members_of(value: Selection | Collection) -> Sequence[Selection]:
    return value if isinstance(value, Collection) else [value]


def fits(own: Map, operands: Sequence[Any]) -> Floats:
    """For each instance, the probability that it is what a search with these operands is for."""
    phrase, *where = operands
    key = (
        phrase,
        *(
            each if isinstance(each, str) else tuple(member.origin for member in members_of(each))
            for each in where
        ),
    )
    if key not in own.thoughts:
        chances = category_chances(own, own.categories.columns(phrase))
        if own.is_wary and is_fixture_name(phrase):
            _drop_fragments(own, chances)
        if len(where) == 1:
            weights = room_weights(own, where[0])
            chances *= weights[_sides(own) if is_fixture_name(phrase) else [own.homes]].max(axis=0)
        elif where:
            chances *= _related_to(own, chances, where[0], anchors(own, where[1]))
        own.thoughts[key] = chances
    found: Floats = own.thoughts[key]
    return found


def _drop_fragments(own: Map, chances: Floats) -> None:
    """A doorway's two jambs may be mapped apart. Of those too close to be two, one is kept."""
    kept: list[Floats] = []
    weights = chances * own.table[:, SUPPORT]
    for instance in sorted(np.flatnonzero(chances > _ASTRAY), key=lambda each: -weights[each]):
        middle = own.table[instance, [0, 2]]
        if any(math.dist(middle, other) < own.narrowest_opening for other in kept):
            chances[instance] = 0
        elif chances[instance] > 0.5:
            kept.append(middle)


def _sides(own: Map) -> Ints:
    """(2, instances): the room on each side of what is set in a wall. An outer wall has one."""
    middles, yaws = own.table[:, [0, 2]], own.table[:, 6]
    is_thin_along_z = own.table[:, 5] < own.table[:, 3]
    turns = np.where(is_thin_along_z, yaws, yaws + np.pi / 2)
    out = np.stack([np.sin(turns), np.cos(turns)], axis=1)
    ways = (np.hstack([middles + 0.3 * way * out, middles + 0.9 * way * out]) for way in (-1, 1))
    sides = np.stack([own.rooms_at(way) for way in ways])
    return np.where(sides < 0, sides[::-1], sides)


def anchors(own: Map, value: Selection | Collection) -> list[int]:
    return [each.which for each in identified(own, members_of(value)) if each.which >= 0]


def _related_to(own: Map, chances: Floats, relation: str, others: Sequence[int]) -> Floats:
    found = np.zeros(len(chances))
    for anchor in others:
        for each in (each for each in neighbours(own, anchor) if chances[each] > 0.03):
            found[each] = max(found[each], related(own, each, relation, anchor))
    return found


def share_of(own: Map, chances: Floats, instance: int) -> float:
    """The probability that an instance is the one, where there is exactly one."""
    odds = chances / (1.02 - chances)
    return float(odds[instance] / (odds.sum() + own.unseen_odds))


def identified(own: Map, selections: Sequence[Selection]) -> list[Referent]:
    """No two are given the same instance, unless the mapper's own `select` said so."""
    found: list[Referent] = []
    for each in selections:
        found.append(identify(own, each, [taken.which for taken in found]))
    return found


def identify(own: Map, selection: Selection, taken: Sequence[int] = ()) -> Referent:
    known = selection.op in ("nav_object", "find_all")
    chances = fits(own, selection.operands) if known else own.table[:, REAL]
    if not len(chances):
        return Referent(-1, 0.0)
    if (marked := selection.features.get(own.producer)) is not None:
        instance = own.instances.current(marked)
        if selection.op == "find_all":
            return Referent(instance, float(chances[instance]))
        return Referent(instance, share_of(own, chances, instance))
    shown = np.full(len(chances), 0.01)
    for instance, (_, iou) in own.sighted(pose_of(own, selection)).items():
        shown[instance] = 0.2 + iou**0.5
    scores = (chances + 0.003 * own.table[:, REAL]) * shown
    scores[[each for each in taken if each >= 0]] = 0
    best = int(scores.argmax())
    if selection.op == "find_all":
        return Referent(best if scores[best] else -1, 1.0)
    return Referent(best, max(share_of(own, chances, best), scores[best] / (scores.sum() + 0.01)))
