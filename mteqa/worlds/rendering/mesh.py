"""Coloured triangles: what a house is turned into to be drawn."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

NOTHING, WALL, FLOOR, CEILING, DOOR, WINDOW = range(6)
"""The instance ids of what is not an object."""
FIRST_OBJECT = 8
"""The instance id of an object is this plus Item.id."""


@frozen(eq=False)
class Mesh:
    triangles: NDArray[np.float32]
    """(T, 3, 3) corners in the house's frame, counter-clockwise from the one side that shows."""
    colors: NDArray[np.uint8]
    """(T, 3) RGB, already lit."""
    instances: NDArray[np.int32]
    """(T,) instance ids."""
    groups: NDArray[np.int32]
    """(T,) labels from 0. Triangles with one label lie close together and are culled together."""

    def only(self, kept: NDArray[np.bool_]) -> Mesh:
        return Mesh(
            self.triangles[kept], self.colors[kept], self.instances[kept], self.groups[kept]
        )


def join(meshes: Sequence[Mesh]) -> Mesh:
    """One mesh, in which groups from different meshes stay apart."""
    counts = [int(mesh.groups.max(initial=-1)) + 1 for mesh in meshes]
    offsets = np.cumsum([0, *counts[:-1]], dtype=np.int32)
    return Mesh(
        np.concatenate([mesh.triangles for mesh in meshes]),
        np.concatenate([mesh.colors for mesh in meshes]),
        np.concatenate([mesh.instances for mesh in meshes]),
        np.concatenate([mesh.groups + at for mesh, at in zip(meshes, offsets, strict=True)]),
    )
