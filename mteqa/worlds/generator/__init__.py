"""Furnished homes from a seed: `generate_house(7)` is the house named "seed:7".

Every decision is made in whole millimetres and from `Random.random` alone, so a seed gives the
same house, bit for bit, on every machine.
"""

from __future__ import annotations

from random import Random

from attrs import evolve

from mteqa.errors import HouseError
from mteqa.worlds.generator.decor import decorate, draw_sun
from mteqa.worlds.generator.floor import HALF_WALL
from mteqa.worlds.generator.plan import Gap, Plan, draw_plan
from mteqa.worlds.generator.rooms import furnish
from mteqa.worlds.generator.sampling import between
from mteqa.worlds.house.annotations import House, Item, Opening

__all__ = ["generate_house"]

_TRIES = 50
"""Nearly every plan can be furnished, so this only keeps a broken recipe from looping for ever."""


def generate_house(seed: int) -> House:
    if seed < 0:
        # Random drops the sign, and two names for one house could leak between splits.
        raise HouseError(f"The seed of a house is 0 or more, not {seed}.")
    rng = Random(seed)
    for _ in range(_TRIES):
        plan = draw_plan(rng)
        if plan and (objects := _furnish_all(rng, plan)):
            return House(
                name=f"seed:{seed}",
                rooms=decorate(rng, plan.plots),
                objects=tuple(objects),
                openings=tuple(map(_opening, plan.gaps)),
                height=between(rng, 2450, 2850, 50) / 1000,
                wall_thickness=2 * HALF_WALL / 1000,
                sun=draw_sun(rng),
            )
    raise HouseError(f"No house could be made from seed {seed}. Use another seed.")


def _furnish_all(rng: Random, plan: Plan) -> list[Item] | None:
    objects: list[Item] = []
    for index, plot in enumerate(plan.plots):
        gaps = [
            gap if gap.rooms[0] == index else evolve(gap, edge=gap.edge.reversed())
            for gap in plan.gaps
            if index in gap.rooms
        ]
        items = furnish(rng, plot, gaps, index, len(objects))
        if items is None:
            return None
        objects += items
    return objects


def _opening(gap: Gap) -> Opening:
    x0, z0, x1, z1 = (value / 1000 for value in gap.edge.ahead(gap.edge.start, gap.edge.end, 0, 0))
    return Opening(gap.kind, (x0, z0), (x1, z1), gap.bottom / 1000, gap.top / 1000)
