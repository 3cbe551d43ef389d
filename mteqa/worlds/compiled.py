"""How kernels are compiled, and how they are spread over cores."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event

from mteqa.worlds.kernel_cache import KernelCache, source_digest

Function = TypeVar("Function", bound=Callable[..., Any])


class _Notice(event.Listener):  # type: ignore[misc]
    """At a terminal, says once why the first run is slow."""

    given = False

    def on_start(self, started: Any) -> None:
        own = started.data["dispatcher"].py_func.__module__.startswith("mteqa.")
        if own and not self.given and sys.stderr and sys.stderr.isatty():
            self.given = True
            print("Compiling. This can take a minute, and is done only once.", file=sys.stderr)

    def on_end(self, _: Any) -> None:
        pass


event.register("numba:compile", _Notice())


def compiled(function: Function) -> Function:
    """Cached on disk, and without fast-math: which pixels a thing covers decides which questions
    a benchmark holds, so it may not depend on the processor."""
    kernel = _kernel(function, nogil=True)
    kernel._cache = KernelCache(kernel)
    return cast(Function, kernel)


def inlined(function: Function) -> Function:
    """A part of a compiled function."""
    return cast(Function, _kernel(function, forceinline=True))


def borrowing(function: Function) -> Function:
    """As `inlined`, for a part that makes no array. It does not count references to those that it
    is given, which in an inner loop can take most of the time."""
    return cast(Function, _kernel(function, forceinline=True, _nrt=False))


def _kernel(function: Callable[..., Any], **options: bool) -> Any:
    # The file is hashed at import, since it may be replaced before the kernel is first called.
    source_digest(function.__module__)
    return njit(error_model="numpy", **options)(function)


def threads() -> int:
    """MTEQA_THREADS, or else the cores that this process may use."""
    asked = os.environ.get("MTEQA_THREADS", "")
    if asked.isdecimal() and int(asked):
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, since threads do not survive a fork."""
    return ThreadPoolExecutor(thread_name_prefix="mteqa")


def in_parallel(jobs: Sequence[Callable[[], None]]) -> None:
    """Run every job, on this thread and on as many others as there are spare cores."""
    waiting = iter(jobs)

    def work() -> None:
        for job in waiting:
            job()

    others = [_pool(os.getpid()).submit(work) for _ in range(min(threads(), len(jobs)) - 1)]
    try:
        work()
    finally:
        for other in others:
            if not other.cancel():
                other.result()
