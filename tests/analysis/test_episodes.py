"""First failures, luck and repairs, against faults whose nature is known."""

import pytest

import mteqa
from mteqa.analysis.diagnosis import repair

QUESTION = "Is the bed in the bedroom bigger than the fridge in the kitchen?"
ALWAYS = "oracle:noise=1"


@pytest.fixture(scope="module")
def house():
    return mteqa.load_house("seed:7")


def run(house, use, **flags):
    return mteqa.run(QUESTION, house, "oracle", use=use, **flags)


def spins(call):
    return "left" if call.step < 12 else mteqa.STOP


def turns_away(call):
    return "right" if call.step < 3 else mteqa.STOP


def raises(call):
    raise RuntimeError("no")


@mteqa.module(privileged=True)
def turns_its_back(call):
    """The oracle's way to the bed, and then half a turn."""
    target = next(each for each in call.truth.house.objects if each.category == "bed")
    plan = call.state or (*call.truth.planner.route(call.truth.pose, target).actions, *["left"] * 6)
    return mteqa.Move(plan[call.step] if call.step < len(plan) else mteqa.STOP, plan)


@pytest.mark.parametrize(
    ("use", "instruction", "cause"),
    [
        ({"0.navigate": spins}, 0, "never entered the room"),
        (
            {"0.navigate": spins, "0.select": lambda call: call.step == 5},
            0,
            "never entered the room",
        ),
        (
            {"4.navigate": turns_away, "4.select": "never"},
            4,
            "never saw the target",
        ),
        ({"0.select": ALWAYS}, 0, "SELECT too early"),
        ({"4.select": ALWAYS}, 4, "SELECT too early"),
        ({"1.navigate": turns_its_back, "1.select": "never"}, 1, "walked past the target"),
        ({"4.navigate": ALWAYS}, 4, "wrong thing selected"),
        ({"2": lambda call: 0.01}, 2, "attribute misread"),
        ({"compare": ALWAYS}, 6, "comparison wrong"),
        ({"5": lambda call: mteqa.Unknown("too dark")}, 5, "module gave up"),
        ({"5": raises}, 5, "module failed"),
    ],
)
def test_the_first_failure_is_the_planted_one_and_its_swap_repairs_it(
    house, use, instruction, cause
):
    trace = run(house, use, diagnose=True)
    assert not trace.correct
    assert (trace.failure.instruction, trace.failure.cause) == (instruction, cause)
    assert trace.repair.instructions == (instruction,)


def test_the_oracle_has_no_failure(dataset):
    summary = mteqa.evaluate(dataset, "oracle", progress=False).summary
    assert (summary["causes"], summary["lucky"]) == ({}, 0)


def test_a_right_answer_from_a_misreading_is_lucky(house):
    trace = run(house, {"2": lambda call: 100.0}, diagnose=True)
    assert trace.lucky
    assert (trace.repair.instructions, trace.repair.sound) == ((), (2,))
    assert trace.findings[0].startswith("Right by luck.")


def test_a_small_error_is_a_failure_only_if_it_turns_the_comparison(house_from):
    house = house_from(
        "rooms:\n- {type: kitchen, rect: [0, 0, 4, 4]}\n"
        "- {type: bedroom, rect: [4, 0, 3.5, 4]}\n"
        "doors:\n- {between: [kitchen, bedroom]}\n"
    )
    question = "Is the kitchen bigger than the bedroom?"
    assert mteqa.run(question, house, "oracle", use={"1": lambda call: 15.0}).failure is None
    failure = mteqa.run(question, house, "oracle", use={"1": lambda call: 13.0}).failure
    assert (failure.instruction, failure.cause) == (1, "attribute misread")


def test_a_missed_room_is_forgiven_if_the_object_is_found_all_the_same(house):
    trace = run(house, {"0.select": ALWAYS, "1.navigate": turns_its_back})
    assert (trace.answer, trace.failure) == ("yes", None)


def test_two_faults_need_two_swaps_and_a_bystander_needs_none(house, monkeypatch):
    use = {"*": "oracle:noise=1e-12", "0.select": ALWAYS, "compare": ALWAYS}
    assert run(house, use, diagnose=True).repair == repair.Repair((0, 6))
    monkeypatch.setattr(repair, "MOST_TRIES", 3)
    assert run(house, use, diagnose=True).repair == repair.Repair((0, 6), smallest=False)


def test_a_label_that_the_house_disputes_is_named_and_has_no_repair(tmp_path):
    (tmp_path / "q.csv").write_text(f"question,house,answer\n{QUESTION},seed:7,no\n")
    [result] = mteqa.evaluate(tmp_path / "q.csv", "oracle", out=tmp_path / "run").episodes()
    assert result["failure"]["cause"] == "label disputed"
    trace = mteqa.replay(mteqa.load_trace(tmp_path / "run", result["id"]), diagnose=True)
    assert trace.repair.instructions is None
