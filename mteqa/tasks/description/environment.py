"""mteqa/Explore-v0: a tour of a house, under one of the EED paper's rewards."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from mteqa.errors import InputError, did_you_mean
from mteqa.gym.environments import EpisodeSource, Single, Vector
from mteqa.gym.observations import Senses
from mteqa.tasks.description.coverage import Coverage
from mteqa.tasks.description.modules.policy import RESOLUTION, SENSORS, WIDTH, extended, features_of
from mteqa.tasks.description.ops import BODY, STEPS
from mteqa.tasks.description.rewards import REWARDS, Moment, Setting
from mteqa.worlds.body import FORWARD, LEFT, RIGHT, State
from mteqa.worlds.house.annotations import House
from mteqa.worlds.simulator import Sensors
from mteqa.worlds.simulators.house_simulator import HouseSimulator
from mteqa.worlds.simulators.loading import open_simulator
from mteqa.worlds.sources import Lookup

_JUDGING = Sensors(frozenset({*SENSORS, "rgb", "instances"}), RESOLUTION, RESOLUTION)
"""The rewards read the last two. The policy's features do not."""


class _Tour:
    def __init__(
        self,
        reward: str,
        shared: dict[str, Any],
        house: House,
        simulator: HouseSimulator,
        rng: Random,
    ) -> None:
        self.spawn, self._simulator = simulator.planner(house).spawn(rng), simulator
        self._fog = Coverage(house, BODY)
        self._reward = REWARDS[reward](Setting(house, simulator, rng, shared))
        self._trail: Any = None
        self.info: dict[str, Any] = {"house": house.name}
        self._see(simulator.reset([house], [self.spawn])[0], None)

    def judge(self, state: State) -> tuple[float, bool]:
        turn = (state.odometry.yaw - self._trail[-1, 2]) % 360
        action = FORWARD if min(turn, 360 - turn) < 1 else LEFT if turn < 180 else RIGHT
        return self._reward(self._see(state, action)), False

    def _see(self, state: State, action: str | None) -> Moment:
        [seen], cells = self._simulator.observe([state], _JUDGING), self._fog.look(state.pose)
        self._trail = extended(self._trail, seen["odometry"])
        self.extras = {"features": features_of(seen, self._trail, action)}
        self.info["explored"] = self._fog.explored
        return Moment(state, action or FORWARD, seen, self._fog, cells, len(self._trail) - 1)


def _source(
    *,
    reward: str = "coverage",
    houses: str | Path | Sequence[str] = "seed:0..599",
    sensors: Sequence[str] = (),
    resolution: int = 64,
    simulator: str = "builtin",
    furniture: str | Path | None = None,
    look: str | None = None,
    textures: str | Path | None = None,
    assets: str | Path | None = None,
    scene_dataset: str | Path | None = None,
) -> EpisodeSource:
    if reward not in REWARDS:
        known = f"The rewards are {', '.join(REWARDS)}."
        raise InputError(
            f'There is no reward "{reward}".{did_you_mean(str(reward), REWARDS)} {known}'
        )
    return EpisodeSource(
        houses,
        Lookup.of(assets, scene_dataset),
        open_simulator(simulator, BODY, furniture, look=look, textures=textures),
        Senses.of(sensors, resolution),
        partial(_Tour, reward, {}),
        {"features": Box(0, 1, (WIDTH,), np.float32)},
    )


def single(render_mode: str | None = None, **settings: Any) -> Single:
    return Single(_source(**settings), render_mode)


vars(single)["metadata"] = Single.metadata


def vector(
    num_envs: int = 1,
    max_episode_steps: int = STEPS,
    render_mode: str | None = None,
    **settings: Any,
) -> Vector:
    return Vector(_source(**settings), num_envs, max_episode_steps, render_mode)
