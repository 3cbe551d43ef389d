"""Vessels, cutlery and food."""

from __future__ import annotations

from functools import lru_cache

from mteqa.worlds.rendering.shapes.sketch import (
    ALL,
    DARK,
    LEAF,
    LIGHT,
    PALE,
    STEEL,
    WOOD,
    Shape,
    Sketch,
    middle,
    split,
)
from mteqa.worlds.rendering.shapes.solids import (
    BALL,
    BEAD,
    BOX,
    CONE,
    HEXAGON,
    OCTAGON,
    PEG,
    POST,
    ROUNDED,
    Pairs,
    Solid,
    hollow,
    lathe,
    prism,
)

_CUPS = hollow(1, 0.85, 0.15, HEXAGON), hollow(0.7, 0.88, 0.15, HEXAGON)
_BOTTLES = (
    lathe((1, 0), (1, 0.55), (0.36, 0.74), (0.34, 1), (0, 1), section=HEXAGON),
    lathe((1, 0), (1, 0.4), (0.32, 0.82), (0.34, 1), (0, 1), section=HEXAGON),
)
_SHAKERS = (
    lathe((1, 0), (0.7, 1), section=HEXAGON),
    lathe((1, 0), (0.6, 0.55), (0.7, 1), section=HEXAGON),
)
_CAP = lathe((1, 0), (0.7, 1), (0, 1), section=HEXAGON)
_EGG = lathe((0, 0), (0.8, 0.13), (1, 0.42), (0.66, 0.83), (0, 1), section=HEXAGON)
_APPLE = lathe((0, 0), (0.55, 0), (1, 0.5), (0.8, 0.94), (0.3, 1), (0, 0.9), section=HEXAGON)
_TUBER = lathe((0, 0), (0.8, 0.16), (1, 0.55), (0.7, 0.88), (0, 1), section=HEXAGON).along_z()
_LOAVES = (
    prism((0.06, 0), (0, 0.68), (0.2, 0.95), (0.5, 1), (0.8, 0.95), (1, 0.68), (0.94, 0)).turned(),
    lathe((0.9, 0), (1, 0.35), (0.7, 0.85), (0, 1), section=ROUNDED),
)
_OUTER_LEAVES = lathe((0.4, 0), (0.9, 0.25), (1, 0.65), (0.6, 0.4), section=HEXAGON)
_BLADE = lathe((1, 0), (1, 1), (0, 1), section=((1, 1), (-1, 1), (-1, -1), (0.6, -0.5)))
_BAR = POST.along_x()
_LABEL = lathe((1, 0), (1, 1), section=HEXAGON)
_ROLL = lathe((1, 0), (1, 1), (0, 1))
_CORE = lathe((1, 1), (0, 1), section=HEXAGON)


@lru_cache(maxsize=256)
def _vessel(base: float, rim: float, floor: float, section: Pairs) -> Solid:
    return hollow(base, rim, floor, section)


def vessel(s: Sketch, base: float, rim: float, section: Pairs = OCTAGON) -> Solid:
    """An open vessel whose floor is at the object's first level."""
    return _vessel(base, rim, round(min(s.levels()[0], 0.9), 3), section)


def plate(s: Sketch) -> None:
    s.fill(vessel(s, 0.6, s.pick(0.8, 0.95)))


def bowl(s: Sketch) -> None:
    s.fill(vessel(s, s.pick(0.58, 0.7), 0.93))


def pot(s: Sketch) -> None:
    s.put(vessel(s, s.pick(0.9, 1), 0.93), (0.11, 0.89), ALL, ALL)
    s.pair(BOX, (0, 0.14), (0.76, 0.86), middle(0.3), DARK)


def pan(s: Sketch) -> None:
    s.put(vessel(s, s.pick(0.8, 0.9), 0.95), ALL, ALL, (0.4, 1))
    s.box(middle(0.12), (0.6, 0.94), (0, 0.42), DARK)


