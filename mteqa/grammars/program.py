"""The text of a .eqa file to a Program. It parses only: `mteqa.dsl.checker` checks."""

from __future__ import annotations

from mteqa.dsl.builder import ProgramBuilder, is_variable
from mteqa.dsl.checker import result_type
from mteqa.dsl.language import Language
from mteqa.dsl.program import Argument, Name, Program, Ref, Symbol
from mteqa.dsl.types import Choice, Type
from mteqa.errors import ParseError, Span, did_you_mean
from mteqa.grammars.chain import Chain, plain_op
from mteqa.grammars.syntax import Call, Statement, Value, Words, read_statements
from mteqa.grammars.words import spelled

MAX_CHARACTERS = 100_000
MAX_INSTRUCTIONS = 1_000


def parse_program(text: str, language: Language, file: str | None = None) -> Program:
    """Raises ParseError, with the line and a caret."""
    if len(text) > MAX_CHARACTERS:
        message = f"The program has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}."
        raise ParseError(message, file=file)
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    try:
        return _Lowering(language, text, file).program(read_statements(text))
    except ParseError as error:
        raise ParseError(error.message, text, error.span, file) from None


class _Lowering:
    def __init__(self, language: Language, text: str, file: str | None) -> None:
        self.language = language
        self.builder = ProgramBuilder(language, text, file)
        self.variables: dict[str, Ref] = {}
        self.types: list[Type | None] = []
        self.guard: Ref | None = None

    def program(self, statements: list[Statement]) -> Program:
        if not statements:
            raise ParseError('The program is empty. Write a call such as nav_room("kitchen").')
        for statement in statements:
            if isinstance(statement.value, Words):
                self._only_as_answer(statement.value, statement, statement is statements[-1])
            # Nested calls take the guard too, or the body would walk for a skipped instruction.
            self.guard = None
            self.guard = self._value(statement.guard) if statement.guard else None
            result = self._value(statement.value)
            if statement.variable:
                self._assign(statement.variable, result)
        return self.builder.build(result, self.variables)

    def add(self, op: str, args: list[Argument], span: Span, after: Ref | None = None) -> Ref:
        if len(self.types) == MAX_INSTRUCTIONS:
            message = f"The program has more than {MAX_INSTRUCTIONS:,} instructions, the limit."
            raise ParseError(message, span=span)
        ref = self.builder.add(op, *args, guard=self.guard, span=span, after=after)
        self.types.append(result_type(self.builder.added[-1], self.language, self.types))
        return ref

    def call(self, call: Call) -> Ref:
        op = self.op_name(call.op)
        args: list[Argument] = []
        for at, argument in enumerate(call.args):
            if isinstance(argument, Words):
                args.append(self._word(argument, op, at, len(call.args)))
            else:
                args.append(argument if isinstance(argument, Name) else self.call(argument))
        return self.add(op, args, call.span)

    def op_name(self, written: str) -> str:
        plain = plain_op(written)
        return plain if plain in self.language.ops and written not in self.language.ops else written

    def _value(self, value: Value) -> Ref:
        if not isinstance(value, Words):
            return self.call(value[0]) if len(value) == 1 else Chain(self).lower(value)
        if value.text not in self.variables:
            hint = did_you_mean(value.text, self.variables)
            if self.op_name(value.text) in self.language.ops:
                hint = f" To call the op, write {value.text}(...)."
            raise ParseError(f'Unknown variable "{value.text}".{hint}', span=value.span)
        return Ref(self.variables[value.text].index, value.span)

    def _word(self, word: Words, op: str, at: int, count: int) -> Ref | Symbol:
        """The place decides, so `size = query(bed, size)` does not hide the symbol."""
        if " " in word.text:
            message = f'Put a name in quotes ("{word.text}"), and commas between arguments.'
            raise ParseError(message, span=word.span)
        signatures = self.language.ops[op].signatures if op in self.language.ops else ()
        params = [each.params[at] for each in signatures if len(each.params) == count]
        symbols = [s for param in params if isinstance(param, Choice) for s in param.symbols]
        if word.text not in symbols and word.text in self.variables:
            return Ref(self.variables[word.text].index, word.span)
        respelled = word.text not in symbols and spelled(word.text) in symbols
        return Symbol(spelled(word.text) if respelled else word.text, word.span)

    def _assign(self, variable: Words, value: Ref) -> None:
        if not is_variable(variable.text):
            message = "A variable is letters, digits and underscores, and starts with no digit."
            raise ParseError(message, span=variable.span)
        if earlier := self.variables.get(variable.text):
            line = f" on line {earlier.span.line}" if earlier.span else ""
            message = f'"{variable.text}" was assigned{line}. Give each value its own variable.'
            raise ParseError(message, span=variable.span)
        self.variables[variable.text] = value

    def _only_as_answer(self, words: Words, statement: Statement, last: bool) -> None:
        if " " in words.text or statement.variable or statement.guard or not last:
            message = f'Expected a call such as nav_room("kitchen"), found "{words.text[:60]}".'
            if words.text in self.variables:
                message += " A variable can stand alone only on the last line, as the answer."
            raise ParseError(message, span=words.span)
