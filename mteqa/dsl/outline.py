"""A Program as data for JSON, and as an outline by which two programs are compared."""

from __future__ import annotations

from mteqa.dsl.lexicon import canonical
from mteqa.dsl.program import Name, Program, Ref, Symbol, assigned_variable, variable_of


def instruction_data(program: Program, index: int) -> dict[str, object]:
    """For JSON. An argument is a name, a symbol or a number as it stands, or else a variable."""
    instruction = program.instructions[index]
    return {
        "op": instruction.op,
        "args": [
            variable_of(program, arg.index)
            if isinstance(arg, Ref)
            else getattr(arg, "value", arg.text)
            for arg in instruction.args
        ],
        "variable": assigned_variable(program, index),
        "guard": instruction.guard and variable_of(program, instruction.guard.index),
    }


def outline(program: Program) -> object:
    """Equal for two programs that differ only in their variables and in how names are spelt."""
    instructions = [
        (
            instruction.op,
            instruction.guard,
            *(canonical(a.text) if isinstance(a, Name | Symbol) else a for a in instruction.args),
        )
        for instruction in program.instructions
    ]
    return instructions, program.result
