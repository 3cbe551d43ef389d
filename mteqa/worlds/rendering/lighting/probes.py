"""Probes: points on a house's surfaces, at which the light is measured."""

from __future__ import annotations

import hashlib
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mteqa.files.array_cache import cached_arrays
from mteqa.worlds.compiled import compiled
from mteqa.worlds.house.annotations import House
from mteqa.worlds.kernel_cache import source_digest
from mteqa.worlds.navigation.floor import CELLS_A_METRE, room_grid
from mteqa.worlds.rendering.lighting.grids import Grids
from mteqa.worlds.rendering.lighting.lights import is_lamp, lights_of
from mteqa.worlds.rendering.lighting.rays import Floats, measured
from mteqa.worlds.rendering.mesh import FIRST_OBJECT, Mesh, face_normals

_CELL = 1.1
"""A surface has about one probe in each cube of this many times a grid's spacing."""
_SPECK = 0.025
"""Metres across a triangle whose shadow is not worth finding."""
_LIFT = 0.006
"""Rays start this far off a surface, which clears the frames and trims that lie on it."""


class Probes(NamedTuple):
    points: Floats
    """(P, 3)"""
    normals: Floats
    """(P, 3)"""
    owners: NDArray[np.int32]
    """(P,) as `owners_of` gives them."""
    measures: Floats
    """(P, 8). DAYLIGHT and LAMPLIGHT are vectors: the sum of the directions to the lights that
    are in sight, each as long as it is bright. OPENNESS is the share of its surroundings that is
    clear. TRUST is low for a probe that is buried inside something."""


def owners_of(mesh: Mesh, house: House) -> NDArray[np.int32]:
    """For each triangle, the object's instance id, or -1 minus the id of the room that it faces.
    Light is only ever averaged within one owner, so none passes through a wall."""
    owners, of_shell = mesh.instances.astype(np.int32), mesh.instances < FIRST_OBJECT
    shell = mesh.triangles[of_shell]
    owners[of_shell] = -1 - _rooms_at(shell.mean(axis=1) + 0.04 * face_normals(shell), house)
    return owners


def _rooms_at(points: Floats, house: House) -> NDArray[np.int32]:
    """The room that each point is in, or else the nearest."""
    from scipy.ndimage import distance_transform_edt

    corner, rooms = room_grid(house)
    nearest = distance_transform_edt(rooms < 0, return_distances=False, return_indices=True)
    cells = ((points[:, [2, 0]] - corner[::-1]) * CELLS_A_METRE).clip(
        0, np.subtract(rooms.shape, 1)
    )
    rows, columns = cells.astype(int).T
    return np.asarray(rooms[tuple(nearest[:, rows, columns])], np.int32)


def probes_of(
    mesh: Mesh, house: House, grids: Grids, owners: NDArray[np.int32], cached: bool
) -> Probes:
    """Measures the light, or reads it from the cache."""
    points, triangles = _thinned(*_cell_middles(grids.corners, grids.cells), grids, owners)
    normals, owners = face_normals(mesh.triangles[triangles]), owners[triangles]
    rooms_of_objects = np.array([0, *(item.room for item in house.objects)], np.int32)
    rooms = np.where(
        owners < 0, -1 - owners, rooms_of_objects.take(owners - FIRST_OBJECT + 1, mode="clip")
    )
    lights, obstacles = lights_of(house), _obstacles(mesh, house)
    digest = hashlib.blake2b(source_digest(measured.__module__).encode(), digest_size=16)
    for array in points, normals, rooms, obstacles, *lights:
        digest.update(np.ascontiguousarray(array).data)

    def measure() -> dict[str, NDArray[Any]]:
        measures = measured(points + _LIFT * normals, normals, rooms, lights, obstacles)
        return {"measures": measures.astype(np.float16)}

    measures = (cached_arrays("light", digest.hexdigest(), measure) if cached else measure())[
        "measures"
    ]
    return Probes(points, normals, owners, measures.astype(np.float32))


def _obstacles(mesh: Mesh, house: House) -> Floats:
    """The triangles that cast shadows: not glass, nor a lamp round its own bulb, nor a speck.
    Every other triangle of a leafy texture stands for its holes."""
    assert mesh.surfaces is not None
    materials = mesh.surfaces.materials
    casts = mesh.surfaces.each([material.opacity == 1 for material in materials]).astype(bool)
    leafy = np.flatnonzero(
        mesh.surfaces.each([material.texture.is_cut_out for material in materials])
    )
    casts[leafy[::2]] = False
    sides = mesh.triangles[:, 1:] - mesh.triangles[:, :1]
    casts &= np.einsum("tci,tci->t", sides, sides) > _SPECK**2
    lamps = [FIRST_OBJECT + item.id for item in house.objects if is_lamp(item)]
    return np.asarray(mesh.triangles[casts & ~np.isin(mesh.instances, lamps)])


@compiled
def _cell_middles(corners: Floats, cells: NDArray[np.int32]) -> tuple[Floats, NDArray[np.int32]]:
    """A point in each cell that lies in its triangle, and that triangle's number."""
    most = 0
    for index in range(len(cells)):
        most += cells[index, 0] * cells[index, 1]
    points, triangles, count = np.empty((most, 3), np.float32), np.empty(most, np.int32), 0
    for index in range(len(cells)):
        for column in range(cells[index, 0]):
            for row in range(cells[index, 1]):
                across, down = (column + 0.45) / cells[index, 0], (row + 0.45) / cells[index, 1]
                if across + down < 1:
                    for axis in range(3):
                        a, b, c = (
                            corners[index, 0, axis],
                            corners[index, 1, axis],
                            corners[index, 2, axis],
                        )
                        points[count, axis] = a + across * (b - a) + down * (c - a)
                    triangles[count] = index
                    count += 1
    return points[:count], triangles[:count]


def _thinned(
    points: Floats, triangles: NDArray[np.int32], grids: Grids, owners: NDArray[np.int32]
) -> tuple[Floats, NDArray[np.int32]]:
    """Of one owner's points that share a cube and face one way, keeps the outermost. The others
    are often hidden behind it, as a cupboard's front is behind its door."""
    normals = face_normals(grids.corners)
    axes = np.abs(normals).argmax(axis=1)
    leading = normals[np.arange(len(axes)), axes]
    cubes = np.floor((points - points.min(axis=0)) / (_CELL * grids.spacing)).astype(np.int64)
    keys = ((owners.astype(np.int64) - owners.min()) * 6 + 2 * axes + (leading > 0))[triangles]
    for axis in range(3):
        keys = keys * (cubes[:, axis].max() + 1) + cubes[:, axis]
    outward = points[np.arange(len(points)), axes[triangles]] * np.sign(leading)[triangles]
    order = np.lexsort((-outward, keys))
    kept = order[np.diff(keys[order], prepend=-1) != 0]
    kept = kept[leading[triangles[kept]] != 0]
    return points[kept], triangles[kept]
