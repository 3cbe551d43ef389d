import random

import pytest

from mteqa.dsl.checker import check, errors
from mteqa.dsl.program import Instruction, Name, Program, Ref, Symbol
from mteqa.errors import ParseError
from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.grammars.program.parser import parse_program

PLAIN = 'den = nav_room("den")\nbed = nav_object("bed", den)\nquery(bed, color)'
PROGRAM = Program(
    (
        Instruction("nav_room", (Name("den"),), "den"),
        Instruction("nav_object", (Name("bed"), Ref(0)), "bed"),
        Instruction("query", (Ref(1), Symbol("color"))),
    )
)


def lines(text):
    program = parse_program(text, LANGUAGE)
    check(program, LANGUAGE)
    return [" ".join(line.split()) for line in str(program).split("\n")]


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        "\ufeff" + PLAIN.replace("\n", "\r\n") + "\r\n",
        PLAIN.replace("\n", "\r"),
        PLAIN.replace(" ", "\t"),
        PLAIN.replace(" ", "\u00a0"),
        PLAIN.replace("\n", ";\n") + ";",
        PLAIN.replace("\n", "; "),
        "# (a comment)\n\n" + PLAIN.replace("\n", '  # "another\n\n   ') + "\n# the end",
        PLAIN.replace('"', "'"),
        PLAIN.replace('("', "(\u201c").replace('"', "\u201d"),
        PLAIN.replace('("', "(\u2018").replace('"', "\u2019"),
        PLAIN.replace("nav_room", "Nav_Room").replace("query", "QUERY").replace("color", "Colour"),
        'query(nav_object("bed", nav_room("den")), color)',
        'query(\n  nav_object("bed", nav_room("den")),  # found\n  color,\n)',
        "nav_room(den) -> nav_object(bed) -> query(color)",
        "nav_room(den)→nav_object(bed)→query_color().",
        'nav.room(Den) ->\n  nav.object("bed")  # found\n\n  -> Query_Colour()\n',
        'den = nav_room("den")\nnav_object(bed, den) -> query(color)',
    ],
)
def test_a_program_reads_the_same_however_it_is_saved(text):
    assert parse_program(text, LANGUAGE) == PROGRAM


def test_made_up_variables_avoid_the_authors_and_the_languages_words():
    assert lines(
        'equal_color(query(nav_object("bed"), color), query(nav_object("select"), color))\n'
        'a = query(nav_object("3D printer"), size)\n'
        'bed = nav_room("den")'
    ) == [
        'bed_2 = nav_object("bed")',
        "b = query(bed_2, color)",
        'select_2 = nav_object("select")',
        "c = query(select_2, color)",
        "equal_color(b, c)",
        'the_3d_printer = nav_object("3D printer")',
        "a = query(the_3d_printer, size)",
        'bed = nav_room("den")',
    ]


def test_a_variable_does_not_hide_a_symbol():
    text = 'size = nav_object("bed")\nquery(size, size)'
    assert parse_program(text, LANGUAGE).instructions[1].args == (Ref(0), Symbol("size"))


def test_a_guard_covers_the_calls_nested_in_its_statement():
    text = f"{PLAIN.replace('query', 'a = query')}\ng = equal_color(a, a)\n"
    program = parse_program(
        text + 'query(nav_room("hall"), size) when g\nnav_room("den")', LANGUAGE
    )
    assert [each.guard for each in program.instructions[3:]] == [None, Ref(3), Ref(3), None]


def test_a_variable_on_the_last_line_is_the_answer():
    assert parse_program(PLAIN + "\nden\n", LANGUAGE).result == 0


def test_a_chain_looks_in_the_latest_room_and_takes_names_of_several_words():
    assert lines(
        "nav_object(cup) -> nav_room(living room) -> nav_object(tv_stand)"
        " -> nav_room(children's room) -> nav_object(bunk bed) -> query(room_size)"
    ) == [
        'nav_object("cup")',
        'living_room = nav_room("living room")',
        'nav_object("tv stand", living_room)',
        'children_s_room = nav_room("children\'s room")',
        'nav_object("bunk bed", children_s_room)',
        "query(children_s_room, size)",
    ]


@pytest.mark.parametrize("query", ["", "-> query(position)"])
def test_a_distance_chain_reads_each_position_once_and_on_the_spot(query):
    assert lines(
        f"nav_object(cup) {query} -> nav_object(pan) -> nav_object(pot)"
        " -> object_dist_compare(further)"
    ) == [
        'cup = nav_object("cup")',
        "a = query(cup, position)",
        'pan = nav_object("pan")',
        "b = query(pan, position)",
        'pot = nav_object("pot")',
        "c = query(pot, position)",
        "compare(b, a, c, farther)",
    ]


