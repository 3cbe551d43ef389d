"""Reading a mapping whose keys are known, with errors that name the file, the line and the fix.

fields = read_fields(read_yaml(path), path, "the recipe", ["steps", "learning_rate"])
fields.integer("steps")                  # required
fields.number("learning_rate", 4e-4)     # also found as "Learning Rate" or "learning-rate"
"""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Mapping
from enum import Enum
from typing import Any, TypeVar

from attrs import frozen

from mteqa.errors import FileError, InputError, did_you_mean

T = TypeVar("T")
Word = TypeVar("Word", bound=str)


class _Required(Enum):
    YES = 0


_REQUIRED = _Required.YES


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
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        number = float(value.replace("\u2212", "-") if isinstance(value, str) else value)
    except (ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


@frozen
class Fields:
    """Values by their known key. One read without a default is required; a blank one is absent."""

    values: Mapping[str, Any]
    file: object
    what: str
    """What the mapping describes, as in "room 2"."""
    line: int | None
    lines: Mapping[str, int]
    error_type: type[InputError]

    def __contains__(self, key: str) -> bool:
        return key in self.values

    def error(self, message: str, key: str = "") -> InputError:
        """An error at the line of `key`, or else of the mapping, for the caller to raise."""
        line = self.lines.get(key, self.line)
        return self.error_type(f"{self.file}{f':{line}' if line else ''}: {self.what}: {message}")

    def wrong(self, key: str, expected: str) -> InputError:
        return self.error(f'"{key}" should be {expected}, not {shown(self.values[key])}.', key)

    def get(self, key: str, default: object = _REQUIRED) -> Any:
        if key not in self and default is _REQUIRED:
            raise self.error(f'"{key}" is missing.')
        return self.values.get(key, default)

    def _absent(self, key: str, default: T | _Required) -> T:
        if isinstance(default, _Required):
            raise self.error(f'"{key}" is missing.')
        return default

    def text(self, key: str, default: T | _Required = _REQUIRED) -> str | T:
        if key not in self:
            return self._absent(key, default)
        value = self.values[key]
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            raise self.wrong(key, "text")
        return str(value).strip()

    def choice(
        self, key: str, options: Collection[Word], default: T | _Required = _REQUIRED
    ) -> Word | T:
        if key not in self:
            return self._absent(key, default)
        value = str(self.text(key, ""))
        for option in options:
            if fold_key(option) == fold_key(value):
                return option
        listed = f"one of {', '.join(options)}, not {shown(value)}"
        raise self.error(f'"{key}" should be {listed}.{did_you_mean(value, options)}', key)

    def number(self, key: str, default: T | _Required = _REQUIRED) -> float | T:
        if key not in self:
            return self._absent(key, default)
        if (number := as_number(self.values[key])) is None:
            raise self.wrong(key, "a finite number, such as 1.5")
        return number

    def integer(self, key: str, default: T | _Required = _REQUIRED) -> int | T:
        if key not in self:
            return self._absent(key, default)
        value = self.values[key]
        if (number := as_number(value)) is None or not number.is_integer():
            raise self.wrong(key, "a whole number")
        return value if isinstance(value, int) else int(number)

    def flag(self, key: str, default: T | _Required = _REQUIRED) -> bool | T:
        if key not in self:
            return self._absent(key, default)
        word = fold_key(self.values[key])
        if word not in ("true", "yes", "false", "no"):
            raise self.wrong(key, "true or false")
        return word in ("true", "yes")

    def numbers(self, key: str, *forms: str) -> tuple[float, ...]:
        """A required list as long as one of `forms`, such as "[x, z]"; any length without them."""
        value = self.get(key)
        parts = [as_number(part) for part in value] if isinstance(value, list) else [None]
        if None in parts or (forms and all(form.count(",") + 1 != len(parts) for form in forms)):
            raise self.wrong(key, f"{' or '.join(forms) or 'a list'} in finite numbers")
        return tuple(part for part in parts if part is not None)

    def entries(self, key: str) -> list[Any]:
        """A list, which is empty if the key is absent."""
        value = self.values.get(key, [])
        if not isinstance(value, list):
            raise self.wrong(key, 'a list, with "- " before each entry')
        return value

    def nested(
        self, value: object, what: str, known: Collection[str], aliases: Mapping[str, str] = {}
    ) -> Fields:
        """The fields of a mapping found in this one."""
        return read_fields(value, self.file, what, known, aliases, self.error_type)


def read_fields(
    value: object,
    file: object,
    what: str,
    known: Collection[str],
    aliases: Mapping[str, str] = {},
    error_type: type[InputError] = FileError,
) -> Fields:
    """Refuses anything but a mapping of `known` keys. `aliases` maps other words to those keys."""
    values: dict[str, Any] = {}
    lines: dict[str, int] = {}
    fields = Fields(values, file, what, getattr(value, "line", None), lines, error_type)
    if not isinstance(value, Mapping):
        raise fields.error(f'expected "key: value" pairs ({", ".join(known)}), not {shown(value)}.')
    spellings = {**{key: key for key in known}, **aliases}
    folded: dict[str, str] = {}
    written_lines: Mapping[str, int] = getattr(value, "lines", {})
    for written, entry in value.items():
        if (key := spellings.get(written)) is None:
            folded = folded or {fold_key(word): key for word, key in spellings.items()}
            key = folded.get(fold_key(written))
        if written in written_lines:
            lines[key or written] = written_lines[written]
        if key is None:
            hint = did_you_mean(str(written), spellings)
            if ":" in str(written):
                hint = " Put a space after the colon."
            keys = f"The keys are {', '.join(known)}."
            raise fields.error(f"unknown key {shown(written)}.{hint} {keys}", written)
        if key in values:
            raise fields.error(f'"{key}" is given twice. Keep one.', key)
        if entry is not None and entry != "":
            values[key] = entry
    return fields
