"""The oracles on a set with many members."""

from random import Random

import mteqa
from mteqa.modules.oracle.claims import Claims
from mteqa.worlds.rendering.render import Scene
from mteqa.worlds.simulators.builtin import BuiltinSimulator


def chairs(side):
    """A hall with `side` rows of `side` chairs."""
    spots = [[1.5 * (x + 1), 1.5 * (z + 1)] for z in range(side) for x in range(side)]
    objects = ", ".join(f"{{category: chair, at: {spot}}}" for spot in spots)
    length = 1.5 * side + 2
    return f"rooms: [{{name: hall, rect: [0, 0, {length}, {length}]}}]\nobjects: [{objects}]"


class PlainPlanner:
    """Has only the methods that the Planner protocol asks for."""

    def __init__(self, planner):
        self.view, self.iou_ratio = planner.view, planner.iou_ratio


def test_the_frames_drawn_grow_no_faster_than_the_members(house_from, monkeypatch):
    frames, real = [], Scene.coverage

    def counted(*arguments):
        frames.append(len(counts := real(*arguments)))
        return counts

    def frames_for(side):
        frames.clear()
        house = house_from(chairs(side))
        trace = mteqa.run("How many chairs are there?", house, "oracle", spawn="paper")
        assert trace.answer == side * side
        return sum(frames)

    monkeypatch.setattr(Scene, "coverage", counted)
    assert frames_for(8) < 5 * frames_for(4)


def test_one_frame_finds_the_objects_that_are_visible_one_by_one(house_from):
    for house in house_from(chairs(6)), mteqa.load_house("seed:3"):
        planner, rng, seen = BuiltinSimulator().planner(house), Random(0), 0
        for pose in (planner.spawn(rng) for _ in range(100)):
            expected = [item for item in house.objects if planner.view(pose, item).visible]
            assert planner.visible_among(pose, house.objects) == expected
            seen += len(expected)
        assert seen > 100


def test_each_select_claims_the_best_shown_of_what_is_left(house_from):
    house = house_from(chairs(3))
    planner, middle = BuiltinSimulator().planner(house), house.objects[4]
    at_middle, at_wall = planner.best_view(middle).pose, mteqa.Pose(0.3, 0.3, 0)
    for asked in planner, PlainPlanner(planner):
        claims = Claims(house.objects).extended(asked, [at_middle, at_wall])
        assert claims.made == (middle, None)
        assert claims.unclaimed == house.objects[:4] + house.objects[5:]
        assert middle not in claims.extended(asked, [at_middle]).made[2:]
