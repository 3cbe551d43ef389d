"""A module is not taken at its word."""

import itertools
import math

import pytest

import mteqa

SAME_COLOR = "Is the sofa the same color as the bed?"
WHAT = 'query(nav_object("bed"), category)'


def saying(reply):
    return lambda call: reply


@pytest.mark.parametrize(
    "text", ["I cannot tell from this image.", "", "red or blue", "banana", "not red", "0.5"]
)
def test_text_that_is_no_colour_fails_its_episode(text, flat):
    trace = mteqa.run(SAME_COLOR, flat, "oracle", {"query": saying(text)})
    assert trace.answer is None
    assert "which is no colour" in trace.error


@pytest.mark.parametrize(
    ("text", "color"),
    [("Pink.", "pink"), (" RED\n", "red"), ("**Grey**", "gray"), ('"blue".', "blue")],
)
def test_a_colour_is_read_through_its_punctuation(text, color, flat):
    trace = mteqa.run("What color is the bed?", flat, "oracle", {"query": saying(text)})
    assert trace.answer == color


@pytest.mark.parametrize(
    "text", ["I can\u2019t tell.", "It is a bed.", "bed or sofa", "unknown", "N/A", "...", "bed?"]
)
def test_a_sentence_is_no_category(text, flat):
    trace = mteqa.run(WHAT, flat, "oracle", {"query": saying(text)})
    assert "not the name of a thing" in trace.error


@pytest.mark.parametrize(
    ("text", "name"),
    [("A gramophone.", "gramophone"), ("post-it note", "post-it note"), ("soda can", "soda can")],
)
def test_any_name_is_a_category(text, name, flat):
    assert mteqa.run(WHAT, flat, "oracle", {"query": saying(text)}).answer == name


def test_each_name_in_a_list_is_checked(flat):
    use = {"categories": saying(["mug", "sorry, I see nothing else"])}
    assert "not the name" in mteqa.run('categories(find_all("bed"))', flat, "oracle", use).error


def test_the_oracle_gives_a_house_s_own_category_however_it_is_spelled(house_from):
    house = house_from(
        "rooms: [{name: study, rect: [0, 0, 4, 4]}]\n"
        "objects: [{category: unknown, at: [2, 2], size: [1, 1, 1], color: red}]"
    )
    assert mteqa.run('query(nav_object("unknown"), category)', house, "oracle").answer == "unknown"


@pytest.mark.parametrize(
    ("slot", "reply", "cause"),
    [
        ("select", mteqa.Decision(1.0, features=[1, 2]), "its features"),
        ("query", mteqa.Reading("red", features="high"), "its features"),
        ("navigate", mteqa.Move("left", odds=mteqa.Odds({"left": math.nan})), "its odds"),
    ],
)
def test_the_other_parts_of_a_reply_are_checked(slot, reply, cause, flat):
    assert cause in mteqa.run(SAME_COLOR, flat, "oracle", {slot: saying(reply)}).error


@pytest.mark.parametrize("slot", ["navigate", "select", "query"])
def test_a_module_that_never_stops_meets_the_step_limit(slot, flat):
    use = {slot: lambda call: mteqa.Steps(itertools.repeat("left"))}
    trace = mteqa.run("What color is the bed?", flat, "oracle", use)
    assert (trace.steps, trace.answer, trace.error) == (500, None, None)


def test_endless_replies_to_a_batch_fail_the_episode(flat):
    class Endless:
        def batch(self, calls):
            return itertools.repeat("left")

    assert "replies to 1 calls" in mteqa.run(WHAT, flat, "oracle", {"navigate": Endless()}).error


def test_an_endless_set_of_members_is_not_read_for_ever(flat):
    use = {"filter": lambda call: itertools.repeat(call.args[0][0])}
    assert mteqa.run('count(filter(find_all("bed"), color, red))', flat, "oracle", use).answer == 1
