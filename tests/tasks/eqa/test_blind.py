import json

import pytest

import mteqa

LEARNERS = ["bag-of-words", "nearest-neighbour", "question-lstm"]


def score(path, agent, **options):
    return mteqa.evaluate(path, agent, progress=False, **options).accuracy


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


@pytest.mark.parametrize("agent", LEARNERS)
def test_each_learner_finds_a_leak_without_any_house(tmp_path, agent):
    rows = [
        {
            "question": f"Is the bed {word} than the {thing}?",
            "answer": word == "bigger",
            "house": f"withdrawn{house}",
            "split": "train" if house < 2 else "test",
        }
        for house, things in enumerate([["cup", "mug"], ["vase", "pen"], ["cup", "fork"]])
        for thing in things
        for word in ("bigger", "smaller")
    ]
    assert score(write(tmp_path / "q.jsonl", rows), agent, split="test") == 1


@pytest.mark.parametrize("agent", LEARNERS[:2])
def test_no_question_is_answered_by_a_model_that_saw_its_house(tmp_path, agent):
    """Each house has its own answer, so only a model that had seen the house could be right."""
    question = "Is the bed bigger than the sofa?"
    rows = [
        {"question": question, "answer": at % 2 == 0, "house": f"h{at % 2}"} for at in range(10)
    ]
    assert score(write(tmp_path / "q.jsonl", rows), agent) == 0


def test_guessing_is_worth_a_half_on_a_balanced_set(dataset):
    assert score(dataset, "always-no") == 0.5
    runs = [score(dataset, "random", seed=seed) for seed in range(10)]
    assert len(set(runs)) > 3
    assert sum(runs) / 10 == pytest.approx(0.5, abs=0.05)
