"""The ways in which a diagnosis slices questions, to find where a loss is concentrated."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from mteqa.executor.episode import Episode
from mteqa.worlds.house.annotations import Item, Room

_SMALL, _LARGE = 0.01, 0.25
"""Cubic metres."""
_NEAR, _FAR = 4, 8
"""Metres from the spawn."""


def facets_of(true_values: Sequence[Any], episode: Episode) -> dict[str, list[str]]:
    """What the question is truly about. `true_values` are those of its instructions."""
    things = [
        thing for value in true_values for thing in (value if isinstance(value, tuple) else [value])
    ]
    items = [thing for thing in things if isinstance(thing, Item)]
    rooms = [thing for thing in things if isinstance(thing, Room)]
    rooms += [episode.house.rooms[item.room] for item in items]
    away = [math.dist(item.center[::2], episode.spawn[:2]) for item in items]
    return {
        "category": sorted({item.category for item in items}),
        "room type": sorted({room.type for room in rooms}),
        "object size": sorted({_size(item.volume) for item in items}),
        "distance": [_distance(max(away))] if away else [],
    }


def _size(volume: float) -> str:
    return "small" if volume < _SMALL else "middling" if volume < _LARGE else "large"


def _distance(metres: float) -> str:
    if metres < _NEAR:
        return f"within {_NEAR} m"
    return f"{_NEAR} to {_FAR} m away" if metres < _FAR else f"over {_FAR} m away"
