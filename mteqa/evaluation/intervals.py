"""Means with 95% intervals, bootstrapped over houses, since one house's episodes are alike."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from attrs import define, frozen

RESAMPLES = 2000
FEW_HOUSES = 20
"""With fewer than this, resampling them gives too narrow an interval."""
_AT_ONCE = 100
_Z = 1.959964
_NO_WIDTH = 1e-12

Result = dict[str, Any]
"""One episode's line in a run's episodes.jsonl."""

Range = tuple[float, float]
SHARE: Range = (0.0, 1.0)
DIFFERENCE: Range = (-1.0, 1.0)
"""That of one share less another."""


@frozen
class Mean:
    count: int
    value: float
    interval: Range | None
    """None if all the values come from one house."""


@define
class _Sums:
    """Of one quantity in one house."""

    total: float = 0.0
    weight: int = 0
    squares: float = 0.0
    episodes: int = 0


class Tally:
    """Collects the values of some quantities, house by house.

    >>> tally = Tally()
    >>> for house in "abc":
    ...     tally.add("accuracy", house, 1, within=SHARE)
    >>> [round(end, 2) for end in tally.mean("accuracy").interval]
    [0.38, 1.0]
    """

    def __init__(self) -> None:
        self._sums: dict[Hashable, dict[str, _Sums]] = defaultdict(lambda: defaultdict(_Sums))
        self._ranges: dict[Hashable, Range | None] = {}

    def add(
        self,
        quantity: Hashable,
        house: str,
        value: float | None,
        weight: int = 1,
        within: Range | None = None,
    ) -> None:
        """`within` is the least and the most that the quantity can be, if it has such limits."""
        if value is not None:
            sums = self._sums[quantity][house]
            sums.total += value * weight
            sums.weight += weight
            sums.squares += value * value * weight
            sums.episodes += 1
            self._ranges[quantity] = within

    def table(self, quantities: Mapping[str, Hashable]) -> dict[str, Any]:
        """For JSON: each mean under its name, and again under "intervals"."""
        found = {name: self.mean(quantity) for name, quantity in quantities.items()}
        spans = {
            name: mean and mean.interval and list(mean.interval) for name, mean in found.items()
        }
        return {name: mean and mean.value for name, mean in found.items()} | {"intervals": spans}

    def mean(self, quantity: Hashable) -> Mean | None:
        if not self._sums.get(quantity):
            return None
        houses = [sums for _, sums in sorted(self._sums[quantity].items())]
        count = sum(sums.weight for sums in houses)
        value = math.fsum(sums.total for sums in houses) / count
        if len(houses) < 2:
            return Mean(count, value, None)
        low, high = _bootstrap(houses)
        within = self._ranges[quantity]
        if within is not None and (len(houses) < FEW_HOUSES or high - low < _NO_WIDTH):
            least, most = _agresti_coull(houses, within)
            low, high = min(low, least), max(high, most)
        return Mean(count, value, (low, high))


def means(
    results: Iterable[Result],
    names: Sequence[str],
    shares: Collection[str] | None = None,
    intervals: bool = True,
) -> dict[str, Any]:
    """The count, and the mean and interval of each named value. Results are alike if they have
    one `group`, or else one house. By default a value is a share if it is always from 0 to 1."""
    rows = [
        (result.get("group") or result["house"], [result[name] for name in names])
        for result in results
    ]
    tally = Tally()
    for column, name in enumerate(names):
        values = [(group, own[column]) for group, own in rows if own[column] is not None]
        is_share = all(0 <= value <= 1 for _, value in values) if shares is None else name in shares
        for group, value in values:
            tally.add(name, group if intervals else "", value, within=SHARE if is_share else None)
    return {"n": len(rows), **tally.table({name: name for name in names})}


def means_by_type(results: Iterable[Result], names: Sequence[str]) -> dict[str, Any]:
    """As `means`, with the same for each type of sample under "by_type"."""
    keys = "house", "group", "type", *names
    briefs = [{key: result[key] for key in keys if key in result} for result in results]
    types = sorted({brief["type"] for brief in briefs})
    by_type = {
        name: means([brief for brief in briefs if brief["type"] == name], names) for name in types
    }
    return means(briefs, names) | {"by_type": by_type}


def _bootstrap(houses: list[_Sums]) -> Range:
    totals, weights = np.array([(sums.total, sums.weight) for sums in houses], float).T
    rng, resampled = np.random.default_rng(0), []
    for _ in range(RESAMPLES // _AT_ONCE):
        drawn = rng.integers(len(houses), size=(_AT_ONCE, len(houses)))
        resampled.append(totals[drawn].sum(axis=1) / weights[drawn].sum(axis=1))
    low, high = np.quantile(np.concatenate(resampled), [0.025, 0.975]).tolist()
    return low, high


def _agresti_coull(houses: list[_Sums], within: Range) -> Range:
    """The normal interval over episodes, after adding about two at each end of their range.

    Resampling cannot imagine an outcome that it never saw, so it takes three right answers for a
    sure 100%. The added episodes allow for such outcomes.
    """
    episodes = sum(sums.episodes for sums in houses)
    scale = episodes / sum(sums.weight for sums in houses)
    added, (least, most) = _Z**2 / 2, within
    count = episodes + 2 * added
    total = scale * math.fsum(sums.total for sums in houses) + added * (least + most)
    squares = scale * math.fsum(sums.squares for sums in houses) + added * (least**2 + most**2)
    mean = total / count
    margin = _Z * math.sqrt((squares / count - mean**2) / count)
    return max(least, mean - margin), min(most, mean + margin)
