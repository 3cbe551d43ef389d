"""The distance between the closest points of two objects, in three dimensions."""

from __future__ import annotations

import math

from mteqa.executor.semantics.attributes import gap
from mteqa.worlds.house.annotations import Item, Vector, place


def separation_of(a: Item, b: Item) -> float:
    """In metres. It is 0 if they touch or overlap."""
    if a.axes is None and b.axes is None:
        upright = max(0.0, a.bottom - b.top, b.bottom - a.top)
        return math.hypot(gap(a.footprint, b.footprint), upright)
    # Only a scan has tilted boxes, so other houses never import these.
    import numpy as np
    from scipy.optimize import lsq_linear

    # A point of a box is its centre plus each of its axes times a number from -1 to 1.
    axes = np.array([*_axes(a), *_axes(b)]).T
    between = np.subtract(a.center, b.center)
    closest = lsq_linear(axes, between, bounds=(-1, 1), method="bvls")
    return float(np.linalg.norm(axes @ closest.x - between))


def _axes(item: Item) -> tuple[Vector, Vector, Vector]:
    if item.axes is not None:
        return item.axes
    width, height, depth = (side / 2 for side in item.size)
    across, along = place(((width, 0), (0, depth)), 0, 0, item.yaw)
    return (across[0], 0, across[1]), (0, height, 0), (along[0], 0, along[1])
