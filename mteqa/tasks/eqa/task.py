"""Embodied question answering as a Task: a dataset's questions, and how an answer is marked."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from random import Random
from typing import Any

from attrs import asdict, evolve, field, frozen

from mteqa.agents.loading import Use
from mteqa.analysis.diagnosis.failures import Failure, first_failure
from mteqa.dsl.checker import check
from mteqa.dsl.language import ANSWER, PARSE, Language
from mteqa.dsl.program import Program
from mteqa.errors import FileError, InputError
from mteqa.evaluation.intervals import Result
from mteqa.evaluation.tables import Summary, Table
from mteqa.evaluation.task import Caption, Sample, Task
from mteqa.executor.binding.wiring import Agent, wire
from mteqa.executor.episode import Episode
from mteqa.executor.interpreter import Interpreter
from mteqa.executor.scheduler import alone
from mteqa.executor.semantics.attributes import same_answer
from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.executor.semantics.extensions import made_with
from mteqa.executor.semantics.reference import answer_of, reference_values
from mteqa.executor.trace import Trace
from mteqa.executor.values import shown
from mteqa.files.paths import user_path
from mteqa.grammars.program.parser import parse_program
from mteqa.modules.builtin import ORACLE
from mteqa.tasks.eqa.agents import BlindAgent, load_agent, walks
from mteqa.tasks.eqa.blind import answers_by_type
from mteqa.tasks.eqa.dataset import Dataset, Question
from mteqa.tasks.eqa.facets import facets_of
from mteqa.tasks.eqa.loading import open_dataset
from mteqa.tasks.eqa.metrics import difficulty, forced, measure_legs, summarise
from mteqa.tasks.eqa.spawns import limits_of, spawn_for, spawn_in
from mteqa.tasks.eqa.tables import score_tables
from mteqa.worlds.body import Body, Pose
from mteqa.worlds.house.annotations import House
from mteqa.worlds.recordings.recording import Recording, folder_of, no_annotations
from mteqa.worlds.rendering.appearance import Appearance
from mteqa.worlds.simulators.loading import RECORDED, WITHOUT_A_BODY, SimulatorSpec, open_world
from mteqa.worlds.sources import Lookup
from mteqa.worlds.world import World


@frozen(kw_only=True, eq=False)
class QuestionAnswering(Task):
    """`data` is a built-in benchmark, a folder from `generate`, or a file of questions."""

    data: str | Path = ""
    split: str | None = None
    spawn: str = "paper"
    houses: str | Path | None = None
    """The folder of the houses that a file names by id."""
    language: Language = LANGUAGE
    lookup: Lookup = field(factory=Lookup)
    progress: bool = False
    dataset: Dataset | None = None
    """The data, once it has been read."""
    reads_english: bool = False
    """Whether the agent does, so that it may not run a question's own program."""
    walks: bool = True
    """Whether the agent does."""

    metrics = ("forced",)
    headline_name = "forced accuracy"

    def load_agent(self, spec: object, use: Use = ()) -> Any:
        return load_agent(spec, use)

    def prepare(self, agent: Agent | BlindAgent) -> QuestionAnswering:
        """A blind agent needs no houses but may learn from another split. One that reads English
        can be given questions that the grammar cannot read."""
        limits_of(self.spawn)
        split, blind = self.split and self.split.strip().lower(), isinstance(agent, BlindAgent)
        needed = [split or "test"]
        if isinstance(agent, BlindAgent) and agent.guesser is not None:
            needed.append("val" if split == "train" else "train")
        reads = isinstance(agent, Agent) and (agent.binds(PARSE) or agent.binds(ANSWER))
        dataset = self.dataset or self._read(needed, blind, reads)
        has_test_split = any(question.split == "test" for question in dataset.questions)
        split = split or ("test" if dataset.guessable is not None and has_test_split else "all")
        return evolve(self, dataset=dataset, split=split, reads_english=reads, walks=walks(agent))

    def _read(self, splits: Sequence[str], blind: bool, any_english: bool) -> Dataset:
        folder = None if self.houses is None else user_path(self.houses)
        return open_dataset(
            self.data, splits, self.language, self.progress, self.lookup, folder, blind, any_english
        )

    @cached_property
    def opened(self) -> Dataset:
        return self.dataset or self._read([self.split or "test"], False, True)

    @cached_property
    def _house(self) -> Callable[[str], House | Recording]:
        """A house is loaded when its turn comes, and dropped after it."""
        return lru_cache(1)(self._place)

    def _place(self, name: str) -> House | Recording:
        """A walk is mapped once for all its questions, so it is told the names in them all."""
        if not isinstance(place := self.opened.place(name), Recording):
            return place
        own = (each for each in self.opened.in_split(self.split or "all") if each.house == name)
        programs = (program_of(each, self.language) for each in own if each.program)
        return evolve(
            place, asked=tuple(sorted({name for program in programs for name in program.names}))
        )

    @cached_property
    def choices(self) -> Mapping[str, int]:
        """How many answers each type of question has."""
        answers = answers_by_type(self.opened.questions)
        return {kind: max(2, len(each)) for kind, each in answers.items()}

    @property
    def settings(self) -> dict[str, Any]:
        own = {"dataset": self.opened.identity, "split": self.split, "spawn": self.spawn}
        return own | {"limits": asdict(limits_of(self.spawn))}

    def open_world(
        self,
        simulator: SimulatorSpec,
        appearance: Appearance,
        lookup: Lookup,
        body: Body | None = None,
    ) -> World:
        default = self.dataset.simulator if self.dataset else "builtin"
        if default == RECORDED and simulator and not str(simulator).startswith(RECORDED):
            raise InputError(f"{self.opened.name} names a recorded walk. Leave out --simulator.")
        default = default if self.walks else WITHOUT_A_BODY
        return open_world(simulator or default, body, appearance, lookup)

    def samples(self) -> list[Sample]:
        return [
            Sample(question.id, question.house, question.type, question.text or "", question)
            for question in self.opened.in_split(self.split or "all")
        ]

    def programs(self) -> Iterator[Program]:
        """One program of each shape."""
        shapes, symbols = set[tuple[str, ...]](), self.language.symbols
        for question in self.opened.in_split(self.split or "all"):
            words = re.findall(r"\w+\(?", question.program)
            shape = tuple(word for word in words if word.endswith("(") or word in symbols)
            if question.program and shape not in shapes:
                shapes.add(shape)
                with made_with(self.opened.extensions, self.language):
                    program = program_of(question, self.language)
                    check(program, self.language)
                yield program

    @property
    def variables(self) -> set[str]:
        """Those of every program, any of which a binding's key may name."""
        programs = (each.program for each in self.opened.in_split(self.split or "all"))
        return {name for program in programs for name in re.findall(r"(?m)^(\w+) *=", program)}

    def episode(self, sample: Sample, world: World, seed: int) -> Episode:
        question: Question = sample.data
        house, limits = self._house(question.house), limits_of(self.spawn)
        gold = program_of(question, self.language) if question.program else Program(())
        # From content, so that an episode is the same wherever its row or its files are.
        key = f"{seed}/{world.place_hash(house)}/{question.program or question.text}"
        key += f"/repeat {question.repeat}" if question.repeat else ""
        start = next((start for start in question.starts if start.protocol == self.spawn), None)
        spawn = self._spawn(question, gold, house, world, key) if start is None else start.spawn
        if start is not None and world.can_judge(house):
            # It was drawn in one simulator, and another's body may not fit there.
            spawn = world.planner(house).settled(spawn)
        episode = Episode(gold, house, spawn, key, limits, question=question.text)
        expected = {
            "truth": question.answer,
            "choices": self.choices[question.type],
            "oracle_steps": start.oracle_steps if start else self._oracle_steps(episode, world),
        }
        gold_text = {"program": question.program} if self.reads_english else {}
        return evolve(episode, expected=expected | gold_text)

    def _spawn(
        self, question: Question, gold: Program, house: House | Recording, world: World, key: str
    ) -> Pose:
        if isinstance(house, Recording):
            return Pose(0, 0)
        if question.pose is not None:
            return question.pose
        planner = world.spawner(house)
        if not gold.instructions or question.room is not None:
            return spawn_in(question.room, house, planner, Random(key))
        return spawn_for(gold, house, self.spawn, planner, self.language, Random(key))

    def _oracle_steps(self, episode: Episode, world: World) -> int | None:
        if not (episode.program.instructions and world.can_judge(episode.place)):
            return None
        oracles = wire(episode.program, ORACLE, self.language)[0]
        expert = alone(Interpreter(self.language, world.simulator).episode(episode, oracles))
        return None if expert.answer is None else expert.steps

    def headline(self, trace: Trace, world: World) -> float:
        expected = trace.episode.expected
        if trace.error or not trace.records:
            return 0.0
        return forced(trace.answer, expected["truth"], expected.get("choices", 2))

    def score(self, trace: Trace, world: World) -> dict[str, Any]:
        """The walk is measured too, if the question is one of a dataset's."""
        expected = trace.episode.expected
        failure = self.first_failure(trace, world)
        correct = same_answer(trace.answer, expected["truth"])
        marks = {
            "answer": trace.answer,
            "truth": expected["truth"],
            "correct": correct,
            "forced": self.headline(trace, world),
            "confidence": trace.confidence,
            "lucky": correct and failure is not None,
            "failure": failure and failure.to_json(),
            "reason": trace.reason,
        }
        return marks | self._measure_walk(trace, world) if "choices" in expected else marks

    def _measure_walk(self, trace: Trace, world: World) -> dict[str, Any]:
        episode, expected = trace.episode, trace.episode.expected
        shortest, can_judge = expected["oracle_steps"], world.can_judge(episode.place)
        has_legs = trace.records and episode.program.instructions[0].op != ANSWER
        if expected.get("program") == "" and has_legs:
            shortest = self._oracle_steps(episode, world)
        measures = {
            "oracle_steps": shortest,
            "difficulty": difficulty(shortest),
            "legs": measure_legs(trace, world, self.language) if can_judge and has_legs else None,
        }
        if "program" in expected:
            measures |= {"program": expected["program"], "executed": str(episode.program)}
        return measures if can_judge else measures | {"planned": False}

    def first_failure(self, trace: Trace, world: World) -> Failure | None:
        return first_failure(trace, trace.episode.expected["truth"], world, self.language)

    def relabelled(self, episode: Episode, world: World) -> Episode | None:
        """With the answer that the annotations give, if its label is another."""
        answer = answer_of(episode.program, self._true_values(episode))
        if answer is None or same_answer(answer, episode.expected["truth"]):
            return None
        return evolve(episode, expected=episode.expected | {"truth": answer})

    def facets(self, episode: Episode, world: World) -> dict[str, list[str]]:
        return facets_of(self._true_values(episode), episode)

    def _true_values(self, episode: Episode) -> list[Any]:
        return reference_values(episode.program, episode.house, episode.spawn, self.language)

    def require_diagnosable(self, samples: Sequence[Sample]) -> None:
        for name in (sample.house for sample in samples if folder_of(sample.house) is not None):
            raise InputError(f"A diagnosis needs oracles, but {no_annotations(name)}.")
        if bare := [sample.id for sample in samples if not sample.data.program]:
            lack = f"{len(bare):,} of its questions, such as {bare[0]}, have no gold program"
            raise InputError(
                f"{self.opened.name} cannot be diagnosed: {lack}. Add a program column."
            )

    def summarise(self, results: Sequence[Result]) -> Summary:
        dataset = self.opened
        return summarise(results) | {
            "data": dataset.name,
            "dataset": dataset.identity,
            "split": self.split,
            "spawn": self.spawn,
            "guessable": dataset.guessable,
            "unlabelled": dataset.unlabelled,
            "skipped": len(dataset.skipped),
            "skipped_rows": [each._asdict() for each in dataset.skipped],
            "disputed_rows": [each._asdict() for each in dataset.disputed],
        }

    def tables(self, summary: Summary) -> list[Table]:
        return score_tables(summary)

    def caption(self, trace: Trace, scores: Mapping[str, Any]) -> Caption:
        title = trace.episode.question or trace.episode.program.file or "A program"
        return Caption(title, f"{shown(trace.answer)}; the truth is {shown(scores['truth'])}")

    def stored_place(self, stored: Result, world: World, place: Any = None) -> Any:
        """A dataset's house is found by its content, since a file's are named by their paths."""
        if place is not None or not self.data:
            return Task.stored_place(self, stored, world, place)
        try:
            for name, entry in self.opened.houses.items():
                if entry.hash == stored["house_hash"]:
                    return self._house(name)
            raise FileError(f"{self.data} no longer has the house as it was.")
        except FileError as error:
            fix = f"If the house {stored['house']} has moved, name it with --house."
            raise FileError(f"{error}\n{fix}") from None


def program_of(question: Question, language: Language) -> Program:
    return parse_program(question.program, language)
