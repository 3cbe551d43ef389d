"""The empty house: its rooms joined by doors, with windows and a front door."""

from __future__ import annotations

from itertools import combinations
from random import Random
from typing import Literal

from attrs import frozen

from mteqa.worlds.generator.layout import GRID, Plot, draw_types, draw_wishes, lay_out
from mteqa.worlds.generator.rect import Edge, opposite
from mteqa.worlds.generator.sampling import between, chance, pick, shuffled

_DAY_ROOMS = ("hallway", "living room", "dining room", "kitchen")
"""Best first, as the room behind the front door."""
_THROUGH = {"hallway": 0, "living room": 1, "dining room": 2, "kitchen": 3, "office": 9, "gym": 12}
"""How awkward it is to reach one room through another. No way leads through those not listed."""
_THROUGH_TO = {
    ("bedroom", "bathroom"): 3,
    ("dining room", "bathroom"): 5,
    ("dining room", "kitchen"): 0,
    ("garage", "gym"): 3,
    ("garage", "laundry room"): 4,
    ("gym", "bathroom"): 5,
    ("kitchen", "bathroom"): 7,
    ("kitchen", "bedroom"): 5,
    ("kitchen", "dining room"): 0,
    ("kitchen", "garage"): 1,
    ("kitchen", "laundry room"): 0,
    ("laundry room", "garage"): 0,
    ("living room", "garage"): 3,
}
"""Exceptions to that, for the room reached."""
_DOOR_WALL = 1400
"""The shortest wall that takes a door."""
_TRIES = 120
_PATIENCE = 10
"""Tries at one set of areas, before others are drawn."""
_CANDIDATES = 3


@frozen
class Gap:
    kind: Literal["door", "open", "window", "front door"]
    edge: Edge
    """It looks into the first of `rooms`."""
    rooms: tuple[int, ...]
    bottom: int = 0
    top: int = 2100


@frozen
class Plan:
    plots: list[Plot]
    gaps: list[Gap]


@frozen
class _Circulation:
    """How one gets from the front door to each room."""

    plots: list[Plot]
    shared: dict[tuple[int, int], Edge]
    """The longest wall between two rooms, by their rising indices, if it can take a door."""
    outside: list[list[Edge]]
    entrance: int
    links: list[tuple[int, int]]
    awkwardness: int


def draw_plan(rng: Random) -> Plan | None:
    """The least awkward of a few plans for one list of rooms; None if no try gives a plan."""
    types = draw_types(rng)
    found: list[_Circulation] = []
    for attempt in range(_TRIES):
        if attempt % _PATIENCE == 0:
            if found:
                break
            wishes = draw_wishes(rng, types)
        plots = lay_out(rng, wishes)
        if plots and (circulation := _circulate(plots)):
            found.append(circulation)
            if len(found) == _CANDIDATES or circulation.awkwardness <= len(plots):
                break
    if not found:
        return None
    best = min(found, key=lambda each: each.awkwardness)
    doors = [*_inner_doors(rng, best), _front_door(rng, best)]
    return Plan(best.plots, doors + _windows(rng, best, doors[-1]))


def _circulate(plots: list[Plot]) -> _Circulation | None:
    shared, outside = _survey(plots)
    airy = [any(wall.length >= _DOOR_WALL for wall in walls) for walls in outside]
    entrances = [i for i, plot in enumerate(plots) if plot.type in _DAY_ROOMS and airy[i]]
    if not entrances:
        return None
    entrance = min(entrances, key=lambda i: _DAY_ROOMS.index(plots[i].type))
    awkwardness = 2 * _DAY_ROOMS.index(plots[entrance].type)
    for plot, has_window in zip(plots, airy, strict=True):
        if not has_window and plot.type in ("bedroom", "living room", "garage"):
            return None
        awkwardness -= 3 * (plot.notch is not None)
    ways = sorted(
        (cost, a, b)
        for pair in shared
        for a, b in (pair, pair[::-1])
        if (cost := _awkwardness(plots[a].type, plots[b].type)) is not None
    )
    reached, links = [entrance], []
    while len(reached) < len(plots):
        way = next((way for way in ways if way[1] in reached and way[2] not in reached), None)
        if way is None:
            return None
        cost, a, b = way
        awkwardness += cost
        reached.append(b)
        links.append((min(a, b), max(a, b)))
    return _Circulation(plots, shared, outside, entrance, links, awkwardness)


