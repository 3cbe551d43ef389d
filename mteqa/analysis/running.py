"""Evaluating any task, with the files that a user has asked for."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from attrs import fields_dict, frozen

from mteqa.agents.loading import Use
from mteqa.analysis.diagnosis.tables import blame_tables
from mteqa.analysis.reports import exports
from mteqa.errors import InputError
from mteqa.evaluation import format1
from mteqa.evaluation.evaluate import Options, Study, evaluate_setup
from mteqa.evaluation.intervals import means_by_type
from mteqa.evaluation.journal import note_written, stored_settings, wrote
from mteqa.evaluation.judging import Judge
from mteqa.evaluation.loading import LoadedTask, load_task
from mteqa.evaluation.results import Evaluation
from mteqa.evaluation.setup import Setup
from mteqa.evaluation.workers.cluster import Cluster
from mteqa.files.atomic import write_text
from mteqa.files.outputs import fresh
from mteqa.files.paths import user_path
from mteqa.files.spreadsheet import write_rows
from mteqa.files.versioned import damaged
from mteqa.worlds.rendering.appearance import Appearance
from mteqa.worlds.simulators.loading import SimulatorSpec
from mteqa.worlds.sources import Lookup

File = str | Path


@frozen(kw_only=True)
class RunFlags:
    """The keywords that every task's run takes. They are the command line's flags."""

    seed: int = 0
    simulator: SimulatorSpec = None
    furniture: File | None = None
    look: str | None = None
    textures: File | None = None
    assets: File | None = None
    scene_dataset: File | None = None
    limit: int | None = None
    batch: int = 128
    workers: int | None = 1
    """With None, a long run that is all built in has one for each core, and any other has one."""
    ray: str | None = None
    out: File | None = None
    """A folder that keeps each episode's result. The same call resumes there."""
    overwrite: bool = False
    retry_failed: bool = False
    report: File | None = None
    csv: File | None = None
    latex: File | None = None
    figure: File | None = None
    predictions: File | None = None
    """A file for the run in its benchmark's own format."""
    judge: object = None
    """What rates free answers against the true ones, such as "served:model=NAME"."""
    progress: bool = True

    @classmethod
    def taken_from(cls, keywords: dict[str, Any]) -> RunFlags:
        """Removes its own from some keywords, and leaves those that are a task's."""
        return cls(**{key: keywords.pop(key) for key in fields_dict(cls) if key in keywords})

    @property
    def lookup(self) -> Lookup:
        return Lookup.of(self.assets, self.scene_dataset)

    @property
    def appearance(self) -> Appearance:
        return Appearance(self.furniture, self.look, self.textures)

    def task(self, spec: object, options: dict[str, Any], **offered: Any) -> LoadedTask:
        """A task may take the run's `seed`, `lookup` and `progress` too."""
        offered |= {"seed": self.seed, "lookup": self.lookup, "progress": self.progress}
        return load_task(spec, options, **offered)

    def setup(self, loaded: LoadedTask, agent: object, use: Use) -> Setup:
        task = loaded.task
        walker = task.load_agent(task.default_agent if agent is None else agent, use)
        loaded = loaded.with_task(task.prepare(walker))
        world = loaded.task.open_world(self.simulator, self.appearance, self.lookup)
        return Setup(loaded, walker, world, self.seed)


