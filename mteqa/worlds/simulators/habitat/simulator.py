"""The simulator `habitat`: habitat-sim's frames, and its navmesh for collisions.

A step is tested on the navmesh as a grid of its own 5 cm cells. So the planner searches exactly
what the body can do, and only a frame needs its scene to be open.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cached_property, partial
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mteqa.errors import HouseError, InputError
from mteqa.worlds.body import Body
from mteqa.worlds.house.annotations import House
from mteqa.worlds.navigation.floor import Floor
from mteqa.worlds.rendering.appearance import USUAL, Appearance
from mteqa.worlds.rendering.mesh import FIRST_OBJECT, WALL
from mteqa.worlds.rendering.raster import Window
from mteqa.worlds.rendering.render import Camera, Frames, blank_frames, checked_poses
from mteqa.worlds.rendering.renderer import Renderer
from mteqa.worlds.simulators.habitat.annotations import digest_of
from mteqa.worlds.simulators.habitat.navmesh import navigable
from mteqa.worlds.simulators.habitat.scenes import open_scene
from mteqa.worlds.simulators.habitat.stage import (
    FIRST_RIGID,
    OPEN_SCENES,
    Stage,
    library,
    opened,
    stage_of_house,
)
from mteqa.worlds.simulators.house_simulator import HouseSimulator, Site
from mteqa.worlds.simulators.noise import Noise
from mteqa.worlds.sources import fingerprint


class _Site(Site):
    is_quick = False

    def __init__(self, house: House, body: Body, renderer: Renderer, capacity: int) -> None:
        super().__init__(house, body, renderer)
        self._capacity, self._key = (
            capacity,
            (fingerprint(house), renderer.appearance, renderer.digest),
        )
        ids = house.scan.ids if house.scan else [FIRST_RIGID + item.id for item in house.objects]
        # The last entry is for any higher id.
        self._ids = np.full(max(ids, default=0) + 2, WALL, np.int32)
        self._ids[list(ids)] = FIRST_OBJECT + np.arange(len(ids))
        self._checked = False
        self._counts: dict[object, NDArray[np.uint16]] = {}

    @property
    def stage(self) -> Stage:
        if scan := self.house.scan:
            stage = open_scene(Path(scan.dataset), scan.scene, self._capacity)
            if not self._checked and digest_of(stage.labels()[0]) != scan.digest:
                raise HouseError(
                    f"The scene {scan.scene} in {scan.dataset} has other objects than when "
                    f"{self.house.name} was read from it. Restore it, or read it again."
                )
            self._checked = True
            return stage
        return opened(self._key, partial(stage_of_house, self.house, self.renderer), self._capacity)

    @cached_property
    def floor(self) -> Floor:
        return navigable(self.house, self.stage.navmesh(self.body))

    @property
    def sights(self) -> _Site:
        return self

    def draw(self, eyes: ArrayLike, camera: Camera, pictures: Collection[str]) -> Frames:
        raised = checked_poses(eyes) + np.array(
            [0, self.house.scan.floor if self.house.scan else 0, 0, 0]
        )
        frames = self.stage.draw(raised, camera, pictures)
        frames.instances[:] = self._ids.take(frames.instances, mode="clip")
        return frames

    def coverage(
        self, instance: int, poses: ArrayLike, camera: Camera, window: Window
    ) -> NDArray[np.int64]:
        """One frame serves for every object, so its counts are kept."""
        keys = [(camera, window, tuple(each)) for each in checked_poses(poses).tolist()]
        new = [key for key in dict.fromkeys(keys) if key not in self._counts]
        (left, right, top, bottom), count = window, FIRST_OBJECT + len(self.house.objects)
        if new:
            frames = self.draw([key[2] for key in new], camera, ["instances"])
            for key, ids in zip(new, frames.instances, strict=True):
                parts = ids, ids[top : bottom + 1, left : right + 1]
                counts = [np.bincount(part.ravel(), minlength=count) for part in parts]
                self._counts[key] = np.array(counts, np.uint16)
        return np.array([self._counts[key][:, instance] for key in keys], np.int64).reshape(-1, 2)


class HabitatSimulator(HouseSimulator):
    """Whatever is not an object reads WALL in `instances`."""

    kind = "habitat"
    capacity: int

    def __init__(
        self,
        body: Body | None = None,
        noise: Noise | None = None,
        appearance: Appearance = USUAL,
        scenes: int = OPEN_SCENES,
    ) -> None:
        if type(scenes) is not int or scenes < 1:
            raise InputError(f"scenes is how many may be open at once, from 1; not {scenes!r}.")
        library()
        super().__init__(body, noise, appearance)
        self.capacity = scenes

    @property
    def options(self) -> dict[str, object]:
        return {"scenes": self.capacity * (self.capacity != OPEN_SCENES), **super().options}

    def draw(
        self, houses: Sequence[House], eyes: ArrayLike, camera: Camera, pictures: Collection[str]
    ) -> Frames:
        poses, frames = checked_poses(eyes), blank_frames(len(houses), camera, pictures)
        sites = [self._site(house) for house in houses]
        for site in dict.fromkeys(sites):
            own = [at for at, each in enumerate(sites) if each is site]
            drawn = site.draw(poses[own], camera, pictures)
            for kind in pictures:
                getattr(frames, kind)[own] = getattr(drawn, kind)
        return frames

    def _build(self, house: House) -> Site:
        if house.scan and self.renderer.appearance.options:
            raise HouseError(
                f"{house.name} is a Habitat scene, so it keeps its own furniture and look."
            )
        return _Site(house, self.body, self.renderer, self.capacity)
