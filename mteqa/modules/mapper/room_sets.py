"""The mapper's search for every room of a type, and what it later makes of those that it found."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from mteqa.dsl.lexicon import canonical
from mteqa.executor.calls import STOP, Call, Decision, Move
from mteqa.executor.semantics.naming import ANY_ROOM
from mteqa.executor.values import Collection, Selection
from mteqa.modules.mapper.beliefs import pose_of, type_chances
from mteqa.modules.mapper.memory import Map
from mteqa.modules.mapper.search_priorities import for_every_room
from mteqa.modules.mapper.sets import Member
from mteqa.modules.mapper.walking import Walk
from mteqa.worlds.navigation.floor import Floats

_SURE, _LIKELY = 0.9, 0.5
_SMALLEST = 2.5
"""Square metres. Anything smaller on the map is a nook of some other room."""
_ARRIVED = "arrived in a room"


def _chances(own: Map, phrase: str) -> Floats:
    """For each room of the map, that it is one of those sought."""
    areas = own.survey.layout.measures[:, 0]
    of_type = 1.0 if canonical(phrase) == ANY_ROOM else type_chances(own, phrase)[:-1]
    return np.where(areas > _SMALLEST, of_type, 0.0)


def _left(own: Map, phrase: str, found: Sequence[Selection]) -> Floats:
    """Rooms are numbered anew as the map grows, so a member is known by where it was selected."""
    chances, taken = _chances(own, phrase), (own.room_at(pose_of(own, each)) for each in found)
    chances[[room for room in taken if room >= 0]] = 0
    return chances


def navigate_to_rooms(call: Call) -> Move:
    """It maps the whole house, and then goes into each room that it has not yet selected."""
    walk, own = Walk.of(call), call.memory
    if not walk.settled and call.step < walk.patience(0.55):
        if action := walk.explore(lambda: for_every_room(own)):
            return Move(action, walk)
        walk.next_phase(True)
    chances = _left(own, call.phrase, call.found)
    middles = own.survey.layout.measures[:, 2:4] + (own.grid.x, own.grid.z)
    wanted = np.flatnonzero(chances > _LIKELY).tolist()
    for room in sorted(wanted, key=lambda each: math.dist(middles[each], own.pose[:2])):
        if call.steps_left and (action := walk.enter(room)):
            return Move(action, walk)
        if own.room_at(own.pose) == room:
            own.thoughts[_ARRIVED] = room
            break
    own.thoughts.setdefault(_ARRIVED, -1)
    doubt = float(np.prod(1 - chances[chances < _LIKELY]))
    return Move(STOP, walk, confidence=doubt * (0.97 if walk.settled else 0.8))


def select_rooms(call: Call) -> Decision:
    own = call.memory
    room = own.room_at(own.pose)
    if room < 0:
        return Decision(0.0)
    chance = min(1.0, float(_left(own, call.phrase, call.found)[room]))
    is_clear = chance > _SURE and own.is_mapped(room) and Walk.of(call).is_inside(room)
    fires = is_clear or own.thoughts.get(_ARRIVED) == room
    return Decision(chance if fires else chance / 2, features={own.producer: 0})


def weighed_rooms(own: Map, rooms: Collection) -> tuple[list[Member], float]:
    """As `weighed` for objects. A member's `instance` is its room on the map."""
    members: dict[int, Member] = {}
    for selection in rooms:
        if (room := own.room_at(pose_of(own, selection))) >= 0:
            is_typed = selection.op == "find_rooms"
            chance = min(1.0, float(_chances(own, selection.phrase)[room])) if is_typed else 1.0
            members.setdefault(room, Member(selection, room, chance))
    sure = rooms.confidence * math.prod(
        max(member.chance, 1 - member.chance) for member in members.values()
    )
    return [member for member in members.values() if member.chance > _LIKELY], sure
