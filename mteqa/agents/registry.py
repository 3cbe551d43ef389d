"""Every module that has a name, and those in a folder that training wrote."""

from __future__ import annotations

import warnings
from pathlib import Path
from typing import Any

from attrs import evolve

from mteqa.errors import InputError
from mteqa.executor.registry import ENTRY_POINTS, Source
from mteqa.modules.builtin import MODULES

WEIGHTS = Path(__file__).parent / "weights"


def trained(path: Path) -> type:
    class Trained:
        """Made on demand, since nothing else about loading an agent needs torch."""

        def __new__(cls, temperature: float = 1, blank: bool = False, device: str = "cpu") -> Any:
            from mteqa.agents.stored import Stored

            return Stored(path, temperature, blank, device)

    return Trained


SHIPPED = {path.stem: path for path in sorted(WEIGHTS.glob("paper*.safetensors"))}
REGISTRY = evolve(MODULES, weights=trained).extend({k: trained(v) for k, v in SHIPPED.items()})


def named_modules() -> list[Source]:
    """Those of the package and of its plugins, without the variants of the paper's agent."""
    from importlib.metadata import entry_points

    names = [name for name in REGISTRY.entries if not name.startswith("paper-")]
    sources = [REGISTRY.load(name) for name in names]
    for name in sorted(entry_points(group=ENTRY_POINTS).names):
        try:
            sources.append(REGISTRY.load(name))
        except InputError as error:
            warnings.warn(str(error), stacklevel=2)
    return sources
