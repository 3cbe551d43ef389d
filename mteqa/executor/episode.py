"""One run of a program in a place: what is asked, and how far it has got."""

from __future__ import annotations

import operator
from collections.abc import Mapping
from copy import deepcopy
from enum import StrEnum
from typing import Any

from attrs import evolve, field, frozen

from mteqa.dsl.program import Program
from mteqa.executor.calls import Question
from mteqa.executor.conclusions import Conclusion
from mteqa.executor.exchanges import Exchange
from mteqa.executor.values import Value
from mteqa.worlds.house.annotations import House


@frozen
class Limits:
    """On actions. Steps that a module requests count as its instruction's."""

    episode: int | None = 500
    instruction: int = 500
    by_op: Mapping[str, int] = field(factory=dict)
    """Replaces `instruction` for some ops."""

    def __attrs_post_init__(self) -> None:
        caps = 0 if self.episode is None else self.episode, self.instruction, *self.by_op.values()
        if min(map(operator.index, caps)) < 0:
            raise ValueError("a limit on actions is below 0")

    def allowance(self, op: str, spent: int) -> int:
        cap = self.by_op.get(op, self.instruction)
        return cap if self.episode is None else max(0, min(cap, self.episode - spent))


@frozen
class Episode:
    """A program to be run from a spawn in a place. The simulator says what those two are."""

    program: Program
    place: Any = field(repr=False)
    spawn: Any
    key: str = ""
    """All of the episode's randomness comes from this. An evaluation fills it in if it is empty."""
    limits: Limits = Limits()
    question: str | None = field(default=None, kw_only=True)
    """What is asked in English, for an agent that has its own parser or has no program."""
    expected: Any = field(default=None, kw_only=True)
    """What the task needs to score it, as plain data for JSON. No module sees this."""
    spent: list[Exchange] = field(factory=list, kw_only=True, eq=False, repr=False)
    """The size of each exchange with a model. Copies of the episode share this list, so it also has
    those of the runs that a diagnosis makes."""

    @property
    def house(self) -> House:
        """The place, where that is known to be a house."""
        house: House = self.place
        return house


class Status(StrEnum):
    """How an instruction ended. The first four are the states of the controller."""

    SEARCHING = "searching"
    SELECTED = "selected"
    STOPPED = "stopped"
    TIMED_OUT = "timed out"
    DONE = "done"
    UNKNOWN = "unknown"
    SKIPPED = "skipped"
    FAILED = "failed"


@frozen(eq=False)
class Record:
    """What one instruction did."""

    value: Value
    status: Status
    actions: tuple[str, ...]
    states: tuple[Any, ...] = field(repr=False)
    """The world before the first action and after each."""
    scores: tuple[tuple[int, float], ...] = field(default=(), repr=False)
    """Each SELECT score, with the index of the state at which it was given."""
    questions: tuple[Question, ...] = ()
    note: str = ""
    exchanges: tuple[Exchange, ...] = field(default=(), repr=False)
    conclusion: Conclusion | None = field(default=None, repr=False)
    """Only the last instruction's record may have one."""


@frozen(eq=False)
class EpisodeState:
    """All that the next instruction depends on. Modules keep nothing of an episode themselves."""

    world: Any
    records: tuple[Record, ...] = ()
    memories: Mapping[object, Any] = field(factory=dict, repr=False)
    exchanges: tuple[Exchange, ...] = field(default=(), repr=False)
    """Those of the perceiver at the spawn, which will go into the first record."""

    @property
    def steps(self) -> int:
        return sum(len(record.actions) for record in self.records)

    @property
    def questions(self) -> tuple[Question, ...]:
        return tuple(question for record in self.records for question in record.questions)

    @property
    def failed(self) -> bool:
        return bool(self.records) and self.records[-1].status is Status.FAILED

    def fork(self) -> EpisodeState:
        """A state to go on from, leaving this one as it is. Only memories can change in place."""
        return evolve(self, memories={key: deepcopy(each) for key, each in self.memories.items()})
