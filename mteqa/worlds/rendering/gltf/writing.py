"""Writing triangles that have one sRGB colour each as an unlit .glb, with trimesh."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable
from typing import Any

import numpy as np
import trimesh
from numpy.typing import NDArray
from PIL import Image

from mteqa.worlds.rendering.gltf.document import Json
from mteqa.worlds.rendering.gltf.materials import SRGB_VERTEX_MATERIAL

_UNLIT, _NEAREST = "KHR_materials_unlit", 9728


def palette_glb(vertices: NDArray[np.float64], colors: NDArray[np.uint8]) -> bytes:
    """Writes the colours as a small texture, with a texel for each.

    Only a texture looks the same everywhere. glTF's vertex colours are linear, and habitat-sim's
    flat shading shows them as if they were sRGB, so either it or other viewers would be wrong.

    There are three `vertices` for each of the (T, 3) `colors`. Any more are in no triangle.
    """
    palette, texels = np.unique(colors, axis=0, return_inverse=True)
    side = 2 ** math.ceil(math.log2(max(len(palette), 16)) / 2)
    image = np.pad(palette, ((0, side**2 - len(palette)), (0, 0))).reshape(side, side, 3)
    rows, columns = np.divmod(texels.ravel(), side)
    # trimesh counts v upwards from the bottom of the image.
    uv = np.stack([columns + 0.5, side - rows - 0.5], axis=1) / side
    visuals: Any = trimesh.visual
    material = visuals.material.PBRMaterial(
        baseColorTexture=Image.fromarray(image), metallicFactor=0.0
    )
    visual = visuals.TextureVisuals(uv=_by_vertex(uv, len(vertices)), material=material)
    mesh = trimesh.Trimesh(vertices, _faces(len(colors)), visual=visual, process=False)

    def unlit_and_unblurred(tree: Json) -> None:
        tree["extensionsUsed"] = [_UNLIT]
        tree["materials"][0]["extensions"] = {_UNLIT: {}}
        tree["samplers"] = [{"magFilter": _NEAREST, "minFilter": _NEAREST}]
        tree["textures"][0]["sampler"] = 0

    return _export(mesh, unlit_and_unblurred)


def srgb_vertex_glb(vertices: NDArray[np.float64], colors: NDArray[np.uint8]) -> bytes:
    """Writes the colours on the vertices, as sRGB, for a file that only habitat-sim will open.

    It needs no texture for each object. Other viewers would show the file too pale.
    """
    painted = _by_vertex(colors, len(vertices))
    mesh = trimesh.Trimesh(vertices, _faces(len(colors)), vertex_colors=painted, process=False)

    def unlit(tree: Json) -> None:
        """Without a material, habitat-sim tints a mesh with its default one."""
        tree["extensionsUsed"] = [_UNLIT]
        tree["materials"] = [copy.deepcopy(SRGB_VERTEX_MATERIAL)]
        tree["meshes"][0]["primitives"][0]["material"] = 0

    return _export(mesh, unlit)


def _faces(count: int) -> NDArray[np.int64]:
    return np.arange(3 * count).reshape(-1, 3)


def _by_vertex(by_triangle: NDArray[Any], vertex_count: int) -> NDArray[Any]:
    unused = vertex_count - 3 * len(by_triangle)
    return np.pad(by_triangle.repeat(3, axis=0), ((0, unused), (0, 0)))


def _export(mesh: trimesh.Trimesh, edit_json: Callable[[Json], None]) -> bytes:
    export: Any = trimesh.exchange.gltf.export_glb
    return bytes(export(trimesh.Scene(mesh), tree_postprocessor=edit_json))
