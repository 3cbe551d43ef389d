"""Pretraining the CNN: reconstruction, segmentation and depth, and attributes if it attends."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random

import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d, binary_cross_entropy_with_logits, cross_entropy

from mteqa.files.tensors import Tensors
from mteqa.modules.paper.vision import GRID, SIZE, Vision
from mteqa.tasks.eqa.training.slots.frames import NO_LABEL, draw_frames
from mteqa.tasks.eqa.training.training_data import TrainingData
from mteqa.training.loop import Losses

UPDATES_A_ROUND, BATCH = 100, 48
_FRAMES_A_HOUSE = 100
_CELLS = 72
"""Of each frame's cells, so many are drawn by weight to be learned from."""


def pretraining_round(vision: Vision, data: TrainingData, rng: Random) -> Iterator[Losses]:
    """Every frame is fresh, and is seen once."""
    names = rng.choices(data.house_names, k=UPDATES_A_ROUND * BATCH // _FRAMES_A_HOUSE)
    houses = map(data.house, names)
    drawn = [draw_frames(house, data.simulator, vision, _FRAMES_A_HOUSE, rng) for house in houses]
    pool = {name: torch.cat([each[name] for each in drawn]) for name in drawn[0]}
    device = vision.usual.device
    for rows in torch.split(torch.randperm(len(pool["frames"])), BATCH):
        yield losses_on(vision, {name: each[rows].to(device) for name, each in pool.items()})


def losses_on(vision: Vision, batch: Tensors) -> Losses:
    batch = dict(batch)
    frames, weight = batch.pop("frames"), batch.pop("weight")
    chosen = torch.multinomial(weight, _CELLS)
    rows = torch.arange(len(frames), device=frames.device)[:, None]
    small = avg_pool2d(frames.permute(0, 3, 1, 2).float(), SIZE // GRID) / 128 - 1
    batch["rgb"] = small.flatten(2).transpose(1, 2)
    truth = {name: each[rows, chosen].flatten(0, 1) for name, each in batch.items()}
    cells = vision(frames, chosen)[1].flatten(0, 1)
    guess = vision.predict(cells)
    losses = {
        "reconstruction": 0.3 * (guess.rgb - truth["rgb"]).abs().mean(),
        "segmentation": _classify(vision.segment(cells), truth["segment"]),
        "depth": 2 * _regress(guess.log_depth, truth["log_depth"]),
    }
    if vision.attention:
        known = truth["elsewhere"].isfinite()
        elsewhere = guess.elsewhere[known, 0], truth["elsewhere"][known]
        losses |= {
            "room": 0.5 * _classify(guess.room, truth["room"]),
            "elsewhere": 0.7 * binary_cross_entropy_with_logits(*elsewhere),
            "area": _regress(guess.log_area, truth["log_area"]),
            "color": 0.4 * _classify(guess.color, truth["color"]),
            "size": _regress(guess.excess, truth["excess"]),
            "center": _regress(guess.to_center, truth["to_center"]),
        }
    return losses


def _classify(logits: Tensor, labels: Tensor) -> Tensor:
    total = cross_entropy(logits, labels, ignore_index=NO_LABEL, reduction="sum")
    return total / (labels != NO_LABEL).sum().clamp(min=1)


def _regress(guess: Tensor, truth: Tensor) -> Tensor:
    """The mean absolute error, over the labels that are not NaN."""
    truth = truth.reshape(guess.shape)
    known = truth.isfinite()
    return ((guess - truth.nan_to_num()).abs() * known).sum() / known.sum().clamp(min=1)
