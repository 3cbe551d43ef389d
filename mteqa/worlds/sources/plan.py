"""The words of a handwritten plan: the names of its rooms, compass sides, points and colours."""

from __future__ import annotations

import re

from attrs import frozen

from mteqa.dsl.lexicon import canonical
from mteqa.errors import did_you_mean
from mteqa.files.fields import Fields, as_number, fold_key, shown
from mteqa.worlds.colors import COLORS, Rgb
from mteqa.worlds.house import House, Point, Room
from mteqa.worlds.sources.walls import Wall

COMPASS: dict[str, Point] = {"north": (0, -1), "east": (1, 0), "south": (0, 1), "west": (-1, 0)}


def label(name: object) -> str:
    """What two spellings of one name have in common."""
    return fold_key(name)


@frozen
class Plan:
    house: House
    """Without its objects."""
    names: tuple[str, ...]
    """What the writer calls each room."""

    def room(self, fields: Fields, key: str, name: object) -> Room:
        """The one room of that name, or else of that type."""
        rooms = self.house.rooms
        found = [room for room in rooms if label(self.names[room.id]) == label(name)]
        found = found or [room for room in rooms if room.type == canonical(str(name))]
        if len(found) > 1:
            fix = 'Give each a "name" of its own, and use that.'
            raise fields.error(f"{len(found)} rooms fit {shown(name)}. {fix}", key)
        if not found:
            hint = f"{did_you_mean(str(name), self.names)} The rooms are {', '.join(self.names)}."
            raise fields.error(f"there is no room {shown(name)}.{hint}", key)
        return found[0]


def with_side(fields: Fields, key: str, walls: list[Wall], what: str) -> list[Wall]:
    """The walls on the side of their room that `key` names, or all if it is absent. Never none."""
    if side := fields.choice(key, COMPASS, None):
        x, z = COMPASS[side]
        walls = [wall for wall in walls if wall.inward[0] * x + wall.inward[1] * z < -0.7]
    if not walls:
        raise fields.error(f"the room has no {what}{f' to the {side}' if side else ''}.", key)
    return walls


def points(fields: Fields, key: str) -> list[Point]:
    found = []
    for entry in fields.entries(key):
        pair = [as_number(part) for part in entry] if isinstance(entry, list) else []
        if len(pair) != 2 or pair[0] is None or pair[1] is None:
            message = f'each corner of "{key}" should be [x, z] in finite numbers'
            raise fields.error(f"{message}, not {shown(entry)}.", key)
        found.append((pair[0], pair[1]))
    return found


def color_name(fields: Fields, key: str) -> str:
    return "gray" if label(fields.text(key)) == "grey" else fields.choice(key, COLORS)


def rgb(fields: Fields, key: str, default: Rgb) -> Rgb:
    """From a colour's name, "#rrggbb" or [red, green, blue]."""
    if key not in fields:
        return default
    if isinstance(fields.get(key), list):
        red, green, blue = map(round, fields.numbers(key, "[red, green, blue]"))
    elif re.fullmatch(r"#[0-9a-fA-F]{6}", fields.text(key)):
        red, green, blue = bytes.fromhex(fields.text(key)[1:])
    else:
        return COLORS[color_name(fields, key)]
    return red, green, blue
