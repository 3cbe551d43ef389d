"""Walking by the map: to what is worth a look, to a view of an object, or into a room.

A Walk makes a plan of actions and keeps to it until it is done, blocked or no longer worth it.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mteqa.executor.calls import Call
from mteqa.modules.mapper import view_gain
from mteqa.modules.mapper.boxes import BOX
from mteqa.modules.mapper.cells import Cells
from mteqa.modules.mapper.memory import Map
from mteqa.modules.mapper.merging import Singles
from mteqa.modules.mapper.recorded.memory import RecordedMap
from mteqa.modules.mapper.rooms import SQUARE
from mteqa.modules.mapper.routes import UNIT, Reach, reach_of, toll_ahead, tolls_of
from mteqa.modules.mapper.view_gain import Interest
from mteqa.worlds.body import FORWARD, LEFT, RIGHT, Pose, ahead
from mteqa.worlds.navigation.floor import Floats
from mteqa.worlds.recordings.recording import turn_to

_NEARBY, _ANYWHERE = 11, 160
"""Actions. The whole map is searched only if nothing good is near."""
_GOOD_RATE = 0.25
_RETHINK = 8
"""Actions after which a long plan is checked against what has been seen since."""
WELL_INSIDE = 22
"""The clearance, as a Layout has it, of a place that is surely in its room."""


class Plan(NamedTuple):
    purpose: tuple[object, ...]
    actions: tuple[str, ...]
    tolls: tuple[int, ...]
    """What each action's step was expected to cost."""
    goal: Pose
    gain: float = 0.0
    taken: int = 0


