"""From what a user types to a simulator: `habitat`, or `builtin:depth_noise=0.01`."""

from __future__ import annotations

import os
from pathlib import Path

from attrs import fields_dict

from mteqa.errors import InputError, did_you_mean
from mteqa.executor.registry import split_spec
from mteqa.worlds.body import Body
from mteqa.worlds.builtin import BuiltinSimulator
from mteqa.worlds.noise import Noise
from mteqa.worlds.walking import HouseSimulator

_SHARED = (*fields_dict(Noise), "furniture")
_OPTIONS = {"builtin": _SHARED, "habitat": (*_SHARED, "scenes")}


def default_for(scanned: bool) -> str:
    return "habitat" if scanned else "builtin"


def open_simulator(
    spec: str, body: Body | None = None, furniture: str | Path | None = None
) -> HouseSimulator:
    """The simulator "builtin" or "habitat", with any options after a colon."""
    written, options = split_spec(str(spec).strip())
    if (
        name := written.lower().replace("-", "").replace("_", "").removesuffix("sim")
    ) not in _OPTIONS:
        known = f"The simulators are {' and '.join(_OPTIONS)}."
        raise InputError(
            f'There is no simulator "{written}".{did_you_mean(name, _OPTIONS)} {known}'
        )
    for key in sorted(options.keys() - _OPTIONS[name]):
        offer = f"Its options are {', '.join(_OPTIONS[name])}."
        raise InputError(f'{spec}: no option "{key}".{did_you_mean(key, _OPTIONS[name])} {offer}')
    noise = Noise(**{key: options.pop(key) for key in fields_dict(Noise) if key in options})
    given = options.pop("furniture", None)
    models = furniture or given
    # A whole path, since a trace keeps it.
    folder = Path(os.path.abspath(os.path.expanduser(str(models)))) if models else None
    if name == "builtin":
        return BuiltinSimulator(body, noise, folder)
    from mteqa.worlds.habitat.simulator import HabitatSimulator

    return HabitatSimulator(body, noise, folder, **options)
