"""Executors, modules, simulators and controllers that are broken on purpose."""

import random
import runpy
from itertools import count

import pytest
from attrs import evolve

import mteqa
from mteqa import testing
from mteqa.dsl.program import Program
from mteqa.executor import controller
from mteqa.executor.episode import Status
from mteqa.modules.oracle.selector import select
from mteqa.worlds.simulators.builtin import BuiltinSimulator

REFERENCE = "agrees with the reference"


@pytest.fixture(scope="module")
def source(examples):
    return (examples / "testing" / "executor.py").read_text()


def mutant(source, old, new):
    assert old in source
    exec(source.replace(old, new), space := {})
    return space["execute"]


def caught(check, subject, *args, **flags):
    with pytest.raises(testing.CheckFailed) as raised:
        check(subject, *args, **flags)
    return raised.value


@pytest.mark.parametrize(
    ("old", "new", "check"),
    [
        ("amounts[0] - amounts[1]", "amounts[1] - amounts[0]", REFERENCE),
        ("lead > 0", "lead >= 0", REFERENCE),
        ("amounts[0].distance(each)", "amounts[0].centroid.distance(each.centroid)", REFERENCE),
        ("if not room or item.room == room[0].id", "", REFERENCE),
        ("thing.volume", "thing.size[0] * thing.size[2]", REFERENCE),
        ("value = a == b", "value = a <= b", REFERENCE),
        (
            "return values[program.result]",
            "return None if house.rooms[1:] else values[-1]",
            REFERENCE,
        ),
        ("item.category == name)", "item.category == name and item.center[0] > 0)", "moving"),
        (
            "thing.volume",
            "Polygon(thing.footprint).envelope.area * thing.size[1]",
            "off the square",
        ),
        (
            "amounts[0].distance(each)",
            "amounts[0].envelope.distance(each.envelope)",
            "off the square",
        ),
        (
            "= thing.color",
            "= 'red' if sum(i.color == 'pink' for i in house.objects) > 4 else thing.color",
            "bystander",
        ),
    ],
)
def test_a_broken_executor(source, old, new, check):
    assert check in caught(testing.check_executor, mutant(source, old, new)).check


def test_an_executor_whose_batch_shares_one_house(source):
    execute = mutant(source, "", "")
    execute.batch = lambda pairs: [execute(*pairs[0]) for _ in pairs]
    assert caught(testing.check_executor, execute, examples=20).check == "batching changes nothing"


def test_an_executor_that_takes_and_for_or():
    def eager(program, house):
        unguarded = tuple(
            evolve(each, op="or") if each.op == "and" else each for each in program.instructions
        )
        return mteqa.reference(Program(unguarded, program.result), house)

    assert (
        "and("
        in caught(testing.check_executor, eager, {*testing.CORE, "and"}, examples=300).program
    )


def test_the_counterexample_is_small_and_runs(cli, source, tmp_path):
    (tmp_path / "mine.py").write_text(source.replace("lead < 0", "lead > 0"))
    ran = cli("verify", f"{tmp_path}/mine.py:execute", "--out", tmp_path / "case")
    program, house = (tmp_path / "case" / name for name in ("counterexample.eqa", "house.yaml"))
    assert ran.status == 1
    assert program.read_text() in ran.out
    assert house.read_text() in ran.out
    assert len(program.read_text().splitlines()) <= 5
    assert len(mteqa.load_house(house).objects) <= 2
    truth = cli("run", "--agent=oracle", program, "--house", house, "--json").json["answer"]
    broken = runpy.run_path(str(tmp_path / "mine.py"))["execute"]
    assert broken(mteqa.load_program(program), mteqa.load_house(house)) != (truth == "yes")


@mteqa.module(privileged=True)
def late(call):
    fired, watch = call.state or (False, None)
    decision = select(evolve(call, state=watch), 0)
    return mteqa.Decision(float(fired), (decision.fires, decision.state))


class Counting:
    steps = 0

    def __call__(self, call):
        self.steps += 1
        return "left" if self.steps % 7 else "forward"


class Leaking:
    sensors = ("collision",)

    def batch(self, calls):
        return ["left" if calls[0].observation["collision"] else "forward" for _ in calls]


def peeks(call):
    states = getattr(call.args[0].observations, "_states", None)
    return states[0].house.objects[0].color if states else "green"


peeks.signatures = ["(Object, color) -> Color"]
TICKS = count()


@pytest.mark.parametrize(
    ("module", "slot", "flags", "check"),
    [
        (late, "select", {"privileged": True, "exact": True}, "what the oracle does"),
        (late, "select", {}, "privileged"),
        (peeks, "query", {}, "privileged"),
        (lambda call: call.truth.pose.x > 0, "select", {}, "types"),
        (lambda call: "north", "navigate", {}, "types"),
        (lambda call: "red", "query", {}, "types"),
        (lambda call: random.Random(next(TICKS)).random(), "select", {}, "deterministic"),
        (Counting, "navigate", {}, "no state between episodes"),
        (Leaking, "navigate", {}, "in a batch"),
    ],
)
def test_a_broken_module(module, slot, flags, check):
    assert check in caught(testing.check_module, module, [slot], examples=8, **flags).check


class Transposed(BuiltinSimulator):
    def observe(self, states, sensors):
        return super().observe(states, evolve(sensors, width=sensors.height, height=sensors.width))


class Indiscreet(BuiltinSimulator):
    def observe(self, states, sensors):
        return super().observe(states, evolve(sensors, names=sensors.names | {"instances"}))


class Slippery(BuiltinSimulator):
    def step(self, states, actions):
        return super().step(states, ["left" if next(TICKS) % 5 == 0 else each for each in actions])


class OneHouse(BuiltinSimulator):
    def reset(self, places, spawns):
        self.house = places[-1]
        return super().reset(places, spawns)

    def observe(self, states, sensors):
        return super().observe([evolve(each, house=self.house) for each in states], sensors)


class OneAction(BuiltinSimulator):
    def step(self, states, actions):
        return super().step(states, [actions[0]] * len(states))


@pytest.mark.parametrize(
    ("simulator", "check"),
    [
        (Transposed, "types"),
        (Indiscreet, "privileged"),
        (Slippery, "deterministic"),
        (OneHouse, "no state between episodes"),
        (OneAction, "in a batch"),
    ],
)
def test_a_broken_simulator(simulator, check):
    assert check in caught(testing.check_simulator, simulator(), examples=8).check


def test_a_controller_that_selects_one_step_late():
    def search(context):
        found = yield from controller.search(context)
        if context.status is Status.SELECTED:
            yield from context.act("forward")
        return found

    assert "should end as selected" in caught(testing.check_controller, search).message


@pytest.mark.parametrize(
    "transition",
    [
        lambda fires, action, left: (
            Status.STOPPED
            if action == "stop"
            else Status.SELECTED
            if fires
            else Status.SEARCHING
            if left
            else Status.TIMED_OUT
        ),
        lambda fires, action, left: (
            Status.SELECTED
            if fires
            else Status.STOPPED
            if action == "stop"
            else Status.SEARCHING
            if left > 1
            else Status.TIMED_OUT
        ),
    ],
    ids=["STOP beats SELECT", "the limit is one short"],
)
def test_a_controller_with_a_wrong_transition(monkeypatch, transition):
    monkeypatch.setattr(controller, "transition", transition)
    assert "it should" in caught(testing.check_controller, controller.search).message
