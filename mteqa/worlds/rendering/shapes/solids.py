"""The solids that shapes are put together from. Each fills the unit cube and shows its outside."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

Pairs = Sequence[tuple[float, float]]


@frozen(eq=False)
class Solid:
    triangles: NDArray[np.float64]
    """(T, 3, 3)"""

    def along_x(self) -> Solid:
        """With its top towards +x."""
        return Solid(self.triangles[:, ::-1, [1, 0, 2]])

    def along_z(self) -> Solid:
        """With its top towards +z, the back."""
        return Solid(self.triangles[:, ::-1, [0, 2, 1]])

    def turned(self) -> Solid:
        """With x and z exchanged."""
        return Solid(self.triangles[:, ::-1, ::-1])

    def facing_front(self) -> Solid:
        """With its top towards -z."""
        return Solid(self.triangles[:, :, [0, 2, 1]] * (1, 1, -1) + (0, 0, 1))


# Cross-sections turn from +x towards +z. They are written out, since sines differ between machines.
_H = round(math.sqrt(0.5), 6)
SQUARE: Pairs = ((1, -1), (1, 1), (-1, 1), (-1, -1))
HEXAGON: Pairs = ((1, 0), (0.5, 1), (-0.5, 1), (-1, 0), (-0.5, -1), (0.5, -1))


def _four_times(*quarter: tuple[float, float]) -> Pairs:
    half = [*quarter, *((-z, x) for x, z in quarter)]
    return (*half, *((-x, -z) for x, z in half))


OCTAGON = _four_times((1, 0), (_H, _H))
CIRCLE = _four_times((1, 0), (0.866, 0.5), (0.5, 0.866))
ROUNDED = _four_times((1, 0.72), (0.72, 1))


def lathe(*profile: tuple[float, float], section: Pairs = OCTAGON) -> Solid:
    """A convex section swept through (scale, height) pairs: up the outside, then down any inside.

    A scale of 0 closes that end.
    """
    triangles = []
    for (r0, y0), (r1, y1) in pairwise(profile):
        low = [(0.5 + r0 * x / 2, y0, 0.5 + r0 * z / 2) for x, z in section]
        high = [(0.5 + r1 * x / 2, y1, 0.5 + r1 * z / 2) for x, z in section]
        if y0 == y1 and not (r0 and r1):
            rim = high if r1 else low[::-1]
            triangles += [(rim[0], a, b) for a, b in pairwise(rim[1:])]
            continue
        for at in range(len(section)):
            if r0:
                triangles.append((low[at - 1], high[at], low[at]))
            if r1:
                triangles.append((low[at - 1], high[at - 1], high[at]))
    return Solid(np.array(triangles, np.float64))


def prism(*side: tuple[float, float]) -> Solid:
    """A convex side view, as (z, y) pairs from the bottom front upwards, drawn out along x."""
    section = [(2 * y - 1, 2 * z - 1) for z, y in side]
    return lathe((0, 0), (1, 0), (1, 1), (0, 1), section=section).along_x()


def hollow(base: float, rim: float, floor: float, section: Pairs = OCTAGON) -> Solid:
    """An open vessel. Its base and the inside of its rim are scales, and its floor is a height."""
    inside = max(rim * base, 0.58)
    profile = (0, 0), (base, 0), (1, 1), (rim, 1), (inside, floor), (0, floor)
    return lathe(*profile, section=section)


_CLOSED = (0, 0), (1, 0), (1, 1), (0, 1)
BOX = lathe(*_CLOSED, section=SQUARE)
POST = lathe((1, 0), (1, 1), section=SQUARE)
"""A box without ends."""
TAPERED_POST = lathe((0.5, 0), (1, 1), section=SQUARE)
LID = lathe((1, 1), (0, 1), section=SQUARE)
"""Only the top of a box."""
FACE = LID.facing_front()
"""Only the front of a box."""
CUSHION = lathe((0, 0), (1, 0), (1, 0.7), (0.92, 1), (0, 1), section=SQUARE)
PUFF = lathe((0, 0), (0.7, 0), (1, 0.45), (0.7, 1), (0, 1), section=ROUNDED)
SLAB = lathe(*_CLOSED, section=ROUNDED)
CYLINDER = lathe(*_CLOSED)
DRUM = lathe(*_CLOSED, section=CIRCLE)
PEG = lathe(*_CLOSED, section=HEXAGON)
DISC = lathe((1, 1), (0, 1), section=CIRCLE)
DIAL = DISC.facing_front()
CONE = lathe((0, 0), (1, 0), (0, 1), section=HEXAGON)
DOME = lathe((0, 0), (1, 0), (0.75, 0.7), (0, 1))
BALL = lathe((0, 0), (0.7, 0.14), (1, 0.5), (0.7, 0.86), (0, 1))
BEAD = lathe((0, 0), (1, 0.28), (1, 0.72), (0, 1), section=HEXAGON)
RING = lathe((0.78, 0), (1, 0), (1, 1), (0.78, 1), (0.78, 0), section=CIRCLE)
ROLLER = CYLINDER.along_x()
BARREL = CYLINDER.along_z()
WEDGE = prism((0, 0), (1, 1), (1, 0))
"""Rises towards the back."""
