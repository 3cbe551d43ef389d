"""Headings, the 36 views, and places in a graph's axes and in a house's."""

from __future__ import annotations

import math
from collections.abc import Sequence

from mteqa.worlds.body import Pose
from mteqa.worlds.house.annotations import Vector

HEADINGS, VIEWS, TURN = 12, 36, math.pi / 6
"""A view is 12 times its row (down, level or up), plus its heading in turns."""
HALF_FIELD = math.radians(40)
"""Of Matterport's camera, which is 640 by 480 and 60 degrees tall."""
SHOWN_HOPS = 5
"""How far along the shortest path a guide sees."""
EYE = 1.4


def swing(angle: float) -> float:
    """From -pi to pi. A positive one is to the right."""
    return (angle + math.pi) % math.tau - math.pi


def bearing(start: Sequence[float], end: Sequence[float]) -> float:
    return (math.pi / 2 - math.atan2(end[1] - start[1], end[0] - start[0])) % math.tau


def view_at(heading: float) -> int:
    """The level view that is nearest."""
    return HEADINGS + math.floor(heading % math.tau / TURN + 0.5) % HEADINGS


def angles(view: int) -> tuple[float, float]:
    """Its heading and its elevation."""
    return view % HEADINGS * TURN, (view // HEADINGS - 1) * TURN


def to_graph(x: float, z: float) -> Vector:
    return x, -z, EYE


def to_house(position: Vector, view: int = 0) -> Pose:
    return Pose(position[0], -position[1]).turned(-math.degrees(angles(view)[0]))
