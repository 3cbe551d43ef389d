"""A frame as a graph: what is measured of each patch, and of each border between two.

Lengths are metres in the upright frame of `worlds.optics`.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from mteqa.modules.mapper.merging import Ints, Singles
from mteqa.modules.mapper.perception.facets import Flags, cut_into_facets
from mteqa.modules.mapper.perception.holes import inverse_depth
from mteqa.modules.mapper.perception.patches import Bytes, Cut, cut, painted
from mteqa.worlds.compiled import compiled, inlined
from mteqa.worlds.navigation.floor import Floats
from mteqa.worlds.optics import Optics, to_upright

PATCH_FEATURES, BORDER_FEATURES = 34, 24
TEXTURE = 13, 14, 15, 17, 22, 27
"""The features of a patch that give its height, length, breadth, slope, fullness and noise."""

# Sums over a patch's pixels. U and V are tangents right and up, and W is inverse depth.
_N, _U, _V, _W, _UU, _UV, _VV, _UW, _VW, _X, _Y, _Z, _XX, _XZ, _ZZ, _RED = range(16)
_WW, _SQUARES, _HOLES, _LOW, _HIGH, _LEFT, _RIGHT, _TOP, _BOTTOM = range(_RED + 3, _RED + 12)


class Graph(NamedTuple):
    runs: Ints
    """As a Cut has them."""
    labels: Ints
    """(height, width) patches."""
    near: Singles
    """(height, width) inverse depth; in a noisy frame, flattened to each patch's plane."""
    patches: Singles
    """(patches, PATCH_FEATURES)"""
    surfaces: Floats
    """(patches, 8): the normal, the colour, the pixels, and how far the normal is trusted."""
    pairs: Ints
    """(borders, 2), the larger patch first."""
    borders: Singles
    """(borders, BORDER_FEATURES)"""
    lengths: Singles
    """(borders,) in pixels."""
    rgb: Bytes
    holes: Flags
    """(height, width) where `near` is a guess. It is empty for a frame that was cut by colour."""
    optics: Optics
    is_mended: bool
    """Whether `near` is better than the sensor's depth, having been cut by shape."""

    def painted(self, labels: Ints) -> Ints:
        """A label for each patch, as one for each pixel."""
        return painted(self.runs, labels, self.labels.shape[1])


def graph_by_color(rgb: Bytes, depth: Singles, optics: Optics) -> Graph:
    return _graph_of(Cut(*cut(rgb, depth)), rgb, np.zeros((0, 0), np.bool_), optics)


def graph_by_shape(rgb: Bytes, depth: Singles, optics: Optics) -> Graph:
    near, holes = inverse_depth(rgb, depth, optics)
    runs, contacts, count, noise = cut_into_facets(rgb, near, holes)
    return _graph_of(Cut(runs, contacts, count, near, noise), rgb, holes, optics)


def _graph_of(pieces: Cut, rgb: Bytes, holes: Flags, optics: Optics) -> Graph:
    runs, contacts, count, near, noise = pieces
    sums = _sums(runs, count, rgb, near, holes, optics, noise)
    patches, surfaces, planes = _patches(sums, len(near), near.shape[1], optics, noise)
    if noise:
        _flatten(runs, near, planes, optics.focal, noise)
    borders = _borders(runs, contacts, near, sums, surfaces, planes, optics)
    labels = painted(runs, np.arange(count, dtype=np.int32), near.shape[1])
    is_mended = bool(holes.size and (noise or holes.any()))
    return Graph(runs, labels, near, patches, surfaces, *borders, rgb, holes, optics, is_mended)


@inlined
def soft(value: float) -> float:
    """Linear near 0, and like a logarithm far from it."""
    return math.copysign(math.sqrt(math.sqrt(1 + 4 * abs(value))) - 1, value)


