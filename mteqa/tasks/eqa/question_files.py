"""Question files that users write (CSV, TSV, JSON Lines), and the JSON of the MT-EQA release.

Every row comes back, as a Row or as a BadRow. The text of a question is not parsed here.
"""

from __future__ import annotations

import ast
import json
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from functools import cache, lru_cache
from pathlib import Path
from string import ascii_uppercase
from typing import Any

from attrs import evolve, frozen

from mteqa.errors import FileError
from mteqa.executor.values import as_answer
from mteqa.files.table import Cells, read_table
from mteqa.files.text import parse_json, read_text, unfenced
from mteqa.files.values import fold_key, shown

COLUMNS = ("question", "program", "house", "answer", "type", "split", "start", "choices")

_SPELLINGS = {
    **{spelling: column for column in COLUMNS for spelling in (column, f"{column}s")},
    "questiontype": "type",
    "options": "choices",
    **dict.fromkeys(("expectedanswer", "correctanswer", "goldanswer", "groundtruth"), "answer"),
}
# A spreadsheet saves TRUE and FALSE in its own language. 1 and 0 are counts.
_YES_NO = {
    **dict.fromkeys(("yes", "y", "true", "wahr", "vrai", "verdadero", "vero"), True),
    **dict.fromkeys(("no", "n", "false", "falsch", "faux", "falso"), False),
}
_NEEDED = 'the columns "question" (or "program") and "house", and optionally "answer"'
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_LONGEST_CHOICES = 2_000
_GAP = re.compile(r"[\s,]*")


@frozen
class Row:
    """It has a house, and a question or a program or both."""

    line: int
    """Where it begins, from 1. In a JSON list that is all on one line, its place in the list."""
    question: str | None
    program: str | None
    house: str
    answer: bool | str | None = None
    type: str | None = None
    split: str | None = None
    start: str | None = None
    """The room in which the body starts, or its "x z yaw"."""
    choices: tuple[str, ...] = ()


@frozen
class BadRow:
    line: int
    reason: str


def read_question_file(path: Path) -> list[Row | BadRow]:
    """The rows in the file's order. A file with no rows, or no usable header, is a FileError."""
    text = unfenced(read_text(path))
    named_json = path.name.lower().removesuffix(".gz").endswith(_JSON_SUFFIXES)
    if named_json or re.match(r"\s*(\[\s*)?\{\s*\"", text):
        rows = [
            entry if isinstance(entry, BadRow) else _from_json(line, entry)
            for line, entry in _json_entries(text, path)
        ]
    else:
        rows = list(_from_table(text, path))
    if not rows:
        raise FileError(f"{path} holds no questions. It needs a row with {_NEEDED}.")
    located = cache(lambda house: _beside(house, path.parent))
    return [evolve(row, house=located(row.house)) if isinstance(row, Row) else row for row in rows]


def json_rows(path: Path) -> Iterator[tuple[int, object]]:
    """Each entry of a JSON list or of JSON Lines, with its line. A damaged one is a FileError."""
    for line, entry in _json_entries(unfenced(read_text(path)), path):
        if isinstance(entry, BadRow):
            raise FileError(f"{path}:{line}: {entry.reason}.")
        yield line, entry


def listed_choices(cell: str) -> tuple[str, ...]:
    """From a list as JSON or Python writes it, or from "red | blue"."""
    listed: Any = cell.split("|")
    if cell.startswith("[") and len(cell) < _LONGEST_CHOICES:
        try:
            listed = ast.literal_eval(cell)
        except (ValueError, SyntaxError, MemoryError, RecursionError):
            return ()
    choices = [re.sub(r"^[A-Z][.)]\s+", "", str(each).strip()) for each in listed]
    return tuple(choices) if 1 < len(choices) <= len(ascii_uppercase) and all(choices) else ()


@lru_cache(maxsize=1024)
def _column(heading: str) -> str | None:
    return _SPELLINGS.get(fold_key(heading.strip("#*:\ufeff ")))


