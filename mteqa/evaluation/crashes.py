"""Finding the call that crashes a worker, so that only its own episode fails.

The episodes that a dead worker had not finished are run again one at a time, and the worker says
which call it is about to make. If it dies again, the episode is run once more with that call
raising an error in place of being made. So its trace is whole up to the crash, and names it.
"""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from itertools import count
from typing import Any, NamedTuple

from attrs import field, frozen

from mteqa.errors import ModuleError, RunError
from mteqa.evaluation.workers import MOST_DEATHS
from mteqa.evaluation.workers.pool import Died
from mteqa.evaluation.workers.processes import Processes
from mteqa.executor.scheduler import Coroutine, Fault, serve

Play = Callable[[Any], Coroutine[Any]]


class _Calling(NamedTuple):
    """The number of the call that a worker is making, or None between calls."""

    number: int | None


@frozen(eq=False)
class _Suspect:
    job: Any
    crashes: dict[int, str] = field(factory=dict)
    """For each call that is known to crash, by its number, how the worker died."""


def isolate(play: Play, jobs: Sequence[Any], workers: int) -> Iterator[Any]:
    """Each job's result, from local workers."""
    suspects = deque(map(_Suspect, jobs))
    calling: dict[_Suspect, int | None] = {}
    deaths = Counter[tuple[_Suspect, int | None]]()
    with closing(Processes(workers)) as pool:
        for suspect, outcome in pool.stream(partial(_examine, play), suspects):
            if isinstance(outcome, _Calling):
                calling[suspect] = outcome.number
            elif isinstance(outcome, Died):
                number = calling.pop(suspect, None)
                deaths[suspect, number] += 1
                hopeless = deaths[suspect, number] == MOST_DEATHS
                if number is None and hopeless:
                    raise RunError(f"Workers keep dying outside any module. One {outcome.cause}.")
                if number is not None and (hopeless or not outcome.killed):
                    suspect.crashes[number] = outcome.cause
                suspects.appendleft(suspect)
            else:
                yield outcome


def _examine(play: Play, suspect: _Suspect) -> Iterator[Any]:
    return _call_by_call(play(suspect.job), suspect.crashes)


def _call_by_call(episode: Coroutine[Any], crashes: Mapping[int, str]) -> Iterator[Any]:
    reply = None
    for number in count():
        try:
            if isinstance(reply, Fault):
                service, item = episode.throw(reply.error)
            else:
                service, item = episode.send(reply)
        except StopIteration as end:
            yield end.value
            return
        if number in crashes:
            reply = Fault(ModuleError(f"its process {crashes[number]}"))
        else:
            yield _Calling(number)
            [reply] = serve(service, [item])
            yield _Calling(None)
