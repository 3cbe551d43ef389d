"""Text that may be either an English question or a program."""

from __future__ import annotations

import re

from mteqa.dsl.language import Language
from mteqa.dsl.program import Program

_BEGINS_AS_A_PROGRAM = re.compile(
    r"(\s*#[^\n]*\n)*\s*(\w+\s*=|[\w\s.(]*\w\(|if\s.*\sthen\s.*\selse\s)"
)


def is_program(text: str) -> bool:
    return _BEGINS_AS_A_PROGRAM.match(text) is not None


def parse_text(text: str, language: Language) -> Program:
    # Each grammar takes a moment to build, so only the one that is needed is imported.
    if is_program(text):
        from mteqa.grammars.program import parse_program

        return parse_program(text, language)
    from mteqa.grammars.question import parse_question

    return parse_question(text, language)
