"""Navigation by dialog as a Task: NDH's instances, or whole games of CVDN."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, ClassVar

from attrs import evolve, field, frozen

from mteqa.agents.loading import Use
from mteqa.dsl.program import Program
from mteqa.errors import InputError
from mteqa.evaluation.intervals import Result, means
from mteqa.evaluation.tables import Summary, Table, counted, with_interval
from mteqa.evaluation.task import Caption, Sample, Task
from mteqa.executor.binding.wiring import Agent
from mteqa.executor.dialog import GUIDE, ORACLE, Dialog, longest_dialog
from mteqa.executor.episode import Episode
from mteqa.executor.playthrough import Playthrough
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.trace import Trace
from mteqa.files.paths import user_path
from mteqa.plugins.options import Factory, instantiate
from mteqa.tasks.dialog import scoring
from mteqa.tasks.dialog.agents import agents
from mteqa.tasks.dialog.episodes import dialog_episode, game_of, path_of, play_game, play_instance
from mteqa.tasks.dialog.modules.person import Person
from mteqa.tasks.dialog.ops import LANGUAGE
from mteqa.tasks.dialog.prompts import draw_games, prompts_in
from mteqa.tasks.dialog.records import (
    Instance,
    read_instances,
    shuffled,
    supervision_named,
    write_records,
)
from mteqa.worlds.body import Body
from mteqa.worlds.rendering.appearance import USUAL, Appearance
from mteqa.worlds.simulators.graphs.bearings import angles, view_at
from mteqa.worlds.simulators.graphs.scans import Scans
from mteqa.worlds.simulators.graphs.simulator import Entry, GraphSimulator, Quest
from mteqa.worlds.simulators.loading import SimulatorSpec, default_for, open_world
from mteqa.worlds.sources import Lookup, house_names, is_scene
from mteqa.worlds.world import World

File = str | Path


def _path(path: File | None) -> Path | None:
    return None if path is None else user_path(path)


@frozen(kw_only=True, eq=False)
class _OnGraphs(Task):
    """What instances and games share. A scan is a file in `graphs`, or one of our houses."""

    data: File = ""
    graphs: File | None = None
    objects: File | None = None
    features: File | None = None
    seed: int = 0
    lookup: Lookup = field(factory=Lookup)
    _opened: list[Scans] = field(factory=list, init=False)

    metrics: ClassVar[Sequence[str]] = ("goal_progress",)
    language = LANGUAGE
    default_agent = "follower"
    predictions_suffix = ".json"

    @property
    def scans(self) -> Scans:
        """Those of the world that was opened for it, since samples are checked against them."""
        if not self._opened:
            self.open_world(None, USUAL, self.lookup)
        return self._opened[-1]

    def open_world(
        self,
        simulator: SimulatorSpec,
        appearance: Appearance,
        lookup: Lookup,
        body: Body | None = None,
    ) -> World:
        scanned = is_scene(self.data) or lookup.scene_dataset is not None
        houses = open_world(simulator or default_for(scanned), None, appearance, lookup)
        files = map(_path, (self.graphs, self.objects, self.features))
        world = houses.wrapped(partial(_on_graphs, *files, lookup))
        self._opened.append(world.ability("scans"))
        return world

    def play(self, run: Playthrough) -> Coroutine[None]:
        """Labels are annotations, so a module that was shown any counts as privileged."""
        try:
            yield from self._play(run)
        finally:
            sensors = (module.sensors.names for slots in run.wiring for module in slots.values())
            if any("objects" in names for names in sensors) and self._has_labels(run.episode.place):
                run.privileged.append("objects")

    def _play(self, run: Playthrough) -> Coroutine[None]:
        return play_instance(run)

    def _has_labels(self, quest: Quest) -> bool:
        return quest.house is not None or bool(self.scans.labels(quest.graph))

    def _require_features(self, agent: Agent) -> None:
        if any(
            "features" in getattr(binding.source.target, "sensors", ())
            for binding in agent.bindings
        ):
            self.scans.require_features()

    def caption(self, trace: Trace, scores: Mapping[str, Any]) -> Caption:
        dialog = longest_dialog(record.value for record in trace.records) or Dialog("")
        gain = scores["goal_progress"]
        verdict = "" if gain is None else f"goal progress {gain:.1f} m, "
        verdict += f"path length {scores['path_length']:.1f} m"
        if "oracle_success" not in scores:
            found = "found" if scores["success"] else "not found"
            verdict = f"{found} after {counted(scores['questions'], 'question')}; {verdict}"
        turns = [(turn.role.replace(ORACLE, "guide"), turn.message) for turn in dialog.turns]
        return Caption(f"The goal room contains: {dialog.target}", verdict, turns, ("hint", "said"))

    def stored_place(self, stored: Result, world: World, place: Any = None) -> Quest:
        graph, expected = Task.stored_place(self, stored, world, place), stored["expected"]
        return Quest(graph, frozenset(expected["goals"]), expected.get("end"))

    def from_format_1(self, stored: Result, program: Program) -> dict[str, Any]:
        """It did not store the goal room. A game's is the one that gives the stored progress."""
        graph, target = self.scans.graph(stored["house"]), stored["dialog"]["target"]
        start, end = (stored["instructions"][at]["states"][at]["viewpoint"] for at in (0, -1))
        fitting = [
            prompt.goals
            for prompt in prompts_in(stored["house"], self.scans)
            for gain in [graph.distance(start, prompt.goals) - graph.distance(end, prompt.goals)]
            if prompt.target == target and abs(gain - (stored["goal_progress"] or 0)) < 1e-6
        ]
        opening = sum(instruction.op in ("hint", "said") for instruction in program.instructions)
        return {"opening": opening, "expected": {"goals": fitting[0] if fitting else []}}


