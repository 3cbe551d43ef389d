"""A recorded frame's colours and depth, as one ideal camera would have taken them both."""

from __future__ import annotations

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np
from attrs import frozen
from numpy.typing import NDArray
from PIL import Image

from mteqa.errors import FileError, HouseWarning
from mteqa.worlds.navigation.floor import Floats
from mteqa.worlds.recordings.folders import read_matrix

MILLIMETRES, TEN_METRES = 1 / 1000, 10 / 65535
"""Metres to one level of depth: as most cameras give it, and in OpenEQA's HM3D frames."""
_MOST_PIXELS, _OFF_CENTRE, _SAMPLES = 50_000_000, 0.1, 3


class Pinhole(NamedTuple):
    """In pixels, from the corner of its pictures."""

    width: int
    height: int
    focal_x: float
    focal_y: float
    middle_x: float
    middle_y: float

    @property
    def reach(self) -> tuple[float, float]:
        """The tangents that it shows to both sides of its axis, and both above and below."""
        across = min(self.middle_x, self.width - self.middle_x) / self.focal_x
        return across, min(self.middle_y, self.height - self.middle_y) / self.focal_y

    def window(self, across: float, up: float) -> tuple[float, float, float, float]:
        x, y = across * self.focal_x, up * self.focal_y
        left, top = max(0, self.middle_x - x), max(0, self.middle_y - y)
        return left, top, min(self.width, self.middle_x + x), min(self.height, self.middle_y + y)


def read_pinhole(path: Path, size: tuple[int, int], is_own: bool) -> Pinhole:
    """`size` is that of the pictures. Unless the file `is_own`, it is for the other kind."""
    matrix, (width, height) = read_matrix(path, (3, 4)), size
    focal_x, focal_y, x, y = matrix[[0, 1, 0, 1], [0, 1, 2, 2]].tolist()
    if not all(0 < each < 1e6 for each in (focal_x, focal_y, x, y)):
        raise FileError(f"{path} is not a camera's matrix, whose rows start fx 0 cx and 0 fy cy.")
    if max(abs(x / width - 0.5), abs(y / height - 0.5)) > _OFF_CENTRE:
        if is_own:
            fault = f"{path} is for pictures of about {2 * x:.0f} x {2 * y:.0f}"
            fix = f"and they are {width} x {height}. They are taken to have been resized."
            warnings.warn(f"{fault}, {fix}", HouseWarning, stacklevel=2)
        return Pinhole(
            *size, focal_x * width / 2 / x, focal_y * height / 2 / y, width / 2, height / 2
        )
    # OpenEQA takes the angle of view to be in proportion to the side. Its pixels are really square.
    if math.isclose(focal_y, y / math.tan(min(1.5, math.atan(x / focal_x) * y / x)), rel_tol=1e-5):
        focal_y = focal_x
    return Pinhole(width, height, focal_x, focal_y, x, y)


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    try:
        with Image.open(path, formats=("PNG", "JPEG")) as image:
            if image.width * image.height > _MOST_PIXELS:
                raise FileError(f"{path} has more than {_MOST_PIXELS:,} pixels, the limit.")
            yield image
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError):
        raise FileError(f"{path} cannot be read as a picture.") from None


def size_of(path: Path) -> tuple[int, int]:
    with _opened(path) as image:
        return image.size


@frozen
class Camera:
    """It shows what both of a recording's cameras do, round their axis, with square pixels."""

    color: Pinhole
    depth: Pinhole
    unit: float = MILLIMETRES
    turns: int = 0
    """Quarter turns to the left that put its pictures the right way up."""

    @property
    def _reach(self) -> tuple[float, float]:
        across, up = map(min, self.color.reach, self.depth.reach)
        return across, up

    def shape_for(self, pixels: int) -> tuple[int, int, float]:
        """The even width and height of a picture of about so many pixels, and its focal length."""
        across, up = self._reach[:: -1 if self.turns % 2 else 1]
        width = 2 * max(8, round(math.sqrt(pixels * across / up) / 2))
        return width, 2 * max(8, round(width * up / across / 2)), width / 2 / across

    def colors(self, path: Path, width: int, height: int) -> NDArray[np.uint8]:
        size = (height, width) if self.turns % 2 else (width, height)
        with _opened(path) as image:
            _require_size(image, self.color, path)
            window = self.color.window(*self._reach)
            resized = image.convert("RGB").resize(size, Image.Resampling.BILINEAR, window, 2.0)
        return np.ascontiguousarray(np.rot90(np.asarray(resized), self.turns))

    def depths(self, path: Path, width: int, height: int) -> NDArray[np.float32]:
        """Metres. Each pixel is the median of those that it covers, so that edges stay sharp."""
        width, height = (height, width) if self.turns % 2 else (width, height)
        with _opened(path) as image:
            _require_size(image, self.depth, path)
            if not image.mode.startswith("I"):
                raise FileError(f"{path} is not a 16-bit gray picture, as depth must be.")
            size, window = (width * _SAMPLES, height * _SAMPLES), self.depth.window(*self._reach)
            levels = np.asarray(image.resize(size, Image.Resampling.NEAREST, window))
        levels = np.where(levels < 65535, levels, 0).reshape(height, _SAMPLES, width, _SAMPLES)
        ranked = np.sort(levels.transpose(0, 2, 1, 3).reshape(height, width, -1))
        holes = (ranked == 0).sum(axis=2, keepdims=True)
        middle = np.minimum((holes + _SAMPLES**2) // 2, _SAMPLES**2 - 1)
        metres = np.take_along_axis(ranked, middle, axis=2)[..., 0] * self.unit
        return np.ascontiguousarray(np.rot90(metres, self.turns), np.float32)


def _require_size(image: Image.Image, pinhole: Pinhole, path: Path) -> None:
    if image.size != pinhole[:2]:
        usual = f"the walk's others are {pinhole.width} x {pinhole.height}"
        raise FileError(f"{path} is {image.width} x {image.height}, and {usual}.")


def points_in(depth: NDArray[np.float32], focal: float) -> Floats:
    """(height, width, 3) metres to the camera's right, up and ahead; NaN where there is a hole."""
    (height, width), ahead = depth.shape, np.where(depth > 0, depth, np.nan)
    rows, columns = np.indices(depth.shape) + 0.5
    right, up = (columns - width / 2) / focal, (height / 2 - rows) / focal
    return np.stack([right * ahead, up * ahead, ahead], axis=2)
