"""The mapper's memory: a grid, its rooms and its objects, kept for the whole episode."""

from __future__ import annotations

import math
from copy import copy
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from attrs import evolve

from mteqa.executor.drawing import Drawing
from mteqa.executor.percept import Boxes, Percept
from mteqa.modules.mapper.best_views import BestViews
from mteqa.modules.mapper.boxes import measured
from mteqa.modules.mapper.cells import BUMPED, WALKED
from mteqa.modules.mapper.drawing import draw_map
from mteqa.modules.mapper.drift import Tracker
from mteqa.modules.mapper.grid import Grid
from mteqa.modules.mapper.instances import FROM_X, FROM_Z, PAINTS, REAL, Instances, doubt
from mteqa.modules.mapper.matching import match_truly
from mteqa.modules.mapper.merging import Ints, Singles
from mteqa.modules.mapper.perception.perceiver import RESOLUTION
from mteqa.modules.mapper.priors import Priors
from mteqa.modules.mapper.room_types import glances_of, hypotheses_of, room_types
from mteqa.modules.mapper.rooms import Layout, layout_of, room_around, rooms_at
from mteqa.modules.mapper.sightings import Lens, sample
from mteqa.modules.mapper.vocabulary import Vocabulary
from mteqa.worlds.body import Body, Pose, ahead
from mteqa.worlds.house.fixtures import is_fixture_name
from mteqa.worlds.navigation.floor import Floats
from mteqa.worlds.optics import Optics
from mteqa.worlds.rendering.render import Camera

_LEAST_LOG_SIZE = -3
"""What is assumed of a category that the priors lack."""
_WORTH_DRAWING = 0.4
_CLOSE, _CLEAR = 1.8, 0.85
_STALE, _STALER_A_FRAME = 300, 40
"""The rooms are worked out again after so many new cells. Each frame counts as some."""


class Frame(NamedTuple):
    """The instances that were seen from a pose, as they were numbered then."""

    instances: Ints
    shown: Floats
    """(instances, 2): the pixels of each, and its IoU with the middle of the frame."""
    own: bool = True
    """False if this one was not perceived, and the one a step behind it stands in."""


class Survey(NamedTuple):
    """The rooms, as they were last worked out."""

    layout: Layout
    types: Floats
    """(rooms + 1, types): the share of each room that is of each type. The last row is for what is
    in no room."""
    holds: Floats
    """Likewise, the probability that some of it is: an open plan may be two rooms in one."""
    thoughts: dict[object, Any]
    """What the modules have worked out from it."""


