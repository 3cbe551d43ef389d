"""What the training houses say of where things are, and how large."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np
from attrs import frozen

from mteqa.worlds.house.annotations import House, Opening, Room
from mteqa.worlds.navigation.floor import Floats


@frozen(eq=False)
class Priors:
    categories: tuple[str, ...]
    rooms: tuple[str, ...]
    commonness: Floats
    """(rooms,) the share of rooms of each type."""
    log_areas: Floats
    """(rooms,)"""
    neighbours: Floats
    """(rooms, rooms): of the ways out of the first type, the share that lead into the second."""
    presence: Floats
    """(rooms, categories): the share of rooms of a type that hold a category."""
    log_sizes: Floats
    """(categories, 3) of width, height and depth."""

    @cached_property
    def lifts(self) -> Floats:
        """(rooms, categories): how many times likelier a category is in a type of room."""
        return np.asarray(self.presence / (self.commonness @ self.presence))

    def arrays(self) -> dict[str, Floats]:
        return {each.name: getattr(self, each.name) for each in self.__attrs_attrs__[2:]}

    def check(self) -> None:
        """Raises ValueError for what no houses could have given."""
        rooms, categories = len(self.rooms), len(self.categories)
        shapes = (rooms,), (rooms,), (rooms, rooms), (rooms, categories), (categories, 3)
        for (name, each), shape in zip(self.arrays().items(), shapes, strict=True):
            least, most = (-50, 50) if name.startswith("log_") else (1e-20, 2)
            if each.shape != shape or not ((least < each) & (each < most)).all():
                raise ValueError(f"the prior {name} is impossible")


_UNSEEN = 0.02
"""Added to every share, since other people's houses hold what ours never do."""


def count_priors(
    houses: Iterable[House], categories: Sequence[str], rooms: Sequence[str]
) -> Priors:
    counts, log_areas = np.full(len(rooms), 1e-3), np.zeros(len(rooms))
    ways, held = np.ones((len(rooms), len(rooms))), np.zeros((len(rooms), len(categories)))
    shapes: list[list[tuple[float, ...]]] = [[] for _ in categories]
    for house in houses:
        types = [rooms.index(room.type) for room in house.rooms]
        np.add.at(counts, types, 1)
        np.add.at(log_areas, types, np.log([room.area for room in house.rooms]))
        for room, name in {(item.room, item.category) for item in house.objects}:
            held[types[room], categories.index(name)] += 1
        for item in house.objects:
            shapes[categories.index(item.category)].append(item.size)
        for a, b in (_sides(house, opening) for opening in house.openings if opening.passable):
            if a and b:
                np.add.at(ways, ([types[a.id], types[b.id]], [types[b.id], types[a.id]]), 1)
    usual = np.array([np.median(shape or [(0.3, 0.3, 0.3)], axis=0) for shape in shapes])
    return Priors(
        tuple(categories),
        tuple(rooms),
        counts / counts.sum(),
        log_areas / counts,
        ways / ways.sum(axis=1, keepdims=True),
        held / counts[:, None] + _UNSEEN,
        np.log(usual),
    )


def _sides(house: House, opening: Opening) -> tuple[Room | None, Room | None]:
    (x0, z0), (x1, z1) = opening.start, opening.end
    x, z, across, along = (x0 + x1) / 2, (z0 + z1) / 2, (z1 - z0) / 50, (x0 - x1) / 50
    return house.room_at(x + across, z + along), house.room_at(x - across, z - along)
