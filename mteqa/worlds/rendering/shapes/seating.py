"""What is sat or lain on."""

from __future__ import annotations

from mteqa.worlds.rendering.shapes.sketch import (
    ALL,
    BLACK,
    DARK,
    LIGHT,
    OWN,
    PALE,
    WHITE,
    Shape,
    Sketch,
    middle,
    split,
)
from mteqa.worlds.rendering.shapes.solids import (
    BARREL,
    BOX,
    CUSHION,
    CYLINDER,
    DRUM,
    LID,
    POST,
    PUFF,
    ROUNDED,
    SLAB,
    TAPERED_POST,
    lathe,
    prism,
)

_SEAT_CUSHION = prism((0, 0), (0, 0.7), (0.04, 1), (1, 1), (1, 0))
_BACK_CUSHION = prism((0, 0), (0.3, 0.85), (0.55, 1), (1, 1), (1, 0))
_ARCHED_BOARD = prism(
    (0, 0), (0, 0.78), (0.2, 0.94), (0.5, 1), (0.8, 0.94), (1, 0.78), (1, 0)
).turned()
_PAD = SLAB.along_z()
_BOLSTER = lathe((1, 0), (1, 0.75), (0.88, 1), (0.76, 0.85), (0.72, 0), section=ROUNDED)


def sofa(s: Sketch) -> None:
    seat = min(s.levels()[0], 0.85)
    foot = min(s.pick(0.0, 0.07, 0.15), seat * 0.3)
    arm, base = s.dx(s.pick(0.1, 0.16, 0.22), 0.17), foot + (seat - foot) * 0.55
    rest = seat + (1 - seat) * s.pick(0.35, 0.5, 0.65)
    if foot:
        s.legs(foot, 0.06, 0.03, TAPERED_POST)
    s.box((arm, 1 - arm), (foot, base), (0.03, 0.86), DARK)
    s.box((arm, 1 - arm), (foot, seat + (1 - seat) * 0.85), (0.86, 1))
    if s.pick(True, False, False):
        s.pair(BOX, (arm * 0.15, arm), (foot, rest - 0.08), (0.03, 0.99))
        s.pair(BARREL, (0, arm * 1.05), (rest - 0.18, rest), (0.02, 1))
    else:
        s.pair(CUSHION, (0, arm), (foot, rest), (0.02, 1))
    seats = min(4, max(1, round(s.width / s.pick(0.75, 0.95))))
    for x in split((arm, 1 - arm), seats, s.dx(0.005, 0.004)):
        s.put(_SEAT_CUSHION, x, (base, seat), (0, 0.86), LIGHT)
        s.put(_BACK_CUSHION, x, (seat, 1), (0.68, 0.9))


def chair(s: Sketch) -> None:
    seat = min(s.levels()[0], 0.8)
    under, thick = seat - min(s.dy(s.pick(0.035, 0.06)), seat / 2), s.pick(0.03, 0.045)
    post, deep = s.dx(thick), s.dz(thick)
    s.legs(under, thick, 0.01, s.pick(POST, TAPERED_POST))
    s.box(ALL, (under, seat), (0, 0.97))
    back, lean = (0.92 - deep, 0.92), 0.08
    kind = s.pick("solid", "ladder", "spindles", "pad")
    if kind == "solid":
        s.put(BOX, (0.03, 0.97), (seat, 1), back, LIGHT, lean)
        return
    s.pair(POST, (0.02, 0.02 + post), (seat, 0.95), back, OWN, lean)
    s.box(ALL, (0.76 if kind == "pad" else 0.9, 1), (0.97 - deep, 1), LIGHT)
    if kind == "ladder":
        s.box((0.05, 0.95), (0.5 * seat + 0.42, 0.5 * seat + 0.5), (0.96 - deep, 0.95))
    elif kind == "spindles":
        s.pair(POST, (0.3, 0.42), (seat, 0.92), (0.93 - deep, 0.91), OWN, lean)


def office_chair(s: Sketch) -> None:
    seat = min(s.levels()[0], 0.7)
    for x, z in (0.5, 0), (1, 0.36), (0.8, 1), (0.2, 1), (0, 0.36):
        s.rod((0.5, 0.1, 0.5), (x, 0.01, z), 0.04, DARK)
    s.column(POST, 0.08, (0.08, seat * 0.85), BLACK)
    s.put(SLAB, (0.06, 0.94), (seat * 0.82, seat), (0.02, 0.84))
    s.put(POST, middle(0.12), (seat * 0.85, seat + 0.15), (0.84, 0.9), DARK)
    s.put(_PAD, (0.12, 0.88), (seat + 0.06, 1), (0.74, 0.86), LIGHT, 0.1)
    if s.pick(True, True, False):
        s.pair(POST, (0.03, 0.08), (seat * 0.9, seat + 0.16), (0.5, 0.58), DARK)
        s.pair(BOX, (0, 0.11), (seat + 0.16, seat + 0.19), (0.2, 0.7))


