"""What an op's procedure can do while its instruction runs: ask a slot's module, and act."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, overload

from attrs import evolve, frozen

from mteqa.dsl.checker import check
from mteqa.dsl.language import PERCEIVE, Language
from mteqa.dsl.program import Program
from mteqa.dsl.types import ROOM, ROOMS, SETS
from mteqa.errors import ModuleError
from mteqa.executor.binding.declaration import Bound
from mteqa.executor.calls import Call, Question, Steps, Truth
from mteqa.executor.conclusions import CONCLUDE, Conclusion
from mteqa.executor.episode import Episode, EpisodeState, Status
from mteqa.executor.exchanges import Exchange
from mteqa.executor.replies import as_percept, not_an_action
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.values import Collection, Selection, Unknown, Value, phrase_for
from mteqa.worlds.body import Pose
from mteqa.worlds.simulator import Observation, Sensors, Simulator

Wiring = tuple[Mapping[str, Bound], ...]
"""For each instruction of a program, the module in each of its slots."""

MEMORY = "memory"
"""The slot that a memory's calls name."""
_SYNONYMS = {"forward": "move_forward", "left": "turn_left", "right": "turn_right"}
"""Our modules' actions also work in a simulator that has Habitat's names for them."""


def memories_of(wiring: Wiring) -> dict[object, Bound]:
    """Each memory that a module declares, by the key that it has in an EpisodeState."""
    declared = (bound.memory for slots in wiring for bound in slots.values())
    return {memory.key: memory for memory in declared if memory is not None}


def perceiver_of(wiring: Wiring) -> Bound | None:
    return next(filter(None, (each.perceiver for each in memories_of(wiring).values())), None)


def concluder_of(program: Program, wiring: Wiring, index: int) -> Bound | None:
    """The module that concludes a program at an instruction, if one does.

    Where modules of several agents are mixed, none does: each must be taken at its word.
    """
    if not index == program.result == len(program.instructions) - 1:
        return None
    modules = [bound for slots in wiring for bound in slots.values()]
    if not all(bound.memory and getattr(bound.target, "concludes", False) for bound in modules):
        return None
    return modules[0] if len(memories_of(wiring)) == 1 else None


def perceiving(wiring: Wiring, perceiver: Bound) -> Wiring:
    return tuple(
        {slot: each.perceiving(perceiver) for slot, each in slots.items()} for slots in wiring
    )


def names_of(slots: Mapping[str, Bound]) -> dict[str, str]:
    """The modules of one instruction, as a trace has them."""
    perceiver = perceiver_of((slots,))
    return {slot: each.name for slot, each in slots.items()} | (
        {} if perceiver is None else {PERCEIVE: perceiver.name}
    )


class Services:
    """A simulator's methods, as things that the scheduler can queue requests for."""

    def __init__(self, simulator: Simulator, language: Language) -> None:
        self.simulator, self.language = simulator, language
        own = simulator.actions
        self._synonyms = {
            ours: theirs for ours, theirs in _SYNONYMS.items() if ours not in own and theirs in own
        }
        self.actions = (*own, *self._synonyms) if self._synonyms else own
        """Those that a module may reply."""

    def reset(self, items: list[tuple[Any, Any]]) -> Sequence[Any]:
        return self.simulator.reset(*zip(*items, strict=True))

    def step(self, items: list[tuple[Any, str]]) -> Sequence[Any]:
        if self._synonyms:
            items = [(state, self._synonyms.get(action, action)) for state, action in items]
        return self.simulator.step(*zip(*items, strict=True))


@frozen
class _Observe:
    services: Services
    sensors: Sensors

    def __call__(self, states: list[Any]) -> Sequence[Observation]:
        return self.services.simulator.observe(states, self.sensors)


class _Leg(Sequence[Observation]):
    """A leg's observations, rendered when they are read."""

    def __init__(self, observe: _Observe, states: tuple[Any, ...]) -> None:
        self._observe, self._states = observe, states

    def __len__(self) -> int:
        return len(self._states)

    def __iter__(self) -> Iterator[Observation]:
        return iter(self[:])

    @overload
    def __getitem__(self, index: int) -> Observation: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Observation]: ...
    def __getitem__(self, index: int | slice) -> Observation | Sequence[Observation]:
        if isinstance(index, slice):
            return self._observe(list(self._states[index]))
        return self._observe([self._states[index]])[0]


