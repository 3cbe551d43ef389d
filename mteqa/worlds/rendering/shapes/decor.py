"""Lamps, ornaments and personal things."""

from __future__ import annotations

from mteqa.worlds.rendering.shapes.kitchenware import vessel
from mteqa.worlds.rendering.shapes.sketch import (
    ALL,
    BLACK,
    DARK,
    GLASS,
    GLOW,
    LIGHT,
    OWN,
    PALE,
    SHADOW,
    STEEL,
    WHITE,
    WOOD,
    Paint,
    Shape,
    Sketch,
    middle,
    split,
)
from mteqa.worlds.rendering.shapes.solids import (
    BALL,
    BARREL,
    BEAD,
    BOX,
    CONE,
    CUSHION,
    CYLINDER,
    DIAL,
    DISC,
    DOME,
    HEXAGON,
    PEG,
    POST,
    SLAB,
    SQUARE,
    lathe,
)

_SHADES = (
    lathe((0, 0), (1, 0), (0.55, 1), (0, 1)),
    lathe((0, 0), (1, 0), (0.92, 1), (0, 1)),
    lathe((0, 0), (1, 0), (0.7, 1), (0, 1), section=SQUARE),
    DOME,
)
_VASES = (
    lathe((0.55, 0), (1, 0.35), (0.4, 0.8), (0.6, 1), (0, 0.85)),
    lathe((0.5, 0), (1, 0.7), (0.55, 1), (0, 0.85)),
    lathe((0.8, 0), (1, 0.2), (0.3, 0.65), (0.34, 1), (0, 0.9)),
)
_FLOWER_POT = lathe((0.7, 0), (1, 1), (0, 0.9), section=HEXAGON)
_BLADE = lathe((0, 0), (1, 0.55), (0, 1), section=((1, 0), (-1, 0.5), (-1, -0.5)))
_ROBE = lathe((0.9, 0), (0.55, 0.55), (1, 0.88), (0, 1), section=HEXAGON)
_OVAL = SLAB.along_z()
_NIB = lathe((1, 0), (0, 1), section=SQUARE).facing_front()
_CLAY: Paint = (0.25, 130, 76, 52)
_ACCENTS: tuple[Paint, ...] = (PALE, SHADOW, (0.4, 150, 120, 30), (0.4, 20, 70, 120))
_PEAK = lathe((1, 1), (0, 1), section=((1, -1), (0, 1), (-1, -1))).facing_front()


def lamp(s: Sketch) -> None:
    tall = s.height > 1
    shade = s.pick(0.72, 0.8) if tall else s.pick(0.45, 0.58)
    s.put(s.pick(*_SHADES), ALL, (shade, 1), ALL)
    if tall and s.pick(True, False, False):
        for x, z in (0.5, 0.05), (0.1, 0.8), (0.9, 0.8):
            s.rod((x, 0, z), (0.5, shade, 0.5), 0.025, DARK)
    elif not tall and s.pick(True, False):
        s.column(_VASES[0], 0.5, (0, shade), DARK)
    else:
        s.column(PEG, 0.62, (0, s.dy(0.03)), DARK)
        s.column(POST, s.dx(0.025), (0, shade), DARK)


def candle(s: Sketch) -> None:
    s.put(PEG, ALL, (0, 0.08), ALL, DARK)
    s.column(PEG, s.pick(0.5, 0.85), (0.08, 0.84))
    s.column(CONE, 0.24, (0.85, 1), GLOW)


def house_plant(s: Sketch) -> None:
    """The named colour is that of its leaves."""
    pot = s.pick(0.2, 0.26)
    s.column(_FLOWER_POT, 0.46, (0, pot), _CLAY)
    kind = s.pick("leaves", "leaves", "bush", "tree")
    if kind == "leaves":
        thick = 0.3 * min(s.width, s.depth)
        tips = (0, 0.6, 0.4), (1, 0.66, 0.6), (0.6, 0.58, 0), (0.4, 0.7, 1), (0.5, 1, 0.5)
        more = (0.16, 0.9, 0.2), (0.86, 0.86, 0.22), (0.8, 0.92, 0.82), (0.18, 0.84, 0.8)
        for at, tip in enumerate(tips + more):
            s.rod((0.5, pot * 0.8, 0.5), tip, thick, (OWN, LIGHT, DARK)[at % 3], _BLADE)
    elif kind == "bush":
        s.put(BEAD, (0, 0.7), (pot * 0.8, 0.76), (0, 0.72))
        s.put(BEAD, (0.36, 1), (pot * 0.9, 0.82), (0.3, 1), DARK)
        s.put(BEAD, (0.2, 0.8), (0.52, 1), (0.18, 0.8), LIGHT)
    else:
        s.column(POST, 0.06, (pot * 0.8, 0.5), WOOD)
        s.put(BALL, ALL, (0.38, 1), ALL)


