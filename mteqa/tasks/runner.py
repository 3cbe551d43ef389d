"""The one evaluation runner: any task's episodes, in batches, sharded by house over workers."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, groupby, islice
from typing import Any, NamedTuple, TypeVar

from attrs import frozen

from mteqa.executor.scheduler import Coroutine, run_together
from mteqa.tasks.progress import tracked
from mteqa.tasks.workers import Workers, size_of, spread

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
        work = _Shard(begin, self.batch, capacity)
        if self.workers == 1:
            done = work.results(jobs)
        else:
            done = chain.from_iterable(spread(work, self._shards(jobs), self.workers))
        return tracked(done, "Running episodes", len(jobs), self.show)

    def _shards(self, jobs: list[_Job]) -> list[list[_Job]]:
        """Whole houses, and about a batch at a time."""
        least, shards = max(1, min(self.batch, len(jobs) // size_of(self.workers))), [list[_Job]()]
        for _, own in groupby(jobs, _house):
            shards += [[]] * (len(shards[-1]) >= least)
            shards[-1] += own
        return list(filter(None, shards))


@frozen
class _Shard:
    begin: Callable[[], Play]
    batch: int
    capacity: int | None

    def __call__(self, jobs: list[_Job]) -> list[tuple[int, Result]]:
        return list(self.results(jobs))

    def results(self, jobs: list[_Job]) -> Iterator[tuple[int, Result]]:
        play, houses = partial(_numbered, self.begin()), (own for _, own in groupby(jobs, _house))
        # A batch over more houses than may be open would open each again at every step.
        for first in houses:
            more = chain.from_iterable(islice(houses, self.capacity and self.capacity - 1))
            yield from run_together(map(play, chain(first, more)), self.batch)


def _house(job: _Job) -> str:
    return job.house


def _numbered(play: Play, job: _Job) -> Coroutine[tuple[int, Result]]:
    return job.at, (yield from play(job.item))