class Walk:
    """The state of one instruction's walking. Each method gives the next action, or None if there
    is nothing left to do for its purpose."""

    map: Map

    def __init__(self, call: Call) -> None:
        self.allowance = call.steps_left + call.step
        self.plan: Plan | None = None
        self.step = -1
        self.looks: dict[int, tuple[Pose, ...]] = {}
        """The poses at which each walk to a view of an instance has ended."""
        self.futile: tuple[Pose, ...] = ()
        """Where it looked, and did not see what it had hoped to."""
        self.phase, self.settled = 0, False
        self.turns_round = 0
        """How far `look_round` has turned."""

    @classmethod
    def of(cls, call: Call) -> Walk:
        walk = Review(call) if isinstance(call.memory, RecordedMap) else cls(call)
        if call.state:
            vars(walk).update(vars(call.state))
        walk.map, plan = call.memory, walk.plan
        if plan and call.step != walk.step:
            done = call.step == walk.step + 1 and plan.actions[:1] == (call.last_action,)
            rest = plan._replace(
                actions=plan.actions[1:], tolls=plan.tolls[1:], taken=plan.taken + 1
            )
            walk.plan = rest if done and not walk.map.collided else None
        walk.step = call.step
        return walk

    def patience(self, share: float) -> int:
        """How long to search. A small allowance is this instruction's own, and a large one has to
        last for those after it."""
        if self.allowance <= 130:
            return self.allowance - 8
        return max(110, int(share * self.allowance))

    def next_phase(self, settle: bool) -> None:
        """Search again more closely; or settle for what was found, and go to see it anew."""
        self.phase, self.settled = self.phase + 1, settle
        self.looks = {} if settle else self.looks

    def explore(self, interested: Callable[[], Interest]) -> str | None:
        own, purpose = self.map, ("explore", self.phase)
        plan = self._current(purpose)
        if plan and plan.actions and plan.taken % 4:
            return plan.actions[0]
        layout, grid, interest = own.survey.layout, own.grid, interested()
        squares = view_gain.worth_of(
            grid.cells, layout.kinds, layout.labels, interest, grid.x, grid.z
        )
        for pose in self.futile:
            self._gain_at(squares, pose, interest, spend=True)
        # What is still to be gained at the goal itself cannot be seen from there after all.
        if plan and self._gain_at(squares, plan.goal, interest, not plan.actions) > 0.4 * plan.gain:
            if plan.actions:
                return plan.actions[0]
            self.futile += (plan.goal,)
        rays, tried = view_gain.rays_from(own.pose.yaw, own.body.headings), self._local(own.trail)
        terms = self._half, interest.within, interest.beyond[-1], interest.least
        for most in _NEARBY, _ANYWHERE:
            reach = self._reach(most)
            node, heading, gain, rate = view_gain.best_look(squares, *reach, rays, *terms, tried)
            if rate > _GOOD_RATE:
                break
        return self._follow(purpose, reach, node, heading, gain) if node >= 0 else None

    def view(self, instance: int, fresh: bool = False) -> str | None:
        """A `fresh` view is from a place that it has not been looked at from."""
        own, purpose = self.map, ("view", instance, fresh)
        plan = self._current(purpose)
        if plan and plan.actions and plan.taken % _RETHINK:
            return plan.actions[0]
        if not plan or plan.actions:
            tried = own.trail if fresh else np.array(self.looks.get(instance, ())).reshape(-1, 3)
            away = math.dist(own.table[instance, 0:3:2], own.pose[:2])
            for most in int(14 + 3 * away), _ANYWHERE:
                reach = self._reach(most)
                node, heading, _ = self._best_view(instance, reach, tried, fresh)
                if node >= 0:
                    if action := self._follow(purpose, reach, node, heading):
                        return action
                    break
        self.looks = self.looks | {instance: (*self.looks.get(instance, ()), own.pose)}
        self.plan = None
        return None

    def frames_well(self, instance: int) -> bool:
        """Whether no place nearby would frame it much better than this one does."""
        own, box = self.map, self._box(instance)
        x, z = own.pose.x - own.grid.x, own.pose.z - own.grid.z
        now = view_gain.framing(box, x, z, math.radians(own.pose.yaw), *self._lens)
        return now > 0.5 or now >= 0.65 * view_gain.best_framing(own.grid.cells, box, *self._lens)

    def enter(self, room: int) -> str | None:
        own, layout = self.map, self.map.survey.layout
        if self.is_inside(room):
            return None
        plan = self._current(("enter",))
        if plan and plan.actions and plan.taken % _RETHINK and own.room_at(plan.goal) == room:
            return plan.actions[0]
        reach = self._reach(_ANYWHERE)
        columns, rows = (reach.places / SQUARE).astype(int).T
        cramped = (WELL_INSIDE + 8 - layout.clearance[rows, columns]).clip(0)
        costs = np.where(
            layout.labels[rows, columns] == room, reach.links[:, 1] + 4 * cramped, np.inf
        )
        node = int(costs.argmin())
        if not np.isfinite(costs[node]):
            return None
        return self._follow(("enter",), reach, node, int(reach.links[node, 0]))

    def look_round(self, room: int) -> str | None:
        """Goes to the room's most open place, from which its walls show whole, and turns there."""
        plan, layout = self._current(("middle",)), self.map.survey.layout
        if plan and plan.actions:
            return plan.actions[0]
        if not (plan or self.turns_round):
            reach = self._reach(_ANYWHERE)
            columns, rows = (reach.places / SQUARE).astype(int).T
            space = layout.clearance[rows, columns] * (layout.labels[rows, columns] == room)
            node = int(space.argmax())
            if action := self._follow(("middle",), reach, node, int(reach.links[node, 0])):
                return action
        self.turns_round += 1
        return LEFT if self.turns_round < self.map.body.headings else None

    def is_inside(self, room: int) -> bool:
        own, layout = self.map, self.map.survey.layout
        at = int((own.pose.z - own.grid.z) / SQUARE), int((own.pose.x - own.grid.x) / SQUARE)
        return bool(layout.labels[at] == room and layout.clearance[at] >= WELL_INSIDE)

    @property
    def _half(self) -> int:
        return max(1, round(self.map.body.fov / self.map.body.turn))

    @property
    def _lens(self) -> tuple[float, float]:
        body = self.map.body
        return float(body.eye_height), 0.5 / math.tan(math.radians(body.fov) / 2)

    def _box(self, instance: int) -> Floats:
        box = self.map.table[instance, :BOX].copy()
        box[0], box[2] = box[0] - self.map.grid.x, box[2] - self.map.grid.z
        return box

    def _best_view(
        self, instance: int, reach: Reach, poses: Floats, fresh: bool
    ) -> tuple[int, int, float]:
        own = self.map
        wheel = math.radians(own.pose.yaw), own.body.headings
        seen = own.grid.cells, self._box(instance), *reach
        return view_gain.best_view(*seen, *wheel, self._lens, self._local(poses), fresh)

    def _gain_at(self, squares: Singles, pose: Pose, interest: Interest, spend: bool) -> float:
        grid, rays = self.map.grid, view_gain.rays_from(pose.yaw, self.map.body.headings)
        rays, place = rays[np.arange(-self._half, self._half)], (pose.x - grid.x, pose.z - grid.z)
        gains = view_gain.gains_at(
            squares, *place, rays, interest.within, interest.beyond[-1], spend
        )
        return float(gains.sum()) * len(rays) / (2 * self.map.body.headings)

    def _local(self, poses: Floats) -> Floats:
        """From the grid's corner, with headings as left turns from the present one."""
        own = self.map
        local = poses - (own.grid.x, own.grid.z, own.pose.yaw)
        local[:, 2] = np.rint(local[:, 2] / own.body.turn) % own.body.headings
        return local

    def _tolls(self) -> Cells:
        own, grid = self.map, self.map.grid
        if "tolls" not in own.thoughts:
            own.thoughts["tolls"] = tolls_of(grid.cells, own.table, grid.x, grid.z, self._lens[0])
        tolls: Cells = own.thoughts["tolls"]
        return tolls

    def _reach(self, most: int) -> Reach:
        own, body = self.map, self.map.body
        if ("reach", most) not in own.thoughts:
            yaws = np.radians(own.pose.yaw + body.turn * np.arange(body.headings))
            strides = -body.step * np.stack([np.sin(yaws), np.cos(yaws)], axis=1)
            start = own.pose.x - own.grid.x, own.pose.z - own.grid.z
            found = reach_of(self._tolls(), *start, strides, self._local(own.bumps), most * UNIT)
            own.thoughts["reach", most] = Reach(*found)
        reach: Reach = own.thoughts["reach", most]
        return reach

    def _current(self, purpose: tuple[object, ...]) -> Plan | None:
        """The plan, if it is for this purpose and its next step is as clear as it was."""
        own, plan = self.map, self.plan
        if plan is None or plan.purpose != purpose:
            return None
        if plan.actions[:1] == (FORWARD,):
            step = *own.pose[:2], *ahead(own.pose.yaw, own.body.step)
            toll = toll_ahead(
                own.grid.cells, own.table, own.grid.x, own.grid.z, self._lens[0], *step
            )
            if not 0 <= toll <= plan.tolls[0] + 2 * UNIT:
                return None
        return plan

    def _follow(
        self, purpose: tuple[object, ...], reach: Reach, node: int, heading: int, gain: float = 0.0
    ) -> str | None:
        own, headings = self.map, self.map.body.headings
        x, z = reach.places[node].tolist()
        goal = Pose(x + own.grid.x, z + own.grid.z, own.pose.yaw).turned(heading * own.body.turn)
        actions: list[str] = []
        tolls: list[int] = []
        while True:
            arrival, cost, parent = reach.links[node].tolist()
            lefts = (heading - arrival) % headings
            turns = [LEFT] * lefts if 2 * lefts <= headings else [RIGHT] * (headings - lefts)
            if tolls:
                tolls[-1] -= cost + UNIT * (1 + len(turns))
            actions, tolls = actions + turns, tolls + [0] * len(turns)
            if not node:
                break
            actions, tolls, node, heading = [*actions, FORWARD], [*tolls, cost], parent, arrival
        self.plan = Plan(purpose, tuple(actions[::-1]), tuple(tolls[::-1]), goal, gain)
        return actions[-1] if actions else None


class Review(Walk):
    """In a recording, all has been seen. There is only turning to the frame that shows a thing."""

    map: RecordedMap

    def __init__(self, call: Call) -> None:
        super().__init__(call)
        self.settled = True

    def explore(self, interested: Callable[[], Interest]) -> str | None:
        return None

    def look_round(self, room: int) -> str | None:
        return None

    def view(self, instance: int, fresh: bool = False) -> str | None:
        self.looks = self.looks | {instance: (*self.looks.get(instance, ()), self.map.pose)}
        return (
            None if fresh or self.frames_well(instance) else turn_to(self.map.best_frame(instance))
        )

    def frames_well(self, instance: int) -> bool:
        return self.map.number == self.map.best_frame(instance)

    def enter(self, room: int) -> str | None:
        return None if self.is_inside(room) else turn_to(self.map.frame_of_room(room))

    def is_inside(self, room: int) -> bool:
        return room >= 0 and self.map.number == self.map.frame_of_room(room)