def _awkwardness(through: str, to: str) -> int | None:
    if to in _DAY_ROOMS and through not in _DAY_ROOMS:
        return None
    return _THROUGH_TO.get((through, to), _THROUGH.get(through))


def _survey(plots: list[Plot]) -> tuple[dict[tuple[int, int], Edge], list[list[Edge]]]:
    """The walls that rooms share, and each room's outside walls."""
    walls = [(i, wall) for i, plot in enumerate(plots) for wall in plot.walls()]
    on_line: dict[tuple[int, int], list[tuple[int, Edge]]] = {}
    for i, wall in walls:
        on_line.setdefault((wall.heading, wall.line), []).append((i, wall))
    shared: dict[tuple[int, int], Edge] = {}
    outside: list[list[Edge]] = [[] for _ in plots]
    for i, wall in walls:
        behind = on_line.get((opposite(wall.heading), wall.line), [])
        outside[i] += wall.without([other for _, other in behind]) if behind else [wall]
        for j, other in behind:
            start, end = max(wall.start, other.start), min(wall.end, other.end)
            if i < j and end - start >= (shared[i, j].length if (i, j) in shared else _DOOR_WALL):
                shared[i, j] = wall.part(start, end)
    return shared, outside


def _inner_doors(rng: Random, house: _Circulation) -> list[Gap]:
    gaps: list[Gap] = []
    opened: list[int] = []
    for pair in combinations(range(len(house.plots)), 2):
        if pair not in house.shared:
            continue
        wall, types = house.shared[pair], [house.plots[i].type for i in pair]
        sociable = all(name in _DAY_ROOMS for name in types)
        wanted = (
            0.0 if not sociable else 1.0 if "dining room" in types and "kitchen" in types else 0.3
        )
        if pair not in house.links and not chance(rng, wanted):
            continue
        # A room that is open on two sides has too little wall left for its furniture.
        if sociable and not any(i in opened for i in pair) and chance(rng, 0.65):
            opened += [i for i in pair if house.plots[i].type != "hallway"]
            width = wall.length if wall.length <= 3000 else between(rng, 1600, 3000, 2 * GRID)
            start = pick(rng, (wall.start, wall.end - width))
            gaps.append(Gap("open", wall.part(start, start + width), pair))
        else:
            gaps.append(Gap("door", _doorway(rng, wall, pick(rng, (900, 1000, 1000))), pair))
    return gaps


def _doorway(rng: Random, wall: Edge, width: int) -> Edge:
    """Mostly near a corner, which leaves the longest stretch of wall for furniture."""
    first, last = wall.start + 7 * GRID, wall.end - 7 * GRID
    middle = pick(rng, (first, first, last, last, between(rng, first, last, GRID)))
    return wall.part(middle - width // 2, middle + width // 2)


def _front_door(rng: Random, house: _Circulation) -> Gap:
    walls = [wall for wall in house.outside[house.entrance] if wall.length >= _DOOR_WALL]
    wall = min(walls, key=lambda wall: wall.length)
    return Gap("front door", _doorway(rng, wall, 1000), (house.entrance,))


def _windows(rng: Random, house: _Circulation, front_door: Gap) -> list[Gap]:
    gaps = []
    sill, top = between(rng, 900, 1050, 50), between(rng, 2000, 2200, 50)
    for i, plot in enumerate(house.plots):
        small = plot.type in ("bathroom", "garage", "laundry room")
        walls = [part for wall in house.outside[i] for part in wall.without([front_door.edge])]
        walls = shuffled(rng, (wall for wall in walls if wall.length >= _DOOR_WALL))
        for wall in walls[: 1 if small or chance(rng, 0.35) else 2]:
            width = between(rng, 700, min(1100 if small else 1800, wall.length - 600), GRID)
            slack = (wall.length - 600 - width) // 4
            start = wall.middle - width // 2 + between(rng, -slack, slack, 50)
            bottom = 1350 if small else 1150 if plot.type == "kitchen" else sill
            gaps.append(Gap("window", wall.part(start, start + width), (i,), bottom, top))
    return gaps
