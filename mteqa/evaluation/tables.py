"""Tables of scores, as text cells. The terminal and the pages show the same ones."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from mteqa.executor.exchanges import usage_in_words

Summary = dict[str, Any]
"""What an evaluation prints with --json."""

INTERVAL = "95% interval"


class Table(NamedTuple):
    title: str
    rows: Sequence[Sequence[str]]
    """The first is the header."""
    align: str
    """A "<" or a ">" for each column."""
    notes: Sequence[str] = ()


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def with_interval(means: Summary, name: str, form: str = ".2f") -> str:
    """A mean, and its interval in brackets."""
    if means[name] is None:
        return "-"
    span = means["intervals"][name]
    return f"{means[name]:{form}}" + (f" ({span[0]:{form}} to {span[1]:{form}})" if span else "")


def metric_table(summary: Summary, metrics: Sequence[str]) -> Table:
    """A column for each metric, with a row for the whole run and one for each type."""
    types = summary.get("by_type", {})
    groups = [("overall", summary), *(types.items() if len(types) > 1 else ())]
    rows = [
        (name, str(means["n"]), *(with_interval(means, metric, ".3f") for metric in metrics))
        for name, means in groups
    ]
    return Table(
        "Scores, with 95% intervals", [("", "n", *metrics), *rows], "<>" + "<" * len(metrics)
    )


def heading(summary: Summary) -> tuple[str, str]:
    """What was run, and how much of it."""
    title = " --use ".join([summary["agent"], *summary["use"]]) + f" on {summary['data']}"
    title += f" ({summary['split']})" if "split" in summary else ""
    world = "" if summary["simulator"] == "builtin" else f" in {summary['simulator']}"
    setting = f"{summary['spawn']} spawns" if "spawn" in summary else summary["task"]
    setting = "its own data" if setting == summary["data"] else setting
    episodes = counted(summary["n"], "question" if "accuracy" in summary else "episode")
    places = counted(summary["houses"], "house")
    return title, f"{setting}{world}: {episodes} in {places}, {summary['seconds']:.1f} s"


def notes(summary: Summary) -> list[str]:
    lines = [f"Privileged: {', '.join(summary['privileged']) or 'nothing'}"]
    for binding, count in summary["bindings"].items():
        lines.append(f"--use {binding} touched {counted(count, 'episode')}")
    if "judge" in summary:
        lines.append(f"LLM-Match: {points(summary['llm_match'])}%, by {summary['judge']}")
    if len(parsers := summary.get("parsers", {})) > 1:
        lines.append(f"Read by: {', '.join(f'{name} {n:,}' for name, n in parsers.items())}")
    if usage := summary.get("usage"):
        lines.append(f"Models: {usage_in_words(usage)}")
        if (whole := usage["estimate"])["episodes"] > summary["n"] + summary["infeasible"]:
            lines.append(f"All {whole['episodes']:,} would take about {usage_in_words(whole)}")
    counts = {
        "Answers that the judge could not rate, which count as wrong": summary.get("unjudged"),
        "Episodes that failed, and count as wrong": summary["failed"],
        "Episodes that could not be set, and are left out": summary["infeasible"],
        "Episodes taken from the earlier run": summary["resumed"],
    }
    return lines + [f"{what}: {count:,}" for what, count in counts.items() if count]


def points(share: float) -> str:
    return f"{round(100 * share, 1) + 0.0:.1f}"


def span(interval: Sequence[float] | None) -> str:
    return " to ".join(map(points, interval)) if interval else "-"
