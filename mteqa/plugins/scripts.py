"""A user's file of Python: importing it, and a digest that tells when it has changed."""

from __future__ import annotations

import ast
import hashlib
import importlib.util
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from types import ModuleType
from typing import Any

from mteqa.errors import FAULTS, BindingError, did_you_mean
from mteqa.files.text import missing

_PREFIX = "mteqa_file_"
_UNTRUSTED = ContextVar[tuple[object, str] | None]("untrusted", default=None)


@contextmanager
def named_by(stored: object, trust: object, how: str) -> Iterator[None]:
    """Around the loading of modules that a trace or a file of weights names, and not the user.
    Without `trust`, no file of Python is run, whatever is said further in."""
    token = _UNTRUSTED.set(_UNTRUSTED.get() or (None if trust is True else (stored, how)))
    try:
        yield
    finally:
        _UNTRUSTED.reset(token)


def require_trust(code: str, noun: str) -> None:
    """Refuses to run some code if it is a stored file that asks for it, and not the user."""
    if untrusted := _UNTRUSTED.get():
        stored, how = untrusted
        lead = f"{stored} needs {code}, which is not run unasked."
        raise BindingError(f"{lead} If you trust that {noun}, {how}.")


def sources_of(file: Path) -> list[Path]:
    """A file of Python, and those beside it that it imports, directly or not."""
    found = [file.resolve()]
    for path in found:
        try:
            tree = ast.parse(path.read_bytes())
        except (SyntaxError, OSError, ValueError):
            continue
        for node in ast.walk(tree):
            names = [name.name for name in node.names] if isinstance(node, ast.Import) else []
            names += [node.module or ""] if isinstance(node, ast.ImportFrom) else []
            beside = (found[0].parent.joinpath(*name.split(".")) for name in names if name)
            files = (each for at in beside for each in (at.with_suffix(".py"), at / "__init__.py"))
            found += [each for each in dict.fromkeys(files) if each.is_file() and each not in found]
    return found


def digest_of(paths: list[Path]) -> str:
    """Of those that are files, and of the files directly in those that are folders."""
    listed = (sorted(path.glob("[!.]*")) if os.path.isdir(path) else [path] for path in paths)
    digest = hashlib.sha256()
    files = [each for part in listed for each in part if os.path.isfile(each)]
    for path in files:
        with suppress(OSError), path.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()[:16] if files else ""


def script(path: Path) -> ModuleType:
    if not path.is_file():
        raise missing(path)
    require_trust(f"the Python in {os.path.normpath(path)}", "file")
    return _imported(path, digest_of([path]))


def from_file(path: Path, name: str, noun: str = "module") -> Any:
    loaded = script(path)
    if name and hasattr(loaded, name):
        return getattr(loaded, name)
    own = [
        key
        for key, value in vars(loaded).items()
        if getattr(value, "__module__", None) == loaded.__name__ and not key.startswith("_")
    ]
    offer = f"It defines {', '.join(own)}." if own else f"It defines no {noun}."
    if not name:
        raise BindingError(f"Name a {noun} in the file, as in {path}:{[*own, 'name'][0]}. {offer}")
    raise BindingError(f'{path} has no "{name}".{did_you_mean(name, own)} {offer}')


def _imported(path: Path, digest: str) -> ModuleType:
    """Once for each content, so that two bindings into one file share its objects."""
    place = path.resolve()
    key = _PREFIX + hashlib.sha256(f"{place}{digest}".encode()).hexdigest()[:12]
    if key not in sys.modules:
        spec = importlib.util.spec_from_file_location(key, place)
        assert spec is not None
        loaded = sys.modules[key] = importlib.util.module_from_spec(spec)
        allow_neighbours(place)
        try:
            # Not the loader's own: its cache can miss an edit made within the same second.
            exec(compile(place.read_bytes(), place, "exec", dont_inherit=True), vars(loaded))
        except FAULTS as error:
            del sys.modules[key]
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f", line {frame.lineno}" for frame in frames if frame.filename == str(place)]
            cause = f"{type(error).__name__}: {error}"
            raise BindingError(f"{path}{''.join(lines[-1:])} cannot be loaded: {cause}") from error
    return sys.modules[key]


def imported_files() -> dict[str, Path]:
    """Each that `script` has run in this process, by the name of its module."""
    modules = {name: each for name, each in list(sys.modules.items()) if name.startswith(_PREFIX)}
    paths = {name: Path(module.__file__ or "") for name, module in modules.items()}
    return {name: path for name, path in paths.items() if path.is_file()}


def allow_neighbours(path: Path) -> None:
    """As for a script, the files beside it can be imported."""
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
