"""How well a size fits each name, which a picture alone cannot tell."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from mteqa.worlds.house.catalog import CATALOG, holds, likeness
from mteqa.worlds.navigation.floor import Floats

_MISFIT = 4.0
"""Taken from a logit, for each log of a length by which a thing is too large."""
_LEEWAY = np.array([(-0.3, -0.3), (0.5, 0.25)])
"""Logs. Real things vary more than ours do."""


def misfits(
    breadth: float, heights: tuple[float, float], names: tuple[str, ...], is_whole: bool
) -> Floats:
    """What to take from each name's logit, for a thing that measures so many metres.

    `breadth` is the diagonal of its footprint. `heights` are that of what shows, and that of its
    top above the floor, since its legs may not show. Being too small counts for less than being
    too large, because more of it may be hidden.
    """
    (least, most), tallness = _limits(names), np.where(_stand(names), max(heights), heights[0])
    too_large = (np.log(np.stack([np.full(len(names), breadth), tallness], axis=1)) - most).clip(0)
    too_small = (least - np.log([breadth, max(heights)])).clip(0)
    return np.asarray(_MISFIT * (too_large + (0.4 if is_whole else 0.1) * too_small).sum(axis=1))


@lru_cache(64)
def _limits(names: tuple[str, ...]) -> Floats:
    """(2, names, 2): logs of the least and the most breadth and height."""
    return np.stack([_limits_of(name) for name in names], axis=1)


def _stands(name: str) -> bool:
    return holds(name) in ("top", "seat", "bed")


@lru_cache(64)
def _stand(names: tuple[str, ...]) -> list[bool]:
    """Whether each is furniture that always stands on the floor."""
    return [_stands(name) for name in names]


def _limits_of(name: str) -> Floats:
    if (known := CATALOG.get(likeness(name))) is None:
        return np.log([(1e-3, 1e-3), (1e3, 1e3)])
    (x0, y0, z0), (x1, y1, z1) = known.smallest, known.largest
    return np.asarray(
        np.log([(max(x0, z0), y0), (math.hypot(x1, z1), y1 + (0 if _stands(name) else 0.15))])
        + _LEEWAY
    )
