"""Scenes that are laid out as Holodeck's source writes them."""

import json

import pytest

import mteqa
from mteqa.worlds.sources import assets
from mteqa.worlds.sources.walls import cut_off_rooms

pytestmark = pytest.mark.filterwarnings("ignore::mteqa.HouseWarning")

HEIGHT = 2.7
SIDES = "west", "north", "east", "south"
SHARED = "wall|den|east|2", "wall|bedroom|west|0"


def xyz(x, y, z):
    return {"x": x, "y": y, "z": z}


def wall(name, room, start, end):
    corners = (start, 0), (start, HEIGHT), (end, HEIGHT), (end, 0)
    return {"id": name, "roomId": room, "polygon": [xyz(x, y, z) for (x, z), y in corners]}


def door(room0, room1, wall0):
    hole = [xyz(1, 0, 0), xyz(2, 2.1, 0)]
    return {"room0": room0, "room1": room1, "wall0": wall0, "holePolygon": hole}


def placed(name, position, yaw=0, asset="ab12" * 8, **more):
    entry = {"id": name, "assetId": asset, "position": xyz(*position), "rotation": xyz(0, yaw, 0)}
    return entry | more


def rectangle(x, z, along_x, along_z):
    """In centimetres, from metres."""
    signs = (1, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)
    return [[100 * x + 50 * a * along_x, 100 * z + 50 * b * along_z] for a, b in signs]


def standing(name, room, x, z, size, yaw=0):
    """Holodeck pads the width and the depth by 10 cm, and turns by right angles."""
    width, height, depth = size
    sides = (depth + 0.1, width + 0.1) if yaw % 180 else (width + 0.1, depth + 0.1)
    corners = rectangle(x, z, *sides)
    return placed(f"{name} ({room})", (x, height / 2, z), yaw, object_name=name, vertices=corners)


def scene(*objects, rooms=("den", "bedroom"), without=(), doors=None, **more):
    """Rooms that are 5 m square, in a row along x. By default a door joins the first two."""
    document = {"rooms": [], "walls": [], "objects": list(objects), "proceduralParameters": {}}
    for index, name in enumerate(rooms):
        corners = [(5 * index + x, z) for x, z in ((0, 0), (0, 5), (5, 5), (5, 0))]
        floor = [xyz(x, 0, z) for x, z in corners]
        document["rooms"].append({"id": name, "roomType": name, "floorPolygon": floor})
        for number, side in enumerate(SIDES):
            if (own := f"wall|{name}|{side}|{number}") not in without:
                document["walls"].append(wall(own, name, corners[number], corners[number - 3]))
    document["walls"].append(wall("wall|den|west|0|exterior", "den", (0, 5), (0, 0)))
    document["doors"] = [door("den", rooms[1], SHARED[0])] if doors is None else doors
    return document | more


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setattr(assets, "find_spec", lambda name: None)

    def load(document):
        (tmp_path / "scene.json").write_text(json.dumps(document))
        return mteqa.load_house(tmp_path / "scene.json")

    return load


def test_objects_are_counted_by_their_names(load):
    chairs = [standing(f"armchair-{n}", "den", 1 + 2 * n, 1, (0.8, 0.9, 0.8)) for n in range(2)]
    house = load(scene(*chairs, standing("bed-0", "bedroom", 8, 3, (1.6, 0.7, 2))))
    assert mteqa.run("How many armchairs are there?", house, "oracle").answer == 2


@pytest.mark.parametrize(
    ("name", "category"),
    [
        ("coffee_table-0", "coffee table"),
        ("Couch-11", "sofa"),
        ("painting2-0", "painting"),
        ("55-inch TV-0", "television"),
        ("remote control for TV-0", "remote control"),
        ("vase with flowers-1", "vase"),
        ("chest_of_drawers-0", "dresser"),
        ("3d printer-0", "3d printer"),
        ("x-ray machine-0", "x ray machine"),
    ],
)
def test_a_name_gives_its_category_from_the_id_alone(load, name, category):
    [item] = load(scene(placed(f"{name} (den)", (2, 0.3, 2)))).objects
    assert item.category == category


def test_an_id_gives_the_support_in_its_own_room_and_in_any_order(load):
    house = load(
        scene(
            placed("mug-0|desk-0 (bedroom)", (7, 0.8, 2)),
            standing("desk-0", "den", 2, 2, (1.4, 0.75, 0.7)),
            standing("desk-0", "bedroom", 7, 2, (1.4, 0.75, 0.7)),
            placed("pen-0|shelf-9 (den)", (2, 1.2, 4)),
        )
    )
    by_name = {item.category: item for item in house.objects}
    desk = house.objects[by_name["mug"].parent]
    assert (desk.category, desk.room, by_name["pen"].parent) == ("desk", 1, None)
    assert by_name["mug"].bottom == pytest.approx(0.75)
    assert by_name["mug"].estimated


def test_children_that_were_added_in_procthors_way_are_kept(load):
    desk = standing("desk-0", "den", 2, 2, (1.4, 0.75, 0.7))
    desk["children"] = [placed("Book|1", (2, 0.77, 2), asset="Book_3")]
    house = load(scene(desk))
    assert [(item.category, item.parent) for item in house.objects] == [("desk", None), ("book", 0)]