def vase(s: Sketch) -> None:
    s.fill(s.pick(*_VASES))


def statue(s: Sketch) -> None:
    s.box(ALL, (0, 0.12), ALL, DARK)
    s.column(_ROBE, 0.66, (0.12, 0.82))
    s.column(BEAD, 0.44, (0.8, 1), LIGHT)
    s.rod((0.7, 0.72, 0.5), (0.95, s.pick(0.45, 0.95), 0.4), 0.14 * s.width)


def painting(s: Sketch) -> None:
    x, y = 1 - 2 * s.dx(0.03), 1 - 2 * s.dy(0.03)
    s.box(ALL, ALL, (0.3, 1))
    s.face(ALL, ALL, 0.24, s.pick(WOOD, BLACK, WHITE, SHADOW))
    s.face(middle(x), middle(y), 0.16)
    accent, left = s.pick(*_ACCENTS), s.pick(0.16, 0.36, 0.58)
    kind = s.pick("landscape", "blocks", "portrait")
    if kind == "landscape":
        s.face(middle(x), (0.5 - y / 2, 0.36), 0.08, DARK)
        s.put(_PEAK, (0.2, 0.8), (0.36, 0.66), (0.08, 1), SHADOW)
        s.put(DIAL, (left, left + 0.14), (0.68, 0.84), ALL, GLOW)
    elif kind == "blocks":
        s.face((left, left + 0.26), (0.2, 0.62), 0.08, accent)
        s.face((0.76 - left, 0.98 - left), (0.52, 0.8), 0, PALE)
    else:
        s.put(_PEAK, middle(0.5), (0.5 - y / 2, 0.6), (0.08, 1), accent)
        s.put(DIAL, middle(0.24), (0.48, 0.78), ALL, PALE)


def mirror(s: Sketch) -> None:
    s.put(s.pick(BOX, _OVAL), ALL, ALL, (0.2, 1))
    s.face(middle(0.72), middle(0.76), 0.1, GLASS)
    s.face((0.6, 0.67), (0.3, 0.8), 0, PALE)


def piano(s: Sketch) -> None:
    s.box(ALL, (0, 0.97), (0.45, 1))
    s.box(ALL, (0.97, 1), (0.4, 1), LIGHT)
    s.box(ALL, (0.5, 0.58), (0, 0.45))
    s.box(middle(0.92), (0.58, 0.6), (0.02, 0.32), WHITE)
    for x in split(middle(0.9), 12, 0.022):
        s.lid(x, 0.605, (0.14, 0.32), BLACK)
    s.pair(POST, (0.01, 0.06), (0, 0.5), (0.04, 0.16), DARK)
    s.face(middle(0.3), (0.68, 0.86), 0.44, s.pick(WHITE, DARK))


def guitar(s: Sketch) -> None:
    s.put(BARREL, ALL, (0, 0.34), (0.1, 1))
    s.put(BARREL, middle(0.76), (0.24, 0.52), (0.12, 0.98))
    s.put(DIAL, middle(0.26), (0.3, 0.39), (0.06, 1), BLACK)
    s.box(middle(0.13), (0.42, 0.9), (0, 0.35), DARK)
    s.box(middle(0.22), (0.88, 1), (0.1, 0.4))


def book(s: Sketch) -> None:
    s.box(ALL, (0, 0.3), ALL)
    s.put(POST, (0.03, 0.9), (0.3, 0.7), middle(0.96), WHITE)
    s.put(POST, (0.9, 1), (0.3, 0.7), ALL)
    s.box(ALL, (0.7, 0.98), ALL)
    s.lid(middle(0.55), 1, (s.pick(0.55, 0.7), 0.82), PALE)


def newspaper(s: Sketch) -> None:
    s.box(ALL, (0, 0.95), ALL)
    s.lid(middle(0.84), 1, (0.76, 0.9), SHADOW)
    for x in split(middle(0.9), 3, 0.03):
        s.lid(x, 1, (0.1, 0.68), DARK)


def pen(s: Sketch) -> None:
    s.lengthwise()
    s.box(ALL, ALL, (0.12, 1))
    s.put(_NIB, ALL, ALL, (0, 0.12), PALE if s.item.category == "pencil" else DARK)


