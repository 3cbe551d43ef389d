"""One line at a terminal that says what is being waited for. Logs and pipes get nothing."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")
_WIDTH = 70

_waits: list[str] = []
"""The innermost is the one that shows."""


@contextmanager
def status(text: str) -> Iterator[None]:
    """Shows some text while a block runs, and then wipes it."""
    _waits.append(text)
    _draw()
    try:
        yield
    finally:
        _waits.remove(text)
        _draw()


def counting(items: Sequence[T], what: str) -> Iterator[T]:
    """The same items, with a count of them on the line."""
    for done, item in enumerate(items):
        with status(f"{what}: {done:,} of {len(items):,}"):
            yield item


def _draw() -> None:
    # A progress bar or a notebook has put its own stream in place, and is not to be drawn over.
    stream = sys.__stderr__
    if stream and stream is sys.stderr and stream.isatty():
        text = _waits[-1] if _waits else ""
        print(f"\r{text:{_WIDTH}.{_WIDTH}}\r", end="", file=stream, flush=True)
