"""A picture of one object, which is embedded only if it stays among the object's best."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import numpy as np
from attrs import frozen
from numpy.typing import NDArray
from PIL import Image

from mteqa.modules.mapper.merging import Singles
from mteqa.modules.mapper.open_vocabulary.models import Classifier
from mteqa.worlds.house.catalog import likeness

SIDE = 160
_MARGIN, _SURROUNDINGS = 0.12, 0.5
"""The share of its size by which a picture reaches beyond the object, and how much of their
contrast its surroundings keep."""
_GRAY, _NEVER_HEARD = 128, 0.03
_ENOUGH_PIXELS, _CUT_OFF = 3000, 0.35
"""A larger view is no better; and what a view's merit loses for each edge that cuts it off."""


@frozen(eq=False, slots=False)
class Snapshot:
    classifier: Classifier
    frame: Callable[[], NDArray[np.uint8]]
    """Gives the whole frame's colours, which may be finer than the mask."""
    mask: NDArray[np.bool_]
    chances: Mapping[str, float]
    """Of each name, according to whatever found the object. It may be empty."""
    colors: Singles
    is_recorded: bool
    """A recording's frames are seen again by the next question, so their embeddings are cached."""

    def __deepcopy__(self, _: object) -> Snapshot:
        return self

    @cached_property
    def features(self) -> Singles:
        return self.classifier.features(self.picture(), cached=self.is_recorded)

    def chances_of(self, names: Sequence[str]) -> list[float]:
        """A name that is new to whatever found the object takes the chance of its likeness."""
        chances = self.chances
        return [chances.get(name, chances.get(likeness(name), _NEVER_HEARD)) for name in names]

    def picture(self) -> Image.Image:
        """A square round the object. Its surroundings are faded, so that a cushion is not named
        after the sofa that it lies on."""
        frame, (rows, columns) = Image.fromarray(self.frame()), np.nonzero(self.mask)
        box = np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])
        middle, half = (box[:2] + box[2:]) / 2, (0.5 + _MARGIN) * (box[2:] - box[:2]).max() + 1
        square = np.concatenate([middle - half, middle + half])
        scale = frame.width / self.mask.shape[1]
        gray = Image.new("RGB", (SIDE, SIDE), (_GRAY,) * 3)
        shown = _cut(frame, square * scale)
        within = _cut(Image.new("L", frame.size, 255), square * scale)
        weights = np.where(self.mask, 255, 255 * _SURROUNDINGS).astype(np.uint8)
        faded = Image.composite(shown, gray, _cut(Image.fromarray(weights), square))
        return Image.composite(faded, gray, within)


def merit_of(mask: NDArray[np.bool_], confidence: float) -> float:
    """A logarithm. The best view shows the object large, whole and inside the frame."""
    edges = sum(bool(edge.any()) for edge in (mask[0], mask[-1], mask[:, 0], mask[:, -1]))
    pixels = min(int(mask.sum()), _ENOUGH_PIXELS)
    return 0.5 * math.log(pixels + 1) + math.log(confidence + 1e-3) - _CUT_OFF * edges


def _cut(image: Image.Image, square: NDArray[np.float64]) -> Image.Image:
    left, top, right, bottom = np.rint(square).astype(int).tolist()
    return image.crop((left, top, right, bottom)).resize((SIDE, SIDE), Image.Resampling.BICUBIC)
