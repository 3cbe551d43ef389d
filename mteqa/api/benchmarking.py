"""Making datasets, and scoring agents on them."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mteqa.agents.loading import Use
from mteqa.api.running import DEFAULT_AGENT, AgentSpec, load_agent
from mteqa.dsl.language import Language
from mteqa.errors import FileError, InputError, did_you_mean
from mteqa.executor.core import CORE
from mteqa.tasks.eqa import standard
from mteqa.tasks.eqa.blind import BlindAgent
from mteqa.tasks.eqa.dataset import SPLITS, read_dataset
from mteqa.tasks.eqa.evaluation import Evaluation, Options, evaluate_dataset
from mteqa.tasks.eqa.generation import Settings, generate_dataset
from mteqa.tasks.eqa.own_questions import read_own_questions
from mteqa.tasks.eqa.protocols import limits_of
from mteqa.worlds.compiled import threads


def generate(
    houses: str | Path,
    out: str | Path,
    *,
    seed: int = 0,
    per_house: int = 30,
    splits: Sequence[float] = (80, 10, 10),
    assets: str | Path | None = None,
    workers: int | None = None,
    overwrite: bool = False,
    progress: bool = True,
) -> dict[str, Any]:
    """Write a balanced dataset about a set of houses into the folder `out`. Returns its card."""
    settings = Settings(str(houses), seed, per_house, tuple(map(float, splits)))
    workers = threads() if workers is None else workers
    return generate_dataset(settings, Path(out), _path(assets), workers, overwrite, progress)


def evaluate(
    data: str | Path,
    agent: AgentSpec = DEFAULT_AGENT,
    use: Use = (),
    *,
    split: str | None = None,
    spawn: str = "paper",
    limit: int | None = None,
    seed: int = 0,
    batch: int = 64,
    workers: int = 1,
    out: str | Path | None = None,
    overwrite: bool = False,
    assets: str | Path | None = None,
    houses: str | Path | None = None,
    progress: bool = True,
    language: Language = CORE,
) -> Evaluation:
    """Score an agent on "standard", a folder from `generate`, or a file of questions.

    `split` is "test" by default, and "all" for a file or a dataset without a test split.
    """
    loaded, path = load_agent(agent, use), Path(data).expanduser()
    blind, split = isinstance(loaded, BlindAgent), split and split.strip().lower()
    limits_of(spawn)
    if data == standard.NAME:
        if (split := split or "test") not in (*SPLITS, "all"):
            hint = did_you_mean(split, SPLITS)
            raise InputError(f'A split is train, val, test or all, not "{split}".{hint}')
        needed = list(SPLITS) if split == "all" else [split]
        if isinstance(loaded, BlindAgent) and loaded.guesser is not None:
            needed.append("val" if split == "train" else "train")
        dataset = standard.standard(needed, threads(), progress)
    elif path.is_dir():
        dataset = read_dataset(path)
        split = split or ("test" if any(q.split == "test" for q in dataset.questions) else "all")
    elif not path.exists() and (hint := did_you_mean(str(data), [standard.NAME])):
        raise FileError(f"{data}: no such file, folder or benchmark.{hint}")
    else:
        dataset = read_own_questions(path, language, _path(assets), _path(houses), blind)
    where = _path(out)
    options = Options(
        split or "all", spawn, limit, seed, batch, workers, where, overwrite, progress
    )
    return evaluate_dataset(dataset, loaded, language, options)


def _path(path: str | Path | None) -> Path | None:
    return None if path is None else Path(path).expanduser()
