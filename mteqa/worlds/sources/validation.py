"""What every house must be before it reaches compiled code: finite, sound and of sane size.

Each comparison is written so that a NaN fails it.
"""

from __future__ import annotations

from collections.abc import Sequence

import shapely
from attrs import astuple

from mteqa.errors import HouseError, did_you_mean
from mteqa.worlds.house.annotations import House, Item, Opening, Outline, Room, signed_area
from mteqa.worlds.house.colors import COLORS
from mteqa.worlds.house.design import Design

MAX_ROOMS = 200
MAX_OBJECTS = 5_000
MAX_OPENINGS = 2_000
MAX_CORNERS = 200
MAX_WALLS = 4_000
MAX_LEVELS = 32
MAX_EXTENT = 200.0
"""Metres across the house, and across any one object."""
MAX_COORDINATE = 1_000.0
"""Metres from the origin. Farther out, the renderer's float32 loses tenths of a millimetre."""
HEIGHTS = (1.5, 20.0)
MIN_ROOM_AREA = 0.25
MIN_SIZE = 1e-4


def check_count(name: str, what: str, count: int, limit: int) -> None:
    """Readers call this before they do work for each entry."""
    if count > limit:
        raise HouseError(f"{name} has {count:,} {what}. The limit is {limit:,}.")


def validate(house: House) -> House:
    """The house itself, or a HouseError that names its first fault."""
    check_count(house.name, "objects", len(house.objects), MAX_OBJECTS)
    check_count(house.name, "doors and windows", len(house.openings), MAX_OPENINGS)
    validate_shell(house)
    for index, opening in enumerate(house.openings):
        if fault := _opening_fault(opening):
            raise HouseError(f"{house.name}: opening {index} ({opening.kind}): {fault}")
    for index, item in enumerate(house.objects):
        if fault := _id_fault(item.id, index) or item_fault(item) or _link_fault(item, house):
            raise HouseError(f"{house.name}: object {index} ({item.category}): {fault}")
    if house.scan and not (
        len(house.scan.ids) == len(house.objects) and abs(house.scan.floor) < 1e4
    ):
        raise HouseError(f"{house.name}: its scan needs a finite floor, and an id for each object.")
    if fault := _design_fault(house):
        raise HouseError(f"{house.name}: {fault}")
    return house


def validate_shell(house: House) -> None:
    """Checks all but openings and objects, so that a reader can rely on rooms to place those."""
    if not house.rooms:
        raise HouseError(f"{house.name} has no rooms. A house needs at least one.")
    check_count(house.name, "rooms", len(house.rooms), MAX_ROOMS)
    check_count(house.name, "walls", sum(len(room.outline) for room in house.rooms), MAX_WALLS)
    for index, room in enumerate(house.rooms):
        if fault := _id_fault(room.id, index) or _room_fault(room):
            raise HouseError(f"{house.name}: room {index} ({room.type}): {fault}")
    if fault := _house_fault(house) or _overlap(house.rooms):
        raise HouseError(f"{house.name}: {fault}")


def _within(values: Sequence[float], low: float, high: float) -> bool:
    return all(low <= value <= high for value in values)


def _far(what: str, point: Sequence[float]) -> str | None:
    if _within(point, -MAX_COORDINATE, MAX_COORDINATE):
        return None
    limit = f"finite and within {MAX_COORDINATE:g} m of the origin"
    return f"{what} {list(point)} must be {limit}. Are the lengths in metres?"


def _id_fault(given: int, index: int) -> str | None:
    return None if given == index else f"its id is {given}, but ids count from 0 in order."


def outline_fault(outline: Outline, least_area: float = MIN_ROOM_AREA) -> str | None:
    if not 3 <= len(outline) <= MAX_CORNERS:
        return f"an outline needs 3 to {MAX_CORNERS} corners, not {len(outline)}."
    for corner in outline:
        if fault := _far("the corner", corner):
            return fault
    if len({(round(x, 6), round(z, 6)) for x, z in outline}) < len(outline):
        return "its outline passes through a corner twice. List each corner once."
    if not shapely.is_simple(shapely.linearrings(outline)):
        return "its outline crosses or doubles back on itself. List the corners in walking order."
    if (area := abs(signed_area(outline))) < least_area:
        return f"its outline covers {area:.2g} m², and the least is {least_area:g} m²."
    return None


def _room_fault(room: Room) -> str | None:
    if not room.type.strip() or not room.type.isprintable():
        return "its type must be a name in printable characters."
    if not _within(room.wall_color + room.floor_color, 0, 255):
        return "red, green and blue must be from 0 to 255."
    if not _within(room.light, 0, 10):
        return f"its light must be three factors from 0 to 10, not {list(room.light)}."
    if room.floor_area is not None and not _within([room.floor_area], MIN_ROOM_AREA, MAX_EXTENT**2):
        return f"its floor area cannot be {room.floor_area:g} m²."
    return outline_fault(room.outline)


