"""Choosing some of a task's samples, and telling one set of them from another."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from mteqa.errors import InputError

Listed = TypeVar("Listed", bound=Any)
"""Anything with an `id`, a `type` and a `house`."""


def sample_evenly(samples: Sequence[Listed], limit: int | None, seed: int) -> Sequence[Listed]:
    """Each type in proportion, and each type's share from as many houses as can be.

    A smaller sample with the same seed is part of a larger one. The order is kept.
    """
    if limit is None or limit >= len(samples):
        return samples
    if limit < 1:
        raise InputError(f"The limit is at least 1, not {limit}.")

    def luck(name: str) -> bytes:
        return hashlib.blake2b(f"{seed}/{name}".encode(errors="replace"), digest_size=8).digest()

    sizes, turns = Counter(sample.type for sample in samples), Counter[tuple[str, str]]()
    rounds: dict[str, tuple[int, bytes]] = {}
    for each in sorted(samples, key=lambda each: luck(each.id)):
        rounds[each.id] = turns[each.type, each.house], luck(f"{each.type}/{each.house}")
        turns[each.type, each.house] += 1
    taken, places = Counter[str](), {}
    for each in sorted(samples, key=lambda each: rounds[each.id]):
        places[each.id] = taken[each.type] / sizes[each.type], luck(each.id)
        taken[each.type] += 1
    chosen = set(sorted(places, key=places.__getitem__)[:limit])
    return [sample for sample in samples if sample.id in chosen]


def identity_of(parts: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(parts).encode(errors="replace")).hexdigest()[:16]
