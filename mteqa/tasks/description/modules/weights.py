"""A trained explorer on disk: the layers of its policy, and nothing of PPO."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from torch import nn

from mteqa.errors import FileError
from mteqa.files.tensors import halved, read_tensors, write_tensors
from mteqa.files.versioned import versioned
from mteqa.files.weights import digest
from mteqa.tasks.description.modules.policy import WIDTH, Policy

FORMAT, VERSION = "mteqa-explorer", 1


def write_explorer(path: Path, layers: Sequence[nn.Module], card: dict[str, Any]) -> None:
    weights = halved(nn.Sequential(*layers).state_dict())
    write_tensors(path, weights, versioned(FORMAT, VERSION, {"card": card}))


def read_explorer(path: Path) -> Policy:
    tensors = {k: v.float().numpy() for k, v in read_tensors(path, FORMAT, VERSION)[0].items()}
    layers = [
        (tensors.get(f"{at}.weight"), tensors.get(f"{at}.bias")) for at in range(len(tensors) // 2)
    ]
    whole = [(a, b) for a, b in layers if a is not None and b is not None]
    if not whole or len(whole) != len(layers) or whole[0][0].shape[1:] != (WIDTH,):
        raise FileError(f"{path} is damaged: its layers are not a policy's.")
    return Policy(whole, digest(path))
