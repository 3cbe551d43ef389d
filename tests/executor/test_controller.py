import pytest

import mteqa
from mteqa import Decision, Move, Steps

KITCHEN, HERE = 'nav_room("kitchen")', (5, 2, 0)


def search(flat, navigate, select, program=KITCHEN):
    trace = mteqa.run(
        program, flat, "oracle", use={"navigate": navigate, "select": select}, spawn=HERE
    )
    assert trace.error is None
    return trace.records[-1]


def test_select_is_asked_before_every_action(flat):
    record = search(flat, lambda call: "left", lambda call: call.step / 4)
    assert record.status == "selected"
    assert record.actions == ("left",) * 3
    assert record.scores == ((0, 0), (1, 0.25), (2, 0.5), (3, 0.75))
    assert record.value.fired
    assert record.value.pose == (5, 2, 90)


def test_select_can_fire_at_the_spawn_and_beats_a_stop(flat):
    record = search(flat, lambda call: mteqa.STOP, lambda call: True)
    assert (record.status, record.actions) == ("selected", ())


def test_a_stop_yields_the_last_view(flat):
    record = search(flat, lambda call: "stop" if call.step == 2 else "right", lambda call: False)
    assert (record.status, record.value.fired, record.value.pose.yaw) == ("stopped", False, 300)


@pytest.mark.parametrize(("spawn", "steps"), [("paper", [120, 50, 50]), ("random", [500, 0, 0])])
def test_each_protocol_has_its_limits(flat, spawn, steps):
    program = 'k = nav_room("kitchen"); nav_object("oven", k); nav_object("fridge", k)'
    use = {"navigate": lambda call: "left", "select": lambda call: False}
    trace = mteqa.run(program, flat, "oracle", use=use, spawn=spawn)
    assert [len(record.actions) for record in trace.records] == steps
    assert {record.status for record in trace.records} == {"timed out"}


def test_a_slots_state_lasts_for_one_instruction(flat):
    def navigate(call):
        return Move("left", (call.state or 0) + 1) if call.state != 2 else "stop"

    def select(call):
        assert call.state == ("mine" if call.step else None)
        assert call.last_action == ("left" if call.step else None)
        return Decision(0, "mine")

    record = search(flat, navigate, select, f"{KITCHEN}; {KITCHEN}")
    assert record.actions == ("left", "left")


def test_select_may_look_round_and_the_navigator_is_then_asked_afresh(flat):
    asked_at = []

    def navigate(call):
        asked_at.append(call.step)
        return "forward"

    @mteqa.module(sensors=["odometry"])
    def select(call):
        if call.step == 0:
            return Steps(["right", "right"])
        if call.step == 2:
            assert [seen["odometry"].yaw for seen in call.seen] == [330, 300]
        return call.step == 3

    assert search(flat, navigate, select).actions == ("right", "right", "forward")
    assert asked_at == [0, 2, 3]


def test_a_panorama_is_charged_to_the_query_that_asks_for_it(flat):
    def query(call):
        return len(call.seen) if call.seen else Steps(["right"] * 12)

    trace = mteqa.run(f"query({KITCHEN}, size)", flat, "oracle", use={"query": query})
    assert (trace.answer, len(trace.records[1].actions)) == (12, 12)


def test_a_module_that_never_stops_asking_for_steps_runs_out(flat):
    trace = mteqa.run(
        f"query({KITCHEN}, size)", flat, "oracle", use={"query": lambda call: Steps("left")}
    )
    assert (trace.answer, trace.steps, trace.error) == (None, 500, None)
    assert "none were left" in trace.reason
