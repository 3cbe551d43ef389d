"""Spreading work over processes, with the same results in the same order as in one."""

from __future__ import annotations

import multiprocessing
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from itertools import chain, groupby
from typing import Any, TypeVar

from mteqa.errors import InputError, RunError

Item = TypeVar("Item")
Result = TypeVar("Result")

_work: Callable[[Any], Any]
"""Set in each worker process."""


def spread(work: Callable[[Item], Result], items: Iterable[Item], workers: int) -> Iterator[Result]:
    """`map(work, items)`. On Linux `work` is inherited; elsewhere it must be picklable."""
    if workers < 1:
        raise InputError(f"There must be at least one worker, not {workers}.")
    if workers == 1:
        yield from map(work, items)
        return
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    pool = ProcessPoolExecutor(workers, context, _start, (work, os.getpid()))
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(_do, item))
            if len(pending) > 4 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except BrokenProcessPool:
        raise RunError("A worker process died, perhaps for want of memory. Run again.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def in_shards(
    work: Callable[[Sequence[Item]], Iterable[Result]],
    items: Sequence[Item],
    house: Callable[[Item], object],
    batch: int,
    workers: int,
) -> Iterator[Result]:
    """`work(items)`, with each process given whole houses, and about a batch at a time."""
    if workers == 1:
        return iter(work(items))
    shards, least = [list[Item]()], max(1, min(batch, len(items) // max(workers, 1)))
    for _, own in groupby(items, house):
        shards += [[]] * (len(shards[-1]) >= least)
        shards[-1] += own
    return chain.from_iterable(spread(partial(_listed, work), filter(None, shards), workers))


def _listed(work: Callable[[Any], Iterable[Result]], items: Any) -> list[Result]:
    return list(work(items))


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
