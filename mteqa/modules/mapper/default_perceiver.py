"""What the mapper sees with, unless another module is bound to `perceive`."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from mteqa.dsl.language import PERCEIVE
from mteqa.errors import HouseWarning, InputError
from mteqa.executor.calls import Call
from mteqa.executor.percept import Percept
from mteqa.modules.mapper.open_vocabulary import defaults
from mteqa.modules.mapper.perception.perceiver import RESOLUTION, SENSORS, Perceiver


class DefaultPerceiver:
    """Its own networks in a simulator, and `open-vocabulary` in a recording if that will load."""

    sensors = SENSORS
    resolution = RESOLUTION
    slots = (PERCEIVE,)

    def __init__(self, own: Perceiver) -> None:
        self._own = own

    def batch(self, calls: Sequence[Call]) -> list[Percept]:
        """A recording is toured by itself, so its frames are never among a simulator's."""
        is_recorded = calls[0].observation.get("frame") is not None
        perceiver: Perceiver = self._for_recordings if is_recorded else self._own
        return perceiver.batch(calls)

    @cached_property
    def _for_recordings(self) -> Any:
        # These import torch, which a question in a simulator does not need.
        from mteqa.modules.mapper.open_vocabulary.models import Classifier, Detector
        from mteqa.modules.mapper.open_vocabulary.perceiver import OpenVocabulary

        device = str(self._own.networks.device)
        try:
            return OpenVocabulary(
                by_shape=self._own,
                detector=Detector(defaults.DETECTOR, device),
                classifier=Classifier(defaults.CLASSIFIER, device),
                resolution=defaults.RESOLUTION,
                threshold=defaults.THRESHOLD,
                every_frame=False,
            )
        except InputError as error:
            instead = "The mapper's own networks stand in, and they misname most real things."
            warnings.warn(f"{error}\n{instead}", HouseWarning, stacklevel=2)
            return self._own
