"""NDH's metrics, its result files, and paired tests between runs."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from itertools import combinations, pairwise
from pathlib import Path
from typing import Any

import numpy as np

from mteqa.errors import FileError, InputError
from mteqa.files.fields import as_number, shown
from mteqa.files.text import read_json
from mteqa.tasks.dialog.records import Instance
from mteqa.tasks.intervals import SHARE, Tally
from mteqa.worlds.graphs.graph import Graph
from mteqa.worlds.graphs.scans import Scans

METRICS = ("goal_progress", "path_length", "success", "spl", "oracle_success", "error")
SHARES = ("success", "spl", "oracle_success")
_NEAR = 3.0
ALPHA = 0.05


def length_of(path: Sequence[str], graph: Graph) -> float:
    places = (graph.viewpoints[each].position for each in path)
    return math.fsum(math.dist(a, b) for a, b in pairwise(places))


def measure(
    instance: Instance, path: Sequence[str], graph: Graph, supervision: str
) -> dict[str, float | None]:
    """Progress is towards the goal room. The rest are against the end of the supervising path."""
    walked, found = length_of(path, graph), dict[str, float | None].fromkeys(METRICS)
    found["path_length"] = walked
    if instance.goals:
        before, after = (graph.distance(path[at], instance.goals) for at in (0, -1))
        found["goal_progress"] = before - after
    if end := instance.path(supervision)[-1:]:
        errors = [graph.distance(each, end) for each in path]
        success, efficiency = (
            errors[-1] < _NEAR,
            errors[0] / max(errors[0], walked) if walked else 1,
        )
        found |= {"success": float(success), "spl": success * float(efficiency)}
        found |= {"oracle_success": float(min(errors) < _NEAR), "error": errors[-1]}
    return found


def summarise(
    instances: Sequence[Instance], measures: Sequence[Mapping[str, Any]]
) -> dict[str, Any]:
    """Intervals are over dialogs, whose instances are alike. There are too few scans for more."""
    tally = Tally()
    for instance, own in zip(instances, measures, strict=True):
        game = f"instance {instance.id}" if instance.game is None else f"game {instance.game}"
        for name in METRICS:
            within = SHARE if name in SHARES else None
            tally.add((name, None), game, own[name], within=within)
            tally.add((name, bool(instance.dialog.turns)), game, own[name], within=within)

    def part(spoken: bool | None) -> dict[str, Any]:
        count = sum(spoken in (None, bool(each.dialog.turns)) for each in instances)
        return {"n": count, **tally.table({name: (name, spoken) for name in METRICS})}

    generated = sum(each.generated for each in instances)
    return part(None) | {
        "with_dialog": part(True),
        "without_dialog": part(False),
        "generated": generated,
    }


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
    if absent := [each.id for each in instances if each.id not in given]:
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
    corrected = false_discovery_control([each["p"] for each in pairs], method="by").tolist()
    return [
        each | {"corrected_p": p, "significant": p < ALPHA}
        for each, p in zip(pairs, corrected, strict=True)
    ]
