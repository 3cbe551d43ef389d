import pytest

import mteqa
from mteqa.modules.learned.dead_reckoning import Reckoning
from mteqa.modules.learned.searching import Habit
from mteqa.modules.learned.words import phrase_vector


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
