"""The slot `parse`: a user's function from a question to a program, in place of the grammar.

def my_parser(question):
    return llm(f"{question.prompt}\\n\\nQuestion: {question}")
"""

from __future__ import annotations

from random import Random
from typing import Any, NamedTuple

from attrs import asdict, evolve, frozen

from mteqa.dsl.checker import errors
from mteqa.dsl.language import PARSE, Language
from mteqa.dsl.outline import outline
from mteqa.dsl.program import Program
from mteqa.errors import FAULTS, BindingError, Halt, Interrupted, ModuleError, SourceError, describe
from mteqa.executor.binding.declaration import Bound, prepare
from mteqa.executor.binding.wiring import Agent, Binding
from mteqa.executor.exchanges import Exchange
from mteqa.executor.scheduler import Coroutine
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
    read_by: str
    """The name that results give to whatever wrote the program. A parser may change it."""
    _exchanges: list[Exchange]

    def log(self, exchange: Exchange) -> None:
        """Keeps a prompt and its reply, for the report and the usage."""
        self._exchanges.append(evolve(exchange, slot=PARSE))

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
    read_by: str = ""
    exchanges: tuple[Exchange, ...] = ()

    def to_json(self) -> dict[str, Any]:
        own, gold = self.program, self.gold
        match = None if gold is None else own is not None and outline(own) == outline(gold)
        found = {
            "program": self.text,
            "valid": own is not None,
            "tries": self.tries,
            "match": match,
        }
        return found | ({"exchanges": list(map(asdict, self.exchanges))} if self.exchanges else {})


@frozen(eq=False)
class Parser:
    binding: Binding
    module: Bound
    retries: int
    privileged: bool

    @property
    def name(self) -> str:
        return self.binding.source.name

    def parse(
        self, text: str, gold: Program | None, language: Language, key: str
    ) -> Coroutine[Parsed]:
        """Only the checker's errors go back to it. Nothing of the house or the answer does."""
        asked_so_far: list[Asked] = []
        parsed = yield from self._attempts(text, gold, language, key, asked_so_far)
        exchanges = tuple(exchange for asked in asked_so_far for exchange in asked._exchanges)
        return evolve(parsed, read_by=asked_so_far[-1].read_by, exchanges=exchanges)

    def _attempts(
        self, text: str, gold: Program | None, language: Language, key: str, so_far: list[Asked]
    ) -> Coroutine[Parsed]:
        attempts: list[Attempt] = []
        while len(attempts) <= self.retries:
            so_far.append(asked := Asked(text))
            asked.read_by, asked._exchanges = self.name, []
            asked.language, asked.attempts = language, tuple(attempts)
            asked._gold, asked._privileged = gold if self.privileged else None, self.privileged
            asked.rng = Random(repr((key, PARSE, len(attempts))))
            try:
                reply = yield self.module, asked
                if not isinstance(reply, str | Program | Unknown | None):
                    raise ModuleError(f"it replied {reply!r:.60}, not a program's text")
            except (Halt, Interrupted):
                raise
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
    binding = next((given for given in reversed(agent.bindings) if given.key == PARSE), None)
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
    return Parser(
        binding, prepare(target, name), retries, bool(getattr(target, "privileged", False))
    )
