import gzip
import json
import math
import os

import attrs
import pytest
from attrs import evolve

from mteqa.errors import HouseError, InputError
from mteqa.worlds.house.annotations import House, Item, Opening, Room, Scan
from mteqa.worlds.house.design import Asset, Design, Piece
from mteqa.worlds.sources import fingerprint, house_names, house_to_json, load_house, write_house

SQUARE = ((0, 0), (4, 0), (4, 4), (0, 4))
KITCHEN = Room(0, "kitchen", SQUARE, (1, 2, 3), (4, 5, 6), "tiles", (1, 0.9, 0.8))
CORNER = ((-0.5, -0.5), (0.5, -0.5), (0.5, 0.5))
FRIDGE = Item(
    0, "fridge", 0, (1, 1, 1), (1, 2, 1), 1 / 3, "white", 9, levels=(0.5,), outline=CORNER
)
EGG = Item(1, "egg", 0, (1, 0.55, 1), (0.1, 0.1, 0.1), 0, "brown", 0, 0, True, estimated=True)
WINDOW = Opening("window", (1, 0), (2, 0), 1, 2)
HOUSE = House("mine", (KITCHEN,), (FRIDGE, EGG), (WINDOW,), 3, 0.2, (0, 1, 0))

VERSION_1 = (
    '{"format":"mteqa-house","version":1,"name":"mine","height":3,"wall_thickness":0.2,'
    '"sun":[0,1,0],"rooms":[{"id":0,"type":"kitchen","outline":[[0,0],[4,0],[4,4],[0,4]],'
    '"wall_color":[1,2,3],"floor_color":[4,5,6],"flooring":"tiles","light":[1,0.9,0.8]}],'
    '"objects":[{"id":0,"category":"fridge","room":0,"center":[1,1,1],"size":[1,2,1],'
    '"yaw":0.3333333333333333,"color":"white","style":9,"parent":null,"enclosed":false,'
    '"levels":[0.5],"outline":[[-0.5,-0.5],[0.5,-0.5],[0.5,0.5]],"estimated":false},'
    '{"id":1,"category":"egg","room":0,"center":[1,0.55,1],"size":[0.1,0.1,0.1],"yaw":0,'
    '"color":"brown","style":0,"parent":0,"enclosed":true,"levels":[],"outline":null,'
    '"estimated":true}],"openings":[{"kind":"window","start":[1,0],"end":[2,0],"bottom":1,"top":2}]}'
)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = "".join(f"{house_to_json(evolve(HOUSE, height=3 + n))}\n" for n in range(3))
    (tmp_path / "set.jsonl.gz").write_bytes(gzip.compress(lines.encode()))
    write_house(HOUSE, tmp_path / "house10.json")
    write_house(HOUSE, tmp_path / "house2.JSON.gz")
    return tmp_path


@pytest.mark.parametrize("name", ["house10.json", "house2.JSON.gz", "set.jsonl.gz#0"])
def test_a_stored_house_comes_back_whole_under_the_name_it_was_asked_by(folder, name):
    house = load_house(name)
    assert house == evolve(HOUSE, name=name)
    assert fingerprint(house) == fingerprint(HOUSE)


def test_the_first_version_of_the_format_still_opens(folder):
    (folder / "old.json").write_text(VERSION_1)
    assert load_house("old.json") == evolve(HOUSE, name="old.json")


def test_every_field_of_a_house_is_stored():
    room = evolve(HOUSE.rooms[0], estimated=True, floor_area=9.0)
    item = evolve(HOUSE.objects[0], has_color=False, axes=((1, 0, 0), (0, 1, 0), (0, 0, 1)))
    item = evolve(item, piece=Piece(Asset("home.sh3d", "1", "abc"), detail=700))
    scan = Scan("scenes.json", "one", 0.5, (7, 8), "abc")
    house = evolve(
        HOUSE, rooms=(room,), objects=(item,), scan=scan, complete=False, design=Design()
    )
    stored = json.loads(house_to_json(house))
    parts = {Room: stored["rooms"][0], Item: stored["objects"][0], Opening: stored["openings"][0]}
    for kind, entry in {House: stored, Scan: stored["scan"], **parts}.items():
        assert set(attrs.fields_dict(kind)) <= set(entry)


def test_a_generated_house_is_stored_whole(folder):
    house = load_house(" Seed: 7")
    write_house(house, folder / "seven.json")
    assert house.name == "seed:7"
    assert load_house("seven.json") == evolve(house, name="seven.json")


def test_a_fingerprint_follows_the_content_but_not_the_last_digit():
    def with_egg(**changes):
        return fingerprint(evolve(HOUSE, objects=(FRIDGE, evolve(EGG, **changes))))

    assert with_egg(yaw=-1e-15) == fingerprint(HOUSE)
    assert len({with_egg(), with_egg(color="white"), with_egg(center=(1.001, 0.55, 1))}) == 3


