"""The sequence-to-sequence model of the CVDN paper, what it is shown, and its module."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import torch
from attrs import frozen
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from mteqa.dsl.language import NAVIGATE
from mteqa.errors import ModuleError
from mteqa.executor.calls import STOP, Call, Move
from mteqa.executor.dialog import Dialog
from mteqa.tasks.dialog.modules.walking import SENSORS, facing
from mteqa.worlds.body import FORWARD, LEFT, RIGHT
from mteqa.worlds.simulators.graphs.bearings import VIEWS, angles, bearing, swing, view_at
from mteqa.worlds.simulators.graphs.files import Label
from mteqa.worlds.simulators.graphs.graph import Viewpoint
from mteqa.worlds.simulators.graphs.simulator import DOWN, UP, turns_to

ACTIONS = (LEFT, RIGHT, UP, DOWN, FORWARD, STOP)
START = len(ACTIONS)
HISTORIES = {
    "none": (0, 1),
    "target": (0, 8),
    "answer": (1, 70),
    "exchange": (2, 120),
    "all": (999, 720),
}
"""How many turns of the dialog are read, and how many tokens at most."""
SPECIAL = ("<pad>", "<unk>", "<navigator>", "<oracle>", "<target>", "<end>")
_EDGES = 8


@frozen
class Design:
    """All that a stored model is built again from."""

    words: tuple[str, ...]
    history: str
    vision: str
    """features, labels, edges or none. With labels it sees the edges too."""
    labels: tuple[str, ...]
    feature_width: int
    nav_history: bool
    faces_arrival: bool
    """Whether it first turns from the recorded heading to the way of the history's last hop."""
    max_actions: int
    hidden: int
    embedding: int
    dropout: float

    @property
    def width(self) -> int:
        return self.feature_width if self.vision == "features" else _EDGES + len(self.labels)

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: at for at, word in enumerate((*SPECIAL, *self.words))}

    def encoded(self, dialog: Dialog) -> Tensor:
        tokens = tokens_of(dialog, self.history)
        return torch.tensor([self._numbers.get(token, 1) for token in tokens])

    def panorama(self, here: Viewpoint, labels: Sequence[Label], features: Any) -> NDArray[Any]:
        """(views, width)"""
        if self.vision == "features":
            if (width := np.shape(features)[1]) != self.width:
                raise ModuleError(f"it learned from {self.width} features a view, not {width}")
            return np.array(features, np.float32)
        seen = np.zeros((VIEWS, self.width), np.float32)
        if self.vision != "none":
            seen[:, :_EDGES] = _edges(here)
        for each in (label for label in labels if label.name in self.labels):
            seen[list(each.views), _EDGES + self.labels.index(each.name)] = 1
        return seen


def words_in(text: str) -> list[str]:
    return re.findall(r"\w+|[^\w\s]", text.lower())


def tokens_of(dialog: Dialog, history: str) -> list[str]:
    """The turns in order, each with its words reversed; then the target. The oldest are cut."""
    count, most = HISTORIES[history]
    turns = dialog.turns[-count:] if count else ()
    parts = [*((f"<{turn.role}>", turn.message) for turn in turns), ("<target>", dialog.target)]
    tokens = [word for mark, text in parts for word in (mark, *words_in(text)[::-1])]
    return [*tokens, "<end>"][-most:]


@lru_cache(20_000)
def _edges(here: Viewpoint) -> NDArray[np.float32]:
    """What a picture would show of the ways on: whether any is to the left, middle and right of
    each view, rises or falls; and the angle, rise and length of the one that forward takes."""
    found = np.zeros((VIEWS, _EDGES), np.float32)
    for view in range(VIEWS):
        heading = angles(view)[0]
        for each in here.ahead(view)[::-1]:
            across, rise = swing(each.heading - heading), each.position[2] - here.position[2]
            found[view, 1 + (across > 0.26) - (across < -0.26)] = 1
            found[view, 3:5] = np.maximum(found[view, 3:5], (rise > 0.2, rise < -0.2))
            found[view, 5:] = across, rise, each.distance / 3
    return found


def past_views(visited: Sequence[Viewpoint]) -> list[int]:
    """At each viewpoint but the last, the view towards the next."""
    return [view_at(bearing(a.position, b.position)) for a, b in pairwise(visited)]


class Thought(NamedTuple):
    """The decoder's state, for a batch."""

    words: Tensor
    padding: Tensor
    hidden: Tensor
    cell: Tensor


