"""Furnishing a room by its recipe: groups, other furniture, small things, then the walls."""

from __future__ import annotations

from collections.abc import Sequence
from random import Random

from mteqa.worlds.generator.floor import Floor
from mteqa.worlds.generator.furnishing import Furnishing, Piece, Size
from mteqa.worlds.generator.layout import Plot
from mteqa.worlds.generator.plan import Gap
from mteqa.worlds.generator.recipes import CONTAINERS, HOSTS, RECIPES, TABLES, Recipe
from mteqa.worlds.generator.sampling import between, chance, pick, shuffled
from mteqa.worlds.house.annotations import Item

_TRIES = 6


def furnish(
    rng: Random, plot: Plot, gaps: list[Gap], index: int, first_id: int
) -> list[Item] | None:
    """The objects of room `index`, or None if what it needs will not fit."""
    recipe = RECIPES[plot.type]
    for _ in range(_TRIES):
        room = Furnishing(rng, Floor(plot, gaps), index, first_id)
        if all(group(room) for group in recipe.needs):
            break
    else:
        return None
    for probability, group in recipe.may_have:
        if chance(rng, probability):
            group(room)
    square_metres = plot.area // 1_000_000
    standing = min(recipe.most_standing, 5 + square_metres // 3)
    _stand(room, recipe, max(2, standing - len(room.pieces)))
    wanted = between(rng, 13, 16) + square_metres // 10
    _rest(room, recipe, max(wanted - len(room.pieces), 8 if plot.type == "kitchen" else 3))
    _hang(room, recipe)
    return [piece.item for piece in room.pieces]


def _missing(room: Furnishing, names: Sequence[str]) -> list[str]:
    """Those that the room lacks, shuffled so that early names tend to stay early."""
    present, rng = {piece.item.category for piece in room.pieces}, room.rng
    ranks = [(at + 1.8 * len(names) * rng.random(), name) for at, name in enumerate(names)]
    return [name for _, name in sorted(ranks) if name not in present]


def _stand(room: Furnishing, recipe: Recipe, count: int) -> None:
    goal = len(room.pieces) + count
    # Going through the whole list would give every cramped room the same few slim things.
    for category in _missing(room, recipe.standing)[: count + 2]:
        if len(room.pieces) == goal:
            return
        room.anywhere(category, room.size(category))


def _rest(room: Furnishing, recipe: Recipe, count: int) -> None:
    goal = len(room.pieces) + count
    furniture = [piece for piece in room.pieces if piece.bottom == 0]

    def among(categories: Sequence[str]) -> list[Piece]:
        hosts = [piece for piece in furniture if piece.item.category in categories]
        return hosts + [piece for piece in hosts if piece.stance.back.length > 1000]

    tables = among(TABLES)
    for category in _missing(room, recipe.resting):
        if len(room.pieces) == goal:
            return
        stored = category in CONTAINERS and chance(room.rng, 0.35)
        if not (stored and room.put(category, among(CONTAINERS[category]), hidden=True)):
            room.put(category, among(HOSTS[category]) if category in HOSTS else tables)


def _hang(room: Furnishing, recipe: Recipe) -> None:
    rng = room.rng
    low = [piece for piece in room.pieces if piece.wall and piece.stance.height < 1200]
    for at, category in enumerate(recipe.hanging):
        if at and not chance(rng, 0.5):
            continue
        size = room.size(category)
        if category == "cabinet":
            _wall_cabinets(room, size)
            continue
        middle = 1850 if category == "wall clock" else between(rng, 1400, 1600)
        if category == "towel":
            if any(piece.item.category == "towel" for piece in room.pieces):
                continue
            # The catalog's towel is folded. Shaken out, it is longer and thinner.
            size, middle = Size(size.width, 5 * size.depth // 2, size.height // 2), middle - 350
        sinks = [piece for piece in low if category == "mirror" and piece.item.category == "sink"]
        for over in (*sinks, pick(rng, low) if low else None, None, None, None):
            if room.hang(category, size, middle - size.height // 2, over):
                break


def _wall_cabinets(room: Furnishing, drawn: Size) -> None:
    """Over the counters; a kitchen with no cabinet yet gets one over any unit that is low."""
    units = ("counter", "dishwasher", "sink", "stove")
    hung = any(piece.item.category == "cabinet" for piece in room.pieces)
    low = shuffled(room.rng, (piece for piece in room.pieces if piece.item.category in units))
    for unit in sorted(low, key=lambda piece: units.index(piece.item.category)):
        if hung and unit.item.category != "counter":
            return
        size = Size(min(unit.stance.back.length, 1200), min(drawn.height, 750), 340)
        if room.hang("cabinet", size, 1480, unit):
            return
