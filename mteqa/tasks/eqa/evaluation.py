"""An agent on a dataset: sample, run what the journal lacks, and add up."""

from __future__ import annotations

import json
import math
import os
import time
import warnings
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from attrs import asdict, field, frozen

from mteqa.dsl.language import Language
from mteqa.errors import InputError
from mteqa.executor.bindings import Agent, Binding
from mteqa.executor.extensions import made_with
from mteqa.files.versioned import damaged
from mteqa.tasks.eqa.benchmarks import BENCHMARKS
from mteqa.tasks.eqa.blind import BlindAgent, answers_by_type
from mteqa.tasks.eqa.dataset import Dataset, Question, sample
from mteqa.tasks.eqa.episodes import QuestionTrial, Study, marked
from mteqa.tasks.eqa.metrics import Result, difficulty, summarise
from mteqa.tasks.eqa.protocols import limits_of
from mteqa.tasks.journal import open_journal
from mteqa.tasks.runner import Runner
from mteqa.tasks.simulators import open_simulator
from mteqa.tasks.workers import Workers
from mteqa.version import __version__
from mteqa.worlds.body import Body

_RERUNS = 32


@frozen
class Options:
    split: str
    spawn: str = "paper"
    limit: int | None = None
    seed: int = 0
    batch: int = 128
    workers: Workers = 1
    out: Path | None = None
    overwrite: bool = False
    show: bool = False
    houses: Path | None = None
    simulator: str = "builtin"
    retry_failed: bool = False


@frozen(eq=False)
class Evaluation:
    summary: dict[str, Any] = field(repr=False)
    """What `mteqa eval --json` prints."""
    lines: Sequence[str] = field(repr=False)
    config: dict[str, Any] = field(repr=False)
    """What config.json holds."""

    @property
    def n(self) -> int:
        return int(self.summary["n"])

    @property
    def accuracy(self) -> float:
        return float(self.summary["accuracy"])

    @property
    def forced_accuracy(self) -> float:
        return float(self.summary["forced_accuracy"])

    def episodes(self) -> Iterator[Result]:
        """Each episode's result, in the dataset's order."""
        return map(json.loads, self.lines)

    def __repr__(self) -> str:
        return f"Evaluation(n={self.n}, accuracy={self.accuracy:.4f})"


