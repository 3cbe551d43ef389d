"""A person at the terminal, as the navigator or as the guide."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from mteqa.dsl.language import NAVIGATE, Op
from mteqa.executor.binding.declaration import module
from mteqa.executor.calls import Call, Move
from mteqa.executor.dialog import ORACLE
from mteqa.modules.asking.terminal import Speaker, hop_in_words, show, typed_after
from mteqa.tasks.dialog.modules.walking import SENSORS, facing, hopping
from mteqa.worlds.simulators.graphs.bearings import swing
from mteqa.worlds.simulators.graphs.graph import Neighbour


@module(sensors=(*SENSORS, "objects"))
def _navigate(call: Call) -> Move:
    visited, dialog = call.observation["visited"], getattr(call.args[0], "value", None)
    here, heading = visited[-1], facing(visited, call.observation["view"])
    if not call.step and dialog is not None:
        said = [f"Guide: {dialog.last(ORACLE)}"] * bool(dialog.turns)
        show("", f"Hint: the goal room contains: {dialog.target}", *said)

    def choose(_: Any) -> tuple[Neighbour | None, None]:
        ways = sorted(here.neighbours, key=lambda each: swing(each.heading - heading))
        things = dict.fromkeys(each.name for each in call.observation["objects"][here.id])
        show("", f"Near you: {', '.join(things) or 'nothing that is labelled'}")
        for number, each in enumerate(ways, 1):
            been = " (visited)" * any(each.id == old.id for old in visited)
            show(f"  {number}  {hop_in_words(heading, here.position, each.position)}{been}")
        options = {str(number): each for number, each in enumerate(ways, 1)}
        while (typed := typed_after("A number to go there, or s to stop:").lower()) not in (
            *options,
            "s",
        ):
            show(f"That is not 1 to {len(ways)}, or s.")
        return options.get(typed), None

    return hopping(call, choose)


def _guess(call: Call) -> bool:
    return typed_after("Guess that this is the goal room? (y/n)").lower().startswith("y")


class Person(Speaker):
    def module_for(self, op: Op, slot: str) -> Callable[[Call], Any] | None:
        return {NAVIGATE: _navigate, "guess": _guess}.get(slot) or super().module_for(op, slot)
