import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from PIL import Image

import mteqa
import mteqa.gym
from mteqa.tasks.description.agents import REWARDS
from mteqa.tasks.description.api import score_descriptions
from mteqa.tasks.description.claims import objects_named
from mteqa.tasks.description.modules.selecting import contrast, spectral
from mteqa.tasks.description.modules.vlm import sheet_of
from mteqa.worlds.rendering.mesh import FIRST_OBJECT
from mteqa.worlds.simulator import Sensors


@pytest.fixture(scope="module")
def trace():
    return mteqa.describe("seed:603")


def test_the_default_describes_truly_from_its_own_senses(trace):
    own = trace.to_json()
    assert (trace.privileged, len(own["pictures"])) == ((), 10)
    assert 80 <= own["words"] <= 100
    assert min(own["precision"], own["room_recall"], own["explored"]) >= 0.8
    assert "bed" in own["objects"]


def test_each_sentence_cites_frames_that_show_its_objects(trace):
    house, sensors = trace.episode.house, Sensors(frozenset({"instances"}), 128, 128)
    for sentence in trace.measures["sentences"]:
        states = [trace.records[0].states[each] for each in sentence["frames"]]
        ids = np.unique([e["instances"] for e in trace.origin.simulator.observe(states, sensors)])
        shown = {
            house.objects[each - FIRST_OBJECT].category for each in ids if each >= FIRST_OBJECT
        }
        assert states
        assert set(objects_named(sentence["text"])) <= shown


def test_the_report_has_the_path_and_the_pictures(trace, tmp_path, browser):
    trace.report(tmp_path / "page.html")
    page = browser.new_page()
    page.goto((tmp_path / "page.html").as_uri())
    assert page.locator(".pictures figure").count() == 10
    assert trace.measures["sentences"][1]["text"] in page.inner_text("main")
    page.locator(".pictures figure").first.click()
    assert f"Step {trace.measures['pictures'][0]} " in page.inner_text("output")


def test_one_picture_supports_less_than_the_whole_tour():
    few, all_ = (
        mteqa.describe(
            "seed:603", use=[f"describe=grounded:pictured={each}"], steps=150, pictures=1
        )
        for each in ("true", "false")
    )
    assert {e for each in few.measures["sentences"] for e in each["frames"]} == {
        *few.measures["pictures"]
    }
    assert len(few.measures["objects"]) < len(all_.measures["objects"])


def test_sd_selection_keeps_no_two_pictures_that_are_alike():
    def pictures(embedding):
        from mteqa.tasks.description.agents import REGISTRY

        selector = REGISTRY.entries["sd"](embedding=embedding)
        return mteqa.describe("seed:2", use={"select_pictures": selector}, steps=40).measures[
            "pictures"
        ]

    same, apart = (
        pictures(lambda rgb: [1.0]),
        pictures(lambda rgb: np.diff(rgb.astype(int)).ravel()[::97] - 0.0),
    )
    assert (len(same), same[0]) == (1, apart[0])
    assert len(apart) > 3


@pytest.mark.parametrize("saliency", [spectral, contrast])
def test_saliency_finds_the_odd_thing_out(saliency):
    picture = np.random.default_rng(0).integers(118, 123, (64, 64, 3)).astype(np.uint8)
    picture[40:46, 10:16] = 250, 240, 20
    row, column = np.argwhere(saliency(picture) >= 0.5).mean(axis=0)
    assert (row, column) == pytest.approx((43, 13), abs=3)


def test_the_speaker_policy_takes_fewer_pictures_at_a_higher_threshold():
    counts = [
        mteqa.describe(
            "seed:2", use=[f"select_pictures=speaker:objects={n}"], steps=60, pictures=99
        )
        for n in (0, 6, 99)
    ]
    none, some, all_ = (each.measures["picture_count"] for each in counts[::-1])
    assert none == 1 < some < all_ == 61


def test_each_op_can_be_ones_own():
    @mteqa.module(sensors=["odometry"])
    def say(call):
        return " ".join(f"{e['odometry'].yaw:g}" for e in call.args[0].observations)

    use = {"select_pictures": lambda call: [3, 1], "describe": say}
    assert mteqa.describe("seed:2", lambda call: "left", use, steps=4).description == "90 30"
    failed = mteqa.describe(
        "seed:2", "random", use | {"select_pictures": lambda call: [5]}, steps=4
    )
    assert "each from 0 to 4" in failed.error


def test_the_sheet_has_two_columns():
    sheet = sheet_of([Image.new("RGB", (4, 4), (at, 0, 0)) for at in range(1, 6)], columns=2)
    assert np.asarray(sheet)[::4, ::4, 0].tolist() == [[1, 2], [3, 4], [5, 0]]


def test_a_vision_language_model_describes_in_two_stages(pretrained):
    use = [f"describe=vlm:model={pretrained('HuggingFaceTB/SmolVLM-256M-Instruct')},tokens=9"]
    trace = mteqa.describe("seed:2", "random", use, steps=2, pictures=1)
    assert (trace.error, trace.measures["words"] > 2) == (None, True)


def test_the_environment_passes_gymnasiums_checker():
    check_env(
        gymnasium.make("mteqa/Explore-v0", houses="seed:1..2").unwrapped, skip_render_check=True
    )


def returns(reward, actions):
    env = gymnasium.make("mteqa/Explore-v0", reward=reward, houses="seed:603..603")
    env.reset(seed=0)
    return [env.step(each)[1] for each in actions]


@pytest.mark.parametrize("reward", REWARDS)
def test_every_reward_falls_as_the_same_turn_is_repeated(reward):
    rewards = returns(reward, [1] * 96)
    assert sum(rewards[:12]) > sum(rewards[-12:])


def test_rewards_have_the_papers_sizes():
    assert returns("novelty", [1] * 4) == pytest.approx([0.01 / n**0.5 for n in (1, 2, 3, 4)])
    late = returns("envdescriber", [1] * 500)[-2:]
    assert (late[0], 0 < late[1] < 2) == (-0.01, True)


def test_an_explorer_is_trained_by_ppo_and_then_bound(tmp_path):
    (tmp_path / "r.yaml").write_text("data: seed:1..2\nexplorer: {rounds: 1, steps: 1}")
    mteqa.train(tmp_path / "r.yaml", tmp_path / "run", progress=False)
    trace = mteqa.describe("seed:2", tmp_path / "run", steps=30)
    assert (trace.privileged, len(set(trace.records[0].actions))) == ((), 3)


def test_hes_is_fitted_to_ratings(pretrained, tmp_path):
    pretrained("sentence-transformers/all-MiniLM-L6-v2")
    colors = "red", "blue", "green", "white", "black", "pink", "gray", "brown"
    rows = [f"seed:1,A {e} bed in a bedroom.,5\nseed:1,My {e} car is fast.,1" for e in colors]
    (tmp_path / "ratings.csv").write_text("\n".join(["house,description,rating", *rows]))
    (tmp_path / "r.yaml").write_text("data: ratings.csv\nhes: {rounds: 1, updates: 60}")
    mteqa.train(tmp_path / "r.yaml", tmp_path / "hes", progress=False)
    (tmp_path / "new.json").write_text('{"seed:1": ["A tidy bedroom.", "A fast truck."]}')
    found = score_descriptions(tmp_path / "new.json", metrics="similarity", hes=tmp_path / "hes")
    good, bad = found["episodes"]
    assert (good["hes"] > 0.6 > 0.4 > bad["hes"], good["similarity"] > bad["similarity"]) == (
        True,
    ) * 2
