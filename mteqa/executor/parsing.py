"""Text to a checked Program."""

from __future__ import annotations

from pathlib import Path

from mteqa.dsl.checker import check
from mteqa.dsl.language import Language
from mteqa.dsl.program import Program
from mteqa.executor.semantics.extensions import LanguageSpec, load_language
from mteqa.grammars.text import is_program, parse_text


def parse(text: str, language: LanguageSpec = ()) -> Program:
    """An English question, the text of a program, or a chain.

    >>> len(parse("Is the kitchen bigger than the bedroom?").instructions)
    5
    """
    language = load_language(language)
    program = parse_text(text, language)
    check(program, language)
    return program


def load_program(path: str | Path, language: LanguageSpec = ()) -> Program:
    """The program in an .eqa file."""
    from mteqa.files.text import read_text
    from mteqa.grammars.program.parser import parse_program

    language = load_language(language)
    program = parse_program(read_text(Path(path)), language, str(path))
    check(program, language)
    return program


def as_program(program: str | Path | Program, language: Language) -> Program:
    if isinstance(program, Program):
        check(program, language)
        return program
    return load_program(program, language) if _is_file(program) else parse(str(program), language)


def is_english(program: str | Path | Program) -> bool:
    return isinstance(program, str) and not (_is_file(program) or is_program(program))


def _is_file(program: str | Path) -> bool:
    return isinstance(program, Path) or (program.endswith(".eqa") and "\n" not in program)
