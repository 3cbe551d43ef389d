"""The oracle of every slot in a household task."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

from attrs import frozen

from mteqa.dsl.language import NAVIGATE, PERCEIVE, SELECT, Op
from mteqa.executor.asking import CONFUSION
from mteqa.executor.binding.declaration import module
from mteqa.executor.calls import STOP, Call, Move, Odds
from mteqa.executor.dialog import GUIDE, NAVIGATOR
from mteqa.executor.percept import Detection, Percept
from mteqa.executor.values import Unknown
from mteqa.modules.oracle import Oracle
from mteqa.modules.oracle.targets import errs
from mteqa.tasks.chores.expert import Lacking, Subgoal, subgoals
from mteqa.tasks.chores.modules import questions
from mteqa.tasks.chores.modules.questions import APPEARANCE, DIRECTION, LOCATION
from mteqa.tasks.chores.modules.words import mentions
from mteqa.tasks.chores.ops import ACT, EVALUATOR, GENERATOR, PLANNER
from mteqa.worlds.body import ACTIONS
from mteqa.worlds.rendering.mesh import FIRST_OBJECT
from mteqa.worlds.simulators.things.kinds import DIRTY, HELD, OPEN, SHUT_IN
from mteqa.worlds.simulators.things.layout import Thing
from mteqa.worlds.simulators.things.reach import reaches
from mteqa.worlds.simulators.things.rules import Refused, named
from mteqa.worlds.simulators.things.simulator import HomeState

_YES_NO = re.compile(r"(?:is|are) .* (?:on|off|open|closed|sliced|cooked|boiled|wet)\W*$")
_SIDES = ("ahead", "ahead and to your {}", "to your {}", "behind you and to your {}", "behind you")
_BUDGET = 5


def plan_of(state: HomeState, most: int | None = None) -> list[Subgoal]:
    """As far as it can go."""
    plan = list[Subgoal]()
    with suppress(Lacking, Refused):
        plan += islice(subgoals(state.home.task, state.layout, state.pose[:2]), most)
    return plan


def current_of(state: HomeState) -> list[Subgoal]:
    """The subgoal in hand, and the one that it is for if it only opens something."""
    plan = plan_of(state, 1)
    return plan_of(state, 2) if plan and plan[0].verb == OPEN else plan


def advice(state: HomeState, plan: Sequence[Subgoal] = ()) -> tuple[Subgoal | None, dict[Any, str]]:
    """The subgoal, and the action at each pose on the way to it."""
    for step in plan[:1] or plan_of(state, 1):
        if route := state.home.task.route(state.pose, step.thing.item):
            return step, dict(zip(route.poses, (*route.actions, str(step)), strict=True))
    return None, {state.pose: STOP}


def _act(call: Call, noise: float) -> Move:
    """With noise, it takes a step at random."""
    state = call.truth.state
    step, way = call.state if call.state and state.pose in call.state[1] else advice(state)
    action = call.rng.choice(ACTIONS) if errs(call, noise) else way[state.pose]
    if step and " " in action:
        own = named(state.layout, step.thing.name)
        if sum(reaches(state.home.house, state.pose, each.item) for each in own) > 1:
            action += f" #{step.thing.id}"
    return Move(action, (step, way), odds=Odds({action: 1.0}))


def _meant(state: HomeState, name: str) -> Thing | None:
    """The one in the hand, or that the expert would use, or the nearest."""
    own = named(state.layout, name)
    used = [each.thing.id for each in plan_of(state, 12) if each.thing.name == name]

    def order(thing: Thing) -> tuple[float, ...]:
        away = math.dist(state.pose[:2], thing.item.center[::2])
        return (
            HELD not in thing.states,
            [thing.id] != used[:1],
            thing.home != state.home.task.room.id,
            away,
        )

    return min(own, key=order) if own else None


def _navigate(call: Call, noise: float) -> Move | Unknown:
    state, way = call.truth.state, call.state
    if way is None or state.pose not in way:
        wrong = errs(call, noise) and call.rng.choice(state.home.task.usable(state.layout))
        if (thing := wrong or _meant(state, call.phrase)) is None:
            return Unknown(f"there is no {call.phrase}")
        if (route := state.home.task.route(state.pose, thing.item)) is None:
            return Unknown(f"the {call.phrase} cannot be reached")
        way = dict(zip(route.poses, (*route.actions, STOP), strict=True))
    return Move(way[state.pose], way, list(way)[-1])


def _select(call: Call, noise: float) -> bool:
    state = call.truth.state
    if call.truth.key_pose is not None:
        return bool(state.pose == call.truth.key_pose)
    own = named(state.layout, call.phrase)
    return any(reaches(state.home.house, state.pose, each.item) for each in own)


def answer(call: Call, noise: float = 0) -> str:
    """A colour is the object's own, whatever light it is in. With noise, it tells of another."""
    state, question = call.truth.state, call.args[0].value.last(NAVIGATOR)
    if not (names := mentions(question)):
        return "I do not know what you mean."
    if (thing := _meant(state, names[0])) is None:
        return "There is none."
    thing = call.rng.choice(state.home.task.things(state.layout)) if errs(call, noise) else thing
    words = question.lower()
    if any(each in words for each in ("look", "colo", "dirty", "clean")) or _YES_NO.match(words):
        own = sorted(thing.states - {DIRTY, HELD})
        states = ["dirty" if DIRTY in thing.states else "clean", *own]
        return f"It is {thing.item.color}, and {' and '.join(states)}.".replace("water", "wet")
    if state.layout.carried(thing):
        return "You are holding it."
    if words.startswith("where"):
        base = state.layout.shutting(thing) or next(state.layout.under(thing), None)
        inside = base and (thing.item.enclosed or base.kind in (*SHUT_IN, "sink"))
        return f"It is {'in' if inside else 'on'} the {base.name if base else 'floor'}."
    if not any(each in words for each in ("way", "direction", "far", "side", "turn", "find")):
        return "I can only tell where a thing is, which way it is, and what it is like."
    [(x, z)] = state.pose.locate((thing.item.center[::2],))
    side = _SIDES[round(abs(math.atan2(x, -z)) / (math.pi / 4))].format(
        "right" if x > 0 else "left"
    )
    return f"It is {side}, {max(0.5, round(2 * math.hypot(x, z)) / 2):g} metres away."


