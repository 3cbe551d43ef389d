import json
import math
import os
import re

import pytest
from attrs import evolve

import mteqa
from mteqa.tasks.description import pas as scoring
from mteqa.tasks.description.claims import check_claims, name_overlap
from mteqa.tasks.description.coverage import explored
from mteqa.tasks.description.metrics import load_metrics
from mteqa.tasks.description.references import References, generated_references
from mteqa.tasks.description.wordnet import wordnet

HOUSE = """
rooms:
  - {name: kitchen, rect: [0, 0, 3, 3]}
  - {name: bedroom, rect: [3, 0, 6, 3]}
doors:
  - {between: [kitchen, bedroom]}
objects:
  - {category: fridge, room: kitchen, color: white}
  - {category: dining table, room: kitchen, color: brown}
  - {category: bed, room: bedroom, color: blue}
  - {category: sofa, room: bedroom, color: gray}
"""


@pytest.fixture
def words():
    try:
        return wordnet()
    except mteqa.InputError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


def f1(a, b):
    return 2 * a * b / (a + b)


@pytest.mark.parametrize(
    ("text", "references", "score"),
    [
        ("The beds!", ["a bed"], 1),
        ("bed", ["piano"], 0),
        ("", ["piano"], 0),
        # The first of two words weighs 1 of 1.5, and the second 0.5.
        ("bed and piano", ["bed"], f1(2 / 3, 1)),
        ("piano and bed", ["bed"], f1(1 / 3, 1)),
        # Synonyms match, and not one to one.
        ("sofa piano couch", ["banana, 2 sofas"], f1((1 + 1 / 3) / (11 / 6), 1 / 3)),
        ("bed", ["bed", "piano"], 0.5),
    ],
)
def test_pas_agrees_with_cases_worked_by_hand(words, text, references, score):
    assert scoring.pas(text, references) == pytest.approx(score)


def test_the_quick_test_of_likeness_loses_no_match(words):
    some = "sofa chair armchair stool bench bed lamp kitchen bathroom red blue cup mug".split()  # noqa: SIM905
    for a, b in ((a, b) for a in some for b in some):
        senses = ((x, y) for x in words.synsets(a) for y in words.synsets(b))
        assert scoring.pas(a, [b]) == any((x.wup_similarity(y) or 0) >= 0.9 for x, y in senses)


def test_the_standard_metrics(words):
    metrics = load_metrics("BLEU, rouge-1, meteor")
    text, references = "a red bed is here", ["A red bed is here today"]
    found = {name: metric(text, references) for name, metric in metrics.items()}
    meteor = (5 / 6) / (0.9 + 0.1 * 5 / 6) * (1 - 0.5 * (1 / 5) ** 3)
    expected = {"bleu": math.exp(1 - 6 / 5), "rouge1": f1(1, 5 / 6), "meteor": meteor}
    assert found == pytest.approx(expected)


def test_a_missing_wordnet_says_how_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path))
    monkeypatch.setattr("nltk.data.path", [])
    with pytest.raises(mteqa.InputError, match=r"python -m nltk\.downloader wordnet"):
        wordnet.__wrapped__()


def test_a_missing_model_says_how_to_get_it(cli, tmp_path):
    ran = cli("describe", "--house", "seed:1", "--use", f"describe=vlm:model={tmp_path}")
    assert (ran.status, "hf download" in ran.err) == (2, True), ran.err


def test_claims_are_checked_in_their_own_room_and_colour(house_from):
    text = (
        "There is a kitchen and a garage. The kitchen has a white refrigerator, a table and a bed. "
        "The couch is red; there is no piano. Natural light comes through the windows."
    )
    house = house_from(HOUSE)
    found = check_claims(text, house)
    assert found["false_claims"] == ["garage", "bed in the kitchen", "red sofa"]
    assert (found["claims"], found["precision"]) == (8, 5 / 8)
    assert [found[f"{e}_precision"] for e in ("room", "object", "color")] == [1 / 2, 3 / 4, 1 / 2]
    assert [found[f"{e}_recall"] for e in ("room", "object", "color")] == [1 / 2, 3 / 4, 1 / 4]
    assert name_overlap("A bed, a table and a piano", house) == 2 / 5


@pytest.mark.parametrize(
    ("text", "false"),
    [
        ("The kitchen has a bed and the bedroom has a fridge.", 2),
        ("The kitchen has a fridge and the bedroom has a bed.", 0),
        ("There is a bed in the kitchen and a fridge in the bedroom.", 2),
        ("There is a fridge in the kitchen and a bed in the bedroom.", 0),
        ("It has a kitchen, a bedroom and a fridge.", 0),
        ("There is a bedroom. It has a fridge.", 1),
        ("The fridge in the kitchen is pink.", 1),
        ("A pink-colored fridge.", 1),
    ],
)
def test_an_object_is_placed_by_its_own_clause(text, false, house_from):
    assert len(check_claims(text, house_from(HOUSE))["false_claims"]) == false


def test_the_explored_share_stops_at_walls(house_from):
    house = evolve(house_from(HOUSE), openings=())
    round_ = [mteqa.Pose(1.5, 1.5, 30 * at) for at in range(12)]
    assert explored(house, mteqa.Body(), round_) == pytest.approx(1 / 3, abs=0.01)
    # A triangle 1.5 m deep, of 27 square metres.
    wedge = 1.5**2 * math.tan(math.radians(30)) / 27
    assert explored(house, mteqa.Body(), round_[:1]) == pytest.approx(wedge, abs=0.01)


def test_generated_references_are_true_and_in_other_words_than_the_describers():
    house = mteqa.load_house("seed:2")
    own, references = mteqa.describe(house, steps=200).description, generated_references(house)

    def runs(text):
        words = re.findall(r"\w+", text.lower())
        return set(zip(*(words[at:] for at in range(4)), strict=False))

    assert [check_claims(each, house)["precision"] for each in references] == [1] * 5
    assert not runs(own) & runs(" ".join(references))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("r.csv", "\ufeffHouse;Reference 1;Reference 2\r\nseed:1;A bed.;A  sofa, red.\r\n"),
        ("r.csv", 'Survey\n\nhouse,description\nseed:1,A bed.\nSeed:1 ,"A sofa,\nred."\n'),
        ("r.json", json.dumps({"seed:1": ["A bed.", "A sofa, red."]})),
        ("r.jsonl", json.dumps({"scene": "seed:1", "references": ["A bed.", "A sofa, red."]})),
    ],
)
def test_references_are_read_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_text(content, newline="")
    references = References(tmp_path / name)
    assert (references.named("seed:1"), references.generated) == (["A bed.", "A sofa, red."], False)
    with pytest.raises(mteqa.FileError, match="no reference for seed:2"):
        references.named("seed:2")


def test_written_references_stay_marked_as_generated(cli, tmp_path):
    cli("eed", "references", "--houses", "seed:1..2", "--out", file := tmp_path / "r.csv")
    found = cli("eed", "score", file, "--references", file, "--metrics", "rouge1", "--json").json
    assert (found["n"], found["rouge1"], found["references"]) == (10, 1, "generated")
