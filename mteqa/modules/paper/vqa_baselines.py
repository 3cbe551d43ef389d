"""The VQA models that the paper compares cVQA with. Neither reads attributes: each takes the
question and the frames of all its targets, and answers in one piece."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from mteqa.files.tensors import Tensors
from mteqa.modules.learned import words
from mteqa.modules.learned.answering import KINDS
from mteqa.modules.paper.percepts import WIDTH
from mteqa.worlds.house.colors import COLORS

_HIDDEN = 64


class Frames(nn.Module):
    """A query that hands on its phrase and the last frames of its leg. Its readings say nothing."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self.count = count

    def forward(self, inputs: Tensors) -> Tensors:
        percept, valid = inputs["percept"], inputs["valid"]
        rows = torch.arange(len(valid), device=valid.device)[:, None]
        moments = valid.sum(dim=1, keepdim=True) - self.count + torch.arange(self.count).to(rows)
        frames = percept[rows, moments.clamp(min=0)] * (moments >= 0)[..., None]
        return {
            "color": percept.new_zeros(len(valid), len(COLORS)),
            "size": percept.new_zeros(len(valid)),
            "position": percept.new_zeros(len(valid), 2),
            "features": torch.cat([inputs["phrase"][:, 0], frames.flatten(1)], dim=1),
        }


class WholeQuestionVqa(nn.Module):
    """Attention VQA pools the frames by the question. seq-VQA runs an LSTM over them."""

    needs_features = True

    def __init__(self, frames: int, sequential: bool) -> None:
        super().__init__()
        self.feature_width = words.WIDTH + frames * WIDTH
        self.operator = nn.Embedding(len(KINDS), words.WIDTH)
        self.question = nn.LSTM(words.WIDTH, _HIDDEN, batch_first=True)
        self.frame = nn.Sequential(nn.Dropout(0.1), nn.Linear(WIDTH, _HIDDEN), nn.ReLU())
        self.walk = nn.LSTM(_HIDDEN, _HIDDEN, batch_first=True) if sequential else None
        self.attend = None if sequential else nn.Linear(_HIDDEN, _HIDDEN)
        self.decide = nn.Sequential(
            nn.Linear(3 * _HIDDEN, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, 1)
        )

    def forward(self, inputs: Tensors) -> Tensor:
        phrases = inputs["features"][..., : words.WIDTH]
        frames = inputs["features"][..., words.WIDTH :]
        tokens = torch.cat([phrases, self.operator(inputs["kind"])[:, None]], dim=1)
        question = self.question(tokens)[0][:, -1]
        frames = self.frame(frames.reshape(len(frames), -1, WIDTH))
        if self.walk is not None:
            seen = self.walk(frames)[0][:, -1]
        else:
            assert self.attend is not None
            weights = (frames @ self.attend(question)[..., None]).softmax(dim=1)
            seen = (weights * frames).sum(dim=1)
        logits: Tensor = self.decide(torch.cat([question, seen, question * seen], dim=1))
        return logits
