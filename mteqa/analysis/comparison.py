"""Two runs on the same episodes: the paired difference, and the episodes that flipped."""

from __future__ import annotations

import warnings
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mteqa.analysis.runs import outcome
from mteqa.errors import InputError
from mteqa.files.spreadsheet import write_csv
from mteqa.tasks.eqa.evaluation import Evaluation
from mteqa.tasks.eqa.metrics import Result
from mteqa.tasks.intervals import DIFFERENCE, SHARE, Tally

Pair = tuple[Result, Result]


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
    flipped = [_flip(x, y) for x, y in pairs if x["correct"] != y["correct"]]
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
        asked = (
            result["house_hash"] or result["house"],
            result["program"] or result["question"],
            str(result["truth"]),
        )
        seen[asked] += 1
        found[*asked, seen[asked]] = result
    return dict(found.items())


def _order(pair: Pair) -> tuple[int, str]:
    return len(pair[0]["id"]), pair[0]["id"]


def _about(run: Evaluation) -> str:
    return f"{run.config['data']}, {run.config['settings']['split']}"


def _described(run: Evaluation, name: str) -> dict[str, Any]:
    agent, use = run.config["settings"]["agent"], run.config["use"]
    return {"name": name, "agent": agent, "use": use, "finished": bool(run.summary)}


def _difference(pairs: Sequence[Pair]) -> dict[str, Any]:
    tally = Tally()
    for x, y in pairs:
        house = x["house"]
        tally.add("a", house, x["forced"], within=SHARE)
        tally.add("b", house, y["forced"], within=SHARE)
        tally.add("difference", house, y["forced"] - x["forced"], within=DIFFERENCE)
        tally.add("accuracy_difference", house, y["correct"] - x["correct"], within=DIFFERENCE)
    means = tally.table({name: name for name in ("a", "b", "difference", "accuracy_difference")})
    return {
        "n": len(pairs),
        **means,
        "interval": means["intervals"]["difference"],
        "gained": sum(y["correct"] > x["correct"] for x, y in pairs),
        "lost": sum(y["correct"] < x["correct"] for x, y in pairs),
    }


def _flip(x: Result, y: Result) -> dict[str, Any]:
    def side(result: Result) -> dict[str, Any]:
        return {key: result[key] for key in ("id", "answer", "failure")} | {
            "outcome": outcome(result)
        }

    shared = {key: x[key] for key in ("id", "house", "type", "question", "truth")}
    return shared | {"change": "gained" if y["correct"] else "lost", "a": side(x), "b": side(y)}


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
