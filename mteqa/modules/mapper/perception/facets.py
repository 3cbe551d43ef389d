"""Cutting a frame into facets: patches that each lie near one plane.

Neighbours are merged, the cheapest first, while that adds little to the error of their planes and
of their mean colours. Each error counts in units of the frame's own noise. So good depth decides
nearly everything, whatever the pattern on a surface, and colour takes over where depth is poor.
"""

from __future__ import annotations

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from mteqa.modules.mapper.merging import Ints, Singles, numbered, root
from mteqa.modules.mapper.perception.patches import Bytes, joined_runs, median_of
from mteqa.worlds.compiled import compiled, inlined, subroutine
from mteqa.worlds.navigation.floor import Floats

Flags = NDArray[np.bool_]

_MOST_FACETS = 150
"""In a frame of 128 by 128 pixels. A larger one may have more."""
_BLOCK = 16
"""Pixels are first joined only within blocks of this side, which keeps a leak small."""
_FLATNESS, _IN_A_HOLE = 0.005, 0.04
"""Shares of depth by which a surface may stray from its plane, besides noise."""
_SLOPE = 0.04
"""The share by which depth may be expected to change from one pixel to the next."""
_CHEAP, _FAIR, _DEARER = 1.5, 12.0, 2.5
"""The cost for each pixel of a border at which merging starts; that up to which it always goes on;
and the factor from one pass to the next."""

# Sums over a facet's pixels, where U and V are the column and the row, and W is inverse depth.
_N, _U, _V, _W, _UU, _UV, _VV, _UW, _VW, _HOLES, _LIGHT, _REDNESS, _BLUENESS, _FIT = range(14)


@compiled
def cut_into_facets(rgb: Bytes, near: Singles, holes: Flags) -> tuple[Ints, Ints, int, float]:
    """The runs, their contacts, the number of facets and the noise, as a Cut has them."""
    (height, width), colors = near.shape, rgb.reshape(-1)
    grain, noise = _noise(colors, near.ravel(), holes.ravel())
    planes = np.empty((3, height * width), np.uint8)
    for at in range(height * width):
        for channel in range(3):
            planes[channel, at] = colors[3 * at + channel]
    tolerance, slack = 8 + 2 * grain, 0.003 + 6 * noise
    leftward = _joins(planes, near.ravel(), 1, tolerance, slack)
    upward = _joins(planes, near.ravel(), width, tolerance, slack)
    if grain or noise:
        leftward.reshape(height, width)[:, ::_BLOCK] = 0
        upward.reshape(height, width)[::_BLOCK] = 0
    runs, contacts, parents = joined_runs(leftward, upward, width)
    labels, count = numbered(parents)
    sums = _sums(runs, labels, count, rgb, near, holes)
    most = _MOST_FACETS * height * width // 128**2
    facets, count = _merged(sums, _borders(contacts, labels), noise, 4.0 + grain, most)
    for run in range(len(runs)):
        runs[run, 3], runs[run, 4] = facets[labels[run]], 0
    return runs, contacts, count, noise


@subroutine
def _noise(colors: Bytes, near: Singles, holes: Flags) -> tuple[int, float]:
    """Of colour in levels, and of depth as a share: by medians, which edges do not move."""
    levels, shares, count, known = np.zeros(64, np.int32), np.zeros(512, np.int32), 0, 0
    for at in range(1, len(near) - 1, 23):
        if not (holes[at - 1] or holes[at] or holes[at + 1]):
            bend = abs(near[at - 1] + near[at + 1] - 2 * near[at]) / near[at]
            shares[int(min(511.0, bend * 2000))] += 1
            known += 1
        apart = 0
        for channel in range(3):
            apart += abs(np.int64(colors[3 * at + channel]) - colors[3 * at - 3 + channel])
        levels[min(63, apart)] += 1
        count += 1
    return median_of(levels, count), median_of(shares, known) / 2000 / 1.65


@subroutine
def _joins(planes: Bytes, near: Singles, stride: int, tolerance: int, slack: float) -> Bytes:
    """Whether each pixel is like the one a stride before it, with no crease or step at either. It
    is written on slices so that it is vectorised."""
    count, joins = len(near) - stride, np.zeros(len(near), np.uint8)
    apart, is_flat = np.zeros(count, np.int16), np.ones(len(near), np.uint8)
    middle, after, flat, share = near[stride:], near[2 * stride :], is_flat[stride:], f32(slack)
    for at in range(count - stride):
        flat[at] = abs(near[at] + after[at] - f32(2) * middle[at]) <= share * middle[at]
    for channel in range(3):
        first, second = planes[channel], planes[channel, stride:]
        for at in range(count):
            apart[at] += max(first[at], second[at]) - min(first[at], second[at])
    out, most = joins[stride:], np.int16(tolerance)
    for at in range(count):
        out[at] = is_flat[at] & flat[at] & (apart[at] <= most)
    return joins


