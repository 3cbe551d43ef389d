"""A goal in one room of a house, and the ways to things there."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from attrs import field, frozen

from mteqa.tasks.chores.goals import Goal, Progress, progress
from mteqa.worlds.body import Pose
from mteqa.worlds.house.annotations import House, Item, Room
from mteqa.worlds.navigation.planner import GridPlanner
from mteqa.worlds.simulator import Route
from mteqa.worlds.simulators.things.layout import Layout, Thing
from mteqa.worlds.simulators.things.reach import REACH, gaps_to, reaches, reaching


@frozen(eq=False, slots=False)
class Chore:
    goal: Goal
    house: House = field(repr=False)
    room: Room
    """As in TEACh, a task is about the things that start in one room."""
    planner: GridPlanner = field(repr=False)

    @cached_property
    def _reachable(self) -> dict[Item, bool]:
        return {}

    def things(self, layout: Layout) -> list[Thing]:
        return [thing for thing in layout.things if thing.home == self.room.id]

    def usable(self, layout: Layout) -> list[Thing]:
        return [
            thing
            for thing in self.things(layout)
            if layout.carried(thing) or self.can_reach(thing.item)
        ]

    def progress(self, layout: Layout) -> Progress:
        return progress(self.goal, layout, self.things(layout))

    def can_reach(self, item: Item) -> bool:
        """With a margin, since steps end only near the places that are listed."""
        if item not in self._reachable:
            near = gaps_to(item, self.planner.places_in(item.room)) < REACH - 0.15
            self._reachable[item] = int(near.sum()) >= 5
        return self._reachable[item]

    def route(self, start: Pose, item: Item) -> Route | None:
        """The fewest actions to have it within reach."""
        if reaches(self.house, start, item):
            return Route((), (start,))
        places = self.planner.places_in(item.room)
        places = places[gaps_to(item, places) <= REACH]
        routes = self.planner.routes(start, places, np.asarray(reaching(item, places)))
        return next((route for route in routes if reaches(self.house, route.poses[-1], item)), None)
