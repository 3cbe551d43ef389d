"""A published benchmark as a Task. The grammar is the agent's parser, unless it has its own."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any

from attrs import evolve, frozen

from mteqa.agents.loading import Use
from mteqa.agents.registry import REGISTRY
from mteqa.dsl.language import ANSWER, PARSE, Language
from mteqa.dsl.program import Program
from mteqa.errors import BindingError, FileError, HouseError, Infeasible
from mteqa.evaluation.intervals import Result
from mteqa.evaluation.sampling import identity_of
from mteqa.evaluation.tables import Summary, Table
from mteqa.evaluation.task import Caption, Sample, Task
from mteqa.executor.binding.wiring import Agent, Binding
from mteqa.executor.episode import Episode
from mteqa.executor.trace import Trace
from mteqa.executor.values import shown
from mteqa.files.paths import user_path
from mteqa.plugins.scripts import digest_of
from mteqa.tasks.eqa.agents import BlindAgent, load_agent, walks
from mteqa.tasks.eqa.published import summary
from mteqa.tasks.eqa.published.baseline import blind_guesses
from mteqa.tasks.eqa.published.format import Entry, Format
from mteqa.worlds.body import Body, Pose
from mteqa.worlds.house.annotations import House
from mteqa.worlds.rendering.appearance import Appearance
from mteqa.worlds.simulators.loading import WITHOUT_A_BODY, SimulatorSpec, default_for, open_world
from mteqa.worlds.sources import Lookup, is_scene
from mteqa.worlds.sources.loading import houses_by_id
from mteqa.worlds.world import World


@frozen(kw_only=True, eq=False)
class Published(Task):
    benchmark: Format
    data: Path
    houses: str | Path | None
    language: Language
    walks: bool = True
    """Whether the agent does."""

    metrics = ("score", "covered")

    @property
    def predictions_suffix(self) -> str:
        return self.benchmark.predictions_suffix

    @cached_property
    def _entries(self) -> dict[str, Entry]:
        listed = self.benchmark.read(self.data)
        entries = {entry.id: entry for entry in listed}
        if not listed or len(entries) < len(listed):
            fault = "gives two questions one id" if listed else "holds no questions"
            raise FileError(f"{self.data} {fault}.")
        return entries

    @cached_property
    def _guesses(self) -> Mapping[str, str | None]:
        return blind_guesses(list(self._entries.values()))

    @cached_property
    def _house_names(self) -> dict[str, str | None]:
        """By scene."""
        folder, usual = (
            self.data if self.data.is_dir() else self.data.parent,
            self.benchmark.usual_houses,
        )
        where = user_path(self.houses) if self.houses else folder / usual if usual else None
        if where and not (self.houses or where.exists()):
            raise FileError(f"{self.benchmark.name} needs its scenes. Name them with --houses.")
        known = houses_by_id(where) if where else {}
        names = {
            entry.scene: self.benchmark.house_name(entry, known) for entry in self._entries.values()
        }
        if not any(names.values()):
            raise HouseError(
                f"{where} has none of the scenes of {self.data}, such as {min(names)}."
            )
        return names

    @property
    def settings(self) -> dict[str, Any]:
        questions = (
            repr((entry.id, entry.scene, entry.text, entry.truth))
            for entry in self._entries.values()
        )
        files = {
            Path(name.rpartition("#")[0] or name) for name in self._house_names.values() if name
        }
        return {"dataset": identity_of(questions), "houses": digest_of(sorted(files))}

    def load_agent(self, spec: object, use: Use = ()) -> Agent:
        agent = load_agent(spec, use)
        if isinstance(agent, BlindAgent):
            raise BindingError(f"Every run on {self.benchmark.name} shows its own blind baseline.")
        if agent.binds(PARSE) or agent.binds(ANSWER):
            return agent
        return evolve(agent, own=(Binding(PARSE, REGISTRY.load("grammar")), *agent.own))

    def prepare(self, agent: Agent) -> Published:
        return evolve(self, walks=walks(agent))

    def open_world(
        self,
        simulator: SimulatorSpec,
        appearance: Appearance,
        lookup: Lookup,
        body: Body | None = None,
    ) -> World:
        if simulator is None:
            scanned = any(is_scene(name) for name in self._house_names.values() if name)
            simulator = default_for(scanned) if self.walks or scanned else WITHOUT_A_BODY
        return open_world(simulator, body, appearance, lookup)

    def samples(self) -> list[Sample]:
        return [
            Sample(entry.id, self._house_names[entry.scene] or entry.scene, entry.type, entry.text)
            for entry in self._entries.values()
        ]

    def episode(self, sample: Sample, world: World, seed: int) -> Episode:
        entry = self._entries[sample.id]
        if self._house_names[entry.scene] is None:
            raise Infeasible(f"The scene {entry.scene} is not among the houses.")
        house = world.open_place(sample.house)
        spawn = self.benchmark.pose(entry, sample.house)
        if world.name == WITHOUT_A_BODY:
            spawn = spawn or _middle_of(house)
        elif spawn is None:
            spawn = world.spawn(house, Random(f"{seed}/{entry.id}"))
        else:  # Whoever sat on a chair is put on the nearest floor.
            spawn = world.spawner(house).settled(spawn)
        expected = {"id": entry.id, "truth": entry.truth}
        return Episode(Program(()), house, spawn, question=entry.text, expected=expected)

    def score(self, trace: Trace, world: World) -> dict[str, Any]:
        entry, answer = self._entries[trace.episode.expected["id"]], trace.answer
        prediction = None if answer is None else self.benchmark.prediction(answer, entry)
        score = self._mark(prediction, entry)
        reason = None if prediction else trace.reason or "Its answer is not of the kind asked for."
        cause = reason and summary.general_reason(reason, trace.episode.house.name)
        is_refused = trace.parsed is not None and trace.parsed.program is None
        return {
            "score": score,
            "covered": prediction is not None,
            "correct": score == 1,
            "answer": None if prediction is None else answer,
            "prediction": prediction,
            "truth": entry.truth,
            "confidence": trace.confidence,
            "blind": self._mark(self._guesses[entry.id], entry),
            "reason": reason,
            "cause": self.benchmark.unreadable.get(entry.type, cause) if is_refused else cause,
        }

    def _mark(self, prediction: str | None, entry: Entry) -> float:
        return 0.0 if prediction is None else self.benchmark.mark(prediction, entry.truth)

    def summarise(self, results: Sequence[Result]) -> Summary:
        return summary.summarise(results, self.benchmark)

    def tables(self, scores: Summary) -> list[Table]:
        return summary.tables(scores)

    def caption(self, trace: Trace, scores: Mapping[str, Any]) -> Caption:
        given = scores["prediction"] or "unknown"
        said = given if given == shown(trace.answer) else f"{given} ({shown(trace.answer)})"
        return Caption(str(trace.episode.question), f"{said}; the truth is {scores['truth']}")

    def write_predictions(self, results: Sequence[Result], path: Path) -> None:
        self.benchmark.write(results, self._entries, path)


def _middle_of(house: House) -> Pose:
    xs, zs = zip(*house.rooms[0].outline, strict=True)
    return Pose((min(xs) + max(xs)) / 2, (min(zs) + max(zs)) / 2)
