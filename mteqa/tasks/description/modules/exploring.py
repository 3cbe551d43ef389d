"""Explorers that are not learned: at random, by the mapper's frontiers, and the oracle's."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from mteqa.executor.binding.declaration import module
from mteqa.executor.calls import STOP, Call, Move
from mteqa.modules.mapper.view_gain import Interest
from mteqa.modules.mapper.walking import Walk
from mteqa.tasks.description.ops import EXPLORE
from mteqa.worlds.body import ACTIONS, LEFT

_PHASES = ((5.0, False, 1.0), (3.5, False, 0.4), (2.5, True, 0.2), (1.8, True, 0.1))
"""As an Interest has them: the whole house is seen roughly before any of it is seen well."""


@module(slots=[EXPLORE])
def at_random(call: Call) -> str:
    return call.rng.choice(ACTIONS)


def frontier(call: Call) -> Move:
    """It stops early if nothing is left that is worth a look."""
    walk, rooms = Walk.of(call), np.ones(len(call.memory.survey.types))

    def interest() -> Interest:
        within, low, least = _PHASES[walk.phase]
        return Interest(0.5 * rooms, 2 * rooms, within, low, np.zeros((0, 3)), least)

    while walk.phase < len(_PHASES):
        if action := walk.explore(interest):
            return Move(action, walk)
        walk.next_phase(False)
    return Move(STOP)


@module(slots=[EXPLORE], privileged=True)
def every_room(call: Call) -> Move:
    """Into the nearest room that is left, and once round in it."""
    truth: Any = call.truth
    actions, left = call.state or ((), truth.house.rooms)
    while left and not actions:
        routes = {each: truth.planner.route(truth.pose, each) for each in left}
        room = min(left, key=lambda each: len(routes[each].actions) if routes[each] else math.inf)
        left = tuple(each for each in left if each is not room)
        actions = (
            (*routes[room].actions, *[LEFT] * truth.simulator.body.headings) if routes[room] else ()
        )
    return Move(actions[0], (actions[1:], left)) if actions else Move(STOP)
