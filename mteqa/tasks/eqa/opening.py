"""The task `eqa`: questions of ours or a user's, or a published benchmark, by what the data is."""

from __future__ import annotations

from pathlib import Path

from mteqa.dsl.language import Language
from mteqa.errors import InputError
from mteqa.evaluation.task import Task
from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.files.paths import user_path
from mteqa.plugins.options import Factory
from mteqa.tasks.eqa.benchmarks import BENCHMARKS
from mteqa.tasks.eqa.published import format_of
from mteqa.tasks.eqa.published.task import Published
from mteqa.tasks.eqa.task import QuestionAnswering
from mteqa.worlds.sources import Lookup


@Factory
def questions(
    data: str | Path = "",
    split: str | None = None,
    spawn: str | None = None,
    houses: str | Path | None = None,
    language: Language = LANGUAGE,
    lookup: Lookup | None = None,
    progress: bool = False,
) -> Task:
    benchmark = format_of(user_path(data)) if data and data not in BENCHMARKS else None
    if benchmark is None:
        return QuestionAnswering(
            data=data,
            split=split,
            spawn="paper" if spawn is None else spawn,
            houses=houses,
            language=language,
            lookup=lookup or Lookup(),
            progress=progress,
        )
    if split not in (None, "all") or spawn not in (None, "random"):
        raise InputError(f"{data} is {benchmark.name}, which has no --split and its own spawns.")
    return Published(benchmark=benchmark, data=user_path(data), houses=houses, language=language)
