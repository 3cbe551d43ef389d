"""Records again from stored JSON: their actions are taken anew, and no module is called."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from attrs import evolve

from mteqa.dsl.checker import check
from mteqa.dsl.constants import operands
from mteqa.dsl.language import Language
from mteqa.dsl.types import BOOL, ROOM, ROOMS, SETS, THINGS, Type
from mteqa.executor.calls import Question
from mteqa.executor.conclusions import Conclusion
from mteqa.executor.context import Services
from mteqa.executor.episode import Episode, Record, Status
from mteqa.executor.exchanges import Exchange
from mteqa.executor.values import Collection, Reading, Selection, Unknown, Value
from mteqa.worlds.simulator import Simulator

_NO_VALUE = (Status.UNKNOWN, Status.SKIPPED, Status.FAILED)


def restore(
    episode: Episode, entries: Sequence[Mapping[str, Any]], simulator: Simulator, language: Language
) -> tuple[Record, ...]:
    """`entries` are the `instructions` of a trace or of a run. Readings lose their features."""
    restorer = _Restorer(episode, Services(simulator, language))
    for entry in entries:
        restorer.add(entry)
    return tuple(restorer.records)


def exchanges_in(stored: Mapping[str, Any]) -> tuple[Exchange, ...]:
    return tuple(Exchange(**each) for each in stored.get("exchanges", ()))


class _Restorer:
    def __init__(self, episode: Episode, services: Services) -> None:
        self._program, self._services = episode.program, services
        self._signatures = check(episode.program, services.language)
        [self._spawn] = services.reset([(episode.place, episode.spawn)])
        self._selected: dict[tuple[int, int], Selection] = {}
        self.records: list[Record] = []

    def add(self, entry: Mapping[str, Any]) -> None:
        status, actions = Status(entry["status"]), tuple(entry["actions"])
        states = [self.records[-1].states[-1] if self.records else self._spawn]
        for action in actions:
            states += self._services.step([(states[-1], action)])
        kind = self._signatures[len(self.records)].result
        value: Value
        if status in _NO_VALUE:
            value = Unknown(str(entry["reason"]))
        elif kind in THINGS or Selection in kind.holds:
            value = evolve(self._things(entry, states, kind), confidence=entry["confidence"])
        else:
            value = Reading(_reading(entry["value"], kind), float(entry["confidence"]))
        pairs = (each.values() if isinstance(each, dict) else each for each in entry["scores"])
        scores = tuple((int(step), float(score)) for step, score in pairs)
        questions = tuple(Question(**each) for each in entry.get("questions", ()))
        note = str(entry.get("note", ""))
        record = Record(value, status, actions, tuple(states), scores, questions, note)
        conclusion = Conclusion.from_json(entry["conclusion"]) if "conclusion" in entry else None
        self.records.append(evolve(record, exchanges=exchanges_in(entry), conclusion=conclusion))

    def _things(
        self, entry: Mapping[str, Any], states: list[Any], kind: Type
    ) -> Selection | Collection:
        index, stored = len(self.records), entry["value"]
        instruction = self._program.instructions[index]
        walks = bool(self._services.language.ops[instruction.op].slots)
        args = operands(
            instruction, self._signatures[index], lambda at: self.records[at].value, Reading
        )
        start, members = 0, list[Selection]()
        for member in stored["members"] if kind in SETS else [stored]:
            origin, end = (member["instruction"], member["leg"]), start + member["steps"]
            if origin[0] == index:
                self._selected[origin] = Selection(
                    op=instruction.op,
                    phrase=member["phrase"],
                    fired=member["selected"],
                    actions=tuple(entry["actions"][start:end]),
                    operands=args,
                    is_room=kind in (ROOM, ROOMS),
                    origin=origin,
                    states=tuple(states[start : end + 1]) if walks else (self._spawn,),
                    earlier=tuple(member.states[-1] for member in members)
                    if kind in SETS
                    else None,
                )
            members.append(self._selected[origin])
            start = end
        if kind in SETS:
            return Collection(stored["phrase"], tuple(members))
        if "frames" in stored:
            return members[0].at_frames(stored["frames"], stored["phrase"])
        return members[0]


def _reading(stored: Any, kind: Type) -> Any:
    if from_json := getattr(kind.holds[0], "from_json", None):
        return from_json(stored)
    if isinstance(stored, list):
        return tuple(_reading(each, kind) for each in stored)
    return stored == "yes" if kind == BOOL else stored
