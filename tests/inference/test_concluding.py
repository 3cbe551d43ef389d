"""The distribution over answers that an agent gives, and the mapper's belief behind it."""

import json

import pytest

import mteqa
from mteqa.executor.conclusions import Conclusion

DEN = """
rooms: [{name: living room, rect: [0, 0, 5, 4]}]
objects:
  - {category: sofa, at: [2.5, 0.5], against: north, color: blue}
  - {category: armchair, at: [4.2, 3.2], color: red}
"""


@mteqa.module(sensors=["rgb"], resolution=128)
def in_two_minds(call):
    """It sees a sofa, and cannot tell whether the red thing is a stool or a chair."""
    red, green, blue = call.observation["rgb"].astype(int).transpose(2, 0, 1)
    return [
        mteqa.Detection(blue > 2 * red, "sofa", "blue"),
        mteqa.Detection(red > 3 * green, {"stool": 0.55, "chair": 0.45}, "red"),
    ]


@pytest.fixture
def den(tmp_path):
    (tmp_path / "den.yaml").write_text(DEN)
    return tmp_path / "den.yaml"


def test_the_mapper_weighs_the_answers_and_names_what_they_depend_on(den, tmp_path):
    trace = mteqa.run("How many stools are there?", den, use={"perceive": in_two_minds})
    shares = dict(trace.conclusion.distribution)
    assert sum(shares.values()) == pytest.approx(1)
    assert min(shares[0], shares[1]) > 0.1
    assert trace.confidence == shares[trace.answer] == max(shares.values())
    assert trace.conclusion.depends_on[0].object in ("red stool", "red chair")
    trace.save(tmp_path / "trace.json")
    assert mteqa.load_trace(tmp_path / "trace.json").conclusion == trace.conclusion


def test_a_set_that_is_used_twice_leaves_no_doubt(den):
    program = 'stools = find_all("stool")\nor(exists(stools), not(exists(stools)))'
    confidences = [
        mteqa.run(program, den, agent, {"perceive": in_two_minds}).confidence
        for agent in ("mapper:confidence=inferred", "mapper:confidence=fitted")
    ]
    assert confidences[0] == pytest.approx(1)
    assert (confidences[1] or 0) < 0.95


def test_another_module_is_taken_at_its_word(den):
    def query(call):
        return mteqa.Reading("green", 0.7)

    trace = mteqa.run("What color is the sofa?", den, use={"query": query})
    assert dict(trace.conclusion.distribution) == pytest.approx({"green": 0.7, None: 0.3})


@pytest.mark.parametrize(
    ("answer", "confidence", "shares"),
    [("yes", 0.75, {"yes": 0.75, "no": 0.25}), (3, 1.0, {3: 1}), (None, None, {None: 1})],
)
def test_a_best_guess_is_a_distribution_too(answer, confidence, shares):
    assert dict(Conclusion.of_best_guess(answer, confidence).distribution) == shares


def test_ask_shows_the_distribution(cli, den):
    asking = "ask", "What color is the sofa?", "--house", den
    shares = json.loads(cli(*asking, "--json").out)["distribution"]
    assert shares[0]["answer"] == "blue"
    assert sum(share["probability"] for share in shares) == pytest.approx(1)
    assert "Probabilities: blue" in cli(*asking).out
    assert "pooled, inferred or fitted" in cli(*asking, "--agent", "mapper:confidence=high").err


def test_no_object_matters_more_than_knowing_everything_would():
    question = "Is the bed in the bedroom bigger than the fridge in the kitchen?"
    trace = mteqa.run(question, "seed:7")
    most = 2 * trace.confidence * (1 - trace.confidence)
    assert 0 < max(each.influence for each in trace.conclusion.depends_on) <= most + 0.001
