"""What a benchmark says of itself. Everything else in an evaluation is the same for all."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple, Protocol, runtime_checkable

from attrs import evolve, frozen

from mteqa.agents.loading import AGENTS, Use
from mteqa.dsl.language import Language
from mteqa.dsl.program import Program
from mteqa.errors import FileError
from mteqa.evaluation.intervals import Result, means_by_type
from mteqa.evaluation.sampling import sample_evenly
from mteqa.evaluation.tables import Summary, Table, metric_table
from mteqa.executor.binding.wiring import Agent
from mteqa.executor.episode import Episode
from mteqa.executor.playthrough import Playthrough
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.executor.trace import Trace
from mteqa.executor.values import shown
from mteqa.worlds.body import Body
from mteqa.worlds.rendering.appearance import Appearance
from mteqa.worlds.simulators.loading import SimulatorSpec, open_world
from mteqa.worlds.sources import Lookup
from mteqa.worlds.world import World


@frozen
class Sample:
    """One entry of a benchmark. It is light: its place is loaded only when its turn comes."""

    id: str
    house: str
    """The name of its place. Samples that share one are run together."""
    type: str = "all"
    """Scores are also given for each type."""
    text: str = ""
    """What is asked, for lists of episodes."""
    data: Any = None
    """Whatever else the task needs to make its episode."""


class Caption(NamedTuple):
    """An episode in words, for the terminal and for its page."""

    title: str
    verdict: str
    conversation: Sequence[tuple[str, str]] = ()
    hidden_ops: Sequence[str] = ()
    """Ops whose instructions tell a reader nothing."""


@runtime_checkable
class Task(Protocol):
    """A benchmark. Derive from this, and give `metrics`, `samples`, `episode` and `score`.

    The rest have defaults. examples/tasks/object_navigation.py is a whole one.
    """

    metrics: ClassVar[Sequence[str]]
    """The keys of `score` that are averaged. The first is the headline, and more is better."""
    language: Language = LANGUAGE
    default_agent: str = "mapper"
    modules: Mapping[str, Any] = MappingProxyType({})
    """Its own modules, by the names that --agent and --use take."""
    default_modules: Mapping[str, object] = MappingProxyType({})
    """By key, the modules that fill whatever an agent leaves."""
    oracle: str | None = "oracle"
    """The agent whose modules a diagnosis swaps in. It is None if the task has no oracles."""

    def samples(self) -> Iterable[Sample]:
        """Every entry, each with an id of its own."""

    def episode(self, sample: Sample, world: World, seed: int) -> Episode:
        """The program, place and spawn of a sample. It may raise `Infeasible`."""

    def score(self, trace: Trace, world: World) -> dict[str, Any]:
        """The metrics of one episode, and anything else to keep of it as JSON.

        A boolean `success` or `correct` marks the episodes that a report lists as failures.
        """

    def play(self, run: Playthrough) -> Coroutine[Any]:
        """Runs an episode. A task whose program grows as it runs adds instructions here."""
        yield from run.start()

    # What follows is for tasks with unusual needs.

    def load_agent(self, spec: object, use: Use = ()) -> Agent:
        registry = AGENTS.registry.extend(self.modules)
        defaults = list(self.default_modules.items())
        return evolve(AGENTS, registry=registry, defaults=defaults).load(spec, use)

    def open_world(
        self,
        simulator: SimulatorSpec,
        appearance: Appearance,
        lookup: Lookup,
        body: Body | None = None,
    ) -> World:
        """`simulator` is None unless the user has named one."""
        return open_world(simulator or "builtin", body, appearance, lookup)

    def prepare(self, agent: Agent) -> Task:
        """The task as it is run for an agent, if that decides what data must be read."""
        return self

    def programs(self) -> Iterable[Program]:
        """Programs that are known beforehand, so that a bad binding is refused before the run."""
        return ()

    def choose(self, samples: Sequence[Sample], limit: int | None, seed: int) -> Sequence[Sample]:
        return sample_evenly(samples, limit, seed)

    def headline(self, trace: Trace, world: World) -> float:
        """The first metric alone, where that is quicker to find than all of `score`."""
        return float(self.score(trace, world)[self.metrics[0]] or 0)

    def summarise(self, results: Sequence[Result]) -> Summary:
        return means_by_type(results, self.metrics)

    def tables(self, summary: Summary) -> list[Table]:
        return [metric_table(summary, self.metrics)]

    def caption(self, trace: Trace, scores: Mapping[str, Any]) -> Caption:
        title = trace.episode.question or trace.episode.program.file or "A program"
        figures = (f"{name} {shown(scores.get(name))}" for name in self.metrics)
        return Caption(title, ", ".join(figures))

    def write_predictions(self, results: Sequence[Result], path: Path) -> None:
        """Writes a run in the benchmark's own format, if the task has a `predictions_suffix`."""
        raise FileError(f"{path} is not written: the task has no format for predictions.")

    def stored_place(self, stored: Result, world: World, place: Any = None) -> Any:
        """The place of a stored episode. `place` is given if the file holds it, or it has moved."""
        try:
            return world.open_place(stored["house"]) if place is None else place
        except FileError as error:
            fix = f"If the house {stored['house']} has moved, name it with --house."
            raise FileError(f"{error}\n{fix}") from None
