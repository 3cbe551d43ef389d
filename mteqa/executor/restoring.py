"""Records again from a trace's JSON: its actions are taken anew, and no module is called."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from mteqa.dsl.checker import check
from mteqa.dsl.language import Language
from mteqa.dsl.program import Ref
from mteqa.dsl.types import BOOL
from mteqa.executor.episode import Episode, Record, Status
from mteqa.executor.values import Reading, Selection, Unknown, Value
from mteqa.worlds.simulator import Simulator

_SEARCHED = (Status.SELECTED, Status.STOPPED, Status.TIMED_OUT)


def restore(
    episode: Episode,
    entries: Sequence[Mapping[str, Any]],
    simulator: Simulator,
    language: Language,
) -> tuple[Record, ...]:
    """`entries` are the `instructions` of `Trace.to_json`. Readings come back without features."""
    records: list[Record] = []
    signatures = check(episode.program, language)
    [world] = simulator.reset([episode.house], [episode.spawn])
    for index, entry in enumerate(entries):
        instruction = episode.program.instructions[index]
        status, actions, states = Status(entry["status"]), tuple(entry["actions"]), [world]
        for action in actions:
            states += simulator.step(states[-1:], [action])
        args: list[Any] = [
            records[arg.index].value if isinstance(arg, Ref) else arg.text
            for arg in instruction.args
        ]
        value: Value
        if status in _SEARCHED:
            fired, within = status is Status.SELECTED, args[1] if args[1:] else None
            value = Selection(instruction.op, args[0], fired, actions, within, tuple(states))
        elif status is Status.DONE:
            plain = _plain(entry["value"], signatures[index].result == BOOL)
            value = Reading(plain, float(entry["confidence"]))
        else:
            value = Unknown(str(entry["reason"]))
        scores = tuple((int(each["step"]), float(each["score"])) for each in entry["scores"])
        records.append(Record(value, status, actions, tuple(states), scores))
        world = states[-1]
    return tuple(records)


def _plain(value: Any, is_bool: bool) -> Any:
    if isinstance(value, list):
        return tuple(_plain(each, is_bool) for each in value)
    return value == "yes" if is_bool else value
