"""Laying a texture on triangles that have no coordinates for one, and smoothing their normals."""

from __future__ import annotations

import math

import numpy as np
import scipy
from numpy.typing import ArrayLike, NDArray

from mteqa.worlds.rendering.mesh import face_normals, unit

_CREASE = math.cos(math.radians(62))
"""Faces that meet more sharply than this keep their edge."""
_WELD = 1e-4
"""Metres within which two corners are one."""
_MOST_FACES_AT_A_CORNER = 64


def projected(triangles: NDArray[np.floating], from_six_sides: bool) -> NDArray[np.float32]:
    """(T, 3, 2) in metres: what is level is seen from above, and the rest from the side. That is
    squarely, or else from the nearest of a box's sides, which leaves fewer seams on a curve."""
    normals = face_normals(triangles)
    is_level = np.abs(normals[:, 1]) > 0.72
    rightward = unit(normals[:, [2, 1, 0]] * np.array([1, 0, -1], np.float32))
    if from_six_sides:
        rightward = np.eye(3, dtype=np.float32)[np.abs(rightward).argmax(axis=1)]
    from_the_side = np.stack(
        [np.einsum("tci,ti->tc", triangles, rightward), -triangles[..., 1]], -1
    )
    return np.asarray(
        np.where(is_level[:, None, None], triangles[..., ::2], from_the_side), np.float32
    )


def in_repeats(
    metres: NDArray[np.float32], size: ArrayLike, degrees: float = 0
) -> NDArray[np.float32]:
    """From projected places to those in a texture of some width and height, which may be turned."""
    sin, cos = math.sin(math.radians(degrees)), math.cos(math.radians(degrees))
    return np.asarray(metres @ np.array([(cos, sin), (-sin, cos)]) / size, np.float32)


def corner_numbers(points: NDArray[np.floating], weld: float = _WELD) -> NDArray[np.int64]:
    """For (N, 3) points, numbers from 0 that are the same where the points are."""
    cells = np.round((points - points.min(axis=0)) / weld).astype(np.int64)
    keys = (cells[:, 0] << 42) + (cells[:, 1] << 21) + cells[:, 2]
    return np.asarray(np.unique(keys, return_inverse=True)[1], np.int64)


def smooth_normals(triangles: NDArray[np.floating], weld: float = _WELD) -> NDArray[np.float32]:
    """(T, 3, 3): at each corner, the mean by area of the faces there that lie much as its own."""
    if not len(triangles):
        return np.zeros((0, 3, 3), np.float32)
    by_area = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    normals, numbers = unit(by_area), corner_numbers(triangles.reshape(-1, 3), weld)
    corners = np.flatnonzero(np.bincount(numbers)[numbers] <= _MOST_FACES_AT_A_CORNER)
    shape = len(numbers), numbers.max() + 1
    at_points = scipy.sparse.coo_array(
        (np.ones(len(corners)), (corners, numbers[corners])), shape
    ).tocsr()
    corner, other = (at_points @ at_points.T).nonzero()
    alike = np.einsum("pi,pi->p", normals[corner // 3], normals[other // 3]) > _CREASE
    corner, face = corner[alike], other[alike] // 3
    sums = np.stack(
        [np.bincount(corner, by_area[face, axis], len(numbers)) for axis in range(3)], -1
    )
    return unit(sums.reshape(-1, 3, 3) + 1e-12 * normals[:, None])