class Map:
    """Everything is in the frame of the spawn, as odometry gives it."""

    survey: Survey
    context_power = 0.6
    """The power to which a room's lift of a category is raised."""
    unseen_odds = 0.05
    """The odds that the object which a question takes for granted is not on the map."""
    narrowest_opening = 0.7
    """Metres. Two doors or windows whose middles are closer than this are one."""

    def __init__(self, priors: Priors, body: Body, producer: str, is_wary: bool = False) -> None:
        """`producer` names the features that only make sense beside this map. One that `is_wary`
        corrects the drift of odometry, and its modules allow for strange frames. The first
        release's is not, so that it answers as it did."""
        self.priors, self.body, self.producer, self.is_wary = priors, body, producer, is_wary
        focal = Camera(RESOLUTION, RESOLUTION, body.fov).lens[2]
        self.optics = Optics(focal, float(body.eye_height))
        self.tracker = Tracker(body, focal) if is_wary else None
        self.views = BestViews()
        self.categories = Vocabulary(priors.categories, len(priors.categories))
        self.room_names = Vocabulary(priors.rooms, len(priors.rooms))
        self.grid, self.instances = Grid.blank(), Instances.none(len(priors.categories))
        self.glances = np.zeros((0, 5 + len(priors.rooms)))
        self.frames: dict[Pose, Frame] = {}
        self.trail, self.bumps = np.zeros((2, 0, 3))
        """Every pose so far, and those from which a step was blocked."""
        self.thoughts: dict[object, Any] = {}
        """What the modules have worked out from it since the last frame."""
        self.pose, self.collided, self.age = Pose(0, 0), False, 0
        self.true_ids: Ints | None = None
        """The true object at each pixel, which only the oracle for matching is given."""
        self.identities: dict[int, int] = {}
        self.fixtures_named = frozenset[str]()
        """Doors and windows, if they are among the names that the perceiver gives."""
        self._waiting: list[Floats] = []
        self._homes: Ints | None = None
        self._stale, self._perceived = _STALE, False

    def __deepcopy__(self, _: dict[int, Any]) -> Map:
        """Only what changes in place."""
        twin, own = copy(self), self.instances
        twin.grid = evolve(self.grid, cells=self.grid.cells.copy())
        twin.instances = Instances(own.table.copy(), own.logs.copy(), own.chances.copy(), own.count)
        twin.survey = self.survey._replace(thoughts={})
        twin.frames, twin._waiting, twin.thoughts = dict(self.frames), list(self._waiting), {}
        twin.identities, twin.views = dict(self.identities), self.views.fork()
        twin.tracker = self.tracker and self.tracker.fork()
        return twin

    @property
    def table(self) -> Floats:
        return self.instances.table[: self.instances.count]

    @property
    def homes(self) -> Ints:
        """Each instance's room, or -1."""
        if self._homes is None:
            places = self.table, 0, 2, FROM_X, FROM_Z
            self._homes = rooms_at(self.survey.layout.labels, *places, self.grid.x, self.grid.z)
        return self._homes

    def pose_for(self, odometry: Pose) -> Pose:
        """Where the body was on the map when its odometry read so."""
        return self.tracker.poses.get(odometry, odometry) if self.tracker else odometry

    def rooms_at(self, places: Floats) -> Ints:
        return rooms_at(self.survey.layout.labels, places, 0, 1, 2, 3, self.grid.x, self.grid.z)

    def room_at(self, pose: Pose) -> int:
        if pose not in (known := self.survey.thoughts):
            place = pose.x - self.grid.x, pose.z - self.grid.z
            known[pose] = room_around(self.grid.cells, self.survey.layout.labels, *place)
        return int(known[pose])

    def is_mapped(self, room: int) -> bool:
        """Whether enough of its edge has been seen to know where it ends."""
        return room >= 0 and bool(self.survey.layout.measures[room, 1] > 0.75)

    def sighted(self, pose: Pose) -> dict[int, tuple[float, float]]:
        """The pixels and IoU of each instance that was seen from a pose."""
        return self.shown_in(self.frames[pose])

    def shown_in(self, frame: Frame) -> dict[int, tuple[float, float]]:
        found = dict[int, tuple[float, float]]()
        for instance, (pixels, iou) in zip(*(column.tolist() for column in frame[:2]), strict=True):
            if instance >= 0:
                own = self.instances.current(instance)
                before = found.get(own, (0.0, 0.0))
                found[own] = before[0] + pixels, before[1] + iou
        return found

    def drawing(self) -> Drawing:
        layout, types = self.survey[:2]
        objects = (
            (row, chances)
            for row, chances in zip(self.table, self.instances.chances, strict=False)
            if not self.is_wary or row[REAL] * chances[PAINTS:].max() > _WORTH_DRAWING
        )
        return draw_map(
            self.grid, layout, types, self.room_names.names, objects, self.categories.names
        )

    def is_news(self, pose: Pose) -> bool:
        """Not if it was seen from there before, nor one step straight on from a frame in which
        all that is near was clear."""
        if self.tracker and self.tracker.drifts:
            return pose not in self.tracker.poses
        if pose in self.frames:
            return not self.frames[pose].own
        if (
            not self._perceived
            or abs((pose.yaw - self.pose.yaw + 180) % 360 - 180) > self.body.turn / 2
        ):
            return True
        table, chances = self.instances.table, self.instances.chances
        return any(
            math.hypot(table[each, 0] - pose.x, table[each, 2] - pose.z) < _CLOSE
            and chances[each, PAINTS:].max() < _CLEAR
            for each in self.frames[self.pose].instances.tolist()
            if each >= 0
        )

    def update(self, pose: Pose, collided: bool, depth: Singles, percept: Percept | None) -> None:
        if self.tracker:
            pose = self.tracker.locate(pose, depth)
        if percept is not None:
            self._see(pose, self.optics, depth, percept)
            self.rename()
            if self._stale >= _STALE:
                self._survey()
        if collided:
            x, z = ahead(pose.yaw, self.body.step)
            self.grid.walk(pose, Pose(pose.x + x, pose.z + z), BUMPED)
            self.bumps = np.concatenate([self.bumps, [pose]])
        elif pose[:2] != self.pose[:2] or not self.age:
            self.grid.walk(self.pose, pose, WALKED)
        self.trail = np.concatenate([self.trail, [pose]])
        if pose not in self.frames:
            self.frames[pose] = self.frames[self.pose]._replace(own=False)
        self.pose, self.collided, self.age, self.thoughts = pose, collided, self.age + 1, {}
        self._perceived = percept is not None

    def _see(self, pose: Pose, optics: Optics, depth: Singles, percept: Percept) -> None:
        lens, (depth, sensed) = Lens.at(pose, optics), depths_of(percept, depth)
        objects, rooms = (
            resampled(labels, depth.shape) for labels in (percept.objects, percept.rooms)
        )
        solid = _without_fixtures(objects, percept)
        self._stale += _STALER_A_FRAME + self.grid.see(sensed, solid, rooms, lens)
        self._learn_names(percept)
        self.frames[pose], self._homes = self._see_objects(percept, objects, depth, lens), None
        if percept.views:
            self.views.add(percept.views, self.frames[pose].instances, self.instances)
        types = self.room_names.spread(percept.room_names, percept.room_types)
        self._waiting.append(glances_of(types, *sample(rooms, len(types), depth, lens), lens))

    def rename(self) -> None:
        """Names each object whose best views have changed."""
        self.categories = self.views.rename(self.instances, self.categories)

    def _learn_names(self, percept: Percept) -> None:
        self.fixtures_named |= {percept.names[each] for each in _fixture_columns(percept.names)}
        if (categories := self.categories.including(percept.names)) != self.categories:
            self.categories = categories
            self.instances.widen(len(categories.names))
        if (names := self.room_names.including(percept.room_names)) != self.room_names:
            more = (0, 0), (0, len(names.names) - len(self.room_names.names))
            glances, self._waiting = np.concatenate([self.glances, *self._waiting]), []
            self.room_names, self.glances = names, np.pad(glances, more)
            if self.age:
                self._survey()

    def _see_objects(self, percept: Percept, objects: Ints, depth: Singles, lens: Lens) -> Frame:
        whole, instances = np.asarray(percept.confidences, np.float32), self.instances
        shown, points = sample(objects, len(whole), depth, lens)
        chances = percept.colors, self.categories.spread(percept.names, percept.categories)
        boxes: Boxes | None = percept.boxes
        if boxes is None:
            known = chances[1][:, : self.categories.known]
            rest = (1 - known.sum(axis=1, keepdims=True)) * _LEAST_LOG_SIZE
            usual = np.exp(known @ self.priors.log_sizes + rest)
            boxes = measured(objects, usual, depth, lens.optics)
        joined = np.concatenate(chances, axis=1, dtype=np.float32)
        instances.enter(joined, whole, boxes, shown, points, lens)
        found = self.match(len(whole), objects, lens)
        # A door or a window is known by its lintel, which most frames of it do not show.
        columns = PAINTS + _fixture_columns(self.categories.names)
        fixtures = np.flatnonzero(instances.chances[: instances.count, columns].sum(axis=1) > 0.5)
        excused = np.concatenate([found, fixtures], dtype=np.int32)
        doubt(instances.table, instances.count, excused, whole, objects, depth, lens)
        return Frame(found, shown)

    def match(self, new: int, objects: Ints, lens: Lens) -> Ints:
        """Which instance each of a frame's new detections is."""
        if self.true_ids is None:
            return self.instances.match(new, lens)
        return match_truly(self.instances, new, objects, self.true_ids, self.identities)

    def _survey(self) -> None:
        self.glances, self._waiting = np.concatenate([self.glances, *self._waiting]), []
        layout = layout_of(self.grid.cells)
        self.survey = Survey(layout, np.empty(0), np.empty(0), {})
        self._homes = None
        self._stale = 0
        chances = self.instances.chances[: self.instances.count]
        held = self.homes, self.table[:, REAL].copy(), chances
        seen = self.rooms_at(self.glances), self.glances
        kinds = hypotheses_of(self.priors, len(self.room_names.names))
        self.survey = Survey(layout, *room_types(layout.measures, *held, *seen, kinds), {})


