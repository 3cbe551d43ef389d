import subprocess
import sys

import pytest

import mteqa

QUESTION = "Is the bed in the bedroom bigger than the oven in the kitchen?"
OVEN = 'query(nav_object("oven", nav_room("kitchen")), color)'
IN_THE_BATHROOM = (1.5, 5.5, 0)


def test_it_agrees_with_the_reference_on_unfiltered_questions(examples, data):
    script = examples.parent / "benchmarks" / "agreement.py"
    sets = ["seed:0..7", data / "procthor" / "houses" / "mixed.jsonl.gz"]
    ran = subprocess.run(
        [sys.executable, script, *sets, "--programs", "20"], capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stdout + ran.stderr
    counts = [line.split(maxsplit=1) for line in ran.stdout.splitlines() if line[:1] == " "]
    assert sum(int(n) for n, what in counts if what == "agree") > 400
    assert not any(what == "unknown: out of sight, over 0.05 m3" for _, what in counts)


def test_the_navigator_walks_five_actions_past_its_key_pose_and_stops(flat):
    on_time = mteqa.run('nav_object("oven")', flat, "oracle").records[0]
    late = mteqa.run(
        'nav_object("oven")', flat, "oracle", use={"select": lambda call: False}
    ).records[0]
    assert late.actions[:-5] == on_time.actions
    assert late.status == "stopped"


def test_the_navigator_plans_again_when_another_module_moves_the_body(flat):
    @mteqa.module(privileged=True)
    def select(call):
        if call.step == 2:
            return mteqa.Steps(["right"] * 5 + ["forward"])
        return call.truth.pose == call.truth.key_pose

    assert (
        mteqa.run(OVEN, flat, "oracle", use={"select": select}, spawn=IN_THE_BATHROOM).answer
        == "black"
    )


def test_the_navigator_looks_only_in_the_room_that_was_selected(flat):
    use = {"nav_room.select": lambda call: True}
    trace = mteqa.run(OVEN, flat, "oracle", use=use, spawn=IN_THE_BATHROOM)
    assert (trace.answer, trace.steps) == (None, 0)
    assert trace.reason == "there is no oven in the room that was selected, a bathroom"


def test_a_namesake_in_the_wrong_room_is_walked_to_but_not_read(flat):
    program = OVEN.replace("oven", "sink")
    trace = mteqa.run(
        program, flat, "oracle", use={"0.select": lambda call: True}, spawn=IN_THE_BATHROOM
    )
    assert trace.records[1].status == "selected"
    assert trace.reason == "the sink is not in the selected view"


def test_query_reads_a_room_only_from_inside(flat):
    def area_of(room):
        program, use = f'query(nav_room("{room}"), size)', {"select": lambda call: True}
        return mteqa.run(program, flat, "oracle", use=use, spawn=IN_THE_BATHROOM).answer

    assert (area_of("bathroom"), area_of("kitchen")) == (pytest.approx(9), None)


def test_without_a_key_pose_select_fires_on_entering_the_room(flat):
    trace = mteqa.run('nav_room("kitchen")', flat, "forward-only", spawn=(5.4, 2.4, 90))
    assert (trace.records[0].status, trace.steps) == ("selected", 4)


def test_without_a_key_pose_select_fires_on_turning_to_a_good_view(flat):
    x, z, yaw = mteqa.run('nav_object("oven")', flat, "oracle").records[0].value.pose
    use = {"navigate": lambda call: "left"}
    record = mteqa.run(
        'nav_object("oven")', flat, "oracle", use=use, spawn=(x, z, yaw + 180)
    ).records[0]
    assert record.status == "selected"
    assert len(record.actions) in (5, 6)


@pytest.mark.parametrize(
    "slot", ["nav_room.navigate", "nav_room.select", "nav_object.navigate", "nav_object.select"]
)
def test_a_search_that_always_errs_never_gives_a_reading(flat, slot):
    for seed in range(8):
        trace = mteqa.run(OVEN, flat, "oracle", use={slot: "oracle:noise=1"}, seed=seed)
        assert (trace.answer, trace.error) == (None, None)


@pytest.mark.parametrize("attribute", ["color", "size", "position"])
def test_a_query_that_always_errs_gives_another_value(flat, attribute):
    trace = mteqa.run(OVEN.replace("color", attribute), flat, "oracle", use="query=oracle:noise=1")
    assert trace.answer not in (None, trace.truth)


@pytest.mark.parametrize("slot", ["compare", "4.select", "4.navigate"])
def test_noise_is_drawn_once_for_each_instruction(dataset, slot):
    scored = mteqa.evaluate(dataset, "oracle", use={slot: "oracle:noise=0.4"}, progress=False)
    touched = [each["correct"] for each in scored.episodes() if each["bindings"]]
    assert len(touched) >= 20
    assert 0.35 < sum(touched) / len(touched) < 0.85


def test_an_oracle_run_never_imports_torch_and_parsing_not_even_numpy(examples):
    code = (
        f"import sys, mteqa, mteqa.cli; mteqa.parse({QUESTION!r})\n"
        "assert 'numpy' not in sys.modules\n"
        f"mteqa.run({QUESTION!r}, {str(examples / 'houses' / 'flat.yaml')!r}, 'oracle')\n"
        "assert 'numba' in sys.modules and 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
