"""Best views, by the IoU of an object's mask with a rectangle in the middle of the frame."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Protocol

import numpy as np
from attrs import frozen
from numpy.typing import ArrayLike, NDArray

from mteqa.worlds.body import Body, Pose, ahead
from mteqa.worlds.house.annotations import Item
from mteqa.worlds.house.fixtures import Fixture
from mteqa.worlds.navigation.floor import Floats
from mteqa.worlds.navigation.places import in_parts
from mteqa.worlds.rendering.mesh import FIRST_OBJECT
from mteqa.worlds.rendering.raster import Window
from mteqa.worlds.rendering.render import Camera, Scene, render
from mteqa.worlds.simulator import MIDDLE, VIEW_SIZE, VISIBLE_PIXELS, View

_LEFT, _RIGHT, _TOP, _BOTTOM = (int(VIEW_SIZE * each) for each in MIDDLE)
RECTANGLE = _LEFT, _RIGHT - 1, _TOP, _BOTTOM - 1
"""The first and last column of MIDDLE, and then its rows."""
_AREA = (RECTANGLE[1] - RECTANGLE[0] + 1) * (RECTANGLE[3] - RECTANGLE[2] + 1)
_TURNED = 12
"""At how many of the best places the two neighbouring headings are tried as well."""
_FEW = 6
"""Looking at so many objects one by one takes about as long as drawing a whole frame."""


@frozen(eq=False)
class Views:
    """Views of one object, the best first. The object is visible in each."""

    places: Floats
    """(N, 2)"""
    sectors: NDArray[np.int64]
    """(N,) the heading, counted in Viewer.sectors of a circle."""
    pixels: NDArray[np.int64]
    ious: Floats


class Sights(Protocol):
    """A house's frames, of which a planner needs only counts."""

    @property
    def is_quick(self) -> bool:
        """Whether tens of thousands of them may be spent on one object."""

    def coverage(
        self, instance: int, poses: ArrayLike, camera: Camera, window: Window
    ) -> NDArray[np.int64]:
        """(N, 2): the pixels that show an instance from each pose, in all and in a window."""


class Viewer:
    """Looks at the objects of one house."""

    def __init__(self, scene: Sights, body: Body, fixture_scene: Callable[[], Sights]) -> None:
        """`fixture_scene` tells doors and windows apart, and is made only if one is looked at."""
        self._fixture_scene = cache(fixture_scene)
        self._scene, self._height = scene, body.eye_height
        self._camera = Camera(VIEW_SIZE, VIEW_SIZE, body.fov)
        self.sectors = min(body.headings, 12)
        self._directions = np.array([ahead(self.yaw(each)) for each in range(self.sectors)])

    def yaw(self, sector: int) -> float:
        return sector * 360 / self.sectors

    def facing(self, places: Floats, x: float, z: float) -> NDArray[np.int64]:
        """For each place, the sector that looks most nearly at a point."""
        # Not arctan2 or a matrix product, whose last bits differ between processors.
        across, along = self._directions.T
        scores = (x - places[:, :1]) * across + (z - places[:, 1:]) * along
        sectors: NDArray[np.int64] = scores.argmax(axis=1)
        return sectors

    def view(self, pose: Pose, item: Item) -> View:
        eye = (pose.x, self._height, pose.z, pose.yaw)
        counts = self._scene_of(item).coverage(FIRST_OBJECT + item.id, eye, self._camera, RECTANGLE)
        pixels, inside = counts[0].tolist()
        return View(pose, pixels, inside / (_AREA + pixels - inside))

    def visible_among(self, pose: Pose, items: Sequence[Item]) -> list[Item]:
        """Those of some objects that are visible from a pose. Of many, one whole frame first
        rules out those that have no pixel in it."""
        if len(items) > _FEW and isinstance(self._scene, Scene):
            eye = (pose.x, self._height, pose.z, pose.yaw)
            frame = render(self._scene, eye, self._camera, ["instances"]).instances
            drawn = set(np.flatnonzero(np.bincount(frame.ravel())).tolist())
            items = [
                item
                for item in items
                if FIRST_OBJECT + item.id in drawn or isinstance(item, Fixture)
            ]
        return [item for item in items if self.view(pose, item).visible]

    def most_pixels(self, item: Item, places: Floats) -> int:
        sectors = self.facing(places, item.center[0], item.center[2])
        return int(self._counts(item, places, sectors)[:, 0].max(initial=0))

    def views(self, item: Item, places: Floats) -> Views:
        sectors = self.facing(places, item.center[0], item.center[2])
        counts = self._counts(item, places, sectors)
        views = _ranked(places, sectors, counts)
        again = np.repeat(views.places[:_TURNED], 2, axis=0)
        turned = np.add.outer(views.sectors[:_TURNED], [-1, 1]).ravel() % self.sectors
        return _ranked(
            np.concatenate([places, again]),
            np.concatenate([sectors, turned]),
            np.concatenate([counts, self._counts(item, again, turned)]),
        )

    def glimpses(self, item: Item, places: Floats) -> Views:
        """Three headings at every place, since a thing is largest at the edge of a frame."""
        found = []
        for part in in_parts(places):
            facing = self.facing(part, item.center[0], item.center[2])
            sectors = np.add.outer(facing, [-1, 0, 1]).ravel() % self.sectors
            thrice = np.repeat(part, 3, axis=0)
            counts = self._counts(item, thrice, sectors)
            shown = counts[:, 0] >= VISIBLE_PIXELS
            found.append((thrice[shown], sectors[shown], counts[shown]))
        return _ranked(*map(np.concatenate, zip(*found, strict=True)))

    def farthest_sight(self, item: Item) -> float:
        """Metres from its centre beyond which an object is under a pixel wide, and so is not
        visible, even in a corner of the frame, where things are drawn largest."""
        diameter, focal = math.hypot(*item.size), self._camera.lens[2]
        enlargement = 1 + 2 * (VIEW_SIZE / 2 / focal) ** 2
        return diameter * (1 + focal * enlargement)

    def _counts(self, item: Item, places: Floats, sectors: NDArray[np.int64]) -> NDArray[np.int64]:
        eyes = np.empty((len(places), 4))
        eyes[:, ::2], eyes[:, 1], eyes[:, 3] = places, self._height, sectors * 360 / self.sectors
        scene = self._scene_of(item)
        return scene.coverage(FIRST_OBJECT + item.id, eyes, self._camera, RECTANGLE)

    def _scene_of(self, item: Item) -> Sights:
        return self._fixture_scene() if isinstance(item, Fixture) else self._scene


def viewing_range(item: Item) -> float:
    """From its centre. A level camera at 1 m sees no floor nearer than 1.7 m."""
    return max(2.5, 2 + math.hypot(item.size[0], item.size[2]) / 2)


def _ranked(places: Floats, sectors: NDArray[np.int64], counts: NDArray[np.int64]) -> Views:
    pixels, inside = counts.T
    ious = inside / (_AREA + pixels - inside)
    order = np.lexsort((-pixels, -ious))
    order = order[pixels[order] >= VISIBLE_PIXELS]
    return Views(places[order], sectors[order], pixels[order], ious[order])
