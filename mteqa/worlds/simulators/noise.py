"""Errors of a simulator's depth and odometry. They are a function of the state, so an
episode with them repeats as exactly as one without."""

from __future__ import annotations

from functools import lru_cache
from random import Random

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from mteqa.errors import InputError
from mteqa.worlds.body import Body, Pose, State
from mteqa.worlds.house.annotations import place

_MOST = 0.2


@frozen
class Noise:
    depth_noise: float = 0.0
    """The standard deviation of each pixel, as a share of its depth."""
    odometry_noise: float = 0.0
    """That of each move, as a share of a step along x and along z, and of a turn in yaw. These
    errors add up, and nothing resets them."""

    def __attrs_post_init__(self) -> None:
        for name in "depth_noise", "odometry_noise":
            value = getattr(self, name)
            if type(value) not in (int, float) or not 0 <= value <= _MOST:
                raise InputError(f"{name} is a share from 0 to {_MOST}, as 0.01 is; not {value!r}.")

    def reckon(self, before: State, after: Pose, body: Body) -> Pose | None:
        """What odometry reads after a move, if it errs at all."""
        if not self.odometry_noise or after == before.pose:
            return before.reckoned
        last, spread = before.odometry, self.odometry_noise
        rng, [(x, z)] = Random(hash((*last, *after))), before.pose.locate(((after.x, after.z),))
        if x or z:
            x, z = x + rng.gauss(0, spread * body.step), z + rng.gauss(0, spread * body.step)
        turned = after.yaw - before.pose.yaw + rng.gauss(0, spread * body.turn)
        return Pose(*place(((x, z),), *last)[0], last.yaw).turned(turned)

    def blur(self, depth: NDArray[np.float32], state: State) -> None:
        grain = _grain(depth.size)
        start = hash((*state.pose, *state.odometry)) % (len(grain) - depth.size)
        errors = grain[start : start + depth.size].reshape(depth.shape)
        depth *= np.maximum(1 + np.float32(self.depth_noise) * errors, np.float32(0.05))


@lru_cache(4)
def _grain(pixels: int) -> NDArray[np.float32]:
    """Drawn once. Each frame takes another stretch of it, which is ten times quicker."""
    return np.random.default_rng(0).standard_normal(pixels + 2**18, np.float32)