def _on_graphs(*arguments: Any) -> GraphSimulator:
    graphs, objects, features, lookup, houses = arguments
    return GraphSimulator(Scans(graphs, objects, features, houses, lookup))


@frozen(kw_only=True, eq=False)
class DialogHistory(_OnGraphs):
    """NDH: walk as far towards the goal as a recorded dialog leads. `data` is a file of those."""

    supervision: str = field(default="mixed", converter=supervision_named)
    shuffle_dialogs: bool = False

    def load_agent(self, spec: object, use: Use = ()) -> Agent:
        agent = agents(in_game=False).load(spec, use)
        self._require_features(agent)
        return agent

    def samples(self) -> list[Sample]:
        instances = read_instances(user_path(self.data), self.scans)
        instances = shuffled(instances, self.seed) if self.shuffle_dialogs else instances
        kinds = "without dialog", "with dialog"
        return [
            Sample(
                str(instance.id),
                instance.scan,
                kinds[bool(instance.dialog.turns)],
                instance.dialog.target,
                instance,
            )
            for instance in instances
        ]

    def choose(self, samples: Sequence[Sample], limit: int | None, seed: int) -> Sequence[Sample]:
        """A smaller sample with the same seed is part of a larger. The order is kept."""
        if limit is not None and limit < 1:
            raise InputError(f"The limit is at least 1 instance, not {limit}.")
        order = Random(f"{seed}/sample").sample(range(len(samples)), len(samples))
        return [samples[at] for at in sorted(order[:limit])]

    def episode(self, sample: Sample, world: World, seed: int) -> Episode:
        instance: Instance = sample.data
        expected = scoring.expected_of(instance, self.supervision)
        quest = Quest(world.open_place(instance.scan), frozenset(instance.goals), expected["end"])
        entry = Entry(instance.start, view_at(instance.heading), instance.history)
        return dialog_episode(instance.dialog, quest, entry, f"{seed}/{instance.id}", expected)

    def score(self, trace: Trace, world: World) -> dict[str, Any]:
        poses = (state.pose for state in trace.states)
        dialog = longest_dialog(record.value for record in trace.records)
        return scoring.measure(
            path_of(trace), trace.episode.place.graph, trace.episode.expected
        ) | {
            "trajectory": [(pose.viewpoint, *angles(pose.view)) for pose in poses],
            "dialog": dialog and dialog.to_json(),
        }

    def summarise(self, results: Sequence[Result]) -> Summary:
        own = {"supervision": self.supervision, "shuffled": self.shuffle_dialogs}
        errors = [
            f"instance {result['id']}: {result['reason']}" for result in results if result["failed"]
        ]
        return scoring.summarise(results) | own | {"errors": errors[:5]}

    def tables(self, summary: Summary) -> list[Table]:
        return [scoring.score_table(summary)]

    def write_predictions(self, results: Sequence[Result], path: Path) -> None:
        """The official format. A failed episode keeps its steps so far."""
        entries = (
            {"inst_idx": int(result["id"]), "trajectory": result["trajectory"]}
            for result in results
        )
        write_records(path, entries)


