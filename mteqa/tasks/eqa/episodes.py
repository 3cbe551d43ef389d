"""Running a dataset's questions with an embodied agent, and marking each."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from random import Random
from typing import Any, NamedTuple, Protocol

from attrs import evolve, field, frozen

from mteqa.dsl.language import PARSE, Language
from mteqa.dsl.program import Program
from mteqa.errors import BindingError, InputError
from mteqa.executor.bindings import Agent, Binding, require_matches, wire
from mteqa.executor.context import Wiring, perceiver_of
from mteqa.executor.episode import Episode
from mteqa.executor.interpreter import Interpreter
from mteqa.executor.parser import Parser, parser_of
from mteqa.executor.reference import reference_values
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.trace import Trace
from mteqa.grammars.program import parse_program
from mteqa.grammars.question import parse_question
from mteqa.modules.builtin import ORACLE
from mteqa.tasks.eqa.dataset import Dataset, Question
from mteqa.tasks.eqa.failures import Cause, Failure, first_failure
from mteqa.tasks.eqa.metrics import Result, difficulty, measure_legs
from mteqa.tasks.eqa.own_questions import same_answer
from mteqa.tasks.eqa.protocols import limits_of, spawn_for, spawn_in
from mteqa.tasks.runner import Play
from mteqa.tasks.simulators import open_simulator
from mteqa.worlds.house import House
from mteqa.worlds.walking import HouseSimulator

_STUDIED = 16
"""Episodes at a time, if they keep maps. A study holds every version of each one's map."""


class Job(NamedTuple):
    episode: Episode
    wiring: Wiring


class Jobs(NamedTuple):
    own: Job | None
    """None if the agent's parser gave no program that can be run."""
    gold: Job | None
    """The same job as `own`, unless the agent has a parser."""
    parsed: bool


class Study(Protocol):
    """Runs each episode in its own way, and adds to its result and to the summary."""

    @property
    def settings(self) -> dict[str, Any]: ...

    def examine(
        self, interpreter: Interpreter, jobs: Jobs, score: Callable[[Trace], float], reruns: int
    ) -> Coroutine[tuple[Trace | None, dict[str, Any]]]: ...

    def conclude(
        self, summary: dict[str, Any], results: Sequence[Result], language: Language
    ) -> dict[str, Any]: ...


def forced(question: Question, answer: Any, choices: Mapping[str, int]) -> float:
    """`choices` is how many answers each type has."""
    if answer is None:
        return 1 / choices[question.type]
    return float(same_answer(answer, question.answer))


def marked(question: Question, answer: Any, dataset: Dataset, choices: Mapping[str, int]) -> Result:
    """The result of an agent that answers without moving. An episode fills in the rest."""
    shelved = dataset.houses.get(question.house)
    return {
        "id": question.id,
        "house": question.house,
        "house_hash": shelved and shelved.hash,
        "type": question.type,
        "question": question.text or question.program,
        "program": question.program,
        "answer": answer,
        "truth": question.answer,
        "correct": same_answer(answer, question.answer),
        "forced": forced(question, answer, choices),
        "confidence": None,
        "lucky": False,
        "failure": None,
        "reason": None,
        "failed": False,
        "parse": None,
        "steps": None,
        "questions": 0,
        "questions_kept": 0,
        "oracle_steps": None,
        "difficulty": None,
        "spawn": None,
        "key": None,
        "privileged": [],
        "bindings": [],
        "legs": [],
        "instructions": [],
    }


