import math
import os
import subprocess
import sys
from collections import Counter
from itertools import combinations
from random import Random

import numpy as np
import pytest
import shapely

from mteqa.errors import HouseError
from mteqa.worlds.generator import generate_house
from mteqa.worlds.house.annotations import place
from mteqa.worlds.house.catalog import CATALOG
from mteqa.worlds.house.resting_places import surfaces
from mteqa.worlds.simulators.builtin import BuiltinSimulator

HAIR = 0.002
"""Metres that rounding to millimetres may add or take."""


@pytest.fixture(scope="module")
def houses():
    return [generate_house(seed) for seed in range(100)]


@pytest.fixture(scope="module")
def some(houses):
    return houses[:25]


def shape(item):
    return shapely.Polygon(item.footprint)


def line(opening):
    return shapely.LineString([opening.start, opening.end])


def contents(house, room):
    return [item for item in house.objects if item.room == room.id]


def ahead(item, distance):
    """The point that far in front of an object's middle."""
    x, _, z = item.center
    yaw = math.radians(item.yaw)
    return x - distance * math.sin(yaw), z - distance * math.cos(yaw)


def on_plan(item, surface):
    (left, right), (front, back) = surface.x, surface.z
    corners = ((left, front), (right, front), (right, back), (left, back))
    return shapely.Polygon(place(corners, item.center[0], item.center[2], item.yaw))


def once(things, name):
    counts = Counter(map(name, things))
    return [thing for thing in things if counts[name(thing)] == 1]


def balanced(answers):
    """What is left of questions, counted by their names in the order of "yes", once each string
    has equally many yes and no. Swapping the last two names turns yes into no."""
    swapped = {(*key[:-2], key[-1], key[-2]): count for key, count in answers.items()}
    return sum(min(count, swapped.get(key, 0)) for key, count in answers.items())


def test_a_seed_names_one_house_in_any_process(houses):
    script = "from mteqa.worlds.generator import generate_house; print(repr(generate_house(7)))"
    environment = {**os.environ, "PYTHONHASHSEED": "123"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=environment, text=True)
    assert printed.strip() == repr(houses[7])
    assert houses[7].name == "seed:7"
    assert len({house.rooms for house in houses}) == len(houses)


def test_a_negative_seed_is_refused():
    with pytest.raises(HouseError, match="0 or more, not -7"):
        generate_house(-7)


def test_every_house_has_three_to_ten_rooms_and_the_ones_that_a_home_needs(houses):
    assert {len(house.rooms) for house in houses} == set(range(3, 11))
    assert len({room.type for house in houses for room in house.rooms}) == 10
    needs = {
        "kitchen": {"counter", "sink", "faucet", "stove", "fridge"},
        "bedroom": {"bed"},
        "bathroom": {"toilet", "sink", "faucet"},
    }
    for house in houses:
        assert needs.keys() <= {room.type for room in house.rooms}
        assert [item.id for item in house.objects] == list(range(len(house.objects)))
        for room in house.rooms:
            assert needs.get(room.type, set()) <= {item.category for item in contents(house, room)}


def test_houses_vary(houses):
    rooms = [room for house in houses for room in house.rooms]
    objects = [item for house in houses for item in house.objects]
    assert len({item.category for item in objects} & CATALOG.keys()) >= 90
    assert sum(len(room.outline) > 4 for room in rooms) > len(rooms) / 10
    assert {room.flooring for room in rooms} == {"plain", "planks", "tiles"}
    assert len({house.sun for house in houses}) > 90
    assert len({room.wall_color for room in rooms}) > 100
    assert sum(any(gap.kind == "open" for gap in house.openings) for house in houses) > 30
    assert sum(item.enclosed for item in objects) > len(houses)


def test_most_rooms_hold_twelve_to_twenty_objects_and_most_names_are_unique(houses):
    rooms = [contents(house, room) for house in houses for room in house.rooms]
    assert sum(12 <= len(items) <= 20 for items in rooms) > 0.8 * len(rooms)
    unique = sum(len(once(items, lambda item: item.category)) for items in rooms)
    assert unique > 0.85 * sum(map(len, rooms))
    assert sum(len(once(h.rooms, lambda room: room.type)) for h in houses) > 0.8 * len(rooms)


def test_rooms_tile_one_floor_with_doors_inside_and_windows_outside(some):
    for house in some:
        floors = [shapely.Polygon(room.outline) for room in house.rooms]
        whole = shapely.union_all(floors)
        assert whole.geom_type == "Polygon"
        assert whole.area == pytest.approx(sum(floor.area for floor in floors))
        assert [gap.kind for gap in house.openings].count("front door") == 1
        for gap in house.openings:
            sides = sum(floor.boundary.buffer(HAIR).contains(line(gap)) for floor in floors)
            assert sides == (2 if gap.passable else 1)
        for a, b in combinations(house.openings, 2):
            assert line(a).intersection(line(b)).length == 0


