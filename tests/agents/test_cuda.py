"""What runs on a GPU should give what it gives on a CPU. Without a GPU, these are skipped."""

import json

import pytest
import torch

import mteqa
from mteqa.tasks.eqa.training.mapper import kind, perceiver_stages
from mteqa.tasks.eqa.training.slots import pretraining

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="this machine has no CUDA")

QUESTION = "Is the bed in the bedroom bigger than the oven in the kitchen?"
STAGES = [
    {"method": method, "rounds": 1, "episodes": 4, "updates": 2}
    for method in ("imitation", "dagger", "reinforce")
]


@pytest.fixture
def train_on_gpu(tmp_path):
    def train(recipe, **options):
        (tmp_path / "recipe.yaml").write_text(json.dumps(recipe))
        out = tmp_path / "out"
        card = mteqa.train(tmp_path / "recipe.yaml", out, device="cuda", progress=False, **options)
        assert card["device"] == "cuda"
        return out

    return train


@pytest.mark.parametrize(
    "agent",
    [
        "mapper",
        "paper",
        "paper-no-controller",
        "paper-cnn-vqa",
        "paper-attention-vqa",
        "paper-sequence-vqa",
    ],
)
def test_a_shipped_agent_answers_as_it_does_on_the_cpu(agent, dataset):
    on_cpu, on_gpu = (
        mteqa.evaluate(dataset, f"{agent}:device={device}", limit=20, workers=1, progress=False)
        for device in ("cpu", "cuda")
    )
    assert on_gpu.summary["failed"] == 0
    assert on_gpu.accuracy == pytest.approx(on_cpu.accuracy, abs=0.11)


def test_workers_share_the_gpu(dataset):
    alone, shared = (
        mteqa.evaluate(dataset, "mapper:device=cuda", limit=20, workers=workers, progress=False)
        for workers in (1, 2)
    )
    assert (shared.summary["failed"], shared.accuracy) == (0, alone.accuracy)


@pytest.mark.parametrize(
    "arguments",
    [
        {"pooling": True},
        {"controller": False},
        {"vqa": "cnn"},
        {"vqa": "attention"},
        {"vqa": "sequence"},
    ],
    ids=str,
)
def test_the_papers_agent_trains_and_resumes(arguments, train_on_gpu, small, flat, monkeypatch):
    monkeypatch.setattr(pretraining, "UPDATES_A_ROUND", 3)
    recipe = {
        "data": str(small),
        "validation": 2,
        "vision": {"rounds": 1, "attention": True},
        "models": [{"model": "paper", "arguments": {"hidden": 8, **arguments}}],
        "stages": STAGES,
    }
    train_on_gpu(recipe, until="imitation")
    out = train_on_gpu(recipe)
    for device in "cpu", "cuda":
        assert mteqa.run(QUESTION, flat, f"{out}:device={device}", spawn="paper").error is None


def test_a_users_network_trains(train_on_gpu, small, flat, examples):
    model = {"model": f"{examples}/training/navigator.py:Navigator", "slots": "nav_room.navigate"}
    out = train_on_gpu({"data": str(small), "validation": 2, "models": [model], "stages": STAGES})
    assert mteqa.run(QUESTION, flat, f"{out}:trust=true,device=cuda").error is None


@pytest.mark.parametrize("design", ["color", "shape"])
def test_the_mapper_trains(design, train_on_gpu, small, flat, monkeypatch):
    monkeypatch.setattr(perceiver_stages, "GROUPING_UPDATES", 50)
    monkeypatch.setattr(perceiver_stages, "NAMING_UPDATES", 4)
    monkeypatch.setattr(kind, "_FEWEST_ANSWERS", 1)
    stages = {"grouping": {"rounds": 2}, "naming": {"rounds": 2}, "calibration": {str(small): 1}}
    out = train_on_gpu({"data": str(small), "mapper": {"design": design, **stages}})
    assert mteqa.run('nav_room("bedroom")', flat, use={"perceive": str(out)}).error is None


def test_elba_trains_and_acts(train_on_gpu):
    out = train_on_gpu({"data": "seed:0..1", "elba": {"rounds": 2, "episodes": 3, "updates": 8}})
    use = "confusion=random:rate=1"
    trace = mteqa.do("make coffee", "seed:3", f"{out}:device=cuda", use=use, max_steps=5)
    assert trace.error is None


def test_an_explorer_trains_and_walks(train_on_gpu):
    out = train_on_gpu({"data": "seed:1..2", "explorer": {"rounds": 1, "steps": 1}})
    assert mteqa.describe("seed:2", f"{out}:device=cuda", steps=30).error is None
