"""Builds a Program an instruction at a time, and names the values that are referred to."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from string import ascii_lowercase

from mteqa.dsl.language import PARSE, Language
from mteqa.dsl.lexicon import plural
from mteqa.dsl.program import (
    KEYWORDS,
    Argument,
    Instruction,
    Name,
    Number,
    Program,
    Ref,
    Symbol,
    is_variable,
)
from mteqa.errors import Span

_FINDING_SETS = ("find_all", "find_rooms")
_STEMS = {"here": "start", "room_of": "room", "me": "view", "viewpoint": "view", "turn": "view"}


class ProgramBuilder:
    """The Refs that it hands out stay good when an instruction is put in before theirs."""

    def __init__(self, language: Language, source: str = "", file: str | None = None) -> None:
        self.language, self.source, self.file = language, source, file
        self.added: list[Instruction] = []
        self._order: list[int] = []
        self.guard: Ref | None = None
        """Of the instructions that are being added."""

    def add(
        self,
        op: str,
        *args: Argument | str | float,
        span: Span | None = None,
        after: Ref | None = None,
    ) -> Ref:
        """At the end, or straight after an earlier instruction. Bare text is a Symbol."""
        index = len(self.added)
        self.added.append(Instruction(op, tuple(map(_argument, args)), None, self.guard, span))
        self._order.insert(index if after is None else self._order.index(after.index) + 1, index)
        return Ref(index, span)

    @contextmanager
    def guarded(self, guard: Ref | None) -> Iterator[None]:
        """A guard that is itself under a guard is skipped with it, so the innermost is enough."""
        outer = self.guard
        if guard is not None and outer is not None and self.added[guard.index].guard != outer:
            guard = self.add("and", outer, guard, span=guard.span)
        self.guard = guard or outer
        try:
            yield
        finally:
            self.guard = outer

    def join(
        self, word: str, left: Argument, right: Callable[[], Argument], span: Span | None = None
    ) -> Ref:
        """`and` or `or`. What `right` adds runs only if `left` has not settled the matter."""
        with self.guarded(self.add("maybe" if word == "and" else "maybe_not", left, span=span)):
            second = right()
        return self.add(word, left, second, span=span)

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
        taken.update(KEYWORDS, [PARSE])
        letters = _letters()
        for index in self._order:
            if index in wanted and index not in names:
                stem = _stem(self.added[index])
                options = _numbered(stem) if stem else letters
                names[index] = next(option for option in options if option not in taken)
                taken.add(names[index])
        return names


def _argument(given: Argument | str | float) -> Argument:
    if isinstance(given, str):
        return Symbol(given)
    return Number(given) if isinstance(given, int | float) else given


def _stem(instruction: Instruction) -> str | None:
    if instruction.op in _STEMS:
        return _STEMS[instruction.op]
    for argument in instruction.args[:1]:
        if isinstance(argument, Name):
            name = plural(argument.text) if instruction.op in _FINDING_SETS else argument.text
            stem = re.sub(r"\W+", "_", name.lower())[:40].strip("_")
            return stem if is_variable(stem) else f"the_{stem or 'thing'}"
    return None


def _numbered(stem: str) -> Iterator[str]:
    yield stem
    yield from (f"{stem}_{number}" for number in count(2))


def _letters() -> Iterator[str]:
    yield from ascii_lowercase
    yield from (f"{letter}{number}" for number in count(2) for letter in ascii_lowercase)
