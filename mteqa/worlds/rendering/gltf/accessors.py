"""glTF's accessors, which say how arrays of numbers lie in a file's buffers."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mteqa.worlds.rendering.gltf.document import Document, Json
from mteqa.worlds.rendering.gltf.parts import MAX_TRIANGLES

_COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
_WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


def read_accessor(document: Document, index: int) -> NDArray[Any]:
    """Reads an accessor as (count, components). Normalised integers become fractions."""
    accessor = document.entry("accessors", index)
    shape = accessor["count"], _WIDTHS[accessor["type"]]
    component = _COMPONENTS[accessor["componentType"]]
    if not 0 <= shape[0] <= 3 * MAX_TRIANGLES:
        limit = f"the limit is {3 * MAX_TRIANGLES:,}"
        raise document.error(f"accessor {index} has {shape[0]:,} elements, and {limit}")
    if "bufferView" in accessor:
        values = _in_view(document, accessor, component, shape)
    else:
        values = np.zeros(shape, component)
    if sparse := accessor.get("sparse"):
        count, indices = sparse["count"], sparse["indices"]
        rows = _in_view(document, indices, _COMPONENTS[indices["componentType"]], (count, 1))
        values = values.copy()
        values[rows[:, 0]] = _in_view(document, sparse["values"], component, (count, shape[1]))
    return normalized(values) if accessor.get("normalized") else values


def normalized(values: NDArray[Any]) -> NDArray[np.float64]:
    """Integers become fractions of the largest of their type. Other numbers stay as they are."""
    if values.dtype.kind == "f":
        return values.astype(np.float64)
    return np.asarray(values / np.iinfo(values.dtype).max).clip(min=-1.0)


def _in_view(
    document: Document, place: Json, component: str, shape: tuple[int, int]
) -> NDArray[Any]:
    """`place` names a buffer view, and may have an offset in it."""
    number, start = place["bufferView"], place.get("byteOffset", 0)
    data, size = document.view(number), np.dtype(component).itemsize
    stride = document.entry("bufferViews", number).get("byteStride") or size * shape[1]
    end = start + stride * (shape[0] - 1) + size * shape[1]
    if min(start, stride) < 0 or end > len(data):
        raise document.error(f"an accessor runs past the end of buffer view {number}")
    return np.ndarray(shape, component, buffer=data, offset=start, strides=(stride, size))
