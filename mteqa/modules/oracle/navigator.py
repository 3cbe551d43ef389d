"""The oracle navigator: the fewest actions to a key pose, five more, and then STOP.

It walks on past the key pose so that a learned `select` can be late as well as early.
"""

from __future__ import annotations

from collections.abc import Mapping

from attrs import evolve, frozen

from mteqa.executor.calls import STOP, Call, Move
from mteqa.executor.module import module
from mteqa.executor.values import Unknown
from mteqa.modules.oracle.targets import errs, is_at, object_named, objects_in, room_named
from mteqa.worlds.body import FORWARD, LEFT, Pose
from mteqa.worlds.house import Item, Room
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


@module(privileged=True)
def navigate(call: Call, noise: float) -> Move | Unknown:
    pose, plan = call.truth.pose, call.state
    if plan is not None and plan.proposed == (call.step, call.last_action):
        plan = evolve(plan, past=plan.past + 1)
    if plan is None:
        plan = _first_plan(call, noise)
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
    house, (phrase, *within) = call.truth.house, call.args
    room = house.room_at(*within[0].pose[:2]) if within else None
    target: Room | Item | None
    if call.op == "nav_room":
        target, others = room_named(house, phrase), list[Room | Item](house.rooms)
    else:
        target, others = object_named(house, phrase, room), list(objects_in(house, room))
    if target is None:
        where = f"the room that was selected, a {room.type}" if room else "the house"
        return Unknown(f"there is no {phrase} in {where}")
    if errs(call, noise):
        return _astray(call, target, others)
    return _plan(call, target)


def _plan(call: Call, target: Room | Item) -> _Plan | Unknown:
    planner = call.truth.planner
    if route := planner.route(call.truth.pose, target):
        return _Plan.along(route, target)
    if isinstance(target, Room) or planner.best_view(target) is not None:
        what = "the" if isinstance(target, Room) else "a view of the"
        return Unknown(f"{what} {call.phrase} cannot be reached")
    if target.enclosed and target.parent is not None:
        container = call.truth.house.objects[target.parent].category
        return Unknown(f"the {call.phrase} cannot be seen: it is inside the {container}")
    return Unknown(f"the {call.phrase} cannot be seen from anywhere that the body can stand")


def _astray(call: Call, target: Room | Item, others: list[Room | Item]) -> _Plan | Unknown:
    truth = call.truth
    others.sort(key=lambda _: call.rng.random())
    for other in [each for each in others if each is not target][:_DECOYS]:
        route = truth.planner.route(truth.pose, other)
        if route and not is_at(truth, route.poses[-1], target):
            return _Plan.along(route, other)
    return Unknown(f"the noisy oracle gave up on the {call.phrase}")
