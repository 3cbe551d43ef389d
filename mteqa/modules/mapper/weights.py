"""A trained mapper on disk: its networks, its priors and its calibration, in one file."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from mteqa.errors import InputError
from mteqa.files.versioned import damaged, versioned
from mteqa.files.weights import digest, read_arrays
from mteqa.modules.mapper.concluding import Confidence
from mteqa.modules.mapper.confidence import Calibration
from mteqa.modules.mapper.family import Mapper
from mteqa.modules.mapper.perception.array_eyes import ArrayEyes
from mteqa.modules.mapper.perception.designs import COLOR, DESIGNS
from mteqa.modules.mapper.perception.outputs import Networks
from mteqa.modules.mapper.priors import Priors
from mteqa.worlds.body import Body

if TYPE_CHECKING:
    from mteqa.modules.mapper.perception.networks import Eyes

FORMAT, VERSION = "mteqa-mapper", 2
"""Version 1 names no design: it is `color`."""
_PRIORS = "priors/"


def write_mapper(
    path: Path, eyes: Eyes, priors: Priors, calibration: Calibration, card: dict[str, Any]
) -> None:
    import torch

    from mteqa.files.tensors import halved, write_tensors

    tensors = halved(eyes.state_dict())
    tensors |= {_PRIORS + name: torch.from_numpy(each) for name, each in priors.arrays().items()}
    names = {"categories": eyes.categories, "rooms": eyes.rooms, "design": eyes.design.name}
    header = {**names, "calibration": dict(calibration), "card": card}
    write_tensors(path, tensors, versioned(FORMAT, VERSION, header))


def read_mapper(
    path: Path, body: Body, device: str, confidence: Confidence | None = None
) -> Mapper:
    weights, header = read_arrays(path, FORMAT, VERSION)
    counted = [name for name in weights if name.startswith(_PRIORS)]
    arrays = {name.removeprefix(_PRIORS): weights.pop(name) for name in counted}
    with damaged(path):
        design = DESIGNS[header["design"]] if header["version"] > 1 else COLOR
        eyes = ArrayEyes(header["categories"], header["rooms"], design, weights)
        priors = Priors(eyes.categories, eyes.rooms, **arrays)
        priors.check()
        calibration = {kind: (a, b) for kind, (a, b) in header["calibration"].items()}
        for kind, (slope, intercept) in calibration.items():
            if not (0 < slope < 50 and abs(intercept) < 50):
                raise ValueError(f"the calibration of {kind} is impossible")
    return Mapper(_on(device, eyes), priors, calibration, body, digest(path), confidence)


def load_mapper(
    path: Path,
    device: str = "cpu",
    step: float = 0.5,
    turn: float = 30,
    eye_height: float = 1,
    fov: float = 60,
    confidence: Confidence | None = None,
) -> Mapper:
    """With the options that a user writes. It has to be told of a body other than the default."""
    if confidence not in (None, *get_args(Confidence)):
        raise InputError(f'confidence is pooled, inferred or fitted, not "{confidence}".')
    body = Body(step=float(step), turn=float(turn), eye_height=float(eye_height), fov=float(fov))
    return read_mapper(path, body, device, confidence)


def _on(device: str, eyes: ArrayEyes) -> Networks:
    if device == "cpu":
        return eyes
    from mteqa.modules.devices import device_named
    from mteqa.modules.mapper.perception.networks import in_torch

    return in_torch(eyes).to(device_named(device))
