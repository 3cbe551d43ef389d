"""From what a user types to a module: `oracle:noise=0.3`, `mine.py:Navigator,weights=runs/a`."""

from __future__ import annotations

import ast
import hashlib
import importlib.util
import inspect
import json
import os
import re
import sys
import traceback
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial, update_wrapper
from pathlib import Path
from types import ModuleType
from typing import Any

from attrs import field, frozen

from mteqa.dsl.language import Op
from mteqa.errors import BindingError, InputError, did_you_mean
from mteqa.executor.module import Bound, prepare
from mteqa.executor.scheduler import FAULTS
from mteqa.files.text import missing

ENTRY_POINTS = "mteqa.modules"
_FROM_FILE = re.compile(r"(?P<file>.+?\.py)(?::(?P<name>[^,:]*))?(?:[,:](?P<options>.*))?", re.S)
_BY_NAME = re.compile(r"(?P<name>[^,:]*)(?:[,:](?P<options>.*))?", re.S)


@frozen(eq=False)
class Source:
    """One module, or a family of them, under one name."""

    name: str
    target: Any = field(repr=False)
    digest: str = ""
    """Of the files that it came from, so that a run is not resumed with other code or weights."""
    live: bool = False
    """Whether it was given as an object, of which there is no digest."""
    _prepared: dict[object, Bound | None] = field(factory=dict, init=False, repr=False)

    def module_for(self, op: Op, slot: str) -> Bound | None:
        family = hasattr(self.target, "module_for")
        key = (op.name, slot) if family else None
        if key not in self._prepared:
            found = self.target.module_for(op, slot) if family else self.target
            self._prepared[key] = None if found is None else prepare(found, self.name)
        bound = self._prepared[key]
        return bound if bound is not None and bound.fits(op, slot) else None


@frozen
class Registry:
    """Modules by name. A class is called with the options; a function gets them as keywords."""

    entries: Mapping[str, Any] = field(factory=dict)
    weights: Callable[[Path], Any] | None = None
    """Gives the class of the modules in a folder, or a file, that training wrote."""

    def extend(self, entries: Mapping[str, Any]) -> Registry:
        for name in entries.keys() & self.entries.keys():
            raise BindingError(f'There is a module "{name}" already; use another name.')
        return Registry({**self.entries, **entries}, self.weights)

    def load(self, spec: object, folder: Path = Path()) -> Source:
        """`spec` is text, or a module itself. A relative file is looked for in `folder`."""
        if not isinstance(spec, str):
            name = getattr(spec, "__name__", type(spec).__name__)
            return Source(name, _built(spec, {}, name), live=True)
        spec, files = spec.strip(), []
        if found := _FROM_FILE.fullmatch(spec):
            path = folder / Path(found["file"]).expanduser()
            target, files = from_file(path, (found["name"] or "").strip()), _sources_of(path)
        else:
            found = _BY_NAME.fullmatch(spec)
            assert found is not None
            target = self._by_name(found["name"].strip(), folder)
        options = _options(found["options"], spec)
        built = _built(target, options, spec)
        files += [Path(each) for each in options.values() if isinstance(each, str) and each]
        return Source(spec, built, str(getattr(built, "digest", "")) + _digest(files))

    def _by_name(self, name: str, folder: Path) -> Any:
        for spelling in name, name.lower().replace("_", "-"):
            if spelling in self.entries:
                return self.entries[spelling]
        if self.weights is not None and names_a_path(name, folder):
            return self.weights(folder / Path(name).expanduser())
        from importlib.metadata import entry_points

        plugins = entry_points(group=ENTRY_POINTS)
        if name not in plugins.names:
            known = sorted({*self.entries, *plugins.names})
            raise BindingError(
                f'There is no module "{name}".{did_you_mean(name, known)}\n'
                f"The modules are {', '.join(known)}; or name your own, as in mine.py:Navigator."
            )
        try:
            return plugins[name].load()
        except FAULTS as error:
            raise BindingError(f'The plugin "{name}" cannot be loaded: {error!r}') from error


def names_a_path(name: str, folder: Path = Path()) -> bool:
    return (
        "/" in name
        or name.endswith(".safetensors")
        or (bool(name) and os.path.isdir(folder / name))
    )


