"""The light at any point of a surface, which is the mean of the like probes around it.

That smooths away the noise of the rays, and leaves no seam between two triangles. The result is
kept within a range in which white still looks white, and gray does not.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mteqa.worlds.compiled import compiled, inlined
from mteqa.worlds.house.annotations import House
from mteqa.worlds.rendering.lighting.grids import grids_of
from mteqa.worlds.rendering.lighting.probes import Probes, owners_of, probes_of
from mteqa.worlds.rendering.lighting.rays import (
    DAYLIGHT,
    LAMPLIGHT,
    OPENNESS,
    TRUST,
    Floats,
    row_of,
)
from mteqa.worlds.rendering.mesh import Mesh
from mteqa.worlds.rendering.projection import Row, dot, minus

_RADIUS = 2.1
"""Probes count up to this many times a grid's spacing away."""
_AMBIENT, _DIRECT = 0.5, 1.0
"""The light that comes from all around an open surface, and the most that lights add to it."""
_IN_A_CORNER, _IN_A_CORNER_OF_AN_OBJECT = 0.1, 0.7
"""The share of the ambient light that is left where nothing around is open."""
_BRIGHT_SIDE = (0.14, 0.24, 0.07)
_DAY, _LAMP = (0.92, 1.0, 1.1), (1.1, 1.0, 0.84)
_OFF_THE_PLANE = 0.025
"""Metres above or below a point's own surface, at which a probe counts half."""
_SAME_PLACE = 0.04
"""A fine mesh asks about nearly one place again and again. Within this, it gets one answer."""
_REMEMBERED = 4096


class Light(NamedTuple):
    """A house's probes, in a hash table of cubes that are twice the radius across."""

    probes: Probes
    radius: float
    starts: NDArray[np.int64]
    """(slots + 1,) the first probe in each slot."""


def light_in(house: House, mesh: Mesh, cached: bool = True) -> Light:
    """`mesh` is that of the house."""
    grids = grids_of(mesh)
    probes = probes_of(mesh, house, grids, owners_of(mesh, house), cached)
    radius = _RADIUS * grids.spacing
    count = 2 ** math.ceil(math.log2(4 * len(probes.points) + 1))
    slots = _slots(probes.points, probes.owners, radius, count)
    order = np.argsort(slots, kind="stable")
    starts = np.concatenate([[0], np.bincount(slots, minlength=count).cumsum()])
    return Light(Probes._make(array[order] for array in probes), radius, starts)


@inlined
def _slot(x: int, y: int, z: int, owner: Any, count: int) -> int:
    """The eight cubes that meet at a corner always have different slots."""
    mixed = (x >> 1) * 73856093 ^ (y >> 1) * 19349663 ^ (z >> 1) * 83492791 ^ owner * 2654435761
    return int((mixed << 3 | (x & 1) << 2 | (y & 1) << 1 | z & 1) & count - 1)


@compiled
def _slots(
    points: Floats, owners: NDArray[np.int32], radius: float, count: int
) -> NDArray[np.int64]:
    slots, scale = np.empty(len(points), np.int64), 0.5 / radius
    for index in range(len(points)):
        x, y, z = row_of(points, index)
        cube = math.floor(x * scale), math.floor(y * scale), math.floor(z * scale)
        slots[index] = _slot(cube[0], cube[1], cube[2], owners[index], count)
    return slots


@inlined
def _gather(point: Row, normal: Row, owner: Any, light: Light, means: Floats, row: int) -> None:
    """Writes the mean of the measures around a point into one row of `means`."""
    points, normals, owners, measures = light.probes
    scale, reach = 0.5 / light.radius, 1 / (light.radius * light.radius)
    x, y, z = point[0] * scale - 0.5, point[1] * scale - 0.5, point[2] * scale - 0.5
    left, low, near, count = math.floor(x), math.floor(y), math.floor(z), len(light.starts) - 1
    # What is taken where no probe is near: a fairly open place, under a lamp.
    total = 1e-5
    means[row] = 0
    for axis in range(3):
        means[row, LAMPLIGHT + axis] = total * (0.25 * normal[axis] + 0.15 * (axis == 1))
    means[row, OPENNESS] = total * 0.8
    for cube in range(8):
        slot = _slot(left + (cube & 1), low + (cube >> 1 & 1), near + (cube >> 2), owner, count)
        for probe in range(light.starts[slot], light.starts[slot + 1]):
            offset = minus(row_of(points, probe), point)
            closeness = 1 - dot(offset, offset) * reach
            likeness = dot(row_of(normals, probe), normal)
            if (closeness > 0) & (likeness > 0.1) & (owners[probe] == owner):
                height = dot(offset, normal) * (1 / _OFF_THE_PLANE)
                weight = (
                    (closeness * likeness) ** 2 * measures[probe, TRUST] / (1 + height * height)
                )
                total += weight
                for column in range(TRUST):
                    means[row, column] += np.float32(weight) * measures[probe, column]
    for column in range(TRUST):
        means[row, column] /= total


@inlined
def _gain(means: Floats, row: int, normal: Row, is_object: bool) -> Row:
    day = lamp = 0.0
    for axis in range(3):
        day += means[row, DAYLIGHT + axis] * normal[axis]
        lamp += means[row, LAMPLIGHT + axis] * normal[axis]
    day, lamp, openness = max(day, 0.0), max(lamp, 0.0), means[row, OPENNESS]
    least = _IN_A_CORNER_OF_AN_OBJECT if is_object else _IN_A_CORNER
    ambient = _AMBIENT * (least + (1 - least) * openness**2)
    if is_object:  # More comes from above, and from one side, which shows an object's shape.
        ambient *= 1.1 + dot(normal, _BRIGHT_SIDE)
    # Direct light is dimmed in a corner too, or nothing would seem to stand on the floor.
    softened = _DIRECT / (day + lamp + 0.6) * (1 if is_object else 0.35 + 0.65 * openness)
    # A square root is near enough to sRGB's curve.
    return (
        math.sqrt(ambient + softened * (day * _DAY[0] + lamp * _LAMP[0])),
        math.sqrt(ambient + softened * (day * _DAY[1] + lamp * _LAMP[1])),
        math.sqrt(ambient + softened * (day * _DAY[2] + lamp * _LAMP[2])),
    )


@compiled
def gains_at(points: Floats, normals: Floats, owners: NDArray[np.int32], light: Light) -> Floats:
    """(N, 3) by how much the light at each point multiplies its red, green and blue, in sRGB."""
    gains, means = np.empty_like(points), np.empty((_REMEMBERED, TRUST), np.float32)
    keys = np.full(_REMEMBERED, np.iinfo(np.int64).min, np.int64)
    for index in range(len(points)):
        point, normal, key = row_of(points, index), row_of(normals, index), np.int64(owners[index])
        for axis in range(3):
            key = (key * 1_000_003 + math.floor(point[axis] * (1 / _SAME_PLACE))) * 7
            key += math.floor(normal[axis] * 1.5 + 0.5)
        row = int(key * 0x2545F4914F6CDD1D >> 40) & _REMEMBERED - 1
        if keys[row] != key:
            keys[row] = key
            _gather(point, normal, owners[index], light, means, row)
        gains[index, 0], gains[index, 1], gains[index, 2] = _gain(
            means, row, normal, owners[index] >= 0
        )
    return gains
