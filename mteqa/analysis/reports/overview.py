"""How a walk is shown: by its simulator's own overview, on a floor plan, or as bare frames."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from typing import Any

from PIL import Image

from mteqa.analysis.scored_trace import ScoredTrace
from mteqa.worlds.body import Pose
from mteqa.worlds.floorplan import FloorPlan, floor_plan
from mteqa.worlds.house.annotations import House, place
from mteqa.worlds.rendering.credits import makers_shown
from mteqa.worlds.rendering.renderer import Renderer
from mteqa.worlds.simulator import Overview, Sensors, Simulator
from mteqa.worlds.world import house_in

_AT_ONCE = 64
_BLANK = (236, 238, 242)


@lru_cache(2)
def plan_of(house: House, side: int) -> FloorPlan:
    return floor_plan(house, side)


def makers_in(trace: ScoredTrace) -> list[str]:
    """Those whose models and photographs its frames show."""
    house, renderer = house_in(trace.episode.place), trace.origin.world.ability("renderer")
    return _makers(house, renderer) if house and isinstance(renderer, Renderer) else []


_makers = lru_cache(2)(makers_shown)


def overview_of(trace: ScoredTrace, side: int) -> Overview:
    """`side` is that of the plan, in pixels."""
    world, first = trace.origin.world, trace.states[0]
    own: Callable[[Any], Overview | None] | None = world.ability("overview")
    if own and (overview := own(first)):
        return overview
    frames, house = partial(_frames, world.simulator), house_in(trace.episode.place)
    if house is None or not isinstance(getattr(first, "pose", None), Pose):
        return Overview(plan=None, marker=lambda _: (0, 0, 0), frames=frames, look=id)
    plan = plan_of(house, side)
    overview = Overview(
        plan=plan.image,
        marker=lambda state: (*plan.projection.pixel(*state.pose[:2]), state.pose.yaw),
        frames=frames,
        look=lambda state: (state.pose, getattr(state, "layout", None)),
    )
    if house is trace.episode.place:
        spawn = trace.episode.spawn
        return overview._replace(pixel=lambda *at: plan.projection.pixel(*place((at,), *spawn)[0]))
    legend = "The plan shows the house before the task was set in it. The ring is the spawn."
    return overview._replace(legend=legend)


def _frames(simulator: Simulator, states: Sequence[Any], side: int) -> list[Image.Image]:
    if "rgb" not in simulator.sensors:
        return [Image.new("RGB", (side, side), _BLANK) for _ in states]
    sensors, pictures = Sensors(frozenset({"rgb"}), side, side), []
    for start in range(0, len(states), _AT_ONCE):
        seen = simulator.observe(states[start : start + _AT_ONCE], sensors)
        pictures += [Image.fromarray(each["rgb"]).resize((side, side)) for each in seen]
    return pictures
