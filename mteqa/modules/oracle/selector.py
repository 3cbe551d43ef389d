"""The oracle `select`."""

from __future__ import annotations

from attrs import frozen

from mteqa.dsl.types import OBJECTS
from mteqa.executor.calls import Call, Decision, Steps
from mteqa.executor.module import module
from mteqa.executor.values import Unknown
from mteqa.modules.oracle.targets import Meanings, errs, is_at
from mteqa.worlds.body import LEFT
from mteqa.worlds.house import Item, Room
from mteqa.worlds.simulator import HIT

_MOST_TURNS = 12


@frozen
class _Watch:
    targets: tuple[Room | Item, ...]
    """For a set, the members that are not yet selected."""
    errs: bool
    found: int = 0


@module(privileged=True)
def select(call: Call, noise: float) -> Decision | Steps | Unknown:
    truth, watch = call.truth, call.state
    if watch is None or watch.found != len(call.found):
        watch = _Watch(_targets(call), watch is None and errs(call, noise), len(call.found))
    if watch.errs:
        return _misfire(call, watch)
    if truth.key_pose is not None:
        fires = truth.pose == truth.key_pose
    else:
        fires = any(
            truth.planner.iou_ratio(truth.pose, each) > HIT
            if isinstance(each, Item)
            else is_at(truth, truth.pose, each)
            for each in watch.targets
        )
    return Decision(float(fires), watch)


def _targets(call: Call) -> tuple[Room | Item, ...]:
    meanings = Meanings(call.truth)
    if call.signature.result != OBJECTS:
        target = meanings.sought(call.op, call.args)
        return () if target is None else (target,)
    wanted = meanings.candidates(call.op, call.args)
    taken = meanings.claims(call.op, call.args, [each.pose for each in call.found])
    return () if isinstance(wanted, Unknown) else tuple(e for e in wanted if e not in taken)


def _misfire(call: Call, watch: _Watch) -> Decision | Steps | Unknown:
    """Fire at once, but first turn or walk away if a target is here."""
    truth = call.truth
    present = [each for each in watch.targets if is_at(truth, truth.pose, each)]
    if not present:
        return Decision(1.0, watch)
    if isinstance(present[0], Item):
        if call.step < _MOST_TURNS:
            return Steps([LEFT], watch)
    else:
        rooms = (room for room in truth.house.rooms if room != present[0])
        routes = [route for room in rooms if (route := truth.planner.route(truth.pose, room))]
        if routes:
            return Steps(min(routes, key=lambda route: len(route.actions)).actions, watch)
    return Unknown(f"the noisy oracle gave up on the {call.phrase}")
