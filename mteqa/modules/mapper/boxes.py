"""Upright boxes in the map's frame. Each is a row of x, y, z, three half sizes and a yaw."""

from __future__ import annotations

import math

import numpy as np

from mteqa.executor.percept import Boxes
from mteqa.modules.mapper.merging import Ints, Singles
from mteqa.worlds.compiled import compiled, inlined
from mteqa.worlds.floor import Floats
from mteqa.worlds.house import Outline, place

BOX = 7
_YAWS = np.radians(np.arange(-45, 45, 7.5))


def footprint(box: Floats) -> Outline:
    x, _, z, u, _, v, yaw = box[:BOX].tolist()
    return place(((-u, -v), (u, -v), (u, v), (-u, v)), x, z, math.degrees(yaw))


@inlined
def into(box: Floats, x: float, z: float) -> tuple[float, float]:
    """A point in a box's own frame."""
    x, z, sin, cos = x - box[0], z - box[2], math.sin(box[6]), math.cos(box[6])
    return x * cos - z * sin, x * sin + z * cos


@inlined
def _spans(box: Floats, frame: Floats) -> tuple[float, float]:
    """A box's half sizes along another's x and z."""
    sin, cos = abs(math.sin(box[6] - frame[6])), abs(math.cos(box[6] - frame[6]))
    return box[3] * cos + box[5] * sin, box[3] * sin + box[5] * cos


@compiled
def separation(a: Floats, b: Floats) -> float:
    """Metres between two footprints; or less than 0, by how deep they overlap."""
    apart = -np.inf
    for one, other in ((a, b), (b, a)):
        (u, v), (wide, deep) = into(one, other[0], other[2]), _spans(other, one)
        across, along = abs(u) - one[3] - wide, abs(v) - one[5] - deep
        apart = max(
            apart, math.hypot(across, along) if min(across, along) > 0 else max(across, along)
        )
    return apart


@compiled
def overlap(a: Floats, b: Floats, slack: float) -> tuple[float, float]:
    """The IoU of two boxes that are grown by `slack`, and the share of the smaller that is common.
    The second is turned to lie along the first."""
    u, v = into(a, b[0], b[2])
    turned = math.cos(2 * (a[6] - b[6])) < 0
    offsets, halves = (u, b[1] - a[1], v), (b[5], b[4], b[3]) if turned else (b[3], b[4], b[5])
    common = first = second = 1.0
    for axis in range(3):
        own, other = a[3 + axis] + slack, halves[axis] + slack
        common *= max(0.0, min(own, offsets[axis] + other) - max(-own, offsets[axis] - other))
        first, second = first * 2 * own, second * 2 * other
    return common / (first + second - common), common / min(first, second)


def measured(objects: Ints, count: int, depth: Singles, focal: float, eye: float) -> Boxes:
    """For a perceiver that gives no boxes: the tightest box round each mask's points. Nothing is
    known of how far a thing goes on behind what shows, nor past the edge of the frame."""
    (height, width), yaws, sides = depth.shape, np.zeros(count), np.zeros((count, 3, 2))
    spreads = np.full((count, 3, 2), 9.0)
    for at in range(count):
        rows, columns = np.nonzero((objects == at) & (depth > 0))
        if not len(rows):
            continue
        ahead = depth[rows, columns].astype(np.float64)
        x, y = (
            (columns + 0.5 - width / 2) / focal * ahead,
            (height / 2 - rows - 0.5) / focal * ahead,
        )
        # A loose mask takes in some of what is behind its object.
        own = (
            abs(ahead - np.median(ahead))
            < 0.1 + max(np.ptp(rows), np.ptp(columns)) * np.median(ahead) / focal
        )
        x, y, z = x[own], y[own] + eye, -ahead[own]
        sin, cos = np.sin(_YAWS)[:, None], np.cos(_YAWS)[:, None]
        u, v = (
            np.quantile(e, (0.01, 0.99), axis=1) for e in (x * cos - z * sin, x * sin + z * cos)
        )
        best = int(((u[1] - u[0] + 0.02) * (v[1] - v[0] + 0.02)).argmin())
        pixel = np.median(ahead) / focal
        yaws[at], sides[at] = _YAWS[best], (u[:, best], np.quantile(y, (0.01, 0.99)), v[:, best])
        sides[at] += (-pixel / 2, pixel / 2)
        cut = (
            min(rows.min(), columns.min()) == 0
            or rows.max() == height - 1
            or columns.max() == width - 1
        )
        spreads[at] = pixel + np.ptp(sides[at], axis=1).max() * (0.5 if cut else 0.05)
        spreads[at, 2, 0] *= 3
    sizes = np.ptp(sides, axis=2).clip(0.005)
    crosswise = np.where(sizes[:, 0] > sizes[:, 2], 0.7, 0.3)
    return Boxes(yaws, sides, spreads, np.log(sizes), spreads.sum(axis=2) / sizes, crosswise)
