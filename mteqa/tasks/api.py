"""Scoring and diagnosing an agent on any task. The default task is answering questions."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from mteqa.agents.loading import Use
from mteqa.analysis.diagnosis.blame import Blame, Diagnosis
from mteqa.analysis.running import RunFlags, run_task
from mteqa.errors import InputError
from mteqa.evaluation.evaluate import Study
from mteqa.evaluation.results import Evaluation
from mteqa.executor.semantics.extensions import load_language
from mteqa.files.paths import user_path

DEFAULT_TASK = "eqa"


class _TasksOwn(str):
    """Stands for an agent that was not given, so that each task runs its own default."""


DEFAULT_AGENT = _TasksOwn("mapper")
_TASK_KEYWORDS = ("split", "spawn", "houses")


def evaluate(
    data: str | Path | None = None, agent: object = DEFAULT_AGENT, use: Use = (), **flags: Any
) -> Evaluation:
    """Scores an agent on a built-in benchmark, a folder from `generate`, or a file of questions.

    `task` is another Task, its class or its name, to which `data` is given. The other keywords
    are the flags of `mteqa eval`. `split` is "test" by default, or "all" if there is no such split.

        evaluate("standard", "oracle", {"select": my_function}, limit=200).accuracy
    """
    return _run(data, agent, use, None, flags)


def diagnose(
    data: str | Path | None = None,
    agent: object = DEFAULT_AGENT,
    use: Use = (),
    *,
    method: str | None = None,
    by_instruction: bool = False,
    **flags: Any,
) -> Diagnosis:
    """An evaluation, with each suspect's share of the gap to the oracles, and the `culprit`.

    `method` is "repair", the default, or "shapley". The other keywords are those of `evaluate`.

        diagnose("standard", simulator="builtin:odometry_noise=0.2", limit=200).culprit
    """
    folder = None if flags.get("out") is None else user_path(flags["out"])
    study = Blame.of(method, by_instruction, folder, bool(flags.get("overwrite")))
    run = _run(data, agent, use, study, flags)
    return Diagnosis(run.summary, run.lines, run.config, tables=run.tables)


def _run(
    data: str | Path | None, agent: object, use: Use, study: Study | None, keywords: dict[str, Any]
) -> Evaluation:
    flags, task = RunFlags.taken_from(keywords), keywords.pop("task", None)
    language = load_language(keywords.pop("language", None) or ())
    for name in keywords.keys() - _TASK_KEYWORDS:
        raise TypeError(f"unexpected keyword argument {name!r}")
    if task is None and data is None:
        raise InputError("Name the data, such as standard, or a --task that needs none.")
    loaded = flags.task(task or DEFAULT_TASK, {"data": data, **keywords}, language=language)
    return run_task(loaded, None if agent is DEFAULT_AGENT else agent, use, flags, study)
