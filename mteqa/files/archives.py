"""Reading a zip that a user gave. Nothing is unpacked to disk."""

from __future__ import annotations

import lzma
import zlib
from functools import lru_cache
from pathlib import Path
from zipfile import BadZipFile, ZipFile, ZipInfo

from mteqa.errors import FileError
from mteqa.files.text import printable, stamp

MAX_BYTES, MAX_UNPACKED, MAX_ENTRY, MAX_ENTRIES = 2**30, 2**31, 2**28, 100_000
_DAMAGE = (
    BadZipFile,
    EOFError,
    NotImplementedError,  # What zipfile raises for a kind of compression that it lacks.
    OSError,
    RuntimeError,
    ValueError,
    zlib.error,
    lzma.LZMAError,
)


class Archive:
    """It is checked against the limits when it is opened, from its table of contents alone."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if path.stat().st_size > MAX_BYTES:
            raise FileError(f"{path} is over {MAX_BYTES >> 20:,} MB, the limit.")
        try:
            self._zip = ZipFile(path)
        except _DAMAGE as error:
            cause = error.strerror if isinstance(error, OSError) and error.strerror else None
            cause = cause or "it is not a zip, or it is damaged or cut short"
            raise FileError(f"{path} cannot be read: {cause}.") from None
        listed = self._zip.infolist()
        if len(listed) > MAX_ENTRIES:
            raise FileError(f"{path} has {len(listed):,} entries. The limit is {MAX_ENTRIES:,}.")
        if sum(entry.file_size for entry in listed) > MAX_UNPACKED:
            raise FileError(f"{path} unpacks to more than {MAX_UNPACKED >> 20:,} MB, the limit.")
        self.entries: dict[str, ZipInfo] = {
            each.filename: each for each in listed if not each.is_dir()
        }

    def read(self, name: str, limit: int = MAX_ENTRY) -> bytes:
        if name not in self.entries:
            raise FileError(f"{self.path} has no entry {printable(name)}.")
        if self.entries[name].file_size > limit:
            raise FileError(
                f"{self.path}: {printable(name)} unpacks to more than {limit >> 20} MB, the limit."
            )
        try:
            with self._zip.open(name) as stream:
                # With a size, no more is unpacked than the table of contents admits to.
                return stream.read(self.entries[name].file_size + 1)
        except _DAMAGE as error:
            cause = (
                "has a password"
                if isinstance(error, RuntimeError) and "password" in str(error)
                else "is damaged"
            )
            raise FileError(
                f"{self.path} cannot be read: its entry {printable(name)} {cause}."
            ) from None


def open_archive(path: Path) -> Archive:
    """The last few stay open, until their files change."""
    return _opened(path, stamp(path))


@lru_cache(8)
def _opened(path: Path, _: object) -> Archive:
    return Archive(path)
