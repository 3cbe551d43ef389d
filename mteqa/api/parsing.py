"""Text to a checked Program."""

from __future__ import annotations

from pathlib import Path

from mteqa.dsl.checker import check
from mteqa.dsl.language import Language
from mteqa.dsl.program import Program
from mteqa.executor.core import CORE
from mteqa.grammars.text import parse_text


def parse(text: str, language: Language = CORE) -> Program:
    """An English question, the text of a program, or a chain.

    >>> len(parse("Is the kitchen bigger than the bedroom?").instructions)
    5
    """
    program = parse_text(text, language)
    check(program, language)
    return program


def load_program(path: str | Path, language: Language = CORE) -> Program:
    """The program in an .eqa file."""
    from mteqa.files.text import read_text
    from mteqa.grammars.program import parse_program

    program = parse_program(read_text(Path(path)), language, str(path))
    check(program, language)
    return program


def as_program(program: str | Path | Program, language: Language) -> Program:
    if isinstance(program, Program):
        check(program, language)
        return program
    is_file = isinstance(program, Path) or (program.endswith(".eqa") and "\n" not in program)
    return load_program(program, language) if is_file else parse(str(program), language)
