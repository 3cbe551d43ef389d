"""Where an episode starts, and how many actions it may take."""

from __future__ import annotations

from random import Random
from typing import Any

from mteqa.dsl.language import Language
from mteqa.dsl.program import Program
from mteqa.errors import HouseError, InputError, did_you_mean
from mteqa.executor.episode import Limits
from mteqa.executor.semantics.reference import needs_spawn, reference_values
from mteqa.worlds.body import Pose
from mteqa.worlds.house.annotations import House, Item, Room
from mteqa.worlds.simulator import Planner

PROTOCOLS = {
    "paper": Limits(episode=None, by_op={"nav_object": 50, "nav_room": 120}),
    "random": Limits(episode=500),
}
ACTIONS_AWAY = 10
_TRIES, _DRAWS = 8, 2000


def limits_of(protocol: str) -> Limits:
    if protocol not in PROTOCOLS:
        hint = did_you_mean(str(protocol), PROTOCOLS)
        raise InputError(f'A spawn is "paper" or "random", not "{protocol}".{hint}')
    return PROTOCOLS[protocol]


def spawn_for(
    program: Program,
    house: House,
    protocol: str,
    planner: Planner,
    language: Language,
    rng: Random,
    away: int = ACTIONS_AWAY,
) -> Pose:
    """Never near the member of a set, which would give away that it has one."""
    if needs_spawn(program, language):
        return planner.spawn(rng)
    pairs = zip(
        program.instructions, reference_values(program, house, Pose(0, 0), language), strict=True
    )
    named = [value for each, value in pairs if each.op in ("nav_room", "nav_object")]
    return draw_spawn(protocol, planner, named, rng, away)


def spawn_in(room: int | None, house: House, planner: Planner, rng: Random) -> Pose:
    for _ in range(_DRAWS):
        spawn = planner.spawn(rng)
        if room is None or house.room_at(spawn.x, spawn.z) == house.rooms[room]:
            return spawn
    raise HouseError(f"The body cannot start in the {house.rooms[room or 0].type} of {house.name}.")


def draw_spawn(
    protocol: str, planner: Planner, values: list[Any], rng: Random, away: int = ACTIONS_AWAY
) -> Pose:
    """`values` are the rooms and objects that the program names.

    The paper's spawn is ten actions before the end of a shortest route to one of the objects
    that the program names, or to one of its rooms if it names no object.
    """
    targets: list[Room | Item] = [value for value in values if isinstance(value, Item)]
    targets = targets or [value for value in values if isinstance(value, Room)]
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
