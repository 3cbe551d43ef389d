import runpy
import sys
from copy import deepcopy

import cloudpickle
import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

import mteqa
import mteqa.gym

NAME, HOUSES = "mteqa/Navigate-v0", "seed:0..2"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("settings", [{}, {"target": "room", "away": None, "sensors": ["depth"]}])
def test_it_passes_gymnasiums_checker(settings):
    check_env(gymnasium.make(NAME, houses=HOUSES, render_mode="rgb_array", **settings).unwrapped)


def test_the_vector_environment_is_a_batch_of_single_ones():
    settings = {"houses": HOUSES, "max_episode_steps": 3, "resolution": 16, "away": 2}
    ours = gymnasium.make_vec(NAME, 3, **settings)
    theirs = gymnasium.make_vec(NAME, 3, vectorization_mode="sync", **settings)
    assert type(ours) is not type(theirs)
    assert data_equivalence(ours.reset(seed=5), theirs.reset(seed=5))
    arrivals = 0
    for actions in np.random.default_rng(0).integers(3, size=(50, 3)):
        stepped = ours.step(actions)
        assert data_equivalence(stepped, theirs.step(actions), exact=True)
        assert stepped[0] in ours.observation_space
        arrivals += stepped[2].sum()
    assert arrivals
    for given in {"seed": [1, None, 7]}, {"options": {"reset_mask": np.array([True, False, True])}}:
        assert data_equivalence(ours.reset(**deepcopy(given)), theirs.reset(**deepcopy(given)))


def test_gymnasiums_own_render_modes_wrap_it():
    env = gymnasium.make(NAME, houses=["seed:0", "seed:1"], render_mode="rgb_array_list")
    env.reset(seed=0)
    env.step(1)
    assert [each.shape for each in env.render()] == [(256, 256, 3)] * 2


@pytest.mark.parametrize("name", [NAME, "mteqa/Explore-v0"])
def test_a_pickled_environment_goes_on_as_the_first_does(name):
    env = gymnasium.make(name, houses=HOUSES)
    env.reset(seed=0)
    env.step(1)
    copied = cloudpickle.loads(cloudpickle.dumps(env))
    for action in 0, 2, 0:
        assert data_equivalence(copied.step(action), env.step(action), exact=True)
    assert data_equivalence(copied.reset(), env.reset(), exact=True)


def test_rewards_add_up_to_the_progress_made():
    env, rng, arrivals = gymnasium.make(NAME, houses=HOUSES, away=6), np.random.default_rng(1), 0
    for seed in range(20):
        start, total, steps, done, late = env.reset(seed=seed)[1], 0, 0, False, False
        while not (done or late):
            _, reward, done, late, info = env.step(rng.integers(3))
            total, steps = total + reward, steps + 1
        nearer = start["actions_left"] - info["actions_left"]
        assert total == pytest.approx(0.1 * nearer - 0.01 * steps + done)
        assert (late, info["is_success"]) == (steps == 120, done)
        arrivals += done
    assert 0 < arrivals < 20


def test_a_bound_policy_sees_what_it_saw_in_training():
    env, bound = gymnasium.make(NAME, houses="seed:1", target="room", away=None), []
    seen, info = env.reset(seed=0)
    spawn, actions = env.unwrapped._walks[0].state.spawn, [1, 0, 0, 2, 0, 0, 0, 0]
    trained = [seen, *(env.step(each)[0] for each in actions)]

    def policy(observation, rng, count):
        bound.append(observation)
        return actions[(count or 0) % len(actions)], (count or 0) + 1

    use = {"navigate": mteqa.gym.Navigator(policy, recurrent=True), "select": "never"}
    mteqa.run(f'nav_room("{info["phrase"]}")', "seed:1", "oracle", use, spawn=spawn)
    assert data_equivalence(bound[: len(trained)], trained)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"sensors": ["instances"]}, "no sensor"),
        ({"target": "sofa"}, '"object" or "room"'),
        ({"away": 0}, "away"),
    ],
)
def test_bad_settings_are_refused(settings, words):
    with pytest.raises(mteqa.InputError, match=words):
        gymnasium.make(NAME, **settings)


def test_the_example_trains_a_navigator_that_can_be_bound(cli, examples, tmp_path, monkeypatch):
    script, weights = examples / "gymnasium" / "ppo.py", tmp_path / "ppo.safetensors"
    monkeypatch.setattr(sys, "argv", [str(script), str(weights), "1024"])
    runpy.run_path(str(script), run_name="__main__")
    use = f"nav_room.navigate={script}:Navigator,weights={weights}"
    asked = "ask", 'nav_room("kitchen")', "--house", "seed:7", "--agent", "oracle", "--use", use
    first, second = cli(*asked, "--json").json, cli(*asked, "--json").json
    assert first["privileged"] == ["nav_room.select"]
    assert first["steps"] > 0
    assert first["instructions"] == second["instructions"]
