import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch

import mteqa
from mteqa.files.tensors import read_tensors

DYING = """
import os, signal
from pathlib import Path

def navigate(call):
    '''The first process to get here is killed.'''
    mark = Path(__file__).with_name("died")
    if os.getpid() != {parent} and not mark.exists():
        mark.touch()
        os.kill(os.getpid(), signal.SIGKILL)
    return call.rng.choice(["forward", "left", "stop"])
"""


def lines(run):
    return [json.loads(each) for each in run.lines]


def test_a_cluster_generates_the_same_bytes(cluster, tmp_path):
    for name, flags in ("one", {"workers": 1}), ("ray", {"ray": cluster}):
        mteqa.generate("seed:0..3", tmp_path / name, per_house=6, progress=False, **flags)
    for name in "questions.jsonl", "houses.jsonl.gz":
        assert (tmp_path / "one" / name).read_bytes() == (tmp_path / "ray" / name).read_bytes()


def test_both_nodes_work_and_give_what_one_process_does(cluster, dataset, tmp_path):
    def query(call):
        import ray

        (tmp_path / ray.get_runtime_context().get_node_id()).touch()
        return mteqa.Unknown("it only marks its node")

    mteqa.evaluate(dataset, "oracle", {"query": query}, ray=cluster, batch=2, progress=False)
    assert len(list(tmp_path.iterdir())) == 2
    for function, agent, limit in (mteqa.evaluate, "mapper", 4), (mteqa.diagnose, "random-walk", 4):
        one, many = (
            function(dataset, agent, limit=limit, batch=1, ray=each, progress=False)
            for each in (None, cluster)
        )
        assert lines(one) == lines(many)


@pytest.mark.parametrize("kind", ["workers", "ray"])
def test_a_worker_that_is_killed_loses_nothing_and_repeats_nothing(
    kind, request, dataset, tmp_path
):
    (tmp_path / "dying.py").write_text(DYING.format(parent=os.getpid()))
    flags = {"use": [f"navigate={tmp_path}/dying.py:navigate"], "limit": 24, "progress": False}
    among = {"workers": 2} if kind == "workers" else {"ray": request.getfixturevalue("cluster")}
    with pytest.warns(UserWarning, match="A worker was"):
        many = mteqa.evaluate(dataset, "oracle", batch=2, out=tmp_path / "run", **flags, **among)
    assert (tmp_path / "died").exists()
    assert lines(many) == lines(mteqa.evaluate(dataset, "oracle", **flags))
    assert len((tmp_path / "run" / "episodes.jsonl").read_text().splitlines()) == 24


def test_a_module_that_crashes_a_node_s_worker_fails_its_own_episode_only(cluster, dataset):
    sound = lines(mteqa.evaluate(dataset, "oracle", limit=6, progress=False))
    [fatal] = [each for each in sound if each["type"] == "room_size_compare"]

    def compare(call):
        if "Area" in str(call.signature):
            os.kill(os.getpid(), signal.SIGSEGV)
        return True

    with pytest.warns(UserWarning, match="A worker was lost"):
        run = mteqa.evaluate(
            dataset, "oracle", {"compare": compare}, limit=6, ray=cluster, progress=False
        )
    [failed] = [each for each in lines(run) if each["failed"]]
    assert (run.n, failed["id"], "SIGSEGV" in failed["reason"]) == (6, fatal["id"], True)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def test_an_address_with_no_cluster_is_refused(dataset):
    command = [sys.executable, "-m", "mteqa", "eval", dataset, "--agent", "oracle"]
    ran = subprocess.run(
        [*command, "--ray", f"127.0.0.1:{free_port()}"], capture_output=True, text=True
    )
    assert (ran.returncode, "no Ray cluster" in ran.stderr) == (2, True), ran.stderr


def torchrun(*arguments):
    launch = f"--nproc-per-node 2 --master-addr 127.0.0.1 --master-port {free_port()}"
    command = [sys.executable, "-m", "torch.distributed.run", *launch.split(), *map(str, arguments)]
    loopback = os.environ | {"GLOO_SOCKET_IFNAME": "lo"}
    ran = subprocess.run(command, env=loopback, capture_output=True, text=True, timeout=300)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


RANKS = """
import os, sys, torch
from pathlib import Path
from mteqa import Recipe
from mteqa.training.run import TrainingRun, follow
from mteqa.training.loop import Stage

out, rank = Path(sys.argv[1]), int(os.environ["RANK"])

def learn(run):
    model = torch.nn.ParameterList([torch.full((1,), 5.0 * rank), torch.zeros(1)])
    def round_(number, rng):
        (out.parent / f"draw{rank}").write_text(str(rng.random()))
        return ({"loss": (model[0] - (1, 3)[rank]).square().sum()} for _ in range(100))
    run.fit(model, Stage("only", 2, 100, 0.1, round_))
    (out.parent / f"weight{rank}").write_text(str(model[0].item()))

follow(TrainingRun(Recipe(), out, torch.device("cpu"), None), learn, [], False)
"""


def test_two_ranks_draw_apart_and_average_their_gradients(tmp_path):
    (tmp_path / "ranks.py").write_text(RANKS)
    for _ in "trained", "resumed":
        torchrun(tmp_path / "ranks.py", tmp_path / "run")
        first, second = (float((tmp_path / f"weight{at}").read_text()) for at in (0, 1))
        assert first == second == pytest.approx(2, abs=0.05)
    assert (tmp_path / "draw0").read_text() != (tmp_path / "draw1").read_text()
    assert len((tmp_path / "run" / "log.jsonl").read_text().splitlines()) == 2


def test_a_recipe_trains_under_torchrun(examples, small, cli, tmp_path):
    recipe = tmp_path / "recipe.yaml"
    model = f"{{model: '{examples}/training/navigator.py:Navigator', slots: [nav_room.navigate]}}"
    stage = "{method: imitation, rounds: 1, episodes: 4, updates: 2, batch: 2}"
    recipe.write_text(f"data: {small}\nvalidation: 2\nmodels: [{model}]\nstages: [{stage}]")
    card = json.loads(torchrun("-m", "mteqa", "train", recipe, "--out", tmp_path / "run", "--json"))
    weights = read_tensors(tmp_path / "run" / "agent.safetensors", "mteqa-agent", 1)[0]
    assert (card["ranks"], all(torch.isfinite(each).all() for each in weights.values())) == (
        2,
        True,
    )
    alone = cli("train", recipe, "--out", tmp_path / "run")
    assert (alone.status, "other settings: ranks" in alone.err) == (2, True)
    assert Path(tmp_path / "run" / "card.json").exists()
