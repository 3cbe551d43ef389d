"""A perceiver that keeps each object's best crops, so that another network can name it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from mteqa.errors import InputError
from mteqa.executor.percept import Views
from mteqa.modules.mapper.merging import Singles
from mteqa.modules.mapper.perception.crops import Groups, sampled
from mteqa.modules.mapper.perception.graph import Graph
from mteqa.modules.mapper.perception.networks import Eyes
from mteqa.modules.mapper.perception.outputs import MOST_VIEWS
from mteqa.modules.mapper.perception.perceiver import Perceiver
from mteqa.worlds.body import Body
from mteqa.worlds.house.colors import COLORS
from mteqa.worlds.navigation.floor import Floats


class CropView(NamedTuple):
    row: Singles
    """What the perceiver's own namer made of it."""
    crop: Singles
    measures: Singles
    """These two are what that namer read."""
    picture: Singles
    """What a user's network reads: see `_picture_of`."""


class CropPerceiver(Perceiver):
    """With a `network`, that names the objects in place of the perceiver's own."""

    def __init__(self, eyes: Eyes, body: Body, network: nn.Module | None = None) -> None:
        super().__init__(eyes, body)
        self._network = network

    def views_of(self, rows: Singles, groups: Groups, graph: Graph) -> Views:
        contents = [
            CropView(row, crop.copy(), measures.copy(), _picture_of(graph.rgb, window, crop))
            for row, crop, measures, window in zip(
                rows, groups.crops, groups.measures, groups.windows, strict=True
            )
        ]
        return Views(rows[:, -1].tolist(), contents, _Reader(self))

    def name(self, sets: Sequence[Sequence[CropView]]) -> tuple[tuple[str, ...], Singles, Singles]:
        if self._network is None:
            assert self.reader is not None
            return self.reader([[view.row for view in views] for views in sets])
        views = stacked(sets, self.eyes)
        with torch.inference_mode():
            logits = mean_of_views(self._network, views, len(self.eyes.categories))
        categories, colors = (logit.softmax(dim=1).cpu().numpy() for logit in logits)
        return self.eyes.categories, categories, colors


class _Reader:
    most, margin, least_real = MOST_VIEWS, 0.0, 0.0

    def __init__(self, perceiver: CropPerceiver) -> None:
        self._perceiver = perceiver

    def __call__(
        self, sets: Sequence[Sequence[CropView]]
    ) -> tuple[tuple[str, ...], Singles, Singles]:
        return self._perceiver.name(sets)


def _picture_of(rgb: Any, window: Floats, crop: Singles) -> Singles:
    """(6, side, side): red, green and blue from 0 to 1; the object's mask; depth from its middle,
    from -1 to 1; and how far each surface faces up."""
    side = len(crop)
    rows = [sampled(window[2], window[3], number, side) for number in range(side)]
    columns = [sampled(window[0], window[1], number, side) for number in range(side)]
    colors = rgb.take(rows, axis=0, mode="clip").take(columns, axis=1, mode="clip") / 255
    channels = np.concatenate([colors, crop[..., :1] > 0, crop[..., 1:3]], axis=2, dtype=np.float32)
    return np.ascontiguousarray(channels.transpose(2, 0, 1))


class StackedViews(NamedTuple):
    """Some objects' best views. All but `given` have a row for each view."""

    given: Tensor
    """(objects, MOST_VIEWS): which views each object has."""
    states: Tensor
    """What the perceiver's own namer makes of it, before its last layer."""
    pictures: Tensor
    sizes: Tensor
    """Of what shows: the log of its width, height and depth, and its height off the floor."""


def stacked(sets: Sequence[Sequence[CropView]], eyes: Eyes) -> StackedViews:
    design, views = eyes.design, [view for own in sets for view in own]

    def tensor(arrays: list[Singles], *shape: int) -> Tensor:
        return (
            torch.from_numpy(np.array(arrays, np.float32)).view(len(views), *shape).to(eyes.device)
        )

    given = np.arange(MOST_VIEWS) < np.array([len(own) for own in sets]).reshape(-1, 1)
    crops = tensor([view.crop for view in views], design.side, design.side, design.channels)
    measures = tensor([view.measures for view in views], design.measures)
    with torch.no_grad():
        states = eyes.namer.state_of(crops, measures)
    return StackedViews(
        given=torch.from_numpy(given).to(eyes.device),
        states=states,
        pictures=tensor([view.picture for view in views], 6, design.side, design.side),
        sizes=torch.cat([measures[:, :3] - 1, (measures[:, 6:7] + 1) / 2], dim=1),
    )


def mean_of_views(
    network: nn.Module, views: StackedViews, categories: int
) -> tuple[Tensor, Tensor]:
    """A user's network names each view, and an object's logits are the mean of its views'."""
    reply, given, count = (
        network(views.pictures.float(), views.sizes),
        views.given,
        len(views.sizes),
    )
    wanted = [(count, categories), (count, len(COLORS))]
    if (
        not isinstance(reply, tuple | list)
        or [getattr(part, "shape", None) for part in reply] != wanted
    ):
        raise InputError(
            f"{type(network).__name__} must return two tensors: the logits of the categories, "
            f"of the shape {wanted[0]}, and those of the colours, of the shape {wanted[1]}."
        )
    owners, counts = given.nonzero()[:, 0], given.sum(dim=1, keepdim=True)
    category, color = (
        logits.new_zeros(len(given), logits.shape[1]).index_add(0, owners, logits) / counts
        for logits in reply
    )
    return category, color
