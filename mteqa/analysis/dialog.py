"""The trace of an NDH instance or of a game."""

from __future__ import annotations

from typing import Any

from mteqa.analysis.task_traces import TaskTrace
from mteqa.executor.dialog import ORACLE, Dialog


class DialogTrace(TaskTrace):
    task = "dialog"

    @property
    def dialog(self) -> Dialog:
        values = (getattr(each.value, "value", None) for each in self.records)
        return max((e for e in values if isinstance(e, Dialog)), key=lambda each: len(each.turns))

    @property
    def title(self) -> str:
        return f"The goal room contains: {self.dialog.target}"

    @property
    def talk(self) -> list[tuple[str, str]]:
        return [(each.role.replace(ORACLE, "guide"), each.message) for each in self.dialog.turns]

    @property
    def verdict(self) -> str:
        gain, count = self.measures["goal_progress"], self.measures.get("questions")
        walk = "" if gain is None else f"goal progress {gain:.1f} m, "
        walk += f"path length {self.measures['path_length']:.1f} m"
        if count is None:
            return walk
        found = "found" if self.measures["success"] else "not found"
        return f"{found} after {count} question{'s' * (count != 1)}; {walk}"

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"dialog": self.dialog.to_json()}

    def page(self) -> str:
        from mteqa.analysis.pages.dialog import dialog_page

        return dialog_page(self)
