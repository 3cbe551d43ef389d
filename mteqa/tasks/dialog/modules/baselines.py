"""Navigators that do not listen, and the plainest modules for the other slots."""

from __future__ import annotations

import math
from typing import Any

from mteqa.dsl.language import NAVIGATE
from mteqa.errors import BindingError
from mteqa.executor.binding.declaration import module
from mteqa.executor.calls import STOP, Call, Move
from mteqa.executor.dialog import QUESTION
from mteqa.tasks.dialog.modules.walking import SENSORS, hopping, ways_from
from mteqa.worlds.body import FORWARD, RIGHT
from mteqa.worlds.simulators.graphs.bearings import HEADINGS
from mteqa.worlds.simulators.graphs.graph import Neighbour

_QUESTIONS = (
    "Where should I go?", "Which way now?", "Ok, where to next?", "Where do I go from here?",
    "Left or right?", "Should I keep going straight?", "Am I close?", "Is it this room?",
)  # fmt: skip


@module(slots=["interpret"])
def whole(call: Call) -> str:
    return "follow(dialog)"


@module(slots=["guess"])
def always(call: Call) -> bool:
    """A wrong guess costs only the question that would have been asked anyway."""
    return True


@module(slots=[QUESTION])
def stock(call: Call) -> str:
    return call.rng.choice(_QUESTIONS)


@module(sensors=SENSORS, slots=[NAVIGATE])
def random(call: Call) -> Move:
    """The paper's: it turns right up to 11 times, then makes five moves, turning when blocked."""
    turns, moves = call.state or (call.rng.randrange(HEADINGS), 5)
    here = call.observation["visited"][-1]
    if not (moves and here.neighbours):
        return Move(STOP)
    if turns or not here.ahead(call.observation["view"]):
        return Move(RIGHT, (max(0, turns - 1), moves))
    return Move(FORWARD, (0, moves - 1))


class Wander:
    """Always to the unvisited neighbour that is farthest from where the dialog began; from a dead
    end, back to the nearest. It stops after `hops`, or once it has walked `metres`."""

    sensors = SENSORS
    slots = (NAVIGATE,)

    def __init__(self, hops: int | None = None, metres: float | None = None) -> None:
        for value in hops, metres:
            if value is not None and not (type(value) in (int, float) and value >= 0):
                raise BindingError(f"wander's hops and metres are numbers from 0, not {value!r}.")
        self._metres = math.inf if metres is None else metres
        self._hops = hops if hops is not None else 10 if metres is None else math.inf

    def __call__(self, call: Call) -> Move:
        visited = call.observation["visited"]

        def choose(kept: Any) -> tuple[Neighbour | None, Any]:
            (hops, metres), seen = kept or (0, 0.0), {each.id for each in visited}
            ways = ways_from(visited[-1], visited)
            new = [neighbour for neighbour in visited[-1].neighbours if neighbour.id not in seen]
            back = [way[0] for id_, (_, way) in ways.items() if id_ not in seen]
            if hops >= self._hops or metres >= self._metres or not back:
                return None, None
            there = max(new or back[:1], key=lambda e: math.dist(e.position, visited[0].position))
            return there, (hops + 1, metres + there.distance)

        return hopping(call, choose)
