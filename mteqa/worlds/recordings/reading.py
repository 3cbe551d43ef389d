"""From a walk's folder to a Recording."""

from __future__ import annotations

import hashlib
import math
import warnings
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from attrs import define, evolve, field

from mteqa.errors import FileError, HouseError, HouseWarning
from mteqa.files.paths import user_path
from mteqa.files.text import stamp
from mteqa.status import counting
from mteqa.worlds.body import Pose
from mteqa.worlds.navigation.floor import Floats
from mteqa.worlds.optics import Optics
from mteqa.worlds.recordings import bearings
from mteqa.worlds.recordings.folders import Files, Listing, list_walk, read_matrix
from mteqa.worlds.recordings.key_frames import key_frames
from mteqa.worlds.recordings.pictures import (
    MILLIMETRES,
    TEN_METRES,
    Camera,
    read_pinhole,
    size_of,
)
from mteqa.worlds.recordings.recording import USUAL_PIXELS, Frame, Pictures, Recording, folder_of

MOST_USED = 400
"""Frames. A longer walk is thinned further."""
_APART, _TURNED = 0.1, math.radians(6)
"""A frame is used if the camera has moved so many metres, or turned so far, since the last."""
_USUAL_EYE, _EYES, _WIDEST = 1.4, (0.1, 2.6), 200
"""Metres: a camera's height if no floor shows, its heights on one floor, and a walk's extent."""
_NAMED = 5


class _Shot(NamedTuple):
    files: Files
    matrix: Floats
    depth: np.ndarray = np.empty(0)
    rgb: np.ndarray = np.empty(0)


@define
class _Skipped:
    counts: Counter[str] = field(factory=Counter)
    faults: list[str] = field(factory=list)

    def broken(self, fault: object) -> None:
        self.counts["with a missing or bad file"] += 1
        self.faults.append(str(fault))

    def __str__(self) -> str:
        counts = ", ".join(f"{count:,} {why}" for why, count in self.counts.items() if count)
        more = [f"... and {len(self.faults) - _NAMED:,} more."] * (len(self.faults) > _NAMED)
        return "\n".join([f"{counts}.", *self.faults[:_NAMED], *more])


def load_recording(name: str) -> Recording:
    """The one that "walk:DIR" names. It warns of the frames that it has to skip."""
    if not (written := folder_of(name)):
        raise HouseError("walk: needs a folder after it, as in walk:scans/scene0011_00.")
    listing = list_walk(user_path(written))
    paths = (path for files in (*listing.frames, listing.intrinsics) for path in files)
    stamps = hash((*listing.lacking, *(stamp(path) for path in paths if path.exists())))
    return _read(f"walk:{written}", user_path(written).resolve(), stamps)


@lru_cache(2)
def _read(name: str, *_: object) -> Recording:
    listing, skipped = list_walk(user_path(folder_of(name) or "")), _Skipped()
    skipped.faults += [f"{path} is missing." for path in listing.lacking]
    skipped.counts["with a missing or bad file"] = listing.partial
    tracked = _require_some(_tracked(listing.frames, skipped), name, skipped)
    camera = _camera(listing, tracked)
    shots = _require_some(_read_pictures(_thinned(tracked), camera, skipped), name, skipped)
    camera, shots = _in_true_units(camera, shots, name)
    camera, shots = _upright(camera, shots, name)
    on_floor = [shot for shot in shots if _EYES[0] < shot.matrix[1, 3] < _EYES[1]]
    skipped.counts["on another floor"] = len(shots) - len(on_floor)
    frames = _frames(_require_some(on_floor, name, skipped), camera)
    total = len(listing.frames) + listing.partial
    summary = f"{len(frames):,} of its {total:,} frames are used."
    if skipped.counts.total():
        summary += f" Skipped: {str(skipped).splitlines()[0]}"
        warnings.warn(f"{name}: of {total:,} frames, skipped {skipped}", HouseWarning, stacklevel=3)
    digest = hashlib.blake2b(digest_size=8)
    for shot in on_floor:
        digest.update(b"".join(file.read_bytes() for file in shot.files))
    return Recording(name, frames, digest.hexdigest(), summary)


