"""Turning a file's mapping into an attrs class with cattrs, with errors that name the line.

    @frozen
    class Plan:
        steps: Count
        learning_rate: float = 4e-4    # also found as "Learning Rate" or "learning-rate"

    plan = structure(read_yaml(path), Plan, Where(path, "the plan"))

A field of the type `Annotated[X, "words"]` is said to take those words when it is wrong. A class
may have `aliases`, which maps other keys to its own.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from types import UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

import attrs
from attrs import field, frozen
from cattrs import ClassValidationError, Converter

from mteqa.errors import FileError, InputError, did_you_mean
from mteqa.files.values import as_number, fold_key, shown

T = TypeVar("T")

Count = Annotated[int, "a whole number, at least 1"]
Share = Annotated[float, "from 0 to 1"]
Positive = Annotated[float, "a number above 0"]


@frozen
class Where:
    """The place of a mapping in a file, for errors about it."""

    file: object = ""
    what: str = ""
    """What the mapping describes, as in "room 2"."""
    error_type: type[InputError] = FileError
    line: int | None = None
    lines: Mapping[str, int] = field(factory=dict)
    written: Mapping[str, Any] = field(factory=dict)

    def error(self, message: str, key: str = "") -> InputError:
        """An error at the line of `key`, or else of the mapping, for the caller to raise."""
        line = self.lines.get(key, self.line)
        return self.error_type(f"{self.file}{f':{line}' if line else ''}: {self.what}: {message}")

    def wrong(self, key: str, expected: str) -> InputError:
        return self.error(f'"{key}" should be {expected}, not {shown(self.written.get(key))}.', key)

    def inside(self, what: str, key: str = "") -> Where:
        """The place of a mapping that this one holds under `key`."""
        return Where(self.file, what, self.error_type, self.lines.get(key))

    def each(self, entries: Sequence[object], cls: type[T], noun: str, key: str = "") -> list[T]:
        """The entries of a list in this mapping, each known by its number from 1."""
        numbered = enumerate(entries, 1)
        return [
            structure(entry, cls, self.inside(f"{noun} {number}", key))
            for number, entry in numbered
        ]


@frozen
class Entry:
    """The base of a class that remembers where it was written, for errors that are found later."""

    where: Where = field(factory=Where, kw_only=True, eq=False, repr=False)


def structure(value: object, cls: type[T], where: Where) -> T:
    """Makes an instance of `cls` from a mapping of its keys. A blank value counts as absent."""
    where = _keyed(value, cls, where)
    given = _by_field(cls, where.written)
    try:
        return _CONVERTER.structure(given | {"where": where}, cls)
    except ClassValidationError as failures:
        [(_, note), *_], _ = failures.group_exceptions()
    key = note.name.removesuffix("_")
    if key not in where.written:
        raise where.error(f'"{key}" is missing.')
    raise where.error(f'"{key}" should be {_complaint(note.type, where.written[key])}', key)


def _by_field(cls: Any, written: Mapping[str, Any]) -> dict[str, Any]:
    known = _fields(cls)
    return {known[key].name: value for key, value in written.items()}


@cache
def _fields(cls: Any) -> dict[str, attrs.Attribute[Any]]:
    """By key. A field named "in_" has the key "in"."""
    fields = attrs.fields(attrs.resolve_types(cls))
    return {each.name.removesuffix("_"): each for each in fields if each.name != "where"}


def _keyed(value: object, cls: type, where: Where) -> Where:
    """The place again, with the mapping's values and lines under the class's own keys."""
    known = _fields(cls)
    lines: dict[str, int] = {}
    written: dict[str, Any] = {}
    line, typed_lines = getattr(value, "line", where.line), getattr(value, "lines", {})
    where = Where(where.file, where.what, where.error_type, line, lines, written)
    if not isinstance(value, Mapping):
        raise where.error(f'expected "key: value" pairs ({", ".join(known)}), not {shown(value)}.')
    spellings = {key: key for key in known} | getattr(cls, "aliases", {})
    for typed, entry in value.items():
        key = spellings.get(typed) or _option(typed, spellings)
        key = key and spellings[key]
        if typed in typed_lines:
            lines[key or typed] = typed_lines[typed]
        if key is None:
            lacks_space = ":" in str(typed)
            hint = " Put a space after the colon." if lacks_space else ""
            hint = hint or did_you_mean(str(typed), spellings)
            keys = f"The keys are {', '.join(known)}."
            raise where.error(f"unknown key {shown(typed)}.{hint} {keys}", typed)
        if key in written:
            raise where.error(f'"{key}" is given twice. Keep one.', key)
        if entry is not None and entry != "":
            written[key] = entry
    return where


def _option(typed: object, options: Any) -> Any:
    return next((option for option in options if fold_key(option) == fold_key(typed)), None)


def choice(where: Where, key: str, typed: object, options: Any) -> Any:
    """The option that a word means, where the options are too many for a Literal."""
    if (found := _option(typed, options)) is None:
        raise where.error(f'"{key}" should be {_complaint(Literal[*options], typed)}', key)
    return found


def _complaint(kind: Any, value: object) -> str:
    """The end of the sentence that says what a value should have been."""
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return _complaint(parts[0], value)
    if origin is Literal:
        return f"one of {', '.join(parts)}, not {shown(value)}.{did_you_mean(str(value), parts)}"
    if origin is tuple and Ellipsis not in parts:
        return f"a list of {len(parts)}, not {shown(value)}."
    expected = parts[1] if origin is Annotated else _EXPECTED.get(origin or kind, "a list")
    return f"{expected}, not {shown(value)}."


def _number(is_allowed: Callable[[float], bool], whole: bool = False) -> Callable[..., float]:
    def convert(value: Any, _: Any) -> float:
        number = as_number(value)
        if number is None or not is_allowed(number) or (whole and not number.is_integer()):
            raise ValueError(value)
        return (value if isinstance(value, int) else int(number)) if whole else number

    return convert


def _text(value: Any, _: Any) -> str:
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise ValueError(value)
    return str(value).strip()


def _is_literal(kind: Any) -> bool:
    origin: Any = get_origin(kind)
    return origin is Literal


def _literal(value: Any, kind: Any) -> Any:
    if (found := _option(value, get_args(kind))) is None:
        raise ValueError(value)
    return found


def _container(kind: Any) -> Callable[..., Any]:
    """cattrs would take any iterable for a list, and so would read "abc" as three entries."""
    convert, written_as = _PLAIN.get_structure_hook(kind), _WRITTEN_AS[get_origin(kind)]

    def checked(value: Any, _: Any) -> Any:
        if not isinstance(value, written_as):
            raise ValueError(value)
        return convert(value, kind)

    return checked


_FLAGS = {"true": True, "yes": True, "false": False, "no": False}
_EXPECTED: dict[Any, str] = {
    float: "a finite number, such as 1.5",
    int: "a whole number",
    bool: "true or false",
    str: "text",
    list: 'a list, with "- " before each entry',
    dict: 'lines of "key: value"',
}

_HOOKS: dict[Any, Callable[..., Any]] = {
    float: _number(lambda _: True),
    int: _number(lambda _: True, whole=True),
    Count: _number(lambda number: number >= 1, whole=True),
    Share: _number(lambda number: 0 <= number <= 1),
    Positive: _number(lambda number: number > 0),
    bool: lambda value, _: value if isinstance(value, bool) else _FLAGS[fold_key(value)],
    str: _text,
    Where: lambda value, _: value,
}
_WRITTEN_AS: dict[Any, type] = {list: list, tuple: list, dict: dict}

_PLAIN = Converter(detailed_validation=False)
for _class in float, int, bool, str, Where:  # cattrs looks classes up before anything else.
    _PLAIN.register_structure_hook(_class, _HOOKS[_class])
_PLAIN.register_structure_hook_factory(_HOOKS.__contains__, lambda kind: _HOOKS[kind])
_PLAIN.register_structure_hook_func(_is_literal, _literal)

_CONVERTER = _PLAIN.copy(detailed_validation=True)
_CONVERTER.register_structure_hook_factory(lambda kind: get_origin(kind) in _WRITTEN_AS, _container)
