"""Our own textures, which need no download: wood, tile, fabric, plaster, metal and carpet.

A pattern is a function from a random generator to brightnesses around 1, which repeat seamlessly.
It has no colour of its own, and takes that of whatever it is laid on.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import scipy
from numpy.random import Generator
from numpy.typing import NDArray

from mteqa.worlds.house.design import Split

Levels: TypeAlias = Any
"""An array of (SIDE, SIDE), or with a third axis for red, green and blue."""

SIDE = 256
_V, _U = (np.mgrid[:SIDE, :SIDE].astype(np.float32) + 0.5) / SIDE


def _noise(rng: Generator, across: float, down: float | None = None) -> Levels:
    """Clouds with a standard deviation of 1, and about so many blobs across and down."""
    weights = _spectrum(across, down or across)
    waves = rng.standard_normal((*weights.shape, 2), np.float32).view(np.complex64)[..., 0]
    clouds = scipy.fft.irfft2(waves * weights)
    return clouds / clouds.std()


@cache
def _spectrum(across: float, down: float) -> Levels:
    u, v = np.fft.rfftfreq(SIDE, 1 / SIDE), np.fft.fftfreq(SIDE, 1 / SIDE)[:, None]
    weights = 1 / (1 + (u / across) ** 2 + (v / down) ** 2) ** 1.2
    weights[0, 0] = 0
    return weights.astype(np.float32)


def _tones(rng: Generator, numbers: Any, spread: float) -> Levels:
    """A brightness for each numbered plank or tile."""
    return 1 + rng.normal(0, spread, 1024).clip(-2 * spread, 2 * spread)[numbers.astype(int) % 1024]


def _joints(places: Levels, count: float, width: float = 1.0) -> Levels:
    """1 on a line at each whole number, and 0 elsewhere. `count` lines cross the picture."""
    texels_away = np.abs(places - places.round()) * SIDE / count
    return (width + 0.3 - texels_away).clip(0, 1)


def _slabs(
    rng: Generator, columns: int, rows: int, shifts: Any, spread: float, seam: float
) -> Levels:
    """Rows of planks, tiles or bricks. Each row is moved along by its share in `shifts`."""
    row = np.floor(_V * rows).astype(int)
    along = _U * columns + np.resize(shifts, rows)[row]
    lines = np.maximum(_joints(along, columns, 0.7), _joints(_V * rows, rows, 0.7))
    return _tones(rng, row * columns + np.floor(along) % columns, spread) * (1 + seam * lines)


def _grain(rng: Generator) -> Levels:
    return 1 + 0.055 * _noise(rng, 1.5, 40) + 0.035 * _noise(rng, 1, 7)


def boards(rng: Generator) -> Levels:
    rows = int(rng.choice([10, 12, 16]))
    return _slabs(rng, int(rng.choice([1, 2])), rows, rng.random(rows), 0.085, -0.38) * _grain(rng)


def basket_weave(rng: Generator) -> Levels:
    strips = _slabs(rng, 4, 16, 0, 0.09, -0.3) * _grain(rng)
    return np.where((np.floor(_U * 4) + np.floor(_V * 4)) % 2, strips, strips.T)


def chevrons(rng: Generator) -> Levels:
    column, rise = np.floor(_U * 4), (_V + np.abs(_U * 2 % 1 - 0.5) / 2) * 14
    lines = np.maximum(_joints(rise, 18, 0.7), _joints(_U * 4, 4, 0.7))
    tones = _tones(rng, column * 14 + np.floor(rise) % 14, 0.09)
    return tones * (1 - 0.35 * lines) * (1 + 0.04 * _noise(rng, 14))


def herringbone(rng: Generator) -> Levels:
    """Blocks of 4 x 1 cells, in steps that go alternately across and down."""
    x, y = _U * 16, _V * 16
    column, row = np.floor(x), np.floor(y)
    step = (column - row) % 8
    lies = step < 4
    first_column, last_row = (column - step) % 16, (row + step - 4) % 16
    numbers = np.where(lies, row * 16 + first_column, 256 + last_row * 16 + column)
    lines = (numbers != np.roll(numbers, 1, 0)) | (numbers != np.roll(numbers, 1, 1))
    grain = _grain(rng)
    return _tones(rng, numbers, 0.1) * (1 - 0.33 * lines) * np.where(lies, grain, grain.T)


def square_tiles(rng: Generator) -> Levels:
    count = int(rng.choice([4, 6]))
    tiles = _slabs(rng, count, count, 0, 0.04, rng.choice([-0.3, -0.3, 0.18]))
    chequer = (np.floor(_U * count) + np.floor(_V * count)) % 2 - 0.5
    return tiles * (1 + 0.035 * _noise(rng, 8) + rng.choice([0, 0, 0.26]) * chequer)


def bricks(rng: Generator) -> Levels:
    return _slabs(rng, 6, 16, [0, 0.5], 0.055, -0.2) * (1 + 0.03 * _noise(rng, 24))


def staggered_tiles(rng: Generator) -> Levels:
    return _slabs(rng, 3, 6, [0, 1 / 3, 2 / 3], 0.06, -0.28) * (1 + 0.045 * _noise(rng, 3, 12))


def diamond_tiles(rng: Generator) -> Levels:
    a, b = (_U + _V) * 4, (_U - _V) * 4
    lines, dots = (
        np.maximum(_joints(a, 5.6), _joints(b, 5.6)),
        _joints(a, 5.6, 5) * _joints(b, 5.6, 5),
    )
    tones = _tones(rng, np.floor(a) % 4 * 4 + np.floor(b) % 4, 0.05)
    return tones * (1 - 0.28 * lines - 0.3 * dots) * (1 + 0.04 * _noise(rng, 10))


def pile(rng: Generator) -> Levels:
    return 1 + 0.06 * _noise(rng, 90) + 0.04 * _noise(rng, 5)


def ribs(rng: Generator) -> Levels:
    return 1 + 0.06 * np.sin(_U * 40 * np.pi) + 0.04 * _noise(rng, 12, 60)


def flecks(rng: Generator) -> Levels:
    chips = _noise(rng, 30)
    return 1 + 0.14 * (chips > 1) - 0.2 * (chips < -1.1) + 0.025 * _noise(rng, 3)


def concrete(rng: Generator) -> Levels:
    return 1 + 0.055 * _noise(rng, 3) + 0.03 * _noise(rng, 50)


def plaster(rng: Generator) -> Levels:
    return 1 + 0.016 * _noise(rng, 4) + 0.014 * _noise(rng, 40)


def stripes(rng: Generator) -> Levels:
    wave = np.sin(_U * 2 * np.pi * rng.choice([6, 10, 16])) + rng.uniform(-0.6, 0.6)
    return plaster(rng) * (1 + 0.05 * np.tanh(6 * wave))


def sponged(rng: Generator) -> Levels:
    return 1 + 0.045 * np.tanh(1.5 * _noise(rng, 14))


def trellis(rng: Generator) -> Levels:
    count = int(rng.choice([5, 7]))
    waves = np.cos(_U * 2 * np.pi * count) + np.cos(_V * 2 * np.pi * (count - 1))
    return (
        1
        - 0.11 * np.exp(-((waves / 0.22) ** 2))
        - 0.09 * (np.abs(waves) > 1.8)
        + 0.012 * _noise(rng, 20)
    )


def linen(rng: Generator) -> Levels:
    return 1 + 0.035 * _noise(rng, 3, 70) + 0.035 * _noise(rng, 70, 3)


def tongue_and_groove(rng: Generator) -> Levels:
    return _slabs(rng, 1, 16, 0, 0.03, -0.25).T * _grain(rng).T ** 0.5


def wood(rng: Generator) -> Levels:
    rings = np.sin(2 * np.pi * (_V * int(rng.integers(7, 14)) + 0.45 * _noise(rng, 1, 2)))
    return _grain(rng) * (1 + 0.05 * rings)


def painted_wood(rng: Generator) -> Levels:
    return wood(rng) ** 0.3


def weave(rng: Generator) -> Levels:
    return linen(rng) * (1 + 0.04 * _noise(rng, 4))


def plaid(rng: Generator) -> Levels:
    count = int(rng.choice([3, 5]))
    bands = (_U * count % 1 < 0.35) * 1.0 + (_V * count % 1 < 0.35)
    return linen(rng) * (1 - 0.1 * bands)


def brushed_metal(rng: Generator) -> Levels:
    return 1 + 0.025 * _noise(rng, 80, 1) + 0.05 * _noise(rng, 1.5, 0.3)


def foliage(rng: Generator) -> tuple[Levels, NDArray[np.bool_]]:
    """Brightnesses, and where there is a leaf at all."""
    levels, covered = np.ones((SIDE, SIDE)), np.zeros((SIDE, SIDE), bool)
    down, across = np.mgrid[-32:32, -32:32] / 32
    for row, column, angle, tone in rng.random((110, 4)):
        cos, sin = np.cos(np.pi * angle), np.sin(np.pi * angle)
        along, off = across * cos + down * sin, np.abs(down * cos - across * sin)
        leaf = np.argwhere(off < 0.45 * (1 - along**2))
        places = tuple(((leaf + np.array([row, column]) * SIDE) % SIDE).astype(int).T)
        levels[places], covered[places] = 0.7 + 0.5 * tone + 0.3 * off[tuple(leaf.T)], True
    return levels, covered


def outdoors(rng: Generator) -> Levels:
    """The sRGB of a sky over trees and a lawn, from 3 m up at the top to the ground."""
    height, clouds = 3 * (1 - _V), (0.25 + 0.3 * _noise(rng, 2, 6)).clip(0, 1)[..., None]
    sky = (
        np.array([222, 234, 246]) - np.array([74, 42, 4]) * ((height - 1) / 2).clip(0, 1)[..., None]
    )
    sky += clouds * (252 - sky)
    leaves = 1 + 0.13 * _noise(rng, 24)[..., None]
    is_tree = height < 1.4 + 0.16 * _noise(rng, 4, 1) + 0.04 * _noise(rng, 26)
    lawn = np.array([156, 186, 112]) * (1 + 0.05 * _noise(rng, 5, 50)[..., None])
    trees = np.where(is_tree[..., None], np.array([96, 132, 88]) * leaves, sky)
    return np.where(height[..., None] < 0.95, lawn, trees)


class Pattern(NamedTuple):
    draw: Callable[[Generator], Levels]
    metres: float
    """The side of the square that repeats."""
    split: Split = "train"
    """The patterns of val and test are kept for the houses of those splits of `furnished`."""


def _held_out(
    val: Callable[[Generator], Levels], test: Callable[[Generator], Levels], metres: float
) -> list[Pattern]:
    return [Pattern(val, metres, "val"), Pattern(test, metres, "test")]


PATTERNS: dict[str, list[Pattern]] = {
    "planks": [
        Pattern(boards, 2.2),
        Pattern(boards, 1.8),
        Pattern(basket_weave, 1.6),
        *_held_out(chevrons, herringbone, 1.6),
    ],
    "tiles": [Pattern(square_tiles, 1.8), *_held_out(staggered_tiles, diamond_tiles, 1.8)],
    "carpet": [Pattern(pile, 1.2), *_held_out(ribs, flecks, 1.0)],
    "concrete": [Pattern(concrete, 2.5), *_held_out(sponged, flecks, 2.0)],
    "wall": [
        Pattern(plaster, 1.6),
        Pattern(plaster, 1.1),
        Pattern(stripes, 1.6),
        Pattern(bricks, 1.4),
        *_held_out(sponged, trellis, 1.4),
    ],
    "wall tiles": [
        Pattern(square_tiles, 0.9),
        Pattern(bricks, 1.1),
        *_held_out(staggered_tiles, diamond_tiles, 0.9),
    ],
    "panelling": [Pattern(tongue_and_groove, 1.6), *_held_out(ribs, herringbone, 1.4)],
    "ceiling": [Pattern(plaster, 2.0), *_held_out(sponged, flecks, 0.3)],
    "wood": [Pattern(wood, 0.9), *_held_out(chevrons, herringbone, 1.0)],
    "painted wood": [Pattern(painted_wood, 0.9), *_held_out(sponged, flecks, 0.2)],
    "fabric": [
        Pattern(weave, 0.6),
        Pattern(weave, 0.4),
        Pattern(plaid, 0.6),
        Pattern(stripes, 0.6),
        *_held_out(ribs, trellis, 0.5),
    ],
    "metal": [Pattern(brushed_metal, 0.7), *_held_out(sponged, flecks, 0.2)],
}
"""By what they are used for."""
