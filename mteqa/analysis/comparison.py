"""Runs compared. Two are paired on their episodes, with the difference and what flipped."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mteqa.analysis.groups import Named, group_chart, group_table, groups_of
from mteqa.analysis.reports import exports
from mteqa.errors import InputError
from mteqa.evaluation.intervals import DIFFERENCE, SHARE, Result, Tally
from mteqa.evaluation.results import Evaluation, outcome, read_run
from mteqa.files.outputs import fresh
from mteqa.files.paths import user_path
from mteqa.files.spreadsheet import write_csv
from mteqa.files.versioned import damaged

Pair = tuple[Result, Result]
Run = str | Path | Evaluation


def compare(
    a: Run,
    b: Run,
    *more: Run,
    csv: str | Path | None = None,
    latex: str | Path | None = None,
    figure: str | Path | None = None,
    overwrite: bool = False,
) -> dict[str, Any]:
    """Compares runs' folders, or Evaluations. "LABEL=folder" puts a run into a group by hand.

    `groups` has a mean for each agent, over its seeds. Two runs are also paired on the episodes
    that both have, and their differences are b - a.
    """
    if more and csv:
        raise InputError("--csv lists the episodes that flipped, so it is for two runs only.")
    sheet, table = fresh(csv, ".csv", overwrite), fresh(latex, ".tex", overwrite)
    drawing = fresh(figure, exports.figure_suffix(figure), overwrite)
    runs = [_named(each, place) for place, each in enumerate((a, b, *more))]
    folders = {str(each) for each in (a, b, *more) if not isinstance(each, Evaluation)}
    with damaged(" or ".join(sorted(folders))):
        metric = _shared_metric(runs)
        scores = (result["score"] or 0 for run in runs for result in run.run.episodes())
        comparison = {"metric": metric, "is_share": all(0 <= score <= 1 for score in scores)}
        if not more:
            comparison |= compare_runs(runs[0].run, runs[1].run, (runs[0].name, runs[1].name))
        comparison["groups"] = groups_of(runs)
        if sheet:
            write_flips_csv(comparison, sheet)
    if table:
        exports.write_latex(group_table(comparison), table)
    if drawing:
        exports.write_figure(group_chart(comparison), drawing)
    return comparison


def _named(run: Run, place: int) -> Named:
    if isinstance(run, Evaluation):
        return Named("ab"[place] if place < 2 else f"run {place + 1}", run)
    label, equals, folder = str(run).partition("=")
    if not equals or user_path(run).exists():
        return Named(str(run), read_run(user_path(run)))
    return Named(folder, read_run(user_path(folder)), label)


def _shared_metric(runs: Sequence[Named]) -> str:
    first, metric = runs[0], str(runs[0].run.config["metric"])
    for other in runs:
        if other.run.config["metric"] != metric:
            raise InputError(
                f"{first.name} and {other.name} are runs of different tasks, scored by {metric} "
                f"and {other.run.config['metric']}."
            )
    return metric


def compare_runs(a: Evaluation, b: Evaluation, names: tuple[str, str]) -> dict[str, Any]:
    """Every difference is `b` less `a`."""
    first, second = _by_question(a), _by_question(b)
    pairs = sorted(((first[k], second[k]) for k in first.keys() & second.keys()), key=_order)
    if not pairs:
        raise InputError(
            f"{names[0]} ({_about(a)}) and {names[1]} ({_about(b)}) have no episode in common. "
            "Run both on the same data and split, with the same --limit and --seed."
        )
    if moved := sum(
        None not in (x["spawn"], y["spawn"]) and x["spawn"] != y["spawn"] for x, y in pairs
    ):
        warnings.warn(f"{moved:,} of the paired episodes began at different spawns.", stacklevel=3)
    flipped = [_flip(x, y) for x, y in pairs if _change(x, y)]
    kinds = sorted({x["type"] for x, _ in pairs})
    return {
        "runs": {"a": _described(a, names[0]), "b": _described(b, names[1])},
        **_difference(pairs),
        "only_in_a": len(first) - len(pairs),
        "only_in_b": len(second) - len(pairs),
        "by_type": {k: _difference([p for p in pairs if p[0]["type"] == k]) for k in kinds},
        "flipped": flipped,
    }


def _by_question(run: Evaluation) -> dict[tuple[object, ...], Result]:
    """By content, so that a file whose rows were moved still pairs."""
    seen, found = Counter[tuple[str, ...]](), {}
    for result in sorted(run.episodes(), key=lambda each: _order((each, each))):
        place = result["house_hash"] or result["house"]
        asked: tuple[str, ...] = (place, result["id"])
        if "truth" in result:
            asked = (place, result["program"] or result["question"], str(result["truth"]))
        seen[asked] += 1
        found[*asked, seen[asked]] = result
    return found


def _order(pair: Pair) -> tuple[int, str]:
    return len(pair[0]["id"]), pair[0]["id"]


def _about(run: Evaluation) -> str:
    return f"{run.config['data']}, {run.config['settings'].get('split', run.config['task'])}"


def _described(run: Evaluation, name: str) -> dict[str, Any]:
    agent, use = run.config["settings"]["agent"], run.config["use"]
    return {"name": name, "agent": agent, "use": use, "finished": bool(run.summary)}


def _are_shares(pairs: Sequence[Pair]) -> bool:
    return all(0 <= (result["score"] or 0) <= 1 for pair in pairs for result in pair)


def _change(x: Result, y: Result) -> int:
    """1 if the second did better, and -1 if worse. Where nothing is right or wrong, by score."""
    key = "score" if None in (x["correct"], y["correct"]) else "correct"
    before, after = x[key] or 0, y[key] or 0
    return int(after > before) - int(after < before)


def _difference(pairs: Sequence[Pair]) -> dict[str, Any]:
    tally = Tally()
    share, difference = (SHARE, DIFFERENCE) if _are_shares(pairs) else (None, None)
    for x, y in pairs:
        house, before, after = x.get("group") or x["house"], x["score"] or 0, y["score"] or 0
        tally.add("a", house, before, within=share)
        tally.add("b", house, after, within=share)
        tally.add("difference", house, after - before, within=difference)
        if None not in (x["correct"], y["correct"]):
            tally.add("accuracy_difference", house, _change(x, y), within=DIFFERENCE)
    means = tally.table({name: name for name in ("a", "b", "difference", "accuracy_difference")})
    return {
        "n": len(pairs),
        **means,
        "interval": means["intervals"]["difference"],
        "gained": sum(_change(x, y) > 0 for x, y in pairs),
        "lost": sum(_change(x, y) < 0 for x, y in pairs),
    }


def _flip(x: Result, y: Result) -> dict[str, Any]:
    def side(result: Result) -> dict[str, Any]:
        own = {key: result.get(key) for key in ("id", "answer", "score", "failure")}
        return own | {"outcome": outcome(result)}

    shared = {key: x.get(key) for key in ("id", "house", "type", "question", "truth")}
    return shared | {
        "change": "gained" if _change(x, y) > 0 else "lost",
        "a": side(x),
        "b": side(y),
    }


def cause_of(flip: dict[str, Any]) -> str:
    """In whichever run did not get it right."""
    failure = flip["a" if flip["change"] == "gained" else "b"]["failure"]
    return failure["cause"] if failure else ""


def write_flips_csv(comparison: dict[str, Any], path: Path) -> None:
    columns = ["id", "house", "type", "question", "truth", "change"]
    rows = [
        [*(each[key] for key in columns), each["a"]["answer"], each["b"]["answer"], cause_of(each)]
        for each in comparison["flipped"]
    ]
    write_csv(path, [[*columns, "given_by_a", "given_by_b", "cause"], *rows])
