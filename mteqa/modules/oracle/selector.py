"""The oracle `select`."""

from __future__ import annotations

from attrs import evolve, frozen

from mteqa.dsl.types import SETS
from mteqa.executor.binding.declaration import module
from mteqa.executor.calls import Call, Decision, Steps, Truth
from mteqa.executor.values import Unknown
from mteqa.modules.oracle.claims import Claims, visible
from mteqa.modules.oracle.targets import Meanings, errs, is_at
from mteqa.worlds.body import LEFT
from mteqa.worlds.house.annotations import Item, Room
from mteqa.worlds.simulator import HIT

_MOST_TURNS = 12


@frozen
class _Watch:
    targets: tuple[Room | Item, ...]
    """For a set, the members that are not yet selected."""
    errs: bool = False
    claims: Claims | None = None
    """Only a search for a set has them."""


@module(privileged=True)
def select(call: Call, noise: float) -> Decision | Steps | Unknown:
    truth, watch = call.truth, call.state
    if watch is None:
        watch = _after_selects(call, _first_watch(call))
        if errs(call, noise):
            watch = evolve(watch, errs=True)
    else:
        watch = _after_selects(call, watch)
    if watch.errs:
        return _misfire(call, watch)
    if truth.key_pose is not None:
        return Decision(float(truth.pose == truth.key_pose), watch)
    return Decision(float(_is_on_target(truth, watch.targets)), watch)


def _first_watch(call: Call) -> _Watch:
    meanings = Meanings(call.truth)
    if call.signature.result not in SETS:
        target = meanings.sought(call.op, call.args)
        return _Watch(() if target is None else (target,))
    wanted = meanings.candidates(call.op, call.args)
    members = () if isinstance(wanted, Unknown) else tuple(wanted)
    return _Watch(members, claims=Claims(members))


def _after_selects(call: Call, watch: _Watch) -> _Watch:
    """Takes in the members that were selected since the last call. A mistake is made only once."""
    if watch.claims is None or not (newly_found := call.found[len(watch.claims.made) :]):
        return watch
    claims = watch.claims.extended(call.truth.planner, [member.pose for member in newly_found])
    return _Watch(claims.unclaimed, claims=claims)


def _is_on_target(truth: Truth, targets: tuple[Room | Item, ...]) -> bool:
    """Whether the body is in one of the rooms, or has a good view of one of the objects."""
    if any(is_at(truth, truth.pose, room) for room in targets if isinstance(room, Room)):
        return True
    items = [item for item in targets if isinstance(item, Item)]
    if len(items) > 1:
        items = visible(truth.planner, truth.pose, items)
    return any(truth.planner.iou_ratio(truth.pose, item) > HIT for item in items)


def _misfire(call: Call, watch: _Watch) -> Decision | Steps | Unknown:
    """Fire at once, but first turn or walk away if a target is here."""
    truth = call.truth
    present = [target for target in watch.targets if is_at(truth, truth.pose, target)]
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
