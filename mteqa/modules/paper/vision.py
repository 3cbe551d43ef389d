"""The CNN: from a frame to one vector for the scene, and predictions for each cell of a grid."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate, relu

from mteqa.worlds.house.colors import COLORS
from mteqa.worlds.rendering.mesh import FIRST_OBJECT

SIZE, GRID = 64, 16
SCENE = 160
_CELL = 64


class Cells(NamedTuple):
    """Predictions for cells, each (..., channels). Lengths are metres, in the camera's frame."""

    rgb: Tensor
    log_depth: Tensor
    room: Tensor
    """Logits of the type of room that the cell shows a part of."""
    elsewhere: Tensor
    """The logit that this is not the room that the camera is in."""
    log_area: Tensor
    """Of that room, less LOG_AREA."""
    color: Tensor
    excess: Tensor
    """The object's log volume less its category's usual one, in units of EXCESS."""
    to_center: Tensor
    """(x, z) from the surface that is seen to the middle of its object."""


LOG_AREA, EXCESS = 2.7, 0.3


def rightward(fov: float) -> Tensor:
    """For each cell's middle pixel, metres to the right for each metre of depth."""
    columns = (torch.arange(GRID) + 0.5) * (SIZE // GRID) + 0.5
    return ((columns / (SIZE / 2) - 1) * math.tan(math.radians(fov) / 2)).repeat(GRID)


def _block(inputs: int, outputs: int, stride: int = 1, kernel: int = 3) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Vision(nn.Module):
    usual: Tensor

    def __init__(self, categories: Sequence[str], rooms: Sequence[str], attention: bool) -> None:
        """Segmentation has a class for each id under FIRST_OBJECT, and then for each category."""
        super().__init__()
        self.categories, self.rooms, self.attention = list(categories), list(rooms), attention
        self.to_16 = nn.Sequential(_block(3, 24, 2, kernel=4), _block(24, 48, 2))
        self.to_8, self.at_8 = _block(48, 80, 2), _block(80, 80)
        self.to_4, self.at_4 = _block(80, 128, 2), _block(128, 128)
        self.scene = nn.Sequential(nn.Linear(128 * 16, SCENE), nn.LayerNorm(SCENE), nn.ReLU())
        self.context, self.up_8 = nn.Linear(SCENE, 80), nn.Conv2d(128, 80, 1)
        self.back_8, self.skip = _block(80, _CELL), nn.Linear(48, _CELL)
        # A level camera at a fixed height makes a cell's row say much about its depth.
        self.place_16 = nn.Parameter(torch.zeros(1, 48, GRID, GRID))
        self.mix = nn.Linear(_CELL, _CELL)
        self.widths = [3, 1, len(rooms), 1, 1, len(COLORS), 1, 2]
        self.heads = nn.Linear(_CELL, sum(self.widths))
        self.segment = nn.Linear(_CELL, FIRST_OBJECT + len(categories))
        # For each category, the mean log of its volume and of its footprint's side.
        self.register_buffer("usual", torch.zeros(len(categories), 2))
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def arguments(self) -> dict[str, object]:
        return {"categories": self.categories, "rooms": self.rooms, "attention": self.attention}

    def inner_weights(self) -> list[Any]:
        """The matrices and kernels, but for those that give the predictions."""
        layers = (each for each in self.modules() if isinstance(each, nn.Conv2d | nn.Linear))
        return [layer.weight for layer in layers if layer not in (self.heads, self.segment)]

    def forward(self, frames: Tensor, chosen: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """(N, SIZE, SIZE, 3) bytes to (N, SCENE), and the features of each cell, row by row, or
        of the (N, count) `chosen` ones."""
        at_16 = (
            self.to_16(frames.permute(0, 3, 1, 2).float().sub_(128).mul_(1 / 64)) + self.place_16
        )
        at_8 = self.to_8(at_16)
        at_8 = at_8 + self.at_8(at_8)
        at_4 = self.to_4(at_8)
        at_4 = at_4 + self.at_4(at_4)
        scene = self.scene(at_4.permute(0, 2, 3, 1).flatten(1))
        coarse = interpolate(
            self.up_8(at_4) + self.context(scene)[..., None, None], scale_factor=2.0
        )
        coarse = interpolate(self.back_8(relu(at_8 + coarse)), scale_factor=2.0)
        above, beside = (each.permute(0, 2, 3, 1).flatten(1, 2) for each in (coarse, at_16))
        if chosen is not None:
            rows = torch.arange(len(frames), device=frames.device)[:, None]
            above, beside = above[rows, chosen], beside[rows, chosen]
        cells = relu(above + self.skip(beside))
        return scene, cells + relu(self.mix(cells))

    def predict(self, cells: Tensor) -> Cells:
        return Cells(*torch.split(self.heads(cells), self.widths, dim=-1))
