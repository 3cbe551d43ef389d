"""An episode with some of its suspects swapped for their oracles.

A suspect is whatever a researcher could mend: a slot, the parser, the perceiver, a noisy sensor, a
part that a memory declares, or the dataset's labels.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial

from attrs import evolve

from mteqa.dsl.language import PARSE, PERCEIVE, PERCEIVING, Language
from mteqa.dsl.program import Program
from mteqa.errors import InputError
from mteqa.evaluation.setup import Setup
from mteqa.executor.binding.declaration import Bound, prepare
from mteqa.executor.binding.wiring import Agent, Matches, Wirer, wire
from mteqa.executor.context import Wiring, memories_of, perceiver_of, perceiving
from mteqa.executor.episode import Episode
from mteqa.executor.memo import Memo
from mteqa.executor.parser import Parsed
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.trace import Trace
from mteqa.modules.builtin import ORACLE

LABELS = "labels"
"""Its oracle is the answer that the annotations give."""
MIXING = "mixing"
"""Swapping this takes away the oracles that a user has put into another agent."""


def require_oracles(setup: Setup) -> None:
    if setup.task.oracle is None:
        raise InputError(f"The task {setup.loaded.name} has no oracles, so it cannot be diagnosed.")


def slot_of(key: str) -> str:
    """The slot in a key such as nav_object#2.select, which is nav_object.select."""
    return re.sub(r"#\d+", "", key)


def keys_of(program: Program, language: Language) -> Iterator[tuple[int, str, str]]:
    """Each slot that has an oracle: its instruction's number, the slot, and its key for --use."""
    occurrences = Counter[str]()
    for index, instruction in enumerate(program.instructions):
        op = language.ops[instruction.op]
        occurrences[op.name] += 1
        for slot in () if op.unbound else op.slots:
            numbered = f"{op.name}#{occurrences[op.name]}"
            yield index, slot, op.slot_name(slot).replace(op.name, numbered, 1)


def noisy_sensors(setup: Setup) -> tuple[str, ...]:
    return tuple(setup.world.ability("noisy_sensors") or ())


class Swaps:
    """A swap is named by a suspect, or by one instruction's key."""

    def __init__(
        self,
        setup: Setup,
        episode: Episode,
        parsed: Parsed | None = None,
        wirer: Wirer | None = None,
    ) -> None:
        self.setup, self.episode, self.parsed = setup, episode, parsed
        self.language = setup.task.language
        self._wirer = wirer or setup.wirer
        self._memos: dict[Setup, Memo] = {}
        self._traces: dict[frozenset[str], Trace] = {}
        self.relabelled: Episode | None = None
        """The episode with a better label, if its own is disputed."""

    def trace(self, keys: Iterable[str] = ()) -> Coroutine[Trace]:
        swapped = frozenset(keys)
        if swapped not in self._traces:
            setup = _without_noise(self.setup, swapped.intersection(noisy_sensors(self.setup)))
            memo = self._memos.setdefault(setup, Memo(setup.interpreter))
            episode = self.relabelled if LABELS in swapped and self.relabelled else self.episode
            parsed = None if PARSE in swapped else self.parsed
            wirer = partial(self._rewire, swapped)
            self._traces[swapped] = yield from setup.play(episode, parsed, memo, wirer)
        return self._traces[swapped]

    def score(self, keys: Iterable[str] = ()) -> Coroutine[float]:
        return self.setup.task.headline((yield from self.trace(keys)), self.setup.world)

    def afresh(self) -> Coroutine[Trace]:
        """The episode with no swap, and with nothing remembered from an earlier run of it."""
        return self.setup.play(self.episode, self.parsed, wirer=self._wirer)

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

    def sensors(self, trace: Trace) -> list[str]:
        """The noisy sensors that the trace's modules read."""
        modules = [bound for slots in trace.wiring for bound in slots.values()]
        readers = [
            part for module in modules for part in (module, module.memory, module.perceives_by)
        ]
        read = {name for reader in readers if reader for name in reader.sensors.names}
        return [name for name in noisy_sensors(self.setup) if name in read]

    def parts(self, trace: Trace) -> list[str]:
        """The parts that the trace's memories declare, if their oracles can run here."""
        known = set(self.setup.world.simulator.sensors)
        return [
            part
            for memory in memories_of(trace.wiring).values()
            for part in getattr(memory.target, "parts", ())
            if _mended_memory(memory, frozenset({part})).sensors.names <= known
        ]

    @property
    def is_mixed(self) -> bool:
        return _unmixed(self.setup.agent) is not None

    def _oracles(self, program: Program) -> Wiring:
        return wire(program, self.setup.oracle, self.language)[0]

    def _rewire(self, swapped: frozenset[str], program: Program) -> tuple[Wiring, Matches]:
        if MIXING in swapped and (parent := _unmixed(self.setup.agent)):
            return wire(program, parent, self.language)
        own, matches = self._wirer(program)
        if not swapped:
            return own, matches
        wiring, oracles = tuple(dict(slots) for slots in own), self._oracles(program)
        for index, slot, key in keys_of(program, self.language):
            if key in swapped or slot_of(key) in swapped:
                wiring[index][slot] = oracles[index][slot]
            elif memory := wiring[index][slot].memory:
                parts = swapped.intersection(getattr(memory.target, "parts", ()))
                wiring[index][slot] = _with_parts_mended(wiring[index][slot], parts)
        all_seeing = ORACLE.own[0].source.module_for(PERCEIVING, PERCEIVE)
        if PERCEIVE in swapped and all_seeing:
            return perceiving(wiring, all_seeing), matches
        return wiring, matches


def _is_same(own: Bound, oracle: Bound) -> bool:
    return own.target is oracle.target or own.name == oracle.name


# Each of these is made once for all episodes, so that their calls are still batched together.


@lru_cache(8)
def _without_noise(setup: Setup, sensors: frozenset[str]) -> Setup:
    if not sensors:
        return setup
    return evolve(setup, world=setup.world.wrapped(lambda own: own.without_noise(sensors)))


@lru_cache(256)
def _with_parts_mended(module: Bound, parts: frozenset[str]) -> Bound:
    if not (parts and module.memory):
        return module
    return evolve(module, memory=_mended_memory(module.memory, parts))


@lru_cache(64)
def _mended_memory(memory: Bound, parts: frozenset[str]) -> Bound:
    mended = prepare(memory.target.with_oracles(parts), memory.name)
    return evolve(mended, perceiver=memory.perceiver)


@lru_cache(8)
def _unmixed(agent: Agent) -> Agent | None:
    """An agent without the oracles that were bound over it. None if it is no such mixture."""
    used = tuple(each for each in agent.used if each.source.name != "oracle" or each.key == PARSE)
    has_memory = any(hasattr(each.source.target, "memory") for each in agent.own)
    return evolve(agent, used=used) if has_memory and used != agent.used else None
