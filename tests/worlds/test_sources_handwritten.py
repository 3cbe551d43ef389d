import re
from itertools import combinations
from pathlib import Path

import pytest
import shapely

from mteqa.errors import HouseError, HouseWarning
from mteqa.worlds.sources import load_house

ROOT = Path(__file__).parents[2]
ROOMS = """rooms:
  - {name: Kitchen, rect: [0, 0, 4, 3]}
  - {name: bedroom 2, outline: [[4, 0], [8, 0], [8, 5], [4, 5], [4, 0]]}
"""


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "house.yaml").write_text(text)
        return load_house(tmp_path / "house.yaml")

    return load


def furnished(*entries):
    return ROOMS + "objects:\n" + "".join(f"  - {{{entry}}}\n" for entry in entries)


def ends(opening):
    return pytest.approx([value for end in sorted((opening.start, opening.end)) for value in end])


def overlapping(items):
    return [
        (a.category, b.category)
        for a, b in combinations(items, 2)
        if min(a.top, b.top) - max(a.bottom, b.bottom) > 1e-3
        and a.parent == b.parent
        and shapely.Polygon(a.footprint).intersection(shapely.Polygon(b.footprint)).area > 1e-6
    ]


def test_rooms_alone_make_a_house_with_a_door_in_each_shared_wall(load):
    house = load(ROOMS)
    assert [(room.type, room.area) for room in house.rooms] == [("kitchen", 12), ("bedroom", 20)]
    assert [ends(each) for each in house.openings] == [[4, 1.05, 4, 1.95]]


@pytest.mark.parametrize(
    ("door", "kind", "expected"),
    [
        ("[kitchen, bedroom]", "door", [4, 1.05, 4, 1.95]),
        ("{between: [kitchen, Bedroom 2], at: [4, 0.1], width: 1}", "door", [4, 0, 4, 1]),
        ("{between: [kitchen, bedroom], open: yes}", "open", [4, 0, 4, 3]),
        ("{between: [outside, bedroom], wall: west}", "front door", [4, 3.55, 4, 4.45]),
    ],
)
def test_a_door_lies_in_the_wall_between_its_rooms(load, door, kind, expected):
    opening = load(f"{ROOMS}doors:\n  - {door}\n  - [kitchen, bedroom]").openings[0]
    assert (opening.kind, ends(opening)) == (kind, expected)


def test_a_room_without_a_way_in_is_warned_of(load):
    with pytest.warns(HouseWarning, match="no way leads from the Kitchen to the bedroom 2"):
        load(f"{ROOMS}doors: []")


def test_an_object_faces_away_from_its_nearest_wall_unless_told(load):
    bed, sofa, chair = load(
        furnished(
            "category: bed, at: [6, 4], against: south, size: [1.5, 1, 2], Colour: Grey",
            "category: Couch, at: [0.6, 1.5]",
            "category: chair, at: [6, 1], facing: west",
        )
    ).objects
    assert (bed.room, bed.yaw, bed.color) == (1, 0, "gray")
    assert bed.center == pytest.approx((6, 0.5, 3.95), abs=0.01)
    assert (sofa.category, sofa.room, sofa.yaw, chair.yaw) == ("sofa", 0, 270, 90)


def test_things_rest_on_and_in_others_without_overlapping(load):
    *things, _, _ = items = load(
        furnished(
            *["category: mug, on: table"] * 3,
            "category: egg, in: refrigerator",
            "category: dining table, at: [2, 2], size: [1, 0.7, 0.8]",
            "category: fridge, at: [0.5, 0.5]",
        )
    ).objects
    assert [(each.parent, each.enclosed) for each in things] == [(4, False)] * 3 + [(5, True)]
    assert [mug.bottom for mug in things[:3]] == pytest.approx([0.7] * 3)
    assert not overlapping(items)


def test_objects_given_only_a_room_keep_clear_of_doors_and_of_each_other(load):
    names = ["bed", "wardrobe", "dresser", "desk", "armchair"]
    items = load(furnished(*(f"category: {name}, room: bedroom" for name in names))).objects
    free = shapely.box(4, 0, 8, 5) - shapely.box(4, 1.05, 4.79, 1.95)
    assert all(free.contains(shapely.Polygon(item.footprint)) for item in items)
    assert not overlapping(items)


