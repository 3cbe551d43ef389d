"""The checks of memories, perceivers and mirrored houses, on sound ones and on broken ones."""

import random

import numpy as np
import pytest

import mteqa
from mteqa import testing
from mteqa.dsl.program import Symbol


def failed_check(check, subject, *args, **flags):
    with pytest.raises(testing.CheckFailed) as raised:
        check(subject, *args, **{"examples": 4} | flags)
    return raised.value.check


@mteqa.module(sensors=["odometry"])
def trail(call):
    return [*(call.state or []), call.observation["odometry"]]


class KeepsItOnItself:
    sensors = ("odometry",)

    def __init__(self):
        self.poses = []

    def __call__(self, call):
        self.poses.append(call.observation["odometry"])
        return len(self.poses)


class MixesItsBatch:
    def batch(self, calls):
        return [len(calls)] * len(calls)


class ForgetfulList(list):
    def __deepcopy__(self, _):
        return ForgetfulList()


def copies_badly(call):
    return ForgetfulList([*(call.state or []), call.step])


@mteqa.module(sensors=["depth"])
def writes_on_the_frame(call):
    call.observation["depth"] = call.observation["depth"] + 1
    return []


@mteqa.module(sensors=["depth"])
def needs_some_depth(call):
    depth = call.observation["depth"]
    return [mteqa.Detection(depth == depth[depth > 0].min(), "sofa")]


def guesses(call):
    return [mteqa.Detection(np.ones((4, 4)), "sofa", confidence=random.random())]


@pytest.mark.parametrize(
    ("memory", "check"),
    [
        (lambda call: random.random(), "deterministic"),
        (KeepsItOnItself, "no state between"),
        (MixesItsBatch, "in a batch"),
        (copies_badly, "a copy"),
        (writes_on_the_frame, "changes none"),
        (mteqa.module(privileged=True)(lambda call: call.truth.pose), "privileged"),
    ],
)
def test_a_broken_memory(memory, check):
    assert check in failed_check(testing.check_memory, memory)


@pytest.mark.parametrize(
    ("perceiver", "check"),
    [
        (lambda call: "a sofa", "replies to every frame"),
        (guesses, "deterministic"),
        (writes_on_the_frame, "changes none"),
        (needs_some_depth, "shows nothing"),
        ("oracle", "privileged"),
    ],
)
def test_a_broken_perceiver(perceiver, check):
    assert check in failed_check(testing.check_perceiver, perceiver)


def test_a_sound_memory():
    assert len(testing.check_memory(trail, examples=3)) == 6


@pytest.mark.parametrize("kind", ["memory", "perceiver"])
def test_the_mappers_own(cli, kind):
    found = cli("verify", "mapper", "--as", kind, "--examples", 2, "--json").json
    assert (found["kind"], found["ok"], len(found["passed"])) == (kind, True, 6)


def test_an_executor_that_is_wrong_only_in_a_mirror_image():
    """A house that is not mirrored starts at its origin and runs east, unless it is moved."""

    def one_handed(program, house):
        answer = mteqa.reference(program, house)
        outline = house.rooms[0].outline
        is_mirrored = max(x for x, _ in outline) == 0 and min(z for _, z in outline) == 0
        return "left" if is_mirrored and answer == "right" else answer

    ops = testing.CORE | {"viewpoint", "direction"}
    assert "mirroring" in failed_check(testing.check_executor, one_handed, ops, examples=40)


def test_further_tests_are_drawn_only_where_they_are_named():
    def words_with(ops):
        words = set()

        def spy(program, house):
            args = (arg for each in program.instructions for arg in each.args)
            words.update(arg.text for arg in args if isinstance(arg, Symbol))
            return mteqa.reference(program, house)

        testing.check_executor(spy, testing.CORE | ops, examples=20)
        return words

    assert words_with({"relate"}).isdisjoint({"near", "between"})
    assert {"near", "between"} <= words_with({"relate", "near", "between"})
