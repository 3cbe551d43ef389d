"""Against the real library."""

import shutil
from random import Random

import numpy as np
import pytest

import mteqa
from mteqa.testing import check_simulator
from mteqa.worlds.body import ahead
from mteqa.worlds.rendering.mesh import FIRST_OBJECT, WALL
from mteqa.worlds.rendering.render import Camera
from mteqa.worlds.rendering.renderer import Renderer
from mteqa.worlds.simulator import Sensors
from mteqa.worlds.simulators.habitat import stage

pytestmark = [pytest.mark.habitat, pytest.mark.filterwarnings("ignore::mteqa.HouseWarning")]

QUESTION = "Is the bed in the bedroom bigger than the fridge in the kitchen?"


@pytest.fixture(scope="module")
def habitat():
    return mteqa.open_simulator("habitat")


def spawns(simulator, house, count):
    rng = Random(0)
    return [simulator.planner(house).spawn(rng) for _ in range(count)]


def test_it_conforms(habitat):
    assert len(check_simulator(habitat)) == 6


def test_its_frames_are_those_of_the_built_in_simulator(habitat, flat):
    states = habitat.reset([flat] * 30, spawns(habitat, flat, 30))
    sensors = Sensors(frozenset(["rgb", "depth", "instances"]), 80, 48)
    theirs, ours = (
        {name: np.array([e[name] for e in each.observe(states, sensors)]) for name in sensors.names}
        for each in (habitat, mteqa.open_simulator("builtin"))
    )
    ids = np.where(ours["instances"] < FIRST_OBJECT, WALL, ours["instances"])
    assert (abs(theirs["depth"] - ours["depth"]) < 0.01).mean() > 0.999
    assert (theirs["instances"] == ids).mean() > 0.999
    assert (abs(theirs["rgb"].astype(int) - ours["rgb"]) <= 1).mean() > 0.995


def test_a_step_is_blocked_where_habitats_pathfinder_blocks_it(habitat, flat):
    poses = spawns(habitat, flat, 600)
    ours = [e.collided for e in habitat.step(habitat.reset([flat] * 600, poses), ["forward"] * 600)]
    scene, theirs = stage.opened("own", lambda: stage.stage_of_house(flat, Renderer())), []
    scene.navmesh(habitat.body)
    for x, z, yaw in poses:
        start, (dx, dz) = np.array([x, 0, z], np.float32), ahead(yaw, 0.5)
        end = start + np.array([dx, 0, dz], np.float32)
        reached = np.array(scene.pathfinder.try_step_no_sliding(start, end))
        theirs.append(abs(reached - end)[::2].max() > 1e-3)
    assert 100 < sum(theirs) < 400
    assert np.mean(np.equal(ours, theirs)) > 0.97


def test_few_scenes_are_open_and_workers_agree_with_one_process(dataset, monkeypatch):
    stage.close_all()
    made, make = [], stage.Stage.__init__

    def counted(self, *given):
        made.append(stage.open_count())
        make(self, *given)

    monkeypatch.setattr(stage.Stage, "__init__", counted)
    flags = {"simulator": "habitat:scenes=2", "limit": 10, "progress": False}
    alone = mteqa.evaluate(dataset, "oracle", **flags)
    assert (alone.accuracy, max(made), len(made)) == (1, 1, alone.summary["houses"])
    assert mteqa.evaluate(dataset, "oracle", workers=2, **flags).lines == alone.lines


def test_the_mapper_a_diagnosis_a_report_and_a_replay_run_in_it(cli, examples, tmp_path):
    files = "--save", tmp_path / "t.json", "--report", tmp_path / "t.html"
    house = "--house", examples / "houses" / "flat.yaml", "--simulator", "habitat"
    ran = cli("ask", QUESTION, *house, *files, "--diagnose", "--json").json
    assert (ran["answer"], ran["simulator"], ran["privileged"]) == ("yes", "habitat", [])
    assert cli("replay", tmp_path / "t.json", "--json").json["same"]


