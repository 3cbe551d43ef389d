"""Making datasets, and scoring agents on them."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mteqa.agents.loading import Use
from mteqa.api.running import DEFAULT_AGENT, AgentSpec, load_agent
from mteqa.dsl.language import Language
from mteqa.executor.core import CORE
from mteqa.tasks.eqa.blind import BlindAgent
from mteqa.tasks.eqa.evaluation import Evaluation, Options, evaluate_dataset
from mteqa.tasks.eqa.generation import Settings, generate_dataset
from mteqa.tasks.eqa.opening import open_dataset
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
    batch: int = 128,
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
    loaded, split = load_agent(agent, use), split and split.strip().lower()
    limits_of(spawn)
    needed, blind = [split or "test"], isinstance(loaded, BlindAgent)
    if isinstance(loaded, BlindAgent) and loaded.guesser is not None:
        needed.append("val" if split == "train" else "train")
    dataset = open_dataset(data, needed, language, progress, _path(assets), _path(houses), blind)
    if dataset.guessable is not None and any(each.split == "test" for each in dataset.questions):
        split = split or "test"
    where = _path(out)
    options = Options(
        split or "all", spawn, limit, seed, batch, workers, where, overwrite, progress
    )
    return evaluate_dataset(dataset, loaded, language, options)


def _path(path: str | Path | None) -> Path | None:
    return None if path is None else Path(path).expanduser()
