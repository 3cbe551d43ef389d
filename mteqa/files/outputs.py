"""A file that is to be written: refused before the work that fills it, not after."""

from __future__ import annotations

import os
from pathlib import Path

from mteqa.errors import FileError
from mteqa.files.paths import user_path

_ALSO = {".html": ".htm"}


def output(name: str | Path, suffix: str, *inputs: object) -> Path:
    """`inputs` are the names of what is being read, which must not be written over."""
    path = user_path(name)
    if os.path.isdir(path):
        raise FileError(f"{path} is a folder. Name a file, such as {path / f'result{suffix}'}.")
    if path.suffix.lower() not in (suffix, _ALSO.get(suffix)):
        raise FileError(f"{path} should end in {suffix}, which is what will be written.")
    for each in (os.path.expanduser(each) for each in inputs if isinstance(each, str | Path)):
        if os.path.exists(each) and os.path.exists(path) and os.path.samefile(each, path):
            raise FileError(f"{path} is what is being read. Name another file to write.")
        if os.path.realpath(each) == os.path.realpath(path):
            raise FileError(f"{path} is named for two things. Name another file to write.")
    folder = next(parent for parent in path.absolute().parents if os.path.exists(parent))
    if not (os.path.isdir(folder) and os.access(folder, os.W_OK)):
        raise FileError(f"{path} cannot be written: {folder} is not a folder that can be written.")
    return path


def fresh(
    name: str | Path | None, suffix: str, overwrite: bool, *inputs: object, also: str = ""
) -> Path | None:
    """As `output`, for results that must not be replaced unasked. `also` is what else
    --overwrite would do."""
    path = None if name is None else output(name, suffix, *inputs)
    if path is not None and path.exists() and not overwrite:
        raise FileError(f"{path} exists already. Name another file, or add --overwrite{also}.")
    return path
