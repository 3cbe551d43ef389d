import math

import pytest
import torch

import mteqa
from mteqa import Move, Odds
from mteqa.executor.asking import clarifies
from mteqa.modules.asking.confusion import Gradient

SURE, UNSURE = {"left": 0.98, "right": 0.02}, {"left": 0.5, "right": 0.5}
QUESTION = "Is the kitchen bigger than the bedroom?"


@pytest.mark.parametrize(
    ("before", "after", "kept"),
    [
        (Odds(UNSURE), Odds(SURE), True),
        (Odds(SURE), Odds(UNSURE), False),
        (Odds(SURE), Odds(SURE), False),
        (Odds(SURE, UNSURE, True), Odds(UNSURE, SURE), True),
        (Odds(SURE, UNSURE, False), Odds(UNSURE, SURE, True), False),
    ],
)
def test_a_question_is_kept_only_if_it_lowers_entropy(before, after, kept):
    assert clarifies(before, after) is kept


def test_the_measures_agree_with_their_definitions():
    layer, features = torch.nn.Linear(5, 3), torch.arange(5.0) / 4
    logits = layer(features)
    torch.nn.functional.cross_entropy(logits, logits.argmax()).backward()
    chances = dict(zip("abc", logits.softmax(0).tolist(), strict=True))
    odds = Odds(chances, UNSURE, scales=(float(features.norm()), 1))
    assert odds.gradient_norms[0] == pytest.approx(float(layer.weight.grad.norm()), abs=1e-5)
    assert odds.entropies[1] == pytest.approx(math.log(2))


def listener(call):
    """It counts its steps, and is sure only after it has been told "left"."""
    told = any(each.answer == "left" for each in call.questions)
    heard = (*(call.state or ()), [each.answer for each in call.questions])
    action = "stop" if call.step == 4 else "left" if told else "right"
    assert len(heard) == call.step + 1
    assert "mumble" not in heard[-1][:-1]
    return Move(action, heard, odds=Odds(SURE if told else UNSURE))


def test_a_discarded_answer_is_counted_and_then_forgotten(flat):
    def guide(call):
        return "left" if len(call.questions) == 2 else "mumble"

    navigator = mteqa.module(distribution=True, listens=True)(listener)
    use = {
        "navigate": navigator,
        "select": "never",
        "guide": guide,
        "confusion": "entropy:threshold=0.5",
    }
    trace = mteqa.run('nav_room("kitchen")', flat, "oracle", use)
    assert [(e.step, e.kept) for e in trace.questions] == [(0, False), (1, False), (2, True)]
    assert trace.records[0].actions == ("right", "right", "left", "left")
    assert trace.privileged == ()


def dithering(call):
    return Move(call.rng.choice(["left", "right"]), odds=Odds(UNSURE))


@pytest.mark.parametrize("budget", [0, 1, 4])
def test_a_deaf_navigator_is_led_by_directions_within_a_budget(flat, budget):
    use = {
        "navigate": mteqa.module(distribution=True)(dithering),
        "confusion": f"entropy:threshold=0.5,budget={budget}",
    }
    trace = mteqa.run(QUESTION, flat, "oracle", use, seed=1)
    assert (len(trace.questions) <= budget, bool(trace.correct)) == (True, budget == 4)
    assert "ask.guide" in trace.privileged


def test_questions_are_in_traces_reports_and_replays(cli, tmp_path):
    files = "--save", tmp_path / "t.json", "--report", tmp_path / "t.html"
    flags = "--house", "seed:7", "--agent", "paper", "--ask", "entropy", "--json"
    found = cli("ask", QUESTION, *flags, *files).json
    assert found["questions"] == sum(len(e.get("questions", ())) for e in found["instructions"]) > 0
    assert "Which way to the kitchen" in (tmp_path / "t.html").read_text()
    assert len(mteqa.load_trace(tmp_path / "t.json").questions) == found["questions"]
    assert cli("replay", tmp_path / "t.json", "--json").json["same"]


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--agent", "oracle", "--ask", "entropy"], "no module here gives a distribution"),
        (["--agent", "paper", "--use", "guide=oracle"], "add --ask"),
        (["--agent", "paper", "--ask", "entropy:budget=-1"], "A budget is"),
    ],
)
def test_asking_that_would_do_nothing_is_refused(cli, flags, cause):
    ran = cli("ask", QUESTION, "--house", "seed:7", *flags)
    assert (ran.status, cause in ran.err) == (2, True), ran.err


@pytest.mark.parametrize(("scales", "asks"), [((1, 1), True), ((1.5, 1.5), False), ((9, 9), True)])
def test_the_default_gradient_threshold_suits_odds_with_no_scales(scales, asks):
    """Even odds of three have a norm of 0.82 for each unit of scale."""
    odds = Odds(dict.fromkeys(("forward", "left", "right"), 1 / 3), scales=scales)
    assert Gradient().confused(None, odds) is asks
