"""The query: it reruns a controller over a leg, and reads attributes from detached features."""

from __future__ import annotations

import math

import torch
from torch import Tensor, nn

from mteqa.files.tensors import Tensors
from mteqa.modules.learned import words
from mteqa.modules.paper.percepts import PARTS, WIDTH
from mteqa.modules.paper.recurrent import Walker
from mteqa.modules.paper.vision import EXCESS, GRID, LOG_AREA
from mteqa.worlds.body import Body
from mteqa.worlds.house.colors import COLORS

_EVIDENCE = slice(PARTS["sight"].start, PARTS["center"].start)
_EVIDENCE_WIDTH = _EVIDENCE.stop - _EVIDENCE.start
_SHARE, _DOWN, _LOG_DEPTH = (PARTS["sight"].start + at for at in (1, 6, 9))
_HIDDEN_GAIN = 0.2
"""At full strength, cVQA learns the training questions by heart from the hidden state."""
_MAP_ROWS = 4
_SLOPE = math.tan(math.radians(Body().fov) / 2) * (1 - 1 / GRID)
"""Of the ray through the lowest row of cells."""
_COLOR, _SIZE, _PLACE = range(3)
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
        self.weigh = _small(_EVIDENCE_WIDTH + 4, 48, 6)
        self.phrase = nn.Linear(words.WIDTH, 8)
        self.measure = _small(_EVIDENCE_WIDTH + 8 + 5, 48, 1)
        self.sweep = _Sweep() if is_room else None
        self.recall = nn.Sequential(nn.Dropout(0.2), nn.Linear(hidden, 16))
        self.read = _small(16 + 8 + 2 * _EVIDENCE_WIDTH + 7, 64, len(COLORS) + 4)

    def forward(self, inputs: Tensors) -> Tensors:
        percept, valid, panorama = inputs["percept"], inputs["valid"], inputs["panorama"]
        hidden = last_of(self.walker(inputs, None)[0], valid)
        evidence, usual = percept[..., _EVIDENCE], percept[..., PARTS["usual"]]
        phrase, counted = self.phrase(inputs["phrase"]) / 3, valid
        if not self.pooling:
            counted = panorama | (valid.cumsum(dim=1) == valid.sum(dim=1, keepdim=True)) & valid
        away = inputs["track"][..., :2].norm(dim=2, keepdim=True).log1p()
        scores = 3 * self.weigh(torch.cat([evidence, usual / 3, panorama[..., None], away], dim=2))
        firmness, ahead = scores[..., 3:5] / 3, scores[..., 5:].sigmoid()
        scores = scores[..., :3].masked_fill(~counted[..., None], -torch.inf).transpose(1, 2)
        weights = scores.softmax(dim=2)
        position, stretch, doubt = _triangulated(
            percept, inputs["track"], weights[:, _PLACE], firmness
        )

        # An object that is farther off than one frame suggests is bigger too, by the cube.
        apparent = 3 * percept[..., _SHARE, None] + 2 * (percept[..., _LOG_DEPTH, None] + stretch)
        cues = [3 * stretch, apparent - 2 * usual[..., :1] / 3, usual / 3, doubt.expand_as(stretch)]
        amounts = percept[..., PARTS["area" if self.is_room else "excess"]]
        amounts = amounts + self.measure(torch.cat([evidence, phrase, *cues], dim=2))
        measured = torch.bmm(weights[:, _SIZE, None], amounts)[:, 0]
        if self.sweep is not None:
            measured = (measured + self.sweep(percept, panorama, valid)) / 2
        seen = [(weights[:, :_PLACE] @ evidence).flatten(1), scores.logsumexp(dim=2) / 5, measured]
        given = [self.recall(hidden.detach()), phrase[:, 0], usual[:, 0] / 3, doubt[:, 0]]
        read = self.read(torch.cat([*given, *seen], dim=1))

        colors = percept[..., PARTS["color"]].lerp(percept[..., PARTS["color_ahead"]], ahead)
        colors = torch.bmm(weights[:, _COLOR, None], colors)[:, 0]
        color = read[:, 4:] + (colors + 0.02).log()
        excess = measured[:, 0] * (1 + read[:, 0]) + read[:, 1] * 0.3
        extra = [excess / EXCESS if self.is_room else excess, read[:, 2], read[:, 3]]
        summary = torch.cat([color.softmax(dim=1), torch.stack(extra, dim=1)], dim=1)
        return {
            "color": color,
            "size": LOG_AREA + excess if self.is_room else usual[:, 0, 0] + EXCESS * excess,
            "size_spread": read[:, 2] - 1.5,
            "position": position,
            "position_spread": 2 * read[:, 3],
            "side": usual[:, 0, 1].exp(),
            "features": torch.cat([_HIDDEN_GAIN * hidden, summary.detach()], dim=1),
        }


