"""Annotations of the example flat, with our own renderer for the views: no habitat-sim."""

import warnings

import numpy as np
import pytest
import shapely
from attrs import evolve
from scipy.spatial.transform import Rotation

import mteqa
from mteqa.worlds.house.barriers import solid_walls
from mteqa.worlds.rendering.house_mesh import house_mesh
from mteqa.worlds.rendering.mesh import FIRST_OBJECT, Mesh, join
from mteqa.worlds.rendering.render import Scene, render
from mteqa.worlds.simulators.habitat.annotations import Annotations, Box, Region, Thing
from mteqa.worlds.simulators.habitat.navmesh import navigable, storeys
from mteqa.worlds.simulators.habitat.reading import read_house
from mteqa.worlds.simulators.habitat.rooms import type_of
from mteqa.worlds.sources import fingerprint, write_house
from mteqa.worlds.sources.outlines import outlines_of

STOREY = 100
"""What each storey adds to its ids."""


def navmesh_of(house, base):
    walls = shapely.multilinestrings(solid_walls(house)).buffer(0.15)
    things = [shapely.Polygon(e.footprint).buffer(0.1) for e in house.objects if e.bottom < 1]
    floor = shapely.union_all([shapely.Polygon(each.outline) for each in house.rooms])
    free = floor.difference(shapely.union_all([walls, *things])).simplify(0.01)
    corners = shapely.get_coordinates(shapely.constrained_delaunay_triangles(free))
    return np.insert(corners.reshape(-1, 4, 2)[:, :3], 1, base + 0.04, axis=2)


def scene_of(house, bases=(0.0,)):
    """Each room's share of the building is a "floor" of its region."""
    mesh, meshes, things, regions = house_mesh(house), [], [], []
    normals = np.cross(*np.diff(mesh.triangles, axis=1).transpose(1, 0, 2))
    inside = mesh.triangles.mean(axis=1) + 0.02 * normals / np.linalg.norm(normals, axis=1)[:, None]
    rooms = [1 + getattr(house.room_at(x, z), "id", 0) for x, _, z in inside]
    ids = np.where(mesh.instances < FIRST_OBJECT, rooms, mesh.instances).astype(np.int32)
    for level, base in enumerate(bases):
        up, first, start = np.array([0, base, 0], np.float32), level * STOREY, len(regions)
        meshes.append(Mesh(mesh.triangles + up, mesh.colors, ids + first, mesh.groups))
        things += [Thing(first + 1 + e.id, "floor", None, start + e.id) for e in house.rooms]
        things += [
            Thing(first + FIRST_OBJECT + e.id, e.category, box, start + e.room)
            for e in house.objects
            for box in [Box(tuple((e.center + up).tolist()), e.size, e.yaw)]
        ]
        regions += [Region(each.type, each.outline, (base, base + 2.6)) for each in house.rooms]
    navmesh, scene = np.concatenate([navmesh_of(house, e) for e in bases]), Scene.of(join(meshes))
    return Annotations(tuple(things), tuple(regions), navmesh), lambda *a: render(scene, *a)


def read(found, draw, level=None):
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        house = read_house("habitat:x", "/a.json", "x", level, found, draw)
    return house, "\n".join(str(each.message) for each in said)


@pytest.fixture(scope="module")
def scene(flat):
    return scene_of(flat, (-1.2,))


def test_full_annotations_give_the_house_back(flat, scene):
    house, said = read(*scene)
    assert (said, house.scan.floor, house.height) == ("", -1.2, 2.6)
    assert [e.type for e in house.rooms] == [e.type for e in flat.rooms]
    assert [e.area for e in house.rooms] == pytest.approx([e.area for e in flat.rooms])
    for ours, theirs in zip(flat.objects, house.objects, strict=True):
        for field in "category", "room", "color", "parent", "enclosed", "estimated":
            assert getattr(theirs, field) == getattr(ours, field), (ours.category, field)
        assert theirs.center + theirs.size == pytest.approx(ours.center + ours.size, abs=1e-3)


def test_hm3ds_table_corrects_labels_and_leaves_the_scenes_digest_alone(flat, scene):
    raw = {"sofa": "Sofaa", "floor": "flor /outside", "vase": "unknown/ probably vase"}
    things = tuple(e._replace(category=raw.get(e.category, e.category)) for e in scene[0].things)
    found = scene[0]._replace(things=things)
    table = {"sofaa": "couch", "flor /outside": "floor /outside", "unknown/ probably vase": "vase"}
    house = read_house("habitat:x", "/a.json", "x", None, found, scene[1], table)
    assert [e.category for e in house.objects] == [e.category for e in flat.objects]
    uncorrected, _ = read(found, scene[1])
    assert "sofaa" in [e.category for e in uncorrected.objects]
    assert uncorrected.scan.digest == house.scan.digest


def test_doors_are_found_where_the_navmesh_crosses_a_wall(flat, scene):
    def middles(house):
        return sorted(np.add(e.start, e.end).tolist() for e in house.openings if e.passable)

    assert np.allclose(middles(read(*scene)[0]), middles(flat), atol=0.1)


def test_regions_with_no_shape_or_label_are_traced_and_guessed(flat, scene):
    house, said = read(scene[0]._replace(regions=(Region(None),) * 4), scene[1])
    assert [e.type for e in house.rooms] == [e.type for e in flat.rooms]
    assert [e.area for e in house.rooms] == pytest.approx([e.area for e in flat.rooms], rel=0.05)
    assert "type is a guess" in said


