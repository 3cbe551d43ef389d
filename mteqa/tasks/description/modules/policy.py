"""A learned explorer: what it observes, and its network without the library that trained it."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mteqa.executor.calls import Call, Move, Odds
from mteqa.tasks.description.ops import BODY, EXPLORE
from mteqa.worlds.body import ACTIONS, Pose

SENSORS, RESOLUTION = ("depth", "odometry", "collision"), 16
_SECTORS, _RINGS = 8, (0.3, 1.0, 2.0, 4.0)
WIDTH = 2 * RESOLUTION + _SECTORS * (len(_RINGS) - 1) + BODY.headings + len(ACTIONS) + 1
Floats = NDArray[np.float32]


def features_of(seen: Mapping[str, Any], trail: NDArray[np.float64], last: str | None) -> Floats:
    """From 0 to 1: how far it is clear, level and below; how often it has been to each side, and
    has faced each way from here; and its last action. `trail` is its odometry so far."""
    depth, (x, z, yaw) = seen["depth"], trail[-1]
    rays = np.concatenate([depth[RESOLUTION // 2 - 1], depth[RESOLUTION // 2 :].min(axis=0)])
    dx, dz = trail[:, 0] - x, trail[:, 1] - z
    rings = np.searchsorted(_RINGS, np.hypot(dx, dz))
    sides = np.rint((np.arctan2(-dx, -dz) - math.radians(yaw)) / math.tau * _SECTORS).astype(int)
    cells = np.bincount(rings * _SECTORS + sides % _SECTORS, minlength=_SECTORS * (len(_RINGS) + 1))
    turns = np.rint((trail[rings == 0, 2] - yaw) / BODY.turn).astype(int) % BODY.headings
    counts = np.concatenate(
        [cells[_SECTORS:-_SECTORS], np.bincount(turns, minlength=BODY.headings)]
    )
    flags = [*(last == action for action in ACTIONS), seen["collision"]]
    return np.concatenate(
        [np.sqrt(rays.clip(0, 5) / 5), counts / (counts + 3), flags], dtype=np.float32
    )


def extended(trail: NDArray[np.float64] | None, pose: Pose) -> NDArray[np.float64]:
    return np.array([pose]) if trail is None else np.concatenate([trail, [pose]])


class Policy:
    """`layers` are weights and biases, with tanh between them."""

    sensors, resolution, slots, distribution = SENSORS, RESOLUTION, (EXPLORE,), True

    def __init__(self, layers: Sequence[tuple[Floats, Floats]], digest: str = "") -> None:
        self._layers, self.digest = layers, digest

    def __call__(self, call: Call) -> Move:
        trail = extended(call.state, call.observation["odometry"])
        values = features_of(call.observation, trail, call.last_action)
        for at, (weight, bias) in enumerate(self._layers):
            values = weight @ (np.tanh(values) if at else values) + bias
        chances = np.exp(values - values.max()) / np.exp(values - values.max()).sum()
        odds = Odds(dict(zip(ACTIONS, chances.tolist(), strict=True)))
        return Move(call.rng.choices(ACTIONS, chances.tolist())[0], trail, odds=odds)
