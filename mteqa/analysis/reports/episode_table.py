"""A run as a spreadsheet, with a row for each episode."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mteqa.evaluation.intervals import Result
from mteqa.evaluation.results import Evaluation, outcome
from mteqa.files.spreadsheet import write_rows


def write_episodes_csv(run: Evaluation, metrics: Sequence[str], path: Path) -> None:
    slots = list(run.summary.get("blame", ()))
    write_rows(path, [_row(result, metrics, slots) for result in run.episodes()])


def _row(result: Result, metrics: Sequence[str], slots: Sequence[str]) -> dict[str, Any]:
    row = {key: result[key] for key in ("id", "house", "type", "question")}
    if "truth" in result:
        row |= {"truth": result["truth"], "given": result["answer"]}
    else:
        row |= {metric: result[metric] for metric in metrics}
    failure = result.get("failure") or {}
    return row | {
        "outcome": outcome(result),
        "steps": result["steps"],
        "failed_instruction": failure.get("instruction"),
        "cause": failure.get("cause"),
        "detail": failure.get("detail"),
        **{slot: result["diagnosis"]["slots"].get(slot, {}).get("share", 0) for slot in slots},
    }
