"""The one evaluation runner: any task's episodes, in batches, sharded by house over workers."""

from __future__ import annotations

import math
import warnings
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, count, groupby

from attrs import frozen

from mteqa.evaluation.crashes import isolate
from mteqa.evaluation.intervals import Result
from mteqa.evaluation.progress import tracked
from mteqa.evaluation.task import Sample
from mteqa.evaluation.workers import MOST_DEATHS, Workers, open_pool
from mteqa.evaluation.workers.pool import Died
from mteqa.executor.scheduler import Coroutine, run_together

Play = Callable[[Sample], Coroutine[Result]]

_SMALL_SHARD = 24
"""Samples. A smaller shard would lose more in batching than it gains in balance."""

Capacity = Callable[[], int | None]
"""Asks the simulator how many places it can hold, which may depend on those that it has met."""


@frozen
class Runner:
    batch: int = 128
    workers: Workers = 1
    show: bool = False

    def run(self, play: Play, samples: Sequence[Sample], capacity: Capacity) -> Iterator[Result]:
        """The results as they finish."""
        by_house: dict[str, list[Sample]] = defaultdict(list)
        for sample in samples:
            by_house[sample.house].append(sample)
        results = self._results(_Shard(play, self.batch, capacity), list(by_house.values()))
        return tracked(results, "Running episodes", len(samples), self.show)

    def _results(self, work: _Shard, houses: list[list[Sample]]) -> Iterator[Result]:
        unfinished = {sample.id: sample for sample in chain.from_iterable(houses)}
        warned, retries = False, MOST_DEATHS
        if not unfinished:
            return
        with open_pool(self.workers) as pool:
            shards = deque([list(unfinished.values())])
            if self.workers != 1:
                shards = _shards(houses, self.batch, pool.size)
            for shard, outcome in pool.stream(work, shards):
                if not isinstance(outcome, Died):
                    del unfinished[outcome["id"]]
                    yield outcome
                    continue
                if not warned:
                    warned = True
                    again = "The episodes that it had not finished are run again."
                    warnings.warn(f"A worker {outcome.cause}. {again}", stacklevel=2)
                # A worker that was killed from outside says nothing against its episodes.
                if outcome.killed and retries:
                    retries -= 1
                    shards.append([sample for sample in shard if sample.id in unfinished])
        if unfinished:
            local = self.workers if isinstance(self.workers, int) else 1
            yield from isolate(work.play, list(unfinished.values()), local)


def _shards(houses: list[list[Sample]], batch: int, workers: int) -> deque[list[Sample]]:
    """Whole houses, a batch at a time. The last are smaller, so that the workers end together."""
    shards, left, wanted = deque[list[Sample]](), sum(map(len, houses)), 0
    least = min(_SMALL_SHARD, left // workers)
    for samples in houses:
        if not shards or len(shards[-1]) >= wanted:
            shards.append([])
            wanted = min(batch, max(least, left // (2 * workers)))
        shards[-1] += samples
        left -= len(samples)
    return shards


@frozen
class _Shard:
    play: Play
    batch: int
    capacity: Capacity

    def __call__(self, samples: list[Sample]) -> Iterator[Result]:
        houses = (own for _, own in groupby(samples, lambda sample: sample.house))
        # A batch over more houses than may be open would open each again at every step.
        for first in houses:
            yield from run_together(
                map(self.play, self._while_there_is_room(first, houses)), self.batch
            )

    def _while_there_is_room(
        self, first: Iterator[Sample], houses: Iterator[Iterator[Sample]]
    ) -> Iterator[Sample]:
        yield from first
        for opened in count(1):
            if opened >= (self.capacity() or math.inf) or (samples := next(houses, None)) is None:
                return
            yield from samples
