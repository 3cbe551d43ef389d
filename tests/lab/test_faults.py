"""Kills, full disks and rival runs. Each command runs in a forked copy of this process."""

import json
import multiprocessing
import os
import resource
import time
from itertools import count
from pathlib import Path
from random import Random

import pytest

import mteqa
from mteqa.files.tensors import read_tensors
from mteqa.tasks.eqa import benchmarks, generation

FORK, KILLS = multiprocessing.get_context("fork"), 20
COMMANDS = ["generate", "eval", "train"]


@pytest.fixture(scope="module")
def commands(dataset, small, examples, tmp_path_factory):
    recipe = tmp_path_factory.mktemp("recipe") / "recipe.yaml"
    model = f"{{model: '{examples}/training/navigator.py:Navigator', slots: [nav_room.navigate]}}"
    stage = "{method: imitation, rounds: 6, episodes: 2, updates: 1, batch: 1}"
    recipe.write_text(
        f"data: {small}\nvalidation: 1\nreplay: 2\nmodels: [{model}]\nstages: [{stage}]"
    )
    return {
        "generate": [
            "generate",
            "--houses=seed:0..3",
            "--per-house=2",
            "--splits=0,0,1",
            "--workers=1",
        ],
        "eval": ["eval", dataset, "--agent=oracle", "--limit=40", "--batch=2"],
        "train": ["train", recipe],
    }


def results(name, out):
    if name == "generate":
        return {each.name: each.read_bytes() for each in out.glob("[!.]*")}
    if name == "eval":
        summary = json.loads((out / "summary.json").read_text()) | {"seconds": 0, "resumed": 0}
        return sorted((out / "episodes.jsonl").read_text().splitlines()), summary
    weights = read_tensors(out / "agent.safetensors", "mteqa-agent", 1)[0]
    rounds = [json.loads(each)["round"] for each in (out / "log.jsonl").read_text().splitlines()]
    return {key: each.tolist() for key, each in weights.items()}, rounds


def finished(name, out):
    return (out / ("summary.json" if name == "eval" else "card.json")).exists()


def started(cli, *arguments, room=None, says=""):
    def run():
        if room is not None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
        ran = cli(*arguments)
        os._exit(ran.status if says in ran.err else 99)

    process = FORK.Process(target=run)
    process.start()
    return process


def status(process):
    process.join(300)
    return process.exitcode


@pytest.fixture(scope="module", params=COMMANDS)
def whole(request, cli, commands, tmp_path_factory):
    """A command's name, its results when it is left alone, and its seconds once it is warm."""
    name, folder = request.param, tmp_path_factory.mktemp("whole")
    assert cli(*commands[name], "--out", folder / "cold").status == 0
    began = time.perf_counter()
    assert status(started(cli, *commands[name], "--out", folder / "warm")) == 0
    return name, results(name, folder / "warm"), time.perf_counter() - began


def test_a_command_that_is_killed_at_random_moments_ends_the_same(whole, cli, commands, tmp_path):
    (name, expected, seconds), rng, kills = whole, Random(0), 0
    for out in (tmp_path / str(at) for at in count()):
        while not finished(name, out):
            process = started(cli, *commands[name], "--out", out)
            process.join(rng.uniform(0, 0.7 * seconds) if kills < KILLS else 300)
            process.kill()
            assert status(process) in (0, -9)
            kills += process.exitcode == -9
        assert results(name, out) == expected
        if kills >= KILLS:
            break


@pytest.mark.parametrize("room", [100, 3000, 12000])
def test_a_full_disk_is_named_and_the_rerun_ends_the_same(whole, room, cli, commands, tmp_path):
    name, expected, _ = whole
    arguments = *commands[name], "--out", tmp_path
    assert status(started(cli, *arguments, room=room, says="cannot be written")) == 2
    assert not finished(name, tmp_path)
    assert cli(*arguments).status == 0
    assert results(name, tmp_path) == expected