def run_task(
    loaded: LoadedTask, agent: object, use: Use, flags: RunFlags, study: Study | None = None
) -> Evaluation:
    """Files that may not be written are refused first, before any work is done."""
    if flags.retry_failed and flags.out is None:
        raise InputError("--retry-failed needs the saved run's folder: name it with --out.")
    folder = None if flags.out is None else user_path(flags.out)

    def writable(name: File | None, suffix: str) -> Path | None:
        is_own = name is not None and wrote(folder, user_path(name))
        also = f", which also runs all of {folder} again" if folder else ""
        inputs = loaded.options.values()
        return fresh(name, suffix, flags.overwrite or is_own, *inputs, also=also)

    page, sheet = writable(flags.report, ".html"), writable(flags.csv, ".csv")
    latex = writable(flags.latex, ".tex")
    figure = writable(flags.figure, exports.figure_suffix(flags.figure))
    predictions = writable(flags.predictions, loaded.predictions_suffix(flags.predictions))
    if not flags.overwrite:
        agent, use = _as_it_began(
            folder, loaded.task.default_agent if agent is None else agent, use
        )
    setup = flags.setup(loaded, agent, use)
    processes = 1 if flags.workers is None else flags.workers
    options = Options(
        limit=flags.limit,
        batch=flags.batch,
        workers=Cluster(flags.ray) if flags.ray else processes,
        may_use_all_cores=flags.workers is None and _is_all_built_in(loaded, agent, use, flags),
        out=folder,
        overwrite=flags.overwrite,
        retry_failed=flags.retry_failed,
        show=flags.progress,
        judge=None if flags.judge is None else Judge.load(flags.judge),
    )
    run = evaluate_setup(setup, options, study)
    with damaged(run.summary["resumed"] and folder):
        if sheet:
            write_rows(sheet, run.rows())
        if latex:
            exports.write_latex((blame_tables(run.summary) if study else run.tables)[0], latex)
        if figure:
            chart = exports.blame_chart(run.summary) if study else _score_chart(run)
            exports.write_figure(chart, figure)
        if predictions and run.summary["failed"] < run.n:
            setup.task.write_predictions(list(run.episodes()), predictions)
        if page:
            from mteqa.analysis.reports.run_page import run_page

            write_text(page, run_page(run, setup, folder, flags.progress))
    for file in sheet, latex, figure, predictions, page:
        if file and file.exists():
            note_written(folder, file)
    return run


def _is_all_built_in(loaded: LoadedTask, agent: object, use: Use, flags: RunFlags) -> bool:
    """A user's module may hold a large model, a GPU or a limit on requests, so it is never copied
    into several processes unless they ask."""
    additions = use, flags.ray, flags.simulator, flags.judge, loaded.options.get("language")
    is_ours = agent in (None, "oracle", "mapper", "mapper-flat")
    return loaded.name == "eqa" and is_ours and not any(additions)


def _as_it_began(folder: Path | None, agent: object, use: Use) -> tuple[object, Use]:
    """A run that the first release began goes on with the weights that it then called `mapper`."""
    stored = (settings := stored_settings(folder)) and format1.upgraded_settings(settings)
    bindings = [*(stored.get("agent_bindings") or ()), *(stored.get("use") or ())]
    if not any("=mapper-flat" in binding for binding in bindings):
        return agent, use
    if any(
        format1.renamed(binding) != binding for binding in bindings
    ):  # It has today's mapper too.
        return agent, use

    def renamed(spec: Any) -> Any:
        if isinstance(spec, str) and format1.renamed(spec) != spec:
            warnings.warn(
                f"{folder} was begun with mapper-flat, and goes on with it.", stacklevel=2
            )
            return format1.renamed(spec)
        return spec

    if isinstance(use, Mapping):
        return renamed(agent), {key: renamed(module) for key, module in use.items()}
    return renamed(agent), renamed(use) if isinstance(use, str) else list(map(renamed, use or ()))


def _score_chart(run: Evaluation) -> exports.Chart:
    results = list(run.episodes())
    is_share = all(0 <= (result["score"] or 0) <= 1 for result in results)
    scores = means_by_type(results, ["score"])
    return exports.score_chart(scores, run.config["metric"], is_share)


def out_or_predictions(keywords: dict[str, Any], suffix: str) -> dict[str, Any]:
    """For a task's own command, whose `out` is a file of predictions if it has an ending."""
    out = keywords.get("out")
    if out is None or not user_path(out).suffix[1:].isalpha() or user_path(out).is_dir():
        return keywords
    fresh(out, suffix, overwrite=True)
    return keywords | {"out": None, "predictions": out}
