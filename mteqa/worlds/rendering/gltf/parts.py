"""What the reader of each mesh format gives, and the limits that they all keep."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

import numpy as np
from attrs import field, frozen
from numpy.typing import NDArray
from PIL import Image

from mteqa.errors import FileError

MAX_BYTES, MAX_TRIANGLES = 256 * 2**20, 2_000_000


@frozen(eq=False)
class Skin:
    """What the textured look takes from a part's material."""

    name: str = ""
    opacity: float = 1.0
    picture: Callable[[], Image.Image] | None = None
    """Makes its texture, as RGBA, in the colours in which it shows."""
    uv: NDArray[np.float64] | None = None
    """(T, 3, 2) in the picture, which repeats. (0, 0) is its top left."""


@frozen(eq=False)
class Part:
    """Triangles that have one material, where the file's scene puts them."""

    triangles: NDArray[np.float64]
    """(T, 3, 3) corners, counter-clockwise from the front."""
    colors: NDArray[np.uint8]
    """(T, 3) sRGB."""
    two_sided: bool
    skin: Skin = field(factory=Skin)


def check_size(path: Path) -> None:
    """Refuses a file that is too large to hold in memory."""
    if path.stat().st_size > MAX_BYTES:
        raise FileError(f"{path} is over {MAX_BYTES >> 20} MB, the limit.")


def check_triangles(path: Path, count: int) -> None:
    """Readers call this first, since a small file may place one mesh very many times."""
    if count > MAX_TRIANGLES:
        raise FileError(f"{path} has {count:,} triangles, and the limit is {MAX_TRIANGLES:,}.")


def check_corners(path: Path, faces: NDArray[np.int64], vertex_count: int) -> None:
    """Refuses faces that name a vertex which is not there."""
    if faces.size and not 0 <= faces.min() <= faces.max() < vertex_count:
        raise FileError(f"{path} has a triangle with a corner that it does not list.")
