"""Finding a frame's objects with a detector, whose boxes are cut down to masks by depth."""

from __future__ import annotations

import math

import numpy as np
import scipy
from attrs import evolve
from numpy.typing import NDArray

from mteqa.executor.percept import Percept
from mteqa.modules.mapper.merging import Singles
from mteqa.modules.mapper.open_vocabulary.models import Found
from mteqa.modules.mapper.open_vocabulary.names import Names
from mteqa.modules.mapper.perception.graph import Graph
from mteqa.modules.mapper.sizes import misfits
from mteqa.worlds.house.colors import COLORS
from mteqa.worlds.house.pixel_colors import lit_color_shares, under_white_light
from mteqa.worlds.navigation.floor import Floats
from mteqa.worlds.recordings.pictures import points_in

Mask = NDArray[np.bool_]

_MOST_BOXES, _FEWEST_PIXELS = 18, 12
_SURE, _SAME = 0.25, 0.55
"""The score that counts as certain, and the IoU of two boxes of one thing."""
_INSIDE, _FILLED = 0.7, 0.15
"""The share of a patch that must lie in a box to be a part of its object, and the share of the
box that such patches must fill. Otherwise the object is flush with something larger."""
_FLOOR = 0.07
"""Metres, up to which a level surface is the floor."""
_SHARPNESS = 2.0
"""A detector scores each name by itself, so that its logits lie too close together to choose."""
_PART = 0.6
"""A box within another is only a part of it, if its score is under this share of the other's."""


def detected(
    percept: Percept, graph: Graph, found: Found, names: Names, threshold: float
) -> Percept:
    """The percept, with a detector's objects in place of its own. `found.logits` has a column for
    each of `names.everything`."""
    depth, scores = np.reciprocal(graph.near), scipy.special.expit(found.logits.max(axis=1))
    points = points_in(depth, graph.optics.focal) @ np.array(graph.optics[2:])
    points[..., 1] += graph.optics.eye
    is_level = graph.surfaces[graph.labels, 1] > 0.7
    is_raised = ~(is_level & (points[..., 1] < _FLOOR))
    masks, categories, confidences = [], [], []
    for box in _distinct(found.corners, scores, threshold):
        mask = _mask(found.corners[box], graph, depth, is_raised)
        if found.logits[box].argmax() < len(names.objects) and mask.sum() >= _FEWEST_PIXELS:
            logits = found.logits[box, : len(names.objects)]
            masks.append(mask)
            categories.append(
                scipy.special.softmax(_SHARPNESS * logits - _misfits(mask, points, names.objects))
            )
            confidences.append(min(1.0, scores[box] / _SURE))
    objects = np.full(depth.shape, -1, np.int32)
    for number in sorted(range(len(masks)), key=lambda each: -masks[each].sum()):
        objects[masks[number]] = number
    lit = under_white_light(graph.rgb)
    # What lies on a thing or before it does not count towards its colour.
    parts = (own if (own := objects == at).any() else mask for at, mask in enumerate(masks))
    return evolve(
        percept,
        objects=objects,
        names=names.objects,
        categories=np.array(categories, np.float32).reshape(-1, len(names.objects)),
        colors=np.array([lit_color_shares(lit[part]) for part in parts], np.float32).reshape(
            -1, len(COLORS)
        ),
        confidences=np.array(confidences, np.float32),
        boxes=None,
        views=None,
    )


def _distinct(corners: Singles, scores: Singles, threshold: float) -> list[int]:
    """The best of each lot of boxes that overlap."""
    kept, areas = list[int](), (corners[:, 2:] - corners[:, :2]).prod(axis=1)
    for box in np.argsort(-scores)[: int((scores >= threshold).sum())].tolist():
        low = np.maximum(corners[kept, :2], corners[box, :2])
        common = (np.minimum(corners[kept, 2:], corners[box, 2:]) - low).clip(0).prod(axis=1)
        either = areas[kept] + areas[box] - common
        is_part = (common > 0.8 * areas[box]) & (scores[box] < _PART * scores[kept])
        is_lesser = (common > _SAME * either) | (is_part & (scores[box] < _SURE / 2))
        if len(kept) < _MOST_BOXES and not is_lesser.any():
            kept.append(box)
    return kept


def _mask(corners: Singles, graph: Graph, depth: Singles, is_raised: Mask) -> Mask:
    """The patches within a box, without the floor or what is far behind or before the rest."""
    left, top, right, bottom = np.rint(corners * np.tile(depth.shape[::-1], 2)).astype(int)
    within = np.zeros(depth.shape, np.bool_)
    within[top:bottom, left:right] = True
    inside = np.bincount(graph.labels[within], minlength=len(graph.surfaces))
    mask = (inside >= _INSIDE * graph.surfaces[:, 6])[graph.labels] & within & is_raised
    if mask.sum() < _FILLED * within.sum():
        mask = within & is_raised
    if not mask.any():
        return mask
    usual = float(np.median(depth[mask]))
    breadth = usual * max(right - left, (bottom - top) / 2) / graph.optics.focal
    return np.asarray(mask & (abs(depth - usual) < 0.08 + 0.7 * breadth))


def _misfits(mask: Mask, points: Floats, names: tuple[str, ...]) -> Floats:
    x, y, z = np.ptp(np.quantile(points[mask], (0.03, 0.97), axis=0), axis=0) + 0.02
    top = float(np.quantile(points[mask, 1], 0.97))
    is_cut_off = mask[[0, -1]].any() or mask[:, [0, -1]].any()
    return misfits(math.hypot(x, z), (y, top), names, is_whole=not is_cut_off)
