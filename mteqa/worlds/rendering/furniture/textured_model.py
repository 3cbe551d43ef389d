"""A model with its own textures, made ready once and then kept in the cache."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from mteqa.errors import FileError
from mteqa.files.array_cache import Arrays, cached_arrays
from mteqa.worlds.house.colors import COLORS
from mteqa.worlds.house.pixel_colors import clear_shares, named_colors
from mteqa.worlds.rendering.furniture.simplifying import simplified
from mteqa.worlds.rendering.gltf.parts import Part
from mteqa.worlds.rendering.lighting.lightmaps import even_lightmaps
from mteqa.worlds.rendering.mesh import Material, Mesh, Surfaces, join
from mteqa.worlds.rendering.render import Camera, Frames, Scene, render
from mteqa.worlds.rendering.textured_scene import textured_scene
from mteqa.worlds.rendering.textures.mapping import smooth_normals
from mteqa.worlds.rendering.textures.texture import MAX_SIDE, PLAIN, Texture

SMALL, LARGE = 700, 2500
"""How many triangles a model is simplified to."""
_PREPARATION = 1
"""Raise this with any change to what is cached, so that older files are not read."""
_FROM_THE_FRONT = ((0, 8), (40, 15), (-40, 15), (20, 35), (-20, 35))
_FROM_ALL_ROUND = tuple(
    (yaw + pitch, pitch) for yaw in range(0, 360, 90) for pitch in (-30, 10, 50)
)
"""Degrees round from the front, and above level."""


def detail_for(size: Sequence[float]) -> int:
    """For a thing of some width, height and depth in metres."""
    return SMALL if max(size) < 0.5 else LARGE


@frozen(eq=False)
class TexturedModel:
    mesh: Mesh
    """In the cube from 0 to 1, with its front at z = 0. Its normals are those of its true shape."""
    size: NDArray[np.float64]
    """As it was made, with the longest side as 1."""
    names: tuple[str, ...]
    """Of its materials."""
    shown: NDArray[np.float64]
    """(materials, 12) shares of what shows from the front, with the columns of `clear_shares`."""

    @property
    def surfaces(self) -> Surfaces:
        assert self.mesh.surfaces is not None
        return self.mesh.surfaces


def textured_model(
    name: str, key: str, read: Callable[[], list[Part]], axes: NDArray[np.float64], detail: int
) -> TexturedModel:
    """`key` is a hash of what `read` gives and of `axes`, by which its points are multiplied to
    have y up and their front towards -z."""
    arrays = cached_arrays(
        "models",
        f"{key}-{detail}-{_PREPARATION}",
        lambda: _arrays(_prepared(name, read(), axes, detail)),
    )
    pictures = {number: Texture(arrays[f"texture {number}"]) for number in set(arrays["textures"])}
    materials = zip(arrays["textures"], arrays["opacities"].tolist(), strict=True)
    surfaces = Surfaces(
        materials=tuple(Material(pictures[number], opacity) for number, opacity in materials),
        indices=arrays["indices"],
        uv=arrays["uv"],
        normals=arrays["normals"],
    )
    zeros = np.zeros_like(surfaces.indices)
    mesh = Mesh(arrays["triangles"], arrays["colors"], zeros, zeros, surfaces)
    return TexturedModel(mesh, arrays["size"], tuple(arrays["names"].tolist()), arrays["shown"])


def _arrays(model: TexturedModel) -> Arrays:
    materials = model.surfaces.materials
    textures = list(dict.fromkeys(material.texture for material in materials))
    return {
        "triangles": model.mesh.triangles,
        "colors": model.mesh.colors,
        "indices": model.surfaces.indices,
        "uv": model.surfaces.uv,
        "normals": model.surfaces.normals,
        "size": model.size,
        "names": np.array(model.names),
        "shown": model.shown,
        "opacities": np.array([material.opacity for material in materials]),
        "textures": np.array([textures.index(material.texture) for material in materials]),
        **{f"texture {number}": texture.pixels for number, texture in enumerate(textures)},
    }


def _prepared(
    name: str, parts: list[Part], axes: NDArray[np.float64], detail: int
) -> TexturedModel:
    corners = np.concatenate([part.triangles for part in parts]).reshape(-1, 3) @ axes
    low, size = corners.min(axis=0), np.ptp(corners, axis=0)
    if not size.any():
        raise FileError(f"{name} has no size.")
    low, scale = low + size / 2, 1 / size.max()
    size = (size * scale).clip(1e-3)
    parts = simplified(
        [evolve(part, triangles=(part.triangles @ axes - low) * scale) for part in parts], detail
    )
    meshes = [part_mesh(name, part, 128 if detail == SMALL else 256) for part in parts]
    meshes = _with_backs(meshes, [part.two_sided for part in parts])
    zones = [
        (part.skin.name, zone)
        for part, mesh in zip(parts, meshes, strict=True)
        for zone in _zones(mesh)
    ]
    numbers = np.arange(len(zones), dtype=np.int32).repeat(
        [len(zone.triangles) for _, zone in zones]
    )
    whole = join([zone for _, zone in zones])
    assert whole.surfaces is not None
    materials = tuple(zone.surfaces.materials[0] for _, zone in zones if zone.surfaces)
    whole = evolve(whole, surfaces=evolve(whole.surfaces, materials=materials, indices=numbers))
    cube = (whole.triangles / size + 0.5).clip(0, 1).astype(np.float32)
    return TexturedModel(
        evolve(whole, triangles=cube), size, tuple(each for each, _ in zones), _shown(whole)
    )


def part_mesh(name: str, part: Part, texture_side: int = MAX_SIDE) -> Mesh:
    """A part with its texture. `name` is what an error calls its file."""
    skin, colors, material = part.skin, part.colors, Material(PLAIN, part.skin.opacity)
    surfaces = evolve(Surfaces.plain(part.triangles), normals=smooth_normals(part.triangles, 1e-5))
    if skin.picture is not None and skin.uv is not None:
        try:
            texture = Texture.of(skin.picture(), texture_side)
        except (OSError, SyntaxError, ValueError):
            raise FileError(f"{name} has a texture that is damaged.") from None
        alphas = texture.pixels[..., 3] / 255
        # A picture that is nowhere opaque is a tinted pane, and not a leaf.
        material = (
            Material(texture, skin.opacity)
            if alphas.max() > 0.9
            else Material(texture.solid, skin.opacity * float(alphas.mean()))
        )
        colors = np.tile(texture.mean.round().astype(np.uint8), (len(colors), 1))
        uv = np.nan_to_num(skin.uv, posinf=0, neginf=0).clip(-1e4, 1e4)
        surfaces = evolve(surfaces, uv=(uv - np.floor(uv[:, :1])).astype(np.float32))
    zeros = np.zeros(len(colors), np.int32)
    return Mesh(
        part.triangles.astype(np.float32),
        colors,
        zeros,
        zeros,
        evolve(surfaces, materials=(material,)),
    )


def _zones(mesh: Mesh) -> list[Mesh]:
    """A part whose triangles have colours of their own is split by the names of those."""
    names = named_colors(mesh.colors)
    return [mesh.only(names == name) for name in np.unique(names)]


def _with_backs(meshes: list[Mesh], may_have_backs: list[bool]) -> list[Mesh]:
    """Adds the backs of a part's triangles, if it may have any and they can be seen."""
    sides = [side for mesh in meshes for side in (mesh.inside_out(), mesh)]
    numbered = [
        evolve(side, instances=side.instances + 1 + number, surfaces=None)
        for number, side in enumerate(sides)
    ]
    ids = _views(Scene.of(join(numbered)), _FROM_ALL_ROUND, ["instances"]).instances
    backs, fronts = np.bincount(ids.ravel(), minlength=len(sides) + 1)[1:].reshape(-1, 2).T
    return [
        join([mesh, mesh.inside_out()]) if may and (back > 0.02 * front or not front) else mesh
        for mesh, may, back, front in zip(meshes, may_have_backs, backs, fronts, strict=True)
    ]


