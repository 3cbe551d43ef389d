"""How kernels are compiled, and how they are spread over cores."""

from __future__ import annotations

import gc
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import cache
from typing import Any, TypeVar, cast

from numba import njit
from numba.core import event
from numba.extending import register_jitable

from mteqa.status import status
from mteqa.worlds.compiling_ahead import start_helpers
from mteqa.worlds.kernel_cache import KernelCache, note_source

Function = TypeVar("Function", bound=Callable[..., Any])


class _WhileCompiling(event.Listener):  # type: ignore[misc]
    """Whenever a kernel is not on disk yet: starts the helpers, shows progress at a terminal, and
    pauses the garbage collector, which would take a sixth of the time."""

    def __init__(self) -> None:
        self._kernel: Any = None
        self._was_collecting = False
        self._done, self._shown = 0, ExitStack()

    def on_start(self, started: Any) -> None:
        kernel = started.data["dispatcher"]
        if self._kernel or not isinstance(kernel._cache, KernelCache):
            return
        self._kernel, self._was_collecting = kernel, gc.isenabled()
        gc.disable()
        if kernel._cache.cache_path:
            start_helpers(kernel._cache.name, threads())
        self._shown.enter_context(status(f"Compiling, only this once: function {self._done + 1}"))

    def on_end(self, ended: Any) -> None:
        if ended.data["dispatcher"] is self._kernel:
            self._kernel, self._done = None, self._done + 1
            if self._was_collecting:
                gc.enable()
            self._shown.close()


event.register("numba:compile", _WhileCompiling())


def compiled(function: Function) -> Function:
    """Cached on disk, and without fast-math: which pixels a thing covers decides which questions
    a benchmark holds, so it may not depend on the processor."""
    note_source(function)
    kernel = njit(error_model="numpy", nogil=True, no_cfunc_wrapper=True)(function)
    kernel._cache = KernelCache(kernel)
    return cast(Function, kernel)


def subroutine(function: Function) -> Function:
    """A function that only compiled code calls. It is compiled as a part of each kernel that uses
    it, with no way in from Python, which takes far less time than a kernel of its own."""
    return _part(function)


def inlined(function: Function) -> Function:
    """A subroutine that is always copied into its caller."""
    return _part(function, forceinline=True)


def borrowing(function: Function) -> Function:
    """As `inlined`, for a part that makes no array. It does not count references to those that it
    is given, which in an inner loop can take most of the time."""
    return _part(function, forceinline=True, _nrt=False)


def _part(function: Function, **options: bool) -> Function:
    note_source(function)
    register = register_jitable(error_model="numpy", no_cfunc_wrapper=True, **options)
    return cast(Function, register(function))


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