def _options(text: str | None, spec: str) -> dict[str, Any]:
    options = {}
    # A comma starts an option only before a name, so a value may be a list: sizes=[1,2].
    for part in re.split(r",(?=\s*[\w-]+\s*=)", text) if text else ():
        name, equals, value = (each.strip() for each in part.partition("="))
        if not (equals and name and value):
            raise BindingError(f'{spec}: an option is name=value, and "{part}" is not.')
        try:
            plain = {"True": "true", "False": "false", "None": "null"}.get(value, value)
            options[name.replace("-", "_")] = json.loads(
                re.sub(r"^(-?)\.(?=\d)", r"\g<1>0.", plain)
            )
        except ValueError:
            options[name.replace("-", "_")] = value
    return options


def _built(target: Any, options: dict[str, Any], spec: str) -> Any:
    is_class = inspect.isclass(target)
    if options:
        takes = list(inspect.signature(target).parameters.values()) if callable(target) else []
        known = [each.name for each in takes[0 if is_class else 1 :]]
        if not any(each.kind is each.VAR_KEYWORD for each in takes):
            for name in sorted(options.keys() - known):
                offer = f"Its options are {', '.join(known)}." if known else "It takes none."
                raise BindingError(
                    f'{spec}: no option "{name}".{did_you_mean(name, known)} {offer}'
                )
    if not is_class:
        return update_wrapper(partial(target, **options), target) if options else target
    try:
        return target(**options)
    except InputError:
        raise
    except FAULTS as error:
        raise BindingError(f"{spec} cannot be made: {type(error).__name__}: {error}") from error


def _sources_of(script: Path) -> list[Path]:
    """A file of Python, and those beside it that it imports, directly or not."""
    found = [script.resolve()]
    for path in found:
        try:
            tree = ast.parse(path.read_bytes())
        except (SyntaxError, OSError, ValueError):
            continue
        for node in ast.walk(tree):
            names = [each.name for each in node.names] if isinstance(node, ast.Import) else []
            names += [node.module or ""] if isinstance(node, ast.ImportFrom) else []
            beside = (found[0].parent.joinpath(*each.split(".")) for each in names if each)
            files = (each for at in beside for each in (at.with_suffix(".py"), at / "__init__.py"))
            found += [each for each in dict.fromkeys(files) if each.is_file() and each not in found]
    return found


def _digest(paths: list[Path]) -> str:
    """Of those that are files, and of the files directly in those that are folders."""
    listed = (sorted(each.glob("[!.]*")) if os.path.isdir(each) else [each] for each in paths)
    digest, files = (
        hashlib.sha256(),
        [each for part in listed for each in part if os.path.isfile(each)],
    )
    for path in files:
        with suppress(OSError), path.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()[:16] if files else ""


def from_file(path: Path, name: str) -> Any:
    if not path.is_file():
        raise missing(path)
    loaded = _imported(path, _digest([path]))
    if name and hasattr(loaded, name):
        return getattr(loaded, name)
    own = [
        key
        for key, value in vars(loaded).items()
        if getattr(value, "__module__", None) == loaded.__name__ and not key.startswith("_")
    ]
    offer = f"It defines {', '.join(own)}." if own else "It defines no function or class."
    if not name:
        raise BindingError(f"Name a module in the file, as in {path}:{[*own, 'name'][0]}. {offer}")
    raise BindingError(f'{path} has no "{name}".{did_you_mean(name, own)} {offer}')


def _imported(path: Path, digest: str) -> ModuleType:
    """Once for each content, so that two bindings into one file share its objects."""
    place = path.resolve()
    key = "mteqa_file_" + hashlib.sha256(f"{place}{digest}".encode()).hexdigest()[:12]
    if key not in sys.modules:
        spec = importlib.util.spec_from_file_location(key, place)
        assert spec is not None
        loaded = sys.modules[key] = importlib.util.module_from_spec(spec)
        if str(place.parent) not in sys.path:
            sys.path.append(str(place.parent))  # as for a script, its neighbours can be imported
        try:
            # Not the loader's own: its cache can miss an edit made within the same second.
            exec(compile(place.read_bytes(), place, "exec", dont_inherit=True), vars(loaded))
        except FAULTS as error:
            del sys.modules[key]
            frames = traceback.extract_tb(error.__traceback__)
            lines = [f", line {each.lineno}" for each in frames if each.filename == str(place)]
            cause = f"{type(error).__name__}: {error}"
            raise BindingError(f"{path}{''.join(lines[-1:])} cannot be loaded: {cause}") from error
    return sys.modules[key]
