"""The query: it reruns a controller over a leg, and reads attributes from detached features."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from mteqa.files.tensors import Tensors
from mteqa.modules.paper.percepts import PARTS, WIDTH
from mteqa.modules.paper.vision import EXCESS, LOG_AREA
from mteqa.modules.paper.walkers import Walker
from mteqa.worlds.colors import COLORS

_EVIDENCE = slice(PARTS["sight"].start, PARTS["center"].start)
_EVIDENCE_WIDTH = _EVIDENCE.stop - _EVIDENCE.start
_COLOR, _SIZE, _POSITION = range(3)
EXTRA_FEATURES = len(COLORS) + 3


def last_of(values: Tensor, valid: Tensor) -> Tensor:
    return values[torch.arange(len(values), device=values.device), valid.sum(dim=1) - 1]


class Glance(nn.Module):
    """In place of a controller: each frame's CNN features alone."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.project = nn.Sequential(nn.Dropout(0.1), nn.Linear(WIDTH, hidden), nn.Tanh())

    def forward(self, inputs: Tensors, state: None) -> tuple[Tensor, None]:
        return self.project(inputs["percept"]), None


class Heads(nn.Module):
    """For objects, or for rooms. With `pooling`, every frame of the leg is weighed as evidence;
    without it, only the selected frame counts, or a room's panorama."""

    def __init__(self, walker: Walker | Glance, hidden: int, pooling: bool, is_room: bool) -> None:
        super().__init__()
        self.walker, self.pooling, self.is_room = walker, pooling, is_room
        self.weigh = nn.Sequential(nn.Linear(_EVIDENCE_WIDTH + 2, 32), nn.ReLU(), nn.Linear(32, 3))
        self.read = nn.Sequential(
            nn.Linear(hidden + 3 * _EVIDENCE_WIDTH + 3 + 2, 96),
            nn.ReLU(),
            nn.Linear(96, len(COLORS) + 4),
        )

    def forward(self, inputs: Tensors) -> Tensors:
        percept, valid, panorama = inputs["percept"], inputs["valid"], inputs["panorama"]
        hidden = last_of(self.walker(inputs, None)[0], valid)
        evidence, usual = percept[..., _EVIDENCE], percept[:, 0, PARTS["usual"]]
        counted = valid
        if not self.pooling:
            counted = panorama | (valid.cumsum(dim=1) == valid.sum(dim=1, keepdim=True)) & valid
        away = inputs["track"][..., :2].norm(dim=2, keepdim=True).log1p()
        scores = 3 * self.weigh(torch.cat([evidence, panorama[..., None], away], dim=2))
        scores = scores.masked_fill(~counted[..., None], -torch.inf).transpose(1, 2)
        weights = scores.softmax(dim=2)

        def pooled(head: int, values: Tensor) -> Tensor:
            return torch.bmm(weights[:, head, None], values)[:, 0]

        summary = [(weights @ evidence).flatten(1), scores.logsumexp(dim=2) / 5, usual / 3]
        read = self.read(torch.cat([hidden.detach(), *summary], dim=1))
        color = read[:, 4:] + (pooled(_COLOR, percept[..., PARTS["color"]]) + 0.02).log()
        measured = pooled(_SIZE, percept[..., PARTS["area" if self.is_room else "excess"]])[:, 0]
        excess = measured * (1 + read[:, 0]) + read[:, 1] * 0.3
        size = LOG_AREA + excess if self.is_room else usual[:, 0] + EXCESS * excess
        extra = torch.stack(
            [excess / EXCESS if self.is_room else excess, read[:, 2], read[:, 3]], 1
        )
        return {
            "color": color,
            "size": size,
            "size_spread": read[:, 2] - 1.5,
            "position": pooled(_POSITION, _carried(percept[..., PARTS["center"]], inputs["track"])),
            "position_spread": 2 * read[:, 3],
            "side": usual[:, 1].exp(),
            "features": torch.cat([hidden, color.softmax(dim=1).detach(), extra.detach()], dim=1),
        }


def _carried(points: Tensor, track: Tensor) -> Tensor:
    """Points in the frame of each moment, in the frame of the leg's last."""
    (u, v), (x, z, yaw) = points.unbind(2), track.unbind(2)
    sin, cos = yaw.deg2rad().sin(), yaw.deg2rad().cos()
    return torch.stack([x + u * cos + v * sin, z - u * sin + v * cos], dim=2)


class Query(nn.Module):
    def __init__(self, rooms: nn.Module, objects: nn.Module) -> None:
        super().__init__()
        self.rooms, self.objects = rooms, objects

    def forward(self, inputs: Tensors, state: None) -> Tensors:
        outputs: Tensors = (self.rooms if inputs["is_room"][0, 0] else self.objects)(inputs)
        return outputs
