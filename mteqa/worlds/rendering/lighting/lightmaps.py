"""Lightmaps: for each triangle, a grid of its colour under the light."""

from __future__ import annotations

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mteqa.worlds.compiled import compiled, in_parallel, inlined
from mteqa.worlds.house.annotations import House
from mteqa.worlds.rendering.lighting.gathering import Light, gains_at, light_in
from mteqa.worlds.rendering.lighting.grids import Grids, grids_of
from mteqa.worlds.rendering.lighting.probes import owners_of
from mteqa.worlds.rendering.lighting.rays import (
    Floats,
    row_of,
)
from mteqa.worlds.rendering.mesh import Mesh
from mteqa.worlds.rendering.projection import Row, cross, dot, minus
from mteqa.worlds.rendering.sampling import ACROSS, COLUMNS, DOWN, ROWS, Lightmaps
from mteqa.worlds.rendering.textures.texture import NEUTRAL

_TRIANGLES_A_JOB = 4096


def lightmaps_of(mesh: Mesh, house: House, light: Light | None = None) -> Lightmaps:
    """`light` may have been measured before the mesh changed. What has moved is then lit evenly."""
    light = light or light_in(house, mesh)
    assert mesh.surfaces is not None
    grids, tints = grids_of(mesh), _tints(mesh)
    glows = mesh.surfaces.each([material.glows for material in mesh.surfaces.materials]).astype(
        bool
    )
    sizes = (grids.cells[:, 0] + 1) * grids.cells[:, 1]
    starts = (sizes.cumsum() - sizes).astype(np.int32)
    texels = np.zeros((sizes.sum(), 2), np.int32)
    owners = owners_of(mesh, house)

    def fill(part: slice) -> None:
        cells = grids.cells[part]
        counts = (cells[:, 0] + 1) * (cells[:, 1] + 1)
        firsts = np.concatenate([[0], counts.cumsum()])
        points, normals = (
            _grid_points(each[part], cells, firsts) for each in (grids.corners, grids.normals)
        )
        gains = gains_at(points, normals, owners[part].repeat(counts), light)
        gains[glows[part].repeat(counts)] = 1
        _fill(texels, starts[part], cells, tints[part], gains)

    firsts = range(0, len(starts), _TRIANGLES_A_JOB)
    in_parallel([partial(fill, slice(first, first + _TRIANGLES_A_JOB)) for first in firsts])
    return Lightmaps(_maps(grids), starts, texels)


def even_lightmaps(mesh: Mesh) -> Lightmaps:
    """Under these, everything shows in its own colour."""
    count, levels = len(mesh.triangles), _tints(mesh).round().clip(0, 255).astype(np.int32)
    maps = np.zeros((count, ROWS + 1), np.float32)
    maps[:, [COLUMNS, ROWS]] = 1
    texels = (levels @ np.array([1, 1 << 8, 1 << 16], np.int32)).repeat(4).reshape(-1, 2)
    return Lightmaps(maps, np.arange(0, 2 * count, 2, dtype=np.int32), texels)


def _tints(mesh: Mesh) -> Floats:
    """(T, 3) what each triangle's texture is multiplied by, to have the triangle's colour."""
    assert mesh.surfaces is not None
    means = mesh.surfaces.each(
        [material.texture.mean.clip(1) for material in mesh.surfaces.materials]
    )
    return np.asarray(mesh.colors / means.astype(np.float32) * NEUTRAL, np.float32)


def gains_at_corners(mesh: Mesh, house: House, light: Light) -> Floats:
    """(T, 3, 3) by how much the light multiplies the red, green and blue at each corner."""
    assert mesh.surfaces is not None
    points, normals = mesh.triangles.reshape(-1, 3), mesh.surfaces.normals.reshape(-1, 3)
    gains = gains_at(points, normals, owners_of(mesh, house).repeat(3), light).reshape(-1, 3, 3)
    gains[mesh.surfaces.each([material.glows for material in mesh.surfaces.materials])] = 1
    return gains


@compiled
def _grid_points(corners: Floats, cells: NDArray[np.int32], starts: NDArray[np.int64]) -> Floats:
    """Something that is known at the corners of triangles, at each point of their grids."""
    values = np.empty((starts[-1], 3), np.float32)
    for index in range(len(cells)):
        columns, rows, at = cells[index, 0], cells[index, 1], starts[index]
        for row in range(rows + 1):
            for column in range(columns + 1):
                across, down = column / columns, row / rows
                if columns == rows == column == row == 1:
                    across = down = 0.5  # A small triangle may be at the very rim of its object.
                elif across + down > 1 + 1 / columns + 1 / rows:
                    across = down = 0.0  # No part of the triangle is in a cell with this corner.
                for axis in range(3):
                    first = corners[index, 0, axis]
                    rise = across * (corners[index, 1, axis] - first) + down * (
                        corners[index, 2, axis] - first
                    )
                    values[at, axis] = first + rise
                at += 1
    return values


@compiled
def _fill(
    texels: NDArray[np.int32],
    starts: NDArray[np.int32],
    cells: NDArray[np.int32],
    tints: Floats,
    gains: Floats,
) -> None:
    point = 0
    for index in range(len(cells)):
        columns, rows = cells[index, 0], cells[index, 1]
        for row in range(rows + 1):
            for at in range(
                starts[index] + row * (columns + 1), starts[index] + (row + 1) * (columns + 1)
            ):
                texel = 0
                for channel in range(3):
                    level = gains[point, channel] * tints[index, channel] + 0.5
                    texel |= int(min(max(level, 0.0), 255.0)) << 8 * channel
                if row < rows:
                    texels[at, 0] = texel
                if row:
                    texels[at - columns - 1, 1] = texel
                point += 1


@inlined
def linear_function(corner: Row, b: Row, c: Row, first: Any, rises: Any) -> tuple[Row, float]:
    """The slope and the constant of the function on a triangle that is `first` at one corner, and
    that rises by two amounts along the sides `b` and `c` from there."""
    normal = cross(b, c)
    scale = 1 / max(dot(normal, normal), 1e-30)
    along_b, along_c = cross(c, normal), cross(normal, b)
    slope = (
        (along_b[0] * rises[0] + along_c[0] * rises[1]) * scale,
        (along_b[1] * rises[0] + along_c[1] * rises[1]) * scale,
        (along_b[2] * rises[0] + along_c[2] * rises[1]) * scale,
    )
    return slope, first - dot(slope, corner)


@compiled
def _maps(grids: Grids) -> Floats:
    maps = np.empty((len(grids.cells), ROWS + 1), np.float32)
    for index in range(len(maps)):
        a, columns, rows = (
            row_of(grids.corners[index], 0),
            float(grids.cells[index, 0]),
            float(grids.cells[index, 1]),
        )
        b, c = minus(row_of(grids.corners[index], 1), a), minus(row_of(grids.corners[index], 2), a)
        for column, rises in ((ACROSS, (columns, 0.0)), (DOWN, (0.0, rows))):
            slope, constant = linear_function(a, b, c, 0.0, rises)
            maps[index, column], maps[index, column + 1], maps[index, column + 2] = slope
            maps[index, column + 3] = constant
        maps[index, COLUMNS], maps[index, ROWS] = columns, rows
    return maps
