"""Writing: a file is whole or absent, whenever the process dies."""

from __future__ import annotations

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from mteqa.errors import Unwritable


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream whose bytes become `path` only if the block ends without an error."""
    scratch = path.parent / f".{path.name}.{os.urandom(4).hex()}.part"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with scratch.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        scratch.replace(path)
    except OSError as error:
        raise Unwritable(f"{path} cannot be written: {error.strerror}.") from None
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as stream:
        stream.write(text.encode())


def sweep(folder: Path) -> None:
    """Removes what kills left of files being written. Only for a folder that one has locked."""
    for each in folder.glob(".*.part"):
        each.unlink(missing_ok=True)


@contextmanager
def room_in(place: object) -> Iterator[None]:
    """Names a full disk, where a library does the writing."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        where, fix = error.filename or place, "Make room, and run it again."
        raise Unwritable(f"{where} cannot be written: {error.strerror}. {fix}") from None
