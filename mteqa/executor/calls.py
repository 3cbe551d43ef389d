"""What a module is given, and what it may reply.

def navigate(call):
    return "left" if call.observation["collision"] else "forward"
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence, Sized
from functools import cached_property
from itertools import islice
from random import Random
from typing import Any, NamedTuple, cast

from attrs import field, frozen

from mteqa.dsl.language import Language
from mteqa.dsl.types import Signature
from mteqa.errors import ModuleError
from mteqa.executor.exchanges import Exchange
from mteqa.executor.values import Selection
from mteqa.worlds.body import Pose
from mteqa.worlds.house.annotations import House
from mteqa.worlds.simulator import Observation, Planner, Plans, Simulator

STOP = "stop"
_MOST_STEPS = 10_000


@frozen(eq=False)
class Truth:
    """What only a privileged module gets."""

    house: House
    """The episode's place, which in some simulators is not a House."""
    state: Any
    simulator: Simulator
    language: Language
    key_pose: Pose | None = None
    """For `select`: where the navigator says that SELECT belongs."""
    spawn: Any = None

    @property
    def pose(self) -> Pose:
        pose: Pose = self.state.pose
        return pose

    @property
    def planner(self) -> Planner:
        if not hasattr(self.simulator, "planner"):
            raise ModuleError("it needs a planner, and this simulator has none")
        return cast(Plans, self.simulator).planner(self.house)


class Question(NamedTuple):
    """One that a confused module consulted."""

    question: str
    answer: str
    step: int
    """How many actions the episode had taken."""
    kept: bool = True


@frozen(eq=False)
class Call:
    op: str
    slot: str
    args: tuple[Any, ...]
    """The instruction's operands: text for a name or a choice, else a Selection, a Collection
    or a Reading."""
    signature: Signature = field(repr=False)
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
    found: Sequence[Selection] = field(repr=False)
    """In a search for a set, the members so far."""
    _key: tuple[object, ...] = field(repr=False)
    _truth: Truth | None = field(repr=False)
    questions: Sequence[Question] = field(default=(), repr=False)
    """Those of the episode so far. One that was not kept has lost its answer."""
    _log: Callable[[str, Exchange], None] | None = field(default=None, repr=False)

    def log(self, exchange: Exchange) -> None:
        """Keeps a prompt and its reply, for the report and the usage."""
        if self._log is not None:
            self._log(self.slot, exchange)

    @property
    def phrase(self) -> str:
        """The name of the room or object that the instruction is about."""
        first = self.args[0] if self.args else self.op
        first = getattr(first, "value", first)
        return str(getattr(first, "phrase", getattr(first, "target", first)))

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
class Odds:
    """The distributions that a Move was chosen from, by name."""

    actions: Mapping[str, float]
    objects: Mapping[str, float] = field(factory=dict)
    interacts: bool = False
    """Whether the likeliest action takes an object."""
    scales: tuple[float, float] = (1.0, 1.0)
    """For each distribution, the norm of the features that its last layer read."""

    @property
    def entropies(self) -> tuple[float, float]:
        action, thing = (
            -sum(p * math.log(p) for p in each.values() if p > 0)
            for each in (self.actions, self.objects)
        )
        return action, thing

    @property
    def gradient_norms(self) -> tuple[float, float]:
        """Of each last layer's weights, under the loss that takes the likeliest to be right. That
        gradient is an outer product, so its norm needs no backward pass."""
        action, thing = (
            scale * math.hypot(*ranked[:-1], 1 - ranked[-1]) if ranked else 0.0
            for each, scale in zip((self.actions, self.objects), self.scales, strict=True)
            for ranked in [sorted(each.values())]
        )
        return action, thing


@frozen
class Move:
    """A navigator's reply: one of the simulator's actions, or STOP. The bare action will do."""

    action: str
    state: Any = None
    key_pose: Pose | None = None
    confidence: float = 1.0
    """With the STOP that ends a search for a set: that no member was missed."""
    odds: Odds | None = None
    """From a module that declares `distribution`, so that it can ask when confused."""


@frozen
class Decision:
    """The reply of `select`. SELECT fires above 0.5. A bare score or bool will do."""

    score: float
    state: Any = None
    features: Mapping[str, Any] | None = None
    """What it takes to be in view, by the name of their producer. The Selection keeps them."""

    @property
    def fires(self) -> bool:
        return self.score > 0.5


def _as_tuple(actions: Iterable[str]) -> tuple[str, ...]:
    """An iterator may be endless, so it is read only as far as any search could follow it."""
    if isinstance(actions, str):
        return (actions,)
    return tuple(actions if isinstance(actions, Sized) else islice(actions, _MOST_STEPS))


@frozen
class Steps:
    """Any slot's reply: take these actions, and call again with what was seen."""

    actions: tuple[str, ...] = field(converter=_as_tuple)
    state: Any = None
