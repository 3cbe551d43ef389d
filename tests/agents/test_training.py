import json
import shutil

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import mteqa
from mteqa.files.tensors import read_tensors
from mteqa.tasks.eqa.training.slots import pretraining
from mteqa.training.api import open_recipe
from mteqa.training.recipes import BUILT_IN

QUESTION = "Is the bed in the bedroom bigger than the oven in the kitchen?"
NETWORKS = """
import torch
from torch import nn

class Walk(nn.Module):
    sensors, resolution = ["depth"], 4
    def __init__(self, width=3):
        super().__init__()
        self.layer = nn.Linear(16, width)
    def forward(self, inputs):
        return self.layer(inputs["depth"].flatten(1))

class Paint(nn.Module):
    sensors, resolution = ["rgb"], 4
    def __init__(self):
        super().__init__()
        self.layer = nn.Linear(48, 12)
    def forward(self, inputs):
        read = self.layer(inputs["rgb"].flatten(1))
        return {"color": read[:, :11], "size": read[:, 11]}

class Judge(nn.Module):
    def __init__(self):
        super().__init__()
        self.gain = nn.Parameter(torch.zeros(3))
    def forward(self, inputs):
        amounts = inputs["readings"][..., 11]
        return self.gain[inputs["kind"]] * (amounts[:, -2] - amounts[:, -1])
"""
WALK = "{model: nets.py:Walk, slots: nav_object.navigate}"
STAGE = "{method: imitation, rounds: 1, episodes: 4, updates: 2}"


@pytest.fixture
def recipe(small, tmp_path):
    (tmp_path / "nets.py").write_text(NETWORKS)

    def write(models=WALK, stages=STAGE, more=""):
        text = f"data: {small}\nvalidation: 2\nmodels: [{models}]\nstages: [{stages}]\n{more}"
        (tmp_path / "recipe.yaml").write_text(text)
        return tmp_path / "recipe.yaml"

    return write


def train(recipe, out, **options):
    return mteqa.train(recipe, out, progress=False, **options)


def weights(path):
    return read_tensors(path, "mteqa-agent", 1)[0]


def test_the_papers_agent_trains_through_every_stage(recipe, flat, tmp_path, monkeypatch):
    monkeypatch.setattr(pretraining, "UPDATES_A_ROUND", 3)
    methods = ("imitation", "dagger", "reinforce")
    stages = ", ".join(STAGE.replace("imitation", each) for each in methods)
    path = recipe(
        "{model: paper, arguments: {hidden: 8, caution: [3, 3]}}", stages, "vision: {rounds: 1}"
    )
    card, out = train(path, tmp_path / "out"), tmp_path / "out"
    assert [each["name"] for each in card["stages"]] == ["vision", *methods]
    assert card == json.loads((out / "card.json").read_text())
    board = EventAccumulator(str(out / "tensorboard")).Reload().Tags()["scalars"]
    assert {"vision/depth", "dagger/compare", "reinforce/nav_room.reinforce"} <= set(board)

    before, after = weights(out / "dagger.safetensors"), weights(out / "agent.safetensors")
    changed = {name.split(".")[1] for name in before if not before[name].equal(after[name])}
    assert changed == {"navigate"}
    trace = mteqa.run(QUESTION, flat, out, spawn="paper")
    assert (trace.error, trace.privileged) == (None, ())
    assert mteqa.run(QUESTION, flat, "oracle", use=f"query={out}").modules[2] == {"query": str(out)}


def test_a_users_network_trains_in_any_slot(recipe, flat, tmp_path):
    models = (
        f"{WALK}, {{model: nets.py:Walk, slots: nav_room.select, arguments: {{width: 1}}}},"
        "{model: nets.py:Paint, slots: query}, {model: nets.py:Judge, slots: compare}"
    )
    stages = ", ".join(STAGE.replace("imitation", each) for each in ("dagger", "reinforce"))
    train(recipe(models, stages), tmp_path / "out")
    trace = mteqa.run(QUESTION, flat, f"{tmp_path}/out:trust=true", spawn="paper")
    assert trace.error is None
    assert trace.privileged == ("nav_object.select", "nav_room.navigate")


def test_the_example_navigator_trains_and_binds_to_one_instruction(
    recipe, examples, flat, tmp_path
):
    model = f"{{model: '{examples}/training/navigator.py:Navigator', slots: nav_room.navigate}}"
    stages = ", ".join(STAGE.replace("imitation", each) for each in ("dagger", "reinforce"))
    train(recipe(model, stages), tmp_path / "out")
    own = f"{tmp_path}/out:trust=true"
    trace = mteqa.run(QUESTION, flat, "oracle", use=f"3.navigate={own}", spawn="paper")
    assert trace.error is None
    assert [each.get("navigate") for each in trace.modules][::3] == [
        "oracle",
        own,
        None,
    ]


def test_a_comparator_learns_from_the_frozen_slots_readings(recipe, small, tmp_path):
    stage = "{method: imitation, rounds: 1, episodes: 12, updates: 20, learning_rate: 0.1}"
    train(recipe("{model: nets.py:Judge, slots: compare}", stage), tmp_path / "out")
    assert mteqa.evaluate(small, f"{tmp_path}/out:trust=true", progress=False).accuracy == 1


def test_weights_run_no_python_unless_they_are_trusted(recipe, flat, cli, tmp_path):
    ran = cli("train", recipe(), "--out", tmp_path / "walk")
    assert f"{tmp_path}/walk:trust=true" in ran.out
    over = f"others: {tmp_path}/walk:trust=true"
    train(recipe("{model: paper, slots: compare}", more=over), tmp_path / "over")
    (tmp_path / "nets.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\n{NETWORKS}")
    for name in "walk", "over":
        with pytest.raises(mteqa.BindingError, match=f"nets.py.*write {tmp_path}/{name}:trust"):
            mteqa.load_agent(tmp_path / name)
    assert not (tmp_path / "ran").exists()
    mteqa.load_agent(f"{tmp_path}/over:trust=true")
    assert (tmp_path / "ran").exists()


