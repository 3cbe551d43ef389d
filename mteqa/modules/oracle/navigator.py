"""The oracle navigator: the fewest actions to a key pose, five more, and then STOP.

It walks on past the key pose so that a learned `select` can be late as well as early.
"""

from __future__ import annotations

import math
from collections.abc import Mapping

from attrs import evolve, frozen

from mteqa.dsl.types import ROOMS, SETS
from mteqa.executor.binding.declaration import module
from mteqa.executor.calls import STOP, Call, Move
from mteqa.executor.semantics.attributes import gap
from mteqa.executor.values import Unknown
from mteqa.modules.oracle.claims import Claims
from mteqa.modules.oracle.targets import Meanings, errs, is_at, object_named, objects_in
from mteqa.worlds.body import FORWARD, LEFT, Pose
from mteqa.worlds.house.annotations import Item, Room
from mteqa.worlds.simulator import Route

OVERSHOOT = 5
_DECOYS = 20
"""How many wrong targets are tried for one from which the right one does not show."""


@frozen
class _Plan:
    target: Room | Item
    actions: Mapping[Pose, str]
    key_pose: Pose
    past: int = 0
    """How many actions were taken after the key pose."""
    proposed: tuple[int, str] | None = None
    """The `step` and `last_action` of the next call, if the last of those proposals is taken."""

    @classmethod
    def along(cls, route: Route, target: Room | Item) -> _Plan:
        return cls(target, dict(zip(route.poses, route.actions, strict=False)), route.poses[-1])


@frozen
class _Tour:
    """A walk to each member of a set, the nearest first."""

    left: tuple[Item | Room, ...]
    """The members that it has still to walk to."""
    claims: Claims
    decoy: Item | Room | None = None
    plan: _Plan | None = None


@module(privileged=True)
def navigate(call: Call, noise: float) -> Move | Unknown:
    if call.signature.result in SETS:
        return _go_round(call, call.state or _first_tour(call, noise))
    return _follow(call, call.state or _first_plan(call, noise))


def planned_route(call: Call, noise: float) -> list[tuple[Pose, str]] | Unknown:
    """Where it would stand, and what it would do there, up to the key pose of a first leg."""
    plan = None
    if call.signature.result not in SETS:
        plan = _first_plan(call, noise)
    elif isinstance(move := navigate(call, noise), Move):
        plan = move.state.plan
    if plan is None:
        return Unknown(f"there is no other {call.phrase} to find")
    return plan if isinstance(plan, Unknown) else [*plan.actions.items(), (plan.key_pose, STOP)]


def _follow(call: Call, plan: _Plan | Unknown) -> Move | Unknown:
    pose = call.truth.pose
    if isinstance(plan, _Plan):
        if plan.proposed == (call.step, call.last_action):
            plan = evolve(plan, past=plan.past + 1, proposed=None)
        elif not (plan.past or pose in plan.actions or pose == plan.key_pose):
            plan = _plan(call, plan.target)  # Another module has moved the body.
    if isinstance(plan, Unknown):
        return plan
    if not plan.past and pose != plan.key_pose:
        return Move(plan.actions[pose], plan, plan.key_pose)
    action = STOP
    if plan.past < OVERSHOOT:
        action = FORWARD if call.truth.planner.is_clear(pose) else LEFT
    return Move(action, evolve(plan, proposed=(call.step + 1, action)), plan.key_pose)


def _first_plan(call: Call, noise: float) -> _Plan | Unknown:
    house, meanings, room = call.truth.house, Meanings(call.truth), None
    target: Room | Item | None
    if call.op == "nav_object":
        room = house.room_at(*call.args[1].pose[:2]) if call.args[1:] else None
        target = object_named(house, call.phrase, room)
    elif isinstance(unseen := meanings.all_seen(call.args), Unknown):
        return unseen
    else:
        target = meanings.sought(call.op, call.args)
    if target is None:
        where = f"the room that was selected, a {room.type}" if room else "the house"
        return Unknown(f"there is no {call.phrase} in {where}")
    if errs(call, noise):
        others = house.rooms if isinstance(target, Room) else objects_in(house, room)
        return _astray(call, target, list(others))
    if call.op == "room_of" and is_at(call.truth, call.truth.pose, target):
        return _Plan(target, {}, call.truth.pose)
    return _plan(call, target)


