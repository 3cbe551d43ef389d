"""The default simulator: our rasteriser, and collisions on a grid."""

from __future__ import annotations

import math
import weakref
from collections.abc import Sequence
from functools import cached_property

from attrs import asdict, evolve

from mteqa.errors import HouseError, InputError, did_you_mean
from mteqa.worlds.body import ACTIONS, FORWARD, LEFT, RIGHT, Body, Pose, State
from mteqa.worlds.build import house_mesh
from mteqa.worlds.floor import Floor
from mteqa.worlds.house import House
from mteqa.worlds.noise import Noise
from mteqa.worlds.planner import GridPlanner
from mteqa.worlds.render import PICTURES, Camera, Scene, render
from mteqa.worlds.simulator import Observation, Sensors


class _Site:
    """What is built from one house."""

    def __init__(self, house: House, body: Body) -> None:
        self.house, self.body, self.floor = house, body, Floor.of(house, body)

    @cached_property
    def scene(self) -> Scene:
        return Scene.of(house_mesh(self.house))

    @cached_property
    def planner(self) -> GridPlanner:
        return GridPlanner(self.house, self.body, self.floor, self.scene)


class BuiltinSimulator:
    """Its sensors:

    - rgb: (height, width, 3) uint8, row 0 on top
    - depth: (height, width) float32 metres along the view axis
    - instances: (height, width) int32, as in `mteqa.worlds.mesh`
    - odometry: the Pose in the spawn's frame
    - collision: whether the last action was blocked
    """

    actions = ACTIONS
    sensors = (*PICTURES, "odometry", "collision")
    privileged_sensors = ("instances",)

    def __init__(self, body: Body | None = None, noise: Noise | None = None) -> None:
        self.body, self.noise = body or Body(), noise or Noise()
        self._sites: dict[int, _Site] = {}

    @property
    def name(self) -> str:
        """As --simulator takes it."""
        options = ",".join(f"{key}={value:g}" for key, value in asdict(self.noise).items() if value)
        return f"builtin:{options}" if options else "builtin"

    def reset(self, places: Sequence[House], spawns: Sequence[Pose]) -> list[State]:
        states = []
        for house, spawn in zip(places, spawns, strict=True):
            pose = Pose(*map(float, spawn)).turned(0)
            if not (math.isfinite(pose.yaw) and self._site(house).floor.holds(pose.x, pose.z)):
                raise HouseError(
                    f"The body cannot start at x={pose.x:g}, z={pose.z:g}, yaw={spawn[2]:g} in "
                    f"{house.name}: that is outdoors, or too near a wall or furniture."
                )
            states.append(State(house, pose, pose))
        return states

    def step(self, states: Sequence[State], actions: Sequence[str]) -> list[State]:
        return [self._step(*pair) for pair in zip(states, actions, strict=True)]

    def observe(self, states: Sequence[State], sensors: Sensors) -> list[Observation]:
        for name in sensors.names.difference(self.sensors):
            raise InputError(f'There is no sensor "{name}".{did_you_mean(name, self.sensors)}')
        observations = [Observation() for _ in states]
        if pictures := [kind for kind in PICTURES if kind in sensors.names]:
            height = self.body.eye_height
            frames = render(
                [self._site(state.house).scene for state in states],
                [(state.pose.x, height, state.pose.z, state.pose.yaw) for state in states],
                Camera(sensors.width, sensors.height, self.body.fov),
                pictures,
            )
            for kind in pictures:
                # Copies, so that a frame that is kept neither holds nor shows its whole batch.
                for observation, frame in zip(observations, getattr(frames, kind), strict=True):
                    observation[kind] = frame.copy()
        for observation, state in zip(observations, states, strict=True):
            if self.noise.depth_noise and "depth" in sensors.names:
                self.noise.blur(observation["depth"], state)
            if "odometry" in sensors.names:
                observation["odometry"] = state.odometry
            if "collision" in sensors.names:
                observation["collision"] = state.collided
        return observations

    def planner(self, place: House) -> GridPlanner:
        return self._site(place).planner

    def floor(self, place: House) -> Floor:
        return self._site(place).floor

    def _step(self, state: State, action: str) -> State:
        if action == FORWARD:
            pose = self._site(state.house).floor.stepped(state.pose, self.body.step)
        elif action in (LEFT, RIGHT):
            pose = state.pose.turned(self.body.turn if action == LEFT else -self.body.turn)
        else:
            raise InputError(f'"{action}" is not an action: those are {", ".join(ACTIONS)}.')
        reckoned = self.noise.reckon(state, pose or state.pose, self.body)
        return State(state.house, pose or state.pose, state.spawn, pose is None, reckoned)

    def _site(self, house: House) -> _Site:
        """A site lasts as long as its house does, and so holds only a copy of it."""
        site = self._sites.get(id(house))
        if site is None:
            site = self._sites[id(house)] = _Site(evolve(house), self.body)
            weakref.finalize(house, _forget, weakref.ref(self), id(house))
        return site


def _forget(simulator: weakref.ref[BuiltinSimulator], house: int) -> None:
    if (alive := simulator()) is not None:
        del alive._sites[house]
