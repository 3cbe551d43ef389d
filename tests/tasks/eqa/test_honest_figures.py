"""Figures that could mislead: what is left out of a mean, counted twice, or too sure."""

import json
import random
import shutil
import warnings

import pytest

import mteqa
from mteqa.evaluation.intervals import DIFFERENCE, SHARE, Tally

BIGGER = "Is the bed bigger than the toilet?"
WALLED_OFF = """
rooms: [{name: bathroom, rect: [0, 0, 3, 3]}, {name: bedroom, rect: [3, 0, 4, 3]}]
doors: []
objects: [{category: toilet, at: [0.6, 0.6]}, {category: bed, at: [5.5, 1.5]}]
"""


@pytest.fixture
def questions(examples, tmp_path):
    """Writes a file of questions, beside a copy of the flat."""
    shutil.copy(examples / "houses" / "flat.yaml", tmp_path)

    def write(*rows, header="question,house"):
        (tmp_path / "questions.csv").write_text("\n".join([header, *rows]))
        return tmp_path / "questions.csv"

    return write


def evaluate(data, use=(), **flags):
    return mteqa.evaluate(data, "oracle", use, progress=False, **flags)


@pytest.mark.filterwarnings("ignore::mteqa.HouseWarning")
def test_spl_counts_an_episode_whose_target_cannot_be_reached(questions, tmp_path):
    (tmp_path / "walled.yaml").write_text(WALLED_OFF)
    summary = evaluate(questions(f"{BIGGER},walled.yaml", f"{BIGGER},flat.yaml")).summary
    assert (summary["accuracy"], summary["spl"], summary["navigation_spl"]) == (0.5, 0.5, 0.5)


def test_spl_counts_an_episode_for_which_the_parser_gave_no_program(questions):
    def parse(question):
        return 'exists(find_all("bed"))' if "somewhere" in question else None

    rows = "Have we got somewhere to sleep?,flat.yaml,yes", f"{BIGGER},flat.yaml,yes"
    summary = evaluate(questions(*rows, header="question,house,answer"), {"parse": parse}).summary
    assert (summary["accuracy"], summary["spl"]) == (0.5, 0.5)


def test_a_house_under_several_spellings_is_one_house(questions, tmp_path):
    shutil.copy(tmp_path / "flat.yaml", tmp_path / "copy.yaml")
    spellings = "flat.yaml", "./flat.yaml", f"../{tmp_path.name}/flat.yaml", "copy.yaml"
    summary = evaluate(questions(*(f"{BIGGER},{each}" for each in spellings))).summary
    assert (summary["n"], summary["houses"], summary["intervals"]["accuracy"]) == (4, 1, None)


def test_descriptions_of_one_house_under_two_spellings_have_no_interval(
    questions, cli, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    rows = "flat.yaml,There is a bed.", "./flat.yaml,There is a piano."
    ran = cli("eed", "score", questions(*rows, header="house,text"), "--metrics=none", "--json")
    assert (ran.json["precision"], ran.json["intervals"]["precision"]) == (0.5, None)


def test_a_repeated_row_is_a_trial_of_its_own(questions):
    coin = {"compare": "oracle:noise=0.5"}
    [alone] = evaluate(questions(f"{BIGGER},flat.yaml"), coin).episodes()
    run = evaluate(questions(*[f"{BIGGER},flat.yaml"] * 20), coin)
    assert 0.2 <= run.accuracy <= 0.8
    assert len({each["key"] for each in run.episodes()}) == 20
    assert next(run.episodes()) == alone


def test_a_few_right_answers_leave_room_for_doubt(dataset):
    summary = evaluate(dataset, limit=6).summary
    # Agresti and Coull's interval for 6 of 6, worked out by its textbook formula.
    assert summary["intervals"]["accuracy"] == pytest.approx([0.557, 1], abs=1e-3)


@pytest.mark.parametrize(
    ("values", "within", "expected"),
    [
        ([[1]] * 100, SHARE, (0.956, 1)),
        ([[0, 1]] * 2, SHARE, (0.15, 0.85)),
        ([[1]] * 3, DIFFERENCE, (-0.235, 1)),
    ],
    ids=["many houses, all right", "two houses that agree", "three gains"],
)
def test_houses_that_agree_exactly_do_not_make_a_sure_thing(values, within, expected):
    tally = Tally()
    for house, episodes in enumerate(values):
        for value in episodes:
            tally.add("score", str(house), value, within=within)
    assert tally.mean("score").interval == pytest.approx(expected, abs=1e-3)


def unseeded(call):
    return random.SystemRandom().random() < 0.5


def test_a_diagnosis_names_a_module_that_does_not_repeat_itself(questions):
    data = questions(f"{BIGGER},flat.yaml")
    with pytest.warns(UserWarning, match="does not repeat itself, among compare=unseeded"):
        found = mteqa.diagnose(data, "oracle", {"compare": unseeded}, progress=False)
    assert found.summary["unrepeatable"] == ["compare=unseeded"]


def test_a_repair_warns_of_it_too(flat):
    flips = iter([True, False] * 100)
    with pytest.warns(UserWarning, match="does not repeat itself"):
        mteqa.run(BIGGER, flat, "oracle", {"compare": lambda call: next(flips)}, diagnose=True)


def test_a_module_that_draws_from_the_call_repeats_itself(questions):
    use = {"compare": lambda call: call.rng.random() < 0.5}
    found = mteqa.diagnose(questions(f"{BIGGER},flat.yaml"), "oracle", use, progress=False)
    assert found.summary["unrepeatable"] == []


class OnlyAlone:
    """Its batch path is broken."""

    def batch(self, calls):
        [call] = calls
        return ["left" if isinstance(call, mteqa.Call) else None]


@pytest.mark.parametrize("slot", ["navigate", "parse"])
def test_the_user_is_told_of_a_batch_that_is_retried(slot, dataset):
    with warnings.catch_warnings(record=True) as told:
        warnings.simplefilter("always")
        run = evaluate(dataset, {slot: OnlyAlone()}, limit=3)
    [message] = {str(each.message) for each in told}
    assert message.startswith("OnlyAlone failed on a batch")
    assert "too many values to unpack" in message
    assert run.summary["failed"] == 0


FLAKY = """
from pathlib import Path

def compare(call):
    with Path(__file__).with_name("calls").open("a") as calls:
        calls.write("x")
    if call.args[0].value < call.args[1].value and Path(__file__).with_name("outage").exists():
        raise ConnectionError("the server is down")
    return call.args[0].value > call.args[1].value
"""


def test_failed_episodes_are_run_again_only_when_asked(questions, cli, tmp_path):
    (tmp_path / "flaky.py").write_text(FLAKY)
    data = questions(f"{BIGGER},flat.yaml", "Is the toilet bigger than the bed?,flat.yaml")
    command = "eval", data, "--agent=oracle", f"--use=compare={tmp_path}/flaky.py:compare", "--json"
    saved = (*command, "--out", tmp_path / "run")
    (tmp_path / "outage").touch()
    assert cli(*saved).json["failed"] == 1
    (tmp_path / "outage").unlink()
    assert cli(*saved).json["failed"] == 1

    summary = cli(*saved, "--retry-failed").json
    assert (summary["failed"], summary["accuracy"], summary["resumed"]) == (0, 1, 1)
    assert (tmp_path / "calls").read_text() == "xxx"
    lines = (tmp_path / "run" / "episodes.jsonl").read_text().splitlines()
    assert [json.loads(each)["correct"] for each in lines] == [True, True]
    assert cli(*command, "--retry-failed").status == 2
