import json

import pytest

import mteqa
from mteqa.tasks.chores.modules.questions import Written, fits
from mteqa.tasks.chores.ops import Pair


def test_the_oracle_does_each_family(cli):
    found = cli("chores", "--houses", "seed:0..2", "--agent", "oracle", "--json").json
    assert (len(found["by_task"]), found["n"] + found["infeasible"]) == (10, 30)
    assert (found["success"], found["success_weighted"], found["privileged"]) == (1, 1, ["act"])


def test_metrics_are_weighted_as_teachs_are():
    def dawdling(call):
        return "stop" if call.step == 40 else "left"

    tasks = ["make coffee", "slice a tomato"]
    noisy = mteqa.evaluate_chores("seed:0..1", "oracle:noise=0.3", tasks=tasks, progress=False)
    own = noisy["episodes"]
    weighted = sum(
        e["success"] * e["oracle_steps"] ** 2 / max(e["steps"], e["oracle_steps"]) for e in own
    )
    assert noisy["success_weighted"] == pytest.approx(
        weighted / sum(e["oracle_steps"] for e in own)
    )
    assert noisy["success_weighted"] < noisy["success"]
    idle = mteqa.evaluate_chores("seed:0..1", dawdling, tasks=tasks, progress=False)
    assert (idle["success"], idle["goal_conditions"], idle["steps"]) == (0, 0, 40)


def test_a_program_of_ones_own_is_checked_against_the_goal(cli, tmp_path):
    (program := tmp_path / "p.eqa").write_text('slice(nav_object("tomato"))\n')
    flags = "slice a tomato", "--house", "seed:3", "--program", program, "--json"
    found = cli("do", *flags).json
    assert (found["success"], found["unmet"]) == (False, ["The tomato is not cut."])
    assert "takes a knife" in found["instructions"][-1]["reason"]
    program.write_text('pick_up(nav_object("knife"))\n' + program.read_text())
    assert cli("do", *flags).json["success"]
    program.write_text("slice(3)")
    assert cli("do", *flags).status == 2


def test_thirty_failures_end_an_episode(kitchen):
    trace = mteqa.do("make coffee", kitchen, lambda call: "open mug")
    assert (trace.steps, trace.success) == (30, False)


@pytest.fixture(scope="module")
def scores():
    def score(*use):
        tasks = ["make coffee", "slice a tomato", "make toast"]
        return mteqa.evaluate_chores(
            "seed:600..604", use=use, tasks=tasks, max_steps=60, progress=False
        )

    return score(), score("confusion=entropy")


def test_the_shipped_actioner_is_unprivileged_and_gains_by_asking(scores):
    silent, asking = scores
    assert (silent["privileged"], asking["privileged"]) == ([], ["ask.guide"])
    assert 0.2 < silent["success"] < asking["success"]
    assert 0 == silent["questions"] < asking["questions_kept"] <= asking["questions"] <= 5


def test_questions_are_about_the_current_subgoal_and_never_repeat(tmp_path):
    plans = []

    def generator(call):
        plans.append(call.args[1])
        return [f"Which way is the {call.args[1][0].partition(' ')[2]}?"] * bool(call.args[1])

    use = {"act": "oracle", "confusion": "random:rate=1,budget=99", "generator": generator}
    trace = mteqa.do("make toast", "seed:3", use=use)
    asked = [each.question for each in trace.questions]
    assert (asked[0], asked[-1]) == ("Which way is the knife?", "Which way is the toaster?")
    assert len(asked) == len(set(asked))
    assert plans[0][-2:] == ("place toaster", "toggle_on toaster")
    trace.report(tmp_path / "page.html")
    assert asked[0] in (tmp_path / "page.html").read_text()


@pytest.mark.parametrize("slot", ["act", "planner", "evaluator", "confusion", "perceive"])
def test_each_part_can_be_swapped_for_its_oracle(slot):
    trace = mteqa.do(
        "make coffee", "seed:3", use=["confusion=random:rate=1", f"{slot}=oracle"], max_steps=9
    )
    assert trace.error is None
    assert slot in {each.removeprefix("ask.") for each in trace.privileged}


