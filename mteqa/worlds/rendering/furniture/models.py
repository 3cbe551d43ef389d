"""A file's model in the flat look, with one colour to a triangle.

It is stretched to fill an object's box and takes its colour, so no answer changes.
"""

from __future__ import annotations

import math

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from mteqa.worlds.house.annotations import Item, Vector
from mteqa.worlds.house.catalog import holds, levels
from mteqa.worlds.house.colors import COLORS
from mteqa.worlds.house.pixel_colors import named_colors
from mteqa.worlds.navigation.floor import Floats
from mteqa.worlds.rendering.mesh import FIRST_OBJECT, Mesh
from mteqa.worlds.rendering.render import Camera, Scene, render
from mteqa.worlds.rendering.shapes.sketch import lit

_PAINTED = 0.65
"""A model's commonest colours are painted over, until they make this share of what shows."""
_EYES = [(-3 * math.sin(a), 1.2, -3 * math.cos(a), 180 + math.degrees(a)) for a in (-0.8, 0, 0.8)]
_CAMERA = Camera(48, 48, 30, -22)


@frozen(eq=False)
class Model:
    name: str
    triangles: Floats
    """(T, 3, 3) in the unit cube, with the front at z = 0."""
    size: Floats
    """As it was made, in any unit."""
    colors: Floats
    """(T, 3) what is kept of its own colours."""
    shares: Floats
    """(T,) how much of the object's colour is added."""
    seat: float
    """The height in the cube of its largest surface that faces up."""

    @classmethod
    def of(cls, name: str, triangles: Floats, colors: NDArray[np.uint8]) -> Model:
        """The triangles have y up, and their front towards -z."""
        low, size = triangles.min(axis=(0, 1)), np.ptp(triangles, axis=(0, 1))
        size = size.clip(1e-3 * size.max())
        cube = (triangles - low) / size
        shown, names = _shown(cube, size), named_colors(colors)
        totals = np.bincount(names, shown, len(COLORS)) / shown.sum()
        order = np.argsort(-totals, kind="stable")
        painted = np.isin(names, order[: 1 + np.searchsorted(totals[order].cumsum(), _PAINTED)])
        light = colors.sum(axis=1) + 30.0
        shares = painted * (light / np.average(light, weights=shown * painted)).clip(0.8, 1.06)
        return cls(name, cube, size, np.where(painted[:, None], 0.0, colors), shares, _seat(cube))


def _shown(cube: Floats, size: Floats) -> Floats:
    """The pixels of each triangle in a few views from the front and above."""
    count, centered = len(cube), ((cube - 0.5) * size / size.max()).astype(np.float32)
    ids = np.arange(1, count + 1, dtype=np.int32)
    scene = Scene.of(Mesh(centered, np.zeros((count, 3), np.uint8), ids, np.zeros_like(ids)))
    seen = render(scene, _EYES, _CAMERA, ["instances"]).instances
    return np.asarray(np.bincount(seen.ravel(), minlength=count + 1)[1:] + 1e-3)


def _seat(cube: Floats) -> float:
    up = np.cross(cube[:, 1] - cube[:, 0], cube[:, 2] - cube[:, 0])[:, 1].clip(0)
    bands = np.round(cube[:, :, 1].mean(axis=1) * 40).astype(int)
    areas = np.bincount(bands, up)
    # The highest of the large ones: a mattress hides the frame under it.
    return float(np.flatnonzero(areas >= 0.5 * areas.max())[-1] / 40)


def flat_mesh(item: Item, model: Model, turned: bool, sun: Vector, light: Vector) -> Mesh:
    cube, size, yaw = model.triangles - 0.5, item.size, math.radians(item.yaw + 90 * turned)
    if holds(item.category) in ("seat", "bed") and model.seat > 0:
        # Or what lies on it would be buried, or float.
        seat = levels(item)[0] / size[1]
        cube[..., 1] = (
            np.interp(model.triangles[..., 1], (0, model.seat, 1.001), (0, seat, 1)) - 0.5
        )
    # The inner side of a base would flicker with the floor.
    cube[..., 1] = cube[..., 1].clip(min(0.001 / size[1], 0.1) - 0.5)
    sin, cos = math.sin(yaw), math.cos(yaw)
    axes = np.array([(cos, 0, -sin), (0, 1, 0), (sin, 0, cos)])
    triangles = (cube * (size[::-1] if turned else size)) @ axes + item.center
    paints = model.colors + model.shares[:, None] * COLORS[item.color]
    ids = np.full(len(triangles), FIRST_OBJECT + item.id, np.int32)
    colors = lit(triangles, paints, np.array(sun, np.float64), np.array(light, np.float64))
    return Mesh(triangles.astype(np.float32), colors, ids, np.zeros_like(ids))
