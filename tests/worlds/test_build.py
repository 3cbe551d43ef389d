from random import Random

import numpy as np
import pytest
from attrs import evolve

from mteqa.worlds.generator import generate_house
from mteqa.worlds.house.annotations import House, Item, Opening, Room, place
from mteqa.worlds.rendering.house_mesh import house_mesh
from mteqa.worlds.rendering.mesh import CEILING, DOOR, FIRST_OBJECT, FLOOR, NOTHING, WALL, WINDOW
from mteqa.worlds.rendering.render import Camera, Scene, render
from mteqa.worlds.sources import load_house

WEST = Room(0, "kitchen", ((0, 0), (4, 0), (4, 3), (0, 3)), flooring="tiles")
EAST = Room(1, "bedroom", ((4, 0), (4, 3), (7, 3), (7, 0)), flooring="planks")
L_SHAPE = ((0, 0), (2, 0), (5, 0), (5, 2), (2, 2), (2, 4), (0, 4))
OUTLINES = {
    "L with a collinear point": (L_SHAPE, 14),
    "the other winding": (L_SHAPE[::-1], 14),
    "turned": (place(L_SHAPE, -1, 3, 25), 14),
    "U": (((0, 0), (5, 0), (5, 4), (4, 4), (4, 1), (1, 1), (1, 4), (0, 4)), 11),
    "dart": (((0, 0), (6, 3), (0, 6), (2, 3)), 12),
}


def two_rooms(*openings, thickness=0.1):
    return House("two", (WEST, EAST), (), openings, wall_thickness=thickness)


def ahead(house, x, y, z, yaw):
    """The instance and the distance along one ray."""
    frames = render(Scene.of(house_mesh(house)), [(x, y, z, yaw)], Camera(1, 1))
    return frames.instances.item(), pytest.approx(frames.depth.item(), abs=5e-3)


def pixels_of_nothing(house, views=60):
    rng, poses = Random(0), []
    xs, zs = zip(*(point for room in house.rooms for point in room.outline), strict=True)
    while len(poses) < views:
        # Round places and angles put seams exactly on the centres of pixels.
        x, z = (round(rng.uniform(min(each), max(each)) * 4) / 4 for each in (xs, zs))
        room = house.room_at(x, z)
        around = [house.room_at(x + u, z + v) for u in (-0.15, 0.15) for v in (-0.15, 0.15)]
        if room and all(each is room for each in around):
            poses.append((x, 1.0, z, 15 * rng.randrange(24)))
    frames = render(Scene.of(house_mesh(house)), poses, Camera(65, 65, 90))
    return (frames.instances == NOTHING).sum()


def area_facing_up(mesh, instance):
    a, b, c = mesh.triangles[mesh.instances == instance].astype(float).transpose(1, 0, 2)
    return np.cross(b - a, c - a)[:, 1].sum() / 2


@pytest.mark.parametrize("flooring", ["plain", "planks", "tiles"])
@pytest.mark.parametrize("shape", OUTLINES)
def test_floor_and_ceiling_cover_a_room_once(shape, flooring):
    outline, area = OUTLINES[shape]
    for color in (170, 140, 100), (170, 140, 101):
        room = Room(0, "den", outline, floor_color=color, flooring=flooring)
        mesh = house_mesh(House("one", (room,), (), ()))
        assert area_facing_up(mesh, FLOOR) == pytest.approx(area, rel=5e-3)
        assert area_facing_up(mesh, CEILING) == pytest.approx(-area, rel=5e-3)


@pytest.mark.parametrize("thickness", [0, 0.2])
@pytest.mark.parametrize("shape", OUTLINES)
def test_a_room_has_no_cracks(shape, thickness):
    room = Room(0, "den", OUTLINES[shape][0], flooring="planks")
    assert pixels_of_nothing(House("one", (room,), (), (), wall_thickness=thickness)) == 0


@pytest.mark.parametrize("seed", range(4))
def test_a_generated_house_has_no_cracks(seed):
    assert pixels_of_nothing(generate_house(seed)) == 0


@pytest.mark.parametrize("name", ["four-rooms.json", "six-rooms.json"])
def test_a_procthor_house_has_no_cracks(data, name):
    assert pixels_of_nothing(load_house(str(data / "procthor/houses" / name))) == 0


