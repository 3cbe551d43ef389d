"""Random choices that are the same on every machine and Python version.

Python promises a stable stream only for `Random.random`, so everything here is built on that.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from random import Random
from typing import TypeVar

T = TypeVar("T")


def chance(rng: Random, probability: float) -> bool:
    return rng.random() < probability


def between(rng: Random, low: int, high: int, step: int = 1) -> int:
    """One of low, low + step, ... up to and including high."""
    return low + step * int(rng.random() * ((high - low) // step + 1))


def pick(rng: Random, options: Sequence[T]) -> T:
    return options[int(rng.random() * len(options))]


def shuffled(rng: Random, options: Iterable[T]) -> list[T]:
    draw = rng.random
    return sorted(options, key=lambda _: draw())
