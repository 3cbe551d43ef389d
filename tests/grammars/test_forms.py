from pathlib import Path

import pytest

from mteqa.dsl.checker import check
from mteqa.dsl.program import Program
from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.grammars.english.parser import parse_question
from mteqa.grammars.english.question_types import question_type
from mteqa.grammars.program.parser import parse_program

EXAMPLES = Path(__file__).parents[2] / "examples" / "programs"


@pytest.mark.parametrize(
    ("file", "kind"),
    [
        ("color_in_room.eqa", "object_color_compare_inroom"),
        ("color_across_rooms.eqa", "object_color_compare_xroom"),
        ("size_in_room.eqa", "object_size_compare_inroom"),
        ("size_across_rooms.eqa", "object_size_compare_xroom"),
        ("distance.eqa", "object_dist_compare"),
        ("room_size.eqa", "room_size_compare"),
    ],
)
def test_each_example_is_the_question_in_its_first_comment(file, kind):
    text = (EXAMPLES / file).read_text(encoding="utf-8")
    written = parse_program(text, LANGUAGE)
    asked = parse_question(text.split("\n")[0].removeprefix("# "), LANGUAGE)
    check(written, LANGUAGE)
    assert [(i.op, i.args) for i in written.instructions] == [
        (i.op, i.args) for i in asked.instructions
    ]
    assert question_type(written) == kind


def test_the_questions_that_refusals_offer_all_work():
    for example in (example for form in LANGUAGE.forms for example in form.examples):
        assert check(parse_question(example, LANGUAGE), LANGUAGE)


BED, SOFA = "nav_object(bed) -> query(size)", "nav_object(sofa) -> query(size)"


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (f"{BED} -> {SOFA} -> compare(bigger)", "object_size_compare_xroom"),
        (f"{BED} -> nav_room(den) -> {SOFA} -> compare(bigger)", "object_size_compare_xroom"),
        (
            f"nav_room(lounge) -> {BED} -> nav_room(living room) -> {SOFA} -> compare(bigger)",
            "object_size_compare_inroom",
        ),
        (BED, None),
        ('nav_room("den")', None),
        (f"nav_object(cup) -> {BED} -> {SOFA} -> compare(bigger)", None),
        (
            f"g = {BED} -> {SOFA} -> compare(bigger)\n{BED} -> {SOFA} -> compare(bigger) when g",
            None,
        ),
        ('compare(query(nav_room("den"), size), query(nav_object("bed"), size), bigger)', None),
    ],
)
def test_the_type_comes_from_the_structure(text, kind):
    assert question_type(parse_program(text, LANGUAGE)) == kind


def test_an_empty_program_has_no_type():
    assert question_type(Program(())) is None
