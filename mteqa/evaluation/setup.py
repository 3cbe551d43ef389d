"""An agent on a task in a world: how one of its episodes is played, and written as a result."""

from __future__ import annotations

from contextlib import suppress
from functools import cached_property, partial
from typing import Any

from attrs import asdict, evolve, frozen

from mteqa.dsl.language import ANSWER, PARSE
from mteqa.dsl.program import Program
from mteqa.errors import BindingError, InputError
from mteqa.evaluation.intervals import Result
from mteqa.evaluation.loading import LoadedTask
from mteqa.evaluation.task import Sample, Task
from mteqa.executor.binding.wiring import Agent, Wirer, require_matches, wire
from mteqa.executor.episode import Episode
from mteqa.executor.interpreter import Engine, Interpreter
from mteqa.executor.parser import Parsed, Parser, parser_of
from mteqa.executor.playthrough import Failed, Playthrough
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.semantics.ops.answering import whole_program
from mteqa.executor.semantics.reference import reference_values
from mteqa.executor.trace import Trace
from mteqa.worlds.body import Pose
from mteqa.worlds.house.annotations import House
from mteqa.worlds.world import World


@frozen(eq=False)
class Setup:
    loaded: LoadedTask
    agent: Agent
    world: World
    seed: int = 0

    @property
    def task(self) -> Task:
        return self.loaded.task

    @property
    def metric(self) -> str:
        """The task's first metric, in words."""
        return str(getattr(self.task, "headline_name", self.task.metrics[0]))

    @property
    def live_parts(self) -> list[str]:
        """The names of those that were given as objects, and so cannot be found again."""
        live = [binding.source.name for binding in self.agent.bindings if binding.source.live]
        live += [self.loaded.name] if self.loaded.live else []
        return [*live, self.world.name] if self.world.live else live

    @cached_property
    def interpreter(self) -> Interpreter:
        return Interpreter(self.task.language, self.world.simulator)

    @cached_property
    def parser(self) -> Parser | None:
        return parser_of(self.agent)

    @cached_property
    def oracle(self) -> Agent:
        return self.task.load_agent(self.task.oracle)

    @property
    def wirer(self) -> Wirer:
        return partial(wire, agent=self.agent, language=self.task.language)

    def episode(self, sample: Sample) -> Episode:
        episode = self.task.episode(sample, self.world, self.seed)
        return episode if episode.key else evolve(episode, key=f"{self.seed}/{sample.id}")

    def as_given(self, episode: Episode) -> Episode:
        """The episode as the agent gets it. One with no program runs `answer(question)`."""
        if episode.question and self.agent.binds(ANSWER):
            return evolve(episode, program=whole_program(episode.question))
        return episode

    def parse(self, episode: Episode) -> Coroutine[Parsed | None]:
        """What the agent's own parser makes of the question, if it has one."""
        if self.parser is None or not episode.question:
            return None
        language = self.task.language
        gold = episode.program if episode.program.instructions else None
        parsed = yield from self.parser.parse(episode.question, gold, language, episode.key)
        if parsed.program is not None:
            try:
                if isinstance(episode.place, House):
                    reference_values(parsed.program, episode.place, episode.spawn, language)
                self.wirer(parsed.program)
            except InputError as error:
                return evolve(parsed, error=str(error))
        return parsed

    def play(
        self,
        episode: Episode,
        parsed: Parsed | None = None,
        engine: Engine | None = None,
        wirer: Wirer | None = None,
    ) -> Coroutine[Trace]:
        """Plays the episode's own program, or else the one that was `parsed`."""
        privileged = (PARSE,) if parsed and self.parser and self.parser.privileged else ()
        if parsed is not None:
            episode = evolve(episode, program=parsed.program or Program(()))
            if parsed.error is not None:
                return Trace(episode, (), (), privileged, parsed=parsed)
        run = Playthrough(engine or self.interpreter, episode, wirer or self.wirer)
        with suppress(Failed):
            yield from self.task.play(run)
        trace = run.trace()
        return evolve(trace, parsed=parsed, privileged=(*privileged, *trace.privileged))

    def attempt(self, episode: Episode) -> Coroutine[Trace]:
        """The agent's whole attempt at an episode, from reading its question on."""
        parsed = yield from self.parse(episode)
        return (yield from self.play(self.as_given(episode), parsed))

    def result(self, sample: Sample, trace: Trace) -> Result:
        """An episode's line in a run's folder, which holds all that a replay needs."""
        episode, scores = trace.episode, self.task.score(trace, self.world)
        matches = dict(trace.matches)
        if trace.parsed and self.parser:
            matches[self.parser.binding] = True
        return {
            "id": sample.id,
            "house": sample.house,
            "house_hash": self.world.place_hash(episode.place),
            "type": sample.type,
            "question": sample.text or episode.question or str(episode.program),
            "score": scores[self.task.metrics[0]],
            "correct": None if scores.get("success") is None else bool(scores["success"]),
            "failed": trace.error is not None,
            "reason": trace.error,
            "steps": trace.steps if trace.records else None,
            "questions": len(trace.questions),
            "questions_kept": sum(question.kept for question in trace.questions),
            "privileged": list(trace.privileged),
            "bindings": [str(each) for each in self.agent.used if matches.get(each)],
            "matched": [at for at, each in enumerate(self.agent.used) if each in matches],
            "parse": trace.parsed and trace.parsed.to_json(),
            "parser": trace.parser,
            **trace.usage_json(),
            "program": str(episode.program) if trace.records else "",
            "opening": trace.opening,
            "spawn": self._spawn(episode.spawn) if trace.records else None,
            "key": episode.key if trace.records else None,
            "limits": asdict(episode.limits),
            "expected": episode.expected,
            "instructions": [_instruction(trace, index) for index in range(len(trace.records))],
            **scores,
        }

    def _spawn(self, spawn: Any) -> Any:
        return list(spawn) if isinstance(spawn, Pose) else self.world.spawn_to_json(spawn)

    def check_beforehand(self) -> bool:
        """Refuses bindings that would fail, or do nothing, in the programs that the task knows
        beforehand. Returns whether it knows any."""
        matched, programs = set[Any](), list[Program]()
        own = [whole_program("?")] if self.agent.binds(ANSWER) else self.task.programs()
        for program in own:
            wiring, matches = self.wirer(program)
            self.interpreter.allow(wiring)
            matched |= matches.keys()
            programs.append(program)
        if not programs:
            return False
        for binding in set(self.agent.bindings) - matched:
            if binding.key.partition(".")[0] in getattr(self.task, "variables", ()):
                matched.add(binding)
        require_matches(self.agent, matched, programs, self.task.language)
        return True

    def require_used(self, matched: set[int], programs: list[Program]) -> None:
        """Refuses a binding that matched nothing in a run. `matched` numbers those that did."""
        agent = self.agent
        own = tuple(
            binding
            for binding in agent.own
            if binding.key != "*" and binding.source.name == agent.name
        )
        used = [agent.used[number] for number in matched]
        require_matches(evolve(agent, own=own), used, programs, self.task.language)

    def require_question(self, has_question: bool) -> None:
        if not has_question and self.parser:
            raise BindingError(f"{self.parser.binding} has no question to read, only programs.")


def _instruction(trace: Trace, index: int) -> dict[str, Any]:
    record = trace.records[index]
    scores = [[step, round(score, 3)] for step, score in record.scores]
    return {**trace.outcome_of(index), "actions": list(record.actions), "scores": scores}
