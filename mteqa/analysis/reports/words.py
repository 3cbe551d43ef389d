"""An episode's values, modules and dialog in words, for the terminal and for pages."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import takewhile
from typing import Any, NamedTuple

from mteqa.analysis.scored_trace import ScoredTrace
from mteqa.evaluation.tables import counted
from mteqa.executor.asking import CONFUSION
from mteqa.executor.dialog import Dialog
from mteqa.executor.episode import Record, Status
from mteqa.executor.values import Collection, Selection, Unknown, shown
from mteqa.worlds.body import Pose
from mteqa.worlds.house.annotations import House, Item, Room
from mteqa.worlds.world import house_in

_LONGEST, _MOST_ANSWERS = 200, 5


class Utterance(NamedTuple):
    who: str
    words: str
    step: int
    """How many actions the episode had taken."""


def conversation(trace: ScoredTrace) -> list[Utterance]:
    """Who said what: the task's own dialog, and whatever a confused module asked."""
    steps, taken = list[int](), 0
    for record in trace.records:
        taken += len(record.actions)
        if isinstance(dialog := getattr(record.value, "value", None), Dialog):
            steps += [taken] * (len(dialog.turns) - len(steps))
    turns = [
        Utterance(who, words, steps[number] if number < len(steps) else taken)
        for number, (who, words) in enumerate(trace.caption.conversation)
    ]
    for each in trace.questions:
        turns.append(Utterance("question", each.question, each.step))
        turns.append(
            Utterance("answer" if each.kept else "answer, not kept", each.answer, each.step)
        )
    return turns


def shares_in_words(trace: ScoredTrace) -> list[tuple[str, float]]:
    """The likeliest answers with their probabilities, if the agent has weighed several."""
    if not (trace.records and trace.records[-1].conclusion):
        return []
    shares = [(shown(answer), chance) for answer, chance in trace.conclusion.distribution]
    listed = [share for share in shares[:_MOST_ANSWERS] if share[1] >= 0.005]
    rest = 1 - sum(chance for _, chance in listed)
    return [*listed, ("others", rest)] if rest >= 0.005 else listed


def dependences_in_words(trace: ScoredTrace) -> str:
    """The objects on which the answer depends most, as a sentence, if there are any."""
    parts = []
    for name, place, influence in trace.conclusion.depends_on:
        where = "the {} at ({:.1f}, {:.1f})".format(name, *place) if place else name
        parts.append(f"{where}, by {counted(round(100 * influence), 'point')}")
    has_places = any(dependence.place for dependence in trace.conclusion.depends_on)
    frame = " Places are from the spawn." if has_places else ""
    return f"It depends most on {'; '.join(parts)}.{frame}" if parts else ""


def module_names(modules: Mapping[str, str]) -> str:
    """Without those of asking, which would be the same in every row."""
    modules = dict(takewhile(lambda each: each[0] != CONFUSION, modules.items()))
    if len(set(modules.values())) == 1:
        return next(iter(modules.values()))
    return " ".join(f"{slot}={name}" for slot, name in modules.items())


def value_in_words(record: Record, place: object) -> str:
    words = _bare_value_in_words(record, place)
    return f"{words} ({record.note})" if record.note else words


def _bare_value_in_words(record: Record, place: object) -> str:
    value = record.value
    if isinstance(value, Collection):
        return f"{len(value)} found"
    if isinstance(value, Selection):
        return _selection_in_words(value, record, house_in(place))
    if isinstance(value, Unknown):
        return f"unknown: {value.reason}" if record.status is Status.UNKNOWN else str(record.status)
    text = shown(value).replace("\n", "; ")
    return text if len(text) < _LONGEST else f"{len(text.split())} words"


def _selection_in_words(selection: Selection, record: Record, house: House | None) -> str:
    is_done, pose = record.status is Status.DONE, getattr(selection.states[-1], "pose", None)
    if is_done and (record.actions or "steps" in selection.features):
        return f"{len(selection.states)} frames"
    ended = f"the {selection.phrase}" if is_done else str(record.status)
    if not isinstance(pose, Pose):
        return f"{ended} at {pose[0]!s:.8}" if isinstance(pose, tuple) else ended
    room = house and house.room_at(pose.x, pose.z)
    where = f" in the {room.type}" if room else ""
    return f"{ended} at ({pose.x:.1f}, {pose.z:.1f}) facing {pose.yaw:g}{where}"


def _called(thing: Item | Room) -> str:
    if isinstance(thing, Room):
        return thing.type
    return f"{thing.color} {thing.category}" if thing.has_color else thing.category


def truth_in_words(truth: Any, house: House) -> str:
    if isinstance(truth, Item):
        return f"{_called(truth)} in the {house.rooms[truth.room].type}"
    if isinstance(truth, tuple) and truth and isinstance(truth[0], Item | Room):
        return f"{len(truth)}: {', '.join(map(_called, truth[:12]))}"
    if isinstance(truth, Room):
        return f"{truth.type}, {truth.area:.1f} m²"
    return "skipped" if truth is None else shown(truth)
