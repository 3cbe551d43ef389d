"""What a recording showed and what it may have missed, since nobody can go back to look."""

from __future__ import annotations

from attrs import evolve

from mteqa.dsl.types import ROOM, ROOMS
from mteqa.executor.calls import Call, Decision
from mteqa.executor.values import BEST_VIEWS, Selection, Unknown
from mteqa.modules.mapper.beliefs import fits, type_chances, which_room
from mteqa.modules.mapper.recorded.memory import RecordedMap
from mteqa.worlds.house.catalog import typical_size
from mteqa.worlds.recordings.recording import turn_to

_GLIMPSED, _GLANCED = 0.05, 0.2
"""The least chances of an object, and of a type of room, for the walk to have shown one."""
_SMALL, _SMALL_FOUND = 0.25, 0.75
"""Metres, and the share of things under that length that are made out."""
_VIEWS = 3
_GLANCE = 5
"""The column at which a glance's probabilities start."""


def never_shown(call: Call) -> Unknown | None:
    """For a search that takes for granted that there is such a room or object."""
    if not isinstance(own := call.memory, RecordedMap):
        return None
    if call.op == "nav_room":
        # A corner of an open plan may look like a room that the whole is not.
        glances = own.glances[:, _GLANCE + own.room_names.columns(call.phrase)].sum(axis=1)
        chance = max(glances.max(initial=0), type_chances(own, call.phrase)[:-1].max(initial=0))
        is_shown = chance > _GLANCED
    else:
        is_shown = fits(own, call.args).max(initial=0) > _GLIMPSED
    return None if is_shown else Unknown(f"the walk never showed a {call.phrase}")


def thoroughness(own: RecordedMap, call: Call) -> float:
    """The chance that the walk showed all that a `find_all` is for."""
    areas, known = own.survey.layout.measures[:, :2].T
    seen = float(areas @ known / areas.sum()) if len(areas) else 0.0
    if call.args[1:] and isinstance(room := call.args[1], Selection):
        which, trust = which_room(own, room)
        seen = float(known[which]) * trust if which >= 0 else 0.0
    is_small = max(typical_size(call.phrase)) < _SMALL
    return (0.45 + 0.53 * seen) * (_SMALL_FOUND if is_small else 1)


def with_best_views(decision: Decision, call: Call) -> Decision:
    """Names the frames that show best what is in view, for a module that will look at it."""
    own, features, frames = call.memory, decision.features or {}, list[int]()
    if call.signature.result in (ROOM, ROOMS):
        frames = own.frames_of_room(room) if (room := own.room_at(own.pose)) >= 0 else []
    elif own.producer in features:
        frames = own.best_frames(features[own.producer])[:_VIEWS]
    views = {BEST_VIEWS: tuple(map(turn_to, frames))} if frames else {}
    return evolve(decision, features={**features, **views})
