"""Machines for the kitchen and the laundry, and electronics."""

from __future__ import annotations

from mteqa.worlds.house.catalog import Range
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
    Shape,
    Sketch,
    middle,
    split,
)
from mteqa.worlds.rendering.shapes.solids import (
    BARREL,
    BOX,
    CUSHION,
    DIAL,
    DISC,
    FACE,
    PEG,
    POST,
    SLAB,
    SQUARE,
    WEDGE,
    lathe,
    prism,
)

_LOAF_TIN = prism((0, 0), (0, 0.8), (0.15, 1), (0.85, 1), (1, 0.8), (1, 0))
_PLINTH = lathe((1, 0), (0.7, 1), (0, 1), section=SQUARE)
_JUG = lathe((0.6, 0), (1, 1), (0, 1))
_KETTLES = (
    lathe((0, 0), (1, 0), (0.95, 0.5), (0.55, 0.9), (0, 1)),
    lathe((0, 0), (1, 0), (0.72, 0.94), (0, 1)),
)
_SOLE = lathe((0, 0), (1, 0), (0.8, 1), (0, 1), section=((0, -1), (1, 0), (1, 1), (-1, 1), (-1, 0)))


def fridge(s: Sketch) -> None:
    bar, door = s.dz(0.025), s.dz(0.07)
    s.box(ALL, ALL, (door, 1))
    s.face(ALL, ALL, door * 0.95, SHADOW)
    if s.width > 0.85 and s.pick(True, True, False):
        s.pair(BOX, (0, 0.494), (0.04, 1), (bar, door * 0.9), LIGHT)
        s.pair(BOX, (0.44, 0.465), (0.35, 0.75), (0, bar), STEEL)
        s.face((0.66, 0.88), (0.52, 0.68), bar * 0.8, BLACK)
        return
    seam = s.pick(0.36, 0.68)
    for low, high in (0.04, seam - 0.006), (seam + 0.006, 1):
        s.box(ALL, (low, high), (bar, door * 0.9), LIGHT)
    for y in (seam - 0.2, seam - 0.04), (seam + 0.04, seam + 0.2):
        s.box((0.08, 0.12), y, (0, bar), STEEL)


def _oven_door(s: Sketch, y: Range) -> None:
    tall, skin = y[1] - y[0], s.dz(0.03)
    s.face(middle(0.94), y, skin * 0.8, LIGHT)
    s.face(middle(0.62), (y[0] + 0.28 * tall, y[0] + 0.7 * tall), skin * 0.6, BLACK)
    s.box(middle(0.8), (y[0] + 0.84 * tall, y[0] + 0.89 * tall), (0, skin * 0.8), STEEL)


def _knobs(s: Sketch, y: float, z: float, count: int) -> None:
    for x, _ in split((0.14, 1), count):
        s.face((x, x + s.dx(0.04)), (y, y + s.dy(0.04)), z, BLACK)


def stove(s: Sketch) -> None:
    hob = 1 - s.dy(0.001)
    s.box(ALL, (0, hob), (s.dz(0.03), 1))
    for x in split(middle(0.92), 3 if s.width > 0.85 else 2, 0.06):
        for z in (0.14, 0.46), (0.58, 0.9):
            s.put(DISC, x, ALL, z, BLACK)
    if s.height > 0.4:
        _oven_door(s, (s.pick(0.08, 0.2), 0.8))
        _knobs(s, 0.87, s.dz(0.03) * 0.8, s.pick(4, 5))


def oven(s: Sketch) -> None:
    s.box(ALL, ALL, (s.dz(0.03), 1))
    for y in split((0.06, 0.84), 2 if s.height > 1 else 1, 0.01):
        _oven_door(s, y)
    _knobs(s, 0.89, s.dz(0.03) * 0.8, s.pick(3, 4))


def dishwasher(s: Sketch) -> None:
    skin = s.dz(0.03)
    s.box(ALL, ALL, (skin, 1))
    s.face(ALL, (0, 0.09), skin * 0.8, SHADOW)
    s.face(middle(0.96), (0.84, 0.97), skin * 0.8, s.pick(SHADOW, STEEL))
    s.face((0.15, 0.3), (0.88, 0.93), skin * 0.6, GLOW)
    s.box(middle(s.pick(0.4, 0.8)), (0.75, 0.78), (0, skin), STEEL)


