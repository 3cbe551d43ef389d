"""A Program as text. Parsing what is printed gives an equal Program."""

from __future__ import annotations

from mteqa.dsl.lexicon import canonical
from mteqa.dsl.program import Argument, Name, Number, Program, Ref, Symbol

ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}


def print_program(program: Program) -> str:
    """One instruction a line, with the equals signs aligned and no final line end."""
    count = len(program.instructions)
    variables = [_assigned(program, index) for index in range(count)]
    width = max((len(variable) for variable in variables if variable), default=0)
    lines = [
        (f"{variable:{width}} = " if variable else "") + _call(program, index)
        for index, variable in enumerate(variables)
    ]
    if program.result != count - 1:
        lines.append(_variable(program, program.result))
    return "\n".join(lines)


def print_instruction(program: Program, index: int) -> str:
    """One line, such as `oven = nav_object("oven", kitchen)`."""
    variable = _assigned(program, index)
    return (f"{variable} = " if variable else "") + _call(program, index)


def print_argument(program: Program, argument: Argument) -> str:
    """A variable, a quoted name or a bare symbol."""
    if isinstance(argument, Ref):
        return _variable(program, argument.index)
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


def _assigned(program: Program, index: int) -> str | None:
    """A program built in Python may refer to an instruction that it has not named."""
    instructions = program.instructions
    needed = (
        instructions[index].variable is not None
        or index == program.result != len(instructions) - 1
        or any(Ref(index) in (*later.args, later.guard) for later in instructions[index + 1 :])
    )
    return _variable(program, index) if needed else None


def _variable(program: Program, index: int) -> str:
    if 0 <= index < len(program.instructions) and (own := program.instructions[index].variable):
        return own
    made_up = f"_{index}"
    while any(instruction.variable == made_up for instruction in program.instructions):
        made_up += "_"
    return made_up


def instruction_data(program: Program, index: int) -> dict[str, object]:
    """For JSON. An argument is a name, a symbol or a number as it stands, or else a variable."""
    instruction = program.instructions[index]
    return {
        "op": instruction.op,
        "args": [
            _variable(program, arg.index)
            if isinstance(arg, Ref)
            else getattr(arg, "value", arg.text)
            for arg in instruction.args
        ],
        "variable": _assigned(program, index),
        "guard": instruction.guard and _variable(program, instruction.guard.index),
    }


def outline(program: Program) -> object:
    """Equal for two programs that differ only in their variables and in how names are spelt."""
    instructions = [
        (
            each.op,
            each.guard,
            *(canonical(a.text) if isinstance(a, Name | Symbol) else a for a in each.args),
        )
        for each in program.instructions
    ]
    return instructions, program.result
