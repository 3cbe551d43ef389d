"""Lists of places on a floor, of which a large floor has millions."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mteqa.worlds.house.annotations import Item
from mteqa.worlds.navigation.floor import Floats

_PART = 2**15
"""So many places are few enough to go through at once, and for the processor's cache to hold."""
_TILES = 64
"""How many tiles each way a long list of places is sorted into."""


def in_parts(places: Floats) -> list[Floats]:
    """Short runs of some places, at least one, so that work on them needs no large arrays."""
    return [places[start : start + _PART] for start in range(0, max(len(places), 1), _PART)]


class Places:
    """Places in a fixed order, among which those near an object are found without a look at all."""

    def __init__(self, places: Floats) -> None:
        self.all = places
        """(N, 2): x and z in the house's frame."""

    def near(self, item: Item, reach: float) -> Floats:
        """Those within `reach` metres of an object's centre, in their order."""
        places, center = self.all, (item.center[0], item.center[2])
        if len(places) > _PART:
            places = places.take(self._in_tiles_around(np.array(center), reach), axis=0)
        x, z = places[:, 0] - center[0], places[:, 1] - center[1]
        return places[x * x + z * z <= reach * reach]

    def _in_tiles_around(self, center: Floats, reach: float) -> NDArray[np.int32]:
        """The indices of the places in the tiles that a circle may touch, in rising order."""
        order, starts = self._by_tile
        reach += 1e-6  # Rounding must not lose a place on the circle's very edge.
        first, last = self._tiles(np.array([center - reach, center + reach])).tolist()
        rows = range(first // _TILES * _TILES, last + 1, _TILES)
        runs = [order[starts[r + first % _TILES] : starts[r + last % _TILES + 1]] for r in rows]
        return np.sort(np.concatenate(runs))

    @cached_property
    def _by_tile(self) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
        """The indices of the places, tile after tile, and where each tile's run of them starts."""
        tiles = np.concatenate([self._tiles(part) for part in in_parts(self.all)])
        counts = np.bincount(tiles, minlength=_TILES * _TILES)
        return np.argsort(tiles, kind="stable").astype(np.int32), np.r_[0, counts.cumsum()]

    def _tiles(self, places: Floats) -> NDArray[np.uint16]:
        """The tile that holds each place, or else is nearest to it. They are counted row by row."""
        column, row = (
            ((axis - low) * (_TILES / length)).clip(0, _TILES - 1).astype(np.uint16)
            for axis, (low, length) in zip(places.T, self._extents, strict=True)
        )
        tiles: NDArray[np.uint16] = row * np.uint16(_TILES) + column
        return tiles

    @cached_property
    def _extents(self) -> list[tuple[float, float]]:
        """Along x and along z, where the tiles start and the metres that they cover."""
        return [(axis.min(), max(np.ptp(axis), 1.0)) for axis in self.all.T]
