"""Naming each object on the map from its best views together, if the perceiver can do that."""

from __future__ import annotations

from typing import Any

import numpy as np
from attrs import define, field

from mteqa.executor.percept import ViewReader, Views
from mteqa.modules.mapper.instances import JOINED, REAL, Instances
from mteqa.modules.mapper.merging import Ints, Singles
from mteqa.modules.mapper.vocabulary import Vocabulary

Ranked = tuple[tuple[float, Any], ...]
"""Views, each with its merit, the best first."""


@define
class BestViews:
    reader: ViewReader | None = None
    kept: dict[int, Ranked] = field(factory=dict)
    """By instance."""
    _verdicts: dict[int, Singles] = field(factory=dict)
    """The chances that those gave, unless they have changed since."""
    _touched: set[int] = field(factory=set)
    """The instances whose chances on the map have moved since they were last named."""

    def fork(self) -> BestViews:
        return BestViews(self.reader, dict(self.kept), dict(self._verdicts), set(self._touched))

    def add(self, views: Views, found: Ints, instances: Instances) -> None:
        """`found` has the instance of each of a frame's detections, or -1."""
        self.reader = views.reader
        for gone in np.flatnonzero(instances.table[: instances.count, JOINED] >= 0).tolist():
            for view in self.kept.pop(gone, ()):
                self._offer(instances.current(gone), view, views.reader)
        for instance, merit, content in zip(found.tolist(), *views[:2], strict=True):
            if instance >= 0 and content is not None:
                self._offer(instance, (merit, content), views.reader)

    def _offer(self, instance: int, view: tuple[float, Any], reader: ViewReader) -> None:
        own = self.kept.get(instance, ())
        self._touched.add(instance)
        if len(own) < reader.most or view[0] > own[-1][0] + reader.margin:
            ranked = sorted((*own, view), key=lambda each: -each[0])
            self.kept[instance] = tuple(ranked[: reader.most])
            self._verdicts.pop(instance, None)

    def rename(self, instances: Instances, known: Vocabulary) -> Vocabulary:
        """Puts what the views say on the map. Returns the vocabulary, with any new names."""
        least, table = self.reader.least_real if self.reader else 0, instances.table
        touched = [
            instance
            for instance in sorted(self._touched & self.kept.keys())
            if table[instance, REAL] >= least
        ]
        self._touched = set()
        if self.reader and (new := [each for each in touched if each not in self._verdicts]):
            sets = [[content for _, content in self.kept[each]] for each in new]
            names, categories, colors = self.reader(sets)
            known = known.including(names)
            instances.widen(len(known.names))
            rows = np.concatenate([colors, known.spread(names, categories)], axis=1)
            self._verdicts.update(zip(new, rows, strict=True))
        for each in touched:
            instances.rename(each, self._verdicts[each])
        return known
