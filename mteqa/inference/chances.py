"""A belief as plain arrays, and the worlds that it allows."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from mteqa.worlds.house.annotations import House, Item

Floats = NDArray[np.float64]


class Arrays(NamedTuple):
    """The numbers of a belief, or a gradient with respect to them. None is certain."""

    exists: Floats | None = None
    """(objects,): the chance that each is there."""
    category: Floats | None = None
    """(objects, categories): each row adds up to 1."""
    color: Floats | None = None
    """(objects, colours): each row adds up to 1."""
    size_spread: Floats | None = None
    """(objects,): the standard deviation of the logarithm of each side."""
    place_spread: Floats | None = None
    """(objects,): the standard deviation of x and of z, in metres."""


@frozen(eq=False)
class Chances:
    """A house's objects as candidates, each with its own independent chances."""

    house: House
    arrays: Arrays
    categories: tuple[str, ...] = ()
    colors: tuple[str, ...] = ()
    """These two name the columns of the arrays."""
    differentiated: frozenset[str] = frozenset()
    """The arrays whose gradient is wanted. In those, a chance of 0 still counts as a possibility,
    because the answer may depend on it."""

    def item(self, index: int, category: int, color: int) -> Item:
        """An object, with the category and the colour in those columns, if they are uncertain."""
        item = self.house.objects[index]
        if self.categories:
            item = evolve(item, category=self.categories[category])
        return evolve(item, color=self.colors[color], has_color=True) if self.colors else item

    @property
    def differentiates_zeros(self) -> bool:
        arrays = (
            getattr(self.arrays, name) for name in self.differentiated if "spread" not in name
        )
        return any(((array <= 0) | (array >= 1)).any() for array in arrays)

    @property
    def has_uncertain_boxes(self) -> bool:
        spreads = self.arrays.size_spread, self.arrays.place_spread
        return any(spread is not None and spread.any() for spread in spreads)


def world_of(house: House, items: list[Item]) -> House:
    """The house with only some of its objects, numbered afresh.

    An object whose holder is missing stays where it is, and rests on nothing.
    """
    numbers = {item.id: number for number, item in enumerate(items)}
    kept = []
    for number, item in enumerate(items):
        parent = None if item.parent is None else numbers.get(item.parent)
        if (number, parent) != (item.id, item.parent):
            is_enclosed = item.enclosed and parent is not None
            item = evolve(item, id=number, parent=parent, enclosed=is_enclosed)
        kept.append(item)
    return evolve(house, objects=tuple(kept))
