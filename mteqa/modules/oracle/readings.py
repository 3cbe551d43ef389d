"""The oracle perceiver, query and comparators. The comparators need only their operands."""

from __future__ import annotations

from typing import Any

from mteqa.executor.binding.declaration import module
from mteqa.executor.calls import Call
from mteqa.executor.semantics.attributes import TIE, alike, attribute, gap
from mteqa.executor.values import Reading
from mteqa.modules.oracle.sets import seeing
from mteqa.modules.oracle.targets import Thing, errs


@module(sensors=["depth", "instances"], resolution=128, privileged=True)
def perceive(call: Call, noise: float) -> Any:
    """It does not say which object is which from one frame to the next."""
    from mteqa.modules.oracle.percepts import true_percept  # needs numba, which is slow to import

    return true_percept(call, noise)


@seeing
def query(call: Call, thing: Thing, name: str) -> Any:
    return attribute(thing, name, call.truth.spawn, call.truth.language)


def equal(call: Call, noise: float) -> Reading:
    a, b = call.args
    return _verdict(alike(a.value, b.value), call, noise)


def compare(call: Call, noise: float) -> Reading:
    *readings, direction = call.args
    amounts = [reading.value for reading in readings]
    if direction in ("closer", "farther"):
        amounts = [gap(amounts[0], amount) for amount in amounts[1:]]
    lead = amounts[0] - amounts[1]
    return _verdict(lead > TIE if direction in ("bigger", "farther") else lead < -TIE, call, noise)


def _verdict(holds: bool, call: Call, noise: float) -> Reading:
    """As sure as the least sure of its operands."""
    confidence = min(arg.confidence for arg in call.args if isinstance(arg, Reading))
    return Reading(holds != errs(call, noise), confidence)
