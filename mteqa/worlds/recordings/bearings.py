"""What a recording does not state, found from its data: its units and axes, its up and its floor.

A pose here is a 4 x 4 matrix from the camera's right, up and ahead to the world.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
import scipy
from numpy.typing import NDArray

from mteqa.worlds.navigation.floor import Floats
from mteqa.worlds.recordings.pictures import points_in

OPENCV, OPENGL = np.diag([1.0, -1, 1, 1]), np.diag([1.0, 1, -1, 1])
"""Times a file's matrix, each gives a pose. Habitat's cameras have OpenGL's axes."""
_CANDIDATES, _MOST_NORMALS = 12, 20_000
_LOWEST_EYE, _HIGHEST_EYE, _BIN = 0.2, 2.3, 0.02
Depths = Sequence[NDArray[np.float32]]


def agreement(depths: Depths, poses: Floats, focal: float) -> float:
    """Of the points of each frame that the next has in view, the share that it puts at the same
    depth. It is high only if the poses and the depths are read in the right way."""
    same, shown = 0, 0
    for at in range(len(depths) - 1):
        onward, (height, width) = np.linalg.inv(poses[at + 1]) @ poses[at], depths[at].shape
        points = points_in(depths[at], focal)[::4, ::4].reshape(-1, 3)
        right, up, ahead = (points @ onward[:3, :3].T + onward[:3, 3]).T
        ahead = np.where(ahead > 0.05, ahead, np.nan)
        columns, rows = width / 2 + focal * right / ahead, height / 2 - focal * up / ahead
        inside = (columns > 0) & (columns < width) & (rows > 0) & (rows < height)
        seen = depths[at + 1][rows[inside].astype(int), columns[inside].astype(int)]
        same += int((abs(seen - ahead[inside]) < 0.04 * seen).sum())
        shown += int((seen > 0).sum())
    return same / shown if shown else math.nan


def surfaces_in(depths: Depths, poses: Floats, focal: float) -> tuple[Floats, Floats]:
    """Points of the world, and their normals, which face the camera."""
    places, normals, far = [], [], 3
    for depth, pose in zip(depths, poses, strict=True):
        points = points_in(depth, focal)[::far, ::far] @ pose[:3, :3].T
        middle = points[1:-1, 1:-1]
        normal = np.cross(
            points[1:-1, 2:] - points[1:-1, :-2], points[2:, 1:-1] - points[:-2, 1:-1]
        )
        normal *= -np.sign((normal * middle).sum(axis=2, keepdims=True))
        lengths = np.linalg.norm(normal, axis=2)
        places.append(middle[lengths > 0] + pose[:3, 3])
        normals.append(normal[lengths > 0] / lengths[lengths > 0, None])
    return np.concatenate(places), np.concatenate(normals)


def world_up(normals: Floats, poses: Floats) -> Floats:
    """Of the ways in which much of the world faces, the one that the camera keeps to as it turns,
    and moves least along. The top of the pictures counts too, but they may be on their side."""
    normals = normals[:: 1 + len(normals) // _MOST_NORMALS]
    tops = poses[:, :3, 1].mean(axis=0)
    ways = _main_ways(normals)
    # If only walls are seen, up is at right angles to two of them.
    crossed = (np.cross(a, b) for at, a in enumerate(ways[:4]) for b in ways[:at])
    ways += [each / np.linalg.norm(each) for each in crossed if np.linalg.norm(each) > 0.7]
    ways += [tops / np.linalg.norm(tops)] if tops.any() else []

    def merit(up: Floats) -> float:
        facing = normals @ up
        level, upright = (facing > 0.95).mean(), (abs(facing) < 0.2).mean()
        steadiness = np.linalg.norm((up @ poses[:, :3, :3]).mean(axis=0))
        climbing = min(1.0, (poses[:, :3, 3] @ up).std())
        square = upright + (abs(facing) > 0.98).mean()
        return float(steadiness - climbing + 0.7 * tops @ up + square + min(level, 0.15) * 2)

    return _refined(max((sign * way for way in ways for sign in (1, -1)), key=merit), normals)


def _main_ways(normals: Floats) -> list[Floats]:
    """The commonest directions, a direction and its opposite counting as one."""
    ways, left = list[Floats](), normals
    while len(ways) < _CANDIDATES and len(left) > 0.03 * len(normals):
        seeds = left[:: 1 + len(left) // 200]
        way = seeds[(abs(seeds @ left.T) > 0.98).sum(axis=1).argmax()]
        for _ in range(3):
            facing = left @ way
            way = np.sign(facing) * (abs(facing) > 0.97) @ left
            way = way / np.linalg.norm(way)
        ways.append(way)
        left = left[abs(left @ way) < 0.94]
    return ways


def _refined(up: Floats, normals: Floats) -> Floats:
    """Turned so that floors face most nearly along it, and walls most nearly across."""
    for near in 0.25, 0.15, 0.1, 0.1:
        facing = normals @ up
        level, upright = normals[abs(facing) > math.cos(near)], normals[abs(facing) < near]
        pull = level.T @ level - upright.T @ upright + np.outer(up, up)
        best = np.linalg.eigh(pull)[1][:, -1]
        up = best * np.sign(best @ up)
    return up


def floor_level(heights: Floats, eye: float) -> float | None:
    """The lowest at which many of some upward surfaces lie, within a person's height of the
    camera's usual level. None if there is no such."""
    edges = np.arange(eye - _HIGHEST_EYE, eye - _LOWEST_EYE, _BIN)
    counts = scipy.ndimage.gaussian_filter1d(
        np.histogram(heights, edges)[0].astype(float), 1.5, mode="constant"
    )
    if counts.max() < 10:
        return None
    first = int((counts > 0.2 * counts.max()).argmax())
    peak = edges[first + counts[first : first + 8].argmax()] + _BIN / 2
    return float(np.median(heights[abs(heights - peak) < 4 * _BIN]))
