"""The next interaction towards a goal, from any state at all."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator
from typing import NamedTuple

from mteqa.tasks.chores.chore import Chore
from mteqa.tasks.chores.goals import LIQUID
from mteqa.tasks.chores.roles import Role, cast
from mteqa.worlds.house.annotations import Point
from mteqa.worlds.house.catalog import holds
from mteqa.worlds.simulators.things import kinds
from mteqa.worlds.simulators.things.kinds import (
    BOILED,
    CLOSE,
    COFFEE,
    COOKED,
    DIRTY,
    HELD,
    ON,
    OPEN,
    PICK_UP,
    PLACE,
    POUR,
    SLICE,
    SLICED,
    TOGGLE_OFF,
    TOGGLE_ON,
    WATER,
)
from mteqa.worlds.simulators.things.layout import Layout, Thing
from mteqa.worlds.simulators.things.rules import Refused, interact

CARRIERS = ("cup", "mug", "bowl", "pot")
_ORDER = (SLICED, DIRTY, COFFEE, WATER, LIQUID, BOILED, COOKED, OPEN, ON, HELD)
_LONGEST = 200


class Subgoal(NamedTuple):
    verb: str
    thing: Thing

    def __str__(self) -> str:
        return f"{self.verb} {self.thing.name}"


class Lacking(Exception):
    """The room has none of some kinds of thing."""

    def __init__(self, *wanted: str) -> None:
        super().__init__(f"there is no {' or '.join(wanted)} within reach")
        self.kinds = wanted


class Expert:
    """For one layout, and a body at `near`. Each method gives the first step of its errand."""

    def __init__(self, chore: Chore, layout: Layout, near: Point) -> None:
        self._chore, self._layout, self._near = chore, layout, near
        self._things = chore.usable(layout)

    def subgoal(self) -> Subgoal | None:
        """None once the goal is met."""
        layout = self._layout
        if self._chore.progress(layout).success:
            return None
        roles = cast(self._chore.goal, layout, self._things, self._near)
        for role in (role for role in roles if role.thing is None):
            raise Lacking(*(kinds.WHOLES.get(kind, kind) for kind in role.need.kinds))
        played = [(role, role.thing) for role in roles if role.thing]
        if uncut := [thing for role, thing in played if not role.need.covers(thing.name)]:
            return self._achieve(min(uncut, key=self._away), SLICED, True)
        bases = {role.base for role in roles}
        played.sort(key=lambda e: (e[0] not in bases, -e[1].handled, self._away(e[1])))
        # A dish is made ready before anything goes on it, and is served after.
        steps = (self._work(role, thing, role not in bases) for role, thing in played)
        serving = (self._work(role, thing, True) for role, thing in played)
        return next(filter(None, steps), None) or next(filter(None, serving), None)

    def _work(self, role: Role, thing: Thing, moving: bool) -> Subgoal | None:
        if unmet := [each for each in _ORDER if each in role.need.unmet(thing)]:
            return self._achieve(thing, unmet[0], role.need.conditions[unmet[0]])
        if moving and role.base and role.base.thing and not role.rests(thing, self._layout):
            return self._bring(thing, role.base.thing)
        return None

    def _achieve(self, thing: Thing, condition: str, wanted: bool) -> Subgoal:
        if condition in (OPEN, ON):
            verbs = (CLOSE, OPEN) if condition == OPEN else (TOGGLE_OFF, TOGGLE_ON)
            if self._layout.carried(thing):
                return self._free_hand()
            shut = wanted and thing.kind == "microwave" and condition == ON and OPEN in thing.states
            return self._do(CLOSE if shut else verbs[wanted], thing)
        if condition == HELD:
            return (wanted and self._hold(thing)) or self._free_hand()
        if condition in (COFFEE, WATER, LIQUID) and not wanted:
            return self._hold(thing) or self._do(POUR, self._tool(["sink"]))
        if (condition == DIRTY) == wanted:
            raise Refused(f"nothing makes a {thing.name} {'' if wanted else 'not '}{condition}")
        if condition == SLICED:
            if self._layout.carried(thing):
                return self._free_hand()
            knife = None if thing.kind == "egg" else self._tool(kinds.KNIVES)
            return (knife and self._hold(knife)) or self._do(SLICE, thing)
        if condition == COFFEE:
            if WATER in thing.states:
                return self._achieve(thing, WATER, False)
            return self._run(self._tool(["coffee machine"], thing), thing)
        if condition in (BOILED, COOKED):
            if thing.kind not in kinds.PIECES and thing.name not in kinds.WHOLES:
                raise Refused(f"only food is cooked, and a {thing.name} is none")
            return self._cook(thing, condition == BOILED)
        if not kinds.lifts(thing.kind):
            return self._water(thing)
        sink = self._tool(["sink"], thing)
        faucets = [each for each in self._layout.on(sink) if each.kind == "faucet"]
        if not faucets:
            raise Lacking("faucet")
        return self._bring(thing, sink) or self._do(TOGGLE_ON, faucets[0])

    def _water(self, plant: Thing) -> Subgoal:
        vessel = self._tool(CARRIERS, state=WATER)
        if WATER not in vessel.states:
            return self._achieve(vessel, WATER, True)
        return self._hold(vessel) or self._do(POUR, plant)

    def _cook(self, food: Thing, boil: bool) -> Subgoal:
        if food.name == "bread slice" and not boil:
            return self._run(self._tool(["toaster"], food), food)
        pan = self._tool(["pot"] if boil else ["pan"], food, WATER)
        if boil and WATER not in pan.states:
            return self._achieve(pan, WATER, True)
        stove = self._tool(["stove"], pan)
        return self._bring(pan, stove) or self._bring(food, pan) or self._do(TOGGLE_ON, stove)

    def _run(self, machine: Thing, thing: Thing) -> Subgoal:
        others = [each for each in self._layout.on(machine) if each.id != thing.id]
        if len(others) >= kinds.ONLY[machine.kind][1]:
            return self._hold(others[0]) or self._free_hand()
        return self._bring(thing, machine) or self._do(TOGGLE_ON, machine)

    def _bring(self, thing: Thing, base: Thing) -> Subgoal | None:
        if self._layout.bears(base, thing):
            return None
        if self._layout.carried(base):
            return self._free_hand()
        closed = base.kind in kinds.SHUT_IN and OPEN not in base.states
        return self._hold(thing) or self._do(OPEN if closed else PLACE, base)

    def _hold(self, thing: Thing) -> Subgoal | None:
        if HELD in thing.states:
            return None
        return self._free_hand() if self._layout.held else self._do(PICK_UP, thing)

    def _free_hand(self) -> Subgoal:
        flat = [
            thing for thing in self._things if holds(thing.name) and not kinds.lifts(thing.kind)
        ]
        tops = {thing.kind for thing in flat} - kinds.SHUT_IN - {"sink", "stove"}
        return self._do(PLACE, self._tool(tops & {"counter"} or tops or {"side table"}))

    def _do(self, verb: str, thing: Thing) -> Subgoal:
        shut = self._layout.shutting(thing)
        return Subgoal(OPEN, shut) if shut else Subgoal(verb, thing)

    def _tool(self, of: Collection[str], under: Thing | None = None, state: str = "") -> Thing:
        """Best is one that is in use: under that thing, held, or in that state."""

        def merit(each: Thing) -> tuple[float, ...]:
            used = under is not None and self._layout.bears(each, under)
            recent = each.handled * kinds.lifts(each.kind)
            return used, state in each.states, HELD in each.states, recent, -self._away(each)

        if not (own := [thing for thing in self._things if thing.kind in of]):
            raise Lacking(*sorted(of, key=lambda each: (each not in ("knife", "cup"), each)))
        return max(own, key=merit)

    def _away(self, thing: Thing) -> float:
        hidden = self._layout.shutting(thing) is not None
        return math.dist(self._near, thing.item.center[::2]) + 10 * hidden


def subgoals(chore: Chore, layout: Layout, near: Point) -> Iterator[Subgoal]:
    """All that remain, for a body that needs no steps. Raises Lacking or Refused."""
    for _ in range(_LONGEST):
        if (step := Expert(chore, layout, near).subgoal()) is None:
            return
        yield step
        near = (near[0] + step.thing.item.center[0]) / 2, (near[1] + step.thing.item.center[2]) / 2
        layout = interact(layout, *step, near)
    raise Refused("its parts undo each other")