def _shown(mesh: Mesh) -> NDArray[np.float64]:
    assert mesh.surfaces is not None
    count = len(mesh.surfaces.materials)
    opaque = tuple(evolve(material, opacity=1.0) for material in mesh.surfaces.materials)
    mesh = evolve(
        mesh, instances=mesh.surfaces.indices + 1, surfaces=evolve(mesh.surfaces, materials=opaque)
    )
    frames = _views(
        textured_scene(mesh, lambda: even_lightmaps(mesh)), _FROM_THE_FRONT, ["rgb", "instances"]
    )
    shown = np.zeros((count, len(COLORS) + 1))
    for number in range(count):
        if len(pixels := frames.rgb[frames.instances == number + 1]):
            shown[number] = len(pixels) * clear_shares(pixels)
    return np.asarray(shown / max(shown.sum(), 1))


def _views(scene: Scene, angles: Sequence[tuple[int, int]], pictures: list[str]) -> Frames:
    """Of a model that is centred on the origin."""
    views = []
    for yaw, pitch in angles:
        turn, rise = math.radians(yaw), math.radians(pitch)
        eye = -math.sin(turn) * math.cos(rise), math.sin(rise), -math.cos(turn) * math.cos(rise)
        pose = *(round(3 * each, 4) for each in eye), 180 + yaw
        views.append(render(scene, [pose], Camera(96, 96, 28, -pitch), pictures))
    return Frames(*map(np.concatenate, zip(*views, strict=True)))
