"""Measuring the light at points, with Embree's rays."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mteqa.errors import InputError
from mteqa.worlds.compiled import compiled, in_parallel, inlined
from mteqa.worlds.rendering.lighting.lights import Lights
from mteqa.worlds.rendering.mesh import face_normals
from mteqa.worlds.rendering.projection import Row, cross, dot, minus

Floats = NDArray[np.float32]

DAYLIGHT, LAMPLIGHT, OPENNESS, TRUST = 0, 3, 6, 7
"""Columns of `Probes.measures`."""
_OPENNESS_RAYS, _NEAREST, _FARTHEST = 20, 0.12, 1.1
"""Each looks for something in the way, up to its own distance between those two."""
_LIGHT_RANGE = 7.0
_RAYS_A_BRIGHTNESS, _MOST_RAYS_A_LIGHT, _FAINT = 24, 8, 0.002
_PROBES_AT_ONCE = 4096
_GOLDEN = (0.6180339887, 0.7548776662, 0.5698402910)
"""Steps by which a few samples cover a range evenly."""


def measured(
    points: Floats, normals: Floats, rooms: NDArray[np.int32], lights: Lights, obstacles: Floats
) -> Floats:
    scene, facing = _embree_scene(obstacles), face_normals(obstacles)
    measures = np.zeros((len(points), TRUST + 1), np.float32)

    def measure(first: int) -> None:
        part = slice(first, first + _PROBES_AT_ONCE)
        directions, lengths = _openness_rays(normals[part], first)
        hits = scene.run(points[part].repeat(_OPENNESS_RAYS, axis=0), directions, dists=lengths)
        _add_openness(measures[part], hits, directions, facing)
        probes, directions, lengths, brightness, columns = _shadow_rays(
            points[part], normals[part], rooms[part], lights, first
        )
        if len(probes):
            hits = scene.run(points[part][probes], directions, dists=lengths, query="OCCLUDED")
            _add_light(measures[part], probes, columns, directions, brightness * (hits < 0))

    first_job, *jobs = [partial(measure, first) for first in range(0, len(points), _PROBES_AT_ONCE)]
    first_job()  # Embree builds its tree at the first ray.
    in_parallel(jobs)
    return measures


@compiled
def _add_openness(
    measures: Floats, hits: NDArray[np.int32], directions: Floats, facing: Floats
) -> None:
    for probe in range(len(measures)):
        clear = from_inside = 0
        for ray in range(probe * _OPENNESS_RAYS, (probe + 1) * _OPENNESS_RAYS):
            if hits[ray] < 0:
                clear += 1
            elif dot(row_of(facing, hits[ray]), row_of(directions, ray)) > 0:
                from_inside += 1
        measures[probe, OPENNESS] = clear / _OPENNESS_RAYS
        measures[probe, TRUST] = 0.01 + (1 - from_inside / _OPENNESS_RAYS) ** 6


@compiled
def _add_light(
    measures: Floats,
    probes: NDArray[np.int64],
    columns: NDArray[np.int64],
    directions: Floats,
    brightness: Floats,
) -> None:
    for ray, probe in enumerate(probes):
        for axis in range(3):
            measures[probe, columns[ray] + axis] += directions[ray, axis] * brightness[ray]


def _embree_scene(triangles: Floats) -> Any:
    try:
        from embreex.mesh_construction import TriangleMesh
        from embreex.rtcore_scene import EmbreeScene
    except ImportError:
        raise InputError(
            "The textured look needs Embree to bake its light. Run: pip install embreex. "
            "That has no build for Linux on Arm, where --look flat still works."
        ) from None
    scene = EmbreeScene()
    corners = triangles.reshape(-1, 3)
    TriangleMesh(scene, corners, np.arange(len(corners), dtype=np.int32).reshape(-1, 3))
    return scene


@inlined
def _sample(number: int, dimension: int) -> float:
    """The next of a sequence of numbers from 0 to 1 that never cluster."""
    return float((number * _GOLDEN[dimension] + 0.5) % 1.0)


@inlined
def row_of(array: Floats, index: int) -> Row:
    return float(array[index, 0]), float(array[index, 1]), float(array[index, 2])


@compiled
def _openness_rays(normals: Floats, first: int) -> tuple[Floats, Floats]:
    """Their directions, which are denser towards each normal, and their lengths."""
    directions = np.empty((len(normals) * _OPENNESS_RAYS, 3), np.float32)
    lengths = np.empty(len(directions), np.float32)
    turn = 2 * math.pi * (1 - _GOLDEN[0])
    for probe in range(len(normals)):
        normal = row_of(normals, probe)
        side = cross(normal, (0.0, 1.0, 0.0) if abs(normal[1]) < 0.7 else (1.0, 0.0, 0.0))
        other, scale = cross(normal, side), 1 / math.sqrt(dot(side, side))
        angle, shift = 2 * math.pi * _sample(first + probe, 1), _sample(first + probe, 2)
        cos, sin = math.cos(angle) * scale, math.sin(angle) * scale
        for ray in range(_OPENNESS_RAYS):
            share, at = (ray + shift) / _OPENNESS_RAYS, probe * _OPENNESS_RAYS + ray
            out, rise = math.sqrt(share), math.sqrt(1 - share)
            for axis in range(3):
                directions[at, axis] = (side[axis] * cos + other[axis] * sin) * out + normal[
                    axis
                ] * rise
            lengths[at] = _NEAREST + (_FARTHEST - _NEAREST) * _sample(at, 1) ** 2
            cos, sin = (
                cos * math.cos(turn) - sin * math.sin(turn),
                sin * math.cos(turn) + cos * math.sin(turn),
            )
    return directions, lengths


@inlined
def _brightness(offset: Row, normal: Row, lights: Lights, light: int) -> float:
    """How bright a point of a light is from a probe that it is `offset` from, if nothing is in
    the way. It is softened close by, and fades to nothing at the end of its range."""
    squared, facing = dot(offset, offset), row_of(lights.boxes[light], 4)
    if squared > _LIGHT_RANGE**2 or dot(offset, normal) <= 0:
        return 0.0
    slant = max(0.0, -dot(offset, facing) / math.sqrt(squared)) if dot(facing, facing) else 1.0
    return float(lights.powers[light] * slant * (1 - squared / _LIGHT_RANGE**2) / (squared + 0.6))


@inlined
def _ray_count(point: Row, normal: Row, lights: Lights, light: int) -> int:
    """More rays go to a brighter light. One that is low over the horizon counts as above it."""
    box = lights.boxes[light]
    offset = minus(row_of(box, 0), point)
    reach = 0.0
    for axis in range(1, 4):
        reach += abs(dot(row_of(box, axis), normal))
    if dot(offset, normal) + reach <= 0:
        return 0
    brightness = _brightness(offset, offset, lights, light)
    return min(math.ceil(brightness * _RAYS_A_BRIGHTNESS), _MOST_RAYS_A_LIGHT) * (
        brightness > _FAINT
    )


@compiled
def _shadow_rays(
    points: Floats, normals: Floats, rooms: NDArray[np.int32], lights: Lights, first: int
) -> tuple[NDArray[np.int64], Floats, Floats, Floats, NDArray[np.int64]]:
    """For each ray: its probe, direction and length, the brightness that it brings if it is
    clear, and the column of `Probes.measures` to which that is added."""
    counts = np.zeros((len(points), len(lights.powers)), np.uint8)
    for probe in range(len(points)):
        for light in range(len(lights.powers)):
            if lights.reach[rooms[probe], light]:
                counts[probe, light] = _ray_count(
                    row_of(points, probe), row_of(normals, probe), lights, light
                )
    total, ray = int(counts.sum()), 0
    probes, columns = np.empty(total, np.int64), np.empty(total, np.int64)
    directions = np.empty((total, 3), np.float32)
    lengths, brightness = np.empty(total, np.float32), np.empty(total, np.float32)
    for probe in range(len(points)):
        for light in range(len(lights.powers)):
            box, count = lights.boxes[light], counts[probe, light]
            for number in range((first + probe) * count, (first + probe + 1) * count):
                offset = to_middle = minus(row_of(box, 0), row_of(points, probe))
                for axis in range(3):
                    side, share = row_of(box, 1 + axis), 2 * _sample(number, axis) - 1
                    offset = minus(offset, (side[0] * share, side[1] * share, side[2] * share))
                length = math.sqrt(dot(offset, offset)) + 1e-9
                probes[ray], lengths[ray] = probe, length
                directions[ray] = offset[0] / length, offset[1] / length, offset[2] / length
                # Judged from nearer the light's middle, or chance would leave blotches on a wall.
                off = minus(to_middle, offset)
                steady = minus(to_middle, (0.3 * off[0], 0.3 * off[1], 0.3 * off[2]))
                brightness[ray] = _brightness(steady, row_of(normals, probe), lights, light) / count
                columns[ray] = DAYLIGHT if dot(row_of(box, 4), row_of(box, 4)) else LAMPLIGHT
                ray += 1
    return probes, directions, lengths, brightness, columns
