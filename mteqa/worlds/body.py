"""A body in a house: where it stands, how it moves, and the state that a simulator steps."""

from __future__ import annotations

import math
from functools import lru_cache
from numbers import Real
from typing import Any, NamedTuple

from attrs import frozen

from mteqa.errors import InputError
from mteqa.worlds.house.annotations import House, Outline, Point, place

FORWARD, LEFT, RIGHT = ACTIONS = ("forward", "left", "right")


class Pose(NamedTuple):
    """Metres and degrees, in a house's frame unless it is said to be in the spawn's."""

    x: float
    z: float
    yaw: float = 0.0

    def locate(self, outline: Outline) -> Outline:
        """Points of the house in this pose's frame: +x to its right and -z ahead of it."""
        return place(tuple((x - self.x, z - self.z) for x, z in outline), 0, 0, -self.yaw)

    def turned(self, degrees: float) -> Pose:
        # Rounded, so that every order of turns gives a heading the very same number.
        return Pose(self.x, self.z, round((self.yaw + degrees) % 360.0, 6) % 360.0)


@lru_cache(maxsize=4096)
def ahead(yaw: float, distance: float = 1.0) -> Point:
    """Rounded, so that a walk does not depend on the last bit of a machine's sine."""
    angle = math.radians(yaw)
    return round(-math.sin(angle) * distance, 9), round(-math.cos(angle) * distance, 9)


@frozen
class Body:
    """Metres and degrees. The defaults are those of the MT-EQA paper."""

    step: float = 0.5
    turn: float = 30.0
    radius: float = 0.1
    eye_height: float = 1.0
    fov: float = 60.0

    def __attrs_post_init__(self) -> None:
        if not (1 <= self.turn <= 90 and self.headings * round(self.turn * 1e6) == 360e6):
            raise InputError(f"A turn is 1 to 90 degrees and divides 360; {self.turn} does not.")
        for name, low, high in _RANGES:
            if not (isinstance(value := getattr(self, name), Real) and low <= float(value) <= high):
                raise InputError(f"A body's {name} is {low} to {high}, not {value}.")

    @property
    def headings(self) -> int:
        return round(360 / self.turn)


# The planner merges poses within 0.1 m, so it could not tell a shorter step from standing still.
_RANGES = (("step", 0.15, 5), ("radius", 0.05, 1), ("eye_height", 0.1, 2.4), ("fov", 10, 170))


@frozen
class State:
    """All that a simulator of houses needs to go on from a moment."""

    house: House
    pose: Pose
    spawn: Pose
    collided: bool = False
    """Whether the action that led here was blocked."""
    reckoned: Pose | None = None
    """What odometry reads, if it has drifted."""

    @property
    def odometry(self) -> Pose:
        """The pose in the spawn's frame."""
        if self.reckoned is not None:
            return self.reckoned
        [(x, z)] = self.spawn.locate(((self.pose.x, self.pose.z),))
        return Pose(x, z, self.pose.yaw).turned(-self.spawn.yaw)

    def to_json(self) -> dict[str, Any]:
        """Without the house and the spawn, which a trace states once."""
        return {**self.pose._asdict(), "collided": self.collided}
