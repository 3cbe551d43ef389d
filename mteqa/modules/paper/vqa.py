"""cVQA, the compositional comparator of two or three operands."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from mteqa.files.tensors import Tensors
from mteqa.modules.learned.answering import COLOR, DISTANCE, KINDS, READING_WIDTH
from mteqa.modules.paper.reading import EXTRA_FEATURES
from mteqa.worlds.house.colors import COLORS

_HIDDEN, _RECALLED = 64, 8
_COLORS = slice(len(COLORS))


class _Comparison(nn.Module):
    def __init__(self, feature_width: int, kind: int) -> None:
        super().__init__()
        self.kind = kind
        # Given the controller's state whole, it learns the training questions by heart.
        self.recall = nn.Sequential(
            nn.Dropout(0.7), nn.Linear(feature_width - EXTRA_FEATURES, _RECALLED, bias=False)
        )
        self.features = nn.Linear(_RECALLED + EXTRA_FEATURES, _HIDDEN, bias=False)
        self.reading = nn.Linear(READING_WIDTH + 1, _HIDDEN)
        joined = (2 if kind == DISTANCE else 3) * _HIDDEN
        self.decide = nn.Sequential(nn.Linear(joined, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, 1))
        self.agree = nn.Parameter(torch.tensor([1.0, 2.0])) if kind == COLOR else None

    def forward(self, inputs: Tensors) -> Tensor:
        reading = torch.cat([inputs["readings"], inputs["known"][..., None]], dim=2)
        state, summary = inputs["features"].tensor_split([-EXTRA_FEATURES], dim=2)
        features = self.features(torch.cat([self.recall(state), summary], dim=2))
        *anchor, a, b = (features + 3 * self.reading(reading)).relu().unbind(1)
        if anchor:
            a, b = a * anchor[0], b * anchor[0]
        one_way, other_way = (
            self.decide(torch.cat([x, y] if anchor else [x, y, x * y], dim=1))
            for x, y in ((a, b), (b, a))
        )
        # So swapping the operands keeps an equality, and reverses an order, exactly.
        if self.agree is None:
            return torch.sub(one_way, other_way)
        chances = torch.where(
            inputs["known"][..., None], summary[..., _COLORS], reading[..., _COLORS]
        )
        same = (chances.prod(dim=1).sum(dim=1, keepdim=True) + 1e-3).log()
        logits: Tensor = (one_way + other_way) / 4 + self.agree[0] * same + self.agree[1]
        return logits


class CompositionalVqa(nn.Module):
    """One small network for each operator."""

    def __init__(self, feature_width: int) -> None:
        super().__init__()
        self.feature_width = feature_width
        self.operators = nn.ModuleList(_Comparison(feature_width, kind) for kind in KINDS)

    def forward(self, inputs: Tensors) -> Tensor:
        logits: Tensor = self.operators[int(inputs["kind"][0])](inputs)
        return logits
