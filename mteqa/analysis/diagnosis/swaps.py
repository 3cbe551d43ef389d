"""An episode with some of its modules swapped for oracles."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial

from mteqa.dsl.language import PARSE, PERCEIVE, PERCEIVING, Language
from mteqa.dsl.program import Program
from mteqa.errors import InputError
from mteqa.evaluation.setup import Setup
from mteqa.executor.binding.declaration import Bound
from mteqa.executor.binding.wiring import Matches, Wirer, wire
from mteqa.executor.context import Wiring, perceiver_of, perceiving
from mteqa.executor.episode import Episode
from mteqa.executor.memo import Memo
from mteqa.executor.parser import Parsed
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.trace import Trace
from mteqa.modules.builtin import ORACLE


def require_oracles(setup: Setup) -> None:
    if setup.task.oracle is None:
        raise InputError(f"The task {setup.loaded.name} has no oracles, so it cannot be diagnosed.")


def slot_of(key: str) -> str:
    """The slot in a key such as nav_object#2.select, which is nav_object.select."""
    return re.sub(r"#\d+", "", key)


def keys_of(program: Program, language: Language) -> Iterator[tuple[int, str, str]]:
    """Each slot of each instruction: the instruction's number, the slot, and its key for --use."""
    occurrences = Counter[str]()
    for index, instruction in enumerate(program.instructions):
        op = language.ops[instruction.op]
        occurrences[op.name] += 1
        for slot in op.slots:
            numbered = f"{op.name}#{occurrences[op.name]}"
            yield index, slot, op.slot_name(slot).replace(op.name, numbered, 1)


class Swaps:
    """A swap is named by a slot, by one instruction's key, by `perceive` or by `parse`."""

    def __init__(
        self,
        setup: Setup,
        episode: Episode,
        parsed: Parsed | None = None,
        wirer: Wirer | None = None,
    ) -> None:
        self._setup, self._episode, self._parsed = setup, episode, parsed
        self._wirer, self._memo = wirer or setup.wirer, Memo(setup.interpreter)
        self._traces: dict[frozenset[str], Trace] = {}
        self.language = setup.task.language

    def trace(self, keys: Iterable[str] = ()) -> Coroutine[Trace]:
        swapped = frozenset(keys)
        if swapped not in self._traces:
            parsed = None if PARSE in swapped else self._parsed
            wirer = partial(self._rewire, swapped)
            trace = yield from self._setup.play(self._episode, parsed, self._memo, wirer)
            self._traces[swapped] = trace
        return self._traces[swapped]

    def afresh(self) -> Coroutine[Trace]:
        """The episode with no swap, and with nothing remembered from an earlier run of it."""
        return self._setup.play(self._episode, self._parsed, wirer=self._wirer)

    def keys(self, trace: Trace) -> dict[str, int | None]:
        """Each key of a trace's program that has no oracle yet, with its instruction's number."""
        if not trace.records:
            return {}
        program = trace.episode.program
        own, oracles = self._wirer(program)[0], self._oracles(program)
        found: dict[str, int | None] = {
            key: index
            for index, slot, key in keys_of(program, self.language)
            if not _is_same(own[index][slot], oracles[index][slot])
        }
        perceiver = perceiver_of(own)
        return found | ({PERCEIVE: None} if perceiver and perceiver.name != "oracle" else {})

    def _oracles(self, program: Program) -> Wiring:
        return wire(program, self._setup.oracle, self.language)[0]

    def _rewire(self, swapped: frozenset[str], program: Program) -> tuple[Wiring, Matches]:
        own, matches = self._wirer(program)
        if not swapped:
            return own, matches
        wiring, oracles = tuple(dict(slots) for slots in own), self._oracles(program)
        for index, slot, key in keys_of(program, self.language):
            if key in swapped or slot_of(key) in swapped:
                wiring[index][slot] = oracles[index][slot]
        all_seeing = ORACLE.own[0].source.module_for(PERCEIVING, PERCEIVE)
        if PERCEIVE in swapped and all_seeing:
            return perceiving(wiring, all_seeing), matches
        return wiring, matches


def _is_same(own: Bound, oracle: Bound) -> bool:
    return own.target is oracle.target or own.name == oracle.name
