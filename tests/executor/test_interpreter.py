import json
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mteqa
from mteqa.dsl.language import Op
from mteqa.dsl.types import BOOL, COLOR, Signature
from mteqa.executor.binding.wiring import wire
from mteqa.executor.episode import Episode
from mteqa.executor.interpreter import Interpreter
from mteqa.executor.scheduler import run_together
from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.worlds.simulators.builtin import BuiltinSimulator

QUESTION = "Is the bed in the bedroom bigger than the oven in the kitchen?"
SIMULATOR = BuiltinSimulator()
ROOMS = {"kitchen": ["oven", "apple"], "bathroom": ["sink", "toilet"], "bedroom": ["bed", "pillow"]}


@st.composite
def programs(draw):
    """Well typed, about the flat, with values reused, guards, and any type of answer."""
    lines, made = [], {}

    def value(kind, fresh=False):
        if kind in made and not fresh and draw(st.booleans()):
            return draw(st.sampled_from(made[kind]))
        room = draw(st.sampled_from(sorted(ROOMS)))
        thing, size = (
            draw(st.sampled_from(ROOMS[room])),
            draw(st.sampled_from(["bigger", "smaller"])),
        )
        forms = {
            "Room": [f'nav_room("{room}")'],
            "Object": [f'nav_object("{thing}", nav_room("{room}"))', 'nav_object("sofa")'],
            "Color": ["query( Object , color)"],
            "Volume": ["query( Object , size)"],
            "Position": ["query( Object , position)"],
            "Area": ["query( Room , size)"],
            "Bool": [
                "equal_color( Color , Color )",
                f"compare( Volume , Volume , {size})",
                f"compare( Area , Area , {size})",
                "compare( Position , Position , Position , closer)",
                "compare( Position , Position , Position , farther)",
            ],
        }
        words = draw(st.sampled_from(forms[kind])).split()
        call = " ".join(value(word) if word in forms else word for word in words)
        guarded = "Bool" in made and draw(st.integers(0, 3)) == 0
        guard = f" when {made['Bool'][-1]}" if guarded else ""
        made.setdefault(kind, []).append(f"v{len(lines)}")
        lines.append(f"v{len(lines)} = {call}{guard}")
        return made[kind][-1]

    kinds = st.sampled_from(["Bool", "Bool", "Color", "Volume", "Position", "Area", "Object"])
    for kind in draw(st.lists(kinds, min_size=1, max_size=2)):
        value(kind, fresh=True)
    return mteqa.parse("\n".join(lines))


def jobs(house, programs, use=()):
    agent, planner = mteqa.load_agent("oracle", use), SIMULATOR.planner(house)
    return [
        (
            Episode(program, house, planner.spawn(Random(at)), str(at)),
            wire(program, agent, LANGUAGE)[0],
        )
        for at, program in enumerate(programs)
    ]


def traces(jobs, batch=64):
    finished = Interpreter(LANGUAGE, SIMULATOR).run(jobs, batch)
    return sorted(finished, key=lambda trace: int(trace.episode.key))


@given(programs())
def test_the_oracle_run_of_any_well_typed_program_equals_the_reference(flat, program):
    [trace] = traces(jobs(flat, [program]))
    assert trace.error is None
    assert trace.answer == mteqa.reference(program, flat, spawn=trace.episode.spawn)


@settings(max_examples=60)
@given(
    programs(),
    st.dictionaries(
        st.sampled_from(["navigate", "select", "query", "compare", "equal_color"]),
        st.sampled_from(["oracle:noise=0.5", "oracle:noise=1"]),
    ),
    st.booleans(),
)
def test_a_well_typed_program_never_raises_whatever_errs(flat, program, use, aimless):
    [trace] = traces(jobs(flat, [program], use | ({"navigate": "random-walk"} if aimless else {})))
    assert trace.error is None
    assert len(json.loads(json.dumps(trace.to_json()))["instructions"]) == len(program.instructions)


