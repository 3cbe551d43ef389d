"""The text of a .eqa file to a Program. It parses only: `mteqa.dsl.checker` checks."""

from __future__ import annotations

from functools import partial
from typing import Any

from attrs import evolve

from mteqa.dsl.builder import ProgramBuilder
from mteqa.dsl.checker import result_type
from mteqa.dsl.language import Language
from mteqa.dsl.program import Argument, Name, Program, Ref, Symbol, is_variable
from mteqa.dsl.types import Choice, Type
from mteqa.errors import ParseError, Span, did_you_mean
from mteqa.grammars.english.words import spelled
from mteqa.grammars.program.chain import Chain, plain_op
from mteqa.grammars.program.syntax import (
    MAX_NESTING,
    Call,
    Definition,
    Statement,
    Value,
    Words,
    read_statements,
)

MAX_CHARACTERS = 100_000
MAX_INSTRUCTIONS = 1_000
MAX_EXPANDED = 10_000
"""Statements, with those of a def counted at each call of it."""
_MAX_DEPTH = 3 * MAX_NESTING


def parse_program(text: str, language: Language, file: str | None = None) -> Program:
    """Raises ParseError, with the line and a caret."""
    if len(text) > MAX_CHARACTERS:
        message = f"The program has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}."
        raise ParseError(message, file=file)
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    try:
        scope = _Scope(_Builder(language, text, file), {}, {})
        result = scope.block(read_statements(text))
        named = {name: each for name, each in scope.variables.items() if isinstance(each, Ref)}
        assert isinstance(result, Ref)
        return scope.builder.build(result, named)
    except ParseError as error:
        raise ParseError(error.message, text, error.span, file) from None


class _Builder(ProgramBuilder):
    """Keeps each instruction's type, for chains, and the counts that have limits."""

    def __init__(self, language: Language, text: str, file: str | None) -> None:
        super().__init__(language, text, file)
        self.types: list[Type | None] = []
        self.statements = self.depth = 0

    def add(self, op: str, *args: Any, span: Span | None = None, after: Ref | None = None) -> Ref:
        if len(self.types) == MAX_INSTRUCTIONS:
            message = f"The program has more than {MAX_INSTRUCTIONS:,} instructions, the limit."
            raise ParseError(message, span=span)
        ref = super().add(op, *args, span=span, after=after)
        self.types.append(result_type(self.added[-1], self.language, self.types))
        return ref


