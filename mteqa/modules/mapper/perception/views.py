"""The network that names an object from several views of it. view_reader.py repeats it in NumPy."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from mteqa.modules.mapper.perception.outputs import VIEW_FEATURES
from mteqa.worlds.house.colors import COLORS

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