def cup(s: Sketch) -> None:
    s.fill(s.pick(*_CUPS))


def mug(s: Sketch) -> None:
    s.put(_CUPS[0], (0, 0.74), ALL, ALL)
    s.box((0.92, 1), (0.22, 0.84), middle(0.16))
    for y in (0.22, 0.34), (0.72, 0.84):
        s.put(_BAR, (0.7, 0.92), y, middle(0.16))


def bottle(s: Sketch) -> None:
    s.column(s.pick(*_BOTTLES), 0.98, ALL)
    s.put(_LABEL, ALL, (0.16, 0.36), ALL, PALE)


def shaker(s: Sketch) -> None:
    s.put(s.pick(*_SHAKERS), ALL, (0, 0.82), ALL)
    s.column(_CAP, 0.7, (0.82, 1), STEEL)


def cutting_board(s: Sketch) -> None:
    s.fill(BOX)


def knife(s: Sketch) -> None:
    s.lengthwise()
    s.put(_BLADE, ALL, (0, 0.6), (0, 0.6), LIGHT)
    s.box((0, 0.7), ALL, (0.6, 1), DARK)


def fork(s: Sketch) -> None:
    s.lengthwise()
    s.box(middle(0.4), ALL, (0.32, 1))
    s.box(ALL, (0, 0.7), (0.2, 0.32))
    for x in split((-0.06, 1.06), 3, 0.06):
        s.lid(x, 0.7, (0, 0.2))


def spoon(s: Sketch) -> None:
    s.lengthwise()
    s.put(_CUPS[1], ALL, (0, 0.8), (0, 0.3))
    s.box(middle(0.26), (0.55, 1), (0.28, 1))


def spatula(s: Sketch) -> None:
    s.lengthwise()
    s.box(ALL, (0, 0.4), (0, 0.32))
    s.box(middle(0.28), (0.3, 1), (0.3, 1), DARK)


def sponge(s: Sketch) -> None:
    s.box(ALL, (0, 0.75), ALL)
    s.box(ALL, (0.75, 1), ALL, DARK)


def roll(s: Sketch) -> None:
    s.put(s.pick(PEG, _ROLL), ALL, (0, 0.99), ALL)
    s.column(_CORE, 0.3, ALL, WOOD)


def apple(s: Sketch) -> None:
    s.put(_APPLE, ALL, (0, 0.88), ALL)
    s.column(POST, 0.06, (0.78, 1), WOOD)


def tomato(s: Sketch) -> None:
    s.put(BALL, ALL, (0, 0.95), ALL)
    s.column(CONE, 0.36, (0.88, 1), LEAF)


def egg(s: Sketch) -> None:
    s.fill(_EGG)


def potato(s: Sketch) -> None:
    s.lengthwise()
    s.fill(_TUBER)


def lettuce(s: Sketch) -> None:
    s.column(BEAD, 0.8, (0.05, 1), LIGHT)
    s.fill(_OUTER_LEAVES)


def bread(s: Sketch) -> None:
    s.lengthwise()
    s.fill(s.pick(*_LOAVES))


SHAPES: dict[str, Shape] = {
    "plate": plate,
    "bowl": bowl,
    "pot": pot,
    "pan": pan,
    "cup": cup,
    "mug": mug,
    "bottle": bottle,
    "wine bottle": bottle,
    "salt shaker": shaker,
    "pepper shaker": shaker,
    "cutting board": cutting_board,
    "knife": knife,
    "butter knife": knife,
    "fork": fork,
    "spoon": spoon,
    "ladle": spoon,
    "spatula": spatula,
    "dish sponge": sponge,
    "paper towel roll": roll,
    "toilet paper": roll,
    "apple": apple,
    "tomato": tomato,
    "egg": egg,
    "potato": potato,
    "lettuce": lettuce,
    "bread": bread,
}
