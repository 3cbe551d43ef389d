"""An agent on NDH instances, and in games."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from attrs import evolve, frozen

from mteqa.dsl.program import Program
from mteqa.errors import HouseError, InputError, did_you_mean
from mteqa.executor.bindings import Agent, require_matches
from mteqa.executor.growing import Growing
from mteqa.executor.interpreter import Interpreter
from mteqa.executor.scheduler import Coroutine, run_together
from mteqa.executor.trace import Trace
from mteqa.tasks.dialog.episodes import game_episode, game_of, instance_episode, path_of, states_of
from mteqa.tasks.dialog.modules.person import Person
from mteqa.tasks.dialog.ops import GUIDE, LANGUAGE
from mteqa.tasks.dialog.prompts import Prompt, prompts_in
from mteqa.tasks.dialog.records import Game, Instance
from mteqa.tasks.dialog.scoring import length_of, measure, summarise
from mteqa.tasks.intervals import Tally
from mteqa.tasks.progress import tracked
from mteqa.tasks.workers import in_shards
from mteqa.worlds.graphs.graph import angles
from mteqa.worlds.graphs.scans import Scans
from mteqa.worlds.graphs.simulator import GraphSimulator

Result = dict[str, Any]


class Draw(NamedTuple):
    """A game that is yet to be played."""

    number: int
    prompt: Prompt
    heading: float


@frozen
class Trial:
    scans: Scans
    agent: Agent
    seed: int = 0
    batch: int = 128
    workers: int = 1
    show: bool = False

    def __attrs_post_init__(self) -> None:
        modules = (each.source.target for each in (*self.agent.own, *self.agent.used))
        if any("features" in getattr(each, "sensors", ()) for each in modules):
            self.scans.require_features()

    @cached_property
    def interpreter(self) -> Interpreter:
        return Interpreter(LANGUAGE, GraphSimulator(self.scans))

    def instance(self, instance: Instance, supervision: str) -> Coroutine[Growing]:
        graph, key = self.scans.graph(instance.scan), f"{self.seed}/{instance.id}"
        return instance_episode(self.interpreter, self.agent, instance, graph, supervision, key)

    def game(self, draw: Draw) -> Coroutine[Growing]:
        graph, key = self.scans.graph(draw.prompt.scan), f"{self.seed}/{draw.number}"
        return game_episode(self.interpreter, self.agent, draw.prompt, graph, draw.heading, key)

    def trace(self, run: Growing) -> Trace:
        """Labels are annotations, so a module that was shown any counts as privileged."""
        trace = run.trace()
        asked = any(
            "objects" in each.sensors.names for slots in run.wiring for each in slots.values()
        )
        shown = asked and self.scans.labels(trace.records[0].states[0].quest.graph)
        return evolve(trace, privileged=(*trace.privileged, "objects")) if shown else trace

    def record(self, run: Growing, number: int) -> Game:
        navigator = " --use ".join(
            [self.agent.name, *(str(e) for e in self.agent.used if e.key != GUIDE)]
        )
        guide = [e.source for e in (*self.agent.own, *self.agent.used) if e.key == GUIDE][-1]
        people = self.agent.name == "person" and isinstance(guide.target, Person)
        return game_of(run.trace(), number, (navigator, guide.name), not people)

    def common(self, run: Growing) -> Result:
        trace = self.trace(run)
        return {
            "privileged": trace.privileged,
            "error": trace.error,
            "matched": [at for at, each in enumerate(self.agent.used) if each in run.matched],
            "program": trace.episode.program,
        }

    def conclude(self, results: Sequence[Result], began: float) -> dict[str, Any]:
        """Refuses a binding that matched nothing in any episode."""
        matched = [self.agent.used[at] for at in {at for each in results for at in each["matched"]}]
        programs: list[Program] = [each["program"] for each in results]
        require_matches(evolve(self.agent, own=()), matched, programs, LANGUAGE)
        errors = [each["error"] for each in results if each["error"]]
        return {
            "agent": self.agent.name,
            "use": list(map(str, self.agent.used)),
            "privileged": sorted({name for each in results for name in each["privileged"]}),
            "failed": len(errors),
            "errors": list(dict.fromkeys(errors))[:5],
            "seconds": time.perf_counter() - began,
        }

    def spread(self, episode: Any, items: Sequence[Any], scan: Any) -> list[Result]:
        """In the order of the items."""

        def numbered(at: int) -> Coroutine[tuple[int, Result]]:
            return at, (yield from episode(items[at]))

        def some(places: Sequence[int]) -> Iterator[tuple[int, Result]]:
            return run_together(map(numbered, places), self.batch)

        order = sorted(range(len(items)), key=lambda at: scan(items[at]))
        done = in_shards(some, order, lambda at: scan(items[at]), self.batch, self.workers)
        found = dict(tracked(done, "Walking", len(items), self.show))
        return [found[at] for at in range(len(items))]


def sample(instances: Sequence[Instance], limit: int | None, seed: int) -> list[Instance]:
    """A smaller one with the same seed is part of a larger. The order is kept."""
    if limit is not None and limit < 1:
        raise InputError(f"The limit is at least 1 instance, not {limit}.")
    order = Random(f"{seed}/sample").sample(range(len(instances)), len(instances))
    return [instances[at] for at in sorted(order[:limit])]


def shuffled(instances: Sequence[Instance], seed: int) -> list[Instance]:
    """Each instance that has a dialog gets another's. It keeps its own target."""
    spoken = [each for each in instances if each.dialog.turns]
    Random(seed).shuffle(spoken)
    swapped = {
        own.id: evolve(
            own, dialog=evolve(own.dialog, turns=other.dialog.turns), places=other.places
        )
        for own, other in zip(spoken, spoken[1:] + spoken[:1], strict=True)
    }
    return [swapped.get(each.id, each) for each in instances]


