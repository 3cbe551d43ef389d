"""Between sRGB levels, which pictures and our meshes hold, and linear light (IEC 61966-2-1)."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray


def to_linear(levels: ArrayLike) -> NDArray[np.float64]:
    """Turns sRGB levels from 0 to 255 into light from 0 to 1.

    >>> to_linear([0, 188, 255]).round(2).tolist()
    [0.0, 0.5, 1.0]
    """
    shares = np.asarray(levels, np.float64) / 255
    return np.where(shares <= 0.04045, shares / 12.92, ((shares + 0.055) / 1.055) ** 2.4)


def to_srgb(light: ArrayLike) -> NDArray[np.uint8]:
    """Turns light from 0 to 1 into the nearest sRGB levels."""
    light = np.nan_to_num(np.asarray(light, np.float64)).clip(0, 1)
    shares = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.asarray((255 * shares).round(), np.uint8)
