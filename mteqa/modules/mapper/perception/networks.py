"""The perceiver's networks: one groups the patches of a frame, and one names each group.

They are trained here, and run here on a GPU. A change to a forward pass goes in array_eyes.py too.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, relu

from mteqa.modules.mapper.merging import Ints, Singles
from mteqa.modules.mapper.perception.array_eyes import ArrayEyes
from mteqa.modules.mapper.perception.designs import COLOR, SHAPE, Design
from mteqa.modules.mapper.perception.graph import BORDER_FEATURES
from mteqa.modules.mapper.perception.outputs import Grouping, Naming, Networks, naming_widths
from mteqa.modules.mapper.perception.view_reader import Reader
from mteqa.modules.mapper.perception.views import ViewNamer

_BORDER = 32


class Grouper(nn.Module):
    """A graph network, in which patches and their borders update each other in turn."""

    def __init__(self, design: Design, categories: int) -> None:
        super().__init__()
        width, self.rounds = design.patch_width, design.rounds
        self.patch = nn.Linear(design.patch_features, width)
        self.border = nn.Linear(BORDER_FEATURES, _BORDER)
        steps = range(self.rounds + 1)
        self.ends = nn.ModuleList(nn.Linear(width, 2 * _BORDER, False) for _ in steps)
        self.along = nn.ModuleList(nn.Linear(_BORDER, _BORDER) for _ in steps)
        self.gather = nn.ModuleList(nn.Linear(2 * _BORDER + width, width) for _ in steps[1:])
        self.solid, self.links = nn.Linear(width, 1), nn.Linear(_BORDER, 2)
        if design is SHAPE:
            # Only training uses this, so that a patch's features tell the namer of its context.
            self.category = nn.Linear(width, categories + 1)

    def inner_weights(self) -> list[Any]:
        inner = self.patch, self.border, *self.ends, *self.along, *self.gather
        return [each.weight for each in inner]

    def forward(self, patches: Tensor, pairs: Tensor, borders: Tensor) -> Grouping[Tensor]:
        # Each patch has two rows: for the borders where it is the larger, and the smaller.
        first, second = 2 * pairs[:, 0], 2 * pairs[:, 1] + 1
        counts = torch.bincount(torch.cat([first, second]), minlength=2 * len(patches))
        share = (counts + 1.0).pow(-0.75)[:, None]
        nodes = relu(self.patch(patches[:, : self.patch.in_features]))
        edges = relu(self.border(borders))
        for number in range(self.rounds + 1):
            ends = self.ends[number](nodes).view(-1, _BORDER)
            update = self.along[number](edges).add_(ends.index_select(0, first))
            update = update.add_(ends.index_select(0, second)).relu_()
            edges = edges + update
            if number < self.rounds:
                heard = torch.zeros_like(ends)
                for end in first, second:
                    heard.scatter_add_(0, end[:, None].expand_as(update), update)
                heard = torch.cat([(heard * share).view(len(nodes), -1), nodes], dim=1)
                nodes = nodes + self.gather[number](heard).relu_()
        return Grouping(self.solid(nodes)[:, 0], self.links(edges), nodes)


class Namer(nn.Module):
    """A small CNN on a group's crop, then an MLP that also takes its measures."""

    def __init__(self, design: Design, categories: int, rooms: int) -> None:
        super().__init__()
        width, is_deep = design.width, design is SHAPE
        self.fine, self.coarse = nn.Conv2d(design.channels, 32, 3, 2, 1), nn.Conv2d(32, 48, 3, 2, 1)
        self.deeper = nn.ModuleList(
            [nn.Conv2d(48, 48, 3, 1, 1), nn.Conv2d(48, 96, 3, 2, 1)] if is_deep else []
        )
        cells = 96 * (design.side // 8) ** 2 if is_deep else 48 * (design.side // 4) ** 2
        self.seen, self.measured = nn.Linear(cells, width), nn.Linear(design.measures, width)
        self.up = nn.ModuleList(nn.Linear(width, width) for _ in range(3))
        self.down = nn.ModuleList(nn.Linear(width, width) for _ in range(3))
        self.widths = naming_widths(design, categories)
        self.heads = nn.Linear(width, sum(self.widths))
        self.room = nn.Sequential(
            nn.Linear(categories + 1 + design.patch_width + 1, 96), nn.ReLU(), nn.Linear(96, rooms)
        )
        self.views = ViewNamer(categories) if is_deep else None
        with torch.no_grad():
            self.heads.weight.mul_(0.1)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def inner_weights(self) -> list[Any]:
        inner = self.fine, self.coarse, self.seen, self.measured, *self.up, *self.down, *self.deeper
        return [each.weight for each in inner]

    def forward(self, crops: Tensor, measures: Tensor) -> Naming[Tensor]:
        return Naming(*torch.split(self.heads(self.state_of(crops, measures)), self.widths, dim=1))

    def state_of(self, crops: Tensor, measures: Tensor) -> Tensor:
        """What the last layer reads."""
        picture = self.coarse(self.fine(crops.permute(0, 3, 1, 2)).relu_()).relu_()
        if self.deeper:
            picture = self.deeper[1](picture + self.deeper[0](picture).relu_()).relu_()
        state = self.seen(picture.permute(0, 2, 3, 1).flatten(1)) + self.measured(measures)
        for up, down in zip(self.up, self.down, strict=True):
            state = state + down(up(layer_norm(state, state.shape[1:])).relu_())
        return layer_norm(state, state.shape[1:])


class Eyes(nn.Module):
    def __init__(
        self, categories: Sequence[str], rooms: Sequence[str], design: Design = COLOR
    ) -> None:
        super().__init__()
        self.categories, self.rooms = tuple(categories), tuple(rooms)
        self.design = design
        self.grouper = Grouper(design, len(categories))
        self.namer = Namer(design, len(categories), len(rooms))

    @property
    def device(self) -> torch.device:
        return self.namer.heads.weight.device

    def tensor(self, array: Any) -> Tensor:
        return torch.from_numpy(array).to(self.device)

    @torch.no_grad()
    def group(self, patches: Singles, pairs: Ints, borders: Singles) -> Grouping[Singles]:
        given = self.tensor(patches), self.tensor(pairs).long(), self.tensor(borders)
        return Grouping(*(each.cpu().numpy() for each in self.grouper(*given)))

    @torch.no_grad()
    def name(self, crops: Singles, measures: Singles) -> Naming[Singles]:
        naming = self.namer(self.tensor(crops), self.tensor(measures))
        return Naming(*(each.cpu().numpy() for each in naming))

    @torch.no_grad()
    def type_rooms(self, summaries: Singles) -> Singles:
        logits: Singles = self.namer.room(self.tensor(summaries)).cpu().numpy()
        return logits

    def view_reader(self) -> Reader | None:
        if self.namer.views is None:
            return None
        weights = self.namer.views.state_dict(prefix="namer.views.")
        return Reader({name: each.cpu().numpy() for name, each in weights.items()}, self.categories)


def in_torch(networks: Networks) -> Eyes:
    if isinstance(networks, Eyes):
        return networks
    assert isinstance(networks, ArrayEyes)
    with torch.random.fork_rng(devices=[]):
        eyes = Eyes(networks.categories, networks.rooms, networks.design)
    eyes.load_state_dict({name: torch.tensor(array) for name, array in networks.weights.items()})
    return eyes.eval()
