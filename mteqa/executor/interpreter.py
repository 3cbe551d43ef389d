"""The one interpreter. A single question is a batch of one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Protocol

from attrs import evolve

from mteqa.dsl.checker import check
from mteqa.dsl.constants import operands
from mteqa.dsl.language import Language, Op
from mteqa.errors import FAULTS, BindingError, Halt, Interrupted, describe, did_you_mean
from mteqa.executor.binding.declaration import Bound
from mteqa.executor.context import Context, Services, Wiring, concluder_of, memories_of
from mteqa.executor.controller import search
from mteqa.executor.episode import Episode, EpisodeState, Record, Status
from mteqa.executor.replies import as_value
from mteqa.executor.scheduler import Coroutine, run_together
from mteqa.executor.touring import Tours
from mteqa.executor.trace import Trace
from mteqa.executor.values import Reading, Unknown, Value
from mteqa.worlds.body import Body
from mteqa.worlds.simulator import Simulator


class Engine(Protocol):
    """What takes an episode from state to state: the interpreter, or something around it that
    remembers instructions or replays them."""

    language: Language

    def allow(self, wiring: Wiring) -> None: ...

    def start(self, episode: Episode, wiring: Wiring) -> Coroutine[EpisodeState]: ...

    def instruction(
        self, episode: Episode, wiring: Wiring, state: EpisodeState
    ) -> Coroutine[EpisodeState]: ...


class Interpreter:
    def __init__(self, language: Language, simulator: Simulator) -> None:
        self.language, self.simulator = language, simulator
        self.services = Services(simulator, language)
        self._tours = Tours(self.services)
        self._allowed: set[Bound] = set()

    def run(self, jobs: Iterable[tuple[Episode, Wiring]], batch: int = 64) -> Iterator[Trace]:
        """Each episode's trace, in the order in which they finish."""
        return run_together((self.episode(*job) for job in jobs), batch)

    def episode(
        self, episode: Episode, wiring: Wiring, resume: EpisodeState | None = None
    ) -> Coroutine[Trace]:
        """The whole of an episode, or what is left of it after the state `resume`."""
        signatures = check(episode.program, self.language)
        self.allow(wiring)
        state = (yield from self.start(episode, wiring)) if resume is None else resume.fork()
        while len(state.records) < len(signatures) and not state.failed:
            state = yield from self.instruction(episode, wiring, state)
        return Trace.of(episode, wiring, state.records, self.language)

    def start(
        self, episode: Episode, wiring: Wiring, memories: Iterable[object] | None = None
    ) -> Coroutine[EpisodeState]:
        """The episode keeps all the wiring's memories, or only those with the given keys."""
        require_annotations(episode.place, wiring)
        kept = dict.fromkeys(memories_of(wiring) if memories is None else memories)
        state = EpisodeState((yield self.services.reset, (episode.place, episode.spawn)), (), kept)
        context = Context(self.services, episode, wiring, state)
        try:
            self._tours.show(episode, wiring, context)
            yield from context.remember()
        except FAULTS as error:
            return _after(state, context, self._failure(episode, 0, context, error))
        return evolve(state, memories=context.memories, exchanges=tuple(context.exchanges))

    def instruction(
        self, episode: Episode, wiring: Wiring, state: EpisodeState
    ) -> Coroutine[EpisodeState]:
        """From one state to the next."""
        index, records = len(state.records), state.records
        instruction = episode.program.instructions[index]
        op = self.language.ops[instruction.op]
        context = Context(self.services, episode, wiring, state)
        signature = context.signature
        context.args = operands(instruction, signature, lambda at: records[at].value, Reading)
        guard = instruction.guard
        if guard is not None and not _is_true(records[guard.index].value):
            context.status = Status.SKIPPED
            return _after(state, context, Unknown(f"instruction {index} was skipped"))
        value: Value
        earlier = [record.value for record in records]
        concluder = concluder_of(episode.program, wiring, index)
        try:
            if concluder is None:
                value = yield from _perform(op, context)
            else:
                yield from context.conclude(concluder, earlier)
                value = yield from _perform(op, context)
                conclusion = yield from context.conclude(concluder, [*earlier, value])
                value = (conclusion and conclusion.value) or value
        except FAULTS as error:
            return _after(state, context, self._failure(episode, index, context, error))
        if isinstance(value, Unknown):
            context.status = Status.UNKNOWN
        return _after(state, context, value)

    def witness(
        self,
        episode: Episode,
        wiring: Wiring,
        state: EpisodeState,
        actions: Iterable[str],
        watch: Callable[[Mapping[object, Any]], None] = lambda _: None,
    ) -> Coroutine[EpisodeState]:
        """The next instruction's actions, without its modules, so that the memories see them."""
        context = Context(self.services, episode, wiring, state)
        try:
            for action in actions:
                yield from context.act(action)
                watch(context.memories)
        except FAULTS as error:
            failure = self._failure(episode, len(state.records), context, error)
            return _after(state, context, failure)
        return _after(state, context, Unknown("its modules were not asked"))

    def retrace(
        self, episode: Episode, wiring: Wiring, state: EpisodeState, record: Record
    ) -> Coroutine[EpisodeState]:
        """The next instruction, as it once ran."""
        after = yield from self.witness(episode, wiring, state, record.actions)
        return after if after.failed else evolve(after, records=(*state.records, record))

    def allow(self, wiring: Wiring) -> None:
        """Refuses a module that needs what the simulator lacks, or what it may not have."""
        modules = {bound for slots in wiring for bound in slots.values()} - self._allowed
        parts = (
            part for module in modules for part in (module, module.memory, module.perceives_by)
        )
        for bound in filter(None, parts):
            self._allow_body(bound)
            for method in getattr(bound.target, "needs", ()):
                if getattr(self.simulator, method, None) is None:
                    raise BindingError(
                        f"{bound.name} needs a simulator with a {method}, and this one has none. "
                        "Bind another module in its slots."
                    )
            for name in sorted(bound.sensors.names):
                known = self.simulator.sensors
                if name not in known:
                    raise BindingError(
                        f'{bound.name} declares the sensor "{name}"; the sensors are '
                        f"{', '.join(known)}.{did_you_mean(name, known)}"
                    )
                if name in self.simulator.privileged_sensors and not bound.privileged:
                    raise BindingError(
                        f'{bound.name} declares the sensor "{name}", which is ground truth. '
                        "Drop it, or declare privileged = True."
                    )
        self._allowed |= modules

    def _allow_body(self, bound: Bound) -> None:
        assumed, real = (getattr(each, "body", None) for each in (bound.target, self.simulator))
        if isinstance(assumed, Body) and isinstance(real, Body):
            parts = ("step", "turn", "eye_height", "fov")
            if odd := [part for part in parts if getattr(assumed, part) != getattr(real, part)]:
                options = ",".join(f"{each}={getattr(real, each):g}" for each in odd)
                raise BindingError(
                    f"{bound.name} is set for another body than the simulator's. Give its module "
                    f"the options {options}, or give mteqa.run its body."
                )

    def _failure(
        self, episode: Episode, index: int, context: Context, error: BaseException
    ) -> Unknown:
        if isinstance(error, Halt | Interrupted):  # Neither is the agent's fault.
            raise error
        context.status = Status.FAILED
        op = self.language.ops[episode.program.instructions[index].op]
        where = f"instruction {index} ({op.name})"
        if context.speaker is not None:
            slot, bound = context.speaker
            slot = op.slot_name(slot) if slot in op.slots else slot
            where = f"instruction {index} ({slot}, bound to {bound.name})"
        return Unknown(f"{where} failed: {describe(error)}")


