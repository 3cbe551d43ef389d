"""The memory module that keeps a Map."""

from __future__ import annotations

from collections.abc import Collection
from copy import copy

import numpy as np

from mteqa.executor.calls import Call
from mteqa.modules.mapper.memory import Map
from mteqa.modules.mapper.perception.perceiver import RESOLUTION, SENSORS
from mteqa.modules.mapper.priors import Priors
from mteqa.modules.mapper.recorded.memory import RecordedMap
from mteqa.worlds.body import Body
from mteqa.worlds.simulator import Observation


class Mapping:
    sensors: tuple[str, ...] = SENSORS
    resolution = RESOLUTION
    privileged = False
    parts = ("matching",)
    new_map = Map

    def __init__(
        self, perceive: object, priors: Priors, body: Body, producer: str, is_wary: bool = False
    ) -> None:
        self.perceive, self.body = perceive, body
        self._settings = priors, body, producer, is_wary

    def with_oracles(self, parts: Collection[str]) -> Mapping:
        twin = copy(self)
        twin.sensors, twin.privileged = (*SENSORS, "instances"), True
        return twin

    def attends(self, own: Map, observation: Observation) -> bool:
        if isinstance(own, RecordedMap):
            return not own.is_whole
        return own.is_news(observation["odometry"])

    def __call__(self, call: Call) -> Map:
        if (frame := call.observation.get("frame")) is not None:
            recorded = call.state or RecordedMap(*self._settings)
            recorded.watch(frame, *call.args or [None])
            return recorded
        seen, own = call.observation, call.state or self.new_map(*self._settings)
        own.true_ids = seen["instances"] if self.privileged else None
        depth = np.ascontiguousarray(seen["depth"], np.float32)
        own.update(seen["odometry"], seen["collision"], depth, *call.args or [None])
        return own
