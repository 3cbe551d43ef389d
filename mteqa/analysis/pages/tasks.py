"""The episode's own page, for the trace of any other task."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from typing import Any

from PIL import Image

from mteqa.analysis.pages.document import document, inline
from mteqa.analysis.pages.episode import Detail, instruction_rows, sheet_of
from mteqa.analysis.task_traces import TaskTrace, value_in_words
from mteqa.worlds.floorplan import floor_plan
from mteqa.worlds.house import House
from mteqa.worlds.simulator import Sensors

DETAIL = Detail(256, 1, 80, 600)


def task_page(
    trace: TaskTrace,
    plan: Image.Image,
    look: Callable[[Any], Hashable],
    mark: Callable[[Any], Sequence[float]],
    frame: Callable[[Any], Image.Image],
    needed: Sequence[Any] = (),
    **more: Any,
) -> str:
    """States with the same `look` share a frame. `mark` is a state's pixel on the plan, and yaw."""
    states = {look(state): state for record in trace.records for state in record.states}
    spread = list(states)[:: math.ceil(len(states) / DETAIL.frames)]
    shown = list(dict.fromkeys([*spread, *map(look, needed)]))
    frames, numbers = ({each: at for at, each in enumerate(own)} for own in (shown, states))
    rows = instruction_rows(trace, lambda state: numbers[look(state)], value_in_words, list)
    for row, instruction in zip(rows, trace.episode.program.instructions, strict=True):
        row["hidden"] = instruction.op in trace.unlisted
    where, privileged = trace.episode.house.name, ", ".join(trace.privileged) or "nothing"
    data = {
        "title": trace.title,
        "about": f"{trace.trial.player} in {where}: {trace.steps} steps. Privileged: {privileged}.",
        "result": f"{trace.verdict[0].upper()}{trace.verdict[1:].removesuffix('.')}.",
        "legend": "The path has its instruction's colour. The ring is the spawn.",
        "dialog": trace.talk,
        "findings": [f"{trace.error}."] * bool(trace.error),
        "poses": [[*map(round, mark(e)), frames.get(key, -1)] for key, e in states.items()],
        "instructions": rows,
        "searches": [],
        "maps": [],
        "sheet": sheet_of([frame(states[each]) for each in shown], DETAIL),
    }
    picture = {"image": inline(plan, 85), "size": plan.size}
    return document(trace.title, {"episode": data | more, "plan": picture}, ["episode"])


def house_page(trace: TaskTrace, house: House, **more: Any) -> str:
    """For a body in a house."""
    plan, sensors = floor_plan(house, 900), Sensors(frozenset({"rgb"}), DETAIL.side, DETAIL.side)
    return task_page(
        trace,
        plan.image,
        lambda state: (state.pose, getattr(state, "layout", None)),
        lambda state: (*plan.projection.pixel(*state.pose[:2]), state.pose.yaw),
        lambda state: Image.fromarray(trace.trial.simulator.observe([state], sensors)[0]["rgb"]),
        **more,
    )
