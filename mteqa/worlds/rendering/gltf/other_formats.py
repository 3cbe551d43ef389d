"""OBJ, PLY and the other formats that trimesh reads. Their colours are sRGB as they stand."""

from __future__ import annotations

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import trimesh
from numpy.typing import NDArray
from trimesh.resolvers import FilePathResolver
from trimesh.visual import ColorVisuals, uv_to_color

from mteqa.errors import HouseWarning
from mteqa.worlds.rendering.gltf.parts import Part, check_corners, check_size, check_triangles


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
    placed = (scene.geometry[scene.graph[node][1]] for node in scene.graph.nodes_geometry)
    check_triangles(path, sum(len(getattr(mesh, "faces", ())) for mesh in placed))
    for mesh in filter(_is_solid, scene.geometry.values()):
        check_corners(path, mesh.faces, len(mesh.vertices))
        mesh.visual = ColorVisuals(mesh, face_colors=_colors(mesh))
    solids: list[Any] = [mesh for mesh in scene.dump() if _is_solid(mesh)]
    return [
        Part(
            triangles=np.asarray(mesh.triangles),
            colors=np.asarray(mesh.visual.face_colors[:, :3], np.uint8),
            two_sided=path.suffix.lower() == ".obj",
        )
        for mesh in solids
    ]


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
