"""One episode under many wirings, in which no instruction runs twice from the same state.

An instruction's record depends on its modules, the world, its allowance of steps, its operands and
the memories that its modules declare. Other memories only watch, so they are shown its actions
afterwards, and do not multiply its runs.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from typing import Any

from attrs import evolve, field, frozen

from mteqa.dsl.program import Ref
from mteqa.executor.context import Wiring, concluder_of, memories_of
from mteqa.executor.dialog import Dialog
from mteqa.executor.episode import Episode, EpisodeState, Record, Status
from mteqa.executor.interpreter import Interpreter
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.values import Collection, Reading, Selection, Unknown


@frozen(eq=False)
class _Version:
    """A memory, after some instructions."""

    content: Any
    failure: Record | None = None
    after: dict[tuple[str, ...], _Version] = field(factory=dict)
    """By the actions of the next instruction."""


_Versions = Mapping[object, _Version]


class Memo:
    """An Engine for one episode. In its states, each memory is held as a _Version."""

    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter, self.language = interpreter, interpreter.language
        self.allow = interpreter.allow
        self._world: Any = None
        self._first: dict[Hashable, _Version] = {}
        self._records: dict[Hashable, Record] = {}

    def start(self, episode: Episode, wiring: Wiring) -> Coroutine[EpisodeState]:
        if self._world is None:
            self._world = (yield from self._interpreter.start(episode, wiring, ())).world
        versions = {}
        for key in memories_of(wiring):
            # A perceiver is told the program's names, so another program has other memories.
            if (known := (key, episode.program.names)) not in self._first:
                state = yield from self._interpreter.start(episode, wiring, [key])
                self._first[known] = _version(state, key)
            versions[key] = self._first[known]
        failure = _failure(versions)
        return EpisodeState(self._world, (failure,) if failure else (), versions)

    def instruction(
        self, episode: Episode, wiring: Wiring, state: EpisodeState
    ) -> Coroutine[EpisodeState]:
        record = yield from self._record(episode, wiring, state)
        versions = yield from self._watched(episode, wiring, state, record.actions)
        record = _failure(versions) or record
        return EpisodeState(record.states[-1], (*state.records, record), versions)

    def _record(self, episode: Episode, wiring: Wiring, state: EpisodeState) -> Coroutine[Record]:
        index = len(state.records)
        instruction, modules = episode.program.instructions[index], wiring[index]
        concluder = concluder_of(episode.program, wiring, index)
        declared = memories_of(wiring if concluder else (modules,))
        own = {key: state.memories[key] for key in declared if key in state.memories}
        operands = (each for each in (*instruction.args, instruction.guard) if type(each) is Ref)
        key = (
            index,
            instruction,
            tuple(modules.values()),
            state.world if isinstance(state.world, Hashable) else id(state.world),
            episode.limits.allowance(instruction.op, state.steps),
            tuple(_content(state.records[operand.index].value) for operand in operands),
            tuple(own.values()),
            state.questions,
            concluder and (episode.program, *(_content(record.value) for record in state.records)),
        )
        if key not in self._records:
            before = _remembering(state, own)
            after = yield from self._interpreter.instruction(episode, wiring, before)
            record = self._records[key] = after.records[-1]
            if record.status is not Status.FAILED:
                for name, version in own.items():
                    version.after.setdefault(record.actions, _version(after, name))
        return self._records[key]

    def _watched(
        self, episode: Episode, wiring: Wiring, state: EpisodeState, actions: tuple[str, ...]
    ) -> Coroutine[_Versions]:
        for key, version in state.memories.items():
            if not actions:
                version.after.setdefault(actions, _Version(version.content))
            elif actions not in version.after:
                before = _remembering(state, {key: version})
                after = yield from self._interpreter.witness(episode, wiring, before, actions)
                version.after[actions] = _version(after, key)
        return {key: version.after[actions] for key, version in state.memories.items()}


def _remembering(state: EpisodeState, versions: _Versions) -> EpisodeState:
    return evolve(state, memories={key: each.content for key, each in versions.items()}).fork()


def _version(state: EpisodeState, key: object) -> _Version:
    return _Version(state.memories.get(key), state.records[-1] if state.failed else None)


def _failure(versions: _Versions) -> Record | None:
    return next((version.failure for version in versions.values() if version.failure), None)


def _content(value: Any) -> Hashable:
    """Equal for values that no module can tell apart. The memo keeps every value alive."""
    if isinstance(value, Collection):
        return value.phrase, value.confidence, *map(_content, value)
    if isinstance(value, Selection):
        marks = tuple((k, v if type(v) in (int, str) else id(v)) for k, v in value.features.items())
        parts = value.origin, value.fired, value.confidence, value.states[0], value.actions, marks
        if value.origin[1]:  # Or a large set would repeat its operands for every member.
            return *parts, value.earlier, id(value.operands)
        return *parts, *map(_content, value.operands)
    if isinstance(value, Reading) and not value.features:
        plain = type(value.value) in (str, bool, int, float, Dialog)
        return (type(value.value).__name__, value.value, value.confidence) if plain else id(value)
    return value if isinstance(value, str | Unknown) else id(value)
