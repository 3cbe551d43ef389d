"""Correcting the drift of odometry, by matching each depth frame to the surfaces seen so far."""

from __future__ import annotations

import math
from copy import copy

import numpy as np

from mteqa.modules.mapper.merging import Singles
from mteqa.modules.mapper.scans import SURFACE, main_direction, matched, placed, scan, with_new
from mteqa.worlds.body import Body, Pose
from mteqa.worlds.house.annotations import place
from mteqa.worlds.navigation.floor import Floats

_EXACT = 1e-4
"""Metres or radians. Odometry that reads the body's own steps and turns so nearly has no drift."""
_FIRST_GUESS = 0.02
"""Likewise, the error of one move, before any have shown how large it is."""
_SETTLED = 80
"""Surfaces, after which the main direction of the walls is not worked out again."""


class Tracker:
    """Where the body is on the map. Its arrays are replaced, and never changed in place."""

    def __init__(self, body: Body, focal: float) -> None:
        self._body, self._focal = body, focal
        self.drifts = False
        self.poses: dict[Pose, Pose] = {}
        """By what odometry read there, wherever the two differ."""
        self._reading = self._pose = Pose(0, 0)
        self._surfaces, self._covariance = np.zeros((0, SURFACE)), np.zeros((3, 3))
        self._squares, self._moves = np.full(2, _FIRST_GUESS**2), 1
        self._direction = 0.0
        self._last: Singles | None = None

    def fork(self) -> Tracker:
        twin = copy(self)
        twin.poses = dict(self.poses)
        return twin

    def locate(self, reading: Pose, depth: Singles) -> Pose:
        """After a move. It takes what odometry reads now, and gives the corrected pose."""
        if self._last is not None and reading == self._reading:
            return self._pose
        [(x, z)], turned = self._reading.locate((reading[:2],)), reading.yaw - self._reading.yaw
        errors = self._off_its_moves(x, z, turned)
        if not self.drifts and self._last is not None and max(errors) > _EXACT:
            self.drifts = True
            self._surfaces = placed(scan(self._last, self._focal), _in_radians(self._pose))
        if self.drifts:
            guess = Pose(*place(((x, z),), *self._pose)[0], self._pose.yaw).turned(turned)
            self._squares, self._moves = self._squares + np.square(errors), self._moves + 1
            self.poses[reading] = self._corrected(guess, depth)
        self._reading, self._pose, self._last = reading, self.poses.get(reading, reading), depth
        return self._pose

    def _off_its_moves(self, x: float, z: float, turned: float) -> tuple[float, float]:
        """How far a move is from any that the body makes. It tells only how much to trust
        odometry, since the body itself may have slipped."""
        step, turn = self._body.step, self._body.turn
        off = min(math.hypot(x, z), math.hypot(x, z + step))
        return off, math.radians(abs((turned + turn / 2) % turn - turn / 2))

    def _corrected(self, guess: Pose, depth: Singles) -> Pose:
        along, round_ = self._squares / self._moves
        self._covariance = self._covariance + np.diag([along, along, round_])
        if not len(surfaces := scan(depth, self._focal)):
            return guess
        if len(self._surfaces) < _SETTLED:
            known = self._surfaces if len(self._surfaces) else placed(surfaces, _in_radians(guess))
            self._direction = main_direction(known)
        pose, self._covariance = matched(
            surfaces, self._surfaces, self._direction, _in_radians(guess), self._covariance
        )
        self._surfaces = with_new(self._surfaces, placed(surfaces, pose))
        return Pose(float(pose[0]), float(pose[1])).turned(math.degrees(pose[2]))


def _in_radians(pose: Pose) -> Floats:
    return np.array([pose.x, pose.z, math.radians(pose.yaw)])