def test_a_scene_with_no_regions_is_one_room(flat, scene):
    things = tuple(each._replace(region=None) for each in scene[0].things)
    house, said = read(scene[0]._replace(regions=(), things=things), scene[1])
    assert ([e.type for e in house.rooms], len(house.objects)) == (["room"], len(flat.objects))
    assert "the whole floor is one room" in said


@pytest.mark.parametrize("wrong", [None, Box((3.0, 0.0, 3.0), (0.5, 0.5, 0.5), 0.0)])
def test_an_empty_or_misplaced_box_is_measured_and_marked(scene, wrong):
    things = [
        each._replace(box=wrong) if each.category == "sofa" else each for each in scene[0].things
    ]
    house, said = read(scene[0]._replace(things=tuple(things)), scene[1])
    [sofa] = [each for each in house.objects if each.estimated]
    assert sofa.category == "sofa"
    assert sorted(sofa.size) == pytest.approx([0.85, 0.9, 2.1], abs=0.08)
    assert "1 of its objects" in said


def test_a_scene_without_annotated_objects_is_refused(scene):
    things = tuple(each._replace(category="wall") for each in scene[0].things)
    with pytest.raises(mteqa.HouseError, match="no annotated objects"):
        read(scene[0]._replace(things=things), scene[1])
    with pytest.raises(mteqa.HouseError, match="no navigable floor"):
        read(scene[0]._replace(navmesh=np.empty((0, 3, 3))), scene[1])


def test_each_floor_is_a_house_of_its_own(flat):
    found, draw = scene_of(flat, (0.0, 2.9))
    assert "#0 at 0.0 m, #1 at 2.9 m. This is #0" in read(found, draw)[1]
    upstairs, said = read(found, draw, 1)
    assert (said, upstairs.scan.floor, len(upstairs.rooms)) == ("", 2.9, 4)
    assert upstairs.scan.ids == tuple(STOREY + FIRST_OBJECT + each.id for each in flat.objects)
    with pytest.raises(mteqa.HouseError, match="no floor #2"):
        read(found, draw, 2)


def test_a_bed_is_no_floor(flat):
    bed = np.array([[(0, 0.6, 0), (0, 0.6, 3), (3, 0.6, 0)]])
    assert storeys(np.concatenate([navmesh_of(flat, 0), bed])) == pytest.approx([0.04])


def test_a_room_on_another_island_is_named_and_kept_out_of(flat):
    doors = tuple(
        e for e in flat.openings if not (e.kind == "door" and e.start[0] == e.end[0] == 3)
    )
    found, draw = scene_of(evolve(flat, openings=doors))
    house, said = read(found, draw)
    assert "no way to: bathroom" in said
    floor = navigable(house, found.navmesh)
    assert (floor.holds(1.5, 5.7), floor.holds(4, 5.5)) == (False, True)


def test_a_stored_scene_keeps_its_hash_wherever_its_dataset_is(scene, tmp_path):
    house = read(*scene)[0]
    write_house(house, tmp_path / "x.json")
    assert mteqa.load_house(tmp_path / "x.json").scan == house.scan
    assert fingerprint(evolve(house, scan=evolve(house.scan, dataset="/b"))) == fingerprint(house)
    assert fingerprint(evolve(house, scan=evolve(house.scan, floor=1.0))) != fingerprint(house)
    with pytest.raises(mteqa.HouseError, match="only habitat-sim draws"):
        mteqa.run("Is there a bed?", house, "oracle", simulator="builtin")


def test_overlapping_regions_leave_the_floor_to_the_smaller():
    shapes = [shapely.box(0, 0, 6, 6), shapely.box(2, 2, 4, 4), shapely.box(5, 0, 8, 2)]
    hall, closet, porch, twin = outlines_of([*shapes, shapely.box(2, 2, 4, 4)])
    areas = [shapely.Polygon(each).area for each in (hall, closet, porch)]
    assert (areas, twin) == (pytest.approx([30, 4, 6], abs=0.05), None)


@pytest.mark.parametrize(
    ("label", "kind"),
    [
        ("entryway/foyer/lobby", "entryway"),
        ("familyroom/lounge", "family room"),
        ("laundryroom/mudroom", "laundry room"),
        ("toilet", "bathroom"),
        ("bedroom.001", "bedroom"),
        ("other room", "room"),
    ],
)
def test_region_labels_become_room_types(label, kind):
    assert type_of(label) == kind


def test_a_box_is_upright_whichever_of_its_axes_is():
    lying = Rotation.from_euler("yx", [0, -90], degrees=True).as_matrix()
    turned = Rotation.from_euler("y", 30, degrees=True).as_matrix()
    assert Box.of((1, 2, 3), (4, 5, 6), turned @ lying) == Box((1, 2, 3), (4, 6, 5), 30)
    leaning = Box.of((0, 0, 0), (1, 1, 3), Rotation.from_euler("z", 45, degrees=True).as_matrix())
    assert sorted(leaning.size) == pytest.approx([2**0.5, 2**0.5, 3], abs=1e-3)


def test_objects_that_never_show_mean_a_missing_semantic_mesh(scene):
    def blank(*given):
        frames = scene[1](*given)
        return frames._replace(instances=0 * frames.instances)

    with pytest.raises(mteqa.HouseError, match="semantic mesh"):
        read(scene[0], blank)
