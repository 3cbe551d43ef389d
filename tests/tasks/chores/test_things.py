import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mteqa
from mteqa.worlds.simulator import Sensors
from mteqa.worlds.simulators.things.kinds import VERBS
from mteqa.worlds.simulators.things.layout import Layout
from mteqa.worlds.simulators.things.rules import Refused, interact, named
from mteqa.worlds.simulators.things.simulator import Home, HomeSimulator


def after(layout, script):
    for verb, _, name in (each.partition(" ") for each in script.split(", ")):
        layout = interact(layout, verb, named(layout, name)[0], (2, 2))
    return layout


def dirty(house):
    layout = Layout.of(house)
    return layout.having(named(layout, "mug")[0].but(["dirty"]))


WASH = "pick_up mug, place sink, toggle_on faucet"
BREW = "place coffee machine, toggle_on coffee machine"
STEW = "pick_up pot, place stove, open fridge, pick_up potato, place pot, toggle_on stove"


@pytest.mark.parametrize(
    ("script", "name", "states"),
    [
        ("pick_up mug", "mug", {"dirty", "held"}),
        (WASH, "mug", {"water"}),
        (f"{WASH}, pick_up mug, {BREW}", "mug", {"water"}),
        (f"{WASH}, pick_up mug, pour sink, {BREW}", "mug", {"coffee"}),
        (f"{WASH}, pick_up mug, pour pot", "pot", {"water"}),
        (STEW, "potato", {"cooked"}),
        (f"toggle_on faucet, pick_up pot, place sink, {STEW}", "potato", {"cooked", "boiled"}),
        ("open fridge, pick_up potato, place stove, toggle_on stove", "potato", set()),
        ("open fridge, pick_up knife, slice potato", "potato slice", {"sliced"}),
    ],
)
def test_interactions_change_states(kitchen, script, name, states):
    assert named(after(dirty(kitchen), script), name)[0].states == states


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("pick_up potato", "the potato is shut in the fridge"),
        ("pick_up mug, pick_up knife", "the hand is full: it holds the mug"),
        ("pick_up stove", "the stove cannot be lifted"),
        ("place counter", "the hand is empty"),
        ("pick_up mug, place fridge", "the fridge is closed"),
        ("pick_up knife, place coffee machine", "takes only a cup or a mug"),
        ("open fridge, slice potato", "takes a knife in the hand"),
        ("open fridge, open fridge", "open already"),
        ("pick_up mug, pour sink", "the mug is empty"),
        ("toggle_on mug", "has no switch"),
    ],
)
def test_a_precondition_that_fails_is_named(kitchen, script, reason):
    with pytest.raises(Refused, match=reason):
        after(Layout.of(kitchen), script)


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.sampled_from([*VERBS, *VERBS[:2] * 3]), st.integers(0, 9)), max_size=60)
)
def test_nothing_is_lost_or_comes_to_rest_on_itself(kitchen, script):
    layout = Layout.of(kitchen)
    for verb, number in script:
        try:
            layout = interact(layout, verb, layout.things[number], (2, 2))
        except Refused:
            continue
    assert [each.id for each in layout.things] == list(range(len(layout.things)))
    assert sum("held" in each.states for each in layout.things) <= 1
    assert all(len(list(layout.under(each))) < 5 for each in layout.things)


@pytest.mark.parametrize(
    ("name", "state"),
    [
        *(("mug", each) for each in ("dirty", "water", "coffee", "held")),
        *(("faucet", "on"), ("coffee machine", "on"), ("counter", "open")),
        *(("potato", each) for each in ("sliced", "cooked")),
    ],
)
def test_each_state_shows_in_the_frame(kitchen, name, state):
    simulator = HomeSimulator(mteqa.open_simulator("builtin"))
    layout = after(Layout.of(kitchen), "open fridge, pick_up potato, place counter")
    homes = Home(kitchen, layout), Home(kitchen, layout.having(named(layout, name)[0].but([state])))
    states = simulator.reset(homes, [(1.6, 3, 0)] * 2)
    plain, changed = (
        e["rgb"] for e in simulator.observe(states, Sensors(frozenset({"rgb"}), 400, 400))
    )
    assert np.any(plain != changed, axis=2).sum() > 10


def test_only_what_is_near_and_in_front_can_be_used(kitchen):
    simulator, home = (
        HomeSimulator(mteqa.open_simulator("builtin")),
        Home(kitchen, Layout.of(kitchen)),
    )
    states = simulator.reset([home] * 3, [(2.7, 1.3, 0), (2.7, 1.3, 180), (2.7, 2.6, 0)])
    done = simulator.step(states, ["toggle_on faucet"] * 3)
    assert [each.failure for each in done] == [None, *["no faucet is within reach"] * 2]
    assert [each.body.collided for each in done] == [False, True, True]
