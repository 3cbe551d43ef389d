"""The default simulator: our rasteriser, and collisions on a grid."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cached_property

from numpy.typing import ArrayLike

from mteqa.errors import HouseError
from mteqa.worlds.house.annotations import House
from mteqa.worlds.navigation.floor import Floor
from mteqa.worlds.rendering.render import Camera, Frames, Scene, render
from mteqa.worlds.simulators.house_simulator import HouseSimulator, Site

_TEXTURED_HOUSES = 24
"""In one batch. Each takes up to 80 MB."""


class _Site(Site):
    @cached_property
    def floor(self) -> Floor:
        return Floor.of(self.house, self.body)

    @cached_property
    def sights(self) -> Scene:
        return self.renderer.scene(self.house)


class BuiltinSimulator(HouseSimulator):
    kind = "builtin"

    def draw(
        self, houses: Sequence[House], eyes: ArrayLike, camera: Camera, pictures: Collection[str]
    ) -> Frames:
        return render([self._site(house).sights for house in houses], eyes, camera, pictures)

    def _build(self, house: House) -> Site:
        if house.scan is not None:
            fix = "Use --simulator habitat."
            raise HouseError(
                f"{house.name} is a Habitat scene, which only habitat-sim draws. {fix}"
            )
        if self.renderer.is_textured(house):
            self.capacity = _TEXTURED_HOUSES
        return _Site(house, self.body, self.renderer)
