"""Things in their states, as triangles."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from attrs import evolve

from mteqa.worlds.house.annotations import House, Item, Vector, place
from mteqa.worlds.house.catalog import BOARD, holds
from mteqa.worlds.rendering.house_mesh import Shapes
from mteqa.worlds.rendering.mesh import Mesh, join
from mteqa.worlds.rendering.shapes.sketch import ALL, DARK, LIGHT, PALE, WHITE, Sketch, middle
from mteqa.worlds.rendering.shapes.solids import BOX, PEG
from mteqa.worlds.simulators.things.kinds import (
    BOILED,
    COFFEE,
    COOKED,
    DIRTY,
    ON,
    OPEN,
    SLICED,
    WATER,
)
from mteqa.worlds.simulators.things.layout import Thing

_MUD, _BROWNED = (96, 104, 24), (104, 56, 22)
_WATER, _COFFEE, _GLOW, _STEAM = (96, 206, 250), (58, 30, 12), (255, 96, 32), (226, 232, 236)
_FLAME = (255, 240, 120)


def things_mesh(things: Sequence[Thing], house: House, shapes: Shapes) -> list[Mesh]:
    norm = float(np.linalg.norm(house.sun)) or 1.0
    sun = house.sun[0] / norm, house.sun[1] / norm, house.sun[2] / norm
    return [_thing_mesh(thing, shapes, sun, house.rooms[thing.item.room].light) for thing in things]


def _thing_mesh(thing: Thing, shapes: Shapes, sun: Vector, light: Vector) -> Mesh:
    item, sketch = thing.item, Sketch()
    if SLICED in thing.states:
        _piece(sketch, thing)
    elif OPEN in thing.states and holds(thing.kind) == "cupboard":
        _opened(sketch, item)
    parts = sketch.count
    mesh = sketch.mesh(sun, [light] * parts) if parts else shapes([item], sun, [light])
    colors = mesh.colors.astype(np.float64)
    if COOKED in thing.states:
        tint = _STEAM if BOILED in thing.states else _BROWNED
        colors = 0.4 * colors + 0.6 * np.array(tint)
    if DIRTY in thing.states:
        colors[np.arange(len(colors)) % 5 < 2] = _MUD
    meshes = [evolve(mesh, colors=colors.astype(np.uint8))]
    for box, color in _marks(thing):
        mark = Sketch()
        mark.begin(box, ())
        mark.fill(PEG if box.size[0] == box.size[2] else BOX)
        drawn = mark.mesh(sun, [light])
        meshes.append(evolve(drawn, colors=np.full_like(drawn.colors, color)))
    return join(meshes)


def _piece(sketch: Sketch, thing: Thing) -> None:
    sketch.begin(thing.item, ())
    if thing.kind == "egg":
        sketch.put(PEG, ALL, (0, 0.5), ALL, WHITE)
        sketch.column(PEG, 0.4, (0.5, 1), (0, 250, 190, 40))
    else:
        sketch.box(ALL, ALL, middle(0.8))
        sketch.box(middle(0.8), middle(0.8), ALL, PALE)


def _opened(sketch: Sketch, item: Item) -> None:
    """A carcass with shelves, and its door swung out."""
    sketch.begin(item, ())
    x, y, z = sketch.dx(BOARD), sketch.dy(BOARD), sketch.dz(BOARD)
    sketch.pair(BOX, (0, x), ALL, ALL)
    sketch.box(ALL, (1 - y, 1), ALL)
    sketch.box(ALL, ALL, (1 - z, 1), DARK)
    for level in sketch.levels():
        sketch.box((x, 1 - x), (max(0, level - y), level), (z, 1), PALE)
    width, height, depth = item.size
    leaf = min(width, 0.3)
    sketch.begin(
        _beside(item, ((BOARD - width) / 2, 0, -(depth + leaf) / 2), (BOARD, height, leaf)), ()
    )
    sketch.fill(BOX, LIGHT)


def _beside(item: Item, offset: Vector, size: Vector) -> Item:
    """A box in an item's own frame, which shows as a part of it."""
    [(x, z)] = place(((offset[0], offset[2]),), item.center[0], item.center[2], item.yaw)
    center = x, item.center[1] + offset[1], z
    return evolve(item, center=center, size=size, outline=None, parent=None)


def _marks(thing: Thing) -> list[tuple[Item, tuple[int, int, int]]]:
    """Unlit, so that a state looks the same everywhere."""
    item, marks = thing.item, []
    width, height, depth = item.size
    across = 0.72 * min(width, depth)
    for liquid, color in (WATER, _WATER), (COFFEE, _COFFEE):
        if liquid in thing.states and thing.kind == "house plant":
            marks.append((_beside(item, (0, 0.01 - height / 2, 0), (width, 0.02, width)), color))
        elif liquid in thing.states:
            marks.append((_beside(item, (0, height / 2, 0), (across, 0.024, across)), color))
    if ON in thing.states and thing.kind == "faucet":
        marks.append((_beside(item, (0, -0.08, -0.4 * depth), (0.025, height, 0.025)), _WATER))
    elif ON in thing.states and thing.kind in ("floor lamp", "desk lamp", "candle"):
        marks.append((_beside(item, (0, height / 2, 0), (across, 0.08, across)), _FLAME))
    elif ON in thing.states:
        strip = 0.6 * width, max(0.02, 0.08 * height), 0.012
        marks.append((_beside(item, (0, 0.42 * height, -depth / 2), strip), _GLOW))
    if OPEN in thing.states and holds(thing.kind) != "cupboard":
        marks.append((_beside(item, (0, height / 2, 0), (0.9 * width, 0.01, 0.8 * depth)), _STEAM))
    return marks
