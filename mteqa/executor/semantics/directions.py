"""Where things lie from a viewpoint. All of it goes by their centres, on the floor plan.

A bearing is in degrees from straight ahead, from -180 to 180, and is positive to the left.
"""

from __future__ import annotations

import math

from mteqa.errors import ReferentError
from mteqa.executor.semantics.attributes import TIE, gap
from mteqa.worlds.body import Pose
from mteqa.worlds.house.annotations import Item, Point

SECTORS = {
    "left": (90, 75),
    "right": (-90, 75),
    "front": (0, 75),
    "back": (180, 75),
    "front_left": (45, 45),
    "front_right": (-45, 45),
    "back_left": (135, 45),
    "back_right": (-135, 45),
    "facing": (0, 45),
    "in_sight": (0, 90),
}
"""The bearing of each one's middle, and how far it reaches to either side. They overlap, as they
do for people: what is ahead and to the left is both in front of me and on my left."""
HOUR_REACH = 22.5
"""Degrees to either side. An hour has 15, but people tell the clock face roughly."""

SCHEMES = {
    "sides": {90: "left", -90: "right"},
    "ends": {0: "front", 180: "back"},
    "thirds": {90: "left", -90: "right", 180: "back"},
    "ways": {0: "forward", 90: "left", -90: "right", 180: "backward"},
    "quadrants": {45: "front-left", -45: "front-right", 135: "back-left", -135: "back-right"},
    "clock": {-30 * hour: f"{hour} o'clock" for hour in range(1, 13)},
}
"""Ways to give a direction one name: that of the nearest of some bearings."""

UNDERFOOT = 0.25
"""Metres. What has its centre so near to a viewpoint is stood by or sat on: it is in no sector."""
REACH = 0.75
"""Metres between footprints, within which a thing is near to another, or to a viewpoint."""
_SAME_ANGLE = 1e-5


def floor_center(item: Item) -> Point:
    return item.center[0], item.center[2]


def yaw_towards(start: Point, end: Point) -> float:
    return math.degrees(math.atan2(start[0] - end[0], start[1] - end[1])) % 360


def bearing(view: Pose, item: Item) -> float:
    return (yaw_towards(view[:2], floor_center(item)) - view.yaw + 180) % 360 - 180


def _apart(a: float, b: float) -> float:
    return abs((a - b + 180) % 360 - 180)


def in_sector(view: Pose, item: Item, middle: float, reach: float) -> bool:
    if math.dist(view[:2], floor_center(item)) <= UNDERFOOT + TIE:
        return False
    return _apart(bearing(view, item), middle) <= reach + _SAME_ANGLE


def direction_of(view: Pose, item: Item, scheme: str) -> str:
    """Refused where it lies on the very border between two directions."""
    if math.dist(view[:2], floor_center(item)) <= TIE:
        raise ReferentError(f"The {item.category} is where the viewpoint is, in no direction.")
    angle, names = bearing(view, item), SCHEMES[scheme]
    best, second = sorted(names, key=lambda middle: _apart(angle, middle))[:2]
    if _apart(angle, second) - _apart(angle, best) < _SAME_ANGLE:
        pair = " and ".join(sorted((names[best], names[second])))
        raise ReferentError(f"The {item.category} lies exactly between {pair}.")
    return names[best]


def is_between(item: Item, a: Item, b: Item, reach: float) -> bool:
    """The two are on opposite sides of it, and the straight way between them passes near to it."""
    if item.id in (a.id, b.id):
        return False
    (x, z), ends = floor_center(item), (floor_center(a), floor_center(b))
    (ax, az), (bx, bz) = ((end[0] - x, end[1] - z) for end in ends)
    return ax * bx + az * bz < -TIE and gap(item.footprint, ends) <= reach / 2 + TIE
