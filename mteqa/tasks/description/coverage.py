"""The floor that a body has had in view: within 5 m, in its field, and not behind a wall."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from mteqa.worlds.body import Body, Pose
from mteqa.worlds.house.annotations import House
from mteqa.worlds.house.barriers import solid_walls
from mteqa.worlds.navigation.floor import CELLS_A_METRE, room_grid

_RANGE, _CELL = 5.0, 2 / CELLS_A_METRE
_ALONG = np.arange(0, _RANGE, _CELL * 0.8)


class Coverage:
    """Cells are 0.1 m."""

    def __init__(self, house: House, body: Body) -> None:
        self._corner, rooms = room_grid(house)
        self._inside = rooms[::2, ::2] >= 0
        walls = np.array(solid_walls(house), np.float64).reshape(-1, 2, 2)
        self._starts, self._spans = walls[:, 0], walls[:, 1] - walls[:, 0]
        half = math.radians(body.fov) / 2
        self._rays = np.linspace(-half, half, math.ceil(2 * half * _RANGE / _CELL) + 1)
        self.views = np.zeros(self._inside.size, np.int32)
        """How often each cell has been in view."""

    @property
    def explored(self) -> float:
        return float(np.count_nonzero(self.views) / np.count_nonzero(self._inside))

    def look(self, pose: Pose) -> NDArray[np.int64]:
        """The cells in view."""
        angles = math.radians(pose.yaw) + self._rays
        dx, dz = -np.sin(angles)[:, None], -np.cos(angles)[:, None]
        (x, z), (u, v) = (self._starts - pose[:2]).T, self._spans.T
        cross = dx * v - dz * u + 1e-12
        away, share = (x * v - z * u) / cross, (x * dz - z * dx) / cross
        reach = np.where((away > 0) & (share >= 0) & (share <= 1), away, _RANGE).min(
            1, initial=_RANGE
        )
        ray, at = np.nonzero(reach[:, None] > _ALONG)
        rows, columns = (
            ((start + way[ray, 0] * _ALONG[at] - corner) / _CELL).astype(int)
            for start, way, corner in ((pose.z, dz, self._corner[1]), (pose.x, dx, self._corner[0]))
        )
        seen = np.zeros(self._inside.size, np.bool_)
        seen[np.ravel_multi_index((rows, columns), self._inside.shape, "clip")] = True
        cells = np.flatnonzero(seen & self._inside.ravel())
        self.views[cells] += 1
        return cells


def explored(house: House, body: Body, poses: Iterable[Pose]) -> float:
    fog = Coverage(house, body)
    for each in set(poses):
        fog.look(each)
    return fog.explored
