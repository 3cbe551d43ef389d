"""The types of values, and the signatures of ops."""

from __future__ import annotations

from attrs import field, frozen


@frozen
class Type:
    name: str
    holds: tuple[type, ...] = field(default=(object,), eq=False)
    """The Python types of its readings. What a module returns is held against these."""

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


NAME = Type("Name", (str,))
ROOM = Type("Room")
OBJECT = Type("Object")
COLOR = Type("Color", (str,))
VOLUME = Type("Volume", (float, int))
"""Of an object's box, in cubic metres."""
AREA = Type("Area", (float, int))
"""Of a room's floor, in square metres."""
POSITION = Type("Position", (tuple,))
"""A footprint: the (x, z) corners of the floor that an object covers, in the spawn's frame."""
BOOL = Type("Bool", (bool,))
