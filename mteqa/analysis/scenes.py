"""What there is to show of an episode. The page and the video both draw from this."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from PIL import Image

from mteqa.dsl.language import NAVIGATE
from mteqa.executor import trace as bare
from mteqa.executor.asking import CONFUSION
from mteqa.executor.calls import Truth
from mteqa.executor.episode import Record, Status
from mteqa.executor.reference import reference_values
from mteqa.executor.values import Collection, Selection, Unknown, shown
from mteqa.modules.oracle.targets import Meanings
from mteqa.worlds.body import Pose, State
from mteqa.worlds.house import House, Item, Room
from mteqa.worlds.mesh import FIRST_OBJECT
from mteqa.worlds.simulator import Sensors

if TYPE_CHECKING:
    from mteqa.analysis.traces import Trace

PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b88600", "#5b3fb5", "#2a9fd6", "#7a5230")
_MEMBERS = 12
"""Of a set, only so many are shown."""


class Search(NamedTuple):
    """What was selected, beside what should have been."""

    instruction: int
    selection: Selection | None
    """None for a member of a set that was missed."""
    target: Room | Item | None
    """None for one that is no member."""
    ideal: Pose | None


def truths(trace: Trace) -> list[Any]:
    episode = trace.episode
    return reference_values(episode.program, episode.house, episode.spawn, trace.origin.language)


def moves(record: Record) -> bool:
    return bool(record.actions or record.scores)


def colors(trace: bare.Trace) -> dict[int, str]:
    """For each instruction that walks."""
    walking = [index for index, record in enumerate(trace.records) if moves(record)]
    return {index: PALETTE[at % len(PALETTE)] for at, index in enumerate(walking)}


def searches(trace: Trace) -> list[Search]:
    house, simulator, found = trace.episode.house, trace.origin.simulator, []
    planner, spawn = simulator.planner(house), trace.records[0].states[0]
    meanings = Meanings(Truth(house, spawn, simulator, trace.origin.language))
    for index, (record, truth) in enumerate(zip(trace.records, truths(trace), strict=False)):
        pairs: list[tuple[Selection | None, Any]] = []
        if truth is None or NAVIGATE not in trace.modules[index]:
            continue
        if isinstance(record.value, Selection):
            pairs = [(record.value, truth)]
        elif isinstance(record.value, Collection):
            meant = [meanings.meant(each) for each in record.value]
            pairs = [
                (s, e if e in truth else None) for s, e in zip(record.value, meant, strict=True)
            ]
            pairs = [*((None, each) for each in truth if each not in meant), *pairs][:_MEMBERS]
        for selection, target in pairs:
            ideal = None
            if isinstance(target, Item) and (view := planner.best_view(target)):
                ideal = view.pose
            elif isinstance(target, Room) and (
                route := planner.route(record.states[0].pose, target)
            ):
                ideal = route.poses[-1]
            found.append(Search(index, selection, target, ideal))
    return found


def frames(trace: Trace, poses: Sequence[Pose], side: int, smooth: int = 1) -> list[Image.Image]:
    """Rendered `smooth` times too large, and shrunk."""
    pictures = []
    for start in range(0, len(poses), 64):
        seen = _observe(trace, poses[start : start + 64], "rgb", side * smooth)
        pictures += [Image.fromarray(each).reduce(smooth) for each in seen]
    return pictures


def box(trace: Trace, pose: Pose, target: Room | Item | None) -> list[int] | None:
    """Left, top, right and bottom of an object in the frame, in hundredths."""
    if not isinstance(target, Item):
        return None
    [ids] = _observe(trace, [pose], "instances", 100)
    rows, columns = np.nonzero(ids == FIRST_OBJECT + target.id)
    if not len(rows):
        return None
    return [int(each) for each in (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)]


def _observe(trace: Trace, poses: Sequence[Pose], sensor: str, side: int) -> list[Any]:
    states = [State(trace.episode.house, pose, trace.episode.spawn) for pose in poses]
    seen = trace.origin.simulator.observe(states, Sensors(frozenset({sensor}), side, side))
    return [each[sensor] for each in seen]


def conversation(trace: bare.Trace) -> list[tuple[str, str]]:
    """Who said what, when a module was confused."""
    return [
        turn
        for each in trace.questions
        for turn in (
            (f"step {each.step}", each.question),
            ("answer" if each.kept else "answer, not kept", each.answer),
        )
    ]


def module_names(modules: dict[str, str] | Any) -> str:
    """Without those of asking, which would be the same in every row."""
    modules = dict(takewhile(lambda each: each[0] != CONFUSION, modules.items()))
    if len(set(modules.values())) == 1:
        return str(next(iter(modules.values())))
    return " ".join(f"{slot}={name}" for slot, name in modules.items())


def value_in_words(record: Record, house: House) -> str:
    value = record.value
    if isinstance(value, Collection):
        return f"{len(value)} found"
    if isinstance(value, Selection):
        x, z, yaw = value.pose
        where = f" in the {room.type}" if (room := house.room_at(x, z)) else ""
        ended = record.status if record.status is not Status.DONE else f"the {value.phrase}"
        return f"{ended} at ({x:.1f}, {z:.1f}) facing {yaw:g}{where}"
    if isinstance(value, Unknown):
        return f"unknown: {value.reason}" if record.status is Status.UNKNOWN else str(record.status)
    return shown(value)


def truth_in_words(truth: Any, house: House) -> str:
    if isinstance(truth, Item):
        return f"{truth.color} {truth.category} in the {house.rooms[truth.room].type}"
    if isinstance(truth, tuple) and truth and isinstance(truth[0], Item):
        return f"{len(truth)}: {', '.join(f'{e.color} {e.category}' for e in truth[:12])}"
    if isinstance(truth, Room):
        return f"{truth.type}, {truth.area:.1f} m²"
    return "skipped" if truth is None else shown(truth)
