import pytest

from mteqa.dsl.checker import check, errors
from mteqa.dsl.language import Op
from mteqa.dsl.program import Instruction, Name, Program, Ref, Symbol
from mteqa.dsl.types import OBJECT, Signature, Type
from mteqa.errors import CheckError, InputError
from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.grammars.program.parser import parse_program

START = 'hall = nav_room("hall")\nbed = nav_object("bed")\nvolume = query(bed, size)\n'


def mistakes(text):
    return errors(parse_program(text, LANGUAGE), LANGUAGE)


def test_each_instruction_resolves_to_its_own_signature():
    signatures = check(parse_program(START + "query(hall, size)", LANGUAGE), LANGUAGE)
    assert [str(each) for each in signatures] == [
        "(Name) -> Room",
        "(Name) -> Object",
        "(Object, size) -> Volume",
        "(Room, size) -> Area",
    ]


def test_a_type_error_shows_the_file_the_line_and_a_caret():
    program = parse_program(START + 'nav_object("lamp", bed)', LANGUAGE, "lamp.eqa")
    with pytest.raises(CheckError) as raised:
        check(program, LANGUAGE)
    assert str(raised.value).split("\n")[:3] == [
        "lamp.eqa:4:20: nav_object: expected Room, found Object (bed).",
        '  nav_object("lamp", bed)',
        "                     ^^^",
    ]


@pytest.mark.parametrize(
    ("line", "column", "message"),
    [
        ('nav_rom("hall")', 1, 'Unknown op "nav_rom". Did you mean "nav_room"?'),
        ("xyzzy()", 1, "Ops: nav_room, nav_object"),
        ("query(bedd, size)", 7, 'Unknown variable "bedd". Did you mean "bed"?'),
        ("query(bed, colr)", 12, 'Did you mean "color"?'),
        ("query(hall, color)", 13, "expected size or category, found color"),
        ('query(bed, "size")', 12, 'found Name ("size")'),
        ("query(bed)", 1, "expected 2 arguments, found 1"),
        ("compare(bigger)", 1, "expected 3 or 4 arguments, found 1"),
        ("compare(volume, volume, closer)", 25, "expected bigger/smaller, found closer"),
        ("nav_room(kitchen)", 10, 'Put it in quotes: "kitchen"'),
        ('nav_room(" ")', 10, "cannot be empty"),
        ('nav_room("den") when volume', 22, "expected Bool, found Volume (volume)"),
        ('query(sofa, size); sofa = nav_object("sofa")', 7, "used before it is assigned"),
    ],
)
def test_a_mistake_is_named_and_located(line, column, message):
    (error,) = mistakes(START + line)
    assert message in error.message
    assert error.span[:2] == (4, column)


def test_every_mistake_is_listed_but_not_what_follows_from_it():
    found = mistakes(
        'bed = nav_objet("bed")\n'
        "a = query(bed, size)\n"
        'b = query(nav_object("sofa"), sise)\n'
        "same = compare(a, b, biger)\n"
        "equal_color(a, same)\n"
    )
    assert [error.span.line for error in found] == [1, 3, 4, 5]
    assert "found Bool" in found[-1].message


HALL = Instruction("nav_room", (Name("hall"),), "hall")


@pytest.mark.parametrize(
    ("program", "message"),
    [
        (Program(()), "empty"),
        (Program((HALL,), result=1), "from 0 to 0"),
        (Program((HALL,), result=-1), "from 0 to 0"),
        (Program((Instruction("query", (Ref(1), Symbol("size"))), HALL)), "not before it"),
        (Program((HALL, Instruction("query", (Ref(-1), Symbol("size"))))), "not before it"),
        (Program((Instruction("nav_room", (Name("den"),), guard=Ref(0)),)), "not before it"),
        (Program((Instruction("nav_room", (Name("den"),), guard="hall"),)), "A guard is a Ref"),
        (Program((Instruction("nav_room", ("den",)),)), "a Ref, a Name, a Symbol or a Number"),
        (Program((HALL, HALL)), "assigned twice"),
        (Program((Instruction("nav_room", (Name("den"),), "my den"),)), "cannot be a variable"),
    ],
)
def test_a_program_built_in_python_is_checked_too(program, message):
    with pytest.raises(CheckError, match=message):
        check(program, LANGUAGE)


def test_an_error_without_source_text_shows_the_printed_line():
    (error,) = errors(Program((HALL, Instruction("query", (Ref(0), Symbol("color"))))), LANGUAGE)
    assert "\n  query(hall, color)\n  ^^^" in str(error)


def test_an_added_op_is_checked_and_leaves_the_old_language_alone():
    weigh = Op("weigh", (Signature((OBJECT,), Type("Mass")),), print)
    language = LANGUAGE.extend(weigh)
    program = parse_program("nav_object(bed) -> weigh()", language)
    assert check(program, language)[-1].result.name == "Mass"
    assert "Unknown op" in errors(program, LANGUAGE)[0].message
    with pytest.raises(InputError, match="already"):
        language.extend(weigh)
