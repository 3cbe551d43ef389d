"""Where every object is, and the state that it is in."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise

from attrs import evolve, frozen

from mteqa.worlds.house.annotations import House, Item
from mteqa.worlds.house.catalog import likeness
from mteqa.worlds.simulators.things.kinds import HELD, OPEN, SLICED, piece_of


@frozen(cache_hash=True)
class Thing:
    item: Item
    home: int
    """The room that it started in."""
    states: frozenset[str] = frozenset()
    handled: int = 0
    """The number of the last interaction with it."""

    @property
    def id(self) -> int:
        return self.item.id

    @property
    def kind(self) -> str:
        return likeness(self.item.category)

    @property
    def name(self) -> str:
        return piece_of(self.kind) if SLICED in self.states else self.item.category

    def but(self, gained: Iterable[str] = (), lost: Iterable[str] = ()) -> Thing:
        return evolve(self, states=self.states.difference(lost).union(gained))


@frozen(eq=False, slots=False)
class Layout:
    things: tuple[Thing, ...]
    """By id."""
    deeds: int = 0
    """How many interactions have led to it."""

    @classmethod
    def of(cls, house: House) -> Layout:
        return cls(tuple(Thing(item, item.room) for item in house.objects))

    @cached_property
    def held(self) -> Thing | None:
        return next((thing for thing in self.things if HELD in thing.states), None)

    def having(self, *changed: Thing) -> Layout:
        """One whose id is the next is added."""
        things = list(self.things)
        for each in changed:
            things[each.id : each.id + 1] = [each]
        return evolve(self, things=tuple(things))

    def under(self, thing: Thing) -> Iterator[Thing]:
        """What it rests on or in, what that does, and so on."""
        while thing.item.parent is not None:
            yield (thing := self.things[thing.item.parent])

    def on(self, thing: Thing) -> list[Thing]:
        return [each for each in self.things if each.item.parent == thing.id]

    def within(self, thing: Thing) -> list[Thing]:
        """All that it bears, at any depth."""
        return [each for child in self.on(thing) for each in (child, *self.within(child))]

    def bears(self, base: Thing, thing: Thing) -> bool:
        return any(each.id == base.id for each in self.under(thing))

    def shutting(self, thing: Thing) -> Thing | None:
        """The outermost closed thing that it is in."""
        chain = [thing, *self.under(thing)]
        pairs = pairwise(chain)
        shut = [base for own, base in pairs if own.item.enclosed and OPEN not in base.states]
        return shut[-1] if shut else None

    def carried(self, thing: Thing) -> bool:
        return any(HELD in each.states for each in (thing, *self.under(thing)))
