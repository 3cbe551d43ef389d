import json
import struct
import sys

import numpy as np
import pytest
import shapely
import trimesh
from attrs import evolve
from scipy.spatial.transform import Rotation

import mteqa
from mteqa.worlds.rendering.gltf import read_mesh
from mteqa.worlds.rendering.house_mesh import house_mesh
from mteqa.worlds.rendering.mesh import FIRST_OBJECT
from mteqa.worlds.rendering.renderer import Renderer
from mteqa.worlds.simulators.habitat import stage
from mteqa.worlds.simulators.habitat.export import export_house, scene_name


def read(path):
    return json.loads(path.read_text())


@pytest.fixture(scope="module")
def exported(cli, examples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("exported")
    ran = cli("house", examples / "houses" / "flat.yaml", "--export", folder, "--json")
    config = str(folder / "mteqa.scene_dataset_config.json")
    assert ran.json["export"] == {"scene_dataset": config, "scene": "flat"}
    return folder


def test_the_scene_puts_every_object_where_the_house_has_it(exported, flat):
    mesh, scene = house_mesh(flat), read(exported / "scenes" / "flat.scene_instance.json")
    names = {e["id"]: e["name"] for e in read(exported / "semantics" / "lexicon.json")["classes"]}
    for item, placed in zip(flat.objects, scene["object_instances"], strict=True):
        config = read(path := exported / placed["template_name"])
        model = trimesh.load_mesh(path.parent / config["render_asset"], process=False)
        turn = Rotation.from_quat(np.roll(placed["rotation"], -1))
        corners = turn.apply(model.triangles.reshape(-1, 3).copy()) + placed["translation"]
        own = mesh.instances == FIRST_OBJECT + item.id
        assert corners == pytest.approx(mesh.triangles[own].reshape(-1, 3), abs=1e-4)
        assert np.ptp(model.vertices, axis=0) == pytest.approx(item.size, abs=1e-5)
        assert (read_mesh(path.parent / config["render_asset"]).colors == mesh.colors[own]).all()
        assert names[config["semantic_id"]] == item.category


def test_colours_are_a_texture_which_every_viewer_takes_as_srgb(exported, flat):
    """trimesh is the reader here, so that an error in ours cannot cancel one in the export."""
    path, mesh = exported / "stages" / "flat.glb", house_mesh(flat)
    model = trimesh.load_mesh(path, process=False)
    image = np.asarray(model.visual.material.baseColorTexture.convert("RGB"))
    u, v = (model.visual.uv[model.faces[:, 0]] * len(image)).astype(int).T
    assert (image[::-1][v, u] == mesh.colors[mesh.instances < FIRST_OBJECT]).all()
    [size] = struct.unpack_from("<I", path.read_bytes(), 12)
    tree = json.loads(path.read_bytes()[20 : 20 + size])
    assert "COLOR_0" not in tree["meshes"][0]["primitives"][0]["attributes"]
    assert tree["materials"][0]["pbrMetallicRoughness"].get("baseColorFactor", [1] * 4) == [1] * 4
    assert tree["samplers"] == [{"magFilter": 9728, "minFilter": 9728}]


def test_an_export_for_habitat_sim_alone_has_the_levels_on_its_vertices(flat, tmp_path):
    export_house(flat, tmp_path, Renderer(), for_habitat_only=True)
    path, mesh = tmp_path / "stages" / "flat.glb", house_mesh(flat)
    expected = mesh.colors[mesh.instances < FIRST_OBJECT]
    [model] = trimesh.load_scene(path, process=False).geometry.values()
    written = model.visual.vertex_attributes["color"]
    assert (written[::3, :3] == expected).all()
    assert (read_mesh(path).colors == expected).all()


def test_rooms_are_regions(exported):
    regions = read(exported / "semantics" / "flat.semantic_config.json")["region_annotations"]
    areas = {e["label"]: shapely.Polygon(np.array(e["poly_loop"])[:, ::2]).area for e in regions}
    expected = {"kitchen": 3.6 * 4.2, "living room": 5.4 * 4.2, "bathroom": 9, "bedroom": 4.8 * 3.8}
    assert areas == pytest.approx(expected)


def test_a_second_house_joins_the_dataset_and_keeps_its_ids(cli, tmp_path):
    cli("house", "seed:1", "--export", tmp_path)
    first = read(tmp_path / "semantics" / "lexicon.json")["classes"]
    cli("house", "seed:10", "--export", tmp_path)
    both = read(tmp_path / "semantics" / "lexicon.json")["classes"]
    assert both[: len(first)] == first
    assert len({each["id"] for each in both}) == len(both) > len(first)
    assert len(list((tmp_path / "scenes").iterdir())) == 2


def test_a_scene_is_replaced_only_when_asked(cli, tmp_path):
    cli("house", "seed:1", "--export", tmp_path)
    again = cli("house", "seed:1", "--export", tmp_path)
    assert (again.status, "--overwrite" in again.err) == (2, True)
    assert cli("house", "seed:1", "--export", tmp_path, "--overwrite").status == 0


@pytest.mark.parametrize(
    ("name", "scene"),
    [
        ("seed:7", "seed-7"),
        ("a/b.jsonl.gz#12", "b-12"),
        ("../My Flat.YAML", "my-flat"),
        ("家.yaml", "house"),
    ],
)
def test_a_scene_is_named_after_its_house(flat, name, scene):
    assert scene_name(evolve(flat, name=name)) == scene


@pytest.mark.parametrize(
    "arguments",
    [
        ["ask", "Is there a bed?", "--house", "seed:7", "--simulator", "habitat"],
        ["house", "habitat:x", "--scene-dataset", "."],
        ["eval", "standard", "--simulator", "habitat"],
        ["bench", "render", "--simulator", "habitat"],
    ],
)
def test_without_habitat_sim_the_error_says_how_to_install_it(cli, monkeypatch, arguments):
    monkeypatch.setitem(sys.modules, "habitat_sim", None)
    stage.library.cache_clear()
    ran = cli(*arguments)
    assert (ran.status, "at commit 57ee494" in ran.err) == (2, True)
    assert mteqa.run("Is there a bed?", "seed:7", "oracle").answer == "yes"


@pytest.mark.parametrize("entry", ['{"name": "bed"}', '{"name": "bed", "id": Infinity}'])
def test_a_damaged_lexicon_is_refused_and_the_old_scene_stays(cli, examples, tmp_path, entry):
    command = "house", examples / "houses" / "flat.yaml", "--export", tmp_path, "--overwrite"
    cli(*command)
    (tmp_path / "semantics" / "lexicon.json").write_text(f'{{"classes": [{entry}]}}')
    before = sorted(tmp_path.rglob("*"))
    assert "lexicon.json is not a list of classes" in cli(*command).err
    assert sorted(tmp_path.rglob("*")) == before
