"""What the task needs to know of one published benchmark."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from string import ascii_uppercase
from typing import Any, Protocol

from attrs import frozen

from mteqa.errors import FileError, ReferentError
from mteqa.evaluation.intervals import Result
from mteqa.executor.semantics.ops.choices import chosen
from mteqa.files.text import read_lines
from mteqa.worlds.body import Pose


@frozen
class Entry:
    id: str
    scene: str
    type: str
    text: str
    """All that an agent is told: any situation, the question, and its choices."""
    truth: str
    """As the benchmark writes it. For a question with choices, that is a letter."""
    choices: tuple[str, ...] = ()
    cues: tuple[str, ...] = ()
    """What the blind baseline guesses from, the most telling first."""
    source: Any = None
    """Whatever else its format needs of the original row."""


class Format(Protocol):
    name: str
    metric: str
    predictions_suffix: str
    usual_houses: str = ""
    """Where its scenes are if the user does not say, from the folder of the questions."""
    unreadable: Mapping[str, str] = {}
    """For some types of question, why the grammar does not read them."""

    def recognises(self, path: Path) -> bool: ...

    def read(self, path: Path) -> list[Entry]: ...

    def write(self, results: Sequence[Result], entries: Mapping[str, Entry], path: Path) -> None:
        """Writes predictions in the benchmark's own format."""

    def house_name(self, entry: Entry, houses: Mapping[str, str]) -> str | None:
        return houses.get(entry.scene)

    def pose(self, entry: Entry, house_name: str) -> Pose | None:
        """Where the question is asked from, if the benchmark says."""
        return None

    def prediction(self, answer: Any, entry: Entry) -> str | None:
        """An agent's answer as the benchmark would write it."""
        return letter_of(answer, entry.choices)

    def mark(self, prediction: str, truth: str) -> float:
        return float(prediction == truth)

    def overall(self, by_type: Mapping[str, float], mean: float) -> float:
        """The headline, from each type's score or from the mean over all questions."""
        return mean


def letter_of(answer: Any, choices: Sequence[str]) -> str | None:
    """An agent without a program may reply with the letter itself."""
    letters = ascii_uppercase[: len(choices)]
    if isinstance(answer, str) and answer in choices:
        return letters[choices.index(answer)]
    if isinstance(answer, str) and (letter := answer.strip("().: ").upper()) in list(letters):
        return letter
    value = tuple(answer) if isinstance(answer, list) else answer
    with suppress(ReferentError):
        return letters[choices.index(chosen(_as_bool(value), choices))]
    return None


def _as_bool(value: Any) -> Any:
    return value == "yes" if value in ("yes", "no") else value


def opening_of(path: Path) -> str:
    """The first lines of a file, which tell its format. It is empty if they cannot be read."""
    with suppress(FileError):
        return " ".join(line for _, line in islice(read_lines(path), 12))[:4000]
    return ""
