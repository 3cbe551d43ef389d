"""The shipped mapper, as a whole."""

import json
from functools import partial
from random import Random
from typing import NamedTuple

import numpy as np
import pytest

import mteqa
from mteqa import testing
from mteqa.agents.weights import WEIGHTS
from mteqa.dsl.checker import check
from mteqa.dsl.types import OBJECTS, POSITION, THINGS
from mteqa.executor.binding.wiring import wire
from mteqa.executor.episode import Episode
from mteqa.executor.interpreter import Interpreter
from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.executor.semantics.reference import Situation
from mteqa.testing.generating import ALL, draw_program
from mteqa.testing.sketches import draw_sketch
from mteqa.worlds.simulator import Observation, Sensors
from mteqa.worlds.simulators.builtin import BuiltinSimulator

QUESTION = "Is the bed in the bedroom bigger than the fridge in the kitchen?"


@pytest.fixture(scope="module")
def mapper():
    return mteqa.load_agent()


def evaluate(data, agent, use=(), **flags):
    return mteqa.evaluate(data, agent, use, spawn="random", progress=False, **flags)


def test_it_is_the_default_and_is_small_and_has_a_card(cli):
    ran = cli("ask", QUESTION, "--house", "seed:7", "--json").json
    assert (ran["agent"], ran["answer"], ran["privileged"]) == ("mapper", ran["truth"], [])
    assert 0.9 < ran["confidence"] < 1
    assert sum(each.stat().st_size for each in WEIGHTS.iterdir()) < 15e6
    assert json.loads((WEIGHTS / "mapper.card.json").read_text())["recipe"]["name"] == "mapper"


def test_it_answers_most_questions_and_knows_how_sure_it_is(dataset, mapper):
    summary = evaluate(dataset, mapper, limit=24).summary
    assert (summary["failed"], summary["privileged"]) == (0, [])
    assert summary["accuracy"] > 0.85
    assert abs(summary["confidence"] - summary["accuracy"]) < 0.12


class Taped(NamedTuple):
    """A world that is only a count of steps."""

    steps: int


class Tape:
    """Recorded sensor arrays. It has no house, no pose, no masks and no planner."""

    actions, sensors = ("forward", "left", "right"), ("rgb", "depth", "odometry", "collision")
    privileged_sensors = ()

    def __init__(self, file):
        with np.load(file) as arrays:
            self.arrays = dict(arrays)

    def reset(self, places, spawns):
        return [Taped(0) for _ in places]

    def step(self, states, actions):
        assert list(actions) == [self.arrays["actions"][each.steps] for each in states]
        return [Taped(each.steps + 1) for each in states]

    def observe(self, states, sensors):
        found = [Observation({n: self.arrays[n][e.steps] for n in sensors.names}) for e in states]
        for each in found:
            each["odometry"] = mteqa.Pose(*each["odometry"].tolist())
        return found


@pytest.mark.parametrize("question", [QUESTION, "How many chairs are in the kitchen?"])
def test_recorded_sensor_arrays_alone_give_the_same_walk_and_answer(question, mapper, tmp_path):
    live = mteqa.run(question, "seed:7", mapper)
    states = [live.records[0].states[0], *(s for each in live.records for s in each.states[1:])]
    sensors = Sensors(frozenset(Tape.sensors), 128, 128)
    seen = BuiltinSimulator().observe(states, sensors)
    arrays = {name: np.array([each[name] for each in seen]) for name in Tape.sensors}
    actions = [action for each in live.records for action in each.actions]
    np.savez(tmp_path / "tape.npz", actions=actions, **arrays)

    program = live.episode.program
    # The key seeds the worlds that are sampled for the confidence.
    job = Episode(program, None, None, live.episode.key), wire(program, mapper, LANGUAGE)[0]
    [blind] = Interpreter(LANGUAGE, Tape(tmp_path / "tape.npz")).run([job])
    assert (blind.error, blind.steps) == (None, live.steps)
    assert (blind.answer, blind.confidence) == (live.answer, live.confidence)
    assert live.steps > 20


def test_it_passes_the_module_checks():
    assert "it uses no privileged input" in testing.check_module("mapper", examples=2)


def test_every_op_of_the_language_is_answered_from_the_map():
    """With true percepts, so that what is tested is the map and the modules that read it."""
    agent, rng = mteqa.load_agent("mapper", ["perceive=oracle"]), Random(0)
    ops = [name for name, op in LANGUAGE.ops.items() if op.slots and name in ALL]
    assert all(
        agent.own[0].source.module_for(LANGUAGE.ops[n], LANGUAGE.ops[n].slots[0]) for n in ops
    )

    def exact(signature):
        return not signature.result.is_number or signature.result.name == "Count"

    traces, used = [], set()
    while len(traces) < 40 or used < set(ops):
        house = draw_sketch(rng.choice).house
        situation = Situation(house, mteqa.Pose(0, 0), LANGUAGE)
        program = draw_program(rng.choice, ALL - {"here"}, LANGUAGE, situation)
        if program is None or any(item.enclosed for item in house.objects):
            continue
        last = check(program, LANGUAGE)[program.result]
        own = {each.op for each in program.instructions} & set(ops)
        plain = exact(last) and last.result not in (*THINGS, OBJECTS, POSITION)
        if plain and (len(traces) < 40 or own - used):
            traces.append(mteqa.run(program, house, agent))
            used |= own
    assert [each.error for each in traces if each.error] == []
    assert np.mean([each.correct for each in traces]) > 0.85


