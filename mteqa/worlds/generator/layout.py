"""Which rooms a house has, and how they divide its floor."""

from __future__ import annotations

from math import isqrt
from random import Random
from typing import NamedTuple

from attrs import frozen

from mteqa.worlds.generator.rect import EAST, NORTH, SOUTH, WEST, Edge, Rect
from mteqa.worlds.generator.sampling import between, chance, pick, shuffled

GRID = 100
"""Walls lie on multiples of this many millimetres."""
OUTDOORS = ""
"""Laid out like a room and then dropped, which takes a corner out of the house."""


@frozen
class RoomType:
    popularity: int
    """How readily a house gets one beyond the three rooms that every house has."""
    side: tuple[int, int]
    """The range of the square root of its area."""
    narrowest: int


# The ranges overlap far more than in real homes, so that a room's name does not give its size away.
ROOM_TYPES = {
    "kitchen": RoomType(0, (2900, 4900), 2600),
    "living room": RoomType(60, (3300, 5400), 3000),
    "dining room": RoomType(12, (3200, 5100), 2900),
    "bedroom": RoomType(4, (3000, 4900), 2900),
    "bathroom": RoomType(2, (2200, 4500), 2000),
    "office": RoomType(10, (2500, 4800), 2300),
    "hallway": RoomType(14, (2600, 4400), 1500),
    "laundry room": RoomType(8, (2200, 4300), 2000),
    "garage": RoomType(7, (3200, 5600), 2900),
    "gym": RoomType(7, (2900, 5200), 2700),
}
_ROOM_COUNTS = (3, 4, 5, 5, 6, 6, 6, 7, 7, 7, 7, 8, 8, 8, 8, 9, 9, 9, 10, 10)
_NARROWEST = {OUTDOORS: 900} | {name: kind.narrowest for name, kind in ROOM_TYPES.items()}


class Wish(NamedTuple):
    type: str
    area: int


@frozen
class Plot:
    """The floor of one room: a rectangle, or an L where `notch` takes a corner out of it."""

    type: str
    box: Rect
    notch: Rect | None = None

    @property
    def area(self) -> int:
        whole = self.box.width * self.box.depth
        return whole - self.notch.width * self.notch.depth if self.notch else whole

    def corners(self) -> list[tuple[int, int]]:
        """Clockwise on a plan with z down."""
        x0, z0, x1, z1 = self.box
        corners = [(x0, z0), (x1, z0), (x1, z1), (x0, z1)]
        if self.notch:
            x0, z0, x1, z1 = self.notch
            cut = [(x0, z0), (x1, z0), (x1, z1), (x0, z1)]
            at = next(i for i in range(4) if cut[i] == corners[i])
            corners[at : at + 1] = [cut[at - 1], cut[at - 2], cut[at - 3]]
        return corners

    def walls(self) -> list[Edge]:
        """Their centre lines, looking into the room."""
        corners = self.corners()
        return [
            Edge(SOUTH if x1 > x0 else NORTH, z0, min(x0, x1), max(x0, x1))
            if z0 == z1
            else Edge(WEST if z1 > z0 else EAST, x0, min(z0, z1), max(z0, z1))
            for (x0, z0), (x1, z1) in zip(corners, corners[1:] + corners[:1], strict=True)
        ]


def draw_types(rng: Random) -> list[str]:
    count = pick(rng, _ROOM_COUNTS)
    types = ["kitchen", "bedroom", "bathroom"]
    if count >= 5:
        types.append("living room")
    if count >= 8:
        types.append("hallway")
    hat = [name for name, kind in ROOM_TYPES.items() for _ in range(kind.popularity)]
    hat = [name for name in hat if name not in types[3:]]
    while len(types) < count:
        types.append(pick(rng, hat))
        hat = [name for name in hat if name != types[-1]]
    return types


def draw_wishes(rng: Random, types: list[str]) -> list[Wish]:
    wishes = []
    for name in types:
        low, high = ROOM_TYPES[name].side
        # Leaning towards both ends makes two rooms differ clearly more often.
        spread = max(between(rng, 0, 500), between(rng, 0, 500)) * pick(rng, (-1, 1))
        side = low + (high - low) * (500 + spread) // 1000
        wishes.append(Wish(name, side * side))
    return wishes


