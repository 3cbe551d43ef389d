import gc
import math
import pickle
import weakref
from random import Random

import pytest
import shapely
from attrs import evolve

from mteqa import Body, HouseError, InputError, Pose, load_house
from mteqa.worlds.simulator import Sensors
from mteqa.worlds.simulators.builtin import BuiltinSimulator

TWO_ROOMS = """
rooms:
  - {name: kitchen, rect: [0, 0, 4, 4]}
  - {name: bedroom, rect: [4, 0, 4, 4]}
doors:
  - {between: [kitchen, bedroom], at: [4, 1]}
  - {between: [kitchen, outside], at: [0, 1]}
objects:
  - {category: fridge, at: [2, 3.5], size: [1, 1.8, 0.8], facing: north}
"""


def walk(house, spawn, actions, body=None):
    simulator = BuiltinSimulator(body)
    states = simulator.reset([house], [spawn])
    for action in actions:
        states = simulator.step(states, [action])
    return states[0]


def test_yaw_zero_walks_along_minus_z_and_left_is_towards_minus_x(house_from):
    house = house_from(TWO_ROOMS)
    assert walk(house, Pose(2, 2), ["forward"]).pose == (2, 1.5, 0)
    assert walk(house, Pose(2, 2), ["left"] * 3 + ["forward"]).pose == (1.5, 2, 90)
    assert walk(house, Pose(2, 2), ["right", "forward"]).pose == pytest.approx(
        (2.25, 1.566987, 330)
    )


@pytest.mark.parametrize(
    ("spawn", "passes"),
    [
        pytest.param(Pose(3.7, 1, 270), True, id="door"),
        pytest.param(Pose(3.7, 3, 270), False, id="wall"),
        pytest.param(Pose(0.3, 1, 90), False, id="front door"),
        pytest.param(Pose(2, 2.6, 180), False, id="furniture"),
        pytest.param(Pose(2, 2.4, 180), True, id="just short of furniture"),
    ],
)
def test_a_blocked_move_changes_nothing(house_from, spawn, passes):
    state = walk(house_from(TWO_ROOMS), spawn, ["forward"])
    assert (state.pose != spawn, state.collided) == (passes, not passes)


def test_the_bodys_dimensions_are_settings(house_from):
    house = house_from(TWO_ROOMS)
    small = Body(step=0.25, turn=10)
    assert walk(house, Pose(2, 2), ["forward", "left"], small).pose == (2, 1.75, 10)
    assert walk(house, Pose(3.3, 1, 270), ["forward"], Body(radius=0.6)).collided
    with pytest.raises(InputError, match="divides 360"):
        Body(turn=25)


def test_a_random_walk_keeps_its_radius_from_furniture_and_stays_indoors():
    house, simulator, rng = load_house("seed:3"), BuiltinSimulator(), Random(0)
    standing = [i.footprint for i in house.objects if i.bottom < 0.05 and i.top > 0.1]
    furniture = shapely.union_all([shapely.Polygon(each) for each in standing])
    states = simulator.reset([house] * 20, [simulator.planner(house).spawn(rng) for _ in range(20)])
    places = []
    for _ in range(200):
        states = simulator.step(states, rng.choices(["forward", "left"], [3, 1], k=20))
        places += [state.pose[:2] for state in states]
    assert len(set(places)) > 500
    # The grid's cells are 0.05 m, so a body's centre may be half a diagonal nearer.
    assert shapely.distance(shapely.points(places), furniture).min() > 0.1 - 0.05 / math.sqrt(2)
    assert all(house.room_at(*place) for place in places)


def test_sensors_give_only_what_is_asked_for_in_the_spawns_frame(house_from):
    house = house_from(TWO_ROOMS)
    state = walk(house, Pose(2, 2.5, 270), ["forward", "right", "right", "right"])
    sensors = Sensors(frozenset({"depth", "odometry", "collision"}), 9, 7)
    [seen] = BuiltinSimulator().observe([evolve(state, pose=Pose(3, 2.5, 180))], sensors)
    assert sorted(seen) == ["collision", "depth", "odometry"]
    assert seen["odometry"] == pytest.approx((0, -1, 270))
    assert seen["depth"].shape == (7, 9)
    assert seen["depth"][3, 4] == pytest.approx(4 - 0.05 - 2.5, abs=1e-3)


@pytest.mark.parametrize("spawn", [(2, 3.5, 0), (-3, 1, 0), (math.nan, 1, 0), (2, 2, math.inf)])
def test_a_spawn_where_the_body_cannot_stand_is_refused(house_from, spawn):
    with pytest.raises(HouseError, match="cannot start"):
        walk(house_from(TWO_ROOMS), spawn, [])


def test_what_is_built_from_a_house_is_freed_with_it():
    simulator, house = BuiltinSimulator(), load_house("seed:1")
    planner = weakref.ref(simulator.planner(house))
    assert planner() is simulator.planner(house)
    del house
    gc.collect()
    assert planner() is None


def test_a_copy_of_a_simulator_takes_nothing_that_was_built_from_a_house():
    simulator, house = BuiltinSimulator(), load_house("seed:1")
    spawn = simulator.planner(house).spawn(Random(0))
    assert pickle.dumps(simulator) == pickle.dumps(BuiltinSimulator())
    assert pickle.loads(pickle.dumps(simulator)).planner(house).spawn(Random(0)) == spawn
