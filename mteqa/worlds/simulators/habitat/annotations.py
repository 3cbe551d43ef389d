"""What a Habitat scene says of itself, as plain data in the scene's own frame."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Callable, Collection, Iterable
from itertools import product
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike

from mteqa.worlds.house.annotations import Outline, Vector
from mteqa.worlds.navigation.floor import Floats
from mteqa.worlds.rendering.render import Camera, Frames

Draw = Callable[[ArrayLike, Camera, Collection[str]], Frames]
"""Frames from each (x, y, z, yaw), whose instances are the scene's semantic ids."""

_UPRIGHT = math.cos(math.radians(3))


class Box(NamedTuple):
    """As an Item's."""

    center: Vector
    size: Vector
    yaw: float

    @classmethod
    def of(cls, center: ArrayLike, size: ArrayLike, axes: ArrayLike) -> Box:
        """`axes` has a column for each side. A box that leans gets an upright one around it."""
        middle, sides, turn = (np.asarray(each, np.float64) for each in (center, size, axes))
        up = int(abs(turn[1]).argmax())
        if abs(turn[1, up]) < _UPRIGHT:
            return cls.around(middle + np.array([*product((-0.5, 0.5), repeat=3)]) * sides @ turn.T)
        across, along = (axis for axis in range(3) if axis != up)
        yaw = math.degrees(math.atan2(-turn[2, across], turn[0, across]))
        return cls(_vector(middle), _vector(sides[[across, up, along]]), round(yaw, 3) % 360)

    @classmethod
    def around(cls, points: Floats) -> Box:
        rim = shapely.get_coordinates(
            shapely.oriented_envelope(shapely.multipoints(points[:, ::2]))
        )
        x, z = rim[min(1, len(rim) - 1)] - rim[0]
        sin, cos = math.sin(angle := math.atan2(-z, x)), math.cos(angle)
        axes = np.array([(cos, 0, sin), (0, 1, 0), (-sin, 0, cos)])
        own = points @ axes
        return cls.of(axes @ (own.min(axis=0) + own.max(axis=0)) / 2, np.ptp(own, axis=0), axes)

    @property
    def bottom(self) -> float:
        return self.center[1] - self.size[1] / 2

    @property
    def volume(self) -> float:
        return math.prod(self.size)

    def holds(self, points: Floats, slack: float) -> float:
        """The share of some points that lie in it."""
        sin, cos = math.sin(math.radians(self.yaw)), math.cos(math.radians(self.yaw))
        own = (points - self.center) @ np.array([(cos, 0, sin), (0, 1, 0), (-sin, 0, cos)])
        return float((abs(own) <= np.divide(self.size, 2) + slack).all(axis=1).mean())


def _vector(values: Floats) -> Vector:
    """To a tenth of a millimetre, beyond which habitat-sim's float32 holds only noise."""
    x, y, z = (round(each, 4) + 0.0 for each in values.tolist())
    return x, y, z


class Thing(NamedTuple):
    id: int
    """What the semantic sensor reads on it."""
    category: str
    box: Box | None
    region: int | None = None
    """Its place in Annotations.regions."""
    outline: Outline | None = None
    """As an Item's."""
    rough: bool = False
    """Whether its box may cover only a part of it, and lies along the axes however it stands."""
    estimated: bool = False
    """Whether the scene itself says that its size is a guess."""


class Region(NamedTuple):
    label: str | None
    outline: Outline | None = None
    heights: tuple[float, float] | None = None
    """Of its floor and its ceiling."""
    bounds: Outline | None = None
    """A rectangle around it, if that is all that is known of its shape."""


class Annotations(NamedTuple):
    things: tuple[Thing, ...]
    regions: tuple[Region, ...]
    navmesh: Floats
    """(T, 3, 3) triangles."""

    @property
    def are_hm3d(self) -> bool:
        """Whether they are in HM3D's layout, which alone gives its objects no true boxes."""
        return any(thing.rough for thing in self.things)


def digest_of(things: Iterable[Thing]) -> str:
    listed = [
        (thing.id, thing.category, thing.box and [round(v * 20) for v in thing.box.center])
        for thing in things
    ]
    return hashlib.sha256(repr(listed).encode()).hexdigest()[:12]
