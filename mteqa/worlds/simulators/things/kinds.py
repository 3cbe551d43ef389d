"""What can be done to each kind of object. A category is taken as the one that it is like."""

from __future__ import annotations

import math
from functools import lru_cache

from mteqa.worlds.house.catalog import holds, likeness, typical_size

OPEN, ON, DIRTY, WATER, COFFEE = "open", "on", "dirty", "water", "coffee"
SLICED, COOKED, BOILED, HELD = "sliced", "cooked", "boiled", "held"
LIQUIDS = frozenset({WATER, COFFEE})

VERBS = ("pick_up", "place", "open", "close", "toggle_on", "toggle_off", "slice", "pour")
PICK_UP, PLACE, _, CLOSE, TOGGLE_ON, TOGGLE_OFF, SLICE, POUR = VERBS


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split(", "))


SHUT_IN = _names("fridge, microwave, oven, dishwasher, cabinet, filing cabinet, safe, wardrobe")
"""What is placed goes inside these. On other cupboards it goes on top."""
SWITCHED = _names(
    "faucet, stove, oven, microwave, toaster, coffee machine, kettle, blender, dishwasher, "
    "television, laptop, monitor, speaker, cell phone, floor lamp, desk lamp, candle, light switch"
)
VESSELS = _names("cup, mug, bowl, pot, kettle, bottle, bucket")
DISHES = _names("cup, mug, bowl, pot, pan, plate, cloth, knife, butter knife, fork, spoon, ladle")
DRAINS = _names("sink, toilet, bathtub")
KNIVES = _names("knife, butter knife")
PIECES = {"apple": 3, "bread": 4, "lettuce": 3, "potato": 3, "tomato": 3, "egg": 1}
"""The foods, and what slicing makes of each."""
ONLY = {"toaster": (_names("bread slice"), 2), "coffee machine": (_names("mug, cup"), 1)}
"""What these take, and how many."""
WORKTOP_THINGS = _names("toaster, coffee machine, microwave, faucet, house plant, light switch")
"""They are small, but stay where they are."""
_LARGEST = 0.04
"""Cubic metres, for a thing of typical size."""


@lru_cache(1024)
def lifts(category: str) -> bool:
    return math.prod(typical_size(category)) < _LARGEST and likeness(category) not in WORKTOP_THINGS


def opens(category: str) -> bool:
    return holds(category) == "cupboard" or likeness(category) in ("laptop", "book", "box")


def receives(category: str) -> bool:
    like = likeness(category)
    return like in ONLY or holds(category) is not None


def piece_of(food: str) -> str:
    return "cracked egg" if food == "egg" else f"{food} slice"


WHOLES = {piece_of(piece): piece for piece in PIECES}
