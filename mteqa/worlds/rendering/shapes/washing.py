"""Plumbing, and what is used to wash and clean."""

from __future__ import annotations

from mteqa.worlds.rendering.shapes.kitchenware import vessel
from mteqa.worlds.rendering.shapes.sketch import (
    ALL,
    DARK,
    GLASS,
    LIGHT,
    OWN,
    PALE,
    SHADOW,
    STEEL,
    WHITE,
    Shape,
    Sketch,
    middle,
    split,
)
from mteqa.worlds.rendering.shapes.solids import (
    BOX,
    CONE,
    CUSHION,
    DISC,
    DOME,
    FACE,
    HEXAGON,
    OCTAGON,
    PEG,
    POST,
    PUFF,
    ROUNDED,
    SLAB,
    SQUARE,
    lathe,
)

_BOWL = lathe((0.62, 0), (0.55, 0.35), (0.95, 0.78), (1, 1))
_SEAT = lathe((1, 0), (1, 1), (0.68, 1), (0.4, -2), (0, -2))
_PEDESTAL = lathe((1, 0), (0.7, 0.2), (0.8, 1))
_FLASK = lathe((1, 0), (1, 0.7), (0.35, 1), (0, 1), section=HEXAGON)
_SACK = lathe((0.7, 0), (1, 0.22), (0.88, 0.58), (0.12, 0.85), (0.3, 1), (0, 0.96))
_BRISTLES = lathe((1, 0), (0.6, 1), (0, 1), section=SQUARE)
_IRONING_TOP = lathe(
    (0, 0),
    (1, 0),
    (1, 1),
    (0, 1),
    section=((1, -1), (1, 1), (-0.62, 1), (-1, 0.25), (-1, -0.25), (-0.62, -1)),
)
_RAISED_LID = SLAB.along_z()


def sink(s: Sketch) -> None:
    """A basin with a ledge for a faucet; on a cupboard or a pedestal, if its box is tall."""
    floor, under = 1 - s.dy(0.16, 0.8), 1 - s.dy(0.19, 1)
    s.box(middle(0.84), (under, floor), (0.08, 0.7), DARK)
    s.box(ALL, (under, 1), (0.7, 1), LIGHT)
    s.pair(BOX, (0, 0.08), (under, 1), (0.08, 0.7), LIGHT)
    s.box(ALL, (under, 1), (0, 0.08), LIGHT)
    s.put(DISC, middle(0.1), (floor, floor + s.dy(0.001)), (0.36, 0.46), STEEL)
    if s.height < 0.4:
        return
    in_kitchen = any(other.category in ("counter", "stove") for other in s.neighbours)
    if s.width < 0.76 and not in_kitchen and s.pick(True, False):
        s.put(_PEDESTAL, middle(0.5), (0, under), (0.35, 0.95))
        return
    s.put(POST, middle(0.96), (0, under), (0.06, 1), DARK)
    s.pair(FACE, (0.05, 0.49), (0.1, under - 0.02), (0.05, 1))
    s.pair(FACE, (0.42, 0.45), (under - 0.22, under - 0.1), (0.04, 1), STEEL)


def faucet(s: Sketch) -> None:
    stem = s.dx(0.035, 0.5)
    s.put(PEG, middle(stem), (0, 0.9), (0.72, 0.96))
    s.put(BOX, middle(stem), (0.84, 1), (0, 0.92), LIGHT)
    s.put(POST, middle(stem * 0.8), (0.68, 0.84), (0.02, 0.16))
    s.box(ALL, (0, 0.08), (0.68, 1), DARK)
    s.pair(BOX, (0, 0.2), (0.08, s.pick(0.22, 0.34)), (0.72, 0.96))


def toilet(s: Sketch) -> None:
    seat = s.dy(0.42, 0.55)
    s.put(_BOWL, middle(0.86), (0, seat - 0.04), (0, 0.74))
    s.put(_SEAT, middle(0.88), (seat - 0.04, seat), (0, 0.74), LIGHT)
    s.put(POST, middle(0.5), (0, seat), (0.55, 0.95), DARK)
    s.box(middle(0.94), (seat, 0.95), (0.74, 0.99))
    s.box(ALL, (0.95, 1), (0.72, 1), LIGHT)
    s.face((0.76, 0.9), (0.86, 0.89), 0.735, STEEL)
    if s.pick(True, False):
        s.put(_RAISED_LID, middle(0.76), (seat, 0.86), (0.69, 0.73), LIGHT)


def bathtub(s: Sketch) -> None:
    s.crosswise()
    s.fill(vessel(s, *s.pick((1.0, 0.86, SQUARE), (0.8, 0.88, ROUNDED), (1.0, 0.86, ROUNDED))))
    s.box((0.86, 0.99), (0.95, 1), middle(0.74))
    s.box((0.04, 0.14), (0.88, 0.98), middle(0.08), STEEL)


