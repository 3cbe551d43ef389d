"""Estimating probabilities by running the reference semantics in worlds drawn from a belief."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from attrs import evolve

from mteqa.dsl.checker import check
from mteqa.dsl.program import Program
from mteqa.errors import ReferentError
from mteqa.executor.semantics.reference import Situation, answer_of, values_in
from mteqa.inference.answers import as_key
from mteqa.inference.chances import Arrays, Chances, Floats, world_of
from mteqa.worlds.house.annotations import Item


def answer_in(program: Program, situation: Situation) -> Hashable:
    """The reference's answer in one world, as a key. It is None where the reference refuses."""
    try:
        values = values_in(situation, program.instructions, check(program, situation.language))
    except ReferentError:
        return None
    return as_key(answer_of(program, values))


class _Draws:
    """Worlds from a belief. Each array has a row for each world, and a column for each object."""

    def __init__(self, chances: Chances, samples: int, seed: object) -> None:
        self._chances, arrays = chances, chances.arrays
        random = np.random.default_rng(list(hashlib.sha256(str(seed).encode()).digest()))
        shape = samples, len(chances.house.objects)
        self.exists = random.random(shape) < (1 if arrays.exists is None else arrays.exists)
        self.categories = _drawn(arrays.category, random.random(shape))
        self.colors = _drawn(arrays.color, random.random(shape))
        self.stretches = random.standard_normal((*shape, 3))
        self.shifts = random.standard_normal((*shape, 2))
        self._repainted: dict[tuple[int, int, int], Item] = {}
        self.houses = [world_of(chances.house, self._items(sample)) for sample in range(samples)]

    def _items(self, sample: int) -> list[Item]:
        chances, items = self._chances, []
        categories, colors = self.categories[sample].tolist(), self.colors[sample].tolist()
        for index in np.flatnonzero(self.exists[sample]).tolist():
            key = index, categories[index], colors[index]
            if key not in self._repainted:
                self._repainted[key] = chances.item(*key)
            items.append(self._moved(self._repainted[key], sample))
        return items

    def _moved(self, item: Item, sample: int) -> Item:
        """It keeps its footing: the bottom stays where it was, and it stays in its room."""
        arrays = self._chances.arrays
        stretch = 0.0 if arrays.size_spread is None else float(arrays.size_spread[item.id])
        shift = 0.0 if arrays.place_spread is None else float(arrays.place_spread[item.id])
        if not (stretch or shift):
            return item
        wide, tall, deep = (math.exp(stretch * z) for z in self.stretches[sample, item.id].tolist())
        dx, dz = (shift * z for z in self.shifts[sample, item.id].tolist())
        size = item.size[0] * wide, item.size[1] * tall, item.size[2] * deep
        return evolve(
            item,
            size=size,
            center=(item.center[0] + dx, item.bottom + size[1] / 2, item.center[2] + dz),
            outline=item.outline and tuple((x * wide, z * deep) for x, z in item.outline),
            axes=None if stretch else item.axes,
        )


_draws = lru_cache(1)(_Draws)
"""The programs of a batch that share a belief share its worlds too."""


class Sampled:
    """The worlds depend only on the seed and the belief, and not on what ran before. The gradient
    is the score-function estimate, with the mean as its baseline."""

    def __init__(
        self,
        program: Program,
        chances: Chances,
        situation: Situation,
        samples: int,
        seed: object,
        reason: str,
    ) -> None:
        self.samples, self.reason, self._chances = samples, reason or None, chances
        self._draws = _draws(chances, samples, seed)
        places: dict[Hashable, int] = {}
        answers = (answer_in(program, evolve(situation, house=h)) for h in self._draws.houses)
        self._outcomes = np.array([places.setdefault(answer, len(places)) for answer in answers])
        self.answers: Sequence[Hashable] = list(places)
        self.probabilities: Floats = np.bincount(self._outcomes) / samples

    def pull_back(self, worths: Floats) -> Arrays:
        arrays, advantages = self._chances.arrays, self._advantages(worths)
        gradient: dict[str, Floats] = {}
        if arrays.exists is not None:
            own = np.stack([1 - arrays.exists, arrays.exists], axis=1)
            missing, present = _score_gradient(own, self._draws.exists.astype(int), advantages).T
            gradient["exists"] = present - missing
        if arrays.category is not None:
            gradient["category"] = _score_gradient(
                arrays.category, self._draws.categories, advantages
            )
        if arrays.color is not None:
            gradient["color"] = _score_gradient(arrays.color, self._draws.colors, advantages)
        for name, noise in (
            ("size_spread", self._draws.stretches),
            ("place_spread", self._draws.shifts),
        ):
            if (spread := getattr(arrays, name)) is not None:
                gradient[name] = _ratio(advantages @ (noise**2 - 1).sum(axis=2), spread)
        return Arrays(**gradient)

    def influence_of_boxes(self, worths: Floats) -> Floats:
        """As `influences`, for each object's size and place, by linear regression."""
        advantages = self._advantages(worths)
        arrays, total = self._chances.arrays, np.zeros(self._draws.exists.shape[1])
        for spread, noise in (
            (arrays.size_spread, self._draws.stretches),
            (arrays.place_spread, self._draws.shifts),
        ):
            if spread is not None:
                slopes = (np.tensordot(advantages, noise, 1) ** 2).sum(axis=1)
                by_chance = noise.shape[2] * (advantages**2).sum()
                total += (spread > 0) * np.sqrt(2 / math.pi * (slopes - by_chance).clip(0))
        return total

    def _advantages(self, worths: Floats) -> Floats:
        own: Floats = worths[self._outcomes]
        return (own - float(own.mean())) / max(1, self.samples - 1)


def _drawn(chances: Floats | None, uniforms: Floats) -> Any:
    """(samples, objects): the column that each takes."""
    columns = np.zeros(uniforms.shape, int)
    for index, row in enumerate(() if chances is None else chances):
        bounds = row.cumsum()
        columns[:, index] = np.searchsorted(bounds, uniforms[:, index] * bounds[-1], side="right")
    return columns


def _score_gradient(chances: Floats, columns: Any, advantages: Floats) -> Floats:
    sums = np.zeros_like(chances)
    np.add.at(sums, (np.arange(len(chances)), columns), advantages[:, None])
    return _ratio(sums, chances)


def _ratio(sums: Floats, chances: Floats) -> Floats:
    """0 where the chance is 0: no sample can show what would happen there."""
    ratio: Floats = np.divide(sums, chances, out=np.zeros_like(sums), where=chances > 0)
    return ratio
