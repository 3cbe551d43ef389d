"""One environment, and many that are stepped and rendered as a batch, for any objective."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache, partial
from pathlib import Path
from random import Random
from typing import Any, NamedTuple, Protocol

import numpy as np
from gymnasium import Env
from gymnasium.spaces import Box, Dict, Discrete
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from mteqa.errors import HouseError, InputError
from mteqa.gym.observations import Senses
from mteqa.worlds.body import ACTIONS, Pose, State
from mteqa.worlds.house.annotations import House
from mteqa.worlds.simulator import Sensors
from mteqa.worlds.simulators.house_simulator import HouseSimulator
from mteqa.worlds.sources import Lookup, house_names

_EPISODES_A_HOUSE, _HOUSES_KEPT, _TRIES = 8, 64, 50
"""Setting a house up costs as much as a few hundred steps."""
_FILM = Sensors(frozenset({"rgb"}), 256, 256)
_METADATA = {"render_modes": ["rgb_array"], "render_fps": 4}


class Objective(Protocol):
    """One episode's task."""

    spawn: Pose
    extras: dict[str, Any]
    """What is observed beside the sensors."""
    info: dict[str, Any]

    def judge(self, state: State) -> tuple[float, bool]:
        """The reward for the step that led to a state, and whether the task is done."""


class EpisodeSource:
    """The houses, and what is asked in them. `objective` is None where a house will not do."""

    def __init__(
        self,
        houses: str | Path | Sequence[str],
        lookup: Lookup,
        simulator: HouseSimulator,
        senses: Senses,
        objective: Callable[[House, HouseSimulator, Random], Objective | None],
        extras: dict[str, Box],
    ) -> None:
        sets = [houses] if isinstance(houses, str | Path) else houses
        self.names = [name for each in sets for name in house_names(each, lookup.scene_dataset)]
        self.simulator, self.senses, self._set = simulator, senses, houses
        self.space, self._objective = Dict({**senses.spaces, **extras}), objective
        self._lookup = lookup

    def __getstate__(self) -> dict[str, Any]:
        return {name: each for name, each in vars(self).items() if name != "_house"}

    @cached_property
    def _house(self) -> Callable[[str], House]:
        return lru_cache(_HOUSES_KEPT)(partial(Lookup.house, self._lookup))

    def begin(self, last: _Walk | None, generator: np.random.Generator) -> _Walk:
        rng, visits = Random(int(generator.integers(2**63))), last.visits + 1 if last else 0
        for _ in range(_TRIES):
            if last is None or visits >= _EPISODES_A_HOUSE:
                house, visits = self._house(rng.choice(self.names)), 0
            else:
                house = last.state.house
            if objective := self._objective(house, self.simulator, rng):
                return _Walk(
                    self.simulator.reset([house], [objective.spawn])[0], objective, 0, visits
                )
            last = None
        raise HouseError(f"No episode could be set in {_TRIES} draws from {self._set}.")

    def step(self, walk: _Walk, action: Any) -> tuple[_Walk, float, bool]:
        if np.size(action) != 1 or np.ravel(action)[0] not in range(len(ACTIONS)):
            raise InputError(f"An action is 0 (forward), 1 (left) or 2 (right), not {action!r}.")
        [state] = self.simulator.step([walk.state], [ACTIONS[int(np.ravel(action)[0])]])
        return walk._replace(state=state, steps=walk.steps + 1), *walk.objective.judge(state)

    def observe(self, walks: Sequence[_Walk]) -> list[dict[str, Any]]:
        seen = self.simulator.observe([walk.state for walk in walks], self.senses.sensors)
        return [
            self.senses.arrays(own, Pose(0, 0))
            | {k: v.copy() for k, v in walk.objective.extras.items()}
            for own, walk in zip(seen, walks, strict=True)
        ]

    def film(self, walks: Sequence[_Walk]) -> list[Any]:
        return [
            seen["rgb"] for seen in self.simulator.observe([walk.state for walk in walks], _FILM)
        ]


class _Walk(NamedTuple):
    state: State
    objective: Objective
    steps: int
    visits: int
    """Earlier episodes in this house, since it was drawn."""