def test_results_depend_neither_on_batch_size_nor_on_order(flat):
    use = {"nav_room.navigate": "random-walk", "select": "oracle:noise=0.3"}
    work = jobs(flat, [mteqa.parse(QUESTION)] * 12, use)
    together = [trace.to_json() for trace in traces(work)]
    assert [trace.to_json() for trace in traces(work[::-1], batch=1)] == together
    assert len({str(trace["instructions"][0]["actions"]) for trace in together}) > 6


def test_a_slots_randomness_does_not_depend_on_the_other_slots(flat):
    def draws(use):
        use = {"query": lambda call: call.rng.random(), **use}
        [trace] = traces(jobs(flat, [mteqa.parse(QUESTION)], use))
        return [trace.records[at].value.value for at in (2, 5)]

    first, second = draws({})
    assert first != second
    assert draws({"nav_object.navigate": "random-walk"}) == [first, second]


def test_like_requests_are_batched(flat):
    class Counting:
        def __init__(self):
            self.sizes = []

        def batch(self, calls):
            self.sizes.append(len(calls))
            return ["left"] * len(calls)

    counting = Counting()
    use = {"navigate": counting, "select": lambda call: call.step == 9}
    traces(jobs(flat, [mteqa.parse('nav_room("kitchen")')] * 16, use), batch=8)
    assert counting.sizes == [8] * 20


def test_a_module_that_raises_fails_only_its_episode(flat):
    class Picky:
        def batch(self, calls):
            draws = [call.rng.random() for call in calls]
            return [1 / (call.phrase != "sofa") * d for call, d in zip(calls, draws, strict=True)]

    texts = [f'query(nav_object("{name}"), size)' for name in ("bed", "sofa", "bed")]
    use = {"navigate": lambda call: "stop", "query": Picky()}
    work = jobs(flat, [mteqa.parse(text) for text in texts], use)
    together, alone = traces(work), traces(work, batch=1)
    assert [trace.answer for trace in together] == [trace.answer for trace in alone]
    assert [trace.error is None for trace in together] == [True, False, True]
    assert "instruction 1 (query, bound to Picky) failed: ZeroDivisionError" in together[1].error
    assert "test_interpreter.py, line" in together[1].error


@pytest.mark.parametrize(
    ("slot", "reply", "says"),
    [
        ("navigate", "forwards", 'Did you mean "forward"?'),
        ("navigate", 0, "the actions are forward, left, right, stop"),
        ("select", "left", "a bool or a score"),
        ("select", float("nan"), "a bool or a score"),
        ("query", None, "where a Volume"),
        ("query", "big", "where a Volume"),
        ("query", -3.0, "negative"),
        ("query", True, "where a Volume"),
        ("query", float("inf"), "where a Volume"),
        ("query", mteqa.Reading(1.0, 7), "confidence"),
        ("query", mteqa.Steps([]), "no action"),
        ("query", mteqa.Steps(["stop"]), "the actions are"),
        ("compare", "yes", "where a Bool"),
    ],
)
def test_a_reply_of_the_wrong_kind_names_the_slot(flat, slot, reply, says):
    trace = mteqa.run(QUESTION, flat, "oracle", use={slot: lambda call: reply})
    assert trace.answer is None
    assert says in trace.error
    assert f"{slot}, bound to" in trace.error


def test_numpy_values_are_accepted(flat):
    use = {"select": lambda call: np.bool_(True), "query": lambda call: np.float32([[1, 2]])}
    assert mteqa.run('query(nav_object("bed"), position)', flat, "oracle", use=use).answer == [
        [1, 2]
    ]


def test_an_unknown_operand_gives_unknown_without_calling_the_module(flat):
    trace = mteqa.run(
        "Is the egg bigger than the bed?", flat, "oracle", use={"compare": lambda call: 1 / 0}
    )
    assert (trace.answer, trace.truth, trace.error) == (None, "no", None)
    assert trace.reason == "the egg cannot be seen: it is inside the fridge"


def test_a_guarded_instruction_is_skipped_and_takes_no_step(flat):
    program = """
        c = compare(query(nav_object("oven"), size), query(nav_object("fridge"), size), bigger)
        nav_room("bathroom") when c
    """
    last = mteqa.run(program, flat, "oracle").records[-1]
    assert (last.status, last.actions) == ("skipped", ())


