"""A graph laid over one of our houses, with about the spacing of a scan's."""

from __future__ import annotations

import math
from itertools import combinations

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from mteqa.worlds.body import Pose
from mteqa.worlds.house.annotations import House, Point
from mteqa.worlds.navigation.floor import CELLS_A_METRE, ROOMY, Floats, Floor
from mteqa.worlds.rendering.mesh import FIRST_OBJECT
from mteqa.worlds.rendering.render import Camera
from mteqa.worlds.simulators.graphs.bearings import EYE, HEADINGS, VIEWS, to_graph, to_house
from mteqa.worlds.simulators.graphs.files import Label, Labels
from mteqa.worlds.simulators.graphs.graph import Graph
from mteqa.worlds.simulators.house_simulator import HouseSimulator

_APART, _REACH, _NEAR = 1.6, 3.4, 3.0
"""Metres between viewpoints at least, along an edge at most, and to an object that is labelled."""


def graph_over(house: House, simulator: HouseSimulator) -> Graph:
    """An edge is a straight line that the body could walk."""
    from scipy.ndimage import distance_transform_edt

    floor = simulator.floor(house)
    rows, columns = np.nonzero((floor.space == ROOMY)[::2, ::2] & (floor.rooms >= 0)[::2, ::2])
    clear = distance_transform_edt(floor.space)[2 * rows, 2 * columns]
    spots = (np.c_[columns, rows] * 2 + 0.5) / CELLS_A_METRE + floor.corner
    order = np.argsort(-clear, kind="stable")
    spots, rooms = spots[order].round(3), floor.rooms[2 * rows, 2 * columns][order]
    places = list[Point]()
    for room in range(len(house.rooms)):
        own = spots[rooms == room]
        while len(own):
            places.append((float(own[0, 0]), float(own[0, 1])))
            own = own[np.hypot(*(own - own[0]).T) >= _APART]
    parts = DisjointSet(places)
    edges = [(a, b) for a, b in combinations(places, 2) if _joined(floor, a, b)]
    for a, b in edges:
        parts.merge(a, b)
    for spot in _bridges(house, spots):
        if parts.n_subsets > 1 and spot not in parts:
            seen = [part for part in parts if _joined(floor, spot, part)]
            # A doorway may lead to where no viewpoint sees yet, and a second one on from there.
            if len({parts[each] for each in seen}) != 1 or _is_door(house, spot):
                parts.add(spot)
                edges += [(spot, each) for each in seen]
                for each in seen:
                    parts.merge(spot, each)
    kept = max(parts.subsets(), key=len, default=set[Point]())
    names = {each: f"v{at}" for at, each in enumerate(part for part in parts if part in kept)}
    joined = [(names[a], names[b]) for a, b in edges if a in kept]
    return Graph.of(
        house.name, {name: to_graph(*place) for place, name in names.items()}, joined, house
    )


def _doors(house: House) -> list[Point]:
    ways = (opening for opening in house.openings if opening.passable)
    return [((way.start[0] + way.end[0]) / 2, (way.start[1] + way.end[1]) / 2) for way in ways]


def _is_door(house: House, spot: Point) -> bool:
    return spot in _doors(house)


def _bridges(house: House, spots: Floats) -> list[Point]:
    """Where a viewpoint might join two parts of the graph."""
    return [*_doors(house), *((x, z) for x, z in spots[::7].tolist())]


def _joined(floor: Floor, a: Point, b: Point) -> bool:
    if not 0.3 < (length := math.dist(a, b)) <= _REACH or not floor.holds(*a):
        return False
    yaw = math.degrees(math.atan2(a[0] - b[0], a[1] - b[1]))
    return floor.stepped(Pose(*a, yaw), length) is not None


def labels_over(graph: Graph, simulator: HouseSimulator) -> Labels:
    """The objects within 3 m that show from each viewpoint."""
    house, labels = graph.house, {}
    assert house is not None
    for id_, viewpoint in graph.viewpoints.items():
        poses = [to_house(viewpoint.position, view) for view in range(HEADINGS)]
        eyes, seen = [(x, EYE, z, yaw) for x, z, yaw in poses], dict[int, list[int]]()
        for row in range(VIEWS // HEADINGS):
            camera = Camera(32, 24, 80, 30 * (row - 1))
            frames = simulator.draw([house] * HEADINGS, eyes, camera, ["instances"]).instances
            for view, ids in enumerate(frames, row * HEADINGS):
                for each in np.flatnonzero(np.bincount(ids.ravel())[FIRST_OBJECT:] > 2).tolist():
                    seen.setdefault(each, []).append(view)
        labels[id_] = tuple(
            Label(item.category, tuple(seen[item.id]))
            for item in house.objects
            if item.id in seen and math.dist(item.center[::2], poses[0][:2]) <= _NEAR
        )
    return labels
