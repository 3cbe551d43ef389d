"""The one layout of a .eqa file. Comments, defs, nesting and line breaks stay."""

from __future__ import annotations

from itertools import groupby

from attrs import define
from lark import Token

from mteqa.dsl.language import Language
from mteqa.dsl.program import quoted
from mteqa.errors import RunError
from mteqa.grammars.program.parser import parse_program
from mteqa.grammars.program.syntax import CONTINUES, GOES_ON, name_of, tokens_of

_INDENT = "    "
_OPERAND_ENDS = ("WORD", "STRING", "RPAR")


@define
class _Line:
    tokens: list[Token]
    comment: str = ""
    depth: int = 0
    """0, or 1 in a def."""
    further: int = 0
    """More indents, if it goes on from the line before."""

    @property
    def variable(self) -> str:
        return self.tokens[0] if self.tokens[1:2] == ["="] and not self.further else ""


def format_program(text: str, language: Language, file: str | None = None) -> str:
    """Raises ParseError. A type error does not matter."""
    program = parse_program(text, language, file)
    lines, written = _lines(program.source), list[str]()
    for blank, paragraph in groupby(lines, lambda line: not (line.tokens or line.comment)):
        if blank:
            written.append("")
            continue
        for _, run in groupby(paragraph, lambda line: line.depth):
            own = list(run)
            written += (_written(line, max(len(each.variable) for each in own)) for line in own)
    formatted = "\n".join(written).strip("\n") + "\n"
    if parse_program(formatted, language, file) != program:
        raise RunError(
            f"Formatting would change what {file or 'the program'} means, so it is left."
        )
    return formatted


def _lines(text: str) -> list[_Line]:
    lines = [_Line([])]
    for token in tokens_of(text):
        if token.type == "COMMENT":
            lines[-1].comment = token.rstrip()
        elif token == "\n":
            lines.append(_Line([]))
        elif token.type != "SPACE":
            lines[-1].tokens.append(token)
    brackets, column, last = 0, None, ""
    for line in (line for line in lines if line.tokens):
        while len(line.tokens) > 1 and line.tokens[-1].type == "_END":
            line.tokens.pop()
        first = line.tokens[0]
        goes_on = brackets or last in GOES_ON or first.type in CONTINUES
        line.further = max(brackets - (first == ")"), int(not brackets)) if goes_on else 0
        if not goes_on and column is not None and (first.column or 1) <= column:
            column = None
        line.depth = int(column is not None)
        column = first.column if first.type == "DEF" else column
        brackets += line.tokens.count("(") - line.tokens.count(")")  # type: ignore[arg-type]
        last = line.tokens[-1].type
    for line, after in zip(lines[-2::-1], lines[::-1], strict=False):
        if not line.tokens:  # A comment belongs to the line below it.
            line.depth, line.further = after.depth, after.further
    return lines


def _written(line: _Line, width: int) -> str:
    text = ""
    for at, token in enumerate(line.tokens):
        before = line.tokens[at - 1] if at else None
        if before is not None and before != "(" and token not in (")", ",", ":", ";"):
            text += "" if token == "(" and _is_called(line, at - 1) else " "
        shown = quoted(name_of(token).text) if token.type == "STRING" else token
        text += "->" if token.type == "_ARROW" else shown
        text = text.ljust(width) if at == 0 and line.variable else text
    parts = [part for part in (text, line.comment) if part]
    return _INDENT * (line.depth + line.further) + "  ".join(parts)


def _is_called(line: _Line, at: int) -> bool:
    """`and(a, b)` and `not(a)` are calls, but `a and (b or c)` and `if (a) then` are not."""
    kinds = [token.type for token in line.tokens]
    if kinds[at] in ("AND", "OR"):
        return kinds[at - 1] not in _OPERAND_ENDS if at else not line.further
    return kinds[at] in ("WORD", "NOT") or (kinds[at] == "IF" and "THEN" not in kinds[at:])
