import math
from random import Random

import numpy as np
import pytest

import mteqa
from mteqa import testing
from mteqa.worlds.simulator import Sensors
from mteqa.worlds.simulators.loading import open_simulator


def start(simulator, house, seed=0):
    return simulator.reset([house], [simulator.planner(house).spawn(Random(seed))])


def test_depth_errs_by_the_stated_share(flat):
    clean, noisy = (
        each.observe(start(each, flat), Sensors(frozenset({"depth"})))[0]["depth"]
        for each in map(open_simulator, ("builtin", "builtin:depth_noise=0.02"))
    )
    assert np.std(noisy / clean) == pytest.approx(0.02, rel=0.05)


def test_odometry_drifts_as_the_root_of_the_turns_and_the_body_does_not(flat):
    simulator, errors = open_simulator("builtin:odometry_noise=0.02"), []
    for seed in range(200):
        states = start(simulator, flat, seed)
        for _ in range(36):
            states = simulator.step(states, ["left"])
        assert states[0].pose == states[0].spawn
        errors.append((states[0].odometry.yaw + 180) % 360 - 180)
    assert np.std(errors) == pytest.approx(0.02 * 30 * math.sqrt(36), rel=0.15)


def test_a_noisy_simulator_passes_the_checks():
    noisy = open_simulator("builtin:depth_noise=0.02,odometry_noise=0.02")
    assert testing.check_simulator(noisy, examples=5)


@pytest.mark.parametrize(
    ("spec", "complaint"),
    [
        ("bultin", 'Did you mean "builtin"'),
        ("builtin:depth=0.01", 'Did you mean "depth_noise"'),
        ("builtin:depth_noise=1%", "a share from 0 to 0.2"),
    ],
)
def test_a_bad_simulator_is_refused(spec, complaint):
    with pytest.raises(mteqa.InputError, match=complaint):
        open_simulator(spec)
