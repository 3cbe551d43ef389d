"""From a folder or a file that training wrote to its modules, by the kind that the file names."""

from __future__ import annotations

from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from mteqa.errors import FileError
from mteqa.files.weights import read_header
from mteqa.plugins.options import Factory, instantiate
from mteqa.plugins.resolver import MODEL_KINDS, built_in, names_a_file, resolve
from mteqa.plugins.scripts import named_by, require_trust
from mteqa.status import status

WEIGHTS = Path(__file__).with_name("shipped")
"""The folder of the weights that come with the package."""


def named_by_weights(path: object, trust: object) -> AbstractContextManager[None]:
    return named_by(path, trust, f"write {path}:trust=true")


def trained(path: Path, loader: str | None = None) -> Factory:
    """What makes the modules at a path from their options. Nothing is read until it does.

    `loader` names a function, as "module:function", to use in place of the kind's `load`. Every
    kind imports torch, which some weights can run without.
    """
    return Factory(partial(_load, path, loader))


def _load(path: Path, loader: str | None, /, trust: bool = False, **options: Any) -> Any:
    file = _main_file(path) if path.is_dir() else path
    with named_by_weights(path, trust), status("Loading weights"):
        load = resolve_name(loader) if loader else _kind_of(file).load
        return instantiate(Factory(partial(load, file)), options, str(path))


def _kind_of(file: Path) -> Any:
    name = _kind_named_by(file)
    if not (name in built_in(MODEL_KINDS.entry_points) or names_a_file(name)):
        require_trust(f'the kind of model "{name}"', "plugin")
    found = resolve(name, MODEL_KINDS)
    return instantiate(found.target, found.options, name)


def _kind_named_by(file: Path) -> str:
    """A built-in kind is named by its format. A user's file of Python is named both from the
    weights' folder and from the root, so that either the folder or the whole project can move."""
    header = read_header(file)
    names = header.get("kind") or [str(header["format"]).removeprefix("mteqa-")]
    nearby = (f"{file.parent / name}" for name in map(str, names) if names_a_file(name))
    return next((each for each in nearby if Path(each.rpartition(":")[0]).is_file()), names[-1])


def _main_file(folder: Path) -> Path:
    """Training names its last weights after their format, as in mapper.safetensors."""
    for name in "weights", *built_in(MODEL_KINDS.entry_points):
        if (file := folder / f"{name}.safetensors").is_file():
            return file
    fix = "Name a folder that mteqa train wrote; if that was cut short, run it again."
    raise FileError(f"{folder} has no trained weights, such as agent.safetensors. {fix}")
