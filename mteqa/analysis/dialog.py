"""The trace of an NDH instance or of a game, with its page."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from attrs import field, frozen

from mteqa.executor import trace as bare
from mteqa.executor.episode import Record, Status
from mteqa.executor.values import Selection, Unknown, shown
from mteqa.files.atomic import write_text
from mteqa.files.outputs import output
from mteqa.tasks.dialog.ops import Dialog
from mteqa.worlds.graphs.scans import Scans


@frozen(eq=False)
class DialogTrace(bare.Trace):
    agent: str = field(kw_only=True)
    scans: Scans = field(kw_only=True, repr=False)
    measures: dict[str, Any] = field(kw_only=True)

    @property
    def dialog(self) -> Dialog:
        values = (getattr(each.value, "value", None) for each in self.records)
        return max((e for e in values if isinstance(e, Dialog)), key=lambda each: len(each.turns))

    @property
    def verdict(self) -> str:
        progress, walked = self.measures["goal_progress"], self.measures["path_length"]
        nearer = "" if progress is None else f"goal progress {progress:.1f} m, "
        if "questions" not in self.measures:
            return f"{nearer}path length {walked:.1f} m"
        found, count = "not " * (not self.measures["success"]) + "found", self.measures["questions"]
        asked = f"{count} question{'s' * (count != 1)}"
        return f"{found} after {asked}; {nearer}path length {walked:.1f} m"

    def to_json(self) -> dict[str, Any]:
        more = {"task": "dialog", "agent": self.agent, "dialog": self.dialog.to_json()}
        return super().to_json() | more | self.measures

    def save(self, path: str | Path) -> None:
        write_text(output(path, ".json"), json.dumps(self.to_json()) + "\n")

    def report(self, path: str | Path) -> None:
        from mteqa.analysis.pages.dialog import dialog_page

        write_text(output(path, ".html"), dialog_page(self))


def value_in_words(record: Record) -> str:
    value = record.value
    if isinstance(value, Selection):
        return f"{record.status} at {value.pose[0]!s:.8}"
    if isinstance(value, Unknown):
        return value.reason if record.status is Status.UNKNOWN else str(record.status)
    return shown(value).replace("\n", "; ")
