"""Other makers' furniture in the textured look, from folders and from libraries."""

import os
from random import Random

import numpy as np
import pytest
import trimesh
from PIL import Image

import mteqa
from mteqa.worlds.house.annotations import House, Item, Room
from mteqa.worlds.house.design import UNCHANGED
from mteqa.worlds.rendering.furniture.reading import read_furniture
from mteqa.worlds.rendering.mesh import FIRST_OBJECT
from mteqa.worlds.rendering.render import Camera
from mteqa.worlds.simulators.habitat.export import export_house
from mteqa.worlds.sources.furnished import LIBRARIES, libraries_of
from mteqa.worlds.sweethome import models
from tests.worlds.sweethome_files import CUBE, SOFA, obj, png, zipped

ROOM = Room(0, "living room", ((0, 0), (6, 0), (6, 6), (0, 6)))


def library(path, *entries, **files):
    lines = ["# A catalogue", "name=Kit"]
    for number, entry in enumerate(entries, 1):
        usual = {
            "model": "/kit/cube.obj",
            "width": 200,
            "height": 90,
            "depth": 95,
            "creator": "Zo\\u00eb",
        }
        lines += [f"{key}#{number}={value}" for key, value in (usual | entry).items()]
    inside = {
        f"kit/{name.replace('_', '.')}": each for name, each in {"cube_obj": CUBE, **files}.items()
    }
    return zipped(
        path, {"PluginFurnitureCatalog.properties": "\r\n".join(lines).encode("latin-1"), **inside}
    )


def with_sofa(color, *more):
    return House(
        "one", (ROOM,), (Item(0, "sofa", 0, (3, 0.45, 3), (2, 0.9, 1), 180, color), *more), ()
    )


def front_of(house, furniture, look="textured"):
    simulator = mteqa.open_simulator("builtin", furniture=furniture, look=look)
    frames = simulator.draw([house], [(3, 0.45, 5.5, 0)], Camera(96, 96), ("rgb", "instances"))
    return frames.rgb[frames.instances == FIRST_OBJECT].astype(int)


def test_a_library_is_matched_by_its_names_and_sizes(tmp_path):
    entries = [
        {"name": "Sofa 3 seats"},
        {"name": "Sofa", "width": 20, "height": 9, "depth": 9},
        {"name": "Apple iPod", "width": 7, "height": 9, "depth": 7},
        {"name": "Computer desk", "width": 120, "height": 75, "depth": 60},
        {"name": "Glass table", "width": 100, "height": 40, "depth": 60},
        {"name": "Canapé"},
        {"name": "Bed", "model": "/kit/gone.obj"},
    ]
    furniture = read_furniture(library(tmp_path / "Kit.sh3f", *entries))
    assert {kind: [each.name for each in own] for kind, own in furniture.models.items()} == {
        "sofa": ["Sofa 3 seats"],
        "desk": ["Computer desk"],
        "coffee table": ["Glass table"],
    }
    assert furniture.unmatched == ("Sofa", "Apple iPod", "Canapé", "Bed")


def test_a_model_keeps_its_texture_and_its_maker_is_credited(tmp_path):
    files = {
        "striped_obj": obj(("cloth", [(0, 0, 0), (2, 1, 1)]), library="striped.mtl"),
        "striped_mtl": "newmtl cloth\nKd 0.1 0.1 0.1\nmap_Kd stripes.png",
        "stripes_png": png((30, 60, 220), (20, 40, 130)),
    }
    kit = library(tmp_path / "Kit.sh3f", {"name": "Sofa", "model": "/kit/striped.obj"}, **files)
    own, repainted = (front_of(with_sofa(color), kit) for color in ("blue", "red"))
    assert own.mean(axis=0) / own[:, 2].mean() == pytest.approx([25 / 175, 50 / 175, 1], abs=0.06)
    assert (repainted[:, 0] > 2 * repainted[:, 2]).all()
    for levels in own[:, 2], repainted[:, 0]:
        assert np.quantile(levels, 0.8) > 1.35 * np.quantile(levels, 0.2)
    assert len(np.unique(front_of(with_sofa("blue"), kit, "flat"), axis=0)) == 1
    trace = mteqa.run("Is there a sofa?", with_sofa("blue"), "oracle", furniture=kit)
    trace.report(tmp_path / "a.html")
    assert "Models and textures by Zo\\u00eb (Kit)." in (tmp_path / "a.html").read_text()


def test_a_gltf_model_keeps_its_texture_the_right_way_up(tmp_path):
    corners, faces = (
        [(0, 0, 1), (2, 0, 1), (2, 1, 1), (0, 1, 1), (0, 0, 0)],
        [(0, 1, 2), (0, 2, 3), (0, 4, 1)],
    )
    picture = Image.fromarray(
        np.repeat([[[40, 170, 40]]] * 1 + [[[200, 30, 30]]] * 7, 8, axis=1).astype(np.uint8)
    )
    material = trimesh.visual.material.PBRMaterial(
        baseColorTexture=picture.resize((64, 64), Image.Resampling.NEAREST)
    )
    visual = trimesh.visual.TextureVisuals(
        uv=[(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)], material=material
    )
    trimesh.Trimesh(corners, faces, visual=visual, process=False).export(tmp_path / "sofa.glb")
    is_green = np.diff(front_of(with_sofa("red"), tmp_path)[:, :2]).ravel() > 0
    assert is_green.mean() == pytest.approx(1 / 8, abs=0.04)
    assert np.flatnonzero(is_green).mean() < 0.15 * len(is_green)


