"""Scenes of labelled boxes. The expected values were worked out from the example's numbers."""

import json
import math

import pytest

import mteqa
from mteqa.worlds.sources import write_house

LEFT_OR_RIGHT = (
    "If I am standing by the couch and facing the desk, is the bookshelf on my left or right?"
)
"""With z up, that is to face -y, and +x is then on the left."""
TURNS = {
    "z": lambda x, y, z: [x, y, z],
    "-z": lambda x, y, z: [x, -y, -z],
    "y": lambda x, y, z: [x, z, -y],
    "-y": lambda x, y, z: [x, -z, y],
    "x": lambda x, y, z: [z, x, y],
    "-x": lambda x, y, z: [-z, y, x],
}
"""Rotations that take +z to each up axis."""


@pytest.fixture
def study(examples):
    return json.loads((examples / "houses" / "study.json").read_text())


@pytest.fixture
def load(tmp_path):
    def written(scene, suffix=""):
        (tmp_path / "boxes.json").write_text(json.dumps(scene))
        return mteqa.load_house(f"{tmp_path / 'boxes.json'}{suffix}")

    return written


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What is on the desk?", ["monitor"]),
        ("What is on the sofa?", ["pillow"]),
        ("What color is the monitor?", "black"),
        ("How many garbage cans are there?", 1),
        ("Is there a piano?", "no"),
        ("What is the size of this room?", 14),
        ("How tall is the bookshelf?", 1.8),
        (LEFT_OR_RIGHT, "left"),
    ],
)
def test_boxes_answer_with_and_without_a_walk(study, load, question, answer):
    for agent in "reference", "oracle":
        assert mteqa.run(question, load(study), agent).answer == answer


@pytest.mark.parametrize("up", TURNS)
def test_the_up_axis_changes_no_answer(study, load, up):
    for box in study["objects"]:
        box["center"] = TURNS[up](*box["center"])
        box["size"] = [abs(side) for side in TURNS[up](*box["size"])]
    house = load(study | {"up": up})
    assert mteqa.reference(LEFT_OR_RIGHT, house) == "left"
    assert mteqa.reference("How tall is the bookshelf?", house) == pytest.approx(1.8)
    # A square of 0.3 m that is turned by 20 degrees, 0.4 m from the desk's end.
    gap = 0.4 - 0.15 * (math.cos(math.radians(20)) + math.sin(math.radians(20)))
    assert mteqa.reference("How far is the trash can from the desk?", house) == pytest.approx(gap)


@pytest.mark.parametrize(
    ("change", "question"),
    [
        ({}, "What color is the trash can?"),
        ({}, "Is there a bedroom?"),
        ({}, "How many windows are there?"),
        ({"complete": False}, "Is there a piano?"),
        ({"room_size": None}, "What is the size of this room?"),
    ],
)
def test_what_a_scene_does_not_record_gets_no_answer(study, load, change, question):
    with pytest.raises(mteqa.ReferentError):
        mteqa.reference(question, load(study | change), spawn=(2.5, -2, 0))


def test_a_tilted_box_keeps_its_own_sides_and_is_stored_whole(load, tmp_path):
    half = math.sqrt(0.5)
    axes = [[half, 0, half], [0, 1, 0], [-half, 0, half]]
    ladder = {"label": "ladder", "center": [0, 0, 1], "size": [2, 0.5, 0.1], "axes": axes}
    house = load({"up": "z", "objects": [ladder]})
    assert mteqa.reference("What is the longest side of the ladder?", house) == pytest.approx(2)
    write_house(house, tmp_path / "stored.json")
    assert mteqa.load_house(tmp_path / "stored.json").objects == house.objects


def test_one_of_many_scenes_is_named_after_a_hash(study, load):
    scenes = {"full": study, "bare": study | {"objects": study["objects"][:1]}}
    assert [len(load(scenes, f"#{name}").objects) for name in scenes] == [7, 1]
    with pytest.raises(mteqa.InputError, match="full"):
        load(scenes, "#ful")


@pytest.mark.parametrize(
    ("box", "scene", "cause"),
    [
        ({"size": [1, -1, 1]}, {}, "none below 0"),
        ({"center": [1, 2]}, {}, "three numbers"),
        ({"quaternion": [0, 0, 0, 1]}, {}, "quaternion"),
        ({"axes": [[1, 0, 0], [1, 0, 0], [0, 0, 1]]}, {}, "right angles"),
        ({"color": "plaid"}, {}, "one of"),
        ({}, {"up": "w"}, "one of"),
        ({}, {"objects": []}, "no objects"),
    ],
)
def test_a_bad_scene_is_refused_with_the_cause(study, load, box, scene, cause):
    study["objects"][0] |= box
    with pytest.raises(mteqa.InputError, match=cause):
        load(study | scene)
