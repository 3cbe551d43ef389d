"""Navigation by dialog from Python: running and scoring NDH, and playing CVDN's game."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from attrs import evolve

from mteqa.agents.loading import Use
from mteqa.analysis.running import RunFlags, out_or_predictions, run_task
from mteqa.analysis.trace import Trace, run_episode
from mteqa.errors import InputError
from mteqa.files.outputs import fresh
from mteqa.files.paths import user_path
from mteqa.tasks.dialog import scoring
from mteqa.tasks.dialog.records import write_records
from mteqa.tasks.dialog.task import DialogHistory, Games
from mteqa.worlds.simulators.graphs.scans import Scans

File = str | Path
_SCAN_FILES = ("graphs", "objects", "features")


def _split(keywords: dict[str, Any], *more: str) -> tuple[RunFlags, dict[str, Any]]:
    """The flags of any run, and the task's own options."""
    flags = RunFlags.taken_from(keywords)
    for name in keywords.keys() - {*_SCAN_FILES, *more}:
        raise TypeError(f"unexpected keyword argument {name!r}")
    return flags, keywords


def open_scans(**places: Any) -> Scans:
    return _history("", "mixed", places)[1].scans


def _history(
    data: File, supervision: str, places: dict[str, Any]
) -> tuple[RunFlags, DialogHistory]:
    flags, options = _split(places)
    task = DialogHistory(data=data, supervision=supervision, lookup=flags.lookup, **options)
    task.open_world(flags.simulator, flags.appearance, flags.lookup)
    return flags, task


def run_ndh(
    episodes: File,
    agent: object = "follower",
    use: Use = (),
    *,
    supervision: str = "mixed",
    out: File | None = None,
    overwrite: bool = False,
    shuffle_dialogs: bool = False,
    limit: int | None = None,
    seed: int = 0,
    batch: int = 128,
    workers: int = 1,
    progress: bool = True,
    **places: Any,
) -> dict[str, Any]:
    """Scores an agent on NDH instances. `out` is a run's folder, or a .json file that gets the
    trajectories in the official format. It also takes the keywords of `evaluate`."""
    given = {"out": out, "overwrite": overwrite, "limit": limit, "seed": seed}
    given |= {"batch": batch, "workers": workers, "progress": progress}
    flags, options = _split(out_or_predictions(given | places, ".json"))
    options |= {"data": episodes, "supervision": supervision, "shuffle_dialogs": shuffle_dialogs}
    return run_task(flags.task("dialog", options), agent, use, flags).sound_summary()


def trace_ndh(
    episodes: File,
    instance: int,
    agent: object = "follower",
    use: Use = (),
    *,
    supervision: str = "mixed",
    **places: Any,
) -> Trace:
    """Runs one instance, just as `run_ndh` runs it."""
    flags, options = _split(places)
    loaded = flags.task("dialog", options | {"data": episodes, "supervision": supervision})
    setup = flags.setup(loaded, agent, use)
    samples = {int(sample.id): sample for sample in setup.task.samples()}
    if (sample := samples.get(int(instance))) is None:
        span = f"Its least inst_idx is {min(samples)}, and its greatest {max(samples)}."
        raise InputError(f"{episodes} has no instance {instance}. {span}")
    return run_episode(setup, setup.episode(sample), sample.house)


def score_ndh(
    results: File | Sequence[File],
    episodes: File,
    *,
    supervision: str = "mixed",
    limit: int | None = None,
    seed: int = 0,
    **places: Any,
) -> dict[str, Any]:
    """A result file's scores. For several: each one's under "runs", and paired "tests"."""
    task = _history(episodes, supervision, places)[1]
    instances = [sample.data for sample in task.choose(task.samples(), limit, seed)]
    if not all(instance.goals for instance in instances):
        raise InputError(f"{episodes} has instances without end_panos, as the test split has.")
    runs, gains = {}, {}
    for file in [results] if isinstance(results, str | Path) else results:
        measures = scoring.measure_file(user_path(file), instances, task.scans, task.supervision)
        runs[str(file)] = scoring.summarise(measures) | {"supervision": task.supervision}
        gains[str(file)] = [measure["goal_progress"] for measure in measures]
    if isinstance(results, str | Path):
        return runs[str(results)]
    return {"runs": runs, "tests": scoring.paired_tests(gains)}


def play(
    place: File,
    agent: object = "follower",
    use: Use = (),
    *,
    guide: object = "oracle",
    target: str | None = None,
    seed: int = 0,
    out: File | None = None,
    overwrite: bool = False,
    regions: File | None = None,
    **places: Any,
) -> Trace:
    """Plays one game in a house, or in a scan of `graphs`. `out` keeps it in CVDN's format.

    >>> play("seed:7", "oracle").success
    1.0
    """
    if not isinstance(place, str | Path):
        raise InputError('A game is played in a house or a scan by its name, such as "seed:7".')
    file, name = fresh(out, ".json", overwrite, place), str(place).strip()
    flags, options = _split(places)
    flags = evolve(flags, seed=seed)
    options |= {"data": name, "games": 1, "guide": guide, "target": target, "regions": regions}
    setup = flags.setup(flags.task("dialog", options), agent, use)
    assert isinstance(setup.task, Games)
    [sample] = setup.task.samples_in([name])
    trace = run_episode(setup, setup.episode(sample), sample.house)
    if file is not None:
        write_records(file, [trace.measures["game"]])
    return trace


def generate_games(
    houses: File | None, count: int, agent: object, use: Use, **keywords: Any
) -> dict[str, Any]:
    """Plays games in a set of houses, or else in every scan of `graphs`."""
    keywords = out_or_predictions(keywords, ".json")
    flags, options = _split(keywords, "guide", "apart_from", "regions")
    loaded = flags.task("dialog", options | {"data": houses, "games": count})
    return run_task(loaded, agent, use, flags).sound_summary()
