"""The rewards that the EED paper compares. Each is made for one episode, and judges its steps."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from random import Random
from typing import Any, NamedTuple

import numpy as np

from mteqa.dsl.lexicon import matches
from mteqa.tasks.description.claims import objects_named
from mteqa.tasks.description.coverage import Coverage
from mteqa.tasks.description.ops import STEPS
from mteqa.tasks.description.references import generated_references
from mteqa.worlds.body import ACTIONS, State
from mteqa.worlds.house.annotations import House
from mteqa.worlds.rendering.mesh import FIRST_OBJECT
from mteqa.worlds.simulator import Observation, Sensors
from mteqa.worlds.simulators.house_simulator import HouseSimulator

_A_CELL, _A_VISIT, _AN_OBJECT, _SLACK, _AT_THE_END = 0.001, 0.01, 0.05, 0.01, 2.0
_LARGE, _MOST_TIMES, _QUERIES, _LOOK = 0.05, 5, 48, 48


class Setting(NamedTuple):
    house: House
    simulator: HouseSimulator
    rng: Random
    shared: dict[str, Any]
    """What outlasts the episode."""


class Moment(NamedTuple):
    state: State
    action: str
    seen: Observation
    fog: Coverage
    cells: Any
    step: int


Reward = Callable[[Moment], float]


def _look(seen: Observation) -> Any:
    """The colours of a 16 px frame, on a grid of 4 by 4."""
    return seen["rgb"].reshape(4, 4, 4, 4, 3).mean(axis=(1, 3)).ravel() / 255


def novelty(setting: Setting) -> Reward:
    visits = Counter[tuple[int, int]]()

    def reward(moment: Moment) -> float:
        square = math.floor(2 * moment.state.pose.x), math.floor(2 * moment.state.pose.z)
        visits[square] += 1
        return _A_VISIT / math.sqrt(visits[square])

    return reward


def coverage(setting: Setting) -> Reward:
    return lambda moment: _A_CELL * int((moment.fog.views[moment.cells] == 1).sum())


def smooth_coverage(setting: Setting) -> Reward:
    """The mean over the cells in view, each worth less the more it has been seen."""
    return lambda e: _A_VISIT * float((e.fog.views[e.cells] ** -0.5).sum()) / max(1, len(e.cells))


def curiosity(setting: Setting) -> Reward:
    """The error of a linear model of the next frame, which goes on learning across episodes."""
    model = setting.shared.setdefault("dynamics", np.zeros((len(ACTIONS), _LOOK, _LOOK + 1)))
    last: Any = None

    def reward(moment: Moment) -> float:
        nonlocal last
        before, last = last, _look(moment.seen)
        if before is None:
            return 0.0
        given, own = np.append(before, 1), model[ACTIONS.index(moment.action)]
        error = last - before - own @ given
        own += 0.3 * np.outer(error, given) / (given @ given)
        return float(np.mean(error**2))

    return reward


def _categories(house: House, seen: Observation, share: float = 0) -> set[str]:
    ids = seen["instances"]
    shown = np.flatnonzero(np.bincount(ids.ravel())[FIRST_OBJECT:] > share * ids.size)
    return {house.objects[each].category for each in shown}


def reconstruction(setting: Setting) -> Reward:
    """The rise in how well the kinds of object in views from all over the house are predicted,
    each by the frame so far that was taken nearest to it."""
    house, simulator = setting.house, setting.simulator
    poses = [simulator.planner(house).spawn(setting.rng) for _ in range(_QUERIES)]
    states = simulator.reset([house] * _QUERIES, poses)
    sensors = Sensors(frozenset({"instances"}), 16, 16)
    truths = [_categories(house, each) for each in simulator.observe(states, sensors)]
    queries, nearest, overlaps = np.array(poses), np.full(_QUERIES, 2.0), np.zeros(_QUERIES)

    def reward(moment: Moment) -> float:
        x, z, yaw = (queries - moment.state.pose).T
        away, before = np.hypot(x, z) + 2 * (1 - np.cos(np.radians(yaw))), overlaps.mean()
        own = _categories(house, moment.seen)
        for at in np.flatnonzero(away < nearest):
            nearest[at] = away[at]
            overlaps[at] = len(own & truths[at]) / max(1, len(own | truths[at]))
        return float(overlaps.mean() - before)

    return reward


def envdescriber(setting: Setting) -> Reward:
    """Area, the references' objects, slack, and at the end a stand-in for HES, whose ratings are
    not available: the share of the objects named in the references that have been seen."""
    house, area, times = setting.house, coverage(setting), Counter[str]()
    categories = {item.category for item in house.objects}
    text = " ".join(generated_references(house))
    listed = {each for name in objects_named(text) for each in matches(name, categories)}

    def reward(moment: Moment) -> float:
        seen = _categories(house, moment.seen, _LARGE) & listed
        times.update(seen)
        objects = _AN_OBJECT * sum(times[each] <= _MOST_TIMES for each in seen)
        ending = _AT_THE_END * len(times) / max(1, len(listed)) * (moment.step == STEPS)
        return area(moment) + objects + ending - _SLACK

    return reward


REWARDS: dict[str, Callable[[Setting], Reward]] = {
    each.__name__.replace("_", "-"): each
    for each in (novelty, coverage, smooth_coverage, curiosity, reconstruction, envdescriber)
}
