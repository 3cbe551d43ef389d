"""Making a heavy model light enough to draw thousands of times a second."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import scipy
from attrs import evolve
from numpy.typing import NDArray

from mteqa.worlds.rendering.gltf.parts import Part
from mteqa.worlds.rendering.mesh import face_normals
from mteqa.worlds.rendering.textures.mapping import corner_numbers

Floats = NDArray[np.float64]

_FEW = 120
"""A part with no more triangles than this is left as it is."""
_STRAY = 0.012
"""How far a simplified part may be from its original, as a share of the whole model's size."""
_SAMPLES = 4000


class _Attempt(NamedTuple):
    allowance: int
    """A multiple of the part's share of the budget."""
    weld: float
    """The library stalls on some meshes unless their finest detail is merged first."""
    area_lost: float
    """At most, as a share."""


_ATTEMPTS = _Attempt(1, 1e-5, 0.1), _Attempt(2, 2e-3, 0.15), _Attempt(4, 6e-3, 0.7)


def simplified(parts: Sequence[Part], budget: int) -> list[Part]:
    """The model fills a cube of side 1 at most. It gets about `budget` triangles, and more where
    so few would change its shape, as they would a plant's."""
    counts = np.array([len(part.triangles) for part in parts])
    if counts.sum() <= 1.5 * budget:
        return list(parts)
    claims = np.sqrt(counts * np.array([_areas(part.triangles).sum() for part in parts]) ** 0.5)
    shares = budget * claims / (claims.sum() + 1e-20)
    return [_part(part, max(_FEW, int(share))) for part, share in zip(parts, shares, strict=True)]


def _areas(triangles: Floats) -> Floats:
    sides = triangles[:, 1:] - triangles[:, :1]
    return np.asarray(np.linalg.norm(np.cross(sides[:, 0], sides[:, 1]), axis=1) / 2)


def _part(part: Part, count: int) -> Part:
    import fast_simplification

    vertices, faces = _welded(part.triangles, _ATTEMPTS[0].weld)
    original = vertices[faces]
    area = _areas(original).sum() + 1e-20
    # Where a face was there twice, once was often its back.
    both_sides = evolve(part, two_sided=part.two_sided or len(faces) < 0.9 * len(part.triangles))
    for attempt in _ATTEMPTS:
        target = attempt.allowance * count
        if 1.3 * target >= len(part.triangles):
            break
        vertices, faces = _welded(original, attempt.weld)
        if len(faces) > target:
            vertices, faces = fast_simplification.simplify(vertices, faces, target_count=target)
        triangles = vertices[faces][_areas(vertices[faces]) > 0]
        kept_area = abs(_areas(triangles).sum() / area - 1) < attempt.area_lost
        if kept_area and (
            attempt is _ATTEMPTS[-1]
            or (len(triangles) < 2 * target and _is_close(triangles, original))
        ):
            return _painted_like(triangles, both_sides)
    return part


def _welded(triangles: Floats, weld: float) -> tuple[Floats, NDArray[np.int64]]:
    """Vertices, with those that are near each other made one, and each face that is left, once."""
    numbers = corner_numbers(triangles.reshape(-1, 3), weld)
    vertices, faces = np.zeros((numbers.max() + 1, 3)), numbers.reshape(-1, 3)
    vertices[numbers] = triangles.reshape(-1, 3)
    rising, first = np.unique(np.sort(faces, axis=1), axis=0, return_index=True)
    faces = faces[np.sort(first[(np.diff(rising) > 0).all(axis=1)])]
    return vertices, faces if len(faces) else numbers.reshape(-1, 3)[:1]


def _samples(triangles: Floats, count: int) -> tuple[Floats, NDArray[np.int64]]:
    """Points that are spread evenly over a surface, and the triangle of each."""
    rng, reached = np.random.default_rng(0), _areas(triangles).cumsum()
    chosen = np.searchsorted(reached, (np.arange(count) + 0.5) / count * reached[-1])
    weights = np.diff(np.sort(rng.random((count, 2))), prepend=0, append=1)
    return (triangles[chosen] * weights[..., None]).sum(axis=1), chosen


def _is_close(triangles: Floats, original: Floats) -> bool:
    """Whether nearly all of each surface is near to the other."""
    area = _areas(original).sum()
    dense = min(int(3 * area / _STRAY**2) + 100, 30_000)
    for these, those in (triangles, original), (original, triangles):
        tree = scipy.spatial.KDTree(_samples(those, dense)[0], balanced_tree=False)
        gaps, _ = tree.query(_samples(these, _SAMPLES // 4)[0])
        # Even a perfect copy is as far off as the samples are apart.
        if np.quantile(gaps, 0.99) > max(_STRAY, 1.5 * np.sqrt(area / dense)):
            return False
    return True


def _painted_like(triangles: Floats, part: Part) -> Part:
    """The library keeps only positions. So each new triangle takes the colour of the nearest old
    one that faces its way, and goes on with that one's texture."""
    points, owners = _samples(part.triangles, 4 * _SAMPLES + 4 * len(triangles))
    tree = scipy.spatial.KDTree(np.c_[points, 0.03 * face_normals(part.triangles)[owners]])
    nearest = owners[tree.query(np.c_[triangles.mean(axis=1), 0.03 * face_normals(triangles)])[1]]
    skin = part.skin
    if skin.uv is not None:
        old, places = part.triangles[nearest], skin.uv[nearest]
        along_sides = (triangles - old[:, :1]) @ np.linalg.pinv(old[:, 1:] - old[:, :1])
        skin = evolve(skin, uv=places[:, :1] + along_sides @ (places[:, 1:] - places[:, :1]))
    return evolve(part, triangles=triangles, colors=part.colors[nearest], skin=skin)
