"""Furniture that belongs together. Each function says whether its main pieces found a place."""

from __future__ import annotations

from collections.abc import Callable

from mteqa.worlds.generator.floor import Stance
from mteqa.worlds.generator.furnishing import Furnishing, Piece, Size
from mteqa.worlds.generator.rect import Edge, opposite
from mteqa.worlds.generator.sampling import between, chance, pick, shuffled

Group = Callable[[Furnishing], bool]


def _centred(line: Edge, size: Size, shift: int = 0, all_round: bool = False) -> Stance:
    start = line.middle + shift - size.width // 2
    return Stance(line.part(start, start + size.width), size.depth, size.height, all_round)


def _facing(side: Edge, size: Size, gap: int, shift: int = 0, all_round: bool = True) -> Stance:
    return _centred(side.advanced(gap + size.depth).reversed(), size, shift, all_round)


def one_of(*categories: str) -> Group:
    return lambda room: room.essential(pick(room.rng, categories)) is not None


def bed(room: Furnishing) -> bool:
    rng, frame = room.rng, room.essential("bed", cornered=0.05)
    if frame is None:
        return False
    size, first = room.size("nightstand"), None
    for _ in range(pick(rng, (0, 1, 1, 1, 1, 2, 2))):
        first = room.beside("nightstand", size, frame, between(rng, 20, 90), first)
    if first and chance(rng, 0.55):
        room.put("desk lamp", [first])
    pillow, width = room.size("pillow"), frame.stance.back.length
    if width * 88 // 100 > 2 * pillow.width + 60 and chance(rng, 0.6):
        left = room.set_on("pillow", pillow, frame, -width * 22 // 100)
        room.set_on("pillow", pillow, frame, width * 22 // 100, like=left)
    else:
        room.set_on("pillow", pillow, frame)
    return True


def desk(room: Furnishing) -> bool:
    rng, table = room.rng, room.essential("desk")
    if table is None:
        return False
    seat = pick(rng, ("office chair", "office chair", "chair"))
    for size in room.sizes(seat):
        stance = _facing(table.stance.front, size, between(rng, 20, 100), between(rng, -250, 250))
        if room.stand(seat, stance):
            break
    if chance(rng, 0.6) and (screen := room.set_on("monitor", room.size("monitor"), table)):
        room.set_on("keyboard", room.size("keyboard"), table, forward=screen.stance.depth + 60)
    return True


def television(room: Furnishing) -> bool:
    """A television on its stand, a sofa that faces it, and often a coffee table between them."""
    for sofa, unit in zip(room.sizes("sofa"), room.sizes("tv stand"), strict=True):
        screen = room.size("television")
        width = min(screen.width, unit.width - 60)
        screen = Size(width, max(500, screen.height * width // screen.width), screen.depth)
        for wall, back in room.spots(unit.width, 16, cornered=0.1):
            stand = Stance(back, unit.depth, unit.height)
            with_screen = stand._replace(height=unit.height + screen.height)
            if not room.floor.fits(with_screen):
                continue
            behind, seat = _across_from(room, stand, sofa)
            if not room.floor.take(with_screen, seat):
                continue
            room.set_on("television", screen, room.add("tv stand", stand, wall), forward=60)
            couch = room.add("sofa", seat, behind)
            distance = abs(seat.front.line - stand.front.line)
            room.floor.keep_below(stand.front.ahead(back.start, back.end, 0, distance), 550)
            _around_sofa(room, couch)
            return True
    return False


def _across_from(room: Furnishing, stand: Stance, sofa: Size) -> tuple[Edge | None, Stance]:
    """Against the opposite wall if that is at a distance to watch from, else out in the room."""
    front = stand.front
    for wall in room.floor.walls:
        if wall.heading == opposite(front.heading) and wall.length >= sofa.width:
            start = min(max(front.middle - sofa.width // 2, wall.start), wall.end - sofa.width)
            shift = start + sofa.width // 2 - front.middle
            gap = (wall.line - front.line) * (1 if front.heading & 2 else -1) - sofa.depth
            if abs(shift) <= 500 and 1200 <= gap <= 3300:
                return wall, _facing(front, sofa, gap, shift, all_round=False)
    return None, _facing(front, sofa, between(room.rng, 1600, 2400), all_round=False)


def _around_sofa(room: Furnishing, sofa: Piece) -> None:
    rng = room.rng
    if chance(rng, 0.85):
        for size, gap in zip(room.sizes("coffee table"), (420, 800, 400), strict=True):
            table = _centred(sofa.stance.front.advanced(gap), size, between(rng, -150, 150), True)
            if room.stand("coffee table", table):
                end = table.rect.side(table.back.heading ^ pick(rng, (1, 3)))
                if chance(rng, 0.6):
                    room.stand(
                        "armchair", _facing(end, room.size("armchair"), 800, all_round=False)
                    )
                break
    if chance(rng, 0.6):
        category = pick(rng, ("side table", "side table", "floor lamp", "house plant"))
        room.beside(category, room.size(category), sofa, between(rng, 30, 150))


def _in_the_open(room: Furnishing, category: str, size: Size, margin: int) -> Piece | None:
    """Lengthwise in the room, near its middle at first, with `margin` free on its long sides."""
    rng, inside = room.rng, room.floor.widest
    for attempt in range(8):
        lengthwise = (inside.width >= inside.depth) != (attempt % 4 == 3)
        wall = inside.side(pick(rng, (0, 2) if lengthwise else (1, 3))).reversed()
        span, stray = inside.depth if lengthwise else inside.width, 200 + 160 * attempt
        line = wall.advanced((span - size.depth) // 2 + between(rng, -stray, stray))
        stance = _centred(line, size, between(rng, -stray, stray), all_round=True)
        roomy = stance._replace(back=stance.back.advanced(-margin), depth=size.depth + 2 * margin)
        if room.floor.fits(roomy) and (piece := room.stand(category, stance)):
            return piece
    return None


def _seat(room: Furnishing, category: str, sides: list[Edge], most: int) -> None:
    """Matching seats, spread along each side in turn."""
    size, first = room.size(category), None
    for side in sides:
        count = max(1, min(2, side.length // (size.width + 150), most))
        for place in range(count if most > 0 else 0):
            shift = side.length * (2 * place + 1 - count) // (2 * count)
            stance = _facing(side, size, between(room.rng, 10, 70), shift)
            if piece := room.stand(category, stance, like=first):
                first, most = piece, most - 1


def dining_table(room: Furnishing) -> bool:
    for size in room.sizes("dining table"):
        if table := _in_the_open(room, "dining table", size, 620):
            heading, rect = table.stance.back.heading, table.stance.rect
            sides = [rect.side(heading ^ turn) for turn in (0, 2, 1, 3)]
            _seat(room, "chair", sides, pick(room.rng, (4, 4, 4, 6)) if size.width > 1300 else 2)
            return True
    return False


def breakfast_place(room: Furnishing) -> bool:
    """An island with stools, or a small table with a chair or two, if the kitchen has room."""
    rng = room.rng
    category, seat = pick(rng, (("kitchen island", "stool"), ("dining table", "chair")))
    drawn, medium, _ = room.sizes(category)
    table = _in_the_open(room, category, drawn, 500) or _in_the_open(room, category, medium, 450)
    if table:
        _seat(room, seat, [table.stance.back.reversed(), table.stance.front], between(rng, 1, 2))
    return table is not None


def _with_faucet(room: Furnishing, sink: Piece) -> None:
    room.set_on("faucet", room.size("faucet"), sink)


def kitchen_run(room: Furnishing) -> bool:
    """Units side by side, in an order that varies. Where a wall ends, they go on along another."""
    rng = room.rng
    wet = shuffled(rng, ["sink", *["dishwasher"] * chance(rng, 0.45)])
    hot = shuffled(rng, ["stove", *["oven"] * chance(rng, 0.3)])
    first, second = shuffled(rng, (wet, hot))
    order = [*first, "counter", *second]
    order.insert(pick(rng, (0, len(order))), "fridge")
    last, units = None, {}
    for category in order:
        if piece := _next_unit(room, category, last):
            last = units[category] = piece
    if not all(name in units for name in ("counter", "sink", "stove", "fridge")):
        return False
    _with_faucet(room, units["sink"])
    for unit in (units["sink"], units["stove"]):
        if chance(rng, 0.5):
            counter = units["counter"]
            for width in (between(rng, 1000, 1600), 800):
                size = Size(width, counter.stance.height, counter.stance.depth)
                if room.beside("counter", size, unit, 5, like=counter):
                    break
    return True


def _next_unit(room: Furnishing, category: str, last: Piece | None) -> Piece | None:
    """Next to the last unit, even if it must shrink; else at one end of a long wall."""
    sizes = list(room.sizes(category))
    if category == "sink":
        # A narrow one looks like a washbasin, so that is the last resort.
        sizes[:2] = [size._replace(width=max(size.width, 780)) for size in sizes[:2]]
    for size in sizes:
        if last and (piece := room.beside(category, size, last, 5)):
            return piece
    for size in sizes:
        for wall in sorted(room.floor.walls, key=lambda wall: -wall.length):
            ends = (wall.start, wall.end - size.width) if wall.length >= size.width else ()
            for start in shuffled(room.rng, ends):
                stance = Stance(wall.part(start, start + size.width), size.depth, size.height)
                if piece := room.stand(category, stance, wall):
                    return piece
    return None


def washbasin(room: Furnishing) -> bool:
    sink = room.essential("sink", cornered=0.15)
    if sink:
        _with_faucet(room, sink)
    return sink is not None


def bath(room: Furnishing) -> bool:
    kinds = pick(room.rng, (["bathtub"], ["bathtub"], ["shower"], ["bathtub", "shower"]))
    return any([room.essential(kind, cornered=0.95) for kind in kinds])  # noqa: C419 (place both)


def laundry(room: Furnishing) -> bool:
    washer = room.essential("washing machine")
    if washer and chance(room.rng, 0.85):
        size = room.size("clothes dryer")
        if chance(room.rng, 0.3) or not room.beside("clothes dryer", size, washer, 30):
            room.by_wall("clothes dryer", size)
    return washer is not None
