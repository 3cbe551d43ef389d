"""Second designs of appliances, plumbing, lamps and smaller things."""

from __future__ import annotations

import math

from mteqa.tasks.eqa.training.mapper.designs.furniture import Design
from mteqa.tasks.eqa.training.mapper.designs.randomised import (
    BEVELLED,
    CHAMFERED,
    SECOND,
    THIRD,
    RandomisedSketch,
)
from mteqa.worlds.house.catalog import Range
from mteqa.worlds.rendering.shapes.sketch import ALL, BLACK, DARK, GLASS, OWN, STEEL, middle, split
from mteqa.worlds.rendering.shapes.solids import (
    BALL,
    BOX,
    CIRCLE,
    CONE,
    DIAL,
    DRUM,
    HEXAGON,
    OCTAGON,
    PEG,
    ROUNDED,
    SLAB,
    SQUARE,
    TAPERED_POST,
    Pairs,
    Solid,
    hollow,
    lathe,
)


def _section(s: RandomisedSketch) -> Pairs:
    return s.pick(SQUARE, ROUNDED, HEXAGON, OCTAGON, CIRCLE)


def turned(s: RandomisedSketch, *widths: Range) -> Solid:
    """With a width from each range, from the bottom up."""
    heights = [0.0, *sorted(s.between(0.1, 0.9) for _ in widths[2:]), 1.0]
    profile = [(s.between(*each), y) for each, y in zip(widths, heights, strict=True)]
    return lathe((0, 0), *profile, (0, 1), section=_section(s))


def basin(s: RandomisedSketch) -> Solid:
    section = s.pick(SQUARE, ROUNDED, ROUNDED, CIRCLE)
    return hollow(s.between(0.7, 1), s.between(0.75, 0.92), s.between(0.15, 0.4), section)


def knobs(s: RandomisedSketch, x: Range, y: Range, z: float) -> None:
    for each in split(x, s.pick(1, 2, 3, 4), (x[1] - x[0]) * 0.07):
        s.put(s.pick(BOX, DRUM.along_z()), (each[0], min(each[1], each[0] + 0.1)), y, (0, z), THIRD)


def fridge(s: RandomisedSketch) -> None:
    front, foot = s.dz(s.between(0.05, 0.14)), s.between(0, 0.08)
    s.box(ALL, ALL, (front, 1))
    seam, doors = s.pick(1, s.between(0.28, 0.75)), s.pick(1, 1, 2)
    for y in [(foot, seam), (seam, 1)][: 1 + (seam < 1)]:
        s.fronts(ALL, y, front, doors, 1)


def stove(s: RandomisedSketch) -> None:
    front, top = s.dz(s.between(0.03, 0.07)), s.pick(0.97, 0.97, 0.88)
    s.box(ALL, (0, top), (front, 1))
    s.box(ALL, (top, 1), (0.9, 1), s.pick(OWN, SECOND))
    s.box(middle(0.88), (s.between(0.06, 0.2), 0.68), (front * 0.6, front), s.pick(OWN, SECOND))
    s.face(middle(s.between(0.5, 0.75)), (0.26, 0.56), front * 0.5, s.pick(BLACK, GLASS))
    s.box(middle(s.between(0.4, 0.8)), (0.6, 0.635), (0, front), THIRD)
    knobs(s, middle(0.85), (0.74, 0.81), front)
    if s.item.category == "stove":
        solid = s.pick(DRUM, DRUM, BOX)
        for z in split((0.12, 0.88), 2, 0.05):
            s.pair(solid, (0.12, 0.42), (top, top + 0.02), z, BLACK)