@inlined
def _add_pixels(
    own: Floats, rgb: Bytes, near: Singles, holes: Flags, row: int, start: int, end: int
) -> tuple[float, float]:
    """Adds a run's colours and holes to a patch's sums. Returns the sum of its inverse depths, and
    their moment about its middle."""
    w = moment = ww = 0.0
    red = green = blue = squares = np.int64(0)
    missing = 0
    line = np.uint64(row)
    for at in range(np.uint64(start), np.uint64(end)):
        value = np.float64(near[line, at])
        w, moment, ww = w + value, moment + value * np.float64(at), ww + value * value
        r, g, b = np.int64(rgb[line, at, 0]), np.int64(rgb[line, at, 1]), np.int64(rgb[line, at, 2])
        red, green, blue = red + r, green + g, blue + b
        squares += r * r + g * g + b * b
        missing += holes[line, at]
    own[_RED] += red
    own[_RED + 1] += green
    own[_RED + 2] += blue
    own[_WW] += ww
    own[_SQUARES] += squares
    own[_HOLES] += missing
    return w, moment - w * (start + end - 1) / 2


@compiled
def _sums(
    runs: Ints, count: int, rgb: Bytes, near: Singles, holes: Flags, optics: Optics, noise: float
) -> Floats:
    """Each run's points are taken to lie between its two ends."""
    (height, width), sums, pixel = near.shape, np.zeros((count, _BOTTOM + 1)), 1 / optics.focal
    for patch in range(count):
        sums[patch, _LOW], sums[patch, _LEFT], sums[patch, _TOP] = np.inf, width, height
        sums[patch, _HIGH] = -np.inf
    for run in range(len(runs)):
        if runs[run, 4]:
            continue
        row, start, end, own = runs[run, 0], runs[run, 1], runs[run, 2], sums[runs[run, 3]]
        n = float(end - start)
        u = ((start + end) / 2 - width / 2) * pixel
        v = (height / 2 - row - 0.5) * pixel
        first, last = float(np.float64(near[row, start])), float(np.float64(near[row, end - 1]))
        w, tilt = n * (first + last) / 2, float((last - first) * n * (n + 1) / 12)
        if len(holes):
            w, tilt = _add_pixels(own, rgb, near, holes, row, start, end)
        elif noise:
            w = tilt = 0.0
            for at in range(start, end):
                w, tilt = w + near[row, at], tilt + near[row, at] * (at + 0.5 - (start + end) / 2)
        own[_N] += n
        own[_U] += n * u
        own[_V] += n * v
        own[_W] += w
        own[_UU] += n * (u * u + (n * n - 1) / 12 * pixel * pixel)
        own[_UV] += n * u * v
        own[_VV] += n * v * v
        own[_UW] += u * w + tilt * pixel
        own[_VW] += v * w
        for across, ahead in (
            (u - (n - 1) / 2 * pixel, 1 / first),
            (u + (n - 1) / 2 * pixel, 1 / last),
        ):
            x, y, z = to_upright(optics, across * ahead, v * ahead, ahead)
            y += optics.eye
            own[_X] += x * n / 2
            own[_Y] += y * n / 2
            own[_Z] += z * n / 2
            own[_XX] += x * x * n / 2
            own[_XZ] += x * z * n / 2
            own[_ZZ] += z * z * n / 2
            own[_LOW], own[_HIGH] = min(own[_LOW], y), max(own[_HIGH], y)
        for channel in range(0 if len(holes) else 3):  # A run that was cut by colour has only one.
            own[_RED + channel] += n * rgb[row, start, channel]
        own[_LEFT], own[_RIGHT] = min(own[_LEFT], start), max(own[_RIGHT], end)
        own[_TOP], own[_BOTTOM] = min(own[_TOP], row), row + 1
    for patch in range(count):
        for column in range(1, _LOW):
            sums[patch, column] /= sums[patch, _N]
    return sums


