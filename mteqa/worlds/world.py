"""A simulator together with its name, and with defaults for each ability that it may leave out."""

from __future__ import annotations

import json
from collections.abc import Callable
from functools import cached_property, lru_cache, partial
from random import Random
from typing import Any

from attrs import evolve, field, frozen

from mteqa.errors import FAULTS, HouseError, InputError, MteqaError, describe
from mteqa.worlds.body import Body, Pose
from mteqa.worlds.house.annotations import House
from mteqa.worlds.recordings.recording import Recording, folder_of
from mteqa.worlds.simulator import Planner, Simulator
from mteqa.worlds.sources import Lookup, fingerprint, house_to_json
from mteqa.worlds.sources.stored import read_stored
from mteqa.worlds.sources.validation import validate


def house_in(place: object) -> House | None:
    """The house that a place is or has, if any. Its annotations are the ground truth."""
    house = getattr(place, "house", place)
    return house if isinstance(house, House) else None


@frozen(eq=False)
class World:
    """What a task is handed: it opens places by name, draws spawns, and plans where it can.

    house = world.open_place("seed:7")
    spawn = world.spawn(house, random.Random(0))
    """

    simulator: Simulator
    name: str
    """As --simulator takes it."""
    lookup: Lookup = field(factory=Lookup)
    digest: str = ""
    """Of the user's files that the simulator came from."""
    remake: Callable[[], World] | None = field(default=None, repr=False)
    """Opens it anew in another process, since a simulator may hold what cannot be sent there."""

    def __reduce__(self) -> tuple[Any, ...]:
        if self.remake is not None:
            return self.remake, ()
        return World, (self.simulator, self.name, self.lookup, self.digest)

    @property
    def live(self) -> bool:
        """Whether it is a user's object, which cannot be found again by its name."""
        return self.remake is None and not type(self.simulator).__module__.startswith("mteqa.")

    def wrapped(self, wrap: Callable[[Any], Simulator]) -> World:
        """The same world with a simulator that is built on this one's, as for moving things."""
        remake = self.remake and partial(_rewrapped, self.remake, wrap)
        return evolve(self, simulator=wrap(self.simulator), remake=remake)

    def ability(self, name: str) -> Any:
        """One of the simulator's optional methods or attributes, or None if it lacks that."""
        return getattr(self.simulator, name, None)

    @property
    def body(self) -> Body:
        body = self.ability("body")
        return body if isinstance(body, Body) else Body()

    def open_place(self, name: str) -> Any:
        """The place of a name. The last few are kept, since episodes come place by place."""
        try:
            return self._open_place(name)
        except FAULTS as error:
            if isinstance(error, MteqaError) or self.ability("open_place") is None:
                raise
            raise HouseError(f'{self.name} cannot open "{name}": {describe(error)}') from error

    @cached_property
    def _open_place(self) -> Callable[[str], Any]:
        return lru_cache(2)(self.ability("open_place") or self._look_up)

    def _look_up(self, name: str) -> Any:
        if folder_of(name) is not None and self.ability("tour") is None:
            raise InputError(f"{self.name} cannot play {name}. Leave out --simulator.")
        return self.lookup.place(name)

    def can_judge(self, place: object) -> bool:
        """Whether a walk in a place can be held against annotations and shortest routes."""
        return isinstance(place, House) and self.ability("planner") is not None

    def planner(self, place: Any) -> Planner:
        if self.ability("planner") is None:
            raise InputError(f"This needs a planner, and the simulator {self.name} has none.")
        planner: Planner = self.ability("planner")(place)
        return planner

    def spawner(self, house: House) -> Planner:
        """A planner to draw spawns with: the built-in simulator's, if this one has none."""
        return self.planner(house) if self.ability("planner") else self._stand_in.planner(house)

    @cached_property
    def _stand_in(self) -> Any:
        from mteqa.worlds.simulators.builtin import BuiltinSimulator

        return BuiltinSimulator(self.body)

    def spawn(self, place: Any, rng: Random) -> Any:
        """A start anywhere in a place."""
        if isinstance(place, Recording):
            return Pose(0, 0)
        if draw := self.ability("spawn"):
            return draw(place, rng)
        if not (isinstance(place, House) or self.ability("planner")):
            raise InputError(f"{self.name} needs a method spawn(place, rng), to start anywhere.")
        return self.spawner(place).spawn(rng)

    def place_hash(self, place: Any) -> str | None:
        if isinstance(place, Recording):
            return place.digest
        house = house_in(place)
        return None if house is None else fingerprint(house)

    def place_to_json(self, place: Any) -> Any:
        """None for a place that is stored only by its name."""
        if store := self.ability("place_to_json"):
            return store(place)
        house = house_in(place)
        return house and json.loads(house_to_json(house))

    def place_from_json(self, stored: Any, name: str) -> Any:
        if restore := self.ability("place_from_json"):
            return restore(stored)
        return self.lookup.house(validate(read_stored(stored, name)))

    def spawn_to_json(self, spawn: Any) -> Any:
        if store := self.ability("spawn_to_json"):
            return store(spawn)
        return spawn._asdict() if hasattr(spawn, "_asdict") else spawn

    def spawn_from_json(self, stored: Any, place: Any) -> Any:
        if restore := self.ability("spawn_from_json"):
            return restore(stored)
        if house_in(place) is None and not isinstance(place, Recording):
            return tuple(stored) if isinstance(stored, list) else stored
        return Pose(**stored) if isinstance(stored, dict) else Pose(*stored)


def _rewrapped(remake: Callable[[], World], wrap: Callable[[Any], Simulator]) -> World:
    return remake().wrapped(wrap)
