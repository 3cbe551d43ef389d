import os
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

import mteqa
from mteqa.agents.registry import REGISTRY
from mteqa.modules.mapper.boxes import measured
from mteqa.modules.mapper.open_vocabulary import names
from mteqa.worlds.house.colors import COLORS
from mteqa.worlds.house.pixel_colors import color_shares, lit_color_shares, under_white_light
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


@pytest.mark.parametrize("every_frame", [False, True])
def test_it_finds_the_bed_its_colour_and_its_room_and_takes_new_names(
    every_frame, perceiver, flat, monkeypatch
):
    monkeypatch.setattr(perceiver, "_every_frame", every_frame)
    monkeypatch.setattr(names, "_OBJECTS", ("bed", "sofa", "dining table", "pillow", "dresser"))
    names.names_for.cache_clear()
    seen = view(flat, (3.6, 4.8, 225), perceiver.resolution)
    [bed] = [each for each in flat.objects if each.category == "bed"]
    true = seen.pop("instances")[2::4, 2::4] == FIRST_OBJECT + bed.id
    call = SimpleNamespace(observation=seen, args=("music room", "harps", "table"), step=0)
    [percept] = perceiver.batch([call])
    names.names_for.cache_clear()
    at = np.bincount(percept.objects[true & (percept.objects >= 0)]).argmax()
    known, [categories], [colors] = percept.views.reader([[percept.views.contents[at]]])
    assert (known[categories.argmax()], list(COLORS)[colors.argmax()]) == ("bed", "blue")
    assert true[percept.objects == at].mean() > 0.8
    assert percept.room_names[percept.room_types[0].argmax()] == "bedroom"
    assert ("harp" in known, "table" in known) == (True, False)
    assert "music room" in percept.room_names


def test_a_picture_of_a_recording_is_looked_at_once(perceiver, monkeypatch):
    classifier, picture = perceiver._classifier, Image.new("RGB", (32, 32), "teal")
    first = classifier.features(picture, cached=True)
    monkeypatch.setattr(classifier.model, "get_image_features", None)
    assert classifier.features(picture, cached=True).tolist() == first.tolist()


def test_colour_is_judged_under_the_rooms_light():
    room = np.full((10, 10, 3), (170, 150, 125), np.uint8)  # White walls under a dim, warm lamp.
    room[:3] = 20, 34, 18  # Leaves in shade.
    lit = under_white_light(room)
    assert list(COLORS)[color_shares(room[3:].reshape(-1, 3)).argmax()] == "brown"
    assert list(COLORS)[lit_color_shares(lit[3:].reshape(-1, 3)).argmax()] == "white"
    assert list(COLORS)[lit_color_shares(lit[:3].reshape(-1, 3)).argmax()] == "green"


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
