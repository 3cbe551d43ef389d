"""Upright boxes in the map's frame. Each is a row of x, y, z, three half sizes and a yaw."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from mteqa.executor.percept import Boxes
from mteqa.modules.mapper.merging import Ints, Singles
from mteqa.worlds.compiled import compiled, inlined
from mteqa.worlds.house.annotations import Outline, place
from mteqa.worlds.navigation.floor import Floats
from mteqa.worlds.optics import Optics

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


def measured(objects: Ints, usual: Floats, depth: Singles, optics: Optics) -> Boxes:
    """For a perceiver that gives no boxes: the tightest box round each mask's points. Where a side
    is hidden, the box grows to the `usual` width, height and depth of the object's category."""
    count, focal, eye = len(usual), optics.focal, optics.eye
    (height, width), yaws, sides = depth.shape, np.zeros(count), np.zeros((count, 3, 2))
    spreads = np.full((count, 3, 2), 9.0)
    for at in range(count):
        rows, columns = np.nonzero((objects == at) & (depth > 0) & np.isfinite(depth))
        if len(rows):
            ahead = depth[rows, columns].astype(np.float64)
            pixel = np.quantile(ahead, 0.5, method="lower") / focal
            # A loose mask takes in some of what is behind its object.
            own = abs(ahead - pixel * focal) < 0.1 + 1.5 * pixel * max(
                np.ptp(rows), np.ptp(columns)
            )
            rows, columns, ahead = rows[own], columns[own], ahead[own]
            x, y = (columns + 0.5 - width / 2) * ahead, (height / 2 - rows - 0.5) * ahead
            cut = (rows == 0) | (rows == height - 1) | (columns == 0) | (columns == width - 1)
            points = np.array(optics[2:]).T @ np.stack([x / focal, y / focal, ahead])
            points[1] += eye
            yaws[at], sides[at], spreads[at] = _tightest(points, cut, pixel, eye, usual[at])
    sizes = np.ptp(sides, axis=2).clip(0.005)
    crosswise = np.where(sizes[:, 0] > sizes[:, 2], 0.7, 0.3)
    return Boxes(yaws, sides, spreads, np.log(sizes), 0.1 + spreads.sum(axis=2) / sizes, crosswise)


def tightest_yaw(x: Floats, z: Floats) -> float:
    """That of the box whose sides some points lie nearest to."""
    sin, cos = np.sin(_YAWS)[:, None], np.cos(_YAWS)[:, None]
    u, v = x * cos - z * sin, x * sin + z * cos
    margins = [
        np.minimum(along - along.min(axis=1)[:, None], along.max(axis=1)[:, None] - along)
        for along in (u, v)
    ]
    return float(_YAWS[np.minimum(*margins).mean(axis=1).argmin()])


def _tightest(
    points: Floats, cut: Any, pixel: float, eye: float, usual: Floats
) -> tuple[float, Floats, Floats]:
    """A side is vague if the frame cuts it off, or if it is on the far side of the object."""
    (x, y, z), yaw = points, tightest_yaw(points[0], points[2])
    sin, cos = np.sin(yaw), np.cos(yaw)
    points = np.stack([x * cos - z * sin, y, x * sin + z * cos])
    sides = np.quantile(points, (0.005, 0.995), axis=1).T + np.array([-pixel, pixel]) / 2
    sizes = np.ptp(sides, axis=1)
    near = abs(points[:, None] - sides[..., None]) < 3 * pixel
    # A side whose end alone is cut off still shows where it is.
    at_edge = (near & cut).sum(axis=2) > 0.1 * near.sum(axis=2)
    facing = np.array([0, eye, 0])[:, None] * (-1, 1) > sides * (-1, 1)
    # A far side shows only along an edge of some other face that does.
    hidden = facing[:, ::-1] & (facing.sum() == 1)
    vague = np.where(facing, 0, np.where(at_edge | hidden, 0.5, 0.03))
    open_ = vague > 0.1
    fitting, turned = (
        np.where(open_.any(axis=1), np.maximum(sizes, each), sizes) for each in (usual, usual[::-1])
    )
    # A thing is more often seen from its front than from its side.
    if abs(np.log(turned / usual[::-1])).sum() + 0.2 < abs(np.log(fitting / usual)).sum():
        fitting = turned
    sides += open_ * (-1, 1) * ((fitting - sizes) / open_.sum(axis=1).clip(1))[:, None]
    sides[1, 0] = max(sides[1, 0], min(0, sides[1, 1] - sizes[1]))
    return yaw, sides, pixel + vague * sizes.max()
