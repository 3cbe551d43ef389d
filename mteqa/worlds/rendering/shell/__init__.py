"""The shell of a house: its floors, ceilings, and walls with their doors and windows.

Each room draws its own half of its walls, so rooms never have to be matched up with each other.
"""

from __future__ import annotations

from mteqa.worlds.house.annotations import House, Vector
from mteqa.worlds.rendering.shell.floors import draw_ceiling, draw_floor, turning_points
from mteqa.worlds.rendering.shell.patches import Patches
from mteqa.worlds.rendering.shell.walls import Wall, draw_block


def shell_of(house: House, sun: Vector, textured: bool, fixtures: bool) -> Patches:
    """With `fixtures`, each door and window has an instance id of its own, as an object has."""
    patches = Patches(textured, fixtures)
    for room in house.rooms:
        outline = turning_points(room.outline)
        draw_floor(patches, house, room, outline)
        draw_ceiling(patches, house, room, outline)
        for index in range(len(outline)):
            corners = [outline[(index + step) % len(outline)] for step in (-1, 0, 1, 2)]
            Wall(patches, house, room, sun, corners).draw()
    for block in house.design.blocks if house.design else ():
        draw_block(patches, house, block, sun)
    return patches
