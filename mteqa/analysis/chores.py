"""The trace of a household task."""

from __future__ import annotations

from mteqa.analysis.task_traces import TaskTrace


class ChoreTrace(TaskTrace):
    task = "chores"

    @property
    def success(self) -> bool:
        return bool(self.measures["success"])

    @property
    def title(self) -> str:
        return f"In the {self.measures['room']}: {self.measures['goal']}"

    @property
    def verdict(self) -> str:
        own = self.measures
        steps = f"{self.steps} steps, where the oracle takes {own['oracle_steps']}"
        asked = f"; {own['questions']} asked, {own['questions_kept']} kept" * bool(own["questions"])
        return " ".join(
            [f"{'done in' if self.success else 'not done after'} {steps}{asked}.", *own["unmet"]]
        )

    def page(self) -> str:
        from mteqa.analysis.pages.tasks import house_page

        legend = "The plan shows the house before the task was set in it. The ring is the spawn."
        return house_page(self, self.records[0].states[0].home.house, legend=legend)
