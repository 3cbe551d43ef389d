"""One writer to a folder at a time. A lock ends with its process, however that ends."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mteqa.errors import FileError, Unwritable

LOCK = ".lock"


@contextmanager
def locked(folder: Path, wait: bool) -> Iterator[None]:
    """Makes the folder if it is absent."""
    from filelock import FileLock, Timeout

    # Workers of a run that was just killed hold its lock for a moment longer.
    lock = FileLock(folder / LOCK, timeout=-1 if wait else 1)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise FileError(f"Another run is writing to {folder}. Choose another folder.") from None
    except FileExistsError:
        raise FileError(f"{folder} is a file; name a folder.") from None
    except OSError as error:
        raise Unwritable(f"{folder} cannot be written: {error.strerror}.") from None
    try:
        yield
    finally:
        lock.release()
