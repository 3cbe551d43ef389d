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
BOOL = Type("Bool", (bool,), {"yes": True, "no": False})
COLOR = Type("Color", (str,), {each: each for each in COLOR_WORDS} | {"grey": "gray"})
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

THINGS = (ROOM, OBJECT, OBJECTS)
"""A run holds what was selected for these, and a reading for any other type."""
TYPES = (NAME, BOOL, COLOR, CATEGORY, CATEGORIES, COUNT, LENGTH, VOLUME, AREA, POSITION, *THINGS)
