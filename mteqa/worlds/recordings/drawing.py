"""A recorded walk from above, made of its own pixels, and its frames, for reports."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from mteqa.worlds.floorplan import PAPER
from mteqa.worlds.navigation.floor import Floats
from mteqa.worlds.recordings.recording import Frame, Recording

_SIDE, _MARGIN, _DOT = 900, 0.4, 3
_CUT, _FARTHEST, _ROUTE = 1.9, 6.0, (120, 124, 134)
"""Metres above which the plan is cut away, and beyond which depth is too poor to draw."""
Pixel = Callable[[float, float], tuple[float, float]]


def _points(frame: Frame) -> Floats:
    """A row of x, y, z, red, green and blue for each pixel that is drawn."""
    (rgb, depth, _), points = frame.pictures(), frame.points()
    return np.asarray(np.dstack([points, rgb])[(points[..., 1] < _CUT) & (depth < _FARTHEST)])


@lru_cache(2)
def plan_of(recording: Recording) -> tuple[Image.Image, Pixel]:
    """With the way from an x and a z to a pixel of it."""
    frames = recording.frames
    points = np.concatenate([_points(frame) for frame in frames[:: 1 + len(frames) // 150]])
    route = np.array([frame.pose[:2] for frame in frames])
    ends = np.quantile(points[:, [0, 2]], (0.001, 0.999), axis=0) if len(points) else route
    low = np.vstack([ends, route]).min(axis=0) - _MARGIN
    span = np.vstack([ends, route]).max(axis=0) + _MARGIN - low
    scale = _SIDE / span.max()
    points = points[points[:, 1].argsort()]  # The highest are drawn last.
    size = np.ceil(span * scale / _DOT).astype(int)
    cells = np.floor((points[:, [0, 2]] - low) * scale / _DOT).astype(int)
    inside = ((cells >= 0) & (cells < size)).all(axis=1)
    dots = np.full((size[1], size[0], 3), PAPER, np.uint8)
    dots[cells[inside, 1], cells[inside, 0]] = points[inside, 3:]
    image = Image.fromarray(dots.repeat(_DOT, axis=0).repeat(_DOT, axis=1))

    def pixel(x: float, z: float) -> tuple[float, float]:
        return float((x - low[0]) * scale), float((z - low[1]) * scale)

    ImageDraw.Draw(image).line([pixel(*each) for each in route], _ROUTE, 2, joint="curve")
    return image, pixel


def square_picture(frame: Frame, side: int) -> Image.Image:
    height, width = frame.pictures().depth.shape
    scale = side / max(width, height)
    picture = Image.fromarray(frame.rgb(round(width * scale), round(height * scale)))
    return ImageOps.pad(picture, (side, side), color=(0, 0, 0))
