"""A policy that was trained in an environment, as a module."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from mteqa.dsl.language import NAVIGATE
from mteqa.errors import ModuleError
from mteqa.executor.calls import Call, Move
from mteqa.gym.observations import SENSORS, Senses
from mteqa.modules.learned.words import phrase_vector
from mteqa.worlds.body import ACTIONS, Pose

LOUDEST = 10.0
"""The limit of each number in a phrase's vector."""


def phrase_observation(text: str) -> dict[str, Any]:
    return {"phrase": phrase_vector(text).numpy().clip(-LOUDEST, LOUDEST)}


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
        self._policy = policy
        self._senses = Senses.of(sensors, resolution)
        self._recurrent = recurrent
        self.sensors, self.resolution = sorted(self._senses.sensors.names), resolution

    def __call__(self, call: Call) -> Move:
        start, kept = call.state or (call.observation.get("odometry", Pose(0, 0)), None)
        seen = self._senses.arrays(call.observation, start) | phrase_observation(call.phrase)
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