class Context:
    """The working state of one instruction. It does not outlive that instruction."""

    def __init__(
        self, services: Services, episode: Episode, wiring: Wiring, state: EpisodeState
    ) -> None:
        self._services, self._episode = services, episode
        self._index = len(state.records)
        self.modules = wiring[self._index]
        self.op = episode.program.instructions[self._index].op
        self.signature = check(episode.program, services.language)[self._index]
        self.spawn = state.records[0].states[0] if state.records else state.world
        self._remembering = {k: m for k, m in memories_of(wiring).items() if k in state.memories}
        self._observed: dict[Sensors, Observation] = {}
        self.kept: dict[str, Any] = {}
        """What each slot's last reply asked to be kept."""
        self._calls: dict[str, int] = {}
        self._shown: dict[str, tuple[Any, ...]] = {}
        self._members: dict[str, tuple[Selection, ...]] = {}
        self._operands: dict[tuple[Bound, int], tuple[Any, ...]] = {}
        self.simulator, self.language = services.simulator, services.language
        self.possible_actions = services.actions
        self.earlier_steps, self.questions = state.steps, list(state.questions)
        self._earlier_questions = len(self.questions)
        self.names = episode.program.names
        """What a perceiver is told."""
        self.args: tuple[Any, ...] = ()
        self.steps_left = episode.limits.allowance(self.op, self.earlier_steps)
        self.memories = dict(state.memories)
        self.states: list[Any] = [state.world]
        self.actions: list[str] = []
        self.scores: list[tuple[int, float]] = []
        self.found: list[Selection] = []
        """The members so far, in a search for a set."""
        self.completeness = 1.0
        self.note = ""
        self.exchanges = list(state.exchanges)
        self.conclusion: Conclusion | None = None
        self.status = Status.DONE
        self.speaker: tuple[str, Bound] | None = None
        """The slot and module last asked, to which an error is put down."""

    def ask(self, slot: str, key_pose: Pose | None = None) -> Coroutine[Any]:
        """The reply of a slot's module, after any steps that it requests."""
        bound = self.modules[slot]
        if slot not in self._shown:
            self._shown[slot] = tuple(self._shown_to(bound, arg) for arg in self.args)
        seen: list[Observation] = []
        while True:
            number = self._calls[slot] = self._calls.get(slot, -1) + 1
            kept, args = self.kept.get(slot), self._shown[slot]
            reply = yield from self._call(bound, slot, number, args, kept, seen, key_pose)
            self.kept[slot] = getattr(reply, "state", None)
            if not isinstance(reply, Steps):
                return reply
            if not reply.actions:
                raise ModuleError("it requested Steps with no action in them")
            for action in reply.actions:
                if action not in self.possible_actions:
                    raise not_an_action(action, self.possible_actions)
            if not self.steps_left:
                return Unknown(f"{bound.name} asked for steps when none were left")
            seen = []
            for action in reply.actions[: self.steps_left]:
                yield from self.act(action)
                seen.append((yield from self._observe(bound.sensors)))

    def put(self, slot: str, *args: Any) -> Coroutine[Any]:
        """As `ask`, with these operands in place of the instruction's."""
        self._shown[slot] = tuple(self._shown_to(self.modules[slot], arg) for arg in args)
        return self.ask(slot)

    def conclude(self, bound: Bound, values: Sequence[Value]) -> Coroutine[Conclusion | None]:
        """Puts the whole program, with its values so far, to the module that concludes it."""
        self.modules = {**self.modules, CONCLUDE: bound}
        reply = yield from self.put(CONCLUDE, self._episode.program, *values)
        if not isinstance(reply, Conclusion | Unknown | None):
            raise ModuleError(f"it must reply with a Conclusion or None, not {reply!r:.60}")
        self.conclusion = reply if isinstance(reply, Conclusion) else None
        return self.conclusion

    @property
    def own_questions(self) -> list[Question]:
        return self.questions[self._earlier_questions :]

    def selection(
        self, start: int, fired: bool, features: Mapping[str, Any] | None = None
    ) -> Selection:
        """What is in view now, at the end of the leg that began after `start` actions."""
        kind = self.signature.result
        is_room = kind in (ROOM, ROOMS)
        return Selection(
            op=self.op,
            phrase=phrase_for(self.op, self.args, is_room),
            fired=fired,
            actions=tuple(self.actions[start:]),
            operands=self.args,
            is_room=is_room,
            origin=(self._index, len(self.found)),
            states=tuple(self.states[start:]),
            earlier=tuple(each.states[-1] for each in self.found) if kind in SETS else None,
            features=features or {},
        )

    def act(self, action: str) -> Coroutine[None]:
        self.speaker = None
        self.states.append((yield self._services.step, (self.states[-1], action)))
        self.actions.append(action)
        self.steps_left -= 1
        self._observed.clear()
        if self._remembering:
            yield from self.remember()

    def remember(self) -> Coroutine[None]:
        """Show the present observation to every memory of the episode."""
        for key, bound in self._remembering.items():
            number, kept = len(self.actions), self.memories.get(key)
            args: tuple[Any, ...] = ()
            if (perceiver := bound.perceiver) and (yield from self._attends(bound, kept)):
                names = self.names
                reply = yield from self._call(perceiver, PERCEIVE, number, names, None, (), None)
                args = (as_percept(reply),)
            self.memories[key] = yield from self._call(bound, MEMORY, number, args, kept, (), None)
        self.speaker = None

    def _attends(self, memory: Bound, content: Any) -> Coroutine[bool]:
        if content is None or not hasattr(memory.target, "attends"):
            return True
        self.speaker = MEMORY, memory
        return bool(memory.target.attends(content, (yield from self._observe(memory.sensors))))

    def _call(
        self,
        bound: Bound,
        slot: str,
        number: int,
        args: tuple[Any, ...],
        kept: Any,
        seen: Sequence[Observation],
        key_pose: Pose | None,
    ) -> Coroutine[Any]:
        self.speaker, episode = (slot, bound), self._episode
        observation, truth = Observation(), None
        if bound.sensors.names:
            observation = yield from self._observe(bound.sensors)
        if bound.privileged:
            state = self.states[-1]
            truth = Truth(
                episode.place, state, self.simulator, self.language, key_pose, episode.spawn
            )
        call = Call(
            op=self.op,
            slot=slot,
            args=args,
            signature=self.signature,
            observation=observation,
            step=len(self.actions),
            steps_left=self.steps_left,
            last_action=self.actions[-1] if self.actions else None,
            state=kept,
            memory=self.memories.get(bound.memory.key) if bound.memory else None,
            seen=seen,
            found=() if slot in (MEMORY, PERCEIVE) else self._found_for(bound, slot),
            key=(episode.key, self._index, slot, number),
            truth=truth,
            questions=[
                question if question.kept else question._replace(answer="")
                for question in self.questions
            ],
            log=self._log,
        )
        return (yield bound, call)

    def _log(self, slot: str, exchange: Exchange) -> None:
        op = self.language.ops[self.op]
        slot = op.slot_name(slot) if slot in op.slots else slot
        exchange = evolve(exchange, slot=slot, step=self.earlier_steps + len(self.actions))
        self.exchanges.append(exchange)
        self._episode.spent.append(evolve(exchange, prompt="", reply="", pictures=()))

    def _observe(self, sensors: Sensors) -> Coroutine[Observation]:
        """Modules that declare the same sensors share one observation of a state."""
        if sensors not in self._observed:
            self._observed[sensors] = yield _Observe(self._services, sensors), self.states[-1]
        return self._observed[sensors]

    def _found_for(self, bound: Bound, slot: str) -> tuple[Selection, ...]:
        shown = self._members.get(slot, ())
        if len(shown) < len(self.found):
            shown += tuple(self._shown_to(bound, each) for each in self.found[len(shown) :])
            self._members[slot] = shown
        return shown

    def _shown_to(self, bound: Bound, value: Any) -> Any:
        if isinstance(value, Collection):
            return evolve(value, members=tuple(self._shown_to(bound, each) for each in value))
        if not isinstance(value, Selection):
            return value
        # Members share their operands, which would otherwise be copied once for each.
        if (key := (bound, id(value.operands))) not in self._operands:
            self._operands[key] = tuple(
                self._shown_to(bound, operand) for operand in value.operands
            )
        return evolve(
            value,
            operands=self._operands[key],
            earlier=value.earlier if bound.privileged else None,
            states=value.states if bound.privileged else (),
            observations=_Leg(_Observe(self._services, bound.sensors), value.states),
        )
