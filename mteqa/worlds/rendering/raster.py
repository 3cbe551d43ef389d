"""The triangle rasteriser's kernels.

Groups of triangles are culled against the view, ordered front to back and skipped when hidden.
Triangles are set up eight at a time, and filled eight pixels at a time. The depth buffer holds
the inverse of the depth.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from mteqa.worlds.compiled import inlined, subroutine
from mteqa.worlds.rendering.projection import (
    NEAR,
    Lens,
    Row,
    View,
    box_bounds,
    cross,
    dot,
    minus,
    no_bounds,
    reach_along,
    reaches_past,
    seen,
    with_corner,
    with_crossing,
)
from mteqa.worlds.rendering.sampling import (
    PLANE,
    SIDE,
    Textures,
    U,
    V,
    color_at,
    linear,
    place_in_texture,
    point_at,
    rays_of,
)
from mteqa.worlds.rendering.simd import (
    LANES,
    Lanes,
    bits,
    floor,
    integers,
    least,
    load,
    lowest_bit,
    most,
    none_negative,
    ramp,
    store,
    store_where,
)
from mteqa.worlds.rendering.simd_colors import is_solid

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]
Window = tuple[int, int, int, int]
"""The first and last column, then the first and last row."""

_BINS, _BINS_A_METRE = 64, 4
_TALL = 24
"""Rows. In a shorter triangle, finding those to leave out takes longer than filling them."""


class Packed(NamedTuple):
    """A mesh in packs of 8 triangles, no pack holding two groups."""

    corners: Floats
    """(packs, 9, 8): x, y, z of each corner."""
    paint: Ints
    """(packs, 2, 8): the colour, as 0xBBGGRR, and the instance id. A textured mesh has each
    triangle's number in place of its colour, with the bits inverted if its texture has holes."""
    starts: Ints
    """(groups + 1,): each group's first pack."""
    boxes: Floats
    """(groups / 8, 6, 8): each group's centre and half extents; NaN past the last."""


class Canvas(NamedTuple):
    """Its pictures are stored in upright strips, 8 pixels wide, as triangles are filled."""

    stride: int
    """The rows that each strip has room for."""
    nearness: Floats
    colors: Ints
    instances: Ints
    triangles: Floats
    groups: Floats
    first_in_bin: Ints
    next_in_bin: Ints


@inlined
def aligned(count: int) -> Floats:
    spare = np.empty(count + LANES, np.float32)
    skip = -np.int64(spare.ctypes.data) // 4 % LANES
    return spare[skip : skip + count]


