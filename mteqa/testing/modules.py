"""A module in the slots that it fits, with oracles in all the others."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from copy import deepcopy
from functools import partial
from random import Random
from typing import Any

from attrs import evolve, field, frozen

from mteqa.agents.registry import REGISTRY
from mteqa.analysis.replay.rerun import first_difference
from mteqa.dsl.language import PERCEIVE, Language
from mteqa.errors import InputError, did_you_mean
from mteqa.executor.binding.declaration import Bound
from mteqa.executor.binding.registry import Source
from mteqa.executor.binding.wiring import Binding, wire
from mteqa.executor.calls import Call
from mteqa.executor.episode import Episode, Limits
from mteqa.executor.interpreter import Interpreter
from mteqa.executor.scheduler import Fault
from mteqa.executor.semantics.extensions import LanguageSpec, load_language
from mteqa.executor.trace import Trace
from mteqa.executor.values import Collection as Members
from mteqa.executor.values import Selection, shown
from mteqa.modules.builtin import ORACLE
from mteqa.testing.counterexamples import CheckFailed, Flaw, Hunt, smaller_cases
from mteqa.testing.generating import ALL, CORE, further_names
from mteqa.testing.strategies import Case, cases
from mteqa.worlds.simulators.builtin import BuiltinSimulator

_LIMITS = Limits(episode=None, instruction=80, by_op={"find_all": 200, "find_rooms": 200})


def check_module(
    module: object,
    slots: Collection[str] | None = None,
    *,
    privileged: bool = False,
    exact: bool = False,
    examples: int = 20,
    seed: int = 0,
    language: LanguageSpec = (),
) -> list[str]:
    """Returns the checks that passed, or raises CheckFailed. `module` is as for `use`.

    It may declare itself privileged only if `privileged`. If `exact`, it must also do just what
    the oracle does.
    """
    known, source = load_language(language), REGISTRY.load(module)
    names = _slots(source, [slots] if isinstance(slots, str) else slots, known)
    subject, hunt = _Subject(module, source, names, known), Hunt(examples, seed, [])
    ops = {name.partition(".")[0] for name in names}
    every = CORE if ops <= CORE else ALL | {*known.ops, *(name for _, name in known.attributes)}
    further = further_names(known)
    if ops.isdisjoint(further) and not any(bound.signatures for bound in names.values()):
        every -= further  # It may be a `filter` that knows nothing of rooms or viewpoints.
    strategy, smaller = cases(every, known, ops), partial(smaller_cases, known)
    name = "it uses no privileged input"
    if not privileged and (spying := [slot for slot, bound in names.items() if bound.privileged]):
        raise CheckFailed(name, Flaw(f"it declares privileged = True, in {', '.join(spying)}."))
    hunt.run("its replies have the right types", strategy, subject.runs, smaller)
    hunt.run("it is deterministic", strategy, subject.repeats, smaller)
    hunt.run("it keeps no state between episodes", strategy, subject.forgets, smaller)
    hunt.run("episodes in a batch are independent", strategy, subject.separates, smaller)
    if not privileged:
        hunt.run(name, strategy, subject.needs_only_sensors, smaller)
    if exact:
        hunt.run("it does what the oracle does", strategy, subject.is_exact, smaller)
    return hunt.passed


def _slots(source: Source, asked: Collection[str] | None, language: Language) -> dict[str, Bound]:
    places = [(op, slot) for op in language.ops.values() for slot in op.slots]
    fitting = [(op, slot, bound) for op, slot in places if (bound := source.module_for(op, slot))]
    if not fitting or PERCEIVE in (asked or ()):
        fix = "For a perceiver, use check_perceiver. To test a parser, bind it and run eval."
        raise InputError(f"{source.name} fits no instruction's slot. {fix}")
    if not asked:
        if not hasattr(source.target, "module_for") and len(fitting) == len(places):
            raise InputError(f"Say which slots {source.name} is for, such as select or query.")
        return {op.slot_name(slot): bound for op, slot, bound in fitting}
    found: dict[str, Bound] = {}
    for name in asked:
        own = {op.slot_name(s): b for op, s, b in fitting if name in (s, op.name, op.slot_name(s))}
        if not own:
            hint = did_you_mean(name, [op.slot_name(slot) for op, slot, _ in fitting])
            raise InputError(f'{source.name} fits no slot called "{name}".{hint}')
        found |= own
    return found


@frozen
class _Subject:
    spec: object
    source: Source
    slots: dict[str, Bound]
    language: Language
    simulator: BuiltinSimulator = field(factory=BuiltinSimulator)

    def traces(
        self,
        listed: Sequence[Case],
        source: Source | None,
        batch: int = 1,
        wrap: Callable[[Bound], Bound] = lambda bound: bound,
    ) -> list[Trace]:
        agent, jobs = ORACLE.using(Binding(slot, source) for slot in self.slots if source), []
        for case in listed:
            wiring = wire(case.program, agent, self.language)[0]
            wiring = tuple({slot: wrap(bound) for slot, bound in each.items()} for each in wiring)
            jobs.append((episode_of(case, self.simulator), wiring))
        done = {
            id(t.episode): t for t in Interpreter(self.language, self.simulator).run(jobs, batch)
        }
        return [done[id(episode)] for episode, _ in jobs]

    def fresh(self) -> Source:
        return fresh_source(self.spec)

    def runs(self, case: Case) -> Flaw | None:
        [trace] = self.traces([case], self.fresh())
        return Flaw.on(case, f"{trace.error}.") if trace.error else None

    def repeats(self, case: Case) -> Flaw | None:
        first, second = (self.traces([case], self.fresh())[0] for _ in range(2))
        return _compared(case, first, second, "on a second run. Draw only from call.rng")

    def forgets(self, case: Case) -> Flaw | None:
        [first] = self.traces([case], self.fresh())
        later = self.traces([lookalike(case), case], self.fresh())
        return _compared(case, first, later[1], "after another episode. Keep state in call.state")

    def separates(self, case: Case) -> Flaw | None:
        [first] = self.traces([case], self.fresh())
        beside = self.traces([lookalike(case), case, lookalike(case)], self.fresh(), 3)
        return _compared(case, first, beside[1], "in a batch with other episodes")

    def needs_only_sensors(self, case: Case) -> Flaw | None:
        [first], [second] = (
            self.traces([case], self.fresh(), 1, w) for w in (lambda b: b, _sealed)
        )
        return _compared(case, first, second, "when its calls hold nothing but sensor readings")

    def is_exact(self, case: Case) -> Flaw | None:
        [oracle], [own] = self.traces([case], None), self.traces([case], self.fresh())
        return _compared(case, oracle, own, "with it in the oracle's place")


def fresh_source(spec: object) -> Source:
    """A module as it was before any episode, where that can be had."""
    if not (inspect.isclass(spec) or isinstance(spec, str)):
        with suppress(Exception):
            return REGISTRY.load(deepcopy(spec))
    return REGISTRY.load(spec)


def episode_of(case: Case, simulator: BuiltinSimulator) -> Episode:
    spawn = simulator.planner(case.sketch.house).spawn(Random(0))
    return Episode(case.program, case.sketch.house, spawn, "0", _LIMITS)


def lookalike(case: Case) -> Case:
    """The same names, for things that are elsewhere and look different."""
    pieces = tuple(
        evolve(each, color="black" if at % 2 else "yellow", spot=7 - each.spot)
        for at, each in enumerate(case.sketch.pieces)
    )
    rooms = tuple((name, 10.5 - width) for name, width in case.sketch.rooms[::-1])
    taller = (
        piece if piece.held else evolve(piece, size=(piece.size[2], 1.5 - piece.size[1], 0.55))
        for piece in pieces
    )
    return Case(evolve(case.sketch, rooms=rooms, pieces=tuple(taller)), case.program)


def _compared(case: Case, first: Trace, second: Trace, when: str) -> Flaw | None:
    if (index := first_difference(first, second)) is None:
        return None
    was, now = (
        f"{getattr(each.value, 'reason', shown(each.value))} after {len(each.actions)} steps"
        for each in (first.records[index], second.records[index])
    )
    now = "other actions" if now == was else now
    return Flaw.on(case, f"instruction {index} gave {was}, but {now} {when}.")


def _sealed(bound: Bound) -> Bound:
    """Its calls are copies with no way back to the simulator."""
    if bound.privileged:
        return bound

    def plain(value: Any) -> Any:
        if isinstance(value, Members):
            return evolve(value, members=tuple(map(plain, value)))
        if not isinstance(value, Selection):
            return value
        return evolve(
            value, observations=list(value.observations), operands=tuple(map(plain, value.operands))
        )

    class Sealed:
        def batch(self, calls: list[Call]) -> Sequence[Any]:
            copies = [
                evolve(c, args=tuple(map(plain, c.args)), found=[*map(plain, c.found)])
                for c in calls
            ]
            replies = bound(copies)
            for fault in (reply for reply in replies if isinstance(reply, Fault)):
                raise fault.error
            return replies

    return evolve(bound, target=Sealed())
