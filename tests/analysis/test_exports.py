"""DataFrames, LaTeX tables, figures, and comparisons of many runs."""

import json
from statistics import fmean, stdev

import pytest

import mteqa

NOISY = {"compare": "oracle:noise=0.4"}
QUIET = {"limit": 18, "progress": False}


@pytest.fixture(scope="module")
def runs(dataset, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    for seed in range(3):
        mteqa.evaluate(dataset, "oracle", NOISY, seed=seed, out=folder / f"noisy{seed}", **QUIET)
    mteqa.evaluate(dataset, "oracle", out=folder / "oracle", **QUIET)
    return sorted(folder.iterdir())


def test_a_dataframe_has_a_row_for_each_episode(dataset):
    run = mteqa.evaluate(dataset, "oracle", NOISY, **QUIET)
    frame = run.to_dataframe()
    assert (len(frame), frame["score"].mean()) == (18, pytest.approx(run.forced_accuracy))
    assert set(frame["type"]) == set(run.summary["by_type"])


def test_seeds_are_one_group_with_students_interval(cli, runs):
    noisy, oracle = cli("compare", *runs, "--json").json["groups"]
    scores = [json.loads((each / "summary.json").read_text())["score"] for each in runs[:3]]
    margin = 4.3027 * stdev(scores) / 3**0.5
    assert (noisy["seeds"], oracle["seeds"], oracle["mean"]) == (3, 1, 1)
    assert noisy["interval"] == pytest.approx(
        [fmean(scores) - margin, fmean(scores) + margin], 1e-4
    )


def test_labels_group_runs_by_hand(runs):
    groups = mteqa.compare(f"mine={runs[0]}", f"mine={runs[3]}", runs[1])["groups"]
    assert [(each["name"], each["seeds"]) for each in groups] == [
        ("mine", 2),
        ("oracle --use compare=oracle:noise=0.4", 1),
    ]


@pytest.mark.parametrize("command", ["eval", "diagnose", "compare"])
def test_each_command_writes_a_table_and_a_figure(cli, dataset, runs, command, tmp_path):
    inputs = runs if command == "compare" else [dataset, "--agent=oracle:noise=0.3", "--limit=6"]
    files = "--latex", tmp_path / "t.tex", "--figure", tmp_path / "f.pdf"
    assert cli(command, *inputs, *files).status == 0
    rows = [each for each in (tmp_path / "t.tex").read_text().splitlines() if each.endswith("\\\\")]
    assert (len(rows) > 2, len({each.count(" & ") for each in rows})) == (True, 1)
    figure = (tmp_path / "f.pdf").read_bytes()
    assert (figure.startswith(b"%PDF"), b"/Subtype /Image" in figure) == (True, False)
    assert "exists already" in cli(command, *inputs, *files).err


def test_users_text_stays_text(runs, tmp_path):
    label = r"[1] \input{x} 5% $\bad$ a_b"
    mteqa.compare(
        f"{label}={runs[0]}", runs[3], latex=tmp_path / "t.tex", figure=tmp_path / "f.svg"
    )
    escaped = r"{[}1{]} \textbackslash{}input\{x\} 5\% \$\textbackslash{}bad\$ a\_b &"
    assert escaped in (tmp_path / "t.tex").read_text()
    assert label in (tmp_path / "f.svg").read_text()
