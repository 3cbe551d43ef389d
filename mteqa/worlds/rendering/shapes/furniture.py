"""Tables, and furniture that stores things."""

from __future__ import annotations

from mteqa.worlds.house.annotations import Item, encloses, place
from mteqa.worlds.house.catalog import BOARD, Range
from mteqa.worlds.house.resting_places import rectangles
from mteqa.worlds.rendering.shapes.sketch import (
    ALL,
    BLACK,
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
    BEAD,
    BOX,
    CONE,
    DIAL,
    FACE,
    POST,
    SLAB,
    TAPERED_POST,
    Solid,
)

_BUILT_IN = ("sink", "stove", "oven", "dishwasher")
_OVAL = SLAB.along_z()
_BACK = Solid(FACE.triangles[:, ::-1] * (1, 1, -1) + (0, 0, 1))
_SIDES = {(0, -1): FACE, (0, 1): _BACK, (-1, 0): FACE.turned(), (1, 0): _BACK.turned()}


def _boards(s: Sketch, x: Range, z: Range, below: float) -> None:
    """A shelf at each level under a height."""
    for level in s.levels():
        if level < below:
            s.box(x, (max(0, level - s.dy(BOARD)), level), z)


def _top(s: Sketch) -> float:
    """The y of a table's top: that of its box, unless things rest just under that."""
    return min((level for level in s.levels() if level > 0.85), default=1.0)


def table(s: Sketch) -> None:
    top = _top(s)
    under = top - s.dy(s.pick(0.03, 0.045, 0.06))
    s.box(ALL, (under, top), ALL)
    _boards(s, middle(0.9), middle(0.9), under)
    kind = s.pick("legs", "legs", "tapered", "trestle", "pedestal")
    if kind == "pedestal" and s.width < 1.5:
        s.column(POST, 0.16, (0.04, under), DARK)
        s.column(SLAB, 0.55, (0, 0.05), DARK)
    elif kind == "trestle":
        s.pair(POST, (0.12, 0.12 + s.dx(0.06)), (0, under), middle(0.6), DARK)
        s.box((0.13, 0.87), (0.3, 0.42), middle(s.dz(0.05)), DARK)
    else:
        s.legs(under, s.pick(0.05, 0.08), 0.04, TAPERED_POST if kind == "tapered" else POST)
        x, z = 1 - 2 * s.dx(0.05), 1 - 2 * s.dz(0.05)
        s.put(POST, middle(x), (under - s.dy(0.07), under), middle(z), DARK)


def stand(s: Sketch) -> None:
    """A small table with a shelf."""
    top = _top(s)
    under, wide, deep = top - s.dy(0.04), s.dx(0.03), s.dz(0.02)
    s.box(ALL, (under, top), ALL)
    _boards(s, (wide, 1 - wide), (deep, 1 - deep), under)
    if s.pick(True, True, False):
        s.legs(under, s.pick(0.035, 0.05), 0.01)
    else:
        s.pair(POST, (wide / 2, wide * 1.5), (0, under), (deep / 2, 1 - deep / 2), DARK)


def tv_stand(s: Sketch) -> None:
    top, side, low = _top(s), s.dx(0.04), s.levels()[0]
    under = top - s.dy(0.04)
    s.box(ALL, (under, top), ALL)
    s.pair(POST, (0, side), (0, under), (0.01, 1))
    s.put(POST, (side, 1 - side), (0, under), (1 - s.dz(0.02), 1), DARK)
    _boards(s, (side, 1 - side), (0.01, 0.98), under)
    plinth = min(low - s.dy(BOARD), 0.35)
    s.face((side, 1 - side), (0, plinth), 0.03, DARK)
    for x in split((side, 1 - side), s.pick(2, 3), 0.01):
        s.face(x, (plinth * 0.2, plinth * 0.92), 0.02, LIGHT)


def workbench(s: Sketch) -> None:
    under = 1 - s.dy(0.04)
    s.box(ALL, (under, 1), ALL)
    s.legs(under, 0.065)
    _boards(s, middle(0.98), middle(0.96), under)
    s.box((0.1, 0.1 + s.dx(0.16)), (under - s.dy(0.1), under), (0, s.dz(0.025)), STEEL)


