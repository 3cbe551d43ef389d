"""The header that every stored JSON file starts with: what it is, and in which version."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from mteqa.errors import FileError
from mteqa.files.text import parse_json, read_text

_SIGNS = ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError, ValueError


def versioned(kind: str, version: int, content: dict[str, Any]) -> dict[str, Any]:
    return {"format": kind, "version": version, **content}


def read_versioned(path: Path, kind: str, version: int) -> dict[str, Any]:
    return require_version(parse_json(read_text(path), path), path, kind, version)


def require_version(document: Any, path: Path, kind: str, version: int) -> dict[str, Any]:
    """`version` is the latest that can be read. The caller upgrades any earlier one."""
    if not isinstance(document, dict) or document.get("format") != kind:
        raise FileError(f'{path} was not written by mteqa: it lacks "format": "{kind}".')
    if document.get("version") not in range(1, version + 1):
        found = f"{path} is in version {document.get('version')} of its format"
        raise FileError(f"{found}, and this release reads up to version {version}. Upgrade mteqa.")
    return document


@contextmanager
def damaged(path: object, fix: str = "") -> Iterator[None]:
    """Around the taking apart of what was stored, which may since have been edited. With no
    `path` nothing was stored, and an error is a bug."""
    try:
        yield
    except _SIGNS as error:
        if not path:
            raise
        cause = f"it lacks {error}" if isinstance(error, KeyError) else " ".join(str(error).split())
        raise FileError(f"{path} is damaged, or was edited: {cause:.200}. {fix}".strip()) from None
