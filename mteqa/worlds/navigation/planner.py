"""The planner of a house: spawns, key poses, shortest routes and distances."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import pairwise
from random import Random

import numpy as np
from numpy.typing import NDArray

from mteqa.errors import HouseError
from mteqa.worlds.body import FORWARD, LEFT, Body, Pose, ahead
from mteqa.worlds.house.annotations import House, Item, Room, edges
from mteqa.worlds.navigation.action_field import ActionField, action_field_to
from mteqa.worlds.navigation.best_views import Sights, Viewer, Views, viewing_range
from mteqa.worlds.navigation.floor import CELLS_A_METRE, ROOMY, TIGHT, Floats, Floor
from mteqa.worlds.navigation.places import Places, in_parts
from mteqa.worlds.navigation.search import (
    SQUARES_A_METRE,
    Tree,
    actions_to,
    gaps,
    geodesic,
    goals_found,
    largest_walk,
    open_tiles,
    plant,
)
from mteqa.worlds.simulator import Route, View

Goals = NDArray[np.uint16]
"""For each square, a bit for each sector of headings at which it is a goal."""

_SAMPLES = 100
_MORE_SAMPLES = 1500
"""How many places in any room are tried, for an object that the samples did not show."""
_GOOD = 0.7
"""The IoU ratio of an object's key pose, wherever steps can reach so good a view."""
_PAST_THE_DOOR = 0.6
_ARMS_LENGTH = 0.3
_CLOSE = 2.0
"""Metres. The floor beside an object is sought this near to it first, and then in all its room."""
_PATCH = np.array([(r, c) for r in range(-2, 3) for c in range(-2, 3) if r * r + c * c <= 5]).T
"""The squares around a view's that are worth a look."""


