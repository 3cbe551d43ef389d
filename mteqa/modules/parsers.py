"""The built-in modules for the slot `parse`."""

from __future__ import annotations

from attrs import evolve

from mteqa.dsl.checker import check
from mteqa.dsl.language import PARSE
from mteqa.dsl.program import Instruction, Program, Ref
from mteqa.dsl.types import BOOL
from mteqa.errors import ParseError
from mteqa.executor.binding.declaration import module
from mteqa.executor.parser import Asked
from mteqa.executor.values import Unknown
from mteqa.grammars.english.parser import read_question


@module(slots=[PARSE])
def grammar(question: Asked) -> Program | Unknown:
    try:
        return read_question(str(question), question.language)
    except ParseError as error:
        return Unknown(error.message)


@module(slots=[PARSE], privileged=True)
def gold(question: Asked, noise: float) -> Program | None:
    """When it errs it asks the opposite, or if there is none, gives no program."""
    program = question.gold
    if program is None or question.rng.random() >= noise:
        return program
    if check(program, question.language)[program.result].result != BOOL:
        return None
    longer = (*program.instructions, Instruction("not", (Ref(program.result),)))
    return evolve(program, instructions=longer, result=len(longer) - 1)
