"""Household tasks as a Task, with TEACh's metrics."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from random import Random
from typing import Any

from attrs import evolve, field, frozen

from mteqa.agents.loading import Use
from mteqa.dsl.program import Instruction, Name, Program, Ref
from mteqa.errors import HouseError, Infeasible, InputError
from mteqa.evaluation.intervals import SHARE, Result, Tally, means
from mteqa.evaluation.loading import LoadedTask
from mteqa.evaluation.setup import Setup
from mteqa.evaluation.tables import Summary, Table, with_interval
from mteqa.evaluation.task import Caption, Sample, Task
from mteqa.executor.binding.wiring import EVERYTHING, Agent, Binding
from mteqa.executor.episode import Episode, Limits
from mteqa.executor.playthrough import Playthrough
from mteqa.executor.scheduler import Coroutine, alone
from mteqa.executor.trace import Trace
from mteqa.executor.values import Reading
from mteqa.files.paths import user_path
from mteqa.files.spreadsheet import write_rows
from mteqa.grammars.program.parser import parse_program
from mteqa.tasks.chores.agents import AGENTS
from mteqa.tasks.chores.definitions import Definitions, read_definitions
from mteqa.tasks.chores.ops import ACT, LANGUAGE
from mteqa.tasks.chores.setup import set_up
from mteqa.tasks.chores.suite import FAMILIES, draw_task
from mteqa.tasks.chores.task_parser import goal_for
from mteqa.worlds.body import Body
from mteqa.worlds.house.annotations import House
from mteqa.worlds.rendering.appearance import Appearance
from mteqa.worlds.simulators.loading import SimulatorSpec, open_world
from mteqa.worlds.simulators.things.simulator import HomeSimulator
from mteqa.worlds.sources import Lookup, fingerprint, house_names
from mteqa.worlds.world import World

MAX_FAILURES = 30
"""Interactions, as in TEACh."""
_SHARES = ("success", "goal_conditions")
_UNHURRIED = Limits(2000, 2000)
_EXPERT = Agent("oracle", (Binding(EVERYTHING, AGENTS.registry.load("oracle")),))


@lru_cache(4096)
def _planned(text: str) -> Program:
    return parse_program(text, LANGUAGE)


def _opening(task: str) -> Program:
    return Program((Instruction("hint", (Name(task),), "task"), Instruction(ACT, (Ref(0),))))


def _listed(tasks: str | Sequence[str]) -> Sequence[str]:
    return [tasks] if isinstance(tasks, str) else tasks


@frozen(kw_only=True, eq=False)
class Chores(Task):
    """Each of `tasks` in each house of the set `data`."""

    data: str | Path = ""
    tasks: Sequence[str] = field(default=(), converter=_listed)
    """In words, or as families whose parameters are drawn. By default there is one of each
    built-in family, or each of `definitions` that takes no parameters."""
    definitions: str | Path | None = None
    room: str | None = None
    max_steps: int = 200
    weighted: bool = True
    """Whether the oracle walks each episode too, for the metrics that need its steps."""
    lookup: Lookup = field(factory=Lookup)

    metrics = (*_SHARES, "steps", "questions", "questions_kept")
    language = LANGUAGE
    default_agent = "elba"
    predictions_suffix = ".csv"

    @cached_property
    def known(self) -> Definitions:
        return read_definitions(None if self.definitions is None else user_path(self.definitions))

    def load_agent(self, spec: object, use: Use = ()) -> Agent:
        return AGENTS.load(spec, use)

    def open_world(
        self,
        simulator: SimulatorSpec,
        appearance: Appearance,
        lookup: Lookup,
        body: Body | None = None,
    ) -> World:
        return open_world(simulator or "builtin", body, appearance, lookup).wrapped(HomeSimulator)

    def samples(self) -> Iterator[Sample]:
        for task in (task for task in self.tasks if task not in FAMILIES):
            goal_for(task, self.known)
        tasks = self.tasks or self._usual_tasks()
        for house in house_names(self.data, self.lookup.scene_dataset):
            for number, task in enumerate(tasks):
                yield Sample(f"{house}/{number}", house, task, task)

    def _usual_tasks(self) -> Sequence[str]:
        known = self.known
        own = [f"{name}()" for name in known.given if not known.by_name[name].task_nparams]
        if known.given and not own:
            raise InputError("Each of these definitions takes parameters. Name some with --task.")
        return own or FAMILIES

    def episode(self, sample: Sample, world: World, seed: int) -> Episode:
        house = world.open_place(sample.house)
        try:
            return self.episode_in(house, sample.text, world, seed)
        except HouseError as error:
            raise Infeasible(str(error)) from None

    def episode_in(self, house: House, task: str, world: World, seed: int) -> Episode:
        key = f"{seed}/{fingerprint(house)}"
        words = draw_task(task, house, Random(f"{key}/{task}")) if task in FAMILIES else task
        goal = goal_for(words, self.known)
        key = f"{key}/{goal.text}"
        home, spawn = set_up(goal, house, _planner(world, house), Random(key), self.room)
        limits = Limits(self.max_steps, self.max_steps)
        return Episode(_opening(goal.text), home, spawn, key, limits, expected={"task": words})

    def play(self, run: Playthrough) -> Coroutine[None]:
        """`act` walks and names an interaction, which is added to the program, until it stops."""
        plan, failures = (yield from run.start()), 0
        if run.episode.expected.get("scripted"):
            return
        while isinstance(plan, Reading):
            done = yield from run.splice(_planned(plan.value), {})
            failures += not isinstance(done, Reading)
            if failures == MAX_FAILURES:
                return
            plan = yield from run.then(ACT, Ref(0))

    def headline(self, trace: Trace, world: World) -> float:
        return float(trace.episode.place.task.progress(trace.states[-1].layout).success)

    def score(self, trace: Trace, world: World) -> dict[str, Any]:
        """Goal conditions count only those that were unmet at the start."""
        home = trace.episode.place
        before, after = (home.task.progress(each.layout) for each in (home, trace.states[-1]))
        return {
            "goal": home.task.goal.text,
            "question": home.task.goal.text,
            "type": home.task.goal.name,
            "family": home.task.goal.name,
            "room": home.task.room.type,
            "success": after.success,
            "goal_conditions": max(0, 1 - (after.total - after.met) / (before.total - before.met)),
            "unmet": after.failures,
            "steps": trace.steps,
            "oracle_steps": self._expert_steps(trace.episode, world) if self.weighted else None,
            "questions": len(trace.questions),
            "questions_kept": sum(question.kept for question in trace.questions),
        }

    def _expert_steps(self, episode: Episode, world: World) -> int:
        opening = _opening(episode.place.task.goal.text)
        own = evolve(episode, program=opening, limits=_UNHURRIED, expected={})
        return alone(Setup(LoadedTask(self, "chores"), _EXPERT, world).play(own)).steps

    def summarise(self, results: Sequence[Result]) -> Summary:
        keys = ("house", "goal", *self.metrics, "oracle_steps", "unmet", "family")
        rows = [{key: result[key] for key in keys} for result in results]
        families = dict.fromkeys(row["family"] for row in rows)
        by_task = {
            name: self._means([row for row in rows if row["family"] == name]) for name in families
        }
        episodes = [{key: row[key] for key in keys[:-1]} for row in rows]
        return self._means(rows) | {"by_task": by_task, "episodes": episodes}

    def _means(self, rows: Sequence[Result]) -> Summary:
        """With TEACh's weighted forms: an episode is scaled by how much longer it was than the
        oracle's, and weighs as many as the oracle's steps."""
        tally, plain = Tally(), means(rows, self.metrics, _SHARES)
        for row in (row for row in rows if row["oracle_steps"]):
            least = row["oracle_steps"]
            for name in _SHARES:
                scaled = row[name] * least / max(least, row["steps"])
                tally.add(name, row["house"], scaled, least, SHARE)
        weighted = tally.table({f"{name}_weighted": name for name in _SHARES})
        return plain | weighted | {"intervals": plain["intervals"] | weighted["intervals"]}

    def tables(self, summary: Summary) -> list[Table]:
        headings = "success [weighted]", "goal conditions [weighted]", "steps", "asked", "kept"
        rows = [("", "n", *headings)]
        for name, own in [("all", summary), *summary["by_task"].items()]:
            success, conditions = (
                f"{with_interval(own, share, '.1%')} [{own[share + '_weighted'] or 0:.1%}]"
                for share in _SHARES
            )
            asked, kept = f"{own['questions']:.1f}", f"{own['questions_kept']:.1f}"
            rows.append(
                (name, str(own["n"]), success, conditions, f"{own['steps']:.0f}", asked, kept)
            )
        return [Table("Household tasks", rows, "<><<>>>")]

    def caption(self, trace: Trace, scores: Mapping[str, Any]) -> Caption:
        verdict = "done in" if scores["success"] else "not done after"
        verdict += f" {trace.steps} steps, where the oracle takes {scores['oracle_steps']}"
        if scores["questions"]:
            verdict += f"; {scores['questions']} asked, {scores['questions_kept']} kept"
        title = f"In the {scores['room']}: {scores['goal']}"
        return Caption(title, " ".join([f"{verdict}.", *scores["unmet"]]), hidden_ops=("hint",))

    def write_predictions(self, results: Sequence[Result], path: Path) -> None:
        write_rows(path, self.summarise(results)["episodes"])

    def stored_place(self, stored: Result, world: World, place: Any = None) -> Any:
        """The task is set up again from the episode's key, in the room that it was set in."""
        house = Task.stored_place(self, stored, world, place)
        goal = goal_for(stored["expected"]["task"], self.known)
        home, _ = set_up(goal, house, _planner(world, house), Random(stored["key"]), self.room)
        if home.task.room.type != stored["room"]:
            planner, rng = _planner(world, house), Random(stored["key"])
            home, _ = set_up(goal, house, planner, rng, stored["room"])
        return home

    def from_format_1(self, stored: Result, program: Program) -> dict[str, Any]:
        is_own = [instruction.op for instruction in program.instructions[:2]] == ["hint", ACT]
        expected = {"task": stored["goal"], "scripted": not is_own}
        return {"opening": 2 if is_own else None, "expected": expected}


def _planner(world: World, house: House) -> Any:
    return world.ability("houses").planner(house)
