"""Simulators, tasks, kinds of model and agents that a researcher brings."""

import json
import os
import shutil
import subprocess
import sys

import pytest

import mteqa
from mteqa.plugins.scripts import script

QUESTION = "Is the bed bigger than the toilet?"
WRAPPERS = """
import mteqa

class Blind:
    '''The protocol's required part, and no more.'''
    def __init__(self):
        self.inner = mteqa.open_simulator("builtin")
        self.actions, self.sensors = self.inner.actions, self.inner.sensors
        self.privileged_sensors = self.inner.privileged_sensors
    def reset(self, places, spawns): return self.inner.reset(places, spawns)
    def step(self, states, actions): return self.inner.step(states, actions)
    def observe(self, states, sensors): return self.inner.observe(states, sensors)

class Planning(Blind):
    def planner(self, place): return self.inner.planner(place)

class Renamed(Planning):
    NAMES = {"move_forward": "forward", "turn_left": "left", "turn_right": "right"}
    def __init__(self):
        super().__init__()
        self.actions = tuple(self.NAMES)
    def step(self, states, actions): return super().step(states, [self.NAMES[a] for a in actions])

def spin(call):
    return call.rng.choice(["turn_left", "turn_right", "move_forward"]) if call.step < 9 else "stop"

@mteqa.module(sensors=["rgb"])
def policy(call):
    assert call.observation["rgb"].shape == (64, 64, 3)
    return "left" if call.step < 3 else "yes" if "bigger" in call.args[0] else "no"
"""


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch, examples):
    (tmp_path / "mine.py").write_text(WRAPPERS)
    shutil.copy(examples / "houses" / "flat.yaml", tmp_path)
    monkeypatch.chdir(tmp_path)


def test_a_class_with_the_released_protocol_works_in_every_command(cli, dataset):
    own = "--simulator", "mine.py:Planning", "--json"
    assert cli("ask", QUESTION, "--house", "flat.yaml", *own).json["answer"] == "yes"
    theirs = cli("eval", dataset, "--agent=oracle", "--limit=4", *own).json
    ours = cli("eval", dataset, "--agent=oracle", "--limit=4", "--json").json
    assert (theirs["accuracy"], theirs["episode_length"]) == (1, ours["episode_length"])
    diagnosed = cli("diagnose", dataset, "--limit=1", *own).json
    assert (diagnosed["failed"], "perceive" in diagnosed["blame"]) == (0, True)
    assert cli("verify", "mine.py:Planning", "--examples", 2).status == 0


def test_what_needs_a_planner_says_so_before_the_run(cli, dataset):
    own = "--simulator", "mine.py:Blind", "--limit=2"
    assert cli("eval", dataset, *own, "--json").json["failed"] == 0
    for command in ["eval", "--agent=oracle"], ["diagnose"]:
        ran = cli(*command, dataset, *own, "--out", "run")
        assert (ran.status, "planner" in ran.err, os.path.exists("run")) == (2, True, False)


def test_actions_that_share_a_first_letter_replay_as_they_were(cli, dataset):
    run = mteqa.evaluate(
        dataset,
        "oracle",
        ["navigate=mine.py:spin"],
        simulator="mine.py:Renamed",
        limit=1,
        out="run",
    )
    [result] = run.episodes()
    taken = [action for each in result["instructions"] for action in each["actions"]]
    assert {"turn_left", "turn_right"} <= set(taken)
    assert "--trust" in cli("replay", "run", "--episode", result["id"]).err
    again = cli("replay", "run", "--episode", result["id"], "--trust", "--json").json
    assert again["same"]
    assert [action for each in again["instructions"] for action in each["actions"]] == taken


def test_a_simulator_may_be_an_object_and_anything_else_is_refused():
    simulator = mteqa.open_simulator("mine.py:Renamed")
    assert mteqa.run(QUESTION, "flat.yaml", "oracle", simulator=simulator).answer == "yes"
    with pytest.raises(mteqa.InputError, match=r"not a simulator: it lacks actions"):
        mteqa.run(QUESTION, "flat.yaml", "oracle", simulator=object())


