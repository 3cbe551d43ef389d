"""A trained sequence-to-sequence navigator on disk."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import torch
from attrs import asdict

from mteqa.files.tensors import halved, read_tensors, write_tensors
from mteqa.files.versioned import damaged, versioned
from mteqa.files.weights import digest
from mteqa.modules.devices import device_named
from mteqa.tasks.dialog.modules.seq2seq import Design, Seq2Seq, Seq2SeqNavigator

FORMAT, VERSION = "mteqa-seq2seq", 1


def write_seq2seq(path: Path, model: Seq2Seq, card: dict[str, Any]) -> None:
    header = versioned(FORMAT, VERSION, {"design": asdict(model.design), "card": card})
    write_tensors(path, halved(model.state_dict()), header)


def read_seq2seq(path: Path, device: str) -> Seq2SeqNavigator:
    place = device_named(device)
    tensors, header = read_tensors(path, FORMAT, VERSION)
    with damaged(path):
        fields = header["design"] | {
            key: tuple(header["design"][key]) for key in ("words", "labels")
        }
        with torch.random.fork_rng(devices=[]):
            model = Seq2Seq(Design(**fields))
        model.load_state_dict(tensors)
    return Seq2SeqNavigator(model.to(place).eval(), digest(path))
