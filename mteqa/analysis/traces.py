"""A trace as users get it: marked, with all that a replay needs, and able to show itself."""

from __future__ import annotations

import json
import warnings
from pathlib import Path
from typing import Any

from attrs import asdict, evolve, field, frozen

from mteqa.analysis.repair import Repair, find_repair
from mteqa.analysis.repeatability import caution, unrepeatable
from mteqa.analysis.swaps import Swaps
from mteqa.dsl.language import Language
from mteqa.executor import trace as bare
from mteqa.executor.context import Wiring
from mteqa.executor.interpreter import Interpreter
from mteqa.executor.scheduler import alone
from mteqa.files.atomic import write_text
from mteqa.files.outputs import output
from mteqa.tasks.eqa.failures import Failure, first_failure
from mteqa.tasks.eqa.own_questions import same_answer
from mteqa.worlds.sources import fingerprint
from mteqa.worlds.sources.stored import house_to_json
from mteqa.worlds.walking import HouseSimulator

_RERUNS = 8


@frozen(eq=False)
class Origin:
    """What an episode was run with."""

    agent: str
    use: tuple[str, ...]
    question: str | None
    simulator: HouseSimulator
    language: Language
    parsed: bool = False
    """Whether the program came from a module in the slot `parse`."""
    wiring: Wiring = ()
    """The modules themselves. A trace that was only loaded has none."""


@frozen(eq=False)
class Trace(bare.Trace):
    origin: Origin = field(kw_only=True, repr=False)
    failure: Failure | None = None
    """The first thing that went wrong."""
    repair: Repair | None = None
    """If it was asked for."""

    @classmethod
    def marked(cls, trace: bare.Trace, truth: Any, origin: Origin) -> Trace:
        failure = first_failure(trace, truth, origin.simulator, origin.language, origin.parsed)
        parts = trace.episode, trace.modules, trace.records, trace.privileged
        return cls(*parts, truth, failure, origin=origin)

    @property
    def correct(self) -> bool:
        return same_answer(self.answer, self.truth)

    @property
    def lucky(self) -> bool:
        """Right, although an instruction failed."""
        return self.correct and self.failure is not None

    @property
    def findings(self) -> list[str]:
        """The first failure and the repair, as sentences."""
        opening = "Right by luck. First failure" if self.lucky else "First failure"
        lines = [f"{opening}: {self.failure}."] if self.failure and not self.error else []
        return [*lines, str(self.repair)] if self.repair else lines

    def diagnosed(self) -> Trace:
        """With its repair."""
        if self.truth is None:
            return self
        if self.failure and self.failure.instruction is None:
            return evolve(self, repair=Repair(None, parse=True))

        def right(trace: bare.Trace) -> bool:
            return same_answer(trace.answer, self.truth)

        def flawless(trace: bare.Trace) -> bool:
            return Trace.marked(trace, self.truth, self.origin).failure is None

        interpreter = Interpreter(self.origin.language, self.origin.simulator)
        if erratic := alone(unrepeatable(interpreter, self, self.origin.wiring, _RERUNS)):
            warnings.warn(caution(erratic), stacklevel=2)
        swaps = Swaps(interpreter, self.episode, self.origin.wiring)
        return evolve(self, repair=alone(find_repair(swaps, right, flawless)))

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {
            "question": self.origin.question,
            "agent": self.origin.agent,
            "use": list(self.origin.use),
            "language": [name for name, _ in self.origin.language.sources],
            "parsed": self.origin.parsed,
            "house_hash": fingerprint(self.episode.house),
            "simulator": self.origin.simulator.name,
            "body": asdict(self.origin.simulator.body),
            "correct": self.correct,
            "lucky": self.lucky,
            "failure": self.failure and self.failure.to_json(),
            "repair": self.repair and self.repair.to_json(),
        }

    def save(self, path: str | Path) -> None:
        """As JSON, with the house, so that `mteqa replay` needs no other file."""
        whole = self.to_json() | {"house_content": json.loads(house_to_json(self.episode.house))}
        write_text(output(path, ".json"), json.dumps(whole, default=repr) + "\n")

    def report(self, path: str | Path) -> None:
        """One self-contained HTML page."""
        from mteqa.analysis.pages.episode import episode_page

        write_text(output(path, ".html"), episode_page(self))

    def video(self, path: str | Path) -> None:
        """An animated GIF."""
        from mteqa.analysis.video import write_video

        write_video(self, output(path, ".gif"))

    def _repr_html_(self) -> str:
        from mteqa.analysis.pages.document import framed
        from mteqa.analysis.pages.episode import episode_page

        return framed(episode_page(self))
