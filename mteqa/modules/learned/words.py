"""Pretrained word vectors for the lexicon's words. A phrase is the mean of its words'."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import torch

from mteqa.dsl.lexicon import canonical
from mteqa.files.tensors import read_tensors

WIDTH = 96


@cache
def _table() -> dict[str, torch.Tensor]:
    tensors, header = read_tensors(Path(__file__).with_name("words.safetensors"), "mteqa-words", 1)
    return dict(zip(header["words"], tensors["vectors"].float(), strict=True))


@lru_cache(maxsize=4096)
def phrase_vector(phrase: str) -> torch.Tensor:
    """Synonyms share a vector. Words outside the lexicon are left out, and with none it is zero."""
    known = [_table()[word] for word in canonical(phrase).split() if word in _table()]
    return torch.stack(known).mean(dim=0) if known else torch.zeros(WIDTH)


def phrase_vectors(phrases: Sequence[str]) -> torch.Tensor:
    return torch.stack([phrase_vector(phrase) for phrase in phrases])