def _house_fault(house: House) -> str | None:
    xs, zs = zip(*(corner for room in house.rooms for corner in room.outline), strict=True)
    if (extent := max(max(xs) - min(xs), max(zs) - min(zs))) > MAX_EXTENT:
        limit = f"the limit is {MAX_EXTENT:g} m"
        return f"the house is {extent:g} m across, and {limit}. Are the lengths in metres?"
    if not _within([house.height], *HEIGHTS):
        return f"the height must be {HEIGHTS[0]:g} to {HEIGHTS[1]:g} m, not {house.height:g}."
    if not _within([house.wall_thickness], 0, 1):
        return f"the wall thickness must be 0 to 1 m, not {house.wall_thickness:g}."
    if not _within(house.sun, -1e3, 1e3) or _within(house.sun, -1e-3, 1e-3):
        return f"the sun must be a direction, not {list(house.sun)}."
    return None


def _overlap(rooms: Sequence[Room]) -> str | None:
    # Shrunk, so that rooms which share a wall to within rounding do not meet.
    floors = [shapely.polygons(room.outline) for room in rooms]
    cores = shapely.buffer(floors, -0.01, join_style="mitre")
    for a, b in sorted(shapely.STRtree(cores).query(cores, "intersects").T.tolist()):
        if a < b:
            spot = cores[a].intersection(cores[b]).representative_point()
            pair = f"the {rooms[a].type} and the {rooms[b].type}"
            return f"{pair} overlap at [{spot.x:.2f}, {spot.y:.2f}]. Rooms may only share walls."
    return None


def _opening_fault(opening: Opening) -> str | None:
    if fault := _far("the end", opening.start) or _far("the end", opening.end):
        return fault
    if max(abs(a - b) for a, b in zip(opening.start, opening.end, strict=True)) < 1e-3:
        return "it has no width."
    if not 0 <= opening.bottom < opening.top <= HEIGHTS[1]:
        span = f"{opening.bottom:g} to {opening.top:g} m"
        return f"it runs from {span}, but its top must be above its bottom, and both indoors."
    return None


def item_fault(item: Item) -> str | None:
    if not item.category.strip() or not item.category.isprintable():
        return "its category must be a name in printable characters."
    if fault := _far("its centre", item.center):
        return fault
    if not _within(item.size, MIN_SIZE, MAX_EXTENT):
        return f"its size must be {MIN_SIZE:g} to {MAX_EXTENT:g} m each way, not {list(item.size)}."
    if not -1e6 <= item.yaw <= 1e6:
        return f"its yaw must be an angle in degrees, not {item.yaw:g}."
    if item.color not in COLORS:
        hint = did_you_mean(item.color, COLORS)
        return f'"{item.color}" is not one of the colours {", ".join(COLORS)}.{hint}'
    if item.axes and not all(_within(axis, -MAX_EXTENT, MAX_EXTENT) for axis in item.axes):
        return f"its axes must be finite, and at most {MAX_EXTENT:g} m long."
    if not 0 <= item.style < 2**64:
        return f"its style must be a whole number from 0 to 2^64, not {item.style}."
    if item.levels and (
        len(item.levels) > MAX_LEVELS
        or not _within(item.levels, 0, item.size[1] + 1e-3)
        or list(item.levels) != sorted(item.levels)
    ):
        return f"its levels must be up to {MAX_LEVELS} rising heights within its box."
    if item.outline is None:
        return None
    u, v = item.size[0] / 2 + 0.01, item.size[2] / 2 + 0.01
    if not all(abs(x) <= u and abs(z) <= v for x, z in item.outline):
        return "its outline must lie within its box."
    return outline_fault(item.outline, MIN_SIZE**2)


def _design_fault(house: House) -> str | None:
    design = house.design or Design()
    if not {len(design.floors), len(design.ceilings)} <= {0, len(house.rooms)}:
        return "its design needs a floor and a ceiling for each room, or for none."
    if len(design.faces) + len(design.blocks) + len(design.props) > MAX_WALLS + MAX_OBJECTS:
        return f"its design has more than {MAX_WALLS + MAX_OBJECTS:,} parts, the limit."
    for block in design.blocks:
        if fault := outline_fault(block.outline, MIN_SIZE**2):
            return f"a part of a wall: {fault}"
    pieces = [item.piece for item in house.objects if item.piece] + [
        prop.piece for prop in design.props
    ]
    if not _is_sane([astuple(design), *map(astuple, pieces)]):
        return "its design has a number that is not finite, or is far too large."
    return None


def _is_sane(values: object) -> bool:
    if isinstance(values, tuple | list):
        return all(map(_is_sane, values))
    return not isinstance(values, int | float) or abs(values) <= 1e5


def _link_fault(item: Item, house: House) -> str | None:
    if not 0 <= item.room < len(house.rooms):
        return f"there is no room {item.room}. The rooms are 0 to {len(house.rooms) - 1}."
    for _ in range(50):
        if item.parent is None:
            return None
        if not 0 <= item.parent < len(house.objects):
            return f"it rests on object {item.parent}, and there is none."
        item = house.objects[item.parent]
    return "it rests on itself, or on a pile of more than 50 things."
