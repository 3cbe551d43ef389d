"""mteqa/Navigate-v0: one navigation instruction; and a policy trained on it, as a module."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from mteqa.dsl.language import NAVIGATE
from mteqa.errors import InputError, ModuleError
from mteqa.executor.calls import Call, Move
from mteqa.gym.environments import Grounds, Single, Vector
from mteqa.gym.senses import SENSORS, Senses
from mteqa.modules.learned.words import WIDTH, phrase_vector
from mteqa.tasks.eqa.inventory import is_clear
from mteqa.tasks.eqa.protocols import ACTIONS_AWAY, draw_spawn
from mteqa.tasks.simulators import default_for, open_simulator
from mteqa.worlds.body import ACTIONS, Pose, State
from mteqa.worlds.guide import Guide
from mteqa.worlds.house import House, Item, Room
from mteqa.worlds.sources import Lookup, is_scene
from mteqa.worlds.walking import HouseSimulator

_NEARER, _SLACK, _ARRIVAL = 0.1, 0.01, 1.0
_LOUDEST = 10.0


def _phrase(text: str) -> dict[str, Any]:
    return {"phrase": phrase_vector(text).numpy().clip(-_LOUDEST, _LOUDEST)}


class _Search:
    def __init__(self, house: House, phrase: str, spawn: Pose, guide: Guide, left: int) -> None:
        self.spawn, self.extras, self._guide, self._left = spawn, _phrase(phrase), guide, left
        self.info: dict[str, Any] = {"house": house.name, "phrase": phrase}
        self.info |= {"actions_left": left, "is_success": False}

    def judge(self, state: State) -> tuple[float, bool]:
        left = self._guide.actions_left(state.pose)
        left, before = self._left if left is None else left, self._left
        self._left = left
        self.info |= {"actions_left": left, "is_success": not left}
        return _NEARER * (before - left) - _SLACK + _ARRIVAL * (not left), not left


def _search(
    target: str, away: int | None, house: House, simulator: HouseSimulator, rng: Random
) -> _Search | None:
    """For something whose name is its own in the house."""
    planner = simulator.planner(house)
    things: Sequence[Room | Item] = house.rooms if target == "room" else house.objects
    named = [(each.type if isinstance(each, Room) else each.category, each) for each in things]
    counts = Counter(name for name, _ in named)
    for name, thing in rng.sample(named, len(named)):
        if counts[name] == 1 and (
            len(named) > 1 if isinstance(thing, Room) else is_clear(thing, planner)
        ):
            protocol, guide = "paper" if away else "random", planner.guide(thing)
            spawn = draw_spawn(protocol, planner, [thing], rng, away or 0)
            if left := guide.actions_left(spawn):
                return _Search(house, name, spawn, guide, left)
    return None


def _grounds(
    *,
    houses: str | Path | Sequence[str] = "seed:0..599",
    target: str = "object",
    away: int | None = ACTIONS_AWAY,
    sensors: Sequence[str] = SENSORS,
    resolution: int = 64,
    simulator: str | None = None,
    furniture: str | Path | None = None,
    assets: str | Path | None = None,
    scene_dataset: str | Path | None = None,
) -> Grounds:
    if target not in ("object", "room"):
        raise InputError(f'A target is "object" or "room", not {target!r}.')
    if away is not None and (type(away) is not int or away < 1):
        raise InputError(f"away is a number of actions from 1, or None; not {away!r}.")
    return Grounds(
        houses,
        Lookup.of(assets, scene_dataset),
        open_simulator(
            simulator
            or default_for(
                is_scene(houses if isinstance(houses, str | Path) else "".join(houses[:1]))
            ),
            None,
            furniture,
        ),
        Senses.of(sensors, resolution),
        partial(_search, target, away),
        {"phrase": Box(-_LOUDEST, _LOUDEST, (WIDTH,), np.float32)},
    )


def single(render_mode: str | None = None, **settings: Any) -> Single:
    return Single(_grounds(**settings), render_mode)


vars(single)["metadata"] = Single.metadata


def vector(
    num_envs: int = 1, max_episode_steps: int = 120, render_mode: str | None = None, **settings: Any
) -> Vector:
    return Vector(_grounds(**settings), num_envs, max_episode_steps, render_mode)


class Navigator:
    """A module for `navigate`. Give it the environment's own `sensors` and `resolution`.

    `policy(observation, rng)` returns an action. Episodes repeat only if it draws from that Random.
    A `recurrent` one also takes its state, at first None, and returns the action and the next.
    """

    slots = (NAVIGATE,)

    def __init__(
        self,
        policy: Callable[..., Any],
        sensors: Sequence[str] = SENSORS,
        resolution: int = 64,
        recurrent: bool = False,
    ) -> None:
        self._policy, self._senses, self._recurrent = (
            policy,
            Senses.of(sensors, resolution),
            recurrent,
        )
        self.sensors, self.resolution = sorted(self._senses.sensors.names), resolution

    def __call__(self, call: Call) -> Move:
        start, kept = call.state or (call.observation.get("odometry", Pose(0, 0)), None)
        seen = self._senses.arrays(call.observation, start) | _phrase(call.phrase)
        if "collision" in seen and not call.step:
            seen["collision"][0] = 0
        action, kept = (
            self._policy(seen, call.rng, kept)
            if self._recurrent
            else (self._policy(seen, call.rng), None)
        )
        if (
            isinstance(action, tuple)
            or np.size(action) != 1
            or np.ravel(action)[0] not in (0, 1, 2)
        ):
            raise ModuleError(f"a policy's action is 0, 1 or 2, not {action!r:.60}")
        return Move(ACTIONS[int(np.ravel(action)[0])], (start, kept))
