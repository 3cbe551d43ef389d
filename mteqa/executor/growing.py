"""An episode whose program is written while it runs, as what one instruction gives decides the
next. Its trace is that of the whole program, as if it had been written beforehand."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from attrs import evolve

from mteqa.dsl.checker import check
from mteqa.dsl.program import Argument, Instruction, Program, Ref
from mteqa.errors import InputError
from mteqa.executor.bindings import Agent, Binding, wire
from mteqa.executor.context import Wiring
from mteqa.executor.episode import Episode, EpisodeState, Status
from mteqa.executor.interpreter import Interpreter
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.trace import Trace
from mteqa.executor.values import Unknown, Value


class Failed(Exception):
    """An instruction failed, so the program grows no more. The trace says why."""


class Growing:
    """Only the memories of its first instructions' modules are kept."""

    def __init__(self, interpreter: Interpreter, episode: Episode, agent: Agent) -> None:
        self._interpreter, self._agent = interpreter, agent
        self.episode = evolve(episode, program=Program(()))
        self.wiring: Wiring = ()
        self.matched: dict[Binding, bool] = {}
        self.state: EpisodeState | None = None

    @property
    def last(self) -> Ref:
        return Ref(len(self.episode.program.instructions) - 1)

    def run(self, *instructions: Instruction) -> Coroutine[Value]:
        """The value of the last."""
        interpreter = self._interpreter
        self._add(instructions)
        if self.state is None:
            self.state = yield from interpreter.start(self.episode, self.wiring)
        while len(self.state.records) < len(self.wiring) and not self.state.failed:
            self.state = yield from interpreter.instruction(self.episode, self.wiring, self.state)
        if self.state.failed:
            raise Failed
        return self.state.records[-1].value

    def then(self, op: str, *args: Argument, name: str | None = None) -> Coroutine[Value]:
        """`name` gets a number after it, if it is taken."""
        return self.run(Instruction(op, args, name and self._fresh(name, ())))

    def splice(self, program: Program, given: Mapping[int, Ref]) -> Coroutine[Value]:
        """Another program, whose instructions at the keys of `given` have run here already."""
        places, added = dict(given), list[Instruction]()
        for at, each in enumerate(program.instructions):
            if at not in places:
                args = tuple(places[e.index] if isinstance(e, Ref) else e for e in each.args)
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
        return Trace.of(self.episode, self.wiring, self.state.records, self._interpreter.language)

    def _fresh(self, name: str, added: Any) -> str:
        taken = {each.variable for each in (*self.episode.program.instructions, *added)}
        names = (name if number == 1 else f"{name}{number}" for number in range(1, len(taken) + 3))
        return next(each for each in names if each not in taken)

    def _add(self, instructions: tuple[Instruction, ...]) -> None:
        program, language = (
            Program((*self.episode.program.instructions, *instructions)),
            self._interpreter.language,
        )
        try:
            check(program, language)
        except InputError as error:
            raise self.fail(str(error)) from None
        wiring, self.matched = wire(program, self._agent, language)
        self._interpreter.allow(wiring)
        self.episode, self.wiring = evolve(self.episode, program=program), wiring
