"""The networks in NumPy give what the networks that were trained in torch give."""

import subprocess
import sys
from random import Random

import numpy as np
import pytest
import torch

import mteqa
from mteqa.agents.registry import SHIPPED
from mteqa.files.tensors import read_tensors, write_tensors
from mteqa.modules.mapper.perception.outputs import MOST_VIEWS, VIEW_FEATURES
from mteqa.modules.mapper.perception.perceiver import Perceiver, as_one_graph
from mteqa.modules.mapper.weights import read_mapper
from mteqa.worlds.rendering.render import Camera


def perceiver_of(agent):
    return read_mapper(SHIPPED[agent], mteqa.Body(), "cpu").perceiver


@pytest.fixture(scope="module")
def frames():
    house, simulator = mteqa.load_house("seed:3"), mteqa.open_simulator("builtin")
    poses = [simulator.planner(house).spawn(Random(number)) for number in range(12)]
    eyes = [(x, 1, z, yaw) for x, z, yaw in poses]
    drawn = simulator.draw([house] * len(eyes), eyes, Camera(128, 128), ["rgb", "depth"])
    return list(zip(drawn.rgb, drawn.depth, strict=True))


@pytest.mark.parametrize("agent", ["mapper", "mapper-flat"])
def test_every_output_is_that_of_torch(agent, frames):
    perceiver = perceiver_of(agent)
    graphs = [perceiver.graph(*frame) for frame in frames]
    groups = [each for each, _ in perceiver.group(graphs)]
    crops = np.concatenate([each.crops for each in groups])
    measures = np.concatenate([each.measures for each in groups])
    width = perceiver.eyes.namer.room[0].in_features
    summaries = np.random.default_rng(0).random((5, width), np.float32)
    ours, theirs = (
        [
            *each.group(*as_one_graph(graphs)),
            *each.name(crops, measures),
            each.type_rooms(summaries),
        ]
        for each in (perceiver.networks, perceiver.eyes)
    )
    assert len(crops) > 30
    for own, trained in zip(ours, theirs, strict=True):
        assert own.dtype == np.float32
        np.testing.assert_allclose(own, trained, atol=1e-3, rtol=1e-4)


def test_a_frame_with_nothing_in_it_is_perceived_by_both():
    perceiver = perceiver_of("mapper")
    wall = np.full((128, 128, 3), 200, np.uint8), np.full((128, 128), 0.5, np.float32)
    for each in perceiver, Perceiver(perceiver.eyes, mteqa.Body()):
        [percept] = each.perceive([each.graph(*wall)])
        assert percept.categories.shape == (0, len(percept.names))


def test_the_reader_gives_what_the_view_namer_gives():
    torch.manual_seed(0)
    perceiver = perceiver_of("mapper")
    namer, counts = perceiver.eyes.namer.views, [1, MOST_VIEWS, 3]
    views = torch.randn(3, MOST_VIEWS, sum(namer.widths) + VIEW_FEATURES + 1)
    kinds, colors = namer(views, torch.arange(MOST_VIEWS) < torch.tensor(counts)[:, None])
    sets = [list(own[:count].numpy()) for own, count in zip(views, counts, strict=True)]
    _, read_kinds, read_colors = perceiver.reader(sets)
    np.testing.assert_allclose(read_kinds, kinds[:, :-1].softmax(1).detach(), atol=1e-4)
    np.testing.assert_allclose(read_colors, colors.softmax(1).detach(), atol=1e-4)


@pytest.mark.parametrize(
    "name", ["grouper.along.2.bias", "namer.coarse.weight", "namer.heads.bias"]
)
def test_weights_of_the_wrong_shape_are_refused(name, tmp_path):
    tensors, header = read_tensors(SHIPPED["mapper"], "mteqa-mapper", 2)
    write_tensors(tmp_path / "mapper", tensors | {name: tensors[name][:1]}, header)
    with pytest.raises(mteqa.MteqaError, match=r"is damaged.* has the wrong shape"):
        read_mapper(tmp_path / "mapper", mteqa.Body(), "cpu")


def test_a_question_on_the_cpu_does_not_import_torch():
    code = (
        "import sys, mteqa; trace = mteqa.run('Is there a bed?', 'seed:7', 'mapper'); "
        "print(trace.answer, 'torch' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["yes", "False"]