@frozen(kw_only=True, eq=False)
class Games(_OnGraphs):
    """CVDN: find the room that a hint is about, asking a guide on the way.

    `data` is a set of houses. Without one, games are played in every scan of `graphs`.
    """

    games: int = 1
    guide: Any = "oracle"
    target: str | None = None
    regions: File | None = None
    apart_from: Sequence[File] = ()
    """Files of instances, whose scans are kept out of."""
    players: tuple[str, str] = ("", "")
    by_people: bool = False

    metrics = ("success", "questions", "goal_progress", "path_length", "spl")

    def load_agent(self, spec: object, use: Use = ()) -> Agent:
        agent = agents(in_game=True, guide=self.guide).load(spec, use)
        self._require_features(agent)
        return agent

    def prepare(self, agent: Agent) -> Games:
        used = [str(binding) for binding in agent.used if binding.key != GUIDE]
        guide = [binding.source for binding in agent.bindings if binding.key == GUIDE][-1]
        by_people = agent.name == "person" and isinstance(guide.target, Person)
        players = " --use ".join([agent.name, *used]), guide.name
        return evolve(self, players=players, by_people=by_people)

    def samples(self) -> list[Sample]:
        names = house_names(self.data, self.lookup.scene_dataset) if self.data else self.scans.names
        files = map(user_path, self.apart_from)
        held = {instance.scan for file in files for instance in read_instances(file, self.scans)}
        if not (names := [name for name in names if name not in held]):
            fix = "Give --houses SET, or --graphs DIR with scans in it."
            raise InputError(f"There is nowhere to play. {fix}")
        return self.samples_in(names)

    def samples_in(self, names: Sequence[str]) -> list[Sample]:
        target = self.target and " ".join(self.target.lower().split())
        draws = draw_games(names, self.scans, _path(self.regions), target, self.games, self.seed)
        return [
            Sample(str(number), prompt.scan, text=prompt.target, data=(prompt, heading))
            for number, (prompt, heading) in enumerate(draws)
        ]

    def episode(self, sample: Sample, world: World, seed: int) -> Episode:
        prompt, heading = sample.data
        quest = Quest(world.open_place(prompt.scan), frozenset(prompt.goals))
        entry, key = Entry(prompt.start, view_at(heading)), f"{seed}/{sample.id}"
        expected = {"goals": prompt.goals, "number": int(sample.id)}
        return dialog_episode(Dialog(prompt.target), quest, entry, key, expected)

    def _play(self, run: Playthrough) -> Coroutine[None]:
        return play_game(run)

    def score(self, trace: Trace, world: World) -> dict[str, Any]:
        graph, number = trace.episode.place.graph, trace.episode.expected.get("number", 0)
        game = game_of(trace, number, self.players, not self.by_people)
        own = {"game": game.to_json(graph), "dialog": game.dialog.to_json()}
        return scoring.outcome_of(game, graph) | own

    def summarise(self, results: Sequence[Result]) -> Summary:
        scans = len({result["house"] for result in results})
        return means(results, self.metrics, scoring.SHARES) | {"scans": scans}

    def tables(self, summary: Summary) -> list[Table]:
        forms = {name: ".1%" if name in scoring.SHARES else ".1f" for name in self.metrics}
        rows = [
            (name.replace("_", " "), with_interval(summary, name, forms[name])) for name in forms
        ]
        return [Table("Games", [("generated games", f"{summary['n']:,}"), *rows], "<<")]

    def write_predictions(self, results: Sequence[Result], path: Path) -> None:
        """CVDN's own format, without the games in which a module failed."""
        write_records(path, (result["game"] for result in results if not result["failed"]))


@Factory
def dialog_task(lookup: Lookup | None = None, seed: int = 0, **options: Any) -> Task:
    """So many `games` are played if that is given. Otherwise `data` is a file of instances."""
    options |= {"lookup": lookup or Lookup(), "seed": seed}
    task: Task = instantiate(Games if "games" in options else DialogHistory, options, "dialog")
    return task