def test_adding_an_object_recolours_no_other(load):
    books = [f"category: book, at: [{1 + n / 4}, 1]" for n in range(8)]
    before = [item.color for item in load(furnished(*books)).objects]
    after = load(furnished("category: bed, room: bedroom", *books)).objects
    assert [item.color for item in after[1:]] == before


def test_an_unknown_category_without_a_size_is_marked_as_a_guess(load):
    with pytest.warns(HouseWarning, match='Did you mean "dresser"'):
        assert load(furnished("category: dreser, room: kitchen")).objects[0].estimated


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ROOMS.replace("rooms", "roms"), ':1: .*Did you mean "rooms"'),
        (ROOMS.replace("4, 3]", "4]"), r":2: room 1: .*\[x, z, width, depth\]"),
        (ROOMS.replace("4, 3]", "5, 3]"), "overlap"),
        (ROOMS.replace("4, 3]", ".nan, 3]"), "finite"),
        (ROOMS.replace("bedroom 2", "kitchen"), ":3: .*another room"),
        (ROOMS + "doors: [[kichen, bedroom]]", ':4: .*Did you mean "Kitchen"'),
        (ROOMS.replace("4, 3]", "3, 3]") + "doors: [[kitchen, bedroom]]", "share no wall"),
        (ROOMS + "doors: [{between: [kitchen, bedroom], at: [1, 1]}]", r"\[4, 0\] to \[4, 3\]"),
        (ROOMS + "windows: [{room: kitchen, wall: east}]", "no outer wall to the east"),
        (furnished("category: bed, sise: [1, 1, 1]"), ':5: .*Did you mean "size"'),
        (furnished("category: bed"), "has no place"),
        (furnished("category: bed, at: [20, 1]"), "outside every room"),
        (furnished("category: bed, at: [1, 1], room: bedroom"), "is in the Kitchen"),
        (furnished("category: bed, at: [0.2, 0.2]"), "sticks out of the Kitchen"),
        (furnished("category: bed, room: kitchen, color: blu"), 'Did you mean "blue"'),
        (furnished("category: bed, room: kitchen, size: [150, 60, 200]"), "2.6 m high"),
        (furnished("category: car, room: kitchen"), "no wall of the Kitchen has room"),
        (furnished("category: mug, in: kitchen"), 'write "room: kitchen"'),
        (furnished(*["category: desk, room: bedroom"] * 2, "category: mug, on: desk"), "2 objects"),
    ],
    ids=lambda value: "" if "\n" in value else value,
)
def test_a_mistake_is_refused_with_its_line_and_the_fix(load, text, cause):
    with pytest.raises(HouseError, match=cause):
        load(text)


@pytest.mark.filterwarnings("error")
def test_the_houses_in_the_manual_load(load):
    examples = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/houses.md").read_text("utf-8"), re.S)
    assert examples
    assert all(load(example).objects for example in examples)


@pytest.mark.filterwarnings("error")
def test_the_example_flat_has_ways_80_cm_wide_to_all_its_furniture():
    flat = load_house(ROOT / "examples/houses/flat.yaml")
    assert not overlapping(flat.objects)
    half = flat.wall_thickness / 2
    floors = [shapely.Polygon(room.outline).buffer(-half) for room in flat.rooms]
    ways = [shapely.LineString([each.start, each.end]) for each in flat.openings if each.passable]
    floor = shapely.union_all(floors + [way.buffer(2 * half, cap_style="flat") for way in ways])
    furniture = [shapely.Polygon(item.footprint) for item in flat.objects if item.bottom < 0.01]
    parts = shapely.get_parts((floor - shapely.union_all(furniture)).buffer(-0.4))
    walkable = max(parts, key=lambda part: part.area)
    assert all(walkable.intersects(each) for each in floors)
    assert all(walkable.distance(each) < 0.6 for each in furniture)