def evaluate_dataset(
    dataset: Dataset,
    agent: Agent | BlindAgent,
    language: Language,
    options: Options,
    study: Study | None = None,
) -> Evaluation:
    began, limits = time.perf_counter(), limits_of(options.spawn)
    questions = sample(dataset.in_split(options.split), options.limit, options.seed)
    if study is not None and (bare := [each.id for each in questions if not each.program]):
        lack = f"{len(bare):,} of its questions, such as {bare[0]}, have no gold program"
        raise InputError(f"{dataset.name} cannot be diagnosed: {lack}. Add a program column.")
    choices = {kind: max(2, len(each)) for kind, each in answers_by_type(dataset.questions).items()}
    given, used = list[Binding](), list[str]()
    if isinstance(agent, BlindAgent):
        results, bindings = partial(_blind_results, dataset, agent, options, choices), {}
    else:
        trial = QuestionTrial(
            dataset,
            agent,
            language,
            options.spawn,
            options.seed,
            options.batch,
            choices,
            study,
            options.simulator,
            _reruns(questions, options.seed) if study else {},
        )
        with made_with(dataset.extensions, language):
            trial = trial.vet(dataset.in_split(options.split))
        given = [*agent.own, *agent.used]
        used = [str(each) for each in agent.used]
        results = partial(_walked_results, trial, options)
        bindings = {"agent_bindings": _described(agent.own), "use": _described(agent.used)}
    shared = {"split": options.split, "spawn": options.spawn, "seed": options.seed}
    shared["simulator"] = options.simulator
    settings = {"dataset": dataset.identity, "agent": agent.name, **bindings, **shared}
    settings |= {"limit": options.limit, "limits": asdict(limits), "body": asdict(Body())}
    settings["furniture"] = getattr(open_simulator(options.simulator).shapes, "digest", None)
    settings["language"] = [f"{name} (content {digest})" for name, digest in language.sources]
    settings |= study.settings if study else {"diagnosis": None}
    notes = _notes(dataset, options) | {"use": used}

    redo = _has_failed if options.retry_failed else None
    with open_journal(options.out, settings, notes, options.overwrite, redo) as journal:
        left = [each for each in questions if each.id not in journal.done]
        if journal.done and (live := [each.source.name for each in given if each.source.live]):
            warnings.warn(
                f"{options.out} is resumed, and nothing shows whether {live[0]}, which was given "
                "as an object, is as it was. If it has changed, pass overwrite=True.",
                stacklevel=3,
            )
        for result in results(left):
            journal.add(result["id"], json.dumps(result, default=repr))
        lines = [journal.done[each.id] for each in questions]
        with damaged(len(left) < len(questions) and options.out, "Add --overwrite to run it anew."):
            summary = {
                "data": dataset.name,
                "dataset": dataset.identity,
                "agent": agent.name,
                **shared,
                "houses": len({each.house for each in questions}),
                **summarise(map(json.loads, lines)),
                "guessable": dataset.guessable,
                "unlabelled": dataset.unlabelled,
                "skipped": len(dataset.skipped),
                "skipped_rows": [each._asdict() for each in dataset.skipped],
                "disputed_rows": [each._asdict() for each in dataset.disputed],
                "resumed": len(questions) - len(left),
                "seconds": time.perf_counter() - began,
            }
            summary["bindings"] = dict.fromkeys(used, 0) | summary["bindings"]
            if study is not None:
                summary = study.conclude(summary, list(map(json.loads, lines)), language)
        journal.conclude(summary)
    return Evaluation(summary, lines, {"settings": settings, **notes})


def _reruns(questions: Sequence[Question], seed: int) -> dict[str, int]:
    """A fixed number of reruns in all, shared among a sample of the questions."""
    chosen = sample(questions, _RERUNS, seed)
    return {question.id: math.ceil(_RERUNS / len(chosen)) for question in chosen}


def _has_failed(result: Result) -> bool:
    return bool(result.get("failed"))


def _walked_results(
    trial: QuestionTrial, options: Options, questions: Sequence[Question]
) -> Iterator[Result]:
    runner = Runner(trial.batch, options.workers, options.show)
    capacity = open_simulator(options.simulator).capacity
    for _, result in runner.run(trial.begin, questions, lambda each: each.house, capacity):
        yield result


def _notes(dataset: Dataset, options: Options) -> dict[str, Any]:
    """With whole paths, so that an episode can be replayed from any folder."""
    built_in = dataset.name in BENCHMARKS
    paths = {**dataset.lookup._asdict(), "houses": options.houses}
    return {
        "data": dataset.name,
        "data_path": dataset.name if built_in else os.path.abspath(dataset.name),
        **{key: path and os.path.abspath(path) for key, path in paths.items()},
        "batch": options.batch,
        "workers": getattr(options.workers, "address", options.workers),
        "mteqa": __version__,
    }


def _described(bindings: Sequence[Binding]) -> list[str]:
    return [
        f"{each} (content {each.source.digest})" if each.source.digest else str(each)
        for each in bindings
    ]


def _blind_results(
    dataset: Dataset,
    agent: BlindAgent,
    options: Options,
    choices: Mapping[str, int],
    questions: Sequence[Question],
) -> Iterator[Result]:
    for question, answer in agent.answers(questions, dataset.questions, options.seed):
        steps = {each.protocol: each.oracle_steps for each in question.starts}.get(options.spawn)
        result = marked(question, answer, dataset, choices)
        yield result | {"oracle_steps": steps, "difficulty": difficulty(steps)}
