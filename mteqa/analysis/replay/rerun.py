"""A stored trace run again, whole or from one instruction on."""

from __future__ import annotations

import math
from itertools import zip_longest
from typing import Any

from attrs import evolve

from mteqa.dsl.language import PERCEIVE, Language
from mteqa.errors import InputError
from mteqa.evaluation.setup import Setup
from mteqa.executor.binding.wiring import Wirer
from mteqa.executor.context import Wiring, names_of
from mteqa.executor.episode import Episode, EpisodeState, Record, Status
from mteqa.executor.interpreter import Interpreter
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.trace import Trace
from mteqa.executor.values import Reading, as_answer

_ROUNDING = 1e-3
"""A network's output differs in its last digits with the size of the batch."""


def rerun(
    setup: Setup, episode: Episode, stored: Trace, start: int, wirer: Wirer
) -> Coroutine[Trace]:
    """The instructions before `start` stand as they were stored. Memories are shown their steps."""
    last, language = len(stored.records) - 1, setup.task.language
    if not 0 <= start <= last:
        raise InputError(f"The trace has instructions 0 to {last}, and cannot go on from {start}.")
    trace = yield from setup.play(
        episode, None, _Retracing(setup.interpreter, stored, start), wirer
    )
    kept = {
        name
        for name in stored.privileged
        if any(at < start for at in _users(stored, name, language))
    }
    fresh = {
        name
        for name in trace.privileged
        if max(_users(trace, name, language), default=start) >= start
    }
    return evolve(
        trace,
        modules=(*stored.modules[:start], *trace.modules[start:]),
        privileged=tuple(sorted(kept | fresh)),
        parsed=stored.parsed,
    )


class _Retracing:
    """An Engine that takes the first instructions from a stored trace."""

    def __init__(self, interpreter: Interpreter, stored: Trace, start: int) -> None:
        self._interpreter, self._stored, self._start = interpreter, stored, start
        self.language = interpreter.language
        self.allow = interpreter.allow
        self.start = interpreter.start

    def instruction(
        self, episode: Episode, wiring: Wiring, state: EpisodeState
    ) -> Coroutine[EpisodeState]:
        index, interpreter = len(state.records), self._interpreter
        if index >= self._start:
            return (yield from interpreter.instruction(episode, wiring, state))
        record = self._stored.records[index]
        is_same_module = names_of(wiring[index]) == self._stored.modules[index]
        if isinstance(record.value, Reading) and is_same_module:
            # Features are not stored. The same module gives them again, if it reads the same.
            again = yield from interpreter.instruction(episode, wiring, state.fork())
            if same_record(again.records[-1], record):
                return again
        return (yield from interpreter.retrace(episode, wiring, state, record))


def _users(trace: Trace, slot: str, language: Language) -> list[int]:
    """The numbers of the instructions that use a slot."""
    if slot == PERCEIVE:
        return [index for index, names in enumerate(trace.modules) if PERCEIVE in names]
    ops = (language.ops[instruction.op] for instruction in trace.episode.program.instructions)
    return [index for index, op in enumerate(ops) if slot in map(op.slot_name, op.slots)]


def first_difference(a: Trace, b: Trace) -> int | None:
    """The number of the first instruction that went another way, or that only one of them has."""
    pairs = enumerate(zip_longest(a.records, b.records))
    return next((at for at, (x, y) in pairs if not (x and y and same_record(x, y))), None)


def same_record(a: Record, b: Record) -> bool:
    if (a.status, a.actions) != (b.status, b.actions):
        return False
    return a.status is not Status.DONE or _alike(as_answer(a.value), as_answer(b.value))


def _alike(a: Any, b: Any) -> bool:
    if isinstance(a, list) and isinstance(b, list):
        return len(a) == len(b) and all(map(_alike, a, b))
    if isinstance(a, float) and isinstance(b, float):
        return math.isclose(a, b, rel_tol=_ROUNDING, abs_tol=_ROUNDING / 10)
    return bool(a == b)
