"""Many runs side by side, with the seeds of one agent as a mean and its interval."""

from __future__ import annotations

import json
import math
import warnings
from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean, stdev
from typing import Any, NamedTuple

from mteqa.analysis.reports.exports import Bar, Chart
from mteqa.evaluation.intervals import means
from mteqa.evaluation.results import Evaluation
from mteqa.evaluation.tables import INTERVAL, Table

_CHANGE_WITH_SEED = ("seed", "samples")
_DO_NOT_CHANGE_SCORES = ("diagnosis", "method")


class Named(NamedTuple):
    name: str
    run: Evaluation
    label: str | None = None
    """Runs that the user has given one label are one group, whatever their settings."""


def groups_of(runs: Sequence[Named]) -> list[dict[str, Any]]:
    """Runs whose settings differ only in their seeds are one group. Each run is scored on all of
    its own episodes."""
    members: dict[object, list[Named]] = defaultdict(list)
    for each in runs:
        settings, ignored = each.run.config["settings"], _CHANGE_WITH_SEED + _DO_NOT_CHANGE_SCORES
        kept = {key: value for key, value in settings.items() if key not in ignored}
        members[each.label or json.dumps(kept, sort_keys=True, default=repr)].append(each)
    if len(runs) > 2 and len({_data_of(run.run) for run in runs}) > 1:
        warnings.warn("These runs are not all of the same data, split and --limit.", stacklevel=3)
    groups = [_group(own) for own in members.values()]
    names = [group["name"] for group in groups]
    for group in groups:
        if names.count(group["name"]) > 1:
            group["name"] += f" ({group['runs'][0]})"
    return groups


def _data_of(run: Evaluation) -> tuple[object, ...]:
    settings = run.config["settings"]
    return settings.get("dataset", run.config["data"]), settings.get("split"), settings["limit"]


def _group(members: Sequence[Named]) -> dict[str, Any]:
    """With several seeds the interval is Student's, over their means. Else it is over houses."""
    first = members[0]
    # A run that is only repeated, with the same seed, is no further evidence.
    distinct = {member.name if member.label else _seed(member): member.run for member in members}
    scored = [means(run.episodes(), ["score"]) for run in distinct.values()]
    scores = [each["score"] or 0 for each in scored]
    mean, interval = fmean(scores), scored[0]["intervals"]["score"]
    if len(scores) > 1:
        from scipy.special import stdtrit

        margin = float(stdtrit(len(scores) - 1, 0.975)) * stdev(scores) / math.sqrt(len(scores))
        interval = [mean - margin, mean + margin]
    agent = " --use ".join([first.run.config["settings"]["agent"], *first.run.config["use"]])
    return {
        "name": first.label or agent,
        "runs": [member.name for member in members],
        "seeds": len(scores),
        "n": sum(each["n"] for each in scored),
        "scores": scores,
        "mean": mean,
        "interval": interval,
    }


def _seed(member: Named) -> int:
    return int(member.run.config["settings"]["seed"])


def group_table(comparison: dict[str, Any]) -> Table:
    form = "{:.1%}" if comparison["is_share"] else "{:.2f}"
    rows = [("agent", "seeds", "episodes", comparison["metric"], INTERVAL)]
    for group in comparison["groups"]:
        span = " to ".join(map(form.format, group["interval"] or ())) or "-"
        counts = str(group["seeds"]), str(group["n"])
        rows.append((group["name"], *counts, form.format(group["mean"]), span))
    note = "An interval is over seeds where there are several, and otherwise over houses."
    return Table("Runs", rows, "<>>><", [note])


def group_chart(comparison: dict[str, Any]) -> Chart:
    bars = [Bar(each["name"], each["mean"], each["interval"]) for each in comparison["groups"]]
    metric, is_share = comparison["metric"], comparison["is_share"]
    return Chart(f"{metric} in %" if is_share else metric, bars, is_share)
