"""Pretrained models: one finds named things in a picture, and one names the whole picture."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from mteqa.errors import BindingError
from mteqa.modules.pretrained import load_pretrained


class _Model:
    def __init__(self, kind: str, name: str, device: str) -> None:
        self.model, self._processor = load_pretrained(kind, name, device)
        self._texts: dict[str, Tensor] = {}

    def texts(self, names: Sequence[str], encoder: Any) -> Tensor:
        if new := [each for each in names if each not in self._texts]:
            prompts = [f"a photo of {'an' if e[0] in 'aeiou' else 'a'} {e}" for e in new]
            words = self._processor(
                text=prompts, padding="max_length", truncation=True, return_tensors="pt"
            )
            features = _pooled(encoder.get_text_features(**words.to(self.model.device)))
            self._texts |= zip(new, torch.nn.functional.normalize(features), strict=True)
        return torch.stack([self._texts[each] for each in names])

    def pixels(self, frames: NDArray[np.uint8], side: int) -> Tensor:
        """Smaller than the processor would make them, which is several times quicker."""
        own = self._processor.image_processor
        pixels = torch.from_numpy(frames).to(self.model.device).permute(0, 3, 1, 2) / 255
        pixels = torch.nn.functional.interpolate(pixels, side, mode="bilinear", antialias=True)
        mean, spread = (
            pixels.new_tensor(e)[:, None, None] for e in (own.image_mean, own.image_std)
        )
        scaled: Tensor = (pixels - mean) / spread
        return scaled


def _pooled(features: Any) -> Tensor:
    pooled: Tensor = getattr(features, "pooler_output", features)
    return pooled


class Detector(_Model):
    """OWL-ViT or OWLv2."""

    def __init__(self, name: str, device: str) -> None:
        super().__init__("AutoModelForZeroShotObjectDetection", name, device)
        if not hasattr(self.model, "class_predictor"):
            raise BindingError(
                f"{name} is a {self.model.config.model_type}, not an OWL-ViT or OWLv2."
            )
        self.patch: int = self.model.config.vision_config.patch_size

    def __call__(self, frames: NDArray[np.uint8], names: Sequence[Sequence[str]]) -> list[Any]:
        """For each frame, (boxes, its names) logits; and (boxes, 4) centres and sides as shares."""
        model, pixels = self.model, self.pixels(frames, frames.shape[1])
        grid = model.image_embedder(pixel_values=pixels, interpolate_pos_encoding=True)[0]
        features = grid.flatten(1, 2)
        boxes = model.box_predictor(features, grid, interpolate_pos_encoding=True).cpu().numpy()
        logits = (
            model.class_predictor(own[None], self.texts(asked, model.base_model)[None])[0][0]
            for own, asked in zip(features, names, strict=True)
        )
        return [(each.cpu().numpy(), own) for each, own in zip(logits, boxes, strict=True)]


class Classifier(_Model):
    """SigLIP or CLIP."""

    def __init__(self, name: str, device: str) -> None:
        super().__init__("AutoModelForZeroShotImageClassification", name, device)

    def __call__(self, frames: NDArray[np.uint8], names: Sequence[str], side: int) -> Any:
        """(frames, names) probabilities."""
        seen = self.model.get_image_features(
            pixel_values=self.pixels(frames, side), interpolate_pos_encoding=True
        )
        alike = torch.nn.functional.normalize(_pooled(seen)) @ self.texts(names, self.model).T
        return (alike * self.model.logit_scale.exp()).softmax(dim=1).cpu().numpy()
