"""The first thing that went wrong in an episode, by holding its trace against the reference."""

from __future__ import annotations

import math
from enum import StrEnum
from typing import Any

import numpy as np
from attrs import frozen

from mteqa.dsl.language import Language
from mteqa.dsl.program import Ref
from mteqa.executor.episode import Status
from mteqa.executor.reference import Situation, answer_of, reference_values
from mteqa.executor.trace import Trace
from mteqa.executor.values import Reading, Selection, Unknown, shown
from mteqa.worlds.builtin import BuiltinSimulator
from mteqa.worlds.house import Item, Room
from mteqa.worlds.mesh import FIRST_OBJECT
from mteqa.worlds.simulator import HIT, Sensors

_RATIO, _METRES = 1.5, 0.5
"""A size or a position that is off by less is a failure only if it turns a comparison."""
_NEAR = 3
"""Actions from a room, within which a SELECT outside it is early rather than lost."""
_MIDDLE, _PROMINENT = slice(8, 24), 0.1
_INSTANCES = Sensors(frozenset({"instances"}), 32, 32)


class Cause(StrEnum):
    NEVER_ENTERED = "never entered the room"
    NEVER_SAW = "never saw the target"
    WALKED_PAST = "walked past the target"
    TOO_EARLY = "SELECT too early"
    WRONG_THING = "wrong thing selected"
    MISREAD = "attribute misread"
    COMPARISON = "comparison wrong"
    GAVE_UP = "module gave up"
    CRASHED = "module failed"
    LABEL = "label disputed"


@frozen
class Failure:
    instruction: int
    cause: Cause
    detail: str

    def to_json(self) -> dict[str, Any]:
        return {"instruction": self.instruction, "cause": self.cause.value, "detail": self.detail}

    def __str__(self) -> str:
        return f"instruction {self.instruction}, {self.cause}: {self.detail}"


def first_failure(
    trace: Trace, correct: bool, simulator: BuiltinSimulator, language: Language
) -> Failure | None:
    """An answer that is `correct` in spite of one was right by luck."""
    inquest = _Inquest(trace, simulator, language)
    if trace.error:
        return Failure(len(trace.records) - 1, Cause.CRASHED, trace.error)
    for index in range(len(trace.records)):
        if failure := inquest.failure_at(index):
            return failure
    return None if correct else inquest.residue()


