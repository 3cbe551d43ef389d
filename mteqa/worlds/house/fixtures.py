"""A house's doors and windows, as objects that can be found, counted and related.

They are not among `House.objects`, so "object" does not cover them. Their ids follow the objects'.
"""

from __future__ import annotations

import math
from functools import lru_cache

from attrs import frozen

from mteqa.dsl.lexicon import canonical
from mteqa.worlds.house.annotations import House, Item, Opening

_KINDS = {
    "door": ("door", "front door"),
    "doorway": ("door", "front door"),
    "front door": ("front door",),
    "window": ("window",),
}
"""For each name, the kinds of opening that it means. An open-plan boundary is no door."""
_THINNEST = 0.05
_INTO_A_ROOM = 0.2
"""Metres from an opening's middle, at which the room on each side is looked for."""


@frozen(kw_only=True)
class Fixture(Item):
    opening: int
    """Its index in House.openings."""
    sides: tuple[int, ...]

    @property
    def rooms(self) -> tuple[int, ...]:
        return self.sides


def is_fixture_name(name: str) -> bool:
    return canonical(name) in _KINDS


def records_fixtures(house: House) -> bool:
    """A scan has doors and windows only if they are labelled, like any other object."""
    return house.scan is None and not any(room.estimated for room in house.rooms)


def fixtures_named(name: str, house: House) -> list[Item]:
    kinds = _KINDS.get(canonical(name))
    if kinds is None or not records_fixtures(house):
        return []
    return [each for each in fixtures_of(house) if house.openings[each.opening].kind in kinds]


@lru_cache(16)
def fixtures_of(house: House) -> tuple[Fixture, ...]:
    made = (_fixture(house, index, opening) for index, opening in enumerate(house.openings))
    return tuple(each for each in made if each is not None)


def rooms_beside(opening: Opening, house: House) -> tuple[int, ...]:
    """The ids of the rooms on its two sides, in order. The outdoors has none."""
    (x0, z0), (x1, z1) = opening.start, opening.end
    x, z, width = (x0 + x1) / 2, (z0 + z1) / 2, math.dist(opening.start, opening.end)
    out_x, out_z = (z0 - z1) / width * _INTO_A_ROOM, (x1 - x0) / width * _INTO_A_ROOM
    beside = house.room_at(x + out_x, z + out_z), house.room_at(x - out_x, z - out_z)
    return tuple(sorted({room.id for room in beside if room is not None}))


def _fixture(house: House, index: int, opening: Opening) -> Fixture | None:
    (x0, z0), (x1, z1) = opening.start, opening.end
    x, z, width = (x0 + x1) / 2, (z0 + z1) / 2, math.dist(opening.start, opening.end)
    sides = rooms_beside(opening, house)
    if opening.kind == "open" or not sides:
        return None
    return Fixture(
        id=len(house.objects) + index,
        category="window" if opening.kind == "window" else "door",
        room=sides[0],
        center=(x, (opening.bottom + opening.top) / 2, z),
        size=(width, opening.top - opening.bottom, max(house.wall_thickness, _THINNEST)),
        yaw=math.degrees(math.atan2(z0 - z1, x1 - x0)),
        color="white",
        has_color=False,
        opening=index,
        sides=sides,
    )
