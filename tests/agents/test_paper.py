"""The shipped weights."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mteqa
from mteqa.agents.registry import REGISTRY, SHIPPED, WEIGHTS
from mteqa.modules.learned.family import SLOTS
from mteqa.modules.learned.reckoning import Reckoning
from mteqa.modules.learned.searching import Habit
from mteqa.modules.learned.words import phrase_vector

ORACLES = {"navigate": "oracle", "select": "oracle"}


@pytest.fixture(scope="module")
def paper():
    return REGISTRY.load("paper").target


def evaluate(data, *arguments, **options):
    return mteqa.evaluate(data, *arguments, progress=False, **options)


def test_they_are_under_ten_megabytes_and_each_runs(flat):
    assert sum(path.stat().st_size for path in WEIGHTS.iterdir()) < 10e6
    assert "paper" in SHIPPED
    for name in SHIPPED:
        trace = mteqa.run(
            "Is the oven bigger than the fridge in the kitchen?", flat, name, spawn="paper"
        )
        assert trace.answer in ("yes", "no")


def test_the_agent_has_no_privilege_and_no_sensor_but_rgb(flat, paper):
    assert {network.senses.sensors.names for network in paper.networks.values()} == {
        frozenset({"rgb"})
    }
    assert mteqa.run("Is the kitchen bigger than the bedroom?", flat, "paper").privileged == ()


@pytest.mark.parametrize(
    "name",
    [
        "color_across_rooms",
        "color_in_room",
        "distance",
        "room_size",
        "size_across_rooms",
        "size_in_room",
    ],
)
@settings(max_examples=12)
@given(st.sets(st.sampled_from(SLOTS), min_size=1), st.integers(0, 9))
def test_every_mix_of_oracle_and_paper_runs(examples, flat, paper, name, learned, seed):
    program = mteqa.load_program(examples / "programs" / f"{name}.eqa")
    ops = {each.op for each in program.instructions}
    use = {slot: paper for slot in sorted(learned) if slot.partition(".")[0] in ops}
    trace = mteqa.run(program, flat, use=use, spawn="paper", seed=seed)
    assert trace.error is None
    assert trace.answer in ("yes", "no") or trace.reason


def test_the_comparators_are_right_on_an_oracles_readings(dataset):
    assert evaluate(dataset, "paper", {**ORACLES, "query": "oracle"}).accuracy >= 0.95


def test_its_readings_serve_an_oracles_comparators_and_blank_frames_do_not(dataset):
    use = {**ORACLES, "compare": "oracle", "equal_color": "oracle"}
    assert evaluate(dataset, "paper", use).accuracy > 0.75
    assert evaluate(dataset, "paper:blank=true", use).accuracy < 0.65


def test_answers_do_not_depend_on_the_batch(dataset):
    one, many = (list(evaluate(dataset, "paper", limit=6, batch=n).episodes()) for n in (1, 6))
    assert [(e["answer"], e["steps"]) for e in one] == [(e["answer"], e["steps"]) for e in many]


def test_a_room_is_read_from_a_panorama_of_twelve_right_turns(flat, paper):
    trace = mteqa.run('query(nav_room("living room"), size)', flat, use={"query": paper})
    assert trace.records[1].actions == ("right",) * 12
    assert trace.answer == pytest.approx(5.4 * 4.2, rel=0.35)


def test_a_position_is_in_the_spawns_frame_even_when_it_is_read_later(flat, paper):
    program = 'bed = nav_object("bed"); nav_room("kitchen"); query(bed, position)'
    trace = mteqa.run(program, flat, use={"query": paper}, spawn=(5, 2, 60))
    read, true = (
        [sum(axis) / 4 for axis in zip(*each, strict=True)] for each in (trace.answer, trace.truth)
    )
    assert math.dist(read, true) < 0.7


def test_reckoning_from_frames_follows_the_odometry_through_collisions(flat):
    collisions = []

    @mteqa.module(sensors=["odometry", "collision"], memory=Reckoning(("rgb",), 64))
    def select(call):
        collisions.append(call.observation["collision"])
        assert call.memory.moments[0][1] == pytest.approx(call.observation["odometry"], abs=1e-6)
        return call.step == 150

    trace = mteqa.run('nav_room("kitchen")', flat, "random-walk", {"select": select})
    assert trace.error is None
    assert any(collisions)


def test_reflexes_bar_a_second_collision_and_a_seventh_turn():
    def allowed(*moments):
        habit = Habit().after(None, 0)
        for action, seen in moments:
            habit = habit.after(action, seen)
        return habit.allowed

    assert allowed(("forward", 1), ("forward", 1)) == [False, True, True]
    assert allowed(*(("forward", each) for each in range(1, 9))) == [True] * 3
    assert allowed(*(("left", each) for each in range(5))) == [True] * 3
    assert allowed(*(("left", each) for each in range(6))) == [True, False, True]


def test_word_vectors_know_synonyms_and_likeness():
    sofa = phrase_vector("sofa")
    assert sofa.equal(phrase_vector("Couches"))
    assert sofa @ phrase_vector("chair") > sofa @ phrase_vector("tomato")
    assert not phrase_vector("zyzzyva").any()
