"""OBJ, PLY and the other formats that trimesh reads. Their colours are sRGB as they stand."""

from __future__ import annotations

import warnings
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from numpy.typing import NDArray
from trimesh.resolvers import FilePathResolver
from trimesh.visual import uv_to_color

from mteqa.errors import HouseWarning
from mteqa.files.values import as_number
from mteqa.worlds.rendering.gltf.parts import Part, Skin, check_corners, check_size, check_triangles


class _Resolver(FilePathResolver):
    """Finds a model's materials and textures, and notes those that trimesh will go on without."""

    def __init__(self, path: Path) -> None:
        super().__init__(str(path))
        self.missing: set[str] = set()

    def get(self, name: str) -> Any:
        try:
            return super().get(name)
        except (OSError, ValueError):
            self.missing.add(name.strip())
            raise


def read_with_trimesh(path: Path) -> list[Part]:
    """Reads a part for each mesh in a file. OBJ does not tell the sides of a face apart."""
    check_size(path)
    resolver = _Resolver(path)
    scene = trimesh.load_scene(path, resolver=resolver, process=False)
    if resolver.missing:
        names = ", ".join(sorted(resolver.missing))
        message = f"{path} needs {names}, which is not in its folder, so it has lost some colours."
        warnings.warn(message, HouseWarning, stacklevel=1)
    return parts_of(scene, path, two_sided=path.suffix.lower() == ".obj")


def parts_of(scene: Any, path: Path, two_sided: bool) -> list[Part]:
    """A part for each mesh in one of trimesh's scenes. `path` is what an error names."""
    placed = (scene.geometry[scene.graph[node][1]] for node in scene.graph.nodes_geometry)
    check_triangles(path, sum(len(getattr(mesh, "faces", ())) for mesh in placed))
    for mesh in filter(_is_solid, scene.geometry.values()):
        check_corners(path, mesh.faces, len(mesh.vertices))
    parts = []
    for node in scene.graph.nodes_geometry:
        matrix, name = scene.graph[node]
        if _is_solid(mesh := scene.geometry[name]):
            faces = mesh.faces[:, ::-1] if np.linalg.det(matrix) < 0 else mesh.faces
            vertices = trimesh.transform_points(mesh.vertices, matrix)
            colors = np.asarray(_colors(mesh), np.uint8)
            parts.append(Part(vertices[faces], colors, two_sided, _skin(mesh.visual, faces)))
    return parts


def _skin(visual: Any, faces: NDArray[np.int64]) -> Skin:
    if visual.kind != "texture":
        return Skin()
    name, image = str(visual.material.name or ""), getattr(visual.material, "image", None)
    written = np.ravel(getattr(visual.material, "kwargs", {}).get("d", 1))
    opacity = as_number(str(written[-1])) if len(written) else None
    opacity = 1.0 if opacity is None else min(max(opacity, 0.0), 1.0)
    if image is None or visual.uv is None:
        return Skin(name, opacity)
    # trimesh counts v upwards from the bottom of the image.
    return Skin(name, opacity, partial(image.convert, "RGBA"), visual.uv[faces] * (1, -1) + (0, 1))


def _is_solid(geometry: object) -> bool:
    return isinstance(geometry, trimesh.Trimesh) and len(geometry.faces) > 0


def _colors(mesh: Any) -> NDArray[np.uint8]:
    """A triangle takes the texture's colour at its middle, or else its material's or its own."""
    visual = mesh.visual
    if visual.kind != "texture":
        return np.asarray(visual.face_colors[:, :3])
    image = getattr(visual.material, "image", None)
    if image is not None and visual.uv is not None:
        return np.asarray(uv_to_color(visual.uv[mesh.faces].mean(axis=1), image)[:, :3])
    return np.tile(visual.material.main_color[:3], (len(mesh.faces), 1))
