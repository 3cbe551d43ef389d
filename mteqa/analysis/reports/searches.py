"""Each search of an episode, with what it selected beside what it should have."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from mteqa.analysis.diagnosis.failures import meanings_in
from mteqa.analysis.scored_trace import ScoredTrace
from mteqa.dsl.language import NAVIGATE
from mteqa.errors import InputError
from mteqa.executor.semantics.reference import reference_values
from mteqa.executor.values import Collection, Selection
from mteqa.modules.oracle.claims import claim
from mteqa.worlds.body import Pose
from mteqa.worlds.house.annotations import Item, Room
from mteqa.worlds.rendering.mesh import FIRST_OBJECT
from mteqa.worlds.simulator import Sensors

PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b88600", "#5b3fb5", "#2a9fd6", "#7a5230")
_MEMBERS = 12
"""Of a set, only so many are shown."""
_INSTANCES = Sensors(frozenset({"instances"}), 100, 100)


class Search(NamedTuple):
    instruction: int
    selected: Any
    """The state in which it was selected. It is None for a member of a set that was missed."""
    target: Room | Item | None
    """None for one that is no member."""
    ideal: Any
    """A state in which the target shows well, if there is one."""
    is_repeat: bool = False
    """Whether the target is a true member of a set, which was selected once already."""


def truths(trace: ScoredTrace) -> list[Any]:
    """Each instruction's true value. There are none where the annotations cannot give any."""
    episode, origin = trace.episode, trace.origin
    if not origin.world.can_judge(episode.place):
        return []
    try:
        values = reference_values(episode.program, episode.house, episode.spawn, origin.language)
    except InputError:
        return []
    return values if any(value is not None for value in values) else []


def colors(trace: ScoredTrace) -> dict[int, str]:
    """A colour for each instruction that walks."""
    walking = [at for at, record in enumerate(trace.records) if record.actions or record.scores]
    return {index: PALETTE[at % len(PALETTE)] for at, index in enumerate(walking)}


def searches_of(trace: ScoredTrace) -> list[Search]:
    found = []
    for index, (record, truth) in enumerate(zip(trace.records, truths(trace), strict=False)):
        if truth is None or NAVIGATE not in trace.modules[index]:
            continue
        for selection, own in _pairs(trace, record.value, truth):
            repeated = selection and own is None and _best_shown(trace, selection, truth)
            target = own or repeated or None
            ideal = _ideal(trace, record.states[0].pose, target)
            state = selection and selection.states[-1]
            found.append(Search(index, state, target, ideal, bool(repeated)))
    return found


def _best_shown(trace: ScoredTrace, selection: Selection, members: Any) -> Item | Room | None:
    return claim(trace.origin.world.planner(trace.episode.house), selection.pose, members)


def _pairs(trace: ScoredTrace, value: Any, truth: Any) -> list[tuple[Selection | None, Any]]:
    if not isinstance(value, Collection):
        return [(value, truth)] if isinstance(value, Selection) else []
    meanings = meanings_in(trace, trace.origin.simulator, trace.origin.language)
    meant = [meanings.meant(member) for member in value]
    missed = [(None, item) for item in truth if item not in meant]
    taken = [
        (member, thing if thing in truth else None)
        for member, thing in zip(value, meant, strict=True)
    ]
    return [*missed, *taken][:_MEMBERS]


def _ideal(trace: ScoredTrace, start: Pose, target: Room | Item | None) -> Any:
    house, pose = trace.episode.house, None
    planner = trace.origin.world.planner(house)
    if isinstance(target, Item) and (view := planner.best_view(target)):
        pose = view.pose
    elif isinstance(target, Room) and (route := planner.route(start, target)):
        pose = route.poses[-1]
    return pose and trace.origin.simulator.reset([house], [pose])[0]


def box(trace: ScoredTrace, state: Any, target: Room | Item | None) -> list[int] | None:
    """Left, top, right and bottom of an object in a state's frame, in hundredths."""
    simulator = trace.origin.simulator
    if not (isinstance(target, Item) and "instances" in simulator.sensors):
        return None
    [seen] = simulator.observe([state], _INSTANCES)
    rows, columns = np.nonzero(seen["instances"] == FIRST_OBJECT + target.id)
    if not len(rows):
        return None
    return [int(each) for each in (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)]
