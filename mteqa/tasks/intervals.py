"""Means with 95% intervals, bootstrapped over houses, since one house's episodes are alike."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
from attrs import frozen

RESAMPLES = 2000
_AT_ONCE = 100


@frozen
class Mean:
    count: int
    value: float
    interval: tuple[float, float] | None
    """None if all the values come from one house."""


class Tally:
    """The sum and count of each quantity in each house."""

    def __init__(self) -> None:
        self._sums: dict[Hashable, dict[str, list[float]]] = defaultdict(dict)

    def add(self, quantity: Hashable, house: str, value: float | None, weight: int = 1) -> None:
        if value is not None:
            pair = self._sums[quantity].setdefault(house, [0.0, 0])
            pair[0] += value * weight
            pair[1] += weight

    def table(self, quantities: Mapping[str, Hashable]) -> dict[str, Any]:
        """For JSON: each mean under its name, and again under "intervals"."""
        means = {name: self.mean(quantity) for name, quantity in quantities.items()}
        spans = {
            name: mean and mean.interval and list(mean.interval) for name, mean in means.items()
        }
        return {name: mean and mean.value for name, mean in means.items()} | {"intervals": spans}

    def mean(self, quantity: Hashable) -> Mean | None:
        houses = self._sums.get(quantity)
        if not houses:
            return None
        sums, counts = np.array([houses[name] for name in sorted(houses)]).T
        count, value = int(counts.sum()), math.fsum(sums) / counts.sum()
        if len(houses) < 2:
            return Mean(count, float(value), None)
        rng, means = np.random.default_rng(0), []
        for _ in range(RESAMPLES // _AT_ONCE):
            drawn = rng.integers(len(houses), size=(_AT_ONCE, len(houses)))
            means.append(sums[drawn].sum(axis=1) / counts[drawn].sum(axis=1))
        low, high = np.quantile(np.concatenate(means), [0.025, 0.975]).tolist()
        return Mean(count, float(value), (low, high))
