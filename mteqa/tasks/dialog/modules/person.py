"""A person at the terminal, as the navigator or as the guide."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from typing import Any

from mteqa.dsl.language import NAVIGATE, Op
from mteqa.errors import ModuleError
from mteqa.executor.calls import Call, Move
from mteqa.executor.module import module
from mteqa.files.text import printable
from mteqa.tasks.dialog.modules.telling import RISE, shown_way
from mteqa.tasks.dialog.modules.walking import SENSORS, facing, hopping
from mteqa.tasks.dialog.ops import GUIDE, NAVIGATOR, ORACLE, QUESTION
from mteqa.worlds.graphs.graph import Neighbour, bearing, swing
from mteqa.worlds.house import Vector

_WAYS = ("ahead", "ahead and {}", "{}", "behind and {}", "behind")


def _show(*lines: str) -> None:
    print("\n".join(map(printable, lines)), file=sys.stderr)


def _typed(prompt: str) -> str:
    while True:
        print(prompt, end=" ", file=sys.stderr, flush=True)
        if not (line := sys.stdin.readline()):
            raise ModuleError("the input ended before the game did")
        if line := line.lstrip("\ufeff").strip():
            return line


def _hop_in_words(heading: float, start: Vector, end: Vector) -> str:
    bend, rise = swing(bearing(start, end) - heading), end[2] - start[2]
    way = _WAYS[round(abs(bend) / (math.pi / 4))].format("right" if bend > 0 else "left")
    stairs = f", {'up' if rise > 0 else 'down'} the stairs" if abs(rise) > RISE else ""
    return f"{math.dist(start, end):.1f} m {way}{stairs}"


@module(sensors=(*SENSORS, "objects"))
def _navigate(call: Call) -> Move:
    visited, dialog = call.observation["visited"], getattr(call.args[0], "value", None)
    here, heading = visited[-1], facing(visited, call.observation["view"])
    if not call.step and dialog is not None:
        said = [f"Guide: {dialog.last(ORACLE)}"] * bool(dialog.turns)
        _show("", f"Hint: the goal room contains: {dialog.target}", *said)

    def choose(_: Any) -> tuple[Neighbour | None, None]:
        ways = sorted(here.neighbours, key=lambda each: swing(each.heading - heading))
        things = dict.fromkeys(each.name for each in call.observation["objects"][here.id])
        _show("", f"Near you: {', '.join(things) or 'nothing that is labelled'}")
        for number, each in enumerate(ways, 1):
            been = " (visited)" * any(each.id == old.id for old in visited)
            _show(f"  {number}  {_hop_in_words(heading, here.position, each.position)}{been}")
        options = {str(number): each for number, each in enumerate(ways, 1)}
        while (typed := _typed("A number to go there, or s to stop:").lower()) not in (
            *options,
            "s",
        ):
            _show(f"That is not 1 to {len(ways)}, or s.")
        return options.get(typed), None

    return hopping(call, choose)


def _guess(call: Call) -> bool:
    return _typed("Guess that this is the goal room? (y/n)").lower().startswith("y")


def _question(call: Call) -> str:
    return _typed("The room is not found yet. Your question:")


@module(privileged=True)
def _guide(call: Call) -> str:
    way, dialog = shown_way(call), call.args[0].value
    _show("", f"The navigator is looking for: {dialog.target}", "The best way from there:")
    heading, before = way.heading, way.spots[0]
    for spot in way.spots:
        step = "here" if spot is before else _hop_in_words(heading, before.position, spot.position)
        near = ", ".join(dict.fromkeys(filter(None, (spot.room, *spot.things[:6]))))
        _show(f"  {step}{': ' * bool(near)}{near}")
        heading, before = (
            heading if spot is before else bearing(before.position, spot.position),
            spot,
        )
    _show("  That is the goal room." if way.arrives else "  You see no farther.")
    _show(f"Navigator: {dialog.last(NAVIGATOR)}")
    return _typed("Your answer:")


class Person:
    def module_for(self, op: Op, slot: str) -> Callable[[Call], Any] | None:
        return {NAVIGATE: _navigate, "guess": _guess, QUESTION: _question, GUIDE: _guide}.get(slot)
