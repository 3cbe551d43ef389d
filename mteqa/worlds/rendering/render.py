"""Pictures of a mesh: `render(Scene.of(mesh), [(x, y, z, yaw)], Camera(128, 128)).rgb[0]`."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np
from attrs import field, frozen
from numpy.typing import ArrayLike, NDArray

from mteqa.errors import HouseError, InputError
from mteqa.worlds.compiled import compiled, in_parallel
from mteqa.worlds.rendering.frames import count_pixels, draw_frames
from mteqa.worlds.rendering.mesh import Mesh
from mteqa.worlds.rendering.projection import Lens
from mteqa.worlds.rendering.raster import Packed, Window
from mteqa.worlds.rendering.sampling import Textures
from mteqa.worlds.rendering.simd import LANES

MAX_SIDE = 8192
PICTURES = ("rgb", "depth", "instances")
_PIXELS_A_JOB = 2**17
"""Less work than this is not worth handing to another thread."""


@frozen
class Camera:
    width: int = 64
    height: int = 64
    fov: float = 60.0
    """Degrees from the left edge to the right."""
    pitch: float = 0.0
    """Degrees above level."""

    def __attrs_post_init__(self) -> None:
        if not (0 < self.width <= MAX_SIDE and 0 < self.height <= MAX_SIDE):
            size = f"{self.width} x {self.height}"
            raise InputError(f"A picture's sides are 1 to {MAX_SIDE} pixels, not {size}.")
        if not (0 < self.fov < 180 and -90 <= self.pitch <= 90):
            raise InputError("A field of view is under 180 degrees, and a pitch is -90 to 90.")

    @property
    def lens(self) -> Lens:
        focal = self.width / 2 / math.tan(math.radians(self.fov) / 2)
        return self.width, self.height, focal, math.radians(self.pitch)


class Frames(NamedTuple):
    """Row 0 is the top. A kind of picture that was not asked for has length 0."""

    rgb: NDArray[np.uint8]
    """(N, height, width, 3)"""
    depth: NDArray[np.float32]
    """(N, height, width) metres along the view axis; 0 where there is nothing."""
    instances: NDArray[np.int32]
    """(N, height, width) ids, as in Mesh.instances."""


@frozen(eq=False)
class Scene:
    """A mesh laid out for the rasteriser."""

    packed: Packed
    boxes: NDArray[np.float32] = field(repr=False)
    """(instances, 6): the centre and half extents of what has each id; NaN if nothing has."""
    textures: Textures | None = field(default=None, repr=False)
    """Only a TexturedScene has them."""
    is_quick = True

    @staticmethod
    def of(mesh: Mesh, paint: NDArray[np.int32] | None = None) -> Scene:
        """`paint` is drawn in place of the colours, as `Packed.paint` describes."""
        triangles = np.ascontiguousarray(mesh.triangles, np.float32)
        if not np.isfinite(triangles).all():
            raise HouseError("The mesh has a corner that is not a finite number.")
        if min(mesh.groups.min(initial=0), mesh.instances.min(initial=0)) < 0:
            raise HouseError("The mesh has a negative group or instance id.")
        groups, instances = mesh.groups.astype(np.int32), mesh.instances.astype(np.int32)
        if paint is None:
            paint = mesh.colors.astype(np.int32) @ np.array([1, 1 << 8, 1 << 16], np.int32)
        corners, paint, starts = _pack(triangles, paint, instances, groups)
        boxes = _boxes(triangles, groups, -(-(len(starts) - 1) // LANES) * LANES)
        boxes = boxes.reshape(-1, LANES, 6).transpose(0, 2, 1).copy()
        by_instance = _boxes(triangles, instances, int(instances.max(initial=0)) + 1)
        return Scene(Packed(corners, paint, starts, boxes), by_instance)

    def job(self, poses: NDArray[np.float64], lens: Lens, out: Frames) -> Callable[[], None]:
        """The work of drawing some frames, which may be done on any thread."""
        return partial(draw_frames, self.packed, self.textures, poses, lens, *out)

    def coverage(
        self, instance: int, poses: ArrayLike, camera: Camera, window: Window
    ) -> NDArray[np.int64]:
        checked = checked_poses(poses)
        if not 0 <= instance < len(self.boxes) or math.isnan(self.boxes[instance, 0]):
            return np.zeros((len(checked), 2), np.int64)
        box = self.boxes[instance]
        return count_pixels(self.packed, self.textures, checked, camera.lens, instance, box, window)


@compiled
def _pack(
    triangles: NDArray[np.float32],
    colors: NDArray[np.int32],
    instances: NDArray[np.int32],
    groups: NDArray[np.int32],
) -> tuple[NDArray[np.float32], NDArray[np.int32], NDArray[np.int32]]:
    count = 0
    for group in groups:
        count = max(count, group + 1)
    filled, starts = np.zeros(count, np.int32), np.zeros(count + 1, np.int32)
    for group in groups:
        filled[group] += 1
    for group in range(count):
        starts[group + 1] = starts[group] + (filled[group] + LANES - 1) // LANES
        filled[group] = 0
    corners = np.zeros((starts[-1], 9, LANES), np.float32)
    paint = np.zeros((starts[-1], 2, LANES), np.int32)
    for index, group in enumerate(groups):
        pack, lane = starts[group] + filled[group] // LANES, filled[group] % LANES
        filled[group] += 1
        for value in range(9):
            corners[pack, value, lane] = triangles[index, value // 3, value % 3]
        paint[pack, 0, lane], paint[pack, 1, lane] = colors[index], instances[index]
    return corners, paint, starts


@compiled
def _boxes(
    triangles: NDArray[np.float32], labels: NDArray[np.int32], count: int
) -> NDArray[np.float32]:
    boxes = np.full((count, 6), np.inf, np.float32)
    for index, label in enumerate(labels):
        for corner in range(3):
            for axis in range(3):
                boxes[label, axis] = min(boxes[label, axis], triangles[index, corner, axis])
                boxes[label, 3 + axis] = min(
                    boxes[label, 3 + axis], -triangles[index, corner, axis]
                )
    for label in range(count):
        for axis in range(3):
            low, high = boxes[label, axis], -boxes[label, 3 + axis]
            boxes[label, axis], boxes[label, 3 + axis] = (low + high) / 2, (high - low) / 2 + 1e-3
    return boxes


def checked_poses(poses: ArrayLike) -> NDArray[np.float64]:
    checked = np.array(poses, np.float64, order="C").reshape(-1, 4)
    if not math.isfinite(checked.sum()):
        raise InputError("A pose is four finite numbers: x, y, z and yaw.")
    return checked


def blank_frames(count: int, camera: Camera, pictures: Collection[str]) -> Frames:
    """In one block. The C library hands three smaller ones back to the system after each batch,
    and getting their pages again takes longer than drawing on them."""
    shape = (camera.height, camera.width)
    rgb, depth, ids = (count * math.prod(shape) * (kind in pictures) for kind in PICTURES)
    block = np.empty(4 * (depth + ids) + 3 * rgb, np.uint8)
    return Frames(
        block[4 * (depth + ids) :].reshape(-1, *shape, 3),
        block[: 4 * depth].view(np.float32).reshape(-1, *shape),
        block[4 * depth : 4 * (depth + ids)].view(np.int32).reshape(-1, *shape),
    )


def render(
    scenes: Scene | Sequence[Scene],
    poses: ArrayLike,
    camera: Camera,
    pictures: Collection[str] = PICTURES,
) -> Frames:
    """What is seen from each pose (x, y, z, yaw in degrees), in one scene or in one for each."""
    checked, lens = checked_poses(poses), camera.lens
    frames = blank_frames(len(checked), camera, pictures)
    if isinstance(scenes, Scene):
        runs = [(scenes, len(checked))]
    else:
        runs = [(scene, len(list(same))) for scene, same in groupby(scenes)]
    if sum(length for _, length in runs) != len(checked):
        raise InputError("Give one scene, or one scene for each pose.")
    jobs, first, share = [], 0, max(1, _PIXELS_A_JOB // (camera.width * camera.height))
    for scene, length in runs:
        for start in range(first, first + length, share):
            part = slice(start, min(start + share, first + length))
            out = Frames(frames.rgb[part], frames.depth[part], frames.instances[part])
            jobs.append(scene.job(checked[part], lens, out))
        first += length
    if len(checked) > share:
        in_parallel(jobs)
    else:
        for job in jobs:
            job()
    return frames
