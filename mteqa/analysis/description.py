"""The trace of a description."""

from __future__ import annotations

from mteqa.analysis.task_traces import TaskTrace


class DescriptionTrace(TaskTrace):
    task = "description"

    @property
    def description(self) -> str:
        return str(self.measures["description"])

    @property
    def title(self) -> str:
        return f"A description of {self.episode.house.name}"

    @property
    def verdict(self) -> str:
        own, wrong = self.measures, self.measures["false_claims"]
        claims = f"{own['claims'] - len(wrong)} of {own['claims']} claims are true"
        errors = f" (not: {'; '.join(wrong)})" * bool(wrong)
        return f"{own['words']} words; {own['explored']:.0%} explored; {claims}{errors}"

    def page(self) -> str:
        from mteqa.analysis.pages.tasks import house_page

        sentences = [(each["text"], each["frames"]) for each in self.measures["sentences"]]
        pictures = self.measures["pictures"]
        cited = {*pictures, *(step for _, steps in sentences for step in steps)}
        states = self.records[0].states
        needed = [states[each] for each in sorted(cited) if each < len(states)]
        return house_page(
            self, self.episode.house, needed=needed, sentences=sentences, pictures=pictures
        )
