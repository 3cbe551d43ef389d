"""What the frozen CNN makes of a frame and a phrase: one vector, from which all else is learned.

The paper keeps only the scene's vector. With `attention`, the cells that are segmented as the
phrase also say where that thing is, and what it is like.
"""

from __future__ import annotations

from collections.abc import Sequence
from copy import deepcopy

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from mteqa.dsl.lexicon import canonical
from mteqa.files.tensors import Tensors
from mteqa.modules.learned.dead_reckoning import digest
from mteqa.modules.learned.networks import Seen
from mteqa.modules.learned.words import phrase_vector, phrase_vectors
from mteqa.modules.paper.vision import GRID, SCENE, SIZE, Vision, rightward
from mteqa.worlds.body import Body
from mteqa.worlds.house.catalog import likeness
from mteqa.worlds.house.colors import COLORS
from mteqa.worlds.rendering.mesh import FIRST_OBJECT
from mteqa.worlds.simulator import Sensors

_WIDTHS = {
    "scene": SCENE,
    "maps": 3 * 32,  # where the phrase is, the depth, and where other rooms are; each 4 x 8
    # Logs of its peak, share of the frame and IoU; its peak; its share of this room; its middle
    # and its spread, across and down; its log depth; and the chance that it is in another room.
    "sight": 11,
    "color": len(COLORS),
    "color_ahead": len(COLORS),  # of what might be it, near the middle column
    "excess": 1,
    "area": 1,
    "center": 2,
    "usual": 2,
}
WIDTH = sum(_WIDTHS.values())
PARTS = {
    name: slice(start, start + width)
    for (name, width), start in zip(
        _WIDTHS.items(), np.cumsum([0, *_WIDTHS.values()]).tolist(), strict=False
    )
}
_AT_ONCE, _KEPT = 24, 40_000
_BLACK = np.zeros((SIZE, SIZE, 3), np.uint8)
_HOPELESS = 6.0
"""In logits."""


