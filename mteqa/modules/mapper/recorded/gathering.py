"""Settling a recording's objects: each one's box, whether it is real, and which are one thing."""

from __future__ import annotations

import numpy as np

from mteqa.dsl.kinds import shows_things
from mteqa.modules.mapper.boxes import overlap, separation
from mteqa.modules.mapper.instances import JOINED, PAINTS, REAL, Instances
from mteqa.modules.mapper.merging import Ints
from mteqa.modules.mapper.recorded.consensus import Consensus
from mteqa.modules.mapper.recorded.outlines import fit_box
from mteqa.modules.mapper.sizes import misfits
from mteqa.worlds.house.catalog import CATALOG, likeness, typical_size

_ONE_VIEW = 0.35, 0.9
"""The chance that an object is real if one frame is sure of it: when all the other frames that
showed the place found nothing, and when there were none."""
_NAMED, _ALIKE, _WITHIN, _SLACK = 0.15, 0.6, 0.4, 0.06
"""The least chance of a name that counts; how far two must agree in their names, and the share of
the smaller box that lies in the larger, to be one thing; and metres added to each box for that."""
_FOOT = 0.12
_PICTURED = 0.2
"""What is left of the chance that a thing is real, if it lies within a picture or a mirror."""


class Gathering:
    def __init__(self, consensus: Consensus, owners: Ints, instances: Instances) -> None:
        """`owners` has the instance of each of the consensus's detections."""
        self._consensus, self._owners, self._instances = consensus, owners, instances

    def measure(self, names: tuple[str, ...] | None = None) -> None:
        """With `names`, each box also gets what its category usually has and no view showed."""
        for instance in np.unique(self._owners).tolist():
            self._measure(instance, names)

    def _measure(self, instance: int, names: tuple[str, ...] | None) -> None:
        row, detections = self._instances.table[instance], self._owners == instance
        usual = None
        if names and likeness(name := self._name(instance, names)) in CATALOG:
            usual = np.array(typical_size(name))
        fit_box(row, self._consensus.points_of(detections), usual)
        worth = np.interp(self._consensus.share_finding(detections), (0, 1), _ONE_VIEW)
        row[REAL] = 1 - np.prod(1 - worth * self._consensus.confidences[detections])

    def _name(self, instance: int, names: tuple[str, ...]) -> str:
        return names[int(self._instances.chances[instance, PAINTS:].argmax())]

    def _named(self) -> list[int]:
        """The instances that have a likely name, the best supported first."""
        own, support = self._instances, np.bincount(self._owners, self._consensus.confidences)
        sure = own.table[: own.count, REAL] * own.chances[: own.count, PAINTS:].max(axis=1)
        return sorted(np.flatnonzero(sure > _NAMED).tolist(), key=lambda each: -support[each])

    def join_parts(self) -> None:
        """A sofa's arm is found apart from it in some frames, and is then named a sofa too."""
        table, chances, named = self._instances.table, self._instances.chances, self._named()
        roots = np.sqrt(
            chances[:, PAINTS:] / chances[:, PAINTS:].sum(axis=1, keepdims=True).clip(1e-6)
        )
        for rank, whole in enumerate(named):
            parts = [each for each in named[rank + 1 :] if roots[whole] @ roots[each] > _ALIKE]
            while table[whole, JOINED] < 0 and (inside := self._within(whole, parts)):
                table[inside, JOINED], table[inside, REAL] = whole, 0
                self._owners[np.isin(self._owners, inside)] = whole
                self._measure(whole, None)

    def _within(self, whole: int, parts: list[int]) -> list[int]:
        table = self._instances.table
        left = (part for part in parts if table[part, JOINED] < 0)
        return [each for each in left if overlap(table[whole], table[each], _SLACK)[1] > _WITHIN]

    def weigh_sizes(self, names: tuple[str, ...]) -> None:
        """A name loses its chance if no such thing has that size. The others gain only some. A box
        may have taken in its neighbours, so this counts for half."""
        for instance in self._named():
            row, chances = self._instances.table[instance], self._instances.chances[instance]
            shown = 2 * float(np.hypot(row[3], row[5])), (2 * row[4], row[1] + row[4])
            fitted = chances[PAINTS:] * np.exp(-misfits(*shown, names, is_whole=True) / 2)
            chances[PAINTS:] = fitted * np.sqrt(chances[PAINTS:].sum() / (fitted.sum() + 1e-9))

    def settle(self) -> None:
        """A thing just above another stands on it, by a foot that was too thin to show."""
        table, named = self._instances.table, self._named()
        for row in (table[each] for each in named):
            middle, bottom = np.array([*row[:3], 0, 0, 0, 0]), row[1] - row[4]
            under = (table[each] for each in named if separation(middle, table[each]) < 0)
            gaps = [bottom - other[1] - other[4] for other in under]
            if gap := min((gap for gap in gaps if 0 < gap < _FOOT), default=0):
                row[1], row[4] = row[1] - gap / 2, row[4] + gap / 2

    def doubt_pictured(self, names: tuple[str, ...]) -> None:
        """The toaster on a poster is no toaster."""
        table, named = self._instances.table, self._named()
        pictures = [each for each in named if shows_things(self._name(each, names))]
        for instance in (each for each in named if each not in pictures):
            is_flat = min(table[instance, 3], table[instance, 5]) < _SLACK
            if is_flat and any(self._within(picture, [instance]) for picture in pictures):
                table[instance, REAL] *= _PICTURED
