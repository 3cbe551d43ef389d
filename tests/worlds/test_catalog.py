import gzip
import json
import math
from collections import Counter
from itertools import combinations
from random import Random

import pytest

from mteqa.dsl.lexicon import canonical
from mteqa.worlds.house.annotations import Item
from mteqa.worlds.house.catalog import (
    CATALOG,
    draw_color,
    draw_size,
    levels,
    likeness,
    typical_size,
)
from mteqa.worlds.house.colors import COLORS
from mteqa.worlds.house.resting_places import surfaces


class OnlyRandom:
    """The one method whose stream Python promises to keep."""

    def __init__(self, seed):
        self.random = Random(seed).random


def item(category, size, **more):
    return Item(0, category, 0, (0, size[1] / 2, 0), size, 0, "red", **more)


def volumes(category, count=60):
    rng = OnlyRandom(category)
    return [math.prod(draw_size(category, rng)) for _ in range(count)]


def test_categories_have_canonical_names_and_several_named_colours():
    for name, category in CATALOG.items():
        assert canonical(name) == name
        assert set(category.colors) <= set(COLORS), name
        assert len(set(category.colors)) >= 2, name


def test_every_type_in_the_procthor_houses_has_a_category(data):
    database = json.loads((data / "procthor/asset-database.json").read_text())
    types = {asset["assetId"]: name for name, assets in database.items() for asset in assets}
    with gzip.open(data / "procthor/houses/large.jsonl.gz") as lines:
        waiting = [each for line in lines for each in json.loads(line)["objects"]]
    for each in waiting:
        waiting += each.get("children", [])
    used = {types[each["assetId"]] for each in waiting}
    assert {name for name in used if likeness(name) not in CATALOG} == set()


def test_volumes_vary_widely_within_a_category():
    spreads = sorted(max(each) / min(each) for each in map(volumes, CATALOG))
    assert spreads[0] > 2
    assert spreads[len(spreads) // 10] > 2.9


def test_many_pairs_are_clearly_bigger_each_way_round():
    ranges = [(min(each), max(each)) for each in map(volumes, CATALOG)]
    both_ways = [a[1] > 1.5 * b[0] and b[1] > 1.5 * a[0] for a, b in combinations(ranges, 2)]
    assert sum(both_ways) > 1000


def test_two_objects_share_a_colour_about_one_time_in_five():
    rng = OnlyRandom(0)
    counts = Counter(draw_color(name, rng) for name in CATALOG for _ in range(40))
    assert set(counts) == set(COLORS)
    assert 0.15 < sum((count / counts.total()) ** 2 for count in counts.values()) < 0.25


def test_sizes_are_whole_millimetres_and_round_things_stay_round():
    rng = OnlyRandom(1)
    for _ in range(20):
        width, height, depth = draw_size("plate", rng)
        assert width == depth == round(width, 3)
        assert height < width / 4


def test_a_name_that_is_not_listed_still_has_a_size_and_a_colour():
    assert typical_size("theremin") == (0.3, 0.3, 0.3)
    assert min(draw_size("theremin", OnlyRandom(0))) > 0
    assert draw_color("theremin", OnlyRandom(0)) in COLORS


@pytest.mark.parametrize(
    ("name", "like"),
    [("Couch", "sofa"), ("bar stool", "stool"), ("antique desk", "desk"), ("toy car", "toy car")],
)
def test_a_name_borrows_from_the_category_that_it_is_like(name, like):
    assert likeness(name) == like


def test_a_fridge_has_a_top_and_enclosed_shelves():
    top, *shelves = surfaces(item("fridge", (0.7, 1.8, 0.7)))
    assert (top.height, top.enclosed) == (1.8, False)
    assert len(shelves) >= 3
    assert all(shelf.enclosed and 0.2 < shelf.headroom < 0.5 for shelf in shelves)


def test_nothing_rests_on_an_apple():
    assert surfaces(item("apple", (0.1, 0.1, 0.1))) == ()


def test_fixed_levels_replace_the_usual_ones():
    assert levels(item("bed", (1.5, 1.0, 2.0), levels=(0.31,))) == (0.31,)


def test_the_top_of_an_l_shaped_counter_leaves_out_its_free_corner():
    outline = ((-1, -1), (1, -1), (1, 1), (0.4, 1), (0.4, -0.4), (-1, -0.4))
    tops = [
        each
        for each in surfaces(item("counter", (2, 0.9, 2), outline=outline))
        if not each.enclosed
    ]
    assert all(top.z[1] <= -0.4 or top.x[0] >= 0.4 for top in tops)
    area = sum((top.x[1] - top.x[0]) * (top.z[1] - top.z[0]) for top in tops)
    assert area == pytest.approx(2 * 0.6 + 1.4 * 0.6, rel=0.12)
