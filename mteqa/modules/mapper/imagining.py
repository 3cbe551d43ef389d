"""The mapper's module for any op that has none of its own.

It imagines the house that the map describes, and asks the op's reference meaning about that house.
It does so again in houses that differ as much as the map may be wrong, to learn how sure it is.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from random import Random
from typing import Any

from attrs import evolve

from mteqa.dsl.types import SETS, THINGS
from mteqa.errors import ReferentError
from mteqa.executor.calls import Call, Steps
from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.executor.semantics.reference import Situation
from mteqa.executor.values import Collection, Reading, Selection, Unknown
from mteqa.modules.mapper.beliefs import identify, which_room
from mteqa.modules.mapper.instances import CROSSWISE, REAL
from mteqa.modules.mapper.measures import blur, side
from mteqa.modules.mapper.memory import Map
from mteqa.modules.mapper.readings import SURE, another_look, symbols
from mteqa.modules.mapper.relations import neighbours, related
from mteqa.modules.mapper.room_sets import weighed_rooms
from mteqa.modules.mapper.sets import Member, weighed
from mteqa.worlds.body import Pose
from mteqa.worlds.house.annotations import House, Item, Room
from mteqa.worlds.navigation.floor import Floats

_HOUSES = 16
_NO_WALLS = ((0.0, 0.0), (1.0, 0.0), (0.0, 1.0))
_MAP = Situation(House("the map", (), (), ()), Pose(0, 0), LANGUAGE)
"""The map is in the spawn's frame already."""


def imagined(call: Call) -> Reading | Steps | Unknown:
    own, operands, trust = call.memory, list[Any](), 1.0
    for each in call.args:
        operand, sure = _on_the_map(own, each)
        if isinstance(operand, Member) and operand.instance < 0:
            return Unknown(f"nothing like the {each.phrase} was seen")
        operands.append(operand)
        trust *= sure
    members = [
        member
        for operand in operands
        for member in (operand if type(operand) is list else [operand])
    ]
    members = [member for member in members if isinstance(member, Member)]
    best = _outcome(call, operands, _Imagining(own, None, call))
    others = [_outcome(call, operands, _Imagining(own, call.rng, call)) for _ in range(_HOUSES)]
    if isinstance(best, Unknown) and own.is_wary:
        # The question takes for granted that there is no tie, so the map is a little wrong.
        outcomes = [other for other in others if not isinstance(other, Unknown)]
        best = max(outcomes, key=outcomes.count, default=best)
    if isinstance(best, Unknown):
        return best
    sure = (1 + sum(_agree(best, other) for other in others)) / (1.2 + _HOUSES)
    if sure < SURE and (steps := another_look(call, _vaguest(own, members))):
        return steps
    kind = call.signature.result
    if kind in THINGS:
        selections = {
            (member.selection.is_room, member.instance): member.selection for member in members
        }
        best = [selections[each] for each in best] if kind in SETS else selections[best]
    return Reading(best, min(1.0, trust * sure))


def _on_the_map(own: Map, operand: Any) -> tuple[Any, float]:
    """A Member, a list of them or a plain value; and the chance that it is right."""
    if isinstance(operand, Collection):
        of_rooms = bool(operand) and operand[0].is_room
        members, sure = (weighed_rooms if of_rooms else weighed)(own, operand)
        return [member for member in members if member.instance >= 0], sure
    if isinstance(operand, Selection):
        which, trust = (which_room if operand.is_room else identify)(own, operand)
        return Member(operand, which, 1.0), min(1.0, trust) * operand.confidence
    return (operand.value, operand.confidence) if isinstance(operand, Reading) else (operand, 1.0)


def _vaguest(own: Map, members: list[Member]) -> list[int]:
    instances = {member.instance for member in members if not member.selection.is_room}
    return sorted(instances, key=lambda each: -blur(own.table[each]))[:2]


def _outcome(call: Call, operands: list[Any], house: _Imagining) -> Any:
    """A thing is given as whether it is a room, and its number on the map."""

    def seen(operand: Any) -> Any:
        if type(operand) is list:
            return tuple(map(seen, operand))
        return house.thing(operand) if isinstance(operand, Member) else operand

    try:
        value = LANGUAGE.ops[call.op].reference(_MAP, *map(seen, operands))
    except ReferentError as error:
        return Unknown(str(error).partition("\n")[0].partition(": ")[0])
    if call.signature.result not in THINGS:
        return value
    if isinstance(value, tuple):
        return tuple((isinstance(each, Room), each.id) for each in value)
    return isinstance(value, Room), value.id


