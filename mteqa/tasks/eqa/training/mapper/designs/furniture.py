"""Second designs of what is sat at, sat on and stored in."""

from __future__ import annotations

from collections.abc import Callable

from mteqa.tasks.eqa.training.mapper.designs.randomised import (
    BEVELLED,
    SECOND,
    THIRD,
    RandomisedSketch,
)
from mteqa.worlds.rendering.shapes.sketch import ALL, DARK, LIGHT, OWN, WHITE, middle, split
from mteqa.worlds.rendering.shapes.solids import BOX, CUSHION, DRUM, POST, PUFF, SLAB

Design = Callable[[RandomisedSketch], None]

_LEGS = "legs", "legs", "legs", "rails", "sled", "splayed"
_FEET = "legs", "legs", "plinth"


def table(s: RandomisedSketch) -> None:
    under, round_ = 1 - s.dy(s.between(0.02, 0.1)), s.maybe(0.2)
    s.put(s.pick(DRUM, SLAB) if round_ else BOX, ALL, (under, 1), ALL)
    s.stand(under, *(("pedestal", "splayed") if round_ else (*_LEGS, "crossed", "panels")))
    if not round_ and s.maybe(0.4):
        s.box(middle(0.92), (under - s.dy(s.between(0.04, 0.14)), under), middle(0.9), DARK)
    if not round_ and s.maybe(0.25):
        s.lid(middle(s.between(0.3, 0.9)), 1, middle(s.between(0.7, 1)), SECOND)
    if s.item.category != "dining table" and s.maybe(0.3):
        s.box(middle(0.94), (0.22, 0.22 + s.dy(0.03)), middle(0.9))


def table_with_drawers(s: RandomisedSketch) -> None:
    if s.item.category != "nightstand" and s.maybe():
        return table(s)
    under, front = 1 - s.dy(s.between(0.12, 0.25), 0.4), s.dz(0.03)
    s.box(ALL, (under, 1), (front, 1))
    s.fronts(middle(0.9), (under, 0.98), front, round(s.width / 0.5), 1)
    s.stand(under, *_LEGS, "panels")
    return None


def desk(s: RandomisedSketch) -> None:
    under, front = 1 - s.dy(s.between(0.025, 0.07)), s.dz(0.04)
    s.box(ALL, (under, 1), ALL)
    s.stand(under, "legs", "legs", "sled", "panels")
    if s.maybe(0.7):
        x, y = (s.pick(0.05, 0.55, 0.65), 0.95), (s.pick(0.05, 0.55, 0.75), under)
        y = (0.78, under) if x[0] < 0.5 else y
        s.box(x, y, (front, 0.95))
        s.fronts(x, y, front, 1, round((y[1] - y[0]) * 3.5))
    if s.maybe(0.4):
        s.box(middle(0.92), (s.between(0.1, 0.6), under), (0.9, 0.95), DARK)


def cupboard(s: RandomisedSketch) -> None:
    name, front = s.item.category, s.dz(s.between(0.02, 0.05))
    foot, under = s.dy(s.pick(0, s.between(0.03, 0.14))), 1 - s.dy(s.pick(0, 0.03, 0.06))
    s.box(middle(s.pick(1, 0.96)), (foot, under), (front, 1))
    s.box(ALL, (under, 1), (front / 2, 1), SECOND if name in ("counter", "kitchen island") else OWN)
    if foot:
        s.stand(foot, *_FEET)
    columns = round(s.width / s.between(0.4, 0.75))
    if name in ("dresser", "nightstand", "filing cabinet"):
        rows = max(2, round(s.height / s.between(0.18, 0.35)))
        return s.fronts(middle(0.94), (foot, under), front, round(s.width / 0.8), rows)
    seam = under - s.dy(s.pick(0, 0, 0.18), 0.3)
    s.fronts(middle(0.94), (foot, seam), front, columns, 1)
    return s.fronts(middle(0.94), (seam, under), front, columns, 1) if seam < under else None


def shelving(s: RandomisedSketch) -> None:
    foot, books = s.dy(s.pick(0, s.between(0.04, 0.15))), s.item.category == "bookshelf"
    count = max(1, round(s.height / s.between(0.3, 0.5)))
    if foot:
        s.stand(foot, *_FEET)
    s.shelves((foot, 1), count, *(("backed", "sides") if books else ("posts", "posts", "sides")))
    if books and s.maybe(0.25):
        s.fronts(ALL, (foot, s.between(0.3, 0.5)), s.dz(0.03), 2, 1)


def tv_stand(s: RandomisedSketch) -> None:
    foot = s.dy(s.between(0.02, 0.14))
    s.stand(foot, *_FEET)
    s.shelves((foot, 1), s.pick(1, 2), "backed", "backed", "sides")
    for x in s.pick([], [(0, 0.33), (0.67, 1)], [(0, 0.5), (0.5, 1)]):
        s.fronts(x, (foot, 0.95), s.dz(0.03), 1, 1)


def sofa(s: RandomisedSketch) -> None:
    foot, seat = s.pick(0.02, s.between(0.04, 0.25)), s.between(0.42, 0.58)
    arm, back = s.dx(s.pick(0, 0.05, 0.12, 0.2, 0.28), 0.22), s.between(0.68, 0.85)
    solid, rest = s.pick(BOX, BEVELLED, CUSHION), s.pick(1, s.between(seat + 0.1, 0.9))
    s.stand(foot, "legs", "legs", "sled", "plinth")
    # A chaise reaches out past the other seats.
    front = 0.4 if s.width > 1.8 and s.maybe(0.25) else 0.0
    base = s.between(foot, seat - 0.08)
    s.box(ALL, (foot, base), (front + 0.02, 1), s.pick(OWN, DARK, SECOND))
    s.pair(solid, (0, arm), (foot, rest), (front + s.pick(0, 0.1), 1), s.pick(OWN, OWN, SECOND))
    lean = s.pick(0, 0.1)
    s.put(solid, ALL, (base, s.pick(1, 0.9)), (back - lean, 1 - lean), OWN, lean)
    seats = s.pick(1, max(1, round(s.width / s.between(0.6, 1.1))))
    for at, x in enumerate(split((arm, 1 - arm), seats, s.dx(0.006))):
        s.put(solid, x, (base, seat), (front, back))
        if front and not at:
            s.put(solid, (0, min(x[1], 0.45)), (foot, seat), (0, front))
        if seats % 2 or lean:
            s.put(solid, x, (seat, 1), (back - 0.14, back), OWN, lean)


