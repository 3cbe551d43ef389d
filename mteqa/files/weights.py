"""What can be read of a file of weights without torch."""

from __future__ import annotations

import hashlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file

from mteqa.errors import FileError
from mteqa.files.text import missing, parse_json
from mteqa.files.versioned import damaged, require_version


def read_header(path: Path) -> dict[str, Any]:
    if not path.is_file():
        raise missing(path)
    try:
        with safe_open(path, "numpy") as stored:
            header = parse_json((stored.metadata() or {}).get("mteqa", "null"), path)
    except (SafetensorError, OSError) as error:
        raise FileError(f"{path} is cut off, or is not a file of weights ({error}).") from None
    if not (isinstance(header, dict) and "format" in header):
        raise FileError(f"{path} was not written by mteqa: it does not name its format.")
    return header


def read_arrays(
    path: Path, kind: str, version: int
) -> tuple[dict[str, NDArray[Any]], dict[str, Any]]:
    header = require_version(read_header(path), path, kind, version)
    with damaged(path):
        arrays = dict(sorted(load_file(path).items()))
        for name in (name for name, each in arrays.items() if not np.isfinite(each).all()):
            raise ValueError(f"{name} holds a number that is not finite")
    return arrays, header


def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]