def washer(s: RandomisedSketch) -> None:
    front, wide = s.dz(s.between(0.03, 0.08)), s.between(0.5, 0.82)
    s.box(ALL, ALL, (front, 1))
    half, y = min(0.33, wide * s.width / s.height / 2), s.between(0.38, 0.48)
    round_ = s.maybe(0.85 if s.item.category == "washing machine" else 0.5)
    door = (DRUM if round_ else CHAMFERED).along_z()
    s.put(door, middle(wide), (y - half, y + half), (front * 0.1, front), SECOND)
    window = middle(wide * 0.72), (y - half * 0.72, y + half * 0.72)
    s.put(DIAL if round_ else BOX, *window, (0, front), s.pick(GLASS, BLACK))
    s.face(middle(0.94), (0.82, 0.96), front * 0.9, s.pick(DARK, SECOND))
    knobs(s, (s.pick(0.1, 0.5), 0.92), (0.85, 0.93), front)


def microwave(s: RandomisedSketch) -> None:
    edge = s.between(0.62, 0.8)
    s.box(ALL, (s.pick(0, 0.06), 1), (0.05, 1))
    s.box((0.06, edge - 0.04), middle(s.between(0.55, 0.8)), (0.03, 0.06), s.pick(BLACK, GLASS))
    for y in split((0.15, 0.9), s.pick(1, 2, 3), 0.05):
        s.box((edge + 0.04, 0.94), y, (0, 0.06), THIRD)


def toaster(s: RandomisedSketch) -> None:
    s.crosswise()
    s.put(s.pick(BEVELLED, SLAB.along_z(), SLAB.along_x()), (0, 0.92), (0.06, 0.99), ALL)
    s.box((0.02, 0.9), (0, 0.08), middle(0.94), SECOND)
    s.box((0.92, 1), (0.55, 0.66), middle(0.3), THIRD)
    for z in split(middle(0.6), 2, 0.06):
        s.lid((0.15, 0.78), 1, z, BLACK)


def coffee_machine(s: RandomisedSketch) -> None:
    low, high = s.between(0.08, 0.2), s.between(0.6, 0.8)
    s.box(ALL, (0, low), ALL, s.pick(OWN, SECOND))
    s.box(ALL, ALL, (s.between(0.45, 0.7), 1))
    s.box(middle(s.pick(1, 0.7)), (high, 1), (s.between(0, 0.25), 0.9))
    s.put(turned(s, (0.6, 1), (0.7, 1)), middle(0.55), (low, high - 0.15), (0.05, 0.45), THIRD)


def screen(s: RandomisedSketch) -> None:
    foot, tube = s.pick(0.04, s.between(0.08, 0.25)), s.maybe(0.25)
    z = (0.02, 1) if tube else middle(s.between(0.15, 0.45))
    s.box(ALL, (foot, 1), z)
    s.stand(foot + 0.02, "pedestal", "pedestal", "legs")
    rim = s.between(0.02, 0.1)
    s.face(
        (rim, 0.78 if tube else 1 - rim), (foot + rim, 1 - rim), z[0] - 0.02, s.pick(GLASS, THIRD)
    )


def laptop(s: RandomisedSketch) -> None:
    base, lean = s.between(0.05, 0.12), s.between(0, 0.25)
    s.box(ALL, (0, base), (0, 1 - lean))
    s.lid(middle(0.84), base + 0.005, (0.3, 0.85 - lean), SECOND)
    s.put(BOX, ALL, (base, 1), (0.94 - lean, 1 - lean), OWN, lean)
    s.put(BOX, middle(0.86), (base + 0.08, 0.92), (0.92 - lean, 0.95 - lean), THIRD, lean * 0.85)


def speaker(s: RandomisedSketch) -> None:
    s.box(ALL, (s.pick(0, 0.05), 1), (0.04, 1))
    s.face(middle(0.88), middle(0.88), 0.03, s.pick(OWN, SECOND))
    for low, high in split(middle(0.85), s.pick(1, 2, 3), 0.03):
        wide = min(0.8, (high - low) * s.height / s.width) * s.between(0.6, 1)
        s.put(DIAL, middle(wide), (low, high), (0, 0.03), THIRD)


