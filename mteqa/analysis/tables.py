"""The tables of a run, as text cells. The terminal and the pages show the same ones."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from mteqa.analysis.verdict import type_in_words

Summary = dict[str, Any]

_NAVIGATION = {
    "d_T": "d_T: metres from the object at the end",
    "d_delta": "d_delta: metres nearer than at the spawn",
    "h_T": "h_T: objects with an IoU ratio over 0.5",
    "iou_ratio": "IOU_T^r: mean IoU ratio",
    "stop_object": "stop_o: object searches ended by SELECT",
    "r_T": "r_T: room searches ended inside",
    "stop_room": "stop_r: room searches ended by SELECT",
    "episode_length": "ep_len: actions a question",
    "spl": "SPL, of right answers",
    "navigation_spl": "SPL, of reaching every target",
}
_NOT_SHARES = ("d_T", "d_delta", "iou_ratio", "episode_length", "spl", "navigation_spl")
_INTERVAL = "95% interval"


class Table(NamedTuple):
    title: str
    rows: Sequence[Sequence[str]]
    """The first is the header."""
    align: str
    """ "<" or ">" for each column."""


def agent_of(summary: Summary) -> str:
    return " --use ".join([summary["agent"], *summary["bindings"]])


def extent(summary: Summary) -> str:
    counts = f"{_some(summary['n'], 'question')} in {_some(summary['houses'], 'house')}"
    world = "" if summary["simulator"] == "builtin" else f" in {summary['simulator']}"
    return f"{summary['spawn']} spawns{world}: {counts}, {summary['seconds']:.1f} s"


def _some(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def title(summary: Summary) -> str:
    return f"{agent_of(summary)} on {summary['data']} ({summary['split']}), {extent(summary)}"


def score_tables(summary: Summary) -> list[Table]:
    groups = [("overall", summary), *summary["by_difficulty"].items(), *summary["by_type"].items()]
    answers = [("", "n", "accuracy", _INTERVAL, "forced", _INTERVAL, "unknown")]
    for name, group in groups:
        scores = (*_cells(group, "accuracy"), *_cells(group, "forced_accuracy"))
        answers.append((name, str(group["n"]), *scores, str(group["abstained"])))
    tables = [Table("Answers", answers, "<>><><>")]
    if known := [key for key in _NAVIGATION if summary[key] is not None]:
        rows = [(_NAVIGATION[key], *_cells(summary, key)) for key in known]
        tables.append(Table("Navigation", [("navigation", "mean", _INTERVAL), *rows], "<><"))
    return tables


def cause_tables(summary: Summary) -> list[Table]:
    rows = [
        (cause, str(each["not_right"]), str(each["lucky"]))
        for cause, each in summary["causes"].items()
    ]
    header = ("first failure", "not right", "right by luck")
    return [Table("First failures", [header, *rows], "<>>")] if rows else []


def blame_tables(summary: Summary) -> list[Table]:
    slots, sampled = summary["slots"], bool(summary["sampled"])
    header = ["slot", "blame", _INTERVAL, "only it repaired", "gain", "only it learned", "loss"]
    rows = [header + ["sampling error"] * sampled]
    for slot, row in slots.items():
        cells = [slot, points(row["share"]), span(row["intervals"]["share"])]
        for accuracy, change in ("repaired", "gain"), ("alone", "loss"):
            interval = span(row["intervals"][change])
            cells += [f"{row[accuracy]:.1%}", f"{points(row[change])} ({interval})"]
        rows.append(cells + [f"{100 * row['sampling_error']:.2f}"] * sampled)
    total = ["gap", points(summary["gap"]), span(summary["gap_interval"])]
    rows.append(total + [""] * (len(rows[0]) - len(total)))
    tables = [Table("Blame, in points of forced accuracy", rows, "<><><><>"[: len(rows[0])])]
    if len(groups := summary["by_type"]) > 1:
        tables += _by_type(groups, list(slots))
    if "by_instruction" in summary:
        rows = [
            [key, points(row["share"]), span(row["intervals"]["share"])]
            for key, row in summary["by_instruction"].items()
        ]
        header = ["instruction", "blame", _INTERVAL]
        tables.append(Table("Blame by instruction", [header, *rows], "<><"))
    return tables


def _by_type(groups: dict[str, Summary], slots: list[str]) -> list[Table]:
    """A few types to a table, so that each fits a terminal."""
    tables, kinds = [], list(groups)
    for start in range(0, len(kinds), 6):
        part = [groups[kind] for kind in kinds[start : start + 6]]
        rows = [["points lost on", *map(type_in_words, kinds[start : start + 6])]]
        rows += [[slot, *(points(each["blame"][slot]) for each in part)] for slot in slots]
        rows += [["gap", *(points(each["gap"]) for each in part)]]
        rows += [["questions", *(str(each["n"]) for each in part)]]
        tables.append(Table("Blame within each type", rows, "<" + ">" * len(part)))
    return tables


def points(share: float) -> str:
    return f"{round(100 * share, 1) + 0.0:.1f}"


def span(interval: Sequence[float] | None) -> str:
    return " to ".join(map(points, interval)) if interval else "-"


def _cells(group: Summary, key: str) -> tuple[str, str]:
    form = "{:.2f}" if key in _NOT_SHARES else "{:.1%}"
    interval = group["intervals"][key]
    return form.format(group[key]), " to ".join(map(form.format, interval)) if interval else "-"


def notes(summary: Summary) -> list[str]:
    lines = [f"Privileged: {', '.join(summary['privileged']) or 'nothing'}"]
    if "gap" in summary:
        own, best = summary["forced_accuracy"], summary["oracle_accuracy"]
        lines.insert(0, f"Forced accuracy: {own:.1%}, and {best:.1%} with oracles everywhere")
    if summary["confidence"] is not None and summary["confidence"] < 1:
        mean, error = summary["confidence"], summary["calibration_error"]
        lines.append(f"Mean confidence: {mean:.1%}; expected calibration error: {error:.3f}")
    if summary["questions"]:
        asked = f"{summary['questions']:.1f} consulted, {summary['questions_kept']:.1f} kept"
        lines.append(f"Questions to a guide in an episode: {asked}")
    if summary["validity"] is not None:
        lines.append(f"Programs that are valid: {summary['validity']:.1%}")
    if summary["program_match"] is not None:
        lines.append(f"Programs that match the gold one: {summary['program_match']:.1%}")
    lines += [
        f"--use {each} touched {_some(n, 'episode')}" for each, n in summary["bindings"].items()
    ]
    counted = {
        "Episodes that failed, and count as wrong": summary["failed"],
        "Episodes with over seven slots, whose shares are sampled": summary.get("sampled"),
        "Rows that could not be run, and are left out": summary["skipped"],
        "Rows with no answer, marked against the house": summary["unlabelled"],
        "Rows whose answer the house disputes": len(summary["disputed_rows"]),
        "Episodes taken from the earlier run": summary["resumed"],
    }
    lines += [f"{what}: {count:,}" for what, count in counted.items() if count]
    if summary.get("unrepeatable"):
        lines.append(f"Modules that do not repeat themselves: {', '.join(summary['unrepeatable'])}")
    if summary["guessable"]:
        lines.append("This dataset is guessable from its questions; see its card.")
    return lines
