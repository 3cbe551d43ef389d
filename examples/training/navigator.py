"""A navigator of one's own, trained by navigator.yaml beside it.

mteqa train examples/training/navigator.yaml --out runs/navigator
mteqa eval standard --agent oracle --limit 300 --use 0.navigate=runs/navigator:trust=true
"""

import torch
from torch import nn


class Navigator(nn.Module):
    sensors = ("depth", "collision")
    resolution = 16

    def __init__(self, width=64):
        super().__init__()
        self.see = nn.Sequential(
            nn.Conv2d(1, 16, 4, stride=2, padding=1),
            nn.ReLU(),
            nn.Conv2d(16, 16, 3, stride=2, padding=1),
            nn.ReLU(),
            nn.Flatten(),
            nn.Linear(16 * 4 * 4, width),
            nn.ReLU(),
        )
        self.action = nn.Embedding(4, 8)
        self.remember = nn.GRU(width + 8 + 1, width, batch_first=True)
        self.act = nn.Linear(width, 3)

    def forward(self, inputs, state):
        """Inputs are (batch, time, ...). It returns logits of forward, left and right."""
        depth = inputs["depth"]
        seen = self.see(depth.flatten(0, 1).clamp(0.1, 10).log()).unflatten(0, depth.shape[:2])
        joined = torch.cat([seen, self.action(inputs["last_action"]), inputs["collision"]], dim=2)
        hidden, state = self.remember(joined, None if state is None else state[None])
        return self.act(hidden), state[0]
