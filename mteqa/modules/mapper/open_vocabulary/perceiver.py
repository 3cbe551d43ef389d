"""The module `open-vocabulary`: a detector's boxes, cut down to masks by colour and depth."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from scipy.special import expit, softmax

from mteqa.dsl.language import PERCEIVE
from mteqa.dsl.lexicon import canonical, is_room, matches
from mteqa.errors import BindingError
from mteqa.executor.calls import Call
from mteqa.executor.percept import Detection, Percept
from mteqa.modules.mapper.open_vocabulary.models import Classifier, Detector
from mteqa.modules.mapper.perception.patches import cut, painted
from mteqa.worlds.catalog import CATALOG
from mteqa.worlds.colors import COLORS
from mteqa.worlds.hues import color_shares

_ROOMS = (
    *("kitchen", "living room", "dining room", "bedroom", "bathroom", "office", "hallway"),
    *("laundry room", "garage", "gym"),
)
_BUILDING = ("wall", "floor", "ceiling", "door", "window")
"""Asked for too, so that they are not taken for the object that they are most like."""
_AT_ONCE, _MOST_BOXES, _ROOM_SIDE = 8, 16, 112
_ASKED = 1.0
"""Added to the logit of a name in the program, which is likely to be in the house."""
_SURE, _SAME, _INSIDE = 0.15, 0.5, 0.75
"""The score that counts as certain; the IoU of two boxes of one thing; and the share of a patch
that must lie in a box to be a part of its object."""


class OpenVocabulary:
    sensors = ("rgb", "depth")
    slots = (PERCEIVE,)

    def __init__(
        self, model: str, room_model: str | None, resolution: int, threshold: float, device: str
    ) -> None:
        if type(threshold) is not float or not 0 < threshold < 1:
            raise BindingError(f"threshold is a score between 0 and 1, not {threshold!r}.")
        self._detector, self._threshold = Detector(model, device), threshold
        if type(resolution) is not int or resolution < 1 or resolution % self._detector.patch:
            patch = self._detector.patch
            raise BindingError(f"resolution is a multiple of {patch} pixels, not {resolution!r}.")
        self.resolution = resolution
        self._classifier = Classifier(room_model, device) if room_model else None

    def batch(self, calls: Sequence[Call]) -> list[Percept]:
        with torch.inference_mode():
            parts = (calls[at : at + _AT_ONCE] for at in range(0, len(calls), _AT_ONCE))
            return [each for part in parts for each in self._percepts(part)]

    def _percepts(self, calls: Sequence[Call]) -> Iterator[Percept]:
        frames = np.stack([call.observation["rgb"] for call in calls])
        names = [_vocabulary([e for e in call.args if not is_room(e)], CATALOG) for call in calls]
        found = self._detector(frames, [(*each, *_BUILDING) for each in names])
        for call, frame, own, (logits, boxes) in zip(calls, frames, names, found, strict=True):
            for name in {each for phrase in call.args for each in matches(phrase, own)}:
                logits[:, own.index(name)] += _ASKED
            room = None
            if self._classifier is not None:
                rooms = _vocabulary([each for each in call.args if is_room(each)], _ROOMS)
                chances = self._classifier(frame[None], rooms, _ROOM_SIDE)[0]
                room = dict(zip(rooms, chances.tolist(), strict=True))
            yield Percept.of(self._detections(call.observation, own, logits, boxes), room)

    def _detections(
        self, seen: Any, names: Sequence[str], logits: Any, boxes: Any
    ) -> Iterator[Detection]:
        rgb, side = np.ascontiguousarray(seen["rgb"]), self.resolution
        runs, _, count, _, _ = cut(rgb, np.ascontiguousarray(seen["depth"], np.float32))
        patches = painted(runs, np.arange(count, dtype=np.int32), side)
        sizes, scores = np.bincount(patches.ravel(), minlength=count), expit(logits.max(axis=1))
        corners = np.c_[boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, :2] + boxes[:, 2:] / 2].clip(0, 1)
        for at in _distinct(corners, scores, self._threshold):
            if logits[at].argmax() >= len(names):
                continue
            left, top, right, bottom = np.round(corners[at] * side).astype(int)
            within = np.zeros(patches.shape, np.bool_)
            within[top:bottom, left:right] = True
            mask = (np.bincount(patches[within], minlength=count) >= _INSIDE * sizes)[patches]
            if mask.any():
                chances = softmax(logits[at, : len(names)].astype(np.float64))
                kinds = dict(zip(names, chances.tolist(), strict=True))
                colors = dict(zip(COLORS, color_shares(rgb[mask]).tolist(), strict=True))
                yield Detection(mask, kinds, colors, min(1.0, float(scores[at]) / _SURE))


def _vocabulary(asked: Sequence[str], usual: Any) -> list[str]:
    """The usual names, and any that is asked for and that none of them covers."""
    return [*usual, *dict.fromkeys(canonical(each) for each in asked if not matches(each, usual))]


def _distinct(corners: Any, scores: Any, threshold: float) -> list[int]:
    """The best of each lot of boxes that overlap."""
    kept, areas = list[int](), (corners[:, 2:] - corners[:, :2]).prod(axis=1)
    for at in np.argsort(-scores)[: int((scores >= threshold).sum())].tolist():
        low = np.maximum(corners[kept, :2], corners[at, :2])
        common = (np.minimum(corners[kept, 2:], corners[at, 2:]) - low).clip(0).prod(axis=1)
        if len(kept) < _MOST_BOXES and (common <= _SAME * (areas[kept] + areas[at] - common)).all():
            kept.append(at)
    return kept
