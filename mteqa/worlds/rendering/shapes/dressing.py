"""Our own shapes in the textured look: wood, fabric, metal, glass and leaves."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from attrs import evolve

from mteqa.worlds.house.annotations import Item, Vector
from mteqa.worlds.house.catalog import likeness, substance
from mteqa.worlds.house.colors import shade_of
from mteqa.worlds.rendering.mesh import Material, Mesh, Surfaces, join
from mteqa.worlds.rendering.shapes import sketch_of
from mteqa.worlds.rendering.shapes.sketch import GLASS, GLOW, STEEL, WOOD, Paint
from mteqa.worlds.rendering.textures.mapping import in_repeats, projected, smooth_normals
from mteqa.worlds.rendering.textures.swatches import Swatch, Swatches, foliage

_USES = {"wood": "wood", "fabric": "fabric", "metal": "metal", "appliance": "metal"}
"""For the substances that have a pattern."""
_SEE_THROUGH = ("shower", "blender", "coffee machine")
"""The glass of the others is a screen or a mirror."""
_VARIANTS = 3
"""How many textures of one use the objects of a house share."""
_LEAVES = 0.42
"""Metres across the picture of them."""


def dressed_shapes(items: Sequence[Item], lights: Sequence[Vector], swatches: Swatches) -> Mesh:
    mesh, paints = sketch_of(items).unlit()
    keys, numbers = np.unique(np.c_[mesh.groups, paints], axis=0, return_inverse=True)
    indices = numbers.ravel().astype(np.int32)
    materials, colors, sizes = [], np.zeros((len(keys), 3)), np.ones((len(keys), 2))
    for number, (group, *paint) in enumerate(keys.tolist()):
        item, (share, *added) = items[int(group)], paint
        material, sizes[number] = _material(item, tuple(paint), swatches)
        materials.append(material)
        colors[number] = (np.multiply(shade_of(item.color, item.style), share) + added) * lights[
            int(group)
        ]
    uv = projected(_in_own_frames(mesh, items), from_six_sides=True)
    surfaces = Surfaces(
        materials=tuple(materials),
        indices=indices,
        uv=in_repeats(uv, sizes[indices, None]),
        normals=smooth_normals(mesh.triangles),
    )
    painted = colors.round().clip(0, 255).astype(np.uint8)[indices]
    return _with_backs_of_leaves(evolve(mesh, colors=painted, surfaces=surfaces))


def swatch_of(item: Item, swatches: Swatches) -> Swatch | None:
    """The texture of an object's main parts, if its substance has one."""
    use = _USES.get(substance(item.category))
    use = "painted wood" if use == "wood" and item.color != "brown" else use
    return swatches.choose(use, item.style % _VARIANTS) if use else None


def _material(item: Item, paint: Paint, swatches: Swatches) -> tuple[Material, tuple[float, float]]:
    kind, is_own_color = likeness(item.category), paint[0] >= 0.5 and paint != GLASS
    if paint == GLOW:
        return Material(glows=True), (1, 1)
    if paint == GLASS and kind in _SEE_THROUGH:
        return Material(opacity=0.35), (1, 1)
    if kind == "house plant" and is_own_color:
        return Material(foliage(item.style % 2)), (_LEAVES, _LEAVES)
    swatch = swatch_of(item, swatches) if is_own_color else None
    if paint in (STEEL, WOOD):
        swatch = evolve(swatches, photographs={}).choose("metal" if paint == STEEL else "wood", 0)
    if swatch is None:
        return Material(), (1, 1)
    return Material(swatch.texture.gray if swatch.name else swatch.texture), (
        swatch.width,
        swatch.height,
    )


def _in_own_frames(mesh: Mesh, items: Sequence[Item]) -> np.ndarray:
    """Each object's triangles unturned, so that its grain runs along it. It starts at a place in
    the texture that its style picks, and takes that along when it is moved."""
    yaws = np.array([math.radians(item.yaw) for item in items])[mesh.groups, None]
    origins = np.array([item.center for item in items]).reshape(-1, 3)[mesh.groups, None]
    shifts = np.array([item.style % 97 / 97 for item in items])[mesh.groups, None, None]
    x, y, z = np.moveaxis(mesh.triangles - origins, -1, 0)
    sin, cos = np.sin(yaws), np.cos(yaws)
    return np.asarray(np.stack([x * cos - z * sin, y, x * sin + z * cos], axis=-1) + shifts)


def _with_backs_of_leaves(mesh: Mesh) -> Mesh:
    """The far side of a bush shows through the holes in its near side."""
    assert mesh.surfaces is not None
    has_holes = [material.texture.is_cut_out for material in mesh.surfaces.materials]
    return join([mesh, mesh.only(mesh.surfaces.each(has_holes).astype(bool)).inside_out()])
