"""The actioner's memory: where it has been, what it took things to be, and what it has done.

Places are in the spawn's frame. Nothing here is learned; the networks decide what it is worth.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from mteqa.executor.calls import Call, Question
from mteqa.executor.percept import Percept
from mteqa.tasks.chores.modules.history import SLATE, History, Table, slate_for
from mteqa.tasks.chores.modules.words import LONGEST, NAMES, mentions, word_numbers
from mteqa.worlds.body import ACTIONS, FORWARD, Pose, ahead
from mteqa.worlds.simulators.things.kinds import PICK_UP, PLACE, SLICE, piece_of
from mteqa.worlds.simulators.things.simulator import HAND

SENSORS, RESOLUTION = ("rgb", "depth", "odometry", "collision"), 128
SIGHTS, SENSES, HEARD = 16, 116, 6
"""The widths of two tables, and how many of the latest answers are read."""
_NUMBERS = {name: at for at, name in enumerate(NAMES)}
_HALF_FIELD, _IN_HAND = math.radians(30), 0.7


@lru_cache(256)
def _columns(names: tuple[str, ...]) -> Table:
    return np.array([[a == b for b in NAMES] for a in names], np.float32).reshape(-1, len(NAMES))


def _polar(pose: Pose, places: Any) -> Table:
    """(N, 3): the sine and cosine of each one's bearing to the right, and its distance."""
    sin, cos = math.sin(math.radians(pose.yaw)), math.cos(math.radians(pose.yaw))
    x, z = (np.asarray(places, np.float32).reshape(-1, 2) - pose[:2]).T
    away = np.hypot(x, z) + 1e-6
    found: Table = np.stack([(x * cos - z * sin) / away, -(x * sin + z * cos) / away, away], 1)
    return found


