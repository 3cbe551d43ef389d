"""Third designs, after what shops sell: flush fronts, moulded seats, full shelves, many leaves."""

from __future__ import annotations

import math

from mteqa.tasks.eqa.training.mapper.designs.fittings import basin, knobs, turned
from mteqa.tasks.eqa.training.mapper.designs.furniture import Design
from mteqa.tasks.eqa.training.mapper.designs.randomised import (
    BEVELLED,
    SECOND,
    THIRD,
    RandomisedSketch,
)
from mteqa.worlds.house.catalog import Range
from mteqa.worlds.rendering.shapes.sketch import (
    ALL,
    BLACK,
    DARK,
    GLASS,
    LEAF,
    OWN,
    STEEL,
    WHITE,
    WOOD,
    middle,
    split,
)
from mteqa.worlds.rendering.shapes.solids import (
    BALL,
    BEAD,
    BOX,
    CIRCLE,
    CONE,
    DOME,
    DRUM,
    PEG,
    PUFF,
    RING,
    SLAB,
    hollow,
    lathe,
)

_PILLOW = lathe((0, 0), (0.8, 0), (0.97, 0.2), (1, 0.5), (0.97, 0.8), (0.8, 1), (0, 1))


def _tap(s: RandomisedSketch, x: float, foot: float) -> None:
    reach, thick = s.between(0.5, 0.7), s.between(0.02, 0.045)
    s.rod((x, foot, 0.9), (x, 0.99, s.pick(0.9, 0.82)), thick, STEEL)
    s.rod((x, 0.985, 0.88), (x, s.between(0.95, 0.98), reach), thick, STEEL)


def _round_of(count: int, radius: float, start: float = 0) -> list[tuple[float, float]]:
    angles = (start + 2 * math.pi * at / count for at in range(count))
    return [(0.5 + radius * math.sin(angle), 0.5 + radius * math.cos(angle)) for angle in angles]


def sink(s: RandomisedSketch) -> None:
    """Let into a worktop, standing on one, or hung on the wall."""
    kind, top = s.pick("kitchen", "kitchen", "vanity", "vessel", "hung"), s.between(0.72, 0.88)
    if kind == "hung":
        low = top - s.between(0.12, 0.25)
        s.put(basin(s), ALL, (low, top), ALL)
        s.put(turned(s, (0.3, 0.8), (1, 1)), middle(0.35), (s.pick(0, 0.35), low), (0.45, 1))
        return _tap(s, 0.5, top)
    under = top - s.between(0.1, 0.16)
    foot = s.pick(0, 0.1) if kind == "kitchen" else s.between(0, 0.4)
    s.stand(foot, "plinth", "legs")
    s.box(ALL, (foot, under), (0.05, 1))
    half = s.between(0.22, 0.42)
    centre = s.pick(0.5, 0.5, half + 0.05)
    left, right, worktop = centre - half, centre + half, s.pick(OWN, SECOND, SECOND)
    if kind == "vessel":
        s.box(ALL, (under - 0.03, under), ALL, worktop)
        s.put(basin(s), (left, right), (under, top), (0.1, 0.8), s.pick(WHITE, THIRD))
    else:
        s.box(ALL, (under, top - 0.04), (0.05, 0.12))
        for x in (0, left), (right, 1):
            s.box(x, (under, top - 0.04), (0.05, 1))
            s.box(x, (top - 0.04, top), ALL, worktop)
        for z in (0, 0.14), (0.8, 1):
            s.box((left, right), (top - 0.04, top), z, worktop)
        for across in split((left, right), s.pick(1, 1, 2)):
            s.put(basin(s), across, (under, top), (0.14, 0.8), s.pick(STEEL, WHITE))
    s.fronts(middle(0.98), (foot, under), 0.05, s.pick(1, 2), s.pick(1, 1, 2))
    return _tap(s, centre, under)


