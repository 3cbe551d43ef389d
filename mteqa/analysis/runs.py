"""A stored run, read back, and its episodes as traces."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from mteqa.errors import FileError
from mteqa.files.spreadsheet import write_csv
from mteqa.tasks.eqa.evaluation import Evaluation
from mteqa.tasks.eqa.metrics import Result
from mteqa.tasks.journal import read_journal

_NEEDED = ("house", "type", "question", "answer", "truth", "forced", "failure", "instructions")
_COLUMNS = ("id", "house", "type", "question", "truth", "given", "outcome", "steps")


def read_run(folder: Path) -> Evaluation:
    """It may be unfinished, or still running. Then its summary is empty."""
    config, lines, summary = read_journal(folder)
    for line in lines:
        for key in (key for result in [json.loads(line)] for key in _NEEDED if key not in result):
            raise FileError(f'{folder} is damaged: an episode has no "{key}". Run it again.')
    return Evaluation(summary, lines, config)


def outcome(result: Result) -> str:
    if result["correct"]:
        return "lucky" if result["lucky"] else "right"
    abstained = result["answer"] is None and result["forced"] > 0
    return "failed" if result["failed"] else "unknown" if abstained else "wrong"


def trace_json(result: Result, settings: dict[str, Any], actions: dict[str, str]) -> dict[str, Any]:
    """An episode's line, in the form of `Trace.to_json`. `actions` are by their first letter."""
    instructions = [
        each
        | {
            "actions": [actions[letter] for letter in each["actions"]],
            "scores": [{"step": step, "score": score} for step, score in each["scores"]],
        }
        for each in result["instructions"]
    ]
    return result | {
        "program": (result["parse"] or result)["program"],
        "spawn": dict(zip(("x", "z", "yaw"), result["spawn"], strict=True)),
        "limits": settings["limits"],
        "body": settings["body"],
        "instructions": instructions,
    }


def write_episodes_csv(run: Evaluation, path: Path) -> None:
    slots = list(run.summary.get("blame", ()))
    rows: list[list[Any]] = [[*_COLUMNS, "failed_instruction", "cause", "detail", *slots]]
    for result in run.episodes():
        cells = result | {"given": result["answer"], "outcome": outcome(result)}
        failure = [(result["failure"] or {}).get(k) for k in ("instruction", "cause", "detail")]
        shares = [result["diagnosis"]["slots"].get(each, {}).get("share", 0) for each in slots]
        rows.append([*(cells[column] for column in _COLUMNS), *failure, *shares])
    write_csv(path, rows)