def cart(s: Sketch) -> None:
    under, wheel = 1 - s.dy(0.04), s.dy(0.08)
    s.box(ALL, (under, 1), ALL)
    _boards(s, middle(0.98), middle(0.96), under)
    for z in (0.01, 0.07), (0.93, 0.99):
        s.pair(POST, (0.02, 0.06), (wheel * 0.8, under), z, DARK)
    for z in (0, 0.14), (0.86, 1):
        s.pair(BEAD, (0, 0.08), (0, wheel), z, BLACK)


def desk(s: Sketch) -> None:
    high = [level for level in s.levels() if level * s.height > 0.55]
    top = high[0] if high else min(1.0, 0.76 / s.height) if s.height > 1.1 else 1.0
    under, side, skin = top - s.dy(0.035), s.dx(0.035), s.dz(0.012)
    s.box(ALL, (under, top), ALL)
    if (1 - top) * s.height > 0.08:
        s.pair(BOX, (0, side), (top, 1), (0.55, 1))
        s.box((side, 1 - side), (top, 1), (1 - s.dz(0.02), 1), DARK)
        for level in high[1:]:
            s.box((side, 1 - side), (level - s.dy(BOARD), level), (0.4, 0.98))
    kind = s.pick("legs", "drawers", "drawers", "twin")
    if kind == "legs" or len(high) < len(s.item.levels):
        s.legs(under, 0.05, 0.02)
        s.put(POST, (0.04, 0.96), (under * 0.5, under), (0.92, 0.95), DARK)
        _boards(s, middle(0.94), (0.1, 0.92), under)
        return
    wide = s.dx(0.4, 0.32)
    for x in [(0.01, wide), (1 - wide, 0.99)][: 2 if kind == "twin" else 1]:
        s.put(POST, x, (0, under), (0.03 + skin, 0.98), DARK)
        _fronts(s, x, (0.04, under), 0.03, 1, 3)
    if kind == "drawers":
        s.put(POST, (0.99 - side, 0.99), (0, under), (0.03, 0.98), DARK)


def dressing_table(s: Sketch) -> None:
    top = min(s.levels()[0], 0.9)
    under = top * 0.76
    s.legs(under, 0.05, 0.02, TAPERED_POST)
    s.box(ALL, (under, top), (s.dz(0.012), 1))
    _fronts(s, ALL, (under, top), 0, s.pick(2, 3), 1)
    wide, solid = s.pick(0.5, 0.7), s.pick(BOX, _OVAL)
    s.put(solid, middle(wide), (top, 1), (0.92, 0.98))
    s.put(FACE if solid is BOX else DIAL, middle(wide * 0.76), (top + 0.05, 0.95), (0.91, 1), GLASS)


def _fronts(s: Sketch, x: Range, y: Range, z: float, columns: int, rows: int) -> None:
    """Drawers, or doors if there is one tall row, on a body that starts 12 mm behind `z`."""
    skin, gap_x, gap_y = s.dz(0.012), s.dx(0.008, 0.02), s.dy(0.008, 0.02)
    doors = rows == 1 and (y[1] - y[0]) * s.height > 0.3
    bar = s.pick(0.02, 0.06)
    wide, tall = (s.dx(0.012), s.dy(bar * 1.4)) if doors else (s.dx(bar), s.dy(0.012))
    handle = s.pick(STEEL, SHADOW)
    s.face(x, y, z + skin * 0.7, SHADOW)
    for column, across in enumerate(split(x, columns, gap_x)):
        u = (across[0] + across[1]) / 2
        if doors:
            u = across[0] + 4 * wide if column % 2 else across[1] - 4 * wide
        for up in split(y, rows, gap_y):
            v = (up[0] + up[1]) / 2
            s.face(across, up, z + skin * 0.35)
            s.face((u - wide, u + wide), (v - tall, v + tall), z, handle)