def toilet(s: RandomisedSketch) -> None:
    """With no tank, a slim one, or its lid raised."""
    kind = s.pick("hidden", "slim", "slim", "raised")
    seat = s.between(0.85, 0.92) if kind == "hidden" else s.between(0.45, 0.58)
    foot = s.pick(0, 0, seat / 4)
    bowl = lathe((0, 0), (s.between(0.5, 0.9), 0), (0.85, 0.5), (1, 1), (0, 1), section=CIRCLE)
    s.put(bowl, ALL, (foot, seat), (0, s.between(0.75, 1)))
    s.box(middle(s.between(0.5, 1)), (foot, seat), (0.5, 1))
    lid = RING if kind == "raised" else s.pick(DRUM, SLAB, PUFF)
    s.put(lid, ALL, (seat, 1 if kind == "hidden" else seat + 0.05), (0, 0.78), s.pick(OWN, SECOND))
    if kind == "raised":
        s.put(DRUM.along_z(), middle(0.92), (seat, 1), (0.7, 0.75), OWN, 0.04)
    if kind != "hidden":
        s.put(s.pick(SLAB, BOX, BEVELLED), ALL, (seat, s.pick(1, 0.95)), (s.between(0.7, 0.85), 1))


def unit(s: RandomisedSketch) -> None:
    """A fitted kitchen's: flush fronts between a plinth and a worktop."""
    name, plinth, under = s.item.category, s.between(0.06, 0.16), 1 - s.dy(s.between(0.02, 0.05))
    s.box(ALL, (0, plinth), (0.12, 1), s.pick(OWN, SECOND, BLACK))
    s.box(ALL, (plinth, under), (0.06, 1))
    s.box(ALL, (under, 1), ALL, s.pick(SECOND, SECOND, OWN))
    if name == "dishwasher":
        strip = under - s.between(0.08, 0.16)
        s.fronts(middle(0.99), (plinth, strip), 0.06, 1, 1)
        s.box(middle(0.98), (strip, under), (0.03, 0.06), s.pick(STEEL, BLACK, OWN))
        knobs(s, (0.55, 0.95), (strip + 0.03, under - 0.03), 0.03)
    elif name in ("stove", "oven"):
        _oven_door(s, (s.pick(plinth, 0.28), under - 0.02))
        if name == "stove":
            s.lid(middle(0.92), 1, (0.08, 0.9), s.pick(BLACK, BLACK, STEEL))
    else:
        for x in split(ALL, max(1, round(s.width / s.between(0.45, 0.9)))):
            s.fronts(x, (plinth, under), 0.06, 1, s.pick(1, 1, 2, 3, 4))


def _oven_door(s: RandomisedSketch, y: Range) -> None:
    panel = y[1] - s.between(0.1, 0.16)
    for x in split(middle(0.98), 1 + (s.width > 0.8), 0.01):
        s.box(x, y, (0.03, 0.06), s.pick(STEEL, BLACK, OWN))
        s.face(split(x, 1, 0.08)[0], (y[0] + 0.08, panel - 0.1), 0.025, BLACK)
        s.box(split(x, 1, 0.06)[0], (panel - 0.06, panel - 0.035), (0, 0.03), STEEL)
    knobs(s, middle(0.9), (panel + 0.03, y[1] - 0.03), 0.03)


def fridge(s: RandomisedSketch) -> None:
    front, solid = s.dz(s.between(0.08, 0.14)), s.pick(BOX, BEVELLED, SLAB)
    s.box(ALL, ALL, (front, 1), s.pick(OWN, DARK))
    seam, is_double = s.between(0.3, 0.72), s.width > 0.75 and s.maybe(0.7)
    for at, x in enumerate(split(ALL, 1 + is_double, 0.004)):
        for low, high in [(0.03, 1)] if is_double else [(0.03, seam), (seam + 0.008, 1)]:
            s.put(solid, x, (low, high), (front * 0.4, front))
            edge = x[1] - 0.09 if is_double and not at else x[0] + 0.06
            grip = split((low, high), 1, (high - low) * s.between(0.1, 0.3))[0]
            s.box((edge, edge + 0.03), grip, (0, front * 0.4), STEEL)
    if is_double:
        s.face((0.1, 0.35), (0.52, 0.72), front * 0.35, BLACK)


def wardrobe(s: RandomisedSketch) -> None:
    """With sliding doors, or with a cornice and drawers."""
    if s.maybe():
        s.box(ALL, ALL, (0.1, 1))
        for at, x in enumerate(split(middle(0.97), s.pick(2, 2, 3))):
            z = 0.05 * (at % 2)
            for y in split(middle(0.97), s.pick(1, 1, 3), 0.003):
                s.box(x, y, (z, z + 0.05), s.pick(OWN, OWN, SECOND, GLASS))
        return
    foot, low, doors = s.between(0.02, 0.07), s.pick(0.07, 0.2, 0.3), round(s.width / 0.5)
    s.stand(foot, "legs", "plinth")
    s.box(middle(0.94), (foot, 0.97), (0.1, 1))
    s.put(s.pick(BOX, BEVELLED), ALL, (0.95, 1), ALL)
    s.fronts(middle(0.9), (low, 0.94), 0.1, doors, 1)
    s.fronts(middle(0.9), (foot, low), 0.1, s.pick(1, doors), 1 + (low > 0.25))


