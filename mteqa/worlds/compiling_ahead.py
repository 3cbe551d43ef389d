"""Compiling the kernels of a first answer side by side.

Numba compiles one function at a time in a process, as each is first called. So when a process
finds that a kernel is not on disk yet, it starts a helper on each spare core. The helpers work
through `first_kernels.jsonl` from its end, while the process itself meets the kernels from the
start, and finds the later ones ready.

The list only saves time: a kernel that is missing from it, or is listed with other types, is
compiled when it is called. `python tools/first_kernels.py` writes it anew.
"""

from __future__ import annotations

import atexit
import gc
import json
import os
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TypedDict

from numba import types

LIST = Path(__file__).with_name("first_kernels.jsonl")
_MOST_HELPERS = 7


class Entry(TypedDict):
    kernel: str
    """As "module:function"."""
    arguments: list[Any]
    """Their types, as `described` gives them."""


@cache
def listed() -> list[Entry]:
    return [json.loads(line) for line in LIST.read_text("utf-8").splitlines()]


def described(kind: Any) -> Any:
    """A Numba type as JSON: "int64", "float32[2]" for an array with two axes, a list for a tuple,
    and {"module:Class": fields} for a named tuple."""
    if isinstance(kind, types.BaseNamedTuple):
        name = f"{kind.instance_class.__module__}:{kind.instance_class.__name__}"
        return {name: [described(field) for field in kind]}
    if isinstance(kind, types.BaseTuple):
        return [described(member) for member in kind]
    return f"{kind.dtype}[{kind.ndim}]" if isinstance(kind, types.Array) else str(kind)


def numba_type(description: Any) -> Any:
    """The type that `described` describes. Arrays are taken to be contiguous."""
    if isinstance(description, dict):
        ((name, fields),) = description.items()
        return types.BaseTuple.from_types(list(map(numba_type, fields)), resolve_name(name))
    if isinstance(description, list):
        return types.BaseTuple.from_types(list(map(numba_type, description)))
    name, _, axes = description.rstrip("]").partition("[")
    scalar = getattr(types, "boolean" if name == "bool" else name)
    return types.Array(scalar, int(axes), "C") if axes else scalar


_helpers: list[subprocess.Popen[bytes]] = []


def start_helpers(missing: str, cores: int) -> None:
    """Starts them once, if the `missing` kernel is on the list. They compile only for the modules
    that this process has imported, so the oracle's first answer does not pay for the mapper's."""
    names = [entry["kernel"] for entry in listed()]
    if _helpers or missing not in names:
        return
    later = range(len(names) - 1, names.index(missing), -1)
    wanted = [str(line) for line in later if names[line].partition(":")[0] in sys.modules]
    count = min(cores - 1, _MOST_HELPERS, len(wanted))
    environment = {**os.environ, "MTEQA_THREADS": "1", "PYTHONPATH": os.pathsep.join(sys.path)}
    for helper in range(count):
        with suppress(OSError):
            _helpers.append(
                subprocess.Popen(
                    [sys.executable, "-P", "-m", __name__, *wanted[helper::count]],
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                )
            )


@atexit.register
def _stop_helpers() -> None:
    for helper in _helpers:
        helper.terminate()
        helper.wait()


def compile_listed(entry: Entry) -> None:
    resolve_name(entry["kernel"]).compile(tuple(map(numba_type, entry["arguments"])))


if __name__ == "__main__":
    gc.disable()
    for line in sys.argv[1:]:
        compile_listed(listed()[int(line)])
