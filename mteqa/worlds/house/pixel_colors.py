"""Which of the named colours a pixel has, by its hue, saturation and value."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

from mteqa.worlds.house.colors import COLORS

_SATURATIONS = {
    "white": (0, 0.13),
    "gray": (0, 0.15),
    "black": (0, 0.3),
    "pink": (0.22, 1),
    "brown": (0.36, 1),
    "yellow": (0.55, 1),
}
"""Outside these, people disagree on a colour's name."""


def named_colors(rgb: ArrayLike) -> NDArray[np.int64]:
    """(N, 3) levels from 0 to 255, as places in COLORS."""
    pixels = np.asarray(rgb).astype(np.uint8).reshape(1, -1, 3)
    hue, saturation, value = np.asarray(Image.fromarray(pixels).convert("HSV"))[0].T / 255
    hue, plain = 360 * hue, saturation < 0.22
    rules = [
        ("black", value < 0.17 + 0.13 * (saturation < 0.45)),
        ("white", plain & (value > 0.62)),
        ("gray", plain),
        ("pink", ((hue >= 300) | (hue < 12)) & (saturation < 0.52) & (value > 0.55)),
        ("red", (hue >= 335) | (hue < 12)),
        ("orange", (hue < 40) & (saturation > 0.65) & (value > 0.6)),
        ("brown", (hue < 40) | ((hue < 70) & (value < 0.45))),
        ("yellow", hue < 70),
        ("green", hue < 175),
        ("blue", hue < 255),
    ]
    names = list(COLORS)
    places = [names.index(name) for name, _ in rules]
    return np.select([met for _, met in rules], places, names.index("purple"))


def color_shares(rgb: ArrayLike) -> NDArray[np.float64]:
    """For each of COLORS, the share of some pixels that have it."""
    names = named_colors(rgb)
    return np.bincount(names, minlength=len(COLORS)) / len(names)


def clear_shares(rgb: ArrayLike) -> NDArray[np.float64]:
    """For unlit paint: the share that clearly has each of COLORS, and lastly the share that has
    none, such as beige. Paint whose name depends on the light is shared between its names."""
    paints = np.reshape(rgb, (-1, 3)).astype(np.float64)
    lit = np.concatenate([(paints * gain).clip(0, 255) for gain in (0.8, 0.95, 1.1)])
    names, value = named_colors(lit), lit.max(axis=1)
    saturation = np.ptp(lit, axis=1) / value.clip(1)
    least, most = np.array([_SATURATIONS.get(name, (0.3, 1)) for name in COLORS])[names].T
    is_clear = ((least <= saturation) & (saturation <= most)) | (value < 30)
    return np.bincount(np.where(is_clear, names, len(COLORS)), minlength=len(COLORS) + 1) / len(lit)