def shower(s: Sketch) -> None:
    s.box(ALL, (0, 0.05), ALL, LIGHT)
    s.box(ALL, (0.05, 1), (0.97, 1))
    s.pair(BOX, (0, 0.03), (0.05, 1), (0, 0.97))
    s.box((0.03, 0.97), (0.97, 1), (0, 0.03), STEEL)
    s.box(s.pick((0.03, 0.38), (0.62, 0.97)), (0.05, 0.97), (0.005, 0.025), GLASS)
    s.put(POST, middle(0.03), (0.45, 0.92), (0.93, 0.97), STEEL)
    s.box(middle(0.03), (0.91, 0.92), (0.6, 0.95), STEEL)
    s.put(CONE, middle(0.24), (0.87, 0.92), (0.48, 0.72), STEEL)
    s.box(middle(0.2), (0.45, 0.48), (0.9, 0.97), STEEL)


def plunger(s: Sketch) -> None:
    s.put(DOME, ALL, (0, 0.22), ALL)
    s.column(BOX, 0.16, (0.2, 1), s.pick(OWN, DARK))


def folded(s: Sketch) -> None:
    for layer, y in enumerate(split(ALL, s.pick(2, 3))):
        s.put(CUSHION, (0.03 * layer, 1), y, (0.02 * layer, 1), LIGHT if layer % 2 else OWN)


def towel(s: Sketch) -> None:
    if s.height < s.width:
        folded(s)
        return
    s.box(ALL, (0.95, 0.98), (0.3, 1), STEEL)
    s.box((0.06, 0.94), (0, 1), (0.55, 0.95), DARK)
    s.box((0.06, 0.94), (s.pick(0.15, 0.3), 1), (0, 0.55))


def towel_holder(s: Sketch) -> None:
    s.pair(BOX, (0, 0.07), (0, 0.04), ALL, DARK)
    s.pair(BOX, (0, 0.06), (0.04, 1), middle(0.16))
    for _, y in split((0.2, 0.99), s.pick(3, 4)):
        s.box((0.06, 0.94), (y - 0.04, y), middle(0.12))


def soap_bar(s: Sketch) -> None:
    s.fill(s.pick(PUFF, CUSHION))


def soap_bottle(s: Sketch) -> None:
    s.put(_FLASK, ALL, (0, 0.76), ALL)
    s.column(POST, 0.14, (0.76, 0.93), WHITE)
    s.box(middle(0.24), (0.93, 1), (0.05, 0.64), WHITE)


def spray_bottle(s: Sketch) -> None:
    s.put(_FLASK, ALL, (0, 0.8), (0.15, 1))
    s.box(middle(0.45), (0.84, 1), (0, 0.85), PALE)
    s.put(POST, middle(0.3), (0.78, 0.84), (0.45, 0.7), PALE)
    s.put(POST, middle(0.2), (0.68, 0.84), (0.12, 0.2), PALE, 0.14)


def tissue_box(s: Sketch) -> None:
    s.box(ALL, (0, 0.68), ALL)
    s.put(_BRISTLES, middle(0.4), (0.68, 1), middle(0.14), WHITE, s.pick(-0.15, 0.15))


def garbage_can(s: Sketch) -> None:
    section = s.pick(OCTAGON, ROUNDED, SQUARE)
    s.fill(vessel(s, s.pick(0.76, 0.9), 0.9, section))


def hamper(s: Sketch) -> None:
    s.fill(vessel(s, s.pick(0.85, 0.95), 0.9, ROUNDED))
    s.face(middle(0.3), (0.8, 0.88), 0, SHADOW)


def bucket(s: Sketch) -> None:
    s.fill(vessel(s, 0.72, 0.93))
    s.rod((0.02, 0.92, 0.5), (0.25, 0.62, 0.04), 0.012, STEEL)
    s.rod((0.98, 0.92, 0.5), (0.75, 0.62, 0.04), 0.012, STEEL)
    s.rod((0.25, 0.62, 0.03), (0.75, 0.62, 0.03), 0.02, STEEL)


def garbage_bag(s: Sketch) -> None:
    s.fill(_SACK)


def broom(s: Sketch) -> None:
    s.put(_BRISTLES, ALL, (0, s.pick(0.12, 0.2)), ALL)
    s.put(BOX, middle(s.dx(0.028)), (0.1, 1), middle(s.dz(0.028, 0.6)), DARK)


def ironing_board(s: Sketch) -> None:
    s.put(_IRONING_TOP, ALL, (0.94, 1), ALL)
    for foot, head in (0.2, 0.75), (0.85, 0.3):
        s.rod((foot, 0, 0.5), (head, 0.94, 0.5), 0.03, DARK)
        s.box((foot - 0.015, foot + 0.015), (0, 0.03), ALL, DARK)


SHAPES: dict[str, Shape] = {
    "sink": sink,
    "faucet": faucet,
    "toilet": toilet,
    "bathtub": bathtub,
    "shower": shower,
    "plunger": plunger,
    "towel": towel,
    "cloth": folded,
    "towel holder": towel_holder,
    "soap bar": soap_bar,
    "soap bottle": soap_bottle,
    "spray bottle": spray_bottle,
    "tissue box": tissue_box,
    "garbage can": garbage_can,
    "laundry hamper": hamper,
    "bucket": bucket,
    "garbage bag": garbage_bag,
    "broom": broom,
    "ironing board": ironing_board,
}