def full_shelves(s: RandomisedSketch) -> None:
    """A grid of compartments. A model often comes with its books."""
    rows, columns = max(2, round(s.height / 0.38)), s.pick(1, max(1, round(s.width / 0.4)))
    s.shelves(ALL, rows, "backed", "sides")
    for x in split(ALL, columns)[1:]:
        s.box((x[0] - s.dx(0.01), x[0] + s.dx(0.01)), ALL, ALL)
    fullness = s.pick(0, 0.4, 0.8) * (1 if s.item.category == "bookshelf" else 0.4)
    for low, high in split(ALL, rows, 0.015):
        for x in split(middle(0.92), round(s.width / 0.09)):
            if s.maybe(fullness):
                paint = 0, s.between(20, 230), s.between(20, 200), s.between(20, 200)
                s.box(x, (low, low + (high - low) * s.between(0.55, 0.9)), (0.15, 0.9), paint)


def bed(s: RandomisedSketch) -> None:
    """Made up: a duvet hangs over its sides."""
    top, cover = s.pick(s.between(0.4, 0.6), s.between(0.6, 0.8)), s.pick(OWN, OWN, THIRD)
    s.stand(top * 0.3, "legs", "plinth")
    s.box(ALL, (top * 0.2, top * 0.5), ALL, SECOND)
    s.put(BEVELLED, middle(0.9), (top * 0.5, top * 0.92), (0.05, 0.95), WHITE)
    hem, fold = top * s.between(0.15, 0.6), s.between(0.6, 0.8)
    s.put(BEVELLED, middle(0.98), (hem, top), (0.02, fold), cover)
    s.put(BEVELLED, middle(0.98), (hem, top + 0.03), (fold - 0.12, fold), s.pick(cover, WHITE))
    for z in [0.86, 0.8][: s.pick(1, 2)]:
        for x in split(middle(0.84), 1 + (s.width > 1.2), 0.03):
            rise = s.between(0.1, 0.3)
            s.put(PUFF, x, (top - 0.05, top + rise), (z - 0.08, z + 0.08), THIRD, 0.03)
    for end, high in [((0.96, 1), 1), ((0, 0.03), top + 0.15)][: s.pick(0, 1, 1, 1, 2)]:
        bars = s.pick(1, 1, 7, 11)
        s.box(ALL, (high - 0.06, high), end, SECOND)
        for x in split(ALL, bars, 0.03 * (bars > 1)):
            s.box(x, (top * 0.3, high), end, SECOND)


def sofa(s: RandomisedSketch) -> None:
    """Plump, with rolled arms and loose cushions; or round a corner."""
    arm, seat, rest = s.dx(s.between(0.12, 0.28)), s.between(0.45, 0.58), s.between(0.6, 0.85)
    front = s.between(0.35, 0.55) if s.width > 1.8 and s.maybe(0.35) else 0.0
    back = 1 - (1 - front) * s.between(0.2, 0.3)
    s.stand(0.1, "legs", "plinth")
    s.put(BEVELLED, ALL, (0.06, seat - 0.15), (front, 1))
    s.put(BEVELLED, ALL, (0.06, s.pick(rest, 0.92)), (back, 1))
    s.pair(BEVELLED, (0, arm), (0.06, rest - 0.08), (front, 1))
    s.pair(s.pick(DRUM.along_z(), BEVELLED), (0, 1.2 * arm), (rest - 0.2, rest), (front, 0.95))
    paint = s.pick(OWN, OWN, OWN, SECOND)
    for x in split((arm, 1 - arm), max(1, round(s.width / s.between(0.7, 1)))):
        s.put(s.pick(BEVELLED, PUFF), x, (seat - 0.18, seat), (front, back), paint)
        s.put(PUFF.along_z(), x, (seat, 1), (back - 0.16, back + 0.04), paint, 0.08)
        if s.maybe(0.35):
            small = split(x, 1, (x[1] - x[0]) * 0.18)[0]
            s.put(PUFF.along_z(), small, (seat, 0.9), (back - 0.3, back - 0.16), THIRD, 0.1)
    if front:
        s.put(BEVELLED, (0, 0.38), (0.06, seat), (0, front + 0.05))
        s.put(BEVELLED, (0, arm), (0.06, s.pick(seat, rest, 0.92)), (0, front + 0.05))


