"""The first thing that went wrong in an episode, by holding its trace against the reference."""

from __future__ import annotations

import math
from collections.abc import Sequence
from enum import StrEnum
from typing import Any

import numpy as np
from attrs import frozen

from mteqa.dsl.checker import check
from mteqa.dsl.constants import operands
from mteqa.dsl.language import ANSWER, PARSE, Language
from mteqa.dsl.program import Ref
from mteqa.executor.calls import Truth
from mteqa.executor.episode import Status
from mteqa.executor.semantics.attributes import alike, same_answer
from mteqa.executor.semantics.reference import Situation, answer_of, reference_values
from mteqa.executor.trace import Trace
from mteqa.executor.values import Collection, Reading, Selection, Unknown, shown
from mteqa.modules.oracle.targets import ANNOTATED, Meanings
from mteqa.worlds.house.annotations import Item, Room
from mteqa.worlds.rendering.mesh import FIRST_OBJECT
from mteqa.worlds.simulator import HIT, Sensors, Simulator
from mteqa.worlds.world import World

_RATIO, _METRES, _DEGREES = 1.5, 0.5, 20
"""A size, position or heading that is off by less is a failure only if it turns a comparison."""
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
    MISSED = "member missed"
    MISREAD = "attribute misread"
    COMPARISON = "comparison wrong"
    GAVE_UP = "module gave up"
    CRASHED = "module failed"
    INVALID_PROGRAM = "program invalid"
    WRONG_PROGRAM = "program wrong"
    WRONG_ANSWER = "answer wrong"
    LABEL = "label disputed"


@frozen
class Failure:
    instruction: int | None
    """None if the fault is the parser's."""
    cause: Cause
    detail: str

    def to_json(self) -> dict[str, Any]:
        return {"instruction": self.instruction, "cause": self.cause.value, "detail": self.detail}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Failure:
        return cls(stored["instruction"], Cause(stored["cause"]), stored["detail"])

    def __str__(self) -> str:
        where = PARSE if self.instruction is None else f"instruction {self.instruction}"
        return f"{where}, {self.cause}: {self.detail}"


def meanings_in(trace: Trace, simulator: Simulator, language: Language) -> Meanings:
    episode = trace.episode
    return Meanings(Truth(episode.house, trace.states[0], simulator, language, spawn=episode.spawn))


def first_failure(trace: Trace, truth: Any, world: World, language: Language) -> Failure | None:
    """A right answer in spite of one is lucky. Without a planner only a crash can be told."""
    parsed = trace.parsed is not None
    if trace.parsed and not trace.records:
        cause = Cause.WRONG_PROGRAM if trace.parsed.program else Cause.INVALID_PROGRAM
        return Failure(None, Cause.CRASHED if trace.error else cause, str(trace.reason))
    if not world.can_judge(trace.episode.place):
        return Failure(len(trace.records) - 1, Cause.CRASHED, trace.error) if trace.error else None
    if trace.episode.program.instructions[0].op == ANSWER and len(trace.records) == 1:
        return _whole_failure(trace, truth)
    inspector = _Inspector(trace, world, language)
    meant = answer_of(inspector.program, inspector.truths)
    if parsed and None not in (truth, meant) and not same_answer(meant, truth):
        return Failure(None, Cause.WRONG_PROGRAM, f"its true answer is {shown(meant)}")
    if trace.error:
        return Failure(len(trace.records) - 1, Cause.CRASHED, trace.error)
    for index in range(len(trace.records)):
        if failure := inspector.failure_at(index):
            return failure
    return None if truth is None or same_answer(trace.answer, truth) else inspector.residue()


def _whole_failure(trace: Trace, truth: Any) -> Failure | None:
    """An agent with no program has no steps that could be held against the reference."""
    if trace.answer is None:
        return Failure(0, Cause.CRASHED if trace.error else Cause.GAVE_UP, str(trace.reason))
    if truth is None or same_answer(trace.answer, truth):
        return None
    detail = f"it said {shown(trace.answer)}, and the truth is {shown(truth)}"
    return Failure(0, Cause.WRONG_ANSWER, detail)