def _carcass(s: Sketch) -> Range:
    """A closed body, standing or hung on a wall. Returns the heights that its fronts may cover."""
    foot, under = s.dy(s.pick(0.0, 0.06, 0.08), 0.1), 1 - s.dy(0.03)
    if s.item.parent is None and s.item.bottom > 0.3:
        s.box(ALL, ALL, (s.dz(0.012), 1), DARK)
        return 0.02, 0.98
    if foot:
        s.legs(foot, 0.05, 0.02, TAPERED_POST)
    s.box((0.01, 0.99), (foot, under), (s.dz(0.012), 1), DARK)
    s.box(ALL, (under, 1), ALL)
    return (foot or s.dy(0.06)), under


def dresser(s: Sketch) -> None:
    columns, rows = round(s.width / s.pick(0.6, 0.9)), round(s.height / s.pick(0.22, 0.3))
    _fronts(s, middle(0.96), _carcass(s), 0, min(3, max(1, columns)), min(5, max(2, rows)))


def cabinet(s: Sketch) -> None:
    low, high = _carcass(s)
    columns = min(4, max(1, round(s.width / 0.45)))
    if s.item.bottom < 0.3 and s.pick(True, False):
        drawer = s.dy(0.2)
        tall = s.height > 1.5
        _fronts(s, middle(0.96), (low, low + drawer) if tall else (high - drawer, high), 0, 2, 1)
        low, high = (low + drawer, high) if tall else (low, high - drawer)
    _fronts(s, middle(0.96), (low, high), 0, columns, 1)


def filing_cabinet(s: Sketch) -> None:
    rows = min(4, max(2, round(s.height / 0.33)))
    s.box(ALL, ALL, (s.dz(0.012), 1))
    _fronts(s, middle(0.94), (0.04, 0.98), 0, 1, rows)
    for _, top in split((0.04, 0.98), rows):
        s.face(middle(0.2), (top - 0.3 / rows, top - 0.18 / rows), 0, WHITE)


def safe(s: Sketch) -> None:
    s.legs(0.05, 0.05, 0.02)
    s.box(ALL, (0.05, 1), (0.04, 1))
    s.box(middle(0.82), (0.14, 0.92), (0.015, 0.04), LIGHT)
    s.put(DIAL, (0.45, 0.7), (0.55, 0.55 + s.dy(s.width / 4, 0.3)), ALL, STEEL)
    s.face((0.2, 0.25), (0.35, 0.65), 0, STEEL)


def shelves(s: Sketch) -> None:
    side, under = s.dx(BOARD), 1 - s.dy(BOARD)
    s.box(ALL, (under, 1), ALL)
    _boards(s, (side, 1 - side), (0.01, 0.99), under)
    if s.item.category == "bookshelf" or (s.item.category != "shoe rack" and s.pick(True, False)):
        s.pair(POST, (0, side), (0, under), ALL)
        s.put(POST, (side / 2, 1 - side / 2), (0, under), (1 - s.dz(0.012), 0.998), DARK)
    else:
        s.legs(under, 0.04)


def coat_rack(s: Sketch) -> None:
    s.column(CONE, 0.9, (0, 0.08), DARK)
    s.column(POST, s.dx(0.05), (0, 1))
    for x, z in (0, 0.5), (1, 0.5), (0.5, 0), (0.5, 1):
        y = 0.97 if z == 0.5 else s.pick(0.8, 0.9)
        s.rod((0.5, y - 0.13, 0.5), (x, y, z), 0.03)


def counter(s: Sketch) -> None:
    """Cupboards under a worktop, over an outline of any right-angled shape."""
    blocks = [(x, z, 1.0) for x, z in rectangles(s.item)]
    for other in s.neighbours:
        if other.category in _BUILT_IN and _is_set_into(other, s.item):
            blocks = [piece for block in blocks for piece in _cut(s.item, other, *block)]
    worktop = s.pick(OWN, LIGHT, PALE)
    for x, z, top in blocks:
        across = x[0] / s.width + 0.5, x[1] / s.width + 0.5
        deep = z[0] / s.depth + 0.5, z[1] / s.depth + 0.5
        s.box(across, (max(0, top - s.dy(0.04)), top), deep, worktop)
        _cupboards(s, across, deep, top - s.dy(0.04))


