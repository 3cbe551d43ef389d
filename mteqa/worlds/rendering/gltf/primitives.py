"""A glTF primitive: vertices that share a material, and the triangles between them."""

from __future__ import annotations

from importlib import import_module
from typing import Any

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from mteqa.errors import FileError
from mteqa.worlds.rendering.gltf.accessors import normalized, read_accessor
from mteqa.worlds.rendering.gltf.document import Document, Json, extension
from mteqa.worlds.rendering.gltf.parts import check_corners

_TRIANGLES, _STRIP, _FAN = 4, 5, 6
_DRACO = "KHR_draco_mesh_compression"
_USED = "POSITION", "TEXCOORD_", "COLOR_0", "JOINTS_", "WEIGHTS_"

Attributes = dict[str, NDArray[Any]]
"""Arrays with a row for each vertex, by names such as POSITION and TEXCOORD_0."""


@frozen(eq=False)
class Primitive:
    """The geometry of a primitive, in its mesh's own frame."""

    attributes: Attributes
    faces: NDArray[np.int64]
    """(T, 3) numbers of vertices."""


def count_triangles(document: Document, entry: Json) -> int:
    """Counts a primitive's triangles without reading them. Points and lines have none."""
    mode = entry.get("mode", _TRIANGLES)
    if mode not in (_TRIANGLES, _STRIP, _FAN) or "POSITION" not in entry["attributes"]:
        return 0
    corners = document.entry("accessors", entry.get("indices", entry["attributes"]["POSITION"]))
    return max(0, int(corners["count"] // 3 if mode == _TRIANGLES else corners["count"] - 2))


def read_primitive(document: Document, entry: Json, morph_weights: list[float]) -> Primitive:
    """Reads a primitive that has triangles, with its morph targets added by their weights."""
    attributes = {
        name: read_accessor(document, index)
        for name, index in entry["attributes"].items()
        if name.startswith(_USED)
    }
    # A file may hold plain data too, for readers that cannot unpack Draco's.
    has_plain_data = "bufferView" in document.entry("accessors", entry["attributes"]["POSITION"])
    if extension(entry, _DRACO) and not has_plain_data:
        unpacked, faces = _unpack_draco(document, entry)
        attributes |= unpacked
    elif "indices" in entry:
        faces = _faces(read_accessor(document, entry["indices"]).ravel(), entry)
    else:
        faces = _faces(np.arange(len(attributes["POSITION"])), entry)
    check_corners(document.path, faces, len(attributes["POSITION"]))
    for weight, target in zip(morph_weights, entry.get("targets", []), strict=False):
        for name in attributes.keys() & target.keys():
            change = weight * read_accessor(document, target[name])
            attributes[name] = attributes[name].astype(np.float64)
            attributes[name][:, : change.shape[1]] += change
    return Primitive(attributes, faces)


def _faces(indices: NDArray[Any], entry: Json) -> NDArray[np.int64]:
    """Joins vertices into triangles, as the specification defines each mode."""
    mode, vertices = entry.get("mode", _TRIANGLES), indices.astype(np.int64)
    if mode == _TRIANGLES:
        return vertices[: len(vertices) // 3 * 3].reshape(-1, 3)
    first = np.arange(len(vertices) - 2)
    if mode == _FAN:
        return vertices[np.stack([first + 1, first + 2, np.zeros_like(first)], axis=1)]
    # Every other triangle of a strip is turned over, so that they all face one way.
    return vertices[np.stack([first, first + 1 + first % 2, first + 2 - first % 2], axis=1)]


def _unpack_draco(document: Document, entry: Json) -> tuple[Attributes, NDArray[np.int64]]:
    try:
        draco = import_module("DracoPy")
    except ImportError:
        raise FileError(
            f"{document.path} is compressed with Draco ({_DRACO}). Run: pip install DracoPy, "
            "or export the model again without compression."
        ) from None
    packing = extension(entry, _DRACO)
    try:
        mesh = draco.decode(bytes(document.view(packing["bufferView"])))
    except draco.FileTypeException:
        raise document.error("its Draco data is damaged") from None
    by_id = {attribute["unique_id"]: attribute["data"] for attribute in mesh.attributes}
    attributes = {}
    for name, number in packing["attributes"].items():
        accessor = document.entry("accessors", entry["attributes"][name])
        values = by_id[number]
        attributes[name] = normalized(values) if accessor.get("normalized") else values
    return attributes, np.asarray(mesh.faces, np.int64)
