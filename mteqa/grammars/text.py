"""Text that may be either an English question or a program."""

from __future__ import annotations

import re

from mteqa.dsl.language import Language
from mteqa.dsl.program import Program

_BEGINS_AS_A_PROGRAM = re.compile(
    r"(\s*#[^\n]*\n)*\s*(\w+\s*=|[\w\s.(]*\w\(|if\s.*\sthen\s.*\selse\s)"
)
# No program begins with one of these words and then another, or calls a function on "s" alone
# straight after a word. So "Count the chairs(if any)" and "List chair(s)" are English.
_BEGINS_AS_ENGLISH = re.compile(
    r"\s*(is|are|does|do|can|how|what|which|where|count|please) +(?!(and|or|when) )\w"
    r"|\s*(?!(def|not|if) )\w+( +\w+)+\(e?s\)",
    re.IGNORECASE,
)


def is_program(text: str) -> bool:
    return bool(_BEGINS_AS_A_PROGRAM.match(text)) and not _BEGINS_AS_ENGLISH.match(text)


def parse_text(text: str, language: Language) -> Program:
    # Each grammar takes a moment to build, so only the one that is needed is imported.
    if is_program(text):
        from mteqa.grammars.program.parser import parse_program

        return parse_program(text, language)
    from mteqa.grammars.english.parser import parse_question

    return parse_question(text, language)
