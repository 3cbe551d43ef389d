"""Describing houses from Python, and scoring descriptions."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from attrs import evolve

from mteqa.agents.loading import Use
from mteqa.analysis.running import RunFlags, out_or_predictions, run_task
from mteqa.analysis.trace import Trace, run_episode
from mteqa.files.paths import user_path
from mteqa.tasks.description.references import read_rows
from mteqa.tasks.description.task import HouseDescription
from mteqa.worlds.house.annotations import House
from mteqa.worlds.simulators.loading import default_for
from mteqa.worlds.sources import Lookup, fingerprint

File = str | Path
Names = str | Sequence[str]


def describe(
    house: File | House,
    agent: object = "frontier",
    use: Use = (),
    *,
    metrics: Names | None = None,
    **settings: Any,
) -> Trace:
    """Tours a house and describes it. The metrics of text are left out, unless they or some
    references are named.

        describe("seed:7").description
    """
    if metrics is None:
        metrics = "all" if settings.get("references") else "none"
    flags = RunFlags.taken_from(settings)
    home = flags.lookup.house(house)
    flags = evolve(flags, simulator=flags.simulator or default_for(home.scan is not None))
    setup = flags.setup(
        flags.task("description", {"text_metrics": metrics, **settings}), agent, use
    )
    assert isinstance(setup.task, HouseDescription)
    return run_episode(setup, setup.task.episode_in(home, setup.world, flags.seed), home.name)


def evaluate_descriptions(
    houses: File,
    agent: object = "frontier",
    use: Use = (),
    *,
    metrics: Names | None = None,
    progress: bool = True,
    **settings: Any,
) -> dict[str, Any]:
    """Scores one tour of each house. It also takes the keywords of `evaluate`, such as `out`."""
    settings = {"batch": 16, "progress": progress} | out_or_predictions(settings, ".csv")
    flags, wanted = RunFlags.taken_from(settings), "all" if metrics is None else metrics
    loaded = flags.task("description", {"data": houses, "text_metrics": wanted, **settings})
    return run_task(loaded, agent, use, flags).sound_summary()


def score_descriptions(
    descriptions: File,
    *,
    metrics: Names | None = None,
    assets: File | None = None,
    scene_dataset: File | None = None,
    **scoring: Any,
) -> dict[str, Any]:
    """Scores a CSV or JSON file of houses and their descriptions, from anywhere."""
    rows = read_rows(user_path(descriptions))
    open_house = cache(Lookup.of(assets, scene_dataset).house)
    task = HouseDescription(text_metrics="all" if metrics is None else metrics, **scoring)
    first_names: dict[str, str] = {}
    results = []
    for row in rows:
        house = open_house(row["house"])
        # One house under two spellings of its path is one house.
        name = first_names.setdefault(fingerprint(house), row["house"])
        results.append(task.mark(row["text"], house) | {"house": name})
    return task.summarise(results)
