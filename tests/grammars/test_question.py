import random
import re
import subprocess
import sys
from itertools import chain

import pytest

from mteqa.dsl.checker import check
from mteqa.dsl.forms import QuestionForm
from mteqa.dsl.language import Language
from mteqa.dsl.program import Name, Symbol
from mteqa.dsl.vocabulary import OBJECTS, ROOMS
from mteqa.errors import InputError, ParseError
from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.grammars.english.parser import parse_question
from mteqa.grammars.program.parser import parse_program

WORDINGS = {
    "nav_room(bathroom) → nav_object(bathtub) → query_color() → nav_object(sink) → query_color()"
    " → equal_color()": [
        "Does bathtub share same color as sink in bathroom?",
        "does the bathtub have same color as the sink in the bathroom?",
        "Is the bathtub the same color as the sink in the bathroom?",
        "IS THE BATHTUB IN THE BATHROOM THE SAME COLOUR AS THE SINK IN THE BATHROOM",
        "are the bathtub and the sink in the bathroom the same color",
        "Are the bathtub and the sink of the same colour in the bathroom?",
        "Do the bathtub and the sink have the same color in the bathroom?",
        "In the bathroom, does the bathtub share the same color with the sink?",
        "Is the color of the bathtub the same as that of the sink in the bathroom?",
        "Is the bathroom bathtub the same color as the bathroom\u2019s sink?",
        "\ufeff \u201cIs the bathtub\u00a0the same color\nas the sink in the bathroom\uff1f\u201d ",
    ],
    "nav_room(den) -> nav_object(tv stand) -> query(color)"
    " -> nav_room(kitchen) -> nav_object(sink) -> query(color) -> equal_color()": [
        "Does tv stand in den share same color as sink in kitchen?",
        "Is the TV_stand in the den the same color as the kitchen sink?",
        "are the tv stand in the den and the kitchen sink in the kitchen the same color",
    ],
    "nav_room(gym) -> nav_object(fan) -> query(size) -> nav_object(mat) -> query(size)"
    " -> object_size_compare(smaller)": [
        "Is fan smaller than mat in gym?",
        "is a fan in the gym smaller than the mat in the gymnasium in the house ?!",
    ],
    "nav_room(bedroom) -> nav_object(dresser) -> query(size)"
    " -> nav_room(kitchen) -> nav_object(oven) -> query(size) -> object_size_compare(bigger)": [
        "Is the dresser in the bedroom bigger than the oven in the kitchen?",
        "is bedroom dresser larger than kitchen oven.",
    ],
    "nav_object(bed) -> query(size) -> nav_object(sofa) -> query(size) -> compare(bigger)": [
        "is the bed bigger than sofa?",
        "Is the bed bigger than the sofa in the house?",
    ],
    "nav_room(kitchen) -> nav_object(cup) -> nav_object(pan) -> nav_object(pot)"
    " -> object_dist_compare(closer)": [
        "Is the cup closer to the pan than the pot in the kitchen?",
        "Is cup closer than pan than pot in kitchen?",
        "Is the cup nearer to the pan than the pot is in the kitchen?",
        "Is the cup nearer the pan than the pot in the kitchen?",
        "Is the cup closer than the pot to the pan in the kitchen?",
        "is the pan closer to the cup than to the pot in the kitchen?",
        "Is the pan closer to the cup than it is to the pot in the kitchen?",
    ],
    "nav_object(cup) -> nav_object(pan) -> nav_object(pot) -> object_dist_compare(farther)": [
        "Is cup farther from pan than pot?",
        "Is the cup further away from the pan than the pot is?",
        "Is the cup farther away than the pot is from the pan?",
        "is the pan farther from the cup than to the pot?",
        "Is the pan further from the cup than from the pot?",
    ],
    "nav_room(kitchen) -> query(room_size) -> nav_room(living room) -> query(room_size)"
    " -> room_size_compare(bigger)": [
        "Is kitchen bigger than living room in the house?",
        "Is the kitchen larger than the living room",
        "Is the kitchen larger than the living room is in this house?",
    ],
    "nav_room(snug) -> query(size) -> nav_room(solar) -> query(size) -> compare(smaller)": [
        "Is the snug smaller than the solar in the house?",
    ],
}


@pytest.mark.parametrize(
    ("question", "steps"), [(each, steps) for steps in WORDINGS for each in WORDINGS[steps]]
)
def test_each_wording_is_the_same_program_as_the_papers_chain(question, steps):
    program = parse_question(question, LANGUAGE)
    assert program == parse_program(steps, LANGUAGE)
    check(program, LANGUAGE)


