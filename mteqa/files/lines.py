"""Reading the lines of a big, possibly gzipped, file in any order.

gzip cannot seek, so lines are kept as they go by, each compressed on its own, in a nameless
temporary file. A file is read at most once, and only as far as has been asked for.
"""

from __future__ import annotations

import os
import tempfile
import threading
import weakref
import zlib
from array import array
from functools import lru_cache
from pathlib import Path

from mteqa.errors import FileError
from mteqa.files.text import read_lines, stamp

MAX_TOTAL_CHARACTERS = 16 * 2**30
_IN_MEMORY = 8 * 2**20


class _Index:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.lock = threading.Lock()
        self.kept = tempfile.SpooledTemporaryFile(_IN_MEMORY, buffering=0)  # noqa: SIM115
        weakref.finalize(self, self.kept.close)
        self.restart()

    def restart(self) -> None:
        self.unread = read_lines(self.path)
        self.ends = array("q", [0])
        self.characters = 0

    def reach(self, count: float) -> int:
        """Reads on until `count` lines are kept or the file ends. Returns how many are kept."""
        try:
            while len(self.ends) <= count and (entry := next(self.unread, None)):
                self.keep(entry[1])
        except BaseException:
            # A generator that has raised would pass for the end of the file next time.
            self.restart()
            raise
        return len(self.ends) - 1

    def keep(self, line: str) -> None:
        self.characters += len(line)
        if self.characters > MAX_TOTAL_CHARACTERS:
            limit = f"{MAX_TOTAL_CHARACTERS >> 30} GB, the limit"
            raise FileError(f"{self.path} unpacks to more than {limit}. Split it.")
        packed = memoryview(zlib.compress(line.encode(), 1))
        end = self.kept.seek(self.ends[-1]) + len(packed)
        try:
            while packed:
                packed = packed[self.kept.write(packed) :]
        except OSError as error:
            fix = "Free some space, or set TMPDIR."
            raise FileError(f"{self.path} cannot be indexed: {error.strerror}. {fix}") from None
        self.ends.append(end)

    def line(self, index: int) -> str:
        self.kept.seek(self.ends[index])
        return zlib.decompress(self.kept.read(self.ends[index + 1] - self.ends[index])).decode()


@lru_cache(maxsize=8)
def _index(path: Path, version: object, process: int) -> _Index:
    """A forked process makes its own, as it would otherwise share file positions."""
    return _Index(path)


def line_at(path: Path, index: int) -> str | None:
    """A line, counting from 0 those that are not blank; None past the end."""
    lines = _index(path, stamp(path), os.getpid())
    with lines.lock:
        return lines.line(index) if 0 <= index < lines.reach(index + 1) else None


def count_lines(path: Path) -> int:
    """How many lines are not blank."""
    lines = _index(path, stamp(path), os.getpid())
    with lines.lock:
        return lines.reach(float("inf"))
