import math
from itertools import combinations

import numpy as np
import pytest
import shapely
from attrs import evolve

from mteqa.errors import HouseError, InputError
from mteqa.worlds.floorplan import GLASS, INK, WOOD, floor_plan
from mteqa.worlds.generator import generate_house
from mteqa.worlds.house.annotations import House, Item, Opening, Room
from mteqa.worlds.house.colors import COLORS
from mteqa.worlds.picture import MARKER, choose_views, house_picture
from mteqa.worlds.simulators.builtin import BuiltinSimulator
from mteqa.worlds.sources import load_house

# An L-shaped bedroom round a bathroom, away from the origin, with walls of no thickness.
FLAT = House(
    "flat",
    (
        Room(0, "bedroom", ((-2, 1), (4, 1), (4, 4), (1, 4), (1, 7), (-2, 7))),
        Room(1, "bathroom", ((1, 4), (4, 4), (4, 7), (1, 7))),
    ),
    (
        Item(0, "bed", 0, (2.5, 0.4, 2.2), (1.4, 0.8, 2.0), 90, "red"),
        Item(1, "sofa", 0, (-0.6, 0.4, 5.6), (2.0, 0.8, 0.7), 45, "blue"),
        Item(2, "book", 0, (-0.6, 0.1, 5.6), (0.3, 0.05, 0.3), 0, "green", parent=1, enclosed=True),
    ),
    (
        Opening("door", (2, 4), (3, 4)),
        Opening("window", (-1, 1), (0, 1), 1.0),
        Opening("front door", (-2, 2), (-2, 3)),
        Opening("open", (1, 6), (1, 7)),
    ),
    wall_thickness=0.0,
)


@pytest.fixture(scope="module")
def plan():
    return floor_plan(FLAT, 700)


def color_at(plan, x, z):
    return plan.image.getpixel(tuple(int(value) for value in plan.projection.pixel(x, z)))


def where(image, color):
    """Columns and rows."""
    return np.nonzero((np.asarray(image) == color).all(axis=2))[::-1]


def test_x_runs_right_and_z_runs_down(plan):
    (bed_x, bed_y), (sofa_x, sofa_y) = (where(plan.image, COLORS[name]) for name in ("red", "blue"))
    assert bed_x.min() > sofa_x.max()
    assert bed_y.max() < sofa_y.min()
    assert max(plan.image.size) <= 700


def test_the_projection_finds_what_was_drawn(plan):
    columns, rows = where(plan.image, COLORS["red"])
    assert (columns.min(), rows.min()) == pytest.approx(plan.projection.pixel(1.5, 1.5), abs=3)
    assert (columns.max(), rows.max()) == pytest.approx(plan.projection.pixel(3.5, 2.9), abs=3)


def test_a_turned_object_is_drawn_turned_and_an_enclosed_one_not_at_all(plan):
    assert color_at(plan, -0.6 + 0.6, 5.6 - 0.6) == COLORS["blue"]
    assert color_at(plan, -0.6 + 0.6, 5.6 + 0.6) != COLORS["blue"]
    assert len(where(plan.image, COLORS["green"])[0]) == 0


def test_walls_show_even_with_no_thickness_and_break_at_openings(plan):
    assert color_at(plan, 3.5, 4) == color_at(plan, 1, 5) == INK
    assert color_at(plan, 2.5, 4.025) == color_at(plan, 2.5, 4.2)
    assert color_at(plan, 1.025, 6.5) == color_at(plan, 1.2, 6.5)
    assert color_at(plan, -0.5, 1) == GLASS
    assert color_at(plan, -2, 2.5) == WOOD


def test_rooms_are_labelled_with_type_and_area_inside_themselves(plan):
    boxes = {label.text: shapely.box(*label.box) for label in plan.labels}
    assert boxes.keys() == {"BEDROOM\n27.0 sq m", "BATHROOM\n9.0 sq m", "bed", "sofa"}
    bedroom = shapely.Polygon([plan.projection.pixel(*point) for point in FLAT.rooms[0].outline])
    assert bedroom.contains(boxes["BEDROOM\n27.0 sq m"])


def check_labels(house):
    labels = floor_plan(house).labels
    assert sum("sq m" in label.text for label in labels) == len(house.rooms)
    assert len(labels) > 2 * len(house.rooms)
    for a, b in combinations([shapely.box(*label.box) for label in labels], 2):
        assert a.intersection(b).area == 0


def test_labels_never_overlap_in_a_generated_house():
    check_labels(generate_house(0))


def test_labels_never_overlap_in_a_procthor_house(data):
    check_labels(load_house(str(data / "procthor" / "houses" / "six-rooms.json")))


def test_labels_keep_off_the_points_that_they_are_told_to():
    plan = floor_plan(FLAT, 700, keep_clear=[(2.5, 5.5)])
    point = shapely.Point(plan.projection.pixel(2.5, 5.5))
    assert len(plan.labels) == 4
    assert all(point.distance(shapely.box(*label.box)) > 10 for label in plan.labels)


def test_what_cannot_be_drawn_is_refused():
    with pytest.raises(HouseError, match="flat has no rooms"):
        floor_plan(evolve(FLAT, rooms=(), objects=()))
    with pytest.raises(InputError, match="200 to 4096 pixels"):
        floor_plan(FLAT, 10)


def test_a_view_is_taken_from_bare_floor_and_looks_at_furniture():
    house = evolve(FLAT, objects=FLAT.objects[:1])
    bedroom, bathroom = choose_views(house, BuiltinSimulator())
    for view in (bedroom, bathroom):
        point = shapely.Point(view.x, view.z)
        assert shapely.Polygon(view.room.outline).contains(point)
        assert point.distance(shapely.box(1.5, 1.5, 3.5, 2.9)) > 0.2
    bearing = math.degrees(math.atan2(bedroom.x - 2.5, bedroom.z - 2.2))
    assert abs((bearing - bedroom.yaw + 180) % 360 - 180) < 40


def test_the_picture_has_views_beside_a_plan_with_their_cameras():
    picture, plan = house_picture(FLAT, BuiltinSimulator()), floor_plan(FLAT)
    columns, _ = where(picture, MARKER)
    assert columns.min() < plan.image.width < columns.max()
    views = np.asarray(picture)[:, plan.image.width :].astype(int)
    red = (views[..., 0] > 2 * views[..., 1]) & (views[..., 0] > 3 * views[..., 2])
    assert red.sum() > 1000


def test_a_house_with_nowhere_to_stand_still_gets_its_plan():
    cupboard = Room(0, "pantry", ((0, 0), (0.4, 0), (0.4, 0.4), (0, 0.4)))
    picture = house_picture(House("cupboard", (cupboard,), (), ()), BuiltinSimulator())
    assert len(where(picture, INK)[0]) > 0
    assert len(where(picture, MARKER)[0]) == 0
