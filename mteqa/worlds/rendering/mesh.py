"""Coloured triangles: what a house is turned into to be drawn."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from mteqa.worlds.rendering.textures.texture import PLAIN, Texture

NOTHING, WALL, FLOOR, CEILING, DOOR, WINDOW = range(6)
"""The instance ids of what is not an object."""
FIRST_OBJECT = 8
"""The instance id of an object is this plus Item.id."""


@frozen
class Material:
    """A texture is scaled so that its mean is the colour of the triangle that it lies on."""

    texture: Texture = PLAIN
    opacity: float = 1.0
    """Under 1, it is glass."""
    glows: bool = False
    """Whether it keeps its own brightness in any light, as the view through a window does."""


@frozen(eq=False)
class Surfaces:
    """What the textured look needs to know of each triangle of a mesh."""

    materials: tuple[Material, ...]
    indices: NDArray[np.int32]
    """(T,) into `materials`."""
    uv: NDArray[np.float32]
    """(T, 3, 2) each corner's place in the texture."""
    normals: NDArray[np.float32]
    """(T, 3, 3) unit vectors at the corners."""

    @classmethod
    def plain(cls, triangles: NDArray[np.floating]) -> Surfaces:
        count = len(triangles)
        return cls(
            materials=(Material(),),
            indices=np.zeros(count, np.int32),
            uv=np.zeros((count, 3, 2), np.float32),
            normals=face_normals(triangles)[:, None].repeat(3, axis=1),
        )

    def only(self, kept: NDArray[np.bool_ | np.integer]) -> Surfaces:
        return Surfaces(self.materials, self.indices[kept], self.uv[kept], self.normals[kept])

    def each(self, values: Sequence[object]) -> NDArray[Any]:
        """From a value for each material, one for each triangle."""
        return np.asarray(values)[self.indices]


@frozen(eq=False)
class Mesh:
    triangles: NDArray[np.float32]
    """(T, 3, 3) corners in the house's frame, counter-clockwise from the one side that shows."""
    colors: NDArray[np.uint8]
    """(T, 3) RGB. They are lit already, unless the mesh has `surfaces`."""
    instances: NDArray[np.int32]
    """(T,) instance ids."""
    groups: NDArray[np.int32]
    """(T,) labels from 0. Triangles with one label lie close together and are culled together."""
    surfaces: Surfaces | None = None
    """Only a mesh of the textured look has them."""

    def only(self, kept: NDArray[np.bool_ | np.integer]) -> Mesh:
        return Mesh(
            triangles=self.triangles[kept],
            colors=self.colors[kept],
            instances=self.instances[kept],
            groups=self.groups[kept],
            surfaces=self.surfaces and self.surfaces.only(kept),
        )

    def inside_out(self) -> Mesh:
        """The other side of each triangle."""
        surfaces = self.surfaces and evolve(
            self.surfaces, uv=self.surfaces.uv[:, ::-1], normals=-self.surfaces.normals[:, ::-1]
        )
        return evolve(self, triangles=self.triangles[:, ::-1], surfaces=surfaces)


def face_normals(triangles: NDArray[np.floating]) -> NDArray[np.float32]:
    """(T, 3) unit vectors. That of a triangle with no area is zero."""
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    return unit(normals)


def unit(vectors: NDArray[np.floating]) -> NDArray[np.float32]:
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    return np.asarray(vectors / np.maximum(lengths, 1e-20), np.float32)


def join(meshes: Sequence[Mesh]) -> Mesh:
    """One mesh, in which groups from different meshes stay apart."""
    counts = [int(mesh.groups.max(initial=-1)) + 1 for mesh in meshes]
    offsets = np.cumsum([0, *counts[:-1]], dtype=np.int32)
    groups = [mesh.groups + offset for mesh, offset in zip(meshes, offsets, strict=True)]
    return Mesh(
        triangles=np.concatenate([mesh.triangles for mesh in meshes]),
        colors=np.concatenate([mesh.colors for mesh in meshes]),
        instances=np.concatenate([mesh.instances for mesh in meshes]),
        groups=np.concatenate(groups),
        surfaces=_joined_surfaces(meshes) if any(mesh.surfaces for mesh in meshes) else None,
    )


def _joined_surfaces(meshes: Sequence[Mesh]) -> Surfaces:
    parts = [mesh.surfaces or Surfaces.plain(mesh.triangles) for mesh in meshes]
    numbers: dict[Material, int] = {}
    indices = [
        part.each([numbers.setdefault(material, len(numbers)) for material in part.materials])
        for part in parts
    ]
    return Surfaces(
        materials=tuple(numbers),
        indices=np.concatenate(indices).astype(np.int32),
        uv=np.concatenate([part.uv for part in parts]),
        normals=np.concatenate([part.normals for part in parts]),
    )
