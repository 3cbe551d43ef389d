"""Reading a mesh file (glTF, OBJ, PLY) with trimesh."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
import trimesh

from mteqa.errors import FileError
from mteqa.files.text import missing
from mteqa.worlds.mesh import FIRST_OBJECT, Mesh, join


def read_mesh(path: Path) -> Mesh:
    """Each node of the file is one instance and one group, and each triangle has one colour."""
    if not path.exists():
        raise missing(path)
    try:
        nodes = trimesh.load_scene(path, process=False).dump()
    except Exception as error:  # trimesh lets its parsers' own errors through
        raise FileError(f"{path} is not a mesh that can be read: {error}") from None
    solid = [node for node in nodes if isinstance(node, trimesh.Trimesh) and len(node.faces)]
    if not solid:
        raise FileError(f"{path} holds no triangles.")
    return join([_part(node, FIRST_OBJECT + number) for number, node in enumerate(solid)])


def _part(node: Any, instance: int) -> Mesh:
    visual = node.visual.to_color() if node.visual.kind == "texture" else node.visual
    colors = np.broadcast_to(visual.vertex_colors[..., :3], (len(node.vertices), 3))
    count = len(node.faces)
    return Mesh(
        np.asarray(node.triangles, np.float32),
        colors[node.faces].mean(axis=1).astype(np.uint8),
        np.full(count, instance, np.int32),
        np.zeros(count, np.int32),
    )