def test_only_a_chain_fills_in_omitted_arguments():
    program = parse_program('nav_room("den")\nnav_object("bed")\nquery(color)', LANGUAGE)
    assert [len(each.args) for each in program.instructions] == [1, 1, 1]


SIZES = "nav_object(a) -> query(size) -> nav_object(b) -> query(size)"


@pytest.mark.parametrize(
    ("text", "place", "message"),
    [
        ('x = nav_room("den"', (1, 13), "never closed"),
        ('x = nav_room("den"\ny = nav_room("hall")', (2, 1), "on line 1 is still open"),
        ('nav_room("den)', (1, 10), "quote is not closed"),
        ('nav_room("den"))', (1, 16), 'found ")"'),
        ('nav_room("a\\b")', (1, 10), "Unknown escape"),
        ('nav_room("\\UFFFFFFFF")', (1, 10), "Unknown escape"),
        ("// a comment", (1, 1), "starts with #"),
        ("nav_room(living room)", (1, 10), 'in quotes ("living room")'),
        ('x = nav_room("a")\nx = nav_room("b")', (2, 1), "assigned on line 1"),
        ('2x = nav_room("a")', (1, 1), "starts with no digit"),
        ('den = nav_room("a")\nden\nnav_room("b")', (2, 1), "only on the last line"),
        ('den = nav_room("a")\ndenn', (2, 1), 'Did you mean "den"?'),
        ('nav_room("a") when g', (1, 20), 'Unknown variable "g"'),
        ("is the bed bigger than the sofa", (1, 1), "Expected a call"),
        ("nav_room(den) ->", (1, 17), "found the end of the line"),
        ("nav_room(den) -> nav_objet(bed)", (1, 18), 'Did you mean "nav_object"?'),
        ("nav_room(den) -> nav_object()", (1, 18), "an argument is missing"),
        ("nav_object(bed) -> query(colr)", (1, 26), 'Did you mean "color"?'),
        ("nav_room(den) -> query(color)", (1, 18), "expected 1 Object earlier"),
        (f"{SIZES} -> equal_color()", (1, 65), "expected 2 Colors earlier in the chain, found no"),
        (f"{SIZES} -> room_size_compare(bigger)", (1, 65), "expected 2 Areas"),
        (f"{SIZES} -> object_dist_compare(closer)", (1, 65), "3 Objects earlier in the chain"),
        (f"{SIZES} -> object_size_compare(closer)", (1, 85), "expected bigger or smaller"),
        (f"{SIZES} -> query(size)", (1, 65), "the same value again"),
    ],
)
def test_a_malformed_program_is_refused_at_the_fault(text, place, message):
    with pytest.raises(ParseError) as raised:
        parse_program(text, LANGUAGE, "mine.eqa")
    assert message in raised.value.message
    assert str(raised.value).startswith(f"mine.eqa:{place[0]}:{place[1]}: ")
    assert "^" in str(raised.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("# only a comment\n;\n", "empty"),
        ("#" * 100_001, "the limit is 100,000"),
        ('nav_room("a")\n' * 1_001, "more than 1,000 instructions"),
        ("f(" * 5_000, "more than 32 deep"),
    ],
    ids=["empty", "comment", "long", "many", "deep"],
)
def test_the_limits_are_stated(text, message):
    with pytest.raises(ParseError, match=message):
        parse_program(text, LANGUAGE)


def test_a_program_at_the_limits_is_read():
    assert len(parse_program('nav_room("a")\n' * 1_000, LANGUAGE).instructions) == 1_000
    assert len(parse_program("f(" * 32 + ")" * 32, LANGUAGE).instructions) == 32


def test_damaged_programs_give_only_our_own_errors():
    rng = random.Random(0)
    seeds = [PLAIN, f"g = {SIZES} -> compare(bigger)\nnav_room('a') when g\ng"]
    pieces = [*"()\"'\\,;=#.\n\0→é ", "->", " when ", "g", "bed", "query(", "closer", ""]
    for _ in range(1_000):
        text = rng.choice(seeds)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text))
            text = text[:at] + rng.choice(pieces) + text[at + rng.randrange(4) :]
        try:
            found = errors(parse_program(text, LANGUAGE), LANGUAGE)
        except ParseError as error:
            found = [error]
        assert all("^" in str(error) for error in found if error.span)
