import math
import warnings
from random import Random
from xml.etree.ElementTree import fromstring
from zipfile import ZipFile

import numpy as np
import pytest
import shapely

import mteqa
from mteqa.files import archives
from mteqa.tasks.eqa.inventory import take_inventory
from mteqa.worlds.rendering.mesh import FIRST_OBJECT, WALL
from mteqa.worlds.rendering.render import Camera
from mteqa.worlds.sources import fingerprint, house_names, write_house
from mteqa.worlds.sources.homes.names import object_named, room_named
from mteqa.worlds.sweethome import models
from tests.worlds.sweethome_files import (
    door,
    element,
    home,
    piece,
    png,
    room,
    wall,
    walls_round,
    zipped,
)

pytestmark = pytest.mark.filterwarnings("ignore::mteqa.HouseWarning")

SIMULATOR = mteqa.open_simulator("builtin")
OUTER = walls_round(0, 0, 800, 400)
MIDDLE, DOOR = wall(400, 0, 400, 400), door(400, 200, angle=math.pi / 2)
ROOMS = room(5, 5, 395, 395, name="Living room") + room(405, 5, 795, 395, name="Bedroom #2")
FLAT = OUTER, MIDDLE, DOOR, ROOMS
SOFA = {"model": "sofa", "width": 200, "depth": 100, "height": 90}


@pytest.fixture
def load(tmp_path):
    return lambda *parts, **entries: mteqa.load_house(
        home(tmp_path / "home.sh3d", *parts, **entries)
    )


def seen(house, x, y, z, yaw, pitch=0, simulator=SIMULATOR):
    """The colour, the depth and the id straight ahead."""
    frames = simulator.draw(
        [house], [(x, y, z, yaw)], Camera(1, 1, 0.2, pitch), ("rgb", "depth", "instances")
    )
    return tuple(each[0, 0, 0] for each in frames)


def can_walk(house, first, second):
    planner = SIMULATOR.planner(house)
    x, z = shapely.Polygon(house.rooms[first].outline).centroid.coords[0]
    return planner.route(mteqa.Pose(x, z), house.rooms[second]) is not None


def test_a_drawn_flat_is_asked_about(load):
    window = door(100, 0, "Fixed window", elevation=90, height=120)
    house = load(
        *FLAT, window, door(600, 400), piece("Sofa", 200, 60, **SOFA), piece("Bed", 700, 200)
    )
    assert [(each.type, each.area) for each in house.rooms] == [
        ("living room", 15.21),
        ("bedroom", 15.21),
    ]
    assert sorted(each.kind for each in house.openings) == ["door", "front door", "window"]
    trace = mteqa.run("What color is the sofa in the living room?", house, "oracle")
    assert (trace.answer, can_walk(house, 0, 1)) == ("red", True)
    assert mteqa.run("How many windows are there?", house, "oracle").answer == 1


def test_rooms_are_parted_by_a_wall_and_joined_where_there_is_none(load):
    assert not can_walk(load(OUTER, MIDDLE, ROOMS), 0, 1)
    open_plan = load(OUTER, wall(400, 0, 400, 150), ROOMS)
    assert ([each.kind for each in open_plan.openings], can_walk(open_plan, 0, 1)) == (
        ["open"],
        True,
    )
    assert seen(open_plan, 2, 1, 1, -90)[1] == pytest.approx(1.95, abs=0.01)
    assert seen(open_plan, 2, 1, 3, -90)[1] == pytest.approx(5.95, abs=0.01)


def test_a_low_wall_is_seen_over_but_not_walked_through(load):
    house = load(OUTER, wall(400, 0, 400, 400, height=80), ROOMS)
    assert [seen(house, 2, y, 2, -90)[1] for y in (0.5, 1.2)] == pytest.approx(
        [1.95, 5.95], abs=0.01
    )
    assert not can_walk(house, 0, 1)


def test_rooms_that_are_drawn_along_the_middles_of_walls_are_as_good(load):
    house = load(
        OUTER,
        MIDDLE,
        DOOR,
        room(0, 0, 400, 400, name="Kitchen"),
        room(399, 0, 800, 402, name="Bath"),
    )
    assert can_walk(house, 0, 1)
    assert [seen(house, 2, y, 2, -90)[1] for y in (1, 2.3)] == pytest.approx([5.95, 1.95], abs=0.01)


