"""The one flat, immutable form that questions, chains and .eqa files all lower to."""

from __future__ import annotations

import re
from functools import cached_property

from attrs import field, frozen

from mteqa.errors import Span

KEYWORDS = ("when", "and", "or", "not", "if", "then", "else", "def", "return")
_VARIABLE = re.compile(r"[^\W\d]\w*")


def is_variable(word: str) -> bool:
    return _VARIABLE.fullmatch(word) is not None and word not in KEYWORDS


@frozen
class Ref:
    """The value of an earlier instruction."""

    index: int
    span: Span | None = field(default=None, eq=False, repr=False)


@frozen
class Name:
    """A quoted name of a room or an object, as the user wrote it."""

    text: str
    span: Span | None = field(default=None, eq=False, repr=False)


@frozen
class Symbol:
    """A bare word that picks one of an op's choices, such as size or bigger, or a colour."""

    text: str
    span: Span | None = field(default=None, eq=False, repr=False)


@frozen
class Number:
    """A count, or an amount in the unit of the type that it stands for."""

    value: float
    span: Span | None = field(default=None, eq=False, repr=False)

    @property
    def text(self) -> str:
        return repr(self.value)


Argument = Ref | Name | Symbol | Number


@frozen
class Instruction:
    op: str
    args: tuple[Argument, ...] = ()
    variable: str | None = None
    """Unique in its program. An instruction that another refers to always has one."""
    guard: Ref | None = None
    """An earlier Bool. Unless that is true, this instruction is skipped."""
    span: Span | None = field(default=None, eq=False, repr=False)


@frozen(cache_hash=True)
class Program:
    instructions: tuple[Instruction, ...]
    result: int = field()
    """The instruction whose value is the answer: by default the last."""
    source: str = field(default="", eq=False, repr=False)
    """The text that the spans point into."""
    file: str | None = field(default=None, eq=False, repr=False)

    @result.default
    def _last(self) -> int:
        return len(self.instructions) - 1

    @cached_property
    def names(self) -> tuple[str, ...]:
        """Of every room and object that it mentions."""
        found = (arg for each in self.instructions for arg in each.args if isinstance(arg, Name))
        return tuple(dict.fromkeys(each.text for each in found))

    def __str__(self) -> str:
        from mteqa.dsl.printer import print_program

        return print_program(self)
