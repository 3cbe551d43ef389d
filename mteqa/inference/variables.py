"""The random variables of a belief, as one program sees them. Each object has two.

Its identity is 0 if it is missing, and otherwise 1 more than its class of categories. Its colour is
a column of the belief's.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from mteqa.dsl.language import Language
from mteqa.dsl.program import Program
from mteqa.inference.chances import Arrays, Chances, Floats
from mteqa.inference.kernels import Ints
from mteqa.inference.meanings import classes_of
from mteqa.worlds.house.annotations import House

MISSING = 0
Bools = NDArray[np.bool_]


class Variables:
    def __init__(self, chances: Chances, program: Program, language: Language) -> None:
        self.chances, self.house = chances, chances.house
        count, arrays = len(self.house.objects), chances.arrays
        self.identity_variables = 2 * _places_in_order(self.house)
        self.color_variables = self.identity_variables + 1

        self._exists = np.ones(count) if arrays.exists is None else arrays.exists
        self.all_categories, by_category = _categories_of(chances)
        self._classes = np.array(
            classes_of(self.all_categories, program, language, self.house), int
        )
        firsts = np.unique(self._classes, return_index=True)[1]
        self.categories = tuple(self.all_categories[index] for index in firsts)
        """One category of each class, which stands for the rest."""
        self._by_class = by_category @ np.eye(len(firsts))[self._classes]

        self.identity_possible: Bools = np.empty((count, 1 + len(firsts)), bool)
        is_open = "exists" in chances.differentiated
        self.identity_possible[:, MISSING] = is_open or self._exists < 1
        self.identity_possible[:, 1:] = "category" in chances.differentiated or self._by_class > 0
        self.identity_possible[:, 1:] &= is_open or self._exists[:, None] > 0
        colors = np.ones((count, 1)) if arrays.color is None else arrays.color
        self.color_possible: Bools = (colors > 0) | ("color" in chances.differentiated)

        self.arities = [1 + len(firsts), colors.shape[1]] * count
        self.weights: Floats = np.zeros((2 * count, max(self.arities, default=1)))
        """(variables, values): the chance of each value."""
        self.weights[self.identity_variables, MISSING] = 1 - self._exists
        present = self._exists[:, None] * self._by_class
        self.weights[self.identity_variables, 1 : 1 + len(firsts)] = present
        self.weights[self.color_variables, : colors.shape[1]] = colors

    def pull_back(self, gradient: Floats) -> Arrays:
        """From a gradient with respect to the weights to one with respect to the belief."""
        arrays, gradient = self.chances.arrays, gradient.copy()
        # A value that was left out is given the mean, so that moving towards it changes nothing.
        means = (self.weights * gradient).sum(axis=1, keepdims=True)
        for rows, possible in (
            (self.identity_variables, self.identity_possible),
            (self.color_variables, self.color_possible),
        ):
            width = possible.shape[1]
            gradient[rows, :width] = np.where(possible, gradient[rows, :width], means[rows])
        missing = gradient[self.identity_variables, MISSING]
        present = gradient[self.identity_variables, 1 : 1 + len(self.categories)]
        by_exists = (present * self._by_class).sum(axis=1) - missing
        by_category = self._exists[:, None] * present[:, self._classes]
        by_color = gradient[self.color_variables, : len(self.chances.colors)]
        return Arrays(
            exists=None if arrays.exists is None else by_exists,
            category=None if arrays.category is None else by_category,
            color=None if arrays.color is None else by_color,
        )

    def identities_by(self, role: Callable[[str], Hashable]) -> tuple[Hashable, ...]:
        """For each identity, the role of its category. A missing object's is None."""
        return None, *map(role, self.categories)


def _categories_of(chances: Chances) -> tuple[tuple[str, ...], Floats]:
    if chances.arrays.category is not None:
        return chances.categories, chances.arrays.category
    own = [item.category for item in chances.house.objects]
    names = tuple(sorted(set(own)))
    return names, np.eye(len(names))[[names.index(category) for category in own]]


@lru_cache(256)
def _places_in_order(house: House) -> Ints:
    """Where each object comes among the variables. Diagrams stay small if objects that matter to
    each other are close in that order, so it goes by room, and along the room by holder."""
    keys = []
    for item in house.objects:
        base = item
        while base.parent is not None:
            base = house.objects[base.parent]
        keys.append((base.room, base.center[0], base.id, item is not base, item.id))
    places = np.empty(len(keys), np.int32)
    places[[key[-1] for key in sorted(keys)]] = np.arange(len(keys))
    return places
