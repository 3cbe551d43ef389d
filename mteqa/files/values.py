"""Single keys and values, as people type them into files."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping


def fold_key(key: object) -> str:
    """What is left of a key when case, spaces, hyphens and underscores are set aside."""
    return re.sub(r"[\s_-]+", "", str(key)).casefold()


def shown(value: object) -> str:
    """A value as an error message quotes it."""
    if isinstance(value, Mapping):
        return "a mapping"
    if isinstance(value, list) and any(isinstance(part, list | Mapping) for part in value):
        return "a nested list"
    text = f'"{value}"' if isinstance(value, str) else "nothing" if value is None else str(value)
    return text if len(text) <= 60 else f"{text[:57]}..."


def as_number(value: object) -> float | None:
    """A finite number, written bare or in quotes; None for anything else."""
    if type(value) is float:  # The usual case, of which a stored house has thousands.
        return value if math.isfinite(value) else None
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        number = float(value.replace("\u2212", "-") if isinstance(value, str) else value)
    except (ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None
