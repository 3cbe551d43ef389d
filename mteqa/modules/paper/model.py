"""The paper's agent as one torch module, with a part for each slot."""

from __future__ import annotations

from collections.abc import Sequence

from torch import nn

from mteqa.errors import BindingError
from mteqa.modules.paper.percepts import Percepts
from mteqa.modules.paper.reading import EXTRA_FEATURES, Glance, Heads, Query
from mteqa.modules.paper.recurrent import Head, Walker
from mteqa.modules.paper.vqa import CompositionalVqa
from mteqa.modules.paper.vqa_baselines import Frames, WholeQuestionVqa
from mteqa.worlds.body import ACTIONS

_OPS = ("nav_room", "nav_object")
_VQAS = ("compositional", "cnn", "attention", "sequence")
_SEQUENCE_FRAMES = 20


class PaperModel(nn.Module):
    def __init__(
        self,
        senses: Percepts,
        hidden: int = 128,
        controller: bool = True,
        pooling: bool = False,
        reflexes: bool = True,
        caution: Sequence[float] = (0, 0),
        vqa: str = "compositional",
    ) -> None:
        """Without a `controller`, each navigator's own LSTM says SELECT and feeds the query."""
        super().__init__()
        if vqa not in _VQAS:
            raise BindingError(f'The paper\'s vqa is one of {", ".join(_VQAS)}; not "{vqa}".')
        self.senses = senses
        navigators = [Walker(hidden) for _ in _OPS]
        controllers = [Walker(hidden) for _ in _OPS] if controller else navigators
        self.navigate = nn.ModuleList(
            Head(navigator, len(ACTIONS), reflexes) for navigator in navigators
        )
        self.select = nn.ModuleList(
            Head(each, 1, caution=float(margin))
            for each, margin in zip(controllers, caution, strict=True)
        )
        self.vqa: nn.Module
        if vqa in ("attention", "sequence"):
            frames = _SEQUENCE_FRAMES if vqa == "sequence" else 1
            self.query = Query(Frames(frames), Frames(frames))
            self.vqa = WholeQuestionVqa(frames, vqa == "sequence")
        else:
            rooms, objects = (Glance(hidden) if vqa == "cnn" else each for each in controllers)
            self.query = Query(
                Heads(rooms, hidden, pooling, True), Heads(objects, hidden, pooling, False)
            )
            self.vqa = CompositionalVqa(hidden + EXTRA_FEATURES)

    def part(self, slot: str) -> nn.Module:
        op, _, name = slot.partition(".")
        if name:
            return (self.navigate if name == "navigate" else self.select)[_OPS.index(op)]
        return self.query if slot == "query" else self.vqa
