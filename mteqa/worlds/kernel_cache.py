"""A disk cache for compiled functions that notices a change in anything that they are built from.

Numba copies into a kernel the functions that it calls and the constants that it reads, but its own
cache looks only at the file that defines the kernel. Here a kernel's files are named by a
fingerprint of all of those, so code that was compiled from other sources is never even opened.
"""

from __future__ import annotations

import hashlib
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba import types
from numba.core import caching
from numba.core.runtime import rtsys


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """The cache of one kernel. It is opened at the first call, when the kernel's module has
    defined every name that the kernel uses."""

    def __init__(self, kernel: Any) -> None:
        self._kernel = kernel
        self.name = f"{kernel.py_func.__module__}:{kernel.py_func.__name__}"

    @cached_property
    def _files(self) -> Any:
        try:
            return _Files(self._kernel)
        except RuntimeError:  # Neither the package's folder nor the user's can be written.
            return caching.NullCache()

    @property
    def cache_path(self) -> Any:
        return self._files.cache_path

    def load_overload(self, signature: Any, context: Any) -> Any:
        return self._files.load_overload(signature, context)

    def save_overload(self, signature: Any, result: Any) -> None:
        self._files.save_overload(signature, result)

    def flush(self) -> None:
        self._files.flush()


class _Files(caching.FunctionCache):  # type: ignore[misc]
    """Numba's own cache, in files whose names end in the kernel's fingerprint."""

    def __init__(self, kernel: Any) -> None:
        super().__init__(kernel.py_func)
        # Numba's name has the form "search.next_goal-83.py311", where 83 is a line number.
        function, _, place = self._impl.filename_base.rpartition("-")
        self._stem = f"{function}-{place.partition('.')[2]}-"
        self._base = self._stem + fingerprint(kernel)
        # The name already stands for the sources, so the index needs no stamp of its own.
        self._cache_file = caching.IndexDataCacheFile(self.cache_path, self._base, None)

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first import all that it can compile, and SciPy's linear algebra with it,
        which takes a sixth of a warm answer. Compiled code needs only its memory manager."""
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)

    def save_overload(self, signature: Any, result: Any) -> None:
        """Saves the compiled code, and deletes what was compiled from earlier sources."""
        super().save_overload(signature, result)
        for path in Path(self.cache_path).glob(f"{self._stem}*.nb[ic]"):
            if not path.name.startswith(self._base):
                with suppress(OSError):
                    path.unlink()

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        """Numba would not notice that the fields of a named tuple have changed places."""
        return super()._index_key(signature, codegen), _field_names(signature)


def _field_names(arguments: Any) -> tuple[Any, ...]:
    """The names of the fields of each named tuple among some Numba types, at any depth."""
    tuples = (kind for kind in arguments if isinstance(kind, types.BaseTuple))
    return tuple((getattr(kind, "fields", ()), _field_names(kind)) for kind in tuples)


_COMPILED: set[Callable[..., Any]] = set()
"""The Python functions that kernels and their parts are made from."""


def note_source(function: Callable[..., Any]) -> None:
    """Hashes a function's file at import, since it may be replaced before the first call."""
    _COMPILED.add(function)
    source_digest(function.__module__)


@cache
def source_digest(module: str) -> str:
    """The hash of a module's file, as it was when it was first asked for."""
    try:
        return hashlib.sha256(Path(sys.modules[module].__file__ or "").read_bytes()).hexdigest()
    except (KeyError, AttributeError, OSError):
        return ""


def fingerprint(kernel: Any) -> str:
    """A hash of the source files and the constants that a kernel is compiled from."""
    package = kernel.py_func.__module__.partition(".")[0]
    parts = _ingredients(kernel, package, names=(), visited=set())
    options = source_digest("mteqa.worlds.compiled")
    return hashlib.sha256("\n".join([options, *parts]).encode()).hexdigest()[:16]


def _ingredients(
    value: Any, package: str, names: tuple[str, ...], visited: set[object]
) -> Iterator[str]:
    """Describes a value that compiled code refers to, and all that it refers to in turn.

    `names` are those that the referring function uses, which may be attributes of a module. Of
    the code outside `package`, only compiled functions are followed.
    """
    if isinstance(kind := getattr(value, "_numba_type_", None), types.Dispatcher):
        yield repr(sorted(kind.dispatcher.targetoptions.items()))
        yield from _function_ingredients(kind.dispatcher.py_func, package, visited)
    elif isinstance(value, FunctionType) and value in _COMPILED:
        yield from _function_ingredients(value, package, visited)
    elif isinstance(value, ModuleType):
        if value.__name__.partition(".")[0] == package and (value, names) not in visited:
            visited.add((value, names))
            attributes = tuple(vars(value).get(name) for name in names)
            yield from _ingredients(attributes, package, names, visited)
    elif isinstance(value, tuple):
        yield f"{len(value)} values {getattr(value, '_fields', '')}"
        for part in value:
            yield from _ingredients(part, package, names, visited)
    elif isinstance(value, np.ndarray):
        yield f"{value.dtype} {value.shape} {hashlib.sha256(value.tobytes()).hexdigest()}"
    elif isinstance(value, int | float | complex | str | bytes | np.generic | np.dtype | None):
        yield repr(value)
    else:  # A class, or a function that Numba knows by an intrinsic or an overload.
        module = str(getattr(value, "__module__", ""))
        yield f"{module}.{getattr(value, '__name__', type(value).__name__)}"
        if module.partition(".")[0] == package:
            yield source_digest(module)


def _function_ingredients(function: Any, package: str, visited: set[object]) -> Iterator[str]:
    yield f"{function.__module__}.{function.__qualname__}:{function.__code__.co_firstlineno}"
    if function not in visited:
        visited.add(function)
        yield source_digest(function.__module__)
        names = tuple(_names_in(function.__code__))
        used = [function.__globals__.get(name) for name in names]
        enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
        yield from _ingredients((*used, *enclosed, function.__defaults__), package, names, visited)


def _names_in(code: CodeType) -> Iterator[str]:
    """The global names and attributes that some code uses, with those of the code inside it."""
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)
