"""What is kept in a gym or a garage."""

from __future__ import annotations

from mteqa.worlds.rendering.shapes.sketch import (
    ALL,
    BLACK,
    DARK,
    GLOW,
    LIGHT,
    OWN,
    STEEL,
    Shape,
    Sketch,
    middle,
    split,
)
from mteqa.worlds.rendering.shapes.solids import (
    BOX,
    CIRCLE,
    CUSHION,
    DISC,
    FACE,
    HEXAGON,
    PEG,
    POST,
    RING,
    ROLLER,
    lathe,
    prism,
)

_BAT = lathe((0.6, 0), (0.35, 0.04), (0.4, 0.35), (1, 0.7), (1, 0.97), (0, 1), section=HEXAGON)
_LYING_BAT = _BAT.along_z()
_GLOBE = lathe(
    (0, 0), (0.55, 0.08), (0.92, 0.3), (1, 0.48), (1, 0.52), (0.92, 0.7), (0.55, 0.92), (0, 1)
)
_SEAM = lathe((1, 0), (1, 1))
_WEIGHT = PEG.along_z()
_WHEEL = RING.along_x()
_TYRE = lathe((0, 0), (1, 0), (1, 1), (0, 1), section=CIRCLE).along_x()
_BODY = prism((0.01, 0), (0, 0.6), (0.04, 0.85), (0.28, 1), (0.97, 1), (1, 0.6), (0.99, 0))
_CABIN = prism((0, 0), (0.24, 1), (0.84, 1), (1, 0))


def baseball_bat(s: Sketch) -> None:
    s.lengthwise()
    s.fill(_BAT if s.height > s.depth else _LYING_BAT)


def basketball(s: Sketch) -> None:
    s.column(_GLOBE, 0.99, ALL)
    s.put(_SEAM, ALL, middle(0.035), ALL, BLACK)


def tennis_racket(s: Sketch) -> None:
    s.lengthwise()
    s.put(RING, ALL, ALL, (0, 0.56))
    s.put(DISC, middle(0.8), (0, 0.5), (0.05, 0.51), LIGHT)
    s.box(middle(0.12), middle(0.9), (0.54, 1), DARK)


def dumbbell(s: Sketch) -> None:
    s.lengthwise()
    for z in (0, 0.28), (0.72, 1):
        s.put(_WEIGHT, ALL, ALL, z)
    s.box(middle(0.25), middle(0.25), (0.28, 0.72), STEEL)


def treadmill(s: Sketch) -> None:
    s.box(ALL, (0, 0.12), ALL)
    s.lid(middle(0.56), 0.123, (0.03, 0.82), BLACK)
    s.put(CUSHION, ALL, (0.12, 0.2), (0.82, 1))
    s.pair(POST, (0.005, 0.08), (0.12, 0.82), (0.82, 0.88), OWN, 0.06)
    s.pair(BOX, (0.01, 0.07), (0.68, 0.72), (s.pick(0.5, 0.6), 0.9), DARK)
    s.put(BOX, ALL, (0.8, 1), (0.86, 0.92), LIGHT, 0.07)
    s.put(FACE, middle(0.4), (0.85, 0.95), (0.874, 1), BLACK, 0.035)


def exercise_bike(s: Sketch) -> None:
    for z in (0, 0.07), (0.93, 1):
        s.box(ALL, (0, 0.05), z, DARK)
    s.box(middle(0.14), (0.02, 0.09), (0.07, 0.93))
    s.put(ROLLER, middle(0.26), (0.06, 0.5), (0.05, 0.58))
    s.rod((0.5, 0.06, 0.62), (0.5, 0.72, 0.8), 0.07)
    s.rod((0.5, 0.4, 0.3), (0.5, 0.92, 0.15), 0.07)
    s.put(CUSHION, middle(0.42), (0.7, 0.77), (0.68, 0.94), BLACK)
    s.box(middle(0.9), (0.88, 0.91), (0.14, 0.19), DARK)
    s.box(middle(0.34), (0.9, 1), (0.08, 0.14), LIGHT)


