import math
from functools import cache
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mteqa import Body, Pose, load_house
from mteqa.worlds.rendering.mesh import FIRST_OBJECT
from mteqa.worlds.simulator import Sensors
from mteqa.worlds.simulators.builtin import BuiltinSimulator
from mteqa.worlds.sources import house_names

BODIES = [Body(), Body(step=0.25, turn=10, radius=0.18), Body(turn=45, eye_height=1.5, fov=90)]
AROUND_A_WALL = """
rooms:
  - {name: kitchen, rect: [0, 0, 4, 6]}
  - {name: bedroom, rect: [4, 0, 4, 6]}
  - {name: garage, rect: [8, 0, 3, 6]}
doors:
  - {between: [kitchen, bedroom], at: [4, 1], width: 1}
objects:
  - {category: dresser, at: [6, 5.5], size: [1, 1, 0.6], facing: north}
  - {category: box, at: [9.5, 3]}
"""


@cache
def world(seed, body):
    house, simulator = load_house(f"seed:{seed}"), BuiltinSimulator(body)
    return house, simulator, simulator.planner(house)


@settings(max_examples=150)
@given(st.integers(0, 3), st.sampled_from(BODIES), st.integers(0, 10**6), st.floats(0, 360))
def test_the_planners_actions_replayed_end_where_it_said(seed, body, luck, yaw):
    (house, simulator, planner), rng = world(seed, body), Random(luck)
    targets = house.rooms if luck % 3 == 0 else [i for i in house.objects if i.volume > 0.3]
    states = simulator.reset([house], [planner.spawn(rng)._replace(yaw=yaw)])
    route = planner.route(states[0].pose, rng.choice(targets))
    poses = [states[0].pose]
    for action in route.actions:
        states = simulator.step(states, [action])
        assert not states[0].collided
        poses.append(states[0].pose)
    assert tuple(poses) == route.poses


def test_no_sequence_of_fewer_actions_gets_there(flat):
    """Against a search that merges no poses, which is affordable for routes this short."""
    simulator, rng, checked = BuiltinSimulator(), Random(0), 0
    planner = simulator.planner(flat)
    while checked < 12:
        start = planner.spawn(rng)
        route = planner.route(start, rng.choice(flat.rooms))
        if not 5 <= len(route.actions) <= 10:
            continue
        goal, layer = route.poses[-1], simulator.reset([flat], [start])
        for _ in route.actions[1:]:
            states = [state for state in layer for _ in simulator.actions]
            layer = simulator.step(states, simulator.actions * len(layer))
            layer = list({state.pose: state for state in layer}.values())
            assert all(math.dist(state.pose, goal) > 0.02 for state in layer)
        checked += 1


def test_a_key_pose_shows_its_object_as_the_papers_iou_says(flat):
    simulator = BuiltinSimulator()
    planner, sensors = simulator.planner(flat), Sensors(frozenset({"instances"}))

    def iou(pose, item):
        [seen] = simulator.observe(simulator.reset([flat], [pose]), sensors)
        mask = seen["instances"] == FIRST_OBJECT + item.id
        inside = mask[int(0.25 * 64) : int(0.85 * 64), 16:48]
        return inside.sum() / (inside.size + mask.sum() - inside.sum())

    for item in (each for each in flat.objects if not each.enclosed):
        best = planner.best_view(item)
        assert best.iou == pytest.approx(iou(best.pose, item))
        key = planner.route(planner.spawn(Random(item.id)), item).poses[-1]
        assert iou(key, item) > 0.5 * best.iou > 0


def test_what_is_shut_away_has_no_view_and_no_route(flat, house_from):
    planner = BuiltinSimulator().planner(flat)
    egg = next(item for item in flat.objects if item.category == "egg")
    assert planner.best_view(egg) is None
    assert not planner.shows(egg, 1)
    with pytest.warns(UserWarning, match="garage"):
        house = house_from(AROUND_A_WALL)
    planner = BuiltinSimulator().planner(house)
    assert planner.route(Pose(1, 1), house.rooms[2]) is None
    assert planner.route(Pose(1, 1), house.objects[1]) is None
    assert planner.distance(Pose(1, 1), house.objects[1]) is None


@pytest.mark.filterwarnings("ignore::mteqa.HouseWarning")
def test_distance_goes_round_walls(house_from):
    house = house_from(AROUND_A_WALL)
    planner, dresser = BuiltinSimulator().planner(house), house.objects[0]
    assert planner.distance(Pose(6, 2.2), dresser) == pytest.approx(3, abs=0.1)
    by_the_door = math.dist((3, 5.5), (3.85, 1.35)) + 0.3 + math.dist((4.15, 1.35), (5.5, 5.2))
    assert planner.distance(Pose(3, 5.5), dresser) == pytest.approx(by_the_door, rel=0.03)


@pytest.mark.filterwarnings("ignore::mteqa.HouseWarning")
def test_every_room_of_every_procthor_house_can_be_walked_to(data):
    names = house_names(data / "procthor" / "houses")
    assert len(names) == 192
    for name in names:
        house = load_house(name)
        planner = BuiltinSimulator().planner(house)
        start = planner.spawn(Random(0))
        assert all(planner.route(start, room) for room in house.rooms), name


def test_no_spawn_is_in_a_pocket_behind_a_hairline_gap(data):
    house = load_house(f"{data}/procthor/houses/large.jsonl.gz#89")
    planner, rng = BuiltinSimulator().planner(house), Random(0)
    for _ in range(300):
        assert planner.route(planner.spawn(rng), rng.choice(house.rooms))
