"""The learned module for the slot `perceive`."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from mteqa.dsl.language import PERCEIVE
from mteqa.executor.calls import Call
from mteqa.executor.percept import Boxes, Percept, Views
from mteqa.modules.mapper.merging import Ints, Singles
from mteqa.modules.mapper.perception.array_layers import sigmoid, softmax
from mteqa.modules.mapper.perception.crops import Groups, groups_of
from mteqa.modules.mapper.perception.designs import COLOR
from mteqa.modules.mapper.perception.details import add_details
from mteqa.modules.mapper.perception.graph import Graph
from mteqa.modules.mapper.perception.openings import with_openings
from mteqa.modules.mapper.perception.outputs import Networks, as_views, box_of
from mteqa.modules.mapper.perception.regions import regions_of, summarise_regions
from mteqa.worlds.body import Body
from mteqa.worlds.house.fixtures import is_fixture_name
from mteqa.worlds.optics import Optics
from mteqa.worlds.recordings.recording import Pictures
from mteqa.worlds.rendering.render import Camera
from mteqa.worlds.simulator import Observation

if TYPE_CHECKING:
    from mteqa.modules.mapper.perception.networks import Eyes

SENSORS, RESOLUTION = ("rgb", "depth", "odometry", "collision"), 128
"""The map's too, so that the two share one rendering. The perceiver reads only the pictures."""
_GROUPED_AT_ONCE, _NAMED_AT_ONCE = 8, 32
"""Frames. More would not fit the processor's cache."""


class Perceiver:
    sensors = SENSORS
    resolution = RESOLUTION
    slots = (PERCEIVE,)

    def __init__(self, networks: Networks, body: Body) -> None:
        self.networks, self.reader = networks, networks.view_reader()
        self.optics = Optics(
            Camera(RESOLUTION, RESOLUTION, body.fov).lens[2], float(body.eye_height)
        )

    @cached_property
    def eyes(self) -> Eyes:
        """Its networks in torch, to train or to build on."""
        from mteqa.modules.mapper.perception.networks import in_torch

        return in_torch(self.networks)

    def batch(self, calls: Sequence[Call]) -> list[Percept]:
        percepts = []
        for start in range(0, len(calls), _NAMED_AT_ONCE):
            seen = (call.observation for call in calls[start : start + _NAMED_AT_ONCE])
            percepts += self.perceive([self.graph(*pictures_in(each)) for each in seen])
        if self.networks.design is not COLOR:
            return percepts
        return [
            with_openings(percept, call.observation["depth"], *self.optics[:2])
            if any(map(is_fixture_name, call.args))
            else percept
            for call, percept in zip(calls, percepts, strict=True)
        ]

    def graph(self, rgb: Any, depth: Any, optics: Optics | None = None) -> Graph:
        """`optics` are those of a frame that the body's own camera did not take."""
        frames = np.ascontiguousarray(rgb, np.uint8), np.ascontiguousarray(depth, np.float32)
        return self.networks.design.graph(*frames, optics or self.optics)

    def group(self, graphs: Sequence[Graph]) -> list[tuple[Groups, Singles]]:
        """Each frame's groups, and the features of its patches."""
        found, design = [], self.networks.design
        size = design.side, design.channels, design.measures
        for start in range(0, len(graphs), _GROUPED_AT_ONCE):
            part, patch, border = graphs[start : start + _GROUPED_AT_ONCE], 0, 0
            solid, links, features = self.networks.group(*as_one_graph(part))
            for graph in part:
                own = slice(patch, patch := patch + len(graph.patches))
                between = links[border : (border := border + len(graph.pairs))]
                groups = groups_of(graph, solid[own], between, size)
                if design is not COLOR:
                    add_details(graph, groups, features[own])
                found.append((groups, features[own]))
        return found

    def perceive(self, graphs: Sequence[Graph]) -> list[Percept]:
        grouped, networks = self.group(graphs), self.networks
        groups = [each for each, _ in grouped]
        naming = networks.name(
            np.concatenate([group.crops for group in groups]),
            np.concatenate([group.measures for group in groups]),
        )
        extents = np.concatenate([group.extents for group in groups], dtype=np.float32)
        box = *box_of(naming, extents, np), sigmoid(naming.crosswise[:, 0])
        boxes = [each.astype(np.float64) for each in box]
        kinds, colors = softmax(naming.category), softmax(naming.color)
        whole = sigmoid(naming.whole[:, 0])
        solid, real = kinds[:, :-1] / (1 - kinds[:, -1:]).clip(1e-6), whole * (1 - kinds[:, -1])
        views = as_views(naming, np)
        rows = _slices([len(group.yaws) for group in groups])
        regions = [
            regions_of(g.surfaces, grouped_frame.rooms)
            for g, grouped_frame in zip(graphs, groups, strict=True)
        ]
        summaries = [
            summarise_regions(*region, graph.surfaces, features, own.objects, kinds[at])
            for region, graph, (own, features), at in zip(
                regions, graphs, grouped, rows, strict=True
            )
        ]
        types = softmax(networks.type_rooms(np.concatenate(summaries)))
        return [
            Percept(
                objects=graph.painted(own.objects),
                names=networks.categories,
                categories=solid[at],
                colors=colors[at],
                confidences=real[at],
                rooms=graph.painted(rooms),
                room_names=networks.rooms,
                room_types=types[room_rows],
                boxes=Boxes(own.yaws.copy(), *(box[at] for box in boxes)),
                views=self.views_of(views[at], own, graph),
                depth=np.reciprocal(graph.near) if graph.is_mended else None,
            )
            for graph, own, at, (rooms, _), room_rows in zip(
                graphs, groups, rows, regions, _slices([n for _, n in regions]), strict=True
            )
        ]

    def views_of(self, rows: Singles, groups: Groups, graph: Graph) -> Views | None:
        """A view's last number is the weight that the namer gives it."""
        return Views(rows[:, -1].tolist(), list(rows), self.reader) if self.reader else None


def as_one_graph(graphs: Sequence[Graph]) -> tuple[Singles, Ints, Singles]:
    """The patches, pairs and borders of several frames."""
    starts = accumulate((len(graph.patches) for graph in graphs), initial=0)
    return (
        np.concatenate([graph.patches for graph in graphs]),
        np.concatenate([each.pairs + at for each, at in zip(graphs, starts, strict=False)]),
        np.concatenate([graph.borders for graph in graphs]),
    )


def pictures_in(observation: Observation) -> tuple[Any, Any, Optics | None]:
    """A recording's frame keeps its own shape, and has its own optics."""
    if (frame := observation.get("frame")) is None:
        return observation["rgb"], observation["depth"], None
    pictures: Pictures = frame.pictures()
    return pictures


def _slices(lengths: Sequence[int]) -> list[slice]:
    return [slice(*ends) for ends in pairwise(accumulate(lengths, initial=0))]
