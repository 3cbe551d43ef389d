from random import Random

import numpy as np
import pytest
import trimesh
from PIL import Image

import mteqa
from mteqa.tasks.eqa.training.mapper.designs import DESIGNS, draw_furniture
from mteqa.worlds.house.annotations import Item, place
from mteqa.worlds.house.colors import COLORS
from mteqa.worlds.house.pixel_colors import color_shares, named_colors
from mteqa.worlds.rendering.furniture.drawing import Furnisher
from mteqa.worlds.rendering.furniture.reading import category_of, plan_of, read_furniture
from mteqa.worlds.rendering.gltf import read_mesh
from mteqa.worlds.rendering.house_mesh import house_mesh
from mteqa.worlds.rendering.mesh import FIRST_OBJECT
from mteqa.worlds.simulator import Sensors

SOFA = Item(0, "sofa", 0, (5, 0.45, 5), (2, 0.9, 1), 0, "blue", levels=(0.4,))
LIGHT = (0, 1, 0), [(1, 1, 1)]


def block(low, high, color):
    made = trimesh.creation.box(bounds=[low, high])
    made.visual.vertex_colors = color
    return made


def couch():
    """Red, with a small green tag. It faces +z, and is in centimetres."""
    red, green = (200, 30, 30), (30, 200, 30)
    parts = ((0, 0, 20), (180, 20, 80), red), ((0, 0, 0), (180, 80, 20), red)
    return trimesh.util.concatenate(
        [block(*e) for e in (*parts, ((0, 70, 20), (9, 79, 21), green))]
    )


@pytest.fixture
def folder(tmp_path):
    couch().export(tmp_path / "Couch_02.glb")
    couch().export(tmp_path / "thing.obj")
    return tmp_path


def assert_is_the_sofa(mesh):
    corners = mesh.triangles.reshape(-1, 3)
    assert [*corners.min(axis=0), *corners.max(axis=0)] == pytest.approx(
        [4, 0, 4.5, 6, 0.9, 5.5], abs=2e-3
    )
    assert corners[corners[:, 1] > 0.5, 2].min() > 5.2, "its back is at the back"
    assert corners[corners[:, 2] < 4.6, 1].max() == pytest.approx(0.4), "its seat is at the level"
    assert [list(COLORS)[e] for e in named_colors(mesh.colors)][:: len(mesh.colors) - 1] == [
        "blue",
        "green",
    ]


def test_a_model_fills_the_box_faces_the_front_and_takes_the_colour(folder):
    assert_is_the_sofa(Furnisher(read_furniture(folder))([SOFA], *LIGHT))


def test_a_list_names_models_and_their_axes(tmp_path):
    lying = couch().apply_transform(trimesh.transformations.rotation_matrix(np.pi / 2, (1, 0, 0)))
    (tmp_path / "kit").mkdir()
    lying.export(tmp_path / "kit" / "item 17.obj")
    couch().export(tmp_path / "kit" / "sofa.glb")
    listed = "folder: kit\nup: z\nmodels:\n  Couches: ITEM*\nignore: [sofa.glb]\n"
    (tmp_path / "mine.yaml").write_text(listed)
    assert [(name, e.name) for name, e in plan_of(tmp_path / "mine.yaml").files] == [
        ("sofa", "item 17.obj")
    ]
    assert_is_the_sofa(Furnisher(read_furniture(tmp_path / "mine.yaml"))([SOFA], *LIGHT))


@pytest.mark.parametrize(
    ("stem", "category"),
    [
        ("lampRoundFloor", "floor lamp"),
        ("floor-lamp (2)", "floor lamp"),
        ("kitchenFridgeLarge", "fridge"),
        ("TV_01", "television"),
        ("wallWindow", None),
        ("wall_mirror", "mirror"),
        ("bedroom", None),
        ("0451", None),
    ],
)
def test_a_file_is_matched_by_its_words(stem, category):
    assert category_of(stem) == category


