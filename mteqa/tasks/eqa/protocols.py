"""Where an episode starts, and how many actions it may take."""

from __future__ import annotations

from random import Random
from typing import Any

from mteqa.errors import InputError, did_you_mean
from mteqa.executor.episode import Limits
from mteqa.worlds.body import Pose
from mteqa.worlds.house import Item, Room
from mteqa.worlds.simulator import Planner

PROTOCOLS = {
    "paper": Limits(episode=None, by_op={"nav_object": 50, "nav_room": 120}),
    "random": Limits(episode=500),
}
ACTIONS_AWAY = 10
_TRIES = 8


def limits_of(protocol: str) -> Limits:
    if protocol not in PROTOCOLS:
        hint = did_you_mean(str(protocol), PROTOCOLS)
        raise InputError(f'A spawn is "paper" or "random", not "{protocol}".{hint}')
    return PROTOCOLS[protocol]


def draw_spawn(
    protocol: str, planner: Planner, values: list[Any], rng: Random, away: int = ACTIONS_AWAY
) -> Pose:
    """`values` are the program's reference values.

    The paper's spawn is ten actions before the end of a shortest route to one of the objects
    that the program names, or to one of its rooms if it names no object.
    """
    targets: list[Room | Item] = [each for each in values if isinstance(each, Item)]
    targets = targets or [each for each in values if isinstance(each, Room)]
    if protocol == "random" or not targets:
        return planner.spawn(rng)
    target, longest = targets[int(rng.random() * len(targets))], list[Pose]()
    for _ in range(_TRIES):
        start = planner.spawn(rng)
        route = planner.route(start, target)
        if route is None:
            return start
        longest = max(longest, list(route.poses), key=len)
        if len(longest) > away:
            break
    return longest[-away - 1 :][0]
