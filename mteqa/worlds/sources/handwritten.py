"""The short YAML form of a house that a person writes: its rooms, doors and windows.

The plan is a map: x runs east and z runs south. docs/houses.md lists the keys.
"""

from __future__ import annotations

import warnings
from itertools import combinations
from typing import Literal

from attrs import evolve

from mteqa.dsl.lexicon import canonical
from mteqa.errors import HouseError, HouseWarning
from mteqa.files.fields import Fields, read_fields
from mteqa.worlds.house import House, Opening, Outline, Room
from mteqa.worlds.sources import validation
from mteqa.worlds.sources.handwritten_objects import read_objects
from mteqa.worlds.sources.plan import Plan, label, points, rgb, with_side
from mteqa.worlds.sources.walls import (
    TOUCHING,
    Wall,
    cut_off_rooms,
    outer_walls,
    shared_walls,
    simplified,
)

_HOUSE = ("rooms", "doors", "windows", "objects", "height", "wall_thickness", "name")
_ROOM = ("name", "type", "rect", "outline", "wall_color", "floor_color", "flooring")
_ROOM_ALIASES = {"rectangle": "rect", "wall_colour": "wall_color", "floor_colour": "floor_color"}
_DOOR = ("between", "at", "wall", "width", "open")
_WINDOW = ("room", "at", "wall", "width", "bottom", "top")
_FLOORINGS: tuple[Literal["plain", "planks", "tiles"], ...] = ("plain", "planks", "tiles")
_LIMITS = {"rooms": validation.MAX_ROOMS, "doors": 500, "windows": 500, "objects": 1_000}
"""Lower than for other sources, since each entry is fitted in among all the others."""
_TILED = ("bathroom", "kitchen", "laundry room")
_DOOR_WIDTH = 0.9
_NARROWEST = 0.4


def read_handwritten(document: object, name: str) -> House:
    root = read_fields(document, name, "the house", _HOUSE, error_type=HouseError)
    for key, limit in _LIMITS.items():
        validation.check_count(name, key, len(root.entries(key)), limit)
    plan = _plan(root, name)
    doors = _default_doors(plan)
    if "doors" in root:
        doors = [
            door for n, each in _numbered(root, "doors") for door in _door(root, n, each, plan)
        ]
    windows = [
        _window(root.nested(entry, f"window {number}", _WINDOW), plan)
        for number, entry in _numbered(root, "windows")
    ]
    house = evolve(plan.house, openings=(*doors, *windows))
    if cut_off := cut_off_rooms(house):
        rooms = " or the ".join(plan.names[room.id] for room in cut_off)
        message = f'{name}: no way leads from the {plan.names[0]} to the {rooms}. Add to "doors".'
        warnings.warn(message, HouseWarning, stacklevel=1)
    return evolve(house, objects=read_objects(root, evolve(plan, house=house)))


def _numbered(root: Fields, key: str) -> list[tuple[int, object]]:
    return list(enumerate(root.entries(key), 1))


def _plan(root: Fields, name: str) -> Plan:
    rooms: list[Room] = []
    names: list[str] = []
    for number, entry in _numbered(root, "rooms"):
        fields = root.nested(entry, f"room {number}", _ROOM, _ROOM_ALIASES)
        own = fields.text("type" if "type" in fields and "name" not in fields else "name")
        if "name" in fields and label(own) in map(label, names):
            fix = f'Number them, as in "{own} 2".'
            raise fields.error(f'another room is named "{own}". {fix}', "name")
        kind = canonical(fields.text("type", own.rstrip("0123456789 _-#") or own))
        tiled = kind in _TILED
        room = Room(number - 1, kind, _outline(fields))
        room = evolve(
            room,
            wall_color=rgb(fields, "wall_color", room.wall_color),
            floor_color=rgb(fields, "floor_color", (190, 192, 190) if tiled else room.floor_color),
            flooring=fields.choice("flooring", _FLOORINGS, _FLOORINGS[2 if tiled else 1]),
        )
        rooms.append(room)
        names.append(own)
    house = House(name, tuple(rooms), (), ())
    house = evolve(
        house,
        height=root.number("height", house.height),
        wall_thickness=root.number("wall_thickness", house.wall_thickness),
    )
    validation.validate_shell(house)
    return Plan(house, tuple(names))