class Percepts:
    """The navigator, the controller and the query all read the same frames, so recent percepts
    are kept. That is a function's cache, and no episode's state."""

    costly = True

    def __init__(self, vision: Vision, blank: bool = False) -> None:
        """If `blank`, it declares no sensor at all, and takes every frame to be black."""
        self._vision = _fused(vision)
        self.sensors = Sensors(frozenset(() if blank else ("rgb",)), SIZE, SIZE)
        self._classes: dict[tuple[str, str], int] = {}
        self._recent: dict[tuple[int, str, int], NDArray[np.float32]] = {}
        self._older: dict[tuple[int, str, int], NDArray[np.float32]] = {}
        device = vision.usual.device
        line = torch.linspace(-1, 1, GRID, device=device)
        self._across, self._down = line.repeat(GRID), line.repeat_interleave(GRID)
        self._rightward = rightward(Body().fov).to(device)
        self._middle = (self._across.abs() < 0.5) & (self._down > -0.5) & (self._down < 0.7)

    def encode(self, seen: Sequence[Seen], op: str, phrases: Sequence[str]) -> Tensors:
        if len(self._recent) > _KEPT:
            self._older, self._recent = self._recent, {}
        keys = [(digest(s), op, self._class(op, p)) for s, p in zip(seen, phrases, strict=True)]
        fresh = {}
        for key, each in zip(keys, seen, strict=True):
            if key in self._older:
                self._recent[key] = self._older[key]
            elif key not in self._recent:
                fresh[key] = each.get("rgb", _BLACK)
        wanted = list(fresh)
        for start in range(0, len(wanted), _AT_ONCE):
            part = wanted[start : start + _AT_ONCE]
            frames = torch.from_numpy(np.stack([fresh[key] for key in part]))
            percepts = self._perceive(frames, op == "nav_room", [key[2] for key in part])
            self._recent.update(zip(part, percepts.cpu().numpy(), strict=True))
        return {"percept": torch.from_numpy(np.stack([self._recent[key] for key in keys]))}

    def _class(self, op: str, phrase: str) -> int:
        """The class of that name, or of the thing that it is like, or with the nearest vector."""
        if (op, phrase) not in self._classes:
            names = self._vision.rooms if op == "nav_room" else self._vision.categories
            alike = torch.cosine_similarity(phrase_vectors(names), phrase_vector(phrase)[None])
            listed = (
                names.index(each) for each in (canonical(phrase), likeness(phrase)) if each in names
            )
            self._classes[op, phrase] = next(listed, int(alike.argmax()))
        return self._classes[op, phrase]

    @torch.no_grad()
    def _perceive(self, frames: Tensor, is_room: bool, classes: list[int]) -> Tensor:
        vision, device = self._vision, self._across.device
        scene, cells = vision(frames.to(device))
        if not vision.attention:
            return nn.functional.pad(scene, (0, WIDTH - SCENE))
        guess, wanted = vision.predict(cells), torch.tensor(classes, device=device)
        if is_room:
            heat = guess.room.transpose(1, 2).softmax(dim=1)[torch.arange(len(wanted)), wanted]
        else:
            heat = self._segmented_as(cells, wanted + FIRST_OBJECT)
        log_depth, elsewhere = guess.log_depth[..., 0], guess.elsewhere[..., 0].sigmoid()
        maps = torch.stack([heat, log_depth, elsewhere], dim=1).view(-1, 3, GRID, GRID)
        maps = nn.functional.avg_pool2d(maps, (4, 2)).flatten(2)
        maps[:, 0] = 2 * maps[:, 0].sqrt()

        depth, here = log_depth.exp(), 1 - elsewhere
        center = torch.stack([depth * self._rightward, -depth], dim=2) + guess.to_center
        grid = torch.stack([self._across, self._down, self._across**2, self._down**2], dim=1)
        focus = heat**2 + 1e-12
        focus = (focus / focus.sum(dim=1, keepdim=True))[:, None]
        beside = [guess.log_depth, elsewhere[..., None], guess.excess, center]
        pooled = (focus @ torch.cat(beside, dim=2))[:, 0]
        color = (focus @ guess.color)[:, 0].softmax(dim=1)
        ahead = (heat + 1e-12) * (-((self._across / 0.3) ** 2)).exp()
        ahead = ((ahead / ahead.sum(dim=1, keepdim=True))[:, None] @ guess.color)[:, 0]
        color = torch.cat([color, ahead.softmax(dim=1)], dim=1)
        moments = focus[:, 0] @ grid
        spread = (moments[:, 2:] - moments[:, :2] ** 2).clamp(min=1e-4).sqrt()
        total, inside = heat.sum(dim=1), heat[:, self._middle].sum(dim=1)
        shares = [heat.amax(dim=1), total / GRID**2, inside / (self._middle.sum() + total - inside)]
        amounts = (torch.stack(shares, dim=1) + 1e-4).log() / 3 + 1
        in_here = torch.stack([heat, guess.log_area[..., 0]], dim=1) @ here[..., None]
        in_here = in_here[..., 0] / (here.sum(dim=1, keepdim=True) + 1e-3)
        sight = [
            amounts,
            shares[0][:, None],
            in_here[:, :1],
            moments[:, :2],
            3 * spread,
            pooled[:, :2],
        ]
        usual = vision.usual[wanted * (not is_room)] * (not is_room)
        parts = [
            scene,
            maps.flatten(1),
            *sight,
            color,
            pooled[:, 2:3],
            in_here[:, 1:],
            pooled[:, 3:],
        ]
        return torch.cat([*parts, usual], dim=1)

    def _segmented_as(self, cells: Tensor, wanted: Tensor) -> Tensor:
        """Each cell's chance of showing its frame's class. Where a wall or the floor is far
        likelier, that is taken as 0, which saves scoring the cell for every other class."""
        segment = self._vision.segment
        rows = torch.arange(FIRST_OBJECT, device=wanted.device).expand(len(wanted), -1)
        rows = torch.cat([wanted[:, None], rows], dim=1)
        few = torch.baddbmm(segment.bias[rows, None], segment.weight[rows], cells.transpose(1, 2))
        open_ = few[:, 0] > few[:, 1:].amax(dim=1) - _HOPELESS
        heat = torch.zeros_like(few[:, 0])
        heat[open_] = (few[:, 0][open_] - segment(cells[open_]).logsumexp(dim=1)).exp()
        return heat


def _fused(vision: Vision) -> Vision:
    """A copy for use, with each normalisation folded into its convolution."""
    copy = deepcopy(vision).eval().requires_grad_(False)
    for block in list(copy.modules()):
        if isinstance(block, nn.Sequential) and isinstance(block[0], nn.Conv2d):
            assert isinstance(block[1], nn.BatchNorm2d)
            block[0], block[1] = fuse_conv_bn_eval(block[0], block[1]), nn.Identity()
    return copy
