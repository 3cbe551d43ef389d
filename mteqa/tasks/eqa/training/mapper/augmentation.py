"""Training houses made less alike, so that perception does not rest on the generator's habits.

The results are only ever drawn. Things in them may overlap, and doors may be blocked.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from random import Random

from attrs import evolve

from mteqa.worlds.generator.decor import draw_sun
from mteqa.worlds.house.annotations import House, Item, Room, Vector, place
from mteqa.worlds.house.catalog import CATALOG, draw_color, draw_size, holds, levels
from mteqa.worlds.house.colors import COLORS, Rgb

_HUNG = ("painting", "mirror", "wall clock")
_SMALL = [each.name for each in CATALOG.values() if max(each.largest) < 0.75]
_STANDING = [each.name for each in CATALOG.values() if 0.55 < max(each.largest) < 2.3]
_SMALL, _STANDING = ([n for n in names if n not in _HUNG] for names in (_SMALL, _STANDING))
_SMALL += ["house plant", "house plant", "house plant", "desk lamp", "vase"]
_ARM = 0.61


def varied(house: House, variety: float, rng: Random) -> House:
    """Always with new styles, colours and sun. With the chance `variety`, also with other sizes,
    kinds of object, angles, walls and floors."""
    strange = rng.random() < variety
    items = [
        evolve(
            item,
            style=rng.getrandbits(31),
            color=rng.choice(list(COLORS))
            if rng.random() < 0.25
            else draw_color(item.category, rng),
        )
        for item in house.objects
    ]
    house = evolve(house, sun=draw_sun(rng))
    if not strange:
        return evolve(house, objects=tuple(items))
    rooms = house.rooms
    if rng.random() < 0.7:
        lit = rng.random() < 0.4
        rooms = tuple(_repainted(room, lit, rng) for room in rooms)
        if rng.random() < 0.3:
            floor, flooring = rooms[0].floor_color, rooms[0].flooring
            rooms = tuple(evolve(room, floor_color=floor, flooring=flooring) for room in rooms)
    return evolve(
        house,
        rooms=rooms,
        objects=_reshaped(items, rng),
        height=house.height + rng.choice((0, rng.uniform(0, 2))),
        wall_thickness=rng.choice((0.0, house.wall_thickness)),
    )


def _paint(low: int, high: int, tint: int, rng: Random) -> Rgb:
    light = rng.uniform(low, high)
    red, green, blue = (min(255, max(0, round(light + rng.gauss(0, tint)))) for _ in range(3))
    return red, green, blue


def _repainted(room: Room, lit: bool, rng: Random) -> Room:
    wood = sorted(_paint(60, 205, 28, rng), reverse=True)
    return evolve(
        room,
        wall_color=_paint(110, 245, rng.choice((3, 25, 45)), rng),
        floor_color=(wood[0], wood[1], wood[2]) if rng.random() < 0.8 else _paint(60, 220, 15, rng),
        flooring=rng.choice(("planks", "planks", "tiles", "plain")),
        light=room.light if lit else (1.0, 1.0, 1.0),
    )


def _reshaped(items: Sequence[Item], rng: Random) -> tuple[Item, ...]:
    """Parents come before their children, which keep their place on them."""
    parents, changed = {item.parent for item in items}, list[Item]()
    for item in items:
        bottom, (x, _, z), yaw = item.bottom, item.center, item.yaw
        hung = item.parent is None and bottom > 0.05
        if item.id not in parents and not hung and rng.random() < 0.3:
            category = rng.choice(_STANDING if item.parent is None else _SMALL)
            item = evolve(item, category=category, size=draw_size(category, rng), levels=())
            item = evolve(item, color=draw_color(category, rng))
        if item.category in _HUNG and rng.random() < 0.25:
            category = rng.choice((*_HUNG, "television", "television", "television"))
            item = evolve(item, category=category, size=draw_size(category, rng))
            item, bottom = evolve(item, color=draw_color(category, rng)), rng.uniform(0.9, 1.75)
        size = _stretched(item.size, rng)
        if item.parent is not None:
            old, new = items[item.parent], changed[item.parent]
            [(u, v)] = place(((x - old.center[0], z - old.center[2]),), 0, 0, -old.yaw)
            scale = [a / b for a, b in zip(new.size, old.size, strict=True)]
            [(x, z)] = place(((u * scale[0], v * scale[2]),), new.center[0], new.center[2], new.yaw)
            bottom = new.bottom + (bottom - old.bottom) * scale[1]
            yaw += new.yaw - old.yaw
            if rng.random() < 0.4:
                yaw += rng.choice((90, 180, 270, rng.uniform(0, 360)))
        else:
            if item.category == "counter" and rng.random() < 0.6:
                size = rng.uniform(1.2, 3), size[1], rng.uniform(1.2, 2.5)
                item = evolve(item, outline=_with_arm(size, rng))
            # Its back stays where it was, at its wall.
            [(x, z)] = place(((0, (items[item.id].size[2] - size[2]) / 2),), x, z, yaw)
            if not hung and max(size[0], size[2]) < 1.2 and rng.random() < 0.3:
                yaw += rng.gauss(0, 30)
        own = tuple(each * size[1] / item.size[1] for each in levels(item))
        if item.id not in parents and holds(item.category) == "shelves" and rng.random() < 0.5:
            own = tuple(sorted(rng.uniform(0.02, 0.9) * size[1] for _ in range(rng.randint(1, 4))))
        center = x, bottom + size[1] / 2, z
        changed.append(evolve(item, center=center, size=size, yaw=yaw % 360, levels=own))
    return tuple(changed)


def _stretched(size: Vector, rng: Random) -> Vector:
    """Small things stray further than furniture does, and a round thing stays round."""
    spread = rng.choice((0.0, 0.12, 0.25)) * (1.3 if max(size) < 0.6 else 1.0)
    shared = rng.gauss(0, spread)
    factors = {side: math.exp(shared + rng.gauss(0, spread)) for side in size}
    return (
        size[0] * factors[size[0]],
        min(2.4, size[1] * factors[size[1]]),
        size[2] * factors[size[2]],
    )


def _with_arm(size: Vector, rng: Random) -> tuple[tuple[float, float], ...]:
    u, v, way = size[0] / 2, size[2] / 2, rng.choice((-1, 1))
    corners = (-u, v), (u, v), (u, -v), (u - _ARM, -v), (u - _ARM, v - _ARM), (-u, v - _ARM)
    return tuple((way * x, z) for x, z in corners)
