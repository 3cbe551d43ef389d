"""What one frame's Percept says of each object and room, placed in the map's frame."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from mteqa.modules.mapper.boxes import BOX
from mteqa.modules.mapper.merging import Ints, Singles
from mteqa.worlds.body import Pose
from mteqa.worlds.compiled import compiled, inlined
from mteqa.worlds.navigation.floor import Floats
from mteqa.worlds.optics import Optics, to_upright
from mteqa.worlds.simulator import MIDDLE

SAMPLES = 3


class Lens(NamedTuple):
    """A camera in the map. Its yaw is in radians."""

    x: float
    z: float
    yaw: float
    optics: Optics

    @classmethod
    def at(cls, pose: Pose, optics: Optics) -> Lens:
        return cls(float(pose.x), float(pose.z), math.radians(pose.yaw), optics)


@inlined
def point_at(lens: Lens, depth: Singles, row: int, at: int) -> tuple[float, float, float]:
    """Where on the map a pixel lies."""
    (height, width), focal, ahead = depth.shape, lens.optics.focal, depth[row, at]
    x, y, z = to_upright(lens.optics, at + 0.5 - width / 2, height / 2 - row - 0.5, focal)
    across, back, sin, cos = x / focal, z / focal, math.sin(lens.yaw), math.cos(lens.yaw)
    return (
        lens.x + ahead * (across * cos + back * sin),
        lens.optics.eye + ahead * y / focal,
        lens.z - ahead * (across * sin - back * cos),
    )


@compiled
def sample(labels: Ints, count: int, depth: Singles, lens: Lens) -> tuple[Floats, Floats]:
    """Each label's pixels and its IoU with MIDDLE; and SAMPLES of its points, in the map."""
    (height, width), shown = labels.shape, np.zeros((count, 2))
    left, right = int(MIDDLE[0] * width), int(MIDDLE[1] * width)
    top, bottom = int(MIDDLE[2] * height), int(MIDDLE[3] * height)
    runs, found = np.empty((height * width, 4), np.int16), 0
    for row in range(height):
        end = 0
        while end < width:
            start, label = end, labels[row, end]
            while end < width and labels[row, end] == label:
                end += 1
            if 0 <= label < count:
                shown[label, 0] += end - start
                shown[label, 1] += (top <= row < bottom) * max(
                    0, min(end, right) - max(start, left)
                )
                runs[found, 0] = label
                runs[found, 1] = row
                runs[found, 2] = start
                runs[found, 3] = end
                found += 1
    points, passed = np.zeros((count, SAMPLES, 3)), np.zeros(count)
    for run in range(found):
        label, row, start, end = runs[run, 0], runs[run, 1], runs[run, 2], runs[run, 3]
        for number in range(SAMPLES):
            if 0 <= shown[label, 0] * (number + 0.5) / SAMPLES - passed[label] < end - start:
                at = start + (end - start) * (2 * number + 1) // (2 * SAMPLES)
                point = points[label, number]
                point[0], point[1], point[2] = point_at(lens, depth, row, at)
        passed[label] += end - start
    for label in range(count):
        shown[label, 1] /= (right - left) * (bottom - top) + shown[label, 0] - shown[label, 1]
    return shown, points


@compiled
def placed(yaws: Floats, sides: Floats, lens: Lens) -> Floats:
    """A Percept's boxes as the map's."""
    boxes = np.empty((len(yaws), BOX))
    for at in range(len(yaws)):
        own, yaw = sides[at], yaws[at] + lens.yaw
        u, v = (own[0, 0] + own[0, 1]) / 2, (own[2, 0] + own[2, 1]) / 2
        boxes[at, 0] = lens.x + u * math.cos(yaw) + v * math.sin(yaw)
        boxes[at, 2] = lens.z - u * math.sin(yaw) + v * math.cos(yaw)
        boxes[at, 1], boxes[at, 6] = (own[1, 0] + own[1, 1]) / 2, yaw
        for axis in range(3):
            boxes[at, 3 + axis] = max(0.002, (own[axis, 1] - own[axis, 0]) / 2)
    return boxes
