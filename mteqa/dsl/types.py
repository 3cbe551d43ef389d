"""The types of values, and the signatures of ops."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from attrs import field, frozen


@frozen
class Type:
    name: str
    holds: tuple[type, ...] = field(default=(object,), eq=False)
    """The Python types of its readings. What a module returns is held against these."""
    words: Mapping[str, Any] = field(factory=dict, eq=False, repr=False)
    """The values that a program may write as a word."""

    @property
    def is_number(self) -> bool:
        return int in self.holds or float in self.holds

    def __str__(self) -> str:
        return self.name


@frozen
class Choice:
    """A parameter that takes one of a few bare words, such as bigger or smaller."""

    symbols: tuple[str, ...]

    def __str__(self) -> str:
        return "/".join(self.symbols)


@frozen
class Signature:
    params: tuple[Type | Choice, ...]
    result: Type

    def __str__(self) -> str:
        return f"({', '.join(map(str, self.params))}) -> {self.result}"


COLOR_WORDS = "black blue brown gray green orange pink purple red white yellow".split()  # noqa: SIM905

NAME = Type("Name", (str,))
ROOM = Type("Room")
OBJECT = Type("Object")
OBJECTS = Type("Objects")
"""A set, which may be empty."""
ROOMS = Type("Rooms")
"""A set of rooms."""
BOOL = Type("Bool", (bool,), {"yes": True, "no": False})
COLOR = Type(
    "Color", (str,), {color_word: color_word for color_word in COLOR_WORDS} | {"grey": "gray"}
)
CATEGORY = Type("Category", (str,))
"""What an object is, or a room's type."""
CATEGORIES = Type("Categories", (tuple,))
"""Sorted, and each once."""
COUNT = Type("Count", (int,))
LENGTH = Type("Length", (float, int))
"""In metres."""
VOLUME = Type("Volume", (float, int))
"""Of an object's box, in cubic metres."""
AREA = Type("Area", (float, int))
"""Of a room's floor, in square metres."""
POSITION = Type("Position", (tuple,))
"""A footprint: the (x, z) corners of the floor that an object covers, in the spawn's frame."""
NUMBER = Type("Number", (float, int))
"""Without a unit, as a ratio is."""
VIEWPOINT = Type("Viewpoint", (tuple,))
"""Where someone stands and which way they face: (x, z, yaw) in the spawn's frame."""
DIRECTION_WORDS = (
    "left right front back forward backward front-left front-right back-left back-right".split()  # noqa: SIM905
)
DIRECTION = Type(
    "Direction",
    (str,),
    {word.replace("-", "_"): word for word in DIRECTION_WORDS}
    | {word: word for word in (*DIRECTION_WORDS, *(f"{hour} o'clock" for hour in range(1, 13)))},
)

SETS = (OBJECTS, ROOMS)
THINGS = (ROOM, OBJECT, *SETS)
"""A run holds what was selected for these, and a reading for any other type."""
NOT_ANSWERS = (*THINGS, POSITION, VIEWPOINT)
"""A value of one of these cannot be marked right or wrong."""
TYPES = (
    NAME, BOOL, COLOR, CATEGORY, CATEGORIES, COUNT, LENGTH, VOLUME, AREA, POSITION, *THINGS,
    NUMBER, VIEWPOINT, DIRECTION,
)  # fmt: skip
"""Where constants alone leave a signature open, that of the earlier type holds."""
