"""The recipe that learns to name from answers alone."""

import csv
import json
import shutil

import pytest

import mteqa
from mteqa.tasks.eqa.training.answers import kind

DEN = """
rooms: [{name: living room, rect: [0, 0, 5, 4]}]
objects:
  - {category: sofa, at: [2.5, 0.5], against: north, color: blue}
  - {category: floor lamp, at: [0.5, 0.5], color: yellow}
  - {category: throne, at: [4.2, 3.2], size: [0.8, 1.3, 0.8], color: red}
"""
# The perceiver has no word for a throne, so only these answers can teach it one.
ANSWERS = [
    ("How many thrones are there?", 1),
    ("What color is the throne?", "red"),
    ("How many sofas are there?", 1),
    ("What color is the sofa?", "blue"),
    ("What color is the floor lamp?", "yellow"),
]


@pytest.fixture
def train(tmp_path):
    for split in "train", "val":
        (tmp_path / f"{split}.yaml").write_text(DEN + f"# {split}")
    with (tmp_path / "questions.csv").open("w", newline="") as file:
        rows = [(*pair, f"{split}.yaml", split) for pair in ANSWERS for split in ("train", "val")]
        csv.writer(file).writerows([("question", "answer", "house", "split"), *rows])

    def run(**settings):
        recipe = {"data": "questions.csv", "answers": {"learning_rate": 0.01} | settings}
        (tmp_path / "recipe.yaml").write_text(json.dumps(recipe))
        mteqa.train(tmp_path / "recipe.yaml", tmp_path / "out", progress=False)
        return list(map(json.loads, (tmp_path / "out" / "log.jsonl").read_text().splitlines()))

    return run


def test_a_new_word_is_learned_without_any_label(train, tmp_path, monkeypatch):
    monkeypatch.setattr(kind, "true_objects", lambda survey, _: [None] * len(survey.house.objects))
    log = train(rounds=25)
    assert log[-1]["answers"] < log[0]["answers"] / 3
    assert log[-1]["validation/answers"] == 1
    question, house = "How many thrones are there?", tmp_path / "val.yaml"
    assert mteqa.run(question, house, str(tmp_path / "out")).answer == 1


def test_what_is_learned_does_not_depend_on_the_folder(train, tmp_path):
    log, moved = train(rounds=2), tmp_path / "elsewhere"
    shutil.copytree(tmp_path, moved, ignore=shutil.ignore_patterns("out", "elsewhere"))
    mteqa.train(moved / "recipe.yaml", moved / "out", progress=False)
    again = map(json.loads, (moved / "out" / "log.jsonl").read_text().splitlines())
    assert [line["answers"] for line in again] == [line["answers"] for line in log]


def test_a_users_network_learns_and_is_then_an_agent(train, tmp_path, examples):
    log = train(rounds=80, network=f"{examples}/models/own_namer.py:Namer", learning_rate=0.003)
    assert log[-1]["answers"] < log[0]["answers"] / 3
    question, house = "What color is the sofa?", tmp_path / "val.yaml"
    assert mteqa.run(question, house, f"{tmp_path / 'out'}:trust=true").answer == "blue"


@pytest.mark.parametrize(("method", "loss"), [("reinforce", "answers"), ("labels", "labels")])
def test_the_baselines_train_too(method, loss, train):
    log = train(rounds=6, method=method)
    assert 0 <= log[-1][loss] <= log[0][loss] + 0.2
    assert log[-1]["validation/color"] == 1


def test_a_network_that_returns_the_wrong_thing_is_told_what_would_be_right(train, tmp_path):
    (tmp_path / "mine.py").write_text(
        "import torch\n"
        "class Net(torch.nn.Linear):\n"
        "    def __init__(self, categories, colors): super().__init__(4, categories)\n"
        "    def forward(self, pictures, sizes): return super().forward(sizes)\n"
    )
    with pytest.raises(mteqa.InputError, match="must return two tensors"):
        train(rounds=1, network="mine.py:Net")
