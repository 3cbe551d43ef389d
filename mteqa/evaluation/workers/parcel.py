"""Work on its way to another process, and results, warnings and errors on their way back."""

from __future__ import annotations

import os
import pickle
import sys
import traceback
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle

from mteqa.errors import InputError, MteqaError, RunError
from mteqa.evaluation.workers.pool import Work
from mteqa.plugins.scripts import allow_neighbours, imported_files, script
from mteqa.version import __version__


class Unsendable(InputError):
    """Some part of the work, such as a module that holds a lock, cannot leave its process."""


class Parcel(NamedTuple):
    """Work, with all that a new process needs before it can unpickle it."""

    version: str
    folder: str
    scripts: tuple[tuple[str, Path], ...]
    """The user's files of Python, whose classes the work may name, each with its module's name."""
    work: bytes


class Message(NamedTuple):
    """From a worker. Its kind is "result", "warning" or "error"."""

    kind: str
    content: Any


def pack(work: Work) -> Parcel:
    try:
        pickled = cloudpickle.dumps(work)
    except Exception as error:
        raise Unsendable(_cannot_send(error)) from None
    return Parcel(__version__, os.getcwd(), tuple(imported_files().items()), pickled)


def perform(parcel: Parcel, task: bytes) -> Iterator[bytes]:
    """In a worker: does one pickled task, and yields the messages that `receive` reads."""
    with warnings.catch_warnings(record=True) as raised:

        def messages(kind: str, content: Any) -> Iterator[bytes]:
            while raised:
                warning = raised.pop(0)
                yield cloudpickle.dumps(
                    Message("warning", (str(warning.message), warning.category))
                )
            yield cloudpickle.dumps(Message(kind, content))

        try:
            work = _unpack(parcel)
            for result in work(_unpickled(task, parcel)):
                yield from messages("result", result)
        except Exception as error:
            yield from messages("error", _portable(error))


def receive(pickled: bytes, warned: set[str]) -> Iterator[Any]:
    """The result in a message, if it holds one. A warning is passed on unless it is among those
    `warned` of already, since every worker gives the same ones."""
    kind, content = pickle.loads(pickled)
    if kind == "error":
        raise content
    if kind == "result":
        yield content
    elif content[0] not in warned:
        warned.add(content[0])
        warnings.warn(*content, stacklevel=2)  # type: ignore[call-overload]


@lru_cache(1)
def _unpack(parcel: Parcel) -> Work:
    """The last work is kept, so that its networks are not loaded again for each task."""
    if parcel.version != __version__:
        raise RunError(f"A node has mteqa {__version__}, and this machine has {parcel.version}.")
    os.environ["MTEQA_THREADS"] = "1"
    with suppress(OSError):
        os.chdir(parcel.folder)
    try:
        work: Work = _unpickled(parcel.work, parcel)
    except Exception as error:
        raise Unsendable(_cannot_send(error)) from None
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)
    return work


def _unpickled(pickled: bytes, parcel: Parcel) -> Any:
    """Only the files that it names are run. In a notebook, the rest are from earlier work."""
    for module, path in parcel.scripts:
        allow_neighbours(path)
        if module.encode() in pickled:
            script(path)
    return pickle.loads(pickled)


def _cannot_send(error: Exception) -> str:
    return (
        f"A module or an op cannot be sent to another process: {error}. Name it as FILE.py:NAME, "
        "and each worker makes its own."
    )


def _portable(error: Exception) -> Exception:
    """The error itself if it survives pickling, which not every error's arguments do."""
    if not isinstance(error, MteqaError):
        error.add_note("In a worker:\n" + "".join(traceback.format_tb(error.__traceback__)))
    try:
        copy: Exception = pickle.loads(cloudpickle.dumps(error))
    except Exception:
        return (InputError if isinstance(error, InputError) else RunError)(str(error))
    return copy
