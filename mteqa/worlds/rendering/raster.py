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

from mteqa.worlds.compiled import compiled, inlined
from mteqa.worlds.rendering.projection import (
    FAR,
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
    view_from,
    with_corner,
    with_crossing,
)
from mteqa.worlds.rendering.simd import (
    LANES,
    Lanes,
    bits,
    count_bits,
    equal,
    floor,
    least,
    load,
    lowest_bit,
    most,
    none_negative,
    ramp,
    store,
    store_rgb,
    store_where,
    where,
)

Floats = NDArray[np.float32]
Ints = NDArray[np.int32]
Window = tuple[int, int, int, int]
"""The first and last column, then the first and last row."""

_BINS, _BINS_A_METRE = 64, 4


class Packed(NamedTuple):
    """A mesh in packs of 8 triangles, no pack holding two groups."""

    corners: Floats
    """(packs, 9, 8): x, y, z of each corner."""
    paint: Ints
    """(packs, 2, 8): the colour, as 0xBBGGRR, and the instance id."""
    starts: Ints
    """(groups + 1,): each group's first pack."""
    boxes: Floats
    """(groups / 8, 6, 8): each group's centre and half extents; NaN past the last."""


class _Canvas(NamedTuple):
    stride: int
    nearness: Floats
    colors: Ints
    instances: Ints
    triangles: Floats
    groups: Floats
    first_in_bin: Ints
    next_in_bin: Ints


@inlined
def _aligned(count: int) -> Floats:
    spare = np.empty(count + LANES, np.float32)
    skip = -np.int64(spare.ctypes.data) // 4 % LANES
    return spare[skip : skip + count]