def moulded_seat(s: RandomisedSketch) -> None:
    """A shell that curves round the sitter, on thin legs, a bent tube or a star."""
    name, seat = s.item.category, s.between(0.42, 0.55)
    is_soft, sides = name == "armchair", s.between(0.55, 0.9)
    under = s.between(0.1, 0.3) if is_soft else seat - s.between(0.03, 0.08)
    s.put(s.pick(SLAB, DRUM, _PILLOW), middle(0.94), (under, seat), (0, 0.9))
    reach = 5 if is_soft else s.pick(2, 2, 3)
    for at in range(-reach, reach + 1):
        x, z = 0.5 + 0.42 * math.sin(at * 0.4), 0.5 + 0.42 * math.cos(at * 0.4)
        high = 1 - (1 - sides) * (at / 5) ** 2
        s.rod((x, under, z - 0.06), (x, high, z), 0.2 * s.width, OWN, BOX)
    if name == "office chair":
        s.rod((0.5, 0.08, 0.5), (0.5, under, 0.5), 0.05, SECOND, PEG)
        for x, z in _round_of(5, 0.47):
            s.rod((0.5, 0.11, 0.5), (x, 0.06, z), 0.04, SECOND)
            s.put(BEAD, (x - 0.04, x + 0.04), (0, 0.06), (z - 0.04, z + 0.04), BLACK)
    elif s.maybe(0.25):
        s.pair(BOX, (0.03, 0.08), (0, under), (0.03, 0.08), STEEL)
        s.pair(BOX, (0.03, 0.08), (0, 0.025), (0.03, 0.97), STEEL)
    else:
        s.stand(under, "splayed", "splayed", "legs", "pedestal")


def framed_seat(s: RandomisedSketch) -> None:
    """Of wood, with a ladder for a back."""
    is_soft, seat, post = s.item.category == "armchair", s.between(0.42, 0.52), s.dx(0.045)
    frame, lean = SECOND if is_soft else OWN, s.between(0.03, 0.2 if is_soft else 0.1)
    s.stand(seat, "legs", "rails", "sled")
    s.box(ALL, (seat - 0.06, seat), (0, 0.92), frame)
    z = 0.92 - lean, 0.98 - lean
    s.pair(BOX, (0, post), (seat, 1), z, frame, lean)
    for y in split((seat + 0.1, 1.02), s.pick(1, 2, 3, 4), 0.025):
        back = lean * (y[0] - seat) / (1 - seat)
        s.box(ALL, y, (z[0] + back, z[1] + back), frame)
    if is_soft:
        s.put(BEVELLED, middle(0.85), (seat, seat + 0.12), (0, 0.8))
        s.put(BEVELLED, middle(0.85), (seat, 1), (z[0] - 0.12, z[0]), OWN, lean)
        s.pair(BOX, (0, 1.6 * post), (seat + 0.22, seat + 0.26), (0, 0.9), frame)
        s.pair(BOX, (0, post), (seat, seat + 0.22), (0.03, 0.09), frame)


def plant(s: RandomisedSketch) -> None:
    pot, is_tree = s.between(0.15, 0.45), s.maybe(0.4)
    s.column(turned(s, (0.55, 1), (0.9, 1)), s.between(0.35, 0.8), (0, pot), s.pick(OWN, SECOND))
    crown, green = s.between(pot + 0.1, 0.7) if is_tree else pot, s.pick(LEAF, LEAF, LEAF, OWN)
    s.rod((0.5, pot - 0.05, 0.5), (0.5, crown + 0.1, 0.5), 0.02, WOOD)
    leaf, long = s.width * s.between(0.04, 0.2), s.pick(1, s.between(0.25, 0.6))
    for _ in range(s.pick(12, 25, 50)):
        [(x, z)] = _round_of(1, s.between(0.05, 0.5), s.between(0, 6.3))
        y = s.between(crown + 0.05, 1)
        start = x + long * (0.5 - x), y + long * (crown - y), z + long * (0.5 - z)
        s.rod(start, (x, y, z), leaf, s.pick(green, green, (0, 40, 95, 42)), s.pick(BEAD, CONE))


