"""What an agent knows of a task from its own interactions. It is how the subgoal is tracked."""

from __future__ import annotations

from collections.abc import Iterable
from enum import IntEnum, auto
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mteqa.tasks.chores.modules.words import mentions, word_numbers
from mteqa.worlds.simulators.things import kinds

CORE = (
    "mug", "cup", "bowl", "pot", "pan", "plate", "knife", "sink", "faucet", "stove", "toaster",
    "coffee machine", "fridge", "cabinet", "counter", "house plant", "bread", "lettuce", "tomato",
    "bread slice", "lettuce slice", "tomato slice", "potato", "egg",
)  # fmt: skip
SLATE = len(CORE) + 4
"""The objects that a network chooses among: these, and the first others that are mentioned."""
Table = NDArray[np.float32]


class Column(IntEnum):
    FIRST_NAMED = 0
    SECOND_NAMED = auto()
    HELD = auto()
    LAST_USED = auto()
    LAST_HELD = auto()
    PICKED = auto()
    PLACED = auto()
    RECEIVED = auto()
    OPEN = auto()
    ON = auto()
    SLICED = auto()
    POURED = auto()
    IN_SINK = auto()
    IN_MACHINE = auto()
    ON_DISH = auto()
    EVER_IN_SINK = auto()
    FAILED_LATELY = auto()
    FAILED = auto()


_SETS = {
    kinds.OPEN: (Column.OPEN, 1),
    kinds.CLOSE: (Column.OPEN, 0),
    kinds.TOGGLE_ON: (Column.ON, 1),
    kinds.TOGGLE_OFF: (Column.ON, 0),
    kinds.SLICE: (Column.SLICED, 1),
}
_RESTS = [Column.IN_SINK, Column.IN_MACHINE, Column.ON_DISH]


def slate_for(texts: Iterable[str]) -> tuple[str, ...]:
    """Padded with empty names."""
    names = tuple(dict.fromkeys([*CORE, *(each for text in texts for each in mentions(text))]))
    return (*names, *[""] * SLATE)[:SLATE]


class History:
    def __init__(self) -> None:
        self.held: str | None = None
        self.verb: str | None = None
        self.successes = 0
        self._rows: dict[str, Table] = {}

    def note(self, verb: str, name: str, succeeded: bool) -> None:
        own, held = self._row(name), self._row(self.held or "")
        if not succeeded:
            own[[Column.FAILED_LATELY, Column.FAILED]] += 0.3, 0.1
            return
        for row in self._rows.values():
            row[[Column.LAST_USED, Column.FAILED_LATELY]] = 0
            row[Column.LAST_HELD] *= verb != kinds.PLACE
        own[Column.LAST_USED], self.verb, self.successes = 1, verb, self.successes + 1
        if verb == kinds.PICK_UP:
            own[Column.PICKED] += 0.5
            own[_RESTS], own[Column.HELD], self.held = 0, 1, name
        elif verb == kinds.PLACE:
            own[Column.RECEIVED] += 0.5
            held[[Column.PLACED, Column.EVER_IN_SINK]] += 0.5, 0.5 * (name == "sink")
            held[_RESTS] = name == "sink", name in (*kinds.ONLY, "stove"), name in kinds.DISHES
            held[Column.HELD], held[Column.LAST_HELD], self.held = 0, 1, None
        elif verb == kinds.POUR:
            own[Column.POURED] = held[Column.POURED] = 1
        else:
            own[_SETS[verb][0]] = _SETS[verb][1]

    def features(self, task: str, slate: tuple[str, ...]) -> dict[str, Any]:
        table = np.zeros((SLATE, len(Column)), np.float32)
        for at, name in enumerate(slate):
            if name and name in self._rows:
                table[at] = self._rows[name]
        for column, name in zip(
            (Column.FIRST_NAMED, Column.SECOND_NAMED), mentions(task), strict=False
        ):
            table[slate.index(name), column] = 1
        return {
            "history": table,
            "present": np.array(list(map(bool, slate))),
            "verb": np.array([self.verb == verb for verb in kinds.VERBS], np.float32),
            "task": np.array(word_numbers(task), np.int16),
        }

    def _row(self, name: str) -> Table:
        return self._rows.setdefault(name, np.zeros(len(Column), np.float32))