def test_sets_name_their_houses_in_order(folder):
    numbered = [f"set.jsonl.gz#{n}" for n in range(3)]
    (folder / "asset-database.json").write_text("{}")
    (folder / "notes.txt").write_text("not a house")
    assert house_names("seed:8..10") == ["seed:8", "seed:9", "seed:10"]
    assert house_names("set.jsonl.gz") == numbered
    assert house_names("set.jsonl.gz#1") == ["set.jsonl.gz#1"]
    assert house_names(".") == ["house2.JSON.gz", "house10.json", *numbered]
    assert [load_house(name).height for name in reversed(numbered)] == [5, 4, 3]


def test_a_folder_without_houses_suggests_one_below_though_another_vanishes(tmp_path, monkeypatch):
    for name in ("gone", "val"):
        (tmp_path / name).mkdir()
    write_house(HOUSE, tmp_path / "val" / "house.json")
    scandir = os.scandir

    def removing(path):
        if str(path).endswith("gone"):
            os.rmdir(path)
        return scandir(path)

    monkeypatch.setattr(os, "scandir", removing)
    with pytest.raises(HouseError, match=r"holds no .* Did you mean .*val\?"):
        house_names(tmp_path)
    assert not (tmp_path / "gone").exists()


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("house1.json", 'no such file. Did you mean "house10.json"'),
        ("sett.jsonl.gz#1", 'no such file. Did you mean "set.jsonl.gz"'),
        ("set.jsonl.gz#3", "#0 to #2"),
        ("set.jsonl.gz#-1", "number, from 0"),
        ("set.jsonl.gz", "set of 3 houses.* set.jsonl.gz#0"),
        ("house10.json#0", 'Drop "#0"'),
        ("seed:0..99", "set of 100 houses.* seed:0"),
        ("seed:9..2", "seed:2..9"),
        ("seed:-1", "not a seed"),
        ("seed:0..99999999999", "the limit"),
        ("7", "named seed:7"),
        ("", "No house is named"),
        (".", "folder"),
    ],
)
def test_a_bad_name_is_refused_with_the_nearest_fix(folder, name, cause):
    with pytest.raises(InputError, match=cause):
        load_house(name)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (VERSION_1[:300], "cut off"),
        (VERSION_1.replace('"version":1', '"version":9'), "version 9.*Upgrade"),
        (VERSION_1.replace('"yaw":0,', '"jaw":0,'), 'object 1: .*Did you mean "yaw"'),
        (VERSION_1.replace("[1,2,1]", "[1,2]"), '"size" should be a list of 3'),
        (f"{VERSION_1}\n{VERSION_1}", "Rename it to end in .jsonl"),
        ('{"question": "Is it big?"}', "not a house"),
    ],
    ids=["empty", "cut", "newer", "key", "shape", "lines", "other"],
)
def test_a_bad_file_is_refused_with_the_cause(folder, text, cause):
    (folder / "bad.json").write_text(text)
    with pytest.raises(InputError, match=cause):
        load_house("bad.json")


def outlined(*corners):
    return {"rooms": (evolve(KITCHEN, outline=corners),)}


def fridge(**changes):
    return {"objects": (evolve(FRIDGE, **changes), EGG)}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"rooms": ()}, "no rooms"),
        ({"rooms": (KITCHEN, evolve(KITCHEN, id=1))}, "overlap"),
        ({"rooms": (KITCHEN,) * 201}, "limit is 200"),
        (outlined((0, 0), (4, 4), (4, 0), (0, 5)), "crosses"),
        (outlined((0, 0), (1, 1), (2, 2)), "doubles back"),
        (outlined((0, 0), (4, 0), (4, 0.01)), "covers"),
        (outlined((0, 0), (400, 0), (400, 300)), "in metres"),
        ({"sun": (0, 0, 0)}, "direction"),
        ({"openings": (evolve(WINDOW, end=(1, 0)),)}, "no width"),
        (fridge(size=(1, 0, 1)), "size"),
        (fridge(color="whit"), 'Did you mean "white"'),
        (fridge(room=1), "no room 1"),
        (fridge(parent=1), "rests on itself"),
        (fridge(id=5), "count from 0"),
    ],
)
def test_an_unsound_house_is_refused(folder, changes, cause):
    write_house(evolve(HOUSE, **changes), folder / "bad.json")
    with pytest.raises(HouseError, match=cause):
        load_house("bad.json")


def numbers_in(value):
    for key, part in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(part, dict | list):
            yield from numbers_in(part)
        elif type(part) in (int, float):
            yield value, key


@pytest.mark.parametrize("bad", [math.nan, math.inf, -1e300, 10**400], ids=list("nilh"))
def test_no_number_of_a_house_may_be_absurd(folder, bad):
    document = json.loads(VERSION_1)
    for holder, key in numbers_in(document):
        good, holder[key] = holder[key], bad
        (folder / "bad.json").write_text(json.dumps(document))
        with pytest.raises(HouseError):
            load_house("bad.json")
        holder[key] = good
