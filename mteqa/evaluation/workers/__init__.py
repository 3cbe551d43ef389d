"""Spreading work over processes or a Ray cluster, with the results that one process gives.

with open_pool(2) as pool:
    squares = list(spread(lambda number: number**2, range(9), pool))
"""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from typing import Any, TypeVar

from mteqa.errors import InputError, RunError
from mteqa.evaluation.workers.cluster import Cluster
from mteqa.evaluation.workers.pool import Died, Pool, ThisProcess
from mteqa.evaluation.workers.processes import Processes

Item = TypeVar("Item")
Result = TypeVar("Result")
Workers = int | Cluster

MOST_DEATHS = 3
"""Work is given up once so many workers have died of it."""


@contextmanager
def open_pool(workers: Workers) -> Iterator[Pool]:
    """The pool for a number of processes, or for a cluster. Its workers end with the block."""
    if isinstance(workers, Cluster):
        yield workers
    elif workers < 1:
        raise InputError(f"There must be at least one worker, not {workers}.")
    elif workers == 1:
        yield ThisProcess()
    else:
        with closing(Processes(workers)) as pool:
            yield pool


def spread(work: Callable[[Item], Result], items: Iterable[Item], pool: Pool) -> Iterator[Result]:
    """The same as `map(work, items)`. An item whose worker dies is given to another."""
    tasks = deque(enumerate(items))
    finished: dict[int, Result] = {}
    deaths, given = Counter[int](), 0
    for (place, item), outcome in pool.stream(partial(_apply, work), tasks):
        if isinstance(outcome, Died):
            deaths[place] += 1
            if deaths[place] == MOST_DEATHS:
                raise RunError(f"Workers keep dying. The last {outcome.cause}.")
            tasks.appendleft((place, item))
        elif place >= given:
            finished[place] = outcome
        while given in finished:
            yield finished.pop(given)
            given += 1


def _apply(work: Callable[[Any], Any], task: tuple[int, Any]) -> Iterator[Any]:
    yield work(task[1])
