"""A simulator against what the executor relies on."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from functools import partial
from random import Random
from typing import Any, NamedTuple

import numpy as np
from attrs import evolve, frozen
from hypothesis import strategies as st

from mteqa.errors import FAULTS, InputError, describe
from mteqa.testing.counterexamples import Flaw, Hunt
from mteqa.testing.sketches import Sketch
from mteqa.testing.strategies import sketches
from mteqa.worlds.simulator import Sensors, Simulator
from mteqa.worlds.world import World

_WIDTH, _HEIGHT = 24, 16
_PICTURES: dict[str, Any] = {
    "rgb": ((3,), np.uint8),
    "depth": ((), np.float32),
    "instances": ((), np.int32),
}
_GROUND_TRUTH = ("instances",)


class _OwnPlace(NamedTuple):
    """One of a simulator's own places, where a Sketch would be."""

    house: Any
    yaml: None = None

    def smaller(self) -> Iterator[_OwnPlace]:
        return iter(())


class _Walk(NamedTuple):
    sketch: Sketch | _OwnPlace
    spawn: int
    actions: tuple[str, ...]


def check_simulator(
    simulator: Simulator, *, examples: int = 20, seed: int = 0, places: Sequence[str] = ()
) -> list[str]:
    """Returns the checks that passed, or raises CheckFailed.

    It is tried in small generated houses, or else in the `places` of those names.
    """
    world = World(simulator, type(simulator).__name__)
    if world.ability("open_place") and not places:
        raise InputError(f"{world.name} has places of its own. Name some to check, with --house.")
    subject, hunt = _Subject(world), Hunt(examples, seed, [])
    named = [_OwnPlace(world.open_place(name)) for name in places]
    actions = st.lists(st.sampled_from(list(simulator.actions)), min_size=1, max_size=12).map(tuple)
    walks = st.builds(
        _Walk, st.sampled_from(named) if named else sketches(), st.integers(0, 50), actions
    )
    for name, test in [
        ("its states and observations have the right types", subject.is_typed),
        ("it gives no privileged input unasked", subject.is_discreet),
        ("it is deterministic", subject.repeats),
        ("a step leaves the state before it as it was", subject.is_immutable),
        ("it keeps no state between episodes", subject.forgets),
        ("episodes in a batch are independent", subject.separates),
    ]:
        hunt.run(name, walks, partial(_tried, subject, test), _smaller)
    return hunt.passed


def _tried(subject: _Subject, test: Callable[[_Walk], str | None], walk: _Walk) -> Flaw | None:
    start = "its spawn"
    try:
        spawn = subject.spawn(walk)
        start = str(tuple(spawn) if isinstance(spawn, tuple) else spawn)
        message = test(walk)
    except FAULTS as error:
        message = f"it raised {describe(error)}"
    how = f"From {start}, the actions are: {', '.join(walk.actions)}."
    return Flaw(f"{message}. {how}", None, walk.sketch.yaml) if message else None


def _smaller(walk: _Walk) -> Iterator[_Walk]:
    return (walk._replace(sketch=each) for each in walk.sketch.smaller())


@frozen
class _Subject:
    world: World

    @property
    def simulator(self) -> Simulator:
        return self.world.simulator

    @property
    def sensors(self) -> Sensors:
        return Sensors(frozenset(self.simulator.sensors), _WIDTH, _HEIGHT)

    def spawn(self, walk: _Walk) -> Any:
        return self.world.spawn(walk.sketch.house, Random(walk.spawn))

    def states(self, walks: Sequence[_Walk]) -> Iterator[Sequence[Any]]:
        """Those of all the walks at each moment."""
        states = self.simulator.reset(
            [walk.sketch.house for walk in walks], [*map(self.spawn, walks)]
        )
        yield states
        for actions in zip(*(walk.actions for walk in walks), strict=True):
            yield (states := self.simulator.step(states, actions))

    def look(self, states: Sequence[Any], at: int = 0) -> Any:
        return deepcopy(
            (states[at].to_json(), dict(self.simulator.observe(states, self.sensors)[at]))
        )

    def log(self, walks: Sequence[_Walk], at: int = 0) -> list[Any]:
        return [self.look(states, at) for states in self.states(walks)]

    def is_typed(self, walk: _Walk) -> str | None:
        for states in self.states([walk, walk]):
            seen = self.simulator.observe(states, self.sensors)
            if (len(states), len(seen)) != (2, 2):
                return f"a batch of 2 gave {len(states)} states and {len(seen)} observations"
            json.dumps(states[0].to_json(), allow_nan=False)
            hash(states[0])
            if lacking := self.sensors.names - seen[0].keys():
                return f"an observation lacks {', '.join(sorted(lacking))}"
            for name in self.sensors.names & _PICTURES.keys():
                picture, (channels, dtype) = np.asarray(seen[0][name]), _PICTURES[name]
                if (picture.shape, picture.dtype) != (shape := (_HEIGHT, _WIDTH, *channels), dtype):
                    return (
                        f"{name} is {picture.shape} {picture.dtype}, not {shape} {dtype.__name__}"
                    )
                if not (np.isfinite(picture).all() and picture.min() >= 0):
                    return f"{name} holds a value that is negative, or not finite"
        return None

    def is_discreet(self, walk: _Walk) -> str | None:
        for name in self.sensors.names.intersection(_GROUND_TRUTH):
            if name not in self.simulator.privileged_sensors:
                return f"{name} is ground truth, and is not among its privileged_sensors"
        states = next(self.states([walk]))
        for name in sorted(self.sensors.names):
            [seen] = self.simulator.observe(states, evolve(self.sensors, names=frozenset({name})))
            if unasked := seen.keys() - {name}:
                return f"asked for {name}, it also gave {', '.join(sorted(unasked))}"
        return None

    def repeats(self, walk: _Walk) -> str | None:
        return _difference(self.log([walk]), self.log([walk]), "on a second walk")

    def is_immutable(self, walk: _Walk) -> str | None:
        kept = [(states, self.look(states)) for states in self.states([walk])]
        later = [self.look(states) for states, _ in kept]
        return _difference([each for _, each in kept], later, "when it is looked at again later")

    def forgets(self, walk: _Walk) -> str | None:
        turns = zip(self.states([walk]), self.states([_other(walk)]), strict=True)
        between = [self.look(own) for own, _ in turns]
        return _difference(self.log([walk]), between, "when another episode is stepped in between")

    def separates(self, walk: _Walk) -> str | None:
        beside = self.log([_other(walk), walk, _other(walk)], 1)
        return _difference(self.log([walk]), beside, "in a batch with other episodes")


def _other(walk: _Walk) -> _Walk:
    if isinstance(walk.sketch, _OwnPlace):
        return _Walk(walk.sketch, walk.spawn + 1, walk.actions[::-1])
    pieces = tuple(
        evolve(piece, spot=7 - piece.spot, color="black") for piece in walk.sketch.pieces
    )
    return _Walk(evolve(walk.sketch, pieces=pieces, turn=90), walk.spawn + 1, walk.actions[::-1])


def _difference(first: list[Any], second: list[Any], when: str) -> str | None:
    for step, ((state, seen), (other, also)) in enumerate(zip(first, second, strict=True)):
        names = [name for name in seen if not np.array_equal(seen[name], also[name])]
        if state != other or names:
            return (
                f"after {step} steps, {'its state' if state != other else names[0]} differs {when}"
            )
    return None
