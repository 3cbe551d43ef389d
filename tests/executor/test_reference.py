"""The expected values are read off examples/houses/flat.yaml."""

import pytest

import mteqa

TYPES = [
    (
        "Does the bathtub share same color as the sink in the bathroom?",
        "nav_room(bathroom) -> nav_object(bathtub) -> query_color() -> nav_object(sink)"
        " -> query_color() -> equal_color()",
        "yes",
    ),
    (
        "Does the oven in the kitchen share same color as the sofa in the living room?",
        "nav_room(kitchen) → nav_object(oven) → query(color) → nav_room(living room)"
        " → nav_object(sofa) → query(color) → equal_color()",
        "no",
    ),
    (
        "Is the oven smaller than the fridge in the kitchen?",
        "nav_room(kitchen) -> nav_object(oven) -> query(size) -> nav_object(fridge)"
        " -> query(size) -> object_size_compare(smaller)",
        "yes",
    ),
    (
        "Is the oven in the kitchen bigger than the dresser in the bedroom?",
        "nav_room(kitchen) -> nav_object(oven) -> query(size) -> nav_room(bedroom)"
        " -> nav_object(dresser) -> query(size) -> object_size_compare(bigger)",
        "no",
    ),
    (
        "Is the dresser farther from the bed than the nightstand in the bedroom?",
        "nav_room(bedroom) -> nav_object(dresser) -> nav_object(bed) -> nav_object(nightstand)"
        " -> object_dist_compare(farther)",
        "yes",
    ),
    (
        "Is the kitchen bigger than the living room in the house?",
        "nav_room(kitchen) -> query(room_size) -> nav_room(living room) -> query(room_size)"
        " -> room_size_compare(bigger)",
        "no",
    ),
]


@pytest.mark.parametrize(("english", "chain", "answer"), TYPES)
def test_english_and_chain_agree_by_reference_and_on_foot(flat, english, chain, answer):
    for text in english, chain:
        assert mteqa.reference(text, flat) == mteqa.run(text, flat, "oracle").answer == answer


@pytest.mark.parametrize(
    ("program", "value"),
    [
        ('query(nav_object("couch"), color)', "blue"),
        ('query(nav_object("Beds"), size)', pytest.approx(1.6 * 1 * 2.1)),
        ('query(nav_room("lounge"), size)', pytest.approx(5.4 * 4.2)),
        ('nav_room("kitchen")', "kitchen"),
        ("Is the bed bigger than the bed?", "no"),
        ("Is the bed smaller than the bed?", "no"),
        ("Is the sofa closer to the coffee table than to the oven?", "yes"),
        ("Is the sofa closer to the oven than the dining table is?", "no"),
    ],
)
def test_values(flat, program, value):
    assert mteqa.reference(program, flat) == value
    assert mteqa.run(program, flat, "oracle").answer == value


def test_a_position_is_a_footprint_in_the_frame_of_the_spawn(flat):
    """Facing west from (8, 2.1), the 1 m by 0.55 m table is centred 1.6 m straight ahead."""
    trace = mteqa.run(
        'query(nav_object("coffee table"), position)', flat, "oracle", spawn=(8, 2.1, 90)
    )
    assert trace.answer == trace.truth
    corners = sorted((round(x, 3), round(z, 3)) for x, z in trace.answer)
    assert corners == [(-0.275, -2.1), (-0.275, -1.1), (0.275, -2.1), (0.275, -1.1)]


@pytest.mark.parametrize(
    ("question", "says"),
    [
        ("Is the sink bigger than the bed?", ["fits 2 objects", '"the sink in the bathroom"']),
        ("Is the dreser bigger than the bed?", ['no "dreser"', 'Did you mean "dresser"?']),
        ("Is the oven bigger than the bed in the bedroom?", ['"the oven in the kitchen"']),
        ("Is the garage bigger than the kitchen?", ['no room "garage"', "bathroom, bedroom"]),
        ('nav_object("kitchen")', ['"kitchen" is a room']),
    ],
)
def test_a_name_that_fits_none_or_several_is_refused_with_the_candidates(flat, question, says):
    with pytest.raises(mteqa.ReferentError) as caught:
        mteqa.run(question, flat, "oracle")
    assert all(part in str(caught.value) for part in says), caught.value


def test_a_repeated_room_is_refused(house_from):
    house = house_from(
        "rooms: [{name: bedroom 1, rect: [0, 0, 3, 3]}, {name: bedroom 2, rect: [3, 0, 4, 3]}]"
    )
    with pytest.raises(mteqa.ReferentError, match=r"fits 2 rooms.*9\.0 m².*12\.0 m²"):
        mteqa.reference('nav_room("bedroom")', house)


def test_two_names_for_one_thing_are_pointed_out(flat):
    with pytest.warns(UserWarning, match="both name the one oven"):
        mteqa.run("Is the stove bigger than the oven?", flat, "oracle")
