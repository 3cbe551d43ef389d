"""Errors of a simulator's camera, depth and odometry. They are a function of the state, so an
episode with them repeats as exactly as one without."""

from __future__ import annotations

from collections.abc import Collection
from functools import lru_cache
from random import Random
from typing import Any

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from mteqa.errors import InputError
from mteqa.worlds.body import Body, Pose, State
from mteqa.worlds.house.annotations import place

_OPTIONS = {
    "depth_noise": ("depth", 0.2, "a share"),
    "odometry_noise": ("odometry", 0.2, "a share"),
    "exposure": ("rgb", 2, "a number of stops"),
    "white_balance": ("rgb", 0.5, "a share"),
    "blur": ("rgb", 8, "a number of pixels"),
    "grain": ("rgb", 0.2, "a share"),
    "depth_holes": ("depth", 0.9, "a share"),
}
"""The sensor that each spoils, its greatest value, and what that value is."""
_GAMMA = 2.2
_BLOTCHES = 6
"""About how many patches of missing depth would fit across a frame."""


@frozen
class Noise:
    depth_noise: float = 0.0
    """The standard deviation of each pixel, as a share of its depth."""
    odometry_noise: float = 0.0
    """That of each move, as a share of a step along x and along z, and of a turn in yaw. These
    errors add up, and nothing resets them."""
    exposure: float = 0.0
    """That of each frame's exposure, in stops."""
    white_balance: float = 0.0
    """That of each frame's tint, as a share by which its red rises and its blue falls."""
    blur: float = 0.0
    """That of a Gaussian blur of the colours, in pixels."""
    grain: float = 0.0
    """That of each pixel's red, green and blue, as a share of their whole range."""
    depth_holes: float = 0.0
    """The share of a frame whose depth is 0: in patches, at edges, and where it is slanted."""

    def __attrs_post_init__(self) -> None:
        for name, (_, most, what) in _OPTIONS.items():
            value = getattr(self, name)
            if type(value) not in (int, float) or not 0 <= value <= most:
                raise InputError(
                    f"{name} is {what} from 0 to {most}, as {most / 20:g} is; not {value!r}."
                )

    @property
    def sensors(self) -> list[str]:
        """Those that read falsely."""
        return list(
            dict.fromkeys(about[0] for name, about in _OPTIONS.items() if getattr(self, name))
        )

    def without(self, sensors: Collection[str]) -> Noise:
        return evolve(
            self, **{name: 0.0 for name, about in _OPTIONS.items() if about[0] in sensors}
        )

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

    def spoil(self, pictures: dict[str, Any], state: State) -> None:
        """Changes the "rgb" and the "depth" among some pictures."""
        if self != _NONE:
            self.spoil_pictures(pictures, hash((*state.pose, *state.odometry)))

    def spoil_pictures(self, pictures: dict[str, Any], key: int) -> None:
        """The same key always gives the same errors."""
        if "rgb" in pictures and "rgb" in self.sensors:
            pictures["rgb"] = self._photographed(pictures["rgb"], key)
        if (depth := pictures.get("depth")) is not None:
            holes = _holes(depth, self.depth_holes, key) if self.depth_holes else None
            if self.depth_noise:
                errors = np.float32(self.depth_noise) * _errors(depth.shape, key)
                depth *= np.maximum(1 + errors, np.float32(0.05))
            if holes is not None:
                depth[holes] = 0

    def _photographed(self, rgb: NDArray[np.uint8], key: int) -> NDArray[np.uint8]:
        from scipy.ndimage import gaussian_filter

        rng = Random(key)
        light, tint = 2 ** rng.gauss(0, self.exposure), np.exp(rng.gauss(0, self.white_balance))
        gains = (light * np.array([tint, 1, 1 / tint])) ** (1 / _GAMMA)
        levels = rgb * gains.astype(np.float32)
        if self.blur:
            levels = gaussian_filter(levels, (self.blur, self.blur, 0), mode="nearest")
        if self.grain:
            levels += np.float32(255 * self.grain) * _errors(rgb.shape, key // 3)
        return np.asarray(levels.round().clip(0, 255), np.uint8)


_NONE = Noise()


def _holes(depth: NDArray[np.float32], share: float, key: int) -> NDArray[np.bool_]:
    """A depth camera fails where the depth changes fast, and over whole dark or shiny things."""
    from PIL import Image

    steepness = np.zeros_like(depth)
    steepness[:, 1:] += np.abs(np.diff(depth, axis=1))
    steepness[1:] += np.abs(np.diff(depth, axis=0))
    steepness *= np.float32(depth.shape[1] / 8) / (depth + np.float32(0.1))
    coarse = Image.fromarray(_errors((_BLOTCHES + 2, _BLOTCHES + 2), key // 5))
    blotches = np.asarray(coarse.resize(depth.shape[::-1], Image.Resampling.BICUBIC))
    risk = np.minimum(steepness, 2.5) + blotches + np.float32(0.15) * _errors(depth.shape, key // 7)
    return np.asarray(risk > np.quantile(risk, 1 - share))


def _errors(shape: tuple[int, ...], key: int) -> NDArray[np.float32]:
    """Normal errors. They are drawn once, and each frame takes another stretch of them, which is
    ten times quicker."""
    count = int(np.prod(shape))
    drawn = _drawn(count)
    start = key % (len(drawn) - count)
    return drawn[start : start + count].reshape(shape)


@lru_cache(8)
def _drawn(count: int) -> NDArray[np.float32]:
    return np.random.default_rng(0).standard_normal(count + 2**18, np.float32)
