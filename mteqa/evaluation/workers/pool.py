"""What every kind of pool of workers offers, and the simplest kind."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from typing import Any, Protocol, TypeVar

from attrs import frozen

Task = TypeVar("Task")
Work = Callable[[Any], Iterator[Any]]
"""Does one task, and yields each of its results as soon as it has it."""


@frozen
class Died:
    """Stands for the rest of a task's results, when its worker has died."""

    cause: str
    """The end of a sentence about the worker, such as "was ended by SIGSEGV"."""
    killed: bool = False
    """Whether it was killed from outside, and so perhaps through no fault of its work."""


class Pool(Protocol):
    @property
    def size(self) -> int:
        """How many tasks it does at once."""

    def stream(self, work: Work, tasks: deque[Task]) -> Iterator[tuple[Task, Any]]:
        """Each result, or a `Died`, with its task. Tasks are taken from the left of the queue,
        and the caller may add to it meanwhile. What the work raises or warns of comes out here."""


class ThisProcess:
    """A pool with no workers: the caller does each task itself."""

    size = 1

    def stream(self, work: Work, tasks: deque[Task]) -> Iterator[tuple[Task, Any]]:
        while tasks:
            task = tasks.popleft()
            for result in work(task):
                yield task, result