@lru_cache(maxsize=1024)
def _resembled(heading: str) -> str | None:
    """The column of which this is a misspelling. "answer_id" is a column of its own."""
    word = fold_key(heading)
    close = get_close_matches(word, COLUMNS, n=1, cutoff=0.8)
    return close[0] if close and abs(len(word) - len(close[0])) < 2 else None


def _heading_fault(headings: Iterable[str]) -> str | None:
    """Other columns are the user's own, but a misspelt "answer" must not pass for one of those."""
    columns = [(heading, _column(heading)) for heading in headings]
    present = [column for _, column in columns if column]
    for heading, column in columns:
        if column and present.count(column) > 1:
            return f'"{column}" is given twice. Keep one'
        if not column and (meant := _resembled(heading)) and meant not in present:
            return f'"{heading}" is unknown. Rename it "{meant}"'
    return None


def _from_table(text: str, path: Path) -> Iterator[Row | BadRow]:
    def score(cells: Sequence[str]) -> int:
        return len(set(map(_column, cells)) - {None})

    rows = read_table(text, score)
    if (header := next(rows, None)) is None:
        raise FileError(f"{path} has no header. Its first row should name {_NEEDED}.")
    columns = [_column(heading) for heading in header.cells]
    if fault := header.fault or _heading_fault(header.cells):
        raise FileError(f"{path}:{header.line}: in the header, {fault}.")
    if "house" not in columns or not {"question", "program"} & set(columns):
        found = ", ".join(filter(None, header.cells))
        raise FileError(f"{path}:{header.line}: the header has {found}, but needs {_NEEDED}.")
    for number, line in enumerate(text.split("\n")[: header.line - 1], 1):
        if re.search(r'(\?"?|\)"?)\s*[,;\t|]+\s*"?\w', line):
            yield BadRow(number, "it looks like a question, but stands above the header.")
    # Files that were joined repeat their header.
    for cells in (row for row in rows if row.cells != header.cells):
        row = _from_cells(cells, columns)
        if isinstance(row, BadRow) and cells.lines > 1:
            last = row.line + cells.lines - 1
            row = BadRow(row.line, f"a quote carries it on to line {last}, and {row.reason}")
        yield row


def _from_cells(row: Cells, columns: list[str | None]) -> Row | BadRow:
    if row.fault:
        return BadRow(row.line, row.fault)
    if len(row.cells) > len(columns):
        counts = f"it has {len(row.cells)} cells where the header has {len(columns)}"
        return BadRow(row.line, f"{counts}. Put quotes around a cell that holds the separator")
    cells = zip(columns, row.cells, strict=False)
    return _row(row.line, {column: cell for column, cell in cells if column})


def _json_entries(text: str, path: Path) -> Iterable[tuple[int, object]]:
    """The entries of a list, of {"questions": list}, or of JSON Lines, each with its line."""
    lines = [(n, line) for n, raw in enumerate(text.split("\n"), 1) if (line := raw.strip())]
    lines = [(number, line) for number, line in lines if not line.startswith(("#", "//"))]
    first = lines[0][1] if lines else ""
    is_list = re.match(r"\s*\[\s*[{\]]", text)
    if is_list or (first.startswith("{") and not first.endswith(("}", "},"))):
        try:
            return _listed(parse_json(text, path), text)
        except FileError:
            # It may yet be JSON Lines whose first line is damaged, or several indented objects.
            if entries := _run_of_values(text, 0):
                return entries
            if is_list or not any(line[0] + line[-1] == "{}" for _, line in lines[1:2]):
                raise
    entries = [(number, _json_line(number, line)) for number, line in lines]
    return _listed(entries[0][1], text) if len(entries) == 1 else entries


def _json_line(number: int, line: str) -> object:
    try:
        return parse_json(line.removesuffix(",").lstrip("\ufeff"), "")
    except FileError as error:
        return BadRow(number, str(error).strip(":. "))


