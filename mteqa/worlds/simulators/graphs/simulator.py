"""The simulator of graphs, with the actions of the Matterport3D simulator's discrete views."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

from attrs import field, frozen

from mteqa.errors import InputError, did_you_mean
from mteqa.worlds.body import FORWARD, LEFT, RIGHT
from mteqa.worlds.house.annotations import House
from mteqa.worlds.simulator import Observation, Overview, Sensors
from mteqa.worlds.simulators.graphs.bearings import HEADINGS, VIEWS, angles, view_at
from mteqa.worlds.simulators.graphs.graph import Graph, Neighbour, Viewpoint
from mteqa.worlds.simulators.graphs.scans import Scans
from mteqa.worlds.sources.stored import read_stored
from mteqa.worlds.sources.validation import validate

UP, DOWN = "up", "down"
_FORWARDS = (FORWARD, *(f"{FORWARD} {number}" for number in range(2, 25)))
"""To the viewpoint nearest the middle of the view, to the second nearest, and so on."""


class Stand(NamedTuple):
    viewpoint: str
    view: int


class Entry(NamedTuple):
    """A spawn."""

    viewpoint: str
    view: int
    history: tuple[str, ...] = ()
    """The viewpoints that were visited before, the first first."""


@frozen(eq=False)
class Quest:
    """A graph and where to get to in it. Only privileged modules see one."""

    graph: Graph
    goals: frozenset[str] = frozenset()
    """The goal room."""
    end: str | None = None
    """Of the path that supervises a learner."""

    @property
    def name(self) -> str:
        return self.graph.name

    @property
    def house(self) -> House | None:
        return self.graph.house


@frozen
class GraphState:
    quest: Quest = field(repr=False)
    pose: Stand
    trail: tuple[Viewpoint, ...] = field(repr=False)
    """Every viewpoint so far. The last is this one."""
    collided: bool = False

    def to_json(self) -> dict[str, Any]:
        heading, elevation = angles(self.pose.view)
        found = {"viewpoint": self.pose.viewpoint, "heading": heading, "elevation": elevation}
        return found | {"collided": self.collided}


def turned(view: int, action: str) -> int:
    row, heading = divmod(view, HEADINGS)
    row = min(max(row + (action == UP) - (action == DOWN), 0), VIEWS // HEADINGS - 1)
    return row * HEADINGS + (heading + (action == RIGHT) - (action == LEFT)) % HEADINGS


def turns_to(view: int, heading: float) -> list[str]:
    count = (view_at(heading) - view + HEADINGS // 2) % HEADINGS - HEADINGS // 2
    return [RIGHT if count > 0 else LEFT] * abs(count)


def hop(here: Viewpoint, view: int, there: Neighbour) -> list[str]:
    """The actions that face a neighbour and go to it."""
    turns = turns_to(view, there.heading)
    for each in turns:
        view = turned(view, each)
    return [*turns, _FORWARDS[here.ahead(view).index(there)]]


class GraphSimulator:
    """Its sensors:

    - view: from 0 to 35
    - visited: each Viewpoint so far, with those of the spawn's history. The last is this one
    - objects: the Labels of those viewpoints, by id. They are annotations, and results say so
    - features: their (36, width) precomputed features, by id
    - collision: whether the last action was a forward with no viewpoint ahead
    """

    actions = (LEFT, RIGHT, UP, DOWN, *_FORWARDS)
    sensors = ("view", "visited", "objects", "features", "collision")
    privileged_sensors = ()

    def __init__(self, scans: Scans) -> None:
        self.scans = scans

    def open_place(self, name: str) -> Graph:
        return self.scans.graph(name)

    def place_from_json(self, stored: Any) -> Graph:
        return self.scans.graph_in(validate(read_stored(stored, stored["name"])))

    def spawn_from_json(self, stored: Any) -> Entry:
        return Entry(stored["viewpoint"], stored["view"], tuple(stored["history"]))

    def overview(self, first: GraphState) -> Overview:
        from mteqa.worlds.simulators.graphs.drawing import graph_overview

        return graph_overview(self.scans, first.quest.graph, first.quest.goals, first.trail)

    def reset(self, places: Sequence[Quest], spawns: Sequence[Entry]) -> list[GraphState]:
        states = []
        for quest, (viewpoint, view, history) in zip(places, spawns, strict=True):
            ids = (*history, viewpoint)[: len(history) + (history[-1:] != (viewpoint,))]
            trail = tuple(quest.graph.viewpoints[each] for each in ids)
            states.append(GraphState(quest, Stand(viewpoint, view), trail))
        return states

    def step(self, states: Sequence[GraphState], actions: Sequence[str]) -> list[GraphState]:
        return [self._step(*pair) for pair in zip(states, actions, strict=True)]

    def observe(self, states: Sequence[GraphState], sensors: Sensors) -> list[Observation]:
        return [
            Observation({name: self._read(state, name) for name in sensors.names})
            for state in states
        ]

    def _step(self, state: GraphState, action: str) -> GraphState:
        quest, (viewpoint, view), trail = state.quest, state.pose, state.trail
        if action not in self.actions:
            raise InputError(
                f'"{action}" is not an action: those are {", ".join(self.actions[:6])}...'
            )
        if action not in _FORWARDS:
            return GraphState(quest, Stand(viewpoint, turned(view, action)), trail)
        ahead = trail[-1].ahead(view)[_FORWARDS.index(action) :]
        if not ahead:
            return GraphState(quest, state.pose, trail, True)
        there = quest.graph.viewpoints[ahead[0].id]
        return GraphState(quest, Stand(there.id, view), (*trail, there))

    def _read(self, state: GraphState, name: str) -> Any:
        graph = state.quest.graph
        match name:
            case "view":
                return state.pose.view
            case "visited":
                return state.trail
            case "collision":
                return state.collided
            case "objects":
                labels = self.scans.labels(graph)
                return {each.id: labels.get(each.id, ()) for each in state.trail}
            case "features":
                return {each.id: self.scans.features(graph, each.id) for each in state.trail}
        raise InputError(f'There is no sensor "{name}".{did_you_mean(name, self.sensors)}')