@frozen
class QuestionTrial:
    """An agent on a dataset, under one protocol."""

    dataset: Dataset
    agent: Agent
    language: Language
    protocol: str
    seed: int
    batch: int
    choices: Mapping[str, int]
    study: Study | None = None
    simulator: str = "builtin"
    reruns: Mapping[str, int] = field(factory=dict)
    """How often a study runs an episode again, to see that it repeats; by the question's id."""

    @cached_property
    def _parser(self) -> Parser | None:
        return parser_of(self.agent)

    def vet(self, questions: Sequence[Question]) -> QuestionTrial:
        """Refuse now the bindings that would fail, or do nothing, later. Returns what to run."""
        limits_of(self.protocol)
        if self._parser and not any(each.text for each in questions):
            raise BindingError(f"{self._parser.binding} has no question to read, only programs.")
        interpreter = Interpreter(self.language, open_simulator(self.simulator))
        matched, programs = set[Binding](), list[Program]()
        wanted = {each for each in (*self.agent.own, *self.agent.used) if each.key != PARSE}
        shapes, symbols, mapping = set[tuple[str, ...]](), self.language.symbols, False
        for question in (each for each in questions if each.program):
            words = re.findall(r"\w+\(?", question.program)
            shape = tuple(word for word in words if word.endswith("(") or word in symbols)
            if shape in shapes and matched == wanted:
                continue
            shapes.add(shape)
            program = program_of(question, self.language)
            wiring, own = wire(program, self.agent, self.language)
            interpreter.allow(wiring)
            mapping = mapping or perceiver_of(wiring) is not None
            matched |= own.keys()
            if len(programs) < 500:
                programs.append(program)
        if programs:
            require_matches(self.agent, matched, programs, self.language)
        return evolve(self, batch=min(self.batch, _STUDIED)) if mapping and self.study else self

    def begin(self) -> Play:
        """A house is loaded when its turn comes, and dropped after it."""
        simulator, house = open_simulator(self.simulator), lru_cache(1)(self.dataset.house)
        interpreter = Interpreter(self.language, simulator)
        return lambda each: self._episode(interpreter, simulator, house(each.house), each)

    def _episode(
        self,
        interpreter: Interpreter,
        simulator: HouseSimulator,
        house: House,
        question: Question,
    ) -> Coroutine[Result]:
        language, planner = self.language, simulator.planner(house)
        gold = program_of(question, language) if question.program else None
        # From content, so that an episode is the same wherever its row or its files are.
        asked = question.program or question.text
        key = f"{self.seed}/{self.dataset.houses[question.house].hash}/{asked}"
        if question.repeat:
            key += f"/repeat {question.repeat}"
        start = next((each for each in question.starts if each.protocol == self.protocol), None)
        if start is not None:
            # It was drawn in one simulator, and another's body may not fit there.
            spawn = planner.settled(start.spawn)
        elif gold is None or question.room is not None:
            spawn = spawn_in(question.room, house, planner, Random(key))
        else:
            spawn = spawn_for(gold, house, self.protocol, planner, language, Random(key))
        episode = Episode(gold or Program(()), house, spawn, key, limits_of(self.protocol))
        jobs, known = yield from self._jobs(episode, question, gold)

        def score(trace: Trace) -> float:
            return 0.0 if trace.error else forced(question, trace.answer, self.choices)

        trace, more = None, dict[str, Any]()
        if self.study is not None:
            reruns = self.reruns.get(question.id, 0)
            trace, more = yield from self.study.examine(interpreter, jobs, score, reruns)
        elif jobs.own is not None:
            trace = yield from interpreter.episode(*jobs.own)
        shortest = start.oracle_steps if start else None
        if start is None and (job := jobs.gold or jobs.own):
            oracles = wire(job.episode.program, ORACLE, language)[0]
            expert = yield from interpreter.episode(job.episode, oracles)
            shortest = None if expert.answer is None else expert.steps
        result = marked(question, trace and trace.answer, self.dataset, self.choices) | known | more
        result |= {"oracle_steps": shortest, "difficulty": difficulty(shortest)}
        if trace is None:
            return result | {"forced": 0.0}
        failure = first_failure(trace, question.answer, simulator, language, jobs.parsed)
        values = reference_values(trace.episode.program, house, spawn, language)
        return result | {
            "forced": score(trace),
            "confidence": trace.confidence,
            "lucky": result["correct"] and failure is not None,
            "failure": failure and failure.to_json(),
            "reason": trace.reason,
            "failed": trace.error is not None,
            "steps": trace.steps,
            "questions": len(trace.questions),
            "questions_kept": sum(each.kept for each in trace.questions),
            "spawn": list(spawn),
            "key": key,
            "privileged": [*result["privileged"], *trace.privileged],
            "legs": measure_legs(trace, values, planner),
            "instructions": _instructions(trace),
        }

    def _jobs(
        self, episode: Episode, question: Question, gold: Program | None
    ) -> Coroutine[tuple[Jobs, Result]]:
        """With the part of the result that is known before any step."""
        language, parser, job, matched = self.language, self._parser, None, dict[Binding, bool]()
        if gold is not None:
            wiring, matched = wire(gold, self.agent, language)
            job = Job(episode, wiring)
        if parser is None or not question.text:
            return Jobs(job, job, False), {"bindings": self._won(matched)}
        parsed = yield from parser.parse(question.text, gold, language, episode.key)
        own, reason, matched = None, parsed.error, {}
        if parsed.program is not None:
            try:
                reference_values(parsed.program, episode.house, episode.spawn, language)
                wiring, matched = wire(parsed.program, self.agent, language)
                own = Job(evolve(episode, program=parsed.program), wiring)
            except InputError as error:
                reason = str(error)
        known: Result = {"parse": parsed.to_json(gold), "privileged": [PARSE] * parser.privileged}
        known["bindings"] = self._won(matched | {parser.binding: True})
        if own is None:
            cause = Cause.WRONG_PROGRAM if parsed.program else Cause.INVALID_PROGRAM
            failure = Failure(None, Cause.CRASHED if parsed.raised else cause, str(reason))
            known |= {"failure": failure.to_json(), "reason": reason, "failed": parsed.raised}
        return Jobs(own, job, True), known

    def _won(self, matched: Mapping[Binding, bool]) -> list[str]:
        return [str(each) for each in self.agent.used if matched.get(each)]


def program_of(question: Question, language: Language) -> Program:
    """The stored program. Where the English gives the same one, that is quicker to parse."""
    with suppress(InputError):
        program = parse_question(question.text or "", language)
        if str(program) == question.program:
            return program
    return parse_program(question.program, language)


def _instructions(trace: Trace) -> list[dict[str, Any]]:
    return [
        {
            **trace.outcome_of(index),
            "actions": "".join(action[0] for action in record.actions),
            "scores": [[step, round(score, 3)] for step, score in record.scores],
        }
        for index, record in enumerate(trace.records)
    ]
