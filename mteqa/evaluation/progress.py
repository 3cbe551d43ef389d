"""Progress on standard error: a bar in a terminal, and a line now and then in a log."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")
_FIRST_LINE, _LATER_LINES = 2.0, 5.0
"""Seconds before each."""


def tracked(items: Iterable[T], what: str, total: int, show: bool) -> Iterator[T]:
    if not show:
        return iter(items)
    return (_bar if sys.stderr.isatty() else _lines)(items, what, total)


def _bar(items: Iterable[T], what: str, total: int) -> Iterator[T]:
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    bar = Progress(*columns, console=Console(stderr=True), auto_refresh=False, transient=True)
    with bar:
        task, drawn = bar.add_task(escape(what), total=total), 0.0
        for item in items:
            yield item
            bar.advance(task)
            if time.monotonic() - drawn > 0.1:
                bar.refresh()
                drawn = time.monotonic()


def _lines(items: Iterable[T], what: str, total: int) -> Iterator[T]:
    due = time.monotonic() + _FIRST_LINE
    for done, item in enumerate(items, 1):
        yield item
        if time.monotonic() > due:
            filled = 20 * done // max(total, 1)
            print(f"{what} [{'#' * filled:20}] {done}/{total}", file=sys.stderr, flush=True)
            due = time.monotonic() + _LATER_LINES
