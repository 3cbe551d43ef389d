"""A simulator's observations as the arrays that a Gymnasium space describes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
from attrs import frozen
from gymnasium.spaces import Box

from mteqa.errors import InputError, did_you_mean
from mteqa.worlds.body import Pose
from mteqa.worlds.rendering.render import Camera
from mteqa.worlds.simulator import Observation, Sensors

SENSORS = ("rgb", "depth", "odometry", "collision")
_FARTHEST, _WIDEST = 20.0, 300.0


@frozen
class Senses:
    sensors: Sensors

    @classmethod
    def of(cls, names: str | Sequence[str], resolution: int) -> Senses:
        chosen = frozenset([names] if isinstance(names, str) else names)
        for name in sorted(chosen.difference(SENSORS)):
            known = f"A policy's sensors are {', '.join(SENSORS)}."
            raise InputError(f'There is no sensor "{name}".{did_you_mean(name, SENSORS)} {known}')
        if not isinstance(resolution, Integral):
            raise InputError(f"resolution is a frame's side in pixels, not {resolution!r}.")
        camera = Camera(int(resolution), int(resolution))
        return cls(Sensors(chosen, camera.width, camera.height))

    @property
    def spaces(self) -> dict[str, Box]:
        side, reach = self.sensors.width, np.array([_WIDEST, _WIDEST, 1, 1], np.float32)
        spaces: dict[str, Any] = {
            "rgb": Box(0, 255, (side, side, 3), np.uint8),
            "depth": Box(0, _FARTHEST, (side, side), np.float32),
            "odometry": Box(-reach, reach),
            "collision": Box(0, 1, (1,), np.float32),
        }
        return {name: each for name, each in spaces.items() if name in self.sensors.names}

    def arrays(self, seen: Observation, start: Pose) -> dict[str, Any]:
        """Odometry is x, z and the sine and cosine of the yaw, from where the leg began."""
        found = {name: seen[name] for name in self.sensors.names}
        if "depth" in found:
            found["depth"] = found["depth"].clip(0, _FARTHEST)
        if "collision" in found:
            found["collision"] = np.array([found["collision"]], np.float32)
        if (pose := found.get("odometry")) is not None:
            [place], yaw = start.locate((pose[:2],)), math.radians(pose.yaw - start.yaw)
            found["odometry"] = np.array([*place, math.sin(yaw), math.cos(yaw)], np.float32)
        return found
