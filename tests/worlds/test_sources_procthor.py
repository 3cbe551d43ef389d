import json
import math
import shutil
import warnings

import pytest
from attrs import evolve

from mteqa.dsl.lexicon import canonical
from mteqa.errors import HouseWarning, InputError
from mteqa.worlds.house.annotations import encloses, place
from mteqa.worlds.sources import assets, house_names, load_house

BOXES = {
    "Bed": ("Bed_1", 1.5, 1.0, 2.0),
    "Book": ("Book_1", 0.2, 0.04, 0.3),
    "Fridge": ("Fridge_1", 0.8, 2.0, 0.6),
    "CounterTop": ("Countertop_L_6x6", 2.0, 0.94, 2.0),
}


def xyz(x, y, z):
    return {"x": x, "y": y, "z": z}


def thing(asset, position, yaw=0, *children):
    entry = {"id": f"{asset}{position}", "assetId": asset, "children": list(children)}
    return entry | {"position": xyz(*position), "rotation": xyz(0, yaw, 0)}


def wall(name, start, end, **more):
    polygon = [xyz(x, y, z) for y in (0, 3) for x, z in (start, end)]
    return {"id": name, "roomId": name[0], "polygon": polygon, **more}


def hole(wall, low, high, room0="a", room1="b"):
    polygon = [xyz(low, 0, 0), xyz(high, 2, 0)]
    return {"id": "d", "wall0": wall, "room0": room0, "room1": room1, "holePolygon": polygon}


def document(*objects, doors=(), empty=False):
    """Two rooms, 6 m square, that meet along x = 6."""
    floor = [(0, 0), (0, 3), (0, 6), (6, 6), (6, 0)]
    return {
        "rooms": [
            {"id": name, "roomType": kind, "floorPolygon": [xyz(x + dx, 0, z) for x, z in floor]}
            for name, kind, dx in (("a", "LivingRoom", 0), ("b", "Kitchen", 6))
        ],
        "walls": [
            wall("a|6|0|6|6", (6, 6), (6, 0), empty=empty),
            wall("b|6|0|6|6", (6, 0), (6, 6), empty=empty),
            wall("a|south", (0, 0), (6, 0)),
        ],
        "doors": list(doors),
        "objects": list(objects),
    }


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setattr(assets, "find_spec", lambda name: None)
    database = {
        kind: [{"assetId": asset, "objectType": kind, "boundingBox": xyz(*size)}]
        for kind, (asset, *size) in BOXES.items()
    }
    (tmp_path / "asset-database.json").write_text(json.dumps(database))
    (tmp_path / "houses").mkdir()

    def load(document, name="house.json", assets=None):
        (tmp_path / "houses" / name).write_text(json.dumps(document))
        return load_house(tmp_path / "houses" / name, assets)

    return load


def test_what_is_on_the_right_in_unity_is_on_the_right_here(load):
    # In Unity, yaw 90 faces +x, and then -z is on the right.
    bed, book = load(document(thing("Bed_1", (3, 0.5, 3), 90), thing("Book_1", (5, 0, 2)))).objects
    (two_ahead_one_right,) = place(((1, -2),), bed.center[0], bed.center[2], bed.yaw)
    assert two_ahead_one_right == pytest.approx((book.center[0], book.center[2]))


def test_rooms_keep_their_floors_and_hold_their_objects(load):
    house = load(document(thing("Fridge_1", (9, 1, 3)), thing("Book_1", (-0.01, 1, 3))))
    assert [(room.type, room.area, len(room.outline)) for room in house.rooms] == [
        ("living room", 36, 4),
        ("kitchen", 36, 4),
    ]
    assert [(item.category, item.room) for item in house.objects] == [("fridge", 1), ("book", 0)]
    assert (house.height, house.objects[0].size) == (3, (0.8, 2, 0.6))


def test_a_door_is_measured_from_its_walls_first_point_and_the_front_door_is_shut(load):
    doors = [hole("a|6|0|6|6", 1, 2), hole("a|south", 2, 3, "a", "a")]
    assert [(each.kind, each.start, each.end) for each in load(document(doors=doors)).openings] == [
        ("door", (6, -5), (6, -4)),
        ("front door", (2, 0), (3, 0)),
    ]


def test_a_pair_of_empty_walls_is_one_open_boundary(load):
    (opening,) = load(document(empty=True)).openings
    assert (opening.kind, {opening.start, opening.end}) == ("open", {(6, 0), (6, -6)})


def test_furniture_is_fitted_to_its_children(load):
    bed = thing("Bed_1", (3, 0.5, 3), 0, thing("Book_1", (3, 0.42, 3)))
    books = [thing("Book_1", (9, y, 3)) for y in (0.52, 1.22, 2.02)]
    bed, *others = load(document(bed, thing("Fridge_1", (9, 1, 3), 0, *books))).objects
    assert (bed.levels, others[1].levels) == (pytest.approx((0.4,)), pytest.approx((0.5, 1.2)))
    assert [item.parent for item in others] == [0, None, 2, 2, 2]
    assert [item.enclosed for item in others] == [False, False, True, True, False]