@pytest.mark.parametrize(
    ("peek", "says"),
    [
        (lambda call: call.truth.house, "privileged = True"),
        (lambda call: call.args[0].pose, "privileged"),
        (lambda call: call.args[0].within.pose, "privileged"),
        (lambda call: call.observation["instances"], "without declaring"),
        (lambda call: call.args[0].view["rgb"], "without declaring"),
    ],
)
def test_a_module_gets_only_what_it_declares(flat, peek, says):
    assert says in mteqa.run(QUESTION, flat, "oracle", use={"query": peek}).error


def test_results_say_which_slots_were_privileged(flat):
    def query(call):
        return len(call.args[0].view["instances"])

    with pytest.raises(mteqa.BindingError, match="ground truth"):
        mteqa.run(
            QUESTION, flat, "oracle", use={"query": mteqa.module(sensors=["instances"])(query)}
        )
    use = {"navigate": "random-walk", "select": lambda call: True}
    use["query"] = mteqa.module(sensors=["instances"], privileged=True)(query)
    trace = mteqa.run(QUESTION, flat, "oracle", use=use)
    assert (trace.error, trace.privileged) == (None, ("query",))


def test_a_query_sees_the_frames_of_the_leg_whoever_walked_it(flat):
    live, later = [], []

    @mteqa.module(sensors=["rgb"], resolution=(24, 16))
    def select(call):
        live.append(call.observation["rgb"])
        return call.step == 4

    @mteqa.module(sensors=["rgb"], resolution=(24, 16))
    def query(call):
        later.extend(seen["rgb"] for seen in call.args[0].observations)
        return "red"

    mteqa.run(
        'query(nav_object("bathtub"), color)',
        flat,
        "oracle",
        use={"select": select, "query": query},
    )
    assert np.shape(live) == (5, 16, 24, 3)
    assert np.array_equal(live, later)
    assert not np.array_equal(live[0], live[-1])


@mteqa.module(sensors=["odometry"])
def trail(call):
    poses = call.state or []
    poses.append(call.observation["odometry"])
    return poses


@mteqa.module(memory=trail)
def count_the_trail(call):
    return len(call.memory)


def test_a_memory_receives_every_observation_whoever_moved_the_body(flat):
    trace = mteqa.run(QUESTION, flat, "oracle", use={"query": count_the_trail})
    assert trace.records[5].value.value == trace.steps + 1 > 10


def test_a_run_can_be_forked_between_instructions(flat):
    [(episode, wiring)] = jobs(flat, [mteqa.parse(QUESTION)], {"query": count_the_trail})
    interpreter = Interpreter(LANGUAGE, SIMULATOR)
    [state] = run_together([interpreter.start(episode, wiring)], 1)
    for _ in range(2):
        [state] = run_together([interpreter.instruction(episode, wiring, state)], 1)
    forks = run_together([interpreter.episode(episode, wiring, state) for _ in range(2)], 2)
    [whole] = traces([(episode, wiring)])
    assert [fork.to_json() for fork in forks] == [whole.to_json()] * 2


def test_a_new_op_runs_like_a_built_in_and_never_falls_back_to_an_oracle(flat, tmp_path):
    is_blue = Op("is_blue", (Signature((COLOR,), BOOL),), lambda _, color: color == "blue")
    language, program = LANGUAGE.extend(is_blue), 'is_blue(query(nav_object("sofa"), color))'
    (tmp_path / "a.yaml").write_text("use: {nav_object: oracle, query: oracle}")
    with pytest.raises(mteqa.BindingError, match="no module for is_blue"):
        mteqa.run(program, flat, tmp_path / "a.yaml", language=language)
    use = {"is_blue": lambda call: call.args[0].value == "blue"}
    trace = mteqa.run(program, flat, "oracle", use=use, language=language)
    assert (trace.answer, trace.truth) == ("yes", "yes")


def test_a_colour_is_read_in_any_spelling(flat):
    question = "Is the kitchen sink the same color as the mirror?"
    assert mteqa.run(question, flat, "oracle", use={"query#1": lambda call: "Grey"}).answer == "yes"
