"""Modules as users write them, and the one form in which the executor calls them.

A module is a function of one Call, or an object with a `batch` method. Either may declare:

- `sensors`: names, such as ["rgb", "collision"]
- `resolution`: a side in pixels, or (width, height); 64 by default
- `privileged`: whether it gets `call.truth` and privileged sensors
- `slots`: those that it fits, such as ["navigate"] or ["nav_room.select"]; all by default
- `signatures`: if it takes only some of an op's, those, such as "(Object, color) -> Color"
- `distribution`: whether its Moves have odds; and `listens`: whether it reads `call.questions`
- `concurrency`: if it is `async`, how many of its calls may be under way at once; 32 by default
- `needs`: the simulator's optional methods that it calls, such as ["planner"]
- `memory`: another module, called at the spawn and after every action of the episode. What it
  returns is `call.state` in its next call, and `call.memory` for the modules that declare it.

A memory may declare `perceive`: the module in that slot, unless another is bound there. It is
called first, and its reply is the memory's `call.args[0]`. If the memory has a method
`attends(content, observation)`, only the frames for which that is true are perceived.

A memory may also name `parts` of its own for a diagnosis to suspect. It then has a method
`with_oracles(parts)`, which gives a memory in which those parts are perfect.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence
from types import CoroutineType
from typing import Any, Protocol, TypeVar

from attrs import evolve, field, frozen

from mteqa.dsl.language import Op
from mteqa.dsl.types import Signature
from mteqa.errors import FAULTS, BindingError
from mteqa.executor.calls import Call
from mteqa.executor.replies import one_reply_each
from mteqa.executor.scheduler import Fault, batch_failed
from mteqa.worlds.simulator import Sensors

Declared = TypeVar("Declared")
_MAX_SIDE = 8192
CONCURRENCY = 32


class Module(Protocol):
    def batch(self, calls: Sequence[Call]) -> Sequence[Any]:
        """One reply for each call. The calls may come from different episodes."""


def module(
    *,
    sensors: Sequence[str] = (),
    resolution: int | tuple[int, int] = 64,
    privileged: bool = False,
    slots: Sequence[str] | None = None,
    memory: object = None,
    signatures: Sequence[str] | None = None,
    distribution: bool = False,
    listens: bool = False,
    concurrency: int = CONCURRENCY,
) -> Callable[[Declared], Declared]:
    """Declare what a function needs: `@module(sensors=["rgb"])`."""
    declared = {"sensors": sensors, "resolution": resolution, "privileged": privileged}

    def declare(target: Declared) -> Declared:
        for name, value in {
            **declared,
            "slots": slots,
            "memory": memory,
            "signatures": signatures,
            "distribution": distribution,
            "listens": listens,
            "concurrency": concurrency,
        }.items():
            setattr(target, name, value)
        return target

    return declare


@frozen(eq=False)
class Bound:
    """A module ready to be called, under the name that results give it."""

    name: str
    target: Any = field(repr=False)
    sensors: Sensors
    privileged: bool
    slots: tuple[str, ...] | None
    memory: Bound | None
    signatures: frozenset[str] | None = None
    perceiver: Bound | None = None
    """The module that turns frames into detections. Only a memory has one."""
    _complaints: list[str] = field(factory=list, init=False, repr=False)
    _variants: dict[Bound, Bound] = field(factory=dict, init=False, repr=False)

    @property
    def key(self) -> object:
        """Of a memory, in an EpisodeState."""
        return self.target if self.perceiver is None else (self.target, self.perceiver.target)

    @property
    def perceives_by(self) -> Bound | None:
        return self.memory and self.memory.perceiver

    def perceiving(self, perceiver: Bound) -> Bound:
        """With another module in the slot `perceive`, whose privilege it inherits."""
        if (self.perceiver or self.perceives_by or perceiver) is perceiver:
            return self
        if perceiver not in self._variants:
            memory = self.memory and self.memory.perceiving(perceiver)
            privileged = _is_privileged(self.target, memory or perceiver)
            own = self.perceiver and perceiver
            changed = evolve(self, memory=memory, perceiver=own, privileged=privileged)
            self._variants[perceiver] = changed
        return self._variants[perceiver]

    def takes(self, signature: Signature) -> bool:
        return self.signatures is None or str(signature) in self.signatures

    def fits(self, op: Op, slot: str) -> bool:
        return self.slots is None or not {slot, op.name, op.slot_name(slot)}.isdisjoint(self.slots)

    def __call__(self, calls: list[Any]) -> Sequence[Any]:
        if not hasattr(self.target, "batch"):
            return [self._one(call) for call in calls]
        try:
            replies = self.target.batch(calls)
            if type(replies) is CoroutineType:
                from mteqa.executor import overlap

                return overlap.start_batch(replies, calls, self, self._concurrency)
            return one_reply_each(
                replies, calls, "questions" if isinstance(calls[0], str) else "calls"
            )
        except FAULTS as error:
            if len(calls) == 1:
                return [Fault(error)]
            # Always in the first failure's words, which Python then shows only once.
            self._complaints[:] = self._complaints or [batch_failed(self.name, error)]
            warnings.warn(self._complaints[0], stacklevel=2)
            # Copies start their random streams afresh, as if the bad call had not been there.
            afresh = (call if isinstance(call, str) else evolve(call) for call in calls)
            return [self([call])[0] for call in afresh]

    def _one(self, call: Call) -> Any:
        try:
            reply = self.target(call)
        except FAULTS as error:
            return Fault(error)
        if type(reply) is not CoroutineType:
            return reply
        from mteqa.executor import overlap

        return overlap.start(reply, self, self._concurrency)

    @property
    def _concurrency(self) -> int:
        return int(getattr(self.target, "concurrency", CONCURRENCY))


def prepare(target: Any, name: str, known: dict[int, Bound] | None = None) -> Bound:
    """Read and check what a module declares. What is `known` already is not prepared twice, so
    that the calls to it are batched together."""
    known = {} if known is None else known
    if id(target) not in known:
        known[id(target)] = _prepare(target, name, known)
    return known[id(target)]


def _is_privileged(target: Any, source: Bound | None) -> bool:
    return bool(getattr(target, "privileged", False) or (source and source.privileged))


def _memory(target: Any, name: str, known: dict[int, Bound]) -> Bound:
    if id(target) not in known:
        memory = _prepare(target, f"the memory of {name}", known)
        if (default := getattr(target, "perceive", None)) is not None:
            own = prepare(default, name, known)
            memory = evolve(memory, perceiver=own, privileged=_is_privileged(target, own))
        known[id(target)] = memory
    return known[id(target)]


def _prepare(target: Any, name: str, known: dict[int, Bound]) -> Bound:
    if not (callable(target) or hasattr(target, "batch")):
        raise BindingError(
            f"{name} is of the type {type(target).__name__}. A module is a function of one "
            "call, or has a method batch(calls)."
        )
    resolution = getattr(target, "resolution", 64)
    sides = tuple(resolution) if isinstance(resolution, list | tuple) else (resolution, resolution)
    if len(sides) != 2 or not all(isinstance(s, int) and 0 < s <= _MAX_SIDE for s in sides):
        raise BindingError(f"{name}: resolution is 1 to {_MAX_SIDE} pixels, not {resolution!r}.")
    if type(limit := getattr(target, "concurrency", CONCURRENCY)) is not int or limit < 1:
        raise BindingError(f"{name}: concurrency is a whole number of at least 1, not {limit!r}.")
    remembers = getattr(target, "memory", None)
    memory = None if remembers is None else _memory(remembers, name, known)
    sensors = Sensors(frozenset(_names(target, "sensors", name) or ()), *sides)
    slots, signatures = (_names(target, each, name) for each in ("slots", "signatures"))
    taken = (
        None
        if signatures is None
        else frozenset(" ".join(signature.split()) for signature in signatures)
    )
    return Bound(name, target, sensors, _is_privileged(target, memory), slots, memory, taken)


def _names(target: Any, attribute: str, name: str) -> tuple[str, ...] | None:
    names = getattr(target, attribute, None)
    if names is None:
        return None
    if isinstance(names, str):
        return (names,)
    if not isinstance(names, list | tuple | set | frozenset):
        raise BindingError(f"{name}: {attribute} is a list of names, not {names!r}.")
    return tuple(map(str, names))
