"""The perceiver's trained networks, run in NumPy.

This repeats the forward passes of networks.py, and tests hold the two together. It is
what runs on a CPU: importing torch takes longer than all the rest of a question, and a frame is too
little work to be worth torch's calls.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mteqa.modules.mapper.merging import Ints, Singles
from mteqa.modules.mapper.perception.array_layers import (
    Convolution,
    Linear,
    Weights,
    normalised,
    relu,
)
from mteqa.modules.mapper.perception.designs import SHAPE, Design
from mteqa.modules.mapper.perception.graph import BORDER_FEATURES
from mteqa.modules.mapper.perception.outputs import (
    Grouping,
    Naming,
    naming_widths,
)
from mteqa.modules.mapper.perception.view_reader import Reader
from mteqa.worlds.compiled import compiled

_CROPS_AT_ONCE = 24
"""The windows of more would not fit the processor's cache."""


class _Grouper:
    def __init__(self, weights: Weights, design: Design) -> None:
        def layer(name: str, inputs: int, outputs: int | None = None) -> Linear:
            return Linear(weights, f"grouper.{name}", inputs, outputs)

        self._features, width = design.patch_features, design.patch_width
        self._patch = layer("patch", design.patch_features, width)
        self._border = layer("border", BORDER_FEATURES)
        border, steps = self._border.width, range(design.rounds + 1)
        self._ends = [
            Linear(weights, f"grouper.ends.{step}", width, 2 * border, has_bias=False)
            for step in steps
        ]
        self._along = [layer(f"along.{step}", border, border) for step in steps]
        self._gather = [layer(f"gather.{step}", 2 * border + width, width) for step in steps[:-1]]
        self._solid, self._links = layer("solid", width, 1), layer("links", border, 2)

    def __call__(self, patches: Singles, pairs: Ints, borders: Singles) -> Grouping[Singles]:
        sides = (2 * pairs + np.array([0, 1])).astype(np.int32)
        counts = np.bincount(sides.ravel(), minlength=2 * len(patches))
        shares = ((counts + 1.0) ** -0.75).astype(np.float32)
        nodes = relu(self._patch(patches[:, : self._features]))
        edges = relu(self._border(borders))
        for number, (ends, along) in enumerate(zip(self._ends, self._along, strict=True)):
            told = ends(nodes).reshape(-1, edges.shape[1])
            heard = np.zeros_like(told)
            _pass_messages(told, sides, shares, along(edges), edges, heard)
            if number < len(self._gather):
                both = np.concatenate([heard.reshape(len(nodes), -1), nodes], axis=1)
                nodes += relu(self._gather[number](both))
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
        def layer(name: str, inputs: int, outputs: int = design.width) -> Linear:
            return Linear(weights, f"namer.{name}", inputs, outputs)

        self._fine = Convolution(weights, "namer.fine", design.channels, 2)
        self._coarse = Convolution(weights, "namer.coarse", self._fine.width, 2)
        self._deeper, width, side = [], self._coarse.width, design.side // 4
        if design is SHAPE:
            self._deeper = [Convolution(weights, f"namer.deeper.{n}", width, n + 1) for n in (0, 1)]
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
            state += down(relu(up(normalised(state))))
        return Naming(*np.split(self._heads(normalised(state)), self._splits, axis=1))

    def _look(self, crops: Singles) -> Singles:
        picture = relu(self._coarse(relu(self._fine(crops))))
        if self._deeper:
            picture = relu(self._deeper[1](picture + relu(self._deeper[0](picture))))
        count, rows, columns, channels = picture.shape
        return picture.reshape(count, rows * columns * channels)


class ArrayEyes:
    """Raises KeyError or ValueError if the weights do not fit the design and the names."""

    device = "cpu"

    def __init__(
        self, categories: Sequence[str], rooms: Sequence[str], design: Design, weights: Weights
    ) -> None:
        self.categories, self.rooms, self.design = tuple(categories), tuple(rooms), design
        self.weights = weights
        self._grouper = _Grouper(weights, design)
        self._namer = _Namer(weights, design, len(categories))
        summary = len(categories) + 1 + design.patch_width + 1
        self._summarised = Linear(weights, "namer.room.0", summary)
        self._typed = Linear(weights, "namer.room.2", self._summarised.width, len(rooms))
        self._reader = Reader(weights, self.categories) if design is SHAPE else None

    def group(self, patches: Singles, pairs: Ints, borders: Singles) -> Grouping[Singles]:
        return self._grouper(patches, pairs, borders)

    def name(self, crops: Singles, measures: Singles) -> Naming[Singles]:
        return self._namer(crops, measures)

    def type_rooms(self, summaries: Singles) -> Singles:
        return self._typed(relu(self._summarised(summaries)))

    def view_reader(self) -> Reader | None:
        return self._reader
