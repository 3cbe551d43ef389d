"""Many objects that a handwritten house leaves to be placed."""

import hashlib
from itertools import combinations
from random import Random

import pytest
import shapely

from mteqa.errors import HouseError
from mteqa.worlds.sources.handwritten import read_handwritten


def hall(side, objects):
    return {"rooms": [{"name": "hall", "rect": [0, 0, side, side]}], "objects": objects}


def crowded(seed):
    """Sizes are round, so that things often touch exactly, and a last digit decides."""
    rng = Random(seed)

    def pick(*options):
        return options[int(rng.random() * len(options))]

    objects = [
        {"category": "desk", "at": [5, 5], "size": [2, 0.7, 1]},
        {"category": "box", "at": [10, 0.6], "size": [0.5, 0.5, 0.5], "facing": 30},
    ]
    for _ in range(90):
        size = [pick(0.2, 0.4, 0.6), pick(0.3, 1), pick(0.2, 0.5)]
        extra = pick({}, {}, {}, {"elevation": 1.2}, {"facing": 45}, {"against": "east"})
        objects.append({"category": "box", "room": "hall", "size": size, **extra})
    for _ in range(25):
        objects.append({"category": "mug", "on": "desk", "size": [pick(0.08, 0.1), 0.1, 0.08]})
    openings = {"doors": [["hall", "outside"]], "windows": [{"room": "hall", "wall": "south"}]}
    return hall(20, objects) | openings


def digest(house):
    places = [(item.center, item.yaw, item.parent) for item in house.objects]
    return hashlib.sha256(repr(places).encode()).hexdigest()[:12]


@pytest.mark.parametrize(
    ("seed", "released"),
    [(0, "f7d936799484"), (1, "47dcb0883979"), (2, "314fb6999134"), (3, "1c7f4f4985c7")],
)
def test_objects_stand_where_release_0_1_0_put_them(seed, released):
    """A stored run checks its house's hash, so they may not move by a last digit."""
    assert digest(read_handwritten(crowded(seed), "crowded")) == released


@pytest.mark.parametrize("widths", [lambda n: 0.5, lambda n: 0.95, lambda n: 0.9 - n / 1000])
def test_the_geometry_that_is_worked_out_grows_no_faster_than_the_objects(monkeypatch, widths):
    work, polygon, union = [], shapely.Polygon, shapely.union_all
    monkeypatch.setattr(shapely, "Polygon", lambda corners: work.append(1) or polygon(corners))
    monkeypatch.setattr(shapely, "union_all", lambda parts: work.append(len(parts)) or union(parts))

    def work_for(count):
        work.clear()
        sizes = [[widths(number), 0.5, 0.4] for number in range(count)]
        boxes = [{"category": "box", "room": "hall", "size": size} for size in sizes]
        assert len(read_handwritten(hall(95, boxes), "hall").objects) == count
        return sum(work)

    assert work_for(200) < 4 * work_for(50)


def test_a_long_wall_takes_more_objects_than_the_places_that_are_tried_first():
    house = read_handwritten(hall(190, [{"category": "chair", "room": "hall"}] * 420), "hall")
    shapes = shapely.polygons([item.footprint for item in house.objects])
    assert shapely.contains(shapely.box(0, 0, 190, 190), shapes).all()
    assert shapely.union_all(shapes).area == pytest.approx(shapely.area(shapes).sum())


def test_a_room_whose_walls_are_full_says_so():
    boxes = [{"category": "box", "room": "hall", "size": [1, 1, 1]}] * 9
    with pytest.raises(HouseError, match="no wall of the hall has room"):
        read_handwritten(hall(3, boxes), "hall")


def test_things_on_one_surface_keep_apart():
    desk = {"category": "desk", "at": [2, 2], "size": [2, 0.7, 1]}
    mugs = [{"category": "mug", "on": "desk", "size": [0.1, 0.1, 0.1]}] * 30
    _, *placed = read_handwritten(hall(4, [desk, *mugs]), "hall").objects
    shapes = shapely.polygons([item.footprint for item in placed])
    assert min(one.distance(other) for one, other in combinations(shapes, 2)) > 0.02
