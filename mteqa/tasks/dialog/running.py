"""An agent on NDH instances, and in games."""

from __future__ import annotations

import math
import time
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import Any, NamedTuple, cast

from attrs import evolve

from mteqa.errors import HouseError, InputError, did_you_mean
from mteqa.executor.bindings import Agent
from mteqa.executor.dialog import GUIDE
from mteqa.executor.growing import Growing
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.trace import Trace
from mteqa.tasks.dialog.episodes import game_episode, game_of, instance_episode, path_of, states_of
from mteqa.tasks.dialog.modules.person import Person
from mteqa.tasks.dialog.ops import LANGUAGE
from mteqa.tasks.dialog.prompts import Prompt, prompts_in
from mteqa.tasks.dialog.records import Game, Instance
from mteqa.tasks.dialog.scoring import SHARES, length_of, measure, summarise
from mteqa.tasks.intervals import SHARE, Tally
from mteqa.tasks.trials import Result, Trial
from mteqa.worlds.graphs.bearings import angles
from mteqa.worlds.graphs.scans import Scans
from mteqa.worlds.graphs.simulator import GraphSimulator


class Draw(NamedTuple):
    """A game that is yet to be played."""

    number: int
    prompt: Prompt
    heading: float


class DialogTrial(Trial):
    language = LANGUAGE

    def __init__(self, scans: Scans, agent: Agent, **settings: Any) -> None:
        super().__init__(agent=agent, simulator=GraphSimulator(scans), **settings)
        modules = [each.source.target for each in (*agent.own, *agent.used)]
        if any("features" in getattr(each, "sensors", ()) for each in modules):
            scans.require_features()

    @property
    def scans(self) -> Scans:
        return cast(GraphSimulator, self.simulator).scans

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
    trial: DialogTrial, instances: Sequence[Instance], supervision: str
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


def _instance(trial: DialogTrial, supervision: str, instance: Instance) -> Coroutine[Result]:
    run = yield from trial.instance(instance, supervision)
    trace, graph = run.trace(), trial.scans.graph(instance.scan)
    return trial.common(run, f"instance {instance.id}") | {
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


def play_games(trial: DialogTrial, draws: Sequence[Draw]) -> tuple[dict[str, Any], list[Game]]:
    began, tally = time.perf_counter(), Tally()
    results = trial.spread(partial(_game, trial), draws, lambda each: each.prompt.scan)
    games = [each["game"] for each in results]
    for game in games:
        for name, value in (outcome := outcome_of(game, trial.scans)).items():
            tally.add(name, game.scan, value, within=SHARE if name in SHARES else None)
    summary: dict[str, Any] = {"n": len(games), "scans": len({each.scan for each in games})}
    summary |= tally.table({e: e for e in outcome}) | trial.conclude(results, began)
    return summary, [each["game"] for each in results if not each["error"]]


def _game(trial: DialogTrial, draw: Draw) -> Coroutine[Result]:
    run = yield from trial.game(draw)
    return trial.common(run, f"game {draw.number}") | {"game": trial.record(run, draw.number)}
