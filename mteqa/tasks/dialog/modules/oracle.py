"""The oracles of dialog navigation: a navigator that knows the way, and a guide that tells it."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from itertools import accumulate, pairwise
from typing import Any

from attrs import frozen

from mteqa.dsl.language import NAVIGATE, SELECT, Op
from mteqa.errors import ModuleError
from mteqa.executor.binding.declaration import module
from mteqa.executor.calls import Call, Move, Steps
from mteqa.executor.dialog import GUIDE, QUESTION
from mteqa.modules.asking.giving_directions import RISE
from mteqa.modules.oracle import Oracle
from mteqa.modules.oracle.guide import guide
from mteqa.modules.oracle.targets import errs
from mteqa.tasks.dialog.modules import baselines
from mteqa.tasks.dialog.modules.walking import SENSORS, hopping
from mteqa.worlds.simulators.graphs.bearings import SHOWN_HOPS
from mteqa.worlds.simulators.graphs.graph import Neighbour
from mteqa.worlds.simulators.graphs.simulator import hop


def _astray(call: Call) -> list[str]:
    return [call.rng.choice(call.truth.state.quest.graph.ids)]


def _navigate(call: Call, noise: float) -> Move:
    """In an instance, to the end of the supervising path. In a game it acts as a good player does:
    a few hops at first, and then about as far as the guide can see."""
    state, here = call.truth.state, call.observation["visited"][-1]
    quest = state.quest

    def choose(left: Any) -> tuple[Neighbour | None, Any]:
        if left is None:
            dialog = getattr(call.args[0], "value", None)
            if not (quest.end or quest.goals):
                raise ModuleError("this instance has no path and no goal, as in the test split")
            goals = (
                _astray(call) if errs(call, noise) else [quest.end] if quest.end else quest.goals
            )
            left = quest.graph.planned(here.id, sorted(goals))[1:]
            if quest.end is None:
                span = (SHOWN_HOPS - 1, SHOWN_HOPS + 3) if getattr(dialog, "turns", 1) else (1, 5)
                left = left[: call.rng.randint(*span)]
        return next(
            (neighbour for neighbour in here.neighbours if left and neighbour.id == left[0]), None
        ), left[1:]

    return hopping(call, choose)


def _stride(call: Call, noise: float) -> Steps | bool:
    """In place of one op of a plan: along the shortest path, for as long as that op takes."""
    state, quest = call.truth.state, call.truth.state.quest
    ahead = call.state
    if ahead is None:
        goals = _astray(call) if errs(call, noise) else quest.goals
        path = quest.graph.planned(state.pose.viewpoint, sorted(goals))
        places = [quest.graph.viewpoints[each].position for each in path[: 2 * SHOWN_HOPS]]
        hops = [(math.dist(a, b), abs(b[2] - a[2]) > RISE) for a, b in pairwise(places)]
        count = 1
        if call.op == "go_ahead":
            count += sum(
                walked < call.args[0].value for walked in accumulate(metres for metres, _ in hops)
            )
        elif call.op == "climb":
            count = max((at for at, (_, steep) in enumerate(hops, 1) if steep), default=1)
        ahead = path[1 : count + 1]
    here = state.trail[-1]
    there = next(
        (neighbour for neighbour in here.neighbours if ahead and neighbour.id == ahead[0]), None
    )
    return there is None or Steps(hop(here, state.pose.view, there), ahead[1:])


def _select(call: Call, noise: float) -> bool:
    state = call.truth.state
    return state.pose.viewpoint in ([state.quest.end] if state.quest.end else state.quest.goals)


_BY_SLOT: dict[str, Callable[..., Any]] = {
    NAVIGATE: _navigate,
    SELECT: _select,
    "guess": _select,
    **dict.fromkeys(("turn", "go_ahead", "go_past", "climb"), _stride),
}


@frozen(slots=False)
class DialogOracle(Oracle):
    """With `noise`, the navigator heads for a place drawn at random, and the guide tells the way
    to one."""

    def module_for(self, op: Op, slot: str) -> Callable[[Call], Any] | None:
        if slot in _BY_SLOT:
            declared = module(sensors=SENSORS * (slot == NAVIGATE), privileged=True)
            return declared(partial(_BY_SLOT[slot], noise=self.noise))
        if slot == GUIDE:
            return module(privileged=True)(partial(guide, noise=self.noise))
        return {"interpret": baselines.whole, QUESTION: baselines.stock}.get(slot)
