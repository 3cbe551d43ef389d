"""What an oracle takes a phrase to mean. The reference semantics resolves names on its own."""

from __future__ import annotations

from mteqa.dsl.lexicon import matches
from mteqa.executor.calls import Call, Truth
from mteqa.executor.values import Selection
from mteqa.worlds.body import Pose
from mteqa.worlds.house import House, Item, Room


def errs(call: Call, noise: float) -> bool:
    return noise > 0 and call.rng.random() < noise


def room_named(house: House, phrase: str) -> Room | None:
    types = matches(phrase, {room.type for room in house.rooms})
    return next((room for room in house.rooms if room.type in types), None)


def objects_in(house: House, room: Room | None) -> list[Item]:
    return [item for item in house.objects if room is None or item.room == room.id]


def object_named(house: House, phrase: str, room: Room | None) -> Item | None:
    present = objects_in(house, room)
    categories = matches(phrase, {item.category for item in present})
    return next((item for item in present if item.category in categories), None)


def named(house: House, op: str, phrase: str, within: Selection | None) -> Room | Item | None:
    """What the program means, wherever the search for the room ended."""
    if op == "nav_room":
        return room_named(house, phrase)
    room = room_named(house, within.phrase) if within else None
    return None if within and room is None else object_named(house, phrase, room)


def is_at(truth: Truth, pose: Pose, target: Room | Item) -> bool:
    """Inside the room, or with the object visible."""
    if isinstance(target, Room):
        return truth.house.room_at(pose.x, pose.z) == target
    return truth.planner.view(pose, target).visible
