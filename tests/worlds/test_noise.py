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


def pictures(spec, house, count=1):
    simulator, sensors = open_simulator(spec), Sensors(frozenset({"rgb", "depth"}))
    seen = [simulator.observe(start(simulator, house, seed), sensors)[0] for seed in range(count)]
    return [np.array([each[kind] for each in seen], float) for kind in ("rgb", "depth")]


def test_exposure_and_white_balance_vary_by_frame_as_stated(flat):
    clean = pictures("builtin", flat, 150)[0]
    unclipped = (clean.max(axis=3) < 200) & (clean.min(axis=3) > 40)

    def stops(spec):
        ratios = np.where(
            unclipped[..., None], pictures(spec, flat, 150)[0] / clean.clip(1), np.nan
        )
        return 2.2 * np.log2(np.nanmedian(ratios[unclipped.any(axis=(1, 2))], axis=(1, 2)))

    assert stops("builtin:exposure=0.3").std(axis=0) == pytest.approx(0.3, rel=0.2)
    red, green, blue = stops("builtin:white_balance=0.1").T * math.log(2)
    assert (red.std(), green.std()) == pytest.approx((0.1, 0), abs=0.02)
    assert red == pytest.approx(-blue, abs=0.03)


def test_grain_and_blur_change_the_colours_and_not_the_depth(flat):
    (clean, depth), (grainy, same) = (
        pictures(each, flat) for each in ("builtin", "builtin:grain=0.02")
    )
    assert ((grainy - clean).std(), (depth == same).all()) == (pytest.approx(5.1, rel=0.05), True)
    blurred = pictures("builtin:blur=1.5", flat)[0]
    assert np.abs(np.diff(blurred, axis=2)).max() < 0.45 * np.abs(np.diff(clean, axis=2)).max()
    assert blurred.mean() == pytest.approx(clean.mean(), abs=1)


def test_holes_take_the_stated_share_of_the_depth(flat):
    (_, whole), (_, holed) = (
        pictures(each, flat, 5) for each in ("builtin", "builtin:depth_holes=0.2")
    )
    assert (holed == 0).mean(axis=(1, 2)) == pytest.approx(0.2, abs=0.002)
    assert (holed[holed > 0] == whole[holed > 0]).all()


def test_a_diagnosis_can_take_the_effects_off_one_sensor():
    noisy = open_simulator("builtin:grain=0.02,blur=1,depth_holes=0.1")
    assert noisy.noisy_sensors == ["rgb", "depth"]
    assert noisy.without_noise(["rgb"]).name == "builtin:depth_holes=0.1"
    assert testing.check_simulator(noisy, examples=3)
