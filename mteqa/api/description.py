"""Describing a house, and scoring descriptions."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

from mteqa.agents.description import description_agent
from mteqa.agents.loading import Use
from mteqa.analysis.description import DescriptionTrace
from mteqa.executor.scheduler import alone
from mteqa.files.paths import user_path
from mteqa.tasks.description.metrics import EMBEDDER, load_metrics
from mteqa.tasks.description.ops import BODY
from mteqa.tasks.description.references import References, read_rows
from mteqa.tasks.description.running import DescriptionTrial, Marking, describe_houses
from mteqa.tasks.simulators import default_for, open_simulator
from mteqa.worlds.house import House
from mteqa.worlds.sources import Lookup, fingerprint, house_names, is_scene

File = str | Path
Names = str | Sequence[str]


def _marking(
    metrics: Names,
    references: File | None = None,
    hes: File | None = None,
    embedder: str = EMBEDDER,
) -> Marking:
    given, fitted = (None if each is None else user_path(each) for each in (references, hes))
    return Marking(References(given), load_metrics(metrics, embedder, fitted))


def _trial(
    scanned: bool,
    agent: object,
    use: Use,
    metrics: Names,
    *,
    simulator: str | None = None,
    furniture: File | None = None,
    assets: File | None = None,
    scene_dataset: File | None = None,
    **settings: Any,
) -> DescriptionTrial:
    scoring = {
        key: settings.pop(key) for key in ("references", "hes", "embedder") if key in settings
    }
    return DescriptionTrial(
        marking=_marking(metrics, **scoring),
        simulator=open_simulator(simulator or default_for(scanned), BODY, furniture),
        agent=description_agent(agent, use),
        lookup=Lookup.of(assets, scene_dataset),
        **settings,
    )


def describe(
    house: File | House,
    agent: object = "frontier",
    use: Use = (),
    *,
    metrics: Names | None = None,
    **settings: Any,
) -> DescriptionTrace:
    """The metrics of text are left out, unless they or some references are named."""
    scanned = bool(house.scan) if isinstance(house, House) else is_scene(house)
    metrics = ("all" if settings.get("references") else "none") if metrics is None else metrics
    trial = _trial(scanned, agent, use, metrics, **settings)
    run = alone(trial.perform(house if isinstance(house, House) else trial.lookup.house(house)))
    return DescriptionTrace.ended(trial, run, trial.measure(run.trace()))


def evaluate_descriptions(
    houses: File,
    agent: object = "frontier",
    use: Use = (),
    *,
    metrics: Names | None = None,
    progress: bool = True,
    **settings: Any,
) -> dict[str, Any]:
    """One tour of each house."""
    wanted = "all" if metrics is None else metrics
    trial = _trial(is_scene(houses), agent, use, wanted, show=progress, **{"batch": 16, **settings})
    return describe_houses(trial, house_names(houses, trial.lookup.scene_dataset))


def score_descriptions(
    descriptions: File,
    *,
    metrics: Names | None = None,
    assets: File | None = None,
    scene_dataset: File | None = None,
    **scoring: Any,
) -> dict[str, Any]:
    """A CSV or JSON file of houses and their descriptions, from anywhere."""
    rows, house = (
        read_rows(user_path(descriptions)),
        cache(Lookup.of(assets, scene_dataset).house),
    )
    marking = _marking("all" if metrics is None else metrics, **scoring)
    first_names: dict[str, str] = {}
    results = []
    for row in rows:
        described = house(row["house"])
        # One house under two spellings of its path is one house.
        name = first_names.setdefault(fingerprint(described), row["house"])
        results.append(marking.mark(row["text"], described) | {"house": name})
    return marking.summarise(results)
