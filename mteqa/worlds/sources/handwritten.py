"""The short YAML form of a house that a person writes: its rooms, doors and windows.

The plan is a map: x runs east and z runs south. docs/houses.md lists the keys.
"""

from __future__ import annotations

import warnings
from itertools import combinations
from typing import Annotated, Any, ClassVar, Literal

from attrs import evolve, field, frozen

from mteqa.dsl.lexicon import canonical
from mteqa.errors import HouseError, HouseWarning
from mteqa.files.schema import Entry, Where, structure
from mteqa.worlds.house.annotations import House, Opening, Outline, Room
from mteqa.worlds.sources import validation
from mteqa.worlds.sources.handwritten_objects import read_objects
from mteqa.worlds.sources.plan import At, Plan, Side, label, rgb, with_side
from mteqa.worlds.sources.walls import (
    TOUCHING,
    Wall,
    cut_off_rooms,
    outer_walls,
    shared_walls,
    simplified,
)

_LIMITS = {"rooms": validation.MAX_ROOMS, "doors": 500, "windows": 500, "objects": 1_000}
"""Lower than for other sources, since each entry is fitted in among all the others."""
_TILED = ("bathroom", "kitchen", "laundry room")
_DOOR_WIDTH = 0.9
_NARROWEST = 0.4


@frozen
class _House(Entry):
    rooms: list[Any] = field(factory=list)
    doors: list[Any] | None = None
    windows: list[Any] = field(factory=list)
    objects: list[Any] = field(factory=list)
    height: float = 2.6
    wall_thickness: float = 0.1
    name: Any = None


@frozen
class _Room(Entry):
    name: str | None = None
    type: str | None = None
    rect: (
        Annotated[tuple[float, float, float, float], "[x, z, width, depth] in finite numbers"]
        | None
    ) = None
    outline: Annotated[list[At], "a list of corners, each [x, z] in finite numbers"] | None = None
    wall_color: Any = None
    floor_color: Any = None
    flooring: Literal["plain", "planks", "tiles"] | None = None

    aliases: ClassVar = {
        "rectangle": "rect",
        "wall_colour": "wall_color",
        "floor_colour": "floor_color",
    }


@frozen(kw_only=True)
class _Gap(Entry):
    at: At | None = None
    wall: Side | None = None
    width: float | None = None


@frozen(kw_only=True)
class _Door(_Gap):
    between: Annotated[tuple[str, str], "two rooms, as in [hallway, kitchen] or [hallway, outside]"]
    open: bool = False


@frozen(kw_only=True)
class _Window(_Gap):
    room: str
    bottom: float = 0.9
    top: float | None = None


def read_handwritten(document: object, name: str) -> House:
    root = structure(document, _House, Where(name, "the house", HouseError))
    for key, limit in _LIMITS.items():
        validation.check_count(name, key, len(getattr(root, key) or ()), limit)
    plan = _plan(root, name)
    doors = _default_doors(plan)
    if root.doors is not None:
        listed = [{"between": door} if isinstance(door, list) else door for door in root.doors]
        entries = root.where.each(listed, _Door, "door", "doors")
        doors = [opening for entry in entries for opening in _door(entry, plan)]
    windows = [_window(entry, plan) for entry in root.where.each(root.windows, _Window, "window")]
    house = evolve(plan.house, openings=(*doors, *windows))
    if cut_off := cut_off_rooms(house):
        rooms = " or the ".join(plan.names[room.id] for room in cut_off)
        message = f'{name}: no way leads from the {plan.names[0]} to the {rooms}. Add to "doors".'
        warnings.warn(message, HouseWarning, stacklevel=1)
    objects = read_objects(root.objects, root.where, evolve(plan, house=house))
    return evolve(house, objects=objects)


def _plan(root: _House, name: str) -> Plan:
    rooms: list[Room] = []
    names: list[str] = []
    for index, entry in enumerate(root.where.each(root.rooms, _Room, "room")):
        where, own = entry.where, entry.name or entry.type
        if own is None:
            raise where.error('"name" is missing.')
        if entry.name and label(own) in map(label, names):
            raise where.error(
                f'another room is named "{own}". Number them, as in "{own} 2".', "name"
            )
        kind = canonical(entry.type or own.rstrip("0123456789 _-#") or own)
        room, tiled = Room(index, kind, _outline(entry)), kind in _TILED
        usual_floor = (190, 192, 190) if tiled else room.floor_color
        room = evolve(
            room,
            wall_color=rgb(where, "wall_color", entry.wall_color, room.wall_color),
            floor_color=rgb(where, "floor_color", entry.floor_color, usual_floor),
            flooring=entry.flooring or ("tiles" if tiled else "planks"),
        )
        rooms.append(room)
        names.append(own)
    house = House(name, tuple(rooms), (), (), root.height, root.wall_thickness)
    validation.validate_shell(house)
    return Plan(house, tuple(names))


