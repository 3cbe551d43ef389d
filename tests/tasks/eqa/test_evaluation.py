import json
import shutil
import subprocess
import sys
from collections import Counter

import pytest

import mteqa
from mteqa.files.locks import locked
from mteqa.tasks.eqa.metrics import calibration_error

NOISY = {"select": "oracle:noise=0.2", "nav_room.navigate": "random-walk"}


def evaluate(data, agent="oracle", *arguments, **options):
    return mteqa.evaluate(data, agent, *arguments, progress=False, **options)


def totals(summary):
    return {key: value for key, value in summary.items() if key not in ("seconds", "resumed")}


@pytest.mark.parametrize("spawn", ["paper", "random"])
def test_the_oracle_is_perfect_under_both_protocols(dataset, spawn):
    summary = evaluate(dataset, spawn=spawn).summary
    for key in "accuracy", "forced_accuracy", "stop_object", "stop_room", "r_T", "spl":
        assert summary[key] == 1, key
    assert summary["h_T"] > 0.99
    assert summary["d_delta"] > 0
    assert sum(each["n"] for each in summary["by_difficulty"].values()) == summary["n"] > 80


def test_aimless_navigators_do_worse_and_unknown_counts_half_when_forced(dataset):
    for agent in "random-walk", "forward-only":
        summary = evaluate(dataset, agent, limit=30).summary
        assert summary["accuracy"] < 0.6
        assert summary["r_T"] < 0.9
        half = summary["abstained"] / 2 / 30
        assert summary["forced_accuracy"] == pytest.approx(summary["accuracy"] + half)


def test_totals_depend_neither_on_batch_size_nor_on_workers(dataset):
    runs = [
        totals(evaluate(dataset, use=NOISY, limit=20, **options).summary)
        for options in ({}, {"batch": 1}, {"workers": 2, "batch": 3})
    ]
    assert runs[0] == runs[1] == runs[2]
    assert 0 < runs[0]["accuracy"] < 1


def test_a_limit_samples_across_types_and_houses(dataset):
    def chosen(limit, seed=0):
        return list(evaluate(dataset, "always-no", limit=limit, seed=seed).episodes())

    assert len({each["type"] for each in chosen(6)}) == 6
    assert len({each["house"] for each in chosen(24)}) >= 9
    assert all(each in chosen(24) for each in chosen(6))
    assert chosen(6) != chosen(6, seed=1)


def test_a_binding_must_match_some_program_and_says_how_many(dataset):
    scored = evaluate(dataset, use="equal_color=oracle:noise=1", limit=18)
    colours = sum("color" in each["type"] for each in scored.episodes())
    assert scored.summary["bindings"] == {"equal_color=oracle:noise=1": colours}
    assert scored.accuracy == pytest.approx(1 - colours / 18)
    with pytest.raises(mteqa.BindingError, match="nothing in any program"):
        evaluate(dataset, use="unicorn=oracle")


def test_a_failing_module_fails_its_episodes_and_not_the_run(dataset):
    summary = evaluate(dataset, use={"equal_color": lambda call: 1 / 0}, limit=18).summary
    assert 0 < summary["failed"] == sum(summary["errors"].values()) < 18
    assert summary["forced_accuracy"] == pytest.approx(1 - summary["failed"] / 18)


def test_a_killed_run_resumes_and_gives_the_same_totals(dataset, tmp_path):
    (tmp_path / "fatal.py").write_text(
        "import os, pathlib, signal\n"
        "calls = 0\n"
        "def compare(call):\n"
        "    global calls\n"
        "    calls += 1\n"
        "    if calls == 9 and 'DIE' in os.environ:\n"
        "        os.kill(os.getpid(), signal.SIGKILL)\n"
        "    return call.rng.random() < 0.5\n"
    )
    use, out = f"compare={tmp_path}/fatal.py:compare", tmp_path / "run"
    command = [
        sys.executable,
        "-m",
        "mteqa",
        "eval",
        dataset,
        "--agent=oracle",
        "--use",
        use,
        "--limit",
        "30",
    ]
    killed = subprocess.run(["env", "DIE=1", *command, "--batch", "2", "--out", out])
    assert killed.returncode == -9
    assert not (out / "summary.json").exists()
    with (out / "episodes.jsonl").open("a") as stream:
        stream.write('{"id": "test-000')
    resumed = evaluate(dataset, use=use, limit=30, out=out).summary
    assert 0 < resumed["resumed"] < 30
    assert totals(resumed) == totals(evaluate(dataset, use=use, limit=30).summary)
    lines = (out / "episodes.jsonl").read_text().splitlines()
    assert list(Counter(json.loads(line)["id"] for line in lines).values()) == [1] * 30
    assert json.loads((out / "summary.json").read_text()) == resumed

    (tmp_path / "fatal.py").write_text("def compare(call):\n    return True\n")
    with pytest.raises(mteqa.FileError, match="other settings: use was"):
        evaluate(dataset, use=use, limit=30, out=out)


def test_a_run_is_neither_mixed_with_another_nor_overwritten_unasked(dataset, tmp_path):
    out = tmp_path / "run"
    evaluate(dataset, "random", out=out)
    moved = shutil.copytree(dataset, tmp_path / "moved")
    assert evaluate(moved, "random", out=out).summary["resumed"] > 0
    with pytest.raises(mteqa.FileError, match="seed was 0 and is now 1"):
        evaluate(dataset, "random", out=out, seed=1)
    with locked(out, wait=False), pytest.raises(mteqa.FileError, match="Another run"):
        evaluate(dataset, "random", out=out)
    assert evaluate(dataset, "random", out=out, seed=1, overwrite=True).summary["resumed"] == 0


@pytest.mark.parametrize("changed", ["weights.txt", "part.py"])
def test_a_run_is_not_resumed_with_other_weights_or_imported_code(dataset, tmp_path, changed):
    (tmp_path / "mine.py").write_text("def judge(call, weights):\n    import part\n    return True")
    for name in "weights.txt", "part.py":
        (tmp_path / name).write_text("1")
    use = f"compare={tmp_path}/mine.py:judge,weights={tmp_path}/weights.txt"
    evaluate(dataset, use=use, limit=2, out=tmp_path / "run")
    (tmp_path / changed).write_text("2")
    with pytest.raises(mteqa.FileError, match="other settings"):
        evaluate(dataset, use=use, limit=2, out=tmp_path / "run")


def test_resuming_with_a_live_object_warns(dataset, tmp_path):
    evaluate(dataset, use={"compare": lambda call: True}, limit=2, out=tmp_path)
    with pytest.warns(UserWarning, match="overwrite=True"):
        evaluate(dataset, use={"compare": lambda call: False}, limit=2, out=tmp_path)


def test_a_binding_that_is_outranked_or_outside_the_sample_touches_nothing(dataset):
    use = ["nav_room=oracle", "nav_object=oracle", "navigate=random-walk"]
    touched = evaluate(dataset, use=[*use, "equal_color=oracle", "compare=oracle"], limit=1)
    counts = touched.summary["bindings"]
    assert counts["navigate=random-walk"] == 0
    assert counts["equal_color=oracle"] + counts["compare=oracle"] == 1


def test_calibration_error_worked_by_hand():
    answers = [(0.9, True)] * 3 + [(0.9, False)] + [(0.55, True)] * 4
    assert calibration_error(answers) == pytest.approx((0.15 + 0.45) / 2)
    assert calibration_error([(1.0, True)]) == 0
