"""Running a dataset's questions with an embodied agent, and marking each."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from random import Random
from typing import Any, Protocol

from attrs import frozen

from mteqa.dsl.language import Language
from mteqa.dsl.program import Program
from mteqa.errors import InputError
from mteqa.executor.bindings import Agent, Binding, require_matches, wire
from mteqa.executor.context import Wiring
from mteqa.executor.episode import Episode
from mteqa.executor.interpreter import Interpreter
from mteqa.executor.reference import reference_values
from mteqa.executor.scheduler import Coroutine, run_together
from mteqa.executor.trace import Trace
from mteqa.grammars.program import parse_program
from mteqa.grammars.question import parse_question
from mteqa.modules.builtin import ORACLE
from mteqa.tasks.eqa.dataset import Dataset, Question
from mteqa.tasks.eqa.failures import first_failure
from mteqa.tasks.eqa.metrics import Result, difficulty, measure_legs
from mteqa.tasks.eqa.own_questions import same_answer
from mteqa.tasks.eqa.protocols import draw_spawn, limits_of
from mteqa.worlds.body import Pose
from mteqa.worlds.builtin import BuiltinSimulator
from mteqa.worlds.house import House


class Study(Protocol):
    """Runs each episode in its own way, and adds to its result and to the summary."""

    @property
    def settings(self) -> dict[str, Any]: ...

    def examine(
        self,
        interpreter: Interpreter,
        episode: Episode,
        wiring: Wiring,
        score: Callable[[Trace], float],
    ) -> Coroutine[tuple[Trace, dict[str, Any]]]: ...

    def conclude(
        self, summary: dict[str, Any], results: Sequence[Result], language: Language
    ) -> dict[str, Any]: ...


def forced(question: Question, answer: Any, choices: Mapping[str, int]) -> float:
    """`choices` is how many answers each type has."""
    return (
        1 / choices[question.type] if answer is None else same_answer(answer, question.answer) + 0.0
    )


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
        "lucky": False,
        "failure": None,
        "reason": None,
        "failed": False,
        "steps": None,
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
class Trial:
    """An agent on a dataset, under one protocol."""

    dataset: Dataset
    agent: Agent
    language: Language
    protocol: str
    seed: int
    batch: int
    choices: Mapping[str, int]
    study: Study | None = None

    def vet(self, questions: Sequence[Question]) -> None:
        """Refuse now the bindings that would fail, or do nothing, later."""
        limits_of(self.protocol)
        interpreter = Interpreter(self.language, BuiltinSimulator())
        matched, programs = set[Binding](), list[Program]()
        wanted, shapes = {*self.agent.own, *self.agent.used}, set[tuple[str, ...]]()
        for question in questions:
            shape = tuple(re.findall(r"\w+\(", question.program))
            if shape in shapes and matched == wanted:
                continue
            shapes.add(shape)
            program = program_of(question, self.language)
            wiring, own = wire(program, self.agent, self.language)
            interpreter.allow(wiring)
            matched |= own.keys()
            if len(programs) < 500:
                programs.append(program)
        require_matches(self.agent, matched, programs, self.language)

    def results(self, questions: Iterable[Question]) -> Iterator[Result]:
        """As they finish. A house is loaded when its turn comes, and dropped after it."""
        simulator = BuiltinSimulator()
        interpreter = Interpreter(self.language, simulator)

        def episodes() -> Iterator[Coroutine[Result]]:
            for name, own in groupby(questions, lambda question: question.house):
                house = self.dataset.house(name)
                yield from (self._episode(interpreter, simulator, house, each) for each in own)

        return run_together(episodes(), self.batch)

    def _episode(
        self,
        interpreter: Interpreter,
        simulator: BuiltinSimulator,
        house: House,
        question: Question,
    ) -> Coroutine[Result]:
        language, planner = self.language, simulator.planner(house)
        program = program_of(question, language)
        values = reference_values(program, house, Pose(0, 0), language)
        # From content, so that an episode is the same wherever its row or its files are.
        key = f"{self.seed}/{self.dataset.houses[question.house].hash}/{question.program}"
        start = next((each for each in question.starts if each.protocol == self.protocol), None)
        spawn = start.spawn if start else draw_spawn(self.protocol, planner, values, Random(key))
        episode = Episode(program, house, spawn, key, limits_of(self.protocol))
        wiring, matched = wire(program, self.agent, language)

        def score(trace: Trace) -> float:
            return 0.0 if trace.error else forced(question, trace.answer, self.choices)

        if self.study is None:
            trace, more = (yield from interpreter.episode(episode, wiring)), dict[str, Any]()
        else:
            trace, more = yield from self.study.examine(interpreter, episode, wiring, score)
        shortest = start.oracle_steps if start else None
        if start is None:
            expert = yield from interpreter.episode(episode, wire(program, ORACLE, language)[0])
            shortest = None if expert.answer is None else expert.steps
        result = marked(question, trace.answer, self.dataset, self.choices)
        failure = first_failure(trace, result["correct"], simulator, language)
        return result | {
            "forced": score(trace),
            "lucky": result["correct"] and failure is not None,
            "failure": failure and failure.to_json(),
            "reason": trace.reason,
            "failed": trace.error is not None,
            "steps": trace.steps,
            "oracle_steps": shortest,
            "difficulty": difficulty(shortest),
            "spawn": list(spawn),
            "key": key,
            "privileged": list(trace.privileged),
            "bindings": [str(each) for each in self.agent.used if matched.get(each)],
            "legs": measure_legs(trace, values, planner),
            "instructions": _instructions(trace),
            **more,
        }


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