def _outline(room: _Room) -> Outline:
    if (room.rect is None) == (room.outline is None):
        raise room.where.error(
            'give either "rect: [x, z, width, depth]" or "outline: [[x, z], ...]".'
        )
    if room.rect is not None:
        x, z, width, depth = room.rect
        if min(width, depth) <= 0:
            raise room.where.wrong("rect", "[x, z, width, depth], with a width and a depth above 0")
        # Rounded, so that 0.1 + 0.2 meets a neighbour that starts at 0.3.
        east, south = round(x + width, 9), round(z + depth, 9)
        outline: Outline = ((x, z), (east, z), (east, south), (x, south))
    else:
        outline = simplified(room.outline or [])
    if fault := validation.outline_fault(outline):
        raise room.where.error(fault, "outline" if room.rect is None else "rect")
    return outline


def _default_doors(plan: Plan) -> list[Opening]:
    doors = []
    for room, other in combinations(plan.house.rooms, 2):
        wall = max(shared_walls(room, other), key=lambda each: each.length, default=None)
        if wall and wall.length >= _DOOR_WIDTH:
            low = (wall.length - _DOOR_WIDTH) / 2
            ends = wall.at(low), wall.at(low + _DOOR_WIDTH)
            doors.append(Opening("door", *ends, top=min(2.1, plan.house.height)))
    return doors


def _door(entry: _Door, plan: Plan) -> list[Opening]:
    pair = entry.between
    inside = [plan.room(entry.where, "between", each) for each in pair if label(each) != "outside"]
    if not inside or inside[0] in inside[1:]:
        raise entry.where.wrong("between", "two different rooms")
    top = min(2.1, plan.house.height)
    if len(inside) == 1:
        if entry.open:
            raise entry.where.error('a door to the outside is always shut. Drop "open".', "open")
        wall = _gap(entry, outer_walls(inside[0], plan.house.rooms), _DOOR_WIDTH, "outer wall")
        return [Opening("front door", wall.start, wall.end, top=top)]
    if not (walls := shared_walls(*inside)):
        others = [room for room in plan.house.rooms if room is not inside[0]]
        beside = [plan.names[room.id] for room in others if shared_walls(inside[0], room)]
        hint = f"The {pair[0]} adjoins: {', '.join(beside) or 'no room'}."
        raise entry.where.error(f"the {pair[0]} and the {pair[1]} share no wall. {hint}", "between")
    if not entry.open:
        wall = _gap(entry, walls, _DOOR_WIDTH, "shared wall")
        return [Opening("door", wall.start, wall.end, top=top)]
    if (entry.width, entry.at, entry.wall) != (None, None, None):
        walls = [_gap(entry, walls, None, "shared wall")]
    return [Opening("open", wall.start, wall.end, top=plan.house.height) for wall in walls]


def _window(entry: _Window, plan: Plan) -> Opening:
    room = plan.room(entry.where, "room", entry.room)
    wall = _gap(entry, outer_walls(room, plan.house.rooms), 1.2, "outer wall")
    bottom, top = entry.bottom, min(2.1, plan.house.height) if entry.top is None else entry.top
    if not 0 <= bottom < top <= plan.house.height:
        rule = f"between 0 and the ceiling at {plan.house.height:g} m"
        raise entry.where.error(
            f'"bottom" ({bottom:g}) must be below "top" ({top:g}), and both {rule}.'
        )
    return Opening("window", wall.start, wall.end, bottom, top)


def _gap(entry: _Gap, walls: list[Wall], usual_width: float | None, what: str) -> Wall:
    """The stretch around "at", or else in the middle of the longest of the walls."""
    walls = with_side(entry.where, "wall", entry.wall, walls, what)
    wall = max(walls, key=lambda each: each.length)
    middle = wall.length / 2
    if entry.at:
        x, z = entry.at
        wall = min(walls, key=lambda each: each.distance((x, z)))
        middle = wall.project((x, z))[0]
    (x0, z0), (x1, z1) = sorted((wall.start, wall.end))
    where = f"the {what}, which runs from [{x0:g}, {z0:g}] to [{x1:g}, {z1:g}]"
    if entry.at and wall.distance((x, z)) > 0.2:
        raise entry.where.error(f"[{x:g}, {z:g}] is not on {where}.", "at")
    width = min(usual_width or wall.length, wall.length) if entry.width is None else entry.width
    if not _NARROWEST <= width <= wall.length + TOUCHING:
        rule = f"at least {_NARROWEST} m and fit {where}"
        raise entry.where.error(f"its width of {width:g} m must be {rule}.", "width")
    low = max(0.0, min(middle - width / 2, wall.length - width))
    return Wall(wall.at(low), wall.at(min(low + width, wall.length)))
