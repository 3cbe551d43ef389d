"""The planner of a house: spawns, key poses, shortest routes and distances."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from random import Random

import numpy as np
from numpy.typing import NDArray

from mteqa.errors import HouseError
from mteqa.worlds.body import FORWARD, LEFT, RIGHT, Body, Pose, ahead
from mteqa.worlds.floor import CELLS_A_METRE, ROOMY, TIGHT, Floats, Floor
from mteqa.worlds.guide import Guide, guide_to
from mteqa.worlds.house import House, Item, Room, edges
from mteqa.worlds.search import (
    SQUARES_A_METRE,
    Tree,
    gaps,
    geodesic,
    largest_walk,
    next_goal,
    plant,
)
from mteqa.worlds.simulator import Route, View
from mteqa.worlds.views import Sights, Viewer, Views, viewing_range

Goals = NDArray[np.uint16]
"""For each square, a bit for each sector of headings at which it is a goal."""

_SAMPLES = 100
_MORE_SAMPLES = 1500
"""How many places in any room are tried, for an object that the samples did not show."""
_GOOD = 0.7
"""The IoU ratio of an object's key pose, wherever steps can reach so good a view."""
_PAST_THE_DOOR = 0.6
_ARMS_LENGTH = 0.3
_PATCH = np.array([(r, c) for r in range(-2, 3) for c in range(-2, 3) if r * r + c * c <= 5]).T
"""The squares around a view's that are worth a look."""


