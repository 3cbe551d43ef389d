"""The names among which the pretrained models choose."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from mteqa.dsl.lexicon import canonical, is_room, matches
from mteqa.worlds.house.catalog import CATALOG

_ROOMS = (
    "kitchen", "living room", "dining room", "bedroom", "bathroom", "office", "hallway",
    "laundry room", "garage", "gym",
)  # fmt: skip

_EVERYDAY = (
    "air conditioner", "basket", "blanket", "blinds", "cable", "ceiling lamp", "clothes",
    "computer", "curtain", "door", "fan", "fire extinguisher", "fireplace", "flowers", "handbag",
    "light switch", "paper", "person", "pipe", "pool table", "poster", "power outlet", "radiator",
    "range hood", "rug", "shelf", "shoes", "sign", "telephone", "toy", "tray", "umbrella",
    "wall lamp", "water heater", "whiteboard", "window",
)  # fmt: skip
"""Real rooms hold these too. Without them, each would be taken for something else."""

_OBJECTS = tuple(dict.fromkeys(map(canonical, (*CATALOG, *_EVERYDAY))))

_NO_OBJECT = (
    "wall", "floor", "ceiling", "carpet", "room", "pillar", "staircase", "shadow", "blur",
)  # fmt: skip


class Names(NamedTuple):
    """The usual ones, and after them any that a program asks for and that none of those covers."""

    objects: tuple[str, ...]
    rooms: tuple[str, ...]
    asked: tuple[str, ...]
    """The objects that the program names exactly."""

    @property
    def everything(self) -> tuple[str, ...]:
        """The objects, and after them what a picture may show that is no object."""
        return (*self.objects, *_NO_OBJECT)


@lru_cache(256)
def names_for(asked: tuple[str, ...]) -> Names:
    return Names(
        _extended(_OBJECTS, [name for name in asked if not is_room(name)]),
        _extended(_ROOMS, [name for name in asked if is_room(name)]),
        tuple(map(canonical, asked)),
    )


def _extended(usual: tuple[str, ...], asked: Sequence[str]) -> tuple[str, ...]:
    return (*usual, *sorted({canonical(name) for name in asked if not matches(name, usual)}))
