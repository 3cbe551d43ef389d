"""The shipped weights."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mteqa
from mteqa.agents.registry import REGISTRY, SHIPPED
from mteqa.agents.weights import WEIGHTS
from mteqa.modules.learned.family import SLOTS

ORACLES = {"navigate": "oracle", "select": "oracle"}


@pytest.fixture(scope="module")
def paper():
    return REGISTRY.load("paper").target


def evaluate(data, *arguments, **options):
    return mteqa.evaluate(data, *arguments, progress=False, **options)


def test_they_are_under_ten_megabytes_and_each_runs(flat):
    assert sum(path.stat().st_size for path in WEIGHTS.glob("[pv]*")) < 10e6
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
    trace = mteqa.run(program, flat, "oracle", use=use, spawn="paper", seed=seed)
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
    trace = mteqa.run('query(nav_room("living room"), size)', flat, "oracle", use={"query": paper})
    assert trace.records[1].actions == ("right",) * 12
    assert trace.answer == pytest.approx(5.4 * 4.2, rel=0.35)


def test_a_position_is_in_the_spawns_frame_even_when_it_is_read_later(flat, paper):
    program = 'bed = nav_object("bed"); nav_room("kitchen"); query(bed, position)'
    trace = mteqa.run(program, flat, "oracle", use={"query": paper}, spawn=(5, 2, 60))
    read, true = (
        [sum(axis) / 4 for axis in zip(*each, strict=True)] for each in (trace.answer, trace.truth)
    )
    assert math.dist(read, true) < 0.7


def test_it_passes_the_checks_of_any_module():
    assert len(mteqa.testing.check_module("paper", examples=4)) == 5


def test_it_is_refused_for_what_it_was_not_trained_on(flat):
    with pytest.raises(mteqa.BindingError, match=r"query\(Object, height\).*--use query=oracle"):
        mteqa.run("How tall is the bed?", flat, "paper")
