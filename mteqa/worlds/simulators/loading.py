"""From what a user names to a simulator: `builtin:depth_noise=0.01`, or `mine.py:Simulator`."""

from __future__ import annotations

import inspect
import re
from contextlib import chdir
from functools import partial
from pathlib import Path
from typing import Any

from attrs import fields_dict

from mteqa.errors import InputError
from mteqa.plugins.options import instantiate, require_among
from mteqa.plugins.resolver import SIMULATORS, Found, resolve
from mteqa.worlds.body import Body
from mteqa.worlds.rendering.appearance import USUAL, Appearance
from mteqa.worlds.simulators.bodiless import Bodiless
from mteqa.worlds.simulators.noise import Noise
from mteqa.worlds.sources import Lookup
from mteqa.worlds.world import World

SimulatorSpec = Any
"""A name with any options, a simulator itself, or its class."""

_REQUIRED = ("actions", "sensors", "privileged_sensors", "reset", "step", "observe")
_OWN_NAME = re.compile(r"(built[-_]?in|habitat)(?:[-_]?sim)?(?=$|[:,])", re.IGNORECASE)


def _builtin(body: Body | None, **options: Any) -> Any:
    from mteqa.worlds.simulators.builtin import BuiltinSimulator

    return BuiltinSimulator(body, *_noise_and_appearance(options))


def _recorded(body: Body | None, **options: Any) -> Any:
    from mteqa.worlds.simulators.recorded import RecordedSimulator

    return RecordedSimulator(body, *_noise_and_appearance(options))


def _habitat(body: Body | None, **options: Any) -> Any:
    from mteqa.worlds.simulators.habitat.simulator import HabitatSimulator

    more = {"scenes": options["scenes"]} if options.get("scenes") is not None else {}
    return HabitatSimulator(body, *_noise_and_appearance(options), **more)


def _noise_and_appearance(options: dict[str, Any]) -> tuple[Noise, Appearance]:
    levels = {name: options[name] for name in fields_dict(Noise) if name in options}
    return Noise(**levels), Appearance.among(options)


def _bodiless(_: Body | None) -> Any:
    return Bodiless()


WITHOUT_A_BODY = Bodiless.name
RECORDED = "recorded"
_OWN = {"builtin": _builtin, RECORDED: _recorded, "habitat": _habitat, WITHOUT_A_BODY: _bodiless}
_OF_HOUSES = (*fields_dict(Noise), *Appearance._fields)
_OPTIONS = {
    _builtin: _OF_HOUSES,
    _recorded: _OF_HOUSES,
    _habitat: (*_OF_HOUSES, "scenes"),
    _bodiless: (),
}


def default_for(scanned: bool) -> str:
    return "habitat" if scanned else "builtin"


def open_simulator(
    spec: SimulatorSpec,
    body: Body | None = None,
    furniture: str | Path | None = None,
    *,
    look: str | None = None,
    textures: str | Path | None = None,
) -> Any:
    """The simulator "builtin", "habitat", "file.py:Name" or a plugin, with any options.

    >>> open_simulator("builtin:depth_noise=0.01").actions
    ('forward', 'left', 'right')
    """
    return open_world(spec, body, Appearance(furniture, look, textures)).simulator


def open_world(
    spec: SimulatorSpec,
    body: Body | None = None,
    appearance: Appearance = USUAL,
    lookup: Lookup | None = None,
) -> World:
    """A user's class is given `body` only if it has a parameter of that name."""
    lookup, remake = lookup or Lookup(), None
    if isinstance(spec, str | Path):
        name = _OWN_NAME.sub(lambda own: re.sub("[-_]", "", own[1].lower()), str(spec).strip(), 1)
        found = resolve(name, SIMULATORS, _OWN)
        remake = partial(_open_from, Path.cwd(), name, body, appearance, lookup)
    else:
        name, found = getattr(spec, "__name__", type(spec).__name__), Found(spec, {})
    options = found.options | appearance.options
    if any(found.target is each for each in _OWN.values()):
        require_among(_OPTIONS[found.target], options, name)
        simulator = found.target(body, **options)
        return World(simulator, simulator.name, lookup, remake=remake)
    if inspect.isclass(found.target) and "body" in inspect.signature(found.target).parameters:
        options |= {"body": body} if body else {}
    simulator = instantiate(found.target, options, name)
    if lacking := [each for each in _REQUIRED if not hasattr(simulator, each)]:
        raise InputError(f"{name} is not a simulator: it lacks {', '.join(lacking)}.")
    is_ours = type(simulator).__module__.startswith("mteqa.")
    return World(simulator, simulator.name if is_ours else name, lookup, found.digest, remake)


def _open_from(folder: Path, *arguments: Any) -> World:
    with chdir(folder):
        return open_world(*arguments)
