"""What a language model needs in order to write programs: grammar, signatures and examples."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache

from mteqa.dsl.language import Language
from mteqa.dsl.types import COLOR_WORDS
from mteqa.errors import InputError
from mteqa.grammars.english.examples import examples_of
from mteqa.grammars.english.parser import read_question

_RULES = f"""\
Translate a question about a house into a program. Reply with the program and nothing else.

# Grammar

program    = one statement a line; the value of the last line is the answer
statement  = [variable "="] expression ["when" variable]
           | "def" name "(" parameters ")" ":" and then indented statements
expression = op "(" arguments ")" | variable | "(" expression ")"
           | expression "and" expression | expression "or" expression | "not" expression
           | "if" expression "then" expression "else" expression
argument   = expression | "a quoted name" | number | bare_word

A Name or a Category is quoted, and in the singular. Where a signature lists words between
slashes, write one of them bare. A Color may be written bare: {", ".join(COLOR_WORDS)}.
Lengths are metres. A variable is assigned once. A statement with "when" runs only if that is yes.
The body walks in the order of the program, so query each object straight after finding it.
nav_room and nav_object are for "the" one thing of that name. For "a", "any" or "how many", use
find_all. The answer is yes or no, a number, a color, a category, a direction or a list of
categories.
"""


@lru_cache(4)
def prompt_for(language: Language) -> str:
    lines = [_RULES, "# Ops", ""]
    for op in language.ops.values():
        lines += [
            f"{op.name}: {op.meaning}",
            *(f"  {op.name}{signature}" for signature in op.signatures),
        ]
    lines += ["", "# Examples"]
    for question in examples_of(language):
        with suppress(InputError):
            lines += ["", f"Question: {question}", str(read_question(question, language))]
    return "\n".join(lines)