class _Inquest:
    def __init__(self, trace: Trace, simulator: BuiltinSimulator, language: Language) -> None:
        self.trace, self.simulator, self.language = trace, simulator, language
        self.program, self.house = trace.episode.program, trace.episode.house
        self.truths = reference_values(self.program, self.house, trace.episode.spawn, language)
        self.planner = simulator.planner(self.house)

    def failure_at(self, index: int) -> Failure | None:
        record, truth = self.trace.records[index], self.truths[index]
        if truth is None or record.status is Status.SKIPPED:
            return None
        if isinstance(record.value, Unknown):
            inherited = any(isinstance(each, Unknown) for each in self._operands(index))
            return None if inherited else Failure(index, Cause.GAVE_UP, record.value.reason)
        if isinstance(record.value, Selection):
            if self._found(index) or self._made_good(index):
                return None
            return self._search_failure(index)
        return None if _error(record.value.value, truth) <= 1 else self._value_failure(index)

    def residue(self) -> Failure:
        """The answer is wrong, though no instruction is far out."""
        index = self.program.result
        value, truth = self.trace.records[index].value, answer_of(self.program, self.truths)
        if isinstance(value, Selection) and not value.fired:
            return self._search_failure(index)
        if isinstance(value, Reading) and _error(value.value, self.truths[index]) > 1e-6:
            return self._value_failure(index)
        return Failure(index, Cause.LABEL, f"by the house's annotations it is {shown(truth)}")

    def _refs(self, index: int) -> list[int]:
        return [arg.index for arg in self.program.instructions[index].args if isinstance(arg, Ref)]

    def _operands(self, index: int) -> list[Any]:
        return [self.trace.records[each].value for each in self._refs(index)]

    def _found(self, index: int) -> bool:
        """By the standard of the oracle query: inside the room, or with the object visible."""
        value, target = self.trace.records[index].value, self.truths[index]
        if not isinstance(value, Selection):
            return False
        if isinstance(target, Room):
            return self.house.room_at(*value.pose[:2]) == target
        return isinstance(target, Item) and self.planner.view(value.pose, target).visible

    def _made_good(self, index: int) -> bool:
        """A room that was missed, but only led to objects that were found all the same."""
        users = [each for each in range(len(self.truths)) if index in self._refs(each)]
        return bool(users) and all(map(self._found, users))

    def _search_failure(self, index: int) -> Failure:
        value, target = self.trace.records[index].value, self.truths[index]
        assert isinstance(value, Selection)
        poses, name = [state.pose for state in value.states], value.phrase
        here = self.house.room_at(*poses[-1][:2])
        ended = "SELECT fired" if value.fired else f"the search {self.trace.records[index].status}"
        ended += f" at step {len(value.actions)}"
        home = target if isinstance(target, Room) else self.house.rooms[target.room]
        inside = [self.house.room_at(*pose[:2]) == home for pose in poses]
        if isinstance(target, Room):
            there, was = inside, f"it was in the {name}"
        else:
            ratios = {pose: self.planner.iou_ratio(pose, target) for pose in set(poses)}
            there, was = [ratios[pose] > HIT for pose in poses], f"the {name} was well in view"
        if any(there):
            return Failure(index, Cause.WALKED_PAST, f"{was} at step {there.index(True)}; {ended}")
        place = f" in the {here.type}" if here and here != home else ""
        if value.fired:
            on_its_way = not value.actions or self.trace.modules[index]["navigate"] == "oracle"
            if isinstance(target, Room):
                route = None if on_its_way else self.planner.route(poses[-1], target)
                if on_its_way or (route and len(route.actions) <= _NEAR):
                    return Failure(index, Cause.TOO_EARLY, f"{ended}{place}, short of the {name}")
            elif self._found(index):
                return Failure(index, Cause.TOO_EARLY, f"{ended}, on a poor view of the {name}")
            elif not on_its_way and (other := self._in_view(value)):
                detail = f"{ended} on the {other.category}{place}, not the {name}"
                return Failure(index, Cause.WRONG_THING, detail)
            else:
                detail = f"{ended}{place}, with the {name} out of view"
                return Failure(index, Cause.TOO_EARLY, detail)
        if not any(inside):
            return Failure(index, Cause.NEVER_ENTERED, f"{ended}{place}, not the {home.type}")
        return Failure(index, Cause.NEVER_SAW, f"{ended}, without a good view of the {name}")

    def _in_view(self, selection: Selection) -> Item | None:
        [seen] = self.simulator.observe(selection.states[-1:], _INSTANCES)
        middle = seen["instances"][_MIDDLE, _MIDDLE].ravel()
        pixels = np.bincount(middle, minlength=FIRST_OBJECT + 1)[FIRST_OBJECT:]
        prominent = pixels.max() >= _PROMINENT * len(middle)
        return self.house.objects[int(pixels.argmax())] if prominent else None

    def _value_failure(self, index: int) -> Failure:
        value, truth, refs = self.trace.records[index].value, self.truths[index], self._refs(index)
        assert isinstance(value, Reading)
        operands = self._operands(index)
        if not operands or not all(isinstance(each, Reading) for each in operands):
            for each in (each for each in refs if self._poorly_seen(each)):
                return self._search_failure(each)
            detail = f"it read {shown(value)}, and the truth is {shown(truth)}"
            return Failure(index, Cause.MISREAD, detail)
        instruction, given = self.program.instructions[index], iter(operands)
        args = [next(given).value if isinstance(a, Ref) else a.text for a in instruction.args]
        situation = Situation(self.house, self.trace.episode.spawn)
        follows = self.language.ops[instruction.op].reference(situation, *args)
        errors = [_error(o.value, self.truths[at]) for o, at in zip(operands, refs, strict=True)]
        if _error(value.value, follows) < 1e-6 < max(errors):
            return self._value_failure(refs[errors.index(max(errors))])
        detail = f"it said {shown(value)}, where its operands give {shown(follows)}"
        return Failure(index, Cause.COMPARISON, detail)

    def _poorly_seen(self, index: int) -> bool:
        value, target = self.trace.records[index].value, self.truths[index]
        if not (isinstance(value, Selection) and isinstance(target, Item)):
            return False
        by_oracles = set(self.trace.modules[index].values()) == {"oracle"}
        return not by_oracles and self.planner.iou_ratio(value.pose, target) <= HIT


def _error(read: Any, truth: Any) -> float:
    """In units of what is tolerated."""
    if read == truth:
        return 0
    if isinstance(truth, float) and isinstance(read, int | float):
        return abs(math.log(max(read, 1e-9) / max(truth, 1e-9))) / math.log(_RATIO)
    if _is_outline(read) and _is_outline(truth):
        return math.dist(np.mean(read, axis=0), np.mean(truth, axis=0)) / _METRES
    return math.inf


def _is_outline(value: Any) -> bool:
    return isinstance(value, tuple) and bool(value) and isinstance(value[0], tuple)
