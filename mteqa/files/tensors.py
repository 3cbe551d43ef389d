"""Tensors on disk: safetensors, which runs no code when read, with a versioned JSON header."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load, save

from mteqa.files.atomic import replacing
from mteqa.files.weights import read_weights

Tensors = dict[str, torch.Tensor]


def write_tensors(path: Path, tensors: Mapping[str, torch.Tensor], header: dict[str, Any]) -> None:
    # Copies, because safetensors refuses tensors that share memory.
    own = {name: each.detach().cpu().contiguous().clone() for name, each in tensors.items()}
    with replacing(path) as stream:
        stream.write(save(own, {"mteqa": json.dumps(header)}))


def read_tensors(path: Path, kind: str, version: int) -> tuple[Tensors, dict[str, Any]]:
    tensors, header = read_weights(path, kind, version, load, torch.isfinite)
    return {name: tensor.clone() for name, tensor in tensors.items()}, header


def halved(tensors: Mapping[str, torch.Tensor]) -> Tensors:
    """Matrices are stored in 16 bits. Biases and statistics, which are small, keep their 32."""
    return {
        name: each.half() if each.is_floating_point() and each.dim() > 1 else each
        for name, each in tensors.items()
    }
