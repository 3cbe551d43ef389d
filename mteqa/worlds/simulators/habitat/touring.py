"""Looking round one floor of a scene, for what its annotations leave out."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mteqa.worlds.navigation.floor import Floats
from mteqa.worlds.rendering.render import PICTURES, Camera
from mteqa.worlds.simulators.habitat.annotations import Box, Draw
from mteqa.worlds.simulators.habitat.navmesh import areas

_WIDE, _CLOSE = Camera(112, 112, 100, -20), Camera(32, 32, 60, -30)
_EYE, _SPACING, _MOST_STOPS, _REACH = 1.4, 1.5, 250, 5.0
_KEPT = 400
"""Pixels of one thing in one frame."""


class Seen(NamedTuple):
    points: Floats
    """(N, 3)"""
    colors: NDArray[np.uint8]
    """(N, 3)"""


def stops_on(triangles: Floats) -> Floats:
    """(N, 3) navigable points, spread evenly."""
    spacing = max(_SPACING, math.sqrt(areas(triangles).sum() / _MOST_STOPS))
    mixes = np.array([(a, b, 8 - a - b) for a in range(1, 7) for b in range(1, 8 - a)]) / 8
    points = (mixes @ triangles).reshape(-1, 3)
    cells = np.floor(points[:, ::2] / spacing)
    order = np.argsort(np.hypot(*(points[:, ::2] / spacing - cells - 0.5).T), kind="stable")
    return np.asarray(points[order[np.unique(cells[order], axis=0, return_index=True)[1]]])


def floor_and_ceiling(stops: Floats, draw: Draw) -> tuple[float, float | None]:
    """A navmesh floats a little above its floor."""
    eyes, found = np.c_[stops + np.array([0, 1, 0]), np.zeros(len(stops))], list[float | None]()
    for way in -1, 1:
        depth = draw(eyes, Camera(1, 1, 1, 90 * way), ["depth"]).depth.ravel()
        heights = (eyes[:, 1] + way * depth)[depth > 0]
        found.append(round(float(np.median(heights)), 2) + 0.0 if len(heights) else None)
    return float(np.median(stops[:, 1])) if found[0] is None else found[0], found[1]


def tour(stops: Floats, floor: float, draw: Draw) -> dict[int, Seen]:
    """By semantic id."""
    eyes = [(x, floor + _EYE, z, yaw) for x, _, z in stops.tolist() for yaw in (10, 100, 190, 280)]
    return _sighted(np.array(eyes), _WIDE, draw)


def look_closely(id_: int, box: Box, draw: Draw) -> Seen | None:
    """From nearer and nearer, until the camera is in whatever shuts it away."""
    for share in 1.5, 0.8, 0.55:
        away, pitch = share * max(box.size) + 0.015, math.radians(-_CLOSE.pitch)
        yaws = np.radians(box.yaw + np.arange(0, 360, 90))
        back = np.c_[np.sin(yaws), np.full(4, math.tan(pitch)), np.cos(yaws)] * math.cos(pitch)
        eyes = np.c_[box.center + away * back, np.degrees(yaws)]
        if found := _sighted(eyes, _CLOSE, draw).get(id_):
            return found
    return None


def _sighted(eyes: Floats, camera: Camera, draw: Draw) -> dict[int, Seen]:
    width, height, focal, pitch = camera.lens
    rows, columns = np.divmod(np.arange(width * height), width)
    u, v = (columns + 0.5 - width / 2) / focal, (height / 2 - rows - 0.5) / focal
    up, back = v * math.cos(pitch) + math.sin(pitch), v * math.sin(pitch) - math.cos(pitch)
    parts, rng = defaultdict(list), np.random.default_rng(0)
    for eye in eyes:
        rgb, depth, ids = (each[0].reshape(len(u), -1) for each in draw(eye, camera, PICTURES))
        sin, cos = math.sin(math.radians(eye[3])), math.cos(math.radians(eye[3]))
        points = eye[:3] + depth * np.c_[u * cos + back * sin, up, back * cos - u * sin]
        near = rng.permutation(np.flatnonzero((depth > 0) & (depth < _REACH)))
        for id_ in np.unique(ids[near]).tolist():
            own = near[ids[near, 0] == id_][:_KEPT]
            parts[id_].append((points[own], rgb[own]))
    return {id_: Seen(*map(np.concatenate, zip(*own, strict=True))) for id_, own in parts.items()}
