"""Spreading work over processes, with the same results in the same order as in one."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from typing import Any, TypeVar

from mteqa.errors import InputError, RunError
from mteqa.tasks.cluster import Cluster

Item = TypeVar("Item")
Result = TypeVar("Result")
Workers = int | Cluster
_RETRIES = 3

_work: Callable[[Any], Any]
"""Set in each worker process."""


def size_of(workers: Workers) -> int:
    if isinstance(workers, int) and workers < 1:
        raise InputError(f"There must be at least one worker, not {workers}.")
    return workers if isinstance(workers, int) else workers.size


def spread(
    work: Callable[[Item], Result], items: Iterable[Item], workers: Workers
) -> Iterator[Result]:
    """`map(work, items)`. On Linux `work` is inherited; elsewhere it must be picklable."""
    if isinstance(workers, Cluster):
        return workers.spread(work, items)
    return map(work, items) if size_of(workers) == 1 else _pooled(work, iter(items), workers)


def _pooled(
    work: Callable[[Item], Result], items: Iterator[Item], workers: int
) -> Iterator[Result]:
    """A worker's death ends its whole pool. A new one does again what had not come back."""
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    waiting, deaths = deque[Item](), 0
    while deaths <= _RETRIES:
        pool = ProcessPoolExecutor(workers, context, _start, (work, os.getpid()))
        try:
            promises = deque(pool.submit(_do, each) for each in waiting)
            while True:
                for item in islice(items, 4 * workers - len(waiting)):
                    waiting.append(item)
                    promises.append(pool.submit(_do, item))
                if not waiting:
                    return
                result, deaths = promises.popleft().result(), 0
                waiting.popleft()
                yield result
        except BrokenProcessPool:
            deaths += 1
        finally:
            pool.shutdown(cancel_futures=True)
    raise RunError("Worker processes keep dying, perhaps for want of memory. Try fewer of them.")


def _start(work: Callable[[Any], Any], parent: int) -> None:
    global _work
    _work = work
    os.environ["MTEQA_THREADS"] = "1"
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent decides when to stop.
    threading.Thread(target=_outlive_nobody, args=(parent,), daemon=True).start()


def _outlive_nobody(parent: int) -> None:
    """A worker whose parent was killed would wait for work for ever."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def _do(item: Any) -> Any:
    return _work(item)
