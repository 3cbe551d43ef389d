"""The oracle guide, and the part of the way that any guide is shown."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import groupby, islice

from attrs import evolve

from mteqa.executor.binding.declaration import module
from mteqa.executor.calls import Call
from mteqa.executor.values import Unknown
from mteqa.modules.asking.giving_directions import Spot, Way, tell
from mteqa.modules.oracle.navigator import planned_route
from mteqa.modules.oracle.targets import errs
from mteqa.worlds.body import FORWARD, LEFT, RIGHT, Body, Pose, State
from mteqa.worlds.house.room_types import type_shown
from mteqa.worlds.simulators.graphs.bearings import SHOWN_HOPS, angles, to_graph, to_house

_SHOWN_METRES = 11
"""About as far as a guide's hops reach on a graph."""


@module(privileged=True)
def guide(call: Call, noise: float) -> str:
    """With noise, it tells the way to somewhere else."""
    way = shown_way(call, noise)
    if isinstance(way, Unknown):
        return f"{way.reason.capitalize()}."
    return tell(way, call.args[0].value.target, call.rng)


def shown_way(call: Call, noise: float = 0) -> Way | Unknown:
    return (_for_a_body if isinstance(call.truth.state, State) else _on_a_graph)(call, noise)


def _on_a_graph(call: Call, noise: float) -> Way:
    state, simulator = call.truth.state, call.truth.simulator
    graph, scans = state.quest.graph, getattr(simulator, "scans")  # noqa: B009
    goals = [call.rng.choice(graph.ids)] if errs(call, noise) else sorted(state.quest.goals)
    path, labels, spots = graph.planned(state.pose.viewpoint, goals), scans.labels(graph), []
    for id_ in path[: SHOWN_HOPS + 1]:
        position, things = (
            graph.viewpoints[id_].position,
            [label.name for label in labels.get(id_, ())],
        )
        room = graph.house and graph.house.room_at(*to_house(position)[:2])
        spots.append(Spot(position, tuple(things), room.type if room else type_shown(things)))
    return Way(angles(state.pose.view)[0], tuple(spots), len(path) <= SHOWN_HOPS + 1)


def _for_a_body(call: Call, noise: float) -> Way | Unknown:
    """The first straight stretches of the oracle navigator's route."""
    route = planned_route(evolve(call, args=call.args[1:]), noise)
    if isinstance(route, Unknown):
        return route
    body = getattr(call.truth.simulator, "body", Body())
    whole = list(_stretches(route, body.turn, body.step))
    legs, ends, left = list[tuple[float, float]](), [route[0][0]], float(_SHOWN_METRES)
    for degrees, metres, end in islice(whole, SHOWN_HOPS):
        if left > 0:
            legs.append((degrees, metres))
            ends += [end] * bool(metres)
            left -= metres
    rooms = (call.truth.house.room_at(end.x, end.z) for end in ends)
    spots = (
        Spot(to_graph(*end[:2]), (), r.type if r else None)
        for end, r in zip(ends, rooms, strict=True)
    )
    return Way(-math.radians(ends[0].yaw), tuple(spots), len(legs) == len(whole), tuple(legs))


def _stretches(
    route: Sequence[tuple[Pose, str]], turn: float, step: float
) -> Iterator[tuple[float, float, Pose]]:
    degrees, taken = 0.0, 0
    for action, same in groupby(action for _, action in route):
        count = len(list(same))
        taken += count
        degrees += count * turn * ((action == RIGHT) - (action == LEFT))
        if action == FORWARD:
            yield degrees, count * step, route[taken][0]
            degrees = 0
    if degrees:
        yield degrees, 0, route[-1][0]
