"""A person at the terminal, who puts the questions or answers them."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterator
from typing import Any

from mteqa.dsl.language import Op
from mteqa.errors import ModuleError
from mteqa.executor.binding.declaration import module
from mteqa.executor.calls import Call
from mteqa.executor.dialog import GUIDE, NAVIGATOR, QUESTION
from mteqa.executor.values import Unknown
from mteqa.files.text import printable
from mteqa.modules.asking.giving_directions import RISE, Way
from mteqa.modules.oracle.guide import shown_way
from mteqa.worlds.house.annotations import Vector
from mteqa.worlds.simulators.graphs.bearings import bearing, swing


def show(*lines: str) -> None:
    print("\n".join(map(printable, lines)), file=sys.stderr)


def typed_after(prompt: str) -> str:
    while True:
        print(prompt, end=" ", file=sys.stderr, flush=True)
        if not (line := sys.stdin.readline()):
            raise ModuleError("the input ended before the game did")
        if line := line.lstrip("\ufeff").strip():
            return line


def hop_in_words(heading: float, start: Vector, end: Vector) -> str:
    bend, rise = swing(bearing(start, end) - heading), end[2] - start[2]
    degrees = round(math.degrees(abs(bend)) / 5) * 5
    way = f"{degrees} degrees to the {'right' if bend > 0 else 'left'}" if degrees else "ahead"
    stairs = f", {'up' if rise > 0 else 'down'} the stairs" if abs(rise) > RISE else ""
    return f"{math.dist(start, end):.1f} m, {way}{stairs}"


def way_in_words(way: Way) -> Iterator[str]:
    """Line by line."""
    yield "The best way from there:"
    heading, before = way.heading, way.spots[0]
    for spot in way.spots:
        step = "here" if spot is before else hop_in_words(heading, before.position, spot.position)
        near = ", ".join(dict.fromkeys(filter(None, (spot.room, *spot.things[:6]))))
        yield f"  {step}{': ' * bool(near)}{near}"
        heading = heading if spot is before else bearing(before.position, spot.position)
        before = spot
    yield "  That is the goal." if way.arrives else "  You see no farther."


def _question(call: Call) -> str:
    return typed_after("Your question:")


@module(privileged=True)
def _guide(call: Call) -> str | Unknown:
    way, dialog = shown_way(call), call.args[0].value
    if isinstance(way, Unknown):
        return way
    show("", f"The navigator is looking for: {dialog.target}", *way_in_words(way))
    show(f"Navigator: {dialog.last(NAVIGATOR)}")
    return typed_after("Your answer:")


class Speaker:
    def module_for(self, op: Op, slot: str) -> Callable[[Call], Any] | None:
        return {QUESTION: _question, GUIDE: _guide}.get(slot)
