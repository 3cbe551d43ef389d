"""From what a user types to a module: `oracle:noise=0.3`, `mine.py:Navigator,weights=runs/a`."""

from __future__ import annotations

import inspect
import json
import os
import re
from collections.abc import Callable, Mapping
from contextlib import chdir
from functools import partial, update_wrapper
from pathlib import Path
from typing import Any

from attrs import field, frozen

from mteqa.dsl.language import Op
from mteqa.errors import BindingError, InputError, did_you_mean
from mteqa.executor.module import Bound, prepare
from mteqa.executor.scheduler import FAULTS
from mteqa.executor.scripts import digest_of, from_file, sources_of
from mteqa.files.paths import user_path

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
    remake: Callable[[], Source] | None = field(default=None, repr=False)
    """Loads it anew, if it was given by name."""
    _prepared: dict[object, Bound | None] = field(factory=dict, init=False, repr=False)
    _known: dict[int, Bound] = field(factory=dict, init=False, repr=False)

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process loads its own if it can, since a module may hold what cannot be sent,
        such as a lock or a GPU's memory. What was prepared is known by identity, and stays here."""
        if self.remake is not None:
            return self.remake, ()
        return Source, (self.name, self.target, self.digest, self.live)

    def module_for(self, op: Op, slot: str) -> Bound | None:
        family = hasattr(self.target, "module_for")
        key = (op.name, slot) if family else None
        if key not in self._prepared:
            found = self.target.module_for(op, slot) if family else self.target
            self._prepared[key] = None if found is None else prepare(found, self.name, self._known)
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
            return Source(name, built(spec, {}, name), live=True)
        spec, files = spec.strip(), []
        if found := _FROM_FILE.fullmatch(spec):
            path = folder / user_path(found["file"])
            target, files = from_file(path, (found["name"] or "").strip()), sources_of(path)
            options = _options(found["options"], spec)
        else:
            name, options = split_spec(spec)
            target = self._by_name(name, folder)
        made = built(target, options, spec)
        files += [Path(each) for each in options.values() if isinstance(each, str) and each]
        digest = str(getattr(made, "digest", "")) + digest_of(files)
        return Source(spec, made, digest, remake=partial(self._load_from, Path.cwd(), spec, folder))

    def _load_from(self, working_folder: Path, spec: str, folder: Path) -> Source:
        with chdir(working_folder):
            return self.load(spec, folder)

    def _by_name(self, name: str, folder: Path) -> Any:
        for spelling in name, name.lower().replace("_", "-"):
            if spelling in self.entries:
                return self.entries[spelling]
        if self.weights is not None and names_a_path(name, folder):
            return self.weights(folder / user_path(name))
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


def split_spec(spec: str) -> tuple[str, dict[str, Any]]:
    found = _BY_NAME.fullmatch(spec)
    assert found is not None
    return found["name"].strip(), _options(found["options"], spec)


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
        except RecursionError:
            raise BindingError(f'The option "{name}" is nested too deeply to read.') from None
    return options


def built(target: Any, options: dict[str, Any], spec: str) -> Any:
    is_class = inspect.isclass(target)
    if (
        "retries" in options
        and callable(target)
        and "retries" not in inspect.signature(target).parameters
    ):
        # A parser's own option, which the executor reads.
        made = built(target, {k: v for k, v in options.items() if k != "retries"}, spec)
        made = update_wrapper(partial(target), target) if made is target else made
        vars(made)["retries"] = options["retries"]
        return made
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
