"""The one evaluation runner: any task's episodes, in batches, sharded by house over workers."""

from __future__ import annotations

import warnings
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, groupby, islice
from typing import Any, NamedTuple, TypeVar

from attrs import frozen

from mteqa.executor.scheduler import Coroutine, run_together
from mteqa.tasks.crashes import isolate
from mteqa.tasks.progress import tracked
from mteqa.tasks.workers import MOST_DEATHS, Workers, open_pool
from mteqa.tasks.workers.pool import Died

Item = TypeVar("Item")
Result = dict[str, Any]
Play = Callable[[Any], Coroutine[Result]]


class _Job(NamedTuple):
    at: int
    house: str
    item: Any


@frozen
class Runner:
    batch: int = 128
    workers: Workers = 1
    show: bool = False

    def run(
        self,
        begin: Callable[[], Play],
        items: Sequence[Item],
        house: Callable[[Item], str],
        capacity: int | None = None,
    ) -> Iterator[tuple[int, Result]]:
        """Each item's place and result, as they finish. Each shard calls `begin` for the function
        that plays an item. A simulator's `capacity` is how many houses it may have open."""
        jobs = [_Job(at, house(each), each) for at, each in enumerate(items)]
        results = self._results(_Shard(begin, self.batch, capacity), jobs)
        return tracked(results, "Running episodes", len(jobs), self.show)

    def _results(self, work: _Shard, jobs: list[_Job]) -> Iterator[tuple[int, Result]]:
        unfinished, warned = {job.at: job for job in jobs}, False
        with open_pool(self.workers) as pool:
            shards = deque([jobs] if self.workers == 1 else self._shards(jobs, pool.size))
            retries = MOST_DEATHS
            for shard, outcome in pool.stream(work, shards):
                if not isinstance(outcome, Died):
                    del unfinished[outcome[0]]
                    yield outcome
                    continue
                if not warned:
                    warned = True
                    again = "The episodes that it had not finished are run again."
                    warnings.warn(f"A worker {outcome.cause}. {again}", stacklevel=2)
                # A worker that was killed from outside says nothing against its episodes.
                if outcome.killed and retries:
                    retries -= 1
                    shards.append([job for job in shard if job.at in unfinished])
        if unfinished:
            local = self.workers if isinstance(self.workers, int) else 1
            yield from isolate(work.numbered, list(unfinished.values()), local)

    def _shards(self, jobs: list[_Job], workers: int) -> list[list[_Job]]:
        """Whole houses, and about a batch at a time."""
        least = max(1, min(self.batch, len(jobs) // workers))
        shards: list[list[_Job]] = []
        for _, in_house in groupby(jobs, _house):
            if not shards or len(shards[-1]) >= least:
                shards.append([])
            shards[-1] += in_house
        return shards


@frozen
class _Shard:
    begin: Callable[[], Play]
    batch: int
    capacity: int | None

    def numbered(self) -> Callable[[_Job], Coroutine[tuple[int, Result]]]:
        return partial(_numbered, self.begin())

    def __call__(self, jobs: list[_Job]) -> Iterator[tuple[int, Result]]:
        play, houses = self.numbered(), (own for _, own in groupby(jobs, _house))
        # A batch over more houses than may be open would open each again at every step.
        for first in houses:
            more = chain.from_iterable(islice(houses, self.capacity and self.capacity - 1))
            yield from run_together(map(play, chain(first, more)), self.batch)


def _house(job: _Job) -> str:
    return job.house


def _numbered(play: Play, job: _Job) -> Coroutine[tuple[int, Result]]:
    return job.at, (yield from play(job.item))