def washer(s: Sketch) -> None:
    skin = s.dz(0.04)
    s.box(ALL, ALL, (skin, 1))
    s.face(middle(0.96), (0.84, 0.97), skin * 0.9, DARK)
    s.face((0.12, 0.36), (0.87, 0.94), skin * 0.8, BLACK)
    s.put(DIAL, (0.6, 0.72), (0.86, 0.95), (skin * 0.8, 1), STEEL)
    wide = s.pick(0.6, 0.68)
    half = s.dy(wide * s.width / 2, 0.35)
    dryer = s.item.category == "clothes dryer"
    y = 0.45 - half, 0.45 + half
    s.put(BOX if dryer else BARREL, middle(wide), y, (skin * 0.2, skin), DARK if dryer else STEEL)
    s.put(DIAL, middle(wide * 0.72), (0.45 - half * 0.72, 0.45 + half * 0.72), ALL, BLACK)


def microwave(s: Sketch) -> None:
    s.legs(0.05, 0.03, 0.03)
    s.box(ALL, (0.05, 1), (0.03, 1))
    s.face((0.38, 0.9), (0.26, 0.82), 0.02, s.pick(BLACK, SHADOW))
    s.box((0.27, 0.3), (0.2, 0.88), (0, 0.03), STEEL)
    s.face((0.06, 0.2), (0.74, 0.86), 0.02, GLOW)
    s.face((0.06, 0.2), (0.22, 0.62), 0.02, DARK)


def toaster(s: Sketch) -> None:
    s.crosswise()
    s.put(s.pick(_LOAF_TIN, CUSHION), (0.06, 1), (0.08, 0.99), ALL)
    s.box((0.08, 0.98), (0, 0.08), middle(0.94), BLACK)
    s.box((0, 0.06), (0.6, 0.68), middle(0.3), BLACK)
    for z in (0.26, 0.42), (0.58, 0.74):
        s.lid((0.2, 0.86), 1, z, BLACK)


def coffee_machine(s: Sketch) -> None:
    s.box(ALL, (0, 0.1), ALL, DARK)
    s.put(POST, ALL, (0.1, 0.72), (0.55, 1))
    s.put(s.pick(BOX, CUSHION), ALL, (0.72, 1), (0.06, 1))
    s.put(PEG, middle(0.5), (0.1, s.pick(0.35, 0.55)), (0.1, 0.5), s.pick(GLASS, STEEL))
    s.put(POST, middle(0.2), (0.62, 0.72), (0.22, 0.38), BLACK)
    s.face(middle(0.3), (0.78, 0.86), 0.05, GLOW)


def blender(s: Sketch) -> None:
    s.put(_PLINTH, ALL, (0, 0.34), ALL)
    s.column(_JUG, 0.85, (0.34, 0.93), s.pick(GLASS, LIGHT))
    s.column(PEG, 0.6, (0.93, 1), DARK)
    s.box((0.85, 1), (0.5, 0.85), middle(0.12), DARK)


def kettle(s: Sketch) -> None:
    s.put(s.pick(*_KETTLES), (0.12, 0.88), (0, 0.82), ALL)
    s.rod((0.25, 0.35, 0.5), (0.02, 0.72, 0.5), 0.03)
    s.rod((0.4, 0.97, 0.5), (0.97, 0.85, 0.5), 0.022, DARK)
    s.rod((0.97, 0.87, 0.5), (0.84, 0.25, 0.5), 0.022, DARK)


def iron(s: Sketch) -> None:
    s.put(_SOLE, ALL, (0, 0.1), ALL, STEEL)
    s.put(_SOLE, ALL, (0.1, 0.55), ALL)
    for z in (0.3, 0.42), (0.8, 0.92):
        s.put(POST, middle(0.3), (0.55, 0.85), z)
    s.box(middle(0.34), (0.85, 1), (0.28, 0.94), DARK)


def vacuum_cleaner(s: Sketch) -> None:
    s.put(CUSHION, ALL, (0, 0.1), (0, 0.8), DARK)
    s.put(s.pick(PEG, SLAB), middle(0.6), (0.08, s.pick(0.5, 0.62)), (0.3, 0.85), OWN, 0.1)
    s.rod((0.5, 0.45, 0.75), (0.5, 0.96, 0.92), 0.03, STEEL)
    s.box(middle(0.14), (0.95, 1), (0.6, 1))