class _Inspector:
    def __init__(self, trace: Trace, world: World, language: Language) -> None:
        self.trace, self.simulator, self.language = trace, world.simulator, language
        self.program, self.house = trace.episode.program, trace.episode.house
        self.truths = reference_values(self.program, self.house, trace.episode.spawn, language)
        self.planner = world.planner(self.house)
        self.meanings = meanings_in(trace, world.simulator, language)

    def failure_at(self, index: int) -> Failure | None:
        record, truth = self.trace.records[index], self.truths[index]
        if truth is None or record.status is Status.SKIPPED or not self.trace.modules[index]:
            return None
        if isinstance(record.value, Unknown):
            inherited = any(isinstance(each, Unknown) for each in self._operands(index))
            return None if inherited else Failure(index, Cause.GAVE_UP, record.value.reason)
        if isinstance(record.value, Collection):
            return self._set_failure(index, record.value, truth)
        if isinstance(record.value, Selection):
            if record.value.origin[0] != index:
                return self._set_failure(index, (record.value,), (truth,))
            if self._found(index) or self._made_good(index):
                return None
            return self._search_failure(index)
        return None if _error(record.value.value, truth) <= 1 else self._value_failure(index)

    def residue(self) -> Failure:
        """The answer is wrong, though no instruction is far out."""
        index = self.program.result
        value, truth = self.trace.records[index].value, answer_of(self.program, self.truths)
        if truth is None:
            return self._unannotated_failure()
        if isinstance(value, Selection) and not value.fired:
            return self._search_failure(value.origin[0])
        if isinstance(value, Reading) and _error(value.value, self.truths[index]) > 1e-6:
            return self._value_failure(index)
        return Failure(index, Cause.LABEL, f"by the house's annotations it is {shown(truth)}")

    def _unannotated_failure(self) -> Failure:
        """All that the annotations know was right, so the fault is in what a model was asked."""
        ops, last = self.language.ops, self.program.result
        asked = (at for at, each in enumerate(self.program.instructions) if ops[each.op].unbound)
        index = next(asked, last)
        if self.trace.answer is None:
            return Failure(index, Cause.GAVE_UP, str(self.trace.reason))
        return Failure(index, Cause.WRONG_ANSWER, f"it led to {shown(self.trace.answer)}")

    def _set_failure(self, index: int, members: Sequence[Selection], truth: Any) -> Failure | None:
        """A member that is not in its own view counts, so long as there are not too many."""
        meant = [self.meanings.meant(member) for member in members]
        strays = [each for each in meant if each is not None and each not in truth]
        if len(meant) == len(truth) and not strays:
            return None
        detail = f"it gave {len(meant)}, and the truth is {len(truth)}"
        if len(meant) == len(truth):
            detail = "it chose another than the true one"
        if not self.language.ops[self.program.instructions[index].op].searches:
            return Failure(index, Cause.MISREAD, detail)
        return Failure(
            index, Cause.MISSED if len(meant) < len(truth) else Cause.WRONG_THING, detail
        )

    def _refs(self, index: int) -> list[int]:
        return [arg.index for arg in self.program.instructions[index].args if isinstance(arg, Ref)]

    def _operands(self, index: int) -> list[Any]:
        return [self.trace.records[each].value for each in self._refs(index)]

    def _found(self, index: int) -> bool:
        """By the standard of the oracle query: inside the room, or with the object visible."""
        value, target = self.trace.records[index].value, self.truths[index]
        if isinstance(value, Collection):
            return (
                bool(value) and target is not None and not self._set_failure(index, value, target)
            )
        if not isinstance(value, Selection):
            return False
        if ANNOTATED in value.features:
            return bool(value.features[ANNOTATED] == target)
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
        before = sum(len(record.actions) for record in self.trace.records[:index])
        ended += f" at step {before + len(value.actions)}"
        home = target if isinstance(target, Room) else self.house.rooms[target.room]
        inside = [self.house.room_at(*pose[:2]) == home for pose in poses]
        if isinstance(target, Room):
            there, was = inside, f"it was in the {name}"
        else:
            ratios = {pose: self.planner.iou_ratio(pose, target) for pose in set(poses)}
            there, was = [ratios[pose] > HIT for pose in poses], f"the {name} was well in view"
        if any(there):
            detail = f"{was} at step {before + there.index(True)}; {ended}"
            return Failure(index, Cause.WALKED_PAST, detail)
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
        if "instances" not in self.simulator.sensors:
            return None
        [seen] = self.simulator.observe(selection.states[-1:], _INSTANCES)
        middle = seen["instances"][_MIDDLE, _MIDDLE].ravel()
        pixels = np.bincount(middle, minlength=FIRST_OBJECT + 1)[FIRST_OBJECT:]
        prominent = pixels.max() >= _PROMINENT * len(middle)
        return self.house.objects[int(pixels.argmax())] if prominent else None

    def _value_failure(self, index: int) -> Failure:
        value, truth, refs = self.trace.records[index].value, self.truths[index], self._refs(index)
        assert isinstance(value, Reading)
        given, op = self._operands(index), self.language.ops[self.program.instructions[index].op]
        if not op.slots:  # It only passes on an operand.
            return self._value_failure(max(refs, key=self._misreading))
        if not given or not all(isinstance(each, Reading) for each in given):
            for each in (ref for ref in refs if self._poorly_seen(ref)):
                return self._search_failure(each)
            detail = f"it read {shown(value)}, and the truth is {shown(truth)}"
            return Failure(index, Cause.MISREAD, detail)
        signature, records = check(self.program, self.language)[index], self.trace.records
        args = operands(
            self.program.instructions[index],
            signature,
            lambda at: getattr(records[at].value, "value", None),
        )
        try:
            follows = op.reference(
                Situation(self.house, self.trace.episode.spawn, self.language), *args
            )
        except Exception:  # A user's op, given readings that its author did not foresee.
            follows = truth
        worst = max(refs, key=self._misreading)
        if _error(value.value, follows) < 1e-6 < self._misreading(worst):
            return self._value_failure(worst)
        detail = f"it said {shown(value)}, where its operands give {shown(follows)}"
        return Failure(index, Cause.COMPARISON, detail)

    def _misreading(self, index: int) -> float:
        value, truth = self.trace.records[index].value, self.truths[index]
        return (
            _error(value.value, truth) if isinstance(value, Reading) and truth is not None else -1
        )

    def _poorly_seen(self, index: int) -> bool:
        value, target = self.trace.records[index].value, self.truths[index]
        if not (isinstance(value, Selection) and isinstance(target, Item)):
            return False
        by_oracles = set(self.trace.modules[index].values()) == {"oracle"}
        return (
            value.origin[0] == index
            and not by_oracles
            and self.planner.iou_ratio(value.pose, target) <= HIT
        )


def _error(read: Any, truth: Any) -> float:
    """In units of what is tolerated."""
    if alike(read, truth):
        return 0
    if isinstance(truth, float) and isinstance(read, int | float):
        return abs(math.log(max(read, 1e-9) / max(truth, 1e-9))) / math.log(_RATIO)
    if _is_outline(read) and _is_outline(truth):
        return math.dist(np.mean(read, axis=0), np.mean(truth, axis=0)) / _METRES
    if _is_viewpoint(read) and _is_viewpoint(truth):
        turned = abs((read[2] - truth[2] + 180) % 360 - 180)
        return float(max(math.dist(read[:2], truth[:2]) / _METRES, turned / _DEGREES))
    return math.inf


def _is_viewpoint(value: Any) -> bool:
    return isinstance(value, tuple) and [type(each) for each in value] == [float] * 3


def _is_outline(value: Any) -> bool:
    return isinstance(value, tuple) and bool(value) and isinstance(value[0], tuple)
