"""Pretrained models: one finds things in a picture, and one says what a picture is of.

Neither needs to be told the names in order to look at a picture. So what they see in a recording
is kept in the cache folder, and serves every later question about it.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
import torch
from PIL import Image
from torch import Tensor
from torch.nn.functional import elu, normalize

from mteqa.errors import BindingError
from mteqa.files.array_cache import Arrays, cached_arrays
from mteqa.modules.devices import has_fast_bfloat16
from mteqa.modules.mapper.merging import Singles
from mteqa.modules.pretrained import load_pretrained


class _Model:
    def __init__(self, kind: str, name: str, device: str) -> None:
        self.model, self._processor = load_pretrained(kind, name, device)
        self._texts: dict[str, Singles] = {}

    @cached_property
    def _digest(self) -> bytes:
        """Training changes every layer, so a few numbers of each tell two models apart."""
        starts = [each.detach().flatten()[:4].float().cpu() for each in self.model.parameters()]
        return hashlib.sha256(torch.cat(starts).numpy().tobytes()).digest()

    def _run(self, work: Callable[[], dict[str, Tensor]], key: bytes | None) -> Arrays:
        """With a `key`, what it gives is cached."""

        def run() -> Arrays:
            with torch.inference_mode(), torch.autocast("cpu", enabled=has_fast_bfloat16()):
                return {name: each.float().cpu().numpy() for name, each in work().items()}

        if key is None:
            return run()
        return cached_arrays("embeddings", hashlib.sha256(self._digest + key).hexdigest()[:32], run)

    def texts(self, names: Sequence[str]) -> Singles:
        """(names, features), each row of length 1."""
        for name in (name for name in names if name not in self._texts):
            prompt = f"a photo of {'an' if name[0] in 'aeiou' else 'a'} {name}"
            self._texts[name] = self._run(partial(self._text, prompt), prompt.encode())["features"]
        return np.stack([self._texts[name] for name in names])

    def _text(self, prompt: str) -> dict[str, Tensor]:
        words = self._processor(
            text=[prompt], padding="max_length", truncation=True, return_tensors="pt"
        )
        output = self.model.base_model.get_text_features(**words.to(self.model.device))
        return {"features": _pooled(output)}

    def _pixels(self, picture: Image.Image) -> dict[str, Any]:
        """At the picture's own size. One that is smaller than the model's is much quicker."""
        usual = self._processor.image_processor
        levels = (np.asarray(picture) / 255 - usual.image_mean) / usual.image_std
        pixels = torch.from_numpy(levels).permute(2, 0, 1)[None]
        pixels = pixels.to(self.model.device, self.model.dtype)
        return {"pixel_values": pixels, "interpolate_pos_encoding": True}


def _pooled(output: Any) -> Tensor:
    return normalize(getattr(output, "pooler_output", output).float())[0]


class Found(NamedTuple):
    logits: Singles
    """(boxes, names)"""
    corners: Singles
    """(boxes, 4): left, top, right and bottom, as shares of the picture."""


class Detector(_Model):
    """OWL-ViT or OWLv2."""

    def __init__(self, name: str, device: str) -> None:
        super().__init__("AutoModelForZeroShotObjectDetection", name, device)
        if not hasattr(self.model, "class_predictor"):
            raise BindingError(
                f"{name} is a {self.model.config.model_type}, not an OWL-ViT or OWLv2."
            )
        self.patch: int = self.model.config.vision_config.patch_size

    def __call__(self, picture: Image.Image, names: Sequence[str], cached: bool) -> Found:
        seen = self._run(partial(self._look, picture), picture.tobytes() if cached else None)
        logits = (seen["features"] @ self.texts(names).T + seen["shifts"]) * seen["scales"]
        middles, sides = seen["boxes"][:, :2], seen["boxes"][:, 2:]
        return Found(logits, np.hstack([middles - sides / 2, middles + sides / 2]).clip(0, 1))

    def _look(self, picture: Image.Image) -> dict[str, Tensor]:
        grid = self.model.image_embedder(**self._pixels(picture))[0]
        tokens, head = grid.flatten(1, 2), self.model.class_head
        return {
            "boxes": self.model.box_predictor(tokens, grid, interpolate_pos_encoding=True)[0],
            "features": normalize(head.dense0(tokens[0]).float()),
            "shifts": head.logit_shift(tokens[0]),
            "scales": elu(head.logit_scale(tokens[0])) + 1,
        }


class Classifier(_Model):
    """SigLIP or CLIP."""

    def __init__(self, name: str, device: str) -> None:
        super().__init__("AutoModelForZeroShotImageClassification", name, device)

    def features(self, picture: Image.Image, cached: bool) -> Singles:
        def look() -> dict[str, Tensor]:
            return {"features": _pooled(self.model.get_image_features(**self._pixels(picture)))}

        return np.asarray(self._run(look, picture.tobytes() if cached else None)["features"])

    def logits(self, features: Singles, names: Sequence[str]) -> Singles:
        scale = float(self.model.logit_scale.detach().exp())
        return np.asarray(scale * features @ self.texts(names).T)
