"""The built-in simulator, with a hand."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from attrs import evolve, field, frozen

from mteqa.errors import InputError
from mteqa.worlds.body import ACTIONS, Pose, State
from mteqa.worlds.house.annotations import House
from mteqa.worlds.rendering.mesh import FIRST_OBJECT, Mesh, join
from mteqa.worlds.rendering.render import PICTURES, Camera, Frames, Scene, render
from mteqa.worlds.rendering.renderer import Renderer, scene_of
from mteqa.worlds.simulator import Observation, Sensors
from mteqa.worlds.simulators.builtin import BuiltinSimulator
from mteqa.worlds.simulators.house_simulator import HouseSimulator
from mteqa.worlds.simulators.things.drawing import things_mesh
from mteqa.worlds.simulators.things.kinds import VERBS
from mteqa.worlds.simulators.things.layout import Layout, Thing
from mteqa.worlds.simulators.things.rules import Refused, act

HAND = 0.2
"""The depth at which what is held shows, in the corner of a frame."""


@frozen(eq=False, slots=False)
class Home:
    """A house as an episode finds it."""

    house: House
    layout: Layout
    task: Any = None
    """What is to be done there. Only privileged modules see it."""

    @property
    def name(self) -> str:
        return self.house.name


@frozen
class HomeState:
    home: Home = field(repr=False)
    body: State = field(repr=False)
    layout: Layout = field(repr=False)
    failure: str | None = None
    """Why the interaction that led here changed nothing."""

    @property
    def pose(self) -> Pose:
        return self.body.pose

    def to_json(self) -> dict[str, Any]:
        held = self.layout.held
        return self.body.to_json() | {"held": held and held.name, "failure": self.failure}


class _Actions(tuple[str, ...]):
    """A verb takes a name after it, as in "pick_up mug"."""

    def __contains__(self, action: object) -> bool:
        verb, _, name = str(action).partition(" ")
        return verb in VERBS if name.strip() else action in ACTIONS


class _Pictures:
    """A house's meshes, of which only the changed things' are drawn again."""

    def __init__(self, house: House, simulator: HouseSimulator) -> None:
        self._house, self._renderer = evolve(house), simulator.renderer
        self._shapes = self._renderer.shapes(house)
        self._things: dict[Thing, Mesh] = {}

    @cached_property
    def _whole(self) -> Mesh:
        return self._renderer.mesh(self._house)

    @cached_property
    def _light(self) -> Any:
        """It is measured once, so a thing that is moved leaves its shadow behind."""
        if self._whole.surfaces is None:
            return None
        from mteqa.worlds.rendering.lighting.gathering import light_in

        return light_in(self._house, self._whole)

    def _meshes(self, things: Sequence[Thing]) -> list[Mesh]:
        new = [thing for thing in things if thing not in self._things]
        self._things.update(zip(new, things_mesh(new, self._house, self._shapes), strict=True))
        return [self._things[each] for each in things]

    def scene(self, layout: Layout) -> Scene:
        first = dict(enumerate(self._house.objects))
        changed = [
            thing
            for thing in layout.things
            if thing.states or thing.item is not first.get(thing.id)
        ]
        same = ~np.isin(self._whole.instances, [FIRST_OBJECT + each.id for each in changed])
        shown = [
            thing for thing in changed if not (layout.carried(thing) or layout.shutting(thing))
        ]
        return scene_of(
            join([self._whole.only(same), *self._meshes(shown)]), self._house, self._light
        )

    def hand(self, layout: Layout, side: int) -> Frames:
        assert layout.held is not None
        item, things = layout.held.item, [layout.held, *layout.within(layout.held)]
        back, up = (1.15 * math.hypot(*item.size) * each for each in (0.8, 0.6))
        eye = item.center[0], item.center[1] + up, item.center[2] + back, 0
        scene = scene_of(join(self._meshes(things)), self._house, self._light)
        return render(scene, [eye], Camera(side, side, 50, -37))


class HomeSimulator:
    """Its sensors are a house's. `collision` is also true after an interaction that failed, and
    what is held shows in the lower right corner of each picture. Floors do not change."""

    actions = _Actions((*ACTIONS, *(f"{verb} NAME" for verb in VERBS)))
    sensors, privileged_sensors = HouseSimulator.sensors, HouseSimulator.privileged_sensors

    def __init__(self, houses: HouseSimulator) -> None:
        if not isinstance(houses, BuiltinSimulator):
            raise InputError("Things move only in the built-in simulator, not in another.")
        self.houses, self.body = houses, houses.body
        self._pictures = WeakKeyDictionary[Home, _Pictures]()
        self._drawn = WeakKeyDictionary[Home, dict[Any, Any]]()

    def __reduce__(self) -> tuple[Any, ...]:
        return HomeSimulator, (self.houses,)

    @property
    def renderer(self) -> Renderer:
        return self.houses.renderer

    def reset(self, places: Sequence[Home], spawns: Sequence[Pose]) -> list[HomeState]:
        bodies = self.houses.reset([place.house for place in places], spawns)
        return [
            HomeState(place, body, place.layout) for place, body in zip(places, bodies, strict=True)
        ]

    def step(self, states: Sequence[HomeState], actions: Sequence[str]) -> list[HomeState]:
        return [self._step(*pair) for pair in zip(states, actions, strict=True)]

    def observe(self, states: Sequence[HomeState], sensors: Sensors) -> list[Observation]:
        others = evolve(sensors, names=sensors.names.difference(PICTURES))
        observations = self.houses.observe([state.body for state in states], others)
        if pictures := [kind for kind in PICTURES if kind in sensors.names]:
            for state, observation in zip(states, observations, strict=True):
                observation.update(self._see(state, sensors, pictures))
        return observations

    def _step(self, state: HomeState, action: str) -> HomeState:
        if action in ACTIONS or action not in self.actions:
            return HomeState(state.home, self.houses.step([state.body], [action])[0], state.layout)
        verb, _, name = action.partition(" ")
        try:
            layout = act(state.home.house, state.layout, state.pose, verb, name.strip())
        except Refused as refusal:
            return evolve(state, body=evolve(state.body, collided=True), failure=str(refusal))
        return HomeState(state.home, evolve(state.body, collided=False), layout)

    def _see(self, state: HomeState, sensors: Sensors, pictures: list[str]) -> dict[str, Any]:
        home, layout, (x, z, yaw) = state.home, state.layout, state.pose
        if home not in self._pictures:
            self._pictures[home] = _Pictures(home.house, self.houses)
        if self._drawn.get(home, {}).get("layout") is not layout:
            self._drawn[home] = {"layout": layout, "scene": self._pictures[home].scene(layout)}
        drawn, camera = self._drawn[home], Camera(sensors.width, sensors.height, self.body.fov)
        frames = render(drawn["scene"], [(x, self.body.eye_height, z, yaw)], camera, pictures)
        seen = {kind: getattr(frames, kind)[0] for kind in pictures}
        self.houses.noise.spoil(seen, state.body)
        if layout.held and (side := min(sensors.width, sensors.height) // 4):
            hand = drawn[side] = drawn.get(side) or self._pictures[home].hand(layout, side)
            mask = hand.depth[0] > 0
            for kind, picture in seen.items():
                own = HAND if kind == "depth" else getattr(hand, kind)[0][mask]
                picture[-side:, -side:][mask] = own
        return seen