@pytest.mark.parametrize(
    ("attributes", "eye", "tag_is_at"),
    [
        ({}, (2, 3.5, 0), 2.9),
        ({"modelMirrored": "true"}, (2, 3.5, 0), 1.1),
        ({"angle": math.pi}, (2, 0.5, 180), 1.1),
    ],
)
def test_a_piece_faces_down_the_plan_and_may_be_mirrored_or_turned(
    load, attributes, eye, tag_is_at
):
    house = load(*FLAT, piece("Sofa", 200, 200, **SOFA, **attributes))
    red, green, _ = seen(house, tag_is_at, 0.25, eye[1], eye[2])[0]
    assert green > 2 * int(red)
    red, green, _ = seen(house, 4 - tag_is_at, 0.25, eye[1], eye[2])[0]
    assert red > 2 * int(green)


def test_a_quarter_turn_is_clockwise_on_the_plan(load):
    house = load(*FLAT, piece("Sofa", 200, 200, **SOFA, angle=math.pi / 2))
    # Its back is then to the right, and only the back is this high.
    assert seen(house, 0.5, 0.7, 2, -90)[1] == pytest.approx(1.8, abs=0.02)


def test_a_colour_is_the_designers_and_a_mixed_one_is_not_asked_about(load):
    recolored = element("material", name="red", color="FF2040C0")
    stripes = element("texture", name="s", width=20, height=20, image="stripes")
    pieces = (
        piece("Sofa", 150, 60, recolored, **SOFA),
        piece("Chair", 100, 300, color="FFF0D020"),
        piece("Stool", 200, 300, stripes),
        piece("Bench", 300, 300, color="FFE1CDAA"),
    )
    house = load(*FLAT, *pieces, stripes=png((200, 20, 20), (20, 20, 200)))
    assert [each.has_color and each.color for each in house.objects] == [
        "blue",
        "yellow",
        False,
        False,
    ]
    with pytest.raises(mteqa.ReferentError, match="stool has no one clear color"):
        mteqa.run("What color is the stool?", house, "oracle")


def test_each_side_of_a_wall_has_its_own_paint_and_a_floor_its_texture(load):
    painted = wall(400, 0, 400, 400, leftSideColor="FF2020C0", rightSideColor="FFC02020")
    boards = element(
        "texture", attribute="floorTexture", name="s", width=100, height=100, image="stripes"
    )
    house = load(
        OUTER,
        painted,
        room(5, 5, 395, 395, boards),
        room(405, 5, 795, 395),
        stripes=png((20, 200, 20), (200, 20, 20)),
    )
    # Going down the plan, the right side is the one to the left of the picture.
    assert [seen(house, x, 1, 2, yaw)[0].argmax() for x, yaw in ((2, -90), (6, 90))] == [0, 2]
    assert [seen(house, x, 1, 2, 0, -90)[0].argmax() for x in (2.25, 2.75)] == [1, 0]


def test_groups_are_opened_and_whatever_is_left_out_is_listed(load, cli, tmp_path):
    group = element(
        "furnitureGroup",
        piece("Chair", 100, 100) + element("furnitureGroup", piece("Stool", 200, 100)),
        name="Group",
    )
    hidden = element("furnitureGroup", piece("Piano", 300, 300), name="Group", visible="false")
    outdoors = (
        room(-500, -500, 1500, 900, name="Jardin")
        + room(0, 410, 800, 600, ceilingVisible="false")
        + piece("Tree", -200, 0)
    )
    house = load(*FLAT, group, hidden, outdoors, room(395, 155, 405, 245), room(100, 200, 300, 350))
    assert [each.category for each in house.objects] == ["chair", "stool"]
    assert [each.area for each in house.rooms] == [15.21, 15.21]
    assert cli("house", tmp_path / "home.sh3d", "--json").json["left_out"] == [
        'the room "Jardin": it is outdoors',
        "an unnamed room of 15.2 m²: it is outdoors",
        "an unnamed room of 0.1 m²: it is as narrow as a door sill",
        "an unnamed room of 3.0 m²: it is a patch on the floor of another room",
        "Piano: it is hidden",
        "Tree: it is outside the rooms",
    ]


def test_a_bare_box_is_in_the_way_but_is_no_object(load):
    house = load(
        *FLAT,
        piece("Boîte", 200, 200, catalogId="eTeks#texturableBox"),
        piece("Cardboard box", 600, 200),
    )
    assert [each.category for each in house.objects] == ["box"]
    assert (seen(house, 2, 0.5, 3, 0)[2], seen(house, 6, 0.5, 3, 0)[2]) == (WALL, FIRST_OBJECT)
    assert not SIMULATOR.planner(house).holds(mteqa.Pose(2, 2))


