"""A recorded walk, with its frames in an upright world whose origin is under the first of them."""

from __future__ import annotations

import math
import re
from typing import NamedTuple

import numpy as np
from attrs import field, frozen
from numpy.typing import NDArray

from mteqa.worlds.body import Pose
from mteqa.worlds.navigation.floor import Floats
from mteqa.worlds.optics import Optics
from mteqa.worlds.recordings.folders import Files
from mteqa.worlds.recordings.pictures import Camera, points_in

USUAL_PIXELS = 160 * 120
"""Pictures of this size are held in memory. Any other is read from its file."""
_NAMED = re.compile(r"\s*walk\s*:\s*(.*?)\s*", re.IGNORECASE | re.DOTALL)


class Pictures(NamedTuple):
    rgb: NDArray[np.uint8]
    depth: NDArray[np.float32]
    optics: Optics


@frozen(eq=False)
class Frame:
    number: int
    """Among the frames that are used, from 0."""
    count: int
    """Of the frames that are used."""
    pose: Pose
    _usual: Pictures = field(repr=False)
    _files: Files = field(repr=False)
    _camera: Camera = field(repr=False)
    is_key: bool = False
    """Whether it is among the few that hold the best views of what the recording shows."""

    def pictures(self, pixels: int = USUAL_PIXELS) -> Pictures:
        """In the camera's own proportions, with about so many pixels."""
        if pixels == USUAL_PIXELS:
            return self._usual
        width, height, focal = self._camera.shape_for(pixels)
        optics = self._usual.optics._replace(focal=focal)
        return Pictures(self.rgb(width, height), self.depth(width, height), optics)

    def points(self) -> Floats:
        """(height, width, 3): where in the world each pixel of the usual pictures is, or NaN."""
        (_, depth, optics), yaw = self._usual, math.radians(self.pose.yaw)
        u, y, v = np.moveaxis(points_in(depth, optics.focal) @ np.array(optics[2:]), 2, 0)
        x = self.pose.x + u * math.cos(yaw) + v * math.sin(yaw)
        z = self.pose.z - u * math.sin(yaw) + v * math.cos(yaw)
        return np.dstack([x, y + optics.eye, z])

    def rgb(self, width: int, height: int) -> NDArray[np.uint8]:
        """The whole picture, stretched to a size."""
        return self._camera.colors(self._files.color, width, height)

    def depth(self, width: int, height: int) -> NDArray[np.float32]:
        return self._camera.depths(self._files.depth, width, height)


@frozen(eq=False)
class Recording:
    name: str
    frames: tuple[Frame, ...] = field(repr=False)
    digest: str
    """Of the poses and the pictures of its frames."""
    summary: str
    """How many frames it has, and how many were skipped for what."""
    asked: tuple[str, ...] = ()
    """The names in all the questions about it, where there are several."""

    @property
    def why_unannotated(self) -> str:
        return no_annotations(self.name)


def no_annotations(name: str) -> str:
    return f"{name} is a recorded walk, which has no annotations"


def folder_of(name: object) -> str | None:
    """What follows "walk:". None for a name of any other form."""
    named = _NAMED.fullmatch(name) if isinstance(name, str) else None
    return named and named[1]


def turn_to(number: int) -> str:
    """The action that shows a frame."""
    return f"frame {number}"
