"""The parts of the map, against geometry that is worked out apart from them."""

import math
from random import Random

import numpy as np
import pytest
import shapely

import mteqa
from mteqa.executor.binding.wiring import wire
from mteqa.executor.episode import Episode
from mteqa.executor.interpreter import Interpreter
from mteqa.executor.scheduler import alone
from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.modules.mapper.boxes import footprint, overlap, separation
from mteqa.modules.mapper.instances import PAINTS, REAL
from mteqa.modules.mapper.merging import merge
from mteqa.modules.mapper.perception.graph import graph_by_color, graph_by_shape
from mteqa.worlds.optics import Optics
from mteqa.worlds.simulators.builtin import BuiltinSimulator


def test_one_wrong_link_does_not_join_two_clusters():
    within = [(0, 1), (1, 2), (3, 4), (4, 5)]
    pairs = np.int32([*within, (2, 3), (0, 3), (1, 4)])
    scores = np.float32([4, 4, 4, 4, 3, -3, -3])
    labels, count = merge(6, pairs, scores, np.ones(7, np.float32), 5.0)
    assert (labels.tolist(), count) == ([0, 0, 0, 1, 1, 1], 2)


def test_the_separation_of_boxes_is_shapelys_where_they_lie_square():
    rng = Random(0)
    for _ in range(200):
        yaw = rng.uniform(0, 6)
        a, b = (
            np.array(
                [*(rng.uniform(-2, 2) for _ in "xyz"), *(rng.uniform(0.1, 1) for _ in "xyz"), turn]
            )
            for turn in (yaw, yaw + math.pi / 2 * rng.randrange(4))
        )
        expected = shapely.Polygon(footprint(a)).distance(shapely.Polygon(footprint(b)))
        assert max(0, separation(a, b)) == pytest.approx(expected, abs=1e-9)


def test_the_overlap_of_a_box_with_its_own_half():
    whole, half = np.array([0, 0, 0, 2, 1, 1, 0.0]), np.array([1, 0, 0, 1, 1, 1, math.pi / 2])
    assert overlap(whole, half, 0.0) == pytest.approx((0.5, 1))


@pytest.mark.parametrize("noise", [0, 0.01])
def test_a_frame_is_cut_at_changes_of_colour_and_at_steps_in_depth(noise):
    rgb, depth = np.zeros((64, 64, 3), np.uint8), np.full((64, 64), 3, np.float32)
    rgb[:, :20], depth[30:50, 35:55] = 200, 2
    depth *= 1 + noise * np.random.default_rng(0).standard_normal((64, 64), np.float32)
    graph = graph_by_color(rgb, depth, Optics(55.0, 1.0))
    assert sorted(np.bincount(graph.labels.ravel()))[-3:] == pytest.approx(
        [400, 1280, 2416], abs=30
    )
    assert graph.surfaces[graph.labels[40, 45], :3] == pytest.approx([0, 0, 1], abs=0.05)


@pytest.mark.parametrize("cut", [graph_by_color, graph_by_shape])
def test_a_frame_of_static_or_of_nothing_is_cut_into_few_patches(cut):
    static = np.random.default_rng(0).integers(0, 256, (128, 128, 3), np.uint8)
    for depth in 0, np.nan, np.inf, 2:
        graph = cut(static, np.full((128, 128), depth, np.float32), Optics(110.0, 1.0))
        assert np.isfinite(graph.patches).all()
        assert np.isfinite(graph.borders).all()
        assert len(graph.patches) <= 400


@pytest.fixture(scope="module")
def mapped():
    """A whole house, mapped with true percepts."""
    house, simulator = mteqa.load_house("seed:3"), BuiltinSimulator()
    program, spawn = mteqa.parse('find_all("cd")'), simulator.planner(house).spawn(Random(0))
    wiring = wire(program, mteqa.load_agent(use=["perceive=oracle"]), LANGUAGE)[0]
    interpreter, episode = Interpreter(LANGUAGE, simulator), Episode(program, house, spawn)
    state = alone(
        interpreter.instruction(episode, wiring, alone(interpreter.start(episode, wiring)))
    )
    [own] = state.memories.values()
    return own, house, spawn


def test_each_large_object_is_on_the_map_once(mapped):
    own, house, spawn = mapped
    names = np.take(own.categories.names, own.instances.chances[:, PAINTS:].argmax(axis=1))
    large = [each for each in house.objects if each.volume > 0.02]
    for item in large:
        [(x, z)] = spawn.locate(((item.center[0], item.center[2]),))
        near = np.linalg.norm(own.table[:, :3] - (x, item.center[1], z), axis=1) < 0.1
        assert names[: len(near)][near & (own.table[:, REAL] > 0.5)].tolist() == [item.category]
    assert len(large) > 15


def test_the_rooms_on_the_map_have_the_true_types_and_areas(mapped):
    (own, house, _), found = mapped, []
    for (area, *_), types in zip(own.survey.layout.measures, own.survey.types, strict=False):
        found.append((own.room_names.names[types.argmax()], area))
    expected = sorted((room.type, room.area) for room in house.rooms)
    assert sorted(found) == [(name, pytest.approx(area, rel=0.12)) for name, area in expected]
