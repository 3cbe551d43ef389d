"""Questions of which a part is left to a model."""

import pytest

import mteqa
from mteqa.dsl.outline import outline

BY_THE_BED = 'unique(find_all("lamp", next_to, nav_object("bed")))'
IN_THE_DEN = 'nav_object("fan", nav_room("den"))'


def same(question, program):
    return outline(mteqa.parse(question)) == outline(mteqa.parse(program))


@pytest.mark.parametrize(
    ("question", "thing"),
    [
        ("Is the lamp next to the bed on?", BY_THE_BED),
        ("Is the lamp on next to the bed?", BY_THE_BED),
        ("What is the lamp next to the bed made of?", BY_THE_BED),
        ("Which lamp is next to the bed?", BY_THE_BED),
        ("Did I leave the fan running in the den before I went out?", IN_THE_DEN),
        ("Did I turn off the fan before leaving the den?", IN_THE_DEN),
        ("Guests are coming. Is the fan in the den still plugged in right now?", IN_THE_DEN),
        ("Is the piano lid open or closed?", 'nav_object("piano")'),
        ("What is the material of the frame of the mirror?", 'nav_object("mirror")'),
        ("Are all the curtains in the den drawn?", 'find_all("curtain", nav_room("den"))'),
        ("Is the kitchen light on?", 'nav_room("kitchen")'),
        ("What can I use to dry my hands in the bathroom?", 'nav_room("bathroom")'),
    ],
)
def test_the_thing_is_found_and_the_whole_question_is_asked(question, thing):
    assert same(question, f'look({thing}, "{question}")')


@pytest.mark.parametrize(
    ("question", "program"),
    [
        (
            "How many small wooden chairs are there?",
            'count(keep_if(find_all("chair"), "Is this chair small and wooden?"))',
        ),
        (
            "I'm looking for my striped red towel. Where is it?",
            'query(room_of(unique(keep_if(filter(find_all("towel"), color, red), '
            '"Is this towel striped?"))), category)',
        ),
    ],
)
def test_a_word_that_only_a_look_can_tell_picks_things_out(question, program):
    assert same(question, program)


@pytest.mark.parametrize(
    "question",
    [
        "Is the lamp on the desk?",
        "What color is the lamp?",
        "Is there currently a lamp on the desk?",
    ],
)
def test_what_geometry_can_answer_needs_no_model(question):
    assert {"look", "keep_if"}.isdisjoint(each.op for each in mteqa.parse(question).instructions)


@pytest.mark.parametrize(
    "question",
    [
        "Is it on?",
        "Is the other lamp on?",
        "Is the lamp that my aunt bought on?",
        "Is the lamp against the wall on?",
        "Is the blancket clean?",
        "Is the bed much bigger than the sofa?",
        "Is the sofa visible?",
        "What is the wall made of?",
        "I need to tidy the guest room. Is the pillow on the bed clean?",
        "What can I do to relax?",
    ],
)
def test_it_is_refused_unless_the_thing_is_read(question):
    with pytest.raises(mteqa.ParseError):
        mteqa.parse(question)


def test_a_question_is_no_name_for_a_perceiver():
    assert mteqa.parse("Is the lamp next to the bed on?").names == ("bed", "lamp")
