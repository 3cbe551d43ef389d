"""A house: annotated rooms and objects, and enough geometry to draw and walk it.

Axes are habitat's: metres, y up, right-handed. Yaw is in degrees about +y (counter-clockwise from
above), and at yaw 0 a body looks, and an object's front faces, along -z. The floor is y = 0.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import cached_property, reduce
from operator import add
from typing import Literal

from attrs import frozen

from mteqa.worlds.house.colors import Rgb
from mteqa.worlds.house.design import Design, Piece

Point = tuple[float, float]
"""(x, z) on the floor plane."""
Outline = tuple[Point, ...]
"""A simple polygon, in either winding, whose first point is not repeated."""
Vector = tuple[float, float, float]


def place(outline: Outline, x: float, z: float, yaw: float) -> Outline:
    """An outline in a thing's own frame, as it lies when the thing stands at (x, z, yaw)."""
    sin, cos = math.sin(math.radians(yaw)), math.cos(math.radians(yaw))
    return tuple((x + u * cos + v * sin, z - u * sin + v * cos) for u, v in outline)


def edges(outline: Outline) -> list[tuple[Point, Point]]:
    return list(zip(outline, outline[1:] + outline[:1], strict=True))


def plain_sum(values: Iterable[float]) -> float:
    """The same in every Python. From 3.12 `sum` rounds differently, and a last digit decides
    whether a room at a margin's very edge is asked about."""
    return reduce(add, values, 0.0)


def signed_area(outline: Outline) -> float:
    """Positive when the points turn from +x towards +z."""
    return plain_sum(x0 * z1 - x1 * z0 for (x0, z0), (x1, z1) in edges(outline)) / 2


def encloses(outline: Outline, x: float, z: float) -> bool:
    """Of two outlines that share an edge, exactly one encloses a point on that edge."""
    inside = False
    x0, z0 = outline[-1]
    for x1, z1 in outline:
        if (z0 > z) != (z1 > z) and x < x0 + (z - z0) * (x1 - x0) / (z1 - z0):
            inside = not inside
        x0, z0 = x1, z1
    return inside


@frozen
class Room:
    id: int
    """Its index in House.rooms."""
    type: str
    outline: Outline
    """Along the centre lines of its walls."""
    wall_color: Rgb = (226, 222, 212)
    floor_color: Rgb = (176, 146, 108)
    flooring: Literal["plain", "planks", "tiles"] = "plain"
    light: Vector = (1.0, 1.0, 1.0)
    """Multiplies the red, green and blue of everything in the room."""
    estimated: bool = False
    """Whether its outline is a guess, because its source gave no walls."""
    floor_area: float | None = None
    """In square metres, if its source measured that apart from the outline."""

    @property
    def area(self) -> float:
        return abs(signed_area(self.outline)) if self.floor_area is None else self.floor_area


@frozen
class Opening:
    """A gap in whichever walls run from `start` to `end`. Every other room edge is a wall."""

    kind: Literal["door", "open", "window", "front door"]
    """A body passes a door and an open-plan boundary. The front door is shut."""
    start: Point
    end: Point
    bottom: float = 0.0
    top: float = 2.1
    """An open-plan boundary reaches the ceiling, whatever this says."""

    @property
    def passable(self) -> bool:
        return self.kind in ("door", "open")


@frozen
class Item:
    """An object in a house: an upright box, turned by `yaw`, that its mesh fills."""

    id: int
    """Its index in House.objects."""
    category: str
    room: int
    center: Vector
    size: Vector
    """Width (its own x), height and depth (its own z)."""
    yaw: float
    color: str
    """A key of COLORS."""
    style: int = 0
    """Seeds the details of its mesh."""
    parent: int | None = None
    """The object that it rests on or in."""
    enclosed: bool = False
    """Whether it is inside its parent, as an egg in a fridge, rather than on it."""
    levels: tuple[float, ...] = ()
    """Rising heights above its base where its seat, mattress or shelves must be, if fixed."""
    outline: Outline | None = None
    """The floor that it covers, in its own frame, if less than its box (an L-shaped counter)."""
    estimated: bool = False
    """Whether its size is a guess, because its source gave none. Do not ask about that size."""
    has_color: bool = True
    """If false, `color` is only how it is drawn: its source gave none, or it has no clear one."""
    axes: tuple[Vector, Vector, Vector] | None = None
    """If its source's box is tilted: from the centre to the middle of each of three faces. The
    upright box is then only the nearest likeness."""
    piece: Piece | None = None
    """The model that draws it, if it came with one."""

    @property
    def rooms(self) -> tuple[int, ...]:
        """The rooms that it is in. Only a door or a window can be in two."""
        return (self.room,)

    @property
    def volume(self) -> float:
        return self.size[0] * self.size[1] * self.size[2]

    @property
    def bottom(self) -> float:
        return self.center[1] - self.size[1] / 2

    @property
    def top(self) -> float:
        return self.center[1] + self.size[1] / 2

    @cached_property
    def footprint(self) -> Outline:
        """The floor that it covers, in the house's frame."""
        u, v = self.size[0] / 2, self.size[2] / 2
        own = self.outline or ((-u, -v), (u, -v), (u, v), (-u, v))
        return place(own, self.center[0], self.center[2], self.yaw)


@frozen
class Scan:
    """The Habitat scene that a house was read from, and that stands in for its geometry."""

    dataset: str
    """The path of the scene dataset's config."""
    scene: str
    floor: float
    """The height in the scene of the house's y = 0."""
    ids: tuple[int, ...]
    """What the semantic sensor reads on each object."""
    digest: str
    """Of the scene's annotations."""


@frozen(cache_hash=True)
class House:
    name: str
    """How the user named it, such as "seed:7"."""
    rooms: tuple[Room, ...]
    objects: tuple[Item, ...]
    openings: tuple[Opening, ...]
    height: float = 2.6
    wall_thickness: float = 0.1
    """Half of it lies on each side of a room's outline. It may be 0."""
    sun: Vector = (0.45, 0.8, 0.3)
    """The direction that light comes from."""
    scan: Scan | None = None
    complete: bool = True
    """If false, its source lists only some kinds of object, so finding none proves nothing."""
    design: Design | None = None

    def room_at(self, x: float, z: float) -> Room | None:
        return next((room for room in self.rooms if encloses(room.outline, x, z)), None)
