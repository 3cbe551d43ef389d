"""A stored trace run again, whole or from one instruction on."""

from __future__ import annotations

import math
from typing import Any

from attrs import evolve

from mteqa.dsl.language import PERCEIVE
from mteqa.errors import InputError
from mteqa.executor.context import Wiring, names_of
from mteqa.executor.episode import Record, Status
from mteqa.executor.interpreter import Interpreter
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.trace import Trace
from mteqa.executor.values import Reading, as_answer

_ROUNDING = 1e-3
"""A network's output differs in its last digits with the size of the batch."""


def continued(
    stored: Trace, start: int, wiring: Wiring, interpreter: Interpreter
) -> Coroutine[Trace]:
    """The instructions before `start` stand as they were stored. Memories are shown their steps."""
    episode, last = stored.episode, len(stored.records) - 1
    if not 0 <= start <= last:
        raise InputError(f"The trace has instructions 0 to {last}, and cannot go on from {start}.")
    interpreter.allow(wiring)
    state = yield from interpreter.start(episode, wiring)
    for index, record in enumerate(stored.records[:start]):
        if state.failed:
            break
        names = names_of(wiring[index])
        if isinstance(record.value, Reading) and names == stored.modules[index]:
            # Features are not stored. The same module gives them again, if it reads the same.
            again = yield from interpreter.instruction(episode, wiring, state.fork())
            if same_record(again.records[-1], record):
                state = again
                continue
        state = yield from interpreter.retrace(episode, wiring, state, record)
    trace = yield from interpreter.episode(episode, wiring, state)
    kept = {each for each in stored.privileged if _uses(stored, start, each, interpreter)}
    fresh = {each for each in trace.privileged if not _only_before(trace, start, each, interpreter)}
    modules = (*stored.modules[:start], *trace.modules[start:])
    return evolve(trace, modules=modules, privileged=tuple(sorted(kept | fresh)))


def _users(trace: Trace, slot: str, interpreter: Interpreter) -> list[int]:
    ops = (interpreter.language.ops[each.op] for each in trace.episode.program.instructions)
    if slot == PERCEIVE:
        return [index for index, names in enumerate(trace.modules) if PERCEIVE in names]
    return [index for index, op in enumerate(ops) if slot in map(op.slot_name, op.slots)]


def _uses(trace: Trace, before: int, slot: str, interpreter: Interpreter) -> bool:
    return any(index < before for index in _users(trace, slot, interpreter))


def _only_before(trace: Trace, before: int, slot: str, interpreter: Interpreter) -> bool:
    return all(index < before for index in _users(trace, slot, interpreter))


def first_difference(a: Trace, b: Trace) -> int | None:
    pairs = enumerate(zip(a.records, b.records, strict=False))
    return next((index for index, pair in pairs if not same_record(*pair)), None)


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