def targets(question, language=LANGUAGE):
    """Each object that the program looks for, as "name" or "name@room"."""
    steps = parse_question(question, language).instructions
    return [
        "@".join(a.text if isinstance(a, Name) else steps[a.index].args[0].text for a in step.args)
        for step in steps
        if step.op == "nav_object"
    ]


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("is the bed in the den bigger than the sofa", ["bed@den", "sofa"]),
        ("is the bed bigger than the kitchen sink", ["bed", "sink@kitchen"]),
        ("is the bed in the house bigger than the sofa in the den", ["bed", "sofa@den"]),
        ("in the den is the bed bigger than the cup in the gym", ["bed@den", "cup@gym"]),
        (
            "is a cup in the den closer to a pan than a pot in the gym",
            ["cup@den", "pan", "pot@gym"],
        ),
        ("is the office chair bigger than the lounge chair", ["office chair", "lounge chair"]),
        ("is the garden gnome bigger than the garage door", ["garden gnome", "garage door"]),
        ("is the music room zither bigger than the orange", ["zither@music room", "orange"]),
        (
            "is the cup bigger than the kitchen cabinet in the gym",
            ["cup@gym", "kitchen cabinet@gym"],
        ),
        ("is the theremin bigger than a zorb in the snug", ["theremin@snug", "zorb@snug"]),
        ("is the box of matches bigger than the étagère", ["box of matches", "étagère"]),
        ("is the built-in oven bigger than the 3D printer", ["built-in oven", "3d printer"]),
        ("is the counter top bigger than the white board", ["counter top", "white board"]),
        ("is the toy chest bigger than the wooden dolly", ["toy chest", "wooden dolly"]),
        ('is "Red Bull" bigger than the cup in the "closet"', ["Red Bull@closet", "cup@closet"]),
    ],
)
def test_each_object_keeps_its_whole_name_and_its_own_room(question, expected):
    assert targets(question) == expected


def test_every_name_in_the_lexicon_can_be_asked_about():
    for name in chain(OBJECTS, *OBJECTS.values()):
        whole = name.removeprefix("loaf of ").removeprefix("head of ")
        assert targets(f"is {name} the same color as the {name}") == [whole, whole]
    for name in chain(ROOMS, *ROOMS.values()):
        assert targets(f"is a cup in {name} bigger than a pan") == [f"cup@{name}", "pan"]


REFUSED = """
    Is the bed [not] bigger than the sofa?
    [Isn't] the bed bigger than the sofa?
    Is the bed [no] bigger than the sofa?
    Is the bed [much] bigger than the sofa?
    Is the bed [noticeably] bigger than the sofa?
    Is the bed [twice] as big as the sofa?
    Is the bed [10]cm closer to the sofa than the desk?
    Is the bed [almost] the same color as the sofa?
    Is the bed [fluffier] than the sofa?
    Is the door [darker] than the ceiling?
    Is the [left] lamp bigger than the vase?
    Is the [dark-blue] chair bigger than the sofa?
    Is the chair bigger than the [other] chair?
    Are the [two] chairs bigger than the sofa?
    Is every chair [bigger] than the sofa?
    Is the bed in bedroom [2] bigger than the sofa?
    Is the height of bed bigger than [sofa]?
    Is the bed bigger [or] smaller than the sofa?
    Is the bed bigger than the sofa and [the] chair?
    Is the bed bigger than the sofa [was]?
    Is the bed bigger than the sofa, or [not]?
    Is the bed bigger than the sofa? [Is] the cup?
    Is the bed bigger than the sofa when [it] is folded?
    Is the bed bigger than the [sofa unfolded]?
    Is the bed bigger than the sofa in the [corner]?
    Is the egg bigger than the apple in the kitchen in the [garage]?
    Is the [bed] bigger than the house?
    Is the kitchen bigger than the [bed]?
    Is the [kitchen sink] bigger than the bedroom?
    Is the [pantry] in the kitchen bigger than the garage?
    Is the [kitchen] the same color as the bedroom?
    Is the bed closer to the [kitchen] than the sofa?
    Is the bed closer to the sofa than the cup is [to] the desk?
    Is the bed closer to the sofa[?]
    Is the bed [biger] than the sofa?
    Is the bed [>] the sofa?
"""


