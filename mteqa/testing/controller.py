"""A state machine over the controller's states: searching, selected, stopped and timed out."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from typing import Any

import hypothesis
from attrs import evolve
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    precondition,
    rule,
    run_state_machine_as_test,
)

from mteqa.dsl.language import NAVIGATE, SELECT, Language
from mteqa.dsl.program import Instruction, Name, Program
from mteqa.executor.binding.declaration import prepare
from mteqa.executor.calls import STOP
from mteqa.executor.controller import search
from mteqa.executor.episode import Episode, Limits, Status
from mteqa.executor.interpreter import Interpreter
from mteqa.executor.semantics.ops.navigation import NAV_ROOM
from mteqa.executor.values import Selection
from mteqa.testing.counterexamples import CheckFailed, Flaw, quiet
from mteqa.testing.sketches import Sketch
from mteqa.worlds.body import ACTIONS, Pose
from mteqa.worlds.simulators.builtin import BuiltinSimulator

_CHECK = "the controller follows SELECT"
_MOST_CALLS = 20


@cache
def _world() -> tuple[BuiltinSimulator, Any]:
    return BuiltinSimulator(), Sketch((("kitchen", 4.0),), ()).house


class ControllerMachine(RuleBasedStateMachine):
    """Plays both modules of one search, a moment at a time. At each, the rule is: SELECT above
    0.5 ends it; or else a STOP; or else the step limit; or else the proposed action is taken."""

    controller: Callable[..., Any] = staticmethod(search)

    @initialize(limit=st.integers(0, 4))
    def begin(self, limit: int) -> None:
        simulator, house = _world()
        language = Language().extend(evolve(NAV_ROOM, procedure=self.controller))
        program = Program((Instruction("nav_room", (Name("kitchen"),)),))
        self.modules = {slot: prepare(lambda call: None, slot) for slot in (NAVIGATE, SELECT)}
        episode = Episode(program, house, Pose(2, 2), "0", Limits(instruction=limit))
        self.run = Interpreter(language, simulator).episode(episode, (self.modules,))
        self.request, self.searching = next(self.run), True
        self.limit, self.taken, self.story = limit, list[str](), [f"With a limit of {limit} steps:"]

    @precondition(lambda self: not self.searching)
    @rule(limit=st.integers(0, 4))
    def again(self, limit: int) -> None:
        self.begin(limit)

    @precondition(lambda self: self.searching)
    @rule(
        score=st.sampled_from([0.0, 0.2, 0.5, 0.51, 1.0]), action=st.sampled_from([*ACTIONS, STOP])
    )
    def moment(self, score: float, action: str) -> None:
        self.story.append(f"select says {score} and navigate says {action};")
        expected: object = f"take the action {action}"
        if score > 0.5 or action == STOP or len(self.taken) == self.limit:
            ended = Status.STOPPED if action == STOP else Status.TIMED_OUT
            expected = f"end as {Status.SELECTED if score > 0.5 else ended}"
        if (happened := self._play(score, action)) != expected:
            lapse = f"it should {expected}, but would {happened}."
            raise CheckFailed(_CHECK, Flaw(" ".join([*self.story, lapse])))

    def _play(self, score: float, action: str) -> str:
        replies = {self.modules[SELECT]: score, self.modules[NAVIGATE]: action}
        for _ in range(_MOST_CALLS):
            service, item = self.request
            stepping = getattr(service, "__name__", "") == "step"
            try:
                reply = replies[service] if service in replies else service([item])[0]
                self.request = self.run.send(reply)
            except StopIteration as end:
                if stepping:
                    return "end straight after a step, without asking select"
                return self._ending(end.value.records[0], score > 0.5)
            if stepping:
                self.taken.append(item[1])
                return f"take the action {item[1]}"
        return "go on asking for ever"

    def _ending(self, record: Any, fired: bool) -> str:
        self.searching, value = False, record.value
        if not isinstance(value, Selection):
            return f"give {value}"
        if record.status is Status.SELECTED and not value.fired:
            return "say that SELECT did not fire"
        if list(value.actions) != self.taken or value.states[-1] != record.states[-1]:
            return "give another view than the last"
        return f"end as {record.status}" + " though it says that SELECT fired" * (
            value.fired > fired
        )


def check_controller(
    controller: Callable[..., Any] = search, *, examples: int = 50, seed: int = 0
) -> list[str]:
    """`controller` is a procedure such as `mteqa.executor.controller.search`."""
    machine = type("Machine", (ControllerMachine,), {"controller": staticmethod(controller)})
    settings = quiet(examples, stateful_step_count=12)
    run_state_machine_as_test(hypothesis.seed(seed)(machine), settings=settings)
    return [_CHECK]
