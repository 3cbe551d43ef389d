"""One episode while it runs. A task may add instructions to its program as it goes, where what one
gives decides the next. The trace is that of the whole program, as if it had been written first."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from attrs import evolve

from mteqa.dsl.checker import check
from mteqa.dsl.program import Argument, Instruction, Program, Ref
from mteqa.errors import InputError
from mteqa.executor.binding.wiring import Matches, Wirer
from mteqa.executor.context import Wiring
from mteqa.executor.episode import Episode, EpisodeState, Status
from mteqa.executor.interpreter import Engine
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.trace import Trace
from mteqa.executor.values import Unknown, Value


class Failed(Exception):
    """An instruction failed, so the episode goes no further. The trace says why."""


class Playthrough:
    """What a task's `play` is handed. Only the memories of the opening's modules are kept.

    def play(self, run):
        door = yield from run.start()
        if isinstance(door, Selection):
            yield from run.then("query", run.last, Symbol("color"))
    """

    def __init__(self, engine: Engine, episode: Episode, wirer: Wirer) -> None:
        self._engine, self._wirer = engine, wirer
        self._opening = len(episode.program.instructions)
        self._matches: Matches = {}
        self.episode = episode
        self.wiring: Wiring = ()
        self.state: EpisodeState | None = None
        self.privileged: list[str] = []
        """Any ground truth that the task has let through, beside that of privileged modules."""

    @property
    def last(self) -> Ref:
        return Ref(len(self.episode.program.instructions) - 1)

    def start(self) -> Coroutine[Value]:
        """Runs the episode's own program, and returns the value of its last instruction."""
        self._use(self.episode.program)
        self.state = yield from self._engine.start(self.episode, self.wiring)
        return (yield from self._catch_up())

    def run(self, *instructions: Instruction) -> Coroutine[Value]:
        """Adds instructions, runs them, and returns the value of the last."""
        program = Program((*self.episode.program.instructions, *instructions))
        try:
            check(program, self._engine.language)
        except InputError as error:
            raise self.fail(str(error)) from None
        self._use(program)
        return (yield from self._catch_up())

    def then(self, op: str, *args: Argument, name: str | None = None) -> Coroutine[Value]:
        """`name` gets a number after it, if it is taken."""
        return self.run(Instruction(op, args, name and self._fresh(name, ())))

    def splice(self, program: Program, given: Mapping[int, Ref]) -> Coroutine[Value]:
        """Another program, whose instructions at the keys of `given` have run here already."""
        places, added = dict(given), list[Instruction]()
        for at, each in enumerate(program.instructions):
            if at not in places:
                args = tuple(
                    places[arg.index] if isinstance(arg, Ref) else arg for arg in each.args
                )
                name = each.variable and self._fresh(each.variable, added)
                added.append(
                    Instruction(each.op, args, name, each.guard and places[each.guard.index])
                )
                places[at] = Ref(self.last.index + len(added))
        return self.run(*added)

    def fail(self, reason: str) -> Failed:
        """Marks the last instruction as failed, when what it gave cannot be used."""
        assert self.state is not None
        *before, last = self.state.records
        cause = Unknown(f"instruction {len(before)} failed: {reason}")
        self.state = evolve(
            self.state, records=(*before, evolve(last, value=cause, status=Status.FAILED))
        )
        return Failed()

    def trace(self) -> Trace:
        assert self.state is not None
        trace = Trace.of(self.episode, self.wiring, self.state.records, self._engine.language)
        return evolve(
            trace,
            privileged=(*trace.privileged, *self.privileged),
            matches=self._matches,
            opening=self._opening if self._opening < len(self.wiring) else None,
        )

    def _fresh(self, name: str, added: Any) -> str:
        taken = {each.variable for each in (*self.episode.program.instructions, *added)}
        names = (name if number == 1 else f"{name}{number}" for number in range(1, len(taken) + 3))
        return next(each for each in names if each not in taken)

    def _use(self, program: Program) -> None:
        self.wiring, self._matches = self._wirer(program)
        self._engine.allow(self.wiring)
        self.episode = evolve(self.episode, program=program)

    def _catch_up(self) -> Coroutine[Value]:
        assert self.state is not None
        while len(self.state.records) < len(self.wiring) and not self.state.failed:
            self.state = yield from self._engine.instruction(self.episode, self.wiring, self.state)
        if self.state.failed:
            raise Failed
        return self.state.records[-1].value