@compiled
def _patches(
    sums: Floats, height: int, width: int, optics: Optics, noise: float
) -> tuple[Singles, Floats, Floats]:
    """Also each plane (a, b, c), on which the inverse depth is a u + b v + c."""
    features = np.empty((len(sums), PATCH_FEATURES), np.float32)
    surfaces, planes = np.empty((len(sums), 8)), np.empty((len(sums), 3))
    for patch in range(len(sums)):
        own = sums[patch]
        n, u, v, w = own[_N], own[_U], own[_V], own[_W]
        ridge = 1e-7 + noise * noise / n
        uu, uv, vv = own[_UU] - u * u + ridge, own[_UV] - u * v, own[_VV] - v * v + ridge
        uw, vw, determinant = own[_UW] - u * w, own[_VW] - v * w, uu * vv - uv * uv
        a, b = (uw * vv - vw * uv) / determinant, (vw * uu - uw * uv) / determinant
        c = w - a * u - b * v
        length = math.sqrt(a * a + b * b + c * c)
        trust = 1 - min(1.0, 4 * ridge * (uu + vv) / determinant)
        planes[patch, 0], planes[patch, 1], planes[patch, 2] = a, b, c
        red, green, blue = own[_RED], own[_RED + 1], own[_RED + 2]
        normal = to_upright(optics, -a / length, -b / length, -c / length)
        surface = (normal[0], normal[1], normal[2], red, green, blue, n, trust)
        roughness = math.sqrt(max(0.0, own[_WW] - w * w - a * uw - b * vw)) / w
        pattern = math.sqrt(max(0.0, own[_SQUARES] - red * red - green * green - blue * blue))
        for at in range(8):
            surfaces[patch, at] = surface[at]
        xx, zz = own[_XX] - own[_X] ** 2, own[_ZZ] - own[_Z] ** 2
        skew = math.sqrt((xx - zz) ** 2 / 4 + (own[_XZ] - own[_X] * own[_Z]) ** 2)
        light = (red + green + blue) / 3 + 8
        columns, rows = own[_RIGHT] - own[_LEFT], own[_BOTTOM] - own[_TOP]
        values = (
            red / 64 - 2, green / 64 - 2, blue / 64 - 2,
            soft(20 * (red - green) / light), soft(20 * (blue - green) / light),
            math.log(n) / 2 - 1.5, math.log(w) + 1, 3 * u, 3 * v, own[_Y] - 1,
            soft(10 * own[_LOW]), soft(10 * own[_HIGH]), soft(100 * own[_Y]) / 2,
            soft(20 * (own[_HIGH] - own[_LOW])),
            soft(40 * math.sqrt(max(0.0, (xx + zz) / 2 + skew))),
            soft(80 * math.sqrt(max(0.0, (xx + zz) / 2 - skew))),
            surface[0], 2 * surface[1], surface[2], trust,
            soft(columns / 4), soft(rows / 4), n / (columns * rows),
            soft(200 * n / (w * optics.focal) ** 2),
            1.0 * (own[_TOP] == 0), 1.0 * (own[_BOTTOM] == height),
            1.0 * (own[_LEFT] == 0 or own[_RIGHT] == width), soft(200 * noise),
        )  # fmt: skip
        more = (  # A network for patches that are cut by colour does not read these.
            soft(300 * roughness), soft(pattern / 4), 2 * own[_HOLES], 2 * optics.ahead[1],
            soft(30 * own[_HIGH]) - soft(30 * own[_LOW]), soft(10 * (own[_Y] - 2.05)),
        )  # fmt: skip
        for at in range(len(values)):
            features[patch, at] = values[at]
        for at in range(len(more)):
            features[patch, len(values) + at] = more[at]
    return features, surfaces, planes


@compiled
def _flatten(runs: Ints, near: Singles, planes: Floats, focal: float, noise: float) -> None:
    height, width = near.shape
    for run in range(len(runs)):
        row, plane = runs[run, 0], planes[runs[run, 3]]
        middle = plane[2] + plane[1] * (height / 2 - row - 0.5) / focal
        for at in range(runs[run, 1], runs[run, 2]):
            flat = middle + plane[0] * (at + 0.5 - width / 2) / focal
            if abs(flat - near[row, at]) < 4 * noise * near[row, at]:
                near[row, at] = flat