def stool(s: Sketch) -> None:
    under = 1 - s.dy(s.pick(0.04, 0.08))
    s.put(s.pick(DRUM, SLAB), ALL, (under, 1), ALL)
    for x in 0, 1:
        for z in 0, 1:
            top = 0.27 + 0.46 * x, under + 0.01, 0.27 + 0.46 * z
            s.rod((0.1 + 0.8 * x, 0, 0.1 + 0.8 * z), top, 0.035, DARK)
    if s.pick(True, False):
        s.column(BOX, 0.68, (0.32, 0.36), DARK)


def bench(s: Sketch) -> None:
    under = 1 - s.dy(s.pick(0.05, 0.09))
    s.box(ALL, (under, 1), ALL)
    if s.pick(True, False):
        s.legs(under, 0.055, 0.03)
    else:
        s.pair(POST, (0.07, 0.07 + s.dx(0.05)), (0, under), (0.06, 0.94), DARK)
        s.box((0.08, 0.92), (0.3, 0.45), middle(0.1), DARK)


def ottoman(s: Sketch) -> None:
    foot = s.pick(0.1, 0.25)
    s.legs(foot, 0.05, 0.04, TAPERED_POST)
    s.box((0.02, 0.98), (foot, 0.7), (0.02, 0.98), DARK)
    s.box(ALL, (0.7, 1), ALL, LIGHT)


def bed(s: Sketch) -> None:
    levels = s.levels()
    head, post = s.dz(0.06, 0.05), s.dx(0.06)
    if s.height > 1.55 and levels[-1] - levels[0] > s.dy(0.7, 1):
        upper = min(level for level in levels if level - levels[0] > s.dy(0.7, 1))
        s.legs(1, 0.07, solid=BOX)
        for level in levels[0], upper:
            _bedding(s, max(0, level - s.dy(0.26)), level, head)
        s.box((post, 1 - post), (0.94, 0.98), (1 - head, 1))
        return
    top = levels[0]
    foot = top * s.pick(0.12, 0.25)
    s.legs(foot, 0.07, 0.02)
    _bedding(s, foot, top, head)
    kind = s.pick("plain", "arched", "posts")
    if kind == "posts":
        s.pair(BOX, (0, post), (0, 1), (1 - head, 1), DARK)
        s.box((post, 1 - post), (foot, 0.94), (1 - head * 0.8, 1 - head * 0.2))
    else:
        s.put(BOX if kind == "plain" else _ARCHED_BOARD, ALL, (foot, 1), (1 - head, 1), DARK)
    if s.pick(True, False):
        s.box(ALL, (foot, top + (1 - top) * 0.12), (0, head * 0.6), DARK)
    # Where the mattress is fitted to things that lie on it, pillows of its own would bury them.
    if not s.item.levels:
        for x in split((0.06, 0.94), 2 if s.width > 1.25 else 1, 0.03):
            s.put(PUFF, x, (top, min(1, top + s.dy(0.14))), (0.77, 0.96), PALE)


def _bedding(s: Sketch, foot: float, top: float, head: float) -> None:
    frame, fold = foot + (top - foot) * 0.45, s.pick(0.62, 0.68, 0.72)
    s.box((0.005, 0.995), (foot, frame), (0.005, 1 - head), DARK)
    s.box((0.03, 0.97), (frame, top), (fold, 1 - head), WHITE)
    s.box((0.015, 0.985), (frame, top), (0.02, fold - 0.08))
    s.box((0.01, 0.99), (frame, top), (fold - 0.08, fold), PALE)


def pillow(s: Sketch) -> None:
    s.fill(PUFF)


def dog_bed(s: Sketch) -> None:
    s.fill(_BOLSTER)
    s.put(s.pick(SLAB, CYLINDER), middle(0.88), (0, s.levels()[0]), middle(0.88), LIGHT)


def mat(s: Sketch) -> None:
    s.lengthwise()
    s.box(ALL, (0, 0.9), ALL, DARK)
    s.put(LID, middle(0.88), ALL, middle(s.pick(0.8, 0.95)))


SHAPES: dict[str, Shape] = {
    "sofa": sofa,
    "armchair": sofa,
    "chair": chair,
    "office chair": office_chair,
    "stool": stool,
    "bench": bench,
    "ottoman": ottoman,
    "bed": bed,
    "pillow": pillow,
    "dog bed": dog_bed,
    "yoga mat": mat,
}
