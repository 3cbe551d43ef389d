"""From the house to the picture, for vectors of points, triangles and boxes.

Screen coordinates are homogeneous, (X, Y, W), which needs no clipping. W is the depth along the
view axis, and (X / W, Y / W) is in pixels right of and below the picture's centre. `bounds` are the
least and greatest of those, across and then down.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from mteqa.worlds.compiled import inlined
from mteqa.worlds.rendering.simd import Lanes, least, most, ramp, where

Lens = tuple[int, int, float, float]
"""Width, height, focal length in pixels, and pitch in radians."""
Row = tuple[Any, Any, Any]
View = tuple[Row, Row, Row, Row]
"""The eye, then the directions that give X, Y and W."""

NEAR, FAR = 1e-3, 1e9


@inlined
def view_from(pose: NDArray[np.float64], lens: Lens) -> View:
    sin, cos = math.sin(math.radians(pose[3])), math.cos(math.radians(pose[3]))
    focal, rise, level = lens[2], math.sin(lens[3]), math.cos(lens[3])
    return (
        (f32(pose[0]), f32(pose[1]), f32(pose[2])),
        (f32(focal * cos), f32(0), f32(-focal * sin)),
        (f32(-focal * sin * rise), f32(-focal * level), f32(-focal * cos * rise)),
        (f32(-sin * level), f32(rise), f32(-cos * level)),
    )


@inlined
def dot(a: Row, b: Row) -> Lanes:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inlined
def cross(a: Row, b: Row) -> Row:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inlined
def minus(a: Row, b: Row) -> Row:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inlined
def seen(point: Row, view: View) -> Row:
    offset = minus(point, view[0])
    return dot(offset, view[1]), dot(offset, view[2]), dot(offset, view[3])


@inlined
def no_bounds() -> Any:
    far = ramp() * 0 + FAR
    return far, 0 - far, far, 0 - far


@inlined
def _grown(bounds: Any, x: Lanes, y: Lanes, counts: Lanes) -> Any:
    x, y = where(counts, x, np.nan), where(counts, y, np.nan)
    return least(x, bounds[0]), most(x, bounds[1]), least(y, bounds[2]), most(y, bounds[3])


@inlined
def with_corner(bounds: Any, corner: Row) -> Any:
    scale = 1 / corner[2]
    return _grown(bounds, corner[0] * scale, corner[1] * scale, corner[2] > NEAR)


@inlined
def with_crossing(bounds: Any, a: Row, b: Row) -> Any:
    """Also the point where the edge from a to b passes the near plane, if it does."""
    share = (a[2] - NEAR) / (a[2] - b[2])
    x, y = a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1])
    return _grown(bounds, x * (1 / NEAR), y * (1 / NEAR), (a[2] > NEAR) ^ (b[2] > NEAR))


@inlined
def reach_along(half: Row, direction: Row) -> Lanes:
    return dot(half, (abs(direction[0]), abs(direction[1]), abs(direction[2])))


@inlined
def reaches_past(center: Row, half: Row, axis: Row, ahead: Row, side: int, at: float) -> Lanes:
    """Whether a box reaches to one side of the plane through the eye and a line of pixels."""
    normal = minus(axis, (at * ahead[0], at * ahead[1], at * ahead[2]))
    return dot(center, normal) * side + reach_along(half, normal) >= 0


@inlined
def box_bounds(center: Row, half: Row, view: View) -> Any:
    bounds = no_bounds()
    for corner in range(8):
        x = center[0] + half[0] * ((corner & 1) * 2 - 1)
        y = center[1] + half[1] * ((corner & 2) - 1)
        z = center[2] + half[2] * ((corner & 4) // 2 - 1)
        bounds = with_corner(bounds, seen((x, y, z), view))
    clear = seen(center, view)[2] - reach_along(half, view[3]) > 2 * NEAR
    return (
        where(clear, bounds[0], -FAR),
        where(clear, bounds[1], FAR),
        where(clear, bounds[2], -FAR),
        where(clear, bounds[3], FAR),
    )
