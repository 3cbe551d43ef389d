"""The Human-Enhanced Similarity score: a network that is fitted to people's ratings."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from mteqa.files.tensors import read_tensors, write_tensors
from mteqa.files.versioned import damaged, versioned
from mteqa.modules.pretrained import load_sentence_model

FORMAT, VERSION, HES = "mteqa-hes", 1, "hes.safetensors"
_REFERENCES = 5


class Hes:
    def __init__(self, embedder: str) -> None:
        self.embedder, self._model = embedder, load_sentence_model(embedder)
        given = len(self.inputs("a", ["a"]))
        self.network = nn.Sequential(
            nn.Linear(given, 512),
            nn.ReLU(),
            nn.Linear(512, 256),
            nn.ReLU(),
            nn.Linear(256, 128),
            nn.ReLU(),
            nn.Linear(128, 1),
            nn.Flatten(0),
        )

    def inputs(self, text: str, references: Sequence[str]) -> Tensor:
        """The description and five references. Fewer are repeated."""
        texts = [text, *islice(cycle(references), _REFERENCES)]
        return torch.from_numpy(self._model.encode(texts, show_progress_bar=False)).flatten()

    @torch.no_grad()
    def score(self, text: str, references: Sequence[str]) -> float:
        return float(self.network(self.inputs(text, references)[None]).clamp(0, 1))


def write_hes(folder: Path, hes: Hes, card: dict[str, Any]) -> None:
    header = versioned(FORMAT, VERSION, {"embedder": hes.embedder, "card": card})
    write_tensors(folder / HES, hes.network.state_dict(), header)


def read_hes(path: Path) -> Hes:
    tensors, header = read_tensors(path / HES if path.is_dir() else path, FORMAT, VERSION)
    with damaged(path):
        hes = Hes(header["embedder"])
        hes.network.load_state_dict(tensors)
    return hes
