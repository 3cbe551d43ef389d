"""A served model's `perceive`: it names the objects in a frame, and draws a box round each."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from attrs import frozen

from mteqa.dsl.lexicon import is_room
from mteqa.dsl.types import COLOR_WORDS
from mteqa.errors import ModuleError
from mteqa.executor.calls import Call
from mteqa.executor.percept import Detection, Percept
from mteqa.executor.values import Unknown
from mteqa.modules.served.forms import AName
from mteqa.modules.served.model import Model, object_schema
from mteqa.modules.served.pictures import picture_of
from mteqa.worlds.house.colors import color_name

_SCALE, _MOST_OBJECTS = 1000, 40


class _Boxed(NamedTuple):
    name: str
    color: str | None
    box: tuple[float, ...]


@frozen
class _Scene:
    length = 4
    """It may take so many times the usual tokens."""
    wanted = (
        'Reply with JSON such as {"room": "kitchen", "objects": [{"name": "mug", "color": "red", '
        f'"box": [left, top, right, bottom]}}]}}. A box runs from 0 to {_SCALE} across the picture '
        f"and down it. The colors are {', '.join(COLOR_WORDS)}."
    )

    @property
    def schema(self) -> dict[str, Any]:
        text, box = {"type": "string"}, {"type": "array", "items": {"type": "number"}}
        thing = object_schema({"name": text, "color": text | {"enum": COLOR_WORDS}, "box": box})
        return object_schema({"room": text, "objects": {"type": "array", "items": thing}})

    def read(self, answer: Any) -> tuple[str | None, list[_Boxed]]:
        scene = {"objects": answer} if isinstance(answer, list) else answer
        if not (isinstance(scene, dict) and isinstance(scene.get("objects"), list)):
            raise ModuleError('it is not JSON with a list of "objects"')
        room = str(scene.get("room", "")).lower()
        return room if is_room(room) else None, list(map(_boxed, scene["objects"][:_MOST_OBJECTS]))


def _boxed(thing: Any) -> _Boxed:
    try:
        left, top, right, bottom = box = tuple(map(float, thing["box"]))
        name, color = AName().read(thing["name"]), color_name(str(thing.get("color", "")))
    except (LookupError, TypeError, ValueError, OverflowError):
        raise ModuleError('an object lacks its "name", or its "box" of four numbers') from None
    if not (0 <= left < right <= 1.05 * _SCALE and 0 <= top < bottom <= 1.05 * _SCALE):
        raise ModuleError(f"a box is not left, top, right and bottom from 0 to {_SCALE}")
    scale = _SCALE if max(box) > 1 else 1
    return _Boxed(
        name, color if color in COLOR_WORDS else None, tuple(side / scale for side in box)
    )


async def perceive(model: Model, call: Call) -> Percept | Unknown:
    frame = call.observation.get("frame")
    if frame is not None and not frame.is_key:
        return Percept.of([])
    names = f"Among them may be: {', '.join(call.args)}." if call.args else ""
    picture = picture_of(call.observation)
    answer = await model.ask(call, "perceive", _Scene(), [picture], names=names)
    if isinstance(answer, Unknown):
        return answer
    (room, things), depth = answer.value, call.observation["depth"]
    return Percept.of(
        (Detection(_mask(thing.box, depth), thing.name, thing.color) for thing in things), room
    )


def _mask(box: tuple[float, ...], depth: Any) -> Any:
    """The part of a box that is about as far away as its middle."""
    left, top, right, bottom = np.clip(box, 0, 1) * np.tile(depth.shape[::-1], 2)
    rows, columns = np.indices(depth.shape) + 0.5
    across, down = abs(2 * columns - left - right), abs(2 * rows - top - bottom)
    within = (across <= right - left) & (down <= bottom - top) & (depth > 0)
    middle = within & (across <= (right - left) / 2 + 1) & (down <= (bottom - top) / 2 + 1)
    if not middle.any():
        return within
    usual = float(np.median(depth[middle]))
    return within & (abs(depth - usual) < 0.1 + usual * max(box[2] - box[0], box[3] - box[1]))
