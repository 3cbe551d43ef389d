"""A mesh with textures and light, laid out for the rasteriser."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property, partial

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import NDArray

from mteqa.worlds.compiled import compiled
from mteqa.worlds.rendering.lighting.lightmaps import linear_function
from mteqa.worlds.rendering.mesh import Mesh, Surfaces
from mteqa.worlds.rendering.projection import Lens, cross, dot, minus
from mteqa.worlds.rendering.raster import Packed
from mteqa.worlds.rendering.render import Frames, Scene
from mteqa.worlds.rendering.sampling import OPACITY, PLANE, SIDE, Lightmaps, Textures, U, V
from mteqa.worlds.rendering.shading import draw_textured_frames
from mteqa.worlds.rendering.simd import LANES


@frozen(eq=False, slots=False, kw_only=True)
class TexturedScene(Scene):
    """Glass hides what is behind it from the depth and the ids, and the holes of a leaf do not."""

    solid: Packed = field(repr=False)
    glass: Packed = field(repr=False)
    """These two are `packed`, each with the other's groups left out."""
    bake: Callable[[], Lightmaps] = field(repr=False)

    @cached_property
    def lightmaps(self) -> Lightmaps:
        """They are baked when a colour is first wanted. A planner wants none."""
        return self.bake()

    def job(self, poses: NDArray[np.float64], lens: Lens, out: Frames) -> Callable[[], None]:
        if not len(out.rgb):
            return super().job(poses, lens, out)
        parts = self.solid, self.glass, self.textures, self.lightmaps
        return partial(draw_textured_frames, *parts, poses, lens, *out)  # type: ignore[arg-type]


def textured_scene(mesh: Mesh, bake: Callable[[], Lightmaps]) -> TexturedScene:
    """`bake` gives the lightmaps of this mesh."""
    surfaces = mesh.surfaces or Surfaces.plain(mesh.triangles)
    is_glass = surfaces.each([material.opacity < 1 for material in surfaces.materials])
    has_holes = surfaces.each([material.texture.is_cut_out for material in surfaces.materials])
    # Glass gets groups of its own, after all the others.
    first_glass = int(mesh.groups.max(initial=0)) + 1
    groups = mesh.groups.copy()
    groups[is_glass] = first_glass + np.unique(groups[is_glass], return_inverse=True)[1]
    numbers = np.arange(len(groups), dtype=np.int32)
    whole = Scene.of(evolve(mesh, groups=groups), np.where(has_holes, ~numbers, numbers))
    boxes = whole.packed.boxes
    of_glass = np.arange(len(boxes) * LANES).reshape(-1, 1, LANES) >= first_glass
    return TexturedScene(
        packed=whole.packed,
        boxes=whole.boxes,
        textures=_textures(mesh, surfaces),
        solid=whole.packed._replace(boxes=np.where(of_glass, np.float32("nan"), boxes)),
        glass=whole.packed._replace(boxes=np.where(of_glass, boxes, np.float32("nan"))),
        bake=bake,
    )


def _textures(mesh: Mesh, surfaces: Surfaces) -> Textures:
    materials = surfaces.materials
    textures = list(dict.fromkeys(material.texture for material in materials))
    lengths = [len(texture.mipmaps) for texture in textures]
    starts = dict(zip(textures, np.cumsum([0, *lengths[:-1]]), strict=True))
    maps = _maps(np.ascontiguousarray(mesh.triangles), np.ascontiguousarray(surfaces.uv))
    maps[:, SIDE] = surfaces.each([material.texture.side for material in materials])
    maps[:, OPACITY] = surfaces.each([material.opacity for material in materials])
    return Textures(
        maps=maps,
        starts=surfaces.each([starts[material.texture] for material in materials]).astype(np.int32),
        texels=np.concatenate([texture.mipmaps for texture in textures]),
    )


@compiled
def _maps(triangles: NDArray[np.float32], uv: NDArray[np.float32]) -> NDArray[np.float32]:
    maps = np.zeros((len(triangles), OPACITY + 1), np.float32)
    for index in range(len(triangles)):
        at, places = triangles[index], uv[index]
        a = (float(at[0, 0]), float(at[0, 1]), float(at[0, 2]))
        b, c = minus((at[1, 0], at[1, 1], at[1, 2]), a), minus((at[2, 0], at[2, 1], at[2, 2]), a)
        steepest = 1e-6
        for axis, column in ((0, U), (1, V)):
            first = places[0, axis]
            rises = places[1, axis] - first, places[2, axis] - first
            slope, constant = linear_function(a, b, c, first, rises)
            maps[index, column], maps[index, column + 1], maps[index, column + 2] = slope
            maps[index, column + 3] = constant
            steepest = max(steepest, dot(slope, slope))
        normal = cross(b, c)
        scale = 1 / np.sqrt(max(dot(normal, normal), 1e-40) * steepest)
        for axis in range(3):
            maps[index, PLANE + axis] = normal[axis] * scale
        maps[index, PLANE + 3] = -dot(normal, a) * scale
    return maps
