"""The trace of an episode of any task but a question's, with what was measured of it."""

from __future__ import annotations

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Self

from attrs import field, frozen

from mteqa.analysis.scenes import conversation
from mteqa.executor import trace as bare
from mteqa.executor.episode import Record, Status
from mteqa.executor.growing import Growing
from mteqa.executor.values import Selection, Unknown, shown
from mteqa.files.atomic import write_text
from mteqa.files.outputs import output
from mteqa.tasks.trials import Trial


@frozen(eq=False, kw_only=True)
class TaskTrace(bare.Trace):
    task: ClassVar[str]
    unlisted: ClassVar[tuple[str, ...]] = ("hint", "said")
    """Ops whose instructions tell a reader nothing."""
    trial: Any = field(repr=False)
    measures: dict[str, Any]

    @classmethod
    def ended(cls, trial: Trial, run: Growing, measures: Mapping[str, Any]) -> Self:
        own = trial.trace(run)
        if own.error is None:
            trial.require_matches([trial.common(run, "")])
        parts = own.episode, own.modules, own.records, own.privileged
        return cls(*parts, trial=trial, measures=dict(measures))

    @property
    def title(self) -> str:
        raise NotImplementedError

    @property
    def verdict(self) -> str:
        raise NotImplementedError

    def page(self) -> str:
        raise NotImplementedError

    @property
    def talk(self) -> list[tuple[str, str]]:
        return conversation(self)

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"task": self.task, "agent": self.trial.player} | self.measures

    def save(self, path: str | Path) -> None:
        write_text(output(path, ".json"), json.dumps(self.to_json()) + "\n")

    def report(self, path: str | Path) -> None:
        write_text(output(path, ".html"), self.page())


def value_in_words(record: Record) -> str:
    value = record.value
    if isinstance(value, Selection) and record.status is Status.DONE:
        return f"{len(value.states)} frames"
    if isinstance(value, Selection):
        first, second, *_ = value.pose
        where = f"{first:.8}" if isinstance(first, str) else f"({first:.1f}, {second:.1f})"
        return f"{record.status} at {where}"
    if isinstance(value, Unknown):
        return value.reason if record.status is Status.UNKNOWN else str(record.status)
    text = shown(value).replace("\n", "; ")
    return text if len(text) < 200 else f"{len(text.split())} words"
