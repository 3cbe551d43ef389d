"""What a module is given, and what it may reply.

def navigate(call):
    return "left" if call.observation["collision"] else "forward"
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from functools import cached_property
from numbers import Real
from random import Random
from typing import Any, cast

from attrs import evolve, field, frozen

from mteqa.dsl.types import AREA, COLOR, POSITION, VOLUME, Type
from mteqa.errors import ModuleError, did_you_mean
from mteqa.executor.values import Reading, Unknown
from mteqa.worlds.body import Pose
from mteqa.worlds.colors import color_name
from mteqa.worlds.house import House
from mteqa.worlds.simulator import Observation, Planner, Plans, Simulator

STOP = "stop"


@frozen(eq=False)
class Truth:
    """What only a privileged module gets."""

    house: House
    state: Any
    simulator: Simulator
    key_pose: Pose | None = None
    """For `select`: where the navigator says that SELECT belongs."""

    @property
    def pose(self) -> Pose:
        pose: Pose = self.state.pose
        return pose

    @property
    def planner(self) -> Planner:
        if not hasattr(self.simulator, "planner"):
            raise ModuleError("it needs a planner, and this simulator has none")
        return cast(Plans, self.simulator).planner(self.house)


@frozen(eq=False)
class Call:
    op: str
    slot: str
    args: tuple[Any, ...]
    """The instruction's operands: text for a name or a choice, else a Selection or a Reading."""
    observation: Observation = field(repr=False)
    """What the module's sensors read now."""
    step: int
    """How many actions this instruction has taken."""
    steps_left: int
    last_action: str | None
    state: Any
    """What this slot's last reply asked to be kept. Each instruction starts with None."""
    memory: Any = field(repr=False)
    seen: Sequence[Observation] = field(repr=False)
    """If the last reply was Steps, an observation for each step that could be taken."""
    _key: tuple[object, ...] = field(repr=False)
    _truth: Truth | None = field(repr=False)

    @property
    def phrase(self) -> str:
        """The name of the room or object that the instruction is about."""
        first = self.args[0]
        return str(getattr(first, "phrase", first))

    @cached_property
    def rng(self) -> Random:
        """Seeded by the episode, instruction, slot and call, and by nothing else."""
        return Random(repr(self._key))

    @property
    def truth(self) -> Truth:
        if self._truth is None:
            raise ModuleError("it reads call.truth, but does not declare privileged = True")
        return self._truth


@frozen
class Move:
    """A navigator's reply: one of the simulator's actions, or STOP. The bare action will do."""

    action: str
    state: Any = None
    key_pose: Pose | None = None


@frozen
class Decision:
    """The reply of `select`. SELECT fires above 0.5. A bare score or bool will do."""

    score: float
    state: Any = None

    @property
    def fires(self) -> bool:
        return self.score > 0.5


def _as_tuple(actions: Iterable[str]) -> tuple[str, ...]:
    return (actions,) if isinstance(actions, str) else tuple(actions)


@frozen
class Steps:
    """Any slot's reply: take these actions, and call again with what was seen."""

    actions: tuple[str, ...] = field(converter=_as_tuple)
    state: Any = None


def as_move(reply: Any, actions: Sequence[str]) -> Move:
    move = reply if isinstance(reply, Move) else Move(reply)
    if not (isinstance(move.action, str) and (move.action in actions or move.action == STOP)):
        raise not_an_action(move.action, [*actions, STOP])
    return move


def not_an_action(action: object, actions: Sequence[str]) -> ModuleError:
    hint = did_you_mean(action, actions) if isinstance(action, str) else ""
    return ModuleError(f"it replied {_brief(action)}; the actions are {', '.join(actions)}.{hint}")


def as_decision(reply: Any) -> Decision:
    decision = reply if isinstance(reply, Decision) else Decision(reply)
    score = decision.score
    if type(score) is float and 0 <= score <= 1:
        return decision
    score = _plain(score)
    if not (isinstance(score, Real) and 0 <= float(score) <= 1):
        raise ModuleError(f"it replied {_brief(score)}; select gives a bool or a score from 0 to 1")
    return Decision(float(score), decision.state)


def as_reading(reply: Any, kind: Type) -> Reading | Unknown:
    if isinstance(reply, Unknown):
        return reply
    reading = reply if isinstance(reply, Reading) else Reading(reply)
    value, confidence = _plain(reading.value), _plain(reading.confidence)
    if not _is_a(value, kind):
        wanted = " or ".join(each.__name__ for each in kind.holds)
        wanted = "(x, z) corners" if kind == POSITION else wanted
        raise ModuleError(f"it replied {_brief(value)}, where a {kind} ({wanted}) is expected")
    if not (isinstance(confidence, Real) and 0 <= float(confidence) <= 1):
        raise ModuleError(f"its confidence is {_brief(confidence)}, and must be from 0 to 1")
    if kind in (VOLUME, AREA) and value < 0:
        raise ModuleError(f"it replied {value}, and a size cannot be negative")
    value = color_name(value) if kind == COLOR else value
    return evolve(reading, value=value, confidence=float(confidence))


def _is_a(value: Any, kind: Type) -> bool:
    if value is None or not isinstance(value, kind.holds):
        return False
    if kind == POSITION and isinstance(value, tuple):
        pairs = all(isinstance(point, tuple) and len(point) == 2 for point in value)
        return bool(value) and pairs and all(_finite(each) for point in value for each in point)
    if isinstance(value, bool):
        return bool in kind.holds or object in kind.holds
    return _finite(value) or not isinstance(value, float)


def _finite(value: object) -> bool:
    return isinstance(value, int | float) and math.isfinite(value)


def _plain(value: Any) -> Any:
    """Arrays, tensors and their scalars as Python's own numbers and tuples."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    return tuple(map(_plain, value)) if isinstance(value, list | tuple) else value


def _brief(value: object) -> str:
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:57]}..."
