"""Training frames from cameras of many kinds: how they are held, and how their sensors err."""

from __future__ import annotations

import math
from functools import cache
from random import Random
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray
from PIL import Image

from mteqa.modules.mapper.merging import Ints, Singles
from mteqa.modules.mapper.perception.patches import Bytes
from mteqa.modules.mapper.perception.perceiver import RESOLUTION
from mteqa.worlds.body import Body
from mteqa.worlds.optics import Optics, tilted
from mteqa.worlds.rendering.render import Camera
from mteqa.worlds.simulators.noise import Noise

_SIZES = (128, 128), (160, 120), (160, 106), (120, 160)
_BANK = 384
"""The side of the pictures of noise, from which each frame takes some part."""


class Rig(NamedTuple):
    """A camera, and how it is held. Angles are in degrees."""

    width: int = RESOLUTION
    height: int = RESOLUTION
    fov: float = Body().fov
    eye: float = Body().eye_height
    pitch: float = 0.0
    roll: float = 0.0

    @property
    def optics(self) -> Optics:
        focal = Camera(self.width, self.height, self.fov).lens[2]
        return tilted(focal, self.eye, self.pitch, self.roll)

    @property
    def camera(self) -> Camera:
        """The rasteriser's cameras do not roll. This one draws enough for `rolled` to turn."""
        sin = abs(math.sin(math.radians(self.roll)))
        width = self.width + 2 * math.ceil(sin * self.height / 2)
        height = self.height + 2 * math.ceil(sin * self.width / 2)
        fov = 2 * math.degrees(math.atan(width / 2 / self.optics.focal))
        return Camera(width, height, fov, self.pitch)

    def rolled(self, picture: NDArray[Any]) -> NDArray[Any]:
        """Labels are taken from the nearest pixel, and colours and depths are blended."""
        if not self.roll:
            return picture
        way = Image.Resampling.NEAREST if picture.dtype == np.int32 else Image.Resampling.BILINEAR
        turned = np.asarray(Image.fromarray(picture).rotate(-self.roll, way))
        top, left = (len(picture) - self.height) // 2, (picture.shape[1] - self.width) // 2
        return np.array(turned[top : top + self.height, left : left + self.width])


def draw_rig(rng: Random) -> Rig:
    """A camera in someone's hand, or on some other robot."""
    width, height = rng.choice(_SIZES)
    eye = rng.uniform(0.6, 1.8) if rng.random() < 0.3 else rng.uniform(1.2, 1.7)
    fov = rng.uniform(50, 70) if rng.random() < 0.7 else rng.uniform(60, 95)
    return Rig(
        width=width,
        height=height,
        fov=fov * min(1, width / height + 0.1),
        eye=eye,
        pitch=min(max(rng.gauss(-22 * (eye - 0.6), 14), -65), 25),
        roll=rng.gauss(0, 6) if rng.random() < 0.6 else 0.0,
    )


@cache
def _bank(blur: float) -> Singles:
    """Normal noise whose blotches are about so many pixels across."""
    noise = np.random.default_rng(round(10 * blur)).standard_normal((_BANK, _BANK), np.float32)
    smooth: Singles = scipy.ndimage.gaussian_filter(noise, blur, mode="wrap")
    return np.asarray(smooth / smooth.std())


def _blotches(shape: tuple[int, ...], blurs: tuple[float, ...], rng: Random) -> Singles:
    top, left = (rng.randrange(_BANK - side) for side in shape[:2])
    return _bank(rng.choice(blurs))[top : top + shape[0], left : left + shape[1]]


