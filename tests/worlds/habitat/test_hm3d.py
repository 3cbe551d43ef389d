"""HM3D's repeated scenes and its table of labels. A stand-in lists the scenes for habitat-sim."""

import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import mteqa
from mteqa.worlds.simulators.habitat import scenes, stage
from mteqa.worlds.simulators.habitat.annotations import Annotations, Thing
from mteqa.worlds.simulators.habitat.hm3d_labels import (
    corrected,
    find_corrections,
    read_corrections,
)
from mteqa.worlds.simulators.habitat.scene_names import name_scenes
from mteqa.worlds.sources import house_names

FOLDERS = [
    "example/00861-Gl",
    "minival/00800-Te",
    "minival/00802-Wc",
    "train/00006-Hk",
    "train/00009-Vl",
    "val/00800-Te",
    "val/00802-Wc",
    "val/00861-Gl",
    "val/00890-Six",
]
TABLE_NAME = "hm3dsem_category_mappings.tsv"
TABLE = "raw_category\tcategory\tmpcat40\nsofaa\tsofa\tsofa\nlamp,  tall\tfloor lamp\tlighting\n"


def touch(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.fixture
def dataset(tmp_path, monkeypatch):
    """The config of a download of every split, where habitat-sim's downloader puts it."""
    root = tmp_path / "data" / "scene_datasets" / "hm3d"
    handles = [str(touch(root / name / f"{name.split('-')[1]}.basis.glb")) for name in FOLDERS]
    mediator = SimpleNamespace(
        get_scene_handles=list,
        stage_template_manager=SimpleNamespace(get_template_handles=lambda: [*handles, "NONE"]),
    )
    library = SimpleNamespace(metadata=SimpleNamespace(MetadataMediator=lambda: mediator))
    for module in stage, scenes:
        monkeypatch.setattr(module, "library", lambda: library)
    monkeypatch.setitem(sys.modules, "habitat_sim", library)
    monkeypatch.delenv("MTEQA_HM3D_CATEGORIES", raising=False)
    monkeypatch.chdir(root)
    return touch(root / "hm3d.scene_dataset_config.json", "{}")


@pytest.mark.parametrize(
    ("written", "names"),
    [
        ("*", ["Gl", "Hk", "Six", "Te", "Vl", "Wc"]),
        ("val,minival,example", ["Gl", "Six", "Te", "Wc"]),
        ("minival", ["Te", "Wc"]),
        ("train", ["Hk", "Vl"]),
        ("Te,00800-Te,minival/00800-Te", ["Te"]),
    ],
)
def test_a_set_holds_each_scene_once(dataset, written, names):
    found = house_names(f"habitat:{written}", dataset)
    assert sorted(found) == [f"habitat:{name}" for name in names]


def test_the_copy_in_val_is_opened_unless_only_another_is_annotated(dataset):
    touch(dataset.parent / "minival" / "00802-Wc" / "Wc.semantic.txt")
    splits = {name: Path(handle).parts[-3] for name, handle in stage.scenes_of(dataset).items()}
    assert (splits["Te"], splits["Gl"], splits["Wc"]) == ("val", "val", "minival")


@pytest.mark.parametrize(("stored", "meant"), [("val", "Six"), ("minival", "Wc"), ("Te", "Te")])
def test_a_scene_that_was_stored_under_its_splits_name_still_opens(
    dataset, monkeypatch, stored, meant
):
    monkeypatch.setattr(scenes, "opened", lambda key, make, most: make())
    monkeypatch.setattr(scenes, "Stage", lambda config, handle: Path(handle).name)
    assert scenes.open_scene(dataset, stored) == f"{meant}.basis.glb"


@pytest.mark.parametrize(
    ("handles", "names"),
    [
        (["/r/room_0/habitat/s.json", "/r/room_1/habitat/s.json"], ["room_0", "room_1"]),
        (["/d/a/x.glb", "/d/a/y.glb", "/d/b/x.glb"], ["a/x.glb", "y", "b/x.glb"]),
        ([], []),
    ],
)
def test_different_scenes_in_files_of_one_name_stay_apart(handles, names):
    assert name_scenes(handles) == {name: [h] for name, h in zip(names, handles, strict=True)}


@pytest.mark.parametrize("folder", ["data/scene_datasets/hm3d", "data/hm3d_semantics"])
def test_the_table_is_found_beside_the_config_or_where_habitat_sim_has_it(
    dataset, tmp_path, folder
):
    touch(tmp_path / folder / TABLE_NAME, TABLE)
    table = find_corrections(dataset)
    labels = [corrected(label, table) for label in ("Sofaa", "lamp, tall", "harp")]
    assert labels == ["sofa", "floor lamp", "harp"]


def test_the_table_is_found_in_the_checkout_that_habitat_sim_runs_from(dataset, tmp_path):
    touch(tmp_path / "sim" / "data" / "hm3d_semantics" / TABLE_NAME, TABLE)
    sys.modules["habitat_sim"].__path__ = [str(tmp_path / "sim" / "src_python" / "habitat_sim")]
    assert find_corrections(dataset)["sofaa"] == "sofa"


def test_a_table_that_is_named_is_used_and_must_exist(dataset, tmp_path, monkeypatch):
    monkeypatch.setenv("MTEQA_HM3D_CATEGORIES", str(tmp_path / "mine.csv"))
    with pytest.raises(mteqa.FileError, match=r"mine\.csv: no such file"):
        find_corrections(dataset)
    touch(tmp_path / "mine.csv", "Category;Raw category\r\nbed;bad\r\n")
    assert find_corrections(dataset) == {"bad": "bed"}


def test_another_file_is_not_taken_for_the_table(tmp_path):
    with pytest.raises(mteqa.FileError, match="the columns raw_category and category"):
        read_corrections(touch(tmp_path / TABLE_NAME, "index\tname\n1\twall\n"))


def test_a_table_with_no_labels_is_refused(tmp_path):
    with pytest.raises(mteqa.FileError, match="has no row with both"):
        read_corrections(touch(tmp_path / TABLE_NAME, "raw_category\tcategory\n\tunknown\n"))


def test_only_a_scene_of_hm3ds_is_given_the_table_or_warned_of_its_lack(dataset, monkeypatch):
    def table_given(rough):
        found = Annotations((Thing(1, "sofaa", None, rough=rough),), (), np.empty((0, 3, 3)))
        scene = SimpleNamespace(annotations=lambda: found, draw=None)
        monkeypatch.setattr(scenes, "open_scene", lambda config, name: scene)
        monkeypatch.setattr(scenes, "read_house", lambda *arguments: arguments[-1])
        return scenes.load_scene("Te", dataset)

    with pytest.warns(mteqa.HouseWarning, match=f"{TABLE_NAME} was not found"):
        assert table_given(rough=True) == {}
    touch(dataset.with_name(TABLE_NAME), TABLE)
    assert table_given(rough=True)["sofaa"] == "sofa"
    assert table_given(rough=False) == {}
