"""Records again from a trace's JSON: its actions are taken anew, and no module is called."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from attrs import evolve

from mteqa.dsl.checker import check
from mteqa.dsl.constants import operands
from mteqa.dsl.language import Language
from mteqa.dsl.types import BOOL, OBJECTS, ROOM, THINGS
from mteqa.executor.calls import Question
from mteqa.executor.episode import Episode, Record, Status
from mteqa.executor.values import Collection, Reading, Selection, Unknown, Value
from mteqa.worlds.simulator import Simulator

_NO_VALUE = (Status.UNKNOWN, Status.SKIPPED, Status.FAILED)


def restore(
    episode: Episode,
    entries: Sequence[Mapping[str, Any]],
    simulator: Simulator,
    language: Language,
) -> tuple[Record, ...]:
    """`entries` are the `instructions` of `Trace.to_json`. Readings come back without features."""
    records: list[Record] = []
    selected: dict[tuple[int, int], Selection] = {}
    signatures = check(episode.program, language)
    [spawn] = simulator.reset([episode.house], [episode.spawn])
    for index, entry in enumerate(entries):
        instruction, kind = episode.program.instructions[index], signatures[index].result
        status, actions = Status(entry["status"]), tuple(entry["actions"])
        states = [records[-1].states[-1] if records else spawn]
        for action in actions:
            states += simulator.step(states[-1:], [action])
        value: Value
        if status in _NO_VALUE:
            value = Unknown(str(entry["reason"]))
        elif kind not in THINGS:
            value = Reading(_plain(entry["value"], kind == BOOL), float(entry["confidence"]))
        else:
            args = operands(instruction, signatures[index], lambda at: records[at].value, Reading)
            listed = entry["value"]["members"] if kind == OBJECTS else [entry["value"]]
            start, members = 0, list[Selection]()
            for each in listed:
                origin, end = (each["instruction"], each["leg"]), start + each["steps"]
                if origin[0] == index:
                    walked = (
                        states[start : end + 1] if language.ops[instruction.op].slots else [spawn]
                    )
                    selected[origin] = Selection(
                        *(instruction.op, each["phrase"], each["selected"], actions[start:end]),
                        *(args, kind == ROOM, origin, tuple(walked)),
                        earlier=tuple(e.states[-1] for e in members) if kind == OBJECTS else None,
                    )
                members.append(selected[origin])
                start = end
            whole = Collection(entry["value"]["phrase"], tuple(members))
            value = evolve(whole if kind == OBJECTS else members[0], confidence=entry["confidence"])
        scores = tuple((int(each["step"]), float(each["score"])) for each in entry["scores"])
        questions = tuple(Question(**each) for each in entry.get("questions", ()))
        records.append(Record(value, status, actions, tuple(states), scores, questions))
    return tuple(records)


def _plain(value: Any, is_bool: bool) -> Any:
    if isinstance(value, list):
        return tuple(_plain(each, is_bool) for each in value)
    return value == "yes" if is_bool else value
