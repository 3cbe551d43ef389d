"""A program that grows a statement at a time, and runs as it grows. `mteqa shell` drives it."""

from __future__ import annotations

from random import Random

from attrs import evolve, frozen

from mteqa.agents.loading import AGENTS, Use
from mteqa.analysis.scored_trace import Origin
from mteqa.analysis.trace import Trace
from mteqa.dsl.checker import check
from mteqa.dsl.language import PARSE, PERCEIVE, Language
from mteqa.dsl.program import Program
from mteqa.errors import BindingError, InputError, RunError, SourceError, Span
from mteqa.evaluation.loading import LoadedTask
from mteqa.executor import trace as bare
from mteqa.executor.binding.wiring import (
    EVERYTHING,
    Agent,
    Binding,
    general_keys,
    pinned,
    require_matches,
    wire,
)
from mteqa.executor.context import Wiring, memories_of
from mteqa.executor.episode import Episode, EpisodeState, Limits
from mteqa.executor.interpreter import Interpreter, require_annotations
from mteqa.executor.scheduler import Coroutine, alone
from mteqa.executor.semantics.reference import answer_of, reference_values
from mteqa.grammars.english.parser import parse_question
from mteqa.grammars.program.parser import parse_program
from mteqa.tasks.eqa.task import QuestionAnswering
from mteqa.worlds.house.annotations import House
from mteqa.worlds.recordings.recording import Recording
from mteqa.worlds.world import World


@frozen
class _Moment:
    """After a statement."""

    source: str = ""
    wiring: Wiring = ()
    use: tuple[str, ...] = ()
    """What each instruction so far was bound to, for a replay."""
    state: EpisodeState | None = None
    trace: Trace | None = None


class Session:
    """A statement that is refused, or whose module raises, leaves everything as it was."""

    def __init__(
        self, house: House | Recording, agent: Agent, language: Language, seed: int, world: World
    ) -> None:
        self.house, self._agent, self._language = house, evolve(agent, used=()), language
        self._world = world
        self.spawn = world.spawn(house, Random(f"{seed}/spawn"))
        self._key, self._past = str(seed), [_Moment()]
        self._put_over(agent)

    @property
    def source(self) -> str:
        return self._past[-1].source

    @property
    def trace(self) -> Trace | None:
        return self._past[-1].trace

    def use(self, use: Use) -> None:
        """For the statements to come, over every binding so far."""
        given = AGENTS.load(Agent("", ()), use)
        self._put_over(given)
        self._agent = self._agent.using(
            Binding(f"{op.name}.{slot}", each.source)
            for each in given.used
            for op in self._language.ops.values()
            for slot in op.slots
            if each.key in (EVERYTHING, op.name, slot)
        )

    def undo(self) -> None:
        if len(self._past) == 1:
            raise InputError("There is nothing to undo.")
        self._past.pop()

    def define(self, text: str) -> None:
        self._program(text, "\nhere()")
        self._past.append(evolve(self._past[-1], source=f"{self.source}{text}\n"))

    def ask(self, question: str) -> int:
        """English, as statements whose variables are its own."""
        program, tag = parse_question(question, self._language), len(self._past)
        renamed = (
            evolve(instruction, variable=instruction.variable and f"{instruction.variable}_q{tag}")
            for instruction in program.instructions
        )
        return self.run(
            f"# {' '.join(question.split())}\n{Program(tuple(renamed), program.result)}"
        )

    def run(self, text: str) -> int:
        """Returns the number of the first instruction that it added."""
        before, language, program = self._past[-1], self._language, self._program(text)
        start = len(before.wiring)
        if len(program.instructions) == start:
            raise InputError("That adds no instruction. :program shows the values so far.")
        truth = None
        if isinstance(self.house, House):
            truth = answer_of(program, reference_values(program, self.house, self.spawn, language))
        wiring = (*before.wiring, *wire(program, self._agent, language)[0][start:])
        episode = Episode(
            program,
            self.house,
            self.spawn,
            self._key,
            Limits(episode=None),
            expected={"truth": truth},
        )
        state = alone(self._advance(episode, wiring, before.state))
        trace = bare.Trace.of(episode, wiring, state.records, language)
        if trace.error:
            raise RunError(trace.error)
        over = pinned(program, evolve(self._agent, own=()), language, start)
        use = (*before.use, *map(str, over))
        loaded = LoadedTask(QuestionAnswering(language=language), "eqa")
        origin = Origin(loaded, self._world, self.house.name, self._agent.name, use)
        marked = Trace.marked(trace, origin)
        self._past.append(_Moment(f"{self.source}{text}\n", wiring, use, state, marked))
        return start

    def _put_over(self, agent: Agent) -> None:
        """Only ops and slots can be bound, since the instructions to come have no names yet."""
        for binding in agent.used:
            if binding.key == PARSE or binding.key not in (*general_keys(self._language), PERCEIVE):
                raise BindingError(f"{binding}: here a key is an op or a slot, such as select.")
            if binding.key == PERCEIVE and self.trace is not None:
                fix = "Bind it before the first statement."
                raise BindingError(f"{binding}: the map so far is another perceiver's. {fix}")
        require_matches(Agent("", agent.used), (), [], self._language)
        self._agent = self._agent.using(agent.used)

    def _program(self, text: str, ending: str = "") -> Program:
        try:
            program = parse_program(f"{self.source}{text}{ending}", self._language)
            check(program, self._language)
        except SourceError as error:
            above = self.source.count("\n")
            if error.span is None or error.span.line <= above:
                raise
            span = Span(error.span.line - above, *error.span[1:])
            raise type(error)(error.message, text, span) from None
        return program

    def _advance(
        self, episode: Episode, wiring: Wiring, before: EpisodeState | None
    ) -> Coroutine[EpisodeState]:
        interpreter = Interpreter(self._language, self._world.simulator)
        interpreter.allow(wiring)
        require_annotations(self.house, wiring)
        # A recording is mapped before the first instruction, and its perceiver is told the names.
        told = self.trace and self.trace.episode.program.names
        is_stale = isinstance(self.house, Recording) and told != episode.program.names
        if before and before.memories.keys() == memories_of(wiring).keys() and not is_stale:
            state = before.fork()
        else:  # A memory that is new is shown the walk so far.
            state = yield from interpreter.start(episode, wiring)
            for record in before.records if before else ():
                if not state.failed:
                    state = yield from interpreter.retrace(episode, wiring, state, record)
        while len(state.records) < len(wiring) and not state.failed:
            state = yield from interpreter.instruction(episode, wiring, state)
        return state
