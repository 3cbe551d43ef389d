"""A memory or a perceiver, shown the frames of the oracle's walks."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np
from attrs import evolve, frozen

from mteqa.dsl.language import PERCEIVE
from mteqa.errors import InputError, ModuleError
from mteqa.executor.binding.declaration import Bound, module, prepare
from mteqa.executor.binding.wiring import wire
from mteqa.executor.calls import Call
from mteqa.executor.interpreter import Interpreter
from mteqa.executor.scheduler import Fault
from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.modules.builtin import ORACLE
from mteqa.testing.counterexamples import CheckFailed, Flaw, Hunt, smaller_cases
from mteqa.testing.generating import CORE
from mteqa.testing.modules import episode_of, fresh_source, lookalike
from mteqa.testing.snapshots import Snapshot, first_change, snapshot
from mteqa.testing.strategies import Case, cases
from mteqa.worlds.simulator import Observation
from mteqa.worlds.simulators.builtin import BuiltinSimulator

Change = Callable[[Call], Call]


def check_memory(
    memory: object, *, privileged: bool = False, examples: int = 10, seed: int = 0
) -> list[str]:
    """Returns the checks that passed, or raises CheckFailed.

    `memory` is one itself, or a module or an agent that declares one, as in
    `check_memory("mapper")`.
    """
    subject = _Subject(partial(_memory_in, memory), "content")
    copied = "a copy of its content goes on as the content does"
    return subject.check({copied: subject.survives_copying}, privileged, examples, seed)


def check_perceiver(
    perceiver: object, *, privileged: bool = False, examples: int = 10, seed: int = 0
) -> list[str]:
    """Returns the checks that passed, or raises CheckFailed. `perceiver` is as for `use`, as in
    `check_perceiver("mine.py:blue_things")`."""
    subject = _Subject(partial(_last_percept_of, perceiver), "percept")
    dark = "it takes a frame that shows nothing"
    return subject.check({dark: subject.takes_dark_frames}, privileged, examples, seed)


def _memory_in(spec: object) -> Bound:
    source, search = fresh_source(spec), LANGUAGE.ops["nav_object"]
    declared = (source.module_for(search, slot) for slot in search.slots)
    if memory := next((each.memory for each in declared if each and each.memory), None):
        return memory
    if hasattr(source.target, "module_for"):
        raise InputError(f"{source.name} keeps no memory.")
    return _as_memory(source.target, source.name)


def _as_memory(target: Any, name: str) -> Bound:
    memory = prepare(module(memory=target)(lambda call: None), name).memory
    assert memory is not None
    return memory


def _last_percept_of(spec: object) -> Bound:
    source = fresh_source(spec)
    perceiver = source.module_for(LANGUAGE.ops["nav_object"], PERCEIVE)
    if perceiver is None:
        raise InputError(f"{source.name} does not fit the slot {PERCEIVE}.")
    memory = _as_memory(lambda call: call.args[0], source.name)
    return evolve(memory, perceiver=perceiver, privileged=perceiver.privileged)


class _Watched:
    """Stands in for a module. It fails if the module writes on its frames, which others share."""

    def __init__(self, bound: Bound, change: Change) -> None:
        self._bound, self._change = bound, change

    def batch(self, calls: Sequence[Call]) -> Sequence[Any]:
        calls = [self._change(call) for call in calls]
        before = [snapshot(call.observation) for call in calls]
        replies = list(self._bound(calls))
        for at, call in enumerate(calls):
            if (path := first_change(before[at], snapshot(call.observation))) is not None:
                replies[at] = Fault(ModuleError(f"it changed call.observation{path}"))
        return replies


class _Recorded(_Watched):
    """A memory whose content is paired with the snapshots of it so far."""

    def __init__(self, bound: Bound, change: Change) -> None:
        super().__init__(bound, change)
        self.histories: list[list[Snapshot]] = []
        """One for each episode, in the order that they began."""

    def attends(self, kept: tuple[Any, object], observation: Observation) -> bool:
        attends = getattr(self._bound.target, "attends", None)
        return attends is None or kept[0] is None or bool(attends(kept[0], observation))

    def batch(self, calls: Sequence[Call]) -> Sequence[Any]:
        kept: list[tuple[Any, list[Snapshot]]] = [call.state or (None, []) for call in calls]
        inner = [evolve(call, state=own[0]) for call, own in zip(calls, kept, strict=True)]
        replies = []
        for reply, (_, history) in zip(super().batch(inner), kept, strict=True):
            if not history:
                self.histories.append(history)
            history.append({} if isinstance(reply, Fault) else snapshot(reply))
            replies.append(reply if isinstance(reply, Fault) else (reply, history))
        return replies


def _copied(call: Call) -> Call:
    return evolve(call, state=deepcopy(call.state))


def _darkened(call: Call) -> Call:
    """Black, and with no depth, as a real camera's frame can be."""
    dark = {
        name: np.zeros_like(reading)
        for name, reading in call.observation.items()
        if np.ndim(reading) > 1
    }
    return evolve(call, observation=Observation(call.observation | dark))


