"""The perceiver's trained networks, run in NumPy.

This repeats the forward passes of networks.py and views.py, and tests hold the two together. It is
what runs on a CPU: importing torch takes longer than all the rest of a question, and a frame is too
little work to be worth torch's calls.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import NDArray

from mteqa.modules.mapper.merging import Ints, Singles
from mteqa.modules.mapper.perception.designs import SHAPE, Design
from mteqa.modules.mapper.perception.graph import BORDER_FEATURES
from mteqa.modules.mapper.perception.outputs import (
    MOST_VIEWS,
    VIEW_FEATURES,
    Grouping,
    Naming,
    naming_widths,
)
from mteqa.worlds.compiled import compiled
from mteqa.worlds.house.colors import COLORS

if TYPE_CHECKING:
    from mteqa.modules.mapper.perception.networks import Eyes

Weights = Mapping[str, NDArray[Any]]
"""By the names that they have in torch."""
_CROPS_AT_ONCE = 24
"""The windows of more would not fit the processor's cache."""


class _Linear:
    def __init__(self, weights: Weights, name: str, inputs: int, outputs: int | None = None):
        matrix = weights[f"{name}.weight"]
        if matrix.ndim == 4:  # A convolution's, which reads rows, then columns, then channels.
            matrix = matrix.transpose(0, 2, 3, 1).reshape(len(matrix), -1)
        self.width = len(matrix) if outputs is None else outputs
        self._bias = None if ".ends." in name else weights[f"{name}.bias"].astype(np.float32)
        has_odd_bias = self._bias is not None and self._bias.shape != (self.width,)
        if matrix.shape != (self.width, inputs) or has_odd_bias:
            raise ValueError(f"{name} has the wrong shape")
        self._matrix = np.ascontiguousarray(matrix.T, np.float32)

    def __call__(self, rows: Singles) -> Singles:
        result: Singles = rows @ self._matrix
        if self._bias is not None:
            result += self._bias
        return result


class _Convolution:
    """Three by three, with a border of zeros, on (pictures, rows, columns, channels)."""

    def __init__(self, weights: Weights, name: str, channels: int, stride: int) -> None:
        self._linear, self._stride = _Linear(weights, name, 9 * channels), stride
        self.width = self._linear.width

    def __call__(self, pictures: Singles) -> Singles:
        count, side, _, channels = pictures.shape
        padded = np.zeros((count, side + 2, side + 2, channels), np.float32)
        padded[:, 1:-1, 1:-1] = pictures
        (picture, row, column, channel), step = padded.strides, self._stride
        cells = count, (side - 1) // step + 1, (side - 1) // step + 1
        windows = as_strided(
            padded, (*cells, 3, 3 * channels), (picture, step * row, step * column, row, channel)
        )
        return self._linear(windows.reshape(-1, 9 * channels)).reshape(*cells, self.width)


class _Grouper:
    def __init__(self, weights: Weights, design: Design) -> None:
        def layer(name: str, inputs: int, outputs: int | None = None) -> _Linear:
            return _Linear(weights, f"grouper.{name}", inputs, outputs)

        self._features, width = design.patch_features, design.patch_width
        self._patch = layer("patch", design.patch_features, width)
        self._border = layer("border", BORDER_FEATURES)
        border, steps = self._border.width, range(design.rounds + 1)
        self._ends = [layer(f"ends.{step}", width, 2 * border) for step in steps]
        self._along = [layer(f"along.{step}", border, border) for step in steps]
        self._gather = [layer(f"gather.{step}", 2 * border + width, width) for step in steps[:-1]]
        self._solid, self._links = layer("solid", width, 1), layer("links", border, 2)

    def __call__(self, patches: Singles, pairs: Ints, borders: Singles) -> Grouping[Singles]:
        sides = (2 * pairs + np.array([0, 1])).astype(np.int32)
        counts = np.bincount(sides.ravel(), minlength=2 * len(patches))
        shares = ((counts + 1.0) ** -0.75).astype(np.float32)
        nodes = _relu(self._patch(patches[:, : self._features]))
        edges = _relu(self._border(borders))
        for number, (ends, along) in enumerate(zip(self._ends, self._along, strict=True)):
            told = ends(nodes).reshape(-1, edges.shape[1])
            heard = np.zeros_like(told)
            _pass_messages(told, sides, shares, along(edges), edges, heard)
            if number < len(self._gather):
                both = np.concatenate([heard.reshape(len(nodes), -1), nodes], axis=1)
                nodes += _relu(self._gather[number](both))
        return Grouping(self._solid(nodes)[:, 0], self._links(edges), nodes)


@compiled
def _pass_messages(
    told: Singles, sides: Ints, shares: Singles, own: Singles, edges: Singles, heard: Singles
) -> None:
    """Each border adds what its two sides told it to its `own` update, and they hear the result."""
    width = edges.shape[1]
    for border in range(len(sides)):
        first, second = np.uint64(sides[border, 0]), np.uint64(sides[border, 1])
        for at in range(width):
            update = own[border, at] + told[first, at] + told[second, at]
            own[border, at] = update if update > 0 else np.float32(0)
        for at in range(width):
            edges[border, at] += own[border, at]
        for side in first, second:
            share = shares[side]
            for at in range(width):
                heard[side, at] += share * own[border, at]