class _Scope:
    """A program's top, or one call of a def, which sees only its parameters and earlier defs."""

    def __init__(
        self,
        builder: _Builder,
        variables: dict[str, Argument],
        definitions: dict[str, Definition],
        within: str | None = None,
    ) -> None:
        self.builder, self.language, self.types = builder, builder.language, builder.types
        self.variables, self.definitions, self._within = variables, definitions, within
        self._assigned: dict[str, Span] = {}

    def block(self, statements: tuple[Statement | Definition, ...]) -> Argument:
        if not statements:
            raise ParseError('The program is empty. Write a call such as nav_room("kitchen").')
        if isinstance(last := statements[-1], Definition):
            message = (
                f"The program ends with a def. Its last line is its answer: call {last.name.text}."
            )
            raise ParseError(message, span=last.name.span)
        for statement in statements:
            if isinstance(statement, Definition):
                self._define(statement)
                continue
            self.builder.statements += 1
            if self.builder.statements > MAX_EXPANDED:
                raise ParseError(
                    f"Its defs expand to more than {MAX_EXPANDED:,} statements, the limit."
                )
            if isinstance(statement.value, Words | Name) or statement.returns:
                self._only_as_answer(statement, statement is last)
            # Nested calls take the guard too, or the body would walk for a skipped instruction.
            with self.builder.guarded(
                self._reference(statement.guard) if statement.guard else None
            ):
                result = self._reference(statement.value)
            if statement.variable:
                self._assign(statement.variable, result)
        return result

    def add(self, op: str, args: list[Argument], span: Span, after: Ref | None = None) -> Ref:
        return self.builder.add(op, *args, span=span, after=after)

    def value(self, value: Value, symbols: tuple[str, ...] = ()) -> Argument:
        """`symbols` are those that the place takes, which a variable of that name does not hide."""
        if isinstance(value, Name):
            return value
        if isinstance(value, Words):
            return self._word(value, symbols)
        self.builder.depth += 1
        if self.builder.depth > _MAX_DEPTH:
            span = value.span if isinstance(value, Call) else value[0].span
            raise ParseError(f"This nests more than {_MAX_DEPTH} deep, the limit.", span=span)
        result = self._call(value) if isinstance(value, Call) else Chain(self).lower(value)
        self.builder.depth -= 1
        return result

    def op_name(self, written: str) -> str:
        plain = plain_op(written)
        return plain if plain in self.language.ops and written not in self.language.ops else written

    def _call(self, call: Call) -> Argument:
        if call.op in self.definitions:
            return self._expand(self.definitions[call.op], call)
        if call.op == self._within:
            raise ParseError(f"{call.op} calls itself. A def cannot recur.", span=call.span)
        op = self.op_name(call.op)
        if op in ("and", "or") and len(call.args) > 1:
            result = self.value(call.args[0])
            for right in call.args[1:]:
                if isinstance(right, Words | Name):
                    result = self.add(op, [result, self.value(right)], call.span)
                else:
                    result = self.builder.join(op, result, partial(self.value, right), call.span)
            return result
        if op == "if" and len(call.args) == 3:
            return self._branch(call)
        signatures = self.language.ops[op].signatures if op in self.language.ops else ()
        forms = [
            signature.params for signature in signatures if len(signature.params) == len(call.args)
        ]
        args = []
        for at, argument in enumerate(call.args):
            choices = [(form, form[at]) for form in forms]
            words = [(form, p.symbols) for form, p in choices if isinstance(p, Choice)]
            args.append(self.value(argument, tuple(s for _, symbols in words for s in symbols)))
            if isinstance(word := args[-1], Symbol):  # After "between", "bigger" is no choice.
                forms = [form for form, symbols in words if word.text in symbols] or forms
        return self.add(op, args, call.span)

    def _branch(self, call: Call) -> Ref:
        condition, branches = self.value(call.args[0]), list[Argument]()
        for branch, negated in zip(call.args[1:], (False, True), strict=True):
            guard = None
            if not isinstance(branch, Words | Name):
                wanted = self.add("not", [condition], call.span) if negated else condition
                guard = (
                    wanted if isinstance(wanted, Ref) else self.add("maybe", [wanted], call.span)
                )
            with self.builder.guarded(guard):
                branches.append(self.value(branch))
        return self.add("if", [condition, *branches], call.span)

    def _define(self, definition: Definition) -> None:
        name, parameters = definition.name, [parameter.text for parameter in definition.parameters]
        op = self.language.ops.get(self.op_name(name.text))
        if name.text in self.definitions or (op is not None and not op.replaceable):
            raise ParseError(f'"{name.text}" is taken. Give the def another name.', span=name.span)
        for each in (name, *definition.parameters):
            _require_variable(each)
            if parameters.count(each.text) > 1:
                raise ParseError(f'"{each.text}" is a parameter twice.', span=each.span)
        self.definitions[name.text] = definition

    def _expand(self, definition: Definition, call: Call) -> Argument:
        names = [parameter.text for parameter in definition.parameters]
        if len(names) != len(call.args):
            message = (
                f"{call.op}({', '.join(names)}) takes {len(names)}, and is given {len(call.args)}."
            )
            raise ParseError(message, span=call.span)
        given = dict(zip(names, map(self.value, call.args), strict=True))
        earlier = list(self.definitions.items())[: list(self.definitions).index(call.op)]
        return _Scope(self.builder, given, dict(earlier), call.op).block(definition.body)

    def _reference(self, value: Value) -> Ref:
        """Of a statement or a guard, which a constant cannot be."""
        if isinstance(value, Words) and value.text not in self.variables:
            hint = did_you_mean(value.text, self.variables)
            if self.op_name(value.text) in self.language.ops or value.text in self.definitions:
                hint = f" To call it, write {value.text}(...)."
            raise ParseError(f'Unknown variable "{value.text}".{hint}', span=value.span)
        if not isinstance(result := self.value(value), Ref):
            message = f"Expected a call or a variable, and {result.text[:60]!r} is a constant."
            raise ParseError(message, span=result.span)
        return result

    def _word(self, word: Words, symbols: tuple[str, ...]) -> Argument:
        if " " in word.text:
            message = f'Put a name in quotes ("{word.text}"), and commas between arguments.'
            raise ParseError(message, span=word.span)
        known = self.variables.get(word.text)
        if known is not None and (word.text not in symbols or isinstance(known, Symbol)):
            if isinstance(known, Ref):
                return evolve(known, span=word.span)
            if not isinstance(known, Symbol):
                return known
            word = Words(known.text, known.span or word.span)
        respelled = word.text not in symbols and spelled(word.text) in symbols
        return word.number or Symbol(spelled(word.text) if respelled else word.text, word.span)

    def _assign(self, variable: Words, value: Ref) -> None:
        _require_variable(variable)
        if variable.text in self.variables:
            earlier = self._assigned.get(variable.text)
            was = f"was assigned on line {earlier.line}" if earlier else "is a parameter"
            message = f'"{variable.text}" {was}. Give each value its own variable.'
            raise ParseError(message, span=variable.span)
        self.variables[variable.text], self._assigned[variable.text] = value, variable.span

    def _only_as_answer(self, statement: Statement, last: bool) -> None:
        words = statement.value
        if not isinstance(words, Words | Name):
            if not last:
                span = words.span if isinstance(words, Call) else words[0].span
                raise ParseError("Only the last line can return.", span=span)
        elif " " in words.text or statement.variable or statement.guard or not last:
            message = f'Expected a call such as nav_room("kitchen"), found "{words.text[:60]}".'
            if words.text in self.variables:
                message += " A variable can stand alone only on the last line, as the answer."
            elif words.text in ("yes", "no"):
                message += " A constant can be an argument or an operand, but not a statement."
            raise ParseError(message, span=words.span)


def _require_variable(word: Words) -> None:
    if not is_variable(word.text):
        message = "A variable is letters, digits and underscores, and starts with no digit."
        raise ParseError(message, span=word.span)