@compiled
def _borders(
    runs: Ints,
    contacts: Ints,
    near: Singles,
    sums: Floats,
    surfaces: Floats,
    planes: Floats,
    optics: Optics,
) -> tuple[Ints, Singles, Singles]:
    (height, width), count, focal = near.shape, len(sums), optics.focal
    table, most = np.zeros((count, count), np.int16), 4 * count + 8  # A planar graph has 3 a node.
    pairs, totals, found = np.empty((most, 2), np.int32), np.zeros((most, 9)), 0
    around = np.zeros(count)
    for contact in range(len(contacts)):
        one = contacts[contact, 0]
        other = contacts[contact, 1]
        start = contacts[contact, 2]
        end = contacts[contact, 3]
        a, b, row, down = runs[one, 3], runs[other, 3], runs[one, 0], runs[other, 0] - runs[one, 0]
        if a == b:
            continue
        at, n, sign = (start + end - 1) // 2, end - start, 1.0
        first, second = 1 / near[row, at], 1 / near[row + down, at + 1 - down]
        if sums[a, _N] < sums[b, _N] or (sums[a, _N] == sums[b, _N] and a > b):
            a, b, first, second, sign = b, a, second, first, -1.0
        if not table[a, b]:
            if found == most:
                continue
            pairs[found, 0], pairs[found, 1], totals[found, 8] = a, b, np.inf
            found += 1
            table[a, b] = found
        own = np.uint64(table[a, b] - 1)
        totals[own, 0] += n
        totals[own, 1 + down] += n * sign
        totals[own, 3] += n * (at + 1 - down / 2)
        totals[own, 4] += n * (row + 0.5 + down / 2)
        totals[own, 5] += n * first
        totals[own, 6] += n * second
        totals[own, 7] += n * (abs(second - first) < 0.03 * first)
        totals[own, 8] = min(totals[own, 8], abs(second - first))
        around[a] += n
        around[b] += n
    features = np.empty((found, BORDER_FEATURES), np.float32)
    lengths = np.empty(found, np.float32)
    for border in range(found):
        a, b, own = pairs[border, 0], pairs[border, 1], totals[border]
        n, p, q = own[0], surfaces[a], surfaces[b]
        u, v = (own[3] / n - width / 2) / focal, (height / 2 - own[4] / n) / focal
        meeting = (planes[a, 0] - planes[b, 0]) * u + (planes[a, 1] - planes[b, 1]) * v
        meeting = (meeting + planes[a, 2] - planes[b, 2]) * own[5] * own[6] / (n * n)
        x, y, z = sums[b, _X] - sums[a, _X], sums[b, _Y] - sums[a, _Y], sums[b, _Z] - sums[a, _Z]
        dim, lit = (p[3] + p[4] + p[5]) / 3 + 8, (q[3] + q[4] + q[5]) / 3 + 8
        rise = to_upright(optics, u, v, 1.0)[1]
        values = (
            soft(n / 3), 2 * n / around[a], 2 * n / around[b], own[1] / n, own[2] / n,
            soft(30 * (own[6] - own[5]) / n), soft(50 * own[8]), own[7] / n, soft(60 * meeting),
            optics.eye + rise * own[5] / n - 1,
            p[0] * q[0] + p[1] * q[1] + p[2] * q[2],
            soft(50 * (x * p[0] + y * p[1] + z * p[2])),
            soft(50 * (x * q[0] + y * q[1] + z * q[2])),
            soft(10 * math.sqrt(x * x + z * z)), soft(10 * y),
            soft(30 * (sums[b, _LOW] - sums[a, _HIGH])),
            soft(30 * (sums[a, _LOW] - sums[b, _HIGH])),
            soft(50 * (sums[b, _HIGH] - sums[a, _HIGH])),
            soft(50 * (sums[b, _LOW] - sums[a, _LOW])),
            soft(30 * (lit - dim) / (lit + dim)), soft(abs(lit - dim) / 4),
            soft(100 * ((q[3] - q[4]) / lit - (p[3] - p[4]) / dim)),
            soft(100 * ((q[5] - q[4]) / lit - (p[5] - p[4]) / dim)),
            soft(50 * (abs(q[3] / lit - p[3] / dim) + abs(q[5] / lit - p[5] / dim))),
        )  # fmt: skip
        lengths[border] = n
        for at in range(BORDER_FEATURES):
            features[border, at] = values[at]
    return pairs[:found], features, lengths
