"""What an oracle takes a phrase or a selection to mean. The reference resolves names on its own."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mteqa.dsl.lexicon import matches
from mteqa.errors import ReferentError
from mteqa.executor.calls import Call, Truth
from mteqa.executor.semantics.attributes import related
from mteqa.executor.semantics.naming import candidates_for, objects_named
from mteqa.executor.semantics.reference import Situation
from mteqa.executor.values import Collection, Reading, Selection, Unknown
from mteqa.modules.oracle.claims import claim
from mteqa.worlds.body import Pose
from mteqa.worlds.house.annotations import House, Item, Room

Thing = Room | Item

ANNOTATED = "annotations"
"""The feature in which a Selection that was read from the annotations holds its thing."""


def errs(call: Call, noise: float) -> bool:
    return noise > 0 and call.rng.random() < noise


def room_named(house: House, phrase: str) -> Room | None:
    types = matches(phrase, {room.type for room in house.rooms})
    return next((room for room in house.rooms if room.type in types), None)


def objects_in(house: House, room: Room | None) -> list[Item]:
    return [item for item in house.objects if room is None or item.room == room.id]


def object_named(house: House, phrase: str, room: Room | None) -> Item | None:
    return next(iter(candidates_for(phrase, house, room)), None)


def is_at(truth: Truth, pose: Pose, target: Thing) -> bool:
    """Inside the room, or with the object visible."""
    if isinstance(target, Room):
        return truth.house.room_at(pose.x, pose.z) == target
    return truth.planner.view(pose, target).visible


def unknown_for(error: ReferentError) -> Unknown:
    return Unknown(str(error).partition("\n")[0])


class Meanings:
    """For one call, or one trace."""

    def __init__(self, truth: Truth) -> None:
        self._truth, self._house = truth, truth.house
        self._claims: dict[tuple[object, ...], list[Thing | None]] = {}

    def sought(self, op: str, operands: Sequence[Any]) -> Thing | None:
        """What the program means by a search, wherever the search for its room ended."""
        house = self._house
        if op == "nav_room":
            return room_named(house, operands[0])
        if op == "nav_object":
            room = self.meant(operands[1]) if operands[1:] else None
            if operands[1:] and not isinstance(room, Room):
                return None
            return object_named(house, operands[0], room if isinstance(room, Room) else None)
        if op == "room_of":
            item = self.meant(operands[0])
            return house.rooms[item.room] if isinstance(item, Item) else None
        found = self.by_reference(op, operands)
        return None if isinstance(found, Unknown) else found

    def candidates(self, op: str, operands: Sequence[Any]) -> Sequence[Thing] | Unknown:
        """What a search for a set should find, given what was really selected before it."""
        if op != "find_all":
            found = self.by_reference(op, operands)
            return found if isinstance(found, Unknown) else list(found)
        house, (phrase, *where) = self._house, operands
        room = house.room_at(*where[0].pose[:2]) if len(where) == 1 else None
        items = [
            item for item in objects_named(phrase, house) if room is None or room.id in item.rooms
        ]
        if len(where) < 2:
            return items
        if isinstance(seen := self.seen(where[1]), Unknown):
            return seen
        anchors = seen if isinstance(seen, tuple) else (seen,)
        return [item for item in items if any(related(item, where[0], a, house) for a in anchors)]

    def claims(self, op: str, operands: Sequence[Any], poses: Sequence[Pose]) -> list[Thing | None]:
        """Each SELECT of a set takes the candidate that shows best, of those not yet taken."""
        key = (
            op,
            *(getattr(operand, "origin", None) or repr(operand) for operand in operands),
            *poses,
        )
        if key not in self._claims:
            self._claims[key] = []
            if poses:
                taken, planner = self.claims(op, operands, poses[:-1]), self._truth.planner
                wanted = self.candidates(op, operands)
                left = (
                    []
                    if isinstance(wanted, Unknown)
                    else [candidate for candidate in wanted if candidate not in taken]
                )
                self._claims[key] = [*taken, claim(planner, poses[-1], left)]
        return self._claims[key]

    def meant(self, selection: Selection) -> Thing | None:
        if ANNOTATED in selection.features:
            thing: Thing = selection.features[ANNOTATED]
            return thing
        if selection.op == "here":
            rooms = self._house.rooms
            return rooms[0] if len(rooms) == 1 else self._house.room_at(*selection.pose[:2])
        if selection.earlier is None:
            return self.sought(selection.op, selection.operands)
        poses = [*(state.pose for state in selection.earlier), selection.pose]
        return self.claims(selection.op, selection.operands, poses)[-1]

    def seen(self, value: Any) -> Any:
        """An operand as the reference has it. Unknown if it is not in its own selected view."""
        if isinstance(value, Collection):
            items = tuple(map(self.seen, value))
            return next((item for item in items if isinstance(item, Unknown)), items)
        if not isinstance(value, Selection):
            return value.value if isinstance(value, Reading) else value
        target = self.meant(value)
        if value.op == "here" or ANNOTATED in value.features:
            return target or Unknown("the body did not start in any room")
        if target is not None and is_at(self._truth, value.pose, target):
            return target
        if value.is_room:
            return Unknown(f"the selected pose is not in the {value.phrase}")
        return Unknown(f"the {value.phrase} is not in the selected view")

    def all_seen(self, operands: Sequence[Any]) -> list[Any] | Unknown:
        args = [self.seen(operand) for operand in operands]
        return next((arg for arg in args if isinstance(arg, Unknown)), args)

    def by_reference(self, op: str, operands: Sequence[Any]) -> Any:
        """An op's reference meaning, on what its operands truly show."""
        truth, args = self._truth, self.all_seen(operands)
        if isinstance(args, Unknown):
            return args
        situation = Situation(truth.house, truth.spawn, truth.language)
        try:
            found = truth.language.ops[op].reference(situation, *args)
        except ReferentError as error:
            return unknown_for(error)
        return Unknown(f"{op} has no value here") if found is None else found