class GridPlanner:
    """Everything is worked out when first needed, and kept."""

    def __init__(
        self,
        house: House,
        body: Body,
        floor: Floor,
        sights: Sights,
        fixture_sights: Callable[[], Sights],
    ) -> None:
        self._house, self._body, self._floor = house, body, floor
        self._viewer = Viewer(sights, body, fixture_sights)
        self._thorough = sights.is_quick
        self._columns = floor.space.shape[1] // 2
        self._views: dict[int, Views] = {}
        self._room_goals: dict[int, Goals] = {}
        self._ends: dict[int, tuple[NDArray[np.int64], Floats]] = {}
        self._distances: dict[tuple[int, int], float | None] = {}
        self._wheels: dict[float, tuple[list[float], Floats, NDArray[np.uint16]]] = {}

    def spawn(self, rng: Random) -> Pose:
        x, z = self._spawns.all[int(rng.random() * len(self._spawns.all))].tolist()
        heading = int(rng.random() * self._body.headings)
        return Pose(round(x, 3), round(z, 3)).turned(heading * self._body.turn)

    def holds(self, pose: Pose) -> bool:
        return self._floor.holds(pose.x, pose.z)

    def settled(self, pose: Pose) -> Pose:
        if self.holds(pose):
            return pose
        away = np.hypot(*(self._spawns.all - pose[:2]).T)
        x, z = self._spawns.all[away.argmin()].round(3).tolist()
        return Pose(x, z, pose.yaw)

    def is_clear(self, pose: Pose) -> bool:
        return self._floor.stepped(pose, self._body.step) is not None

    def route(self, start: Pose, target: Room | Item) -> Route | None:
        if isinstance(target, Room):
            return self._route_to_room(start, target)
        return self._route_to_object(start, target)

    def view(self, pose: Pose, item: Item) -> View:
        return self._viewer.view(pose, item)

    def visible_among(self, pose: Pose, items: Sequence[Item]) -> list[Item]:
        """Those of some objects that are visible from a pose, in their order."""
        return self._viewer.visible_among(pose, items)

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
        start = self._squares(np.array([pose[:2]])).item()
        if (item.id, start) not in self._distances:
            self._distances[item.id, start] = self._distance(start, item)
        return self._distances[item.id, start]

    def _distance(self, start: int, item: Item) -> float | None:
        if item.id not in self._ends:
            self._ends[item.id] = self._beside(item)
        squares, away = self._ends[item.id]
        ends = np.full(self._free.size, np.inf)
        ends[squares] = away
        corner = self._floor.corner
        x, z = item.center[0] - corner[0], item.center[2] - corner[1]
        reach = math.hypot(item.size[0], item.size[2]) / 2 * SQUARES_A_METRE + 1
        metres = geodesic(
            self._free, start, ends, (x * SQUARES_A_METRE, z * SQUARES_A_METRE), reach
        )
        return metres if math.isfinite(metres) else None

    def guide(self, target: Room | Item) -> ActionField:
        if isinstance(target, Room):
            goals = self._goals_in(target)
        else:
            views = self._views_of(target)
            goals = self._around(views, views.ious >= views.ious.max(initial=0) * _GOOD)
        _, strides, sectors = self._wheel(0.0)
        places = self._places.all[goals[self._squares(self._places.all)] > 0]
        squares = self._squares(places)
        at, headings = np.nonzero(goals[squares, None] & sectors)
        found = (each.astype(np.int32) for each in (squares[at], headings))
        return action_field_to(self._floor, self._body, strides, places[at], *found)

    def places_in(self, room: int) -> Floats:
        """Where steps lead in a room."""
        return self._places_in[room].all

    def routes(self, start: Pose, places: Floats, facing: NDArray[np.bool_]) -> Iterator[Route]:
        """To near any of some places, the shortest first. `facing` is (places, sectors)."""
        goals = self._no_goals()
        goals[self._squares(places)] = facing @ (1 << np.arange(facing.shape[1]))
        return self._routes(start, goals)

    def _beside(self, item: Item) -> tuple[NDArray[np.int64], Floats]:
        """The squares of its room that are about the nearest to an object, and how far each is."""
        sides = np.array(edges(item.footprint), np.float64).reshape(-1, 4)
        radius = max(math.dist(corner, item.center[::2]) for corner in item.footprint)
        places = self._places_in[item.room].near(item, radius + _CLOSE + 2 * _ARMS_LENGTH)
        away = gaps(places, sides)
        if away.min(initial=np.inf) > _CLOSE:
            places = self.places_in(item.room)
            away = gaps(places, sides)
        near = away <= away.min(initial=np.inf) + _ARMS_LENGTH
        return self._squares(places[near]), away[near]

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
        places, goals, count = self.places_in(room.id), self._no_goals(), self._viewer.sectors
        if not len(places):
            return goals
        low, high = np.array([(axis.min(), axis.max()) for axis in places.T]).T
        depths = gaps(places, self._doorways_near(low, high))
        clear = depths >= min(_PAST_THE_DOOR, 0.8 * depths.max())
        offsets = np.arange(-(count // 6), count // 6 + 1)
        around = np.bitwise_or.reduce(1 << np.add.outer(np.arange(count), offsets) % count, axis=1)
        for part in in_parts(places[clear]):
            goals[self._squares(part)] = around[self._viewer.facing(part, *(low + high) / 2)]
        return goals

    def _doorways_near(self, low: Floats, high: Floats) -> Floats:
        """(N, 4): the ends of each doorway that may be _CLOSE to the box between two corners."""
        ways = [(way.start, way.end) for way in self._house.openings if way.passable]
        ends = np.array(ways, np.float64).reshape(-1, 2, 2)
        near = (ends.max(axis=1) > low - _CLOSE) & (ends.min(axis=1) < high + _CLOSE)
        return np.reshape(ends[near.all(axis=1)], (-1, 4))

    def _entering(self, start: Pose, room: Room) -> Iterator[Route]:
        inside = self._floor.rooms[::2, ::2].ravel() == room.id
        yield from self._routes(start, inside * np.uint16(0xFFFF))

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
        for node, x, z, heading in goals_found(tree, floor, self._tiles, strides, goals, sectors):
            yield tree, node, Pose(x, z, yaws[heading])

    def _route_to(self, tree: Tree, node: int, start: Pose) -> Route:
        """The tree keeps only actions, so the poses are summed again as the search summed them."""
        actions, yaws = actions_to(tree, node), self._wheel(start.yaw)[0]
        x, z, heading = float(start.x), float(start.z), 0
        poses = [Pose(x, z, yaws[heading])]
        for action in actions:
            if action == FORWARD:
                dx, dz = ahead(yaws[heading], self._body.step)
                x, z = x + dx, z + dz
            else:
                heading = (heading + (1 if action == LEFT else -1)) % len(yaws)
            poses.append(Pose(x, z, yaws[heading]))
        return Route(actions, tuple(poses))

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
                wider = self._places.near(item, 2 * viewing_range(item))
                views = self._viewer.views(item, wider[: _MORE_SAMPLES if self._thorough else 200])
            if self._thorough and not (len(views.ious) or item.enclosed):
                reach = self._viewer.farthest_sight(item)
                near = [each.near(item, reach) for each in (self._places, self._spawns)]
                views = self._viewer.glimpses(item, np.concatenate(near))
            self._views[item.id] = views
        return self._views[item.id]

    def _samples(self, item: Item) -> Floats:
        return self._places_in[item.room].near(item, viewing_range(item))[:_SAMPLES]

    def _walk(self, needed: int) -> Floats:
        walk = largest_walk(self._floor.space, self._tiles, self._wheel(0.0)[1], needed)
        walk += self._floor.corner
        return walk

    @cached_property
    def _spawns(self) -> Places:
        """Roomy places, since a pocket behind a hairline gap can be easier to enter than leave."""
        roomy = self._walk(ROOMY)
        places = roomy if len(roomy) else self._places.all
        sound = np.concatenate([self._is_indoors(part.round(3)) for part in in_parts(places)])
        if not sound.any():
            raise HouseError(f"{self._house.name} has no floor with room for the body to stand.")
        return Places(places if sound.all() else places[sound])

    @cached_property
    def _places(self) -> Places:
        """Where steps lead, in an order of which any first few are spread evenly."""
        places = self._walk(TIGHT)
        ranks = np.concatenate([self._spreading_ranks(part) for part in in_parts(places)])
        return Places(places.take(np.argsort(ranks, kind="stable"), axis=0))

    @cached_property
    def _places_in(self) -> list[Places]:
        """The places of each room, in the same order."""
        places = self._places.all
        rooms = np.concatenate([self._floor.rooms[self._cells(part)] for part in in_parts(places)])
        if (rooms[1:] < rooms[:-1]).any():
            order = np.argsort(rooms, kind="stable")
            places, rooms = places.take(order, axis=0), rooms[order]
        starts = np.searchsorted(rooms, np.arange(len(self._house.rooms) + 1, dtype=rooms.dtype))
        return [Places(places[start:end]) for start, end in pairwise(starts)]

    def _is_indoors(self, places: Floats) -> NDArray[np.bool_]:
        """Whether each place is in a room, and on a cell that holds the body."""
        cells = self._cells(places)
        return (self._floor.space[cells] > 0) & (self._floor.rooms[cells] >= 0)

    def _spreading_ranks(self, places: Floats) -> NDArray[np.uint16]:
        """They have 16 bits, which NumPy sorts in linear time."""
        rows, columns = np.divmod(self._squares(places), self._columns)
        ranks: NDArray[np.int64] = (columns * 49471 + rows * 37345) % 65536
        return ranks.astype(np.uint16)

    @cached_property
    def _tiles(self) -> NDArray[np.bool_]:
        return open_tiles(self._floor.space, float(self._body.step))

    @cached_property
    def _free(self) -> NDArray[np.bool_]:
        space = self._floor.space
        return (space[::2, ::2] | space[1::2, ::2] | space[::2, 1::2] | space[1::2, 1::2]) > 0

    def _cells(self, places: Floats) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The row and the column of each place in the Floor."""
        columns = ((places[:, 0] - self._floor.corner[0]) * CELLS_A_METRE).astype(np.int64)
        rows = ((places[:, 1] - self._floor.corner[1]) * CELLS_A_METRE).astype(np.int64)
        return rows, columns

    def _squares(self, places: Floats) -> NDArray[np.int64]:
        rows, columns = self._cells(places)
        squares: NDArray[np.int64] = (rows >> 1) * int(self._columns) + (columns >> 1)
        return squares

    def _no_goals(self) -> Goals:
        return np.zeros(self._floor.space.size // 4, np.uint16)
