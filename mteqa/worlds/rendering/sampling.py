"""Looking up a triangle's texture and light at points on it, eight at a time.

A place in a texture is a linear function of a place in the house. It is worked out from the point
that a pixel shows, which makes it correct in perspective.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from mteqa.worlds.compiled import inlined
from mteqa.worlds.rendering.projection import Lens, Row, View
from mteqa.worlds.rendering.simd import Lanes, floor, index_from, least, most, power_of_two
from mteqa.worlds.rendering.simd_colors import bilinear

U, V, PLANE, SIDE, OPACITY = 0, 4, 8, 12, 13
"""Columns of `Textures.maps`."""
ACROSS, DOWN, COLUMNS, ROWS = 0, 4, 8, 9
"""Columns of `Lightmaps.maps`."""
NEARLY_ONE = 0.9999
_TEXELS_A_PIXEL = 1.2
"""At most, along the direction in which a surface is most foreshortened. More would shimmer."""
Place = tuple[Lanes, Lanes, Lanes]
"""The index of a texel, and how far a point is from it towards the next and the one below."""


class Textures(NamedTuple):
    """The textures of a mesh, laid out for the rasteriser. A linear function is four numbers: the
    factors of x, y and z, and a constant."""

    maps: NDArray[np.float32]
    """(T, 14) the functions U and V; PLANE, the distance from the triangle's plane as a multiple
    of the texture's size; the texture's SIDE; and the triangle's OPACITY."""
    starts: NDArray[np.int32]
    """(T,) where each triangle's texture begins in `texels`."""
    texels: NDArray[np.int32]
    """(N, 2) the `mipmaps` of every texture."""


class Lightmaps(NamedTuple):
    """For each triangle, a grid of its colour under the light. 128 leaves a texel as it is."""

    maps: NDArray[np.float32]
    """(T, 10) the functions ACROSS and DOWN, in cells, and the grid's COLUMNS and ROWS of cells."""
    starts: NDArray[np.int32]
    """(T,) where each grid begins in `texels`."""
    texels: NDArray[np.int32]
    """(N, 2) each corner of a cell, with the one below it, row by row."""


@inlined
def rays_of(view: View, lens: Lens) -> tuple[Row, Row]:
    """How the direction to a pixel, at a depth of 1, changes with its column and with its row."""
    scale = f32(1 / (lens[2] * lens[2]))
    across, down = view[1], view[2]
    return (
        (across[0] * scale, across[1] * scale, across[2] * scale),
        (down[0] * scale, down[1] * scale, down[2] * scale),
    )


@inlined
def point_at(x: Lanes, y: Any, depth: Lanes, view: View, rays: tuple[Row, Row]) -> Row:
    """The place in the house that is `depth` behind a pixel, counted from the picture's centre."""
    eye, ahead, (across, down) = view[0], view[3], rays
    return (
        (x * across[0] + (y * down[0] + ahead[0])) * depth + eye[0],
        (x * across[1] + (y * down[1] + ahead[1])) * depth + eye[1],
        (x * across[2] + (y * down[2] + ahead[2])) * depth + eye[2],
    )


@inlined
def linear(maps: NDArray[np.float32], triangle: Any, column: int, point: Row) -> Lanes:
    return (point[0] * maps[triangle, column] + point[1] * maps[triangle, column + 1]) + (
        point[2] * maps[triangle, column + 2] + maps[triangle, column + 3]
    )


@inlined
def clamped(values: Lanes, highest: Any) -> Lanes:
    """From 0 to `highest`, even if they were NaN, so that they can index an array."""
    return least(most(values, 0), highest)


@inlined
def place_in_texture(
    start: Lanes,
    u: Lanes,
    v: Lanes,
    full_side: Any,
    distance: Any,
    nearness: Lanes,
    lens: Lens,
) -> Place:
    """A place in the mipmap whose texels are about as large as a pixel.

    A pixel covers depth² / (focal length x distance) of a plane that is `distance` from the eye.
    """
    pixels_a_repeat = nearness * nearness * (distance * f32(lens[2] * _TEXELS_A_PIXEL))
    side = power_of_two(least(most(pixels_a_repeat, 1), full_side))
    half_texel = 0.5 / side
    u, v = u - half_texel, v - half_texel
    x, y = clamped(u - floor(u), NEARLY_ONE) * side, clamped(v - floor(v), NEARLY_ONE) * side
    column, row = floor(x), floor(y)
    first_of_level = (side * (1 / 3) + 1) * side - 1
    indices = index_from(row * (side + 1) + column + first_of_level, start)
    return indices, x - column, y - row


@inlined
def place_in_lightmap(start: Lanes, x: Lanes, y: Lanes, columns: Lanes) -> Place:
    """`x` and `y` are inside the grid."""
    column, row = floor(x), floor(y)
    indices = index_from(row * (columns + 1) + column, start)
    return indices, x - column, y - row


@inlined
def color_at(texels: NDArray[np.int32], place: Place) -> Lanes:
    return bilinear(texels, place[0], place[1], place[2])