@subroutine
def _sums(runs: Ints, labels: Ints, count: int, rgb: Bytes, near: Singles, holes: Flags) -> Floats:
    sums = np.zeros((count, _FIT + 1))
    for run in range(len(runs)):
        row, start, end, facet = runs[run, 0], runs[run, 1], runs[run, 2], labels[run]
        w = uw = 0.0
        red = green = blue = missing = 0
        line = np.uint64(row)
        for at in range(np.uint64(start), np.uint64(end)):
            w += near[line, at]
            uw += near[line, at] * np.float64(at)
            red += rgb[line, at, 0]
            green += rgb[line, at, 1]
            blue += rgb[line, at, 2]
            missing += holes[line, at]
        n, u = float(end - start), (start + end - 1) / 2
        values = (
            n, n * u, n * row, w, n * (u * u + (n * n - 1) / 12), n * u * row, n * row * row,
            uw, w * row, float(missing),
            # A shadow changes the light much more than it does the hue.
            (red + green + blue) / 3, float(red - green), float(blue - green),
        )  # fmt: skip
        for column in range(_FIT):
            sums[facet, column] += values[column]
    return sums


@subroutine
def _borders(contacts: Ints, labels: Ints) -> Ints:
    """(borders, 3): two facets, and the pixels along which they touch."""
    borders = np.empty((len(contacts), 3), np.int32)
    for at in range(len(contacts)):
        borders[at, 0], borders[at, 1] = labels[contacts[at, 0]], labels[contacts[at, 1]]
        borders[at, 2] = contacts[at, 3] - contacts[at, 2]
    return borders


@subroutine
def _distinct(borders: Ints, parents: Ints) -> Ints:
    """One border for each two facets that are still apart. It overwrites those that it is given."""
    firsts, nexts, count = np.full(len(parents), -1, np.int32), np.empty(len(borders), np.int32), 0
    for at in range(len(borders)):
        a, b, length = root(parents, borders[at, 0]), root(parents, borders[at, 1]), borders[at, 2]
        if a == b:
            continue
        a, b = min(a, b), max(a, b)
        same = firsts[b]
        while same >= 0 and borders[same, 0] != a:
            same = nexts[same]
        if same >= 0:
            borders[same, 2] += length
        else:
            borders[count, 0], borders[count, 1], borders[count, 2] = a, b, length
            nexts[count], firsts[b] = firsts[b], count
            count += 1
    return borders[:count]


@inlined
def _fit(sums: Floats, a: int, b: int, both: float, ridge: float) -> float:
    """The squares of inverse depth that a plane explains: in one facet, or with `both` in two."""
    n = sums[a, _N] + both * sums[b, _N]
    u, v = sums[a, _U] + both * sums[b, _U], sums[a, _V] + both * sums[b, _V]
    w, share = sums[a, _W] + both * sums[b, _W], 1 / n
    uu = sums[a, _UU] + both * sums[b, _UU] - u * u * share + ridge
    uv = sums[a, _UV] + both * sums[b, _UV] - u * v * share
    vv = sums[a, _VV] + both * sums[b, _VV] - v * v * share + ridge
    uw = sums[a, _UW] + both * sums[b, _UW] - u * w * share
    vw = sums[a, _VW] + both * sums[b, _VW] - v * w * share
    sloped = (uw * uw * vv - 2 * uw * vw * uv + vw * vw * uu) / (uu * vv - uv * uv)
    return float(w * w * share + sloped)


@inlined
def _cost(sums: Floats, a: int, b: int, ridge: float, spread: float, shades: float) -> float:
    """What merging two facets adds to the squared errors, in units of the noise."""
    first, second = sums[a, _N], sums[b, _N]
    apart = 0.0
    for column in range(_LIGHT, _FIT):
        apart += (sums[a, column] * second - sums[b, column] * first) ** 2
    colors = apart / (first * second * (first + second) * shades * shades)
    guessed = max(sums[a, _HOLES] * second, sums[b, _HOLES] * first) / (first * second)
    allowed = (spread + _IN_A_HOLE * guessed) * (sums[a, _W] + sums[b, _W]) / (first + second)
    lost = sums[a, _FIT] + sums[b, _FIT] - _fit(sums, a, b, 1.0, ridge)
    return float(colors + lost / (allowed * allowed))


@subroutine
def _merged(
    sums: Floats, borders: Ints, noise: float, shades: float, most: int
) -> tuple[Ints, int]:
    """Which facet each of the first pieces is a part of, and how many facets there are."""
    count, parents = len(sums), np.arange(len(sums)).astype(np.int32)
    spread = _FLATNESS + noise
    ridge, price = (spread / _SLOPE) ** 2, _CHEAP
    for facet in range(count):
        sums[facet, _FIT] = _fit(sums, facet, facet, 0.0, ridge)
    while count > 1 and (price < _FAIR or count > most):
        borders = _distinct(borders, parents)
        for at in range(len(borders)):
            a, b = root(parents, borders[at, 0]), root(parents, borders[at, 1])
            if a != b and _cost(sums, a, b, ridge, spread, shades) < price * borders[at, 2]:
                for column in range(_FIT):
                    sums[a, column] += sums[b, column]
                parents[b], sums[a, _FIT] = a, _fit(sums, a, a, 0.0, ridge)
                count -= 1
                if price > _FAIR and count <= most:
                    break
        price *= _DEARER
    return numbered(parents)
