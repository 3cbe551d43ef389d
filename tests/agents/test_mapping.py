"""Training a mapper."""

import json
import math
from random import Random

import pytest

import mteqa
from mteqa.modules.mapper.priors import count_priors
from mteqa.tasks.eqa.training.mapper import kind, perceiver_stages
from mteqa.tasks.eqa.training.mapper.augmentation import varied


@pytest.mark.parametrize("kind_of_eyes", ["design: color", "design: shape, frames: varied"])
def test_a_short_recipe_learns_and_gives_an_agent(kind_of_eyes, small, tmp_path, monkeypatch, flat):
    monkeypatch.setattr(perceiver_stages, "GROUPING_UPDATES", 50 if "color" in kind_of_eyes else 10)
    monkeypatch.setattr(perceiver_stages, "NAMING_UPDATES", 4)
    monkeypatch.setattr(kind, "_FEWEST_ANSWERS", 1)
    (tmp_path / "r.yaml").write_text(
        f"data: {small}\n"
        f"mapper: {{{kind_of_eyes}, grouping: {{rounds: 2}}, naming: {{rounds: 2}}, "
        f"calibration: {{{small}: 1}}, conditions: [{{}}, {{look: textured}}]}}"
    )
    card = mteqa.train(tmp_path / "r.yaml", tmp_path / "out", progress=False)
    assert [each["name"] for each in card["stages"]] == ["grouping", "naming", "calibration"]
    log = list(map(json.loads, (tmp_path / "out" / "log.jsonl").read_text().splitlines()))
    assert log[1]["objects"] < log[0]["objects"]
    assert log[3]["category"] < log[2]["category"]
    trace = mteqa.run('nav_room("bedroom")', flat, use={"perceive": str(tmp_path / "out")})
    assert (trace.error, trace.modules[0]["perceive"]) == (None, str(tmp_path / "out"))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("mapper: {nameing: {rounds: 3}}", 'Did you mean "naming"'),
        ("mapper: {calibration: 500}", "standard: 900"),
        ("mapper: {conditions: [{look: shiny}]}", "textured"),
        ("mapper: {finishing: {rounds: 3}}", "frames: varied"),
        ("mapper: {variety: 55}", "from 0 to 1"),
        ("mapper: {}\nstages: [{method: dagger}]", '"stages" has no use'),
    ],
)
def test_a_bad_recipe_is_refused(text, complaint, tmp_path):
    (tmp_path / "r.yaml").write_text(text)
    with pytest.raises(mteqa.InputError, match=complaint):
        mteqa.train(tmp_path / "r.yaml", tmp_path / "out")


def test_calibration_finds_the_line_that_made_the_answers():
    rng = Random(0)
    logits = [rng.uniform(-2, 6) for _ in range(4000)]
    answers = [(each, rng.random() < 1 / (1 + math.exp(-0.5 * each - 1))) for each in logits]
    assert kind.fit_line(answers) == pytest.approx((0.5, 1), abs=0.1)


def test_priors_count_what_is_where(flat):
    categories = sorted({item.category for item in flat.objects})
    rooms = sorted({room.type for room in flat.rooms})
    priors = count_priors([flat], categories, rooms)
    beds = dict(zip(rooms, priors.presence[:, categories.index("bed")], strict=True))
    assert beds == pytest.approx({name: 0.02 + (name == "bedroom") for name in rooms}, abs=2e-3)


def test_in_a_varied_house_things_still_rest_on_their_furniture():
    house = mteqa.load_house("seed:5")
    other = varied(house, 1.0, Random(0))
    on_top = [
        e
        for e in house.objects
        if e.parent is not None and e.bottom == pytest.approx(house.objects[e.parent].top)
    ]
    for item in on_top:
        assert other.objects[item.id].bottom == pytest.approx(other.objects[item.parent].top)
    assert (
        sum(a.size != b.size for a, b in zip(house.objects, other.objects, strict=True))
        > len(on_top)
        > 10
    )