def _outline(fields: Fields) -> Outline:
    if ("rect" in fields) == ("outline" in fields):
        raise fields.error('give either "rect: [x, z, width, depth]" or "outline: [[x, z], ...]".')
    key = "rect" if "rect" in fields else "outline"
    if key == "rect":
        x, z, width, depth = fields.numbers("rect", "[x, z, width, depth]")
        if min(width, depth) <= 0:
            raise fields.wrong("rect", "[x, z, width, depth], with a width and a depth above 0")
        # Rounded, so that 0.1 + 0.2 meets a neighbour that starts at 0.3.
        east, south = round(x + width, 9), round(z + depth, 9)
        outline: Outline = ((x, z), (east, z), (east, south), (x, south))
    else:
        outline = simplified(points(fields, "outline"))
    if fault := validation.outline_fault(outline):
        raise fields.error(fault, key)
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


def _door(root: Fields, number: int, entry: object, plan: Plan) -> list[Opening]:
    entry = {"between": entry} if isinstance(entry, list) else entry
    fields = root.nested(entry, f"door {number}", _DOOR)
    fields = evolve(fields, line=fields.line or root.lines.get("doors"))
    pair = fields.get("between")
    if not isinstance(pair, list) or len(pair) != 2:
        raise fields.wrong("between", "two rooms, as in [hallway, kitchen] or [hallway, outside]")
    inside = [plan.room(fields, "between", each) for each in pair if label(each) != "outside"]
    if not inside or inside[0] in inside[1:]:
        raise fields.wrong("between", "two different rooms")
    top = min(2.1, plan.house.height)
    if len(inside) == 1:
        if fields.flag("open", False):
            raise fields.error('a door to the outside is always shut. Drop "open".', "open")
        wall = _gap(fields, outer_walls(inside[0], plan.house.rooms), _DOOR_WIDTH, "outer wall")
        return [Opening("front door", wall.start, wall.end, top=top)]
    if not (walls := shared_walls(*inside)):
        others = [room for room in plan.house.rooms if room is not inside[0]]
        beside = [plan.names[room.id] for room in others if shared_walls(inside[0], room)]
        hint = f"The {pair[0]} adjoins: {', '.join(beside) or 'no room'}."
        raise fields.error(f"the {pair[0]} and the {pair[1]} share no wall. {hint}", "between")
    if not fields.flag("open", False):
        wall = _gap(fields, walls, _DOOR_WIDTH, "shared wall")
        return [Opening("door", wall.start, wall.end, top=top)]
    if "width" in fields or "at" in fields or "wall" in fields:
        walls = [_gap(fields, walls, None, "shared wall")]
    return [Opening("open", wall.start, wall.end, top=plan.house.height) for wall in walls]


def _window(fields: Fields, plan: Plan) -> Opening:
    room = plan.room(fields, "room", fields.text("room"))
    wall = _gap(fields, outer_walls(room, plan.house.rooms), 1.2, "outer wall")
    bottom, top = fields.number("bottom", 0.9), fields.number("top", min(2.1, plan.house.height))
    if not 0 <= bottom < top <= plan.house.height:
        rule = f"between 0 and the ceiling at {plan.house.height:g} m"
        raise fields.error(f'"bottom" ({bottom:g}) must be below "top" ({top:g}), and both {rule}.')
    return Opening("window", wall.start, wall.end, bottom, top)


def _gap(fields: Fields, walls: list[Wall], usual_width: float | None, what: str) -> Wall:
    """The stretch around "at", or else in the middle of the longest of the walls."""
    walls = with_side(fields, "wall", walls, what)
    wall = max(walls, key=lambda each: each.length)
    middle = wall.length / 2
    if "at" in fields:
        x, z = fields.numbers("at", "[x, z]")
        wall = min(walls, key=lambda each: each.distance((x, z)))
        middle = wall.project((x, z))[0]
    (x0, z0), (x1, z1) = sorted((wall.start, wall.end))
    where = f"the {what}, which runs from [{x0:g}, {z0:g}] to [{x1:g}, {z1:g}]"
    if "at" in fields and wall.distance((x, z)) > 0.2:
        raise fields.error(f"[{x:g}, {z:g}] is not on {where}.", "at")
    width = fields.number("width", min(usual_width or wall.length, wall.length))
    if not _NARROWEST <= width <= wall.length + TOUCHING:
        rule = f"at least {_NARROWEST} m and fit {where}"
        raise fields.error(f"its width of {width:g} m must be {rule}.", "width")
    low = max(0.0, min(middle - width / 2, wall.length - width))
    return Wall(wall.at(low), wall.at(min(low + width, wall.length)))
