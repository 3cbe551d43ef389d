"""Paint, flooring and light. A house has one scheme, from which its rooms depart a little."""

from __future__ import annotations

from random import Random
from typing import Literal

from mteqa.worlds.generator.layout import Plot
from mteqa.worlds.generator.sampling import between, chance, pick
from mteqa.worlds.house.annotations import Room, Vector
from mteqa.worlds.house.colors import Rgb

_NEUTRALS = ((232, 228, 218), (226, 216, 196), (214, 214, 212), (236, 226, 204), (208, 200, 188))
_ACCENTS = (
    (184, 204, 216), (188, 206, 184), (226, 200, 184), (232, 216, 164), (204, 192, 212),
    (160, 184, 188), (214, 176, 160), (168, 176, 192),
)  # fmt: skip
_WOODS = ((190, 156, 112), (164, 122, 84), (208, 182, 140), (132, 98, 72), (170, 156, 138))
_TILES = ((212, 210, 202), (176, 180, 184), (200, 184, 160), (178, 128, 102), (150, 166, 172))
_CARPETS = ((186, 176, 160), (150, 152, 158), (136, 148, 164), (160, 164, 140), (172, 148, 140))
_CONCRETE = (158, 158, 154)


def _near(rng: Random, color: Rgb) -> Rgb:
    shade = between(rng, -8, 8)
    red, green, blue = (value + shade + between(rng, -3, 3) for value in color)
    return red, green, blue


def decorate(rng: Random, plots: list[Plot]) -> tuple[Room, ...]:
    paint, wood, carpet = (_near(rng, pick(rng, each)) for each in (_NEUTRALS, _WOODS, _CARPETS))
    brightness, warmth = between(rng, 90, 102), between(rng, -3, 6)
    rooms = []
    for index, plot in enumerate(plots):
        flooring: Literal["plain", "planks", "tiles"] = "planks"
        floor = wood
        if plot.type == "garage":
            flooring, floor = "plain", _near(rng, _CONCRETE)
        elif plot.type in ("bathroom", "laundry room", "kitchen"):
            if plot.type != "kitchen" or chance(rng, 0.65):
                flooring, floor = "tiles", _near(rng, pick(rng, _TILES))
        elif plot.type in ("bedroom", "office", "gym") and chance(rng, 0.45):
            flooring, floor = "plain", carpet
        walls = _near(rng, pick(rng, _ACCENTS)) if chance(rng, 0.45) else paint
        level = brightness + between(rng, -4, 3)
        light = (level / 100, (level - warmth // 2) / 100, (level - warmth) / 100)
        outline = tuple((x / 1000, z / 1000) for x, z in plot.corners())
        rooms.append(Room(index, plot.type, outline, walls, floor, flooring, light))
    return tuple(rooms)


def draw_sun(rng: Random) -> Vector:
    """Never along a diagonal, where two walls that meet would get the same shade."""
    strong, weak = between(rng, 45, 65) / 100, between(rng, 15, 30) / 100
    x, z = pick(rng, ((strong, weak), (weak, strong)))
    return x * pick(rng, (-1, 1)), between(rng, 65, 90) / 100, z * pick(rng, (-1, 1))
