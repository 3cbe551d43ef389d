"""Reading the rows of CSV and TSV as spreadsheets and people write them."""

from __future__ import annotations

import csv
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from attrs import frozen

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 100
"""Lines of titles and notes that may stand above the header."""
_LONGEST_ROW = 1_000
"""Lines that one quoted cell may run over."""


@frozen
class Cells:
    line: int
    """Where the row begins, from 1."""
    cells: tuple[str, ...]
    """Stripped, and without the blank ones at the end."""
    fault: str | None = None
    """Why the line could not be split."""
    lines: int = 1
    """How many lines it runs over."""


def read_table(text: str, score: Callable[[Sequence[str]], int]) -> Iterator[Cells]:
    """The header, then every row below it that is not blank.

    The header is the first row that `score` rates highest, under whichever delimiter does that.
    So a title, or Excel's "sep=;" line, needs no rule of its own. Nothing comes if all score 0.
    """
    lines = text.split("\n")
    best, start, delimiter = 0, 0, ","
    for at, line in enumerate(lines[:_HEADER_WITHIN]):
        for each in _DELIMITERS:
            if (rating := score(_one_line(line, each) or ())) > best:
                best, start, delimiter = rating, at, each
    return _rows(lines, start, delimiter) if best else iter(())


def _trimmed(cells: list[str]) -> tuple[str, ...]:
    kept = [cell.strip() for cell in cells]
    while kept and not kept[-1]:
        kept.pop()
    return tuple(kept)


def _one_line(line: str, delimiter: str) -> tuple[str, ...] | None:
    try:
        return _trimmed(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)))
    except csv.Error:
        return None


def _rows(lines: list[str], at: int, delimiter: str) -> Iterator[Cells]:
    """A reader for each row, so that a stray quote costs its own line and not those after it."""
    while at < len(lines):
        rest = islice((f"{lines[index]}\n" for index in range(at, len(lines))), _LONGEST_ROW)
        reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            row = Cells(at + 1, _trimmed(next(reader)), lines=reader.line_num)
        except csv.Error:
            row = _loosely(at + 1, lines[at], delimiter)
        if row.cells or row.fault:
            yield row
        at += row.lines


def _loosely(number: int, line: str, delimiter: str) -> Cells:
    """Strict CSV refuses even a space after a closing quote."""
    if line.count('"') % 2:
        return Cells(number, (), "a quote is opened and not closed")
    if (cells := _one_line(line, delimiter)) is None:
        return Cells(number, (), f"a cell is over {csv.field_size_limit():,} characters long")
    return Cells(number, cells)
