"""A trained mapper on disk: its networks, its priors and its calibration, in one file."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import torch

from mteqa.files.tensors import digest, halved, read_tensors, write_tensors
from mteqa.files.versioned import damaged, versioned
from mteqa.modules.devices import device_named
from mteqa.modules.mapper.concluding import Confidence
from mteqa.modules.mapper.confidence import Calibration
from mteqa.modules.mapper.family import Mapper
from mteqa.modules.mapper.perception.designs import COLOR, DESIGNS
from mteqa.modules.mapper.perception.networks import Eyes
from mteqa.modules.mapper.priors import Priors
from mteqa.worlds.body import Body

FORMAT, VERSION = "mteqa-mapper", 2
"""Version 1 names no design: it is `color`."""
_PRIORS = "priors/"


def write_mapper(
    path: Path, eyes: Eyes, priors: Priors, calibration: Calibration, card: dict[str, Any]
) -> None:
    tensors = halved(eyes.state_dict())
    tensors |= {_PRIORS + name: torch.from_numpy(each) for name, each in priors.arrays().items()}
    names = {"categories": eyes.categories, "rooms": eyes.rooms, "design": eyes.design.name}
    header = {**names, "calibration": dict(calibration), "card": card}
    write_tensors(path, tensors, versioned(FORMAT, VERSION, header))


def read_mapper(
    path: Path, body: Body, device: str, confidence: Confidence | None = None
) -> Mapper:
    place = device_named(device)
    tensors, header = read_tensors(path, FORMAT, VERSION)
    counted = [name for name in tensors if name.startswith(_PRIORS)]
    arrays = {name.removeprefix(_PRIORS): tensors.pop(name).numpy() for name in counted}
    with damaged(path):
        design = DESIGNS[header["design"]] if header["version"] > 1 else COLOR
        with torch.random.fork_rng(devices=[]):
            eyes = Eyes(header["categories"], header["rooms"], design)
        eyes.load_state_dict(tensors)
        priors = Priors(eyes.categories, eyes.rooms, **arrays)
        priors.check()
        calibration = {kind: (a, b) for kind, (a, b) in header["calibration"].items()}
        for kind, (slope, intercept) in calibration.items():
            if not (0 < slope < 50 and abs(intercept) < 50):
                raise ValueError(f"the calibration of {kind} is impossible")
    return Mapper(eyes.to(place).eval(), priors, calibration, body, digest(path), confidence)
