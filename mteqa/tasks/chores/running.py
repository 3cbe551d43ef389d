"""An agent on household tasks, and TEACh's metrics."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from random import Random
from typing import Any, NamedTuple, cast

from attrs import evolve, field, frozen

from mteqa.dsl.program import Instruction, Name, Program, Ref
from mteqa.errors import HouseError
from mteqa.executor.bindings import EVERYTHING, Agent, Binding
from mteqa.executor.episode import Episode, Limits
from mteqa.executor.growing import Failed, Growing
from mteqa.executor.registry import Source
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.trace import Trace
from mteqa.executor.values import Reading
from mteqa.grammars.program import parse_program
from mteqa.tasks.chores.definitions import Definitions
from mteqa.tasks.chores.modules.oracle import ChoreOracle
from mteqa.tasks.chores.ops import ACT, LANGUAGE
from mteqa.tasks.chores.setting import set_up
from mteqa.tasks.chores.suite import FAMILIES, draw_task
from mteqa.tasks.chores.wording import goal_for
from mteqa.tasks.intervals import SHARE, Tally
from mteqa.tasks.trials import Result, Trial
from mteqa.worlds.house import House
from mteqa.worlds.sources import Lookup, fingerprint
from mteqa.worlds.things.simulator import HomeSimulator

MAX_FAILURES = 30
"""Interactions, as in TEACh."""
METRICS = ("success", "goal_conditions", "steps", "questions", "questions_kept")
WEIGHTED = {"success_weighted": "success", "goal_conditions_weighted": "goal_conditions"}
_UNHURRIED = Limits(2000, 2000)
_EXPERT = Agent("oracle", (Binding(EVERYTHING, Source("oracle", ChoreOracle())),))


class Errand(NamedTuple):
    house: str
    task: str
    """In words, or a family whose parameters are to be drawn."""


@lru_cache(4096)
def _planned(text: str) -> Program:
    return parse_program(text, LANGUAGE)


@frozen(kw_only=True, slots=False)
class ChoreTrial(Trial):
    language = LANGUAGE
    simulator: HomeSimulator
    definitions: Definitions
    lookup: Lookup = field(factory=Lookup)
    room: str | None = None
    max_steps: int = 200
    weighted: bool = True
    """Whether the oracle walks each episode too, for the metrics that need its steps."""

    def episode(self, house: House, task: str) -> Episode:
        key = f"{self.seed}/{fingerprint(house)}"
        drawn = draw_task(task, house, Random(f"{key}/{task}")) if task in FAMILIES else task
        goal, planner = goal_for(drawn, self.definitions), self.simulator.houses.planner(house)
        key = f"{key}/{goal.text}"
        limits = Limits(self.max_steps, self.max_steps)
        home, spawn = set_up(goal, house, planner, Random(key), self.room)
        return Episode(Program(()), cast(Any, home), spawn, key, limits)

    def perform(
        self, episode: Episode, agent: Agent, program: Program | None = None
    ) -> Coroutine[Growing]:
        run, failures = Growing(self.interpreter, episode, agent), 0
        with suppress(Failed):
            if program is not None:
                yield from run.run(*program.instructions)
                return run
            text = cast(Any, episode.house).task.goal.text
            plan = yield from run.run(
                Instruction("hint", (Name(text),), "task"), Instruction(ACT, (Ref(0),))
            )
            while isinstance(plan, Reading):
                failures += not isinstance(
                    (yield from run.splice(_planned(plan.value), {})), Reading
                )
                if failures == MAX_FAILURES:
                    break
                plan = yield from run.then(ACT, Ref(0))
        return run

    def measure(self, trace: Trace) -> Coroutine[dict[str, Any]]:
        """Goal conditions count only those that were unmet at the start."""
        first, last = trace.records[0].states[0], trace.records[-1].states[-1]
        chore, shortest = first.home.task, None
        before, after = chore.progress(first.layout), chore.progress(last.layout)
        if self.weighted:
            unhurried = evolve(trace.episode, limits=_UNHURRIED)
            shortest = (yield from self.perform(unhurried, _EXPERT)).trace().steps
        return {
            "goal": chore.goal.text,
            "family": chore.goal.name,
            "room": chore.room.type,
            "success": after.success,
            "goal_conditions": max(0, 1 - (after.total - after.met) / (before.total - before.met)),
            "unmet": after.failures,
            "steps": trace.steps,
            "oracle_steps": shortest,
            "questions": len(trace.questions),
            "questions_kept": sum(each.kept for each in trace.questions),
        }

    def results(self, errands: Sequence[Errand]) -> list[Result]:
        """One that cannot be set has only its `house` and `task`, and why it is `infeasible`."""
        house = lru_cache(4)(self.lookup.house)

        def one(errand: Errand) -> Coroutine[Result]:
            own = house(errand.house)
            try:
                episode = self.episode(own, errand.task)
            except HouseError as error:
                return {"house": errand.house, "task": errand.task, "infeasible": str(error)}
            run = yield from self.perform(episode, self.agent)
            measures = yield from self.measure(run.trace())
            return measures | self.common(run, f"{errand.task} in {own.name}") | {"house": own.name}

        return self.spread(one, errands, lambda each: each.house)


def evaluate_chores(trial: ChoreTrial, errands: Sequence[Errand]) -> dict[str, Any]:
    began, everything = time.perf_counter(), trial.results(errands)
    if not (results := [each for each in everything if "infeasible" not in each]):
        raise HouseError(f"No task is feasible. {everything[0]['infeasible']}")
    tally, counts = Tally(), Counter(each["family"] for each in results)
    for each, family in ((e, family) for e in results for family in (None, e["family"])):
        for name in METRICS:
            within = SHARE if name in WEIGHTED.values() else None
            tally.add((family, name), each["house"], each[name], within=within)
        # TEACh's: an episode is scaled by how much longer it was, and weighs as its oracle's steps.
        for name, plain in WEIGHTED.items() if (least := each["oracle_steps"]) else ():
            tally.add(
                (family, name),
                each["house"],
                each[plain] * least / max(least, each["steps"]),
                least,
                SHARE,
            )

    def table(family: str | None) -> dict[str, Any]:
        return tally.table({name: (family, name) for name in (*METRICS, *WEIGHTED)})

    own = ("house", "goal", *METRICS, "oracle_steps", "unmet")
    return {
        "n": len(results),
        "infeasible": len(everything) - len(results),
        "left_out": [each for each in everything if "infeasible" in each],
        **table(None),
        "by_task": {family: {"n": count, **table(family)} for family, count in counts.items()},
        **trial.conclude(results, began),
        "episodes": [{key: each[key] for key in own} for each in results],
    }
