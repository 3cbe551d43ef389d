"""query: an attribute of what was selected."""

from __future__ import annotations

from typing import Any

from mteqa.dsl.language import Op
from mteqa.dsl.types import AREA, COLOR, OBJECT, POSITION, ROOM, VOLUME, Choice, Signature
from mteqa.executor.attributes import attribute
from mteqa.executor.reference import Situation
from mteqa.worlds.house import Item, Room


def _read(situation: Situation, thing: Room | Item, name: str) -> Any:
    return attribute(thing, name, situation.spawn)


QUERY = Op(
    "query",
    (
        Signature((OBJECT, Choice(("color",))), COLOR),
        Signature((OBJECT, Choice(("size",))), VOLUME),
        Signature((OBJECT, Choice(("position",))), POSITION),
        Signature((ROOM, Choice(("size",))), AREA),
    ),
    _read,
)
