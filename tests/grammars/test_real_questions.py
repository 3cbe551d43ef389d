"""EQA-v1's and IQUAD's questions. What each means is worked out here from its template."""

import re

import pytest

import mteqa
from mteqa.dsl.lexicon import canonical
from mteqa.dsl.outline import outline


def thing(text):
    name, _, room = text.partition(" in the ")
    return f'nav_object("{name}", nav_room("{room}"))' if room else f'nav_object("{name}")'


def eqa_program(question):
    if found := re.fullmatch(r"what color is the (.+)\?", question):
        return f"query({thing(found[1])}, color)"
    if found := re.fullmatch(r"what room (?:is|are) the (.+) located in\?", question):
        return f"query(room_of({thing(found[1])}), category)"
    relation, name = re.fullmatch(r"what is (.+?) the (.+)\?", question).groups()
    anchor = 'find_all("plate")' if name == "plates" else thing(name)
    return f'categories(find_all("object", {relation.replace(" ", "_")}, {anchor}))'


def iquad_program(question):
    names = "apple|bowl|bread|container|egg|fork|knife|knives|lettuce|mug|plate|potato|spoon|tomato"
    name, where = canonical(re.search(names, question)[0]), ", here()"
    if found := re.search("in (the|a) (fridge|microwave|cabinet|garbage can)", question):
        where = f', in, {"nav_object" if found[1] == "the" else "find_all"}("{found[2]}")'
    op = "count" if re.search("many|Count", question) else "exists"
    return f'{op}(find_all("{name}"{"" if "we have" in question else where}))'


@pytest.mark.parametrize(
    ("file", "count", "meant"),
    [("eqa-v1.txt", 156, eqa_program), ("iquad.txt", 267, iquad_program)],
)
def test_every_question_parses_to_its_program(data, file, count, meant):
    questions = (data / "questions" / file).read_text().splitlines()
    assert len(questions) == count
    for question in questions:
        assert outline(mteqa.parse(question)) == outline(mteqa.parse(meant(question))), question


@pytest.mark.parametrize(
    ("roundabout", "plain"),
    [
        ("Hello, could you please tell me whether the sofa is red? Thanks", "Is the sofa red?"),
        ("I believe the den has a zither. Am I right?", "Is there a zither in the den?"),
        (
            "I wonder how tall the fridge in the kitchen is",
            "How tall is the fridge in the kitchen?",
        ),
        ("There are some vases on the desk. How many?", "How many vases are on the desk?"),
        ("Do we have a piece of cake?", "Is there any cake in the house?"),
        ("Does the fridge contain two eggs and is it cold", None),
        ("In which room is the piano?", "Where is the piano?"),
    ],
)
def test_the_rules_hold_for_words_that_neither_file_has(roundabout, plain):
    if plain is None:
        with pytest.raises(mteqa.ParseError):
            mteqa.parse(roundabout)
    else:
        assert mteqa.parse(roundabout) == mteqa.parse(plain)


FREE_FORM = """
    Is the door darker than the ceiling?
    Can I see the bench in the mirror?
    Where is my favorite chair?
    Is there light in the kitchen?
    What side is the handle on the door?
    What color is the chair chair?
    Is the sofa light blue?
    Is the lamp on fire?
    Is there a dresser in the bedroom that holds a lamp?
    Is there a sofa in the livig room?
    What is on the dining-tabl?
    Is there anyone in the kitchen?
    Is there a chair missing?
    Is there no chair in the kitchen?
    Is there a kettle on the bed or the sofa?
    Is there a mug in a cabinet or a fridge?
    Is there a red sofa or bed?
    Does the chair have a cushion?
    How many legs does the table have?
    How many people live here?
    How many chairs are left?
    What is behind the sofa?
    What is the time?
    What color is the bed and is the sofa red?
    Is the bed red and is the sofa red or is the desk red?
    Is the mug on the table next to the sofa?
    Which is bigger, the chair or the chair?
    Please tell me if the bed is not red.
    I think the bed is red. Is that wrong?
"""


@pytest.mark.parametrize(
    "question",
    [
        "Is the lamp left on?",
        "Is the TV on?",
        "What color are the bedroom walls?",
        "Is the fridge open?",
        "Is the bed comfortable?",
        "Is the bed comfortable in the bedroom?",
        "Is there a wooden chair?",
        "What is the chair made of?",
    ],
)
def test_what_geometry_cannot_answer_is_put_to_a_model(question):
    assert {"look", "keep_if"} & {each.op for each in mteqa.parse(question).instructions}


@pytest.mark.parametrize("question", [line.strip() for line in FREE_FORM.strip().split("\n")])
def test_what_the_language_cannot_say_is_refused(question):
    with pytest.raises(mteqa.ParseError):
        mteqa.parse(question)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Are the sinks next to the oven?", "no"),
        ("Are the pillows on the bed?", "yes"),
        ("Are the pianos next to the bed?", "no"),
        ("Is there a dresser in the room that holds the bed?", "yes"),
    ],
)
def test_a_plural_means_all_and_a_room_may_hold_a_thing(question, answer, flat):
    assert mteqa.reference(question, flat) == answer
