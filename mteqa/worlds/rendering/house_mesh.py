"""A house as triangles: its shell and its objects."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from mteqa.worlds.house.annotations import House, Item, Vector, plain_sum
from mteqa.worlds.rendering.mesh import Mesh, join
from mteqa.worlds.rendering.shapes import objects_mesh
from mteqa.worlds.rendering.shell import shell_of

Shapes = Callable[[Sequence[Item], Vector, Sequence[Vector]], Mesh]
"""Draws objects, given the direction of the sun and the light on each."""


def house_mesh(house: House, shapes: Shapes = objects_mesh, fixtures: bool = False) -> Mesh:
    """In flat colours. With `fixtures`, each door and window has an instance id of its own."""
    shell = shell_of(house, sun_of(house), textured=False, fixtures=fixtures)
    return join([shell.mesh(), contents_mesh(house, shapes)])


def contents_mesh(house: House, shapes: Shapes) -> Mesh:
    lights = {room.id: room.light for room in house.rooms}
    on_objects = [lights.get(item.room, (1.0, 1.0, 1.0)) for item in house.objects]
    return shapes(house.objects, sun_of(house), on_objects)


def sun_of(house: House) -> Vector:
    """Its direction, with a length of 1."""
    length = math.sqrt(plain_sum(each * each for each in house.sun)) or 1.0
    return house.sun[0] / length, house.sun[1] / length, house.sun[2] / length
