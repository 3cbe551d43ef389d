from hypothesis import given, settings
from hypothesis import strategies as st

from mteqa.dsl.checker import check
from mteqa.dsl.program import (
    Instruction,
    Name,
    Program,
    Ref,
    Symbol,
    print_argument,
    print_instruction,
    print_program,
)
from mteqa.dsl.types import BOOL, NAME, Choice
from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.grammars.program.parser import parse_program

AWKWARD = st.sampled_from("\"'\\\n\r\t#;()→“”\u2019\u00a0\u2028\ufeff\ud800\U000e0001 nué床")
NAMES = st.text(AWKWARD | st.characters(), min_size=1, max_size=8).filter(str.strip)
VARIABLES = ["size", "color", "bigger", "closer", "query", "_0", "a", "A", "床", "whenever", "When"]


@st.composite
def programs(draw):
    variables = draw(st.permutations(VARIABLES))
    instructions, values = [], {}
    for index in range(draw(st.integers(1, len(variables)))):
        possible = [
            (op.name, signature)
            for op in LANGUAGE.ops.values()
            for signature in op.signatures
            if all(isinstance(p, Choice) or p == NAME or p in values for p in signature.params)
        ]
        op, signature = draw(st.sampled_from(possible[::-1]))
        args = tuple(
            Symbol(draw(st.sampled_from(param.symbols)))
            if isinstance(param, Choice)
            else Name(draw(NAMES))
            if param == NAME
            else draw(st.sampled_from(values[param]))
            for param in signature.params
        )
        guard = draw(st.sampled_from([None, *values.get(BOOL, ())]))
        variable = variables[index] if draw(st.integers(0, 5)) < 5 else None
        instructions.append(Instruction(op, args, variable, guard))
        if variable:
            values.setdefault(signature.result, []).append(Ref(index))
    named = [index for index, each in enumerate(instructions) if each.variable]
    return Program(tuple(instructions), draw(st.sampled_from([len(instructions) - 1, *named])))


@settings(max_examples=150)
@given(programs())
def test_printing_then_parsing_returns_the_program(program):
    check(program, LANGUAGE)
    text = print_program(program)
    assert parse_program(text.encode().decode(), LANGUAGE) == program


PROGRAM = Program(
    (
        Instruction("nav_object", (Name('12" pan\\'),), "frying_pan"),
        Instruction("query", (Ref(0), Symbol("color")), "a"),
        Instruction("equal_color", (Ref(1), Ref(1)), "same"),
        Instruction("nav_room", (Name("salón"),), guard=Ref(2)),
    ),
    result=2,
)


def test_a_program_is_aligned_and_ends_with_its_answer():
    assert str(PROGRAM).split("\n") == [
        'frying_pan = nav_object("12\\" pan\\\\")',
        "a          = query(frying_pan, color)",
        "same       = equal_color(a, a)",
        'nav_room("salón") when same',
        "same",
    ]


def test_an_instruction_or_an_argument_prints_alone():
    assert print_instruction(PROGRAM, 1) == "a = query(frying_pan, color)"
    assert print_argument(PROGRAM, Ref(2)) == "same"


def test_a_value_without_a_variable_is_given_one_that_is_free():
    program = Program(
        (
            Instruction("nav_room", (Name("hall"),)),
            Instruction("query", (Ref(0), Symbol("size")), "_0"),
        )
    )
    assert str(program) == '_0_ = nav_room("hall")\n_0  = query(_0_, size)'
