"""The module `open-vocabulary`, in which a pretrained model names each object from its best views.

The mapper's own networks find the objects. In real rooms they miss what is flush with a wall or
crowded together, so in a recording's key frames a detector finds them instead.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import scipy
import torch
from attrs import evolve
from PIL import Image

from mteqa.dsl.language import PERCEIVE
from mteqa.errors import BindingError
from mteqa.executor.calls import Call
from mteqa.executor.percept import Percept, Views
from mteqa.modules.mapper.open_vocabulary.detecting import detected
from mteqa.modules.mapper.open_vocabulary.models import Classifier, Detector
from mteqa.modules.mapper.open_vocabulary.names import Names, names_for
from mteqa.modules.mapper.open_vocabulary.naming import SnapshotReader
from mteqa.modules.mapper.open_vocabulary.snapshots import SIDE, Snapshot, merit_of
from mteqa.modules.mapper.perception.perceiver import RESOLUTION, Perceiver, pictures_in
from mteqa.worlds.simulator import Observation

_FEWEST_PIXELS = 30
"""Of an object's mask, for the view to be worth a look."""
_FINER = 4
"""How many times finer than its masks a recording's colours are read."""
_ROOM_EVERY = 10
"""Steps, or a recording's frames, from one look at the whole room to the next."""


class OpenVocabulary:
    sensors = ("rgb", "depth")
    slots = (PERCEIVE,)

    def __init__(
        self,
        by_shape: Perceiver,
        detector: Detector,
        classifier: Classifier | None,
        resolution: int,
        threshold: float,
        every_frame: bool,
    ) -> None:
        if type(threshold) is not float or not 0 < threshold < 1:
            raise BindingError(f"threshold is a score between 0 and 1, not {threshold!r}.")
        if type(resolution) is not int or resolution < 1 or resolution % detector.patch:
            patch = detector.patch
            raise BindingError(f"resolution is a multiple of {patch} pixels, not {resolution!r}.")
        self._by_shape, self._detector, self._classifier = by_shape, detector, classifier
        self.resolution, self._threshold = resolution, threshold
        # Without a classifier, only the detector knows the names that are asked for.
        self._every_frame = every_frame or classifier is None

    def batch(self, calls: Sequence[Call]) -> list[Percept]:
        return [self._percept(call) for call in calls]

    def _percept(self, call: Call) -> Percept:
        seen, names = call.observation, names_for(tuple(call.args))
        frame, graph = seen.get("frame"), self._by_shape.graph(*_small(seen))
        with torch.inference_mode():
            [percept] = self._by_shape.perceive([graph])
        percept = self._with_room(percept, call, names)
        if self._every_frame or (frame and frame.is_key):
            picture = self._for_detector(seen, graph.labels.shape)
            found = self._detector(picture, names.everything, cached=frame is not None)
            percept = detected(percept, graph, found, names, self._threshold)
        elif frame:  # In a real room, the names that the mapper's networks give are worthless.
            percept = evolve(percept, names=(), categories=percept.categories[:, :0])
        return evolve(percept, views=self._views(percept, seen, names))

    def _for_detector(self, seen: Observation, shape: tuple[int, ...]) -> Image.Image:
        """With about as many pixels as a square of the resolution, in whole patches."""
        if (frame := seen.get("frame")) is None:
            return Image.fromarray(seen["rgb"])
        patch, wide = self._detector.patch, math.sqrt(shape[1] / shape[0])
        sides = self.resolution * wide, self.resolution / wide
        return Image.fromarray(frame.rgb(*(patch * math.ceil(side / patch) for side in sides)))

    def _views(self, percept: Percept, seen: Observation, names: Names) -> Views | None:
        if self._classifier is None:
            return None
        frame, (height, width) = seen.get("frame"), percept.objects.shape
        rgb = partial(frame.rgb, _FINER * width, _FINER * height) if frame else seen["rgb"].view
        merits, snapshots = list[float](), list[Snapshot | None]()
        for number, confidence in enumerate(percept.confidences.tolist()):
            snapshot = Snapshot(
                classifier=self._classifier,
                frame=rgb,
                mask=percept.objects == number,
                chances=dict(zip(percept.names, percept.categories[number].tolist(), strict=True)),
                colors=percept.colors[number],
                is_recorded=frame is not None,
            )
            merits.append(merit_of(snapshot.mask, confidence))
            snapshots.append(snapshot if snapshot.mask.sum() >= _FEWEST_PIXELS else None)
        return Views(merits, snapshots, SnapshotReader(self._classifier, names))

    def _with_room(self, percept: Percept, call: Call, names: Names) -> Percept:
        """Now and then, the whole frame is named as a room. The mapper's own networks do not know
        real rooms, so a recording's other frames say nothing of the type."""
        frame = call.observation.get("frame")
        if self._classifier and not (frame.number if frame else call.step) % _ROOM_EVERY:
            rgb = frame.rgb(SIDE, SIDE) if frame else call.observation["rgb"]
            picture = Image.fromarray(rgb).resize((SIDE, SIDE))
            features = self._classifier.features(picture, cached=frame is not None)
            chances = scipy.special.softmax(self._classifier.logits(features, names.rooms))
        elif frame:
            chances = np.full(len(names.rooms), 1 / len(names.rooms))
        else:
            return percept
        types = np.tile(chances.astype(np.float32), (len(percept.room_types), 1))
        return evolve(percept, room_names=names.rooms, room_types=types)


def _small(seen: Observation) -> tuple[Any, ...]:
    """The pictures at the size that the mapper's own networks take."""
    if seen.get("frame") is not None:
        return pictures_in(seen)
    size = RESOLUTION, RESOLUTION
    pictures = Image.fromarray(seen["rgb"]), Image.fromarray(seen["depth"])
    return tuple(np.array(picture.resize(size, Image.Resampling.NEAREST)) for picture in pictures)