class GridPlanner:
    """Everything is worked out when first needed, and kept."""

    def __init__(self, house: House, body: Body, floor: Floor, sights: Sights) -> None:
        self._house, self._body, self._floor = house, body, floor
        self._viewer = Viewer(sights, body)
        self._thorough = sights.is_quick
        self._columns = floor.space.shape[1] // 2
        self._views: dict[int, Views] = {}
        self._room_goals: dict[int, Goals] = {}
        self._ends: dict[int, tuple[NDArray[np.int64], Floats]] = {}
        self._wheels: dict[float, tuple[list[float], Floats, NDArray[np.uint16]]] = {}

    def spawn(self, rng: Random) -> Pose:
        x, z = self._spawns[int(rng.random() * len(self._spawns))].tolist()
        heading = int(rng.random() * self._body.headings)
        return Pose(round(x, 3), round(z, 3)).turned(heading * self._body.turn)

    def holds(self, pose: Pose) -> bool:
        return self._floor.holds(pose.x, pose.z)

    def settled(self, pose: Pose) -> Pose:
        if self.holds(pose):
            return pose
        away = np.hypot(*(self._spawns - pose[:2]).T)
        x, z = self._spawns[away.argmin()].round(3).tolist()
        return Pose(x, z, pose.yaw)

    def is_clear(self, pose: Pose) -> bool:
        return self._floor.stepped(pose, self._body.step) is not None

    def route(self, start: Pose, target: Room | Item) -> Route | None:
        if isinstance(target, Room):
            return self._route_to_room(start, target)
        return self._route_to_object(start, target)

    def view(self, pose: Pose, item: Item) -> View:
        return self._viewer.view(pose, item)

    def best_view(self, item: Item) -> View | None:
        views = self._views_of(item)
        if not len(views.ious):
            return None
        x, z = views.places[0].tolist()
        pose = Pose(x, z, self._viewer.yaw(int(views.sectors[0])))
        return View(pose, int(views.pixels[0]), float(views.ious[0]))

    def iou_ratio(self, pose: Pose, item: Item) -> float:
        view = self.view(pose, item)
        best = self.best_view(item) if view.visible else None
        if best is None or view.iou >= best.iou:
            return float(view.visible)
        return view.iou / best.iou

    def shows(self, item: Item, pixels: int) -> bool:
        places = self._samples(item)
        parts = (places[:3], places[3:16], places[16:])
        return any(self._viewer.most_pixels(item, part) >= pixels for part in parts)

    def distance(self, pose: Pose, item: Item) -> float | None:
        if item.id not in self._ends:
            places = self._places_in[item.room]
            away = gaps(places, np.array(edges(item.footprint), np.float64).reshape(-1, 4))
            near = away <= away.min(initial=np.inf) + _ARMS_LENGTH
            self._ends[item.id] = self._squares(places[near]), away[near]
        squares, away = self._ends[item.id]
        ends = np.full(self._free.size, np.inf)
        ends[squares] = away
        corner, start = self._floor.corner, self._squares(np.array([pose[:2]]))[0]
        x, z = item.center[0] - corner[0], item.center[2] - corner[1]
        reach = math.hypot(item.size[0], item.size[2]) / 2 * SQUARES_A_METRE + 1
        metres = geodesic(
            self._free, start, ends, (x * SQUARES_A_METRE, z * SQUARES_A_METRE), reach
        )
        return metres if math.isfinite(metres) else None

    def guide(self, target: Room | Item) -> Guide:
        if isinstance(target, Room):
            goals = self._goals_in(target)
        else:
            views = self._views_of(target)
            goals = self._around(views, views.ious >= views.ious.max(initial=0) * _GOOD)
        _, strides, sectors = self._wheel(0.0)
        squares = self._squares(self._places)
        at, headings = np.nonzero(goals[squares, None] & sectors)
        found = (each.astype(np.int32) for each in (squares[at], headings))
        return guide_to(self._floor, self._body, strides, self._places[at], *found)

    def places_in(self, room: int) -> Floats:
        """Where steps lead in a room."""
        return self._places_in[room]

    def routes(self, start: Pose, places: Floats, facing: NDArray[np.bool_]) -> Iterator[Route]:
        """To near any of some places, the shortest first. `facing` is (places, sectors)."""
        goals = self._no_goals()
        goals[self._squares(places)] = facing @ (1 << np.arange(facing.shape[1]))
        return self._routes(start, goals)

    def _goals_in(self, room: Room) -> Goals:
        if room.id not in self._room_goals:
            self._room_goals[room.id] = self._looking_into(room)
        return self._room_goals[room.id]

    def _around(self, views: Views, chosen: NDArray[np.bool_]) -> Goals:
        goals, squares = self._no_goals(), self._squares(views.places[chosen])
        around = np.add.outer(squares, _PATCH[0] * self._columns + _PATCH[1])
        np.bitwise_or.at(goals, around, (1 << views.sectors[chosen, None]).astype(np.uint16))
        return goals

    def _route_to_room(self, start: Pose, room: Room) -> Route | None:
        for routes in self._routes(start, self._goals_in(room)), self._entering(start, room):
            for route in routes:
                if self._house.room_at(*route.poses[-1][:2]) == room:
                    return route
        return None

    def _looking_into(self, room: Room) -> Goals:
        """Clear of the room's doorways, and facing its middle to within 60 degrees."""
        places, goals, count = self._places_in[room.id], self._no_goals(), self._viewer.sectors
        if not len(places):
            return goals
        ways = [(*way.start, *way.end) for way in self._house.openings if way.passable]
        depths = gaps(places, np.array(ways, np.float64).reshape(-1, 4))
        middle = (places.min(axis=0) + places.max(axis=0)) / 2
        places = places[depths >= min(_PAST_THE_DOOR, 0.8 * depths.max())]
        facing, squares = self._viewer.facing(places, *middle), self._squares(places)
        for offset in range(-(count // 6), count // 6 + 1):
            goals[squares] |= (1 << (facing + offset) % count).astype(np.uint16)
        return goals

    def _entering(self, start: Pose, room: Room) -> Iterator[Route]:
        inside = self._floor.rooms[::2, ::2].ravel() == room.id
        yield from self._routes(start, np.where(inside, 0xFFFF, 0).astype(np.uint16))

    def _route_to_object(self, start: Pose, item: Item) -> Route | None:
        """Steps seldom end exactly at a sampled view, so each pose near one is checked."""
        views = self._views_of(item)
        if not len(views.ious):
            return None
        good = views.ious[0] * _GOOD
        second_best: tuple[float, Route | None] = (-1.0, None)
        for worth_a_look in (views.ious >= good, views.ious < good):
            for tree, node, pose in self._search(start, self._around(views, worth_a_look)):
                view = self.view(pose, item)
                if view.visible and view.iou >= good:
                    return self._route_to(tree, node, start)
                if view.visible and view.iou > second_best[0]:
                    second_best = view.iou, self._route_to(tree, node, start)
            if second_best[1] is not None:
                break
        return second_best[1]

    def _routes(self, start: Pose, goals: Goals) -> Iterator[Route]:
        return (self._route_to(tree, node, start) for tree, node, _ in self._search(start, goals))

    def _search(self, start: Pose, goals: Goals) -> Iterator[tuple[Tree, int, Pose]]:
        """The poses that are goals, the fewest actions first."""
        floor, (yaws, strides, sectors) = self._floor, self._wheel(start.yaw)
        tree = plant(floor.space, floor.corner, start.x, start.z, len(yaws))
        while (node := next_goal(*tree, floor.space, floor.corner, strides, goals, sectors)) >= 0:
            x, z = tree.places[node].tolist()
            yield tree, node, Pose(x, z, yaws[tree.links[node, 0]])

    def _route_to(self, tree: Tree, node: int, start: Pose) -> Route:
        nodes, yaws = [node], self._wheel(start.yaw)[0]
        while nodes[-1]:
            nodes.append(tree.links.item(nodes[-1], 2))
        nodes.reverse()
        places, headings = tree.places[nodes].tolist(), tree.links[nodes, 0].tolist()
        by_turn = {0: FORWARD, 1: LEFT, len(yaws) - 1: RIGHT}
        turns = pairwise(headings)
        return Route(
            tuple(by_turn[(after - before) % len(yaws)] for before, after in turns),
            tuple(Pose(x, z, yaws[each]) for (x, z), each in zip(places, headings, strict=True)),
        )

    def _wheel(self, yaw: float) -> tuple[list[float], Floats, NDArray[np.uint16]]:
        """For each number of left turns from a yaw: the yaw, the step and the sector's bit."""
        if yaw not in self._wheels:
            body, count = self._body, self._viewer.sectors
            yaws = [Pose(0, 0, yaw).turned(each * body.turn).yaw for each in range(body.headings)]
            bits = np.array([1 << round(each * count / 360) % count for each in yaws], np.uint16)
            self._wheels[yaw] = yaws, np.array([ahead(each, body.step) for each in yaws]), bits
        return self._wheels[yaw]

    def _views_of(self, item: Item) -> Views:
        if item.id not in self._views:
            views = self._viewer.views(item, self._samples(item))
            if not len(views.ious):
                wider = _near(self._places, item, 2 * viewing_range(item))
                views = self._viewer.views(item, wider[: _MORE_SAMPLES if self._thorough else 200])
            if self._thorough and not (len(views.ious) or item.enclosed):
                views = self._viewer.glimpses(item, np.concatenate([self._places, self._spawns]))
            self._views[item.id] = views
        return self._views[item.id]

    def _samples(self, item: Item) -> Floats:
        return _near(self._places_in[item.room], item, viewing_range(item))[:_SAMPLES]

    def _walk(self, needed: int) -> Floats:
        walk = largest_walk(self._floor.space, self._wheel(0.0)[1], needed)
        return np.asarray(walk + self._floor.corner)

    @cached_property
    def _spawns(self) -> Floats:
        """Roomy places, since a pocket behind a hairline gap can be easier to enter than leave."""
        roomy = self._walk(ROOMY)
        places = roomy if len(roomy) else self._places
        x, z = ((places.round(3) - self._floor.corner) * CELLS_A_METRE).astype(int).T
        places = places[(self._floor.space[z, x] > 0) & (self._floor.rooms[z, x] >= 0)]
        if not len(places):
            raise HouseError(f"{self._house.name} has no floor with room for the body to stand.")
        return places

    @cached_property
    def _places(self) -> Floats:
        """Where steps lead, in an order of which any first few are spread evenly."""
        places = self._walk(TIGHT)
        rows, columns = np.divmod(self._squares(places), self._columns)
        return places[np.argsort((columns * 49471 + rows * 37345) % 65536, kind="stable")]

    @cached_property
    def _places_in(self) -> list[Floats]:
        x, z = ((self._places - self._floor.corner) * CELLS_A_METRE).astype(int).T
        rooms = self._floor.rooms[z, x]
        return [self._places[rooms == room.id] for room in self._house.rooms]

    @cached_property
    def _free(self) -> NDArray[np.bool_]:
        space = self._floor.space
        return (space[::2, ::2] | space[1::2, ::2] | space[::2, 1::2] | space[1::2, 1::2]) > 0

    def _squares(self, places: Floats) -> NDArray[np.int64]:
        cells = ((places - self._floor.corner) * CELLS_A_METRE).astype(np.int64) // 2
        return cells[:, 1] * int(self._columns) + cells[:, 0]

    def _no_goals(self) -> Goals:
        return np.zeros(self._floor.space.size // 4, np.uint16)


def _near(places: Floats, item: Item, reach: float) -> Floats:
    x, z = places[:, 0] - item.center[0], places[:, 1] - item.center[2]
    return places[x * x + z * z <= reach * reach]
