"""The oracle `select`."""

from __future__ import annotations

from attrs import frozen

from mteqa.executor.calls import Call, Decision, Steps
from mteqa.executor.module import module
from mteqa.executor.values import Unknown
from mteqa.modules.oracle.targets import errs, is_at, named
from mteqa.worlds.body import LEFT
from mteqa.worlds.house import Item, Room
from mteqa.worlds.simulator import HIT

_MOST_TURNS = 12


@frozen
class _Watch:
    target: Room | Item | None
    errs: bool


@module(privileged=True)
def select(call: Call, noise: float) -> Decision | Steps | Unknown:
    truth, watch = call.truth, call.state
    if watch is None:
        within = call.args[1] if len(call.args) > 1 else None
        watch = _Watch(named(truth.house, call.op, call.phrase, within), errs(call, noise))
    if watch.errs:
        return _misfire(call, watch)
    if truth.key_pose is not None:
        fires = truth.pose == truth.key_pose
    elif isinstance(watch.target, Item):
        fires = truth.planner.iou_ratio(truth.pose, watch.target) > HIT
    else:
        fires = watch.target is not None and is_at(truth, truth.pose, watch.target)
    return Decision(float(fires), watch)


def _misfire(call: Call, watch: _Watch) -> Decision | Steps | Unknown:
    """Fire at once, but first turn or walk away if the target is here."""
    truth = call.truth
    if watch.target is None or not is_at(truth, truth.pose, watch.target):
        return Decision(1.0, watch)
    if isinstance(watch.target, Item):
        if call.step < _MOST_TURNS:
            return Steps([LEFT], watch)
    else:
        rooms = (room for room in truth.house.rooms if room != watch.target)
        routes = [route for room in rooms if (route := truth.planner.route(truth.pose, room))]
        if routes:
            return Steps(min(routes, key=lambda route: len(route.actions)).actions, watch)
    return Unknown(f"the noisy oracle gave up on the {call.phrase}")
