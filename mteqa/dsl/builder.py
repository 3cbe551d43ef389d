"""Builds a Program an instruction at a time, and names the values that are referred to."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import count
from string import ascii_lowercase

from mteqa.dsl.language import Language
from mteqa.dsl.program import Argument, Instruction, Name, Program, Ref, Symbol
from mteqa.errors import Span

_VARIABLE = re.compile(r"(?!when\Z)[^\W\d]\w*")


def is_variable(word: str) -> bool:
    return _VARIABLE.fullmatch(word) is not None


class ProgramBuilder:
    """The Refs that it hands out stay good when an instruction is put in before theirs."""

    def __init__(self, language: Language, source: str = "", file: str | None = None) -> None:
        self.language, self.source, self.file = language, source, file
        self.added: list[Instruction] = []
        self._order: list[int] = []

    def add(
        self,
        op: str,
        *args: Argument,
        guard: Ref | None = None,
        span: Span | None = None,
        after: Ref | None = None,
    ) -> Ref:
        """Add an instruction at the end, or straight after an earlier one."""
        index = len(self.added)
        self.added.append(Instruction(op, args, None, guard, span))
        self._order.insert(index if after is None else self._order.index(after.index) + 1, index)
        return Ref(index, span)

    def build(self, result: Ref, variables: dict[str, Ref] | None = None) -> Program:
        """The program whose answer is `result`, with the variables that its author chose."""
        names = self._names(result, variables or {})
        place = {index: at for at, index in enumerate(self._order)}
        instructions = []
        for index in self._order:
            old = self.added[index]
            args = tuple(Ref(place[a.index], a.span) if isinstance(a, Ref) else a for a in old.args)
            guard = old.guard and Ref(place[old.guard.index], old.guard.span)
            instructions.append(Instruction(old.op, args, names.get(index), guard, old.span))
        return Program(tuple(instructions), place[result.index], self.source, self.file)

    def _names(self, result: Ref, variables: dict[str, Ref]) -> dict[int, str]:
        names = {ref.index: variable for variable, ref in variables.items()}
        operands = [arg for each in self.added for arg in (*each.args, each.guard)]
        wanted = {arg.index for arg in operands if isinstance(arg, Ref)}
        if result.index != self._order[-1]:
            wanted.add(result.index)
        # A binding's key can be a variable, an op or a slot, so these must not be confused.
        taken = {*variables, *(arg.text for arg in operands if isinstance(arg, Symbol))}
        taken.update(word for op in self.language.ops.values() for word in (op.name, *op.slots))
        letters = _letters()
        for index in self._order:
            if index in wanted and index not in names:
                stem = _stem(self.added[index])
                options = _numbered(stem) if stem else letters
                names[index] = next(option for option in options if option not in taken)
                taken.add(names[index])
        return names


def _stem(instruction: Instruction) -> str | None:
    for argument in instruction.args:
        if isinstance(argument, Name):
            stem = re.sub(r"\W+", "_", argument.text.lower())[:40].strip("_")
            return stem if is_variable(stem) else f"the_{stem or 'thing'}"
    return None


def _numbered(stem: str) -> Iterator[str]:
    yield stem
    yield from (f"{stem}_{number}" for number in count(2))


def _letters() -> Iterator[str]:
    yield from ascii_lowercase
    yield from (f"{letter}{number}" for number in count(2) for letter in ascii_lowercase)