def test_an_unnamed_room_is_told_by_its_contents_with_a_warning(load):
    rooms = room(5, 5, 395, 395) + room(405, 5, 795, 395, name="Zone B")
    with pytest.warns(
        mteqa.HouseWarning, match='15.2 m² is a kitchen, "Zone B" of 15.2 m² is a bedroom'
    ):
        load(
            OUTER,
            MIDDLE,
            DOOR,
            rooms,
            piece("Kühlschrank", 100, 100),
            piece("Lit double", 600, 200),
        )


@pytest.mark.parametrize("gap", [0, 30])
def test_rooms_are_found_between_walls_even_if_those_do_not_quite_meet(load, gap):
    outer = (
        wall(0, 0, 800, 0) + wall(800, 0, 800, 400) + wall(800, 400, 0, 400) + wall(0, 400, 0, gap)
    )
    house = load(outer, MIDDLE, DOOR, piece("Bed", 600, 200))
    assert sorted(each.area for each in house.rooms) == pytest.approx([15.21, 15.21], rel=0.01)
    assert can_walk(house, 0, 1)


def test_rooms_with_no_walls_are_closed_in(load):
    house = load(room(0, 0, 400, 400, name="Kitchen"), room(400, 0, 800, 400, name="Salon"))
    assert (can_walk(house, 0, 1), seen(house, 2, 1, 2, 0)[1]) == (True, pytest.approx(2))


def test_a_round_wall_bulges_as_the_program_draws_it(load):
    house = load(room(0, 0, 800, 800, name="Hall"), wall(200, 400, 600, 400, arcExtent=math.pi))
    assert seen(house, 4, 1, 0.5, 180)[1] == pytest.approx(1.45, abs=0.03)


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("Salle de bains", "bathroom"),
        ("KINDERSCHLAFZIMMER", "bedroom"),
        ("Sala de jantar", "dining room"),
        ("Кухня", "kitchen"),
        ("主卧室", "bedroom"),
        ("Kitchen / dining", "kitchen"),
        ("WC 1", "bathroom"),
        ("Tom", None),
    ],
)
def test_a_rooms_name_is_read_in_other_languages(name, kind):
    assert room_named(name) == kind


@pytest.mark.parametrize(
    ("name", "catalog_id", "category"),
    [
        ("Computer desk", "", "desk"),
        ("Apple iPod", "", None),
        ("Fridge & Freezer", "", "fridge"),
        ("Table basse", "", "coffee table"),
        ("Bureau", "", "desk"),
        ("Sänky", "eTeks#bed140x190", "bed"),
        ("Pesukone", "eTeks#clothesWasher", "washing machine"),
        ("Mirror", "eTeks#texturableBox", "mirror"),
    ],
)
def test_a_pieces_name_is_read_by_its_noun_or_its_id(name, catalog_id, category):
    assert object_named(name, catalog_id, (1, 1, 1)) == category


def test_a_level_is_named_or_numbered(tmp_path):
    def level(name, elevation):
        return element(
            "level", id=name.lower(), name=name, elevation=elevation, height=250, floorThickness=12
        )

    path = home(
        tmp_path / "tall.sh3d",
        level("Upstairs", 262) + level("Ground", 0) + level("Roof", 524),
        room(0, 0, 400, 400, name="Kitchen", level="ground")
        + piece("Stove", 100, 100, level="ground"),
        room(0, 0, 400, 300, name="Bedroom", level="upstairs"),
    )
    assert house_names(tmp_path) == [f"{path}#0", f"{path}#1"]
    assert [
        mteqa.load_house(f"{path}#{each}").rooms[0].type for each in (1, "upstairs", "Ground")
    ] == ["bedroom", "bedroom", "kitchen"]
    with pytest.warns(mteqa.HouseWarning, match=r"this is #0 \(Ground\).*#1 \(Upstairs\)"):
        assert len(mteqa.load_house(path).objects) == 1
    with pytest.raises(mteqa.HouseError, match='Did you mean "Ground"'):
        mteqa.load_house(f"{path}#Grund")
    with pytest.raises(mteqa.HouseError, match=r"no rooms indoors.*These levels have: #0"):
        mteqa.load_house(f"{path}#Roof")


def test_a_stored_home_is_the_same_and_outlives_its_file(load, tmp_path, monkeypatch):
    house = load(*FLAT, piece("Sofa", 200, 200, **SOFA))
    write_house(house, tmp_path / "house.json")
    (tmp_path / "home.sh3d").rename(tmp_path / "moved.sh3d")
    stored = mteqa.load_house(tmp_path / "house.json")
    assert (
        fingerprint(stored)
        == fingerprint(house)
        == fingerprint(mteqa.load_house(tmp_path / "moved.sh3d"))
    )
    models.model_of.cache_clear()
    assert seen(stored, 2, 0.25, 3.5, 0)[2] == FIRST_OBJECT
    models.model_of.cache_clear()
    monkeypatch.setenv("MTEQA_CACHE", str(tmp_path / "empty"))
    with pytest.raises(mteqa.FileError, match=r"home\.sh3d, which is missing"):
        seen(mteqa.load_house(tmp_path / "house.json"), 2, 0.25, 3.5, 0)


