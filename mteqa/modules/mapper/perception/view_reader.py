"""The trained ViewNamer, run in NumPy. It repeats the forward pass in views.py."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from mteqa.modules.mapper.merging import Ints, Singles
from mteqa.modules.mapper.perception.array_layers import Linear, Weights, relu, softmax
from mteqa.modules.mapper.perception.outputs import MOST_VIEWS, VIEW_FEATURES
from mteqa.worlds.compiled import compiled
from mteqa.worlds.house.colors import COLORS


class Reader:
    """A ViewNamer as the map calls it, after every frame and about a few objects."""

    most, margin, least_real = MOST_VIEWS, 0.0, 0.0

    def __init__(self, weights: Weights, names: tuple[str, ...]) -> None:
        self._names, self._logits = names, len(names) + 1 + len(COLORS)
        self._together = Linear(weights, "namer.views.together", 2 * VIEW_FEATURES + 1)
        self._correction = Linear(
            weights, "namer.views.correction", self._together.width, self._logits + 1
        )

    def __call__(
        self, sets: Sequence[Sequence[Singles]]
    ) -> tuple[tuple[str, ...], Singles, Singles]:
        views = np.concatenate([view for own in sets for view in own], dtype=np.float32)
        counts = np.array([len(own) for own in sets], np.int32)
        logits, pooled = _pool(views.reshape(-1, len(sets[0][0])), counts, self._logits)
        correction = self._correction(relu(self._together(pooled)))
        logits = (1 + np.tanh(correction[:, -1:])) * logits + correction[:, :-1]
        kinds = len(self._names)
        return self._names, softmax(logits[:, :kinds]), softmax(logits[:, kinds + 1 :])


@compiled
def _pool(views: Singles, counts: Ints, logit_count: int) -> tuple[Singles, Singles]:
    """For each object, the weighted mean of its views' logits. And beside that, the same mean of
    their features, the greatest of each feature, and the logarithm of how many views there are."""
    logits = np.empty((len(counts), logit_count), np.float32)
    pooled = np.empty((len(counts), 2 * VIEW_FEATURES + 1), np.float32)
    first = 0
    for item in range(len(counts)):
        end, best, total = first + counts[item], views[first, -1], np.float32(0)
        for view in range(first, end):
            best = views[view, -1] if views[view, -1] > best else best
        for view in range(first, end):
            total += math.exp(views[view, -1] - best)
        for at in range(logit_count):
            logits[item, at] = 0
        for at in range(VIEW_FEATURES):
            pooled[item, at], pooled[item, VIEW_FEATURES + at] = 0, -np.inf
        for view in range(first, end):
            share = math.exp(views[view, -1] - best) / total
            for at in range(logit_count):
                logits[item, at] += share * views[view, at]
            for at in range(VIEW_FEATURES):
                feature = views[view, logit_count + at]
                pooled[item, at] += share * feature
                if feature > pooled[item, VIEW_FEATURES + at]:
                    pooled[item, VIEW_FEATURES + at] = feature
        pooled[item, -1], first = math.log(counts[item]), end
    return logits, pooled
