"""What the modules that walk a graph share: a hop as actions, and the part that has been seen."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Sequence
from typing import Any

from mteqa.executor.calls import STOP, Call, Move
from mteqa.worlds.simulators.graphs.bearings import angles, bearing
from mteqa.worlds.simulators.graphs.graph import Neighbour, Viewpoint
from mteqa.worlds.simulators.graphs.simulator import hop

SENSORS = ("view", "visited")


def facing(visited: Sequence[Viewpoint], view: int) -> float:
    """The way of the last hop, which is what a guide's left and right are told from. The heading
    that an instance of CVDN records is no guide to that."""
    return (
        bearing(*(viewpoint.position for viewpoint in visited[-2:]))
        if len(visited) > 1
        else angles(view)[0]
    )


def hopping(call: Call, choose: Callable[[Any], tuple[Neighbour | None, Any]]) -> Move:
    """A navigator's next action. At each viewpoint `choose` is given what it last kept, and
    returns where to go next, or None to stop, and what to keep."""
    actions, kept = call.state or ((), None)
    if not actions:
        there, kept = choose(kept)
        if there is None:
            return Move(STOP)
        actions = hop(call.observation["visited"][-1], call.observation["view"], there)
    return Move(actions[0], (actions[1:], kept))


def ways_from(
    start: Viewpoint, visited: Sequence[Viewpoint]
) -> dict[str, tuple[float, list[Neighbour]]]:
    """The metres and the hops to every viewpoint that is known: those visited, and their
    neighbours. A way passes only through visited ones."""
    known, found = {each.id: each for each in visited}, dict[str, tuple[float, list[Neighbour]]]()
    waiting: list[tuple[float, str, list[Neighbour]]] = [(0.0, start.id, [])]
    while waiting:
        metres, id_, way = heapq.heappop(waiting)
        if id_ not in found:
            found[id_] = metres, way
            for each in known[id_].neighbours if id_ in known else ():
                heapq.heappush(waiting, (metres + each.distance, each.id, [*way, each]))
    return found