class _Namer:
    def __init__(self, weights: Weights, design: Design, categories: int) -> None:
        def layer(name: str, inputs: int, outputs: int = design.width) -> _Linear:
            return _Linear(weights, f"namer.{name}", inputs, outputs)

        self._fine = _Convolution(weights, "namer.fine", design.channels, 2)
        self._coarse = _Convolution(weights, "namer.coarse", self._fine.width, 2)
        self._deeper, width, side = [], self._coarse.width, design.side // 4
        if design is SHAPE:
            self._deeper = [
                _Convolution(weights, f"namer.deeper.{n}", width, n + 1) for n in (0, 1)
            ]
            width, side = self._deeper[1].width, side // 2
        self._seen = layer("seen", width * side * side)
        self._measured = layer("measured", design.measures)
        self._blocks = [
            (layer(f"up.{number}", design.width), layer(f"down.{number}", design.width))
            for number in range(3)
        ]
        widths = naming_widths(design, categories)
        self._heads = layer("heads", design.width, sum(widths))
        self._splits = np.cumsum(widths)[:-1]

    def __call__(self, crops: Singles, measures: Singles) -> Naming[Singles]:
        starts = range(0, max(len(crops), 1), _CROPS_AT_ONCE)
        pictures = np.concatenate([self._look(crops[at : at + _CROPS_AT_ONCE]) for at in starts])
        state = self._seen(pictures) + self._measured(measures)
        for up, down in self._blocks:
            state += down(_relu(up(_normalised(state))))
        return Naming(*np.split(self._heads(_normalised(state)), self._splits, axis=1))

    def _look(self, crops: Singles) -> Singles:
        picture = _relu(self._coarse(_relu(self._fine(crops))))
        if self._deeper:
            picture = _relu(self._deeper[1](picture + _relu(self._deeper[0](picture))))
        count, rows, columns, channels = picture.shape
        return picture.reshape(count, rows * columns * channels)


class Reader:
    """A ViewNamer as the map calls it, after every frame and about a few objects."""

    most, margin, least_real = MOST_VIEWS, 0.0, 0.0

    def __init__(self, weights: Weights, names: tuple[str, ...]) -> None:
        self._names, self._logits = names, len(names) + 1 + len(COLORS)
        self._together = _Linear(weights, "namer.views.together", 2 * VIEW_FEATURES + 1)
        self._correction = _Linear(
            weights, "namer.views.correction", self._together.width, self._logits + 1
        )

    def __call__(
        self, sets: Sequence[Sequence[Singles]]
    ) -> tuple[tuple[str, ...], Singles, Singles]:
        views = np.concatenate([view for own in sets for view in own], dtype=np.float32)
        counts = np.array([len(own) for own in sets], np.int32)
        logits, pooled = _pool(views.reshape(-1, len(sets[0][0])), counts, self._logits)
        correction = self._correction(_relu(self._together(pooled)))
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


class ArrayEyes:
    """Raises KeyError or ValueError if the weights do not fit the design and the names."""

    device = "cpu"

    def __init__(
        self, categories: Sequence[str], rooms: Sequence[str], design: Design, weights: Weights
    ) -> None:
        self.categories, self.rooms, self.design = tuple(categories), tuple(rooms), design
        self._weights = weights
        self._grouper = _Grouper(weights, design)
        self._namer = _Namer(weights, design, len(categories))
        summary = len(categories) + 1 + design.patch_width + 1
        self._summarised = _Linear(weights, "namer.room.0", summary)
        self._typed = _Linear(weights, "namer.room.2", self._summarised.width, len(rooms))
        self._reader = Reader(weights, self.categories) if design is SHAPE else None

    def group(self, patches: Singles, pairs: Ints, borders: Singles) -> Grouping[Singles]:
        return self._grouper(patches, pairs, borders)

    def name(self, crops: Singles, measures: Singles) -> Naming[Singles]:
        return self._namer(crops, measures)

    def type_rooms(self, summaries: Singles) -> Singles:
        return self._typed(_relu(self._summarised(summaries)))

    def view_reader(self) -> Reader | None:
        return self._reader

    def in_torch(self) -> Eyes:
        import torch

        from mteqa.modules.mapper.perception.networks import Eyes

        with torch.random.fork_rng(devices=[]):
            eyes = Eyes(self.categories, self.rooms, self.design)
        eyes.load_state_dict({name: torch.tensor(each) for name, each in self._weights.items()})
        return eyes.eval()


def _relu(values: Singles) -> Singles:
    """In place."""
    return np.maximum(values, np.float32(0), out=values)


def _normalised(rows: Singles) -> Singles:
    centred = rows - rows.mean(axis=1, keepdims=True)
    variances = np.einsum("ij,ij->i", centred, centred) / rows.shape[1]
    centred *= 1 / np.sqrt(variances + np.float32(1e-5))[:, None]
    return np.asarray(centred)


def softmax(logits: Singles) -> Singles:
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    chances: Singles = powers / powers.sum(axis=1, keepdims=True)
    return chances


def sigmoid(logits: Singles) -> Singles:
    return np.asarray((1 + np.tanh(logits / 2)) / 2)
