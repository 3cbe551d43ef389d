"""Going to a room or an object. A name must fit exactly one thing."""

from __future__ import annotations

from collections import Counter

from attrs import evolve

from mteqa.dsl.authoring import op
from mteqa.dsl.kinds import possible_members
from mteqa.dsl.language import SEARCH, Op
from mteqa.dsl.lexicon import canonical, matches
from mteqa.dsl.nouns import WHY_NOT_AN_OBJECT, word_class
from mteqa.dsl.types import NAME, OBJECT, ROOM, Signature
from mteqa.errors import ReferentError, did_you_mean
from mteqa.executor.context import Context
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.semantics.naming import candidates_for
from mteqa.executor.semantics.reference import Situation
from mteqa.executor.values import Selection
from mteqa.worlds.house.annotations import House, Item, Room
from mteqa.worlds.house.fixtures import is_fixture_name


def the_room(situation: Situation, name: str) -> Room:
    house = situation.house
    types = [room.type for room in house.rooms]
    meant = matches(name, types)
    found = [room for room in house.rooms if room.type in meant]
    if len(found) == 1:
        return found[0]
    fix = f"Rooms that can be named: {_unique(types)}."
    if found:
        listed = ", ".join(f"{room.type} #{room.id} ({room.area:.1f} m²)" for room in found)
        raise ReferentError(f'"{name}" fits {len(found)} rooms in {house.name}: {listed}.\n{fix}')
    if matches(name, [item.category for item in house.objects]):
        fix = f'"{name}" is an object there. {fix}'
    raise ReferentError(f'{house.name} has no room "{name}".{did_you_mean(name, types)}\n{fix}')


def the_object(situation: Situation, name: str, room: Room | None = None) -> Item:
    house = situation.house
    present = [item for item in house.objects if room is None or item.room == room.id]
    found = candidates_for(name, house, room)
    if len(found) == 1:
        return found[0]
    where = house.name if room is None else f"the {room.type} of {house.name}"
    categories = [item.category for item in present]
    others = f"Objects that can be named there: {_unique(categories)}."
    if found:
        listed = ", ".join(described(item, house) for item in found[:8])
        more = ", ..." if len(found) > 8 else ""
        better = _wordings(found, house)
        fix = f"Say which: {better}." if better else others
        raise ReferentError(
            f'"{name}" fits {len(found)} objects in {where}: {listed}{more}.\n{fix}'
        )
    if elsewhere := _wordings(candidates_for(name, house), house):
        raise ReferentError(f'There is no "{name}" in {where}. Did you mean {elsewhere}?')
    hint = did_you_mean(name, categories) or did_you_mean(canonical(name), categories)
    if matches(name, [each.type for each in house.rooms]):
        hint = f' "{name}" is a room there.'
    elif is_fixture_name(name):
        hint = ""
    elif (kind := word_class(name)) in ("building", "part", "substance", "being"):
        hint = f" That {WHY_NOT_AN_OBJECT[kind]}."
    elif coarser := possible_members(name, categories):
        hint = f' Did you mean "{coarser[0]}"?'
    raise ReferentError(f'There is no "{name}" in {where}.{hint}\n{others}')


def _unique(names: list[str]) -> str:
    return ", ".join(sorted(name for name, n in Counter(names).items() if n == 1)) or "none"


def described(thing: Item | Room, house: House) -> str:
    if isinstance(thing, Room):
        return f"{thing.type} #{thing.id}"
    color = f"{thing.color} " if thing.has_color else ""
    return f"{color}{thing.category} #{thing.id} in the {house.rooms[thing.room].type}"


def _wordings(items: list[Item], house: House) -> str:
    """The phrases that would each pick out one of some objects."""
    types = Counter(room.type for room in house.rooms)
    phrases = Counter((item.category, house.rooms[item.room].type) for item in items)
    return " or ".join(
        f'"the {category} in the {room}"'
        for (category, room), count in phrases.items()
        if count == types[room] == 1
    )


@op("(Object) -> Room", searches=True)
def room_of(situation: Situation, item: Item) -> Room:
    """Go into the room that an object is in."""
    rooms = [situation.house.rooms[each] for each in item.rooms]
    if len(rooms) > 1:
        raise ReferentError(
            f"The {item.category} joins the {rooms[0].type} and the {rooms[1].type}."
        )
    return rooms[0]


def _starting_room(situation: Situation) -> Room:
    house, (x, z, _) = situation.house, situation.spawn
    if room := house.rooms[0] if len(house.rooms) == 1 else house.room_at(x, z):
        return room
    raise ReferentError(f"here() needs a spawn, and ({x:g}, {z:g}) is in no room of {house.name}.")


def _recall_spawn(context: Context) -> Coroutine[Selection]:
    yield from ()
    return evolve(context.selection(0, True), states=(context.spawn,))


NAV_ROOM = Op("nav_room", (Signature((NAME,), ROOM),), the_room, SEARCH, meaning="Go to a room.")
NAV_OBJECT = Op(
    "nav_object",
    (Signature((NAME, ROOM), OBJECT), Signature((NAME,), OBJECT)),
    the_object,
    SEARCH,
    meaning="Go to an object: in a room, or anywhere in the house.",
)
HERE = Op(
    "here",
    (Signature((), ROOM),),
    _starting_room,
    (),
    _recall_spawn,
    meaning="The room in which the body started. It takes no step.",
    needs_spawn=True,
)
