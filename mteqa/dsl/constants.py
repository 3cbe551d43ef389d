"""What a name, a word or a number in a program stands for, which depends on where it is."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from mteqa.dsl.program import Instruction, Name, Number, Ref, Symbol
from mteqa.dsl.types import NAME, Choice, Signature, Type


def constant(argument: Name | Symbol | Number, param: Type | Choice) -> Any:
    """None if it cannot stand there."""
    if isinstance(param, Choice):
        return (
            argument.text if type(argument) is Symbol and argument.text in param.symbols else None
        )
    if isinstance(argument, Number):
        if float in param.holds:
            return float(argument.value)
        return int(argument.value) if int in param.holds and argument.value % 1 == 0 else None
    if param.words:
        return param.words.get(argument.text.lower())
    return argument.text if isinstance(argument, Name) and param.holds == (str,) else None


def operands(
    instruction: Instruction,
    signature: Signature,
    earlier: Callable[[int], Any],
    as_value: Callable[[Any], Any] = lambda each: each,
) -> tuple[Any, ...]:
    """A name or a choice is its text. Any other constant goes through `as_value`."""
    return tuple(
        earlier(arg.index)
        if isinstance(arg, Ref)
        else arg.text
        if param == NAME or isinstance(param, Choice)
        else as_value(constant(arg, param))
        for arg, param in zip(instruction.args, signature.params, strict=True)
    )
