"""The default method of diagnosis, its culprit, and its sentence."""

import json
import re
import shlex
from random import Random

import pytest

import mteqa
from mteqa.analysis.diagnosis.attribution import Repairing
from mteqa.analysis.diagnosis.concentration import concentration
from mteqa.analysis.diagnosis.explanations import MEMORY, SLOT

SLOTS = [
    "nav_room.navigate",
    "nav_room.select",
    "nav_object.navigate",
    "nav_object.select",
    "query",
    "equal_color",
    "compare",
]
# This is not the oracle by name, so every slot is a suspect, and has to earn its nothing.
ALMOST_ORACLE = "oracle:noise=1e-12"


def diagnose(data, use=(), agent=ALMOST_ORACLE, **flags):
    return mteqa.diagnose(data, agent, use, progress=False, **{"limit": 48, **flags})


@pytest.mark.parametrize("slot", SLOTS)
def test_a_planted_fault_is_the_culprit_and_the_blame_adds_up(dataset, slot):
    found = diagnose(dataset, {slot: "oracle:noise=0.6"})
    assert found.culprit == slot
    assert found.blame == pytest.approx({each: found.gap * (each == slot) for each in SLOTS})
    assert found.summary["verdict"].startswith(f"{slot} costs")


def test_two_faults_are_the_top_two_and_shares_add_up_in_every_way(dataset):
    use = {"nav_object#2.select": "oracle:noise=0.5", "compare": "oracle:noise=0.3"}
    found = diagnose(dataset, use, by_instruction=True)
    assert set(sorted(found.blame, key=found.blame.get)[-2:]) == {"nav_object.select", "compare"}
    for group in found.summary, *found.summary["by_type"].values():
        assert sum(group["blame"].values()) == pytest.approx(group["gap"])
    parts = {key: row["share"] for key, row in found.summary["by_instruction"].items()}
    assert parts["nav_object#1.select"] == 0 < parts["nav_object#2.select"]
    assert sum(parts.values()) == pytest.approx(found.gap)
    assert found.to_dataframe()["compare"].mean() == pytest.approx(found.blame["compare"])


def test_with_few_episodes_there_is_no_culprit_and_it_says_why(dataset):
    found = diagnose(dataset, {"compare": "oracle:noise=1"}, limit=3)
    assert (found.gap > 0, found.culprit) == (True, None)
    assert "too few episodes" in found.summary["verdict"]


def test_wrong_labels_are_a_suspect(examples, tmp_path):
    rows = [f"Is the bed bigger than the toilet?,{examples}/houses/flat.yaml,no"] * 6
    (tmp_path / "q.csv").write_text("\n".join(["question,house,answer", *rows]))
    found = diagnose(tmp_path / "q.csv")
    assert (found.culprit, found.blame["labels"], found.gap) == ("labels", 1, 1)


def test_a_parser_is_a_suspect(dataset):
    def drops_rooms(question):
        return re.sub(r'(nav_object\("[^"]+"), \w+', r"\1", str(mteqa.parse(str(question))))

    assert diagnose(dataset, {"parse": drops_rooms}, limit=24).culprit == "parse"


def test_a_noisy_sensor_is_blamed_and_not_the_module_that_reads_it(dataset):
    @mteqa.module(sensors=["odometry"], privileged=True)
    def trusts_odometry(call):
        """The oracle's comparison, unless odometry has drifted."""
        [(x, _)] = call.truth.state.spawn.locate((call.truth.pose[:2],))
        has_drifted = abs(call.observation["odometry"].x - x) > 1e-6
        return (call.args[0].value == call.args[1].value) != has_drifted

    noisy = "builtin:odometry_noise=0.1,depth_noise=0.1"
    found = diagnose(dataset, {"equal_color": trusts_odometry}, simulator=noisy)
    assert (found.culprit, "depth" in found.blame) == ("odometry", False)


def test_a_memory_may_declare_a_part_of_its_own(dataset):
    class Notebook:
        parts = ("handwriting",)

        def __init__(self, is_legible=False):
            self.is_legible = is_legible

        def __call__(self, call):
            return self.is_legible

        def with_oracles(self, parts):
            return Notebook("handwriting" in parts)

    @mteqa.module(memory=Notebook())
    def reads_notes(call):
        return (call.args[0].value == call.args[1].value) == call.memory

    assert diagnose(dataset, {"equal_color": reads_notes}).culprit == "handwriting"


