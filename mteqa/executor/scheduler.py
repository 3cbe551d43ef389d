"""Runs many coroutines together, and serves their like requests in batches."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from attrs import frozen

from mteqa.errors import FAULTS, Halt, InputError, describe

T = TypeVar("T")
Service = Callable[[list[Any]], Sequence[Any]]
"""Turns a batch of items into a result, a Fault or a Later for each."""
Coroutine = Generator[tuple[Service, Any], Any, T]
"""Yields a service and an item, and is sent that item's result."""


@frozen
class Fault:
    """A result that is raised in the coroutine that asked for it."""

    error: BaseException


@frozen
class Later:
    """A result that an asyncio task will give. Other coroutines go on meanwhile."""

    task: Any


def run_together(coroutines: Iterable[Coroutine[T]], batch: int) -> Iterator[T]:
    """Each coroutine's result, as it finishes. No more than `batch` are started and unfinished."""
    if batch < 1:
        raise InputError(f"A batch holds at least one episode, not {batch}.")
    under_way: dict[Any, Coroutine[T]] = {}
    try:
        yield from _run(iter(coroutines), batch, under_way)
    except BaseException as error:
        if under_way:
            from mteqa.executor import overlap

            # After a Halt, a reply that is on its way has been paid for, and so is waited for.
            overlap.wind_up(under_way.keys(), cancel=not isinstance(error, Halt))
        raise


def _run(
    fresh: Iterator[Coroutine[T]], batch: int, under_way: dict[Any, Coroutine[T]]
) -> Iterator[T]:
    queues: dict[Service, list[tuple[Coroutine[T], Any]]] = {}
    ready: list[tuple[Coroutine[T], Any]] = []
    running = 0
    while True:
        while running < batch and (started := next(fresh, None)) is not None:
            ready.append((started, None))
            running += 1
        if not running:
            return
        before = running
        for coroutine, result in ready:
            try:
                if (kind := type(result)) is Fault:
                    service, item = coroutine.throw(result.error)
                elif kind is Later:
                    under_way[result.task] = coroutine
                    continue
                else:
                    service, item = coroutine.send(result)
            except StopIteration as end:
                running -= 1
                yield end.value
            else:
                queues.setdefault(service, []).append((coroutine, item))
        ready = []
        if queues:
            # The longest queue first: the others grow meanwhile, so episodes fall into step.
            service = max(queues, key=lambda each: len(queues[each]))
            waiting, items = zip(*queues.pop(service), strict=True)
            ready = list(zip(waiting, serve(service, list(items)), strict=True))
        if under_way:
            ready += _arrived(under_way, wait=not ready and running == before)


def _arrived(under_way: dict[Any, Coroutine[T]], wait: bool) -> list[tuple[Coroutine[T], Any]]:
    from mteqa.executor import overlap  # asyncio is slow to import, and most runs need none.

    return [
        (under_way.pop(task), task.result()) for task in overlap.finished(under_way.keys(), wait)
    ]


def alone(coroutine: Coroutine[T]) -> T:
    [result] = run_together([coroutine], 1)
    return result


def serve(service: Service, items: list[Any]) -> Sequence[Any]:
    """A batch that fails is served again item by item, so that a bad item fails alone."""
    try:
        return service(items)
    except FAULTS as error:
        if len(items) == 1:
            return [Fault(error)]
        if not isinstance(error, InputError):  # That ends the run, with a message of its own.
            warnings.warn(
                batch_failed(getattr(service, "name", "The simulator"), error), stacklevel=2
            )
        return [serve(service, [item])[0] for item in items]


def batch_failed(name: str, error: BaseException) -> str:
    """Without this warning, a module that cannot take a batch would only seem slow."""
    return f"{name} failed on a batch, whose calls were then made one by one: {describe(error)}"
