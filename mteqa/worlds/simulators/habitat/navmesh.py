"""A navmesh's triangles as floors of a building, and as a grid that the planner can search."""

from __future__ import annotations

import numpy as np
from scipy import ndimage

from mteqa.worlds.house.annotations import House
from mteqa.worlds.navigation.floor import (
    BLOCKED,
    CELLS_A_METRE,
    ELBOW_ROOM,
    ROOMY,
    TIGHT,
    Floats,
    Floor,
    painted,
    room_grid,
)

_UNEVEN = 0.25
"""Metres that a floor may rise or fall. The camera stays at one height."""
_STOREY, _LEAST_AREA = 1.6, 3.0
_BORDER = 1.0


def areas(triangles: Floats) -> Floats:
    sides = triangles[:, 1:] - triangles[:, :1]
    return np.asarray(abs(np.cross(sides[:, 0], sides[:, 1])[:, 1]) / 2)


def on_level(triangles: Floats, height: float) -> Floats:
    return np.asarray(triangles[abs(triangles[:, :, 1].mean(axis=1) - height) <= _UNEVEN])


def storeys(triangles: Floats) -> list[float]:
    """Their heights, rising. The tops of beds and tables are navigable too, but are less area."""
    heights, weights, found = triangles[:, :, 1].mean(axis=1), areas(triangles), list[float]()
    bands = np.round(heights * 10).astype(int)
    while weights.any():
        peak = (np.bincount(bands - bands.min(), weights).argmax() + bands.min()) / 10
        own = weights * (abs(heights - peak) <= _UNEVEN)
        if found and own.sum() < _LEAST_AREA:
            break
        found.append(float(np.average(heights, weights=own)))
        weights = weights * (abs(heights - peak) > _STOREY)
    return sorted(found)


def navigable(house: House, triangles: Floats) -> Floor:
    """Only the island that covers most of the rooms: there is no way from one to another."""
    corner, rooms = room_grid(house, _BORDER)
    level = on_level(triangles, house.scan.floor if house.scan else 0.0)[:, :, ::2].tolist()
    free = np.zeros(rooms.shape, np.bool_)
    for start in range(0, len(level), 30_000):
        outlines = [tuple(map(tuple, each)) for each in level[start : start + 30_000]]
        free |= painted(outlines, corner, rooms.shape) >= 0
    rim = int(0.4 * CELLS_A_METRE)
    free[:rim] = free[-rim:] = free[:, :rim] = free[:, -rim:] = False
    islands, _ = ndimage.label(free)
    free &= islands == np.bincount(islands[free & (rooms >= 0)], minlength=1).argmax()
    roomy = ndimage.distance_transform_edt(free) > ELBOW_ROOM * CELLS_A_METRE
    space = np.select([roomy, free], [ROOMY, TIGHT], BLOCKED).astype(np.uint8)
    return Floor((float(corner[0]), float(corner[1])), space, rooms)
