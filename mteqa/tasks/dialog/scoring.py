"""NDH's metrics, its result files, and paired tests between runs."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from itertools import combinations, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from mteqa.errors import FileError, InputError
from mteqa.evaluation.intervals import Result, means
from mteqa.evaluation.tables import Summary, Table, with_interval
from mteqa.files.text import read_json
from mteqa.files.values import as_number, shown
from mteqa.tasks.dialog.records import Game, Instance
from mteqa.worlds.simulators.graphs.graph import Graph
from mteqa.worlds.simulators.graphs.scans import Scans

METRICS = ("goal_progress", "path_length", "success", "spl", "oracle_success", "error")
SHARES = ("success", "spl", "oracle_success")
_NEAR = 3.0
ALPHA = 0.05


def length_of(path: Sequence[str], graph: Graph) -> float:
    places = (graph.viewpoints[each].position for each in path)
    return math.fsum(math.dist(a, b) for a, b in pairwise(places))


def expected_of(instance: Instance, supervision: str) -> dict[str, Any]:
    """What `measure` needs of an instance."""
    return {
        "goals": instance.goals,
        "end": next(iter(instance.path(supervision)[-1:]), None),
        "group": f"instance {instance.id}" if instance.game is None else f"game {instance.game}",
        "spoken": bool(instance.dialog.turns),
        "generated": instance.generated,
    }


def measure(path: Sequence[str], graph: Graph, expected: Mapping[str, Any]) -> Result:
    """Progress is towards the goal room. The rest are against the end of the supervising path."""
    walked = length_of(path, graph)
    found = dict.fromkeys(METRICS) | {
        key: expected.get(key) for key in ("group", "spoken", "generated")
    }
    found["path_length"] = walked
    if expected["goals"]:
        before, after = (graph.distance(path[at], tuple(expected["goals"])) for at in (0, -1))
        found["goal_progress"] = before - after
    if expected.get("end"):
        errors = [graph.distance(each, (expected["end"],)) for each in path]
        success = errors[-1] < _NEAR
        efficiency = errors[0] / max(errors[0], walked) if walked else 1
        found |= {"success": float(success), "spl": success * float(efficiency)}
        found |= {"oracle_success": float(min(errors) < _NEAR), "error": errors[-1]}
    return found


def outcome_of(game: Game, graph: Graph) -> dict[str, Any]:
    shortest, walked = graph.distance(game.steps[0], game.goals), length_of(game.steps, graph)
    won = game.steps[-1] in game.goals and game.guesses[-1:] == (len(game.steps) - 1,)
    return {
        "success": float(won),
        "questions": len(game.dialog.turns) // 2,
        "goal_progress": shortest - graph.distance(game.steps[-1], game.goals),
        "path_length": walked,
        "spl": won * shortest / max(shortest, walked, 1e-9),
    }


def summarise(results: Sequence[Result]) -> Summary:
    """Intervals are over dialogs, whose instances are alike. There are too few scans for more."""
    rows = [
        {key: result[key] for key in ("group", "spoken", "generated", *METRICS)}
        for result in results
    ]
    return means(rows, METRICS, SHARES) | {
        "with_dialog": means([row for row in rows if row["spoken"]], METRICS, SHARES),
        "without_dialog": means([row for row in rows if not row["spoken"]], METRICS, SHARES),
        "generated": sum(row["generated"] for row in rows),
    }


def score_rows(runs: Mapping[str, Summary]) -> list[Sequence[str]]:
    rows: list[Sequence[str]] = [("", "n", "goal progress, m", "path length, m", "success", "SPL")]
    for name, own in runs.items():
        metres = (with_interval(own, each) for each in ("goal_progress", "path_length"))
        shares = ("-" if own[each] is None else f"{own[each]:.1%}" for each in ("success", "spl"))
        rows.append((name, str(own["n"]), *metres, *shares))
    return rows


def score_table(summary: Summary) -> Table:
    parts = {
        "all": summary,
        "with dialog": summary["with_dialog"],
        "without": summary["without_dialog"],
    }
    notes = [f"Intervals are 95%. Success and SPL are under {summary['supervision']} supervision."]
    if summary.get("shuffled"):
        notes.append("Each instance was given another's dialog.")
    if summary["generated"]:
        notes.append(f"{summary['generated']:,} of the instances are from generated dialogs.")
    rows = score_rows({name: part for name, part in parts.items() if part["n"]})
    return Table("Navigation from dialog history", rows, "<><<>>", notes)


def measure_file(
    path: Path, instances: Sequence[Instance], scans: Scans, supervision: str
) -> list[Result]:
    pairs = zip(instances, read_results(path, instances, scans), strict=True)
    return [
        measure(walk, scans.graph(instance.scan), expected_of(instance, supervision))
        for instance, walk in pairs
    ]


def read_results(path: Path, instances: Sequence[Instance], scans: Scans) -> list[list[str]]:
    """Each instance's viewpoints. As in the official scorer, other instances are passed over."""
    entries, given = read_json(path), dict[float | None, Any]()
    form = '[{"inst_idx": 0, "trajectory": [[viewpoint, heading, elevation], ...]}, ...]'
    if not isinstance(entries, list):
        raise FileError(f"{path} is not a result file, which is {form}.")
    for at, entry in enumerate(entries):
        if not (isinstance(entry, dict) and {"inst_idx", "trajectory"} <= entry.keys()):
            raise FileError(f"{path}: entry {at} lacks inst_idx or trajectory. The form is {form}.")
        if (id_ := as_number(entry["inst_idx"])) is None:
            raise FileError(f"{path}: entry {at} has {shown(entry['inst_idx'])} for its inst_idx.")
        if given.setdefault(id_, entry["trajectory"]) != entry["trajectory"]:
            raise FileError(f"{path} has two trajectories for instance {entry['inst_idx']}.")
    if absent := [instance.id for instance in instances if instance.id not in given]:
        listed = ", ".join(map(str, absent[:10])) + ", ..." * (len(absent) > 10)
        count = f"{len(absent):,} of the {len(instances):,} instances"
        raise FileError(f"{path} is missing the trajectory of {count}: {listed}.")
    paths = []
    for each in instances:
        try:
            paths.append(_followed(given[each.id], each, scans.graph(each.scan)))
        except ValueError as error:
            raise FileError(f"{path}: the trajectory of instance {each.id} {error}.") from None
    return paths


