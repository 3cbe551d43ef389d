"""An agent on many episodes whose programs grow: what dialog, chores and description share."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, ClassVar, TypeVar

from attrs import evolve, frozen

from mteqa.dsl.language import Language
from mteqa.errors import RunError
from mteqa.executor.bindings import EVERYTHING, Agent, require_matches
from mteqa.executor.growing import Growing
from mteqa.executor.interpreter import Interpreter
from mteqa.executor.scheduler import Coroutine
from mteqa.executor.trace import Trace
from mteqa.tasks.runner import Result as Result
from mteqa.tasks.runner import Runner
from mteqa.worlds.simulator import Simulator

Item = TypeVar("Item")


@frozen(kw_only=True, slots=False)
class Trial:
    language: ClassVar[Language]
    agent: Agent
    simulator: Simulator
    seed: int = 0
    batch: int = 128
    workers: int = 1
    show: bool = False

    @cached_property
    def interpreter(self) -> Interpreter:
        return Interpreter(self.language, self.simulator)

    @property
    def player(self) -> str:
        return " --use ".join([self.agent.name, *map(str, self.agent.used)])

    def trace(self, run: Growing) -> Trace:
        return run.trace()

    def common(self, run: Growing, name: str) -> Result:
        """The part of an episode's result that `conclude` reads."""
        trace = self.trace(run)
        return {
            "privileged": trace.privileged,
            "error": trace.error and f"{name}: {trace.error}",
            "matched": [at for at, each in enumerate(self.agent.used) if each in run.matched],
            "program": trace.episode.program,
        }

    def conclude(self, results: Sequence[Result], began: float) -> dict[str, Any]:
        """Refuses a binding that matched nothing in any episode, and a run in which all failed."""
        errors = [each["error"] for each in results if each["error"]]
        if len(errors) == len(results):
            raise RunError(f"Every episode failed. The first was {errors[0]}")
        self.require_matches(results)
        return {
            "agent": self.agent.name,
            "use": list(map(str, self.agent.used)),
            "privileged": sorted({name for each in results for name in each["privileged"]}),
            "failed": len(errors),
            "errors": errors[:5],
            "seconds": time.perf_counter() - began,
        }

    def require_matches(self, results: Sequence[Result]) -> None:
        matched = [self.agent.used[at] for at in {at for each in results for at in each["matched"]}]
        programs = [each["program"] for each in results]
        own = tuple(
            each
            for each in self.agent.own
            if each.key != EVERYTHING and each.source.name == self.agent.name
        )
        require_matches(evolve(self.agent, own=own), matched, programs, self.language)

    def spread(
        self,
        episode: Callable[[Item], Coroutine[Result]],
        items: Sequence[Item],
        house: Callable[[Item], str],
    ) -> list[Result]:
        """In the order of the items."""
        order = sorted(range(len(items)), key=lambda at: house(items[at]))
        runner = Runner(self.batch, self.workers, self.show)
        capacity = getattr(self.simulator, "capacity", None)
        found = dict(runner.run(lambda: episode, [items[at] for at in order], house, capacity))
        return [found[place] for place in sorted(range(len(order)), key=order.__getitem__)]
