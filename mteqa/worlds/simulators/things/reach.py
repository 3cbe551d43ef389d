"""What a body can lay its hand on: a thing in its own room, near enough and in front of it."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from mteqa.worlds.body import Pose
from mteqa.worlds.house.annotations import House, Item
from mteqa.worlds.navigation.floor import Floats

REACH = 1.3
"""Metres on the floor plane, to the nearest part of a thing."""
_HALF_FIELD = math.radians(22)
"""Less than the camera's, so that what is used is in the frame."""
_YAWS = np.radians(np.arange(12) * 30.0)


def gaps_to(item: Item, places: Floats) -> Floats:
    sin, cos = math.sin(math.radians(item.yaw)), math.cos(math.radians(item.yaw))
    x, z = places[:, 0] - item.center[0], places[:, 1] - item.center[2]
    across, along = abs(x * cos - z * sin), abs(x * sin + z * cos)
    gaps: Floats = np.hypot((across - item.size[0] / 2).clip(0), (along - item.size[2] / 2).clip(0))
    return gaps


def reaching(item: Item, places: Floats, yaws: Floats = _YAWS) -> NDArray[np.bool_]:
    """(places, yaws), for places in the item's room. Yaws are in radians."""
    x, z = item.center[0] - places[:, 0], item.center[2] - places[:, 1]
    off = (np.arctan2(-x, -z)[:, None] - yaws + math.pi) % math.tau - math.pi
    wide = _HALF_FIELD + np.arctan2(max(item.size[0], item.size[2]) / 3, np.hypot(x, z))
    found: NDArray[np.bool_] = (abs(off) <= wide[:, None]) & (gaps_to(item, places) <= REACH)[
        :, None
    ]
    return found


def reaches(house: House, pose: Pose, item: Item) -> bool:
    room = house.room_at(pose.x, pose.z)
    if room is None or room.id != item.room:
        return False
    return bool(reaching(item, np.array([pose[:2]]), np.radians([pose.yaw]))[0, 0])
