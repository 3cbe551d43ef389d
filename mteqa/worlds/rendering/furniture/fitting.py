"""Fitting a textured model into an object's box, so that what rests on the object rests on it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from attrs import evolve
from numpy.typing import NDArray

from mteqa.worlds.compiled import compiled
from mteqa.worlds.house.annotations import Item, Vector, place
from mteqa.worlds.house.design import UNCHANGED, Finish, Matrix, Piece, Prop
from mteqa.worlds.rendering.furniture.painting import finished, repainted
from mteqa.worlds.rendering.furniture.textured_model import TexturedModel
from mteqa.worlds.rendering.mesh import FIRST_OBJECT, Mesh, unit
from mteqa.worlds.sweethome.models import model_of

Heights = tuple[tuple[float, float], ...]
Floats = NDArray[np.float64]

QUARTER_TURN: Matrix = ((0.0, 0.0, 1.0), (0.0, 1.0, 0.0), (-1.0, 0.0, 0.0))
_SHEEN = 32
_RESTING = 0.02
"""Metres between a thing's base and the surface under it, that nobody sees."""
_MOST_MOVED, _MOST_CUT_OFF = 0.2, 0.05
"""Shares of a model's height: by which a shelf may be moved, and that may stand above its top."""


class Fit(NamedTuple):
    """A model, and what is done to it. The fields are those of a Piece."""

    model: TexturedModel
    shape: Matrix = UNCHANGED
    finishes: tuple[tuple[str, Finish], ...] = ()
    heights: Heights = ()
    repainted: bool = True

    @classmethod
    def of(cls, piece: Piece) -> Fit:
        model = model_of(piece.asset, piece.upright, piece.detail)
        return cls(model, piece.shape, piece.finishes, piece.heights, piece.repainted)


def item_mesh(fit: Fit, item: Item, light: Vector) -> Mesh:
    model = finished(fit.model, fit.finishes, item.size)
    model = repainted(model, item) if fit.repainted and item.has_color else model
    mesh = placed(fit._replace(model=model), item, FIRST_OBJECT + item.id)
    # No paint is wholly black, and an object that was would show no shape.
    darkness = (1 - np.maximum.reduce(mesh.colors.T.copy()) / (1.6 * _SHEEN)).clip(0)
    colors = mesh.colors + darkness[:, None] * (float(_SHEEN) - mesh.colors)
    return evolve(mesh, colors=(colors * light).clip(0, 255).astype(np.uint8))


def placed(fit: Fit, box: Item | Prop, instance: int) -> Mesh:
    """The model in a box, in the house's frame."""
    mesh, cube = fit.model.mesh, _shaped(fit)
    if fit.heights:
        cube[..., 1] = _moved(cube[..., 1], fit.heights)
    # The inner side of a base would flicker with the floor.
    cube[..., 1] = cube[..., 1].clip(min(0.001 / box.size[1], 0.1))
    sin, cos = (round(each(math.radians(box.yaw)), 7) for each in (math.sin, math.cos))
    stretch = np.diag(box.size) @ np.array([(cos, 0, -sin), (0, 1, 0), (sin, 0, cos)])
    shape = np.transpose(fit.shape) / np.abs(fit.shape).sum(axis=1)
    from_true_shape = np.diag(1 / fit.model.size) @ shape @ stretch
    for_normals = np.ascontiguousarray(np.linalg.pinv(from_true_shape).T)
    normals = unit(_times(fit.model.surfaces.normals.astype(np.float64), for_normals, np.zeros(3)))
    triangles = _times(cube, stretch, box.center - stretch.sum(axis=0) / 2).astype(np.float32)
    uv = fit.model.surfaces.uv
    if np.linalg.det(fit.shape) < 0:  # A mirror would turn every face inside out.
        triangles, uv, normals = triangles[:, ::-1], uv[:, ::-1], normals[:, ::-1]
    return evolve(
        mesh,
        triangles=triangles,
        instances=np.full(len(triangles), instance, np.int32),
        surfaces=evolve(fit.model.surfaces, uv=uv, normals=normals),
    )