def test_a_catalogues_rotation_stands_a_model_up(tmp_path):
    lying = obj(("red", [(0, 0, 0), (2, 1, 0.5)]), ("red", [(0, 0.8, 0.5), (2, 1, 1)]))
    entry = {"name": "Sofa", "model": "/kit/lying.obj", "modelRotation": "1 0 0 0 0 1 0 -1 0"}
    [sofa] = read_furniture(library(tmp_path / "Kit.sh3f", entry, lying_obj=lying)).models["sofa"]
    corners = sofa.textured.mesh.triangles.reshape(-1, 3)
    assert corners[corners[:, 1] > 0.9, 2].min() == pytest.approx(0.8)


def test_what_lies_on_a_model_touches_it_or_the_model_is_not_used(tmp_path):
    kit = library(tmp_path / "Kit.sh3f", {"name": "Sofa", "model": "/kit/sofa.obj"}, sofa_obj=SOFA)
    simulator = mteqa.open_simulator("builtin", furniture=kit, look="textured")

    def under_a_book_at(height):
        house = with_sofa(
            "red",
            Item(1, "book", 0, (3, height + 0.02, 3.2), (0.1, 0.04, 0.1), 0, "blue", parent=0),
        )
        [(model, _), _] = simulator.renderer.furnisher(house).choices(house.objects)
        frames = simulator.draw([house], [(3.3, 2, 3.2, 0)], Camera(1, 1, 1, -90), ["depth"])
        return model and 2 - frames.depth.item()

    assert under_a_book_at(0.36) == pytest.approx(0.36, abs=0.003)
    assert under_a_book_at(0.85) is None


def test_a_heavy_model_is_simplified_once(tmp_path, monkeypatch):
    ball = obj(("orange", trimesh.creation.icosphere(5)))
    entry = {"name": "Basketball", "model": "/kit/ball.obj", "width": 24, "height": 24, "depth": 24}
    [found] = read_furniture(library(tmp_path / "Kit.sh3f", entry, ball_obj=ball)).models[
        "basketball"
    ]
    triangles = found.textured.mesh.triangles
    assert len(triangles) < 20480 / 10
    assert np.linalg.norm(triangles - 0.5, axis=2) == pytest.approx(0.5, abs=0.01)
    models.model_of.cache_clear()
    monkeypatch.setattr(models, "_parts", None)
    assert (
        models.model_of(found.piece.asset, UNCHANGED, found.piece.detail).mesh.triangles
        == triangles
    ).all()


def test_a_file_that_is_no_library_is_refused(tmp_path):
    for entries, complaint in (
        ({"a": "b"}, "not a Sweet Home 3D library"),
        ({"PluginFurnitureCatalog.properties": "id=x"}, "No OBJ model"),
    ):
        with pytest.raises(mteqa.FileError, match=complaint):
            read_furniture(zipped(tmp_path / f"{len(complaint)}.sh3f", entries))


def test_an_export_keeps_textures_and_light(flat, tmp_path):
    export_house(flat, tmp_path, mteqa.open_simulator("builtin", look="textured").renderer)
    parts = trimesh.load_scene(tmp_path / "stages" / "flat.glb", process=False).geometry.values()
    pictures = [np.asarray(part.visual.material.baseColorTexture) for part in parts]
    assert sum(each.shape[0] == 256 and each.std(axis=(0, 1))[0] > 2 for each in pictures) >= 3
    assert max(np.ptp(part.visual.vertex_attributes["color"][:, 0]) for part in parts) > 60


@pytest.fixture(scope="module")
def installed():
    try:
        libraries_of("test")
    except mteqa.FileError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))


def test_a_furnished_test_house_shows_nothing_of_a_training_house(installed):
    simulator, shown = mteqa.open_simulator("builtin"), []
    for name in "furnished:0", "furnished:700":
        house = mteqa.load_house(name)
        assert simulator.renderer.is_textured(house)
        shown.append({os.path.basename(item.piece.asset.file) for item in house.objects})
        assert simulator.planner(house).spawn(Random(0))
    assert shown == [{"Scopia.sh3f", "KatorLegaz.sh3f"}, {"BlendSwap-CC-0.sh3f"}]


def test_the_splits_share_no_maker_pattern_or_photograph(data):
    from attrs import evolve

    from mteqa.worlds.rendering.textures.patterns import PATTERNS
    from mteqa.worlds.rendering.textures.photographs import read_photographs

    photographs, used = read_photographs(data / "textures" / "eTeksScopia.sh3t"), []
    for split, makers in LIBRARIES.items():
        chosen = {
            evolve(photographs, split=split).choose(use, at).name
            for use in PATTERNS
            for at in range(200)
        }
        drawn = {each.draw for own in PATTERNS.values() for each in own if each.split == split}
        used.append({*makers, *drawn, *chosen} - {""})
    assert sum(map(len, used)) == len(set().union(*used)) > 200


def test_without_the_libraries_furnished_says_how_to_get_them(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("MTEQA_FURNITURE", str(tmp_path))
    monkeypatch.setenv("MTEQA_CACHE", str(tmp_path))
    ran = cli("eval", "furnished", "--agent", "oracle")
    assert (ran.status, "apt install sweethome3d-furniture" in ran.err) == (2, True)


def test_the_oracle_answers_all_three_families_of_furnished(installed, tmp_path, monkeypatch):
    from mteqa.tasks.eqa import benchmarks

    monkeypatch.setitem(benchmarks.BENCHMARKS["furnished"].seeds, "test", "700..701")
    monkeypatch.setattr(benchmarks, "cache_folder", lambda: tmp_path)
    monkeypatch.setenv("MTEQA_THREADS", "1")
    with pytest.warns(UserWarning, match="not comparable"):
        run = mteqa.evaluate("furnished", "oracle", progress=False)
    assert run.accuracy == 1
    assert {each["id"].partition("-")[0] for each in run.episodes()} == {
        "standard",
        "compositional",
        "spatial",
    }