def _listed(document: object, text: str) -> list[tuple[int, object]]:
    if isinstance(document, dict) and isinstance(document.get("questions"), list):
        return list(enumerate(document["questions"], 1))
    if not isinstance(document, list):
        return [(1 + text.count("\n", 0, len(text) - len(text.lstrip())), document)]
    if "\n" in text.strip():
        return _run_of_values(text.rstrip()[:-1], text.index("[") + 1)
    return list(enumerate(document, 1))


def _run_of_values(text: str, at: int) -> list[tuple[int, object]]:
    """JSON values one after another, with the line on which each begins; none if one is bad."""
    found: list[tuple[int, object]] = []
    decoder, line, counted = json.JSONDecoder(), 1, 0
    while (gap := _GAP.match(text, at)) and gap.end() < len(text):
        line, counted = line + text.count("\n", counted, gap.end()), gap.end()
        try:
            value, at = decoder.raw_decode(text, gap.end())
        except (ValueError, RecursionError):
            return []
        found.append((line, value))
    return found


def _from_json(line: int, entry: object) -> Row | BadRow:
    if not isinstance(entry, dict):
        return BadRow(line, f'expected {{"question": ..., "house": ...}}, not {shown(entry)}')
    if fault := _heading_fault(entry):
        return BadRow(line, fault)
    values = {column: value for key, value in entry.items() if (column := _column(key))}
    if values.get("question") and isinstance(values.get("program"), list):
        # The release's own programs are lists of its functions. Its questions say the same.
        del values["program"]
    if isinstance(listed := values.get("answer"), list) and all(
        type(entry) is str for entry in listed
    ):
        values["answer"] = ", ".join(listed) or "nothing"
    if isinstance(values.get("start"), list):
        values["start"] = " ".join(map(str, values["start"]))
    if isinstance(values.get("choices"), list):
        values["choices"] = repr([str(as_answer(each)) for each in values["choices"]])
    cells = {}
    for column, value in values.items():
        if isinstance(value, list | dict):
            return BadRow(line, f'"{column}" should be text, not {shown(value)}')
        # pandas writes an empty cell as NaN, and a count beside one as 3.0.
        if value is not None and value == value:
            whole = isinstance(value, float) and value.is_integer()
            # JSON can spell half of a surrogate pair, which nothing can print.
            cells[column] = (
                str(int(value) if whole else value).encode(errors="replace").decode().strip()
            )
    return _row(line, cells)


def _row(line: int, cells: dict[str, str]) -> Row | BadRow:
    # No-break spaces and full-width letters become plain ones, except in a file's name.
    house = cells.get("house")
    question, program, _, answer, kind, split, start, listed = (
        unicodedata.normalize("NFKC", cells.get(column, "")) or None for column in COLUMNS
    )
    split = split and split.lower()
    if not (question or program):
        return BadRow(line, "it has neither a question nor a program")
    if not house:
        return BadRow(line, "it names no house")
    choices = listed_choices(listed or "")
    if listed and not choices:
        return BadRow(line, 'its choices should be two or more, as in "red | blue"')
    if choices:
        return _with_choices(
            Row(line, question, program, house, answer, kind, split, start, choices)
        )
    meaning = _YES_NO.get(answer.lower().rstrip(".!"), answer) if answer else None
    return Row(line, question, program, house, meaning, kind, split, start)


def _with_choices(row: Row) -> Row | BadRow:
    """The answer is one of the choices, or its letter."""
    if row.answer is None:
        return row
    known = dict(zip(ascii_uppercase.lower(), row.choices, strict=False))
    known |= {choice.lower(): choice for choice in row.choices}
    if (answer := known.get(str(row.answer).lower())) is None:
        return BadRow(row.line, f"its answer, {shown(row.answer)}, is none of its choices")
    return evolve(row, answer=answer)


def _beside(house: str, folder: Path) -> str:
    """A relative path as seen from the question file, if a file is there."""
    for written in (house, house.replace("\\", "/")):
        files = written, written.rpartition("#")[0].strip()
        if any(file and os.path.exists(folder / file) for file in files):
            return str(folder / written)
    return house
