"""Naming an object from its best views together."""

import numpy as np

import mteqa
from mteqa.executor.percept import Views
from mteqa.modules.mapper.best_views import BestViews
from mteqa.modules.mapper.instances import JOINED, PAINTS, REAL, Instances
from mteqa.modules.mapper.vocabulary import Vocabulary

NAMES = ("sofa", "bed")


class Voting:
    """Each view is a name, and has one vote."""

    most, margin, least_real = 3, 0.5, 0.5

    def __init__(self):
        self.read = []

    def __call__(self, sets):
        self.read += map(list, sets)
        votes = np.float32([[views.count(name) / len(views) for name in NAMES] for views in sets])
        return NAMES, votes, np.full((len(sets), PAINTS), 1 / PAINTS, np.float32)


def two_instances():
    empty = Instances.none(len(NAMES))
    instances = Instances(
        *(np.pad(e, ((0, 2), (0, 0))) for e in (empty.table, empty.logs, empty.chances)), 2
    )
    instances.table[:, [JOINED, REAL]] = -1, 1
    return instances


def show(views, instances, reader, *seen):
    for instance, merit, name in seen:
        views.add(Views([merit], [name], reader), np.int32([instance]), instances)
    views.rename(instances, Vocabulary(NAMES, 2))


def test_only_the_best_views_are_read_and_only_when_they_change():
    views, instances, reader = BestViews(), two_instances(), Voting()
    show(views, instances, reader, (0, 1, "bed"), (0, 3, "sofa"), (0, 4, "sofa"), (0, 2, "sofa"))
    show(views, instances, reader, (0, 2.4, "bed"))  # Better than the worst, but hardly.
    assert reader.read == [["sofa"] * 3]
    assert instances.chances[0, PAINTS:].tolist() == [1, 0]


def test_two_that_turn_out_to_be_one_share_their_views():
    views, instances, reader = BestViews(), two_instances(), Voting()
    show(views, instances, reader, (0, 1, "sofa"), (1, 2, "bed"))
    instances.table[1, JOINED] = 0
    show(views, instances, reader, (0, 3, "bed"))
    assert reader.read[-1] == ["bed", "bed", "sofa"]


def test_what_may_not_be_there_is_not_read():
    views, instances, reader = BestViews(), two_instances(), Voting()
    instances.table[1, REAL] = 0.3
    show(views, instances, reader, (0, 1, "sofa"), (1, 1, "bed"))
    assert reader.read == [["sofa"]]


def test_the_first_releases_weights_give_its_answers():
    """The expected values are what the first release printed."""
    found = [
        mteqa.run(question, house, "mapper-flat", simulator=simulator)
        for question, house, simulator in [
            ("Is the bed in the bedroom bigger than the fridge in the kitchen?", "seed:7", None),
            ("How many chairs are in the kitchen?", "seed:7", None),
            ("What color is the sofa?", "seed:3", "builtin:odometry_noise=0.02"),
        ]
    ]
    assert [(each.answer, each.steps, round(each.confidence, 2)) for each in found] == [
        ("yes", 124, 1.0),
        (0, 44, 0.97),
        ("blue", 23, 1.0),
    ]
