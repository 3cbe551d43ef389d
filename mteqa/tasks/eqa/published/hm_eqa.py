"""HM-EQA (Ren et al.): multiple-choice questions in the scenes of HM3D, which are gated."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from mteqa.errors import FileError
from mteqa.evaluation.intervals import Result
from mteqa.files.spreadsheet import write_rows
from mteqa.files.table import read_table
from mteqa.files.text import read_text
from mteqa.grammars.english.splitting import lettered
from mteqa.tasks.eqa.published.format import Entry, Format, opening_of
from mteqa.tasks.eqa.question_files import listed_choices

_COLUMNS = ("scene", "floor", "question", "choices", "answer")


class HmEqa(Format):
    name = "HM-EQA"
    metric = "accuracy"
    predictions_suffix = ".csv"

    def recognises(self, path: Path) -> bool:
        header = opening_of(path).partition("answer")[0].lower()
        return "{" not in header and all(column in header for column in _COLUMNS[:-1])

    def read(self, path: Path) -> list[Entry]:
        def score(cells: Sequence[str]) -> int:
            return len(set(cells) & set(_COLUMNS))

        header, *rows = read_table(read_text(path), score)
        entries = []
        for number, row in enumerate(rows):
            cells = dict(zip(header.cells, row.cells, strict=False))
            choices = listed_choices(cells.get("choices", ""))
            if row.fault or not (choices and all(cells.get(column) for column in _COLUMNS)):
                fault = row.fault or f"it needs {', '.join(_COLUMNS)}, with the choices as a list"
                raise FileError(f"{path}:{row.line}: {fault}.")
            entry = Entry(
                id=str(number),
                scene=f"{cells['scene']}#{cells['floor']}",
                type=cells.get("label") or "all",
                text=lettered(cells["question"], choices),
                truth=cells["answer"].upper(),
                choices=choices,
                cues=("",),
                source=cells,
            )
            entries.append(entry)
        return entries

    def house_name(self, entry: Entry, houses: Mapping[str, str]) -> str | None:
        """A floor of a Habitat scene, unless --houses has a house under the scene's name."""
        scene, _, floor = entry.scene.partition("#")
        if not houses:
            return f"habitat:{re.sub(r'^[0-9]+-', '', entry.scene)}"
        return houses.get(f"{scene}_{floor}") or houses.get(scene)

    def write(self, results: Sequence[Result], entries: Mapping[str, Entry], path: Path) -> None:
        write_rows(
            path,
            [
                entries[result["id"]].source | {"prediction": result["prediction"]}
                for result in results
            ],
        )
