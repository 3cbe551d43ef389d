"""Everything that docs/language.md and docs/english.md show is run."""

import re
from pathlib import Path

import pytest

from mteqa.dsl.checker import check
from mteqa.errors import SourceError
from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.grammars.english.parser import parse_question
from mteqa.grammars.english.question_types import QUESTION_TYPES, question_type
from mteqa.grammars.program.parser import parse_program

DOCS = Path(__file__).parents[2] / "docs"
MANUAL = "".join((DOCS / name).read_text("utf-8") for name in ("language.md", "english.md"))
BLOCKS = re.findall(r"^```([\w-]+)\n(.*?)\n```", MANUAL, re.DOTALL | re.MULTILINE)


def blocks(kind):
    found = [at for at, block in enumerate(BLOCKS) if block[0] == kind]
    assert found
    return found


@pytest.mark.parametrize("at", blocks("eqa"))
def test_its_programs_are_well_typed(at):
    check(parse_program(BLOCKS[at][1], LANGUAGE), LANGUAGE)


@pytest.mark.parametrize(
    ("kind", "parse"), [("eqa-error", parse_program), ("question-error", parse_question)]
)
def test_its_errors_read_as_shown(kind, parse):
    for at in blocks(kind):
        with pytest.raises(SourceError) as raised:
            check(parse(BLOCKS[at][1], LANGUAGE), LANGUAGE)
        assert str(raised.value) == BLOCKS[at + 1][1]


def test_its_situated_questions_parse():
    for at in blocks("question"):
        for question in BLOCKS[at][1].splitlines():
            check(parse_question(question, LANGUAGE), LANGUAGE)


def test_its_questions_have_the_types_shown():
    rows = re.findall(r"^\| ([^`|]+) \| `(\w+)` \|$", MANUAL, re.MULTILINE)
    assert {kind for _, kind in rows} == set(QUESTION_TYPES)
    for question, kind in rows:
        assert question_type(parse_question(question, LANGUAGE)) == kind


def test_it_names_every_op_and_attribute():
    for name in [*LANGUAGE.ops, *(name for _, name in LANGUAGE.attributes)]:
        assert re.search(rf"`{name}[`(]", MANUAL), name


def test_its_further_questions_parse():
    rows = MANUAL.partition("## More forms")[2].partition("- **")[0].splitlines()[4:]
    questions = [
        each for row in rows if row for each in re.findall(r"\w.*?[?.]", row.split("|")[2])
    ]
    assert len(questions) > 25
    for question in questions:
        check(parse_question(question, LANGUAGE), LANGUAGE)
