"""mteqa/Navigate-v0: one navigation instruction."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from mteqa.errors import InputError
from mteqa.gym.environments import EpisodeSource, Single, Vector
from mteqa.gym.observations import SENSORS, Senses
from mteqa.gym.policies import LOUDEST, phrase_observation
from mteqa.modules.learned.words import WIDTH
from mteqa.tasks.eqa.inventory import is_clear
from mteqa.tasks.eqa.spawns import ACTIONS_AWAY, draw_spawn
from mteqa.worlds.body import Pose, State
from mteqa.worlds.house.annotations import House, Item, Room
from mteqa.worlds.navigation.action_field import ActionField
from mteqa.worlds.simulators.house_simulator import HouseSimulator
from mteqa.worlds.simulators.loading import default_for, open_simulator
from mteqa.worlds.sources import Lookup, is_scene

_NEARER, _SLACK, _ARRIVAL = 0.1, 0.01, 1.0


class _Search:
    def __init__(
        self, house: House, phrase: str, spawn: Pose, guide: ActionField, left: int
    ) -> None:
        self.spawn = spawn
        self.extras = phrase_observation(phrase)
        self._guide = guide
        self._left = left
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
    named = [(thing.type if isinstance(thing, Room) else thing.category, thing) for thing in things]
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


def _source(
    *,
    houses: str | Path | Sequence[str] = "seed:0..599",
    target: str = "object",
    away: int | None = ACTIONS_AWAY,
    sensors: Sequence[str] = SENSORS,
    resolution: int = 64,
    simulator: str | None = None,
    furniture: str | Path | None = None,
    look: str | None = None,
    textures: str | Path | None = None,
    assets: str | Path | None = None,
    scene_dataset: str | Path | None = None,
) -> EpisodeSource:
    if target not in ("object", "room"):
        raise InputError(f'A target is "object" or "room", not {target!r}.')
    if away is not None and (type(away) is not int or away < 1):
        raise InputError(f"away is a number of actions from 1, or None; not {away!r}.")
    return EpisodeSource(
        houses,
        Lookup.of(assets, scene_dataset),
        open_simulator(
            simulator
            or default_for(
                is_scene(houses if isinstance(houses, str | Path) else "".join(houses[:1]))
            ),
            None,
            furniture,
            look=look,
            textures=textures,
        ),
        Senses.of(sensors, resolution),
        partial(_search, target, away),
        {"phrase": Box(-LOUDEST, LOUDEST, (WIDTH,), np.float32)},
    )


def single(render_mode: str | None = None, **settings: Any) -> Single:
    return Single(_source(**settings), render_mode)


vars(single)["metadata"] = Single.metadata


def vector(
    num_envs: int = 1, max_episode_steps: int = 120, render_mode: str | None = None, **settings: Any
) -> Vector:
    return Vector(_source(**settings), num_envs, max_episode_steps, render_mode)