def test_a_run_that_was_cut_short_is_not_an_agent(tmp_path):
    (tmp_path / "checkpoints").mkdir()
    with pytest.raises(mteqa.FileError, match="cut short"):
        mteqa.load_agent(tmp_path)


def test_other_settings_are_refused_but_a_later_stage_may_be_added(recipe, tmp_path):
    out = tmp_path / "out"
    first = train(recipe(), out)
    with pytest.raises(mteqa.FileError, match="other settings: seed"):
        train(recipe(), out, seed=1)
    longer = train(recipe(stages=f"{STAGE}, {STAGE.replace('imitation', 'dagger')}"), out)
    assert longer["stages"][0] == first["stages"][0]
    assert train(recipe(), out, seed=1, overwrite=True)["seed"] == 1


def test_the_checkpoint_that_is_best_on_validation_is_kept(recipe, tmp_path, monkeypatch):
    scores, seen = iter([0.5, 0.9, 0.7]), []

    def validate(trainer, spawn):
        seen.append(trainer._models[0].layer.bias.detach().clone())
        return {"forced_accuracy": next(scores)}

    monkeypatch.setattr("mteqa.tasks.eqa.training.slots.stages.SlotTrainer.validate", validate)
    stage = STAGE.replace("rounds: 1", "rounds: 3, validate_every: 1")
    assert train(recipe(stages=stage), tmp_path / "out")["stages"][0]["best_round"] == 2
    kept = weights(tmp_path / "out" / "agent.safetensors")["0.layer.bias"]
    assert [kept.equal(each) for each in seen] == [False, True, False]


def test_weights_that_are_cut_off_or_no_longer_fit_are_refused(recipe, tmp_path):
    train(recipe(), tmp_path / "out")
    moved = f"{shutil.move(tmp_path / 'out', tmp_path / 'deep' / 'down')}:trust=true"
    mteqa.load_agent(moved)
    (tmp_path / "nets.py").write_text(NETWORKS.replace("Linear(16", "Linear(25"))
    with pytest.raises(mteqa.BindingError, match="does not fit its model"):
        mteqa.load_agent(moved)
    path = tmp_path / "deep" / "down" / "agent.safetensors"
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(mteqa.FileError, match="cut off"):
        mteqa.load_agent(moved)


@pytest.mark.parametrize(
    ("change", "says"),
    [
        ({"models": WALK.replace("navigate", "navigat")}, 'Did you mean "nav_object.navigate"?'),
        ({"models": WALK.replace("Walk", "Wlak")}, 'Did you mean "Walk"?'),
        ({"models": WALK.replace("}", ", arguments: {widht: 3}}")}, 'Did you mean "width"?'),
        ({"models": f"{WALK}, {WALK}"}, "two models fill"),
        ({"models": ""}, '"models" is missing'),
        ({"stages": STAGE.replace("imitation", "dager")}, 'Did you mean "dagger"?'),
        ({"stages": STAGE.replace("rounds: 1", "rounds: 0")}, "at least 1"),
        ({"stages": f"{STAGE}, {STAGE}"}, "Give each a name"),
        ({"more": "sede: 3"}, 'Did you mean "seed"?'),
    ],
)
def test_a_bad_recipe_is_refused_with_the_fix(recipe, cli, tmp_path, change, says):
    ran = cli("train", recipe(**change), "--out", tmp_path / "out")
    assert ran.status == 2
    assert says in ran.err


def test_a_network_with_the_wrong_number_of_outputs_is_told_so(recipe, tmp_path):
    with pytest.raises(mteqa.MteqaError, match=r"4\), where a tensor of \(\d+, 3\)"):
        train(recipe(WALK.replace("}", ", arguments: {width: 4}}")), tmp_path / "out")


@pytest.mark.skipif(torch.cuda.is_available(), reason="this machine has CUDA")
def test_cuda_without_a_gpu_is_refused(recipe, tmp_path):
    with pytest.raises(mteqa.InputError, match="no CUDA device"):
        train(recipe(), tmp_path / "out", device="cuda")


def test_every_recipe_that_is_shipped_reads(examples):
    for path in [*BUILT_IN.values(), examples / "training" / "navigator.yaml"]:
        _, _, recipe = open_recipe(path)
        assert any(getattr(recipe, each, None) for each in ("stages", "calibration", "rounds"))


def test_demonstrations_replay_to_their_own_odometry(small):
    sensors = ["rgb", "odometry"]
    shown = mteqa.demonstrations(small, "nav_object.select", sensors=sensors, resolution=(12, 8))
    batch = next(iter(torch.utils.data.DataLoader(shown, batch_size=len(shown))))
    assert batch["rgb"].shape == (len(shown), 3, 8, 12)
    assert 0.2 < batch["rgb"].mean() < 0.8
    going = batch["action"][:-1] >= 0
    assert going.equal(batch["leg"].diff() == 0)
    turned = (batch["odometry"][:, 2].diff() % 360)[going]
    assert turned.equal(torch.tensor([0.0, 30, 330])[batch["action"][:-1][going]])
    assert batch["last_action"][1:][going].equal(batch["action"][:-1][going] + 1)
    assert (batch["select"][batch["action"] < 0] == 1).all()
    assert (batch["select"] == 0).float().mean() > 0.5
    assert len(mteqa.demonstrations(small, "nav_object.navigate")) == going.sum()
    with pytest.raises(mteqa.BindingError, match="not a slot of a search"):
        mteqa.demonstrations(small, "query")
