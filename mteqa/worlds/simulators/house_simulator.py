"""What the simulators of houses share: the body's moves, its sensors, and a planner."""

from __future__ import annotations

import math
import weakref
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any, Self

from attrs import asdict, evolve
from numpy.typing import ArrayLike

from mteqa.errors import HouseError, InputError, did_you_mean
from mteqa.worlds.body import ACTIONS, FORWARD, LEFT, RIGHT, Body, Pose, State
from mteqa.worlds.house.annotations import House
from mteqa.worlds.navigation.best_views import Sights
from mteqa.worlds.navigation.floor import Floor
from mteqa.worlds.navigation.planner import GridPlanner
from mteqa.worlds.rendering.appearance import USUAL, Appearance
from mteqa.worlds.rendering.house_mesh import Shapes
from mteqa.worlds.rendering.render import PICTURES, Camera, Frames
from mteqa.worlds.rendering.renderer import Renderer
from mteqa.worlds.simulator import Observation, Sensors
from mteqa.worlds.simulators.noise import Noise


class Site(ABC):
    """What a simulator builds from one house."""

    def __init__(self, house: House, body: Body, renderer: Renderer) -> None:
        self.house, self.body, self.renderer = house, body, renderer

    @property
    @abstractmethod
    def floor(self) -> Floor: ...

    @property
    @abstractmethod
    def sights(self) -> Sights: ...

    @cached_property
    def planner(self) -> GridPlanner:
        # We draw the frames that tell doors and windows apart ourselves. That is no method of the
        # site, since a planner that held its site would keep both alive until a full collection.
        fixture_sights = partial(self.renderer.scene, self.house, fixtures=True)
        return GridPlanner(self.house, self.body, self.floor, self.sights, fixture_sights)


class HouseSimulator(ABC):
    """Its sensors:

    - rgb: (height, width, 3) uint8, row 0 on top
    - depth: (height, width) float32 metres along the view axis
    - instances: (height, width) int32, as in `mteqa.worlds.rendering.mesh`
    - odometry: the Pose in the spawn's frame
    - collision: whether the last action was blocked
    """

    actions = ACTIONS
    sensors = (*PICTURES, "odometry", "collision")
    privileged_sensors = ("instances",)

    kind: str
    capacity: int | None = None
    """How many houses a batch should be spread over at most."""

    def __init__(
        self, body: Body | None = None, noise: Noise | None = None, appearance: Appearance = USUAL
    ) -> None:
        self.body, self.noise = body or Body(), noise or Noise()
        self.renderer = Renderer(appearance)
        self._sites: dict[int, Any] = {}

    def __getstate__(self) -> dict[str, Any]:
        """Sites are known by their houses' addresses, where a copy may later find other houses."""
        return vars(self) | {"_sites": {}}

    @abstractmethod
    def draw(
        self, houses: Sequence[House], eyes: ArrayLike, camera: Camera, pictures: Collection[str]
    ) -> Frames:
        """From any (x, y, z, yaw), one in each of the houses."""

    @abstractmethod
    def _build(self, house: House) -> Site: ...

    @property
    def furniture(self) -> str | Path | None:
        return self.renderer.appearance.furniture

    @property
    def shapes(self) -> Shapes:
        """The function that gives objects their meshes in the flat look."""
        return self.renderer.flat_shapes

    @property
    def options(self) -> dict[str, object]:
        return {**asdict(self.noise), **self.renderer.appearance.options}

    @property
    def name(self) -> str:
        """As --simulator takes it."""
        options = ",".join(f"{key}={value}" for key, value in self.options.items() if value)
        return f"{self.kind}:{options}" if options else self.kind

    @property
    def noisy_sensors(self) -> list[str]:
        return self.noise.sensors

    def without_noise(self, sensors: Collection[str]) -> Self:
        """A twin whose sensors of those names read truly. It shares what this one has built."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), noise=self.noise.without(sensors))
        return twin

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
            frames = self.draw(
                [state.house for state in states],
                [(state.pose.x, height, state.pose.z, state.pose.yaw) for state in states],
                Camera(sensors.width, sensors.height, self.body.fov),
                pictures,
            )
            for kind in pictures:
                # Copies, so that a frame that is kept neither holds nor shows its whole batch.
                for observation, frame in zip(observations, getattr(frames, kind), strict=True):
                    observation[kind] = frame.copy()
        for observation, state in zip(observations, states, strict=True):
            self.noise.spoil(observation, state)
            if "odometry" in sensors.names:
                observation["odometry"] = state.odometry
            if "collision" in sensors.names:
                observation["collision"] = state.collided
        return observations

    def planner(self, place: House) -> GridPlanner:
        site: Site = self._site(place)
        return site.planner

    def floor(self, place: House) -> Floor:
        site: Site = self._site(place)
        return site.floor

    def _step(self, state: State, action: str) -> State:
        if action == FORWARD:
            pose = self._site(state.house).floor.stepped(state.pose, self.body.step)
        elif action in (LEFT, RIGHT):
            pose = state.pose.turned(self.body.turn if action == LEFT else -self.body.turn)
        else:
            raise InputError(f'"{action}" is not an action: those are {", ".join(ACTIONS)}.')
        reckoned = self.noise.reckon(state, pose or state.pose, self.body)
        return State(state.house, pose or state.pose, state.spawn, pose is None, reckoned)

    def _site(self, house: House) -> Any:
        """A site lasts as long as its house does, and so holds only a copy of it."""
        site = self._sites.get(id(house))
        if site is None:
            site = self._sites[id(house)] = self._build(evolve(house))
            weakref.finalize(house, _forget, weakref.ref(self), id(house))
        return site


def _forget(simulator: weakref.ref[HouseSimulator], house: int) -> None:
    if (alive := simulator()) is not None:
        del alive._sites[house]