def test_two_runs_into_one_folder_leave_it_sound(whole, cli, commands, tmp_path):
    name, expected, _ = whole
    rivals = [started(cli, *commands[name], "--out", tmp_path) for _ in range(2)]
    assert sorted(map(status, rivals)) in ([0, 0], [0, 2])
    assert results(name, tmp_path) == expected


@pytest.mark.parametrize("templates", [[], ["taller.yaml"]])
def test_generation_goes_on_from_its_last_house_and_only_with_its_settings(
    templates, examples, tmp_path, monkeypatch
):
    tried, real = [], generation.try_out

    def try_out(house, *rest):
        tried.append(house.name[-1])
        if tried == ["0", "1"]:
            raise KeyboardInterrupt
        return real(house, *rest)

    def generate(out="cut", **more):
        flags = {"per_house": 4, "splits": (0, 0, 1), "workers": 1, "progress": False}
        files = [examples / "templates" / each for each in templates]
        return mteqa.generate("seed:0..2", tmp_path / out, template=files, **flags, **more)

    monkeypatch.setattr(generation, "try_out", try_out)
    with pytest.raises(KeyboardInterrupt):
        generate()
    with pytest.raises(mteqa.FileError, match="seed was 0 and is now 1"):
        generate(seed=1)
    generate()
    assert tried == ["0", "1", "1", "2"]
    generate("whole")
    assert results("generate", tmp_path / "cut") == results("generate", tmp_path / "whole")


@pytest.mark.filterwarnings("ignore:The test split")
def test_two_runs_build_one_cache_together(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("MTEQA_CACHE", str(tmp_path / "cache"))
    monkeypatch.setitem(benchmarks.SEEDS_OF, "test", "0..1")
    arguments, outs = ("eval", "standard", "--agent=oracle", "--limit=4"), ("a", "b")
    rivals = [started(cli, *arguments, "--out", tmp_path / each) for each in outs]
    assert list(map(status, rivals)) == [0, 0]
    assert results("eval", tmp_path / "a") == results("eval", tmp_path / "b")


ASK = "ask", "Is there a bed?", "--house=seed:7", "--agent=oracle"
EVAL = "eval", Path(__file__).parents[1] / "formats/v1/dataset", "--agent=oracle", "--limit=1"
RUN = Path(__file__).parents[1] / "formats/v1/run"


@pytest.mark.parametrize(
    "arguments",
    [
        (*ASK, "--save", "a.json"),
        (*ASK, "--report", "a.html"),
        (*EVAL, "--csv", "a.csv"),
        (*EVAL, "--report", "a.html"),
        ("compare", RUN, RUN, "--csv", "a.csv"),
        ("house", "seed:7", "--picture", "a.png"),
        ("do", "make coffee", "--house=seed:3", "--agent=oracle", "--save", "a.json"),
        ("cvdn", "play", "--house=seed:7", "--agent=oracle", "--save", "a.json"),
    ],
    ids=lambda each: f"{each[0]} {each[-2]}",
)
def test_no_file_is_replaced_unasked(arguments, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (path := Path(arguments[-1])).write_bytes(b"mine")
    refused = cli(*arguments)
    assert (refused.status, "--overwrite" in refused.err, path.read_bytes()) == (2, True, b"mine")
    assert (cli(*arguments, "--overwrite").status, path.read_bytes() != b"mine") == (0, True)


def test_a_run_writes_its_own_table_again_unless_that_was_edited(cli, tmp_path):
    arguments = *EVAL, "--out", tmp_path / "run", "--csv", tmp_path / "a.csv"
    assert [cli(*arguments).status for _ in range(2)] == [0, 0]
    (tmp_path / "a.csv").write_text("my notes")
    assert cli(*arguments).status == 2


def test_one_file_is_not_written_for_two_things(cli, tmp_path):
    ran = cli(
        "cvdn", "play", "--house=seed:7", f"--out={tmp_path}/a.json", f"--save={tmp_path}/a.json"
    )
    assert (ran.status, "two things" in ran.err) == (2, True)