def chair(s: RandomisedSketch) -> None:
    seat, office = s.between(0.4, 0.54), s.item.category == "office chair"
    under, deep = seat - s.dy(s.between(0.03, 0.1)), s.dz(s.between(0.03, 0.09))
    s.put(s.pick(BOX, BOX, SLAB), ALL, (under, seat), (0, 0.95))
    s.stand(under, *(("pedestal",) if office else _LEGS))
    if s.maybe(0.4):
        s.put(CUSHION, middle(0.88), (seat, seat + 0.04), (0.03, 0.85), SECOND)
    lean, post = s.pick(0, 0.08), s.dx(s.between(0.03, 0.07))
    z, low = (1 - deep - lean, 1 - lean), s.pick(seat, s.between(seat + 0.08, 0.85))
    s.pair(BOX, (0.02, 0.02 + post), (seat, 0.95), z, s.pick(OWN, SECOND), lean)
    s.put(s.pick(BOX, SLAB.along_z()), ALL, (low, 1), (z[0] + lean / 2 - 0.01, 1 - lean / 2))
    for x in split(middle(0.8), s.pick(1, 2, 3), 0.08)[: s.pick(0, 3)]:
        s.put(POST, x, (seat, 0.95), z, OWN, lean)
    if s.maybe(0.6 if office else 0.12):
        s.pair(BOX, (0, post), (seat + 0.18, seat + 0.22), (0.15, 0.95), THIRD)
        s.pair(BOX, (0, post), (seat, seat + 0.2), (0.15, 0.25), THIRD)


def stool(s: RandomisedSketch) -> None:
    under = 1 - s.dy(s.between(0.03, 0.12))
    s.put(s.pick(DRUM, SLAB, BOX, CUSHION), middle(s.pick(1, 0.85)), (under, 1), middle(0.9))
    s.stand(under, "rails", "rails", "splayed", "pedestal", "legs")


def bench(s: RandomisedSketch) -> None:
    seat = s.pick(1, 1, s.between(0.45, 0.6))
    under, pad = seat - s.between(0.1, 0.3) * seat, s.pick(0, 0.12 * seat)
    s.stand(under, *_LEGS, "panels")
    s.box(ALL, (under, seat - pad), ALL)
    if pad:
        s.put(CUSHION, middle(0.96), (seat - pad, seat), middle(0.92), SECOND)
    if seat < 1:
        s.pair(BOX, (0, s.dx(0.06)), (seat, 0.95), (0.86, 1))
        s.box(ALL, (s.between(seat, 0.85), 1), (0.88, 0.99))


def ottoman(s: RandomisedSketch) -> None:
    foot = s.between(0, 0.4)
    s.stand(foot + 0.01, *_FEET)
    s.put(s.pick(BEVELLED, CUSHION, DRUM, PUFF), ALL, (foot, 1), ALL)


def bed(s: RandomisedSketch) -> None:
    top, board = s.between(0.5, 0.8), s.dz(s.between(0.04, 0.12))
    foot, frame = top * s.between(0.02, 0.35), top * s.between(0.45, 0.7)
    s.stand(foot, *_FEET)
    s.box(ALL, (foot, frame), ALL, SECOND)
    s.box(ALL, (s.pick(0, foot), 1), (1 - board, 1), SECOND)
    if s.maybe(0.4):
        s.box(ALL, (0, top * s.between(0.8, 1.2)), (0, board), SECOND)
    s.put(s.pick(BOX, BEVELLED), middle(0.94), (frame, top - 0.02), (0.03, 1 - board), WHITE)
    cover = s.between(0.55, 0.8)
    s.box(middle(s.pick(0.96, 1)), (s.pick(frame, foot + 0.03), top), (0.02, cover))
    for x in split(middle(0.88), s.pick(1, 2), 0.04)[: s.pick(0, 2, 2)]:
        s.put(s.pick(BEVELLED, PUFF), x, (top - 0.03, top + 0.1), (0.8, 0.94), THIRD)


def pillow(s: RandomisedSketch) -> None:
    s.fill(s.pick(BEVELLED, BEVELLED.along_z(), PUFF.along_z(), PUFF, SLAB.along_x()), LIGHT)


DESIGNS: dict[str, Design] = {
    **dict.fromkeys(("dining table", "coffee table"), table),
    **dict.fromkeys(("side table", "console table"), table_with_drawers),
    **dict.fromkeys(("cabinet", "dresser", "sideboard", "wardrobe", "filing cabinet"), cupboard),
    **dict.fromkeys(("counter", "kitchen island"), cupboard),
    **dict.fromkeys(("bookshelf", "shelving unit"), shelving),
    **dict.fromkeys(("sofa", "armchair"), sofa),
    **dict.fromkeys(("chair", "office chair"), chair),
    "nightstand": lambda s: s.pick(cupboard, table_with_drawers)(s),
    "desk": desk,
    "tv stand": tv_stand,
    "stool": stool,
    "bench": bench,
    "ottoman": ottoman,
    "bed": bed,
    "pillow": pillow,
}
