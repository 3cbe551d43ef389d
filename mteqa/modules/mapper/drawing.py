"""The map as a picture, for reports."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from mteqa.executor.drawing import Drawing, Mark
from mteqa.modules.mapper.boxes import footprint
from mteqa.modules.mapper.cells import CELL, OPEN, SOLID, WALL
from mteqa.modules.mapper.grid import Grid
from mteqa.modules.mapper.instances import PAINTS, REAL
from mteqa.modules.mapper.rooms import THRESHOLD, Layout
from mteqa.worlds.house.colors import COLORS

_TINTS = np.array(
    [
        (196, 220, 240),
        (250, 214, 186),
        (196, 232, 206),
        (236, 206, 228),
        (244, 232, 178),
        (212, 204, 240),
        (184, 230, 230),
        (226, 210, 190),
        (240, 198, 198),
        (216, 230, 182),
    ]
)
_NO_ROOM, _WALL, _THRESHOLD = (228, 228, 228), (50, 50, 56), (170, 150, 200)


def draw_map(
    grid: Grid,
    layout: Layout,
    types: NDArray[np.float64],
    room_names: tuple[str, ...],
    objects: Iterable[tuple[NDArray[np.float64], NDArray[np.float64]]],
    categories: tuple[str, ...],
) -> Drawing:
    """`types` has each room's chances by type. Each object is its row and its chances."""
    cells = grid.cells
    labels, kinds = (
        cells.repeat(2, axis=0).repeat(2, axis=1) for cells in (layout.labels, layout.kinds)
    )
    tints = np.array([*_TINTS[types[:-1].argmax(axis=1) % len(_TINTS)], _NO_ROOM], np.uint8)
    image = np.dstack(
        [tints[labels], 255 * (cells[[OPEN, SOLID, WALL]] > 0).any(axis=0).astype(np.uint8)]
    )
    image[kinds == THRESHOLD, :3] = _THRESHOLD
    image[cells[SOLID] >= 2, :3] //= np.uint8(4)
    image[cells[SOLID] >= 2, :3] *= np.uint8(3)
    image[cells[WALL] >= 3, :3] = _WALL
    marks, paints = [], list(COLORS.values())
    for row, chances in objects:
        if row[REAL] > 0.5:
            kind = int(chances[PAINTS:].argmax())
            name, sure = categories[kind], row[REAL] * chances[PAINTS + kind]
            marks.append(
                Mark(footprint(row), f"{name} {sure:.0%}", paints[chances[:PAINTS].argmax()])
            )
    for (area, _, x, z), chances in zip(layout.measures.tolist(), types, strict=False):
        label = f"{room_names[chances.argmax()]} {chances.max():.0%}"
        marks += [Mark(((x + grid.x, z + grid.z),), label)] * (area > 2.5)
    return Drawing(image, (grid.x, grid.z), CELL, tuple(marks))
