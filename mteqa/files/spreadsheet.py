"""Writing CSV that a spreadsheet opens as UTF-8, and in which no text becomes a formula."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from mteqa.files.atomic import replacing

_FORMULA_MARKS = (*"=+-@", *"\uff1d\uff0b\uff0d\uff20")


def write_csv(path: Path, rows: Iterable[Sequence[object]]) -> None:
    text = io.StringIO()
    # All text is quoted, or a spreadsheet that splits at semicolons would find cells within it.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_inert, row) for row in rows)
    with replacing(path) as stream:
        stream.write(text.getvalue().encode("utf-8-sig", "backslashreplace"))


def _inert(cell: object) -> object:
    cell = ", ".join(map(str, cell)) if isinstance(cell, list) else cell
    if not isinstance(cell, str):
        return cell
    risky = cell.lstrip().startswith(_FORMULA_MARKS) or cell.startswith(("\t", "\r", "\n"))
    return f"'{cell}" if risky else cell


def write_rows(path: Path, rows: Sequence[Mapping[str, object]]) -> None:
    """The first row's keys are the header."""
    write_csv(path, [list(rows[0]), *(list(row.values()) for row in rows)])
