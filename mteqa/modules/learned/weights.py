"""Trained networks on disk. A file of weights has the file of its CNN beside it."""

from __future__ import annotations

import inspect
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from attrs import asdict, evolve, frozen
from torch import nn

from mteqa.errors import FAULTS, BindingError, FileError, InputError, did_you_mean
from mteqa.files.tensors import Tensors, halved, read_tensors, write_tensors
from mteqa.files.versioned import damaged, versioned
from mteqa.files.weights import digest
from mteqa.modules.devices import device_named
from mteqa.modules.learned.family import Learned
from mteqa.modules.learned.networks import Network
from mteqa.modules.paper.model import PaperModel
from mteqa.modules.paper.percepts import Percepts
from mteqa.modules.paper.vision import Vision
from mteqa.plugins.scripts import from_file

AGENT, VISION = "agent.safetensors", "vision.safetensors"
PAPER = "paper"
_AGENT_FORMAT, _VISION_FORMAT, VERSION = "mteqa-agent", "mteqa-vision", 1


@frozen
class ModelSpec:
    model: str
    """"paper", or file.py:Class."""
    slots: tuple[str, ...]
    arguments: Mapping[str, Any]

    def located(self, folder: Path) -> ModelSpec:
        """With its file as a path from here, if it was one from `folder`."""
        file, _, name = self.model.rpartition(":")
        return evolve(self, model=f"{os.path.normpath(folder / file)}:{name}") if file else self


def build_model(spec: ModelSpec, senses: Percepts | None) -> nn.Module:
    given: tuple[Any, ...] = (senses,)
    kind: Any = PaperModel
    if spec.model != PAPER:
        file, _, name = spec.model.rpartition(":")
        kind, given = from_file(Path(file), name), ()
        if not (inspect.isclass(kind) and issubclass(kind, nn.Module)):
            raise BindingError(f"{spec.model} is not a class derived from torch.nn.Module.")
    try:
        model: nn.Module = kind(*given, **spec.arguments)
    except InputError:
        raise
    except FAULTS as error:
        known = list(inspect.signature(kind).parameters)[len(given) :]
        hints = "".join(did_you_mean(name, known) for name in spec.arguments if name not in known)
        raise BindingError(f"{spec.model} cannot be made: {error}.{hints}") from error
    return model


def networks_of(specs: Sequence[ModelSpec], models: nn.ModuleList) -> dict[str, Network]:
    pairs = zip(specs, models, strict=True)
    return {slot: Network.of(model, slot) for spec, model in pairs for slot in spec.slots}


def write_vision(folder: Path, vision: Vision, card: dict[str, Any]) -> None:
    header = versioned(_VISION_FORMAT, VERSION, {"arguments": vision.arguments(), "card": card})
    write_tensors(folder / VISION, halved(vision.state_dict()), header)


def read_vision(folder: Path) -> tuple[Vision, dict[str, Any]]:
    tensors, header = read_tensors(folder / VISION, _VISION_FORMAT, VERSION)
    with damaged(folder / VISION):
        vision = Vision(**header["arguments"])
        vision.load_state_dict(tensors)
        return vision.eval(), header["card"]


def write_agent(
    path: Path, specs: Sequence[ModelSpec], models: nn.ModuleList, about: dict[str, Any]
) -> None:
    """Only the parts that fill a slot, each tensor once. A user's file is named both from here
    and from the root, so that either the folder or the whole project can move."""
    used = {id(p) for each in networks_of(specs, models).values() for p in each.model.parameters()}
    tensors = {name: each for name, each in models.named_parameters() if id(each) in used}
    saved = models.state_dict()
    tensors |= {name: each for name, each in models.named_buffers() if name in saved}  # type: ignore[misc]
    listed = []
    for spec in specs:
        file, _, name = spec.model.rpartition(":")
        places = [os.path.relpath(file, path.parent), os.path.abspath(file)] if file else []
        listed.append({**asdict(spec), "model": name, "files": places})
    vision = digest(path.parent / VISION) if any(s.model == PAPER for s in specs) else None
    header = versioned(_AGENT_FORMAT, VERSION, {"models": listed, "vision": vision, **about})
    write_tensors(path, halved(tensors), header)


class Stored(Learned):
    """The modules in a file of weights."""

    def __init__(self, path: Path, temperature: float, blank: bool, device: str) -> None:
        if not (isinstance(temperature, int | float) and temperature >= 0):
            raise BindingError(f"A temperature is a number from 0, not {temperature!r}.")
        place = device_named(device)
        tensors, self.header = read_tensors(path, _AGENT_FORMAT, VERSION)
        with damaged(path):
            self._build(path, tensors, place, blank, temperature)

    def _build(
        self, path: Path, tensors: Tensors, place: torch.device, blank: bool, temperature: float
    ) -> None:
        senses = None
        if self.header["vision"] is not None:
            senses = Percepts(read_vision(path.parent)[0].to(place), blank)
            if digest(path.parent / VISION) != self.header["vision"]:
                raise FileError(f"{path} was trained with another CNN than the {VISION} beside it.")
        specs = [_spec(entry, path.parent) for entry in self.header["models"]]
        with torch.random.fork_rng(devices=[]):
            self.models = nn.ModuleList(build_model(spec, senses) for spec in specs)
        networks = networks_of(specs, self.models)
        _load(self.models, tensors, networks, path)
        self.models.to(place).eval()
        self.digest = digest(path)
        super().__init__(networks, self.digest, temperature)


def _spec(entry: dict[str, Any], folder: Path) -> ModelSpec:
    files = [folder / each for each in entry["files"]]
    file = next((file for file in files if file.is_file()), files[-1] if files else None)
    model = entry["model"] if file is None else f"{file}:{entry['model']}"
    return ModelSpec(model, tuple(entry["slots"]), entry["arguments"])


def _load(models: nn.Module, tensors: Tensors, networks: Mapping[str, Network], path: Path) -> None:
    used = {id(p) for network in networks.values() for p in network.model.parameters()}
    needed = [name for name, each in models.named_parameters() if id(each) in used]
    try:
        odd = models.load_state_dict(tensors, strict=False).unexpected_keys
        odd += [name for name in needed if name not in tensors]
    except RuntimeError as error:
        odd = [" ".join(str(error).split())]
    if odd:
        raise BindingError(f"{path} does not fit its model, which must have changed: {odd[0]}")