@pytest.mark.parametrize("thickness", [0, 0.1, 0.3])
def test_a_door_is_a_hole_from_both_sides(thickness):
    house = two_rooms(Opening("door", (4, 2), (4, 1)), thickness=thickness)
    half = thickness / 2
    assert ahead(house, 2, 1, 1.5, -90) == (WALL, 5 - half)
    assert ahead(house, 6, 1, 1.5, 90) == (WALL, 6 - half)
    assert ahead(house, 2, 2.4, 1.5, -90) == (WALL, 2 - half)
    assert ahead(house, 2, 1, 0.5, -90) == (WALL, 2 - half)
    assert ahead(house, 2, 1, 0.97, -90) == (DOOR, 2 - half)


def test_a_doorway_has_jambs_across_the_whole_wall():
    house = two_rooms(Opening("door", (4, 1), (4, 2)), thickness=0.2)
    for x in 3.95, 4.05:
        assert ahead(house, x, 1, 1.4, 0) == (WALL, 0.4)
        assert ahead(house, x, 1, 1.4, 180) == (WALL, 0.6)


def test_an_open_boundary_reaches_the_ceiling():
    house = two_rooms(Opening("open", (4, 0), (4, 3)))
    assert ahead(house, 2, 2.55, 0.06, -90) == (WALL, 4.95)
    assert pixels_of_nothing(house) == 0


def test_windows_and_the_front_door_are_shut():
    window = Opening("window", (1, 0), (2, 0), bottom=0.9, top=2.0)
    house = two_rooms(window, Opening("front door", (0, 1), (0, 2)))
    assert ahead(house, 1.3, 1.4, 2, 0) == (WINDOW, 2)
    assert ahead(house, 1.3, 0.5, 2, 0) == (WALL, 1.95)
    assert ahead(house, 2, 1, 1.5, 90) == (DOOR, 2)
    assert pixels_of_nothing(house) == 0


def test_openings_may_overlap():
    house = two_rooms(Opening("door", (4, 0.5), (4, 1.5)), Opening("door", (4, 1), (4, 2), top=2.3))
    assert ahead(house, 2, 1, 0.7, -90) == ahead(house, 2, 1, 1.8, -90)
    assert ahead(house, 2, 1, 0.7, -90) == (WALL, 4.95)
    assert pixels_of_nothing(house) == 0


def test_an_object_has_its_own_instance_and_group():
    fridge = Item(0, "fridge", 0, (1, 0.9, 1), (0.7, 1.8, 0.7), 0, "white")
    house = evolve(two_rooms(), objects=(fridge, evolve(fridge, id=1, center=(3, 0.9, 1))))
    assert ahead(house, 3, 1, 2.5, 0) == (FIRST_OBJECT + 1, 1.15)
    mesh = house_mesh(house)
    (group,) = set(mesh.groups[mesh.instances == FIRST_OBJECT])
    assert set(mesh.instances[mesh.groups == group]) == {FIRST_OBJECT}


def test_a_room_s_light_tints_what_is_in_it():
    fridge = Item(0, "fridge", 0, (1, 0.9, 1), (0.7, 1.8, 0.7), 0, "white")
    room = evolve(WEST, light=(1.0, 1.0, 0.5), wall_color=(200, 200, 200))
    mesh = house_mesh(House("dim", (room,), (fridge,), ()))
    for instance in WALL, CEILING, FIRST_OBJECT:
        red, _, blue = mesh.colors[mesh.instances == instance].mean(0)
        assert blue / red == pytest.approx(0.5, abs=0.05)


def test_the_wall_that_faces_the_sun_is_lighter():
    scene = Scene.of(house_mesh(evolve(two_rooms(), sun=(1, 1, 0))))
    west, east = render(scene, [(2, 2, 1, 90), (2, 2, 1, -90)], Camera(1, 1)).rgb.sum((1, 2, 3))
    assert west > east


def test_a_house_stays_within_its_triangle_budget():
    for seed in range(5):
        house = generate_house(seed)
        assert len(house_mesh(house).triangles) < 125 * len(house.objects)


def test_a_vast_floor_does_not_take_a_vast_number_of_tiles():
    hall = Room(0, "hall", ((0, 0), (300, 0), (300, 200), (0, 200)), flooring="tiles")
    assert len(house_mesh(House("hall", (hall,), (), ())).triangles) < 1000
