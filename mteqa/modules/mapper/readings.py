"""The mapper's `query` and comparators, which read the map and look again if it is not enough.

A reading carries an Estimate, so a comparator reads the map as it is by then. It takes any other
module's reading at its word.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mteqa.dsl.types import POSITION, Type
from mteqa.executor.calls import Call, Steps
from mteqa.executor.semantics.attributes import alike, gap
from mteqa.executor.values import Reading, Selection, Unknown
from mteqa.modules.mapper.beliefs import category_chances, identify, type_chances, which_room
from mteqa.modules.mapper.boxes import footprint
from mteqa.modules.mapper.instances import PAINTS
from mteqa.modules.mapper.measures import Amount, amount, blur, chance_above, exceeds
from mteqa.modules.mapper.memory import Map
from mteqa.modules.mapper.search_priorities import for_room
from mteqa.modules.mapper.walking import Walk
from mteqa.worlds.house.colors import COLORS

SURE = 0.9
"""A verdict under this is too close to call."""
_LOOKS, _STEPS_TO_LOOK, _STEPS_IN_A_ROOM = 2, 45, 60
_COLORS = tuple(COLORS)


class Estimate(NamedTuple):
    attribute: str
    instance: int
    """-1 for a room."""
    trust: float
    """That it is of the thing that was meant."""
    spread: float = 0.0
    """A room's."""