def _is_set_into(item: Item, counter: Item) -> bool:
    sunk = item.bottom < counter.top - 0.02 and item.top > counter.bottom
    return sunk and encloses(counter.footprint, item.center[0], item.center[2])


def _cut(
    item: Item, other: Item, x: Range, z: Range, top: float
) -> list[tuple[Range, Range, float]]:
    """A block, lowered under what is set into it and in front of that, so that it shows."""
    u, v = other.size[0] / 2, other.size[2] / 2
    reach = (-u, -v - 0.25), (u, -v - 0.25), (u, v), (-u, v)
    at = other.center[0] - item.center[0], other.center[2] - item.center[2]
    xs, zs = zip(*place(place(reach, *at, other.yaw), 0, 0, -item.yaw), strict=True)
    x0, x1 = max(x[0], round(min(xs), 4)), min(x[1], round(max(xs), 4))
    z0, z1 = max(z[0], round(min(zs), 4)), min(z[1], round(max(zs), 4))
    if x0 >= x1 or z0 >= z1:
        return [(x, z, top)]
    pieces = [
        ((x[0], x0), z, top),
        ((x1, x[1]), z, top),
        ((x0, x1), (z[0], z0), top),
        ((x0, x1), (z1, z[1]), top),
        ((x0, x1), (z0, z1), min(top, (other.bottom - item.bottom) / item.size[1])),
    ]
    return [(a, b, y) for a, b, y in pieces if min(a[1] - a[0], b[1] - b[0], y) > 1e-3]


def _cupboards(s: Sketch, x: Range, z: Range, top: float) -> None:
    """A block's body, with doors on the sides that face the room."""
    skin_x, skin_z = s.dx(0.012, 0.02), s.dz(0.012, 0.02)
    s.put(POST, (x[0] + skin_x, x[1] - skin_x), (0, top), (z[0] + skin_z, z[1] - skin_z), DARK)
    outline = s.item.outline
    for (u, v), solid in _SIDES.items():
        whole, metres, skin = (x, s.width, skin_z) if v else (z, s.depth, skin_x)
        edge = (z if v else x)[u + v > 0]
        if outline is None:
            if v != -1 and not (v and s.item.category == "kitchen island"):
                continue
        elif not 0.01 < edge < 0.99 and (v != -1 or len(outline) > 4):
            continue
        count = min(6, max(1, round((whole[1] - whole[0]) * metres / 0.5)))
        door, knob = (edge - (u + v) * skin * share for share in (0.6, 0.2))
        for span in split(whole, count, 0.012 / metres):
            mid, half = (span[0] + span[1]) / 2, (span[1] - span[0]) / 7
            beyond = edge + (u + v) * 0.01
            px, pz = (mid, beyond) if v else (beyond, mid)
            if outline and encloses(outline, (px - 0.5) * s.width, (pz - 0.5) * s.depth):
                continue
            for along, y, at, paint in (
                (span, (0.11, top * 0.78), door, OWN),
                (span, (top * 0.81, top * 0.98), door, OWN),
                ((mid - half, mid + half), (top * 0.88, top * 0.91), knob, STEEL),
            ):
                s.put(solid, along if v else (at, at), y, (at, at) if v else along, paint)


SHAPES: dict[str, Shape] = {
    "dining table": table,
    "coffee table": stand,
    "side table": stand,
    "console table": stand,
    "tv stand": tv_stand,
    "workbench": workbench,
    "cart": cart,
    "desk": desk,
    "dressing table": dressing_table,
    "dresser": dresser,
    "nightstand": dresser,
    "cabinet": cabinet,
    "sideboard": cabinet,
    "wardrobe": cabinet,
    "filing cabinet": filing_cabinet,
    "safe": safe,
    "shelving unit": shelves,
    "bookshelf": shelves,
    "shoe rack": shelves,
    "coat rack": coat_rack,
    "counter": counter,
    "kitchen island": counter,
}