def _mode(render_mode: str | None) -> str | None:
    if render_mode not in (None, "rgb_array"):
        raise InputError(f'render_mode is "rgb_array" or None, not {render_mode!r}.')
    return render_mode


class Single(Env[dict[str, Any], Any]):
    metadata = _METADATA

    def __init__(self, source: EpisodeSource, render_mode: str | None) -> None:
        self._source, self.render_mode, self._walks = source, _mode(render_mode), list[_Walk]()
        self.observation_space, self.action_space = source.space, Discrete(len(ACTIONS))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        super().reset(seed=seed)
        last = self._walks[0] if self._walks and seed is None else None
        self._walks = [self._source.begin(last, self.np_random)]
        return self._source.observe(self._walks)[0], dict(self._walks[0].objective.info)

    def step(self, action: Any) -> tuple[dict[str, Any], float, bool, bool, dict[str, Any]]:
        self._walks[0], reward, done = self._source.step(self._walks[0], action)
        seen = self._source.observe(self._walks)[0]
        return seen, reward, done, False, dict(self._walks[0].objective.info)

    def render(self) -> Any:
        return self._source.film(self._walks)[0] if self.render_mode else None


class Vector(VectorEnv[dict[str, Any], Any, Any]):
    """Its reset and step give just what those of a SyncVectorEnv do."""

    def __init__(
        self, source: EpisodeSource, count: int, limit: int, render_mode: str | None
    ) -> None:
        if count < 1 or limit < 1:
            raise InputError("num_envs and max_episode_steps are at least 1.")
        self._limit = limit
        self.metadata = _METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}
        self._source, self.num_envs, self.render_mode = source, count, _mode(render_mode)
        self.single_observation_space = source.space
        self.single_action_space = Discrete(len(ACTIONS))
        self.observation_space = batch_space(source.space, count)
        self.action_space = batch_space(self.single_action_space, count)
        self._generators = [np.random.default_rng() for _ in range(count)]
        self._walks, self._over = list[_Walk](), np.zeros(count, np.bool_)

    def reset(
        self, *, seed: Any = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        count = self.num_envs
        seeds = (
            seed
            if np.ndim(seed)
            else [seed if seed is None else seed + number for number in range(count)]
        )
        chosen = np.array((options or {}).get("reset_mask", [True] * count), np.bool_)
        if not len(seeds) == len(chosen) == count or not (self._walks or chosen.all()):
            raise InputError(
                f"Seeds and a reset_mask have {count} entries, and the first reset is of all."
            )
        walks: list[Any] = self._walks or [None] * count
        for at in np.flatnonzero(chosen):
            if seeds[at] is not None:
                self._generators[at], walks[at] = np.random.default_rng(seeds[at]), None
            walks[at] = self._source.begin(walks[at], self._generators[at])
        self._walks, self._over = walks, self._over & ~chosen
        return self._seen(chosen)

    def step(self, actions: Any) -> tuple[dict[str, Any], Any, Any, Any, dict[str, Any]]:
        if len(actions) != len(self._walks):
            raise InputError(f"Call reset first, and then step with {self.num_envs} actions.")
        rewards, (done, late) = np.zeros(self.num_envs), np.zeros((2, self.num_envs), np.bool_)
        for at, (walk, action) in enumerate(zip(self._walks, actions, strict=True)):
            if self._over[at]:
                self._walks[at] = self._source.begin(walk, self._generators[at])
            else:
                self._walks[at], rewards[at], done[at] = self._source.step(walk, action)
                late[at] = self._walks[at].steps >= self._limit
        self._over, (seen, infos) = done | late, self._seen()
        return seen, rewards, done, late, infos

    def render(self) -> Any:
        return tuple(self._source.film(self._walks)) if self.render_mode else None

    def _seen(self, told: Any = None) -> tuple[dict[str, Any], dict[str, Any]]:
        seen, infos = self._source.observe(self._walks), dict[str, Any]()
        for at, walk in enumerate(self._walks):
            if told is None or told[at]:
                infos = self._add_info(infos, walk.objective.info, at)
        return {name: np.stack([each[name] for each in seen]) for name in seen[0]}, infos