def _perform(op: Op, context: Context) -> Coroutine[Value]:
    value: Value
    unknown = [arg for arg in context.args if isinstance(arg, Unknown)]
    if unknown and not op.lenient:
        value = unknown[0]
    elif op.procedure is not None:
        value = yield from op.procedure(context)
    elif op.searches:
        value = yield from search(context)
    else:
        reply = yield from context.ask(op.slots[0])
        context.note = str(reply.note) if isinstance(reply, Reading) else ""
        annotated = context.modules[op.slots[0]].privileged
        value = as_value(reply, context.signature.result, context.args, annotated)
    return value


def require_annotations(place: object, wiring: Wiring) -> None:
    """Refuses a privileged module in a place that says `why_unannotated`."""
    if why := getattr(place, "why_unannotated", None):
        for bound in (slot for slots in wiring for slot in slots.values() if slot.privileged):
            perceiver = bound.perceives_by
            name = perceiver.name if perceiver and perceiver.privileged else bound.name
            raise BindingError(f"{name} reads the ground truth, but {why}. Bind another module.")


def _is_true(value: Value) -> bool:
    return isinstance(value, Reading) and value.value is True


def _after(state: EpisodeState, context: Context, value: Value) -> EpisodeState:
    record = Record(
        value=value,
        status=context.status,
        actions=tuple(context.actions),
        states=tuple(context.states),
        scores=tuple(context.scores),
        questions=tuple(context.own_questions),
        note=context.note,
        exchanges=tuple(context.exchanges),
        conclusion=context.conclusion,
    )
    return EpisodeState(context.states[-1], (*state.records, record), context.memories)
