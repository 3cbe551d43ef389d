"""From what a user types to the Python object that it names.

Ops, modules, simulators, tasks and kinds of model are all named in the same ways: by a built-in
name, as `file.py:Name`, or by an installed package's entry point. Options may follow.
"""

from __future__ import annotations

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from mteqa.errors import FAULTS, BindingError, did_you_mean
from mteqa.files.paths import user_path
from mteqa.plugins.options import read_options, split_spec
from mteqa.plugins.scripts import digest_of, from_file, sources_of

_FROM_FILE = re.compile(r"(?P<file>.+?\.py)(?::(?P<name>[^,:]*))?(?:[,:](?P<options>.*))?", re.S)


class Group(NamedTuple):
    """One sort of thing that can be plugged in."""

    noun: str
    entry_points: str
    example: str


LANGUAGES = Group("extension of the language", "mteqa.language", "mine.py")
MODULES = Group("module", "mteqa.modules", "mine.py:Navigator")
SIMULATORS = Group("simulator", "mteqa.simulators", "mine.py:Simulator")
TASKS = Group("task", "mteqa.tasks", "mine.py:Benchmark")
MODEL_KINDS = Group("kind of model", "mteqa.models", "mine.py:Kind")


class Found(NamedTuple):
    target: Any
    options: dict[str, Any]
    files: tuple[Path, ...] = ()
    """The user's files of Python that it came from."""
    version: str = ""
    """That of the installed package that it came from."""

    @property
    def digest(self) -> str:
        """Changes when its code does, or a file that one of its options names."""
        named = [
            Path(option) for option in self.options.values() if isinstance(option, str) and option
        ]
        return digest_of([*self.files, *named])


@cache
def built_in(entry_points: str) -> dict[str, Any]:
    """The package's own plugins of one group. Each task's folder lists its in a plugins.toml."""
    listed: dict[str, Any] = {}
    for path in sorted(Path(__file__).parents[1].glob("*/*/plugins.toml")):
        listed |= tomllib.loads(path.read_text("utf-8")).get(entry_points, {})
    return listed


def installed(group: Group) -> Any:
    """The entry points that other packages have added to a group."""
    from importlib.metadata import entry_points  # It is slow to import.

    return entry_points(group=group.entry_points)


def names_a_file(spec: str) -> bool:
    return _FROM_FILE.fullmatch(spec) is not None


def resolve(spec: str, group: Group, known: Mapping[str, Any] = {}, folder: Path = Path()) -> Found:
    """`known` has more built-in names. A relative file is looked for in `folder`."""
    if match := _FROM_FILE.fullmatch(spec):
        path = folder / user_path(match["file"])
        target = from_file(path, (match["name"] or "").strip(), group.noun)
        return Found(target, read_options(match["options"], spec), tuple(sources_of(path)))
    name, options = split_spec(spec)
    own = built_in(group.entry_points)
    for spelling in name, name.lower().replace("_", "-"):
        if spelling in known:
            return Found(known[spelling], options)
        if spelling in own:
            return Found(resolve_name(own[spelling]), options)
    plugins = installed(group)
    if name not in plugins.names:
        names = sorted({*known, *own, *plugins.names})
        offer = f"Choose from {', '.join(names)}; or name" if names else "Name"
        raise BindingError(
            f'There is no {group.noun} "{name}".{did_you_mean(name, names)}\n'
            f"{offer} your own, as in {group.example}."
        )
    try:
        return Found(plugins[name].load(), options, (), getattr(plugins[name].dist, "version", ""))
    except FAULTS as error:
        raise BindingError(f'The plugin "{name}" cannot be loaded: {error!r}') from error
