"""Tensors on disk: safetensors, which runs no code when read, with a versioned JSON header."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from mteqa.errors import FileError
from mteqa.files.atomic import replacing
from mteqa.files.text import missing, parse_json
from mteqa.files.versioned import damaged, require_version

Tensors = dict[str, torch.Tensor]


def write_tensors(path: Path, tensors: Mapping[str, torch.Tensor], header: dict[str, Any]) -> None:
    # Copies, because safetensors refuses tensors that share memory.
    own = {name: each.detach().cpu().contiguous().clone() for name, each in tensors.items()}
    with replacing(path) as stream:
        stream.write(save(own, {"mteqa": json.dumps(header)}))


def read_tensors(path: Path, kind: str, version: int) -> tuple[Tensors, dict[str, Any]]:
    if not path.is_file():
        raise missing(path)
    try:
        with safe_open(path, "pt") as stored:
            header = parse_json((stored.metadata() or {}).get("mteqa", "null"), path)
            checked = require_version(header, path, kind, version)
            tensors = {name: stored.get_tensor(name).clone() for name in stored.keys()}  # noqa: SIM118
    except (SafetensorError, OSError) as error:
        raise FileError(f"{path} is cut off, or is not a file of weights ({error}).") from None
    with damaged(path):
        for name in (name for name, each in tensors.items() if not each.isfinite().all()):
            raise ValueError(f"{name} holds a number that is not finite")
    return tensors, checked
