"""The slot `parse`: a user's function from a question to a program, in place of the grammar.

def my_parser(question):
    return llm(f"{question.prompt}\\n\\nQuestion: {question}")
"""

from __future__ import annotations

from collections.abc import Sequence
from random import Random
from typing import Any, NamedTuple

from attrs import frozen

from mteqa.dsl.checker import errors
from mteqa.dsl.language import PARSE, Language
from mteqa.dsl.outline import outline
from mteqa.dsl.program import Program
from mteqa.errors import FAULTS, BindingError, ModuleError, SourceError, describe
from mteqa.executor.binding.wiring import Agent, Binding
from mteqa.executor.replies import one_reply_each
from mteqa.executor.scheduler import Coroutine, Fault
from mteqa.executor.values import Unknown
from mteqa.files.text import unfenced
from mteqa.grammars.program.parser import parse_program
from mteqa.grammars.program.prompt import prompt_for

MOST_RETRIES = 10


class Attempt(NamedTuple):
    program: str
    errors: str


class Asked(str):
    """The question's text, with what a parser may want beside it."""

    language: Language
    attempts: tuple[Attempt, ...]
    """What it replied before, and what the checker said of each."""
    rng: Random
    _gold: Program | None
    _privileged: bool

    @property
    def prompt(self) -> str:
        """What `mteqa ops --prompt` prints."""
        return prompt_for(self.language)

    @property
    def gold(self) -> Program | None:
        if not self._privileged:
            raise ModuleError("it reads the gold program, but does not declare privileged = True")
        return self._gold


@frozen
class Parsed:
    program: Program | None
    """None unless it is valid."""
    text: str
    tries: int
    error: str | None
    raised: bool = False
    gold: Program | None = None
    """The program that it should have been, if that is known."""

    def to_json(self) -> dict[str, Any]:
        own, gold = self.program, self.gold
        match = None if gold is None else own is not None and outline(own) == outline(gold)
        return {"program": self.text, "valid": own is not None, "tries": self.tries, "match": match}


@frozen(eq=False)
class Parser:
    binding: Binding
    target: Any
    retries: int
    privileged: bool

    @property
    def name(self) -> str:
        return self.binding.source.name

    def __call__(self, questions: list[Asked]) -> Sequence[Any]:
        if not hasattr(self.target, "batch"):
            return [self._one(each) for each in questions]
        return one_reply_each(self.target.batch(questions), questions, "questions")

    def _one(self, question: Asked) -> Any:
        try:
            return self.target(question)
        except FAULTS as error:
            return Fault(error)

    def parse(
        self, text: str, gold: Program | None, language: Language, key: str
    ) -> Coroutine[Parsed]:
        """Only the checker's errors go back to it. Nothing of the house or the answer does."""
        attempts: list[Attempt] = []
        while len(attempts) <= self.retries:
            asked = Asked(text)
            asked.language, asked.attempts = language, tuple(attempts)
            asked._gold, asked._privileged = gold if self.privileged else None, self.privileged
            asked.rng = Random(repr((key, PARSE, len(attempts))))
            try:
                reply = yield self, asked
                if not isinstance(reply, str | Program | Unknown | None):
                    raise ModuleError(f"it replied {reply!r:.60}, not a program's text")
            except FAULTS as error:
                cause = f"parse, bound to {self.binding.source.name}, failed: {describe(error)}"
                return Parsed(None, "", len(attempts) + 1, cause, raised=True, gold=gold)
            if isinstance(reply, Unknown):
                return Parsed(None, "", len(attempts) + 1, reply.reason, gold=gold)
            if not (written := unfenced(str(reply or "")).strip()):
                attempts.append(Attempt("", "It gave no program."))
                continue
            try:
                program = parse_program(written, language)
                if not (mistakes := errors(program, language)):
                    return Parsed(program, str(program), len(attempts) + 1, None, gold=gold)
            except SourceError as error:
                mistakes = [error]  # type: ignore[list-item]
            attempts.append(Attempt(written, "\n".join(map(str, mistakes))))
        return Parsed(None, attempts[-1].program, len(attempts), attempts[-1].errors, gold=gold)


def parser_of(agent: Agent) -> Parser | None:
    """None if questions come with their programs, or are read by the grammar."""
    binding = next((e for e in reversed(agent.bindings) if e.key == PARSE), None)
    if binding is None:
        return None
    target, name = binding.source.target, binding.source.name
    target = getattr(target, "parser", target)
    slots, retries = getattr(target, "slots", None), getattr(target, "retries", 0)
    if not (callable(target) or hasattr(target, "batch")) or (slots and PARSE not in slots):
        raise BindingError(
            f"{binding}: {name} is no parser, a function from a question to a program."
        )
    if type(retries) is not int or not 0 <= retries <= MOST_RETRIES:
        raise BindingError(f"{name}: retries is from 0 to {MOST_RETRIES}, not {retries!r}.")
    return Parser(binding, target, retries, bool(getattr(target, "privileged", False)))
