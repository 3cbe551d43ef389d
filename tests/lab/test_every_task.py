"""What any task gets from the one mechanism: our four tasks, and a stranger's."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "tasks" / "object_navigation.py"
TASKS = {
    "eqa": "{dataset} --limit 5 --agent oracle --use select=oracle:noise=0.3",
    "dialog": "seed:0..1 --task dialog:games=4 --agent oracle:noise=0.3",
    "chores": "seed:3..5 --task chores:tasks=Coffee --agent oracle",
    "description": "seed:0..2 --task description:steps=20 --agent random",
    "example": f"seed:0..1 --task {EXAMPLE}:ObjectNavigation,per_house=2 --agent oracle:noise=0.3",
}
KILLED_AFTER_TWO = """
import os, signal
from mteqa.cli import main
from mteqa.evaluation.journal import Journal

def add(journal, episode, line, add=Journal.add):
    add(journal, episode, line)
    if len(journal.done) == 2:
        os.kill(os.getpid(), signal.SIGKILL)

Journal.add = add
main()
"""


def results(folder):
    lines = (folder / "episodes.jsonl").read_text().splitlines()
    return {each["id"]: each for each in map(json.loads, lines)}


def totals(folder):
    summary = json.loads((folder / "summary.json").read_text())
    return {key: value for key, value in summary.items() if key not in ("seconds", "resumed")}


@pytest.fixture(scope="module", params=TASKS)
def command(request, dataset):
    return ["eval", *TASKS[request.param].format(dataset=dataset).split()]


@pytest.fixture(scope="module")
def whole(command, cli, tmp_path_factory):
    """The folder of a run in one process, which nothing interrupted."""
    folder = tmp_path_factory.mktemp("whole")
    ran = cli(*command, "--out", folder, "--report", folder / "report.html")
    assert ran.status == 0, ran.err
    assert (totals(folder)["n"] >= 3, totals(folder)["failed"]) == (True, 0)
    return folder


def test_killed_and_resumed_equals_uninterrupted(command, whole, cli, tmp_path):
    killed = subprocess.run([sys.executable, "-c", KILLED_AFTER_TWO, *command, "--out", tmp_path])
    assert (killed.returncode, len(results(tmp_path))) == (-signal.SIGKILL, 2)
    assert cli(*command, "--out", tmp_path, "--json").json["resumed"] == 2
    assert (results(tmp_path), totals(tmp_path)) == (results(whole), totals(whole))


def test_workers_equal_one_process(command, whole, cli, tmp_path):
    assert cli(*command, "--out", tmp_path, "--workers", 2, "--batch", 1).status == 0
    assert (results(tmp_path), totals(tmp_path)) == (results(whole), totals(whole))


def test_ray_equals_one_process(command, whole, cli, tmp_path, cluster):
    assert cli(*command, "--out", tmp_path, "--ray", cluster).status == 0
    assert (results(tmp_path), totals(tmp_path)) == (results(whole), totals(whole))


def test_an_episode_replays_from_its_run_and_from_its_own_file(whole, cli, tmp_path):
    first = next(each for each in results(whole).values() if each.get("steps"))
    saved = tmp_path / "trace.json"
    again = cli("replay", whole, "--episode", first["id"], "--trust", "--save", saved, "--json")
    assert (again.json["same"], again.json["steps"]) == (True, first["steps"])
    assert cli("replay", saved, "--trust", "--json").json["same"]


def test_a_run_has_intervals_a_report_and_a_comparison(whole, cli):
    summary = totals(whole)
    assert any(interval for interval in summary["intervals"].values())
    assert summary["agent"] in (whole / "report.html").read_text()
    compared = cli("compare", whole, whole, "--json").json
    assert (compared["n"], compared["difference"]) == (summary["n"], 0)


def test_a_trace_saved_by_do_replays_and_another_agent_differs(cli, tmp_path):
    saved = tmp_path / "coffee.json"
    assert (
        cli("do", "make coffee", "--house", "seed:3", "--agent=oracle", "--save", saved).status == 0
    )
    again = cli("replay", saved, "--json").json
    assert (again["same"], again["success"]) == (True, True)
    assert not cli("replay", saved, "--agent", "elba", "--json").json["same"]
