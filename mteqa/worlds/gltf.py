"""Reading a mesh file (glTF, OBJ, PLY) with trimesh."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from trimesh.visual import ColorVisuals, uv_to_color

from mteqa.errors import FileError
from mteqa.files.text import missing
from mteqa.worlds.mesh import FIRST_OBJECT, Mesh, join

MAX_BYTES, MAX_TRIANGLES = 256 * 2**20, 2_000_000
_FARTHEST = 1e12


def read_mesh(path: Path, backs: bool = False) -> Mesh:
    """Each node of the file is one instance and one group, and each triangle has one colour.
    With `backs`, a triangle shows both its sides, unless glTF says that it has only one."""
    if not path.exists():
        raise missing(path)
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is over {MAX_BYTES >> 20} MB, the limit")
        scene = trimesh.load_scene(path, process=False)
        # Before they are laid out, since a small file may place one mesh very many times.
        placed = (scene.geometry[scene.graph[node][1]] for node in scene.graph.nodes_geometry)
        if (count := sum(len(getattr(each, "faces", ())) for each in placed)) > MAX_TRIANGLES:
            raise ValueError(f"it has {count:,} triangles, and the limit is {MAX_TRIANGLES:,}")
        for each in scene.geometry.values():
            if isinstance(each, trimesh.Trimesh) and len(each.faces):
                colors, material = _colors(each), getattr(each.visual, "material", None)
                if backs and (
                    path.suffix.lower() == ".obj" or getattr(material, "doubleSided", False)
                ):
                    each.faces = np.concatenate([each.faces, each.faces[:, ::-1]])
                    colors = np.concatenate([colors, colors])
                each.visual = ColorVisuals(each, face_colors=colors)
        nodes = scene.dump()
    except FileNotFoundError as error:
        raise FileError(
            f"{path} needs the file {error.filename or error}, which is missing."
        ) from None
    except Exception as error:  # trimesh lets its parsers' own errors through
        raise FileError(f"{path} is not a mesh that can be read: {error}") from None
    solid = [node for node in nodes if isinstance(node, trimesh.Trimesh) and len(node.faces)]
    if not solid:
        raise FileError(f"{path} holds no triangles.")
    for node in solid:
        if node.vertices.shape[1:] != (3,) or not (np.abs(node.vertices) < _FARTHEST).all():
            raise FileError(f"{path} has a corner that is not three finite numbers.")
        if not 0 <= node.faces.min() <= node.faces.max() < len(node.vertices):
            raise FileError(f"{path} has a triangle with a corner that it does not list.")
    return join([_part(node, FIRST_OBJECT + number) for number, node in enumerate(solid)])


def _part(node: Any, instance: int) -> Mesh:
    count = len(node.faces)
    return Mesh(
        np.asarray(node.triangles, np.float32),
        np.asarray(node.visual.face_colors[:, :3], np.uint8),
        np.full(count, instance, np.int32),
        np.zeros(count, np.int32),
    )


def _colors(node: Any) -> Any:
    """glTF multiplies a material's colour, its texture and the vertices' colours together."""
    visual = node.visual
    if visual.kind != "texture":
        return visual.face_colors[:, :3]
    material, colors = visual.material, np.ones((len(node.faces), 3))
    image = getattr(material, "baseColorTexture", None) or getattr(material, "image", None)
    if textured := image is not None and visual.uv is not None:
        colors = uv_to_color(visual.uv[node.faces].mean(axis=1), image)[:, :3] / 255
    factor = getattr(material, "baseColorFactor", None if textured else material.main_color)
    if factor is not None:
        colors = colors * np.asarray(factor[:3]) / 255
    if (own := visual.vertex_attributes.data.get("color")) is not None:
        most = np.iinfo(own.dtype).max if own.dtype.kind == "u" else 1
        colors = colors * own[node.faces, :3].mean(axis=1) / most
    return (255 * colors).round().astype(np.uint8)
