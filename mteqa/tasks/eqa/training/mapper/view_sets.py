"""Sets of views of one object, from which the perceiver learns to name it from them together."""

from __future__ import annotations

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from mteqa.files.tensors import Tensors
from mteqa.modules.mapper.perception.outputs import MOST_VIEWS, Naming, as_views
from mteqa.modules.mapper.perception.views import ViewNamer
from mteqa.tasks.eqa.training.slots.frames import NO_LABEL
from mteqa.training.loop import Losses

_NEW_SET = 0.25
"""The chance that a view starts a new set, although its object's last one has room."""


def in_sets(instances: Tensor) -> tuple[Tensor, Tensor]:
    """Deals views into sets of one instance each. Returns a random order in which each set's views
    lie together, and the set of each view. A view of no object is a set by itself."""
    shuffled = torch.randperm(len(instances))
    by_instance = shuffled[instances[shuffled].argsort(stable=True)]
    own = instances[by_instance]
    starts = (own != own.roll(1)) | (own == NO_LABEL) | (torch.rand(len(own)) < _NEW_SET)
    starts |= torch.arange(len(own)) % MOST_VIEWS == 0
    sets = torch.empty_like(instances, dtype=torch.int64)
    sets[by_instance] = torch.randperm(len(own))[starts.cumsum(0) - 1]
    return sets.argsort(stable=True), sets


def view_losses(namer: ViewNamer, naming: Naming[Tensor], batch: Tensors) -> Losses:
    _, counts = torch.unique_consecutive(batch["set"], return_counts=True)
    firsts, places = counts.cumsum(0) - counts, torch.arange(MOST_VIEWS, device=counts.device)
    rows = (firsts[:, None] + places).clamp(max=len(batch["set"]) - 1)
    views = as_views(naming, torch).index_select(0, rows.flatten()).view(*rows.shape, -1)
    category, color = namer(views, places < counts[:, None])
    kinds = batch["category"][firsts]
    return {
        "category_together": 0.5 * cross_entropy(category, kinds, label_smoothing=0.02),
        "color_together": 0.15 * cross_entropy(color, batch["color"][firsts]),
        "right_together": (category.argmax(dim=1) == kinds)[counts > 2].sum()
        / (counts > 2).sum().clamp(min=1),
    }