def relit(rgb: Bytes, depth: Singles, ids: Ints, is_plain: bool, rng: Random) -> Bytes:
    """With uneven light, dark corners and shadows. A plain frame also gets patterns."""
    gain = 1 + rng.uniform(0, 0.14) * _blotches(depth.shape, (20, 40), rng)
    near = 1 / depth.clip(0.2)
    hollow = scipy.ndimage.uniform_filter(near, rng.choice((7, 15))) / near - 1
    gain *= 1 - (rng.uniform(0, 5) * hollow).clip(0, rng.uniform(0.1, 0.35))
    dice = np.random.default_rng(rng.getrandbits(63))
    if rng.random() < 0.4:  # Shadows and glare fall on some things and not on others.
        strengths = dice.normal(0, 0.2, ids.max() + 1).astype(np.float32)
        gain *= 1 + strengths[ids] * (3 * _blotches(depth.shape, (4, 10), rng) - 2).clip(0, 1)
    if is_plain:
        strengths = (0.2 * dice.random(ids.max() + 1) ** 3).astype(np.float32)
        gain *= 1 + strengths[ids] * _blotches(depth.shape, (0.5, 1, 2), rng)
    return np.asarray((rgb * gain[..., None]).clip(0, 255), np.uint8)


def with_noise(rgb: Bytes, depth: Singles, rng: Random) -> tuple[Bytes, Singles]:
    """Some of the simulator's own kinds of noise."""

    def sometimes(chance: float, most: float) -> float:
        return most * rng.random() if rng.random() < chance else 0.0

    noise = Noise(
        depth_noise=sometimes(0.7, 0.045),
        exposure=sometimes(0.3, 0.6),
        white_balance=sometimes(0.3, 0.15),
        blur=sometimes(0.2, 1.5),
        grain=sometimes(0.3, 0.05),
        depth_holes=sometimes(0.2, 0.4),
    )
    pictures: dict[str, Any] = {"rgb": rgb, "depth": depth.copy()}
    noise.spoil_pictures(pictures, rng.getrandbits(60))
    return pictures["rgb"], pictures["depth"]


def as_photographed(rgb: Bytes, depth: Singles, rng: Random) -> tuple[Bytes, Singles]:
    """As a real camera gives them. Its depth is soft at edges, a little out of line with its
    colours, and missing where things are dark, far off or steep."""
    near = 1 / np.where(depth > 0, depth, 20).astype(np.float32)
    soft = scipy.ndimage.gaussian_filter(near, rng.uniform(0.2, 1.2), mode="nearest")
    # Some cameras leave out what lies between two surfaces, and some report it.
    holes = abs(soft - near) > rng.choice((0.01, 0.03, 0.1, 1)) * near
    near = soft * (1 + rng.uniform(0, 0.006) * _blotches(near.shape, (0.5, 1, 3), rng))
    near *= 1 + rng.uniform(0, 0.008) * _blotches(near.shape, (10, 20), rng)
    if rng.random() < 0.5:
        returned = (rgb.max(axis=2) + np.float32(8)) * near * near
        holes |= returned < rng.uniform(2, 12) * (1 + 0.3 * _blotches(near.shape, (1, 3), rng))
    if rng.random() < 0.5:
        holes |= near < (1 + 0.04 * _blotches(near.shape, (3,), rng)) / rng.uniform(3.5, 8)
    shift = rng.choice((-1, 0, 0, 0, 1)), rng.choice((-1, 0, 0, 0, 1))
    padded = np.pad(np.where(holes, 0, 1 / near), 1, mode="edge")
    depth = padded[1 + shift[0] :, 1 + shift[1] :][: len(near), : near.shape[1]]
    contrast = (255 * (np.arange(256) / 255) ** rng.uniform(0.85, 1.45)).astype(np.uint8)
    noise = Noise(
        exposure=0.45,
        white_balance=0.12,
        blur=rng.uniform(0, 1) ** 2,
        grain=0.02 * rng.random() ** 2,
        depth_holes=rng.choice((0, 0, 0.2 * rng.random())),
    )
    pictures: dict[str, Any] = {"rgb": contrast[rgb], "depth": np.array(depth, np.float32)}
    noise.spoil_pictures(pictures, rng.getrandbits(60))
    return pictures["rgb"], pictures["depth"]
