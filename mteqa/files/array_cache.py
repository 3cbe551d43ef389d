"""Arrays that are slow to work out, kept in the cache's folder."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

from mteqa.errors import Unwritable
from mteqa.files.atomic import replacing
from mteqa.files.paths import cache_folder
from mteqa.status import status

Arrays = dict[str, NDArray[Any]]


def cached_arrays(kind: str, key: str, make: Callable[[], Arrays]) -> Arrays:
    """What `make` gives, from the cache if it is there. `key` is a hash of all that it depends on.

    A damaged file is made again, and a cache that cannot be written only costs time.
    """
    path = cache_folder() / kind / f"{key}.npz"
    with suppress(OSError, ValueError, EOFError, BadZipFile), np.load(path) as stored:
        return dict(stored)
    with status(f"Making what the cache lacks: {kind}"):
        arrays = make()
    with suppress(Unwritable), replacing(path) as stream:
        np.savez(stream, **arrays)  # type: ignore[arg-type]
    return arrays