def credit_card(s: Sketch) -> None:
    s.box(ALL, (0, 0.8), ALL)
    s.lid((0.7, 0.86), 1, (0.42, 0.64), GLOW)


def key_chain(s: Sketch) -> None:
    s.put(PEG, (0, 0.4), ALL, ALL)
    for z in (0.1, 0.35), (0.6, 0.85):
        s.box((0.35, 1.1 - z[0] / 2), (0, 0.6), z, LIGHT)


def cd(s: Sketch) -> None:
    s.put(CYLINDER, ALL, (0, 0.8), ALL)
    s.column(DISC, 0.25, ALL, SHADOW)


def watch(s: Sketch) -> None:
    s.lengthwise()
    s.box(middle(0.5), (0, 0.5), ALL, DARK)
    s.put(PEG, ALL, (0, 0.96), middle(0.6))
    s.put(DISC, middle(0.55), ALL, middle(0.34), WHITE)


def teddy_bear(s: Sketch) -> None:
    s.put(BEAD, middle(0.62), (0, 0.64), (0.25, 1))
    s.put(BEAD, middle(0.54), (0.54, 0.96), (0.24, 0.9), LIGHT)
    s.pair(BOX, (0.22, 0.36), (0.86, 1), (0.5, 0.62), DARK)
    s.pair(CUSHION, (0.1, 0.36), (0, 0.2), (0, 0.55), DARK)
    s.pair(CUSHION, (0, 0.22), (0.32, 0.5), (0.3, 0.7), DARK)
    s.box(middle(0.16), (0.66, 0.75), (0.14, 0.3), PALE)
    for x in (0.38, 0.43), (0.57, 0.62):
        s.face(x, (0.78, 0.83), 0.23, BLACK)


def boots(s: Sketch) -> None:
    s.pair(BOX, (0, 0.44), (0, 0.06), ALL, SHADOW)
    s.pair(CUSHION, (0, 0.44), (0.06, 0.3), (0, 0.7))
    s.pair(PEG, (0, 0.44), (0.06, 1), (0.5, 1))


def backpack(s: Sketch) -> None:
    s.put(_OVAL, ALL, (0, 0.93), (0.25, 0.92))
    s.put(CUSHION, middle(0.7), (0.08, s.pick(0.45, 0.55)), (0, 0.3), LIGHT)
    s.pair(BOX, (0.2, 0.34), (0.1, 0.85), (0.92, 1), DARK)
    s.box(middle(0.3), (0.93, 1), (0.6, 0.7), DARK)


def suitcase(s: Sketch) -> None:
    s.put(s.pick(_OVAL, BOX), ALL, (0.04, 0.84), (0.02, 1))
    s.pair(BOX, (0.15, 0.25), (0, 0.05), middle(0.7), BLACK)
    s.pair(POST, (0.32, 0.36), (0.84, 0.97), (0.8, 0.88), STEEL)
    s.box(middle(0.4), (0.97, 1), (0.78, 0.9), DARK)
    for x in split(middle(0.7), 3, 0.08):
        s.face(x, (0.14, 0.74), 0, DARK)


def carton(s: Sketch) -> None:
    s.fill(vessel(s, 1, 0.95, SQUARE))


def anything(s: Sketch) -> None:
    """For a category that has no shape of its own. Its proportions suggest one."""
    if s.depth < 0.08 and min(s.width, s.height) > 0.25:
        painting(s)
    elif s.height < 0.06:
        s.box(ALL, (0, 0.6), ALL, DARK)
        s.column(BOX, 0.92, (0.6, 1))
    else:
        solid = BOX if max(s.width, s.depth) > 0.5 else s.pick(BOX, SLAB)
        s.put(solid, ALL, (0, 0.12), ALL, DARK)
        s.column(solid, 0.9, (0.12, 0.9))
        s.put(solid, ALL, (0.9, 1), ALL, LIGHT)


SHAPES: dict[str, Shape] = {
    "floor lamp": lamp,
    "desk lamp": lamp,
    "candle": candle,
    "house plant": house_plant,
    "vase": vase,
    "statue": statue,
    "painting": painting,
    "mirror": mirror,
    "piano": piano,
    "guitar": guitar,
    "book": book,
    "newspaper": newspaper,
    "pen": pen,
    "pencil": pen,
    "credit card": credit_card,
    "key chain": key_chain,
    "cd": cd,
    "watch": watch,
    "teddy bear": teddy_bear,
    "boots": boots,
    "backpack": backpack,
    "suitcase": suitcase,
    "box": carton,
}
