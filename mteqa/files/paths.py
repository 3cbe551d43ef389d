"""A path as a user wrote it, and the folder of the cache."""

from __future__ import annotations

import os
from pathlib import Path

from mteqa.errors import FileError

_NAME, _WHOLE = 255, 3800
"""Bytes. The second leaves room for the names of files in a folder."""


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("MTEQA_CACHE") or user_cache_path("mteqa"))


def user_path(name: str | os.PathLike[str]) -> Path:
    """With ~ expanded. One that no file could have is refused, as pathlib would raise on it."""
    text = os.fspath(name)
    try:
        raw = os.fsencode(text)
    except UnicodeError:
        raw = b"\0"
    if b"\0" in raw or len(raw) > _WHOLE or max(map(len, raw.split(os.sep.encode()))) > _NAME:
        raise FileError(f"{text[:60]!a} is too long for a path, or has a character that none may.")
    return Path(os.path.expanduser(text))
