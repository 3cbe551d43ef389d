"""Questions that are easy to answer wrongly. Each expected answer is read off HOME."""

import pytest

import mteqa

HOME = """
rooms:
  - {name: kitchen, rect: [0, 0, 4, 4]}
  - {name: living room, rect: [4, 0, 5, 4]}
  - {name: bedroom, rect: [0, 4, 9, 4]}
objects:
  - {category: counter, at: [1.5, 0.4], against: north, size: [1.6, 0.9, 0.6], color: white}
  - {category: toaster, on: counter, color: red}
  - {category: dining table, at: [1.2, 2.4], size: [1.2, 0.75, 0.8], color: brown}
  - {category: apple, on: dining table, color: green}
  - {category: plate, on: dining table, color: blue}
  - {category: fridge, at: [3.4, 0.5], against: north, color: gray}
  - {category: sofa, at: [7, 0.5], against: north, size: [2, 0.85, 0.9], color: gray}
  - {category: pillow, on: sofa, color: yellow}
  - {category: painting, at: [7, 0.1], against: north, color: orange}
  - {category: chair, at: [8.4, 2.4], color: green}
  - {category: bed, at: [1.5, 7], against: south, size: [1.6, 0.7, 2], color: blue}
  - {category: teddy bear, on: bed, color: brown}
  - {category: dresser, at: [3.8, 7.6], against: south, size: [1.2, 0.9, 0.5], color: brown}
"""


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    path = tmp_path_factory.mktemp("home") / "home.yaml"
    path.write_text(HOME)
    return mteqa.load_house(path)


ANSWERED = [
    ("Is there a toy on the bed?", "yes"),
    ("Is there a toy on the sofa?", "no"),
    ("Is there any artwork in the living room?", "yes"),
    ("How many appliances are in the kitchen?", 2),
    ("Is there any fruit on the dining table?", "yes"),
    ("Is there any furniture in the bedroom?", "yes"),
    ("How many cushions are on the sofa?", 1),
    ("What color is the cushion?", "yellow"),
    ("Is there a gramophone in the bedroom?", "no"),
    ("How many chair(s) are in the living room?", 1),
    ("Where is the toaster?", "kitchen"),
    ("Where is the toaster in the kitchen?", "on the counter"),
    ("Does the counter contain fewer items than the dining table?", "yes"),
    ("Does the dining table have fewer things on it than the counter?", "no"),
    ("Are there fewer objects on the counter than the dining table?", "yes"),
    ("Are there more objects on the counter than on the dining table?", "no"),
    ("Are there more objects in the kitchen than the bedroom?", "yes"),
    ("Does the bedroom have more objects than the kitchen?", "no"),
    ("Is the bed larger in size than the chair?", "yes"),
    ("Is the chair greater in height than the fridge?", "no"),
]


@pytest.mark.parametrize(("question", "answer"), ANSWERED)
def test_the_oracle_gives_the_answer_that_a_person_would(home, question, answer):
    trace = mteqa.run(question, home, agent="oracle")
    assert (trace.answer, trace.truth) == (answer, answer)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Is there a toy on the bed?", "yes"),
        ("How many cushions are on the sofa?", 1),
        ("Where is the toaster in the kitchen?", "on the counter"),
    ],
)
def test_the_mapper_knows_kinds_and_places_too(home, question, answer):
    assert mteqa.run(question, home, agent="mapper").answer == answer


def test_a_plural_asks_for_all_of_the_things(home):
    answer = mteqa.reference("What are the things on the dining table?", home)
    assert list(answer) == ["apple", "plate"]


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("How many drawers are in the dresser?", "parts are not annotated"),
        ("How many shelves are in the fridge?", "parts are not annotated"),
        ("What color is the bed's frame?", "parts are not annotated"),
        ("How many storeys are there?", "part of the building"),
        ("Is there a cat on the sofa?", "a person or an animal"),
        ("Is there a flurble in the bedroom?", "not a known kind of object"),
        ("Is there a recliner in the living room?", 'Ask about "'),
        ("Is there a gramophone hidden in the bedroom?", 'Cannot read "hidden"'),
        ("What is the temperature on the thermostat?", "does not name an object"),
        ("Is the toaster still on the counter?", "about time"),
    ],
)
def test_what_the_annotations_cannot_settle_is_refused_with_its_reason(home, question, reason):
    with pytest.raises(mteqa.InputError, match=reason):
        mteqa.reference(question, home)


@pytest.mark.parametrize(
    ("question", "noun"),
    [("Is the zither still on the desk?", "zither"), ("When was the harp made?", "harp")],
)
def test_a_suggestion_uses_the_users_own_nouns(question, noun):
    with pytest.raises(mteqa.ParseError) as refusal:
        mteqa.parse(question)
    suggestion = str(refusal.value).rpartition("works: ")[2]
    assert noun in suggestion
    assert any(noun in name for name in mteqa.parse(suggestion).names)
