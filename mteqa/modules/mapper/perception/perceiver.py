"""The learned module for the slot `perceive`."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import torch
from torch import Tensor

from mteqa.dsl.language import PERCEIVE
from mteqa.executor.calls import Call
from mteqa.executor.percept import Boxes, Percept, Views
from mteqa.modules.mapper.merging import Singles
from mteqa.modules.mapper.perception.crops import Groups, groups_of
from mteqa.modules.mapper.perception.designs import COLOR
from mteqa.modules.mapper.perception.details import add_details
from mteqa.modules.mapper.perception.graph import Graph
from mteqa.modules.mapper.perception.networks import Eyes, Grouping, box_of
from mteqa.modules.mapper.perception.openings import with_openings
from mteqa.modules.mapper.perception.regions import regions_of, summarise_regions
from mteqa.modules.mapper.perception.views import Reader
from mteqa.worlds.body import Body
from mteqa.worlds.house.fixtures import is_fixture_name
from mteqa.worlds.optics import Optics
from mteqa.worlds.recordings.recording import Pictures
from mteqa.worlds.rendering.render import Camera
from mteqa.worlds.simulator import Observation

SENSORS, RESOLUTION = ("rgb", "depth", "odometry", "collision"), 128
"""The map's too, so that the two share one rendering. The perceiver reads only the pictures."""
_GROUPED_AT_ONCE, _NAMED_AT_ONCE = 32, 32
"""Frames. More would not fit the processor's cache."""


class Perceiver:
    sensors = SENSORS
    resolution = RESOLUTION
    slots = (PERCEIVE,)

    def __init__(self, eyes: Eyes, body: Body) -> None:
        self.eyes = eyes
        self.reader = Reader(eyes.namer.views, eyes.categories) if eyes.namer.views else None
        self.optics = Optics(
            Camera(RESOLUTION, RESOLUTION, body.fov).lens[2], float(body.eye_height)
        )

    def batch(self, calls: Sequence[Call]) -> list[Percept]:
        percepts = []
        with torch.inference_mode():
            for start in range(0, len(calls), _NAMED_AT_ONCE):
                seen = (call.observation for call in calls[start : start + _NAMED_AT_ONCE])
                percepts += self.perceive([self.graph(*pictures_in(each)) for each in seen])
        if self.eyes.design is not COLOR:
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
        return self.eyes.design.graph(*frames, optics or self.optics)

    def tensor(self, arrays: Sequence[Any]) -> Tensor:
        return torch.from_numpy(np.concatenate(arrays)).to(self.eyes.device)

    def link(self, graphs: Sequence[Graph]) -> Grouping:
        """Several frames, as one graph."""
        starts = accumulate((len(each.patches) for each in graphs), initial=0)
        pairs = self.tensor([e.pairs + at for e, at in zip(graphs, starts, strict=False)]).long()
        patches, borders = ([getattr(e, part) for e in graphs] for part in ("patches", "borders"))
        grouping: Grouping = self.eyes.grouper(self.tensor(patches), pairs, self.tensor(borders))
        return grouping

    def group(self, graphs: Sequence[Graph]) -> list[tuple[Groups, Singles]]:
        """Each frame's groups, and the features of its patches."""
        found, design = [], self.eyes.design
        size = design.side, design.channels, design.measures
        for start in range(0, len(graphs), _GROUPED_AT_ONCE):
            part, patch, border = graphs[start : start + _GROUPED_AT_ONCE], 0, 0
            solid, links, features = (each.cpu().numpy() for each in self.link(part))
            for graph in part:
                own = slice(patch, patch := patch + len(graph.patches))
                between = links[border : (border := border + len(graph.pairs))]
                groups = groups_of(graph, solid[own], between, size)
                if design is not COLOR:
                    add_details(graph, groups, features[own])
                found.append((groups, features[own]))
        return found

    def perceive(self, graphs: Sequence[Graph]) -> list[Percept]:
        grouped, eyes = self.group(graphs), self.eyes
        groups = [each for each, _ in grouped]
        naming = eyes.namer(*(self.tensor([e[at] for e in groups]) for at in (2, 3)))
        box = box_of(naming, self.tensor([each.extents for each in groups]).float())
        boxes = [each.double().cpu().numpy() for each in (*box, naming.crosswise[:, 0].sigmoid())]
        chances = naming.category.softmax(1), naming.color.softmax(1), naming.whole[:, 0].sigmoid()
        kinds, colors, whole = (each.cpu().numpy() for each in chances)
        solid, real = kinds[:, :-1] / (1 - kinds[:, -1:]).clip(1e-6), whole * (1 - kinds[:, -1])
        views = naming.as_view.cpu().numpy()
        rows = _slices([len(each.yaws) for each in groups])
        regions = [regions_of(g.surfaces, e.rooms) for g, e in zip(graphs, groups, strict=True)]
        summaries = [
            summarise_regions(*region, graph.surfaces, features, own.objects, kinds[at])
            for region, graph, (own, features), at in zip(
                regions, graphs, grouped, rows, strict=True
            )
        ]
        types = eyes.namer.room(self.tensor(summaries)).softmax(1).cpu().numpy()
        return [
            Percept(
                objects=graph.painted(own.objects),
                names=eyes.categories,
                categories=solid[at],
                colors=colors[at],
                confidences=real[at],
                rooms=graph.painted(rooms),
                room_names=eyes.rooms,
                room_types=types[room_rows],
                boxes=Boxes(own.yaws.copy(), *(each[at] for each in boxes)),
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


def pictures_in(observation: Observation) -> tuple[Any, Any, Optics | None]:
    """A recording's frame keeps its own shape, and has its own optics."""
    if (frame := observation.get("frame")) is None:
        return observation["rgb"], observation["depth"], None
    pictures: Pictures = frame.pictures()
    return pictures


def _slices(lengths: Sequence[int]) -> list[slice]:
    return [slice(*ends) for ends in pairwise(accumulate(lengths, initial=0))]
