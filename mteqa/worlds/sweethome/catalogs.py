"""The catalogue of a library: a file of Java properties, with keys such as `name#12`."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping

import javaproperties
import numpy as np
from numpy.typing import NDArray

from mteqa.errors import FileError
from mteqa.files.archives import Archive
from mteqa.worlds.house.design import UNCHANGED, Matrix

_MAX_CATALOG = 2**24


def read_catalog(archive: Archive, kind: str) -> list[dict[str, str]]:
    """The entries of a library of "Furniture" or of "Textures", in order."""
    name = f"Plugin{kind}Catalog.properties"
    if name not in archive.entries:
        raise FileError(
            f"{archive.path} is not a Sweet Home 3D library of {kind.lower()}: it has no {name}."
        )
    try:
        values = javaproperties.loads(
            archive.read(name, _MAX_CATALOG).removeprefix(b"\xef\xbb\xbf")
        )
    except javaproperties.InvalidUEscapeError as error:
        raise FileError(f"{archive.path}: {name} is damaged: {error}.") from None
    entries: dict[int, dict[str, str]] = defaultdict(dict)
    for key, value in values.items():
        field, _, number = key.partition("#")
        if number.isdecimal() and len(number) < 9:
            entries[int(number)][field] = value.strip()
    return [entries[number] for number in sorted(entries)]


def metres(entry: Mapping[str, str], *keys: str) -> list[float]:
    """Lengths, which are written in centimetres. It raises ValueError unless all are positive."""
    lengths = [float(entry.get(key, "")) / 100 for key in keys]
    if not all(0 < length < math.inf for length in lengths):
        raise ValueError("a size is not positive")
    return lengths


def rotation_of(written: str | None) -> Matrix:
    """A model's `modelRotation`: nine numbers, row by row. It raises ValueError if it is not."""
    if not written:
        return UNCHANGED
    matrix = np.array(written.split(), float).reshape(3, 3)
    if not (np.abs(matrix) < 2).all() or abs(np.linalg.det(matrix)) < 0.1:
        raise ValueError("modelRotation is not a rotation")
    return matrix_of(matrix)


def matrix_of(array: NDArray[np.float64]) -> Matrix:
    first, second, third = map(tuple, (array.round(6) + 0.0).tolist())
    return first, second, third
