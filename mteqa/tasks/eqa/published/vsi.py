"""VSI-Bench (Yang et al.): sizes, distances, counts and directions in scanned rooms."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from attrs import frozen

from mteqa.evaluation.intervals import Result
from mteqa.files.atomic import write_text
from mteqa.files.schema import Where, structure
from mteqa.files.values import as_number
from mteqa.grammars.english.splitting import lettered
from mteqa.tasks.eqa.published.format import Entry, Format, letter_of, opening_of
from mteqa.tasks.eqa.question_files import json_rows

_DIRECTIONS = "object_rel_direction"
_THRESHOLDS = [share / 100 for share in range(50, 100, 5)]
_DECIMALS = {"object_size_estimation": 0, "object_abs_distance": 1, "room_size_estimation": 1}
"""Its answers are rounded so, and ours are rounded alike."""


@frozen
class _Row:
    id: str
    scene_name: str
    question_type: str
    question: str
    ground_truth: str
    options: list[str] | None = None


class Vsi(Format):
    name = "VSI-Bench"
    metric = "accuracy for choices, and mean relative accuracy for numbers"
    predictions_suffix = ".jsonl"
    usual_houses = "meta_info"
    unreadable: Mapping[str, str] = {
        "obj_appearance_order": "The order of appearance needs the video.",
        "route_planning": "The language has no routes.",
    }

    def recognises(self, path: Path) -> bool:
        opening = opening_of(path)
        return '"scene_name"' in opening and '"ground_truth"' in opening

    def read(self, path: Path) -> list[Entry]:
        return [_entry(row, Where(path, "a question", line=line)) for line, row in json_rows(path)]

    def prediction(self, answer: Any, entry: Entry) -> str | None:
        if entry.choices:
            return letter_of(answer, entry.choices)
        number = as_number(answer)
        return None if number is None else f"{number:.{_DECIMALS.get(entry.type, 0)}f}"

    def mark(self, prediction: str, truth: str) -> float:
        given, right = as_number(prediction), as_number(truth)
        if given is None or not right:
            return float(prediction == truth)
        return fmean(
            abs(given - right) / right <= 1 - threshold + 1e-9 for threshold in _THRESHOLDS
        )

    def overall(self, by_type: Mapping[str, float], mean: float) -> float:
        """The mean over types, of which the three about directions count as one."""
        directions = [score for kind, score in by_type.items() if kind.startswith(_DIRECTIONS)]
        others = [score for kind, score in by_type.items() if not kind.startswith(_DIRECTIONS)]
        return fmean([*others, fmean(directions)] if directions else others)

    def write(self, results: Sequence[Result], entries: Mapping[str, Entry], path: Path) -> None:
        """Each row as it was, with the "prediction" that the authors' scorer reads."""
        rows = (
            entries[result["id"]].source | {"prediction": result["prediction"] or ""}
            for result in results
        )
        write_text(path, "".join(f"{json.dumps(row)}\n" for row in rows))


def _entry(written: Any, where: Where) -> Entry:
    keys = "id", "scene_name", "question_type", "question", "ground_truth", "options"
    known = {key: written.get(key) for key in keys} if isinstance(written, dict) else written
    row = structure(known, _Row, where)
    choices = tuple(re.sub(r"^[A-Z][.)]\s*", "", each) for each in row.options or ())
    return Entry(
        id=row.id,
        scene=row.scene_name,
        type=row.question_type,
        text=lettered(row.question, choices),
        truth=row.ground_truth,
        choices=choices,
        cues=(row.question_type,) if choices else (row.question, row.question_type),
        source=written,
    )
