"""Guessing the depth of the pixels for which a camera gave none."""

from __future__ import annotations

import numpy as np
from numpy import float32 as f32
from numpy.typing import NDArray

from mteqa.modules.mapper.merging import Singles
from mteqa.modules.mapper.perception.patches import FARTHEST, Bytes
from mteqa.worlds.compiled import compiled, subroutine
from mteqa.worlds.optics import Optics, to_upright

_UNKNOWN = 4.0
"""Metres. What is assumed where no depth of a like colour is anywhere near."""
_CARRIED = (0.9 * np.exp(-np.arange(766) / 22) + 0.01).astype(np.float32)
"""For each difference in colour, the share of a depth's weight that passes to the next pixel."""


@compiled
def inverse_depth(rgb: Bytes, depth: Singles, optics: Optics) -> tuple[Singles, NDArray[np.bool_]]:
    """With every hole filled from the nearest pixels of a like colour; and where the holes were."""
    (height, width), missing = depth.shape, 0
    near, holes = np.empty((height, width), np.float32), np.empty((height, width), np.bool_)
    for row in range(height):
        for at in range(width):
            holes[row, at] = not depth[row, at] > f32(0.01)
            near[row, at] = f32(1) / min(depth[row, at], f32(FARTHEST))
            missing += holes[row, at]
    if not missing:
        return near, holes
    sums = np.empty((2, height, width), np.float32)  # Of weighted values, and of weights.
    for row in range(height):
        for at in range(width):
            sums[0, row, at] = f32(1e-12 / _UNKNOWN) if holes[row, at] else near[row, at]
            sums[1, row, at] = f32(1e-12) if holes[row, at] else f32(1)
    _spread(sums, rgb, holes)
    for row in range(height):
        for at in range(width):
            if holes[row, at]:
                ray = to_upright(optics, at + 0.5 - width / 2, height / 2 - row - 0.5, optics.focal)
                of_floor = -ray[1] / (optics.focal * optics.eye)
                near[row, at] = max(sums[0, row, at] / sums[1, row, at], of_floor)
    return near, holes


@subroutine
def _spread(sums: Singles, rgb: Bytes, holes: NDArray[np.bool_]) -> None:
    """Sweeps from each corner of the frame in turn, carrying the sums into the holes."""
    height, width = holes.shape
    for down, across in ((1, 1), (-1, -1), (1, -1), (-1, 1)):
        for line in range(height):
            row = line if down > 0 else height - 1 - line
            for place in range(width):
                at = place if across > 0 else width - 1 - place
                if not holes[row, at]:
                    continue
                for r, c in ((row - down, at), (row, at - across)):
                    if 0 <= r < height and 0 <= c < width:
                        apart = 0
                        for channel in range(3):
                            apart += abs(np.int64(rgb[r, c, channel]) - rgb[row, at, channel])
                        share = f32(0.5) * _CARRIED[apart]
                        sums[0, row, at] += share * sums[0, r, c]
                        sums[1, row, at] += share * sums[1, r, c]
