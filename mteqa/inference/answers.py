"""From the diagram of a program's result to that of its answer, as `reference` words it."""

from __future__ import annotations

import operator
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from mteqa.dsl.program import Name, Program, Ref
from mteqa.dsl.types import THINGS, Signature
from mteqa.executor.values import as_answer, phrase_for
from mteqa.inference.diagrams import Diagram
from mteqa.inference.kernels import Ints
from mteqa.inference.worlds import Members, Thing, Uncertain, Worlds
from mteqa.worlds.house.annotations import Item, Room


def as_key(answer: Any) -> Hashable:
    """An answer as a key of a dict: a list becomes a tuple, and a dict a tuple of its items."""
    if isinstance(answer, dict):
        return tuple((name, as_key(value)) for name, value in answer.items())
    key: Hashable = tuple(map(as_key, answer)) if isinstance(answer, list | tuple) else answer
    return key


def answers_of(
    program: Program, signatures: Sequence[Signature], values: Sequence[Uncertain], worlds: Worlds
) -> Diagram:
    diagrams, result = worlds.diagrams, values[program.result]
    if not isinstance(result, Members) and signatures[program.result].result not in THINGS:
        return int(diagrams.apply(lambda value: as_key(as_answer(value)), result))

    def names_of(things: Sequence[Thing]) -> Ints:
        return _names(program, values, worlds, program.result, things)

    if isinstance(result, Members):
        return int(worlds.listed(result, names_of(result.things)))
    terminals, options = diagrams.terminals_of(result), []
    for value in diagrams.values_of(terminals):
        if isinstance(value, Item | Room):
            options.append(names_of([value])[0])
        elif isinstance(value, tuple):
            alone = diagrams.apply(lambda name: (name,), names_of(value))
            options.append(diagrams.fold(operator.add, alone, ()))
        else:
            options.append(diagrams.constant(value))
    if len({*options}) == 1:
        return int(options[0])
    return int(diagrams.pick(diagrams.equals(result, terminals), np.array(options, np.int32)))


def _names(
    program: Program,
    values: Sequence[Uncertain],
    worlds: Worlds,
    index: int,
    things: Sequence[Thing],
) -> Ints:
    """What the program calls each thing, if it is in the value of an instruction."""
    diagrams, instruction = worlds.diagrams, program.instructions[index]
    if instruction.args and isinstance(name := instruction.args[0], Name):
        return diagrams.constants([name.text] * len(things))
    names = diagrams.constants(phrase_for(instruction.op, (), isinstance(t, Room)) for t in things)
    for source in [arg.index for arg in reversed(instruction.args) if isinstance(arg, Ref)]:
        holds = _holds(worlds, values[source], things)
        if (holds != diagrams.no).any():
            theirs = _names(program, values, worlds, source, things)
            names = diagrams.apply(lambda h, a, b: a if h else b, holds, theirs, names)
    return names


def _holds(worlds: Worlds, value: Uncertain, things: Sequence[Thing]) -> Ints:
    """For each thing, whether the value is that thing or has it as a member."""
    diagrams = worlds.diagrams
    if isinstance(value, Members):
        return np.asarray(worlds.both(value.status, worlds.flags_in(value, things)))

    def is_held(whole: Any, thing: Thing) -> bool:
        return any(part is thing for part in (whole if isinstance(whole, tuple) else (whole,)))

    return np.asarray(diagrams.apply(is_held, value, diagrams.constants(things), strict=False))