@pytest.mark.parametrize(
    ("listed", "words"),
    [
        ("models: {bed: thingy.obj}", 'Did you mean "thing.obj"?'),
        ("models: [thing.obj]", "should be pairs"),
        ("up: north", "should be one of +x"),
        ("up: y\nfront: -y", "different axes"),
        ("up: ' '\nfront: -y", "different axes"),
        ("ignore: couch*", "is named after a kind of object"),
        ("folder: elsewhere", "there is no folder"),
        ("models: {kitchen: thing}", "is a room"),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(cli, folder, listed, words):
    (folder / "furniture.yaml").write_text(listed)
    ran = cli("house", "seed:7", "--furniture", folder)
    assert (ran.status, words in ran.err) == (2, True), ran.err


def test_a_damaged_model_is_named(cli, folder):
    (folder / "bed.glb").write_bytes(b"glTF and then nothing")
    ran = cli("house", "seed:7", "--furniture", folder)
    assert (ran.status, "bed.glb" in ran.err) == (2, True)


def test_a_trace_keeps_its_furniture_and_a_run_does_not_resume_with_other(cli, folder, dataset):
    asked = "ask", "Is there a sofa?", "--house", "seed:7", "--agent", "oracle"
    ran = cli(*asked, "--furniture", folder, "--save", folder / "t.json", "--json")
    assert ran.json["simulator"] == f"builtin:furniture={folder}"
    assert mteqa.load_trace(folder / "t.json").origin.simulator.furniture == folder
    run = "eval", dataset, "--agent", "oracle", "--limit", 2, "--out", folder / "run"
    assert cli(*run, "--furniture", folder).status == 0
    couch().export(folder / "bed.glb")
    again = cli(*run, "--furniture", folder)
    assert (again.status, "furniture" in again.err) == (2, True)


def test_the_kit_shows_each_object_in_its_own_colour(data):
    simulator, right = mteqa.open_simulator("builtin", furniture=data / "furniture"), []
    for house in map(mteqa.load_house, ["seed:1", "seed:2", "seed:3"]):
        for item in filter(simulator.renderer.furniture.model_for, house.objects):
            if view := simulator.planner(house).best_view(item):
                states = simulator.reset([house], [view.pose])
                [seen] = simulator.observe(states, Sensors(frozenset(["rgb", "instances"])))
                shares = color_shares(seen["rgb"][seen["instances"] == FIRST_OBJECT + item.id])
                right.append(list(COLORS)[shares.argmax()] == item.color)
    assert len(right) > 80
    assert np.mean(right) > 0.95


def test_the_training_designs_differ_and_stay_in_their_boxes():
    designs, house = draw_furniture(Random(0)), mteqa.load_house("seed:3")
    assert all(
        len({len(e.flat.triangles) for e in designs.furniture.models[name]}) > 2 for name in DESIGNS
    )
    mesh = house_mesh(house, designs)
    for item in house.objects:
        x, y, z = (
            (mesh.triangles[mesh.instances == FIRST_OBJECT + item.id] - item.center)
            .reshape(-1, 3)
            .T
        )
        u, v = np.transpose(place(tuple(zip(x, z, strict=True)), 0, 0, -item.yaw))
        assert (np.abs([u, y, v]).max(axis=1) <= np.divide(item.size, 2) + 1e-4).all()


@pytest.mark.parametrize("light", [0.72, 1])
def test_each_named_colour_is_known_in_shade_and_in_sun(light):
    assert named_colors(np.array(list(COLORS.values())) * light).tolist() == list(
        range(len(COLORS))
    )


@pytest.mark.parametrize("suffix", [".glb", ".obj"])
def test_a_textured_model_has_the_colour_under_each_triangle(tmp_path, suffix):
    picture = Image.new("RGB", (8, 8), (200, 0, 0))
    picture.paste((0, 0, 250), (0, 0, 8, 4))
    corners = np.array([(0, 0, 0), (1, 0, 0), (0, 0.4, 0), (0, 1, 0), (1, 0.6, 0), (1, 1, 0)])
    paint = trimesh.visual.material.SimpleMaterial(picture, diffuse=(255, 255, 255))
    visual = trimesh.visual.TextureVisuals(corners[:, :2], paint)
    trimesh.Trimesh(corners, [(0, 1, 2), (3, 4, 5)], visual=visual).export(tmp_path / f"a{suffix}")
    assert read_mesh(tmp_path / f"a{suffix}").colors.tolist() == [[200, 0, 0], [0, 0, 250]]


def test_a_model_in_a_named_folder_shows_the_backs_of_its_faces(tmp_path):
    (tmp_path / "sofa").mkdir()
    (tmp_path / "sofa" / "scene.obj").write_text("v 0 0 0\nv 2 0 0\nv 2 1 0\nf 1 3 2\n")
    triangles = Furnisher(read_furniture(tmp_path))([SOFA], *LIGHT).triangles
    facing = np.cross(*np.diff(triangles, axis=1).transpose(1, 0, 2))[:, 2]
    assert sorted(np.sign(facing)) == [-1, 1]
