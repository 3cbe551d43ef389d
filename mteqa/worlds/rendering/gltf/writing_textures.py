"""Writing a textured mesh as an unlit .glb, with its light in the colours of its vertices."""

from __future__ import annotations

from typing import Any

import numpy as np
import trimesh
from attrs import evolve
from numpy.typing import NDArray
from PIL import Image

from mteqa.worlds.rendering.gltf.document import Json
from mteqa.worlds.rendering.mesh import Material, Mesh, join, unit

_UNLIT = "KHR_materials_unlit"
_BRIGHTEST = 1.15
"""A vertex's colour can only darken a texture. So textures are stored up to this much brighter."""
_MOST_HALVINGS = 12
_VISUALS: Any = trimesh.visual


def subdivided(mesh: Mesh, spacing: float) -> Mesh:
    """With no side longer than `spacing`, so that light at the corners shows shadows."""
    done = []
    for _ in range(_MOST_HALVINGS):
        opposite = np.linalg.norm(
            mesh.triangles[:, [2, 0, 1]] - mesh.triangles[:, [1, 2, 0]], axis=2
        )
        is_large = opposite.max(axis=1) > spacing
        done.append(mesh.only(~is_large))
        mesh = mesh.only(is_large)
        if not is_large.any():
            break
        corners = (opposite[is_large].argmax(axis=1)[:, None] + np.arange(3)) % 3
        mesh = join([_half(mesh, corners, moved) for moved in (1, 2)])
    return join([*done, mesh])


def _half(mesh: Mesh, corners: NDArray[np.int64], moved: int) -> Mesh:
    """Moves one end of each longest side to its middle. `corners` starts opposite that side."""
    assert mesh.surfaces is not None

    def halved(values: NDArray[np.float32]) -> NDArray[np.float32]:
        values = values[np.arange(len(values))[:, None], corners]
        values[:, moved] = (values[:, 1] + values[:, 2]) / 2
        return values

    surfaces = evolve(
        mesh.surfaces, uv=halved(mesh.surfaces.uv), normals=unit(halved(mesh.surfaces.normals))
    )
    return evolve(
        mesh, triangles=halved(mesh.triangles), groups=np.zeros_like(mesh.groups), surfaces=surfaces
    )


def lit_glb(vertices: NDArray[np.float64], mesh: Mesh, gains: NDArray[np.float32]) -> bytes:
    """Writes a primitive for each material and colour, whose texture is painted in that colour.

    There are three `vertices` for each triangle. Any more are in no triangle. `gains` is (T, 3, 3):
    by how much the light multiplies each corner's red, green and blue.
    """
    assert mesh.surfaces is not None
    count, scene = len(mesh.triangles), trimesh.Scene()
    # A model's triangles may each have a colour of their own, which then goes on its vertices.
    kinds, numbers = np.unique(mesh.surfaces.indices, return_inverse=True)
    for number, kind in enumerate(kinds):
        own, material = numbers == number, mesh.surfaces.materials[kind]
        color = mesh.colors[own].max(axis=0).clip(1)
        stored = color * np.clip(240 / color.max(), 1, _BRIGHTEST)
        shades = gains[own] * (mesh.colors[own] / stored)[:, None]
        extra = vertices[3 * count :] if number == 0 else vertices[:0]
        points = np.concatenate(
            [vertices[: 3 * count].reshape(-1, 3, 3)[own].reshape(-1, 3), extra]
        )
        # trimesh counts v upwards from the bottom of the image.
        uv = np.pad(
            mesh.surfaces.uv[own].reshape(-1, 2) * (1, -1) + (0, 1), ((0, len(extra)), (0, 0))
        )
        visual = _VISUALS.TextureVisuals(uv=uv, material=_painted(material, stored))
        levels = np.full((len(points), 4), 255, np.uint8)
        levels[: 3 * own.sum(), :3] = (255 * shades.reshape(-1, 3)).round().clip(0, 255)
        visual.vertex_attributes["color"] = levels
        faces = np.arange(3 * own.sum()).reshape(-1, 3)
        scene.add_geometry(trimesh.Trimesh(points, faces, visual=visual, process=False))

    def unlit(tree: Json) -> None:
        tree["extensionsUsed"] = [_UNLIT]
        for material in tree["materials"]:
            material["extensions"] = {_UNLIT: {}}

    export: Any = trimesh.exchange.gltf.export_glb
    return bytes(export(scene, tree_postprocessor=unlit))


def _painted(material: Material, color: NDArray[np.float64]) -> Any:
    texture = material.texture
    factors = [*(color / texture.mean.clip(1)), material.opacity]
    pixels = (texture.pixels * np.array(factors, np.float32)).round().clip(0, 255).astype(np.uint8)
    mode = "BLEND" if material.opacity < 1 else "MASK" if texture.is_cut_out else "OPAQUE"
    picture = Image.fromarray(pixels[..., :3] if mode == "OPAQUE" else pixels)
    return _VISUALS.material.PBRMaterial(
        baseColorTexture=picture, metallicFactor=0.0, alphaMode=mode
    )