def test_objects_stay_within_their_walls_and_out_of_each_other(some):
    for house in some:
        for room in house.rooms:
            items = contents(house, room)
            shapes = np.array([shape(item) for item in items])
            inside = shapely.Polygon(room.outline).buffer(-0.05 + HAIR, join_style="mitre")
            assert shapely.contains(inside, shapes).all()
            assert all(-HAIR < item.bottom < item.top < house.height for item in items)
            cores = shapely.buffer(shapes, -HAIR / 2)
            for i, j in np.argwhere(np.triu(shapely.intersects(cores[:, None], cores), 1)):
                a, b = items[i], items[j]
                apart = min(a.top, b.top) - max(a.bottom, b.bottom) < HAIR
                assert apart or b.parent == a.id, (house.name, a, b)


def test_what_is_off_the_floor_rests_on_a_surface_or_hangs_on_a_solid_wall(some):
    for house in some:
        gaps = shapely.union_all([line(gap) for gap in house.openings])
        for item in house.objects:
            if item.parent is not None:
                parent = house.objects[item.parent]
                assert shape(parent).buffer(HAIR).contains(shape(item))
                assert any(
                    abs(parent.bottom + surface.height - item.bottom) < HAIR
                    and item.size[1] < surface.headroom + HAIR
                    and item.enclosed == surface.enclosed
                    and on_plan(parent, surface).distance(shape(item).centroid) == 0
                    for surface in surfaces(parent)
                )
            elif item.bottom > HAIR:
                behind = shapely.Point(ahead(item, -item.size[2] / 2))
                assert shapely.LinearRing(house.rooms[item.room].outline).distance(behind) < 0.06
                assert gaps.intersection(shape(item).buffer(0.06)).length < 0.02


def test_a_way_70_cm_wide_joins_every_door_to_every_piece_of_furniture(some):
    any_side = {"dining table", "coffee table", "kitchen island", "chair", "office chair", "stool"}
    for house in some:
        floors = [shapely.Polygon(room.outline) for room in house.rooms]
        walls = shapely.union_all([floor.boundary for floor in floors])
        doors = [line(gap).buffer(HAIR, cap_style="flat") for gap in house.openings if gap.passable]
        walls = walls.difference(shapely.union_all(doors)).buffer(0.05)
        standing = [item for item in house.objects if item.parent is None and item.bottom < HAIR]
        bare = shapely.union_all(floors).difference(
            shapely.union_all([walls, *map(shape, standing)])
        )
        entrance = next(line(gap) for gap in house.openings if gap.kind == "front door")
        way = min(shapely.get_parts(bare.buffer(-0.35 + HAIR)), key=entrance.distance)
        assert way.distance(entrance) < 0.41
        assert all(way.intersects(door) for door in doors)
        for item in standing:
            target = shape(item)
            if item.category not in any_side:
                target = shapely.LineString(item.footprint[:2])
            reach = 0.78 if item.category in any_side else 0.59
            assert way.intersection(floors[item.room]).distance(target) < reach, (house.name, item)


def test_the_sofa_faces_the_television_and_chairs_face_their_table(some):
    for house in some:
        for room in house.rooms:
            named = {item.category: item for item in contents(house, room)}
            pairs = []
            if room.type == "living room":
                pairs = [(named["sofa"], named["television"]), (named["television"], named["sofa"])]
                assert named["television"].parent == named["tv stand"].id
            elif room.type == "dining room":
                chairs = [item for item in contents(house, room) if item.category == "chair"]
                pairs = [(chair, named["dining table"]) for chair in chairs]
            for item, faced in pairs:
                gaze = shapely.LineString([ahead(item, 0), ahead(item, 5)])
                assert gaze.distance(shape(faced)) < 0.2


def test_the_names_of_two_rooms_do_not_say_which_is_bigger(houses):
    bigger = Counter()
    for house in houses:
        rooms = once(house.rooms, lambda room: room.type)
        bigger.update((a.type, b.type) for a in rooms for b in rooms if a.area > 1.4 * b.area)
    assert balanced(bigger) > 400


def test_the_names_of_three_objects_do_not_say_which_is_closer(some):
    closer = Counter()
    for house in some:
        for room in once(house.rooms, lambda room: room.type):
            items = once(contents(house, room), lambda item: item.category)
            items = [item for item in items if not item.enclosed and item.volume >= 0.0005]
            shapes = np.array([shape(item) for item in items])
            for anchor, gaps in zip(items, shapely.distance(shapes[:, None], shapes), strict=True):
                near = [items[i].category for i in np.flatnonzero(gaps <= 0.2)]
                far = [items[i].category for i in np.flatnonzero(gaps > 1.0)]
                near.remove(anchor.category)
                closer.update((room.type, anchor.category, a, b) for a in near for b in far)
    assert balanced(closer) > 400


def test_the_body_can_walk_into_every_room(houses):
    simulator = BuiltinSimulator()
    for house in houses[:3]:
        planner = simulator.planner(house)
        spawn = planner.spawn(Random(0))
        for room in house.rooms:
            end = planner.route(spawn, room).poses[-1]
            assert shapely.Polygon(room.outline).contains(shapely.Point(end.x, end.z))
