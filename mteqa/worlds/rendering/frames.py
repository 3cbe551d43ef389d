"""The kernels that draw a batch of frames, or count the pixels of one instance in them."""

from __future__ import annotations

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from mteqa.worlds.compiled import compiled, inlined
from mteqa.worlds.rendering.projection import FAR, Lens, box_bounds, reach_along, seen, view_from
from mteqa.worlds.rendering.raster import (
    Canvas,
    Floats,
    Ints,
    Packed,
    Window,
    clear,
    draw,
    keep_windows,
    kept_window,
    new_canvas,
    offset_of,
)
from mteqa.worlds.rendering.sampling import Textures
from mteqa.worlds.rendering.simd import (
    LANES,
    bits,
    count_bits,
    equal,
    load,
    ramp,
    store,
    store_rgb,
    where,
)


@inlined
def copy_out(
    canvas: Canvas, lens: Lens, frame: int, rgb: NDArray[np.uint8], depth: Floats, instances: Ints
) -> None:
    """Fills one picture of each kind from a canvas. A kind whose array is empty is not wanted."""
    width, height, whole = lens[0], lens[1], lens[0] & -LANES
    for row in range(height):
        to = (frame * height + row) * width
        for column in range(0, whole, LANES):
            at = offset_of(canvas.stride, row, column)
            nearness = load(canvas.nearness, at)
            empty = nearness <= 0
            if len(rgb):
                colors = where(empty, 0, load(canvas.colors, at))
                store_rgb(rgb, 3 * (to + column), colors)
            if len(depth):
                store(depth, to + column, where(empty, 0, 1 / nearness))
            if len(instances):
                store(instances, to + column, where(empty, 0, load(canvas.instances, at)))
        for column in range(whole, width):
            at = offset_of(canvas.stride, row, whole) + column - whole
            hit = canvas.nearness[at] > 0
            for channel in range(3 if len(rgb) else 0):
                value = canvas.colors[at] >> 8 * channel & 255
                rgb[frame, row, column, channel] = value * hit
            if len(depth):
                depth[frame, row, column] = f32(1) / canvas.nearness[at] if hit else 0
            if len(instances):
                instances[frame, row, column] = canvas.instances[at] * hit


@compiled
def draw_frames(
    mesh: Packed,
    textures: Textures | None,
    poses: NDArray[np.float64],
    lens: Lens,
    rgb: NDArray[np.uint8],
    depth: Floats,
    instances: Ints,
) -> None:
    """Draws each pose without shading it, so of a textured mesh only the depth and the ids."""
    canvas, whole = new_canvas(lens, len(mesh.boxes) * LANES), (0, lens[0] - 1, 0, lens[1] - 1)
    for frame in range(len(poses)):
        clear(canvas, whole)
        draw(mesh, textures, canvas, view_from(poses[frame], lens), lens, whole, FAR)
        copy_out(canvas, lens, frame, rgb, depth, instances)


@compiled
def count_pixels(
    mesh: Packed,
    textures: Textures | None,
    poses: NDArray[np.float64],
    lens: Lens,
    instance: int,
    box: Floats,
    inner: Window,
) -> NDArray[np.int64]:
    """(poses, 2): how many pixels show the instance, in all and within the window `inner`.

    Only the part of the picture that the instance's box (centre, half extents) covers is drawn.
    """
    canvas, counts = new_canvas(lens, len(mesh.boxes) * LANES), np.zeros((len(poses), 2), np.int64)
    zero = ramp() * 0
    center = (zero + box[0], zero + box[1], zero + box[2])
    half = (zero + box[3], zero + box[4], zero + box[5])
    for frame in range(len(poses)):
        view, whole = view_from(poses[frame], lens), (0, lens[0] - 1, 0, lens[1] - 1)
        if not bits(keep_windows(canvas.groups, 0, box_bounds(center, half, view), lens, whole)):
            continue
        window = kept_window(canvas.groups, 0)
        store(canvas.groups, 0, seen(center, view)[2] + reach_along(half, view[3]))
        clear(canvas, window)
        draw(mesh, textures, canvas, view, lens, window, canvas.groups[0] + 0.01)
        for column in range(window[0] & -LANES, window[1] + 1, LANES):
            within = bits((ramp() + column >= inner[0]) & (ramp() + column <= inner[1]))
            for row in range(window[2], window[3] + 1):
                at = offset_of(canvas.stride, row, column)
                drawn = load(canvas.nearness, at) > 0
                shows = bits(drawn & equal(load(canvas.instances, at), instance))
                counts[frame, 0] += count_bits(shows)
                if inner[2] <= row <= inner[3]:
                    counts[frame, 1] += count_bits(shows & within)
    return counts