def _followed(trajectory: object, instance: Instance, graph: Graph) -> list[str]:
    if not (isinstance(trajectory, list) and trajectory):
        raise ValueError("is empty, or not a list. It should at least have the start")
    path = [each[0] if isinstance(each, list) and each else None for each in trajectory]
    for at, each in enumerate(path):
        if not isinstance(each, str):
            raise ValueError(f"has {shown(trajectory[at])}, not [viewpoint, heading, elevation]")
        if each not in graph.viewpoints:
            raise ValueError(f"goes to {shown(each)} at step {at}, which {graph.name} lacks")
    ids = list(map(str, path))
    if ids[0] != instance.start:
        raise ValueError(f"starts at {ids[0]}, and not at {instance.start}")
    for at, (a, b) in enumerate(pairwise(ids), 1):
        if a != b and not graph.joins(a, b):
            raise ValueError(f"jumps at step {at} from {a} to {b}, which no edge joins")
    return ids


def paired_tests(progress: Mapping[str, Sequence[float]]) -> list[dict[str, Any]]:
    """A t-test for each pair of runs, corrected for all of them by Benjamini and Yekutieli."""
    from scipy.stats import false_discovery_control, ttest_rel

    if len(progress) < 2 or min(map(len, progress.values())) < 2:
        raise InputError("A comparison needs two different runs, and at least two instances.")
    pairs = []
    for a, b in combinations(progress, 2):
        gains = np.subtract(progress[b], progress[a])
        # The test is undefined where every difference is the same.
        alike = np.ptp(gains) < 1e-9
        p = float(abs(gains[0]) < 1e-9) if alike else float(ttest_rel(progress[b], progress[a])[1])
        pairs.append({"a": a, "b": b, "difference": float(gains.mean()), "p": p})
    corrected = false_discovery_control([pair["p"] for pair in pairs], method="by").tolist()
    return [
        each | {"corrected_p": p, "significant": p < ALPHA}
        for each, p in zip(pairs, corrected, strict=True)
    ]
