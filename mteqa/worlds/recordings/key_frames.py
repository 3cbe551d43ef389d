"""The few frames of a recording that, between them, hold the best views of all that it shows."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import scipy

from mteqa.worlds.navigation.floor import Floats
from mteqa.worlds.recordings.recording import Frame

MOST_KEY_FRAMES = 80
_CUBE, _STRIDE = 0.25, 3
"""Metres, and pixels: how finely surfaces are told apart, and sampled."""
_HEIGHTS, _CLOSE = (0.15, 2.3), 2.0
"""Metres. Objects lie between these heights, and a view from nearer than this is no better."""
_SECOND_VIEW = 0.4
"""What a surface's second best view is worth, beside its best."""
_WORTH_IT = 0.14
"""The least that a key frame adds, as a share of what a usual frame shows."""


def key_frames(frames: Sequence[Frame]) -> set[int]:
    """Their numbers. Each in turn is the frame that adds most to those before it."""
    qualities = _qualities(frames)
    best, second = np.zeros((2, qualities.shape[1]), np.float32)
    least, chosen = _WORTH_IT * np.median(qualities.sum(axis=1)), set[int]()
    left = np.arange(len(frames))
    while len(left) and len(chosen) < MOST_KEY_FRAMES:
        rows = qualities[left]
        gains = (rows - best).clip(0).sum(axis=1)
        gains += _SECOND_VIEW * (np.minimum(rows, best) - second).clip(0).sum(axis=1)
        chosen.add(number := int(left[gains.argmax()]))
        second = np.maximum(second, np.minimum(qualities[number], best))
        best = np.maximum(best, qualities[number])
        left = left[(gains > least) & (left != number)]
    return chosen


def _qualities(frames: Sequence[Frame]) -> Floats:
    """(frames, cubes) from 0 to 1. A good view is near, in the middle of its frame, and sharp."""
    sharpness = np.array([_sharpness(frame) for frame in frames])
    sharpness = np.sqrt(sharpness / np.median(sharpness)).clip(0.5, 1)
    numbers, cubes, values = [], [], []
    for frame, sharp in zip(frames, sharpness, strict=True):
        points, depth = (
            pixels[::_STRIDE, ::_STRIDE] for pixels in (frame.points(), frame.pictures().depth)
        )
        rows, columns = np.meshgrid(*(np.linspace(-1, 1, n) for n in depth.shape), indexing="ij")
        central = 1 - 0.6 * np.maximum(abs(rows), abs(columns)) ** 3
        kept = (points[..., 1] > _HEIGHTS[0]) & (points[..., 1] < _HEIGHTS[1])
        numbers.append(np.full(kept.sum(), frame.number))
        cubes.append(np.floor(points[kept] / _CUBE).astype(np.int64) @ (2**40, 2**20, 1))
        values.append(sharp * central[kept] * (_CLOSE / depth[kept]).clip(max=1) ** 2)
    known, places = np.unique(np.concatenate(cubes), return_inverse=True)
    qualities = np.zeros((len(frames), len(known)), np.float32)
    np.maximum.at(qualities, (np.concatenate(numbers), places), np.concatenate(values))
    return np.asarray(qualities)


def _sharpness(frame: Frame) -> float:
    """A frame that motion has blurred has little fine detail for its contrast."""
    gray = frame.pictures().rgb.mean(axis=2)
    return float((scipy.ndimage.laplace(gray).std() + 1) / (gray.std() + 1))
