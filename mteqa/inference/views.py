"""Running any function of a house in every world, without listing the worlds.

The function is given a view: a house whose objects settle their existence, category and colour only
when those are read. It is run again for each other way in which its reads could have come out. What
it never reads cannot matter, so one run stands for many worlds. This is how a user's op needs
nothing but its reference meaning.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Sequence
from operator import attrgetter
from typing import Any

from attrs import evolve, fields_dict

from mteqa.errors import ReferentError
from mteqa.executor.semantics.reference import Situation
from mteqa.inference.diagrams import (
    REFERENCE_STEPS,
    REFUSED,
    Branch,
    Diagram,
    Diagrams,
    Intractable,
)
from mteqa.inference.variables import MISSING, Variables
from mteqa.worlds.house.annotations import Item

Roles = Sequence[Hashable]
"""For each value of a variable, what a read finds. Values with the same role are not told apart."""


class _Id(int):
    """An object's number among all the candidates. Indexing by it reads no other's existence."""


class _ViewedItem(Item):
    """An object of a view. Its box is that of the candidate, and the rest is settled when read."""

    __slots__ = ("candidate", "view")
    candidate: Item
    view: View
    __eq__, __ne__, __hash__ = object.__eq__, object.__ne__, object.__hash__
    __setattr__ = object.__setattr__

    def __new__(cls, **fields: Any) -> Any:
        """A changed copy, as `attrs.evolve` makes, is a plain object."""
        return Item(**fields)

    @property
    def id(self) -> int:
        return _Id(self.candidate.id)

    @property
    def category(self) -> str:
        return self.view.category_of(self.candidate)

    @property
    def color(self) -> str:
        return self.view.color_of(self.candidate)

    @property
    def has_color(self) -> bool:
        return self.candidate.has_color or bool(self.view.variables.chances.colors)

    @property
    def parent(self) -> int | None:
        parent = self.candidate.parent
        return _Id(parent) if parent is not None and self.view.exists(parent) else None

    @property
    def enclosed(self) -> bool:
        is_held = self.candidate.parent is not None
        return self.candidate.enclosed and (not is_held or self.parent is not None)


for _name in (*fields_dict(Item), "footprint", "volume", "bottom", "top", "rooms"):
    if _name not in vars(_ViewedItem):
        setattr(_ViewedItem, _name, property(attrgetter(f"candidate.{_name}")))


class _ViewedObjects(Sequence[Item]):
    """Stands in for `House.objects`."""

    def __init__(self, view: View, scope: Sequence[Item]) -> None:
        self._view, self._scope = view, scope

    def __iter__(self) -> Iterator[Item]:
        view = self._view
        return (view.seen(item) for item in self._scope if view.exists(item.id))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, _Id):
            return self._view.seen(self._view.variables.house.objects[index])
        return tuple(self)[index]


class View:
    """One run. It takes the first way at each read, except where `choices` says otherwise."""

    def __init__(self, variables: Variables, category_roles: Roles, choices: list[int]) -> None:
        self.variables, self._category_roles = variables, category_roles
        self.choices = choices
        self.ways: list[int] = []
        """How many ways there were at each choice."""
        self.allowed: dict[int, list[int]] = {}
        """The values that each variable that was read may still have."""
        self._impossible: dict[int, list[int]] = {}
        self._items: dict[int, Item] = {}
        self.is_over = False

    def seen(self, value: Any) -> Any:
        """A value, with each candidate in it replaced by this view's object."""
        if type(value) is tuple:
            return tuple(map(self.seen, value))
        objects = self.variables.house.objects
        if type(value) is not Item or value.id >= len(objects) or objects[value.id] is not value:
            return value
        if value.id not in self._items:
            item = self._items[value.id] = object.__new__(_ViewedItem)
            item.candidate, item.view = value, self
        return self._items[value.id]

    def exists(self, index: int) -> bool:
        roles = [value != MISSING for value in range(len(self._category_roles))]
        return self._identity(index, roles) != MISSING

    def category_of(self, item: Item) -> str:
        # An operand may be missing only in worlds where its result is never used.
        identity = self._identity(item.id, self._category_roles)
        return item.category if identity == MISSING else self.variables.categories[identity - 1]

    def color_of(self, item: Item) -> str:
        variables = self.variables
        if not (colors := variables.chances.colors):
            return item.color
        variable, possible = variables.color_variables[item.id], variables.color_possible[item.id]
        return colors[self._read(int(variable), possible, colors)]

    def condition(self) -> dict[int, frozenset[int]]:
        """The worlds that this run stands for. Impossible values go with the first possible one."""
        return {
            variable: frozenset(values + self._impossible.get(variable, []))
            for variable, values in self.allowed.items()
        }

    def _identity(self, index: int, roles: Roles) -> int:
        variable = int(self.variables.identity_variables[index])
        return self._read(variable, self.variables.identity_possible[index], roles)

    def _read(self, variable: int, possible: Any, roles: Roles) -> int:
        if self.is_over:
            raise Intractable("an op keeps objects inside a value of its own type")
        if variable not in self.allowed:
            flags = possible.tolist()
            self.allowed[variable] = [value for value, flag in enumerate(flags) if flag]
            self._impossible[variable] = [value for value, flag in enumerate(flags) if not flag]
        groups: dict[Hashable, list[int]] = {}
        for value in self.allowed[variable]:
            groups.setdefault(roles[value], []).append(value)
        if len(groups) > 1:
            if len(self.ways) == len(self.choices):
                self.choices.append(0)
            choice = self.choices[len(self.ways)]
            self.ways.append(len(groups))
            self.allowed[variable] = list(groups.values())[choice]
            if choice:
                self._impossible[variable] = []
        return self.allowed[variable][0]


def _unseen(value: Any) -> Any:
    """A result, with each object of a view replaced by its candidate."""
    if type(value) is tuple:
        return tuple(map(_unseen, value))
    if type(value) is _Id:
        raise Intractable("an op gives an object's number, which depends on all the others")
    return value.candidate if type(value) is _ViewedItem else value


class Explorer:
    def __init__(self, diagrams: Diagrams, variables: Variables, situation: Situation) -> None:
        self._diagrams, self._variables, self._situation = diagrams, variables, situation
        self._every_category = variables.identities_by(lambda category: category)

    def explore(
        self,
        function: Callable[..., Any],
        operands: Sequence[Any],
        *,
        category_roles: Roles | None = None,
        scope: Sequence[Item] | None = None,
    ) -> Diagram:
        """The diagram of `function(situation, *operands)`, whose refusal is a value too.

        A caller who knows the function may save runs: by the `category_roles` that are all it asks
        of a category, and by the `scope` of the objects that can matter when it goes through them.
        """
        house, branches, choices = self._variables.house, list[Branch](), list[int]()
        while True:
            self._diagrams.spend(REFERENCE_STEPS)
            view = View(self._variables, category_roles or self._every_category, choices)
            objects: Any = _ViewedObjects(view, house.objects if scope is None else scope)
            situation = evolve(self._situation, house=evolve(house, objects=objects))
            try:
                value = _unseen(function(situation, *map(view.seen, operands)))
            except ReferentError:
                value = REFUSED
            view.is_over = True
            self._diagrams.spend(REFERENCE_STEPS * len(view.ways) // 4)
            branches.append((view.condition(), self._diagrams.constant(value)))
            while choices and choices[-1] == view.ways[len(choices) - 1] - 1:
                choices.pop()
            if not choices:
                return self._diagrams.from_branches(branches)
            choices[-1] += 1
