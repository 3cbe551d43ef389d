"""The reference semantics: what a program means, from a house's annotations alone.

It labels datasets, and executors are tested against it. Nothing here walks or looks.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from attrs import frozen

from mteqa.dsl.checker import check
from mteqa.dsl.constants import operands
from mteqa.dsl.language import Language, Op
from mteqa.dsl.program import Instruction, Name, Program, Ref
from mteqa.dsl.types import Signature
from mteqa.errors import InputError, MteqaError, describe
from mteqa.executor.semantics.attributes import NEAR, attribute
from mteqa.executor.semantics.directions import REACH
from mteqa.executor.values import as_answer, phrase_for
from mteqa.worlds.body import Pose
from mteqa.worlds.house.annotations import House, Item, Room, place

Viewpoint = tuple[float, float, float]
"""(x, z, yaw) in the frame of the spawn."""


@frozen
class Situation:
    """The first argument of every op's `reference`. An Object is an Item, and Objects a tuple."""

    house: House
    spawn: Pose
    language: Language
    near: float = NEAR
    skew: float = 0.0
    """Degrees by which every viewpoint is turned. This and `near` are changed only to learn
    whether an answer is too close to call."""

    @property
    def reach(self) -> float:
        return REACH + self.near - NEAR

    def read(self, thing: Room | Item, name: str) -> Any:
        return attribute(thing, name, self.spawn, self.language)

    def pose_of(self, view: Viewpoint) -> Pose:
        """A viewpoint in the house's frame."""
        [(x, z)] = place((view[:2],), *self.spawn)
        return Pose(x, z, self.spawn.yaw + view[2] + self.skew)

    def viewpoint_of(self, pose: Pose) -> Viewpoint:
        [(x, z)] = self.spawn.locate((pose[:2],))
        return x, z, (pose.yaw - self.spawn.yaw) % 360.0


def reference_values(program: Program, house: House, spawn: Pose, language: Language) -> list[Any]:
    """Each instruction's value; None if it is skipped, or reads one that was."""
    situation = Situation(house, spawn, language)
    return values_in(situation, program.instructions, check(program, language))


def values_in(
    situation: Situation, instructions: Sequence[Instruction], signatures: Sequence[Signature]
) -> list[Any]:
    values: list[Any] = []
    for instruction, signature in zip(instructions, signatures, strict=True):
        values.append(next_value(situation, instruction, signature, values))
    return values


def next_value(
    situation: Situation, instruction: Instruction, signature: Signature, values: Sequence[Any]
) -> Any:
    op = situation.language.ops[instruction.op]
    args = operands(instruction, signature, values.__getitem__)
    skipped = instruction.guard is not None and values[instruction.guard.index] is not True
    if skipped or (not op.lenient and any(arg is None for arg in args)):
        return None
    return value_of(op, situation, *args)


def value_of(op: Op, situation: Situation, *args: Any) -> Any:
    """What an op's reference meaning gives for some operands, as plain values and tuples."""
    with blamed_on(op):
        value = op.reference(situation, *args)
    value = value.tolist() if hasattr(value, "tolist") else value
    return tuple(value) if isinstance(value, list) else value


@contextmanager
def blamed_on(op: Op) -> Iterator[None]:
    """Turns a fault in a user's op or attribute into an error that names the op."""
    try:
        yield
    except MteqaError:
        raise
    except Exception as error:
        cause = describe(error)
        raise InputError(f"The reference semantics of {op.name} failed: {cause}") from error


def needs_spawn(program: Program, language: Language) -> bool:
    return any(language.ops[instruction.op].needs_spawn for instruction in program.instructions)


def needs_pose(program: Program, language: Language) -> bool:
    """Whether its answer depends on just where the body starts, and not only on the room."""
    return any(
        instruction.op == "me" and language.ops["me"].built_in
        for instruction in program.instructions
    )


def answer_of(program: Program, values: list[Any]) -> Any:
    """In the form of Trace.answer. A room or an object is called what the program calls it."""
    value = values[program.result]
    if isinstance(value, Room | Item):
        return _called(program, values, program.result, value)
    if isinstance(value, tuple) and value and isinstance(value[0], Room | Item):
        return [_called(program, values, program.result, each) for each in value]
    return as_answer(value)


def _called(program: Program, values: list[Any], index: int, thing: Room | Item) -> str:
    instruction = program.instructions[index]
    if instruction.args and isinstance(name := instruction.args[0], Name):
        return name.text
    for at in (arg.index for arg in instruction.args if isinstance(arg, Ref)):
        if values[at] == thing or (isinstance(values[at], tuple) and thing in values[at]):
            return _called(program, values, at, thing)
    return phrase_for(instruction.op, (), isinstance(thing, Room))