def _moved(shares: Any, heights: Sequence[tuple[float, float]]) -> Any:
    found, wanted = zip((0, 0), *heights, (1.001, 1), strict=True)
    return np.interp(shares, found, wanted)


@compiled
def _times(points: Floats, matrix: Floats, offset: Floats) -> Floats:
    """(T, 3, 3) points as rows, times a matrix, plus an offset. NumPy's product is not used, since
    its last bits differ between processors."""
    moved = np.empty_like(points)
    for index in range(len(points)):
        for corner in range(3):
            for axis in range(3):
                total = offset[axis]
                for along in range(3):
                    total += points[index, corner, along] * matrix[along, axis]
                moved[index, corner, axis] = total
    return moved


def _shaped(fit: Fit) -> Floats:
    """(T, 3, 3) mirrored, turned or tilted, and filling the unit cube again."""
    cube = fit.model.mesh.triangles.astype(np.float64)
    if fit.shape == UNCHANGED:
        return cube
    cube = _times(cube, np.array(fit.shape).T.copy(), np.zeros(3))
    along_axes = cube.reshape(-1, 3).T.copy()
    low, scale = along_axes.min(axis=1), 1 / np.ptp(along_axes, axis=1).clip(1e-9)
    return _times(cube, np.diag(scale), -low * scale)


def supporting(fit: Fit, item: Item, children: Sequence[Item]) -> tuple[Fit, list[Item]]:
    """The fit with its shelves or its seat moved to where things rest on the object, and those
    things for which the model has no place."""
    cube, heights, unsupported = _shaped(fit), dict[float, float](), []
    tolerance = _RESTING / item.size[1]
    for child in sorted(children, key=lambda each: -each.volume):
        wanted = round(min((child.bottom - item.bottom) / item.size[1], 1.0), 4)
        found = None if child.enclosed else _place_for(child, item, cube, wanted)
        if found is None:
            unsupported += [] if child.enclosed else [child]
            continue
        pairs = sorted({found: wanted, **heights}.items())
        in_order = all(low[1] < high[1] for low, high in pairwise(pairs))
        now = _moved(found, sorted(heights.items()))
        if in_order and all(abs(found - other) > tolerance for other in heights):
            heights[found] = wanted
        elif abs(now - wanted) > tolerance:
            unsupported.append(child)
    return fit._replace(heights=tuple(sorted(heights.items()))), unsupported


def _place_for(child: Item, item: Item, cube: Floats, wanted: float) -> float | None:
    """The height in the cube of the surface that a thing can be seen to rest on."""
    offset = (child.center[0] - item.center[0], child.center[2] - item.center[2])
    [(x, z)] = place((offset,), 0, 0, -item.yaw)
    x, z = x / item.size[0] + 0.5, z / item.size[2] + 0.5
    crossed, tall = _crossings(cube, 1, (x, z)), child.size[1] / item.size[1]
    for found in sorted(crossed.tolist(), key=lambda height: abs(height - wanted)):
        is_near = abs(found - wanted) <= (_MOST_CUT_OFF if wanted > 0.99 else _MOST_MOVED)
        has_headroom = not ((crossed > found + 1e-3) & (crossed < found + 0.9 * tall)).any()
        is_in_sight = not (_crossings(cube, 2, (x, found + 0.7 * tall)) < z).any()
        if is_near and has_headroom and is_in_sight and found > 0.01:
            return round(float(found), 4)
    return None


def _crossings(cube: Floats, axis: int, point: tuple[float, float]) -> Floats:
    """Where the line along one axis, through a point on the other two, meets the triangles."""
    first, second = (
        cube[..., other] - at
        for other, at in zip((number for number in range(3) if number != axis), point, strict=True)
    )
    weights = (
        first[:, [1, 2, 0]] * second[:, [2, 0, 1]] - first[:, [2, 0, 1]] * second[:, [1, 2, 0]]
    )
    totals = weights.sum(axis=1)
    met = ((weights >= 0).all(axis=1) | (weights <= 0).all(axis=1)) & (np.abs(totals) > 1e-12)
    return np.asarray((weights[met] * cube[met, :, axis]).sum(axis=1) / totals[met])