@pytest.mark.parametrize(
    ("question", "reread", "kept"),
    [
        ("What should I pick up?", "the mug", True),
        ("What should I pick up?", "a bowl", False),
        ("How is the mug arranged?", "mug", False),
        ("Pick it up.", "mug", False),
    ],
)
def test_a_pair_whose_answer_does_not_fit_is_dropped(question, reread, kept):
    assert fits(Pair(question, "The mug."), reread) is kept


def test_a_language_model_writes_a_question(pretrained):
    pair, _ = Written(pretrained("google/flan-t5-small")).pair_for("pick_up", "mug")
    assert (pair.question.endswith("?"), pair.answer) == (True, "The mug.")


def test_the_networks_are_trained_and_then_bound(tmp_path):
    (tmp_path / "r.yaml").write_text("data: seed:0..1\nelba: {rounds: 2, episodes: 3, updates: 8}")
    mteqa.train(tmp_path / "r.yaml", tmp_path / "run", progress=False)
    first, second = map(json.loads, (tmp_path / "run" / "log.jsonl").read_text().splitlines())
    assert second["planner"] < first["planner"]
    assert mteqa.do("make coffee", "seed:3", tmp_path / "run", max_steps=5).error is None


def test_t5_is_fine_tuned_and_then_bound(pretrained, tmp_path):
    from transformers import AutoTokenizer, T5Config, T5ForConditionalGeneration

    sizes = {"d_model": 32, "d_ff": 64, "d_kv": 8, "num_heads": 2, "num_layers": 1}
    tiny = T5Config(**sizes, dropout_rate=0, decoder_start_token_id=0)
    T5ForConditionalGeneration(tiny).save_pretrained(tmp_path / "tiny")
    AutoTokenizer.from_pretrained(pretrained("google-t5/t5-small")).save_pretrained(
        tmp_path / "tiny"
    )
    goal = {"goals": ["Make coffee."], "subgoals": [["PickupObject", "mug"], ["NoOp"]]}
    (tmp_path / "goals.jsonl").write_text(json.dumps(goal))
    planner = "{model: tiny, rounds: 1, updates: 60, batch: 1, learning_rate: 0.02}"
    (tmp_path / "r.yaml").write_text(f"data: goals.jsonl\nplanner: {planner}")
    mteqa.train(tmp_path / "r.yaml", tmp_path / "t5", progress=False)
    use = ["confusion=random:rate=1", f"planner={tmp_path / 't5'}"]
    trace = mteqa.do("make coffee", "seed:3", use=use, max_steps=1)
    assert "the mug" in trace.questions[0].question


def test_the_oracles_length_does_not_depend_on_the_agents_limit():
    free, hurried = (mteqa.do("make coffee", "seed:3", "oracle", max_steps=n) for n in (200, 5))
    assert (hurried.success, hurried.measures["oracle_steps"]) == (False, free.steps)


def test_a_users_definitions_come_first(data, cli, tmp_path):
    teach = data / "teach" / "task_definitions"
    with pytest.raises(mteqa.InputError, match=r"3 parameters .*lettuce.*Salad\(X, Y, Z\)"):
        mteqa.do("make a salad", "seed:3", "oracle", definitions=teach)
    coffee = mteqa.do("make coffee", "seed:3", "oracle", definitions=teach)
    assert coffee.measures["goal"] == "Prepare coffee in a clean mug."
    flags = "--houses=seed:3", "--agent=oracle", "--out", tmp_path / "rows.csv", "--json"
    ran = cli("chores", "--definitions", teach / "114__water_plant.json", *flags)
    assert list(ran.json["by_task"]) == ["Water Plant"]
    assert len((tmp_path / "rows.csv").read_text().splitlines()) == 2


def test_a_task_that_is_left_out_is_named_with_its_reason(cli):
    ran = cli(
        "chores", "--houses=seed:3", "--agent=oracle", "--task=boil a mug", "--task=make toast"
    )
    assert 'Left out: "Boil a mug." cannot be set in seed:3' in ran.err
    assert "only food is cooked" in ran.err
