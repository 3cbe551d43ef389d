"""Reading the entries of a ProcTHOR file, and turning Unity's frame into ours.

Unity is left-handed. Negating z makes it right-handed without mirroring what a body sees; it also
negates yaw, and takes an asset's front from +z to our -z.
"""

from __future__ import annotations

import math
from typing import Any

from attrs import frozen

from mteqa.errors import HouseError
from mteqa.files.values import as_number, shown
from mteqa.worlds.house.annotations import Point, Vector
from mteqa.worlds.sources.validation import check_count


@frozen
class Entry:
    """A room, wall, door or object as ProcTHOR wrote it. Keys that we do not use are ignored."""

    values: dict[str, Any]
    house: str
    what: str

    def error(self, message: str) -> HouseError:
        return HouseError(f"{self.house}: {self.what}: {message}")

    def wrong(self, key: str, expected: str) -> HouseError:
        if self.values.get(key) is None:
            return self.error(f'"{key}" is missing. It should be {expected}.')
        return self.error(f'"{key}" should be {expected}, not {shown(self.values[key])}.')

    def text(self, key: str, default: str | None = None) -> str:
        value = default if self.values.get(key) is None else self.values[key]
        if not isinstance(value, str | int):
            raise self.wrong(key, "text")
        return str(value).strip()

    def entries(self, key: str, noun: str, limit: int) -> list[Entry]:
        found = self.values.get(key) or []
        if not isinstance(found, list) or not all(isinstance(each, dict) for each in found):
            raise self.wrong(key, "a list of JSON objects")
        check_count(self.house, key, len(found), limit)
        return [
            Entry(each, self.house, f"{noun} {shown(each.get('id', index))}")
            for index, each in enumerate(found)
        ]

    def vector(self, key: str) -> Vector:
        """In Unity's frame."""
        return self._xyz(key, self.values.get(key))

    def polygon(self, key: str, least: int) -> list[Vector]:
        """In Unity's frame."""
        points = self.values.get(key)
        if not isinstance(points, list) or len(points) < least:
            raise self.wrong(key, f"a list of at least {least} points")
        return [self._xyz(key, point) for point in points]

    def _xyz(self, key: str, point: object) -> Vector:
        if not isinstance(point, dict):
            raise self.wrong(key, 'given by "x", "y" and "z"')
        numbers = []
        for axis in "xyz":
            if (number := as_number(point.get(axis))) is None or abs(number) > 1e9:
                found = shown(point.get(axis))
                raise self.error(f'"{axis}" in "{key}" should be a finite number, not {found}.')
            numbers.append(number)
        return numbers[0], numbers[1], numbers[2]


def on_floor(position: Vector) -> Point:
    return position[0], 0.0 - position[2]


def upright(size: Vector, rotation: Vector) -> tuple[Vector, float]:
    """The size and our yaw of an upright box that holds a box turned by Unity's Euler angles."""
    yaw = round(-rotation[1], 3) % 360
    pitch, roll = math.radians(rotation[0]), math.radians(rotation[2])
    if max(abs(math.sin(pitch)), abs(math.sin(roll))) < 0.02:
        return size, yaw
    # Unity turns about z, then x, then y.
    x, y, z = size
    sin, cos = abs(math.sin(roll)), abs(math.cos(roll))
    x, y = x * cos + y * sin, x * sin + y * cos
    sin, cos = abs(math.sin(pitch)), abs(math.cos(pitch))
    return (x, y * cos + z * sin, y * sin + z * cos), yaw