@subroutine
def new_canvas(lens: Lens, groups: int) -> Canvas:
    # An odd number of cache lines between strips keeps a row from crowding into few cache sets.
    stride = lens[1] + (2 - lens[1]) % 4
    size = stride * -(-lens[0] // LANES) * LANES
    return Canvas(
        stride,
        aligned(size),
        aligned(size).view(np.int32),
        aligned(size).view(np.int32),
        aligned(16 * LANES),
        aligned(5 * groups),
        np.empty(_BINS, np.int32),
        np.empty(groups, np.int32),
    )


@inlined
def offset_of(stride: int, row: int, column: int) -> int:
    """Where a canvas keeps 8 pixels of a row, from a column that is a multiple of 8."""
    return column * stride + row * LANES


@inlined
def _load3(array: Floats, at: int) -> Row:
    return load(array, at), load(array, at + LANES), load(array, at + 2 * LANES)


@inlined
def _store3(array: Floats, at: int, values: Row) -> None:
    store(array, at, values[0])
    store(array, at + LANES, values[1])
    store(array, at + 2 * LANES, values[2])


@inlined
def keep_windows(array: Floats, at: int, bounds: Any, lens: Lens, window: Window) -> Lanes:
    """Store the pixels of the window that lie in the bounds, and say where there are any."""
    across, down, slack = lens[0] / 2 - 0.5, lens[1] / 2 - 0.5, 0.01
    left = most(0 - floor(slack - across - bounds[0]), window[0])
    right = least(floor(bounds[1] + (across + slack)), window[1])
    top = most(0 - floor(slack - down - bounds[2]), window[2])
    bottom = least(floor(bounds[3] + (down + slack)), window[3])
    _store3(array, at, (left, right, top))
    store(array, at + 3 * LANES, bottom)
    return (left <= right) & (top <= bottom)


@inlined
def kept_window(array: Floats, at: int) -> Window:
    return (
        int(array[at]),
        int(array[at + LANES]),
        int(array[at + 2 * LANES]),
        int(array[at + 3 * LANES]),
    )


@inlined
def _bin_groups(
    boxes: Floats, canvas: Canvas, view: View, lens: Lens, window: Window, far: float
) -> None:
    """Sort the groups that the window may show into bins, by the depth of their nearest point."""
    canvas.first_in_bin[:] = -1
    left, right = window[0] - lens[0] / 2, window[1] + 1 - lens[0] / 2
    for pack in range(len(boxes)):
        center, half = _load3(boxes, pack * 6 * LANES), _load3(boxes, (pack * 6 + 3) * LANES)
        offset = minus(center, view[0])
        depth, reach = dot(offset, view[3]), reach_along(half, view[3])
        shown = (depth + reach > 0) & (depth - reach < far)
        shown = shown & reaches_past(offset, half, view[1], view[3], 1, left)
        shown = shown & reaches_past(offset, half, view[1], view[3], -1, right)
        if not bits(shown):
            continue
        at = pack * 5 * LANES
        bounds = box_bounds(center, half, view)
        left_over = bits(shown & keep_windows(canvas.groups, at, bounds, lens, window))
        store(canvas.groups, at + 4 * LANES, most(depth - reach - NEAR, 0))
        while left_over:
            lane = lowest_bit(left_over)
            left_over &= left_over - 1
            number = min(int(canvas.groups[at + 4 * LANES + lane] * _BINS_A_METRE), _BINS - 1)
            canvas.next_in_bin[pack * LANES + lane] = canvas.first_in_bin[number]
            canvas.first_in_bin[number] = pack * LANES + lane


@inlined
def _hidden(canvas: Canvas, window: Window, depth: Any) -> bool:
    nearness = f32(1) / depth
    for column in range(window[0] & -LANES, window[1] + 1, LANES):
        columns = ramp() + column
        inside = (columns >= window[0]) & (columns <= window[1])
        for row in range(window[2], window[3] + 1):
            drawn = load(canvas.nearness, offset_of(canvas.stride, row, column))
            if bits(inside & (drawn < nearness)):
                return False
    return True


@inlined
def _set_up(corners: Floats, pack: int, out: Floats, view: View, lens: Lens, window: Window) -> Any:
    """Store each triangle's three edges, plane and window. Return the lanes that may show."""
    a = seen(_load3(corners, pack * 9 * LANES), view)
    b = seen(_load3(corners, (pack * 9 + 3) * LANES), view)
    c = seen(_load3(corners, (pack * 9 + 6) * LANES), view)
    normal = cross(minus(b, a), minus(c, a))
    facing = dot(normal, a)
    bounds = with_corner(with_corner(with_corner(no_bounds(), a), b), c)
    if bits(least(least(a[2], b[2]), c[2]) <= NEAR):
        bounds = with_crossing(with_crossing(with_crossing(bounds, a, b), b, c), c, a)
    shown = bits((facing < 0) & keep_windows(out, 12 * LANES, bounds, lens, window))
    if shown:
        # Two triangles get exactly opposite numbers for an edge that they share: no cracks.
        _store3(out, 0, cross(b, a))
        _store3(out, 3 * LANES, cross(c, b))
        _store3(out, 6 * LANES, cross(a, c))
        scale = 1 / facing
        _store3(out, 9 * LANES, (normal[0] * scale, normal[1] * scale, normal[2] * scale))
    return shown


@inlined
def _line(array: Floats, at: int) -> Row:
    return array[at], array[at + LANES], array[at + 2 * LANES]


@inlined
def _rows_inside(edge: Row, column: int, lens: Lens, first: int, last: int) -> tuple[int, int]:
    """Narrows the rows of a strip, 8 pixels wide, to those that may be on an edge's inner side.
    It allows for rounding, so that it never changes a picture."""
    middle = edge[0] * (column + LANES / 2 - lens[0] / 2) + edge[2]
    rounding = 1e-6 * (abs(edge[0]) * lens[0] + abs(edge[1]) * lens[1] + abs(edge[2]))
    deepest = middle + abs(edge[0]) * (LANES / 2) + rounding
    crossing = lens[1] / 2 - 0.5 - deepest / edge[1]
    if edge[1] > 0 and crossing > first:
        return int(min(crossing, last + 1.0)), last
    if edge[1] < 0 and crossing < last:
        return first, int(max(crossing, first - 1.0))
    return first, last


@inlined
def _fill(canvas: Canvas, lane: int, lens: Lens, color: Any, instance: Any) -> None:
    set_up = canvas.triangles
    nearness = canvas.nearness
    colors = canvas.colors
    ids = canvas.instances
    a, b = _line(set_up, lane), _line(set_up, 3 * LANES + lane)
    c, plane = _line(set_up, 6 * LANES + lane), _line(set_up, 9 * LANES + lane)
    left, right, top, bottom = kept_window(set_up, 12 * LANES + lane)
    for column in range(left & -LANES, right + 1, LANES):
        x = ramp() + (column + 0.5 - lens[0] / 2)
        first, last = top, bottom
        if bottom - top > _TALL:
            first, last = _rows_inside(a, column, lens, first, last)
            first, last = _rows_inside(b, column, lens, first, last)
            first, last = _rows_inside(c, column, lens, first, last)
        y = ramp() * 0 + (first + 0.5 - lens[1] / 2)
        at_a, at_b, at_c = x * a[0] + a[2], x * b[0] + b[2], x * c[0] + c[2]
        along = x * plane[0] + plane[2]
        at, end = (
            offset_of(canvas.stride, first, column),
            offset_of(canvas.stride, last + 1, column),
        )
        while at < end:
            here = y * plane[1] + along
            lead = here - load(nearness, at)
            wins = none_negative(y * a[1] + at_a, y * b[1] + at_b, y * c[1] + at_c, lead)
            store_where(nearness, at, wins, here)
            store_where(colors, at, wins, color)
            store_where(ids, at, wins, instance)
            at += LANES
            y = y + 1


@subroutine
def _fill_cut_out(
    canvas: Canvas, lane: int, view: View, lens: Lens, triangle: Any, instance: Any, textures: Any
) -> None:
    """As `_fill`, but only where the triangle's texture has no hole."""
    set_up, maps, rays = canvas.triangles, textures.maps, rays_of(view, lens)
    a, b = _line(set_up, lane), _line(set_up, 3 * LANES + lane)
    c, plane = _line(set_up, 6 * LANES + lane), _line(set_up, 9 * LANES + lane)
    left, right, top, bottom = kept_window(set_up, 12 * LANES + lane)
    start, distance = (
        integers(textures.starts[triangle]),
        abs(linear(maps, triangle, PLANE, view[0])),
    )
    for column in range(left & -LANES, right + 1, LANES):
        x = ramp() + (column + 0.5 - lens[0] / 2)
        at_a, at_b, at_c = x * a[0] + a[2], x * b[0] + b[2], x * c[0] + c[2]
        for row in range(top, bottom + 1):
            at, y = offset_of(canvas.stride, row, column), f32(row + 0.5 - lens[1] / 2)
            here = y * plane[1] + (x * plane[0] + plane[2])
            lead = here - load(canvas.nearness, at)
            wins = none_negative(y * a[1] + at_a, y * b[1] + at_b, y * c[1] + at_c, lead)
            if bits(wins):
                point = point_at(x, y, 1 / here, view, rays)
                u, v = linear(maps, triangle, U, point), linear(maps, triangle, V, point)
                place = place_in_texture(start, u, v, maps[triangle, SIDE], distance, here, lens)
                wins = wins & is_solid(color_at(textures.texels, place))
                store_where(canvas.nearness, at, wins, here)
                store_where(canvas.colors, at, wins, triangle)
                store_where(canvas.instances, at, wins, instance)


@inlined
def clear(canvas: Canvas, window: Window) -> None:
    for column in range(window[0] & -LANES, window[1] + 1, LANES):
        for row in range(window[2], window[3] + 1):
            store(canvas.nearness, offset_of(canvas.stride, row, column), 0)


@subroutine
def draw(
    mesh: Packed,
    textures: Textures | None,
    canvas: Canvas,
    view: View,
    lens: Lens,
    window: Window,
    far: float,
) -> bool:
    """Draws a mesh over what the canvas holds, and says whether any of it may have shown."""
    drawn = False
    _bin_groups(mesh.boxes, canvas, view, lens, window, far)
    for number in range(_BINS):
        group = canvas.first_in_bin[number]
        while group >= 0:
            at = group // LANES * 5 * LANES + group % LANES
            if not _hidden(canvas, kept_window(canvas.groups, at), canvas.groups[at + 4 * LANES]):
                for pack in range(mesh.starts[group], mesh.starts[group + 1]):
                    left_over = _set_up(mesh.corners, pack, canvas.triangles, view, lens, window)
                    while left_over:
                        lane = lowest_bit(left_over)
                        left_over &= left_over - 1
                        color, instance = mesh.paint[pack, 0, lane], mesh.paint[pack, 1, lane]
                        drawn = True
                        if textures is not None and color < 0:
                            _fill_cut_out(canvas, lane, view, lens, ~color, instance, textures)
                        else:
                            _fill(canvas, lane, lens, color, instance)
            group = canvas.next_in_bin[group]
    return drawn
