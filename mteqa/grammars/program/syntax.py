"""The text of a program as statements and calls, before any word is given a meaning."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from attrs import frozen
from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken

from mteqa.dsl.checker import either
from mteqa.dsl.program import Name, Number
from mteqa.errors import ParseError, Span

MAX_NESTING = 32
GOES_ON = ("_ARROW", "AND", "OR", "THEN", "ELSE")
"""A line that ends in one of these goes on."""
CONTINUES = ("_ARROW", "THEN", "ELSE")
"""A line that begins with one of these goes on from the last."""
_PLAIN_LINE = re.compile(r'(\w+ += )?(?!then\b|else\b)\w+\([\w ,"]{0,200}\)')
"""One call, which reads the same whatever lines stand around it."""
_FEW_LINES = 32
_NUMBER = re.compile(r"[0-9]{1,15}(\.[0-9]+)?([eE]-?[0-9]{1,3})?")


@frozen
class Words:
    """A variable, a symbol or, in a chain, a name without quotes."""

    text: str
    span: Span

    @property
    def number(self) -> Number | None:
        if not _NUMBER.fullmatch(self.text):
            return None
        return Number(int(self.text) if self.text.isdigit() else float(self.text), self.span)


@frozen
class Call:
    op: str
    args: tuple[Value, ...]
    span: Span


Value = Words | Name | Call | tuple[Call, ...]
"""A tuple is a chain. `a and b`, `not a` and `if ... then ... else` are calls."""


@frozen
class Statement:
    variable: Words | None
    value: Value
    guard: Value | None
    returns: bool = False


@frozen
class Definition:
    name: Words
    parameters: tuple[Words, ...]
    body: tuple[Statement, ...]


def read_statements(text: str) -> tuple[Statement | Definition, ...]:
    """Its ParseErrors hold only a message and a span; the caller adds the text and the file."""
    lines = text.rstrip("\n").split("\n")
    if len(lines) <= _FEW_LINES and all(map(_PLAIN_LINE.fullmatch, lines)):
        with suppress(ParseError):  # The whole text gives the right message, below.
            return tuple(_plain_statement(*numbered) for numbered in enumerate(lines))
    return _read(text)


@lru_cache(8192)
def _plain_statement(lines_before: int, line: str) -> Statement | Definition:
    """The programs of a dataset differ, but most of their lines do not."""
    return _read("\n" * lines_before + line)[0]


def _read(text: str) -> tuple[Statement | Definition, ...]:
    parser: Any = _parser().parse_interactive()
    brackets: list[Token] = []
    try:
        for token in _closed(_tokens(text, brackets)):
            parser.feed_token(token)
    except UnexpectedCharacters as error:
        raise ParseError(_stray(error.char), span=Span(error.line, error.column)) from None
    except UnexpectedToken as error:
        raise _unexpected(error.token, parser.accepts(), brackets) from None
    return tuple(parser.feed_eof())


def tokens_of(text: str) -> Iterator[Token]:
    """With the spaces and comments."""
    return _parser().lex(text, dont_ignore=True)


def _span(first: Token, last: Token | None = None) -> Span:
    last = last if last is not None and last.line == first.line else first
    column = first.column or 1
    return Span(first.line or 1, column, (last.column or 1) + len(last) - column)


_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|.)")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"} | {mark: mark for mark in "\\\"'“”‘’"}  # noqa: RUF001


def name_of(token: Token) -> Name:
    def unescape(match: re.Match[str]) -> str:
        code = match[1]
        if len(code) > 1 and int(code[1:], 16) <= sys.maxunicode:
            return chr(int(code[1:], 16))
        if code not in _ESCAPED:
            message = f"Unknown escape \\{code}. Write a backslash as \\\\."
            raise ParseError(message, span=_span(token))
        return _ESCAPED[code]

    return Name(_ESCAPE.sub(unescape, token[1:-1]), _span(token))


class _Syntax(Transformer[Token, list[Statement]]):
    def start(self, parts: list[Statement]) -> list[Statement]:
        return parts

    def statement(self, parts: list[Any]) -> Statement:
        variable, value, guard = parts
        return Statement(variable and self.words([variable]), value, guard)

    def returned(self, parts: list[Value]) -> Statement:
        return Statement(None, parts[0], None, returns=True)

    def definition(self, parts: list[Any]) -> Definition:
        name, *parameters = (self.words([part]) for part in parts if isinstance(part, Token))
        return Definition(name, tuple(parameters), tuple(parts[len(parameters) + 1 :]))

    def chain(self, parts: list[Call]) -> Value:
        return tuple(parts) if parts[1:] else parts[0]

    def call(self, parts: list[Any]) -> Call:
        op, *args = parts
        return Call(str(op), tuple(args), _span(op))

    def either(self, parts: list[Any]) -> Call:
        return self.call([parts[1], *parts[::2]])

    both = either

    def name(self, parts: list[Token]) -> Name:
        return name_of(parts[0])

    def words(self, parts: list[Token]) -> Words:
        return Words(" ".join(parts), _span(parts[0], parts[-1]))


@cache
def _parser() -> Lark:
    grammar = Path(__file__).with_name("program.lark").read_text(encoding="utf-8")
    return Lark(grammar, parser="lalr", lexer="basic", transformer=_Syntax())


def _tokens(text: str, brackets: list[Token]) -> Iterator[Token]:
    """The tokens, less the line ends that only continue a statement. Tracks the open brackets."""
    previous: Token | None = None
    held: Token | None = None
    # `Lark.lex` would build a lexer anew at each call.
    lexer: Any = _parser().parse_interactive(text).lexer_thread
    for token in lexer.lex(None):
        if token == "\n":
            if held is None and not brackets and not (previous and previous.type in GOES_ON):
                held = token
            continue
        if held and token.type not in CONTINUES:
            yield held
        yield token
        held, previous = None, token
        if token == ")":
            brackets.pop()
        elif token == "(":
            brackets.append(token)
            if len(brackets) > MAX_NESTING:
                message = f"Brackets nest more than {MAX_NESTING} deep, the limit. Use variables."
                raise ParseError(message, span=_span(token))
    if previous:
        yield Token("_END", "\n", line=previous.line, column=previous.end_column)


def _closed(tokens: Iterator[Token]) -> Iterator[Token]:
    """A def ends at the first line that is indented no further than it is."""
    column, previous = None, Token("_END", "\n")
    for token in tokens:
        if column is not None and previous == "\n" and (token.column or 1) <= column:
            column = None
            yield Token.new_borrow_pos("_CLOSE", "", token)
        column = token.column if token.type == "DEF" and column is None else column
        yield (previous := token)
    if column is not None:
        yield Token.new_borrow_pos("_CLOSE", "", previous)


def _stray(character: str) -> str:
    if character in "\"'“”„‘’":  # noqa: RUF001
        return "This quote is not closed on its line."
    hint = " A comment starts with #." if character == "/" else ""
    if character in "<>!&|+*":
        hint = " Write compare(a, b, bigger), equal(a, b), and, or, or not."
    return f"{character!r} has no meaning in a program.{hint}"


_TERMINALS = {
    "WORD": "a word",
    "STRING": "a quoted name",
    "EQUAL": '"="',
    "LPAR": '"("',
    "COMMA": '","',
    "RPAR": '")"',
    "_ARROW": '"->"',
    "COLON": '":"',
    "THEN": '"then"',
    "ELSE": '"else"',
    "WHEN": '"when"',
    "_END": "the end of the line",
}


def _unexpected(token: Token, accepted: set[str], brackets: list[Token]) -> ParseError:
    if brackets and (token == "\n" or (token.line != brackets[-1].line and token in ("=", "("))):
        return ParseError('This "(" is never closed.', span=_span(brackets[-1]))
    if token.type == "_CLOSE":
        return ParseError("The lines of a def are indented, and it has none.", span=_span(token))
    if token.type == "DEF" and "WORD" in accepted:
        return ParseError("A def cannot be inside anything else.", span=_span(token))
    expected = either(text for kind, text in _TERMINALS.items() if kind in accepted)
    found = "the end of the line" if token == "\n" else f'"{token}"'
    message = f"Expected {expected}, found {token if token.type == 'STRING' else found}."
    if brackets and token.line != brackets[-1].line:
        message += f' The "(" on line {brackets[-1].line} is still open.'
    return ParseError(message, span=_span(token))
