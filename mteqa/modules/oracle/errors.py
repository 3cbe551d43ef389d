"""The wrong value that a noisy oracle gives in place of the right one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from mteqa.dsl.types import CATEGORIES, CATEGORY, POSITION, SETS, THINGS, VIEWPOINT
from mteqa.executor.calls import Call
from mteqa.executor.values import Collection, Unknown
from mteqa.worlds.body import ahead


def mistaken(value: Any, call: Call) -> Any:
    """A size out by a factor of 2 to 8, a footprint moved by 1 to 3 m, a viewpoint turned by 60
    degrees or more, a count out by one, a set or a list with one more or one fewer, or else
    another value of the type."""
    kind, draw, other = call.signature.result, call.rng.random(), call.rng.random()

    def one_of(options: Sequence[Any]) -> Any:
        lost = Unknown("the noisy oracle gave up")
        return options[int(draw * len(options))] if options else lost

    if isinstance(value, bool):
        return not value
    if kind == POSITION:
        dx, dz = ahead(360 * other, 1 + 2 * draw)
        return tuple((x + dx, z + dz) for x, z in value)
    if kind == VIEWPOINT:
        return value[0], value[1], (value[2] + 60 + 240 * draw) % 360
    if float in kind.holds:
        return value * (2 + 6 * draw) ** (1 if other < 0.5 else -1) if value else 1 + 2 * draw
    if kind.is_number:
        return value + (1 if other < 0.5 or not value else -1)
    if kind in THINGS:
        members = next((list(arg) for arg in call.args if isinstance(arg, Collection)), [])
        if kind not in SETS:
            return one_of([member for member in members if member is not value])
        odd = one_of(members)
        return (
            [member for member in members if (member in value) != (member is odd)]
            if members
            else odd
        )
    if kind in (CATEGORY, CATEGORIES):
        house = call.truth.house
        is_room = getattr(call.args[0], "is_room", False) if call.args else False
        names = {r.type for r in house.rooms} if is_room else {i.category for i in house.objects}
        odd = one_of(sorted(names - {value}))
        return odd if kind == CATEGORY or isinstance(odd, Unknown) else sorted({*value} ^ {odd})
    return one_of([each for each in dict.fromkeys(kind.words.values()) if each != value])
