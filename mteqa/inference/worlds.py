"""What a rule works with: all the worlds of a belief at once."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from mteqa.dsl.types import OBJECT
from mteqa.errors import ReferentError
from mteqa.executor.semantics.base_language import LANGUAGE
from mteqa.executor.semantics.reference import Situation
from mteqa.inference.diagrams import REFUSED, Diagram, Diagrams, Marker
from mteqa.inference.kernels import Ints
from mteqa.inference.variables import Bools, Variables
from mteqa.inference.views import Explorer
from mteqa.worlds.house.annotations import Item, Room

Thing = Item | Room
BOX_ATTRIBUTES = frozenset({"size", "position", "height", "width", "front_to_back", "longest_side"})
"""The built-in attributes that depend on an object's box, and on nothing else."""


class Members(NamedTuple):
    """An uncertain set, as whether each thing is in it. That is far smaller than its subsets."""

    things: tuple[Thing, ...]
    flags: Ints
    """For each thing, the diagram of whether it is a member."""
    status: Diagram
    """True where there is a set, and otherwise None or a refusal."""


Uncertain = Diagram | Members


def or_refused(function: Callable[..., Any]) -> Callable[..., Any]:
    """The same function, but it returns a refusal instead of raising one."""

    def attempt(*operands: Any) -> Any:
        try:
            return function(*operands)
        except ReferentError:
            return REFUSED

    return attempt


class Worlds:
    def __init__(self, variables: Variables, situation: Situation, budget: int) -> None:
        self.variables, self.situation, self.house = variables, situation, situation.house
        self.diagrams = Diagrams(variables.arities, budget)
        self.explore = Explorer(self.diagrams, variables, situation).explore
        self._sole_members: dict[Diagram, Members] = {}
        self._ids = {id(item): item.id for item in self.house.objects}

    def members(self, things: Sequence[Thing], flags: Ints, status: Diagram) -> Members:
        """Leaves out the things that are never members."""
        kept = np.flatnonzero(flags != self.diagrams.no)
        return Members(tuple(things[index] for index in kept.tolist()), flags[kept], status)

    def flags_in(self, members: Members, things: Sequence[Thing]) -> Ints:
        """For each of some things, whether it is in a set."""
        flags = dict(zip(map(id, members.things), members.flags.tolist(), strict=True))
        return np.array([flags.get(id(thing), self.diagrams.no) for thing in things], np.int32)

    def is_candidate(self, thing: Thing) -> bool:
        """Whether the belief is about it. A room, a door or a window is certain."""
        return id(thing) in self._ids

    def by_category(
        self, things: Sequence[Thing], function: Callable[[str], Any], if_missing: Any
    ) -> Ints:
        """For each object, the diagram of a function of its category."""
        variables = self.variables
        terminals = self.diagrams.constants([if_missing, *map(function, variables.categories)])
        diagrams, places, ids = self._split(things, lambda thing: function(thing.category))
        possible = variables.identity_possible[ids]
        diagrams[places] = self._tests(variables.identity_variables[ids], possible, terminals)
        return diagrams

    def attribute(self, things: Sequence[Thing], name: str) -> Ints:
        """For each thing, the diagram of an attribute."""
        known, variables = self.situation.language.attributes.get((OBJECT, name)), self.variables
        read = or_refused(lambda thing: self.situation.read(thing, name))
        are_objects = all(isinstance(thing, Item) for thing in things)
        if are_objects and known is LANGUAGE.attributes.get((OBJECT, name)):
            if name == "category":
                return self.by_category(things, lambda category: category, REFUSED)
            if name == "color" and variables.chances.colors:
                terminals = self.diagrams.constants(variables.chances.colors)
                diagrams, places, ids = self._split(things, read)
                possible = variables.color_possible[ids]
                diagrams[places] = self._tests(variables.color_variables[ids], possible, terminals)
                return diagrams
            if name == "color" or name in BOX_ATTRIBUTES:
                return self.diagrams.constants(map(read, things))
        explored = [self.explore(Situation.read, (thing, name)) for thing in things]
        return np.array(explored, np.int32)

    def as_members(self, value: Uncertain) -> Members:
        """A set as it is, or a single object or room as the set of just that one."""
        if isinstance(value, Members):
            return value
        if value not in self._sole_members:
            diagrams = self.diagrams
            terminals = diagrams.terminals_of(value)
            terminals = terminals[(terminals != diagrams.refused) & (terminals != diagrams.none)]
            things = tuple(diagrams.values_of(terminals))
            self._sole_members[value] = Members(
                things, diagrams.equals(value, terminals), diagrams.yes
            )
        return self._sole_members[value]

    def the_only(self, members: Members) -> Diagram:
        """The one member, or a refusal where there is none or there are several."""
        only: Diagram = self.diagrams.pick(members.flags, self.diagrams.constants(members.things))
        # Wherever there is a result, the flags say which it is, and they are much simpler.
        if only >= 0:
            self._sole_members[only] = members
        return only

    def listed(self, members: Members, entries: Ints | None = None) -> Diagram:
        """A set as the diagram of a tuple, with a terminal for every subset. The tuple holds the
        members themselves, or else an entry for each."""
        diagrams = self.diagrams
        entries = diagrams.constants(members.things) if entries is None else entries
        alone = diagrams.where(members.flags, diagrams.apply(lambda entry: (entry,), entries), ())

        def joined(first: tuple[Any, ...], second: tuple[Any, ...]) -> tuple[Any, ...]:
            diagrams.spend(10 * (len(first) + len(second)))
            return first + second

        subset = diagrams.fold(joined, alone, ())
        return int(diagrams.apply(lambda status, own: status and own, members.status, subset))

    def any_of(self, flags: Ints) -> Any:
        return self.diagrams.fold(operator.or_, flags, False)

    def both(self, first: Diagram | Ints, second: Diagram | Ints) -> Any:
        """False where the first is not true, even if the second would be a refusal."""
        return self.diagrams.where(first, second, False)

    def outcomes(self, diagram: Diagram | Ints) -> list[Any]:
        """The values that it has in some world, other than a refusal."""
        values = self.diagrams.values_of(self.diagrams.terminals_of(diagram))
        return [value for value in values if not isinstance(value, Marker)]

    def _split(
        self, things: Sequence[Thing], if_certain: Callable[[Any], Any]
    ) -> tuple[Ints, Bools, Ints]:
        """An array that is filled in for the certain things, a mask of the rest, and their ids."""
        diagrams = np.empty(len(things), np.int32)
        ids = np.array([self._ids.get(id(thing), -1) for thing in things], np.int32)
        for place in np.flatnonzero(ids < 0).tolist():
            diagrams[place] = self.diagrams.constant(if_certain(things[place]))
        return diagrams, ids >= 0, ids[ids >= 0]

    def _tests(self, variables: Ints, possible: Bools, terminals: Ints) -> Ints:
        """An impossible value gives the same as a possible one, so it adds nothing to a diagram."""
        stand_ins = terminals[possible.argmax(axis=1)]
        return self.diagrams.tests(variables, np.where(possible, terminals, stand_ins[:, None]))
