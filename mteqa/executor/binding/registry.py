"""From what a user types to a module: `oracle:noise=0.3`, `mine.py:Navigator,weights=runs/a`."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Mapping
from contextlib import chdir
from functools import partial, update_wrapper
from pathlib import Path
from typing import Any

from attrs import evolve, field, frozen

from mteqa.dsl.language import Op
from mteqa.errors import BindingError
from mteqa.executor.binding.declaration import Bound, prepare
from mteqa.files.paths import user_path
from mteqa.plugins.options import Factory, instantiate, split_spec, without_options
from mteqa.plugins.resolver import MODULES, Found, names_a_file, resolve


@frozen(eq=False)
class Source:
    """One module, or a family of them, under one name."""

    name: str
    target: Any = field(repr=False)
    digest: str = ""
    """Of the files that it came from, so that a run is not resumed with other code or weights."""
    live: bool = False
    """Whether it was given as an object, of which there is no digest."""
    remake: Callable[[], Source] | None = field(default=None, repr=False)
    """Loads it anew, if it was given by name."""
    _prepared: dict[object, Bound | None] = field(factory=dict, init=False, repr=False)
    known: dict[int, Bound] = field(factory=dict, init=False, repr=False)
    """For `prepare`."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process loads its own if it can, since a module may hold what cannot be sent,
        such as a lock or a GPU's memory. What was prepared is known by identity, and stays here.
        One that `is_portable` is sent, since its copies have something to share."""
        if self.remake is not None and not getattr(self.target, "is_portable", False):
            return self.remake, ()
        return Source, (self.name, self.target, self.digest, self.live)

    def module_for(self, op: Op, slot: str) -> Bound | None:
        family = hasattr(self.target, "module_for")
        key = (op.name, slot) if family else None
        if key not in self._prepared:
            found = self.target.module_for(op, slot) if family else self.target
            self._prepared[key] = None if found is None else prepare(found, self.name, self.known)
        bound = self._prepared[key]
        return bound if bound is not None and bound.fits(op, slot) else None


@frozen
class Registry:
    """Modules by name. A class is called with the options; a function gets them as keywords."""

    entries: Mapping[str, Any] = field(factory=dict)
    weights: Callable[[Path], Any] | None = None
    """Gives what makes the modules in a folder, or a file, that training wrote."""

    def extend(self, entries: Mapping[str, Any]) -> Registry:
        for name in entries.keys() & self.entries.keys():
            raise BindingError(f'There is a module "{name}" already; use another name.')
        return evolve(self, entries={**self.entries, **entries})

    def load(self, spec: object, folder: Path = Path()) -> Source:
        """`spec` is text, or a module itself. A relative file is looked for in `folder`."""
        if not isinstance(spec, str):
            name = getattr(spec, "__name__", type(spec).__name__)
            return Source(name, instantiate(spec, {}, name), live=True)
        spec = spec.strip()
        found = self._find(spec, folder)
        made = _with_executors_options(found, spec)
        digest = str(getattr(made, "digest", "")) + found.digest
        name = without_options(spec, getattr(made, "incidental_options", ["concurrency"]))
        return Source(name, made, digest, remake=partial(self._load_from, Path.cwd(), spec, folder))

    def _load_from(self, working_folder: Path, spec: str, folder: Path) -> Source:
        with chdir(working_folder):
            return self.load(spec, folder)

    def _find(self, spec: str, folder: Path) -> Found:
        if self.weights is not None and not names_a_file(spec):
            name, options = split_spec(spec)
            if name.lower().replace("_", "-") not in self.entries and names_a_path(name, folder):
                return Found(self.weights(folder / user_path(name)), options)
        return resolve(spec, MODULES, self.entries, folder)


def names_a_path(name: str, folder: Path = Path()) -> bool:
    is_folder = bool(name) and os.path.isdir(folder / name)
    return "/" in name or name.endswith(".safetensors") or is_folder


def _with_executors_options(found: Found, spec: str) -> Any:
    """Any parser has the option `retries`, and any module `concurrency`. The executor reads these,
    and the module need not."""
    target, options = found.target, dict(found.options)
    given = [name for name in ("retries", "concurrency") if name in options]
    taken: dict[str, Any] = {name: options.pop(name) for name in given if not _takes(target, name)}
    made = instantiate(target, options, spec)
    if taken:
        made = update_wrapper(partial(target), target) if made is target else made
        vars(made).update(taken)
    return made


def _takes(target: Any, parameter: str) -> bool:
    if isinstance(target, Factory):
        return target.takes_any_option
    return callable(target) and parameter in inspect.signature(target).parameters