def test_a_suspect_that_mends_by_chance_loses_to_the_one_that_always_does():
    def failure(number):
        ways = [{"keys": ["nav_room#1.navigate"], "strength": 1, "level": SLOT}]
        if number % 3 == 0:
            ways.append({"keys": ["perceive"], "strength": 1, "level": MEMORY})
        keys = ["perceive", "nav_room#1.navigate"]
        return {"score": 0, "diagnosis": {"oracle": 1, "keys": keys, "explanations": ways}}

    revised = Repairing(False).revise([failure(number) for number in range(30)])
    assert sum(each["diagnosis"]["slots"]["perceive"]["share"] for each in revised) < 0.5


def test_a_fault_in_one_type_of_room_is_found_there(dataset):
    def shuns_kitchens(call):
        return call.phrase == "kitchen" or call.truth.pose == call.truth.key_pose

    use = {"nav_room.select": mteqa.module(privileged=True)(shuns_kitchens)}
    summary = diagnose(dataset, use, "oracle", limit=None).summary
    assert [summary["concentration"][0][key] for key in ("facet", "value")] == [
        "room type",
        "kitchen",
    ]
    assert "all of that on questions that lead to the kitchen" in summary["verdict"]


def test_losses_that_fall_at_random_are_seldom_said_to_be_concentrated():
    rng, alarms = Random(0), 0
    for _ in range(40):
        facets = [{"category": rng.sample("abcdefghijklmnopqrstuvwxyz", 2)} for _ in range(120)]
        results = [{"type": "one", "diagnosis": {"facets": each}} for each in facets]
        alarms += bool(
            concentration(results, [rng.random() < 0.2 for _ in results])["concentration"]
        )
    assert alarms <= 5


@pytest.mark.parametrize("is_kept", [False, True])
def test_the_text_opens_with_the_sentence_and_a_command_that_runs(cli, dataset, tmp_path, is_kept):
    flags = ["--use", "equal_color=oracle:noise=1", "--limit", 24, "--agent=oracle"]
    ran = cli("diagnose", dataset, *flags, *(["--out", tmp_path] if is_kept else []))
    sentence, typical = ran.out.splitlines()[:2]
    assert sentence.startswith("equal_color costs 33 points (95% interval")
    again = cli(*shlex.split(typical.partition("mteqa ")[2]), "--json").json
    assert (again["same"], again["failure"]["cause"]) == (True, "comparison wrong")


def test_an_oracle_has_nothing_to_blame_and_a_blind_agent_is_refused(cli, dataset):
    assert cli("diagnose", "--agent=oracle", dataset, "--limit", 3).out.startswith("No slot costs")
    refused = cli("diagnose", dataset, "--agent", "always-no")
    assert (refused.status, "blind" in refused.err) == (2, True)
    assert "repair or shapley" in cli("diagnose", dataset, "--method", "shap").err


def test_workers_and_a_resumed_run_give_the_same_diagnosis(dataset, tmp_path):
    use = {"select": "oracle:noise=0.3"}
    whole = diagnose(dataset, use, out=tmp_path, workers=2, limit=24)
    lines = (tmp_path / "episodes.jsonl").read_text().splitlines(keepends=True)
    assert all("slots" in json.loads(line)["diagnosis"] for line in lines)
    (tmp_path / "episodes.jsonl").write_text("".join(lines[:10]) + lines[10][:50])
    again = diagnose(dataset, use, out=tmp_path, batch=3, limit=24)
    assert (again.summary["resumed"], again.summary["slots"]) == (10, whole.summary["slots"])


@pytest.mark.parametrize("method", ["repair", "shapley"])
@pytest.mark.parametrize(
    ("data", "task", "slot", "module"),
    [
        ("seed:0..1", "dialog:games=6", "guess", "never-guesses"),
        ("seed:3..8", "chores:tasks=Coffee", "act", "stops"),
    ],
)
def test_dialog_and_household_tasks_are_diagnosed_on_their_own_scores(
    data, task, slot, module, method
):
    faulty = {"never-guesses": lambda call: False, "stops": lambda call: mteqa.STOP}[module]
    found = diagnose(data, {slot: faulty}, "oracle", task=task, method=method, limit=None)
    assert (found.summary["metric"], found.culprit, found.gap) == ("success", slot, 1)


def test_a_task_without_oracles_says_so():
    with pytest.raises(mteqa.InputError, match="has no oracles"):
        mteqa.diagnose("seed:0..0", task="description")