@compiled
def _canvas(lens: Lens, groups: int) -> _Canvas:
    stride = -(-lens[0] // LANES) * LANES
    # An odd number of vectors between rows keeps a column from crowding into few cache sets.
    stride += LANES * (1 - stride // LANES % 2)
    size = stride * lens[1]
    return _Canvas(
        stride,
        _aligned(size),
        _aligned(size).view(np.int32),
        _aligned(size).view(np.int32),
        _aligned(16 * LANES),
        _aligned(5 * groups),
        np.empty(_BINS, np.int32),
        np.empty(groups, np.int32),
    )


@inlined
def _load3(array: Floats, at: int) -> Row:
    return load(array, at), load(array, at + LANES), load(array, at + 2 * LANES)


@inlined
def _store3(array: Floats, at: int, values: Row) -> None:
    store(array, at, values[0])
    store(array, at + LANES, values[1])
    store(array, at + 2 * LANES, values[2])


@inlined
def _keep_windows(array: Floats, at: int, bounds: Any, lens: Lens, window: Window) -> Lanes:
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
def _kept_window(array: Floats, at: int) -> Window:
    return (
        int(array[at]),
        int(array[at + LANES]),
        int(array[at + 2 * LANES]),
        int(array[at + 3 * LANES]),
    )


@inlined
def _bin_groups(
    boxes: Floats, canvas: _Canvas, view: View, lens: Lens, window: Window, far: float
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
        left_over = bits(shown & _keep_windows(canvas.groups, at, bounds, lens, window))
        store(canvas.groups, at + 4 * LANES, most(depth - reach - NEAR, 0))
        while left_over:
            lane = lowest_bit(left_over)
            left_over &= left_over - 1
            number = min(int(canvas.groups[at + 4 * LANES + lane] * _BINS_A_METRE), _BINS - 1)
            canvas.next_in_bin[pack * LANES + lane] = canvas.first_in_bin[number]
            canvas.first_in_bin[number] = pack * LANES + lane


@inlined
def _hidden(canvas: _Canvas, window: Window, depth: Any) -> bool:
    nearness = f32(1) / depth
    for column in range(window[0] & -LANES, window[1] + 1, LANES):
        columns = ramp() + column
        inside = (columns >= window[0]) & (columns <= window[1])
        for row in range(window[2], window[3] + 1):
            if bits(inside & (load(canvas.nearness, row * canvas.stride + column) < nearness)):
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
    shown = bits((facing < 0) & _keep_windows(out, 12 * LANES, bounds, lens, window))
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
def _fill(canvas: _Canvas, lane: int, lens: Lens, color: Any, instance: Any) -> None:
    set_up = canvas.triangles
    nearness = canvas.nearness
    colors = canvas.colors
    ids = canvas.instances
    a, b = _line(set_up, lane), _line(set_up, 3 * LANES + lane)
    c, plane = _line(set_up, 6 * LANES + lane), _line(set_up, 9 * LANES + lane)
    left, right, top, bottom = _kept_window(set_up, 12 * LANES + lane)
    for column in range(left & -LANES, right + 1, LANES):
        x = ramp() + (column + 0.5 - lens[0] / 2)
        y = ramp() * 0 + (top + 0.5 - lens[1] / 2)
        at_a, at_b, at_c = x * a[0] + a[2], x * b[0] + b[2], x * c[0] + c[2]
        along = x * plane[0] + plane[2]
        at, end = top * canvas.stride + column, (bottom + 1) * canvas.stride
        while at < end:
            here = y * plane[1] + along
            lead = here - load(nearness, at)
            wins = none_negative(y * a[1] + at_a, y * b[1] + at_b, y * c[1] + at_c, lead)
            store_where(nearness, at, wins, here)
            store_where(colors, at, wins, color)
            store_where(ids, at, wins, instance)
            at += canvas.stride
            y = y + 1


@compiled
def _draw(
    mesh: Packed, canvas: _Canvas, view: View, lens: Lens, window: Window, far: float
) -> None:
    for row in range(window[2], window[3] + 1):
        for column in range(window[0] & -LANES, window[1] + 1, LANES):
            store(canvas.nearness, row * canvas.stride + column, 0)
    _bin_groups(mesh.boxes, canvas, view, lens, window, far)
    for number in range(_BINS):
        group = canvas.first_in_bin[number]
        while group >= 0:
            at = group // LANES * 5 * LANES + group % LANES
            if not _hidden(canvas, _kept_window(canvas.groups, at), canvas.groups[at + 4 * LANES]):
                for pack in range(mesh.starts[group], mesh.starts[group + 1]):
                    left_over = _set_up(mesh.corners, pack, canvas.triangles, view, lens, window)
                    while left_over:
                        lane = lowest_bit(left_over)
                        left_over &= left_over - 1
                        color, instance = mesh.paint[pack, 0, lane], mesh.paint[pack, 1, lane]
                        _fill(canvas, lane, lens, color, instance)
            group = canvas.next_in_bin[group]


@compiled
def draw_frames(
    mesh: Packed,
    poses: NDArray[np.float64],
    lens: Lens,
    rgb: NDArray[np.uint8],
    depth: Floats,
    instances: Ints,
) -> None:
    """Fill one picture of each kind for each pose. A kind whose array is empty is not wanted."""
    width, height = lens[0], lens[1]
    canvas, whole = _canvas(lens, len(mesh.boxes) * LANES), width & -LANES
    for frame in range(len(poses)):
        _draw(mesh, canvas, view_from(poses[frame], lens), lens, (0, width - 1, 0, height - 1), FAR)
        for row in range(height):
            at, to = row * canvas.stride, (frame * height + row) * width
            for column in range(0, whole, LANES):
                nearness = load(canvas.nearness, at + column)
                empty = nearness <= 0
                if len(rgb):
                    colors = where(empty, 0, load(canvas.colors, at + column))
                    store_rgb(rgb, 3 * (to + column), colors)
                if len(depth):
                    store(depth, to + column, where(empty, 0, 1 / nearness))
                if len(instances):
                    store(
                        instances, to + column, where(empty, 0, load(canvas.instances, at + column))
                    )
            for column in range(whole, width):
                hit = canvas.nearness[at + column] > 0
                for channel in range(3 if len(rgb) else 0):
                    value = canvas.colors[at + column] >> 8 * channel & 255
                    rgb[frame, row, column, channel] = value * hit
                if len(depth):
                    depth[frame, row, column] = f32(1) / canvas.nearness[at + column] if hit else 0
                if len(instances):
                    instances[frame, row, column] = canvas.instances[at + column] * hit


@compiled
def count_pixels(
    mesh: Packed, poses: NDArray[np.float64], lens: Lens, instance: int, box: Floats, inner: Window
) -> NDArray[np.int64]:
    """(poses, 2): how many pixels show the instance, in all and within the window `inner`.

    Only the part of the picture that the instance's box (centre, half extents) covers is drawn.
    """
    canvas, counts = _canvas(lens, len(mesh.boxes) * LANES), np.zeros((len(poses), 2), np.int64)
    zero = ramp() * 0
    center = (zero + box[0], zero + box[1], zero + box[2])
    half = (zero + box[3], zero + box[4], zero + box[5])
    for frame in range(len(poses)):
        view, whole = view_from(poses[frame], lens), (0, lens[0] - 1, 0, lens[1] - 1)
        if not bits(_keep_windows(canvas.groups, 0, box_bounds(center, half, view), lens, whole)):
            continue
        window = _kept_window(canvas.groups, 0)
        store(canvas.groups, 0, seen(center, view)[2] + reach_along(half, view[3]))
        _draw(mesh, canvas, view, lens, window, canvas.groups[0] + 0.01)
        for column in range(window[0] & -LANES, window[1] + 1, LANES):
            within = bits((ramp() + column >= inner[0]) & (ramp() + column <= inner[1]))
            for row in range(window[2], window[3] + 1):
                at = row * canvas.stride + column
                drawn = load(canvas.nearness, at) > 0
                shows = bits(drawn & equal(load(canvas.instances, at), instance))
                counts[frame, 0] += count_bits(shows)
                if inner[2] <= row <= inner[3]:
                    counts[frame, 1] += count_bits(shows & within)
    return counts
