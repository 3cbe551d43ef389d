"""Upright surfaces in a level camera's depth frame, and matching them to those seen before.

A surface is a row: x and z, the two parts of its normal, the variance of its place along that, and
the variance of its direction.
"""

from __future__ import annotations

import math

import numpy as np

from mteqa.modules.mapper.merging import Singles
from mteqa.worlds.compiled import compiled, inlined, subroutine
from mteqa.worlds.navigation.floor import Floats

SURFACE = 6
_WIDE, _TALL, _FEWEST_BLOCKS = 4, 8, 3
"""Depth is averaged over blocks of so many pixels, and then over a column of so many blocks."""
_RANGE, _APART, _FACING = 7.0, 0.15, 0.92
"""Metres to the farthest that counts, and between two that are kept; and the least cosine between
the normals of two that match."""
_ROUGHNESS, _CROOKED = 0.004, 0.01
"""Metres and radians by which a surface strays, however exactly it is seen."""
_ROUNDS, _NARROWING = 5, 0.15


@compiled
def scan(depth: Singles, focal: float) -> Floats:
    """In the body's frame. An upright surface has one depth all the way up a column."""
    blocks, noise = _blocks(depth)
    tolerance, columns = 0.004 + 3.5 * noise / math.sqrt(_WIDE * _TALL / 2), blocks.shape[1]
    found, count = np.empty((blocks.size // _FEWEST_BLOCKS, SURFACE)), 0
    for column in range(columns):
        start = 0
        while start < len(blocks):
            end, own = start + 1, blocks[start, column]
            while end < len(blocks) and abs(blocks[end, column] - own) < tolerance * own:
                end += 1
            if end - start >= _FEWEST_BLOCKS and own > 1 / _RANGE:
                spread = noise / math.sqrt(_WIDE * _TALL * (end - start))
                count += _fit(blocks[start:end], column, spread, focal, found[count])
            start = end
    return found[:count]


@subroutine
def _blocks(depth: Singles) -> tuple[Floats, float]:
    """The inverse of each block's mean depth, or 0 where it has holes; and the noise of a pixel."""
    blocks = np.zeros((depth.shape[0] // _TALL, depth.shape[1] // _WIDE))
    bends, count = np.zeros(blocks.size), 0
    for row in range(blocks.shape[0]):
        for at in range(blocks.shape[1]):
            total, known = 0.0, 0
            for line in range(row * _TALL, (row + 1) * _TALL):
                for column in range(at * _WIDE, (at + 1) * _WIDE):
                    total += depth[line, column]
                    known += depth[line, column] > 0
            if 2 * known > _WIDE * _TALL:
                blocks[row, at], three = known / total, depth[row * _TALL, at * _WIDE :]
                bends[count] = abs(three[0] + three[2] - 2 * three[1]) * blocks[row, at]
                count += 1
    return blocks, np.median(bends[:count]) / 1.65 if count else 0.0


@inlined
def _fit(blocks: Floats, column: int, spread: float, focal: float, out: Floats) -> bool:
    """Along a flat surface, inverse depth is linear in the column. It takes the widest stretch that
    is flat, and is false if none is."""
    for count in 13, 5:
        first, half = min(max(column - count // 2, 0), blocks.shape[1] - count), count // 2
        total = moment = squares = 0.0
        for at in range(count):
            near = 0.0
            for row in range(len(blocks)):
                near += blocks[row, first + at] / len(blocks)
            total, moment, squares = total + near, moment + (at - half) * near, squares + near**2
        mean, leverage = total / count, count * (count**2 - 1) / 12
        slope, misfit = moment / leverage, squares - count * mean**2 - moment**2 / leverage
        if misfit > (count - 2) * (mean * (0.001 + 1.6 * spread)) ** 2:
            continue
        near = mean + slope * (column - first - half)
        right = (column + 0.5 - blocks.shape[1] / 2) * _WIDE / focal
        a = slope * focal / _WIDE
        c = near - a * right
        length = math.hypot(a, c)
        out[0], out[1], out[2], out[3] = right / near, -1 / near, -a / length, c / length
        out[4] = _ROUGHNESS**2 + (spread / length) ** 2 + (0.002 / near) ** 2
        out[5] = _CROOKED**2 + count / leverage * (spread * mean / length * focal / _WIDE) ** 2
        return True
    return False


@compiled
def main_direction(known: Floats) -> float:
    """That of most walls, in radians and modulo a right angle."""
    angles, direction = 4 * np.arctan2(known[:, 2], known[:, 3]), 0.0
    for sharpness in 0.0, 3.0, 30.0, 200.0:
        weights = np.exp(sharpness * (np.cos(angles - direction) - 1)) / known[:, 5]
        direction = math.atan2((weights * np.sin(angles)).sum(), (weights * np.cos(angles)).sum())
    return direction / 4


@compiled
def placed(surfaces: Floats, pose: Floats) -> Floats:
    """From the body's frame to the map's. A pose is x, z and a yaw in radians."""
    out, sin, cos = surfaces.copy(), math.sin(pose[2]), math.cos(pose[2])
    for own in out:
        own[0], own[1] = (
            pose[0] + own[0] * cos + own[1] * sin,
            pose[1] - own[0] * sin + own[1] * cos,
        )
        own[2], own[3] = own[2] * cos + own[3] * sin, own[3] * cos - own[2] * sin
    return out


@inlined
def _nearest(own: Floats, known: Floats, reach: float) -> int:
    """Of the known surfaces that face the same way; or -1."""
    best, least = -1, reach * reach
    for at in range(len(known)):
        apart = (known[at, 0] - own[0]) ** 2 + (known[at, 1] - own[1]) ** 2
        if apart < least and known[at, 2] * own[2] + known[at, 3] * own[3] > _FACING:
            best, least = at, apart
    return best


@subroutine
def _around(known: Floats, surfaces: Floats, margin: float) -> Floats:
    left, right = surfaces[:, 0].min() - margin, surfaces[:, 0].max() + margin
    top, bottom = surfaces[:, 1].min() - margin, surfaces[:, 1].max() + margin
    x, z = known[:, 0], known[:, 1]
    near: Floats = known[(left < x) & (x < right) & (top < z) & (z < bottom)]
    return near


@compiled
def matched(
    surfaces: Floats, known: Floats, direction: float, guess: Floats, covariance: Floats
) -> tuple[Floats, Floats]:
    """The pose from which a scan lies best on what is known, and its covariance.

    It is Gauss-Newton on the distances from points to lines. The guess decides whatever the scan
    leaves open, such as the place along a bare wall. A surface that lies nearly along or across the
    main `direction` is taken to lie so exactly, which keeps the yaw true in rooms that are new.
    """
    pose, prior = guess.copy(), np.linalg.inv(covariance)
    nearby, information = _around(known, placed(surfaces, pose), 1.0), prior.copy()
    for number in range(_ROUNDS):
        information, gradient = prior.copy(), (prior * (guess - pose)).sum(axis=1)
        moved = placed(surfaces, pose)
        for own in moved:
            askew = (direction - math.atan2(own[2], own[3]) + math.pi / 4) % (math.pi / 2)
            askew -= math.pi / 4
            weight = _weight(askew, own[5], covariance[2, 2] * _NARROWING**number)
            gradient[2], information[2, 2] = (
                gradient[2] + weight * askew,
                information[2, 2] + weight,
            )
            x, z = own[0] - pose[0], own[1] - pose[1]
            doubt = covariance[0, 0] + covariance[1, 1] + covariance[2, 2] * (x * x + z * z)
            doubt *= _NARROWING**number
            at = _nearest(own, nearby, 2 * _APART + 2.5 * math.sqrt(doubt))
            if at < 0:
                continue
            other = nearby[at]
            off = (other[0] - own[0]) * other[2] + (other[1] - own[1]) * other[3]
            slopes = other[2], other[3], z * other[2] - x * other[3]
            apart = (other[0] - own[0]) ** 2 + (other[1] - own[1]) ** 2
            weight = _weight(off, own[4] + other[4] + other[5] * apart, doubt)
            for a in range(3):
                gradient[a] += weight * slopes[a] * off
                for b in range(3):
                    information[a, b] += weight * slopes[a] * slopes[b]
        pose += np.linalg.solve(information, gradient)
    return pose, np.linalg.inv(information)


@inlined
def _weight(off: float, variance: float, doubt: float) -> float:
    """Neighbours in a scan err alike, and a match that is far off is probably wrong."""
    return 0.5 / variance / (1 + off * off / (4 * (variance + doubt))) ** 2


@compiled
def with_new(known: Floats, surfaces: Floats) -> Floats:
    """What is known stays as it was first placed, unless it is now seen far more exactly."""
    out, count = np.concatenate((known, surfaces)), len(known)
    for own in surfaces:
        at = _nearest(own, out[:count], _APART)
        if at < 0:
            out[count] = own
            count += 1
        elif 4 * own[4] * own[5] < out[at, 4] * out[at, 5]:
            out[at] = own
    return out[:count]
