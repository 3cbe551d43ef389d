"""What can be read of a file of weights without torch."""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open

from mteqa.errors import FileError
from mteqa.files.text import missing, parse_json
from mteqa.files.versioned import damaged, require_version

Array = TypeVar("Array")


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


def read_weights(
    path: Path,
    kind: str,
    version: int,
    load: Callable[[bytes], dict[str, Array]],
    isfinite: Callable[[Array], Any],
) -> tuple[dict[str, Array], dict[str, Any]]:
    """A file's arrays by name, and its header. The two functions are NumPy's, or torch's."""
    header = require_version(read_header(path), path, kind, version)
    with damaged(path):
        arrays = dict(sorted(load(path.read_bytes()).items()))
        for name, array in arrays.items():
            if not isfinite(array).all():
                raise ValueError(f"{name} holds a number that is not finite")
    return arrays, header


def read_arrays(
    path: Path, kind: str, version: int
) -> tuple[dict[str, NDArray[Any]], dict[str, Any]]:
    return read_weights(path, kind, version, safetensors.numpy.load, np.isfinite)


def digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]