def lay_out(rng: Random, wishes: list[Wish]) -> list[Plot] | None:
    """One try at a plan with about the wished areas; None if a room comes out too narrow."""
    order = _neighbours_together(rng, wishes)
    total = sum(wish.area for wish in order)
    if chance(rng, 0.7):
        yard = Wish(OUTDOORS, total * between(rng, 6, 22) // 100)
        order = [yard, *order] if chance(rng, 0.5) else [*order, yard]
        total += yard.area
    width = _snap(isqrt(total * between(rng, 100, 190) // 100))
    plots: list[Plot] = []
    if not _divide(rng, Rect(0, 0, width, _snap(total // width)), order, plots):
        return None
    return _mirrored(plots, chance(rng, 0.5), chance(rng, 0.5))


def _neighbours_together(rng: Random, wishes: list[Wish]) -> list[Wish]:
    """Service rooms, day rooms, then private rooms around the hallway. Cuts keep this order."""

    def among(*types: str) -> list[Wish]:
        return shuffled(rng, (wish for wish in wishes if wish.type in types))

    private = among("bedroom", "bathroom", "office", "gym")
    half = between(rng, len(private) // 2, (len(private) + 1) // 2)
    day = among("kitchen", "dining room", "living room")
    service = among("garage") + among("laundry room")
    return service + day + private[:half] + among("hallway") + private[half:]


def _divide(rng: Random, box: Rect, wishes: list[Wish], plots: list[Plot]) -> bool:
    if len(wishes) == 1:
        return _settle(Plot(wishes[0].type, box), plots)
    if len(wishes) == 2 and _carve(rng, box, wishes, plots):
        return True
    settled = len(plots)
    # Cutting a few rooms again costs far less than throwing away the rest of the plan.
    for _ in range(3 if 3 <= len(wishes) <= 6 else 1):
        parts = _cut(rng, box, wishes)
        if all(_is_wide_enough(*part) for part in parts) and all(
            _divide(rng, *part, plots) for part in parts
        ):
            return True
        del plots[settled:]
    return False


def _cut(rng: Random, box: Rect, wishes: list[Wish]) -> list[tuple[Rect, list[Wish]]]:
    """In two, or in three with a hallway in the middle, in proportion to the wished areas."""
    types = [wish.type for wish in wishes]
    along_x = box.width * between(rng, 70, 140) > box.depth * 100
    if "hallway" in types and len(wishes) <= between(rng, 3, 6):
        at = types.index("hallway")
        groups = [wishes[:at], wishes[at : at + 1], wishes[at + 1 :]]
        along_x = chance(rng, 0.5)
    else:
        at = between(rng, max(1, len(wishes) // 2 - 1), min(len(wishes) - 1, len(wishes) // 2 + 1))
        groups = [wishes[:at], wishes[at:]]
    total, done = sum([wish.area for wish in wishes]), 0
    low, high = (box.x0, box.x1) if along_x else (box.z0, box.z1)
    start, parts = low, []
    for group in filter(None, groups):
        done += sum([wish.area for wish in group])
        end = _snap(low + (high - low) * done // total)
        part = Rect(start, box.z0, end, box.z1) if along_x else Rect(box.x0, start, box.x1, end)
        parts.append((part, group))
        start = end
    return parts


def _is_wide_enough(box: Rect, wishes: list[Wish]) -> bool:
    return min(box.width, box.depth) >= max([_NARROWEST[wish.type] for wish in wishes])


def _carve(rng: Random, box: Rect, pair: list[Wish], plots: list[Plot]) -> bool:
    """Put the smaller room in a corner of the bigger, if that leaves an L with usable arms."""
    small, big = sorted(pair, key=lambda wish: wish.area)
    if big.type in (OUTDOORS, "garage") or small.type == "hallway" or chance(rng, 0.1):
        return False
    area = box.width * box.depth * small.area // (small.area + big.area)
    arm = max(1500, _NARROWEST[big.type] - 600)
    least = _NARROWEST[small.type]
    if min(box.width, box.depth) - arm < least:
        return False
    narrowest = max(least, _snap(area // (box.depth - arm)) + GRID)
    widest = min(box.width - arm, _snap(area // least) - GRID)
    if narrowest > widest:
        return False
    width = between(rng, narrowest, widest, GRID)
    depth = _snap(area // width)
    # The first wish keeps the first corner, so that the outdoors stays at a corner of the house.
    if small is pair[0]:
        notch = Rect(box.x0, box.z0, box.x0 + width, box.z0 + depth)
    else:
        notch = Rect(box.x1 - width, box.z1 - depth, box.x1, box.z1)
    if not _settle(Plot(small.type, notch), plots):
        return False
    plots.append(Plot(big.type, box, notch))
    return True


def _settle(plot: Plot, plots: list[Plot]) -> bool:
    short, long = sorted((plot.box.width, plot.box.depth))
    if short < _NARROWEST[plot.type]:
        return False
    if plot.type == OUTDOORS:
        return True
    if long * 10 > short * (70 if plot.type == "hallway" else 23):
        return False
    plots.append(plot)
    return True


def _mirrored(plots: list[Plot], in_x: bool, in_z: bool) -> list[Plot]:
    """The plan, flipped or not, with its least x and z at 0."""
    x0s, z0s, x1s, z1s = zip(*(plot.box for plot in plots), strict=True)
    left, top, right, bottom = min(x0s), min(z0s), max(x1s), max(z1s)

    def move(rect: Rect) -> Rect:
        x0, x1 = (right - rect.x1, right - rect.x0) if in_x else (rect.x0 - left, rect.x1 - left)
        z0, z1 = (bottom - rect.z1, bottom - rect.z0) if in_z else (rect.z0 - top, rect.z1 - top)
        return Rect(x0, z0, x1, z1)

    return [Plot(plot.type, move(plot.box), plot.notch and move(plot.notch)) for plot in plots]


def _snap(length: int) -> int:
    return (length + GRID // 2) // GRID * GRID
