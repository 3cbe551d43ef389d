"""The short cuts that a large floor needs, each against the long way round."""

import math
import tracemalloc
from collections import deque
from random import Random

import numpy as np
import pytest

from mteqa import Body, Pose
from mteqa.worlds.house.annotations import Item
from mteqa.worlds.navigation import search
from mteqa.worlds.navigation.best_views import Viewer
from mteqa.worlds.navigation.places import Places
from mteqa.worlds.rendering.render import Scene
from mteqa.worlds.simulators.builtin import BuiltinSimulator

TWO_HALLS = """
rooms:
  - {name: hall, rect: [-3.013, 1.007, 5, 4]}
  - {name: garage, rect: [1.987, 1.007, 3, 4]}
objects:
  - {category: sofa, at: [0.5, 2], facing: 30}
"""


def hall(side, *objects):
    return f"rooms: [{{name: hall, rect: [0, 0, {side}, {side}]}}]\nobjects: [{', '.join(objects)}]"


def plain_search(floor, body, start):
    """Every pose in breadth-first order, but for one in the square and heading of an earlier."""

    def key(pose):
        cells = (pose.x - floor.corner[0]) * 20, (pose.z - floor.corner[1]) * 20
        return int(cells[0]) // 2, int(cells[1]) // 2, pose.yaw

    waiting, seen = deque([(start, ())]), {key(start)}
    while waiting:
        pose, actions = waiting.popleft()
        yield pose, actions
        after = floor.stepped(pose, body.step), pose.turned(body.turn), pose.turned(-body.turn)
        for action, reached in zip(("forward", "left", "right"), after, strict=True):
            if reached and key(reached) not in seen:
                seen.add(key(reached))
                waiting.append((reached, (*actions, action)))


@pytest.mark.parametrize("body", [Body(), Body(step=0.33, turn=45)])
def test_the_search_finds_every_route_of_a_plain_one_though_its_queue_must_grow(
    house_from, monkeypatch, body
):
    monkeypatch.setattr(search, "_FIRST_ROWS", 4)
    house, simulator, start = house_from(TWO_HALLS), BuiltinSimulator(body), Pose(-1.51, 3.52, 7.0)
    floor, planner = simulator.floor(house), simulator.planner(house)
    assert search.open_tiles(floor.space, body.step).any()
    everywhere = np.mgrid[-3:5:0.05, 1:5:0.05].reshape(2, -1).T
    routes = planner.routes(start, everywhere, np.ones((len(everywhere), body.headings), bool))
    found = [(route.poses[-1], route.actions) for route in routes]
    assert len(found) > 5000
    assert found == list(plain_search(floor, body, start))


def test_no_route_starts_off_the_grid(flat):
    planner = BuiltinSimulator().planner(flat)
    assert planner.route(Pose(-500, -500), flat.rooms[0]) is None
    assert planner.route(Pose(500, 500), flat.rooms[0]) is None


def test_a_route_over_a_whole_floor_asks_for_under_15_kb_a_square_metre(house_from):
    """Keeping every pose of the search would take 34 kB."""
    house = house_from(hall(40, "{category: bed, at: [38, 38]}"))
    BuiltinSimulator().planner(house).route(Pose(36, 36), house.objects[0])  # Loads the kernels.
    tracemalloc.start()
    try:
        route = BuiltinSimulator().planner(house).route(Pose(1, 1), house.objects[0])
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert len(route.actions) > 2 * math.dist((1, 1), (35, 35))
    assert peak < 15_000 * 40 * 40


@pytest.mark.parametrize("center", [(0, 0), (-49.9, 29), (70, 0), (300, 300)])
@pytest.mark.parametrize("reach", [0.5, 25, 1000])
def test_the_places_near_an_object_are_those_that_a_look_at_all_would_find(center, reach):
    places = np.random.default_rng(0).uniform((-50, -30), (50, 30), (50_000, 2))
    item = Item(0, "box", 0, (center[0], 0.5, center[1]), (1, 1, 1), 0, "red")
    expected = places[np.hypot(*(places - center).T) <= reach]
    assert np.array_equal(Places(places).near(item, reach), expected)


def test_a_hidden_object_is_not_sought_from_all_over_a_large_floor(house_from, monkeypatch):
    frames, real = [], Scene.coverage

    def counted(*arguments):
        frames.append(len(counts := real(*arguments)))
        return counts

    monkeypatch.setattr(Scene, "coverage", counted)
    wardrobe = "{category: wardrobe, at: [10, 10], size: [2, 2, 2]}"
    pen = "{category: pen, on: wardrobe, size: [0.02, 0.01, 0.02]}"
    totals = []
    for side in 20, 40:
        house = house_from(hall(side, wardrobe, pen))
        assert BuiltinSimulator().planner(house).best_view(house.objects[1]) is None
        totals.append(sum(frames) - sum(totals))
    assert totals[1] < 1.2 * totals[0]


@pytest.mark.parametrize("fov", [30, 60, 120])
def test_nothing_is_visible_from_beyond_its_farthest_sight(house_from, fov):
    box = "{category: box, at: [30, 30], size: [0.1, 0.1, 0.1], elevation: 0.95}"
    house, body, rng = house_from(hall(60, box)), Body(fov=fov), Random(0)
    planner, [item] = BuiltinSimulator(body).planner(house), house.objects
    reach = Viewer(None, body, dict).farthest_sight(item)

    def pixels_from(away):
        yaw = rng.uniform(0, 360)
        x, z = 30 + away * math.sin(math.radians(yaw)), 30 + away * math.cos(math.radians(yaw))
        return planner.view(Pose(x, z, yaw + rng.uniform(-fov, fov) / 2), item).pixels

    assert max(pixels_from(reach) for _ in range(2000)) <= 1
    assert max(pixels_from(reach / 12) for _ in range(2000)) >= 4
