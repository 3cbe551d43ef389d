"""A grid of points over each triangle, at which its light is stored.

A grid is the parallelogram on the triangle's two shorter sides. A small triangle has one cell.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mteqa.worlds.compiled import compiled
from mteqa.worlds.rendering.mesh import Mesh

_SPACING = 0.1
"""Metres. A very large house gets more, so that it has no more than about _MOST_CELLS."""
_MOST_CELLS = 250_000
_MOST_ALONG_A_SIDE = 1024


class Grids(NamedTuple):
    corners: NDArray[np.float32]
    """(T, 3, 3) the triangles, each starting from the corner that faces its longest side."""
    normals: NDArray[np.float32]
    """(T, 3, 3) at those corners."""
    cells: NDArray[np.int32]
    """(T, 2) how many there are towards the second corner, and towards the third."""
    spacing: float


def grids_of(mesh: Mesh) -> Grids:
    assert mesh.surfaces is not None
    given = (np.ascontiguousarray(each) for each in (mesh.triangles, mesh.surfaces.normals))
    corners, normals, lengths = _from_widest_corners(*given)
    spacing = max(_SPACING, math.sqrt((lengths[:, 0] * lengths[:, 1]).sum() / _MOST_CELLS))
    cells = np.ceil(lengths / spacing).clip(1, _MOST_ALONG_A_SIDE).astype(np.int32)
    return Grids(corners, normals, cells, spacing)


@compiled
def _from_widest_corners(
    triangles: NDArray[np.float32], normals: NDArray[np.float32]
) -> tuple[NDArray[np.float32], NDArray[np.float32], NDArray[np.float64]]:
    """The corners and the normals in that order, and the lengths of the two sides from there."""
    corners, turned = np.empty_like(triangles), np.empty_like(normals)
    lengths, opposite = np.empty((len(triangles), 2)), np.empty(3)
    for index in range(len(triangles)):
        widest = 0
        for corner in range(3):
            opposite[corner] = 0
            for axis in range(3):
                side = triangles[index, corner - 1, axis] - triangles[index, corner - 2, axis]
                opposite[corner] += side * side
            widest = corner if opposite[corner] > opposite[widest] else widest
        for corner in range(3):
            for axis in range(3):
                corners[index, corner, axis] = triangles[index, (widest + corner) % 3, axis]
                turned[index, corner, axis] = normals[index, (widest + corner) % 3, axis]
        lengths[index, 0] = math.sqrt(opposite[widest - 1])
        lengths[index, 1] = math.sqrt(opposite[widest - 2])
    return corners, turned, lengths
