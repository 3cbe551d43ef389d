"""The kernels of the textured look.

The rasteriser first finds the triangle that each pixel shows. Only then is each pixel coloured,
once, by its texture times its light. Glass is drawn after that, and blended over it.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from mteqa.worlds.compiled import compiled, inlined, subroutine
from mteqa.worlds.rendering.frames import copy_out
from mteqa.worlds.rendering.projection import FAR, Lens, Row, View, view_from
from mteqa.worlds.rendering.raster import (
    Canvas,
    Floats,
    Ints,
    Packed,
    aligned,
    clear,
    draw,
    new_canvas,
    offset_of,
)
from mteqa.worlds.rendering.sampling import (
    ACROSS,
    COLUMNS,
    DOWN,
    NEARLY_ONE,
    OPACITY,
    PLANE,
    ROWS,
    SIDE,
    Lightmaps,
    Place,
    Textures,
    U,
    V,
    clamped,
    color_at,
    linear,
    place_in_lightmap,
    place_in_texture,
    point_at,
    rays_of,
)
from mteqa.worlds.rendering.simd import (
    LANES,
    Lanes,
    bits,
    equal,
    integers,
    load,
    lowest_bit,
    ramp,
    store,
    where,
)
from mteqa.worlds.rendering.simd_colors import blend, multiply

_NO_GLASS = -1


@inlined
def _look_up(textures: Textures, lightmaps: Lightmaps, triangle: Any, point: Row, eye: Row) -> Any:
    """Where some points of one triangle are in its texture and in its lightmap."""
    maps, grids, zero = textures.maps, lightmaps.maps, ramp() * 0
    columns, rows = grids[triangle, COLUMNS], grids[triangle, ROWS]
    return (
        integers(textures.starts[triangle]),
        linear(maps, triangle, U, point),
        linear(maps, triangle, V, point),
        zero + maps[triangle, SIDE],
        zero + abs(linear(maps, triangle, PLANE, eye)),
        integers(lightmaps.starts[triangle]),
        clamped(linear(grids, triangle, ACROSS, point), columns * f32(NEARLY_ONE)),
        clamped(linear(grids, triangle, DOWN, point), rows * f32(NEARLY_ONE)),
        zero + columns,
        zero + maps[triangle, OPACITY],
    )


@inlined
def _merged(mask: Lanes, new: Any, old: Any) -> Any:
    return (
        where(mask, new[0], old[0]),
        where(mask, new[1], old[1]),
        where(mask, new[2], old[2]),
        where(mask, new[3], old[3]),
        where(mask, new[4], old[4]),
        where(mask, new[5], old[5]),
        where(mask, new[6], old[6]),
        where(mask, new[7], old[7]),
        where(mask, new[8], old[8]),
        where(mask, new[9], old[9]),
    )


@inlined
def _places(
    textures: Textures,
    lightmaps: Lightmaps,
    triangles: Ints,
    at: int,
    waiting: int,
    point: Row,
    nearness: Lanes,
    view: View,
    lens: Lens,
) -> tuple[Place, Place, Lanes]:
    """For eight pixels, their places in a texture and in a lightmap, and their opacity. The bits
    of `waiting` are those that show a triangle. Most often all eight show the same one."""
    shown, triangle = load(triangles, at), np.uint32(triangles[at + lowest_bit(waiting)])
    found = _look_up(textures, lightmaps, triangle, point, view[0])
    waiting &= ~bits(equal(shown, triangle))
    while waiting:
        triangle = np.uint32(triangles[at + lowest_bit(waiting)])
        same = equal(shown, triangle)
        found = _merged(same, _look_up(textures, lightmaps, triangle, point, view[0]), found)
        waiting &= ~bits(same)
    start, u, v, side, distance, grid, x, y, columns, opacity = found
    in_texture = place_in_texture(start, u, v, side, distance, nearness, lens)
    return in_texture, place_in_lightmap(grid, x, y, columns), opacity


@inlined
def _store_place(indices: Ints, shares: Floats, at: int, place: Place) -> None:
    store(indices, at, place[0])
    store(shares, 2 * at, place[1])
    store(shares, 2 * at + LANES, place[2])


@inlined
def _stored_place(indices: Ints, shares: Floats, at: int) -> Place:
    return load(indices, at), load(shares, 2 * at), load(shares, 2 * at + LANES)


@subroutine
def _shade(
    canvas: Canvas, textures: Textures, lightmaps: Lightmaps, view: View, lens: Lens
) -> None:
    """Replaces the number of each pixel's triangle with its colour.

    A row's places are all found before any texel is fetched. The processor then overlaps the
    fetches, which it cannot do between the branches of the first loop.
    """
    rays, triangles, width = rays_of(view, lens), canvas.colors, -(-lens[0] // LANES) * LANES
    indices, shares = np.zeros(2 * width, np.int32), np.zeros(4 * width, np.float32)
    for row in range(lens[1]):
        y = f32(row + 0.5 - lens[1] / 2)
        for column in range(0, lens[0], LANES):
            at, x = offset_of(canvas.stride, row, column), ramp() + f32(column + 0.5 - lens[0] / 2)
            nearness = load(canvas.nearness, at)
            waiting = bits(nearness > 0)
            if waiting:
                point = point_at(x, y, 1 / nearness, view, rays)
                in_texture, in_lightmap, _ = _places(
                    textures, lightmaps, triangles, at, waiting, point, nearness, view, lens
                )
                _store_place(indices, shares, column, in_texture)
                _store_place(indices, shares, width + column, in_lightmap)
        for column in range(0, lens[0], LANES):
            at = offset_of(canvas.stride, row, column)
            texel = color_at(textures.texels, _stored_place(indices, shares, column))
            light = color_at(lightmaps.texels, _stored_place(indices, shares, width + column))
            store(triangles, at, where(load(canvas.nearness, at) <= 0, 0, multiply(texel, light)))


@subroutine
def _shade_glass(
    canvas: Canvas, panes: Ints, textures: Textures, lightmaps: Lightmaps, view: View, lens: Lens
) -> None:
    """Blends the nearest pane at each pixel over its colour, and empties `panes` again."""
    rays = rays_of(view, lens)
    for row in range(lens[1]):
        y = f32(row + 0.5 - lens[1] / 2)
        for column in range(0, lens[0], LANES):
            at = offset_of(canvas.stride, row, column)
            bare = equal(load(panes, at), _NO_GLASS)
            waiting = ~bits(bare) & (1 << LANES) - 1
            if waiting:
                x, nearness = ramp() + f32(column + 0.5 - lens[0] / 2), load(canvas.nearness, at)
                point = point_at(x, y, 1 / nearness, view, rays)
                in_texture, in_lightmap, opacity = _places(
                    textures, lightmaps, panes, at, waiting, point, nearness, view, lens
                )
                colors = multiply(
                    color_at(textures.texels, in_texture), color_at(lightmaps.texels, in_lightmap)
                )
                share = where(bare, 0, clamped(opacity, NEARLY_ONE))
                store(canvas.colors, at, blend(load(canvas.colors, at), colors, share))
                store(panes, at, _NO_GLASS)


@compiled
def draw_textured_frames(
    solid: Packed,
    glass: Packed,
    textures: Textures,
    lightmaps: Lightmaps,
    poses: NDArray[np.float64],
    lens: Lens,
    rgb: NDArray[np.uint8],
    depth: Floats,
    instances: Ints,
) -> None:
    canvas, whole = new_canvas(lens, len(solid.boxes) * LANES), (0, lens[0] - 1, 0, lens[1] - 1)
    panes = aligned(len(canvas.colors)).view(np.int32)
    panes[:] = _NO_GLASS
    glass_canvas = Canvas(
        stride=canvas.stride,
        nearness=canvas.nearness,
        colors=panes,
        instances=canvas.instances,
        triangles=canvas.triangles,
        groups=canvas.groups,
        first_in_bin=canvas.first_in_bin,
        next_in_bin=canvas.next_in_bin,
    )
    for frame in range(len(poses)):
        view = view_from(poses[frame], lens)
        clear(canvas, whole)
        draw(solid, textures, canvas, view, lens, whole, FAR)
        _shade(canvas, textures, lightmaps, view, lens)
        if draw(glass, textures, glass_canvas, view, lens, whole, FAR):
            _shade_glass(canvas, panes, textures, lightmaps, view, lens)
        copy_out(canvas, lens, frame, rgb, depth, instances)
