"""From what a user names as a task to the Task, and to the record by which it is found again."""

from __future__ import annotations

import inspect
import os
from pathlib import Path
from typing import Any

from attrs import evolve, field, frozen

from mteqa.errors import InputError
from mteqa.evaluation.task import Task
from mteqa.plugins.options import instantiate
from mteqa.plugins.resolver import TASKS, Found, resolve

_PATHS = ("data", "houses")
"""The options that may be either a name or a path, and so come as text."""


@frozen(eq=False)
class LoadedTask:
    task: Task
    name: str
    options: dict[str, Any] = field(factory=dict)
    """What it was made with, beside the options in its name. Paths are whole."""
    digest: str = ""
    """Of its code, and of the files that its options name."""
    live: bool = False
    """Whether it was given as an object, and so cannot be found again by its name."""
    data: str = ""
    """Its data as the user named it, or else its own name."""

    def with_task(self, task: Task) -> LoadedTask:
        return evolve(self, task=task)

    def predictions_suffix(self, wanted: object) -> str:
        suffix: str = getattr(self.task, "predictions_suffix", "")
        if wanted and not suffix:
            raise InputError(f"{self.name} has no format of its own for predictions. Use --csv.")
        return suffix


def load_task(spec: object, options: dict[str, Any] | None = None, **offered: Any) -> LoadedTask:
    """`spec` is a name, `file.py:Name`, a Task or its class. The task must take all of `options`.
    Those that are `offered` are given to it if it takes them, and are not recorded."""
    live = not isinstance(spec, str)
    name = getattr(spec, "__name__", type(spec).__name__) if live else str(spec).strip()
    found = Found(spec, {}) if live else resolve(name, TASKS)
    options = {key: value for key, value in (options or {}).items() if value is not None}
    given = found.options | options
    if inspect.isclass(maker := getattr(found.target, "make", found.target)) or inspect.isfunction(
        maker
    ):
        parameters = inspect.signature(maker).parameters
        given = {key: value for key, value in offered.items() if key in parameters} | given
    task = instantiate(found.target, given, name)
    if not isinstance(task, Task):
        lacking = [each for each in ("metrics", "samples", "play") if not hasattr(task, each)]
        fix = "Derive it from mteqa.Task, and give it metrics, samples, episode and score."
        raise InputError(f"{name} is not a task: it lacks {', '.join(lacking) or 'parts'}. {fix}")
    recorded = {key: _recorded(key, value) for key, value in options.items()}
    digest = found._replace(options=found.options | recorded).digest
    return LoadedTask(task, name, recorded, digest, live, str(options.get("data", name)))


def _recorded(key: str, value: Any) -> Any:
    """A path is made whole, so that the task can be opened again from any folder."""
    if isinstance(value, list | tuple):
        return [_recorded(key, each) for each in value]
    if isinstance(value, Path):
        return os.path.abspath(value.expanduser())
    if not isinstance(value, str | int | float):
        return getattr(value, "__name__", type(value).__name__)
    return os.path.abspath(str(value)) if key in _PATHS and os.path.exists(str(value)) else value