def weight_bench(s: Sketch) -> None:
    s.put(CUSHION, middle(0.4), (0.34, 0.44), (0, 0.9))
    s.put(POST, middle(0.3), (0, 0.34), (0.08, 0.13), DARK)
    s.pair(POST, (0.22, 0.28), (0, 0.86), (0.84, 0.89), DARK)
    s.box(middle(0.5), (0.28, 0.34), (0.84, 0.89), DARK)
    s.box(ALL, (0.84, 0.865), (0.86, 0.88), STEEL)
    s.pair(ROLLER, (0.05, s.pick(0.11, 0.16)), (0.7, 1), (0.74, 1))


def bicycle(s: Sketch) -> None:
    s.lengthwise()
    for z in (0, 0.39), (0.61, 1):
        s.put(_WHEEL, middle(s.dx(0.03)), (0, 0.62), z, DARK)
    front, rear, crank = (0.5, 0.31, 0.195), (0.5, 0.31, 0.805), (0.5, 0.28, 0.55)
    head, seat = (0.5, 0.78, 0.29), (0.5, s.pick(0.6, 0.74), 0.63)
    for tube in (head, seat), (head, crank), (crank, rear), (seat, rear):
        s.rod(*tube, 0.045)
    s.rod(front, (0.5, 0.98, 0.32), 0.045)
    s.rod(crank, (0.5, 0.88, 0.66), 0.045)
    s.box(ALL, (0.97, 1), (0.31, 0.335), DARK)
    s.put(CUSHION, middle(0.3), (0.86, 0.91), (0.58, 0.74), BLACK)


def car(s: Sketch) -> None:
    s.lengthwise()
    rear, waist = s.pick(0.84, 0.97), s.pick(0.58, 0.64)
    length = rear - 0.27
    s.put(_BODY, middle(0.98), (0.14, waist), (0.003, 1))
    s.put(_CABIN, middle(0.86), (waist, 0.97), (0.27, rear), (0.2, 50, 66, 80))
    s.box(middle(0.88), (0.96, 1), (0.27 + 0.22 * length, 0.27 + 0.86 * length))
    s.pair(POST, (0.06, 0.1), (waist, 0.96), (0.27 + 0.52 * length, 0.27 + 0.57 * length))
    wheel = s.dz(0.42 * s.height)
    for z in 0.19, 0.8:
        s.pair(_TYRE, (0, 0.14), (0, 0.42), (z - wheel / 2, z + wheel / 2), BLACK)
    s.pair(FACE, (0.07, 0.25), (0.34, 0.41), ALL, GLOW)
    s.face(middle(0.38), (0.28, 0.4), 0, BLACK)


def toolbox(s: Sketch) -> None:
    s.crosswise()
    s.box(middle(0.98), (0, 0.55), (0.03, 0.98))
    s.put(CUSHION, ALL, (0.55, 0.82), (0.02, 1), LIGHT)
    s.pair(POST, (0.3, 0.34), (0.82, 0.94), middle(0.1), BLACK)
    s.box(middle(0.4), (0.94, 1), middle(0.12), BLACK)
    s.pair(FACE, (0.18, 0.26), (0.44, 0.66), ALL, STEEL)


def ladder(s: Sketch) -> None:
    deep = s.dz(0.06)
    s.pair(POST, (0, 0.09), (0, 0.97), (0, deep), OWN, 0.5 - deep)
    s.pair(POST, (0, 0.09), (0, 0.97), (1 - deep, 1), DARK, deep - 0.5)
    s.box(ALL, (0.97, 1), middle(3 * deep), LIGHT)
    for y, _ in split((0, 0.97), min(8, max(3, round(s.height / 0.3))))[1:]:
        z = y * (0.5 - deep)
        s.box((0.09, 0.91), (y, y + s.dy(0.04)), (z, z + 1.4 * deep))


SHAPES: dict[str, Shape] = {
    "baseball bat": baseball_bat,
    "basketball": basketball,
    "tennis racket": tennis_racket,
    "dumbbell": dumbbell,
    "treadmill": treadmill,
    "exercise bike": exercise_bike,
    "weight bench": weight_bench,
    "bicycle": bicycle,
    "car": car,
    "toolbox": toolbox,
    "ladder": ladder,
}
