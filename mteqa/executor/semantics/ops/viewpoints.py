"""Viewpoints, and the direction of a thing from one."""

from __future__ import annotations

import math
from typing import Any

from attrs import evolve

from mteqa.dsl.authoring import op
from mteqa.errors import ReferentError
from mteqa.executor.semantics.attributes import TIE
from mteqa.executor.semantics.directions import SCHEMES, direction_of, floor_center, yaw_towards
from mteqa.executor.semantics.ops.computed import computed
from mteqa.executor.semantics.reference import Situation, Viewpoint
from mteqa.worlds.body import Pose
from mteqa.worlds.house.annotations import Item


@op("() -> Viewpoint")
def me(_: Any) -> Viewpoint:
    """Where the body started, and the way that it faced."""
    return 0.0, 0.0, 0.0


@op("(Viewpoint, Number) -> Viewpoint")
def turn(_: Any, view: Viewpoint, degrees: float) -> Viewpoint:
    """The same place, turned so many degrees to the left. 270 is a right turn."""
    return view[0], view[1], (view[2] + degrees) % 360.0


@op(
    "(Object, Object) -> Viewpoint",
    "(Viewpoint, Object) -> Viewpoint",
    "(Object, Viewpoint) -> Viewpoint",
)
def viewpoint(situation: Situation, at: Item | Viewpoint, facing: Item | Viewpoint) -> Viewpoint:
    """Standing at the first, and facing the second, or the way that the second faces."""
    x, z = floor_center(at) if isinstance(at, Item) else situation.pose_of(at)[:2]
    if not isinstance(facing, Item):
        return situation.viewpoint_of(Pose(x, z, situation.pose_of(facing).yaw))
    if math.dist((x, z), floor_center(facing)) <= TIE:
        raise ReferentError(f"Whoever stands at the {facing.category} cannot also face it.")
    return situation.viewpoint_of(Pose(x, z, yaw_towards((x, z), floor_center(facing))))


@op(f"(Viewpoint, Object, {'/'.join(SCHEMES)}) -> Direction")
def direction(situation: Situation, view: Viewpoint, item: Item, scheme: str) -> str:
    """Which way an object lies. sides: left or right. ends: front or back. thirds: left, right, or
    back from 135 degrees. ways: forward, left, right or backward. quadrants: front-left and so on.
    clock: "3 o'clock" and so on."""
    return direction_of(situation.pose_of(view), item, scheme)


VIEWPOINT_OPS = (evolve(computed(me), needs_spawn=True), computed(turn), viewpoint, direction)