def test_an_agent_without_a_program_is_scored_compared_and_replayed(cli, dataset):
    run = mteqa.evaluate(dataset, "mine.py:policy", limit=8, out="policy")
    expected = [
        ("yes" if "bigger" in e["question"] else "no") == e["truth"] for e in run.episodes()
    ]
    assert run.accuracy == pytest.approx(sum(expected) / 8)
    assert mteqa.compare(run, mteqa.evaluate(dataset, "oracle", limit=8))["n"] == 8
    again = cli("replay", "policy", "--episode", next(run.episodes())["id"], "--trust", "--json")
    assert (again.json["same"], again.json["steps"]) == (True, 3)
    assert again.json["program"].startswith("answer(")


def test_it_may_be_asked_what_the_grammar_cannot_read():
    trace = mteqa.run("Has anyone tidied up lately?", "flat.yaml", "mine.py:policy")
    assert (trace.answer, trace.truth) == ("no", None)


@pytest.mark.parametrize(
    "program",
    [
        'answer = nav_object("bed")\nquery(answer, color)',
        'def answer(thing):\n    query(thing, color)\nanswer(nav_object("bed"))',
    ],
)
def test_a_new_built_in_op_takes_no_name_from_a_program(program, flat):
    assert mteqa.reference(program, flat) == mteqa.reference("What color is the bed?", flat)


@pytest.fixture
def minigrid_file(examples):
    """Forgotten afterwards, or later tests' workers would import it too. It brings in pygame,
    which turns a SIGSEGV into a SIGABRT."""
    file = examples / "simulators" / "minigrid_world.py"
    yield file
    del sys.modules[script(file).__name__]


def test_a_program_runs_in_minigrid_and_replays(cli, minigrid_file):
    file = minigrid_file
    own = "--simulator", f"{file}:MiniGrid", "--agent", f"{file}:looker"
    level = "--house", "MiniGrid-DoorKey-8x8-v0"
    files = "--save", "t.json", "--report", "t.html"
    asked = cli("ask", "What color is the key?", *level, *own, *files, "--json").json
    assert asked["answer"] == "yellow"  # Every key of that level is.
    assert cli("replay", "t.json", "--trust", "--json").json["same"]
    assert cli("verify", f"{file}:MiniGrid", *level, "--examples", 2).status == 0
    assert "cannot open" in cli("ask", "What color is the key?", "--house", "Nowhere-v0", *own).err


def test_the_example_task_installs_as_a_plugin(examples, tmp_path):
    shutil.copytree(examples / "tasks", "plugin")
    install = "pip install --quiet --no-deps --no-index --no-build-isolation --target site ./plugin"
    subprocess.run([sys.executable, "-m", *install.split()], check=True)
    command = "mteqa eval seed:0..1 --task object-navigation:per_house=2 --agent oracle --json"
    ran = subprocess.run(
        [sys.executable, "-m", *command.split()],
        env=os.environ | {"PYTHONPATH": str(tmp_path / "site")},
        capture_output=True,
        check=True,
    )
    summary = json.loads(ran.stdout)
    assert (summary["n"], summary["success"], summary["spl"]) == (4, 1, 1)


def test_the_example_model_learns_and_loads_only_with_trust(examples, flat):
    shutil.copy(examples / "models" / "color_reader.py", ".")
    with open("recipe.yaml", "w") as recipe:
        recipe.write("kind: color_reader.py:ColorReader\ndata: seed:0..3\nrounds: 2\n")
    mteqa.train("recipe.yaml", "colors", progress=False)
    with open("colors/log.jsonl") as log:
        first, last = (json.loads(line)["color"] for line in log)
    assert last < first / 2
    with pytest.raises(mteqa.InputError, match="trust=true"):
        mteqa.run("What color is the bed?", flat, "oracle", {"query": "colors"})
    trace = mteqa.run("What color is the bed?", flat, "oracle", {"query": "colors:trust=true"})
    assert (trace.answer in mteqa.COLORS, "query" in trace.privileged) == (True, False)


@pytest.mark.parametrize("folder", ["simulators", "tasks", "models"])
def test_an_example_is_short_and_uses_only_public_names(examples, folder):
    texts = [file.read_text() for file in (examples / folder).glob("*.py")]
    assert texts
    for text in texts:
        assert len(text.splitlines()) < 80
        assert ("from mteqa" in text, "import mteqa." in text) == (False, False)
