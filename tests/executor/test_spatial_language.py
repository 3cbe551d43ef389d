"""Rooms, viewpoints, totals and choices, against answers that were read off the flat's YAML."""

import math

import pytest

import mteqa

BY_THE_BED = "I am standing by the bed and facing the dresser. "
"""That is to face north, so west is on the left."""
FACING_NORTH = (6.4, 1.2, 0)
"""In the living room, between the coffee table and the television."""

ANSWERS = [
    ("How many bedrooms are there?", 1),
    ("How many rooms are there?", 4),
    ("Does the house have a garage?", "no"),
    ("How many rooms have a sink?", 2),
    ("Which room has the most tables?", None),
    ("Which room has the most pillows?", "bedroom"),
    ("What is the biggest room?", "living room"),
    ("What is the total width of the sinks?", 1.3),
    ("What is the average height of the sinks?", 0.875),
    ("Is the number of sinks odd or even?", "even"),
    ("Is the number of beds odd or even?", "odd"),
    ("What is the longest side of the bed, in centimeters?", 210.0),
    ("How tall is the fridge in feet?", 1.8 / 0.3048),
    ("Is the fridge taller than 6 feet?", "no"),
    ("How much taller is the fridge than the oven?", 0.9),
    ("Is the shape of the bed round, square or rectangular?", "rectangular"),
    ("Is the vase square or rectangular?", "square"),
    ("Is the vase round, square or rectangular?", None),
    ("Is the sofa red or blue?", "blue"),
    ("Is there a house plant on the floor?", "yes"),
    ("Is there a vase on the floor?", "no"),
    ("What color is the nearest table?", "brown"),
    ("Is the bed bigger than the sofa in width?", "no"),
    ("Is there a window in the front door?", None),
    ("How many windows are there?", 4),
    ("How many windows are in the bedroom?", 1),
    ("How many doors are in the bedroom?", 2),
    ("How many doors are in the kitchen?", 0),
    ("Is the coffee table between the sofa and the television?", "yes"),
    ("Is the sofa between the coffee table and the television?", "no"),
    (f"{BY_THE_BED}Is the house plant on my left or right?", "left"),
    (f"{BY_THE_BED}Is the nightstand in front of me or behind me?", "behind"),
    (f"{BY_THE_BED}Which way should I turn to face the house plant?", "left"),
    (f"{BY_THE_BED}At what o'clock is the house plant?", "8 o'clock"),
    ("Is the bookshelf on my left?", "yes"),
    ("Is the armchair on my left?", "no"),
    ("Is the sofa to my front, back, left or right?", "back"),
    ("Is the bookshelf to my front-left, front-right, back-left or back-right?", "front-left"),
    ("What color is the sofa? A) Red B) Blue C) White", "Blue"),
    ("What color is the sofa? A) Red B) White", None),
    ("How many sinks are there? A) one B) two C) three", "two"),
    (
        "Which of these is closest to the bed? A) the house plant B) the nightstand",
        "the nightstand",
    ),
    ("How many sink(s) are there? Answer with a single number.", 2),
    ('least(find_all("sink"), height)', 0.85),
    ('most(find_rooms("room"), size)', 5.4 * 4.2),
    ('commonest(find_all("table"), color)', "brown"),
    ('shared(find_all("sink"), color)', None),
    ('query(nav_object("painting"), support)', "wall"),
    ('direction(turn(me(), 180), nav_object("bookshelf"), sides)', "right"),
    ('divide(1, count(find_all("piano")))', None),
]


def is_same(given, answer):
    return given == (pytest.approx(answer) if isinstance(answer, float) else answer)


@pytest.mark.parametrize(("question", "answer"), ANSWERS)
def test_the_reference_and_the_oracle_give_the_answer(flat, question, answer):
    if answer is None:
        with pytest.raises(mteqa.ReferentError):
            mteqa.reference(question, flat, spawn=FACING_NORTH)
        return
    assert is_same(mteqa.reference(question, flat, spawn=FACING_NORTH), answer)
    for agent in "oracle", "reference":
        assert is_same(mteqa.run(question, flat, agent, spawn=FACING_NORTH).answer, answer)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("How many bathrooms are there?", 1),
        ("How many windows are in the bedroom?", 1),
        ("How many doors are in the living room?", 2),
        ("Is the coffee table between the sofa and the television?", "yes"),
        (f"{BY_THE_BED}Is the house plant on my left or right?", "left"),
        ("Which way should I turn to face the sofa?", "backward"),
    ],
)
def test_the_mapper_gives_the_answer_from_its_sensors(flat, question, answer):
    trace = mteqa.run(question, flat, "mapper", spawn=FACING_NORTH)
    assert (trace.answer, list(trace.privileged)) == (answer, [])


@pytest.mark.parametrize(("name", "count"), [("doors", 3), ("windows", 4)])
def test_the_oracle_perceiver_tells_each_door_and_window_apart(flat, name, count):
    trace = mteqa.run(f"How many {name} are there?", flat, "mapper", use={"perceive": "oracle"})
    assert trace.answer == count


def test_the_mapper_does_not_deny_windows_that_it_cannot_make_out(flat):
    trace = mteqa.run(
        "How many windows are in the bedroom?", flat, "mapper", use={"perceive": lambda call: []}
    )
    assert trace.answer is None


def test_separation_counts_height_and_distance_does_not(house_from):
    house = house_from(
        """
        rooms: [{name: office, rect: [0, 0, 5, 5]}]
        objects:
          - {category: desk, at: [1, 2], size: [1, 1, 1], facing: north}
          - {category: vase, on: desk, at: [1, 2], size: [0.2, 0.2, 0.2], facing: north}
          - {category: box, at: [3, 2], size: [0.4, 0.4, 0.4], facing: north}
        """
    )
    pair = 'nav_object("vase"), nav_object("box")'
    assert mteqa.reference(f"distance({pair})", house) == pytest.approx(1.7)
    assert mteqa.reference(f"separation({pair})", house) == pytest.approx(math.hypot(1.7, 0.6))


def test_the_reference_agent_takes_no_step_and_is_privileged(flat):
    trace = mteqa.run("Is the egg in the fridge?", flat, "reference")
    assert (trace.answer, trace.steps, bool(trace.privileged)) == ("yes", 0, True)


def test_a_file_of_questions_may_give_choices_a_pose_and_a_direction(tmp_path, examples):
    house, file = examples / "houses" / "flat.yaml", tmp_path / "questions.csv"
    file.write_text(
        "question;house;answer;choices;start\n"
        f"What color is the sofa?;{house};blue;red | blue;\n"
        "Is the bookshelf to my front-left, front-right, back-left or back-right?;"
        f"{house};Front Left;;6.4 1.2 0\n"
        f"Is the bookshelf on my left?;{house};no;;6.4 1.2 180\n"
    )
    run = mteqa.evaluate(file, "oracle", progress=False)
    assert (run.n, run.accuracy) == (3, 1)


@pytest.mark.parametrize("seed", range(3))
def test_a_doorway_is_one_door_of_both_its_rooms(flat, seed):
    assert mteqa.run("How many doors are in the living room?", flat, seed=seed).answer == 2