def jointed_lamp(s: RandomisedSketch) -> None:
    is_tall = s.item.category == "floor lamp"
    head = s.between(0.1, 0.22) if is_tall else s.between(0.2, 0.35)
    if s.maybe(0.3):
        for x, z in _round_of(3, 0.48):
            s.rod((x, 0, z), (0.5, 1 - head, 0.5), 0.02, SECOND)
        return s.column(s.pick(DRUM, BALL), s.between(0.7, 1), (1 - head, 1))
    elbow = s.between(0.8, 0.98), s.between(0.5, 0.9), 0.5
    s.put(s.pick(DRUM, DOME), (0.4, 1), (0, s.dy(0.04)), middle(0.8))
    s.rod((0.7, 0, 0.5), elbow, 0.02, SECOND)
    s.rod(elbow, (0.3, 0.97, 0.5), 0.02, SECOND)
    return s.put(s.pick(DOME, CONE, DRUM), (0, 0.55), (1 - head, 1), middle(0.7))


def flat_screen(s: RandomisedSketch) -> None:
    """Switched off, with or without a foot."""
    foot, thick = s.pick(0, 0.05, s.between(0.08, 0.2)), s.dz(s.between(0.02, 0.06), 1)
    s.box(ALL, (foot, 1), middle(thick))
    rim = s.between(0.005, 0.04)
    s.face(middle(1 - 2 * rim), (foot + rim, 1 - rim), 0.49 - thick / 2, BLACK)
    if foot:
        s.box(middle(s.between(0.05, 0.2)), (0, foot), middle(thick))
        s.put(s.pick(BOX, DRUM), middle(s.between(0.3, 0.6)), (0, 0.02), ALL)


def bathtub(s: RandomisedSketch) -> None:
    top = s.between(0.8, 0.95)
    s.put(hollow(s.between(0.7, 0.95), 0.9, 0.15, CIRCLE), ALL, (0, top), ALL)
    if s.maybe(0.6):  # It is boxed in.
        for z in (0, 0.05), (0.95, 1):
            s.box(ALL, (0, top), z)
        s.pair(BOX, (0, 0.06), (0, top), ALL)
    _tap(s, s.pick(0.5, 0.1), top)


def shower(s: RandomisedSketch) -> None:
    """A tray and a riser, behind frameless glass or none."""
    s.put(basin(s), ALL, (0, s.between(0.02, 0.08)), ALL)
    x = s.between(0.3, 0.7)
    s.rod((x, 0.45, 0.97), (x, 0.98, 0.97), 0.025, STEEL)
    s.box((x - 0.12, x + 0.12), (0.46, 0.5), (0.9, 1), STEEL)
    s.put(DRUM, (x - 0.12, x + 0.12), (0.97, 1), (0.6, 0.97), STEEL)
    for x, z in _round_of(4, 0.69, math.pi / 4)[: s.pick(2, 3, 4)]:
        s.rod((x, 0, z), (x, 0.95, z), 0.03, s.pick(OWN, STEEL))
    s.box((0, s.pick(0.02, 1)), (0.93, 0.95), (0, 0.02), STEEL)
    if s.maybe(0.4):
        s.box((0, 0.015), (0.05, 0.95), ALL, GLASS)


DESIGNS: dict[str, Design] = {
    **dict.fromkeys(("counter", "kitchen island", "dishwasher", "stove", "oven"), unit),
    **dict.fromkeys(("bookshelf", "shelving unit"), full_shelves),
    **dict.fromkeys(("desk lamp", "floor lamp"), jointed_lamp),
    **dict.fromkeys(("television", "monitor"), flat_screen),
    "armchair": lambda s: s.pick(sofa, moulded_seat, framed_seat)(s),
    "chair": lambda s: s.pick(moulded_seat, framed_seat)(s),
    "office chair": moulded_seat,
    "bathtub": bathtub,
    "bed": bed,
    "fridge": fridge,
    "house plant": plant,
    "shower": shower,
    "sink": sink,
    "sofa": sofa,
    "toilet": toilet,
    "wardrobe": wardrobe,
}
