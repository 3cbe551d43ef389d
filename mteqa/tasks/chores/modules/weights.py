"""ELBA's trained networks on disk. They see through the mapper's perceiver."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import torch

from mteqa.agents.registry import FLAT_MAPPER
from mteqa.agents.weights import WEIGHTS
from mteqa.files.tensors import halved, read_tensors, write_tensors
from mteqa.files.versioned import damaged, versioned
from mteqa.files.weights import digest
from mteqa.modules.devices import device_named
from mteqa.modules.mapper.weights import read_mapper
from mteqa.tasks.chores.modules.elba import Elba
from mteqa.tasks.chores.modules.networks import Networks
from mteqa.worlds.body import Body

FORMAT, VERSION = "mteqa-elba", 1


def shipped_perceiver(device: str) -> Any:
    return read_mapper(WEIGHTS / FLAT_MAPPER, Body(), device).perceiver


def write_elba(path: Path, networks: Networks, card: dict[str, Any]) -> None:
    write_tensors(path, halved(networks.state_dict()), versioned(FORMAT, VERSION, {"card": card}))


def read_elba(path: Path, mask: str | None, device: str) -> Elba:
    place, (tensors, _) = device_named(device), read_tensors(path, FORMAT, VERSION)
    with torch.random.fork_rng(devices=[]):
        networks = Networks()
    with damaged(path):
        networks.load_state_dict(tensors)
    return Elba(networks.to(place).eval(), shipped_perceiver(device), mask, digest(path))
