"""Which of a house's objects and rooms a name means."""

from __future__ import annotations

from mteqa.dsl.kinds import members, referents
from mteqa.dsl.lexicon import canonical, matches
from mteqa.worlds.house.annotations import House, Item, Room
from mteqa.worlds.house.fixtures import fixtures_named

ANY_ROOM = "room"


def objects_named(name: str, house: House) -> list[Item]:
    """The members of a set: those of that name, and of all its kinds. A source with a short
    list of labels tells each from the others, so there a nightstand is not a table."""
    categories = {item.category for item in house.objects}
    meant = members(name, categories) if house.complete else referents(name, categories)
    return [item for item in house.objects if item.category in meant] or fixtures_named(name, house)


def candidates_for(name: str, house: House, room: Room | None = None) -> list[Item]:
    """What "the ..." can mean in a room or in the house: those whose category is the closest."""
    present = [item for item in house.objects if room is None or item.room == room.id]
    meant = referents(name, {item.category for item in present})
    if meant:
        return [item for item in present if item.category in meant]
    return [each for each in fixtures_named(name, house) if room is None or room.id in each.rooms]


def rooms_named(name: str, house: House) -> list[Room]:
    """A master bedroom is a bedroom too."""
    if canonical(name) == ANY_ROOM:
        return list(house.rooms)
    return [room for room in house.rooms if matches(name, [room.type])]
