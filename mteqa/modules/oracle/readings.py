"""The oracles that do not move. The comparators work from their operands, and need no truth."""

from __future__ import annotations

from typing import Any

from mteqa.executor.attributes import TIE, attribute, gap
from mteqa.executor.calls import Call
from mteqa.executor.module import module
from mteqa.executor.values import Reading, Unknown
from mteqa.modules.oracle.targets import errs, is_at, named
from mteqa.worlds.body import ahead
from mteqa.worlds.colors import COLORS


@module(privileged=True)
def query(call: Call, noise: float) -> Reading | Unknown:
    truth, (selection, name) = call.truth, call.args
    target = named(truth.house, selection.op, selection.phrase, selection.within)
    if target is None or not is_at(truth, selection.pose, target):
        if selection.op == "nav_room":
            return Unknown(f"the selected pose is not in the {selection.phrase}")
        return Unknown(f"the {selection.phrase} is not in the selected view")
    value = attribute(target, name, truth.state.spawn)
    return Reading(_misread(value, call) if errs(call, noise) else value)


def _misread(value: Any, call: Call) -> Any:
    """Another colour, a size out by a factor of 2 to 8, or a footprint moved by 1 to 3 m."""
    draw, other = call.rng.random(), call.rng.random()
    if isinstance(value, str):
        colors = [color for color in COLORS if color != value]
        return colors[int(draw * len(colors))]
    if isinstance(value, tuple):
        dx, dz = ahead(360 * other, 1 + 2 * draw)
        return tuple((x + dx, z + dz) for x, z in value)
    return value * (2 + 6 * draw) ** (1 if other < 0.5 else -1)


def equal_color(call: Call, noise: float) -> Reading:
    a, b = call.args
    return _verdict(a.value == b.value, call, noise)


def compare(call: Call, noise: float) -> Reading:
    *readings, direction = call.args
    amounts = [reading.value for reading in readings]
    if direction in ("closer", "farther"):
        amounts = [gap(amounts[0], each) for each in amounts[1:]]
    lead = amounts[0] - amounts[1]
    return _verdict(lead > TIE if direction in ("bigger", "farther") else lead < -TIE, call, noise)


def _verdict(holds: bool, call: Call, noise: float) -> Reading:
    """As sure as the least sure of its operands."""
    confidence = min(arg.confidence for arg in call.args if isinstance(arg, Reading))
    return Reading(holds != errs(call, noise), confidence)
