"""Designs of what real homes hold, and our generated houses do not."""

from __future__ import annotations

from random import Random

from mteqa.tasks.eqa.training.mapper.designs.furniture import Design
from mteqa.tasks.eqa.training.mapper.designs.randomised import SECOND, THIRD, RandomisedSketch
from mteqa.worlds.house.annotations import Vector
from mteqa.worlds.rendering.shapes.sketch import ALL, OWN, middle, split
from mteqa.worlds.rendering.shapes.solids import BALL, BOX, CIRCLE, DRUM, SQUARE, Solid, lathe


def _shade(s: RandomisedSketch) -> Solid:
    bottom, top = s.pick((1, 1), (1, s.between(0.1, 0.7)), (s.between(0.4, 0.8), 1))
    section = s.pick(CIRCLE, CIRCLE, SQUARE)
    return s.pick(BALL, *[lathe((0, 0), (bottom, 0), (top, 1), (0, 1), section=section)] * 3)


def rug(s: RandomisedSketch) -> None:
    solid = s.pick(BOX, BOX, BOX, DRUM)
    s.put(solid, ALL, (0, 0.8), ALL, s.pick(OWN, OWN, SECOND))
    inner = middle(s.between(0.8, 0.97))
    s.put(solid, inner, ALL, inner)


def curtain(s: RandomisedSketch) -> None:
    for number, x in enumerate(split(ALL, max(4, round(s.width / s.between(0.05, 0.14))))):
        s.put(DRUM, (max(0, x[0] - 0.02), x[1]), (0, 0.99), (0.4, 1) if number % 2 else (0, 0.6))
    s.box(ALL, (0.985, 1), middle(0.3), THIRD)


def radiator(s: RandomisedSketch) -> None:
    fins = max(5, round(s.width / s.between(0.04, 0.09)))
    for x in split(ALL, fins, s.between(0.1, 0.45) / fins):
        s.box(x, ALL, ALL)
    for y in [s.pick((0.04, 0.12), ALL), (0.88, 0.96)]:
        s.box(ALL, y, middle(0.5))


def ceiling_lamp(s: RandomisedSketch) -> None:
    top = min(1.0, s.width * s.between(0.4, 1.1) / s.height)
    s.put(_shade(s), ALL, (0, top), ALL)
    s.column(DRUM, s.dx(0.02), (top, 1), THIRD)
    s.column(DRUM, s.dx(0.1, 0.5), (0.95, 1), THIRD)


def wall_lamp(s: RandomisedSketch) -> None:
    s.put(_shade(s), ALL, (s.pick(0, 0.3), 1), (0, s.pick(0.8, 1)))
    s.box(middle(0.3), (0, 0.4), (0.4, 1), THIRD)


def range_hood(s: RandomisedSketch) -> None:
    rim, waist = s.between(0.05, 0.15), s.between(0.15, 0.5)
    s.box(ALL, (0, rim), ALL)
    s.put(lathe((0, 0), (1, 0), (0.4, 1), (0, 1), section=SQUARE), ALL, (rim, waist), ALL)
    s.box(middle(s.between(0.3, 0.45)), (rim, 1), (0.35, 1))


def shelf(s: RandomisedSketch) -> None:
    thick = s.dy(0.03, 1)
    for y in [(1 - thick, 1), (0, thick)][: 1 + (s.height > 0.25)]:
        s.box(ALL, y, ALL)
    s.pair(BOX, (0.1, 0.1 + s.dx(0.02)), ALL, (s.pick(0, 0.5), 1), s.pick(OWN, THIRD))


DESIGNS: dict[str, Design] = {
    design.__name__.replace("_", " "): design
    for design in (rug, curtain, radiator, ceiling_lamp, wall_lamp, range_hood, shelf)
}
SIZES: dict[str, tuple[Vector, Vector]] = {
    "rug": ((0.7, 0.005, 0.5), (3.0, 0.025, 2.2)),
    "curtain": ((0.3, 1.3, 0.06), (1.4, 2.3, 0.16)),
    "radiator": ((0.4, 0.4, 0.06), (1.6, 0.8, 0.18)),
    "ceiling lamp": ((0.2, 0.1, 0.2), (0.6, 0.9, 0.6)),
    "wall lamp": ((0.12, 0.15, 0.1), (0.35, 0.4, 0.28)),
    "range hood": ((0.55, 0.3, 0.4), (0.95, 0.9, 0.55)),
    "shelf": ((0.5, 0.03, 0.18), (1.4, 0.45, 0.32)),
}
"""The least and the greatest width, height and depth of each."""


def draw_household_size(category: str, rng: Random) -> Vector:
    width, height, depth = (rng.uniform(*ends) for ends in zip(*SIZES[category], strict=True))
    return width, height, width if category == "ceiling lamp" else depth
