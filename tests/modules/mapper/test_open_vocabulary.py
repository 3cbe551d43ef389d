import os
import sys
from types import SimpleNamespace

import numpy as np
import pytest

import mteqa
from mteqa.agents.registry import REGISTRY
from mteqa.modules.mapper.boxes import measured
from mteqa.worlds.house.colors import COLORS
from mteqa.worlds.optics import Optics
from mteqa.worlds.rendering.mesh import FIRST_OBJECT
from mteqa.worlds.simulator import Sensors


@pytest.fixture(scope="module")
def perceiver():
    try:
        return REGISTRY.load("open-vocabulary").target
    except mteqa.BindingError as error:
        return (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


def view(house, pose, side):
    simulator = mteqa.open_simulator("builtin")
    sensors = Sensors(frozenset(["rgb", "depth", "instances"]), side, side)
    return simulator.observe(simulator.reset([house], [pose]), sensors)[0]


def test_it_finds_the_bed_its_colour_and_its_room_and_takes_new_names(perceiver, flat):
    seen = view(flat, (3.6, 4.8, 225), perceiver.resolution)
    [bed] = [each for each in flat.objects if each.category == "bed"]
    true = seen.pop("instances") == FIRST_OBJECT + bed.id
    call = SimpleNamespace(observation=seen, args=("music room", "harps", "table"))
    [percept] = perceiver.batch([call])
    at = np.bincount(percept.objects[true & (percept.objects >= 0)]).argmax()
    assert percept.names[percept.categories[at].argmax()] == "bed"
    assert list(COLORS)[percept.colors[at].argmax()] == "blue"
    assert true[percept.objects == at].mean() > 0.8
    assert percept.room_names[percept.room_types[0].argmax()] == "bedroom"
    assert ("harp" in percept.names, "table" in percept.names) == (True, False)
    assert "music room" in percept.room_names


def test_a_perceiver_is_told_the_programs_names(flat):
    told = set()

    @mteqa.module(sensors=["rgb"])
    def perceive(call):
        told.add(call.args)
        return mteqa.Percept.of([])

    use = {"navigate": "oracle", "select": "oracle", "perceive": perceive}
    mteqa.run("Is the bed in the bedroom bigger than the toilet?", flat, "mapper", use)
    assert told == {("bedroom", "bed", "toilet")}


def test_a_box_grows_to_the_usual_size_only_where_it_is_hidden(flat):
    seen, [fridge] = (
        view(flat, (0.6, 1.6, 0), 128),
        [e for e in flat.objects if e.category == "fridge"],
    )
    objects = np.where(seen["instances"] == FIRST_OBJECT + fridge.id, 0, -1)
    boxes = measured(objects, np.array([(0.9, 1.7, 0.65)]), seen["depth"], Optics(64 * 3**0.5, 1.0))
    # The frame cuts off its top and its foot, and only its front shows.
    assert np.exp(boxes.log_sizes[0]) == pytest.approx([0.75, 1.7, 0.65], abs=0.06)


def test_a_missing_package_or_model_is_named(cli, monkeypatch, tmp_path):
    asked = "ask", "Is there a bed?", "--house", "seed:7", "--use"
    ran = cli(*asked, f"perceive=open-vocabulary:model={tmp_path}")
    assert (ran.status, f"The model {tmp_path} cannot be loaded" in ran.err) == (2, True)
    monkeypatch.setitem(sys.modules, "transformers", None)
    assert "[pretrained]" in cli(*asked, "perceive=open-vocabulary").err
