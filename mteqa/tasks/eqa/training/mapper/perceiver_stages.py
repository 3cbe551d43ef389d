"""The two stages in which the mapper's perceiver learns: grouping patches, and naming groups."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from random import Random
from typing import Any

import numpy as np
import torch
from attrs import frozen
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from mteqa.files.tensors import Tensors
from mteqa.modules.devices import has_fast_bfloat16
from mteqa.modules.mapper.perception.array_layers import softmax
from mteqa.modules.mapper.perception.designs import SHAPE, Design
from mteqa.modules.mapper.perception.outputs import Naming, box_of
from mteqa.modules.mapper.perception.perceiver import Perceiver, as_one_graph
from mteqa.modules.mapper.perception.regions import regions_of, summarise_regions
from mteqa.tasks.eqa.training.mapper.perceiver_frames import (
    Sight,
    commonest,
    label_borders,
    label_groups,
    label_patches,
)
from mteqa.tasks.eqa.training.mapper.view_sets import in_sets, view_losses
from mteqa.tasks.eqa.training.slots.frames import NO_LABEL
from mteqa.training.loop import Losses
from mteqa.worlds.rendering.mesh import FIRST_OBJECT

GROUPING_UPDATES, NAMING_UPDATES = 200, 64
_FRAMES, _GROUPS, _REGIONS = 12, 768, 96
"""In one update."""
_PASSES, _COSTLY_PASSES = 2, 3
"""Drawing a flat frame costs about as much as learning from it once, and a textured one more."""
_MOST_INSTANCES = 2**16
"""In one house."""


def updates_in_a_round(design: Design) -> tuple[int, int]:
    """Of grouping, and of naming."""
    if design is SHAPE:
        return GROUPING_UPDATES * _COSTLY_PASSES, NAMING_UPDATES * _COSTLY_PASSES // _PASSES
    return GROUPING_UPDATES, NAMING_UPDATES


@frozen
class Lessons:
    perceiver: Perceiver
    draw_sights: Callable[[Random], Iterator[list[Sight]]]
    """Gives labelled frames without end, a house at a time."""

    @property
    def _is_by_shape(self) -> bool:
        return self.perceiver.eyes.design is SHAPE

    def grouping(self, _: int, rng: Random) -> Iterator[Losses]:
        sights = chain.from_iterable(self.draw_sights(rng))
        pooled, passes = (GROUPING_UPDATES // 2, _COSTLY_PASSES) if self._is_by_shape else (50, 1)
        for _ in range(GROUPING_UPDATES // pooled):
            pool = list(islice(sights, pooled * _FRAMES))
            for _ in range(passes):
                rng.shuffle(pool)
                for start in range(0, len(pool), _FRAMES):
                    yield self._grouping_losses(pool[start : start + _FRAMES])

    def _grouping_losses(self, sights: Sequence[Sight]) -> Losses:
        eyes, graphs = self.perceiver.eyes, [sight.graph for sight in sights]

        def tensor(arrays: Sequence[Any]) -> Tensor:
            return eyes.tensor(np.concatenate(arrays))

        patches, pairs, borders = map(eyes.tensor, as_one_graph(graphs))
        guess = eyes.grouper(patches, pairs.long(), borders)
        links = tensor([label_borders(sight) for sight in sights])
        solid = tensor([sight.instances >= FIRST_OBJECT for sight in sights]).float()
        lengths = tensor([graph.lengths for graph in graphs]).sqrt().clamp(max=4)
        losses = {
            "solid": binary_cross_entropy_with_logits(guess.solid, solid),
            "objects": _binary(guess.links[:, 0], links[:, 0], lengths),
            "rooms": _binary(guess.links[:, 1], links[:, 1], lengths),
        }
        if self._is_by_shape:
            kinds = tensor([label_patches(sight, eyes.categories) for sight in sights])
            losses["category"] = 0.1 * cross_entropy(eyes.grouper.category(guess.features), kinds)
        return losses

    def naming(self, _: int, rng: Random) -> Iterator[Losses]:
        with torch.no_grad():
            groups, regions = self._pool(NAMING_UPDATES * _GROUPS // _PASSES, rng)
        namer, device = self.perceiver.eyes.namer, self.perceiver.eyes.device
        for _ in range(_COSTLY_PASSES if self._is_by_shape else _PASSES):
            order = torch.randperm(len(groups["whole"]))
            if namer.views:
                order, groups["set"] = in_sets(groups["instance"])
            for rows in torch.split(order, _GROUPS):
                batch = {name: each[rows].to(device) for name, each in groups.items()}
                some = torch.randint(len(regions["type"]), (_REGIONS,))
                rooms = namer.room(regions["summary"][some].to(device))
                room = cross_entropy(rooms, regions["type"][some].to(device))
                with torch.autocast("cpu", enabled=self._is_by_shape and has_fast_bfloat16()):
                    naming = namer(batch["crops"], batch["measures"])
                naming = Naming(*(each.float() for each in naming))
                losses = {**_naming_losses(naming, batch), "room": 0.3 * room}
                if namer.views:
                    losses |= view_losses(namer.views, naming, batch)
                yield losses

    def _pool(self, count: int, rng: Random) -> tuple[Tensors, Tensors]:
        """Groups as the trained grouper makes them, so that the namer meets its mistakes."""
        eyes, dice = self.perceiver.eyes, np.random.default_rng(rng.getrandbits(63))
        design = eyes.design
        crops = np.empty((count, design.side, design.side, design.channels), np.float32)
        rows, regions, filled = list[dict[str, NDArray[Any]]](), list[dict[str, NDArray[Any]]](), 0
        for house, sights in enumerate(self.draw_sights(rng)):
            grouped = self.perceiver.group([sight.graph for sight in sights])
            for at, (sight, (groups, features)) in enumerate(zip(sights, grouped, strict=True)):
                labels = label_groups(sight, groups, eyes.categories)
                labels["instance"] += (labels["instance"] >= 0) * house * _MOST_INSTANCES
                # Far specks are most of what a frame holds, and teach least.
                pixels = np.exp(1.5 * (groups.measures[:, 12] + 3))
                kept = np.flatnonzero(dice.random(len(pixels)) < 0.2 + pixels / 150)
                kept = kept[: count - filled]
                crops[filled : filled + len(kept)], filled = groups.crops[kept], filled + len(kept)
                labels |= {"measures": groups.measures, "extents": groups.extents.astype("f")}
                rows.append({name: each[kept] for name, each in labels.items()})
                if at % 6 == 0:
                    regions.append(self._regions(sight, groups, features))
            if filled == count:
                break
        return _stacked(rows) | {"crops": torch.from_numpy(crops)}, _stacked(regions)

    def _regions(self, sight: Sight, groups: Any, features: Any) -> dict[str, NDArray[Any]]:
        eyes, graph = self.perceiver.eyes, sight.graph
        kinds = softmax(eyes.name(groups.crops, groups.measures).category)
        regions, count = regions_of(graph.surfaces, groups.rooms)
        parts = graph.surfaces, features, groups.objects, kinds
        rooms, _ = commonest(graph.painted(regions), count, graph.painted(sight.rooms))
        types = [eyes.rooms.index(room.type) for room in sight.house.rooms] + [NO_LABEL]
        return {"summary": summarise_regions(regions, count, *parts), "type": np.take(types, rooms)}


def _stacked(rows: Sequence[dict[str, NDArray[Any]]]) -> Tensors:
    return {name: torch.from_numpy(np.concatenate([row[name] for row in rows])) for name in rows[0]}


def _binary(logits: Tensor, truth: Tensor, weights: Tensor) -> Tensor:
    weights = weights * truth.isfinite()
    losses = binary_cross_entropy_with_logits(logits, truth.nan_to_num(), reduction="none")
    return (losses * weights).sum() / weights.sum().clamp(min=1)


def _laplace(guess: Tensor, spread: Tensor, truth: Tensor, weights: Tensor) -> Tensor:
    losses = (guess - truth).abs() / spread + spread.log()
    return (losses.flatten(1).mean(dim=1) * weights).mean()


def _naming_losses(naming: Naming[Tensor], batch: Tensors) -> Losses:
    real, whole = (batch["instance"] != NO_LABEL).float(), batch["whole"]
    sides, side_spreads, log_sizes, size_spreads = box_of(naming, batch["extents"], torch)
    right = (naming.category.argmax(dim=1) == batch["category"]).float()
    return {
        "category": cross_entropy(naming.category, batch["category"]),
        "color": 0.3 * cross_entropy(naming.color, batch["color"]),
        "whole": binary_cross_entropy_with_logits(naming.whole[:, 0], whole),
        "crosswise": 0.2 * _binary(naming.crosswise[:, 0], batch["crosswise"], real),
        "sides": 0.3 * _laplace(sides, side_spreads, batch["sides"], real),
        "sizes": 0.3 * _laplace(log_sizes, size_spreads, batch["log_sizes"], real),
        "right": right.mean(),
        "right_when_whole": (right * (whole > 0.9)).sum() / (whole > 0.9).sum().clamp(min=1),
    }
