"""A task's goal, and how much of it a layout meets."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from attrs import frozen

from mteqa.dsl.lexicon import matches
from mteqa.worlds.simulators.things import kinds
from mteqa.worlds.simulators.things.layout import Layout, Thing

LIQUID, RECEIVES = "liquid", "receptacle"
"""Conditions that are not one state."""


def has(thing: Thing, condition: str) -> bool:
    if condition == RECEIVES:
        return kinds.receives(thing.name)
    return bool(thing.states & kinds.LIQUIDS) if condition == LIQUID else condition in thing.states


@frozen(eq=False)
class Need:
    """Things of some kinds, in some states."""

    kinds: tuple[str, ...]
    count: int | None
    """None is all of them."""
    shared: bool
    """Whether one will do, however often the task is asked for."""
    conditions: Mapping[str, bool]
    failures: Mapping[str, str]
    """By condition; "" is for the kind."""

    def covers(self, name: str) -> bool:
        return any(matches(kind, (name,)) for kind in self.kinds)

    def kin(self, things: Sequence[Thing]) -> list[Thing]:
        return [thing for thing in things if self.covers(thing.name)]

    def unmet(self, thing: Thing) -> list[str]:
        return [name for name, wanted in self.conditions.items() if has(thing, name) != wanted]


@frozen(eq=False)
class Nested:
    goal: Goal
    count: int


@frozen(eq=False)
class Relation:
    """Heads rest on or in a tail, at any depth."""

    heads: Mapping[str, int | None]
    tail: str
    together: bool
    """Whether they are all on the same one."""
    failure: str


@frozen(eq=False)
class Goal:
    name: str
    text: str
    anchor: str | None
    """The component that stands for the whole, in a relation of a larger task."""
    components: Mapping[str, Need | Nested]
    relations: tuple[Relation, ...]

    def needs(self) -> Iterator[Need]:
        for each in self.components.values():
            if each.count != 0:
                yield from each.goal.needs() if isinstance(each, Nested) else [each]


class Progress(NamedTuple):
    met: int
    total: int
    failures: list[str]
    anchors: list[Thing]

    @property
    def success(self) -> bool:
        return self.met == self.total


def progress(goal: Goal, layout: Layout, things: Sequence[Thing], times: int = 1) -> Progress:
    """Conditions are counted as in TEACh: each one of each thing that is needed, its kind too, and
    one for each head of a relation. Only things that meet their own conditions count in one."""
    parts = {
        key: _of_need(each, things, times)
        if isinstance(each, Need)
        else progress(each.goal, layout, things, times * each.count)
        for key, each in goal.components.items()
        if each.count != 0
    }
    anchors, results = parts[goal.anchor].anchors if goal.anchor in parts else [], [*parts.values()]
    for relation in goal.relations:
        results.append(_of_relation(goal, relation, parts, layout, things, times))
        if relation.together and relation.tail == goal.anchor:
            anchors = [anchor for anchor in anchors if anchor in results[-1].anchors]
    failures = [text for result in results for text in result.failures]
    met, total = (sum(getattr(result, name) for result in results) for name in ("met", "total"))
    return Progress(met, total, list(dict.fromkeys(failures)), anchors)


def _of_need(need: Need, things: Sequence[Thing], times: int) -> Progress:
    kin, size = sorted(need.kin(things), key=lambda e: len(need.unmet(e))), len(need.conditions) + 1
    wanted = len(kin) if need.count is None else 1 if need.shared else need.count * times
    unmet = [name for each in kin[:wanted] for name in need.unmet(each)]
    failures = [need.failures[name] for name in [""] * (len(kin) < wanted) + unmet]
    good = [each for each in kin if not need.unmet(each)]
    return Progress(size * len(kin[:wanted]) - len(unmet), size * wanted, failures, good)


def _of_relation(
    goal: Goal,
    relation: Relation,
    parts: Mapping[str, Progress],
    layout: Layout,
    things: Sequence[Thing],
    times: int,
) -> Progress:
    tails = parts[relation.tail].anchors if relation.tail in parts else []
    apart = relation.together and not getattr(goal.components[relation.tail], "shared", False)
    wanted = dict[str, int]()
    for key, count in ((k, v) for k, v in relation.heads.items() if k in parts):
        own = goal.components[key]
        everyone = own.kin(things) if isinstance(own, Need) else parts[key].anchors
        wanted[key] = len(everyone) if count is None else count * (1 if apart else times)

    def borne(bases: Sequence[Thing]) -> int:
        return sum(
            min(
                most,
                sum(any(layout.bears(b, anchor) for b in bases) for anchor in parts[key].anchors),
            )
            for key, most in wanted.items()
        )

    each, groups = sum(wanted.values()), times if apart else 1
    counts = [borne([tail]) for tail in tails] if relation.together else [borne(tails)]
    met = sum(sorted(counts, reverse=True)[:groups])
    full = [tail for tail, count in zip(tails, counts, strict=False) if count == each]
    return Progress(met, each * groups, [relation.failure] * (met < each * groups), full)