def test_an_exported_house_reads_back_and_can_be_asked_about_after_it_moves(
    cli, examples, tmp_path
):
    cli("house", examples / "houses" / "flat.yaml", "--export", tmp_path / "a")
    flags = {"splits": (0, 0, 1), "workers": 1, "progress": False}
    mteqa.generate("habitat:*", tmp_path / "data", scene_dataset=tmp_path / "a", **flags)
    shutil.move(tmp_path / "a", tmp_path / "b")
    assert "--scene-dataset" in cli("eval", tmp_path / "data", "--agent", "oracle").err
    run = mteqa.evaluate(tmp_path / "data", "oracle", scene_dataset=tmp_path / "b", progress=False)
    assert (run.accuracy, run.summary["simulator"]) == (1, "habitat")
    assert run.n > 15
    for each in run.episodes():
        assert mteqa.reference(each["program"], examples / "houses" / "flat.yaml") == each["truth"]
    house = (
        (examples / "houses" / "flat.yaml").read_text().replace("category: vase", "category: mug")
    )
    (tmp_path / "flat.yaml").write_text(house)
    cli("house", tmp_path / "flat.yaml", "--export", tmp_path / "c")
    changed = cli("eval", tmp_path / "data", "--agent", "oracle", "--scene-dataset", tmp_path / "c")
    assert (changed.status, "has other objects" in changed.err) == (2, True)


def test_a_set_goes_on_without_unannotated_scenes_and_keeps_floors_together(matterport, tmp_path):
    flags = {"splits": (1, 0, 1), "per_house": 6, "workers": 1, "progress": False}
    card = mteqa.generate("habitat:aB3x#0,aB3x#1,bare", tmp_path, scene_dataset=matterport, **flags)
    assert card["rejected"]["houses"] == {"not annotated": 1}
    assert sorted(each["houses"] for each in card["splits"].values())[-1] == 2


@pytest.mark.parametrize(
    ("layout", "name", "floor"), [("matterport", "aB3x#1", 3.4), ("hm3d", "00801-Qr7", -1.3)]
)
def test_a_scan_gives_the_rooms_and_objects_that_it_was_made_of(request, flat, layout, name, floor):
    house = mteqa.load_house(f"habitat:{name}", scene_dataset=request.getfixturevalue(layout))
    assert house.scan.floor == floor
    areas = {each.type: each.area for each in flat.rooms}
    assert {each.type: each.area for each in house.rooms} == pytest.approx(areas, rel=0.03)
    for ours, theirs in zip(flat.objects, house.objects, strict=True):
        assert (theirs.category, theirs.room, theirs.color) == (
            ours.category,
            ours.room,
            ours.color,
        )
        if ours.volume > 0.05 and not theirs.estimated:
            assert theirs.volume == pytest.approx(ours.volume, rel=0.3)
    assert sum(not each.estimated for each in house.objects) > 15
    assert mteqa.run(QUESTION, house, "oracle").answer == "yes"


def test_replica_has_objects_and_no_regions(flat, replica):
    with pytest.warns(mteqa.HouseWarning, match="the whole floor is one room"):
        house = mteqa.load_house("habitat:room_1", scene_dataset=replica)
    assert [e.volume for e in house.objects] == pytest.approx(
        [e.volume for e in flat.objects], 0.01
    )
    assert mteqa.run("Is the bed bigger than the toilet?", house, "oracle").answer == "yes"


@pytest.mark.parametrize(
    ("name", "words"),
    [("bare", "no annotated objects"), ("aB3", 'Did you mean "aB3x"?'), ("*", "is 2 scenes")],
)
def test_a_scene_that_cannot_be_a_house_says_why(cli, matterport, name, words):
    ran = cli("house", f"habitat:{name}", "--scene-dataset", matterport)
    assert (ran.status, words in ran.err) == (2, True), ran.err


def test_the_benchmark_draws_the_same_frames_in_both(cli):
    figures = cli("bench", "render", "--size", 16, "--json").json
    assert figures["depth_within_1_cm"] > 0.999
    assert figures["ratio"] == figures["frames_per_second"] / figures["habitat_frames_per_second"]


def test_the_textured_look_is_much_the_same_there(flat):
    ours, theirs = (mteqa.open_simulator(each, look="textured") for each in ("builtin", "habitat"))
    eyes = [(x, 1, z, yaw) for x, z, yaw in (ours.planner(flat).spawn(Random(n)) for n in range(8))]
    first, second = (
        each.draw([flat] * 8, eyes, Camera(128, 128), ["rgb"]).rgb.astype(int)
        for each in (ours, theirs)
    )
    plain = mteqa.open_simulator("builtin").draw([flat] * 8, eyes, Camera(128, 128), ["rgb"]).rgb
    assert np.abs(first - second).mean() < min(8, np.abs(first - plain).mean() / 2)
