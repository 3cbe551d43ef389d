"""A trace as users get it, with methods that save it, show it and diagnose it."""

from __future__ import annotations

import warnings
from pathlib import Path

from attrs import evolve, frozen

from mteqa.analysis.diagnosis.repair import Repair, find_repair
from mteqa.analysis.diagnosis.repeatability import caution, unrepeatable
from mteqa.analysis.diagnosis.swaps import Swaps, require_oracles
from mteqa.analysis.scored_trace import Origin, ScoredTrace
from mteqa.errors import InputError
from mteqa.evaluation.setup import Setup
from mteqa.executor import trace as bare
from mteqa.executor.binding.wiring import Agent
from mteqa.executor.dialog import Dialog, longest_dialog
from mteqa.executor.episode import Episode
from mteqa.executor.scheduler import alone
from mteqa.files.atomic import write_text
from mteqa.files.outputs import output

_RERUNS = 8


@frozen(eq=False)
class Trace(ScoredTrace):
    """One episode of any task: what each instruction did, and how it was scored."""

    @property
    def dialog(self) -> Dialog | None:
        return longest_dialog(record.value for record in self.records)

    def diagnosed(self) -> Trace:
        """The same trace with its `repair`: the fewest instructions whose oracles mend it."""
        origin = self.origin
        setup = Setup(origin.loaded, Agent(origin.agent, ()), origin.world)
        require_oracles(setup)
        if origin.wirer is None:
            raise InputError("A loaded trace has no modules to swap. Replay it with diagnose=True.")
        if self.is_question and self.truth is None:
            return self
        if self.failure and self.failure.instruction is None:
            return evolve(self, repair=Repair(None, parse=True))

        def right(trace: bare.Trace) -> bool:
            return setup.task.headline(trace, origin.world) >= 1

        def flawless(trace: bare.Trace) -> bool:
            return Trace.marked(trace, origin).failure is None

        episode = self.opening_episode
        swaps = Swaps(setup, episode, wirer=origin.wirer)
        if erratic := alone(unrepeatable(swaps, self, _RERUNS)):
            warnings.warn(caution(erratic), stacklevel=2)
        return evolve(self, repair=alone(find_repair(swaps, self, right, flawless)))

    def report(self, path: str | Path) -> None:
        """Writes one self-contained HTML page."""
        from mteqa.analysis.reports.episode_page import episode_page

        write_text(output(path, ".html"), episode_page(self))

    def video(self, path: str | Path) -> None:
        """Writes an animated GIF."""
        from mteqa.analysis.reports.video import write_video

        write_video(self, output(path, ".gif"))

    def _repr_html_(self) -> str:
        from mteqa.analysis.reports.document import framed
        from mteqa.analysis.reports.episode_page import episode_page

        return framed(episode_page(self))


def run_episode(setup: Setup, episode: Episode, house: str) -> Trace:
    """One episode by itself, in the place of that name."""
    trace = alone(setup.attempt(episode))
    if trace.error is None:
        matched = {at for at, each in enumerate(setup.agent.used) if each in trace.matches}
        setup.require_used(matched, [trace.episode.program])
    return Trace.marked(trace, Origin.of(setup, house))
