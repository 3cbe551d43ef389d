"""Holodeck's scenes (allenai/Holodeck): their rooms, walls, doors and windows.

They have ProcTHOR's schema, and other conventions. The outdoors is a room called "exterior", the
wall of an open-plan boundary is left out, and a language model names the rooms and the objects.
"""

from __future__ import annotations

import re
from itertools import combinations
from typing import Any

from attrs import evolve

from mteqa.dsl.lexicon import canonical
from mteqa.worlds.house.annotations import House, Opening
from mteqa.worlds.sources.assets import Assets
from mteqa.worlds.sources.holodeck_objects import read_objects
from mteqa.worlds.sources.procthor import (
    color_key,
    is_empty,
    read_hole,
    read_shell,
    read_walls,
    wall_base,
)
from mteqa.worlds.sources.procthor_objects import Setting
from mteqa.worlds.sources.unity import Entry
from mteqa.worlds.sources.validation import MAX_OPENINGS
from mteqa.worlds.sources.walls import shared_walls, uncovered

_OUTDOORS = "exterior"
_OWN_KEYS = ("raw_floor_plan", "open_walls", "floor_objects", "object_selection_plan")
_WALL_ID = re.compile(r"wall\|[^|]+\|(north|east|south|west)\|[0-9]+")
_OBJECT_ID = re.compile(r"-[0-9]+ \(.+\)$")


def is_holodeck(document: dict[str, Any]) -> bool:
    """Whether a house in ProcTHOR's schema has any of the marks that only Holodeck leaves.

    Several are looked for, because people strip a scene of the keys that Unity does not need.
    """
    walls, doors, objects = (_entries(document, key) for key in ("walls", "doors", "objects"))
    return (
        any(key in document for key in _OWN_KEYS)
        or any(_WALL_ID.match(str(wall.get("id"))) for wall in walls)
        or any(_OUTDOORS in (door.get("room0"), door.get("room1")) for door in doors)
        or any("object_name" in item or _OBJECT_ID.search(str(item.get("id"))) for item in objects)
    )


def _entries(document: dict[str, Any], key: str) -> list[dict[str, Any]]:
    found = document.get(key)
    return [each for each in found if isinstance(each, dict)] if isinstance(found, list) else []


def read_holodeck(document: dict[str, Any], name: str, assets: Assets) -> House:
    """Reads a scene. `assets` gives the boxes of those objects that are ProcTHOR's."""
    root = Entry(document, name, "the house")
    walls = read_walls(root)
    shell = read_shell(root, walls, room_type)
    return evolve(
        shell,
        openings=(*_open_boundaries(shell, walls), *_holes(root, walls)),
        objects=read_objects(root, Setting.of(shell, assets, color_key(shell))),
    )


def room_type(written: str) -> str:
    """A room's type is its name without the number that tells it from another of its kind.

    >>> room_type("bedroom-2"), room_type("1. living room"), room_type("guest_bedroom 1")
    ('bedroom', 'living room', 'guest bedroom')
    """
    unlisted = re.sub(r"^(?:[0-9]+[.)]|[-*])\s+", "", written)
    return canonical(unlisted.rstrip("0123456789 _-#") or written)


def _open_boundaries(shell: House, walls: list[Entry]) -> list[Opening]:
    """Two rooms are open to each other wherever they meet and the scene has no wall."""
    built = [wall_base(wall) for wall in walls if not is_empty(wall)]
    return [
        Opening("open", gap.start, gap.end, 0.0, shell.height)
        for room, other in combinations(shell.rooms, 2)
        for boundary in shared_walls(room, other)
        for gap in uncovered(boundary, built)
    ]


def _holes(root: Entry, walls: list[Entry]) -> list[Opening]:
    by_id = {wall.text("id", ""): wall for wall in walls}
    found = []
    for door in root.entries("doors", "door", MAX_OPENINGS):
        rooms = [door.text("room0"), door.text("room1", _OUTDOORS)]
        # Holodeck places doors first, and keeps one whose wall it then takes away.
        if door.text("wall0") not in by_id and _are_open(root, rooms):
            continue
        outside = _OUTDOORS in rooms or rooms[0] == rooms[1]
        hole = read_hole(door, by_id)
        found.append(evolve(hole, kind="front door" if outside else "door", bottom=0.0))
    for window in root.entries("windows", "window", MAX_OPENINGS):
        hole = read_hole(window, by_id)
        # A window that is taller than its wall is lowered through the floor.
        found.append(evolve(hole, bottom=max(hole.bottom, 0.0)))
    return found


def _are_open(root: Entry, rooms: list[str]) -> bool:
    pairs = root.values.get("open_room_pairs")
    return isinstance(pairs, list) and (rooms in pairs or rooms[::-1] in pairs)