class _Sweep(nn.Module):
    """A room's log area, less LOG_AREA: the sum of the wedges of floor that a panorama shows."""

    def __init__(self) -> None:
        super().__init__()
        self.correct = _small(_MAP_ROWS * 2 + 2, 32, 1)

    def forward(self, percept: Tensor, panorama: Tensor, valid: Tensor) -> Tensor:
        # (legs, time, columns, the rows of depth and then those of being in another room)
        maps = torch.unflatten(percept[..., PARTS["maps"]], 2, (3 * _MAP_ROWS, -1))
        columns = maps[:, :, _MAP_ROWS:].transpose(2, 3)
        across = torch.linspace(-1, 1, columns.shape[2]).abs().to(columns)[:, None]
        beside = [across, percept[..., None, PARTS["area"]]]
        given = torch.cat([columns, *(each.expand_as(columns[..., :1]) for each in beside)], dim=3)
        wedges = (2 * columns[..., 1:2] + self.correct(given)).exp().mean(dim=(2, 3))
        counted = torch.where(panorama.any(dim=1, keepdim=True), panorama, valid)
        area = math.pi * (wedges * counted).sum(dim=1) / counted.sum(dim=1)
        excess: Tensor = area.log()[:, None] - LOG_AREA
        return excess


def _small(inputs: int, hidden: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, hidden), nn.SiLU(), nn.Linear(hidden, outputs))


def _triangulated(
    percept: Tensor, track: Tensor, weights: Tensor, firmness: Tensor
) -> tuple[Tensor, Tensor, Tensor]:
    """The point that best fits each frame's sighting, which is surer across its ray than along it.

    Returns its (x, z) in the last frame; for each frame, the log of its distance over the one
    that the frame suggested; and how loosely the sightings fix it.
    """
    (u, v), (x, z, yaw) = percept[..., PARTS["center"]].unbind(2), track.unbind(2)
    sin, cos = yaw.deg2rad().sin(), yaw.deg2rad().cos()
    drop = percept[..., _DOWN] * _SLOPE * percept[..., _LOG_DEPTH].exp()
    eyes = torch.stack([x, z, torch.zeros_like(x)], dim=2)
    rays = torch.stack([u * cos + v * sin, v * cos - u * sin, drop], dim=2)
    lengths = rays.norm(dim=2, keepdim=True).clamp(min=0.1)
    along = (rays / lengths)[..., None] * (rays / lengths)[..., None, :]
    firm = weights[..., None] * firmness.clamp(-5, 5).exp() / lengths**2
    unit = torch.eye(3, device=rays.device)
    precision = 20 * firm[..., :1, None] * (unit - along) + firm[..., 1:, None] * along
    total = precision.sum(dim=1) + 1e-4 * unit
    point = torch.linalg.solve(total, (precision @ (eyes + rays)[..., None]).sum(dim=1))[..., 0]
    stretch = ((point[:, None] - eyes).norm(dim=2, keepdim=True).clamp(min=0.1) / lengths).log()
    return (
        point[:, :2],
        stretch.clamp(-1, 1),
        -total.logdet()[:, None, None].detach().nan_to_num() / 6,
    )


class Query(nn.Module):
    def __init__(self, rooms: nn.Module, objects: nn.Module) -> None:
        super().__init__()
        self.rooms, self.objects = rooms, objects

    def forward(self, inputs: Tensors, state: None) -> Tensors:
        outputs: Tensors = (self.rooms if inputs["is_room"][0, 0] else self.objects)(inputs)
        return outputs
