"""An object's box, from the points of all its views together."""

from __future__ import annotations

import math

import numpy as np

from mteqa.modules.mapper.boxes import BOX, tightest_yaw
from mteqa.modules.mapper.instances import CROSSWISE, FROM_X, FROM_Z, LOG_SIZES, SPREADS
from mteqa.worlds.navigation.floor import Floats

_STRAY = 0.015
"""The share of points beyond each side that are taken to be strays."""
_ON_THE_FLOOR, _THINNEST = 0.2, 0.6
"""Metres under which a foot is on the floor, and the least share of its usual depth that a thing
is given, if only its front showed."""


def fit_box(row: Floats, points: Floats, usual: Floats | None) -> None:
    """Puts a box into an instance's row. `usual` is its category's width, height and depth."""
    yaw = tightest_yaw(points[:, 0], points[:, 2])
    sin, cos = math.sin(yaw), math.cos(yaw)
    turn = np.array([(cos, 0, sin), (0, 1, 0), (-sin, 0, cos)])
    sides = np.quantile(points @ turn, (_STRAY, 1 - _STRAY), axis=0).T + np.array([-0.01, 0.01])
    if usual is not None:
        _grow(sides, usual, np.array([row[FROM_X], 0, row[FROM_Z]]) @ turn)
    if sides[1, 0] < min(_ON_THE_FLOOR, sides[1, 1] - 0.01):
        sides[1, 0] = 0
    sizes = np.ptp(sides, axis=1)
    row[:BOX] = (*(turn @ sides.mean(axis=1)), *(sizes / 2), yaw)
    row[SPREADS : SPREADS + 6] = np.repeat(0.03 + 0.04 * sizes, 2)
    row[SPREADS + 6 : SPREADS + 9] = 0.1 + 0.03 / sizes
    row[LOG_SIZES : LOG_SIZES + 3] = np.log(sizes)
    row[CROSSWISE] = sizes[0] - sizes[2]


def _grow(sides: Floats, usual: Floats, camera: Floats) -> None:
    """Adds what no view showed: thin legs, and the depth behind a front."""
    if usual[1] > 0.35 and 0.7 < sides[1, 1] / usual[1] < 1.4:
        sides[1, 0] = 0
    sizes = np.ptp(sides, axis=1)
    axis = 0 if sizes[0] < sizes[2] else 2
    lack = min(_THINNEST * min(usual[0], usual[2]), sizes[2 - axis]) - sizes[axis]
    if lack > 0:
        sides[axis] += (0, lack) if camera[axis] < sides[axis].mean() else (-lack, 0)
