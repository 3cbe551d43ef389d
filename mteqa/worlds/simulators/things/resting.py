"""Where a thing comes to rest when it is put on or in another."""

from __future__ import annotations

import math

import numpy as np
from attrs import evolve

from mteqa.worlds.house.annotations import Item, Point, place
from mteqa.worlds.house.resting_places import Surface, surfaces
from mteqa.worlds.simulators.things.kinds import HELD, lifts
from mteqa.worlds.simulators.things.layout import Layout, Thing
from mteqa.worlds.simulators.things.reach import gaps_to

_SPACING, _EYE = 0.08, 1.0


def _surface(base: Thing, inside: bool) -> Surface:
    height = base.item.size[1]
    if base.kind in ("toaster", "coffee machine"):
        level, ahead = (0.6 * height, 0) if base.kind == "toaster" else (0.1 * height, -0.2)
        return Surface(level, (-0.05, 0.05), (ahead * base.item.size[2],) * 2)
    own = surfaces(base.item)
    if base.kind == "sink":
        return own[1]
    if inside and (shelves := [each for each in own if each.enclosed]):
        return min(shelves, key=lambda each: abs(base.item.bottom + each.height - 0.8 * _EYE))
    return own[0] if own else Surface(height, (0, 0), (0, 0))


def rested(layout: Layout, thing: Thing, base: Thing, near: Point, inside: bool = False) -> Layout:
    """At the free spot nearest to a point; on top of the others, if there is none. What the thing
    bears goes with it."""
    surface, item = _surface(base, inside), thing.item
    radius = max(item.size[0], item.size[2]) / 2
    xs, zs = (
        np.linspace(low + margin, high - margin, 1 + int((high - low - 2 * margin) / _SPACING))
        for low, high in (surface.x, surface.z)
        for margin in [min(radius, (high - low) / 2)]
    )
    x, _, z = base.item.center
    spots = np.array(place(tuple((u, v) for u in xs for v in zs), x, z, base.item.yaw))
    level = base.item.bottom + surface.height
    others = [
        each.item
        for each in layout.on(base)
        if each.id != thing.id and each.item.enclosed == inside and each.item.top > level
    ]
    crowding = sum(
        ((radius - gaps_to(other, spots)).clip(0) for other in others), np.zeros(len(spots))
    )
    spot = spots[(100 * crowding + np.hypot(*(spots - near).T)).argmin()]
    beneath = [
        other.top
        for other in others
        if lifts(other.category) and gaps_to(other, spot[None])[0] == 0
    ]
    bottom = level if base.kind == "toaster" else max([level, *beneath])
    center = round(float(spot[0]), 3), bottom + item.size[1] / 2, round(float(spot[1]), 3)
    moved = evolve(item, center=center, room=base.item.room, parent=base.id, enclosed=inside)
    riders = (
        evolve(rider, item=_shifted(rider.item, item, moved)) for rider in layout.within(thing)
    )
    return layout.having(evolve(thing.but(lost=[HELD]), item=moved), *riders)


def _shifted(item: Item, before: Item, after: Item) -> Item:
    x, y, z = map(
        math.fsum,
        zip(item.center, after.center, (-coordinate for coordinate in before.center), strict=True),
    )
    return evolve(item, center=(x, y, z), room=after.room)
