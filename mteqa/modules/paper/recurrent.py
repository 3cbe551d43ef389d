"""The LSTM of a navigator or a controller, over the image, the phrase and the previous action."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from mteqa.files.tensors import Tensors
from mteqa.modules.learned import words
from mteqa.modules.paper.percepts import PARTS
from mteqa.modules.paper.vision import SCENE
from mteqa.worlds.body import ACTIONS

_FUSED, _FOCUS, _ACTION = 64, 96, 16
_OWN_WIDTH = PARTS["color"].start - SCENE


class Walker(nn.Module):
    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.image = nn.Sequential(nn.Dropout(0.1), nn.Linear(SCENE, _FUSED), nn.ReLU())
        self.phrase = nn.Sequential(nn.Linear(words.WIDTH, _FUSED), nn.Sigmoid())
        self.focus = nn.Sequential(nn.Linear(_OWN_WIDTH + 2, _FOCUS), nn.ReLU())
        self.action = nn.Embedding(len(ACTIONS) + 1, _ACTION)
        self.lstm = nn.LSTM(_FUSED + _FOCUS + _ACTION, hidden, batch_first=True)

    def forward(self, inputs: Tensors, state: Tensor | None) -> tuple[Tensor, Tensor]:
        """The hidden state at each moment, and (batch, 2, hidden) to go on from."""
        percept = inputs["percept"]
        fused = self.image(percept[..., :SCENE]) * self.phrase(inputs["phrase"][:, :1])
        own = [percept[..., SCENE : PARTS["color"].start], percept[..., PARTS["usual"]] / 3]
        joined = torch.cat(
            [fused, self.focus(torch.cat(own, 2)), self.action(inputs["last_action"])], 2
        )
        before = (
            None if state is None else tuple(each[None].contiguous() for each in state.unbind(1))
        )
        hidden, after = self.lstm(joined, before)
        return hidden, torch.stack([each[0] for each in after], dim=1)


class Head(nn.Module):
    """A classifier on a walker: of actions for a navigator, and of SELECT for a controller."""

    def __init__(
        self, walker: Walker, outputs: int, reflexes: bool = False, caution: float = 0
    ) -> None:
        super().__init__()
        self.walker, self.reflexes, self.caution = walker, reflexes, caution
        self.classify = nn.Linear(walker.lstm.hidden_size, outputs)

    def forward(self, inputs: Tensors, state: Tensor | None) -> tuple[Tensor, Tensor]:
        hidden, after = self.walker(inputs, state)
        return self.classify(hidden), after
