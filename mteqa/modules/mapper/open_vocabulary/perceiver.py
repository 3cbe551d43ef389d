"""The module `open-vocabulary`: a detector's boxes, cut down to masks by colour and depth."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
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
from mteqa.worlds.body import Body
from mteqa.worlds.house.catalog import CATALOG, likeness
from mteqa.worlds.house.colors import COLORS
from mteqa.worlds.house.pixel_colors import color_shares
from mteqa.worlds.rendering.render import Camera

_ROOMS = (
    "kitchen", "living room", "dining room", "bedroom", "bathroom", "office", "hallway",
    "laundry room", "garage", "gym",
)  # fmt: skip
_BUILDING = ("wall", "floor", "ceiling", "door", "window")
"""Asked for too, so that they are not taken for the object that they are most like."""
_AT_ONCE, _MOST_BOXES, _ROOM_SIDE = 4, 16, 224
_FLOOR = 0.03
_MISFIT = 4.0
"""Taken from a logit, for each log of a length by which a size does not fit."""
_ASKED = 1.0
"""Added to the logit of a name in the program, which is likely to be in the house."""
_SURE, _SAME, _INSIDE = 0.3, 0.5, 0.75
"""The score that counts as certain; the IoU of two boxes of one thing; and the share of a patch
that must lie in a box to be a part of its object."""


class OpenVocabulary:
    sensors = ("rgb", "depth")
    slots = (PERCEIVE,)

    def __init__(
        self,
        model: str,
        room_model: str | None,
        resolution: int,
        threshold: float,
        body: Body,
        device: str,
    ) -> None:
        if type(threshold) is not float or not 0 < threshold < 1:
            raise BindingError(f"threshold is a score between 0 and 1, not {threshold!r}.")
        self._detector, self._threshold = Detector(model, device), threshold
        if type(resolution) is not int or resolution < 1 or resolution % self._detector.patch:
            patch = self._detector.patch
            raise BindingError(f"resolution is a multiple of {patch} pixels, not {resolution!r}.")
        self.resolution, self._eye = resolution, body.eye_height
        self._focal = Camera(resolution, resolution, body.fov).lens[2]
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
        rises = (side / 2 - np.arange(side)[:, None] - 0.5) / self._focal
        raised = self._eye + rises * seen["depth"] > _FLOOR
        for at in _distinct(corners, scores, self._threshold):
            if logits[at].argmax() >= len(names):
                continue
            left, top, right, bottom = np.round(corners[at] * side).astype(int)
            within = np.zeros(patches.shape, np.bool_)
            within[top:bottom, left:right] = True
            mask = (np.bincount(patches[within], minlength=count) >= _INSIDE * sizes)[patches]
            if (mask := mask & raised).any():
                fitted = logits[at, : len(names)] - _misfits(
                    mask, seen["depth"], self._focal, names
                )
                kinds = dict(zip(names, softmax(fitted).tolist(), strict=True))
                colors = dict(zip(COLORS, color_shares(rgb[mask]).tolist(), strict=True))
                yield Detection(mask, kinds, colors, min(1.0, float(expit(fitted.max())) / _SURE))


def _misfits(mask: Any, depth: Any, focal: float, names: Sequence[str]) -> Any:
    """How far a mask is from the sizes that each name can have, which a picture cannot tell. What
    runs off the frame may be larger than it shows."""
    rows, columns = np.nonzero(mask)
    pixel = max(float(np.median(depth[mask])), 0.05) / focal
    shown = np.log((np.array([np.ptp(columns), np.ptp(rows)]) + 1) * pixel)
    whole = np.array([each.min() > 0 and each.max() < len(mask) - 1 for each in (columns, rows)])
    least, most = np.array([_limits(each) for each in names]).transpose(1, 0, 2)
    return _MISFIT * ((shown - most).clip(0) + 0.5 * whole * (least - shown).clip(0)).sum(axis=1)


@lru_cache(1024)
def _limits(name: str) -> Any:
    """Logs of the least and the most breadth and height that it can show. From above, its depth
    shows as height."""
    if (known := CATALOG.get(likeness(name))) is None:
        return np.log([(1e-3, 1e-3), (1e3, 1e3)])
    (x0, y0, z0), (x1, y1, z1) = known.smallest, known.largest
    return np.log([(min(x0, z0), y0), (math.hypot(x1, z1), y1 + 0.5 * max(x1, z1))])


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
