"""Each network can fit a tiny set, and is given in use what it was given in training."""

from random import Random

import pytest
import torch

import mteqa
from mteqa.modules.learned.family import SLOTS, Learned
from mteqa.modules.learned.networks import Network, padded
from mteqa.modules.paper.model import PaperModel
from mteqa.modules.paper.percepts import Percepts
from mteqa.modules.paper.vision import rightward
from mteqa.tasks.eqa.dataset import read_dataset
from mteqa.tasks.eqa.training.slots import pretraining
from mteqa.tasks.eqa.training.slots.experience import encoded, lesson_from, walk
from mteqa.tasks.eqa.training.slots.frames import draw_frames, untrained_vision
from mteqa.tasks.eqa.training.slots.losses import SlotLosses
from mteqa.tasks.eqa.training.training_data import TrainingData
from mteqa.worlds.rendering.mesh import FIRST_OBJECT
from mteqa.worlds.simulators.builtin import BuiltinSimulator

WEIGHED = {"navigate": 1, "select": 2, "query": 1, "compare": 1}


@pytest.fixture(scope="module")
def senses(grounds):
    """A CNN that has been shown one batch a few times, so that its features tell frames apart."""
    torch.manual_seed(0)
    house = grounds.house(grounds.house_names[0])
    vision = untrained_vision([house], attention=True)
    batch = draw_frames(house, grounds.simulator, vision, 16, Random(0))
    fit(vision, lambda: pretraining.losses_on(vision, batch), 20, 1e-3)
    return Percepts(vision)


@pytest.fixture(scope="module")
def grounds(small):
    return TrainingData(read_dataset(small), "train")


@pytest.fixture(scope="module")
def lessons(grounds):
    return list(walk(grounds, 8, lambda: mteqa.load_agent("oracle"), "paper", Random(0)))


def networks_of(model):
    return {slot: Network.of(model, slot) for slot in SLOTS}


def fit(model, losses, updates, rate=1e-2):
    """The first and the last losses."""
    optimiser, history = torch.optim.Adam(model.parameters(), rate), []
    for _ in range(updates):
        history.append(losses())
        optimiser.zero_grad()
        sum(history[-1].values()).backward()
        optimiser.step()
    return ({name: each.item() for name, each in history[at].items()} for at in (0, -1))


def test_the_cnn_fits_a_few_frames(flat):
    torch.manual_seed(0)
    vision = untrained_vision([flat], attention=True)
    batch = draw_frames(flat, BuiltinSimulator(), vision, 4, Random(0))
    first, last = fit(vision, lambda: pretraining.losses_on(vision, batch), 60, 3e-3)
    for name in "reconstruction", "segmentation", "depth", "color", "size":
        assert last[name] < first[name] / 2, name


def test_a_cells_labels_lead_to_the_middle_of_its_object(flat):
    """Whichever cells of a frame show one object, they all point to the same place."""
    vision = untrained_vision([flat], attention=True)
    labels = draw_frames(flat, BuiltinSimulator(), vision, 60, Random(0))
    depth, checked = labels["log_depth"].exp(), 0
    centers = torch.stack([depth * rightward(60), -depth], dim=2) + labels["to_center"]
    bed = labels["segment"] == FIRST_OBJECT + vision.categories.index("bed")
    for frame in (at for at in range(60) if bed[at].sum() > 5):
        assert centers[frame, bed[frame]].std(dim=0).max() < 1e-3
        assert vision.rooms[labels["room"][frame, bed[frame]].mode().values] == "bedroom"
        checked += 1
    assert checked


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"pooling": True, "controller": False},
        {"vqa": "cnn"},
        {"vqa": "attention"},
        {"vqa": "sequence"},
    ],
    ids=str,
)
def test_each_of_the_papers_networks_fits_a_few_episodes(senses, grounds, lessons, arguments):
    torch.manual_seed(0)
    model, rng = PaperModel(senses, hidden=32, **arguments), Random(0)
    weights = WEIGHED | ({"navigate": 0, "select": 0} if "vqa" in arguments else {})
    tutor = SlotLosses(networks_of(model), grounds.simulator, weights)
    first, last = fit(model, lambda: tutor.imitation(lessons, rng), 140)
    fitted = [name for name in first if name.endswith(("navigate", "select", "compare"))]
    assert len(fitted) == (1 if "vqa" in arguments else 5)
    for name in fitted:
        assert last[name] < first[name] / 3, name
    if arguments.get("vqa", "cnn") == "cnn":
        assert last["nav_object.color"] < first["nav_object.color"]
        assert last["nav_object.size"] < first["nav_object.size"]


def test_the_reading_heads_do_not_train_the_controller(senses, grounds, lessons):
    model = PaperModel(senses, hidden=8)
    weights = dict.fromkeys(WEIGHED, 0) | {"query": 1}
    losses = SlotLosses(networks_of(model), grounds.simulator, weights).imitation(
        lessons, Random(0)
    )
    sum(losses.values()).backward()
    assert model.query.objects.read[0].weight.grad.any()
    assert all(each.grad is None for each in model.select.parameters())


def test_select_scores_in_use_are_those_of_training(senses, flat):
    torch.manual_seed(0)
    model, simulator = PaperModel(senses, hidden=16).eval(), BuiltinSimulator()
    model.select[1].classify.bias.data -= 2
    use = {"select": Learned(networks_of(model), "mine")}
    trace = mteqa.run('nav_object("oven")', flat, "oracle", use=use)
    [leg] = lesson_from(trace, simulator).legs
    batch = padded(encoded([leg], senses, simulator), leg.op)
    together = Network.of(model, "nav_object.select").unroll(batch, 1).sigmoid()[:, 0]
    assert len(together) > 10
    assert [score for _, score in trace.records[0].scores] == pytest.approx(
        together.tolist(), abs=1e-3
    )


def test_reinforce_makes_the_rewarded_action_likelier(flat):
    """Two steps from the kitchen, facing it: only forward earns anything."""

    class Coin(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.logits = torch.nn.Parameter(torch.zeros(3))

        def forward(self, inputs):
            return self.logits.expand(len(inputs["last_action"]), 3)

    coin, simulator = Coin(), BuiltinSimulator()
    networks = {"nav_room.navigate": Network.of(coin, "nav_room.navigate")}
    use = {"navigate": Learned(networks, "coin"), "select": lambda call: call.step == 1}
    traces = [
        mteqa.run('nav_room("kitchen")', flat, "oracle", use=use, spawn=(4.4, 2.4, 90), seed=seed)
        for seed in range(12)
    ]
    lessons = [lesson_from(trace, simulator) for trace in traces]
    sum(SlotLosses(networks, simulator, WEIGHED).reinforcement(lessons).values()).backward()
    forward, left, right = coin.logits.grad.tolist()
    assert forward < 0 < min(left, right)