@pytest.mark.parametrize(
    "use",
    [
        ["navigate=oracle"],
        ["select=oracle"],
        ["navigate=oracle", "select=oracle"],
        ["query=oracle"],
        ["compare=oracle"],
        ["nav_room=oracle", "compare=paper"],
    ],
)
def test_its_slots_mix_with_others(use):
    trace = mteqa.run(QUESTION, "seed:7", "mapper", use)
    assert (trace.answer, trace.failure) == ("yes", None)


def test_it_reads_what_the_papers_navigator_walked_to(dataset):
    run = mteqa.evaluate(dataset, "paper", ["query=mapper"], limit=6, progress=False)
    assert (run.summary["failed"], run.summary["privileged"]) == (0, [])
    # That navigator sometimes stops where there is nothing to read.
    reasons = [each["reason"] for each in run.episodes() if each["answer"] is None]
    assert len(reasons) <= 1
    assert all("would be a guess" in reason for reason in reasons)


def test_what_was_seen_on_the_way_is_not_searched_for_again(mapper):
    there_and_back = 'a = nav_object("bed")\nb = nav_object("fridge")\nnav_object("bed")'
    trace = mteqa.run(there_and_back, "seed:7", mapper)
    planner, last = trace.origin.simulator.planner(trace.episode.house), trace.records[2]
    bed = next(each for each in trace.episode.house.objects if each.category == "bed")
    assert last.value.fired
    assert len(last.actions) <= len(planner.route(last.states[0].pose, bed).actions) + 10


def test_it_takes_another_look_only_when_a_comparison_is_close(house_from, mapper):
    def steps_to_compare(height):
        house = house_from(f"""
            rooms: [{{name: bedroom, outline: [[0, 0], [5, 0], [5, 4], [0, 4]]}}]
            objects:
              - {{category: fridge, size: [0.7, 1.7, 0.7], at: [1, 0.5], facing: 180}}
              - {{category: wardrobe, size: [1.0, {height}, 0.49], at: [3.5, 0.4], facing: 180}}
        """)
        trace = mteqa.run("Is the fridge bigger than the wardrobe?", house, mapper)
        return len(trace.records[-1].actions), trace.confidence

    (close, unsure), (clear, sure) = steps_to_compare(1.7), steps_to_compare(2.5)
    assert close > 0 == clear
    assert unsure is None or unsure < sure  # Too close a call is left unknown.
    assert sure > 0.9


def test_it_gets_past_what_it_cannot_see(house_from, mapper):
    """A low box, too near for a level camera."""
    house = house_from("""
        rooms: [{name: hallway, outline: [[0, 0], [2, 0], [2, 8], [0, 8]]}]
        objects:
          - {category: box, size: [1.2, 0.15, 0.3], at: [0.7, 6.9], facing: north}
          - {category: house plant, at: [1, 0.5]}
    """)
    trace = mteqa.run('nav_object("house plant")', house, mapper, spawn=(0.7, 7.4, 0))
    assert any(each.collided for each in trace.records[0].states)
    assert trace.records[0].value.fired
    assert trace.records[0].value.pose.z < 3.5


def test_it_answers_under_noise_and_the_episode_repeats(mapper, tmp_path):
    noisy = "builtin:depth_noise=0.01,odometry_noise=0.005"
    trace = mteqa.run(QUESTION, "seed:7", mapper, simulator=noisy)
    trace.save(tmp_path / "trace.json")
    again = mteqa.replay(tmp_path / "trace.json")
    assert trace.answer == "yes"
    assert again.to_json() == trace.to_json()
    assert trace.to_json()["simulator"] == noisy


def test_it_is_less_sure_under_noise(mapper):
    noisy = "builtin:depth_noise=0.04,odometry_noise=0.05,grain=0.08"

    def doubt(simulator):
        """Over a few spawns, since one confidence comes from only 96 sampled worlds."""
        ask = partial(mteqa.run, QUESTION, "seed:7", mapper, simulator=simulator)
        return 1 - np.mean([ask(seed=seed).confidence for seed in range(4)])

    assert doubt(noisy) > 2 * doubt(None)


def test_it_answers_in_a_textured_house(mapper, flat):
    asked = {"What color is the sofa?": "blue", "Is the bed bigger than the armchair?": "yes"}
    assert {each: mteqa.run(each, flat, mapper, look="textured").answer for each in asked} == asked


def test_another_body_is_refused_until_it_is_told(flat):
    question, body = "Is the bed bigger than the toilet?", mteqa.Body(step=0.25, turn=15)
    with pytest.raises(mteqa.BindingError, match=r"step=0\.25,turn=15"):
        mteqa.run(question, flat, body=body)
    assert mteqa.run(question, flat, "mapper:step=0.25,turn=15", body=body).answer == "yes"


def test_a_users_attribute_is_refused_with_the_fix(flat):
    depth = mteqa.Attribute("depth", "Length", lambda item: item.size[2])
    with pytest.raises(mteqa.BindingError, match="--use query=oracle"):
        mteqa.run('query(nav_object("bed"), depth)', flat, language=[depth])


def test_it_looks_around_before_it_names_the_starting_room(flat):
    agent = mteqa.load_agent("mapper", ["perceive=oracle"])
    traces = [mteqa.run("query(here(), category)", flat, agent, seed=seed) for seed in range(12)]
    assert [each.answer for each in traces] == [each.truth for each in traces]


def test_it_is_not_sure_of_what_it_cannot_know(flat, house_from, mapper):
    assert "the fridge is shut" in mteqa.run("Is there an egg in the fridge?", flat, mapper).reason
    house = house_from(
        "rooms: [{name: office, rect: [0, 0, 3, 3]}]\n"
        "objects: [{category: telescope, at: [1, 1], size: [0.5, 1.2, 0.5]}]"
    )
    trace = mteqa.run('exists(find_all("telescope"))', house, mapper)
    assert (trace.answer, '"no" would be a guess' in trace.reason) == (None, True)
