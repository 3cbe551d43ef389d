import base64

import numpy as np
import pytest
import torch

import mteqa
from mteqa.executor.dialog import Dialog
from mteqa.tasks.dialog.modules.seq2seq import ACTIONS, tokens_of
from mteqa.tasks.dialog.records import read_instances
from mteqa.tasks.dialog.training import Seq2SeqRecipe, Tables
from mteqa.worlds.simulators.graphs.scans import Scans
from mteqa.worlds.simulators.graphs.simulator import Entry, GraphSimulator, Quest

SMALL = "--hidden 24 --embedding 8 --batch 12 --dropout 0 --learning-rate 0.02 --supervision oracle"


@pytest.mark.parametrize(
    ("history", "tokens"),
    [
        ("none", ""),
        ("target", "<target> sink"),
        ("answer", "<oracle> ! left <target> sink"),
        ("exchange", "<navigator> now <oracle> ! left <target> sink"),
        ("all", "<navigator> hi <oracle> up go <navigator> now <oracle> ! left <target> sink"),
    ],
)
def test_each_ablation_reads_its_part_of_the_dialog(history, tokens):
    dialog = Dialog("sink").saying("navigator", "Hi").saying("oracle", "go up")
    dialog = dialog.saying("navigator", "now").saying("oracle", "Left!")
    assert tokens_of(dialog, history) == [*tokens.split(), "<end>"]


def test_the_teacher_walks_the_tables_as_the_simulator_does(data):
    scans = Scans(data / "ndh" / "connectivity")
    instances = read_instances(data / "ndh" / "val_seen.json", scans)[:40]
    tables, simulator = Tables(instances, scans, Seq2SeqRecipe()), GraphSimulator(scans)
    nodes, views = (np.array([tables.start(e)[at] for e in instances]) for at in (0, 1))
    first, onward = tables.routes(instances)
    quests = [Quest(scans.graph(each.scan)) for each in instances]
    states = simulator.reset(quests, list(map(Entry, (e.start for e in instances), views.tolist())))
    for _ in range(150):
        actions = tables.teacher(nodes, views, onward[range(len(nodes)), nodes - first])
        nodes, views = tables.step(nodes, views, actions)
        for at in np.flatnonzero(actions != len(ACTIONS) - 1):
            [states[at]] = simulator.step([states[at]], [ACTIONS[actions[at]]])
    ends = [each.pose.viewpoint for each in states]
    assert [q.graph.ids[at] for q, at in zip(quests, nodes - first, strict=True)] == ends
    assert sum(e.path("mixed")[-1] == end for e, end in zip(instances, ends, strict=True)) >= 38


@pytest.fixture
def train(cli, graphs, instance, written):
    ways = [("left", "w1"), ("right", "e1")] * 5
    entries = [instance(at, e, "b", "c", end, game_idx=at) for at, (e, end) in enumerate(ways)]
    file = written(entries)

    def run(out, *flags):
        data = "--episodes", file, "--graphs", graphs
        ran = cli("ndh", "train", *data, "--out", out, *SMALL.split(), *flags)
        assert ran.status == 0, ran.err
        return file

    return run


def test_it_learns_left_from_right_only_if_it_reads_the_answer(train, graphs, tmp_path):
    progress = {}
    for history in "answer", "target":
        file = train(tmp_path / history, "--history", history, "--iterations", 200)
        summary = mteqa.run_ndh(file, tmp_path / history, graphs=graphs, progress=False)
        progress[history] = summary["goal_progress"]
    assert (progress["answer"], summary["privileged"]) == (pytest.approx((4 + 4.5) / 2), [])
    assert progress["target"] < 2.3


def test_a_model_of_features_and_past_views_needs_its_features(train, graphs, tmp_path):
    vectors = base64.b64encode(np.ones((36, 5), "<f4").tobytes()).decode()
    lines = (f"hall\t{e}\t640\t480\t60\t{vectors}\n" for e in Scans(graphs).graph("hall").ids)
    (features := tmp_path / "f.tsv").write_text("".join(lines))
    file = train(tmp_path / "m", "--features", features, "--nav-history", "--iterations", 2)
    summary = mteqa.run_ndh(file, tmp_path / "m", graphs=graphs, features=features)
    assert (summary["n"], summary["failed"]) == (10, 0)
    with pytest.raises(mteqa.InputError, match="--features"):
        mteqa.run_ndh(file, tmp_path / "m", graphs=graphs)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="this machine has no CUDA")
def test_it_learns_on_a_gpu_too(train, graphs, tmp_path):
    file = train(tmp_path / "m", "--history", "answer", "--iterations", 200, "--device", "cuda")
    for device in "cpu", "cuda":
        summary = mteqa.run_ndh(file, f"{tmp_path}/m:device={device}", graphs=graphs)
        assert summary["goal_progress"] == pytest.approx((4 + 4.5) / 2)
