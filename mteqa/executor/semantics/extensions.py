"""A language extended from a user's file of Python, or from an installed plugin."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from attrs import evolve

from mteqa.dsl.language import Addition, Language
from mteqa.errors import InputError, SourceError
from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.files.paths import user_path
from mteqa.plugins.resolver import LANGUAGES, resolve
from mteqa.plugins.scripts import digest_of, script, sources_of

LanguageSpec = Language | str | Path | Iterable[str | Path | Addition]


def load_language(extensions: LanguageSpec = ()) -> Language:
    """The built-in language, with every op, attribute and question form that some files or
    plugins define at their top level. Those themselves may be given too."""
    if isinstance(extensions, Language):
        return extensions
    language = LANGUAGE
    for each in dict.fromkeys([extensions] if isinstance(extensions, str | Path) else extensions):
        if isinstance(each, Addition):
            language = language.extend(each)
            continue
        name = str(each).strip()
        found, digest = _loaded(name)
        values = vars(found).values() if isinstance(found, ModuleType) else found
        listed = [values] if isinstance(values, Addition) else values
        own = [value for value in listed if isinstance(value, Addition)]
        if not own:
            raise InputError(f"{name} defines no op, attribute or question form at its top level.")
        try:
            language = language.extend(*{id(value): value for value in own}.values())
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        language = evolve(language, sources=(*language.sources, (name, digest)))
    return language


def _loaded(name: str) -> tuple[Any, str]:
    if name.endswith(".py"):
        path = user_path(name)
        return script(path), digest_of(sources_of(path))
    found = resolve(name, LANGUAGES)
    return found.target, found.version or found.digest


@contextmanager
def made_with(recorded: Sequence[str], language: Language) -> Iterator[None]:
    """Around the reading of stored programs: an error names the extensions that they need."""
    try:
        yield
    except SourceError as error:
        if len(recorded) <= len(language.sources):
            raise
        flags = " ".join(f"--language {shlex.quote(each)}" for each in recorded)
        message = f"{error.message}\nIt was made with {flags}; give that here too."
        raise type(error)(message, error.text, error.span, error.file) from None