@frozen
class _Subject:
    fresh: Callable[[], Bound]
    noun: str

    def check(
        self, more: dict[str, Callable[[Case], Flaw | None]], may_spy: bool, count: int, seed: int
    ) -> list[str]:
        hunt, unprivileged = Hunt(count, seed, []), "it uses no privileged input"
        if self.fresh().privileged and not may_spy:
            raise CheckFailed(unprivileged, Flaw("it declares privileged = True."))
        checks = {
            "it replies to every frame, and changes none": self.runs,
            "it is deterministic": self.repeats,
            "it keeps no state between episodes": self.forgets,
            "episodes in a batch are independent": self.separates,
        }
        for name, test in (checks | more).items():
            hunt.run(name, cases(CORE, LANGUAGE), test, partial(smaller_cases, LANGUAGE))
        return hunt.passed if may_spy else [*hunt.passed, unprivileged]

    def walks(
        self, listed: Sequence[Case], batch: int = 1, change: Change = lambda call: call
    ) -> list[list[Snapshot]] | str:
        """The snapshot after each action of each episode, or else the first error."""
        memory, simulator = self.fresh(), BuiltinSimulator()
        recorded, perceiver = _Recorded(memory, change), memory.perceiver
        perceiver = perceiver and evolve(perceiver, target=_Watched(perceiver, change))
        memory, jobs = evolve(memory, target=recorded, perceiver=perceiver), []
        for case in listed:
            first, *rest = wire(case.program, ORACLE, LANGUAGE)[0]
            first = {slot: evolve(bound, memory=memory) for slot, bound in first.items()}
            jobs.append((episode_of(case, simulator), (first, *rest)))
        errors = [each.error for each in Interpreter(LANGUAGE, simulator).run(jobs, batch)]
        return next((f"{error}." for error in errors if error), recorded.histories)

    def runs(self, case: Case, change: Change = lambda call: call) -> Flaw | None:
        outcome = self.walks([case], change=change)
        return Flaw.on(case, outcome) if isinstance(outcome, str) else None

    def takes_dark_frames(self, case: Case) -> Flaw | None:
        return self.runs(case, _darkened)

    def repeats(self, case: Case) -> Flaw | None:
        return self._compared(case, self.walks([case]), 0, "on a second run. Draw from call.rng")

    def forgets(self, case: Case) -> Flaw | None:
        later = self.walks([lookalike(case), case])
        return self._compared(case, later, 1, "after another episode. Keep nothing on the module")

    def separates(self, case: Case) -> Flaw | None:
        beside = self.walks([lookalike(case), case, lookalike(case)], 3)
        return self._compared(case, beside, 1, "in a batch with other episodes")

    def survives_copying(self, case: Case) -> Flaw | None:
        copied = self.walks([case], change=_copied)
        return self._compared(case, copied, 0, "when it is copied at each step, as a diagnosis may")

    def _compared(
        self, case: Case, others: list[list[Snapshot]] | str, index: int, when: str
    ) -> Flaw | None:
        alone = self.walks([case])
        if isinstance(alone, str) or isinstance(others, str):
            return Flaw.on(case, alone if isinstance(alone, str) else str(others))
        for step, pair in enumerate(zip(alone[0], others[index], strict=True)):
            if (path := first_change(*pair)) is not None:
                return Flaw.on(case, f"after {step} actions, {self.noun}{path} differs {when}.")
        return None
