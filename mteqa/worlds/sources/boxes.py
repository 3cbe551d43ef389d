"""A scene of labelled boxes as a house of one room.

The floor plan keeps the scene's own origin. Only the height moves, so that the floor is at 0.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

from attrs import evolve

from mteqa.dsl.lexicon import singular
from mteqa.errors import HouseError
from mteqa.worlds.house.annotations import House, Item, Outline, Room, Vector, encloses
from mteqa.worlds.house.catalog import holds
from mteqa.worlds.house.room_types import type_shown
from mteqa.worlds.sources.box_files import UPS, Box, Scene
from mteqa.worlds.sources.resting import fit_to_children

_SHELL = ("wall", "floor", "ceiling")
"""These labels shape the room, and are not objects in it."""
_THINNEST, _LEVEL = 0.005, 1e-4
_WAY_ROUND = 0.5
"""Metres of floor beyond the outermost boxes, in a scene that has no walls."""
_SINKS_IN, _HOVERS = 0.2, 0.12
"""Metres by which a scanned box may start below or above the top of what it rests on."""


def house_of(scene: Scene, name: str) -> House:
    if not scene.boxes:
        raise HouseError(f"{name} has no objects, so nothing says where its room is.")
    # VSI-Bench lists some boxes twice.
    every = [_item(box, scene.up) for box in dict.fromkeys(scene.boxes)]
    floors = [item.center[1] for item in every if singular(item.category) == "floor"]
    level = min(floors) if floors else min(item.bottom for item in every)
    every = [
        evolve(box, center=(box.center[0], box.center[1] - level, box.center[2])) for box in every
    ]
    kept = (item for item in every if singular(item.category) not in _SHELL)
    items = _with_parents([evolve(item, id=at) for at, item in enumerate(kept)])
    has_walls = any(singular(item.category) == "wall" for item in every)
    room = Room(
        id=0,
        type=scene.room_type or type_shown(item.category for item in items) or "room",
        outline=_around(every, 0.05 if has_walls else _WAY_ROUND),
        estimated=True,
        floor_area=scene.floor_area,
    )
    height = max(2.6, *(item.top for item in every))
    return House(name, (room,), items, (), height, wall_thickness=0.0, complete=scene.complete)


def to_house_frame(vector: Sequence[float], up: str) -> Vector:
    x, y, z = (sum(a * b for a, b in zip(row, vector, strict=True)) for row in UPS[up])
    return x, y, z


def _item(box: Box, up: str) -> Item:
    halves = [
        to_house_frame([part * max(side, _THINNEST) / 2 for part in axis], up)
        for axis, side in zip(box.axes, box.size, strict=True)
    ]
    upright = max(halves, key=lambda half: abs(half[1]) / math.hypot(*half))
    along = max(
        (side for side in halves if side is not upright), key=lambda half: math.hypot(*half)
    )
    yaw = math.atan2(-along[2], along[0]) % math.pi
    sin, cos = math.sin(yaw), math.cos(yaw)
    # The upright box that holds the box. Its width is the longer side of its footprint.
    width, height, depth = (
        2 * sum(abs(half[0] * x + half[1] * y + half[2] * z) for half in halves)
        for x, y, z in ((cos, 0, -sin), (0, 1, 0), (sin, 0, cos))
    )
    is_tilted = math.hypot(upright[0], upright[2]) > _LEVEL * math.hypot(*upright)
    color = box.color or (box.rgb and _color_of(box.rgb))
    return Item(
        id=0,
        category=" ".join(box.label.lower().replace("_", " ").split()),
        room=0,
        center=to_house_frame(box.center, up),
        size=(width, height, depth),
        yaw=math.degrees(yaw),
        color=color or "gray",
        has_color=bool(color),
        axes=(halves[0], halves[1], halves[2]) if is_tilted else None,
    )


def _color_of(rgb: Vector) -> str:
    from mteqa.worlds.house.colors import COLORS
    from mteqa.worlds.house.pixel_colors import named_colors

    return list(COLORS)[int(named_colors([rgb])[0])]


def _around(items: Sequence[Item], margin: float) -> Outline:
    xs, zs = zip(*(corner for item in items for corner in item.footprint), strict=True)
    left, right, near, far = min(xs) - margin, max(xs) + margin, min(zs) - margin, max(zs) + margin
    return (left, near), (right, near), (right, far), (left, far)


def _with_parents(items: Sequence[Item]) -> tuple[Item, ...]:
    """Each rests on the smallest larger thing that could hold it."""
    by_size = sorted(items, key=lambda each: each.volume)
    return fit_to_children(
        [
            evolve(
                item,
                parent=next((holder.id for holder in by_size if _could_hold(holder, item)), None),
            )
            for item in items
        ]
    )


def _could_hold(holder: Item, item: Item) -> bool:
    """A scan misses legs and undersides, so boxes are held against each other loosely."""
    is_larger = holder.size[0] * holder.size[2] > item.size[0] * item.size[2]
    if not is_larger or holds(item.category) in ("seat", "bed", "toilet"):
        return False
    is_solid_top = holds(holder.category) in ("top", "stand", None)
    lowest = holder.top - _SINKS_IN if is_solid_top else holder.bottom + _SINKS_IN
    if not max(lowest, _SINKS_IN) < item.bottom < holder.top + _HOVERS:
        return False
    return encloses(holder.footprint, item.center[0], item.center[2])
