"""The actioner, the planner and the QA evaluator. Each points at one of the slate's objects."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot

from mteqa.executor.calls import STOP
from mteqa.tasks.chores.modules.history import CORE, SLATE, Column
from mteqa.tasks.chores.modules.memory import SENSES, SIGHTS
from mteqa.tasks.chores.modules.words import BUCKETS
from mteqa.worlds.body import ACTIONS
from mteqa.worlds.simulators.things.kinds import VERBS

CHOICES = (*VERBS, STOP, *ACTIONS)
"""A planner chooses among the first of these: the verbs, and STOP."""
Batch = Mapping[str, Tensor]
_OBJECT, _WORDS, _TOLD, _POOLED = 48, 32, 12, 5
"""The last is how many of history's columns each pick out one object, whose features are read."""


def batch_of(rows: Sequence[Mapping[str, Any]], device: torch.device) -> Batch:
    return {k: torch.from_numpy(np.stack([row[k] for row in rows])).to(device) for k in rows[0]}


def _layers(*widths: int) -> nn.Sequential:
    layers = [layer for a, b in pairwise(widths) for layer in (nn.Linear(a, b), nn.ReLU())]
    return nn.Sequential(*layers[:-1])


class _Bag(nn.Embedding):
    def __init__(self) -> None:
        super().__init__(BUCKETS, _WORDS, padding_idx=0)
        self.weight.data *= 0.2

    def forward(self, words: Tensor) -> Tensor:
        return super().forward(words.long()).sum(-2)


class _Trunk(nn.Module):
    """Features of each object, and of the whole moment."""

    def __init__(self, columns: int, senses: int, width: int) -> None:
        super().__init__()
        self.task, self.objects = _Bag(), _layers(len(Column) + columns, 64, _OBJECT)
        self.kinds = nn.Parameter(0.2 * torch.randn(len(CORE) + 1, _OBJECT))
        given = len(CORE) * len(Column) + _POOLED * _OBJECT + _WORDS + len(VERBS) + senses
        self.whole = nn.Sequential(_layers(given, width, width), nn.LayerNorm(width))

    def forward(self, batch: Batch, columns: Sequence[Tensor], senses: Sequence[Tensor]) -> Any:
        history = batch["history"].float()
        kinds = self.kinds[torch.arange(SLATE).clamp(max=len(CORE))]
        objects = self.objects(torch.cat([history, *columns], 2)) + kinds
        pooled = history[..., :_POOLED].mT @ objects
        own = history[:, : len(CORE)].flatten(1), pooled.flatten(1), self.task(batch["task"])
        return objects, self.whole(torch.cat([*own, batch["verb"].float(), *senses], 1))


def _pointing(objects: Tensor, query: Tensor, batch: Batch) -> Tensor:
    return (objects @ query[..., None])[..., 0].masked_fill(~batch["present"], -1e4)


class Decided(NamedTuple):
    actions: Tensor
    objects: Tensor
    wanted: Tensor
    """The logits of the object that it is after, which may be shut in the one that it acts on."""
    bearing: Tensor
    scales: Tensor


class Actioner(nn.Module):
    def __init__(self, width: int = 192) -> None:
        super().__init__()
        self.words, self.pair = _Bag(), _layers(2 * _WORDS + 1, 96, _TOLD)
        row = len(Column) + SIGHTS + 2 * _TOLD
        self.trunk = _Trunk(SIGHTS + 2 * _TOLD, SENSES + _TOLD, width)
        self.wanted, self.thing = nn.Linear(width, _OBJECT), nn.Linear(width, _OBJECT + 2)
        self.second = _layers(width + _OBJECT + row, width, width)
        self.third = _layers(width + 2 * (_OBJECT + row), width, width, 64)
        self.action, self.bearing = nn.Linear(64, len(CHOICES)), nn.Linear(64, 3)

    def told(self, batch: Batch) -> Tensor:
        """What each pair says. It learns where its words point, from where they were heard."""
        x, ahead, sin, cos, stale = batch["since"].float().unbind(2)
        said = self.pair(torch.cat([self.words(batch["words"]).flatten(2), stale[..., None]], 2))
        u, v, sure = said[..., 0], said[..., 1], said[..., 2:3].sigmoid()
        x, ahead = x + u * cos + v * sin, ahead - u * sin + v * cos
        away = (x * x + ahead * ahead + 0.05).sqrt()
        place = sure * torch.stack([x / away, ahead / away, away / 3], 2)
        heard = batch["words"].flatten(2).any(2, keepdim=True)
        return torch.cat([place, sure, said[..., 4:].tanh()], 2) * heard

    def forward(self, batch: Batch) -> Decided:
        told, sights = self.told(batch), batch["sights"].float()
        asked, named = one_hot(batch["links"].long(), SLATE + 1)[..., :SLATE].float().unbind(2)
        columns = sights, asked.mT @ told, named.mT @ told
        objects, whole = self.trunk(batch, columns, [batch["senses"].float(), told[:, 0]])
        rows = torch.cat([objects, batch["history"].float(), *columns], 2)
        wanted = _pointing(objects, self.wanted(whole), batch)
        after = wanted.softmax(1)[:, None]
        whole = whole + self.second(torch.cat([whole, (after @ rows)[:, 0]], 1))
        hints = torch.cat([after, after @ asked.mT @ named], 1).mT
        query = self.thing(whole)
        things = _pointing(torch.cat([objects, 4 * hints], 2), query, batch)
        chosen = torch.cat([after, things.softmax(1)[:, None]], 1) @ rows
        last = self.third(torch.cat([whole, chosen.flatten(1)], 1)).tanh()
        scales = torch.stack([last.norm(dim=1), query.norm(dim=1)], 1)
        return Decided(self.action(last), things, wanted, self.bearing(last), scales)


class Planner(nn.Module):
    """The next subgoal, from the task and the interactions so far."""

    def __init__(self, width: int = 96) -> None:
        super().__init__()
        self.trunk, self.thing = _Trunk(0, 0, width), nn.Linear(width, _OBJECT)
        self.verb = _layers(width + _OBJECT, width, len(VERBS) + 1)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        objects, whole = self.trunk(batch, (), ())
        things = _pointing(objects, self.thing(whole), batch)
        chosen = (things.softmax(1)[:, None] @ objects)[:, 0]
        return self.verb(torch.cat([whole, chosen], 1)), things


class Evaluator(nn.Module):
    """A moment and a candidate are embedded apart, and their product is the score."""

    def __init__(self, width: int = 96) -> None:
        super().__init__()
        self.trunk, self.words = _Trunk(SIGHTS, SENSES, width), _Bag()
        self.moment, self.candidate = nn.Linear(width, 32), _layers(_WORDS + _OBJECT, 64, 32)

    def forward(self, batch: Batch, words: Tensor, things: Tensor) -> Tensor:
        """For each moment's candidates, given by their words and their places in the slate."""
        objects, whole = self.trunk(batch, [batch["sights"].float()], [batch["senses"].float()])
        named = one_hot(things, SLATE + 1)[..., :SLATE].float() @ objects
        candidates = self.candidate(
            torch.cat([self.words(words).expand(len(named), -1, -1), named], 2)
        )
        scores: Tensor = (candidates @ self.moment(whole)[..., None])[..., 0]
        return scores


class Networks(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.actioner, self.planner, self.evaluator = Actioner(), Planner(), Evaluator()

    @property
    def device(self) -> torch.device:
        return self.actioner.action.weight.device