class Recollection:
    def __init__(self) -> None:
        self.history = History()
        self.poses: list[Pose] = []
        self.steps: list[tuple[str, bool]] = []
        """Each action, and whether it failed."""
        self.last_success = 0
        self.perceived: set[Pose] = set()
        self._places = np.zeros((1, 2), np.float32)
        self._chances = np.zeros((1, len(NAMES)), np.float32)
        self._used_from: dict[str, Pose] = {}
        self._dropped: list[tuple[str, Any]] = []
        self._moved: dict[str, int] = {}

    def add(self, action: str | None, seen: Mapping[str, Any], percept: Percept | None) -> None:
        self.poses.append(seen["odometry"])
        if action is not None:
            self.steps.append((action.partition(" #")[0], seen["collision"]))
            verb, _, name = self.steps[-1][0].partition(" ")
            if name:
                self._interacted(verb, name, not seen["collision"])
        if percept is not None and len(percept.confidences):
            self._saw(percept, seen["depth"])
        self.perceived.add(self.poses[-1])

    def _saw(self, percept: Percept, depth: Any) -> None:
        pose, (rows, columns) = self.poses[-1], np.nonzero(percept.objects >= 0)
        ids, (height, width) = percept.objects[rows, columns], percept.objects.shape
        metres = depth[rows * len(depth) // height, columns * depth.shape[1] // width]
        side = metres * ((columns + 0.5) / width * 2 - 1) * math.tan(_HALF_FIELD)
        count = len(percept.confidences)
        pixels = np.bincount(ids, minlength=count).clip(1)
        u, v = (np.bincount(ids, each, count) / pixels for each in (side, metres))
        (dx, dz), kept = ahead(pose.yaw), v > 2 * HAND
        places = np.stack([pose.x + v * dx - u * dz, pose.z + v * dz + u * dx], 1)
        sure = percept.confidences / (1 + 0.1 * v)
        self._keep(
            places[kept], (percept.categories * sure[:, None])[kept] @ _columns(percept.names)
        )

    def _keep(self, places: Any, chances: Any) -> None:
        self._places = np.concatenate([self._places, places], dtype=np.float32)
        self._chances = np.concatenate([self._chances, chances], dtype=np.float32)

    def _interacted(self, verb: str, name: str, succeeded: bool) -> None:
        pose, held = self.poses[-1], self.history.held
        self.history.note(verb, name, succeeded)
        if name not in _NUMBERS:
            return
        _, cos, away = _polar(pose, self._places).T
        within = (cos > 0.8) & (away < 1.5)
        chances = self._chances[:, _NUMBERS[name]]
        if not succeeded:
            chances[within] *= 0.5
            return
        own = chances * within
        dx, dz = ahead(pose.yaw, _IN_HAND)
        place = self._places[own.argmax()] if own.max() > 0.1 else (pose.x + dx, pose.z + dz)
        gone = verb in (PICK_UP, SLICE)
        if gone:
            chances[within & (np.hypot(*(self._places - place).T) < 0.4)] = 0
            self._moved[name] = len(self.steps)
        now = [*[name] * (not gone), *[piece_of(name)] * (verb == SLICE), *[held] * (verb == PLACE)]
        for each in (each for each in now if each in _NUMBERS):
            self._keep([place], _columns((each,)))
            self._used_from[str(each)] = pose
        if verb == PLACE and held:
            self._dropped.append((held, place))
        self.perceived, self.last_success = set(), len(self.steps)

    def features(
        self, task: str, heard: Sequence[Question], seen: Mapping[str, Any]
    ) -> tuple[tuple[str, ...], dict[str, Any]]:
        """The slate, and the arrays that the networks read."""
        heard = heard[-HEARD:]
        slate = slate_for(
            [task, self.history.held or "", *(question.answer for question in heard[::-1])]
        )
        arrays = self.history.features(task, slate) | self._heard(heard, slate)
        return slate, arrays | {"sights": self._sights(slate), "senses": self._senses(seen)}

    def _sights(self, slate: tuple[str, ...]) -> Table:
        """For each: the likeliest sighting, that of one not yet put down, one in view, and the pose
        from which it was last used."""
        pose, table = self.poses[-1], np.zeros((SLATE, SIGHTS), np.float32)
        polar = _polar(pose, self._places) * (1, 1, 1 / 3)
        chances = self._chances[:, [_NUMBERS.get(each, 0) for each in slate]]
        others = chances.copy()
        for name, place in (each for each in self._dropped if each[0] in slate):
            others[np.hypot(*(self._places - place).T) < 0.7, slate.index(name)] = 0
        for at, own in (0, chances), (4, others):
            best = own.max(axis=0)
            table[:, at : at + 4] = np.c_[best, polar[own.argmax(axis=0)] * (best > 0.03)[:, None]]
        facing = polar[:, 1] > 0.84
        for at, rows in (8, facing), (9, facing & (polar[:, 2] < 0.45)):
            table[:, at] = chances[rows].max(axis=0, initial=0)
        for name, used in (each for each in self._used_from.items() if each[0] in slate):
            turn, (sin, cos, away) = math.radians(pose.yaw - used.yaw), _polar(pose, used[:2])[0]
            table[slate.index(name), 10:] = 1, sin, cos, away / 3, math.sin(turn), math.cos(turn)
        return table * np.array(list(map(bool, slate)), np.float32)[:, None]

    def _senses(self, seen: Mapping[str, Any]) -> Table:
        pose, depth, poses = self.poses[-1], seen["depth"], np.array(self.poses, np.float32)
        away = np.hypot(*(poses[:, :2] - pose[:2]).T)
        turns = np.round((poses[:, 2] - pose.yaw) / 30).astype(int) % 12
        looked = [np.bincount(turns[away < near], minlength=12) > 0 for near in (0.8, 2.5)]
        rays = depth[64:, 1:-1].reshape(2, 32, 6, -1)
        hand = seen["rgb"][-32:, -32:][depth[-32:, -32:] <= np.float32(HAND)] // 64
        colors = np.bincount(hand @ np.array([16, 4, 1]), minlength=64)
        last = [*self.steps[::-1][:3], *[("", False)] * 3][:3]
        blocked = (FORWARD, True) in self.tried()
        return np.concatenate(
            [
                *looked,
                rays.min(axis=(1, 3)).ravel().clip(0, 3) / 3,
                np.sqrt(colors / max(1, len(hand))),
                [action == each for action, _ in last for each in ACTIONS],
                [
                    last[0][1],
                    blocked,
                    len(self.tried()) / 3,
                    (len(self.steps) - self.last_success) / 40,
                ],
                _polar(pose, (0, 0))[0] * (1, 1, 1 / 3),
            ],
            dtype=np.float32,
        )

    def tried(self, since: int = 0) -> list[tuple[str, bool]]:
        """What was done from this very pose, since anything last changed."""
        start = max(since, self.last_success)
        pairs = zip(self.poses[start:], self.steps[start:], strict=False)
        here = self.poses[-1]
        return [step for place, step in pairs if math.dist(place, here) < 0.15]

    def _heard(self, heard: Sequence[Question], slate: tuple[str, ...]) -> dict[str, Any]:
        """Each pair's words; the things that its question and its answer name; and the pose at
        which it was heard, from here."""
        words, links = np.zeros((HEARD, 2, LONGEST), np.int16), np.full((HEARD, 2), SLATE, np.int16)
        since, pose = np.zeros((HEARD, 5), np.float32), self.poses[-1]
        for at, each in enumerate(heard[::-1]):
            for part, text in enumerate(each[:2]):
                names = [name for name in mentions(str(text)) if name in slate]
                words[at, part] = word_numbers(str(text))
                links[at, part] = slate.index(names[0]) if names else SLATE
            then = self.poses[each.step]
            turn, (sin, cos, away) = math.radians(pose.yaw - then.yaw), _polar(pose, then[:2])[0]
            stale = any(
                self._moved.get(mention, 0) > each.step for mention in mentions(each.question)
            )
            since[at] = sin * away, cos * away, math.sin(turn), math.cos(turn), stale
        return {"words": words, "links": links, "since": since}


class Recalling:
    """The module of that memory."""

    sensors, resolution = SENSORS, RESOLUTION

    def __init__(self, perceiver: object) -> None:
        self.perceive = perceiver

    def attends(self, content: Recollection, observation: Mapping[str, Any]) -> bool:
        """Not to a view that it has had, unless an interaction has just changed it."""
        moved = observation["odometry"] != content.poses[-1]
        return (
            observation["odometry"] not in content.perceived
            if moved
            else not observation["collision"]
        )

    def __call__(self, call: Call) -> Recollection:
        content: Recollection = call.state or Recollection()
        content.add(call.last_action, call.observation, call.args[0] if call.args else None)
        return content
