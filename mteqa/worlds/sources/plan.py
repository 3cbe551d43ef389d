"""The words of a handwritten plan: the names of its rooms, compass sides, points and colours."""

from __future__ import annotations

import re
from typing import Annotated, Any, Literal

from attrs import frozen

from mteqa.dsl.lexicon import canonical
from mteqa.errors import did_you_mean
from mteqa.files.schema import Where, choice
from mteqa.files.values import as_number, fold_key, shown
from mteqa.worlds.house.annotations import House, Point, Room
from mteqa.worlds.house.colors import COLORS, Rgb
from mteqa.worlds.sources.walls import Wall

Side = Literal["north", "east", "south", "west"]
At = Annotated[tuple[float, float], "[x, z] in finite numbers"]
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

    def room(self, where: Where, key: str, name: object) -> Room:
        """The one room of that name, or else of that type."""
        rooms = self.house.rooms
        found = [room for room in rooms if label(self.names[room.id]) == label(name)]
        found = found or [room for room in rooms if room.type == canonical(str(name))]
        if len(found) > 1:
            fix = 'Give each a "name" of its own, and use that.'
            raise where.error(f"{len(found)} rooms fit {shown(name)}. {fix}", key)
        if not found:
            hint = f"{did_you_mean(str(name), self.names)} The rooms are {', '.join(self.names)}."
            raise where.error(f"there is no room {shown(name)}.{hint}", key)
        return found[0]


def with_side(
    where: Where, key: str, side: Side | None, walls: list[Wall], what: str
) -> list[Wall]:
    """The walls on one side of their room, or all if no side is given. Never none."""
    if side:
        x, z = COMPASS[side]
        walls = [wall for wall in walls if wall.inward[0] * x + wall.inward[1] * z < -0.7]
    if not walls:
        raise where.error(f"the room has no {what}{f' to the {side}' if side else ''}.", key)
    return walls


def color_name(where: Where, key: str, written: object) -> str:
    return "gray" if label(written) == "grey" else str(choice(where, key, written, COLORS))


def rgb(where: Where, key: str, written: Any, default: Rgb) -> Rgb:
    """From a colour's name, "#rrggbb" or [red, green, blue]."""
    if written is None:
        return default
    if isinstance(written, list):
        parts = [round(part) for part in map(as_number, written) if part is not None]
        if not len(parts) == len(written) == 3:
            raise where.wrong(key, "[red, green, blue] in finite numbers")
    elif re.fullmatch(r"#[0-9a-fA-F]{6}", str(written).strip()):
        parts = list(bytes.fromhex(written.strip()[1:]))
    else:
        return COLORS[color_name(where, key, written)]
    return parts[0], parts[1], parts[2]