def _require_some(shots: list[_Shot], name: str, skipped: _Skipped) -> list[_Shot]:
    if not shots:
        raise HouseError(f"{name} has no frame that can be used: {skipped}")
    return shots


def _tracked(frames: Sequence[Files], skipped: _Skipped) -> list[_Shot]:
    shots = []
    for files in frames:
        try:
            matrix = read_matrix(files.pose, (4,))
        except FileError as error:
            skipped.broken(error)
            continue
        turn = matrix[:3, :3]
        if not (np.isfinite(matrix).all() and turn.any()):
            skipped.counts["with lost tracking"] += 1
        elif abs(turn @ turn.T - np.eye(3)).max() > 0.02 or abs(matrix[3, :3]).max() > 1e-3:
            skipped.broken(f"{files.pose} is not a rotation with a position in its last column.")
        else:
            shots.append(_Shot(files, matrix))
    return shots


def _camera(listing: Listing, shots: Sequence[_Shot]) -> Camera:
    """For the size that most of the pictures have."""
    pinholes = []
    for kind, path in zip(("color", "depth"), listing.intrinsics, strict=True):
        paths, sizes = [getattr(shot.files, kind) for shot in shots], Counter[tuple[int, int]]()
        for each in paths[:: 1 + len(paths) // 20]:
            with suppress(FileError):
                sizes[size_of(each)] += 1
        size = sizes.most_common(1)[0][0] if sizes else size_of(paths[0])
        pinholes.append(read_pinhole(path, size, kind in path.name.lower()))
    return Camera(pinholes[0], pinholes[1])


def _thinned(shots: list[_Shot], scale: float = 1.0) -> list[_Shot]:
    kept = shots[:1]
    for shot in shots:
        new, last = shot.matrix, kept[-1].matrix
        cosine = ((new[:3, :3] * last[:3, :3]).sum() - 1) / 2
        turned, moved = math.acos(min(max(cosine, -1), 1)), math.dist(new[:3, 3], last[:3, 3])
        if max(moved / _APART, turned / _TURNED) >= scale:
            kept.append(shot)
    return kept if len(kept) <= MOST_USED else _thinned(shots, 1.2 * scale)


def _read_pictures(shots: Sequence[_Shot], camera: Camera, skipped: _Skipped) -> list[_Shot]:
    read, size = [], camera.shape_for(USUAL_PIXELS)[:2]
    for shot in counting(shots, "Reading the recording's frames"):
        try:
            rgb = camera.colors(shot.files.color, *size)
            read.append(shot._replace(rgb=rgb, depth=camera.depths(shot.files.depth, *size)))
        except FileError as error:
            skipped.broken(error)
    return read


def _in_true_units(camera: Camera, shots: list[_Shot], name: str) -> tuple[Camera, list[_Shot]]:
    """With depths in metres, and matrices as `bearings` has poses."""
    some, focal = shots[:80], camera.shape_for(USUAL_PIXELS)[2]
    matrices, levels = (
        np.array([shot.matrix for shot in some]),
        [shot.depth / camera.unit for shot in some],
    )
    if not (known := np.concatenate([level[level > 0] for level in levels])).size:
        raise HouseError(f"{name} has no depth: every pixel of it is 0.")
    # If the camera hardly moves, the likelier way must decide.
    units = (MILLIMETRES, TEN_METRES)[:: 1 if np.median(known) * MILLIMETRES < 6 else -1]
    ways = [(unit, axes) for unit in units for axes in (bearings.OPENCV, bearings.OPENGL)]
    scores = np.array(
        [
            bearings.agreement([level * u for level in levels], matrices @ axes, focal)
            for u, axes in ways
        ]
    )
    best = int((np.nan_to_num(scores) - 0.005 * np.arange(len(ways))).argmax())
    if scores[best] < 0.3:
        warnings.warn(
            f"{name}: its depths and poses do not fit together, so its map will be wrong. A pose "
            "goes from the camera to the world, in metres, and depth is in millimetres.",
            HouseWarning,
            stacklevel=4,
        )
    (unit, axes), was = ways[best], camera.unit
    changed = [
        shot._replace(matrix=shot.matrix @ axes, depth=shot.depth * (unit / was)) for shot in shots
    ]
    return evolve(camera, unit=unit), changed


def _upright(camera: Camera, shots: list[_Shot], name: str) -> tuple[Camera, list[_Shot]]:
    """In a world with y up from the floor, and with pictures that are the right way up."""
    poses, every = np.array([shot.matrix for shot in shots]), 1 + len(shots) // 60
    if np.ptp(poses[:, :3, 3], axis=0).max() > _WIDEST:
        raise HouseError(f"{name} spans more than {_WIDEST} m, the limit. Are its poses in metres?")
    depths, focal = [shot.depth for shot in shots[::every]], camera.shape_for(USUAL_PIXELS)[2]
    places, normals = bearings.surfaces_in(depths, poses[::every], focal)
    if not len(normals):
        raise HouseError(f"{name} has too little depth to tell which way is up.")
    up = bearings.world_up(normals, poses)
    eye = float(np.median(poses[:, :3, 3] @ up))
    if (floor := bearings.floor_level(places[normals @ up > 0.9] @ up, eye)) is None:
        floor, guess = eye - _USUAL_EYE, f"The camera is taken to be {_USUAL_EYE} m above it."
        warnings.warn(f"{name} never shows the floor. {guess}", HouseWarning, stacklevel=4)
    rightward, upward, _ = (up @ poses[:, :3, :3]).mean(axis=0)
    turns = round(math.atan2(rightward, upward) / (math.pi / 2)) % 4
    quarter = np.array([(0.0, 1, 0, 0), (-1, 0, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)])
    poses = poses @ np.linalg.matrix_power(quarter, turns)
    world, back = np.eye(4), -_heading(poses[0], up)
    world[:3, :3] = np.cross(up, back), up, back
    world[:3, 3] = -world[:3, :3] @ poses[0, :3, 3]
    world[1, 3] = -floor
    return evolve(camera, turns=turns), [
        _Shot(
            shot.files,
            pose,
            *(np.rot90(picture, turns).copy() for picture in (shot.depth, shot.rgb)),
        )
        for shot, pose in zip(shots, world @ poses, strict=True)
    ]


def _heading(pose: Floats, up: Floats) -> Floats:
    """The level way in which a camera faces. Straight down, that is towards its picture's top."""
    top, ahead = pose[:3, 1], pose[:3, 2]
    way = ahead if abs(ahead @ up) < 0.95 else top * -np.sign(ahead @ up)
    level: Floats = way - (way @ up) * up
    return level / np.linalg.norm(level)


def _frames(shots: Sequence[_Shot], camera: Camera) -> tuple[Frame, ...]:
    frames, up = [], np.array([0.0, 1, 0])
    for number, shot in enumerate(shots):
        back, (x, eye, z) = -_heading(shot.matrix, up), shot.matrix[:3, 3].tolist()
        axes = (np.array([np.cross(up, back), up, back]) @ shot.matrix[:3, :3]).T.tolist()
        focal = camera.shape_for(USUAL_PIXELS)[2]
        optics = Optics(focal, eye, *map(tuple, axes))
        pose = Pose(round(x, 6), round(z, 6)).turned(math.degrees(math.atan2(back[0], back[2])))
        pictures = Pictures(shot.rgb, shot.depth.astype(np.float32), optics)
        frames.append(Frame(number, len(shots), pose, pictures, shot.files, camera))
    keys = key_frames(frames)
    return tuple(evolve(frame, is_key=frame.number in keys) for frame in frames)
