"""A copy of all the plain data in any value, by which it is compared with one from another run."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Set
from typing import Any

import numpy as np

Snapshot = dict[str, Any]
"""Each number, text and array, by its path in the value, such as "['sofa'].center[0]"."""

_ROUNDING = 1e-3
"""A network's floats depend a little on the size of its batch."""


def snapshot(value: Any) -> Snapshot:
    return dict(_leaves(value, "", ()))


def _leaves(value: Any, path: str, within: tuple[int, ...]) -> Iterator[tuple[str, Any]]:
    if value is None or isinstance(value, str | bytes | int | float):
        yield path, value
    elif hasattr(value, "__array__"):
        yield path, np.array(value.detach().cpu().numpy() if hasattr(value, "detach") else value)
    elif id(value) not in within and not callable(value):
        for step, part in _parts(value):
            yield from _leaves(part, path + step, (*within, id(value)))


def _parts(value: Any) -> Iterable[tuple[str, Any]]:
    if isinstance(value, Mapping):
        return ((f"[{key!r}]", part) for key, part in value.items())
    if isinstance(value, Set):
        return ((f"{{{member!r}}}", True) for member in value)
    if isinstance(value, Iterable) and not isinstance(value, Iterator):
        return ((f"[{index}]", part) for index, part in enumerate(value))
    state = value.__getstate__()
    if isinstance(state, dict):
        return ((f".{name}", part) for name, part in state.items())
    return [("", state)]


def first_change(before: Snapshot, after: Snapshot) -> str | None:
    """The path of something that differs."""
    for path in before | after:
        if path not in before or path not in after or not _alike(before[path], after[path]):
            return path
    return None


def _alike(first: Any, second: Any) -> bool:
    a, b = np.asarray(first), np.asarray(second)
    if a.shape == b.shape and a.dtype.kind == b.dtype.kind == "f":
        return bool(np.allclose(a, b, rtol=_ROUNDING, atol=_ROUNDING, equal_nan=True))
    return bool(np.array_equal(a, b))
