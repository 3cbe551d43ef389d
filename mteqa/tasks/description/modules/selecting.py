"""Which frames to keep. Objects are counted by the agent's own map, and never by annotations."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy.ndimage import gaussian_filter, uniform_filter

from mteqa.errors import BindingError, ModuleError
from mteqa.executor.binding.declaration import module
from mteqa.executor.calls import Call
from mteqa.files.paths import user_path
from mteqa.modules.mapper.instances import PAINTS, REAL
from mteqa.modules.mapper.memory import Map
from mteqa.plugins.scripts import from_file
from mteqa.tasks.description.ops import SELECT_PICTURES
from mteqa.worlds.body import Pose

Picture = NDArray[np.uint8]
_SIDE, _NOTICED = 64, 30


def spectral(rgb: Picture) -> Any:
    """Hou and Zhang's spectral residual."""
    spectrum = np.fft.fft2(_small(rgb, _SIDE).mean(axis=2))
    size = np.log(abs(spectrum) + 1e-6)
    odd = np.fft.ifft2(
        np.exp(size - uniform_filter(size, 3, mode="wrap") + 1j * np.angle(spectrum))
    )
    return _scaled(gaussian_filter(abs(odd) ** 2, 2.5))


def contrast(rgb: Picture) -> Any:
    """How far each blurred pixel is from the mean colour, after Achanta and others."""
    pixels = _small(rgb, _SIDE)
    return _scaled(np.linalg.norm(gaussian_filter(pixels, (1, 1, 0)) - pixels.mean((0, 1)), axis=2))


def colors(rgb: Picture) -> Any:
    """The roots of the shares of 64 colours, which change little as a view shifts."""
    return np.sqrt(np.bincount(rgb.reshape(-1, 3) // 64 @ np.array([16, 4, 1]), minlength=64))


def _small(rgb: Picture, side: int) -> Any:
    return np.asarray(Image.fromarray(rgb).resize((side, side), Image.Resampling.BOX), np.float32)


def _scaled(values: Any) -> Any:
    return (values - values.min()) / max(np.ptp(values), 1e-6)


def _of_model(name: str, device: str) -> Callable[[Picture], Any]:
    import torch

    from mteqa.modules.pretrained import load_pretrained

    model, processor = load_pretrained("AutoModel", name, device)

    @torch.inference_mode()
    def embed(rgb: Picture) -> Any:
        given = processor(images=Image.fromarray(rgb), return_tensors="pt").to(model.device)
        seen = getattr(model, "get_image_features", model)(pixel_values=given["pixel_values"])
        return getattr(seen, "pooler_output", seen).flatten().cpu().numpy()

    return embed


def _function(spec: Any, known: dict[str, Any], otherwise: Callable[[str], Any]) -> Any:
    if callable(spec):
        return spec
    file, _, name = str(spec).rpartition(":")
    if file.endswith(".py"):
        return from_file(user_path(file), name)
    return known.get(str(spec)) or otherwise(str(spec))


def categories_at(own: Map, pose: Pose) -> list[int]:
    """Of each object that the map takes to be in view."""
    seen = [each for each, (pixels, _) in own.sighted(pose).items() if pixels >= _NOTICED]
    return [
        int(own.instances.chances[instance, PAINTS:].argmax())
        for instance in seen
        if own.table[instance, REAL] > 0.5
    ]


class SaliencyDriven:
    """SD-Selection. `saliency` and `embedding` are names, or FILE.py:FUNCTION of a picture.
    An embedding may also be a pretrained model's name."""

    sensors, slots = ("rgb", "odometry"), (SELECT_PICTURES,)

    def __init__(
        self,
        saliency: object = "spectral",
        embedding: object = "colors",
        threshold: float = 0.9,
        device: str = "cpu",
    ) -> None:
        def unknown(name: str) -> None:
            raise BindingError(f'Saliency is spectral, contrast or FILE.py:FUNCTION, not "{name}".')

        if type(threshold) not in (int, float) or not -1 <= threshold <= 1:
            raise BindingError(f"The threshold is a cosine, from -1 to 1; not {threshold!r}.")
        self._saliency = _function(saliency, {"spectral": spectral, "contrast": contrast}, unknown)
        self._embedding = _function(embedding, {"colors": colors}, lambda e: _of_model(e, device))
        self._threshold, self.resolution = threshold, 64 if embedding == "colors" else 224

    def __call__(self, call: Call) -> list[int]:
        frames = list(call.args[0].observations)
        steps = {each["odometry"]: at for at, each in reversed(list(enumerate(frames)))}
        values = {
            at: self._salient(frames[at]["rgb"]) * len(set(categories_at(call.memory, pose)))
            for pose, at in steps.items()
        }
        kept = dict[int, Any]()
        for at in sorted(values, key=lambda each: (-values[each], each)):
            if len(kept) == call.args[1].value:
                break
            vector = np.asarray(self._embedding(frames[at]["rgb"]), np.float64).ravel()
            vector /= np.linalg.norm(vector) or 1
            if all(vector @ each < self._threshold for each in kept.values()):
                kept[at] = vector
        return list(kept)

    def _salient(self, rgb: Picture) -> int:
        if (found := np.asarray(self._saliency(rgb))).ndim != 2:
            raise ModuleError(f"saliency is (height, width), from 0 to 1; not {found.shape}")
        return int((found >= 0.5).sum())


class SpeakerPolicy:
    """Bigazzi and others': every frame with so many objects, or with so great a mean depth. If
    there are too many they are thinned evenly, and if none the best is taken."""

    sensors, slots = ("depth", "odometry"), (SELECT_PICTURES,)

    def __init__(self, objects: float = 5, depth: float | None = None) -> None:
        self._by_depth, self._least = depth is not None, objects if depth is None else depth
        if type(self._least) not in (int, float):
            raise BindingError(f"objects and depth are numbers, not {self._least!r}.")

    def __call__(self, call: Call) -> list[int]:
        levels = [
            observation["depth"].mean()
            if self._by_depth
            else len(categories_at(call.memory, observation["odometry"]))
            for observation in call.args[0].observations
        ]
        steps = [at for at, each in enumerate(levels) if each >= self._least] or [
            int(np.argmax(levels))
        ]
        count = min(len(steps), call.args[1].value)
        return [steps[at * len(steps) // count] for at in range(count)]


@module(slots=[SELECT_PICTURES])
def at_random(call: Call) -> list[int]:
    count = len(call.args[0].observations)
    return sorted(call.rng.sample(range(count), min(count, call.args[1].value)))