def worth_of_questions(state: HomeState, current: Sequence[Subgoal]) -> dict[str, float]:
    """Where the next thing is if it is shut away; its way; and its looks if dirt matters."""
    worth = dict[str, float]()
    for step in current:
        name, needs = step.thing.name, state.home.task.goal.needs()
        worth[DIRECTION.format(name)] = 2
        worth[LOCATION.format(name)] = 4 if state.layout.shutting(step.thing) else 0.5
        worth[APPEARANCE.format(name)] = any(
            need.covers(name) and DIRTY in need.conditions for need in needs
        )
    return worth


def _evaluate(call: Call, noise: float) -> list[float]:
    if errs(call, noise):
        return [call.rng.random() for _ in call.args[1]]
    worth = worth_of_questions(call.truth.state, current_of(call.truth.state))
    return [float(worth.get(each.question, 0)) for each in call.args[1]]


def _plan(call: Call, noise: float) -> list[str]:
    plan = list(map(str, plan_of(call.truth.state)))
    return call.rng.sample(plan, len(plan)) if errs(call, noise) else plan


def _confused(call: Call, noise: float) -> bool:
    """When the action in hand is not the expert's."""
    state = call.truth.state
    wrong = len(call.questions) < _BUDGET and call.args[0].action != advice(state)[1][state.pose]
    return wrong != errs(call, noise)


def _perceive(call: Call, noise: float) -> Percept:
    ids, things = call.observation["instances"], call.truth.state.layout.things
    shown = [
        things[each - FIRST_OBJECT] for each in set(ids.ravel().tolist()) if each >= FIRST_OBJECT
    ]
    names = [(call.rng.choice(things) if errs(call, noise) else each).name for each in shown]
    pairs = zip(shown, names, strict=True)
    return Percept.of(
        Detection(ids == FIRST_OBJECT + thing.id, name, thing.item.color) for thing, name in pairs
    )


_BY_SLOT: dict[str, Callable[..., Any]] = {
    ACT: _act,
    NAVIGATE: _navigate,
    SELECT: _select,
    GUIDE: answer,
    PLANNER: _plan,
    EVALUATOR: _evaluate,
    CONFUSION: _confused,
    PERCEIVE: _perceive,
}


@frozen
class ChoreOracle(Oracle):
    def module_for(self, op: Op, slot: str) -> Callable[[Call], Any] | None:
        if slot not in _BY_SLOT:
            return questions.templates if slot == GENERATOR else None
        sensors, acts = ["instances"] * (slot == PERCEIVE), slot == ACT
        declared = module(
            sensors=sensors, resolution=128, privileged=True, distribution=acts, listens=acts
        )
        return declared(partial(_BY_SLOT[slot], noise=self.noise))
