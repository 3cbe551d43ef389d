"""How a camera is held: its focal length, its height and its tilt.

The upright frame is the body's: x to the right, y up from the floor and -z ahead, in metres.
"""

from __future__ import annotations

import math
from typing import NamedTuple

from mteqa.worlds.compiled import inlined

Direction = tuple[float, float, float]


class Optics(NamedTuple):
    """A pinhole camera whose axis passes through the middle of its picture. The three directions
    are those of the picture's right, its top and that axis, in the upright frame."""

    focal: float
    """In pixels."""
    eye: float
    """Metres above the floor."""
    right: Direction = (1.0, 0.0, 0.0)
    up: Direction = (0.0, 1.0, 0.0)
    ahead: Direction = (0.0, 0.0, -1.0)

    @property
    def is_level(self) -> bool:
        return self.up == (0.0, 1.0, 0.0)


def tilted(focal: float, eye: float, pitch: float, roll: float) -> Optics:
    """`pitch` is in degrees above level. With a positive `roll`, the camera's right side is raised.

    >>> [round(each, 2) for each in tilted(100, 1.5, -30, 0).ahead]
    [0.0, -0.5, -0.87]
    """
    rise, level = math.sin(math.radians(pitch)), math.cos(math.radians(pitch))
    sin, cos = math.sin(math.radians(roll)), math.cos(math.radians(roll))
    return Optics(
        focal=float(focal),
        eye=float(eye),
        right=(cos, sin * level, sin * rise),
        up=(-sin, cos * level, cos * rise),
        ahead=(0.0, rise, -level),
    )


@inlined
def to_upright(optics: Optics, right: float, up: float, ahead: float) -> Direction:
    """An offset from the camera along its own axes, as one in the upright frame."""
    return (
        right * optics.right[0] + up * optics.up[0] + ahead * optics.ahead[0],
        right * optics.right[1] + up * optics.up[1] + ahead * optics.ahead[1],
        right * optics.right[2] + up * optics.up[2] + ahead * optics.ahead[2],
    )


@inlined
def to_camera(optics: Optics, x: float, y: float, z: float) -> Direction:
    """The reverse of `to_upright`: how far to the right, up and ahead an offset lies."""
    return (
        x * optics.right[0] + y * optics.right[1] + z * optics.right[2],
        x * optics.up[0] + y * optics.up[1] + z * optics.up[2],
        x * optics.ahead[0] + y * optics.ahead[1] + z * optics.ahead[2],
    )
