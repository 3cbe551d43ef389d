"""Navigation by dialog: running and scoring NDH, and playing CVDN's game."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypedDict, Unpack

from mteqa.agents.dialog import dialog_agent
from mteqa.agents.loading import Use
from mteqa.analysis.dialog import DialogTrace
from mteqa.errors import InputError
from mteqa.executor.scheduler import alone
from mteqa.files.outputs import fresh
from mteqa.files.paths import user_path
from mteqa.tasks.dialog import running, scoring
from mteqa.tasks.dialog.episodes import path_of
from mteqa.tasks.dialog.records import read_instances, supervision_named, write_records
from mteqa.tasks.simulators import default_for, open_simulator
from mteqa.worlds.graphs.scans import Scans
from mteqa.worlds.sources import Lookup, house_names, is_scene

File = str | Path


class Places(TypedDict, total=False):
    """Where scans and houses come from."""

    graphs: File | None
    objects: File | None
    features: File | None
    simulator: str | None
    furniture: File | None
    assets: File | None
    scene_dataset: File | None


def _path(path: File | None) -> Path | None:
    return None if path is None else user_path(path)


def open_scans(**places: Unpack[Places]) -> Scans:
    for name in places.keys() - Places.__annotations__:
        raise TypeError(f"unexpected keyword argument {name!r}")
    world = places.get("simulator") or default_for(places.get("scene_dataset") is not None)
    return Scans(
        graphs=_path(places.get("graphs")),
        objects=_path(places.get("objects")),
        features=_path(places.get("features")),
        simulator=open_simulator(world, None, places.get("furniture")),
        lookup=Lookup.of(places.get("assets"), places.get("scene_dataset")),
    )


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
    **places: Unpack[Places],
) -> dict[str, Any]:
    """Score an agent on NDH instances, and write its trajectories in the official format."""
    file, scans = fresh(out, ".json", overwrite, episodes), open_scans(**places)
    kind, walker = supervision_named(supervision), dialog_agent(agent, use)
    instances = read_instances(user_path(episodes), scans)
    instances = running.shuffled(instances, seed) if shuffle_dialogs else instances
    trial = running.DialogTrial(
        scans, walker, seed=seed, batch=batch, workers=workers, show=progress
    )
    summary, entries = running.run_instances(trial, running.sample(instances, limit, seed), kind)
    if file is not None:
        write_records(file, entries)
    return summary | {"shuffled": shuffle_dialogs}


def trace_ndh(
    episodes: File,
    instance: int,
    agent: object = "follower",
    use: Use = (),
    *,
    supervision: str = "mixed",
    seed: int = 0,
    **places: Unpack[Places],
) -> DialogTrace:
    """One instance, just as `run_ndh` runs it."""
    scans, kind = open_scans(**places), supervision_named(supervision)
    instances = {each.id: each for each in read_instances(user_path(episodes), scans)}
    if (own := instances.get(int(instance))) is None:
        span = f"Its least inst_idx is {min(instances)}, and its greatest {max(instances)}."
        raise InputError(f"{episodes} has no instance {instance}. {span}")
    trial = running.DialogTrial(scans, dialog_agent(agent, use), seed=seed)
    run = alone(trial.instance(own, kind))
    return DialogTrace.ended(
        trial, run, scoring.measure(own, path_of(run.trace()), scans.graph(own.scan), kind)
    )


def score_ndh(
    results: File | Sequence[File],
    episodes: File,
    *,
    supervision: str = "mixed",
    limit: int | None = None,
    seed: int = 0,
    **places: Unpack[Places],
) -> dict[str, Any]:
    """A result file's scores. For several: each one's under "runs", and paired "tests"."""
    scans, kind = open_scans(**places), supervision_named(supervision)
    instances, runs, gains = read_instances(user_path(episodes), scans), {}, {}
    instances = running.sample(instances, limit, seed)
    if not all(each.goals for each in instances):
        raise InputError(f"{episodes} has instances without end_panos, as the test split has.")
    for file in [results] if isinstance(results, str | Path) else results:
        paths = scoring.read_results(user_path(file), instances, scans)
        pairs = zip(instances, paths, strict=True)
        measures: list[Any] = [
            scoring.measure(e, path, scans.graph(e.scan), kind) for e, path in pairs
        ]
        runs[str(file)] = scoring.summarise(instances, measures) | {"supervision": kind}
        gains[str(file)] = [each["goal_progress"] for each in measures]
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
    **places: Unpack[Places],
) -> DialogTrace:
    """One game in a house, or in a scan of `graphs`. `out` keeps it in CVDN's format."""
    if not isinstance(place, str | Path):
        raise InputError('A game is played in a house or a scan by its name, such as "seed:7".')
    file, scans = fresh(out, ".json", overwrite, place), open_scans(**_for(place, places))
    trial = running.DialogTrial(scans, dialog_agent(agent, use, guide), seed=seed)
    wanted = target and " ".join(target.lower().split())
    [draw] = running.draw_games([str(place).strip()], scans, _path(regions), wanted, 1, seed)
    run = alone(trial.game(draw))
    game = trial.record(run, 0)
    if file is not None:
        write_records(file, [game.to_json(scans.graph(game.scan))])
    return DialogTrace.ended(trial, run, running.outcome_of(game, scans))


def _for(houses: File | None, places: Places) -> Places:
    scanned = houses is not None and is_scene(houses)
    return places | {"simulator": places.get("simulator") or default_for(scanned)}


def generate_games(
    houses: File | None,
    count: int,
    agent: object,
    use: Use,
    *,
    guide: object,
    apart_from: Sequence[File],
    out: File | None,
    overwrite: bool,
    regions: File | None,
    seed: int,
    workers: int,
    **places: Unpack[Places],
) -> dict[str, Any]:
    """In a set of houses, or else in every scan of `graphs`."""
    file, scans = fresh(out, ".json", overwrite, *apart_from), open_scans(**_for(houses, places))
    names = (
        scans.names if houses is None else house_names(houses, _path(places.get("scene_dataset")))
    )
    held = {e.scan for each in apart_from for e in read_instances(user_path(each), scans)}
    if not (names := [each for each in names if each not in held]):
        raise InputError(
            "There is nowhere to play. Give --houses SET, or --graphs DIR with scans in it."
        )
    trial = running.DialogTrial(
        scans, dialog_agent(agent, use, guide), seed=seed, workers=workers, show=True
    )
    draws = running.draw_games(names, scans, _path(regions), None, count, seed)
    summary, games = running.play_games(trial, draws)
    if file is not None:
        write_records(file, (each.to_json(scans.graph(each.scan)) for each in games))
    return summary
