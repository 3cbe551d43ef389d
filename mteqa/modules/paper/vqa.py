"""cVQA, the compositional comparator of two or three operands."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from mteqa.files.tensors import Tensors
from mteqa.modules.learned.answering import COLOR, DISTANCE, KINDS, READING_WIDTH

_HIDDEN = 64


class _Comparison(nn.Module):
    def __init__(self, feature_width: int, kind: int) -> None:
        super().__init__()
        self.kind = kind
        self.features = nn.Sequential(
            nn.Dropout(0.1), nn.Linear(feature_width, _HIDDEN, bias=False)
        )
        self.reading = nn.Linear(READING_WIDTH + 1, _HIDDEN)
        joined = (2 if kind == DISTANCE else 3) * _HIDDEN
        self.decide = nn.Sequential(nn.Linear(joined, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, 1))

    def forward(self, inputs: Tensors) -> Tensor:
        reading = torch.cat([inputs["readings"], inputs["known"][..., None]], dim=2)
        *anchor, a, b = (
            (self.features(inputs["features"]) + 3 * self.reading(reading)).relu().unbind(1)
        )
        if anchor:
            a, b = a * anchor[0], b * anchor[0]
        one_way, other_way = (
            self.decide(torch.cat([x, y] if anchor else [x, y, x * y], dim=1))
            for x, y in ((a, b), (b, a))
        )
        # So swapping the operands keeps an equality, and reverses an order, exactly.
        logits: Tensor = one_way + other_way if self.kind == COLOR else one_way - other_way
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
