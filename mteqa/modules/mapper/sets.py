"""The mapper's ops on sets and relations. Each member is weighed by all that the map now holds."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from mteqa.executor.calls import Call, Steps
from mteqa.executor.semantics.attributes import RELATIONS, gap
from mteqa.executor.values import Collection, Reading, Selection, Unknown
from mteqa.modules.mapper.beliefs import anchors, identified, identify
from mteqa.modules.mapper.boxes import footprint
from mteqa.modules.mapper.instances import REAL
from mteqa.modules.mapper.measures import Amount, amount, blur, exceeds
from mteqa.modules.mapper.memory import Map
from mteqa.modules.mapper.readings import (
    SURE,
    amount_of,
    another_look,
    sameness,
    symbols,
    symbols_of,
    verdict,
)
from mteqa.modules.mapper.relations import neighbours, related

_ON_THE_FLOOR = 0.15
"""Metres. The foot of an object is often hidden, so its box in the map may start this high."""


class Member(NamedTuple):
    selection: Selection
    instance: int
    chance: float
    """That it belongs to the set."""


def weighed(own: Map, collection: Collection) -> tuple[list[Member], float]:
    """The members that still seem to be, each once; and the chance that they are the whole set."""
    members: dict[object, Member] = {}
    for selection, (instance, chance) in zip(collection, identified(own, collection), strict=True):
        chance = min(1.0, chance) if selection.op == "find_all" else 1.0
        members.setdefault(
            instance if instance >= 0 else selection.origin, Member(selection, instance, chance)
        )
    sure = collection.confidence * math.prod(
        max(member.chance, 1 - member.chance) for member in members.values()
    )
    return [member for member in members.values() if member.chance > 0.5], sure


def second_thoughts(own: Map, collection: Collection) -> str:
    """Why an op on a set goes by fewer members than were selected. It is empty if it does not."""
    instances = [each.which for each in identified(own, collection) if each.which >= 0]
    merged = len(instances) - len(set(instances))
    dropped = len(collection) - merged - len(weighed(own, collection)[0])
    changes = [f"merged {merged} into others"] if merged else []
    changes += [f"dropped {dropped} as mistaken"] if dropped else []
    if not changes:
        return ""
    return f"of the {len(collection)} found, the map later {' and '.join(changes)}"


def count(call: Call) -> Reading:
    members, sure = weighed(call.memory, call.args[0])
    return Reading(len(members), sure)


def exists(call: Call) -> Reading:
    members, sure = weighed(call.memory, call.args[0])
    if not members:
        return Reading(False, sure)
    real = 1 - math.prod(1 - member.chance for member in members)
    complete = math.sqrt(call.args[0].confidence)
    # One member is enough, so those that may have been missed hardly matter.
    return Reading(True, real * (0.85 + 0.15 * complete if call.memory.is_wary else complete))


def categories(call: Call) -> Reading:
    (members, sure), names = weighed(call.memory, call.args[0]), list[str]()
    for each in members:
        own = symbols(call.memory, each.instance, "category") if each.instance >= 0 else {}
        name, chance = max(own.items(), key=lambda e: e[1], default=(each.selection.phrase, 0.5))
        names, sure = [*names, name], sure * min(1.0, chance)
    return Reading(names, sure)


def unique(call: Call) -> Reading | Unknown:
    members, sure = weighed(call.memory, call.args[0])
    if not members:
        return Unknown(f"no {call.phrase} was found")
    best = max(members, key=lambda each: each.chance)
    return Reading(best.selection, math.sqrt(sure) / len(members))


def _passes(own: Map, instance: int, test: Sequence[Any]) -> float:
    name, *rest = test
    if instance < 0:
        return 0.5
    if name in RELATIONS:
        return max(
            (related(own, instance, name, each) for each in anchors(own, rest[0])), default=0.0
        )
    if len(rest) == 1:
        return sameness(symbols(own, instance, name), symbols_of(own, rest[0]))
    amounts = amount(own.table[instance], name), amount_of(own, rest[1])
    return exceeds(*(amounts if rest[0] == "bigger" else amounts[::-1]))


def test(call: Call) -> Reading | Steps:
    """filter, all and any."""
    own, (members, sure) = call.memory, weighed(call.memory, call.args[0])
    chances = [_passes(own, member.instance, call.args[1:]) for member in members]
    close = [
        member.instance for member, p in zip(members, chances, strict=True) if 1 - SURE < p < SURE
    ]
    if steps := another_look(call, [each for each in close if each >= 0]):
        return steps
    if call.op == "filter":
        kept = [each.selection for each, p in zip(members, chances, strict=True) if p > 0.5]
        return Reading(kept, min(1.0, sure * math.prod(max(p, 1 - p) for p in chances)))
    if call.op == "all":
        return verdict(math.prod(chances), sure)
    return verdict(1 - math.prod(1 - chance for chance in chances), sure)


def superlative(call: Call) -> Reading | Steps | Unknown:
    own = call.memory
    members, sure = weighed(call.memory, call.args[0])
    by = (*call.args, "size")[1]
    anchor = identify(own, by).which if isinstance(by, Selection) else None
    members = [each for each in members if each.instance not in (-1, anchor)]
    if not members or anchor == -1:
        return Unknown(f"no {call.phrase} was found")

    def measure(member: Member) -> Amount:
        row = own.table[member.instance]
        if anchor is None:
            return amount(row, by)
        return Amount(gap(footprint(row), footprint(own.table[anchor])), blur(row), False)

    most = call.op in ("biggest", "farthest")
    ranked = sorted(members, key=lambda each: measure(each).value, reverse=most)
    lead = exceeds(*map(measure, ranked[:2] if most else ranked[1::-1])) if ranked[1:] else 1.0
    if lead < SURE and (steps := another_look(call, [each.instance for each in ranked[:2]])):
        return steps
    return Reading(ranked[0].selection, lead * math.sqrt(sure))


def relate(call: Call) -> Reading | Steps | Unknown:
    own, (first, relation, second) = call.memory, call.args
    a, b = identify(own, first), identify(own, second)
    if min(a.which, b.which) < 0:
        return Unknown(f"nothing like the {(first if a.which < 0 else second).phrase} was seen")
    chance = related(own, a.which, relation, b.which)
    vaguest = sorted((a.which, b.which), key=lambda each: -blur(own.table[each]))
    if 1 - SURE < chance < SURE and (steps := another_look(call, vaguest)):
        return steps
    return verdict(chance, min(1.0, a.trust * b.trust))


def place_of(call: Call) -> Reading | Unknown:
    """Names what holds an object, or else the likeliest landmark beside it or under it."""
    own, [selection] = call.memory, call.args
    instance, trust = identify(own, selection)
    if instance < 0:
        return Unknown(f"nothing like the {selection.phrase} was seen")
    row = own.table[instance]
    is_standing = row[1] - row[4] < _ON_THE_FLOOR
    for relation in ("on", "in", "next_to" if is_standing else "above"):
        chances = {
            other: float(own.table[other, REAL]) * related(own, instance, relation, other)
            for other in neighbours(own, instance)
        }
        if likely := [other for other, chance in chances.items() if chance > 0.5]:
            other = max(likely, key=lambda each: amount(own.table[each], "size").value)
            name, named = max(symbols(own, other, "category").items(), key=lambda each: each[1])
            place = f"{relation.replace('_', ' ')} the {name}"
            return Reading(place, min(1.0, trust * chances[other] * named))
    # What holds it may only have been missed, so these two are never sure.
    return Reading("on the floor" if is_standing else "on the wall", min(1.0, trust) / 2)
