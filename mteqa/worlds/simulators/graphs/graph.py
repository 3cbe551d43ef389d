"""Viewpoints, the edges between them, and shortest ways."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from attrs import field, frozen
from scipy.sparse import csr_array
from scipy.sparse.csgraph import shortest_path

from mteqa.worlds.house.annotations import House, Vector
from mteqa.worlds.simulators.graphs.bearings import HALF_FIELD, angles, bearing, swing

MAX_VIEWPOINTS = 4000


class Neighbour(NamedTuple):
    id: str
    position: Vector
    heading: float
    elevation: float
    distance: float


@frozen(eq=False)
class Viewpoint:
    """All that shows of the graph from one place. It leads to no other Viewpoint."""

    id: str
    position: Vector
    neighbours: tuple[Neighbour, ...] = field(repr=False)
    _ahead: dict[int, tuple[Neighbour, ...]] = field(factory=dict, init=False, repr=False)

    def ahead(self, view: int) -> tuple[Neighbour, ...]:
        """Those that a view shows, the nearest to its middle first."""
        if view not in self._ahead:
            heading, elevation = angles(view)
            offsets = {
                neighbour: math.hypot(across, neighbour.elevation - elevation)
                for neighbour in self.neighbours
                if abs(across := swing(neighbour.heading - heading)) <= HALF_FIELD
            }
            self._ahead[view] = tuple(sorted(offsets, key=offsets.__getitem__))
        return self._ahead[view]


@frozen(eq=False, repr=False)
class Graph:
    name: str
    viewpoints: Mapping[str, Viewpoint]
    house: House | None = None
    """If it is laid over one of ours."""

    @classmethod
    def of(
        cls,
        name: str,
        positions: Mapping[str, Vector],
        edges: Iterable[tuple[str, str]],
        house: House | None = None,
    ) -> Graph:
        near: dict[str, dict[str, Neighbour]] = {position: {} for position in positions}
        for a, b in (pair for edge in edges if len(set(edge)) > 1 for pair in (edge, edge[::-1])):
            here, there = positions[a], positions[b]
            rise = math.atan2(there[2] - here[2], math.dist(here[:2], there[:2]))
            near[a][b] = Neighbour(b, there, bearing(here, there), rise, math.dist(here, there))
        found = {
            viewpoint: Viewpoint(viewpoint, positions[viewpoint], tuple(near[viewpoint].values()))
            for viewpoint in positions
        }
        return cls(name, found, house)

    @cached_property
    def ids(self) -> list[str]:
        return list(self.viewpoints)

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {each: at for at, each in enumerate(self.viewpoints)}

    @cached_property
    def _edges(self) -> Any:
        lengths = np.zeros((len(self.ids),) * 2)
        for at, own in enumerate(self.viewpoints.values()):
            for each in own.neighbours:
                lengths[at, self.numbers[each.id]] = max(each.distance, 1e-9)
        return csr_array(lengths)

    @cached_property
    def _ways(self) -> tuple[Any, Any]:
        lengths, before = shortest_path(self._edges, "D", return_predecessors=True)
        return lengths, before

    @property
    def onward(self) -> Any:
        """(goals, viewpoints): the number of the next viewpoint on the way; negative if none."""
        return self._ways[1]

    @cached_property
    def hops(self) -> Any:
        """(viewpoints, viewpoints)"""
        return shortest_path(self._edges, "D", unweighted=True)

    def distance(self, start: str, goals: Collection[str]) -> float:
        """Metres along edges to the nearest of the goals."""
        return float(min(self._ways[0][self.numbers[start], self.numbers[goal]] for goal in goals))

    def path(self, start: str, goal: str) -> list[str]:
        """The shortest in metres, with both its ends; empty if there is none."""
        path, end = [self.numbers[start]], self.numbers[goal]
        while path[-1] != end:
            if (step := self.onward[end, path[-1]]) < 0:
                return []
            path.append(int(step))
        return [self.ids[each] for each in path]

    def planned(self, start: str, goals: Iterable[str]) -> list[str]:
        """CVDN's: of the shortest paths to each of the goals, the first with the fewest hops."""
        paths = (self.path(start, goal) for goal in goals)
        return min(filter(None, paths), key=len, default=[start])

    def joins(self, a: str, b: str) -> bool:
        return any(neighbour.id == b for neighbour in self.viewpoints[a].neighbours)