def sink(s: RandomisedSketch) -> None:
    top, low = s.pick(1, s.between(0.82, 0.92)), s.between(0.58, 0.72)
    s.put(basin(s), ALL, (low, top), ALL)
    if s.maybe():
        s.put(turned(s, (0.6, 1), (0.6, 1)), middle(s.between(0.25, 0.5)), (0, low), (0.35, 0.9))
    else:
        s.box(ALL, (0, low + 0.1), (0.06, 1), s.pick(OWN, SECOND))
        s.fronts(middle(0.94), (0.08, low), 0.06, s.pick(1, 2), 1)
    if top < 1:
        s.box(middle(0.07), (top, 1), (0.86, 0.94), STEEL)
        s.box(middle(0.07), (0.97, 1), (0.6, 0.9), STEEL)


def toilet(s: RandomisedSketch) -> None:
    seat, tank = s.between(0.42, 0.58), s.between(0.65, 0.8)
    s.put(turned(s, (0.5, 0.9), (0.45, 0.9), (0.95, 1)), middle(0.9), (0, seat), (0, tank + 0.1))
    s.put(s.pick(SLAB, DRUM, basin(s)), middle(0.94), (seat, seat + 0.06), (0, tank), SECOND)
    s.box(ALL, (s.pick(0, seat - 0.1), 0.96), (tank, 1))
    s.box(middle(s.pick(1, 0.2)), (0.96, 1), (tank + 0.02, 0.98), s.pick(OWN, STEEL))
    if s.maybe(0.3):
        s.put(SLAB.along_z(), middle(0.85), (seat, 0.98), (tank - 0.06, tank), SECOND)


def bathtub(s: RandomisedSketch) -> None:
    foot, top = s.pick(0, 0, 0.15), s.pick(1, 0.88)
    s.put(basin(s), ALL, (foot, top), ALL)
    if foot:
        s.legs(foot + 0.1, 0.08, 0.16)
    s.box((0.02, 0.08), (top, 1), middle(0.15), STEEL)


def shower(s: RandomisedSketch) -> None:
    tray = s.between(0.03, 0.1)
    s.box(ALL, (0, tray), ALL)
    s.legs(1, s.between(0.03, 0.08), solid=BOX)
    s.box(ALL, (0.97, 1), (0, 0.05))
    s.box(ALL, ALL, (0.96, 1), s.pick(OWN, SECOND))
    s.box(middle(0.15), (0.85, 0.88), (0.65, 0.96), STEEL)
    if s.maybe(0.7):
        s.pair(BOX, (0.01, 0.03), (tray, 0.97), (0.03, 0.97), GLASS)
        s.box((0.03, s.pick(0.5, 0.97)), (tray, 0.97), (0.01, 0.03), GLASS)


def lamp(s: RandomisedSketch) -> None:
    under = 1 - (s.between(0.14, 0.3) if s.item.category == "floor lamp" else s.between(0.35, 0.6))
    s.put(turned(s, (1, 1), (0.45, 1)), ALL, (under, 1), ALL)
    s.column(s.pick(BOX, PEG), s.between(0.05, 0.2), (0, under), SECOND)
    foot = s.dy(s.between(0.02, 0.1))
    s.column(turned(s, (1, 1), (0.3, 1)), s.between(0.5, 1), (0, foot), SECOND)


def plant(s: RandomisedSketch) -> None:
    pot = s.between(0.2, 0.5)
    s.column(turned(s, (0.6, 1), (0.9, 1)), s.between(0.45, 0.9), (0, pot), SECOND)
    bushy, count, thick = s.maybe(0.3), s.pick(3, 4, 6, 9), s.width * s.between(0.08, 0.3)
    for at in range(count):
        angle, reach = 6.3 * at / count + s.between(0, 0.6), s.between(0.1, 0.45)
        x, y, z = 0.5 + reach * math.cos(angle), s.between(0.7, 1), 0.5 + reach * math.sin(angle)
        if bushy:
            s.put(BALL, (x - 0.25, x + 0.25), (y - 0.4, y), (z - 0.25, z + 0.25))
        s.rod((0.5, pot - 0.02, 0.5), (x, y, z), thick, OWN, s.pick(CONE, BALL, TAPERED_POST))


