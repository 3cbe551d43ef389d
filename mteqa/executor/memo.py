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
from mteqa.executor.context import Wiring, memories_of
from mteqa.executor.episode import Episode, EpisodeState, Record, Status
from mteqa.executor.interpreter import Interpreter
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.trace import Trace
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
    def __init__(self, interpreter: Interpreter, episode: Episode) -> None:
        self._interpreter, self._episode = interpreter, episode
        self._world: Any = None
        self._first: dict[object, _Version] = {}
        self._records: dict[Hashable, Record] = {}

    def trace(self, wiring: Wiring) -> Coroutine[Trace]:
        """What `Interpreter.episode` gives for this wiring."""
        self._interpreter.allow(wiring)
        versions = yield from self._start(wiring)
        state = EpisodeState(self._world)
        failure = _failure(versions)
        while failure is None and len(state.records) < len(wiring):
            record = yield from self._instruction(wiring, state, versions)
            versions = yield from self._watched(wiring, state, versions, record.actions)
            failure = _failure(versions) or (record if record.status is Status.FAILED else None)
            if failure is None:
                state = EpisodeState(record.states[-1], (*state.records, record))
        records = state.records if failure is None else (*state.records, failure)
        return Trace.of(self._episode, wiring, records, self._interpreter.language)

    def _start(self, wiring: Wiring) -> Coroutine[_Versions]:
        if self._world is None:
            self._world = (yield from self._interpreter.start(self._episode, wiring, ())).world
        memories = memories_of(wiring)
        for key in (key for key in memories if key not in self._first):
            state = yield from self._interpreter.start(self._episode, wiring, [key])
            self._first[key] = _version(state, key)
        return {key: self._first[key] for key in memories}

    def _instruction(
        self, wiring: Wiring, state: EpisodeState, versions: _Versions
    ) -> Coroutine[Record]:
        index, episode = len(state.records), self._episode
        instruction, modules = episode.program.instructions[index], wiring[index]
        own = {key: versions[key] for key in memories_of((modules,))}
        operands = (each for each in (*instruction.args, instruction.guard) if type(each) is Ref)
        key = (
            index,
            tuple(modules.values()),
            state.world,
            episode.limits.allowance(instruction.op, state.steps),
            tuple(_content(state.records[each.index].value) for each in operands),
            tuple(own.values()),
            state.questions,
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
        self, wiring: Wiring, state: EpisodeState, versions: _Versions, actions: tuple[str, ...]
    ) -> Coroutine[_Versions]:
        for key, version in versions.items():
            if not actions:
                version.after.setdefault(actions, _Version(version.content))
            elif actions not in version.after:
                before = _remembering(state, {key: version})
                after = yield from self._interpreter.witness(self._episode, wiring, before, actions)
                version.after[actions] = _version(after, key)
        return {key: version.after[actions] for key, version in versions.items()}


def _remembering(state: EpisodeState, versions: _Versions) -> EpisodeState:
    return evolve(state, memories={key: each.content for key, each in versions.items()}).fork()


def _version(state: EpisodeState, key: object) -> _Version:
    return _Version(state.memories.get(key), state.records[-1] if state.failed else None)


def _failure(versions: _Versions) -> Record | None:
    return next((each.failure for each in versions.values() if each.failure), None)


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
        plain = type(value.value) in (str, bool, int, float)
        return (type(value.value).__name__, value.value, value.confidence) if plain else id(value)
    return value if isinstance(value, str | Unknown) else id(value)
