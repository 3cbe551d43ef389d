"""The simulator for an agent that reads annotations and takes no step."""

from __future__ import annotations

from collections.abc import Sequence

from mteqa.worlds.body import Pose, State
from mteqa.worlds.house.annotations import House
from mteqa.worlds.simulator import Observation, Sensors


class Bodiless:
    """It draws nothing and plans nothing, so a spawn may be anywhere, even on a chair."""

    name = "bodiless"
    actions = sensors = privileged_sensors = ()

    def reset(self, places: Sequence[House], spawns: Sequence[Pose]) -> list[State]:
        poses = (Pose(*spawn) for spawn in spawns)
        return [State(house, pose, pose) for house, pose in zip(places, poses, strict=True)]

    def step(self, states: Sequence[State], actions: Sequence[str]) -> Sequence[State]:
        return states

    def observe(self, states: Sequence[State], sensors: Sensors) -> list[Observation]:
        return [Observation() for _ in states]