@pytest.mark.parametrize("yaw", [0, 90, 180, 270])
def test_what_stands_on_the_floor_has_its_true_box(load, yaw):
    [item] = load(scene(standing("wardrobe-0", "den", 2, 2, (1.3, 2.6, 0.6), yaw))).objects
    assert (item.size, item.estimated) == (pytest.approx((1.3, 2.6, 0.6)), False)


@pytest.mark.parametrize(("x", "listed"), [(0.03, False), (0.02, True)])
def test_a_hung_object_has_no_padding_and_does_not_reach_the_floor(load, x, listed):
    painting = placed("painting-0 (den)", (x, 1.6, 2), 90, vertices=rectangle(0.02, 2, 0.04, 1.2))
    [item] = load(scene(painting, wall_objects=[painting] if listed else [])).objects
    assert item.size[::2] == pytest.approx((1.2, 0.04))
    assert (item.bottom > 1, item.estimated) == (True, True)


def test_a_ceiling_object_is_named_by_its_annotation_and_hangs_from_the_ceiling(load):
    [item] = load(scene(placed("ceiling (den)", (2, 2.4, 2), object_name="chandelier"))).objects
    assert (item.category, item.top) == ("chandelier", pytest.approx(HEIGHT))


def test_an_asset_of_procthors_has_its_box_and_the_scenes_name(load, tmp_path):
    database = {"SideTable": [{"assetId": "Side_Table_1", "boundingBox": xyz(0.4, 0.6, 0.5)}]}
    (tmp_path / "asset-database.json").write_text(json.dumps(database))
    [item] = load(scene(placed("nightstand-0 (den)", (2, 0.3, 2), asset="Side_Table_1"))).objects
    assert (item.category, item.size, item.estimated) == ("nightstand", (0.4, 0.6, 0.5), False)


@pytest.mark.parametrize("rooms", [("exterior", "den"), ("den", "exterior")])
def test_the_door_to_the_exterior_is_the_front_door(load, rooms):
    [front] = load(scene(doors=[door(*rooms, "wall|den|west|0|exterior")])).openings
    # Its wall runs from Unity's z = 5 to 0, and our z is Unity's negated.
    assert (front.kind, front.start, front.end) == ("front door", (0, -4), (0, -3))


def test_a_missing_wall_between_rooms_is_an_opening(load):
    table = standing("table-0", "den", 2, 2, (1.2, 0.75, 0.8))
    bed = standing("bed-0", "bedroom", 8, 3, (1.6, 0.7, 2))
    house = load(scene(table, bed, without=SHARED, doors=[]))
    [opening] = house.openings
    assert (opening.kind, {opening.start, opening.end}) == ("open", {(5, 0), (5, -5)})
    assert mteqa.run("Is the bed bigger than the table?", house, "oracle").answer == "yes"


def test_only_the_missing_stretch_of_a_wall_is_open(load):
    document = scene(without=SHARED, doors=[])
    document["walls"].append(wall("wall|den|east|3", "den", (5, 2), (5, 0)))
    [opening] = load(document).openings
    assert {opening.start, opening.end} == {(5, -2), (5, -5)}


@pytest.mark.parametrize("without", [SHARED[:1], ["wall|den|north|1"]])
def test_an_outer_wall_or_one_side_of_a_wall_that_is_missing_opens_nothing(load, without):
    house = load(scene(without=without, doors=[]))
    assert (house.openings, len(cut_off_rooms(house))) == ((), 1)


def test_a_door_in_a_wall_that_was_then_opened_is_dropped(load):
    house = load(scene(without=SHARED, open_room_pairs=[["bedroom", "den"]]))
    assert [opening.kind for opening in house.openings] == ["open"]
    with pytest.raises(mteqa.HouseError, match='"wall0" should be the id of one of the "walls"'):
        load(scene(without=SHARED))


def test_a_window_that_is_taller_than_its_wall_starts_at_the_floor(load):
    window = {"wall0": "wall|den|north|1", "holePolygon": [xyz(1, -0.2, 0), xyz(2, HEIGHT, 0)]}
    [opening] = load(scene(doors=[], windows=[window])).openings
    assert (opening.kind, opening.bottom, opening.top) == ("window", 0, HEIGHT)


def test_rooms_of_one_kind_have_one_type(load):
    house = load(scene(rooms=("den", "bedroom", "bedroom-2", "bedroom 3", "4. living room")))
    assert [room.type for room in house.rooms] == ["den", *["bedroom"] * 3, "living room"]


@pytest.mark.parametrize("vertices", ["box", [[1, 2]], [[1, "a"]] * 4, [[1, 2, 3]] * 4])
def test_bad_vertices_are_refused_with_their_object(load, vertices):
    with pytest.raises(mteqa.HouseError, match=r'bed-0 \(den\).*"vertices" should be'):
        load(scene(placed("bed-0 (den)", (2, 0.3, 2), vertices=vertices)))
