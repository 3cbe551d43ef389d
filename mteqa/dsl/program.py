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
        # What a model is asked is a Name too, but a whole question is the name of nothing.
        naming = (
            instruction
            for instruction in self.instructions
            if instruction.op not in ("look", "keep_if")
        )
        found = (arg for each in naming for arg in each.args if isinstance(arg, Name))
        return tuple(dict.fromkeys(each.text for each in found))

    def __str__(self) -> str:
        """Parsing this text gives an equal Program."""
        return print_program(self)


ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}


def print_program(program: Program) -> str:
    """One instruction a line, with the equals signs aligned and no final line end."""
    count = len(program.instructions)
    variables = [assigned_variable(program, index) for index in range(count)]
    width = max((len(variable) for variable in variables if variable), default=0)
    lines = [
        (f"{variable:{width}} = " if variable else "") + _call(program, index)
        for index, variable in enumerate(variables)
    ]
    if program.result != count - 1:
        lines.append(variable_of(program, program.result))
    return "\n".join(lines)


def print_instruction(program: Program, index: int) -> str:
    """One line, such as `oven = nav_object("oven", kitchen)`."""
    variable = assigned_variable(program, index)
    return (f"{variable} = " if variable else "") + _call(program, index)


def print_argument(program: Program, argument: Argument) -> str:
    """A variable, a quoted name or a bare symbol."""
    if isinstance(argument, Ref):
        return variable_of(program, argument.index)
    if isinstance(argument, Name):
        return quoted(argument.text)
    # The checker prints what it refuses, and Python lets anything be an argument.
    return argument.text if isinstance(argument, Symbol | Number) else repr(argument)


def quoted(name: str) -> str:
    return f'"{"".join(map(_escaped, name))}"'


def _escaped(character: str) -> str:
    if character in ESCAPES or character.isprintable():
        return ESCAPES.get(character, character)
    code = ord(character)
    return f"\\u{code:04x}" if code <= 0xFFFF else f"\\U{code:08x}"


def _call(program: Program, index: int) -> str:
    instruction = program.instructions[index]
    arguments = ", ".join(print_argument(program, argument) for argument in instruction.args)
    guard = f" when {print_argument(program, instruction.guard)}" if instruction.guard else ""
    return f"{instruction.op}({arguments}){guard}"


def assigned_variable(program: Program, index: int) -> str | None:
    """A program built in Python may refer to an instruction that it has not named."""
    instructions = program.instructions
    needed = (
        instructions[index].variable is not None
        or index == program.result != len(instructions) - 1
        or any(Ref(index) in (*later.args, later.guard) for later in instructions[index + 1 :])
    )
    return variable_of(program, index) if needed else None


def variable_of(program: Program, index: int) -> str:
    if 0 <= index < len(program.instructions) and (own := program.instructions[index].variable):
        return own
    made_up = f"_{index}"
    while any(instruction.variable == made_up for instruction in program.instructions):
        made_up += "_"
    return made_up