def run_instances(
    trial: Trial, instances: Sequence[Instance], supervision: str
) -> tuple[dict[str, Any], list[Result]]:
    """The summary, and the entries of a result file. A failed episode keeps its steps so far."""
    began = time.perf_counter()
    results = trial.spread(partial(_instance, trial, supervision), instances, lambda e: e.scan)
    summary = summarise(instances, [each["measures"] for each in results])
    entries = [
        {"inst_idx": instance.id, "trajectory": each["trajectory"]}
        for instance, each in zip(instances, results, strict=True)
    ]
    return summary | {"supervision": supervision} | trial.conclude(results, began), entries


def _instance(trial: Trial, supervision: str, instance: Instance) -> Coroutine[Result]:
    run = yield from trial.instance(instance, supervision)
    trace, graph = run.trace(), trial.scans.graph(instance.scan)
    return trial.common(run) | {
        "trajectory": [(e.pose.viewpoint, *angles(e.pose.view)) for e in states_of(trace)],
        "measures": measure(instance, path_of(trace), graph, supervision),
    }


def draw_games(
    names: Sequence[str],
    scans: Scans,
    regions: Path | None,
    target: str | None,
    count: int,
    seed: int,
) -> list[Draw]:
    """Scans take turns, and none has a prompt twice until it has had them all."""
    rng, order, own = Random(f"{seed}/prompts"), list(names), dict[str, Iterator[Prompt]]()
    rng.shuffle(order)
    targets = set[str]()
    for name in order:
        prompts = prompts_in(name, scans, regions) if len(own) < count else []
        targets |= {each.target for each in prompts}
        if prompts := [each for each in prompts if target in (None, each.target)]:
            own[name] = cycle(rng.sample(prompts, len(prompts)))
    if not own:
        hint = (
            did_you_mean(target or "", targets) or f" The targets are {', '.join(sorted(targets))}."
        )
        lack = f'"{target}" is not' if target else "No kind of object is"
        where = names[0] if len(names) == 1 else "any of those"
        raise HouseError(f"{lack} in two to four rooms of {where}.{hint * bool(targets)}")
    turns = islice(cycle(own.values()), count)
    return [
        Draw(at, next(each), rng.randrange(12) * math.tau / 12) for at, each in enumerate(turns)
    ]


def outcome_of(game: Game, scans: Scans) -> dict[str, float]:
    graph = scans.graph(game.scan)
    shortest, walked = graph.distance(game.steps[0], game.goals), length_of(game.steps, graph)
    won = game.steps[-1] in game.goals and game.guesses[-1:] == (len(game.steps) - 1,)
    return {
        "success": float(won),
        "questions": len(game.dialog.turns) // 2,
        "goal_progress": shortest - graph.distance(game.steps[-1], game.goals),
        "path_length": walked,
        "spl": won * shortest / max(shortest, walked, 1e-9),
    }


def play_games(trial: Trial, draws: Sequence[Draw]) -> tuple[dict[str, Any], list[Game]]:
    began, tally = time.perf_counter(), Tally()
    results = trial.spread(partial(_game, trial), draws, lambda each: each.prompt.scan)
    games = [each["game"] for each in results]
    for game in games:
        for name, value in (outcome := outcome_of(game, trial.scans)).items():
            tally.add(name, game.scan, value)
    summary = {"n": len(games), "scans": len({each.scan for each in games})}
    return summary | tally.table({e: e for e in outcome}) | trial.conclude(results, began), games


def _game(trial: Trial, draw: Draw) -> Coroutine[Result]:
    run = yield from trial.game(draw)
    return trial.common(run) | {"game": trial.record(run, draw.number)}