class Seq2Seq(nn.Module):
    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design, hidden = design, design.hidden
        self.words = nn.Embedding(len(SPECIAL) + len(design.words), design.embedding, 0)
        self.encoder = nn.LSTM(design.embedding, hidden, batch_first=True)
        self.past = nn.LSTM(design.width, hidden, batch_first=True) if design.nav_history else None
        self.bridge = nn.Linear(hidden * (1 + design.nav_history), hidden)
        self.actions = nn.Embedding(START + 1, 32)
        self.decoder = nn.LSTM(32 + design.width, hidden, batch_first=True)
        self.query = nn.Linear(hidden, hidden, bias=False)
        self.mix = nn.Linear(2 * hidden, hidden, bias=False)
        self.head, self.drop = nn.Linear(hidden, len(ACTIONS)), nn.Dropout(design.dropout)

    @property
    def device(self) -> torch.device:
        return self.head.weight.device

    def encode(self, dialogs: Sequence[Tensor], pasts: Sequence[Tensor]) -> Thought:
        """`pasts` are (views, width) of the navigation history, which may be empty."""
        tokens = pad_sequence(list(dialogs), batch_first=True).to(self.device)
        words, summary = _read(self.encoder, self.drop(self.words(tokens)), dialogs)
        if self.past is not None:
            begun = [torch.cat([each.new_zeros(1, self.design.width), each]) for each in pasts]
            frames = pad_sequence(begun, batch_first=True).to(self.device)
            summary = torch.cat([summary, _read(self.past, self.drop(frames), begun)[1]], dim=1)
        start = self.bridge(summary).tanh()
        return Thought(self.drop(words), tokens == 0, start, start)

    def decode(
        self, thought: Thought, last: Tensor, views: Tensor, blocked: Tensor
    ) -> tuple[Tensor, Thought]:
        """The logits of each next action. Inputs are (walks, steps, ...)."""
        given = self.drop(torch.cat([self.actions(last), views], dim=2))
        own, (hidden, cell) = self.decoder(given, (thought.hidden[None], thought.cell[None]))
        own = self.drop(own)
        scores = (self.query(own) @ thought.words.mT).masked_fill(thought.padding[:, None], -1e9)
        logits = self.head(self.mix(torch.cat([scores.softmax(2) @ thought.words, own], 2)).tanh())
        forward = torch.arange(len(ACTIONS), device=self.device) == ACTIONS.index(FORWARD)
        logits = logits.masked_fill(blocked[..., None] & forward, -1e9)
        return logits, thought._replace(hidden=hidden[0], cell=cell[0])


def _read(lstm: nn.LSTM, padded: Tensor, each: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """Every output, and each sequence's last. On a CPU, padding is quicker than packing."""
    outputs = lstm(padded)[0]
    return outputs, outputs[range(len(each)), [len(own) - 1 for own in each]]


class _Walk(NamedTuple):
    words: Tensor
    hidden: Tensor
    cell: Tensor
    last: int
    taken: int


class Seq2SeqNavigator:
    slots = (f"follow.{NAVIGATE}",)

    def __init__(self, model: Seq2Seq, digest: str) -> None:
        self._model, self._design, self.digest = model, model.design, digest
        more = {"features": ["features"], "labels": ["objects"]}.get(self._design.vision, [])
        self.sensors = (*SENSORS, *more)

    def batch(self, calls: Sequence[Call]) -> list[Move]:
        with torch.inference_mode():
            early = [self._before(call) for call in calls]
            moves = iter(
                self._moves(
                    [call for call, ending in zip(calls, early, strict=True) if ending is None]
                )
            )
        return [each or next(moves) for each in early]

    def _before(self, call: Call) -> Move | None:
        visited, view = call.observation["visited"], call.observation["view"]
        if call.state is None and self._design.faces_arrival:
            return next(map(Move, turns_to(view, facing(visited, view))), None)
        return Move(STOP) if call.state and call.state.taken >= self._design.max_actions else None

    def _moves(self, calls: Sequence[Call]) -> list[Move]:
        if not calls:
            return []
        model, walks = self._model, [call.state or self._begin(call) for call in calls]
        stands = [
            (c.observation, c.observation["visited"][-1], c.observation["view"]) for c in calls
        ]
        words = pad_sequence([walk.words for walk in walks], batch_first=True)
        lengths = torch.tensor([len(walk.words) for walk in walks])
        padding = (torch.arange(words.shape[1]) >= lengths[:, None]).to(model.device)
        states = (torch.stack([walk[at] for walk in walks]) for at in (1, 2))  # type: ignore[misc]
        logits, thought = model.decode(
            Thought(words, padding, *states),
            torch.tensor([[walk.last] for walk in walks], device=model.device),
            torch.stack([self._view(*each)[None] for each in stands]).to(model.device),
            torch.tensor([[not here.ahead(view)] for _, here, view in stands], device=model.device),
        )
        return [
            Move(ACTIONS[action], _Walk(walk.words, hidden, cell, action, walk.taken + 1))
            for walk, action, hidden, cell in zip(
                walks, logits[:, 0].argmax(1).tolist(), thought.hidden, thought.cell, strict=True
            )
        ]

    def _begin(self, call: Call) -> _Walk:
        visited = call.observation["visited"] if self._design.nav_history else ()
        views = [
            self._view(call.observation, *visit)
            for visit in zip(visited, past_views(visited), strict=False)
        ]
        past = torch.stack(views) if views else torch.zeros(0, self._design.width)
        thought = self._model.encode([self._design.encoded(call.args[0].value)], [past])
        return _Walk(thought.words[0], thought.hidden[0], thought.cell[0], START, 0)

    def _view(self, seen: Mapping[str, Any], here: Viewpoint, view: int) -> Tensor:
        labels, features = (seen.get(name, {}).get(here.id, ()) for name in ("objects", "features"))
        return torch.from_numpy(self._design.panorama(here, labels, features)[view])
