"""Correcting odometry by depth."""

import math
from random import Random

import numpy as np

import mteqa
from mteqa.modules.mapper.drift import Tracker
from mteqa.worlds.body import Body, Pose
from mteqa.worlds.simulator import Sensors

SENSORS = Sensors(frozenset({"depth", "odometry"}), 128, 128)
FOCAL = 64 / math.tan(math.radians(30))


def errors_on_a_walk(simulator, seed):
    """In metres, at each step: of odometry, and of the corrected pose."""
    house, rng = mteqa.load_house(f"seed:{seed}"), Random(seed)
    simulator, tracker, errors = mteqa.open_simulator(simulator), Tracker(Body(), FOCAL), []
    spawn = simulator.planner(house).spawn(rng)
    [state] = simulator.reset([house], [spawn])
    for _ in range(120):
        [seen] = simulator.observe([state], SENSORS)
        [true] = spawn.locate((state.pose[:2],))
        read = seen["odometry"]
        corrected = tracker.locate(read, np.ascontiguousarray(seen["depth"], np.float32))
        errors.append((math.dist(read[:2], true), math.dist(corrected[:2], true)))
        action = "left" if state.collided or rng.random() < 0.3 else "forward"
        [state] = simulator.step([state], [action])
    return np.array(errors), tracker


def test_depth_takes_out_most_of_the_drift():
    noisy = "builtin:depth_noise=0.03,odometry_noise=0.05"
    raw, corrected = np.mean([errors_on_a_walk(noisy, seed)[0][-20:] for seed in range(4)], (0, 1))
    assert raw > 0.4
    assert corrected < 0.2


def test_exact_odometry_is_left_as_it_is():
    errors, tracker = errors_on_a_walk("builtin:depth_noise=0.03", 1)
    assert (tracker.drifts, errors.max() < 1e-4) == (False, True)


def test_a_frame_without_depth_leaves_the_pose_to_odometry():
    tracker, blank = Tracker(Body(), FOCAL), np.zeros((128, 128), np.float32)
    tracker.locate(Pose(0, 0), blank)
    assert np.allclose(tracker.locate(Pose(0.02, -0.47, 1.5), blank), (0.02, -0.47, 1.5))
