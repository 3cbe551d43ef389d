"""A trace with its task's scores, and with all that is needed to run it again."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, Self

from attrs import asdict, evolve, field, frozen

from mteqa.analysis.diagnosis.failures import Failure
from mteqa.analysis.diagnosis.repair import Repair
from mteqa.dsl.language import Language
from mteqa.dsl.program import Program
from mteqa.evaluation.evaluate import as_json
from mteqa.evaluation.loading import LoadedTask
from mteqa.evaluation.setup import Setup
from mteqa.evaluation.task import Caption
from mteqa.executor import trace as bare
from mteqa.executor.binding.wiring import Wirer
from mteqa.executor.episode import Episode
from mteqa.files.atomic import write_text
from mteqa.files.outputs import output
from mteqa.worlds.simulator import Simulator
from mteqa.worlds.world import World


@frozen(eq=False)
class Origin:
    """What an episode was run with."""

    loaded: LoadedTask
    world: World
    house: str
    """The name of its place."""
    agent: str
    use: tuple[str, ...]
    wirer: Wirer | None = None
    """Gives the modules themselves. A trace that was only loaded has none."""
    is_format_1: bool = False
    """Whether it was stored by the first release, which gave some modules other names."""

    @classmethod
    def of(cls, setup: Setup, house: str) -> Origin:
        use = tuple(map(str, setup.agent.used))
        return cls(setup.loaded, setup.world, house, setup.agent.name, use, setup.wirer)

    @property
    def language(self) -> Language:
        return self.loaded.task.language

    @property
    def simulator(self) -> Simulator:
        return self.world.simulator

    @property
    def player(self) -> str:
        return " --use ".join([self.agent, *self.use])


@frozen(eq=False)
class ScoredTrace(bare.Trace):
    failure: Failure | None = None
    """The first thing that went wrong, where the reference semantics can tell."""
    repair: Repair | None = None
    """The instructions whose oracles mend it, if those were asked for."""
    origin: Origin = field(kw_only=True, repr=False)
    measures: dict[str, Any] = field(factory=dict, kw_only=True, repr=False)
    """What the task's `score` gave. Each is an attribute too, as in `trace.success`."""

    @classmethod
    def marked(
        cls, trace: bare.Trace, origin: Origin, measures: dict[str, Any] | None = None
    ) -> Self:
        """A bare trace with its task's scores, unless those are known already."""
        if measures is None:
            measures = origin.loaded.task.score(trace, origin.world)
        failure = measures.get("failure")
        return cls(
            **asdict(evolve(trace, truth=measures.get("truth")), recurse=False),
            failure=Failure.from_json(failure) if isinstance(failure, dict) else None,
            origin=origin,
            measures=measures,
        )

    def __getattr__(self, name: str) -> Any:
        if name == "measures" or name not in self.measures:
            raise AttributeError(f"A trace has no {name!r}.")
        return self.measures[name]

    def __dir__(self) -> list[str]:
        return [*object.__dir__(self), *self.measures]

    @property
    def correct(self) -> bool:
        return bool(self.measures.get("correct", self.measures.get("success")))

    @property
    def lucky(self) -> bool:
        """Whether it is right, although an instruction failed."""
        return self.correct and self.failure is not None

    @property
    def is_question(self) -> bool:
        return "truth" in self.measures

    @property
    def caption(self) -> Caption:
        return self.origin.loaded.task.caption(self, self.measures)

    @property
    def verdict(self) -> str:
        return self.caption.verdict

    @property
    def findings(self) -> list[str]:
        """The first failure and the repair, as sentences."""
        opening = "Right by luck. First failure" if self.lucky else "First failure"
        lines = [f"{opening}: {self.failure}."] if self.failure and not self.error else []
        return [*lines, str(self.repair)] if self.repair else lines

    @property
    def opening_episode(self) -> Episode:
        """The episode as it began, before its task added any instructions."""
        if self.opening is None:
            return self.episode
        program = Program(self.episode.program.instructions[: self.opening])
        return evolve(self.episode, program=program)

    def save(self, path: str | Path) -> None:
        """Writes it as JSON, with its house, so that `mteqa replay` needs no other file."""
        content = {"house_content": self.origin.world.place_to_json(self.episode.place)}
        text = json.dumps(self.to_json() | content, default=as_json)
        write_text(output(path, ".json"), f"{text}\n")

    def to_json(self) -> dict[str, Any]:
        origin, episode = self.origin, self.episode
        return (
            self.measures
            | super().to_json()
            | {
                "task": origin.loaded.name,
                "task_options": origin.loaded.options,
                "question": episode.question,
                "agent": origin.agent,
                "use": list(origin.use),
                "language": [name for name, _ in origin.language.sources],
                "parsed": self.parsed is not None,
                **(
                    {"parse": self.parsed.to_json()}
                    if self.parsed and self.parsed.exchanges
                    else {}
                ),
                "parser": self.measures.get("parser", self.parser),
                "house": origin.house,
                "house_hash": origin.world.place_hash(episode.place),
                "spawn": origin.world.spawn_to_json(episode.spawn),
                "simulator": origin.world.name,
                "body": asdict(origin.world.body),
                "repair": self.repair and self.repair.to_json(),
            }
            | {key: self.measures[key] for key in _COUNTS if key in self.measures}
        )


_COUNTS = ("questions",)
"""A task may count these in its own way, as dialog counts the questions in a game."""
