"""Choosing the texture of a surface: one of a user's photographs, or else one of our patterns."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, lru_cache
from random import Random
from typing import get_args

import numpy as np
from attrs import evolve, field, frozen

from mteqa.worlds.house.annotations import House
from mteqa.worlds.house.design import Split
from mteqa.worlds.rendering.textures import patterns
from mteqa.worlds.rendering.textures.texture import NEUTRAL, Texture

_SPLITS: tuple[Split, ...] = get_args(Split)


@frozen(eq=False, slots=False)
class Swatch:
    """A texture at its real size."""

    load: Callable[[], Texture]
    width: float
    height: float
    """Metres."""
    name: str = ""
    """Only a photograph has one. A photograph has colours of its own, and a pattern has none."""
    maker: str = ""

    @cached_property
    def texture(self) -> Texture:
        return self.load()


@frozen(eq=False)
class Swatches:
    photographs: Mapping[str, Sequence[Swatch]] = field(factory=dict)
    """By use, as PATTERNS are."""
    digest: str = ""
    """Of their files, so that a run is not resumed with others."""
    seed: int = 0
    split: Split | None = None
    """With one, no texture is chosen that another split could get."""

    def for_house(self, house: House) -> Swatches:
        """They are seeded by its rooms alone, so moving an object does not change the wallpaper."""
        corners = [round(1000 * each) for room in house.rooms for each in room.outline[0]]
        seed = zlib.crc32(repr([*corners, *house.rooms[0].floor_color]).encode())
        return evolve(self, seed=seed, split=house.design.textures if house.design else None)

    def choose(self, use: str, variant: int) -> Swatch:
        rng, split = Random(f"{self.seed}/{use}/{variant}"), self.split
        photographs = [
            each for each in self.photographs.get(use, ()) if split in (None, _split_of(each))
        ]
        if photographs:
            return photographs[int(rng.random() * len(photographs))]
        own = [each for each in patterns.PATTERNS[use] if each.split == (split or "train")]
        return _pattern(own[int(rng.random() * len(own))], int(rng.random() * 2**32))


def _split_of(photograph: Swatch) -> Split:
    """By name, so that variants of one name stay together: three in five are for training."""
    return _SPLITS[max(0, zlib.crc32(photograph.name.encode()) % 5 - 2)]


def _texture(levels: patterns.Levels, opaque: object = True) -> Texture:
    pixels = np.empty((patterns.SIDE, patterns.SIDE, 4), np.uint8)
    pixels[..., :3] = np.atleast_3d((levels + 0.5).clip(0, 255).astype(np.uint8))
    pixels[..., 3] = np.multiply(opaque, 255)  # type: ignore[call-overload]
    return Texture(pixels)


@lru_cache(64)
def _pattern(pattern: patterns.Pattern, seed: int) -> Swatch:
    def load() -> Texture:
        levels = pattern.draw(np.random.default_rng(seed))
        return _texture(levels * (NEUTRAL / levels.mean()))

    return Swatch(load, pattern.metres, pattern.metres)


@lru_cache(4)
def foliage(seed: int) -> Texture:
    levels, covered = patterns.foliage(np.random.default_rng(seed))
    return _texture(levels * NEUTRAL, covered)


@lru_cache(8)
def outdoors(seed: int) -> Swatch:
    """What is seen through a window."""
    return Swatch(lambda: _texture(patterns.outdoors(np.random.default_rng(seed))), 4.0, 3.0)


def forget_patterns() -> None:
    """So that a benchmark counts the time that they take to make."""
    for made in _pattern, foliage, outdoors:
        made.cache_clear()