def screen(s: Sketch) -> None:
    """A television or a monitor. Its picture is tinted, so that the colour shows from the front."""
    thick, low = s.dz(0.05, 0.8), 0.12 if s.item.category == "television" else 0.24
    front = 0.5 - thick / 2
    s.box(ALL, (low, 1), middle(thick))
    s.face(middle(0.92), (low + 0.06, 0.94), front - s.dz(0.003, 0.04), GLASS)
    s.put(FACE, (0.6, 0.68), (low + 0.06, 0.94), (front - s.dz(0.006, 0.08), 1), LIGHT)
    if low < 0.2 and s.pick(True, False):
        s.pair(_PLINTH, (0.14, 0.19), (0, low), ALL, DARK)
    else:
        s.put(SLAB, middle(0.4), (0, 0.03), ALL, DARK)
        s.put(POST, middle(0.1), (0.03, low), middle(thick * 0.8), DARK)


def laptop(s: Sketch) -> None:
    if s.height < 0.05:
        s.fill(CUSHION)
        return
    s.box(ALL, (0, 0.07), (0, 0.82))
    s.lid(middle(0.84), 0.075, (0.32, 0.72), SHADOW)
    s.lid(middle(0.26), 0.075, (0.06, 0.26), DARK)
    s.put(BOX, ALL, (0.05, 1), (0.79, 0.83), OWN, 0.17)
    s.put(FACE, middle(0.86), (0.145, 0.905), (0.8, 0.8), GLASS, 0.136)


def keyboard(s: Sketch) -> None:
    s.box(ALL, (0, 0.7), ALL)
    for x in (0.03, 0.2), (0.24, 0.97):
        for z in split(middle(0.9), 4, 0.025):
            s.lid(x, 1, z, DARK)


def printer(s: Sketch) -> None:
    s.put(CUSHION, ALL, (0, 0.72), (0.18, 1))
    s.face(middle(0.66), (0.2, 0.4), 0.17, BLACK)
    s.box(middle(0.62), (0.14, 0.2), (0, 0.18), DARK)
    s.put(BOX, middle(0.5), (0.7, 1), (0.8, 0.83), WHITE, 0.15)


def speaker(s: Sketch) -> None:
    s.box(ALL, ALL, (0.02, 1))
    for y, wide in (0.32, 0.66), (0.76, s.pick(0.3, 0.45)):
        half = s.dy(wide * s.width / 2)
        s.put(DIAL, middle(wide), (y - half, y + half), ALL, SHADOW)


def phone(s: Sketch) -> None:
    s.lengthwise()
    s.put(s.pick(BOX, SLAB), ALL, (0, 0.92), ALL)
    s.lid(middle(0.76), 1, middle(0.74), GLASS)


def remote_control(s: Sketch) -> None:
    s.lengthwise()
    s.put(CUSHION, ALL, (0, 0.92), ALL)
    for z in split((0.3, 0.92), s.pick(3, 4), 0.04):
        s.lid(middle(0.6), 1, z, PALE)


def clock(s: Sketch) -> None:
    low = 0.0 if s.item.category == "wall clock" else 0.1
    if low:
        s.pair(POST, (0.2, 0.3), (0, 0.25), middle(0.7), DARK)
        s.pair(WEDGE, (0.08, 0.3), (0.84, 1), middle(0.6), DARK)
    y = (1 + low) / 2
    s.put(s.pick(BARREL, BARREL, BOX), ALL, (low, 1), (0.1, 1))
    s.put(DIAL, middle(0.58), (y - 0.28, y + 0.28), (0.05, 1), WHITE)
    s.face(middle(0.04), (y, y + 0.24), 0, BLACK)
    s.face(s.pick((0.33, 0.5), (0.5, 0.67)), (y - 0.02, y + 0.02), 0, BLACK)


SHAPES: dict[str, Shape] = {
    "fridge": fridge,
    "stove": stove,
    "oven": oven,
    "dishwasher": dishwasher,
    "washing machine": washer,
    "clothes dryer": washer,
    "microwave": microwave,
    "toaster": toaster,
    "coffee machine": coffee_machine,
    "blender": blender,
    "kettle": kettle,
    "iron": iron,
    "vacuum cleaner": vacuum_cleaner,
    "television": screen,
    "monitor": screen,
    "laptop": laptop,
    "keyboard": keyboard,
    "printer": printer,
    "speaker": speaker,
    "cell phone": phone,
    "remote control": remote_control,
    "alarm clock": clock,
    "wall clock": clock,
}
