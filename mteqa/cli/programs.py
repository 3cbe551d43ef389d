"""A program as the commands show it."""

from mteqa.dsl.checker import check
from mteqa.dsl.language import Language
from mteqa.dsl.program import Program


def typed_listing(program: Program, language: Language) -> str:
    """With each instruction's type as a comment, so that it is still a program."""
    lines = str(program).split("\n")
    width = max(map(len, lines))
    for index, signature in enumerate(check(program, language)):
        lines[index] = f"{lines[index]:{width}}  # {signature.result}"
    return "\n".join(lines)