@lru_cache(64)
def _fixture_columns(names: tuple[str, ...]) -> Ints:
    return np.flatnonzero([is_fixture_name(name) for name in names]).astype(np.int32)


def _without_fixtures(objects: Ints, percept: Percept) -> Ints:
    """To the grid, doors and windows are wall."""
    if not len(columns := _fixture_columns(percept.names)):
        return objects
    fixtures = np.flatnonzero(percept.categories[:, columns].sum(axis=1) > 0.5).tolist()
    solid = objects.copy() if fixtures else objects
    for fixture in fixtures:
        solid[objects == fixture] = -1
    return solid


def depths_of(percept: Percept, sensed: Singles) -> tuple[Singles, Singles]:
    """For objects, and for walls. A filled hole is good enough to place only the first."""
    if percept.depth is None or percept.depth.shape != sensed.shape:
        return sensed, sensed
    return percept.depth, percept.depth * (sensed > 0)


def resampled(labels: Ints, shape: tuple[int, ...]) -> Ints:
    if labels.shape != shape:
        rows, columns = (
            ((np.arange(b) + 0.5) * a / b).astype(int)
            for a, b in zip(labels.shape, shape, strict=True)
        )
        labels = labels[rows[:, None], columns]
    return np.ascontiguousarray(labels, np.int32)
