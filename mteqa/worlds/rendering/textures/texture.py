"""A picture that repeats over a surface, with the smaller copies that are drawn from afar."""

from __future__ import annotations

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import numpy as np
from attrs import frozen
from numpy.typing import NDArray
from PIL import Image

MAX_SIDE = 256
MAX_PIXELS = 2**26
"""Of a picture that is read, as 8,192 x 8,192 has."""
NEUTRAL = 128
"""The level that leaves a colour as it is, when the two are multiplied."""
_CONTRAST = 0.2
"""The most that a pattern keeps when it is repainted, as a standard deviation over its mean."""


@frozen(eq=False, slots=False)
class Texture:
    """Its coordinates (u, v) run from (0, 0) at the top left to (1, 1), and then repeat."""

    pixels: NDArray[np.uint8]
    """(side, side, 4) sRGB and opacity. The side is a power of two."""

    @classmethod
    def of(cls, image: Image.Image, max_side: int = MAX_SIDE) -> Texture:
        """Stretches a picture of any shape to a square."""
        side = min(2 ** math.ceil(math.log2(max(image.size))), max_side)
        square = image.convert("RGBA").resize((side, side), Image.Resampling.BILINEAR)
        return cls(_with_color_in_holes(np.array(square)))

    @property
    def side(self) -> int:
        return len(self.pixels)

    @cached_property
    def mean(self) -> NDArray[np.float64]:
        """The red, green and blue that it has from far away."""
        pixels = self.pixels.reshape(-1, 4).astype(np.float32)
        weights = pixels[:, 3] + np.float32(1e-3)
        return np.asarray(weights @ pixels[:, :3] / weights.sum(), np.float64).round(2)

    @cached_property
    def is_cut_out(self) -> bool:
        """Whether it has holes, as a picture of leaves has."""
        return bool((self.pixels[..., 3] < NEUTRAL).any())

    @cached_property
    def solid(self) -> Texture:
        """Without any holes, as a wall must be."""
        return (
            Texture(self.pixels | np.array([0, 0, 0, 255], np.uint8)) if self.is_cut_out else self
        )

    @cached_property
    def gray(self) -> Texture:
        """Its pattern without its colours, to be painted in another."""
        brightness = self.pixels[..., :3].mean(axis=2) + 20
        shares = brightness / brightness.mean() - 1
        shares *= min(1.0, _CONTRAST / (shares.std() + 1e-6))
        levels = (NEUTRAL * (1 + shares)).round().clip(0, 255).astype(np.uint8)
        return Texture(np.dstack([levels, levels, levels, self.pixels[..., 3]]))

    @cached_property
    def mipmaps(self) -> NDArray[np.int32]:
        """(N, 2) each texel and the one below it, as 0xAABBGGRR, for sides of 1, 2, 4 and so on.

        Each row ends with its first texel again. So the four texels around any point lie side by
        side, and are fetched at once. `first_of_level` says where each copy starts.
        """
        pairs = np.zeros((int(first_of_level(2 * self.side)), 2), np.int32)
        level = self.pixels
        while True:
            side, first = len(level), int(first_of_level(len(level)))
            texels = np.pad(np.ascontiguousarray(level).view(np.int32)[..., 0], (0, 1), "wrap")
            pairs[first : first + side * (side + 1), 0] = texels[:-1].ravel()
            pairs[first : first + side * (side + 1), 1] = texels[1:].ravel()
            if side == 1:
                return pairs
            # As CMYK, since Pillow would weigh the colours of RGBA by their opacity.
            level = np.asarray(Image.frombytes("CMYK", (side, side), level.tobytes()).reduce(2))


def first_of_level(side: float) -> float:
    """How many entries of `Texture.mipmaps` the copies smaller than `side` take."""
    return (side * side - 1) / 3 + side - 1


def _with_color_in_holes(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """A hole's own colour is often black, and would be blended into the rim around it."""
    holes = pixels[..., 3] < NEUTRAL // 4
    if holes.any() and not holes.all():
        pixels[holes, :3] = pixels[~holes, :3].mean(axis=0)
    return pixels


@contextmanager
def _opened(data: bytes) -> Iterator[Image.Image]:
    try:
        with Image.open(io.BytesIO(data)) as image:
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            yield image
    except Image.DecompressionBombError:
        raise ValueError(f"it has more than {MAX_PIXELS:,} pixels, the limit") from None
    except (OSError, SyntaxError):
        raise ValueError("it is damaged, or in a format that Pillow does not read") from None


def picture_size(data: bytes) -> tuple[int, int]:
    """Its width and height, without decoding it. It raises as `read_picture` does."""
    with _opened(data) as image:
        return image.size


def read_picture(data: bytes) -> Image.Image:
    """Decodes a picture as RGBA. It raises ValueError if that is damaged or too large."""
    with _opened(data) as image:
        if image.mode.startswith("I"):  # Pillow would clip 16-bit grays, and not scale them.
            return Image.fromarray((np.asarray(image) >> 8).astype(np.uint8)).convert("RGBA")
        return image.convert("RGBA")


PLAIN = Texture(np.array([[[NEUTRAL, NEUTRAL, NEUTRAL, 255]]], np.uint8))
