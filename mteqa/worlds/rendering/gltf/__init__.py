"""Reading a mesh file: glTF as its specification has it, and OBJ or PLY through trimesh.

trimesh also opens glTF, but passes over sparse and normalised accessors, fans, samplers, further
sets of texture coordinates and most extensions, and gives a wrong mesh without saying so.
"""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import numpy as np

from mteqa.errors import FileError
from mteqa.files.text import missing
from mteqa.worlds.rendering.gltf.document import read_document
from mteqa.worlds.rendering.gltf.parts import MAX_BYTES, MAX_TRIANGLES, Part
from mteqa.worlds.rendering.gltf.scene import read_parts
from mteqa.worlds.rendering.mesh import FIRST_OBJECT, Mesh, join

__all__ = ["MAX_BYTES", "MAX_TRIANGLES", "checked_parts", "parts_in", "read_mesh"]

_FARTHEST = 1e12


def read_mesh(path: Path, backs: bool = False) -> Mesh:
    """Reads a file as triangles that have one sRGB colour each.

    Each part of the file is one instance and one group. With `backs`, a triangle shows both its
    sides, unless glTF says that it has only one.
    """
    parts = parts_in(path)
    return join([_mesh(part, FIRST_OBJECT + index, backs) for index, part in enumerate(parts)])


def parts_in(path: Path) -> list[Part]:
    """Reads a file's triangles, material by material."""
    if not path.exists():
        raise missing(path)
    if path.suffix.lower() in (".gltf", ".glb"):
        return checked_parts(path, lambda: read_parts(read_document(path)))
    # trimesh is slow to import.
    from mteqa.worlds.rendering.gltf.other_formats import read_with_trimesh

    return checked_parts(path, lambda: read_with_trimesh(path))


def checked_parts(path: Path, read: Callable[[], list[Part]]) -> list[Part]:
    """What `read` gives, or a FileError that names `path`."""
    try:
        with np.errstate(all="ignore"):  # Corners that are not finite are refused below.
            parts = read()
    except FileError:
        raise
    except KeyError as error:
        raise FileError(f"{path} is not a mesh that can be read: it lacks {error}.") from None
    except Exception as error:  # A damaged file can fail anywhere in numpy, Pillow or trimesh.
        raise FileError(f"{path} is not a mesh that can be read: {error}") from None
    if not parts:
        raise FileError(f"{path} holds no triangles.")
    for part in parts:
        if part.triangles.shape[1:] != (3, 3) or not (np.abs(part.triangles) < _FARTHEST).all():
            raise FileError(f"{path} has a corner that is not three finite numbers.")
    return parts


def _mesh(part: Part, instance: int, backs: bool) -> Mesh:
    triangles, colors = part.triangles, part.colors
    if backs and part.two_sided:
        triangles = np.concatenate([triangles, triangles[:, ::-1]])
        colors = np.concatenate([colors, colors])
    return Mesh(
        triangles=triangles.astype(np.float32),
        colors=colors,
        instances=np.full(len(triangles), instance, np.int32),
        groups=np.zeros(len(triangles), np.int32),
    )
