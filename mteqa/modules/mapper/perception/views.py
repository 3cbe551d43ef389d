"""The network that names an object from several views of it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from mteqa.modules.mapper.merging import Singles
from mteqa.worlds.house.colors import COLORS

MOST_VIEWS = 6
VIEW_FEATURES = 96
_WIDTH = 192


class ViewNamer(nn.Module):
    """It takes a weighted mean of what the views say, and corrects that by all that they show.

    A view is one row: the logits of its categories and of its colours, VIEW_FEATURES features, and
    the logit of its weight.
    """

    def __init__(self, categories: int) -> None:
        super().__init__()
        self.widths = [categories + 1, len(COLORS)]
        self.together = nn.Linear(2 * VIEW_FEATURES + 1, _WIDTH)
        self.correction = nn.Linear(_WIDTH, sum(self.widths) + 1)
        nn.init.zeros_(self.correction.weight)
        nn.init.zeros_(self.correction.bias)

    def forward(self, views: Tensor, given: Tensor) -> list[Tensor]:
        """`views` is (objects, MOST_VIEWS, row), and `given` is false where that is padding.
        Returns the logits of each object's categories and of its colours."""
        logits, features, weights = torch.split(views, [sum(self.widths), VIEW_FEATURES, 1], 2)
        absent = ~given[..., None]
        shares = weights.masked_fill(absent, -1e4).softmax(dim=1)
        pooled = (
            (shares * features).sum(dim=1),
            features.masked_fill(absent, -1e4).amax(dim=1),
            given.sum(dim=1, keepdim=True).log(),
        )
        correction = self.correction(self.together(torch.cat(pooled, dim=1)).relu())
        sharpness = 1 + correction[:, -1:].tanh()
        corrected: Tensor = sharpness * (shares * logits).sum(dim=1) + correction[:, :-1]
        return list(torch.split(corrected, self.widths, dim=1))


class Reader:
    """A ViewNamer as the map calls it.

    The map asks after every frame, about a few objects. That is too little work to be worth a
    call of torch, so this repeats `ViewNamer.forward` in NumPy, in a third of the time.
    """

    most, margin, least_real = MOST_VIEWS, 0.0, 0.0

    def __init__(self, namer: ViewNamer, names: tuple[str, ...]) -> None:
        self._names, self._logits = names, sum(namer.widths)
        self._together, self._correction = (
            (layer.weight.detach().cpu().numpy().T, layer.bias.detach().cpu().numpy())
            for layer in (namer.together, namer.correction)
        )

    def __call__(
        self, sets: Sequence[Sequence[Singles]]
    ) -> tuple[tuple[str, ...], Singles, Singles]:
        views = np.array([view for own in sets for view in own], np.float32)
        counts = np.array([len(own) for own in sets])
        starts = counts.cumsum() - counts
        merits = views[:, -1] - np.maximum.reduceat(views[:, -1], starts).repeat(counts)
        weights = np.exp(merits)[:, None]
        means = np.add.reduceat(weights * views, starts) / np.add.reduceat(weights, starts)
        pooled = (
            means[:, self._logits : -1],
            np.maximum.reduceat(views[:, self._logits : -1], starts),
            np.log(counts[:, None], dtype=np.float32),
        )
        hidden = np.concatenate(pooled, axis=1) @ self._together[0] + self._together[1]
        correction = np.maximum(hidden, 0) @ self._correction[0] + self._correction[1]
        logits = (1 + np.tanh(correction[:, -1:])) * means[:, : self._logits] + correction[:, :-1]
        kinds = len(self._names)
        return self._names, _softmax(logits[:, :kinds]), _softmax(logits[:, kinds + 1 :])


def _softmax(logits: Singles) -> Singles:
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    chances: Singles = powers / powers.sum(axis=1, keepdims=True)
    return chances
