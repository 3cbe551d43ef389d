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


def under_white_light(rgb: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """A photograph, (height, width, 3), with the tint and the dimness of its light taken out.

    Its brightest plain pixels are taken to be white. A frame may show nothing white, so neither
    correction goes far.
    """
    pixels = rgb.reshape(-1, 3).astype(np.float32)
    value = pixels.max(axis=1)
    plain = pixels[(np.ptp(pixels, axis=1) < 0.3 * value) & (value < 250)]
    if len(plain) < 0.03 * len(pixels):
        return rgb
    light = plain[plain.max(axis=1) >= np.quantile(plain.max(axis=1), 0.8)].mean(axis=0) + 1
    gains = (light.mean() / light).clip(0.85, 1.15) * np.clip(220 / light.mean(), 1, 1.35)
    return np.asarray((rgb * gains).clip(0, 255), np.uint8)


def color_shares(rgb: ArrayLike) -> NDArray[np.float64]:
    """For each of COLORS, the share of some pixels that have it."""
    names = named_colors(rgb)
    return np.bincount(names, minlength=len(COLORS)) / len(names)


def lit_color_shares(rgb: NDArray[np.uint8]) -> NDArray[np.float64]:
    """As `color_shares`, for one object in a photograph.

    Anything is black in its own shadows, so the darkest third is left out. A room's light is warm
    or bluish but never green, so a dark pixel that leans to green is green.
    """
    values = rgb.max(axis=1)
    lit = rgb[values >= np.quantile(values, 1 / 3)]
    is_green = lit[:, 1] > 1.06 * lit[:, [0, 2]].max(axis=1) + 1
    names = np.where(is_green, list(COLORS).index("green"), named_colors(lit))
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