def another_look(call: Call, instances: Sequence[int]) -> Steps | None:
    """At each in turn from a new place, until the looks or the steps are spent."""
    walk = Walk.of(call)
    if call.steps_left and call.step < min(_STEPS_TO_LOOK, walk.allowance // 3):
        for instance in instances:
            while sum(map(len, walk.looks.values())) < _LOOKS and (
                instance not in walk.looks or len(instances) == 1
            ):
                if action := walk.view(instance, fresh=True):
                    return Steps(action, walk)
    return None


def symbols(own: Map, instance: int, attribute: str) -> dict[str, float]:
    """The probability of each colour, or of each likely category."""
    chances = own.instances.chances[instance]
    if attribute == "color":
        return dict(zip(_COLORS, chances[:PAINTS].tolist(), strict=True))
    likely = np.argsort(chances[PAINTS:])[-4:]
    found = [category_chances(own, likely[at : at + 1])[instance] + 1e-9 for at in range(4)]
    share = float(chances[PAINTS + likely].sum()) / sum(found)
    return {own.categories.names[at]: share * each for at, each in zip(likely, found, strict=True)}


def query(call: Call) -> Reading | Steps | Unknown:
    own, (selection, attribute) = call.memory, call.args
    if selection.is_room:
        return _query_room(call, selection, attribute)
    instance, trust = identify(own, selection)
    if instance < 0:
        return Unknown(f"nothing like the {selection.phrase} was seen")
    row, sure = own.table[instance], 1.0
    trust = selection.confidence * (trust if selection.op != "find_all" else 0.5 + trust / 2)
    value: Any
    if attribute in ("color", "category"):
        value, sure = max(symbols(own, instance, attribute).items(), key=lambda each: each[1])
        if sure < SURE and (steps := another_look(call, [instance])):
            return steps
        if sure < 1.5 / PAINTS and attribute == "color":
            return Unknown(f"the perceiver gave no colour for the {selection.phrase}")
    elif attribute == "position":
        value = footprint(row)
    else:
        value, spread, _ = amount(row, attribute)
        sure = _nearly_right(spread)
    return Reading(
        value, min(1.0, trust * sure), {own.producer: Estimate(attribute, instance, trust)}
    )


def _query_room(call: Call, selection: Selection, attribute: str) -> Reading | Steps | Unknown:
    own, walk = call.memory, Walk.of(call)
    room, trust = which_room(own, selection)
    types = own.survey.types[room]
    unsure = attribute == "size" or types.max() < 0.99 or not own.is_mapped(room)
    unsure |= selection.op == "here"  # A threshold may lie just behind the spawn, unseen.
    may_walk = call.steps_left and call.step < _STEPS_IN_A_ROOM
    if unsure and may_walk and (action := walk.explore(lambda: for_room(own, room))):
        return Steps(action, walk)
    if room < 0:
        return Unknown(f"the {selection.phrase} was not mapped")
    if attribute == "category":
        return Reading(
            own.room_names.names[int(types.argmax())], min(1.0, trust * float(types.max()))
        )
    area, known = own.survey.layout.measures[room, :2].tolist()
    # What has not been seen of it is probably as large as it is in other rooms.
    usual = float(types[: own.room_names.known] @ own.priors.log_areas)
    area *= math.exp(min(0.5, max(0.0, 0.9 - known) * 2) * max(0.0, usual - math.log(area)))
    part = 1.0
    if selection.op == "nav_room":  # The map may have run two rooms into one.
        named = float(types[own.room_names.columns(selection.phrase)].sum())
        part = min(1.0, max(0.5, named / (type_chances(own, selection.phrase)[room] + 1e-9)))
    spread = 0.08 + 0.5 * (1 - known) + 1 - part + 0.3 * (not may_walk)
    estimate = Estimate(attribute, -1, trust, spread)
    return Reading(area * part, trust * _nearly_right(spread), {own.producer: estimate})


def _nearly_right(spread: float) -> float:
    """The probability that an amount is out by less than a quarter."""
    return 2 * chance_above(math.log(1.25) / spread) - 1


def estimate_of(own: Map, reading: Reading) -> Estimate:
    found: Estimate = reading.features.get(own.producer) or Estimate("", -1, reading.confidence)
    if found.instance < 0:
        return found
    return found._replace(instance=own.instances.current(found.instance))


def amount_of(own: Map, reading: Reading) -> Amount:
    attribute, instance, _, spread = estimate_of(own, reading)
    if instance < 0:
        return Amount(reading.value, spread)
    return amount(own.table[instance], attribute)


def symbols_of(own: Map, reading: Reading) -> dict[str, float]:
    attribute, instance, *_ = estimate_of(own, reading)
    return symbols(own, instance, attribute) if instance >= 0 else {reading.value: 1.0}


def verdict(chance: float, trust: float) -> Reading:
    """Of the wrong things, any answer is a coin's."""
    return Reading(chance > 0.5, min(1.0, 0.5 + trust * abs(chance - 0.5)))


def _decided(call: Call, chance: float, vagueness: Sequence[float]) -> Reading | Steps:
    estimates = [estimate_of(call.memory, arg) for arg in call.args if isinstance(arg, Reading)]
    if 1 - SURE < chance < SURE:
        vaguest = sorted(
            zip(vagueness, (estimate.instance for estimate in estimates), strict=True), reverse=True
        )
        if steps := another_look(call, [each for _, each in vaguest if each >= 0]):
            return steps
    return verdict(chance, math.prod(estimate.trust for estimate in estimates))


def compare(call: Call) -> Reading | Steps:
    own, (*readings, way) = call.memory, call.args
    if call.signature.params[0] == POSITION:
        anchor, *others = (_placed(own, reading) for reading in readings)
        amounts = [
            Amount(gap(anchor[0], other[0]), math.hypot(anchor[1], other[1]), False)
            for other in others
        ]
        vagueness = [each[1] for each in (anchor, *others)]
    else:
        amounts = [amount_of(own, reading) for reading in readings]
        vagueness = [each.spread for each in amounts]
    chance = exceeds(*(amounts if way in ("bigger", "farther") else amounts[::-1]))
    return _decided(call, chance, vagueness)


def _placed(own: Map, reading: Reading) -> tuple[Any, float]:
    instance = estimate_of(own, reading).instance
    if instance < 0:
        return reading.value, 0.0
    return footprint(own.table[instance]), blur(own.table[instance])


def sameness(a: dict[str, float], b: dict[str, float]) -> float:
    return sum(
        p * q for x, p in a.items() if p > 1e-3 for y, q in b.items() if q > 1e-3 and alike(x, y)
    )


def equal(call: Call) -> Reading | Steps:
    """Two measured amounts are never quite equal, so they count as such within their spread."""
    own, kind = call.memory, call.signature.params[0]
    if isinstance(kind, Type) and kind.is_number:
        a, b = (amount_of(own, arg) for arg in call.args)
        if a.spread + b.spread:
            return _decided(call, 3.2 * exceeds(a, b) * exceeds(b, a), [a.spread, b.spread])
        return _decided(call, float(alike(a.value, b.value)), [0, 0])
    first, second = (symbols_of(own, arg) for arg in call.args)
    return _decided(
        call, sameness(first, second), [1 - max(chances.values()) for chances in (first, second)]
    )


def distance(call: Call) -> Reading | Unknown:
    own, outlines, trust = call.memory, [], 1.0
    for each in call.args:
        if isinstance(each, Reading):
            outlines.append(_placed(own, each)[0])
            trust *= estimate_of(own, each).trust
        elif (belief := identify(own, each)).which >= 0:
            outlines.append(footprint(own.table[belief.which]))
            trust *= belief.trust
        else:
            return Unknown(f"nothing like the {each.phrase} was seen")
    return Reading(gap(*outlines), min(1.0, trust))
