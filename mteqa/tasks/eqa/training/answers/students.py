"""The networks that learn to name: the perceiver's own last layers, or a user's network."""

from __future__ import annotations

from collections.abc import Sequence
from copy import deepcopy
from typing import NamedTuple

import numpy as np
import torch
from attrs import evolve
from torch import Tensor, nn

from mteqa.modules.mapper.perception.crop_views import StackedViews, mean_of_views
from mteqa.modules.mapper.perception.networks import Eyes
from mteqa.modules.mapper.priors import Priors

_NEW_WORD = -2.0
"""The bias with which a new word starts. Much lower, and no answer could pull it up."""


class Names(NamedTuple):
    """Logits, with a row for each object."""

    category: Tensor
    color: Tensor
    drift: Tensor | None = None
    """A loss that keeps something else as it was."""


class OwnNaming(nn.Module):
    """The outputs that give a view's category and colour, and the network that joins the views.
    The layers beneath them stay frozen, since they also give each object's box."""

    def __init__(self, eyes: Eyes, forgets: bool) -> None:
        super().__init__()
        namer, self._count = eyes.namer, len(eyes.categories)
        assert namer.views is not None
        ends = np.cumsum(namer.widths).tolist()
        self._rows = [*range(ends[1]), *range(ends[-2], ends[-1])]
        self.heads, self.views = (
            nn.Linear(namer.heads.in_features, len(self._rows)),
            deepcopy(namer.views),
        )
        self.heads.load_state_dict({k: v[self._rows] for k, v in namer.heads.state_dict().items()})
        self.before = deepcopy(self.heads).requires_grad_(False)
        if forgets:
            naming = [row for row in range(ends[1]) if row != self._count]
            with torch.no_grad():
                self.heads.weight[naming], self.heads.bias[naming] = 0.0, 0.0
                self.views.together.reset_parameters()
                self.views.correction.weight.zero_()
                self.views.correction.bias.zero_()

    def forward(self, views: StackedViews) -> Names:
        rows = self.heads(views.states)
        padded = rows.new_zeros(*views.given.shape, rows.shape[1])
        padded[views.given] = rows
        category, color = self.views(padded, views.given)
        drift = (self._objectness(rows) - self._objectness(self.before(views.states))).square()
        return Names(category[:, :-1], color, 0.05 * drift.mean())

    def _objectness(self, rows: Tensor) -> Tensor:
        """The logit of being an object at all, which no answer should change."""
        return rows[:, : self._count].logsumexp(dim=1) - rows[:, self._count]

    def write_into(self, eyes: Eyes) -> None:
        assert eyes.namer.views is not None
        eyes.namer.views.load_state_dict(self.views.state_dict())
        with torch.no_grad():
            eyes.namer.heads.weight[self._rows] = self.heads.weight
            eyes.namer.heads.bias[self._rows] = self.heads.bias


class UsersNaming(nn.Module):
    def __init__(self, network: nn.Module, categories: int) -> None:
        super().__init__()
        self.network, self._count = network, categories

    def forward(self, views: StackedViews) -> Names:
        return Names(*mean_of_views(self.network, views, self._count))


def with_words(eyes: Eyes, priors: Priors, words: Sequence[str]) -> tuple[Eyes, Priors]:
    """The same perceiver and priors, with further categories of which they know nothing yet."""
    count, categories = len(eyes.categories), (*eyes.categories, *words)
    wider = Eyes(categories, eyes.rooms, eyes.design).to(eyes.device)
    tensors = dict(eyes.state_dict())
    for name, own in wider.state_dict().items():
        # Wherever a tensor has a place for each category, those places come first.
        for axis in range(own.ndim):
            if own.shape[axis] != (old := tensors[name]).shape[axis]:
                shape = [
                    len(words) if index == axis else size for index, size in enumerate(old.shape)
                ]
                added = old.new_full(shape, _NEW_WORD if name == "namer.heads.bias" else 0.0)
                before, after = old.tensor_split([count], dim=axis)
                tensors[name] = torch.cat([before, added, after], dim=axis)
    wider.load_state_dict(tensors)
    presence = np.pad(priors.presence, ((0, 0), (0, len(words))), constant_values=0.1)
    log_sizes = np.pad(priors.log_sizes, ((0, len(words)), (0, 0)), mode="median")
    return wider.eval(), evolve(
        priors, categories=categories, presence=presence, log_sizes=log_sizes
    )
