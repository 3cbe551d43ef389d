"""Making datasets, and scoring agents on them."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypedDict, Unpack

from mteqa.agents.loading import Use
from mteqa.analysis.blame import Blame, Diagnosis
from mteqa.analysis.runs import write_episodes_csv
from mteqa.api.running import DEFAULT_AGENT, AgentSpec, load_agent
from mteqa.errors import BindingError, InputError
from mteqa.executor.extensions import LanguageSpec, load_language
from mteqa.executor.parser import parser_of
from mteqa.files.atomic import write_text
from mteqa.files.outputs import fresh
from mteqa.files.paths import user_path
from mteqa.files.versioned import damaged
from mteqa.tasks.eqa.blind import BlindAgent
from mteqa.tasks.eqa.episodes import Study
from mteqa.tasks.eqa.evaluation import Evaluation, Options, evaluate_dataset
from mteqa.tasks.eqa.generation import Settings, generate_dataset
from mteqa.tasks.eqa.opening import open_dataset
from mteqa.tasks.eqa.protocols import limits_of
from mteqa.tasks.journal import note_written, wrote
from mteqa.tasks.simulators import default_for, open_simulator
from mteqa.tasks.workers.cluster import Cluster
from mteqa.worlds.compiled import threads
from mteqa.worlds.sources import Lookup, is_scene


def generate(
    houses: str | Path,
    out: str | Path,
    *,
    template: str | Path | Sequence[str | Path] = (),
    seed: int = 0,
    per_house: int = 30,
    splits: Sequence[float] = (80, 10, 10),
    assets: str | Path | None = None,
    scene_dataset: str | Path | None = None,
    simulator: str | None = None,
    furniture: str | Path | None = None,
    workers: int | None = None,
    ray: str | None = None,
    overwrite: bool = False,
    progress: bool = True,
    language: LanguageSpec = (),
) -> dict[str, Any]:
    """Write a balanced dataset about a set of houses into the folder `out`. Returns its card."""
    if isinstance(splits, str):
        raise InputError(f'splits is three numbers, such as (80, 10, 10), and not "{splits}".')
    files = [template] if isinstance(template, str | Path) else template
    templates = tuple(str(_path(each)) for each in files)
    world = open_simulator(simulator or default_for(is_scene(houses)), None, furniture).name
    settings = Settings(str(houses), seed, per_house, tuple(map(float, splits)), templates, world)
    lookup = Lookup.of(assets, scene_dataset)
    among = Cluster(ray) if ray else threads() if workers is None else workers
    return generate_dataset(
        settings,
        user_path(out),
        lookup,
        among,
        overwrite,
        progress,
        load_language(language),
    )


class Flags(TypedDict, total=False):
    """The keywords of `evaluate` and `diagnose`, which are the command line's flags."""

    split: str | None
    spawn: str
    limit: int | None
    seed: int
    batch: int
    workers: int
    ray: str | None
    out: str | Path | None
    overwrite: bool
    retry_failed: bool
    report: str | Path | None
    csv: str | Path | None
    assets: str | Path | None
    houses: str | Path | None
    scene_dataset: str | Path | None
    simulator: str | None
    furniture: str | Path | None
    progress: bool
    language: LanguageSpec


def evaluate(
    data: str | Path, agent: AgentSpec = DEFAULT_AGENT, use: Use = (), **flags: Unpack[Flags]
) -> Evaluation:
    """Score an agent on a built-in benchmark, a folder from `generate`, or a file of questions.

    `split` is "test" by default, and "all" for a file or a dataset without a test split.
    """
    return _run(data, agent, use, None, **flags)


def diagnose(
    data: str | Path,
    agent: AgentSpec = DEFAULT_AGENT,
    use: Use = (),
    *,
    by_instruction: bool = False,
    **flags: Unpack[Flags],
) -> Diagnosis:
    """An evaluation, with each slot's share of the gap to the oracle."""
    run = _run(data, agent, use, Blame(by_instruction), **flags)
    return Diagnosis(run.summary, run.lines, run.config)


def _run(
    data: str | Path,
    agent: AgentSpec,
    use: Use,
    study: Study | None,
    *,
    split: str | None = None,
    spawn: str = "paper",
    limit: int | None = None,
    seed: int = 0,
    batch: int = 128,
    workers: int = 1,
    ray: str | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
    retry_failed: bool = False,
    report: str | Path | None = None,
    csv: str | Path | None = None,
    assets: str | Path | None = None,
    houses: str | Path | None = None,
    scene_dataset: str | Path | None = None,
    simulator: str | None = None,
    furniture: str | Path | None = None,
    progress: bool = True,
    language: LanguageSpec = (),
) -> Evaluation:
    if retry_failed and out is None:
        raise InputError("--retry-failed needs the saved run's folder: name it with --out.")
    language = load_language(language)
    folder, also = _path(out), f", which also runs all of {out} again" if out else ""
    page = fresh(report, ".html", overwrite or wrote(folder, _path(report)), also=also)
    sheet = fresh(csv, ".csv", overwrite or wrote(folder, _path(csv)), data, also=also)
    loaded, split = load_agent(agent, use), split and split.strip().lower()
    limits_of(spawn)
    open_simulator(simulator or "builtin", None, furniture)
    needed, blind = [split or "test"], isinstance(loaded, BlindAgent)
    if blind and study is not None:
        raise BindingError(f"{loaded.name} is blind: it runs no program, so no slot is to blame.")
    if isinstance(loaded, BlindAgent) and loaded.guesser is not None:
        needed.append("val" if split == "train" else "train")
    parser = not isinstance(loaded, BlindAgent) and parser_of(loaded) is not None
    places = Lookup.of(assets, scene_dataset), _path(houses)
    dataset = open_dataset(data, needed, language, progress, *places, blind, parser)
    if dataset.guessable is not None and any(each.split == "test" for each in dataset.questions):
        split = split or "test"
    simulator = open_simulator(simulator or dataset.simulator, None, furniture).name
    options = Options(
        split=split or "all",
        spawn=spawn,
        limit=limit,
        seed=seed,
        batch=batch,
        workers=Cluster(ray) if ray else workers,
        out=folder,
        overwrite=overwrite,
        show=progress,
        houses=_path(houses),
        simulator=simulator,
        retry_failed=retry_failed,
    )
    run = evaluate_dataset(dataset, loaded, language, options, study)
    with damaged(run.summary["resumed"] and folder):
        if sheet:
            write_episodes_csv(run, sheet)
            note_written(folder, sheet)
        if page:
            from mteqa.analysis.pages.run import run_page

            write_text(page, run_page(run, dataset, loaded, folder, language, progress))
            note_written(folder, page)
    return run


def _path(path: str | Path | None) -> Path | None:
    return None if path is None else user_path(path)
