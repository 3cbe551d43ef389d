"""Doors and windows, found from depth alone: each is a recess or a gap under a lintel.

The networks take them for wall. This looks for them only when a program names one.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from mteqa.executor.percept import Boxes, Percept
from mteqa.modules.mapper.merging import Ints, Singles
from mteqa.worlds.navigation.floor import Floats

_FLAT, _RECESS, _THROUGH = 0.008, 0.025, 0.35
"""Metres behind a wall's face, up to which depth is still wall, and from which it is a recess and
then a gap."""
_LINTELS = 1.7, 2.45
"""The heights at which the top of a door or a window may be."""
_SILL, _NARROWEST, _WIDEST_DOOR = 0.3, 0.35, 1.5
_JAMB = 2
"""Pixels of wall beside a gap that stand for its door, since the gap itself shows another room."""


class _Opening(NamedTuple):
    mask: NDArray[np.bool_]
    is_window: float
    """The probability. Otherwise it is a door."""
    yaw: float
    sides: Floats
    spreads: Floats


def with_openings(percept: Percept, depth: Singles, focal: float, eye: float) -> Percept:
    """The percept of a level camera, with a detection more for each door and window."""
    found = list(_openings(depth.astype(np.float64), percept.objects, focal, eye))
    if not found or percept.boxes is None:
        return percept
    objects, count = percept.objects.copy(), len(percept.confidences)
    for number, opening in enumerate(found, count):
        objects[opening.mask & (objects < 0)] = number
    chances = {
        "window": [opening.is_window for opening in found],
        "door": [1 - opening.is_window for opening in found],
    }
    chances = {name: column for name, column in chances.items() if max(column) > 0.5}
    categories = np.pad(percept.categories, ((0, len(found)), (0, len(chances))))
    categories[count:, len(percept.names) :] = np.transpose(list(chances.values()))
    colors = np.full((len(found), percept.colors.shape[1]), 1 / percept.colors.shape[1], np.float32)
    boxes = zip(percept.boxes, _boxes(found), strict=True)
    return evolve(
        percept,
        objects=objects,
        names=(*percept.names, *chances),
        categories=categories,
        colors=np.concatenate([percept.colors, colors]),
        confidences=np.concatenate([percept.confidences, np.full(len(found), 0.95, np.float32)]),
        boxes=Boxes(*map(np.concatenate, boxes)),
    )


def _boxes(found: list[_Opening]) -> Boxes:
    sides, spreads = (
        np.array([opening.sides for opening in found]),
        np.array([opening.spreads for opening in found]),
    )
    sizes = np.ptp(sides, axis=2)
    return Boxes(
        yaws=np.array([each.yaw for each in found]),
        sides=sides,
        side_spreads=spreads,
        log_sizes=np.log(sizes),
        size_spreads=0.05 + spreads.sum(axis=2) / sizes,
        crosswise=np.ones(len(found)),
    )


def _openings(depth: Floats, objects: Ints, focal: float, eye: float) -> Iterator[_Opening]:
    slopes = (len(depth) / 2 - 0.5 - np.arange(len(depth))) / focal
    heights = eye + slopes[:, None] * depth
    # A wall has one depth all the way up a column. A lintel is its last row above a step back.
    is_lintel = np.zeros(depth.shape, bool)
    is_lintel[1:-2] = (
        (abs(depth[1:-2] - depth[:-3]) < _FLAT)
        & (depth[2:-1] - depth[1:-2] > _FLAT)
        & (depth[3:] - depth[1:-2] > _RECESS)
    )
    is_lintel &= (objects < 0) & (heights > _LINTELS[0]) & (heights < _LINTELS[1])
    columns = np.flatnonzero(is_lintel.any(axis=0))
    rows = is_lintel.argmax(axis=0)[columns]
    walls = depth[rows, columns]
    breaks = np.flatnonzero((np.diff(columns) > 2) | (abs(np.diff(walls)) > 0.08 * walls[1:])) + 1
    for start, end in pairwise([0, *breaks.tolist(), len(columns)]):
        lintel = rows[start:end], columns[start:end]
        if end - start > 3 and (opening := _under(lintel, depth, heights, focal, eye)):
            yield opening


def _under(
    lintel: tuple[NDArray[np.intp], ...], depth: Floats, heights: Floats, focal: float, eye: float
) -> _Opening | None:
    """What lies under the pixels of one lintel, if it is a door or a window."""
    (rows, columns), walls, (height, width) = lintel, depth[lintel], depth.shape
    x, z = (columns + 0.5 - width / 2) * walls / focal, -walls
    yaw = math.atan2(z[0] - z[-1], x[-1] - x[0])
    along, away = x * math.cos(yaw) - z * math.sin(yaw), x * math.sin(yaw) + z * math.cos(yaw)
    face, top = float(np.median(away)), float(np.median(heights[lintel]))
    behind = (depth[:, columns] / walls - 1) * abs(face)
    levels = eye + (height / 2 - 0.5 - np.arange(height))[:, None] * walls / focal
    below = (np.arange(height)[:, None] > rows) & (levels > 0)
    recessed = below & (behind > _FLAT)
    is_gap = np.median(behind[recessed]) > _THROUGH
    if (
        np.ptp(along) < _NARROWEST
        or np.ptp(away) > 0.1
        or (is_gap and np.ptp(along) > _WIDEST_DOOR)
    ):
        return None
    lowest = float(levels[recessed].min())
    has_sill = (below & (abs(behind) < _FLAT) & (levels < lowest)).sum() > len(columns) / 2
    is_window = 0.0 if is_gap or lowest < _SILL else 0.99 if has_sill else 0.6
    mask = np.zeros(depth.shape, bool)
    if is_gap:
        for at, beside in (0, -1), (-1, 1):
            for column in (columns[at] + beside * np.arange(1, _JAMB + 1)).clip(0, width - 1):
                mask[:, column] = below[:, at] & (abs(depth[:, column] - walls[at]) < 0.2)
    else:
        mask[:, columns] = recessed
    sides = np.array([(along[0], along[-1]), (lowest * (is_window > 0), top), (face - 0.1, face)])
    spreads = np.full((3, 2), 0.03 + float(walls.mean()) / focal)
    for at, beside in (0, -1), (-1, 1):
        # An end shows only if the same wall goes on beside it.
        column, row = columns[at] + 2 * beside, min(rows[at] + 3, height - 1)
        if not (0 <= column < width and abs(depth[row, column] - walls[at]) < 0.08 * walls[at]):
            spreads[0, at] = 0.6
    spreads[1, 0] = 0.5 if is_window and not has_sill else spreads[1, 0]
    return _Opening(mask, is_window, yaw, sides, spreads)
