"""What a program and its answer become in a house's mirror image: left and right change places."""

from __future__ import annotations

import re
from typing import Any

from attrs import evolve

from mteqa.dsl.program import Argument, Instruction, Name, Number, Program, Symbol

_SIDE = re.compile(r"(?<![a-z])(left|right|(\d+) o'clock)(?![a-z])")
_OPPOSITE = {"left": "right", "right": "left"}


def mirrored_answer(answer: Any) -> Any:
    """Only directions change.

    >>> mirrored_answer("front-left"), mirrored_answer("2 o'clock"), mirrored_answer(2)
    ('front-right', "10 o'clock", 2)
    """

    def opposite(found: re.Match[str]) -> str:
        return _OPPOSITE.get(found[1]) or f"{12 - int(found[2]) or 12} o'clock"

    return _SIDE.sub(opposite, answer) if isinstance(answer, str) else answer


def mirrored_program(program: Program) -> Program | None:
    """None if it works out an angle or an hour, since those could not simply be rewritten."""
    instructions = []
    for each in program.instructions:
        args = [_mirrored_word(arg) for arg in each.args]
        if angle := _angle_in(each):
            at, full_turn = angle
            if not isinstance(amount := args[at], Number):
                return None
            args[at] = Number(-amount.value % full_turn)
        instructions.append(evolve(each, args=tuple(args)))
    return Program(tuple(instructions), program.result)


def _mirrored_word(arg: Argument) -> Argument:
    return evolve(arg, text=mirrored_answer(arg.text)) if isinstance(arg, Name | Symbol) else arg


def _angle_in(instruction: Instruction) -> tuple[int, int] | None:
    """Which argument is an angle, and how much a full turn is in its unit."""
    if instruction.op == "turn":
        return 1, 360
    return (2, 12) if Symbol("oclock") in instruction.args[1:2] else None
