"""ProcTHOR houses (schema 1.0.0): their rooms, walls, doors and windows."""

from __future__ import annotations

import hashlib
import math
import zlib
from collections.abc import Callable, Mapping
from typing import Any

from attrs import evolve

from mteqa.dsl.lexicon import canonical
from mteqa.files.values import as_number
from mteqa.worlds.house.annotations import House, Opening, Room
from mteqa.worlds.house.colors import Rgb
from mteqa.worlds.sources.assets import Assets
from mteqa.worlds.sources.procthor_objects import read_objects
from mteqa.worlds.sources.unity import Entry, on_floor
from mteqa.worlds.sources.validation import MAX_OPENINGS, MAX_ROOMS, MAX_WALLS, validate_shell
from mteqa.worlds.sources.walls import TOUCHING, Wall, simplified

# Materials are only named in the file. The first of these words in a name decides its colour.
_WALL_COLORS: dict[str, Rgb] = {
    "white": (234, 232, 226),
    "red": (190, 128, 112),
    "yellow": (230, 216, 160),
    "blue": (168, 192, 214),
    "turquoise": (160, 204, 200),
    "green": (176, 200, 170),
    "pink": (226, 190, 190),
    "brown": (184, 158, 134),
    "brick": (192, 146, 124),
    "dark": (140, 138, 138),
    "grey": (188, 188, 188),
    "concrete": (184, 182, 176),
    "": (222, 214, 198),
}
_FLOOR_COLORS: dict[str, Rgb] = {
    "black": (74, 66, 62),
    "white": (214, 206, 192),
    "red": (128, 80, 62),
    "dark": (104, 76, 54),
    "grey": (152, 150, 146),
    "light": (204, 176, 134),
    "orange": (186, 132, 80),
    "": (170, 134, 96),
}


def is_procthor(document: dict[str, Any]) -> bool:
    rooms = document.get("rooms")
    first = rooms[0] if isinstance(rooms, list) and rooms and isinstance(rooms[0], dict) else {}
    return "proceduralParameters" in document or "floorPolygon" in first or "roomType" in first


def read_procthor(document: dict[str, Any], name: str, assets: Assets) -> House:
    root = Entry(document, name, "the house")
    walls = read_walls(root)
    shell = read_shell(root, walls, canonical)
    return evolve(
        shell,
        openings=_open_boundaries(walls, shell.height) + _holes(root, walls),
        objects=read_objects(root, shell, assets, color_key(shell)),
    )


def read_walls(root: Entry) -> list[Entry]:
    """Reads the entries of a house's walls, of which there is at least one."""
    walls = root.entries("walls", "wall", 2 * MAX_WALLS)
    if not walls:
        raise root.wrong("walls", "a list of the walls of every room")
    return walls


def read_shell(root: Entry, walls: list[Entry], room_type: Callable[[str], str]) -> House:
    """Reads a house's rooms and height. `room_type` turns a "roomType" into our name for it."""
    rooms = root.entries("rooms", "room", MAX_ROOMS)
    shell = House(
        root.house,
        tuple(_room(index, room, walls, room_type) for index, room in enumerate(rooms)),
        objects=(),
        openings=(),
        height=max(y for _, y, _ in walls[0].polygon("polygon", 4)),
        # Furniture stands against the rooms' outlines, so any thickness would bury paintings.
        wall_thickness=0.0,
    )
    validate_shell(shell)
    return shell


def color_key(shell: House) -> str:
    """What a house's colours follow. It is the same whatever the file is called or sized by."""
    corners = [[round(v * 1e3) for corner in room.outline for v in corner] for room in shell.rooms]
    return hashlib.blake2b(f"{corners}{round(shell.height * 1e3)}".encode()).hexdigest()[:16]


def _room(index: int, room: Entry, walls: list[Entry], room_type: Callable[[str], str]) -> Room:
    outline = simplified([on_floor(point) for point in room.polygon("floorPolygon", 3)])
    own = room.text("id", "")
    wall = next((wall.values for wall in walls if wall.values.get("roomId") == own), {})
    floor = room.values.get("floorMaterial")
    return Room(
        index,
        room_type(room.text("roomType")),
        outline,
        wall_color=_color(wall.get("material"), _WALL_COLORS),
        floor_color=_color(floor, _FLOOR_COLORS),
        flooring="tiles" if "tile" in _material_name(floor) else "planks",
    )


def _material_name(material: object) -> str:
    return str(material.get("name") if isinstance(material, dict) else material).lower()


def _color(material: object, by_word: dict[str, Rgb]) -> Rgb:
    if isinstance(material, dict) and isinstance(tint := material.get("color"), dict):
        r, g, b = (round(255 * min(1, max(0, as_number(tint.get(key)) or 0))) for key in "rgb")
        return r, g, b
    name = _material_name(material)
    r, g, b = next(color for word, color in by_word.items() if word in name)
    shade = zlib.crc32(name.encode(errors="replace")) % 21 - 10
    return r + shade, g + shade, b + shade


def wall_base(wall: Entry) -> Wall:
    """From the wall's first point, which is where the offsets of its holes start."""
    start, *others = (on_floor(point) for point in wall.polygon("polygon", 4))
    return Wall(start, max(others, key=lambda point: math.dist(start, point)))


def is_empty(wall: Entry) -> bool:
    """Whether a wall only marks an open-plan boundary."""
    return str(wall.values.get("empty")).lower() in ("true", "1")


def _open_boundaries(walls: list[Entry], height: float) -> tuple[Opening, ...]:
    # Each appears twice, once from either side.
    empty = filter(is_empty, walls)
    bases = (base for base in map(wall_base, empty) if base.length > TOUCHING)
    ends = sorted({(min(base.start, base.end), max(base.start, base.end)) for base in bases})
    return tuple(Opening("open", start, end, 0.0, height) for start, end in ends)


def _holes(root: Entry, walls: list[Entry]) -> tuple[Opening, ...]:
    by_id = {wall.text("id", ""): wall for wall in walls}
    found = []
    for door in root.entries("doors", "door", MAX_OPENINGS):
        hole = read_hole(door, by_id)
        outside = door.text("room1", door.text("room0")) == door.text("room0")
        found.append(evolve(hole, kind="front door" if outside else "door", bottom=0.0))
    found += [read_hole(each, by_id) for each in root.entries("windows", "window", MAX_OPENINGS)]
    return tuple(found)


def read_hole(hole: Entry, walls_by_id: Mapping[str, Entry]) -> Opening:
    """Reads the hole that a door or a window makes in its wall, as an opening of kind "window"."""
    if (wall := walls_by_id.get(hole.text("wall0"))) is None:
        raise hole.wrong("wall0", 'the id of one of the "walls"')
    if "holePolygon" not in hole.values and "boundingBox" in hole.values:
        fix = "Upgrade the house to schema 1.0.0 with ProcTHOR's own tools."
        raise hole.error(f'it has no "holePolygon", as in an older schema. {fix}')
    offsets, heights, _ = zip(*hole.polygon("holePolygon", 2), strict=True)
    base = wall_base(wall)
    low, high = max(0.0, min(offsets)), min(base.length, max(offsets))
    if high - low < TOUCHING:
        raise hole.error(f'its "holePolygon" is not on its wall, {base.length:.2f} m long.')
    return Opening("window", base.at(low), base.at(high), min(heights), max(heights))