def test_a_bed_with_things_on_two_storeys_is_a_bunk_bed(load):
    books = [thing("Book_1", (3, y, 3)) for y in (0.02, 0.27, 0.4, 1.02)]
    bed = load(document(thing("Bed_1", (3, 0.5, 3), 0, *books))).objects[0]
    assert bed.levels == pytest.approx((0.25, 1.0))


def test_a_corner_counter_leaves_the_floor_between_its_arms_free(load):
    (counter,) = load(document(thing("Countertop_L_6x6", (3, 0.47, 3)))).objects
    unity_corners = [(3.9, 3.9), (3.9, 2.1), (2.1, 2.1), (2.1, 3.9)]
    assert [encloses(counter.footprint, x, -z) for x, z in unity_corners] == [1, 1, 1, 0]


def test_a_tipped_object_gets_an_upright_box_around_it(load):
    fallen = thing("Fridge_1", (3, 0.3, 3)) | {"rotation": xyz(90, 0, 0)}
    assert load(document(fallen)).objects[0].size == pytest.approx((0.8, 0.6, 2))


def test_colours_follow_the_house_and_not_its_file(load):
    books = document(*(thing("Book_1", (1, 0.02, 1 + n / 10)) for n in range(20)))
    house = load(books)
    assert evolve(load(books, "renamed.json"), name=house.name) == house
    books["rooms"][1]["floorPolygon"][3]["x"] += 1
    assert [each.color for each in load(books).objects] != [each.color for each in house.objects]


def test_without_the_database_sizes_are_estimated_with_one_warning(load, tmp_path):
    (tmp_path / "asset-database.json").rename(tmp_path / "elsewhere.json")
    chest = thing("08b0b11c1ffe4080b0b17418e65fb30c", (3, 0.2, 3)) | {"objectType": "ObjaChest"}
    things = document(thing("Fridge_1", (9, 1, 0.3)), thing("Towel_Statue_2", (1, 0.1, 1)), chest)
    with pytest.warns(HouseWarning, match="--assets") as caught:
        items = load(things).objects
    assert len(caught) == 1
    assert [item.category for item in items if item.estimated] == ["fridge", "statue", "chest"]
    assert items[0].size[1:] == pytest.approx((2, 0.6))
    with pytest.warns(HouseWarning, match="not in .*elsewhere"):
        assert not load(things, assets=tmp_path / "elsewhere.json").objects[0].estimated


def test_the_database_is_found_in_an_installed_package(load, tmp_path, monkeypatch):
    monkeypatch.undo()
    databases = tmp_path / "site" / "procthor" / "databases"
    databases.mkdir(parents=True)
    (databases.parent / "__init__.py").write_text("raise ImportError")
    shutil.move(tmp_path / "asset-database.json", databases)
    monkeypatch.syspath_prepend(tmp_path / "site")
    assert load(document(thing("Bed_1", (3, 0.5, 3)))).objects[0].size == (1.5, 1, 2)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (document(thing("Bed_1", (math.nan, 0, 0))), 'object "Bed_1.*"x" in "position"'),
        (document({"id": "lost"}), 'object "lost": "assetId" is missing'),
        (document(doors=[hole("nowhere", 1, 2)]), "wall0"),
        (document(doors=[hole("a|south", 7, 8)]), "not on its wall"),
        (document() | {"walls": []}, "walls"),
    ],
)
def test_a_damaged_house_names_the_entry(load, bad, cause):
    with pytest.raises(InputError, match=cause):
        load(bad)


def test_another_file_is_not_taken_for_the_database(load, tmp_path):
    with pytest.raises(InputError, match="is not ProcTHOR's asset-database"):
        load(document(), assets=tmp_path / "houses" / "house.json")


@pytest.fixture(scope="module")
def houses(data):
    with warnings.catch_warnings(action="ignore", category=HouseWarning):
        return [load_house(name) for name in house_names(data / "procthor" / "houses")]


def test_every_real_house_loads_with_its_rooms_connected(houses):
    assert len(houses) == 192
    for house in houses:
        groups = {room.id: {room.id} for room in house.rooms}
        for way in (each for each in house.openings if each.passable):
            (x0, z0), (x1, z1) = way.start, way.end
            yaw = math.degrees(math.atan2(z0 - z1, x1 - x0))
            sides = place(((0, 0.05), (0, -0.05)), (x0 + x1) / 2, (z0 + z1) / 2, yaw)
            joined = set().union(*(groups[house.room_at(*side).id] for side in sides))
            groups |= dict.fromkeys(joined, joined)
        assert len(groups[0]) == len(house.rooms), house.name


def test_real_furniture_backs_onto_walls_and_things_rest_on_the_arms_of_counters(houses):
    for house in houses[::4]:
        for item in house.objects:
            x, _, z = item.center
            if item.category in ("fridge", "toilet", "dresser") and not item.estimated:
                (behind,) = place(((0, item.size[2] / 2 + 0.3),), x, z, item.yaw)
                assert not encloses(house.rooms[item.room].outline, *behind), house.name
            if item.parent is not None and house.objects[item.parent].outline:
                assert encloses(house.objects[item.parent].footprint, x, z), house.name


def test_asset_ids_spell_the_type_that_the_database_gives(data):
    database = json.loads((data / "procthor" / "asset-database.json").read_text())
    for kind, entries in database.items():
        assert {assets.spelt_category(each["assetId"]) for each in entries} == {canonical(kind)}
