"""The map as a picture, for reports."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from mteqa.executor.drawing import Drawing, Mark
from mteqa.modules.mapper.boxes import footprint
from mteqa.modules.mapper.grid import CELL, OPEN, SOLID, WALL
from mteqa.modules.mapper.instances import PAINTS, REAL
from mteqa.modules.mapper.rooms import THRESHOLD
from mteqa.worlds.colors import COLORS

if TYPE_CHECKING:
    from mteqa.modules.mapper.atlas import Map

_TINTS = np.array(
    [
        *((196, 220, 240), (250, 214, 186), (196, 232, 206), (236, 206, 228), (244, 232, 178)),
        *((212, 204, 240), (184, 230, 230), (226, 210, 190), (240, 198, 198), (216, 230, 182)),
    ]
)
_NO_ROOM, _WALL, _THRESHOLD = (228, 228, 228), (50, 50, 56), (170, 150, 200)


def drawing_of(own: Map) -> Drawing:
    cells, (layout, types) = own.grid.cells, own.survey[:2]
    labels, kinds = (e.repeat(2, axis=0).repeat(2, axis=1) for e in (layout.labels, layout.kinds))
    tints = np.array([*_TINTS[types[:-1].argmax(axis=1) % len(_TINTS)], _NO_ROOM], np.uint8)
    image = np.dstack(
        [tints[labels], 255 * (cells[[OPEN, SOLID, WALL]] > 0).any(axis=0).astype(np.uint8)]
    )
    image[kinds == THRESHOLD, :3] = _THRESHOLD
    image[cells[SOLID] >= 2, :3] //= np.uint8(4)
    image[cells[SOLID] >= 2, :3] *= np.uint8(3)
    image[cells[WALL] >= 3, :3] = _WALL
    marks, paints = [], list(COLORS.values())
    for row, chances in zip(own.table, own.instances.chances, strict=False):
        if row[REAL] > 0.5:
            kind = int(chances[PAINTS:].argmax())
            name, sure = own.categories.names[kind], row[REAL] * chances[PAINTS + kind]
            marks.append(
                Mark(footprint(row), f"{name} {sure:.0%}", paints[chances[:PAINTS].argmax()])
            )
    for (area, _, x, z), chances in zip(layout.measures.tolist(), types, strict=False):
        label = f"{own.room_names.names[chances.argmax()]} {chances.max():.0%}"
        marks += [Mark(((x + own.grid.x, z + own.grid.z),), label)] * (area > 2.5)
    return Drawing(image, (own.grid.x, own.grid.z), CELL, tuple(marks))
