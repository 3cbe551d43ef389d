"""The JSON header of a file of weights, which can be read without torch."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open

from mteqa.errors import FileError
from mteqa.files.text import missing, parse_json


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
