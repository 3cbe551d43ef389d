"""The reference semantics: what a program means, from a house's annotations alone.

It labels datasets, and executors are tested against it. Nothing here walks or looks.
"""

from __future__ import annotations

from typing import Any

from attrs import frozen

from mteqa.dsl.checker import check
from mteqa.dsl.language import Language
from mteqa.dsl.program import Name, Program, Ref
from mteqa.executor.values import as_answer
from mteqa.worlds.body import Pose
from mteqa.worlds.house import House, Item, Room


@frozen
class Situation:
    """The first argument of every op's `reference`."""

    house: House
    spawn: Pose


def reference_values(program: Program, house: House, spawn: Pose, language: Language) -> list[Any]:
    """Each instruction's value; None if it is skipped, or reads one that was."""
    check(program, language)
    situation, values = Situation(house, spawn), list[Any]()
    for instruction in program.instructions:
        args = [values[arg.index] if isinstance(arg, Ref) else arg.text for arg in instruction.args]
        skipped = instruction.guard is not None and values[instruction.guard.index] is not True
        if skipped or any(arg is None for arg in args):
            values.append(None)
        else:
            values.append(language.ops[instruction.op].reference(situation, *args))
    return values


def answer_of(program: Program, values: list[Any]) -> Any:
    """In the form of Trace.answer. A room or an object is called what the program calls it."""
    value = values[program.result]
    if isinstance(value, Room | Item):
        names = (arg for arg in program.instructions[program.result].args if isinstance(arg, Name))
        own = value.type if isinstance(value, Room) else value.category
        return next((name.text for name in names), own)
    return as_answer(value)