def _agree(a: Any, b: Any) -> bool:
    """Amounts agree within a quarter, and viewpoints within a step and a turn."""
    if isinstance(a, float) and isinstance(b, float):
        return abs(a - b) <= 0.25 * max(a, b, 0.2)
    if isinstance(a, tuple) and isinstance(b, tuple) and a and isinstance(a[0], float):
        return math.dist(a[:2], b[:2]) < 0.5 and abs((a[2] - b[2] + 180) % 360 - 180) < 15
    return bool(a == b)


class _Imagining:
    """One house that the map allows. Without `rng` it is the likeliest."""

    def __init__(self, own: Map, rng: Random | None, call: Call) -> None:
        self._own, self._rng = own, rng
        self._attributes = {arg for arg in call.args if isinstance(arg, str)}
        self._attributes |= {"category"} if call.op == "categories" else set()
        self._made: dict[tuple[bool, int], Item | Room] = {}

    def thing(self, member: Member) -> Item | Room:
        if (key := (member.selection.is_room, member.instance)) not in self._made:
            self._made[key] = (self._room if key[0] else self._item)(member)
        return self._made[key]

    def _error(self, spread: float) -> float:
        return self._rng.gauss(0, spread) if self._rng else 0.0

    def _one_of(self, chances: dict[str, float]) -> str:
        if self._rng is None:
            return Counter(chances).most_common(1)[0][0]
        return self._rng.choices(list(chances), [chance + 1e-9 for chance in chances.values()])[0]

    def _room(self, member: Member) -> Room:
        own, room = self._own, member.instance
        area, known = own.survey.layout.measures[room, :2].tolist()
        types = dict(zip(own.room_names.names, own.survey.types[room].tolist(), strict=True))
        area *= math.exp(self._error(0.08 + 0.5 * (1 - known)))
        return Room(room, self._one_of(types), _NO_WALLS, floor_area=area)

    def _item(self, member: Member) -> Item:
        own, instance = self._own, member.instance
        row = own.table[instance]
        stretches = [math.exp(self._error(side(row, axis).spread)) for axis in range(3)]
        names = {"category": member.selection.phrase, "color": "gray"}
        for attribute in sorted(self._attributes.intersection(names)):
            names[attribute] = self._one_of(symbols(own, instance, attribute))
        box, off = box_of(row, stretches), 0.7 * blur(row)
        x, y, z = box.center
        holder, is_held = None, 0.0
        if self._attributes & {"support", "near"}:
            holder, is_held = holder_of(own, instance)
        return evolve(
            box,
            id=instance,
            category=names["category"],
            color=names["color"],
            room=int(own.homes[instance]),
            center=(x + self._error(off), y, z + self._error(off)),
            parent=holder if is_held > 0.5 else None,
        )


def box_of(row: Floats, stretches: Sequence[float] = (1, 1, 1)) -> Item:
    """An instance's box as a nameless object, with each side stretched by some factor."""
    width, height, depth = (side(row, axis).value * stretches[axis] for axis in range(3))
    is_crosswise = row[CROSSWISE] > 0
    return Item(
        id=0,
        category="",
        room=0,
        center=(float(row[0]), float(row[1]), float(row[2])),
        size=(width, height, depth) if is_crosswise else (depth, height, width),
        yaw=math.degrees(row[6]) + (0 if is_crosswise else 90),
        color="gray",
    )


def holder_of(own: Map, instance: int) -> tuple[int | None, float]:
    """The instance that another is likeliest to be on or in, and how likely that is."""
    if (key := ("holder", instance)) not in own.thoughts:
        chances = {
            other: own.table[other, REAL]
            * (related(own, instance, "on", other) + related(own, instance, "in", other))
            for other in neighbours(own, instance)
        }
        best = max(chances, key=chances.__getitem__, default=None)
        own.thoughts[key] = best, 0.0 if best is None else min(1.0, float(chances[best]))
    holder: tuple[int | None, float] = own.thoughts[key]
    return holder
