import numpy as np
import pytest

from mteqa.evaluation.intervals import Tally
from mteqa.tasks.eqa.metrics import difficulty, summarise


def result(house, answer, steps, oracle_steps, *legs, kind="colour"):
    return {
        "house": house,
        "type": kind,
        "answer": answer,
        "correct": answer == "right",
        "forced": 1 / 4 if answer is None else float(answer == "right"),
        "failed": False,
        "confidence": None,
        "lucky": False,
        "failure": None,
        "parse": None,
        "steps": steps,
        "questions": 0,
        "questions_kept": 0,
        "oracle_steps": oracle_steps,
        "difficulty": difficulty(oracle_steps),
        "privileged": [],
        "bindings": [],
        "legs": legs,
    }


def test_each_metric_on_a_case_worked_out_on_paper():
    def thing(d_0, d_t, ratio, stopped):
        return {"d_0": d_0, "d_T": d_t, "iou_ratio": ratio, "stopped": stopped}

    def room(inside, stopped):
        return {"inside": inside, "stopped": stopped}

    results = [
        result("a", "right", 40, 20, room(True, True), thing(5, 1, 0.9, True)),
        result("a", "right", 10, 30, thing(2, 4, 0.5, True), thing(3, 1, 0.7, False)),
        result("b", None, 100, 80, room(False, True), room(True, False), room(True, False)),
        result("b", "wrong", 50, 25, thing(6, 2, 0.7, True), kind="size"),
    ]
    summary = summarise(results)
    expected = {
        "n": 4,
        "abstained": 1,
        "accuracy": 2 / 4,
        "forced_accuracy": (2 + 1 / 4) / 4,
        "d_T": 8 / 4,
        "d_delta": (4 - 2 + 2 + 4) / 4,
        "h_T": 3 / 4,
        "iou_ratio": 2.8 / 4,
        "stop_object": 3 / 4,
        "r_T": 3 / 4,
        "stop_room": 2 / 4,
        "episode_length": 50,
        "spl": (1 / 2 + 1) / 4,
        "navigation_spl": (1 / 2 + 1 / 2) / 4,
    }
    assert {key: summary[key] for key in expected} == pytest.approx(expected)
    assert summary["by_type"]["colour"]["accuracy"] == pytest.approx(2 / 3)
    assert [each["accuracy"] for each in summary["by_difficulty"].values()] == [1, 0.5, 0]


def test_the_papers_bins_of_difficulty():
    assert list(map(difficulty, (24, 25, 70, 71))) == ["easy", "medium", "medium", "hard"]


def test_intervals_resample_houses_and_not_episodes():
    tally = Tally()
    for house in range(100):
        for _ in range(50):
            tally.add("all or nothing", str(house), house % 2)
    tally.add("lonely", "0", 1)
    half_width = 1.96 * np.sqrt(0.25 / 100)
    expected = (0.5 - half_width, 0.5 + half_width)
    assert tally.mean("all or nothing").interval == pytest.approx(expected, abs=0.015)
    assert tally.mean("lonely").interval is None