def _first_tour(call: Call, noise: float) -> _Tour | Unknown:
    wanted, planner = Meanings(call.truth).candidates(call.op, call.args), call.truth.planner
    if isinstance(wanted, Unknown):
        return wanted
    for item in wanted:
        if isinstance(item, Item) and planner.best_view(item) is None:
            return _unseen(call, item)
    claims = Claims(tuple(wanted))
    if not errs(call, noise):
        return _Tour(tuple(wanted), claims)
    if wanted:
        return _Tour(tuple(sorted(wanted, key=lambda _: call.rng.random())[1:]), claims)
    house = call.truth.house
    things = house.rooms if call.signature.result == ROOMS else house.objects
    others: list[Item | Room] = sorted(things, key=lambda _: call.rng.random())
    decoy = next((other for other in others if planner.route(call.truth.pose, other)), None)
    return _Tour((decoy,) if decoy else (), claims, decoy)


def _go_round(call: Call, tour: _Tour | Unknown) -> Move | Unknown:
    if isinstance(tour, Unknown):
        return tour
    left, claims, plan = tour.left, tour.claims, tour.plan
    if newly_found := call.found[len(claims.made) :]:
        claims = claims.extended(call.truth.planner, [member.pose for member in newly_found])
        done = {item.id for item in (*claims.made, tour.decoy) if item is not None}
        left, plan = tuple(item for item in left if item.id not in done), None
    while left:
        move = _follow(call, plan or _plan(call, _nearest(left, call.truth.pose)))
        if isinstance(move, Unknown):
            return move
        if move.action != STOP:
            return evolve(move, state=_Tour(left, claims, tour.decoy, move.state))
        # SELECT has let this one go by.
        left, plan = tuple(item for item in left if item.id != move.state.target.id), None
    return Move(STOP, _Tour((), claims))


def _nearest(things: tuple[Item | Room, ...], pose: Pose) -> Item | Room:
    def away(thing: Item | Room) -> float:
        if isinstance(thing, Room):
            return gap(thing.outline, (pose[:2],))
        return math.hypot(thing.center[0] - pose.x, thing.center[2] - pose.z)

    return min(things, key=away)


def _plan(call: Call, target: Room | Item) -> _Plan | Unknown:
    planner = call.truth.planner
    if route := planner.route(call.truth.pose, target):
        return _Plan.along(route, target)
    if isinstance(target, Room) or planner.best_view(target) is not None:
        what = "the" if isinstance(target, Room) else "a view of the"
        return Unknown(f"{what} {_called(call, target)} cannot be reached")
    return _unseen(call, target)


def _called(call: Call, target: Room | Item) -> str:
    if call.op in ("nav_room", "nav_object"):
        return call.phrase
    return target.type if isinstance(target, Room) else target.category


def _unseen(call: Call, target: Item) -> Unknown:
    reason = f"the {_called(call, target)} cannot be seen"
    if target.enclosed and target.parent is not None:
        container = call.truth.house.objects[target.parent].category
        return Unknown(f"{reason}: it is inside the {container}")
    return Unknown(f"{reason} from anywhere that the body can stand")


def _astray(call: Call, target: Room | Item, others: list[Room | Item]) -> _Plan | Unknown:
    truth = call.truth
    others.sort(key=lambda _: call.rng.random())
    for other in [other for other in others if other is not target][:_DECOYS]:
        route = truth.planner.route(truth.pose, other)
        if route and not is_at(truth, route.poses[-1], target):
            return _Plan.along(route, other)
    return Unknown(f"the noisy oracle gave up on the {call.phrase}")
