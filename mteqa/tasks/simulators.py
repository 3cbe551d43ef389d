"""From what a user types to a simulator: `builtin`, or `builtin:depth_noise=0.01`."""

from __future__ import annotations

from mteqa.errors import InputError, did_you_mean
from mteqa.executor.registry import built, split_spec
from mteqa.worlds.body import Body
from mteqa.worlds.builtin import BuiltinSimulator
from mteqa.worlds.noise import Noise

_NAMES = ("builtin",)


def open_simulator(spec: str, body: Body | None = None) -> BuiltinSimulator:
    name, options = split_spec(str(spec).strip())
    if name.lower().replace("-", "") not in _NAMES:
        known = f"The simulators are {', '.join(_NAMES)}."
        raise InputError(f'There is no simulator "{name}".{did_you_mean(name, _NAMES)} {known}')
    return BuiltinSimulator(body, built(Noise, options, spec))