@pytest.mark.parametrize("marked", [line.strip() for line in REFUSED.strip().split("\n")])
def test_a_question_outside_the_grammar_is_refused_at_the_word_at_fault(marked):
    with pytest.raises(ParseError) as raised:
        parse_question(re.sub(r"[\[\]]", "", marked), LANGUAGE)
    start, end = marked.index("["), marked.index("]")
    assert raised.value.span == (1, start + 1, end - start - 1)
    parse_question(raised.value.message.split("The nearest form that works: ")[1], LANGUAGE)


@pytest.mark.parametrize(
    ("question", "nearest"),
    [
        ("Is the cup smaler than the pan?", "Is the cup smaller than the pan?"),
        ("Is the cup bigger then the pan?", "Is the cup bigger than the pan?"),
        ("Is the old cup bigger than the pan?", "Is the cup bigger than the pan?"),
        ("Is the cup bigger than the pan or the pot?", "Is the cup bigger than the pan?"),
        ("Is the door darker than the ceiling?", "the same color as"),
    ],
)
def test_a_refusal_offers_the_nearest_question(question, nearest):
    with pytest.raises(ParseError) as raised:
        parse_question(question, LANGUAGE)
    assert nearest in str(raised.value).split("\n")[-1]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        (" ? ", "empty"),
        ("is " * 200, "the limit is 80"),
        ("is " * 400, "the limit is 1,000"),
    ],
)
def test_an_empty_or_endless_question_is_refused(text, message):
    with pytest.raises(ParseError, match=message):
        parse_question(text, LANGUAGE)


def test_a_stray_word_is_refused_or_kept_and_never_dropped():
    rng = random.Random(0)
    questions = [each.split() for wordings in WORDINGS.values() for each in wordings]
    for _ in range(400):
        words = [*rng.choice(questions)]
        words.insert(rng.randint(0, len(words)), "blorp")
        words.insert(rng.randint(0, len(words)), rng.choice(["", "", "", *"\"',\0_é", "of", "in"]))
        try:
            program = parse_question(" ".join(words), LANGUAGE)
        except ParseError:
            continue
        assert "blorp" in str(program)
        check(program, LANGUAGE)


def color_of(draft):
    return draft.add("query", draft.visit_object(draft.things[0]), Symbol("color"))


def test_an_added_form_is_read_and_offered_and_spoils_no_name():
    rules = 'paint: "what" "hue" "are" thing | "is" thing "light" | "whose" "room" "is" thing'
    language = LANGUAGE.extend(QuestionForm("paint", rules, color_of, ("What hue is the car?",)))
    expected = parse_program("nav_room(den) -> nav_object(car) -> query(color)", language)
    assert parse_question("What hue is the car in the den?", language) == expected
    assert targets("is the night light in the music room bigger than the cup", language) == [
        "night light@music room",
        "cup",
    ]
    with pytest.raises(ParseError, match="works: What hue is the car"):
        parse_question("What hue?", language)
    with pytest.raises(ParseError):
        parse_question("What hue is the car?", LANGUAGE)


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ('mine: "is" thing (', '"mine" is malformed'),
        ('other: "what" thing', '"mine" is malformed'),
        ('mine: "what is" thing', "one word at a time"),
    ],
)
def test_a_form_that_is_malformed_is_refused(rules, message):
    with pytest.raises(InputError, match=message):
        parse_question("what", LANGUAGE.extend(QuestionForm("mine", rules, color_of, ())))


def test_an_added_form_wins_over_a_built_in_one_but_not_over_another_added_one():
    question, rules = "Is the cup larger than the pan?", ': "is" thing "larger" "than" thing'
    mine = QuestionForm(
        "mine", f"mine{rules}", lambda draft: draft.read(draft.things[0], "color"), ()
    )
    yours = QuestionForm(
        "yours", f"yours{rules}", lambda draft: draft.read(draft.things[1], "size"), ()
    )
    assert parse_question(question, LANGUAGE.extend(mine)).instructions[-1].op == "query"
    with pytest.raises(ParseError, match="2 ways"):
        parse_question(question, LANGUAGE.extend(mine, yours))


def test_a_language_without_forms_says_so():
    with pytest.raises(InputError, match="no English"):
        parse_question("Is the bed bigger than the sofa?", Language())


def test_parsing_and_checking_import_no_array_library():
    code = (
        "import sys, mteqa.grammars.english.parser, mteqa.grammars.program.parser;"
        "sys.exit(bool({'numpy', 'torch'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