def bin_(s: RandomisedSketch) -> None:
    lid = s.pick(1, s.between(0.7, 0.93))
    if lid == 1:
        return s.fill(hollow(s.between(0.65, 1), 0.9, 0.1, _section(s)))
    s.put(turned(s, (0.65, 0.95), (0.9, 0.95)), ALL, (0, lid), ALL)
    return s.put(turned(s, (1, 1), (1, 1), (0.3, 0.95)), ALL, (lid, 1), ALL, s.pick(OWN, SECOND))


def box(s: RandomisedSketch) -> None:
    if s.maybe():
        s.box(ALL, (0, 0.995), (0.005, 1))
        s.box(middle(s.between(0.08, 0.25)), (s.between(0.5, 0.95), 1), ALL, s.pick(DARK, SECOND))
        return
    inset, top = s.between(0.08, 0.25), s.between(0.65, 0.9)
    s.put(hollow(1, 0.95, 0.05, SQUARE), (inset, 1 - inset), (0, top), ALL)
    s.pair(BOX, (0, inset), (top, top + 0.03), ALL)
    s.put(BOX, (inset, 1 - inset), (top, 1), (0, 0.03), DARK)


def books(s: RandomisedSketch) -> None:
    upright = s.maybe()
    for each in split(ALL, s.pick(1, 3, 4, 6)):
        rest = 0, s.between(0.75, 1)
        x, y = (each, rest) if upright else (rest, each)
        s.box(x, y, ALL, s.pick(OWN, OWN, SECOND, THIRD))


def framed(s: RandomisedSketch) -> None:
    rim, back = s.between(0.02, 0.12), s.pick(0, 0, 0.6)
    round_ = s.maybe(0.2)
    s.put(DRUM.along_z() if round_ else BOX, ALL, ALL, (back + 0.02, 1))
    inner = middle(1 - 2 * rim)
    s.put(DIAL if round_ else BOX, inner, inner, (back, 0.9), GLASS)
    if back:
        s.box(ALL, (0, rim), ALL)


def coat_rack(s: RandomisedSketch) -> None:
    s.column(s.pick(BOX, PEG), s.between(0.08, 0.2), ALL)
    for x, z in (0, 0.5), (1, 0.5), (0.5, 0), (0.5, 1):
        s.rod((0.5, s.pick(0.02, 0.18), 0.5), (x, 0.01, z), 0.05)
        s.rod((0.5, 0.82, 0.5), (0.1 + 0.8 * x, 0.93, 0.1 + 0.8 * z), 0.04, s.pick(OWN, SECOND))


DESIGNS: dict[str, Design] = {
    **dict.fromkeys(("stove", "oven"), stove),
    **dict.fromkeys(("washing machine", "clothes dryer"), washer),
    **dict.fromkeys(("television", "monitor"), screen),
    **dict.fromkeys(("floor lamp", "desk lamp"), lamp),
    "fridge": fridge,
    "microwave": microwave,
    "toaster": toaster,
    "coffee machine": coffee_machine,
    "laptop": laptop,
    "speaker": speaker,
    "sink": sink,
    "toilet": toilet,
    "bathtub": bathtub,
    "shower": shower,
    "house plant": plant,
    "garbage can": bin_,
    "box": box,
    "book": books,
    "mirror": framed,
    "coat rack": coat_rack,
    "vase": lambda s: s.fill(turned(s, (0.4, 0.9), (0.9, 1), (0.3, 0.8), (0.35, 0.9))),
}