def test_a_piece_whose_model_is_damaged_is_drawn_with_ours(load):
    house = load(
        *FLAT,
        piece("Sofa", 200, 200, model="bad"),
        piece("Bed", 600, 200, model="gone"),
        bad="v 1 2\nf 1 2 9",
    )
    assert [(each.category, each.piece) for each in house.objects] == [
        ("sofa", None),
        ("bed", None),
    ]
    assert "the model of Sofa" in house.design.left_out[0]


@pytest.mark.parametrize(
    ("entries", "complaint"),
    [
        ({"Home": "java"}, "old format.*save it again"),
        ({"notes.txt": "x"}, "not a Sweet Home 3D home"),
        ({"Home.xml": "<home><room>"}, "Home.xml is damaged"),
        ({"Home.xml": "<!DOCTYPE h [<!ENTITY a 'b'>]><home/>"}, "XML entities"),
        ({"Home.xml": " " * (2**25 + 1)}, "more than 32 MB, the limit"),
        ({"Home.xml": "<home/>"}, "no rooms indoors"),
        ({"Home.xml": f"<home>{room(0, 0, 'NaN', 9)}</home>"}, 'the x of a point is "NaN"'),
        ({"Home.xml": f"<home>{wall(0, 0, 9, 9) * 4001}</home>"}, "4,001 walls. The limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_home_is_refused(entries, complaint, tmp_path):
    with pytest.raises(mteqa.InputError, match=complaint):
        mteqa.load_house(zipped(tmp_path / "bad.sh3d", entries))


def test_a_damaged_or_oversized_zip_is_refused(tmp_path, monkeypatch):
    whole = home(tmp_path / "home.sh3d", *FLAT).read_bytes()
    for name, content, complaint in [
        ("cut", whole[: len(whole) // 2], "damaged or cut short"),
        ("spoilt", whole[:80] + bytes(40) + whole[120:], "Home.xml is damaged"),
    ]:
        (tmp_path / f"{name}.sh3d").write_bytes(content)
        with pytest.raises(mteqa.FileError, match=complaint):
            mteqa.load_house(tmp_path / f"{name}.sh3d")
    monkeypatch.setattr(archives, "MAX_UNPACKED", 2**20)
    with pytest.raises(mteqa.FileError, match="unpacks to more than 1 MB"):
        mteqa.load_house(home(tmp_path / "bomb.sh3d", *FLAT, zeros=bytes(2**21)))


def test_the_six_homes_have_the_areas_of_their_files(data):
    names = house_names(data / "homes")
    assert len(names) == 9
    for name in names:
        with ZipFile(name.partition("#")[0]) as archive:
            rooms = fromstring(archive.read("Home.xml")).iter("room")
        points = (
            [(float(p.get("x")), float(p.get("y"))) for p in each.iter("point")] for each in rooms
        )
        drawn = np.array([shapely.Polygon(each).area / 1e4 for each in points])
        for each in mteqa.load_house(name).rooms:
            assert np.abs(drawn / each.area - 1).min() < 0.01, (name, each.type)


def test_the_oracle_answers_what_is_generated_in_a_real_home(data, tmp_path):
    with warnings.catch_warnings(action="ignore"):
        mteqa.generate(
            data / "homes" / "2-BedroomApartment.sh3d", tmp_path, workers=1, progress=False
        )
    run = mteqa.evaluate(tmp_path, "oracle", progress=False)
    assert (run.n >= 10, run.accuracy) == (True, 1)
    house = mteqa.load_house(data / "homes" / "2-BedroomApartment.sh3d")
    planner = SIMULATOR.planner(house)
    assert all(planner.route(planner.spawn(Random(0)), each) for each in house.rooms)


def test_nothing_is_asked_about_a_room_of_no_type_unless_it_is_the_only_one(load):
    things = piece("Piano", 100, 100) + piece("Vase", 600, 100)
    rooms = room(5, 5, 395, 395), room(405, 5, 795, 395, name="Office")
    for drawn, types in (rooms, ["office"]), (rooms[:1], ["room"]):
        house = load(*drawn, *([OUTER, MIDDLE, DOOR] if len(drawn) > 1 else []), things)
        assert [
            each.type for each in take_inventory(house, SIMULATOR.planner(house)).places
        ] == types
