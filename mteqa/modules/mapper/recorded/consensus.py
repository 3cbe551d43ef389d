"""Which detections in a recording are of one object, by what every frame says of their points.

Two detections agree if they cover the same surfaces, among those that both their frames show. That
needs neither a name nor a box, and real frames give poor ones of both.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mteqa.modules.mapper.merging import Ints, Singles, merge
from mteqa.modules.mapper.sightings import Lens, point_at
from mteqa.worlds.compiled import compiled
from mteqa.worlds.navigation.floor import Floats
from mteqa.worlds.optics import to_camera

_POINTS = 96
"""Sampled from each detection."""
_FEWEST_PIXELS, _LEAST_CONFIDENCE, _MOST_DETECTIONS = 20, 0.15, 3000
_HIDDEN, _NO_OBJECT = -2, -1
_SAME, _LEAST_SHOWN, _NEAR = 0.3, 0.2, 1.5
"""The IoU above which two detections agree; the share of each that the other's frame must show;
and the metres within which two that share nothing count against each other."""
_LEAST_VOTES, _WITNESSES = 0.5, 3
"""The share of the frames that show a point, and their number, that must take it for a part of its
object."""


class Shot(NamedTuple):
    """What one frame showed."""

    objects: Ints
    confidences: Singles
    depth: Singles
    lens: Lens


class Consensus:
    """Detections are counted through all the frames. The poorest are left out."""

    def __init__(self, shots: Sequence[Shot]) -> None:
        self._chosen = _chosen(shots)
        self._frames = np.array([frame for frame, _ in self._chosen], np.int64)
        self.confidences = np.array([shots[f].confidences[n] for f, n in self._chosen], np.float32)
        samples = [_sampled(*shots[frame], number) for frame, number in self._chosen]
        self._points = np.array(samples).reshape(-1, _POINTS, 3)
        self._counts = [len(shot.confidences) for shot in shots]
        self._seen_as = np.stack([self._projected(f, shot) for f, shot in enumerate(shots)], axis=2)
        """(detections, points, frames): the detection that holds a point in a frame."""
        self.clusters = self._clustered()
        """(detections,) each one's object, counted from 0."""

    def _projected(self, frame: int, shot: Shot) -> NDArray[np.int16]:
        numbers = self.in_frame(frame, np.arange(len(self._chosen)))
        seen = _seen_as(self._points, shot.objects, shot.depth, shot.lens)
        return np.append(numbers, [_HIDDEN, _NO_OBJECT]).astype(np.int16)[seen]

    def in_frame(self, frame: int, values: NDArray[np.integer]) -> Ints:
        """Given a value for each detection, those of one frame's; -1 for any that is left out."""
        found, rows = (
            np.full(self._counts[frame], -1, np.int32),
            np.flatnonzero(self._frames == frame),
        )
        found[[self._chosen[row][1] for row in rows]] = values[rows]
        return found

    def _clustered(self) -> Ints:
        count = len(self._chosen)
        shared = np.zeros((count, count), np.float32)
        for detection, seen in enumerate(self._seen_as):
            shared[detection] = np.bincount(seen[seen >= 0], minlength=count) / _POINTS
        shown = (self._seen_as != _HIDDEN).mean(axis=1, dtype=np.float32)[:, self._frames]
        middles = np.median(self._points, axis=1)
        is_near = np.hypot(*(middles[:, None, axis] - middles[:, axis] for axis in (0, 2))) < _NEAR
        is_link = (np.minimum(shown, shown.T) > _LEAST_SHOWN) & (is_near | (shared > 0))
        first, second = np.nonzero(np.triu(is_link, 1))
        a, b = (shared[i, j] / shown[i, j] for i, j in ((first, second), (second, first)))
        ious = a * b / (a + b - a * b + 1e-6)
        weights = shown[first, second] * shown[second, first]
        weights *= self.confidences[first] * self.confidences[second]
        pairs = np.stack([first, second], axis=1).astype(np.int32)
        clusters: Ints = merge(count, pairs, (ious - _SAME).astype(np.float32), weights, 1.0)[0]
        return clusters

    def share_finding(self, detections: NDArray[np.bool_]) -> float:
        """Of the frames that showed what some detections are of, the share that found it."""
        showing = (self._seen_as[detections] != _HIDDEN).mean(axis=(0, 1)) > 0.5
        finding = len(np.unique(self._frames[detections]))
        return finding / max(finding, int(showing.sum()))

    def points_of(self, detections: NDArray[np.bool_]) -> Floats:
        """(points, 3): those of some detections, on which the frames that found them agree."""
        seen = self._seen_as[detections][..., np.unique(self._frames[detections])]
        votes = np.append(detections, [False, False])[seen].sum(axis=2)
        is_agreed = votes >= _LEAST_VOTES * (seen != _HIDDEN).sum(axis=2)
        # A point with a wrong depth hangs in the air, where no other frame confirms it.
        is_confirmed = is_agreed & (votes >= min(_WITNESSES, (seen.shape[2] + 1) // 2))
        is_enough = is_confirmed.sum() >= _POINTS / 4
        return np.asarray(self._points[detections][is_confirmed if is_enough else votes >= 0])


def _chosen(shots: Sequence[Shot]) -> list[tuple[int, int]]:
    """The frame of each detection that is kept, and its number in that frame."""
    merits = {}
    for frame, (objects, confidences, depth, _) in enumerate(shots):
        sizes = np.bincount(objects[(objects >= 0) & (depth > 0)], minlength=len(confidences))
        for number, confidence in enumerate(confidences.tolist()):
            if sizes[number] >= _FEWEST_PIXELS and confidence >= _LEAST_CONFIDENCE:
                merits[frame, number] = confidence * math.log(sizes[number])
    return sorted(sorted(merits, key=lambda each: -merits[each])[:_MOST_DETECTIONS])


@compiled
def _sampled(objects: Ints, _: Singles, depth: Singles, lens: Lens, number: int) -> Floats:
    rows, columns = np.nonzero((objects == number) & (depth > 0))
    points = np.empty((_POINTS, 3))
    for point in range(_POINTS):
        # By the golden ratio, so that the samples do not fall into one column.
        pixel = int((point + point * 0.618 % 1) * len(rows) / _POINTS)
        x, y, z = point_at(lens, depth, rows[pixel], columns[pixel])
        points[point, 0], points[point, 1], points[point, 2] = x, y, z
    return points


@compiled
def _seen_as(points: Floats, objects: Ints, depth: Singles, lens: Lens) -> Ints:
    """For each point, the object at its pixel, or _NO_OBJECT; or _HIDDEN if it does not show."""
    (height, width), seen = depth.shape, np.full(points.shape[:2], _HIDDEN, np.int32)
    sin, cos, optics = math.sin(lens.yaw), math.cos(lens.yaw), lens.optics
    for detection in range(len(points)):
        for number in range(points.shape[1]):
            point = points[detection, number]
            x, y, z = point[0] - lens.x, point[1] - optics.eye, point[2] - lens.z
            right, up, ahead = to_camera(optics, x * cos - z * sin, y, x * sin + z * cos)
            if ahead < 0.1:
                continue
            column = math.floor(width / 2 + optics.focal * right / ahead)
            row = math.floor(height / 2 - optics.focal * up / ahead)
            is_in_view = 0 <= column < width and 0 <= row < height
            if is_in_view and abs(depth[row, column] - ahead) < 0.06 + 0.03 * ahead:
                seen[detection, number] = objects[row, column]
    return seen
